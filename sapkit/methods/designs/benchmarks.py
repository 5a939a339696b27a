"""Benchmarks that weigh equally: the estimate is the mean of the benchmarks' means."""

from dataclasses import replace

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods import mcnemar, student
from sapkit.methods.base import Fit
from sapkit.methods.designs.base import Design
from sapkit.methods.designs.skewed import with_score_interval
from sapkit.methods.flipped_rates import FlippedRates
from sapkit.stats import arrays, groups, signs
from sapkit.stats.arrays import Floats, Ints
from sapkit.stats.means import MeanDifference

_LARGEST_WEIGHS = 20


class _Means(student.Student):
    @cached_property
    def means(self) -> MeanDifference:
        return Benchmarks(self.units).mean_difference()

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


class _Rates(FlippedRates):
    @cached_property
    def means(self) -> MeanDifference:
        return Benchmarks(self.units).mean_difference()

    @property
    def weights(self) -> Ints:
        return Benchmarks(self.units).flipped(self.units.rate_weights)

    @property
    def sampled(self) -> Floats:
        design = Benchmarks(self.units)
        return np.where(design.sizes.min(axis=1) > 1, design.sampled, np.nan)


class Benchmarks(Design):
    methods = {
        "mcnemar": replace(
            mcnemar.METHOD,
            key="benchmarks",
            name="sign-flip test weighted by benchmark",
            citations=("welch1947",),
            fewest_units=student.PAIRED.fewest_units,
            units_for=None,
            fit=_Rates,
        ),
        "t": replace(
            student.PAIRED,
            key="benchmarks",
            name="t test weighted by benchmark",
            citations=("welch1947",),
            effect_size=lambda spec: "the mean difference",
            units_for=None,
            fit=_Means,
        ),
    }
    generalises = False

    @cached_property
    def _named(self) -> np.ndarray | slice:
        """Excluded rows that name no task are in no benchmark."""
        labels = self.units.sample.groups
        return slice(None) if labels is None else np.asarray(labels.categories != "")

    @cached_property
    def sizes(self) -> Ints:
        """(studies, benchmarks): the units in each."""
        return groups.sizes(self.units.differences, self.group_codes)[:, self._named]

    @property
    def sampled(self) -> Ints:
        """The smallest benchmark can miss the most, and weighs as much as any."""
        return self.sizes.shape[1] * self.sizes.min(axis=1)

    def mean(self, values: Floats) -> Floats:
        return arrays.mean(groups.means(values, self.group_codes))

    def mean_difference(self) -> MeanDifference:
        differences = self.units.differences
        parts = arrays.ratio(groups.variances(differences, self.group_codes)[:, self._named], self.sizes)
        return MeanDifference.stratified(self.mean(differences), parts / parts.shape[1] ** 2, self.sizes - 1.0)

    def for_margin(self, fit: Fit) -> Fit:
        return with_score_interval(fit, self, self.mean_difference().error ** 2)

    def flipped(self, weights: Ints) -> Ints:
        sizes = groups.sizes(self.units.differences, self.group_codes)
        factors = arrays.whole(_LARGEST_WEIGHS * sizes.max(axis=1, keepdims=True) / np.maximum(sizes, 1))
        return signs.coarsened(weights * factors[:, self.group_codes])

    def why_undefined(self) -> str | None:
        labels = self.units.sample.groups
        if labels is None or self.sizes.min() > 1:
            return None
        name = labels.categories[self._named][self.sizes[0].argmin()]
        return f"the benchmark {name} has fewer than two tasks with a value on both sides"
