"""Independent ranks: the Mann-Whitney test, and the median of all cross differences."""

import math

from sapkit.methods.base import Fit, Method, smallest_exact_p
from sapkit.plan import FindingSpec
from sapkit.stats import closed_form, independent, ranks
from sapkit.stats.arrays import Floats, Interval, Test


class RankSums(Fit):
    def test(self, difference: float = 0) -> Test:
        first, second = self.units.samples
        return independent.mann_whitney(self.units.snap(first - difference), second)

    def interval(self) -> Interval:
        first, second = self.units.samples
        return independent.two_sample_shift(first, second, self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cliffs_delta": ranks.dominance(*self.units.samples)}


def _units_for(spec: FindingSpec, effect: float, power: float, alpha: float) -> int:
    """On normal values the test has 3 / pi of the t test's efficiency."""
    return math.ceil(closed_form.t_size(effect, power, alpha, paired=False) * math.pi / 3)


METHOD = Method(
    key="mann_whitney",
    name="Mann-Whitney test",
    citations=("wilcoxon1945", "hodges1963"),
    reads="ranks",
    estimate="Hodges–Lehmann shift",
    effect_size=lambda spec: "Cliff's δ",
    fewest_units=2,
    approximation="normal approximation",
    resamples=False,
    smallest_p=smallest_exact_p,
    units_for=_units_for,
    fit=RankSums,
)
