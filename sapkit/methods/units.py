"""From two arms' runs to the independent units that a test counts."""

from dataclasses import dataclass, replace

import numpy as np

from sapkit.data.samples import Sample
from sapkit.lazy import cached_property
from sapkit.plan import FindingSpec
from sapkit.stats import arrays
from sapkit.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Units:
    """Each list has the treatment, then the comparator. In a paired finding a unit needs a value in both."""

    spec: FindingSpec
    sample: Sample

    def of_studies(self, chosen: Bools) -> "Units":
        return self if chosen.all() else Units(self.spec, self.sample.of_studies(chosen))

    @property
    def as_means(self) -> "Units":
        """The same runs as a t test reads them."""
        return Units(replace(self.spec, test="t", reduce="mean"), self.sample)

    @cached_property
    def grids(self) -> list[Floats]:
        """(studies, tasks, seeds), as logarithms for a ratio."""
        return [np.log(arm.values) if self.spec.ratio else arm.values for arm in self.sample.arms]

    @cached_property
    def repeats(self) -> list[Floats]:
        """(studies, units, repeats)."""
        return [grid.reshape(len(grid), -1, 1) if self.spec.unit == "pair" else grid for grid in self.grids]

    @cached_property
    def observed(self) -> list[Ints]:
        """The values in each place, whether or not it makes a unit."""
        return [arrays.count(runs) for runs in self.repeats]

    @cached_property
    def counts(self) -> list[Ints]:
        """The values in each unit, and 0 where there is no unit."""
        if not self.spec.paired:
            return self.observed
        in_both = (self.level_counts[0] > 0) & (self.level_counts[1] > 0)
        whole = in_both.all(axis=2) if self.sample.levels else in_both[..., 0]
        return self.observed if whole.all() else [counts * whole for counts in self.observed]

    @cached_property
    def by_level(self) -> list[Floats]:
        """(studies, units, levels, repeats)."""
        return [self.sample.by_level(runs) for runs in self.repeats]

    @cached_property
    def level_counts(self) -> list[Ints]:
        """`observed` at each level. A task is a unit only if it has them all."""
        if not self.sample.levels:
            return [counts[..., None] for counts in self.observed]
        return [arrays.count(runs) for runs in self.by_level]

    @cached_property
    def sizes(self) -> list[Ints]:
        return [counts.sum(axis=1) if self.spec.unit == "run" else arrays.tally(counts > 0) for counts in self.counts]

    @cached_property
    def size(self) -> Ints:
        """The number of units; of the smaller arm, if unpaired."""
        return np.minimum(*self.sizes)

    @property
    def pairs(self) -> Ints:
        return np.minimum(*self.counts).sum(axis=1)

    @cached_property
    def uneven(self) -> Bools:
        """Whether some unit has more values in one arm than in the other."""
        differs = (self.level_counts[0] != self.level_counts[1]).any(axis=2)
        return (differs & (self.counts[0] > 0)).any(axis=1) & self.spec.paired

    @cached_property
    def reduced(self) -> list[Floats]:
        """Each unit's value in each arm."""
        return [
            arrays.only(self._reduce(runs), counts > 0) for runs, counts in zip(self.by_level, self.counts, strict=True)
        ]

    def _reduce(self, runs: Floats) -> Floats:
        """Levels weigh equally, whatever their counts. Under `between` the second is taken from the first."""
        median, between = self.spec.reduce == "median", self.spec.between
        if median and runs.shape[2] > 1 and not between:
            return arrays.balanced_median(runs)
        values = runs[..., 0] if runs.shape[-1] == 1 else (arrays.median if median else arrays.mean)(runs)
        if between:
            return arrays.subtract(values[..., 0], values[..., 1])
        return values[..., 0] if runs.shape[2] == 1 else values.mean(axis=2)

    @cached_property
    def resolution(self) -> Floats:
        """The power of ten at which `snap` rounds each study."""
        return arrays.resolution(*(self.repeats if self.spec.between else self.reduced))

    def snap(self, values: Floats) -> Floats:
        """Round to about 12 digits of the data's scale, so that values equal on paper are equal."""
        return arrays.snap(values, self.resolution)

    @cached_property
    def differences(self) -> Floats:
        return self.snap(arrays.subtract(*self.reduced))

    @property
    def rate_weights(self) -> Ints:
        """M times each difference of rates, where M is the most values in a unit's arm; under `between`, at a level."""
        counts = np.maximum(*self.level_counts).max(axis=2) if self.spec.between else np.maximum(*self.counts)
        most = (counts * (self.counts[0] > 0)).max(axis=1, keepdims=True)
        return arrays.whole(most * (self.reduced[0] - self.reduced[1]))

    @property
    def samples(self) -> list[Floats]:
        """What a test reads: the differences if paired, and each arm's units if not."""
        return [self.differences] if self.spec.paired else [self.snap(values) for values in self.reduced]

    @cached_property
    def _attrition(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each arm's runs with a value, and the runs that they are a share of."""
        attempted = [arm.attempted for arm in self.sample.arms]
        if self.spec.unit == "pair" and self.spec.paired:
            attempted = [attempted[0] | attempted[1]] * 2
        m, n = (np.maximum(runs.sum(axis=(1, 2)), 1) for runs in attempted)
        a, b = (counts.sum(axis=1) for counts in self.observed)
        return a, m, b, n

    @property
    def observed_shares(self) -> tuple[Floats, Floats]:
        a, m, b, n = self._attrition
        return a / m, b / n

    @property
    def attrition_gap(self) -> Floats:
        """The difference between the observed shares, in one division, so that it compares exactly with a limit."""
        a, m, b, n = self._attrition
        return np.abs(a * n - b * m) / (m * n)
