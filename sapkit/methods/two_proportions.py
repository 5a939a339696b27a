"""Independent rates: Fisher's exact test, and Newcombe's interval from each arm's Wilson limits."""

from sapkit.lazy import cached_property
from sapkit.methods.base import Fit, Method, smallest_exact_p
from sapkit.plan import FindingSpec
from sapkit.stats import arrays, closed_form, independent
from sapkit.stats.arrays import Floats, Interval, Test


class TwoProportions(Fit):
    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats, Floats]:
        (a, b), (m, n) = self.units.reduced, self.units.counts
        trials = independent.effective_trials
        return arrays.mean(a), trials(a, m, self.alpha), arrays.mean(b), trials(b, n, self.alpha)

    def test(self, difference: float = 0) -> Test:
        assert not difference, "a plan cannot ask Fisher's test about a margin"
        return independent.fisher(*self._table)

    def interval(self) -> Interval:
        return independent.newcombe(*self._table, self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


def _units_for(spec: FindingSpec, effect: float, power: float, alpha: float) -> int:
    """For rates near one half, which needs the most."""
    return closed_form.two_proportions_size(0.5 - effect / 2, 0.5 + effect / 2, power, alpha)


METHOD = Method(
    key="two_proportions",
    name="Fisher test",
    citations=("fleiss2003", "wilson1927"),
    reads="rates",
    estimate="difference in rates",
    effect_size=lambda spec: "the difference in rates",
    fewest_units=2,
    approximation="normal approximation",
    resamples=False,
    smallest_p=smallest_exact_p,
    units_for=_units_for,
    fit=TwoProportions,
)
