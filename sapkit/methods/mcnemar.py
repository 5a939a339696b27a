"""Paired rates: McNemar's exact test and Tango's interval, extended to tasks with repeats."""

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods.base import Fit, Method, side_of, smallest_exact_p
from sapkit.plan import FindingSpec
from sapkit.stats import closed_form
from sapkit.stats.arrays import Floats, Interval, Test, agreed
from sapkit.stats.rates import PairedRates

WITH_REPEATS = "sign-flip test of task success rates"
"""What the test is called when a task has repeats."""


class McNemar(Fit):
    """With repeats the exact test must agree with the score test that the interval inverts."""

    @cached_property
    def rates(self) -> PairedRates:
        (a, b), (m, n) = self.units.reduced, self.units.counts
        return PairedRates(np.fmax(a, 0), m, np.fmax(b, 0), n)

    def test(self, difference: float = 0) -> Test:
        if difference:
            return self.rates.score_test(difference)
        exact, repeated = self.rates.exact_test(self.stream.levels), self.rates.repeated
        return agreed(exact, self.rates.score_test(), repeated) if repeated.any() else exact

    def interval(self) -> Interval:
        return self.rates.interval(self.alpha)

    def estimate(self) -> Floats:
        return self.rates.estimate

    def effect_sizes(self) -> dict[str, Floats]:
        return {}

    def side(self, value: float) -> Floats:
        return side_of(self.rates.score_test(value), self.alpha)


def _smallest_p(spec: FindingSpec, first: int, second: int) -> float:
    """Equivalence is tested by the score test alone."""
    return 0 if spec.equivalence else smallest_exact_p(spec, first, second)


def _units_for(spec: FindingSpec, effect: float, power: float, alpha: float) -> int:
    """For independent arms with rates near one half, which needs the most."""
    return closed_form.mcnemar_size(effect, (1 + effect**2) / 2, power, alpha)


METHOD = Method(
    key="mcnemar",
    name="McNemar test",
    citations=("mcnemar1947", "tango1998"),
    reads="rates",
    estimate="difference in rates",
    effect_size=lambda spec: "the difference in rates",
    fewest_units=2,
    approximation="normal approximation",
    resamples=False,
    smallest_p=_smallest_p,
    units_for=_units_for,
    fit=McNemar,
)
