"""Every comparison made on one test set, corrected together whatever families the plan put them in."""

from dataclasses import dataclass

import numpy as np

from sapkit.analyses.experiment.finding import Finding, finite
from sapkit.plan import FindingSpec, Plan
from sapkit.stats.corrections import adjust, significant

MOST_UNPOOLED = 3
"""More comparisons than this on one test set must share a correction."""


@dataclass(frozen=True)
class Audited:
    spec: FindingSpec
    p: float | None
    holm: float | None
    bonferroni: float | None
    trend: bool
    """Significant alone, but not under Holm's correction over the test set."""


@dataclass(frozen=True)
class TestSet:
    """One endpoint in one pocket."""

    endpoint: str
    pocket: str
    comparisons: tuple[Audited, ...]
    split: tuple[str, ...]
    """The families, if there are many comparisons and no one correction covers them."""


def audit_multiplicity(plan: Plan, findings: tuple[Finding, ...]) -> tuple[TestSet, ...]:
    """Without findings, the test sets still show how the plan splits them."""
    p_of = {finding.spec: finding.p for finding in findings}
    groups: dict[tuple[str, str], list[FindingSpec]] = {}
    for spec in plan.findings:
        if spec.role != "descriptive":
            groups.setdefault((spec.endpoint, spec.pocket), []).append(spec)
    sets = []
    for (endpoint, pocket), specs in groups.items():
        distinct: dict[object, FindingSpec] = {}
        for spec in specs:
            distinct.setdefault(question(spec), spec)
        p = np.array([p_of.get(spec) for spec in distinct.values()], dtype=float)
        holm, bonferroni = adjust(p, "holm"), adjust(p, "bonferroni")
        alpha = np.array([spec.alpha for spec in distinct.values()])
        trend = significant(p, alpha) & ~significant(holm, alpha)
        audited = (
            Audited(spec, finite(p[i]), finite(holm[i]), finite(bonferroni[i]), bool(trend[i]))
            for i, spec in enumerate(distinct.values())
        )
        families = tuple(dict.fromkeys(spec.family for spec in specs))
        dodges = len(distinct) > MOST_UNPOOLED and (len(families) > 1 or specs[0].correction == "none")
        sets.append(TestSet(endpoint, pocket, tuple(audited), families if dodges else ()))
    return tuple(sets)


def question(spec: FindingSpec) -> object:
    """What two findings share when they are one test listed in two families."""
    return frozenset((spec.treatment, spec.comparator)), spec.endpoint, spec.pocket, spec.paired, spec.equivalence
