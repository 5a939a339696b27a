"""Means by Student's t: the paired test, and Welch's for independent arms."""

from dataclasses import replace

from sapkit.lazy import cached_property
from sapkit.methods.base import Fit, Method, no_smallest_p
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec
from sapkit.stats import closed_form
from sapkit.stats.arrays import Floats, Interval, Test
from sapkit.stats.means import MeanDifference


def mean_difference(units: Units) -> MeanDifference:
    return (MeanDifference.paired if units.spec.paired else MeanDifference.welch)(*units.samples)


class Student(Fit):
    @cached_property
    def means(self) -> MeanDifference:
        """The estimate with its standard error and degrees of freedom."""
        return mean_difference(self.units)

    def test(self, difference: float = 0) -> Test:
        return self.means.test(difference)

    def interval(self) -> Interval:
        return self.means.interval(self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cohens_d": self.means.cohens_d}


def cohens_d_name(spec: FindingSpec) -> str:
    return "Cohen's d, over the differences' SD" if spec.paired else "Cohen's d, over the pooled SD"


def units_for_a_mean(spec: FindingSpec, effect: float, power: float, alpha: float) -> int:
    return closed_form.t_size(effect, power, alpha, spec.paired)


PAIRED = Method(
    key="t",
    name="paired t test",
    citations=("student1908",),
    reads="means",
    estimate="mean difference",
    effect_size=cohens_d_name,
    fewest_units=5,
    approximation=None,
    resamples=False,
    smallest_p=no_smallest_p,
    units_for=units_for_a_mean,
    fit=Student,
)

WELCH = replace(PAIRED, key="welch", name="Welch t test", citations=("welch1947",), estimate="difference in means")
