"""Fixed tasks and independent runs: the claim is about the tested tasks, and only variation within them counts."""

from dataclasses import replace

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods import iqm, mcnemar, student
from sapkit.methods.base import Fit, no_smallest_p, side_of
from sapkit.methods.designs.base import Design
from sapkit.stats import fixed_tasks
from sapkit.stats.arrays import Bools, Floats, Interval, Levels, Test
from sapkit.stats.iqm import independent_iqm_difference
from sapkit.stats.means import MeanDifference


class _Rates(Fit):
    @cached_property
    def _rates(self) -> fixed_tasks.FixedRates:
        (a, b), (m, n) = self.units.reduced, self.units.counts
        return fixed_tasks.FixedRates(a, m, b, n)

    def test(self, difference: float = 0) -> Test:
        return self._rates.test(difference)

    def estimate(self) -> Floats:
        return self._rates.estimate

    def interval(self) -> Interval:
        return self._rates.interval(self.alpha)

    def side(self, value: float) -> Floats:
        return side_of(self.test(value), self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


class _Means(student.Student):
    @cached_property
    def means(self) -> MeanDifference:
        return fixed_tasks.mean_difference(*self.units.grids)

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


class _InterquartileMeans(iqm.InterquartileMeans):
    @cached_property
    def means(self) -> MeanDifference:
        first, second = self.units.grids
        return independent_iqm_difference(first, second, self.stream)


class IndependentRuns(Design):
    methods = {
        "mcnemar": replace(
            mcnemar.METHOD,
            key="runs",
            name="score test of rates within tasks",
            citations=("wilson1927",),
            approximation=None,
            smallest_p=no_smallest_p,
            units_for=None,
            fit=_Rates,
        ),
        "t": replace(
            student.WELCH,
            key="runs",
            name="Welch t test within tasks",
            effect_size=lambda spec: "the mean difference",
            units_for=None,
            fit=_Means,
        ),
        "iqm": replace(iqm.METHOD, fit=_InterquartileMeans),
    }
    generalises = False

    def dominance_test(self, dominances: Floats, levels: Levels = ()) -> Test:
        return fixed_tasks.dominance_test(dominances, *self.units.counts)

    def dominates(self, dominances: Floats) -> Bools:
        return side_of(self.dominance_test(dominances), self.units.spec.alpha) > 0

    def why_undefined(self) -> str | None:
        if self.units.spec.test == "iqm" and (np.minimum(*self.units.counts) == 1).any():
            return "its test needs two runs on each side of every task"
        return "the values do not vary within tasks, so its test is undefined"
