"""Power, size and detectable effect from formulas. Tests are two-sided, and a size is per arm."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import scipy
from scipy.special import nctdtr, ndtr, ndtri, stdtrit

from sapkit.stats.proportions import wilson

Rates = TypeVar("Rates", float, np.ndarray)


def _z(alpha: float) -> float:
    return float(-ndtri(alpha / 2))


def first_count(enough: Callable[[int], bool], fewest: int) -> int:
    """The smallest count from `fewest` up that is enough. More is never worse."""
    low, high = fewest - 1, fewest
    while not enough(high):
        low, high = high, 2 * high
    return low + 1 + bisect_left(range(low + 1, high), True, key=enough)


def _first_effect(power_of: Callable[[float], float], power: float, most: float) -> float | None:
    """The smallest effect up to `most` that has this power; None if there is none."""
    if power_of(most) < power:
        return None
    return (
        float(scipy.optimize.brentq(lambda effect: power_of(effect) - power, 0, most, xtol=1e-14))
        if power_of(0) < power
        else 0.0
    )


def t_power(n: int, effect: float, alpha: float, paired: bool = True) -> float:
    """Power of the t test on n pairs, or n in each of two arms, at a standardised mean difference (Cohen 1988).

    SciPy's distribution function gives NaN where a tail underflows, and is then 0 or 1 to any precision.
    """
    df, shift = (n - 1, effect * math.sqrt(n)) if paired else (2 * n - 2, effect * math.sqrt(n / 2))
    near, far = nctdtr(df, [-abs(shift), abs(shift)], stdtrit(df, alpha / 2))
    return min(1.0, float(np.nan_to_num(near, nan=1) + np.nan_to_num(far)))


def t_size(effect: float, power: float, alpha: float, paired: bool = True) -> int:
    """The fewest pairs, or values per arm, at which the t test reaches this power. The effect is not zero."""
    if not effect:
        raise ValueError("no size detects an effect of zero")
    return first_count(lambda n: t_power(n, effect, alpha, paired) >= power, 2)


def t_effect(n: int, power: float, alpha: float, paired: bool = True) -> float | None:
    """The smallest standardised difference that the t test detects with this power; None past 1,000 SDs."""
    return _first_effect(lambda effect: t_power(n, effect, alpha, paired), power, 1000)


def two_proportions_items(p1: Rates, p2: Rates, power: float, alpha: float) -> Rates:
    """Items per arm to tell two independent rates apart, unrounded: the normal approximation, variances unpooled."""
    return (_z(alpha) + ndtri(power)) ** 2 * (p1 * (1 - p1) + p2 * (1 - p2)) / (p1 - p2) ** 2


def two_proportions_size(p1: float, p2: float, power: float, alpha: float, design_effect: float = 1) -> int:
    """The same in whole items, times the design effect of their clustering."""
    return max(1, math.ceil(design_effect * two_proportions_items(p1, p2, power, alpha)))


def two_proportions_power(n: float, p1: float, p2: float, alpha: float) -> float:
    """The size formula solved for power: the chance of a significant result in the true direction."""
    spread = math.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
    return float(ndtr(abs(p1 - p2) * math.sqrt(n) / spread - _z(alpha))) if spread else float(n > 0 and p1 != p2)


def two_proportions_effect(n: float, p1: float, power: float, alpha: float, sign: float = 1) -> float | None:
    """The smallest rise from p1 (a fall, for a negative sign) that n per arm detect; None if none up to 0 or 1 is."""
    size = _first_effect(
        lambda size: two_proportions_power(n, p1, p1 + math.copysign(size, sign), alpha),
        power,
        1 - p1 if sign > 0 else p1,
    )
    return size and math.copysign(size, sign)


def mcnemar_size(delta: float, disagreement: float, power: float, alpha: float, design_effect: float = 1) -> int:
    """Pairs for McNemar's test, by the normal approximation. `disagreement` is the share of discordant pairs."""
    reach = _z(alpha) * math.sqrt(disagreement) + ndtri(power) * math.sqrt(disagreement - delta**2)
    return max(1, math.ceil(design_effect * max(reach, 0) ** 2 / delta**2))


def mcnemar_power(n: float, delta: float, disagreement: float, alpha: float) -> float:
    """The size formula solved for power."""
    excess = abs(delta) * math.sqrt(n) - _z(alpha) * math.sqrt(disagreement)
    spread = math.sqrt(disagreement - delta**2)
    return float(ndtr(excess / spread)) if spread else float(excess >= 0)


def mcnemar_effect(n: float, disagreement: float, power: float, alpha: float) -> float | None:
    """The smallest difference that n pairs detect; None if not even one as large as the disagreement is."""
    return _first_effect(lambda delta: mcnemar_power(n, delta, disagreement, alpha), power, disagreement)


def wilson_half_width(n: float, rate: float, alpha: float) -> float:
    """Half the length of Wilson's interval when n items show this rate."""
    low, high = wilson(n * rate, n, alpha)
    return float(high - low) / 2


def wilson_size(half_width: float, rate: float, alpha: float) -> int:
    """The fewest items whose Wilson interval at this rate is no wider than asked."""
    return first_count(lambda n: wilson_half_width(n, rate, alpha) <= half_width, 1)


def wald_size(half_width: float, rate: float, alpha: float) -> int:
    """The textbook count, z² p (1 - p) / h². It is zero at a rate of 0 or 1, where Wilson's is not."""
    return math.ceil(_z(alpha) ** 2 * rate * (1 - rate) / half_width**2)
