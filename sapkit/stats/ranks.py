"""Wilcoxon's signed-rank test, the Hodges-Lehmann shift and Cliff's delta, on paired differences."""

import numpy as np

from sapkit.stats import signs
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Test, count, mean, ratio
from sapkit.stats.selection import ordered_sums


def sort_flagged(values: Floats, flags: Bools) -> tuple[Floats, Bools]:
    """Sort each row, carrying a flag along in the last bit of each value: several times faster than an argsort."""
    bits = values.view(np.int64) & ~1
    bits |= flags
    ordered = bits.view(np.float64)
    ordered.sort(axis=-1)
    carried = (bits & 1).astype(bool)
    bits &= ~1
    return ordered, carried


def tie_bounds(ordered: Floats) -> tuple[Ints, Ints]:
    """For each value of sorted rows, the first and the last place, from 1, of the values that equal it."""
    position = np.arange(1, ordered.shape[-1] + 1, dtype=np.int32)  # half the memory to pass over
    edge = np.ones((*ordered.shape[:-1], ordered.shape[-1] + 1), dtype=bool)
    edge[..., 1:-1] = ordered[..., 1:] != ordered[..., :-1]
    if edge.all():
        return position, position
    first = np.maximum.accumulate(position * edge[..., :-1], axis=-1)
    last = np.minimum.accumulate(np.where(edge[..., 1:], position, position[-1])[..., ::-1], axis=-1)[..., ::-1]
    return first, last


def doubled_midranks(ordered: Floats) -> Ints:
    """Twice the midranks of sorted rows, which makes them whole. Missing values get 0."""
    first, last = tie_bounds(ordered)
    return np.multiply(first + last, ordered == ordered, dtype=np.int64)


def _by_magnitude(differences: Floats) -> tuple[Floats, Bools]:
    """Non-zero magnitudes in order, and which belong to positive differences."""
    magnitudes = np.abs(differences)
    magnitudes[magnitudes == 0] = np.nan
    return sort_flagged(magnitudes, differences > 0)


def signed_rank(differences: Floats, levels: Floats | None = None) -> Test:
    """The exact signed-rank test: zeros are dropped and ties get midranks. Differences must already be snapped.

    `levels` is as for `sign_test`.
    """
    ordered, positive = _by_magnitude(differences)
    tied = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    size = count(ordered) * ~tied
    above = (positive @ np.arange(1, ordered.shape[1] + 1)) * ~tied
    below = size * (size + 1) // 2 - above
    tail, exact = signs.rank_tail(size, np.minimum(above, below))
    p, direction = signs.two_sided(tail), np.sign(above - below).astype(float)
    if tied.any():
        weights = doubled_midranks(ordered[tied])
        p[tied], direction[tied], exact[tied] = signs.sign_test(np.where(positive[tied], weights, -weights), levels)
    return Test(p, direction, exact)


def signed_midranks(differences: Floats) -> Ints:
    """The weights of the signed-rank test, each in the place of its difference. A zero or a missing value has 0."""
    magnitudes = np.where(differences == 0, np.nan, np.abs(differences))
    order, weights = np.argsort(magnitudes, axis=1), np.empty(differences.shape, dtype=np.int64)
    np.put_along_axis(weights, order, doubled_midranks(np.take_along_axis(magnitudes, order, axis=1)), axis=1)
    return np.where(differences > 0, weights, -weights)


def positive_rank_sum(differences: Floats) -> Ints:
    """W for differences that have no ties and no zeros. It is also the number of positive Walsh averages."""
    return np.einsum(
        "ij,j->i", sort_flagged(np.abs(differences), differences > 0)[1], 1 + np.arange(differences.shape[1])
    )


def hodges_lehmann(differences: Floats, alpha: float | None) -> Interval:
    """The median of the Walsh averages, zeros kept; and, given a level, the untied signed-rank test's interval."""
    size = count(differences)
    halves, k = differences / 2, signs.critical_rank(size, alpha) if alpha else 0 * size
    return ordered_sums(halves, halves, size * (size + 1) // 2, k, triangle=True)


def shift_side(differences: Floats, value: float, alpha: float) -> Floats:
    """1 where the interval of `hodges_lehmann` lies above a value and -1 where below, without finding its limits.

    It is exact for continuous data, where no Walsh average equals the value.
    """
    size = count(differences)
    above, k = positive_rank_sum(differences - value), signs.critical_rank(size, alpha)
    return 1.0 * (above > size * (size + 1) // 2 - k) - (above < k)


def paired_cliffs_delta(differences: Floats) -> Floats:
    """(positive - negative) / units."""
    return mean(np.sign(differences))


def dominance(first: Floats, second: Floats) -> Floats:
    """(above - below) / all cross pairs of two samples' values: Cliff's delta for independent samples."""
    pooled = np.concatenate([first, second], axis=-1)
    ordered, of_first = sort_flagged(pooled, np.arange(pooled.shape[-1]) < first.shape[-1])
    m, n = count(first), count(second)
    return ratio(np.einsum("...i,...i->...", doubled_midranks(ordered), of_first) - m * (m + n + 1), m * n)
