"""The rank statistics for one list of paired differences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sapkit.errors import InputError
from sapkit.stats import ranks, signs
from sapkit.stats.arrays import Floats, resolution, snap


@dataclass(frozen=True)
class SignedRank:
    p: float
    direction: int
    """The sign of the signed-rank statistic."""
    nonzero: int
    method: str


@dataclass(frozen=True)
class HodgesLehmann:
    estimate: float
    ci_low: float | None
    ci_high: float | None
    level: float | None
    """The level that the interval achieves. It and the limits are None with too few differences."""


def _one_study(differences: ArrayLike) -> Floats:
    values = np.asarray(differences, dtype=float)
    if values.ndim != 1 or not values.size:
        raise InputError(f"differences: expected a non-empty list of numbers, not shape {values.shape}.")
    if not np.isfinite(values).all():
        place = int(np.argmin(np.isfinite(values)))
        raise InputError(f"differences: value {place + 1} is {values[place]}. Leave out pairs that lack a value.")
    return snap(values[None], resolution(values[None]))


def signed_rank(differences: ArrayLike) -> SignedRank:
    """Wilcoxon's (1945) two-sided signed-rank test, exact with ties and zeros.

    Assumes independent differences, symmetric about zero under the null. Zeros are dropped, ties get midranks, and
    differences that agree to about 12 digits are ties. Past 1,000 non-zero differences p is approximate.

    Parameters
    ----------
    differences : One number for each pair.

    Returns
    -------
    The `.p`, the `.direction` of the statistic, the number of `.nonzero` differences, and the `.method`.

    Examples
    --------
    >>> signed_rank([1, 1, 2, 2, 2, 3, -2, 3]).p
    0.0625
    """
    values = _one_study(differences)
    p, direction, exact = ranks.signed_rank(values)
    method = "exact" if np.all(exact) else "normal approximation"
    return SignedRank(float(p[0]), int(direction[0]), int(np.count_nonzero(values)), method)


def hodges_lehmann(differences: ArrayLike, *, alpha: float = 0.05) -> HodgesLehmann:
    """The median of the Walsh averages (Hodges and Lehmann 1963), with its rank interval at level 1 - alpha.

    Assumes independent differences, symmetric about the shift. Zeros are kept.

    Parameters
    ----------
    differences : One number for each pair.
    alpha : The interval's level is at least 1 - alpha.

    Returns
    -------
    The `.estimate`, its limits `.ci_low` and `.ci_high`, and the `.level` that they achieve.

    Examples
    --------
    >>> hodges_lehmann([1, 1, 4]).estimate
    1.75
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha: {alpha} is not between 0 and 1.")
    values = _one_study(differences)
    estimate, low, high = (float(limit[0]) for limit in ranks.hodges_lehmann(values, alpha))
    if np.isnan(low):
        return HodgesLehmann(estimate, None, None, None)
    size = np.array([values.size])
    tail, _ = signs.rank_tail(size, signs.critical_rank(size, alpha) - 1)
    return HodgesLehmann(estimate, low, high, float(1 - 2 * tail[0]))
