"""One finding of a real study, as a row of plain values."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from sapkit.analysis.decision import Standing
from sapkit.analysis.evidence import Evidence, Limit
from sapkit.plan import FindingSpec, Plan

TEST_NAMES = {
    "mcnemar": "McNemar test",
    "wilcoxon": "Wilcoxon signed-rank test",
    "t": "paired t test",
    "permutation": "permutation test",
    "bootstrap": "studentised bootstrap test",
    "iqm": "bootstrap t test of the interquartile mean",
    "two_proportions": "Fisher test",
    "mann_whitney": "Mann-Whitney test",
    "welch": "Welch t test",
}
TASK_RATES_TEST = "sign-flip test of task success rates"
"""What McNemar's test becomes when a task has repeats."""


def finite(value: Any) -> float | None:
    """One study's number, or None where there is none."""
    number = math.nan if value is None else float(np.ravel(value)[0])
    return number + 0.0 if math.isfinite(number) else None


@dataclass(frozen=True)
class Finding:
    """Differences are treatment minus comparator, or treatment over comparator if `scale` is `ratio`."""

    spec: FindingSpec = field(repr=False)
    limit: Limit = field(repr=False)
    family: str
    comparison: str
    endpoint: str
    pocket: str
    role: str
    treatment: str
    comparator: str
    scale: str
    alpha: float
    status: str
    reason: str | None
    """Why it is not tested."""
    method: str
    pairs: int | None
    units: int
    attrition_gap: float
    observed_treatment: float
    """The share of cells with a value, as the attrition rule counts it."""
    observed_comparator: float
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    p: float | None
    p_adjusted: float | None
    significant: bool
    leans: str | None
    """Where the test statistic points: the treatment is `better`, `worse` or `equivalent`."""
    bound: float | None
    non_inferior: bool | None
    median: float | None
    cliffs_delta: float | None
    cohens_d: float | None
    relative_improvement: float | None
    mean_treatment: float | None
    """Over the values that the finding's units have in this arm, as is `sd_treatment`."""
    mean_comparator: float | None
    sd_treatment: float | None
    sd_comparator: float | None
    mean_difference: float | None
    """With each task reduced to its mean, whatever the test reads."""
    units_treatment: int
    units_comparator: int
    unmatched: int
    """Would-be units that have a value in one arm only."""
    uneven: bool
    """Some task has more values in one arm than in the other."""
    units_better: int | None
    units_worse: int | None

    @classmethod
    def of(cls, plan: Plan, standing: Standing, column: int) -> Self:
        """The first study's finding. Its evidence must have been weighed in `full`."""
        evidence = standing.evidence[column]
        spec, limit, details = evidence.spec, Limit(evidence.limit[0]), evidence.details
        favourable, harmful = bool(standing.favourable[0, column]), bool(standing.harmful[0, column])
        gain = "equivalent" if spec.equivalence else "better"
        return cls(
            spec=spec,
            limit=limit,
            family=spec.family,
            comparison=spec.comparison,
            endpoint=spec.endpoint,
            pocket=spec.pocket,
            role=spec.role,
            treatment=spec.treatment,
            comparator=spec.comparator,
            scale="ratio" if spec.ratio else "difference",
            alpha=spec.alpha,
            status={Limit.NONE: "tested", Limit.UNDER_TWO_UNITS: "untestable"}.get(limit, "descriptive"),
            reason=_reason(plan, evidence, limit),
            method=_method(evidence),
            pairs=int(evidence.pairs[0]) if spec.paired else None,
            units=int(evidence.units[0]),
            attrition_gap=float(evidence.attrition_gap[0]),
            observed_treatment=float(details["observed_treatment"][0]),
            observed_comparator=float(details["observed_comparator"][0]),
            estimate=finite(evidence.quantity("estimate")),
            ci_low=finite(evidence.quantity("ci_low")),
            ci_high=finite(evidence.quantity("ci_high")),
            p=finite(evidence.test.p) if limit == Limit.NONE else None,
            p_adjusted=finite(standing.p_adjusted[0, column]),
            significant=favourable or harmful,
            leans={1: gain, -1: "worse"}.get(evidence.test.direction[0]) if limit == Limit.NONE else None,
            bound=finite(evidence.bound),
            non_inferior=None if spec.margin is None else not standing.unproven[0, column],
            median=finite(details.get("median")),
            cliffs_delta=finite(details.get("cliffs_delta")),
            cohens_d=finite(details.get("cohens_d")),
            relative_improvement=finite(details["relative_improvement"]),
            mean_treatment=finite(details["mean_treatment"]),
            mean_comparator=finite(details["mean_comparator"]),
            mean_difference=finite(details.get("mean_difference")),
            sd_treatment=finite(details.get("sd_treatment")),
            sd_comparator=finite(details.get("sd_comparator")),
            units_treatment=int(details["units_treatment"][0]),
            units_comparator=int(details["units_comparator"][0]),
            unmatched=int(finite(details.get("unmatched")) or 0),
            uneven=bool(finite(details.get("uneven"))),
            units_better=int(details["better"][0]) if spec.paired else None,
            units_worse=int(details["worse"][0]) if spec.paired else None,
        )

    @property
    def tested(self) -> bool:
        return self.limit == Limit.NONE

    @property
    def outcome(self) -> str | None:
        """What the finding shows of the treatment, if it is significant."""
        return self.leans if self.significant else None

    def to_dict(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self) if own.repr}


def _method(evidence: Evidence) -> str:
    spec, exact = evidence.spec, bool(np.all(evidence.test.exact))
    name = TEST_NAMES[spec.test]
    if spec.test == "mcnemar" and spec.equivalence:
        name = "Tango score test"
    elif spec.test in ("mcnemar", "wilcoxon", "mann_whitney", "two_proportions", "permutation"):
        clustered = spec.test == "mcnemar" and evidence.pairs[0] > evidence.units[0]
        name = TASK_RATES_TEST if clustered else name
        approximate = f"sampled {name}" if spec.test == "permutation" else f"{name} (normal approximation)"
        name = f"exact {name}" if exact else approximate
        if spec.test in ("mcnemar", "wilcoxon") and evidence.details["uneven"][0]:
            name += ", checked for uneven counts"
    return f"{name}, one-sided at each margin" if spec.equivalence else name


def _reason(plan: Plan, evidence: Evidence, limit: Limit) -> str | None:
    match limit:
        case Limit.UNDER_TWO_UNITS:
            return "it has fewer than two units"
        case Limit.DESCRIPTIVE_FAMILY:
            return "its family is descriptive"
        case Limit.UNDER_FIVE_UNITS:
            return f"its test needs five units, and it has {evidence.units[0]}"
        case Limit.INCOMPLETE:
            lacking, allowed = 100 * evidence.shortfall[0], 100 * plan.repetitions.tolerance
            return f"an arm lacks {lacking:.3g}% of its registered cells, and {allowed:g}% is tolerated"
        case Limit.ATTRITION:
            gap, allowed = 100 * evidence.attrition_gap[0], 100 * plan.rules.attrition
            return f"the arms' shares of cells with a value differ by {gap:.3g} points, and the limit is {allowed:g}"
        case Limit.NO_VARIATION:
            within = " within tasks" if evidence.spec.test == "iqm" and plan.unit == "pair" else ""
            return f"the values do not vary{within}, so its test is undefined"
    return None
