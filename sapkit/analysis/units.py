"""From two arms' cells to the independent units that a test counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.data.samples import Grids, Sample
from sapkit.errors import InputError
from sapkit.plan import FindingSpec
from sapkit.stats import arrays
from sapkit.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Units:
    """Each list has the treatment, then the comparator. In a paired finding a unit needs a value in both."""

    spec: FindingSpec
    sample: Sample

    @cached_property
    def grids(self) -> list[Floats]:
        """(studies, tasks, seeds), as logarithms for a ratio."""
        return [np.log(arm.values) if self.spec.ratio else arm.values for arm in self.sample.arms]

    @cached_property
    def repeats(self) -> list[Floats]:
        """(studies, units, repeats)."""
        return [grid if self.sample.unit == "task" else grid.reshape(len(grid), -1, 1) for grid in self.grids]

    @cached_property
    def observed(self) -> list[Ints]:
        """The values in each place, whether or not it makes a unit."""
        return [arrays.count(own) for own in self.repeats]

    @cached_property
    def counts(self) -> list[Ints]:
        """The values in each unit, and 0 where there is no unit."""
        a, b = self.observed
        return [a * (b > 0), b * (a > 0)] if self.spec.paired else [a, b]

    @cached_property
    def sizes(self) -> list[Ints]:
        return [np.count_nonzero(own, axis=1) for own in self.counts]

    @property
    def size(self) -> Ints:
        """The number of units; of the smaller arm, if unpaired."""
        return np.minimum(*self.sizes)

    @property
    def pairs(self) -> Ints:
        return np.minimum(*self.counts).sum(axis=1)

    @property
    def uneven(self) -> Bools:
        return (self.counts[0] != self.counts[1]).any(axis=1)

    @cached_property
    def reduced(self) -> list[Floats]:
        """Each unit's value in each arm."""
        reduce = arrays.median if self.spec.reduce == "median" else arrays.mean
        return [
            np.where(count > 0, own[..., 0] if own.shape[-1] == 1 else reduce(own), np.nan)
            for own, count in zip(self.repeats, self.counts, strict=True)
        ]

    @cached_property
    def _resolution(self) -> Floats:
        return arrays.resolution(*self.reduced)

    def snap(self, values: Floats) -> Floats:
        return arrays.snap(values, self._resolution)

    @cached_property
    def differences(self) -> Floats:
        return self.snap(arrays.subtract(*self.reduced))

    @property
    def samples(self) -> list[Floats]:
        """What a test reads: the differences if paired, and each arm's units if not."""
        return [self.differences] if self.spec.paired else [self.snap(own) for own in self.reduced]

    @cached_property
    def _attrition(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each arm's cells with a value, and the cells that they are a share of."""
        attempted = [arm.attempted for arm in self.sample.arms]
        if self.sample.unit == "pair" and self.spec.paired:
            attempted = [attempted[0] | attempted[1]] * 2
        m, n = (np.maximum(own.sum(axis=(1, 2)), 1) for own in attempted)
        a, b = (own.sum(axis=1) for own in self.observed)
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


def unit_table(cells: Cells, spec: FindingSpec) -> pd.DataFrame:
    """A paired finding's units: their labels, each arm's value and the difference, as logarithms for a ratio."""
    if not spec.paired:
        raise InputError(f"the comparison {spec.comparison!r} is not paired, so its units have no differences.")
    grids = Grids(cells)
    grid, units = grids.of(spec), Units(spec, grids.sampler()(spec))
    labels = {"task": np.repeat(grid.tasks, 1 if cells.unit == "task" else grid.shape[2])} if len(grid.tasks) else {}
    if cells.unit == "pair" and cells.seeds is not None:
        labels["seed"] = grid.seed_labels(cells)
    values = {"treatment": units.reduced[0][0], "comparator": units.reduced[1][0], "difference": units.differences[0]}
    return pd.DataFrame(labels | values).dropna(ignore_index=True)
