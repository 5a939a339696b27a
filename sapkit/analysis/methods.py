"""Each test that a plan can name, behind one interface. All work on the analysed scale: logarithms for a ratio."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from sapkit.analysis.units import Units
from sapkit.stats import arrays, independent, iqm, ranks, rates, resampling
from sapkit.stats.arrays import Bools, Floats, Interval, Test
from sapkit.stats.means import MeanDifference
from sapkit.stats.resampling import Stream


class Method(ABC):
    fewest_units: ClassVar[int] = 2
    """With fewer there is no test and no interval."""

    def __init__(self, units: Units, stream: Stream) -> None:
        self.units, self.stream, self.alpha = units, stream, units.spec.alpha

    @abstractmethod
    def test(self, difference: float = 0) -> Test: ...

    @abstractmethod
    def interval(self) -> Interval: ...

    def estimate(self) -> Floats:
        return self.interval().estimate

    def effect_sizes(self) -> dict[str, Floats]:
        return {}

    def covers(self, truth: float) -> Bools:
        _, low, high = self.interval()
        return ~((low > truth) | (high < truth))


def _agreed(first: Test, second: Test, uneven: Bools) -> Test:
    """Where counts are uneven: the larger p, and 1 unless both statistics lean the same way."""
    larger = np.where(first.direction * second.direction > 0, np.maximum(first.p, second.p), 1)
    return Test(np.where(uneven, larger, first.p), first.direction, first.exact)


class McNemar(Method):
    @cached_property
    def _rates(self) -> rates.PairedRates:
        counts = self.units.counts
        a, b = (
            np.count_nonzero(own == 1, axis=-1) * (n > 0) for own, n in zip(self.units.repeats, counts, strict=True)
        )
        return rates.PairedRates(a, counts[0], b, counts[1])

    def test(self, difference: float = 0) -> Test:
        if difference:
            return self._rates.score_test(difference)._replace(exact=False)
        exact, uneven = self._rates.exact_test(), self.units.uneven
        return _agreed(exact, self._rates.score_test(), uneven) if uneven.any() else exact

    def interval(self) -> Interval:
        return self._rates.interval(self.alpha)

    def covers(self, truth: float) -> Bools:
        return ~(self._rates.score_test(truth).p < self.alpha)


class Wilcoxon(Method):
    def test(self, difference: float = 0) -> Test:
        units = self.units
        test = ranks.signed_rank(units.snap(units.differences - difference) if difference else units.differences)
        if not (uneven := units.uneven).any():
            return test
        dominance = ranks.dominance(units.snap(units.repeats[0] - difference), units.snap(units.repeats[1]))
        return _agreed(test, ranks.signed_rank(dominance), uneven)

    def interval(self) -> Interval:
        found = ranks.hodges_lehmann(self.units.differences, self.alpha)
        return Interval(*(self.units.snap(4 * own) / 4 for own in found))

    def estimate(self) -> Floats:
        return ranks.hodges_lehmann(self.units.differences, None).estimate

    def effect_sizes(self) -> dict[str, Floats]:
        differences = self.units.differences
        return {"median": arrays.median(differences), "cliffs_delta": ranks.paired_cliffs_delta(differences)}

    def covers(self, truth: float) -> Bools:
        return ranks.shift_covers(self.units.differences, truth, self.alpha)


class MannWhitney(Method):
    def test(self, difference: float = 0) -> Test:
        first, second = self.units.samples
        return independent.mann_whitney(self.units.snap(first - difference), second)

    def interval(self) -> Interval:
        first, second = self.units.samples
        return independent.two_sample_shift(first, second, self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cliffs_delta": ranks.dominance(*self.units.samples)}


class TwoProportions(Method):
    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats, Floats]:
        (a, b), (m, n) = self.units.reduced, self.units.counts
        trials = independent.effective_trials
        return arrays.mean(a), trials(a, m, self.alpha), arrays.mean(b), trials(b, n, self.alpha)

    def test(self, difference: float = 0) -> Test:
        return independent.fisher(*self._table)

    def interval(self) -> Interval:
        return independent.newcombe(*self._table, self.alpha)


class Student(Method):
    """The paired t test, or Welch's."""

    fewest_units = 5

    @cached_property
    def _means(self) -> MeanDifference:
        fit = MeanDifference.paired if self.units.spec.paired else MeanDifference.welch
        return fit(*self.units.samples)

    def test(self, difference: float = 0) -> Test:
        return self._means.test(difference)

    def interval(self) -> Interval:
        return self._means.interval(self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cohens_d": self._means.cohens_d}


class Bootstrap(Student):
    """Resampling gives the test and the interval together."""

    def _resample(self, difference: float) -> tuple[Test, Interval]:
        return resampling.bootstrap(self.units.samples, self.stream, self.alpha, difference)

    @cached_property
    def _at_zero(self) -> tuple[Test, Interval]:
        return self._resample(0)

    def test(self, difference: float = 0) -> Test:
        return (self._resample(difference) if difference else self._at_zero)[0]

    def interval(self) -> Interval:
        return self._at_zero[1]


class Permutation(Bootstrap):
    fewest_units = 2

    def _resample(self, difference: float) -> tuple[Test, Interval]:
        return resampling.permutation(self.units.samples, self.stream, self.alpha, difference)


class InterquartileMean(Student):
    @cached_property
    def _means(self) -> MeanDifference:
        (a, b), by_task = self.units.grids, self.units.sample.unit == "task"
        if not by_task:
            a, b = a + 0 * b, b + 0 * a  # only whole pairs
        return iqm.iqm_difference(a, b, self.stream, resample_tasks=by_task)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cliffs_delta": ranks.paired_cliffs_delta(self.units.differences)}


METHODS: dict[str, type[Method]] = {
    "mcnemar": McNemar,
    "wilcoxon": Wilcoxon,
    "mann_whitney": MannWhitney,
    "two_proportions": TwoProportions,
    "t": Student,
    "welch": Student,
    "permutation": Permutation,
    "bootstrap": Bootstrap,
    "iqm": InterquartileMean,
}
