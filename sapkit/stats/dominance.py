"""The dominance test: sign flips of how often one arm's runs beat the other's within each task.

A task's dominance is symmetric about zero in equal arms however uneven the counts are, which a difference of medians
or of skewed means is not. Arrays are (studies, tasks, runs), and their values must already be snapped.
"""

from collections.abc import Callable

import numpy as np

from sapkit.stats.arrays import Bools, Floats, Ints, count, ratio, whole

_SCALE = 100


def weights_of(dominance: Floats) -> Ints:
    """Each task weighs 100 (above - below) / (all cross pairs of its values), rounded half away from zero."""
    return whole(_SCALE * dominance)


def least_shift(
    first: Floats, second: Floats, rejects: Callable[[Floats], Bools], start: Floats, step: Floats
) -> Floats:
    """The infimum of the shifts of `first` that the test does not reject, or `start` if that is lower.

    `rejects` says whether the tasks' dominances are significantly positive.

    The values, `start` and `step` are whole numbers. The test changes only at a difference between two runs of a
    task, so the search moves from one such difference to another. It first strides down from `start` by `step`.
    """
    cross = _CrossDifferences(first, second)
    low, high = np.fmin(cross.least, start), start.copy()
    stride = np.ones_like(start)
    while (searching := low < high).any():
        shift = np.where(searching, np.maximum(np.floor((low + high) / 2), high - stride), 0)
        dominance, next_below, next_above = cross.just_above(shift)
        rejected = rejects(dominance * searching[:, None])
        low = np.where(searching & rejected, np.maximum(next_above, np.nextafter(shift, np.inf)), low)
        high = np.where(searching & ~rejected, np.minimum(next_below, shift), high)
        stride = np.maximum(4 * stride, step)
    return high


class _CrossDifferences:
    """Every difference between a run of `first` and a run of `second` on one task, without building them all."""

    def __init__(self, first: Floats, second: Floats) -> None:
        self._shape = first.shape[:2]
        first, second = (np.sort(runs.reshape(-1, runs.shape[2]), axis=1) for runs in (first, second))
        self._pairs = count(first) * count(second)
        paired: Bools = (self._pairs > 0)[:, None]
        self._task, self._first = _flattened(first, paired)
        tasks, self._second = _flattened(second, paired)
        self._keys = tasks + 1j * self._second  # complex numbers sort by task, then by value
        self._begin, self._end = (np.searchsorted(tasks, self._task, side) for side in ("left", "right"))
        self._study = self._task // self._shape[1]
        self.least = self._over_studies(np.minimum, self._first - self._second[self._end - 1], np.inf)

    def just_above(self, shift: Floats) -> tuple[Floats, Floats, Floats]:
        """The tasks' dominances just above each study's shift, and the nearest differences on either side of it."""
        place = np.searchsorted(self._keys, self._task + 1j * (self._first - shift[self._study]))
        above = np.bincount(self._task, place - self._begin, len(self._pairs))
        shares = ratio(2 * above - self._pairs, self._pairs).reshape(self._shape)
        lower = np.where(place < self._end, self._first - self._second.take(place, mode="clip"), -np.inf)
        higher = np.where(place > self._begin, self._first - self._second[place - 1], np.inf)
        return shares, self._over_studies(np.maximum, lower, -np.inf), self._over_studies(np.minimum, higher, np.inf)

    def _over_studies(self, reduction: np.ufunc, values: Floats, empty: float) -> Floats:
        reduced = np.full(self._shape[0], empty)
        reduction.at(reduced, self._study, values)
        return reduced


def _flattened(ordered: Floats, kept: Bools) -> tuple[Ints, Floats]:
    """The row and the value of each run, in order."""
    present = ~np.isnan(ordered) & kept
    return np.nonzero(present)[0], ordered[present]
