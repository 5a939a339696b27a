"""A model judge's mean difference, corrected by reference labels on a drawn set of tasks."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from sapkit.data.labels import Labels
from sapkit.methods.base import Fit, Method, no_smallest_p
from sapkit.methods.designs.base import Design
from sapkit.methods.units import Units
from sapkit.plan.reference import FEWEST_LABELLED
from sapkit.stats import arrays, prediction_powered
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Test
from sapkit.stats.means import MeanDifference
from sapkit.stats.prediction_powered import Corrected


class CorrectedJudge(Fit):
    """Until its labels are complete the finding is not tested, and the guard against hidden harm reads the judge."""

    @cached_property
    def _judged(self) -> "Judged":
        return Judged(self.units)

    def test(self, difference: float = 0) -> Test:
        corrected = self._judged.corrected.means.test(difference)
        alone, lacking = MeanDifference.paired(self.units.differences).test(difference), self._judged.lacks_labels
        return Test(np.where(lacking, alone.p, corrected.p), np.where(lacking, alone.direction, corrected.direction))

    def interval(self) -> Interval:
        return self._judged.corrected.means.interval(self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {} if self.units.spec.binary else {"cohens_d": self._judged.corrected.means.cohens_d}


SCORES = Method(
    key="judged",
    name="t test of the judge, corrected by reference labels",
    citations=("angelopoulos2023",),
    reads="means",
    estimate="corrected mean difference",
    effect_size=lambda spec: "Cohen's d, over the SD of the labels' differences",
    fewest_units=3,
    approximation=None,
    resamples=False,
    smallest_p=no_smallest_p,
    units_for=None,
    fit=CorrectedJudge,
)

RATES = replace(
    SCORES, reads="rates", estimate="corrected difference in rates", effect_size=lambda spec: "the difference in rates"
)


class Judged(Design):
    """Tasks that all have the judge's values, and of which the drawn ones have labels too.

    Dominance would compare the judge's values, which are not the truth. No bound allows for an unseen kind of task.
    """

    methods = {"mcnemar": RATES, "t": SCORES}
    generalises = False
    checks_dominance = False

    @property
    def _labels(self) -> Labels:
        assert self.units.sample.labels is not None
        return self.units.sample.labels

    @cached_property
    def _unlabelled(self) -> Bools:
        """(studies, tasks): the tasks with a run that is due a label, and has none."""
        lacking = (due & np.isnan(values) for due, values in zip(self._labels.due, self._labels.values, strict=True))
        return np.any([runs.any(axis=2) for runs in lacking], axis=0)

    @cached_property
    def by_labels(self) -> Units:
        """The labelled units, with the labels as their values. A filled run is no better than the worst label."""
        spec, sample, labels = self.units.spec, self.units.sample, self._labels
        given = [np.where(due, values, np.nan) for due, values in zip(labels.due, labels.values, strict=True)]
        worse, kept = np.fmin if spec.sign > 0 else np.fmax, (labels.drawn & ~self._unlabelled)[..., None]
        worst = worse(*(worse.reduce(values, axis=(1, 2), keepdims=True) for values in given))
        values = (
            np.where(kept & ~np.isnan(arm.values), np.where(due, values, worse(arm.values, worst)), np.nan)
            for arm, due, values in zip(sample.arms, labels.due, given, strict=True)
        )
        return Units(spec, sample.with_values(values))

    @cached_property
    def step(self) -> Floats:
        """The least by which a label can differ from the judge: 1 if the labels are whole numbers, and otherwise 0."""
        fractions = (np.abs(values - np.rint(values)) > 1e-9 for values in self.by_labels.grids)
        return 1.0 - np.any([runs.any(axis=(1, 2)) for runs in fractions], axis=0)

    @cached_property
    def corrected(self) -> Corrected:
        return prediction_powered.corrected(self.units.differences, self.by_labels.differences, self.step)

    @property
    def judge_gap(self) -> Floats:
        return prediction_powered.gap(self.units.differences, self.by_labels.differences)

    @property
    def awaited(self) -> Ints:
        """The drawn tasks that still lack a label."""
        return self._unlabelled.sum(axis=1) + self._labels.absent

    @property
    def lacks_labels(self) -> Bools:
        return (self.awaited > 0) | (self.by_labels.size < FEWEST_LABELLED)

    def why_undefined(self) -> str | None:
        awaited, labelled = int(self.awaited[0]), int(self.by_labels.size[0])
        if awaited:
            lack = "lacks a reference label" if awaited == 1 else "lack reference labels"
            return f"{awaited:,} of its {awaited + labelled:,} drawn tasks {lack} (`sapkit label` lists the runs)"
        if labelled < FEWEST_LABELLED:
            return f"correcting the judge takes {FEWEST_LABELLED} labelled tasks, and it has {labelled}"
        return None

    def summaries(self) -> dict[str, Floats]:
        """Each arm's mean is corrected with the finding's weight, so that they differ by the estimate."""
        a, b = (
            prediction_powered.adjusted_mean(judged, labelled, self.corrected.weight)
            for judged, labelled in zip(self.units.reduced, self.by_labels.reduced, strict=True)
        )
        found = {"mean_difference": a - b, "relative_improvement": arrays.ratio(self.units.spec.sign * (a - b), abs(b))}
        a, b = (a.clip(0, 1), b.clip(0, 1)) if self.units.spec.binary else (a, b)
        found |= {"mean_treatment": a, "average_treatment": a, "mean_comparator": b, "average_comparator": b}
        return found | {"judge_estimate": arrays.mean(self.units.differences)}
