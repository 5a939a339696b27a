"""One proportion: its interval, its exact test, and what clustering costs it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, ndtri


def wilson(successes: ArrayLike, trials: ArrayLike, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval at level 1 - alpha, element by element (Wilson 1927).

    Trials are independent. Counts may be fractional, as effective counts are. With no trials it is 0 to 1.
    """
    hits, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    z = -ndtri(alpha / 2)
    centre = hits + z**2 / 2
    spread = z * np.sqrt(hits * (n - hits) / np.where(n > 0, n, 1) + z**2 / 4)
    low, high = (centre - spread) / (n + z**2), (centre + spread) / (n + z**2)
    return np.where(hits > 0, low, 0.0)[()], np.where(hits < n, high, 1.0)[()]


def above_chance(successes: int, trials: int, chance: float) -> float:
    """The exact one-sided binomial p: the probability that guessing gets at least this many right."""
    return float(betainc(successes, trials - successes + 1, chance)) if successes else 1.0


def design_effect(sizes: ArrayLike, icc: float) -> float:
    """How many times the variance of a rate grows when items come in clusters of these sizes.

    `icc` is the correlation between two results in one cluster. Large clusters weigh more than their number suggests.
    """
    m = np.asarray(sizes, dtype=float)
    return float(1 + (m @ m / m.sum() - 1) * icc) if m.any() else 1.0


def clustered_rate(successes: np.ndarray, sizes: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rate over clusters, and its design effect as the results show it, never under 1 (Rao and Scott 1992).

    Each kind of cluster has its successes and size. The last axis of `copies` counts the clusters of each kind, two or
    more in all, so that one call serves every resample of a bootstrap.
    """
    clusters, items = copies.sum(-1), copies @ sizes
    rate = copies @ successes / items
    squares = (copies * (successes - rate[..., None] * sizes) ** 2).sum(-1) * clusters / (clusters - 1)
    binomial = items * rate * (1 - rate)
    return rate, np.maximum(1, squares / np.where(binomial > 0, binomial, 1))
