"""The count that a question requires, against the count that its stratum has."""

from dataclasses import dataclass
from typing import Literal

from sapkit.analyses.sizing.items import ItemSet
from sapkit.plan import Plan
from sapkit.plan.sizing import can_differ
from sapkit.stats import closed_form
from sapkit.stats.stated import agrees

Grade = Literal["short", "marginal", "sufficient", "ample"]


@dataclass(frozen=True)
class Need:
    """What one difference takes at one level of alpha. Counts are per arm, and include the design effect."""

    alpha: float
    required: int
    powered: bool
    grade: Grade
    power: float
    """At the stratum's count."""
    detectable: float | None
    """The smallest difference in the same direction that the stratum detects, if there is one."""
    paired_required: int | None
    paired_grade: Grade | None


@dataclass(frozen=True)
class SizedDelta:
    """One question at one difference."""

    question: str
    stratum: str
    baseline: float
    delta: float
    available: int
    design_effect: float
    comparisons: int
    stated: float | None
    agrees: bool | None
    single: Need
    corrected: Need | None
    """At alpha over the number of comparisons, when there are several."""

    @property
    def binding(self) -> Need:
        """At the level that the question's analysis must reach."""
        return self.corrected or self.single


def grade(available: int, required: int) -> Grade:
    if available < required:
        return "short"
    if 4 * available < 5 * required:
        return "marginal"
    return "sufficient" if available < 3 * required else "ample"


def size_question(plan: Plan, name: str, items: ItemSet) -> list[SizedDelta]:
    assert plan.sizing
    question, power = plan.sizing.questions[name], plan.sizing.power
    baseline, disagreement = question.baseline, question.disagreement

    def need(delta: float, alpha: float) -> Need:
        required = closed_form.two_proportions_size(baseline, baseline + delta, power, alpha, items.design_effect)
        paired = None
        if disagreement and can_differ(baseline, delta, disagreement):
            paired = closed_form.mcnemar_size(delta, disagreement, power, alpha, items.design_effect)
        return Need(
            alpha=alpha,
            required=required,
            powered=items.items >= required,
            grade=grade(items.items, required),
            power=closed_form.two_proportions_power(items.effective, baseline, baseline + delta, alpha),
            detectable=closed_form.two_proportions_effect(items.effective, baseline, power, alpha, delta),
            paired_required=paired,
            paired_grade=grade(items.items, paired) if paired else None,
        )

    rows = []
    for delta, stated in zip(question.deltas, question.stated or [None] * len(question.deltas), strict=True):
        single = need(delta, plan.alpha)
        rows.append(
            SizedDelta(
                question=name,
                stratum=question.stratum,
                baseline=baseline,
                delta=delta,
                available=items.items,
                design_effect=items.design_effect,
                comparisons=question.comparisons,
                stated=stated.value if stated else None,
                agrees=agrees(stated.value, single.required, count=True) if stated else None,
                single=single,
                corrected=need(delta, plan.alpha / question.comparisons) if question.comparisons > 1 else None,
            )
        )
    return rows
