"""Exact tests for two independent samples: Mann-Whitney's for values, and Fisher's for proportions."""

from functools import lru_cache

import numpy as np
from scipy import special

from sapkit.stats.arrays import Floats, Interval, Ints, Test, by_size, count, mean, ratio, variance
from sapkit.stats.proportions import wilson
from sapkit.stats.ranks import doubled_midranks, sort_flagged
from sapkit.stats.selection import ordered_sums
from sapkit.stats.signs import two_sided

EXACT_VALUES = 120
"""Mann-Whitney's p is exact, ties included, up to this many values in both samples together."""


@lru_cache(maxsize=256)
def _rank_sums(ranks: tuple[int, ...], chosen: int) -> Floats:
    """The distribution of the sum of `chosen` of the ascending ranks."""
    ways = np.zeros((chosen + 1, sum(ranks[-chosen:]) + 1))
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank]
    return ways[chosen] / ways[chosen].sum()


def mann_whitney(first: Floats, second: Floats) -> Test:
    """Twice the smaller tail of the rank sum, with midranks. Larger samples use the normal approximation."""
    tail, direction = np.full(len(first), np.nan), np.zeros(len(first))
    for rows, (x, y) in by_size(first, second):
        m, n = x.shape[1], y.shape[1]
        ordered, of_first = sort_flagged(np.concatenate([x, y], axis=1), np.arange(m + n) < m)
        ranks = doubled_midranks(ordered)
        observed = (ranks * of_first).sum(axis=1)
        lean = observed - m * (m + n + 1)
        direction[rows] = np.sign(lean)
        if m + n > EXACT_VALUES:
            spread = np.sqrt(ranks.var(axis=1, ddof=1) * m * n / (m + n))
            tail[rows] = special.ndtr(ratio(1 - np.abs(lean), spread))
            continue
        for row, tied, value in zip(rows, ranks.tolist(), observed, strict=True):
            mass = _rank_sums(tuple(tied), m)
            tail[row] = min(mass[: value + 1].sum(), mass[value:].sum())
    return Test(two_sided(tail), direction, count(first) + count(second) <= EXACT_VALUES)


def _critical(m: int, n: int, alpha: float) -> int:
    if m + n > EXACT_VALUES:
        return max(0, int(m * n / 2 + 0.5 + special.ndtri(alpha / 2) * (m * n * (m + n + 1) / 12) ** 0.5))
    mass = _rank_sums(tuple(range(1, m + n + 1)), m)[m * (m + 1) // 2 :]
    return int(np.searchsorted(mass.cumsum(), alpha / 2 * (1 + 1e-12), side="right"))


def two_sample_shift(first: Floats, second: Floats, alpha: float) -> Interval:
    """The median of all cross differences (Hodges and Lehmann 1963), with the untied rank interval."""
    k = np.zeros(len(first), dtype=np.int64)
    for rows, (x, y) in by_size(first, second):
        k[rows] = _critical(x.shape[1], y.shape[1], alpha)
    return ordered_sums(first, -second, count(first) * count(second), k)


def effective_trials(rates: Floats, values: Ints, alpha: float) -> Floats:
    """How many independent trials an arm's units are worth, given each unit's success rate and number of values.

    Repeats are deflated by how much the units differ, and by (z / t)^2 for the uncertainty of that. One unit that
    always fails and one that always succeeds are added first, since a few units that agree do not show that all would.
    Repeats are never worth less than one trial a unit, nor more than one each.
    """
    units, trials = count(rates), values.sum(axis=-1)
    padded = np.concatenate([rates, np.tile([0.0, 1.0], (len(rates), 1))], axis=1)
    worth = units * mean(padded) * (1 - mean(padded)) / variance(padded)
    shrink = (special.ndtri(alpha / 2) / special.stdtrit(units - 1, alpha / 2)) ** 2
    return np.fmax(units, np.minimum(worth, trials) * shrink)


def fisher(rate_a: Floats, trials_a: Floats, rate_b: Floats, trials_b: Floats) -> Test:
    """Twice the smaller tail of Fisher's exact test. Effective counts are rounded."""
    from scipy.stats import hypergeom

    tables = np.nan_to_num(np.rint([rate_a * np.rint(trials_a), trials_a, rate_b * np.rint(trials_b), trials_b]))
    (a, m, b, n), inverse = np.unique(tables, axis=1, return_inverse=True)
    tail = np.minimum(hypergeom.cdf(a, m + n, a + b, m), hypergeom.sf(a - 1, m + n, a + b, m))
    return Test(two_sided(tail[inverse.ravel()]), np.sign(np.round(rate_a - rate_b, 13)))


def newcombe(rate_a: Floats, trials_a: Floats, rate_b: Floats, trials_b: Floats, alpha: float) -> Interval:
    """The difference of two proportions, with the interval built from each one's Wilson limits (Newcombe's method)."""
    low_a, high_a = wilson(rate_a * trials_a, np.maximum(trials_a, 1), alpha)
    low_b, high_b = wilson(rate_b * trials_b, np.maximum(trials_b, 1), alpha)
    estimate = np.round(rate_a - rate_b, 14)
    below, above = np.hypot(rate_a - low_a, high_b - rate_b), np.hypot(high_a - rate_a, rate_b - low_b)
    return Interval(estimate, estimate - below, estimate + above)
