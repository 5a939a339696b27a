"""Tasks in groups: sums within them, and inference on a mean by flipping the signs of whole groups."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from sapkit.stats.arrays import Floats, Interval, Ints, Test, pick, ratio
from sapkit.stats.resampling import Stream, arrangements

_BATCH = 128


def totals(values: np.ndarray, groups: Ints) -> np.ndarray:
    """From (studies, tasks) to the sum in each group, as (studies, groups). A missing value adds nothing."""
    tasks = len(groups)
    return np.nan_to_num(values) @ scipy.sparse.csr_array((np.ones(tasks, dtype=np.int64), (np.arange(tasks), groups)))


def sizes(values: Floats, groups: Ints) -> Ints:
    return totals(1 * ~np.isnan(values), groups)


def means(values: Floats, groups: Ints) -> Floats:
    return ratio(totals(values, groups), sizes(values, groups))


def variances(values: Floats, groups: Ints) -> Floats:
    """The sample variance in each group: exactly 0 for constant values, and NaN for fewer than two."""
    deviations = values - means(values, groups)[:, groups]
    deviations[np.abs(deviations) <= 1e-13 * np.abs(values)] = 0
    return ratio(totals(deviations**2, groups), np.maximum(sizes(values, groups) - 1, 0))


@dataclass(frozen=True)
class FlippedMean:
    """The mean over tasks, from each cluster's sum and size, as (studies, clusters).

    Flipping some clusters gives a larger statistic than the observed one exactly when the hypothesised difference
    passes the mean of their tasks. So the means of subsets give both p and the limits. A drawn set of
    subsets counts the observed arrangement as one more.
    """

    sums: Floats
    sizes: Ints
    stream: Stream

    @property
    def estimate(self) -> Floats:
        return ratio(self.sums.sum(axis=1), self.sizes.sum(axis=1))

    def _subset_means(self) -> Iterator[tuple[slice, Floats, bool]]:
        """For batches of studies: the means, NaN for a subset without tasks, and whether all subsets are there."""
        used = self.sizes.any(axis=0) | (not self.sizes.any())
        for start in range(0, len(self.sums), _BATCH):
            rows = slice(start, start + _BATCH)
            sums, sizes = self.sums[rows, used], self.sizes[rows, used].astype(float)
            blocks = [
                (ratio(sums @ chosen.T, sizes @ chosen.T), listed)
                for (chosen,), listed in arrangements([sums.shape[1]], self.stream)
            ]
            yield rows, np.concatenate([block for block, _ in blocks], axis=1), blocks[0][1]

    def test(self, difference: float = 0) -> Test:
        p, exact = np.empty(len(self.sums)), True
        slack = 1e-13 * np.fmax.reduce(ratio(np.abs(self.sums), self.sizes), axis=1, keepdims=True)
        for rows, found, exact in self._subset_means():
            below, above = found < difference - slack[rows], found > difference + slack[rows]
            beyond, count = np.maximum(below.sum(axis=1), above.sum(axis=1)), found.shape[1] + (not exact)
            p[rows] = np.minimum(1, 2 * (count - beyond) / count)
        return Test(p, np.sign(self.estimate - difference), exact)

    def interval(self, alpha: float) -> Interval:
        low, high = np.empty((2, len(self.sums)))
        for rows, found, exact in self._subset_means():
            found.sort(axis=1)
            empty, added = np.isnan(found).sum(axis=1), int(not exact)
            k = int(alpha / 2 * (found.shape[1] + added) + 1e-9) - empty - added
            for limit, index in ((low, k), (high, found.shape[1] - 1 - empty - k)):
                limit[rows] = np.where(k >= 0, pick(found, index * (k >= 0)), np.nan)
        return Interval(self.estimate, low, high)
