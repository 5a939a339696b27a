"""Tasks in clusters: the tasks' weights are added up within a cluster, and whole clusters change sign."""

from dataclasses import replace

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods import mcnemar, permutation, wilcoxon
from sapkit.methods.base import Fit
from sapkit.methods.designs.base import Design
from sapkit.methods.designs.skewed import with_score_interval
from sapkit.stats import dominance, groups, ranks, signs
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Test, ratio

_SEARCH_WORK = 1e7
"""The steps that each of the many tests in a search for a limit may take."""


class _Means(Fit):
    @cached_property
    def _flipped(self) -> groups.FlippedMean:
        differences, codes = self.units.differences, Clusters(self.units).group_codes
        return groups.FlippedMean(groups.totals(differences, codes), groups.sizes(differences, codes), self.stream)

    def test(self, difference: float = 0) -> Test:
        return self._flipped.test(difference)

    def estimate(self) -> Floats:
        return self.units.snap(self._flipped.estimate) + 0.0

    def interval(self) -> Interval:
        return Interval(*(self.units.snap(value) + 0.0 for value in self._flipped.interval(self.alpha)))

    def side(self, value: float) -> Floats:
        test = self._flipped.test(value)
        return (test.p <= self.alpha) * test.direction

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


class _Rates(_Means):
    def test(self, difference: float = 0) -> Test:
        if difference:
            return super().test(difference)
        return signs.sign_test(Clusters(self.units).flipped(self.units.rate_weights), self.stream.levels)


class _Ranks(wilcoxon.SignedRanks):
    """The interval spans the shifts that the test does not reject."""

    def test(self, difference: float = 0) -> Test:
        weights = ranks.signed_midranks(self.units.snap(self.units.differences - difference))
        return signs.sign_test(Clusters(self.units).flipped(weights), self.stream.levels)

    def side(self, value: float) -> Floats:
        design, weights = Clusters(self.units), ranks.signed_midranks(self.units.snap(self.units.differences - value))
        return 1.0 * design.rejects_upwards(weights) - design.rejects_upwards(-weights)

    def interval(self) -> Interval:
        scale = 2 * self.units.resolution  # so that every Walsh average is a whole number
        values = np.rint(self.units.differences * scale[:, None])
        low, high = (side * self._least_shift(side * values) / scale + 0.0 for side in (1, -1))
        return Interval(self.estimate(), low, high)

    def _least_shift(self, values: Floats) -> Floats:
        design = Clusters(self.units)

        def rejected_above(shift: Floats) -> Bools:
            return design.rejects_upwards(ranks.signed_midranks(values - shift[:, None] - 0.5))

        low, high = np.fmin.reduce(values, axis=1) - 1, np.fmax.reduce(values, axis=1)
        exists = rejected_above(low)
        while (searching := (low < (middle := np.floor((low + high) / 2))) & (middle < high)).any():
            rejected = rejected_above(middle)
            low, high = np.where(searching & rejected, middle, low), np.where(searching & ~rejected, middle, high)
        return np.where(exists, high, np.nan)


_OF_A_MEAN = replace(
    permutation.METHOD,
    key="clusters",
    name="sign-flip test of whole clusters",
    effect_size=lambda spec: "the mean difference",
    units_for=None,
    fit=_Means,
)


class Clusters(Design):
    methods = {
        "mcnemar": replace(
            mcnemar.METHOD,
            key="clusters",
            name=_OF_A_MEAN.name,
            citations=_OF_A_MEAN.citations,
            resamples=True,
            units_for=None,
            fit=_Rates,
        ),
        "wilcoxon": replace(
            wilcoxon.METHOD,
            key="clusters",
            name="signed-rank test of whole clusters",
            resamples=True,
            units_for=None,
            fit=_Ranks,
        ),
        "t": _OF_A_MEAN,
        "permutation": _OF_A_MEAN,
    }
    noun = "cluster"

    @property
    def independent(self) -> Ints:
        return np.count_nonzero(groups.sizes(self.units.differences, self.group_codes), axis=1)

    @property
    def general_values(self) -> Floats:
        return groups.means(self.units.differences, self.group_codes)

    def for_margin(self, fit: Fit) -> Fit:
        differences = self.units.differences
        residuals = groups.totals(differences - self.mean(differences)[:, None], self.group_codes)
        return with_score_interval(fit, self, ratio((residuals**2).sum(axis=1), self.units.size**2))

    def flipped(self, weights: Ints) -> Ints:
        return signs.coarsened(groups.totals(weights, self.group_codes))

    def rejects_upwards(self, weights: Ints) -> Bools:
        return signs.rejects_upwards(signs.coarsened(self.flipped(weights), _SEARCH_WORK), self.units.spec.alpha)

    def dominates(self, dominances: Floats) -> Bools:
        return self.rejects_upwards(dominance.weights_of(dominances))
