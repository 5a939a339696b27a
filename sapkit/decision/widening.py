"""Rules that make a method more cautious: each adds a test that must agree, and widens the interval to match."""

from functools import cached_property

import numpy as np

from sapkit.methods import method_of
from sapkit.methods.base import Fit, side_of
from sapkit.methods.units import Units
from sapkit.stats import dominance, rates
from sapkit.stats.arrays import Bools, Floats, Interval, Test, agreed

LOPSIDED = 1.25
"""A test of a mean is checked only when one arm has more than this many times the other's values."""


class _Widened(Fit):
    """A fit whose estimate and effect sizes are those of another."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit.units, fit.stream)
        self.alone = fit

    def estimate(self) -> Floats:
        return self.alone.estimate()

    def effect_sizes(self) -> dict[str, Floats]:
        return self.alone.effect_sizes()


def needs_dominance(units: Units) -> Bools:
    """The studies in which uneven counts could make equal arms look different."""
    uneven = units.uneven & (not units.spec.binary)
    if method_of(units.spec).reads != "means":
        return uneven
    a, b = (counts.sum(axis=1) for counts in units.counts)
    return uneven & (np.maximum(a, b) > LOPSIDED * np.minimum(a, b))


class WithDominance(_Widened):
    """Where counts are uneven, the test must agree with the dominance test."""

    @cached_property
    def checked(self) -> Bools:
        return needs_dominance(self.units)

    def dominance_test(self, difference: float, studies: Bools) -> Test:
        """In the chosen studies; elsewhere it is undefined."""
        p, direction = np.full((2, len(studies)), np.nan)
        if studies.any():
            units = self.units.of_studies(studies)
            first, second = units.snap(units.repeats[0] - difference), units.snap(units.repeats[1])
            p[studies], direction[studies], _ = dominance.dominance_test(first, second)
        return Test(p, direction)

    def test(self, difference: float = 0) -> Test:
        return agreed(self.alone.test(difference), self.dominance_test(difference, self.checked), self.checked)

    def side(self, value: float) -> Floats:
        side = self.alone.side(value)
        doubtful = self.checked & (side != 0)
        return np.where(doubtful & (side_of(self.dominance_test(value, doubtful), self.alpha) != side), 0, side)

    def interval(self) -> Interval:
        estimate, *limits = self.alone.interval()
        too_few = self.checked & (2 * 0.5**self.units.size > self.alpha)
        low, high = (np.where(too_few, np.nan, limit) for limit in limits)
        if (widened := self.checked & ~np.isnan(low)).any():
            units = self.units.of_studies(widened)
            factor = units.resolution
            first, second = (np.rint(runs * factor[:, None, None]) for runs in units.repeats)
            step = np.ceil((high - low)[widened] * factor / 8)
            for limit, sign in ((low, 1), (high, -1)):
                start = np.ceil(sign * limit[widened] * factor)
                least = dominance.least_shift(sign * first, sign * second, self.alpha, start, step)
                limit[widened] = sign * np.minimum(sign * limit[widened], least / factor)
        return Interval(estimate, low, high)


class WithUnseenTasks(_Widened):
    """For a margin on rates: T tasks cannot rule out a rarer kind of task on which the arms differ completely.

    So the interval reaches at least z^2 / (T + z^2) either side of the estimate.
    """

    def _unseen_test(self, difference: float) -> Test:
        distance = self.estimate() - difference
        return Test(rates.unseen_p(self.units.size, np.abs(distance)), np.sign(distance))

    def test(self, difference: float = 0) -> Test:
        return agreed(self.alone.test(difference), self._unseen_test(difference))

    def side(self, value: float) -> Floats:
        side = self.alone.side(value)
        return np.where(side == side_of(self._unseen_test(value), self.alpha), side, 0)

    def interval(self) -> Interval:
        estimate, low, high = self.alone.interval()
        reach = rates.unseen_share(self.units.size, self.alpha)
        return Interval(estimate, np.minimum(low, estimate - reach), np.maximum(high, estimate + reach))
