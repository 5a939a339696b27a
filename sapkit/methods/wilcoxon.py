"""Paired ranks: Wilcoxon's signed-rank test, and the Hodges-Lehmann shift."""

from sapkit.methods.base import Fit, Method, smallest_exact_p
from sapkit.stats import arrays, ranks
from sapkit.stats.arrays import Floats, Interval, Test
from sapkit.stats.rank_power import signed_rank_pairs


class SignedRanks(Fit):
    def test(self, difference: float = 0) -> Test:
        units = self.units
        differences = units.snap(units.differences - difference) if difference else units.differences
        return ranks.signed_rank(differences, self.stream.levels)

    def interval(self) -> Interval:
        # A median of averages of two snapped values lies on a grid four times as fine.
        found = ranks.hodges_lehmann(self.units.differences, self.alpha)
        return Interval(*(self.units.snap(4 * value) / 4 for value in found))

    def estimate(self) -> Floats:
        return ranks.hodges_lehmann(self.units.differences, None).estimate

    def effect_sizes(self) -> dict[str, Floats]:
        differences = self.units.differences
        return {"median": arrays.median(differences), "cliffs_delta": ranks.paired_cliffs_delta(differences)}

    def side(self, value: float) -> Floats:
        return ranks.shift_side(self.units.differences, value, self.alpha)


METHOD = Method(
    key="wilcoxon",
    name="Wilcoxon signed-rank test",
    citations=("wilcoxon1945", "hodges1963"),
    reads="ranks",
    estimate="Hodges–Lehmann shift",
    effect_size=lambda spec: "paired Cliff's δ",
    fewest_units=2,
    approximation="normal approximation",
    resamples=False,
    smallest_p=smallest_exact_p,
    units_for=lambda spec, effect, power, alpha: signed_rank_pairs(effect=effect, power=power, alpha=alpha),
    fit=SignedRanks,
)
