"""Wilcoxon's signed-rank test, the Hodges-Lehmann shift and Cliff's delta, on paired differences."""

import numpy as np

from sapkit.stats import signs
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Levels, Test, count, mean, only, ratio
from sapkit.stats.selection import ordered_sums

_SPARE_BITS = 11
"""Of a float's 52, once it is snapped to 12 digits."""
_QUICK_TABLE = 300
"""With more units, tabling the untied distribution takes longer than telling which few studies need an exact p."""


def _sort_tagged(values: Floats, tags: Bools | Ints, mask: int) -> tuple[Floats, Ints]:
    """Sort each row, carrying a tag along in the last bits of each value: several times faster than an argsort."""
    bits = values.view(np.int64) & ~mask
    bits |= tags
    ordered = bits.view(np.float64)
    ordered.sort(axis=-1)
    carried = bits & mask
    bits ^= carried
    return ordered, carried


def sort_flagged(values: Floats, flags: Bools) -> tuple[Floats, Ints]:
    """Sorted rows, and 1 where a value had a flag. A missing value may lose its flag."""
    return _sort_tagged(values, flags, 1)


def sort_with_order(values: Floats) -> tuple[Floats, Ints]:
    """Sorted rows of snapped values, none of them missing, and the position that each came from."""
    width = values.shape[-1]
    if width > 2**_SPARE_BITS:
        order = np.argsort(values, axis=-1)
        return np.take_along_axis(values, order, axis=-1), order
    return _sort_tagged(values, np.arange(width), 2 ** (width - 1).bit_length() - 1)


def tie_bounds(ordered: Floats) -> tuple[Ints, Ints]:
    """For each value of sorted rows, the first and the last place, from 1, of the values that equal it."""
    width, flat = ordered.shape[-1], ordered.ravel()
    edge = np.ones(len(flat) + 1, dtype=bool)
    np.not_equal(flat[1:], flat[:-1], out=edge[1:-1])
    edge[:: max(width, 1)] = True
    position = np.arange(1, width + 1, dtype=np.int32)  # half the memory to pass over
    if edge.all():
        return position, position
    starts = np.flatnonzero(edge)
    lengths, opening = np.diff(starts), np.tile(position, len(flat) // width)[starts[:-1]]
    closing = opening + lengths.astype(np.int32) - 1
    return np.repeat(opening, lengths).reshape(ordered.shape), np.repeat(closing, lengths).reshape(ordered.shape)


def doubled_midranks(ordered: Floats) -> Ints:
    """Twice the midranks of sorted rows, which makes them whole. Missing values get 0."""
    first, last = tie_bounds(ordered)
    return np.multiply(first + last, ordered == ordered, dtype=np.int64)


def _by_magnitude(differences: Floats) -> tuple[Floats, Ints]:
    """Non-zero magnitudes in order, and 1 for those of positive differences."""
    return sort_flagged(only(np.abs(differences), differences != 0), differences > 0)


def signed_rank(differences: Floats, levels: Levels = ()) -> Test:
    """The exact signed-rank test: zeros are dropped and ties get midranks. Differences must already be snapped.

    `levels` is as for `sign_test`.
    """
    ordered, positive = _by_magnitude(differences)
    tied = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    if tied.all() or (levels and ordered.shape[1] > _QUICK_TABLE):
        return _tied_signed_rank(ordered, positive, levels)
    size = count(ordered) * ~tied
    above = _rank_sum(positive) * ~tied
    below = size * (size + 1) // 2 - above
    tail, exact = signs.rank_tail(size, np.minimum(above, below))
    p, direction = signs.two_sided(tail), np.sign(above - below).astype(float)
    if tied.any():
        p[tied], direction[tied], exact[tied] = _tied_signed_rank(ordered[tied], positive[tied], levels)
    return Test(p, direction, exact)


def _tied_signed_rank(ordered: Floats, positive: Ints, levels: Levels) -> Test:
    return signs.sign_test(doubled_midranks(ordered) * (2 * positive - 1), levels)


def _rank_sum(flags: Ints) -> Ints:
    return np.einsum("ij,j->i", flags, np.arange(1, flags.shape[1] + 1))


def signed_midranks(differences: Floats) -> Ints:
    """The weights of the signed-rank test, each in the place of its difference. A zero or a missing value has 0."""
    magnitudes = np.where(differences == 0, np.nan, np.abs(differences))
    order, weights = np.argsort(magnitudes, axis=1), np.empty(differences.shape, dtype=np.int64)
    np.put_along_axis(weights, order, doubled_midranks(np.take_along_axis(magnitudes, order, axis=1)), axis=1)
    return np.where(differences > 0, weights, -weights)


def positive_rank_sum(differences: Floats) -> Ints:
    """W for differences that have no ties and no zeros. It is also the number of positive Walsh averages."""
    return _rank_sum(sort_flagged(np.abs(differences), differences > 0)[1])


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
