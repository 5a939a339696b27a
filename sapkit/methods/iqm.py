"""The interquartile mean of all runs, by Student's t with a standard error from the bootstrap."""

from sapkit.lazy import cached_property
from sapkit.methods.base import Method, no_smallest_p
from sapkit.methods.student import Student
from sapkit.stats import ranks
from sapkit.stats.arrays import Floats
from sapkit.stats.iqm import iqm_difference
from sapkit.stats.means import MeanDifference


class InterquartileMeans(Student):
    @cached_property
    def means(self) -> MeanDifference:
        (a, b), by_task = self.units.grids, self.units.spec.unit == "task"
        if not by_task:
            a, b = a + 0 * b, b + 0 * a  # only whole pairs
        return iqm_difference(a, b, self.stream, resample_tasks=by_task)

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cliffs_delta": ranks.paired_cliffs_delta(self.units.differences)}


METHOD = Method(
    key="iqm",
    name="bootstrap t test of the interquartile mean",
    citations=("agarwal2021",),
    reads="trimmed means",
    estimate="difference in interquartile means",
    effect_size=lambda spec: "paired Cliff's δ",
    fewest_units=5,
    approximation=None,
    resamples=True,
    smallest_p=no_smallest_p,
    units_for=None,
    fit=InterquartileMeans,
)
