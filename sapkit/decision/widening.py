"""Rules that make a method more cautious: each adds a test that must agree, and widens the interval to match."""

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods import method_of
from sapkit.methods.agreeing import Agreeing
from sapkit.methods.base import Fit, Widened, side_of
from sapkit.methods.designs import design_of
from sapkit.methods.units import Units
from sapkit.stats import dominance, ranks, rates
from sapkit.stats.arrays import Bools, Floats, Interval, Test, agreed

LOPSIDED = 1.25
"""A test of a mean is checked only when one arm has more than this many times the other's values."""


def needs_dominance(units: Units) -> Bools:
    """The studies in which uneven counts could make equal arms look different."""
    uneven = units.uneven & (not units.spec.binary) & design_of(units).checks_dominance
    if method_of(units.spec).reads != "means" or not uneven.any():
        return uneven
    a, b = ((counts * (units.counts[0] > 0)[..., None]).sum(axis=1) for counts in units.level_counts)
    return uneven & (np.maximum(a, b) > LOPSIDED * np.minimum(a, b)).any(axis=1)


class WithDominance(Widened):
    """Where counts are uneven, the test must agree with the dominance test."""

    @cached_property
    def checked(self) -> Bools:
        return needs_dominance(self.units)

    def dominance_test(self, difference: float, studies: Bools) -> Test:
        """In the chosen studies; elsewhere it is undefined."""
        p, direction = np.full((2, len(studies)), np.nan)
        if studies.any():
            units = self.units.of_studies(studies)
            first, second = units.snap(units.by_level[0] - difference), units.snap(units.by_level[1])
            dominances = ranks.dominance(first, second).mean(axis=2)
            p[studies], direction[studies], _ = design_of(units).dominance_test(dominances, self.stream.levels)
        return Test(p, direction)

    def test(self, difference: float = 0) -> Test:
        return agreed(self.alone.test(difference), self.dominance_test(difference, self.checked), self.checked)

    def side(self, value: float) -> Floats:
        side = self.alone.side(value)
        doubtful = self.checked & (side != 0)
        return np.where(doubtful & (side_of(self.dominance_test(value, doubtful), self.alpha) != side), 0, side)

    def interval(self) -> Interval:
        estimate, *limits = self.alone.interval()
        too_few = self.checked
        if too_few.any():
            too_few = too_few & ~design_of(self.units).dominates(np.where(self.units.counts[0] > 0, 1, np.nan))
        low, high = (np.where(too_few, np.nan, limit) for limit in limits)
        if (widened := self.checked & ~np.isnan(low)).any():
            units = self.units.of_studies(widened)
            factor, (studies, tasks, levels, _) = units.resolution, units.by_level[0].shape
            first, second = (
                np.rint(runs * factor[:, None, None]).reshape(studies, tasks * levels, -1) for runs in units.repeats
            )

            def rejects(dominances: Floats) -> Bools:
                return design_of(units).dominates(dominances.reshape(studies, tasks, levels).mean(axis=2))

            step = np.ceil((high - low)[widened] * factor / 8)
            for limit, sign in ((low, 1), (high, -1)):
                start = np.ceil(sign * limit[widened] * factor)
                least = dominance.least_shift(sign * first, sign * second, rejects, start, step)
                limit[widened] = sign * np.minimum(sign * limit[widened], least / factor)
        return Interval(estimate, low, high)


def with_mean_where_tied(fit: Fit) -> Fit:
    """For a margin on ranks. Where most differences are zero, ranks cannot see a loss on the rest, and the mean can."""
    units = fit.units
    if method_of(units.spec).reads != "ranks" or not units.spec.paired:
        return fit
    if not (tied := 2 * (units.differences == 0).sum(axis=1) > units.size).any():
        return fit
    means = units.as_means
    return Agreeing(fit, method_of(means.spec).fit(means, fit.stream), tied)


class WithUnseenTasks(Widened):
    """For a margin on rates: T tasks cannot rule out a rarer kind of task on which the arms differ completely.

    So the interval reaches at least z^2 / (T + z^2) either side of the estimate.
    """

    def _unseen_test(self, difference: float) -> Test:
        distance = self.estimate() - difference
        return Test(rates.unseen_p(design_of(self.units).sampled, np.abs(distance)), np.sign(distance))

    def test(self, difference: float = 0) -> Test:
        return agreed(self.alone.test(difference), self._unseen_test(difference))

    def side(self, value: float) -> Floats:
        side = self.alone.side(value)
        return np.where(side == side_of(self._unseen_test(value), self.alpha), side, 0)

    def interval(self) -> Interval:
        estimate, low, high = self.alone.interval()
        reach = rates.unseen_share(design_of(self.units).sampled, self.alpha)
        return Interval(estimate, np.minimum(low, estimate - reach), np.maximum(high, estimate + reach))
