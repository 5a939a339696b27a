"""The one exact kernel: the null distribution of a sum of integer weights with random signs.

The distribution is that of the sum of a random subset of the weights. It is built by dynamic programming, for many
studies at once, and only as far as the smaller tail reaches. Where that is slow, `inversion` gives the same tail.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from sapkit.stats import arrays, inversion
from sapkit.stats.arrays import Bools, Floats, Ints, Levels, Test, ratio, whole

EXACT_UNITS = 1000
"""p is exact up to this many non-zero units, and beyond whenever the weights are small enough to cost no more."""

_EXACT_WORK = EXACT_UNITS**3
_LEAST_WORK = 100_000
_LEAST_WEIGHT = 5
_BATCH_CELLS = 100_000
_RESCALE = 512
_MOST_SPIKY = 0.05
_FEWEST_DISTINCT = 12
"""The series needs weights that count for 20 equal ones, and enough different ones for their sums to have no steps."""


def _subset_sums(weights: Ints, width: int) -> Iterator[tuple[Floats, float]]:
    """After each column of weights: the ways to reach each sum below `width`, and the probability of one way."""
    weights = np.minimum(weights, width)
    pad, one = int(weights.max(initial=0)), len(weights) == 1
    buffers = np.zeros((2, len(weights), pad + width))  # each step reads one and writes the other
    ways, shifted = buffers[..., pad:], sliding_window_view(buffers, width, axis=2)
    ways[0, :, 0] = 1
    reaches = np.minimum(weights.cumsum(axis=1).max(axis=0) + 1, width).tolist()
    # With one study, plain numbers as indices give a view in place of a copy.
    rows, starts = (0, (pad - weights[0]).tolist()) if one else (np.arange(len(weights)), (pad - weights).T)
    for step, (start, reach) in enumerate(zip(starts, reaches, strict=True)):
        old, new = step % 2, ways[1 - step % 2, :, :reach]
        np.add(ways[old, :, :reach], shifted[old][rows, start, :reach], out=new)
        if (step + 1) % _RESCALE == 0:
            new *= 0.5**_RESCALE
        yield new, 0.5 ** ((step + 1) % _RESCALE)


def _distribution(weights: Ints, width: int) -> Floats:
    ways, each = deque(_subset_sums(weights, width), maxlen=1)[0]
    return ways * each


def _exact_tail(weights: Ints, limit: Ints) -> Floats:
    """P(subset sum <= limit) for rows of ascending weights. Two half-size problems cost half as much as one whole."""
    width = int(limit.max()) + 1
    weights = np.concatenate([0 * weights[:, :1], weights[:, weights.any(axis=0)]], axis=1)
    first, second = (_distribution(weights[:, half::2], width) for half in (0, 1))
    rest = limit[:, None] - np.arange(first.shape[1])
    at_most = np.take_along_axis(second.cumsum(axis=1), rest.clip(0, second.shape[1] - 1), axis=1)
    return np.einsum("ij,ij->i", first, at_most * (rest >= 0))


def _batches(rows: Ints, limit: Ints) -> Iterator[Ints]:
    """Studies with similar tails, in batches that fit the processor's cache."""
    rows = rows[np.argsort(-limit[rows])]
    while len(rows):
        size = max(1, _BATCH_CELLS // (int(limit[rows[0]]) + 1))
        yield rows[:size]
        rows = rows[size:]


def _normal_tail(limit: Ints, total: Ints, squares: Floats) -> Floats:
    return special.ndtr(ratio(2.0 * limit + 1 - total, np.sqrt(squares)))


def two_sided(tail: Floats) -> Floats:
    """Twice the smaller tail: at most 1, and never rounded to 0."""
    return np.clip(2 * tail, np.finfo(float).tiny, 1)


def coin_tail(limit: Ints, size: Ints) -> Floats:
    """The tail for equal weights: the chance of at most `limit` heads in `size` fair tosses."""
    return special.bdtr(limit, size, 0.5)


def _series_tail(weights: Ints, limit: Ints, levels: Levels) -> tuple[Floats, Bools]:
    """An approximate tail for ascending weights, and whether p is too far from each level to be in doubt.

    Where the sums have no steps it is Edgeworth's series. Otherwise it is the normal tail, whose quantile errs by less
    than the largest weight's share of the SD, times a factor that grows in the tail.
    """
    squares, largest = weights.astype(float) ** 2, weights[:, -1:].astype(float)
    deviation = np.sqrt(squares.sum(axis=1, keepdims=True))
    spikiness = np.einsum("ij,ij->i", squares, squares)[:, None] / deviation**4
    varied = arrays.tally(weights[:, 1:] != weights[:, :-1])[:, None] >= _FEWEST_DISTINCT
    smooth = (spikiness < _MOST_SPIKY) & (varied | (arrays.tally(weights == 1)[:, None] >= largest**2))
    score = (2.0 * limit - weights.sum(axis=1))[:, None] / deviation
    centred, critical = score + 1 / deviation, special.ndtri(np.array(levels) / 2)
    score = np.where(smooth, centred * (1 + spikiness * (centred**2 - 3) / 12), score)
    fine, rough = 2 / deviation + (spikiness * critical**2) ** 2, (1 + critical**2 / 4) * largest / deviation
    return special.ndtr(score[:, 0]), (np.abs(score - critical) > np.where(smooth, fine, rough)).all(axis=1)


def _in_lowest_terms(weights: Ints) -> tuple[Ints, Ints]:
    """Each row sorted and divided by its greatest common divisor, which a few weights mostly show to be 1."""
    weights.sort(axis=1)
    divisor = np.gcd.reduce(weights[:, :: -max(1, weights.shape[1] // 16)], axis=1)
    if len(rest := np.flatnonzero(divisor != 1)):
        divisor[rest] = np.gcd.reduce(weights[rest], axis=1)
        weights[rest] //= divisor[rest, None]
    return weights, divisor


def sign_test(signed_weights: Ints, levels: Levels = ()) -> Test:
    """Test that each weight's sign is a fair coin. Zeros carry no evidence. Equal weights give McNemar's exact test.

    If p will only be compared with some `levels`, one that is far from them all may be approximate.
    """
    weights = np.abs(signed_weights)
    size, total, lean = arrays.tally(weights > 0), weights.sum(axis=1), signed_weights.sum(axis=1)
    largest = np.maximum(weights.max(axis=1), 1)
    limit = (total - np.abs(lean)) // 2
    exact = np.ones(len(weights), dtype=bool)
    tail = coin_tail(limit // largest, size)
    unequal = np.flatnonzero(total != size * largest)
    if len(unequal):
        weights, divisor = _in_lowest_terms(weights[unequal])
        size, total, limit = size[unequal], total[unequal] // divisor, limit[unequal] // divisor
        exact[unequal] = feasible = (size <= EXACT_UNITS) | (size * total.astype(float) <= _EXACT_WORK / 2)
        squares = np.einsum("ij,ij->i", weights, weights, dtype=float)
        tail[unequal] = _normal_tail(limit, total, squares)
        if levels:
            series, clear = _series_tail(weights, limit, levels)
            tail[unequal[clear & feasible]] = series[clear & feasible]
            exact[unequal] = feasible = feasible & ~clear
        for row in np.flatnonzero(feasible & inversion.is_quicker(size, limit, squares)):
            if (found := inversion.subset_tail(weights[row], limit[row])) is not None:
                tail[unequal[row]], feasible[row] = found, False
        for rows in _batches(np.flatnonzero(feasible), limit):
            tail[unequal[rows]] = _exact_tail(weights[rows], limit[rows])
    return Test(two_sided(tail), np.sign(lean).astype(float), exact)


def coarsened(signed_weights: Ints, work: float = _EXACT_WORK) -> Ints:
    """Weights so large that `sign_test` would take more than `work` steps, scaled down and rounded.

    That depends only on their sizes, so the test of the new weights is still exact. Each of many studies is allowed far
    less work than a single one, but the median weight stays large enough that rounding costs little power.
    """
    weights = np.abs(np.where(signed_weights == 0, np.nan, signed_weights))
    allowed = max(work / len(weights) ** 2, _LEAST_WORK)
    excess = np.maximum(arrays.count(weights), 100) * arrays.total(weights) / allowed
    factor = np.fmax(np.minimum(excess, arrays.median(weights) / _LEAST_WEIGHT), 1)
    return whole(signed_weights / factor[:, None])


def rejects_upwards(signed_weights: Ints, alpha: float) -> Bools:
    """Whether `sign_test` rejects with a positive sum."""
    test = sign_test(signed_weights, (alpha,))
    return (test.direction > 0) & (test.p <= alpha * (1 + 1e-12))


def _rank_tails(sizes: list[int]) -> Iterator[tuple[int, Floats]]:
    """The lower half of the untied signed-rank distribution for each size. One pass serves them all."""
    if sizes:
        largest, wanted = max(sizes), set(sizes)
        steps = _subset_sums(np.arange(1, largest + 1)[None], largest * (largest + 1) // 4 + 1)
        for size, (ways, each) in enumerate(steps, start=1):
            if size in wanted:
                yield size, ways[0, : size * (size + 1) // 4 + 1].cumsum() * each


def _tabled(size: Ints) -> list[int]:
    return np.flatnonzero(np.bincount(size[(size > 0) & (size <= EXACT_UNITS)])).tolist()


def rank_tail(size: Ints, limit: Ints) -> tuple[Floats, Bools]:
    """P(W <= limit) for the untied ranks 1 to `size`, with `limit` in the lower half; and whether it is exact."""
    pairs = size * (size + 1) // 2
    tail = _normal_tail(limit, pairs, pairs * (2.0 * size + 1) / 3)
    for n, table in _rank_tails(_tabled(size)):
        rows = size == n
        tail[rows] = table[limit[rows]]
    return tail, size <= EXACT_UNITS


@lru_cache(maxsize=256)
def _known_critical(alpha: float) -> dict[int, int]:
    """By size, those that `critical_rank` has found."""
    return {}


def critical_rank(size: Ints, alpha: float) -> Ints:
    """The largest k with 2 P(W <= k - 1) <= alpha under the untied null; 0 where there is none."""
    pairs = size * (size + 1) / 2
    spread = np.sqrt(pairs * (2.0 * size + 1) / 12)
    k = np.floor(pairs / 2 + 0.5 + special.ndtri(alpha / 2) * spread).astype(np.int64).clip(0)
    known, sizes = _known_critical(alpha), _tabled(size)
    for n, table in _rank_tails([n for n in sizes if n not in known]):
        known[n] = int(np.searchsorted(table, alpha / 2, side="right"))
    for n in sizes:
        k[size == n] = known[n]
    return k
