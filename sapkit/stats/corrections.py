"""Corrections for several tests. The last axis is the family."""

import numpy as np
from numpy.typing import ArrayLike

from sapkit.stats.arrays import Bools, Floats


def adjust(p: ArrayLike, method: str) -> Floats:
    """Adjust one family's p-values for their number.

    Parameters
    ----------
    p : The p-values. A missing one keeps its place as 1, and stays missing.
    method : `holm`, `bh` (Benjamini and Hochberg), `bonferroni` or `none`.

    Returns
    -------
    The adjusted p-values, in the same order.

    Examples
    --------
    >>> adjust([0.04, 0.01], "holm").tolist()
    [0.04, 0.02]
    """
    raw = np.asarray(p, dtype=float)
    size = raw.shape[-1]
    order = np.argsort(raw, axis=-1)
    ordered = np.nan_to_num(np.take_along_axis(raw, order, axis=-1), nan=1.0)
    rank = np.arange(1, size + 1)
    match method:
        case "holm":
            ordered = np.maximum.accumulate(ordered * (size + 1 - rank), axis=-1)
        case "bh":
            ordered = np.minimum.accumulate((ordered * size / rank)[..., ::-1], axis=-1)[..., ::-1]
        case "bonferroni":
            ordered = ordered * size
        case "none":
            pass
        case _:
            raise ValueError(f"unknown correction {method!r}")
    adjusted = np.empty_like(raw)
    np.put_along_axis(adjusted, order, np.minimum(ordered, 1), axis=-1)
    return np.where(np.isnan(raw), np.nan, adjusted)


def thresholds(alpha: float, size: int, method: str) -> Floats:
    """Every level with which a correction may compare one of so many p-values."""
    rank = np.arange(1, size + 1)
    return {"holm": alpha / rank, "bh": alpha * rank / size}.get(method, np.array([alpha, alpha / size]))


def significant(p_adjusted: ArrayLike, alpha: float | Floats) -> Bools:
    """`p_adjusted <= alpha`, with values equal on paper equal. A missing p is not significant."""
    return np.asarray(p_adjusted, dtype=float) <= alpha * (1 + 1e-12)
