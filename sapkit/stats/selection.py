"""Order statistics of all sums x[i] + y[j], without building them all when there are many."""

import numpy as np

from sapkit.stats.arrays import Floats, Interval, Ints, by_size

_ENUMERATE = 200_000
_PIVOT_SAMPLE = 40_000


def ordered_sums(x: Floats, y: Floats, sums: Ints, k: Ints, *, triangle: bool = False) -> Interval:
    """The median of each study's `sums` sums, and the k-th from either end (NaN if k is 0).

    With `triangle`, only the sums with i <= j count.
    """
    found = np.full((len(x), 4), np.nan)
    for rows, (left, right) in by_size(x, y):
        size, depth = int(sums[rows[0]]), int(k[rows[0]])
        ranks = [(size - 1) // 2, size // 2, *((depth - 1, size - depth) if depth else ())]
        start = np.arange(left.shape[1]) * triangle
        if size > _ENUMERATE:
            for row, one, other in zip(rows, left, right, strict=True):
                values = {rank: _select(one, other, start, rank) for rank in set(ranks)}
                found[row, : len(ranks)] = [values[rank] for rank in ranks]
            continue
        i, j = _indices(start, right.shape[1] - start, np.arange(size))
        step = _ENUMERATE // size
        for at in range(0, len(rows), step):
            part = slice(at, at + step)
            found[rows[part], : len(ranks)] = np.sort(left[part, i] + right[part, j], axis=1)[:, ranks]
    return Interval((found[:, 0] + found[:, 1]) / 2, found[:, 2], found[:, 3])


def _indices(start: Ints, widths: Ints, positions: Ints) -> tuple[Ints, Ints]:
    """The row and column of each position among the candidates, counted row by row."""
    ends = widths.cumsum()
    row = np.searchsorted(ends, positions, side="right")
    return row, start[row] + positions - (ends[row] - widths[row])


def _cut(x: Floats, y: Floats, pivot: float, side: int) -> Ints:
    """In each row, where the sums that equal the pivot begin (-1) or end (1).

    Sums within rounding error of it count as equal, so that a pivot always leaves the candidates.
    """
    error = 2 * np.finfo(float).eps * (abs(pivot) + np.abs(x))
    return np.searchsorted(y, pivot - x + side * error, side="right" if side > 0 else "left")


def _select(x: Floats, y: Floats, start: Ints, rank: int) -> float:
    """Narrow each row's range of candidates with two sampled pivots, until few enough are left to sort."""
    rng = np.random.default_rng(0)  # sets the speed, not the result
    stop = np.full(len(x), len(y))
    while True:
        alive = stop > start
        x, start, stop = x[alive], start[alive], stop[alive]
        size = int((stop - start).sum())
        few, drawn = size <= _PIVOT_SAMPLE, min(int(size ** (2 / 3)), _PIVOT_SAMPLE)
        i, j = _indices(start, stop - start, np.arange(size) if few else np.sort(rng.integers(size, size=drawn)))
        sample = np.sort(x[i] + y[j])
        if few:
            return float(sample[rank])
        centre, slack = rank * drawn // size, int(1.5 * drawn**0.5)
        low, high = sample[max(centre - slack, 0)], sample[min(centre + slack, drawn - 1)]
        after, before = _cut(x, y, low, 1).clip(start, stop), _cut(x, y, high, -1).clip(start, stop)
        if rank < (passed := int((after - start).sum())):
            stop = _cut(x, y, low, -1).clip(start, stop)
            if rank >= (stop - start).sum():
                return float(low)
        elif rank >= (before - start).sum():
            beyond = _cut(x, y, high, 1).clip(start, stop)
            if (rank := rank - int((beyond - start).sum())) < 0:
                return float(high)
            start = beyond
        else:
            start, stop, rank = after, before, rank - passed
