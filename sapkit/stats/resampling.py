"""Permutation and bootstrap inference for a mean, or for a difference of two independent means.

Each takes one sample (paired differences) or two. Samples are sorted first and draws depend only on the seed and the
sample sizes, so the order of the rows changes nothing. Resamples are made in blocks of bounded size.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from sapkit.stats.arrays import Floats, Interval, Levels, Test, by_size, mean, ratio

RESAMPLES = 10_000
EXHAUSTIVE = 2**14
"""A permutation test lists every arrangement when there are at most this many."""

_BLOCK = 2**16


@dataclass(frozen=True)
class Stream:
    """One finding's own random numbers, and how much work its tests must do."""

    seed: int
    resamples: int = RESAMPLES
    levels: Levels = ()

    def blocks(self, *sizes: int) -> Iterator[tuple[np.random.Generator, int]]:
        """A generator, and how many resamples to draw from it next."""
        rng, step = np.random.default_rng([self.seed, *sizes]), max(1, _BLOCK // sum(sizes))
        for done in range(0, self.resamples, step):
            yield rng, min(step, self.resamples - done)


def _contrast(parts: Sequence[Floats]) -> Floats:
    return parts[0] - sum(parts[1:])


def arrangements(sizes: list[int], stream: Stream) -> Iterator[tuple[list[Floats], bool]]:
    """For each sample, which values change sides in each arrangement; and whether all arrangements are listed."""
    m, size = sizes[0], sum(sizes)
    if len(sizes) == 1 and size <= EXHAUSTIVE.bit_length() - 1:
        yield [(np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(float)], True
    elif len(sizes) == 1:
        for rng, draws in stream.blocks(size):
            yield [rng.integers(2, size=(draws, size), dtype=bool).astype(float)], False
    elif size <= EXHAUSTIVE and comb(size, m) <= EXHAUSTIVE:
        first = np.zeros((comb(size, m), size))
        np.put_along_axis(first, np.array(list(combinations(range(size), m))), 1, axis=1)
        yield [1 - first[:, :m], first[:, m:]], True
    else:
        for rng, draws in stream.blocks(*sizes):
            first = rng.permuted(np.tile(np.arange(size) < m, (draws, 1)), axis=1).astype(float)
            yield [1 - first[:, :m], first[:, m:]], False


def _tails(crossings: Floats, difference: float, added: int, scale: Floats | float) -> Floats:
    """Twice the smaller share of values on either side of `difference`. NaN and near-equal values count on both."""
    slack = 1e-13 * np.reshape(scale, (-1, 1))
    beyond = np.maximum((crossings < difference - slack).sum(axis=1), (crossings > difference + slack).sum(axis=1))
    return np.minimum(1, 2 * (crossings.shape[1] - beyond + added) / (crossings.shape[1] + added))


def permutation(
    samples: Sequence[Floats], stream: Stream, alpha: float, difference: float = 0
) -> tuple[Test, Interval]:
    """The sign-flip or two-sample permutation test of a mean, and the interval that inverts it.

    An arrangement beats the observed one exactly when the hypothesised difference passes the mean difference of the
    values that it moves, so those crossings give both p and the limits. A sampled p counts the observed arrangement
    as one more draw (Phipson and Smyth 2010).
    """
    estimate = _contrast([mean(sample) for sample in samples])
    p, low, high = np.full((3, len(estimate)), np.nan)
    exact = np.ones(len(estimate), dtype=bool)
    for rows, values in by_size(*samples):
        parts = []
        for moved, exact[rows] in arrangements([v.shape[1] for v in values], stream):
            parts.append(
                _contrast([ratio(v @ side.T, side.sum(axis=1)) for v, side in zip(values, moved, strict=True)])
            )
        crossings, added = np.sort(np.concatenate(parts, axis=1), axis=1), int(not exact[rows[0]])
        p[rows] = _tails(crossings, difference, added, np.abs(np.concatenate(values, axis=1)).max(axis=1))
        unmoved = int(np.isnan(crossings[0]).sum())
        k = int(alpha / 2 * (crossings.shape[1] + added) + 1e-9) - unmoved - added
        if k >= 0:
            low[rows], high[rows] = crossings[:, k], crossings[:, -1 - unmoved - k]
    return Test(p, np.sign(estimate - difference), exact), Interval(estimate, low, high)


def _resampled(values: list[Floats], stream: Stream) -> Iterator[list[Floats]]:
    """Blocks of resamples of each sample, as (studies, resamples, values)."""
    for rng, draws in stream.blocks(*(v.shape[1] for v in values)):
        yield [v.take(rng.integers(v.shape[1], size=(draws, v.shape[1])), axis=1, mode="wrap") for v in values]


def bootstrap(samples: Sequence[Floats], stream: Stream, alpha: float, difference: float = 0) -> tuple[Test, Interval]:
    """The studentised bootstrap test of a mean, and the interval that inverts it (Efron 1979).

    The interval is the estimate plus or minus q standard errors, where q is the floor(alpha (B + 1))-th largest of the
    B absolute statistics. Percentiles would be far too narrow with few units. Both are undefined when nothing varies.
    """
    estimate = _contrast([mean(sample) for sample in samples])
    p, low, high = np.full((3, len(estimate)), np.nan)
    for group, values in by_size(*samples):
        varies = sum(v[:, -1] > v[:, 0] for v in values) * all(v.shape[1] > 1 for v in values)
        for start in range(0, np.count_nonzero(varies), 16):
            batch = np.flatnonzero(varies)[start : start + 16]
            rows, centred = group[batch], [v[batch] - v[batch].mean(axis=1, keepdims=True) for v in values]
            _, observed_error = _mean_and_error(centred)
            blocks = [_mean_and_error(block) for block in _resampled(centred, stream)]
            moved, error = np.concatenate(blocks, axis=-1)
            observed = np.abs(estimate[rows] - difference) / observed_error
            # A resample of tied values has no spread, and would otherwise count as extreme whatever its mean.
            error = np.maximum(error, observed_error[:, None] / np.sqrt(min(v.shape[1] for v in values)))
            statistics = np.abs(moved) / error
            p[rows] = ((statistics >= observed[:, None]).sum(axis=1) + 1) / (stream.resamples + 1)
            if rank := int(alpha * (stream.resamples + 1) + 1e-9):
                half = np.partition(statistics, -rank, axis=1)[:, -rank] * observed_error
                low[rows], high[rows] = estimate[rows] - half, estimate[rows] + half
    return Test(p, np.sign(estimate - difference), exact=False), Interval(estimate, low, high)


def _mean_and_error(samples: list[Floats]) -> tuple[Floats, Floats]:
    means = [np.einsum("...i->...", v) / v.shape[-1] for v in samples]
    squared = sum(
        (np.einsum("...i,...i->...", v, v) / v.shape[-1] - m**2) / (v.shape[-1] - 1)
        for v, m in zip(samples, means, strict=True)
    )
    return _contrast(means), np.sqrt(np.asarray(squared).clip(0))
