"""Each sentence of a paper, against the evidence that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pandas as pd

from sapkit.analyses.claims.multiplicity import TestSet, audit_multiplicity, question
from sapkit.analyses.experiment.analysis import Analysis
from sapkit.analyses.experiment.finding import Finding
from sapkit.errors import InputError, suggest
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.stated import Stated
from sapkit.stats.stated import agrees

CLASSES = {"confirmatory": "requiring analysis", "exploratory": "supporting", "descriptive": "descriptive only"}
SINGLE_RUN = "single run"


@dataclass(frozen=True)
class StatedNumber:
    quantity: str
    stated: Stated
    computed: float | None
    agrees: bool


@dataclass(frozen=True)
class AssessedClaim:
    name: str
    text: str
    category: str
    spec: FindingSpec | None
    finding: Finding | None = None
    arms: tuple[Any, ...] = ()
    """The one arm described, or the treatment and the comparator."""
    standing: str | None = None
    """With results: `holds`, `withheld`, `trend`, `not shown`, `contradicted`, `described` or `no claim`."""
    stated: tuple[StatedNumber, ...] = ()


@dataclass(frozen=True)
class Claims:
    claims: tuple[AssessedClaim, ...]
    test_sets: tuple[TestSet, ...]

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                "claim": own.name,
                "text": own.text,
                "class": own.category,
                "finding": own.spec and "/".join(own.spec.key),
                "standing": own.standing,
                "stated": [
                    {"quantity": n.quantity, "stated": n.stated.value, "computed": n.computed, "agrees": n.agrees}
                    for n in own.stated
                ],
            }
            for own in self.claims
        ]
        return {"claims": rows}


def assess_claims(plan: Plan, analysis: Analysis | None, summaries: pd.DataFrame) -> Claims:
    test_sets = audit_multiplicity(plan, analysis.findings if analysis else ())
    trends = {question(own.spec) for test_set in test_sets for own in test_set.comparisons if own.trend}
    summary_of = {(own.arm, own.endpoint, own.pocket): own for own in summaries.itertuples()}
    assessed = []
    for name, claim in plan.claims.items():
        spec = claim.finding.resolve(plan) if claim.finding else None
        category = CLASSES[spec.role if spec else "descriptive"]
        if analysis is None:
            pocket = spec.pocket if spec else claim.pocket
            single = plan.registered_seeds(pocket) == 1 and (plan.pocket(pocket).task_count or 1) == 1
            assessed.append(AssessedClaim(name, claim.text, SINGLE_RUN if single else category, spec))
            continue
        finding = next(f for f in analysis.findings if f.spec == spec) if spec else None
        if spec:
            keys = [(arm, spec.endpoint, spec.pocket) for arm in (spec.treatment, spec.comparator)]
        elif (keys := [(str(claim.arm), str(claim.endpoint), claim.pocket)])[0] not in summary_of:
            remedy = suggest(keys[0][0], dict.fromkeys(key[0] for key in summary_of))
            raise InputError(f"{plan.path}: claims.{name}.arm: no cell has the arm {claim.arm!r}. {remedy}")
        arms = tuple(summary_of[key] for key in keys if key in summary_of)
        if len(arms) < len(keys) or min(own.runs for own in arms) <= 1:
            category, standing = SINGLE_RUN, "no claim"
        elif finding is None:
            standing = "described"
        else:
            category = category if finding.tested else CLASSES["descriptive"]
            standing = _standing(finding, claim.asserts, question(finding.spec) in trends)
            standing = "withheld" if standing == "holds" and _withheld(analysis, finding) else standing
        stated = tuple(_audit(claim.stated, finding or arms[0]))
        assessed.append(AssessedClaim(name, claim.text, category, spec, finding, arms, standing, stated))
    return Claims(tuple(assessed), test_sets)


def _withheld(analysis: Analysis, finding: Finding) -> bool:
    """The runs do not count as data yet, or the finding's support depends on lost cells."""
    if analysis.decided_by in (None, "shakedown"):
        return analysis.verdict == "not_evaluable"
    return analysis.decided_by == "lost_runs" and finding.role == "confirmatory"


def _standing(finding: Finding, asserts: str | None, trend: bool) -> str:
    """A confirmatory family has its own registered correction, so the audit over the test set does not demote it."""
    if finding.role == "descriptive" and asserts is None:
        return "described"
    if finding.p is None:
        return "not shown"
    asserted = asserts or ("equivalent" if finding.spec.equivalence else "better")
    agreed = asserted in ("differs", finding.leans)
    if finding.significant and not (trend and finding.role != "confirmatory"):
        return "holds" if agreed else "contradicted"
    return "trend" if agreed and finding.p <= finding.alpha else "not shown"


def _audit(stated: dict[str, Stated], source: Finding | Any) -> Iterator[StatedNumber]:
    for quantity, figure in stated.items():
        computed = getattr(source, quantity)
        yield StatedNumber(quantity, figure, computed, computed is not None and _matches(figure.value, computed))


def _matches(stated: float, computed: float) -> bool:
    """Papers round, so a figure also agrees if it is the computed one to its digits, at least two. Runs are exact."""
    if isinstance(computed, int):
        return stated == computed
    digits = max(2, len(Decimal(str(stated)).normalize().as_tuple().digits))
    return agrees(stated, computed) or float(f"{computed:.{digits}g}") == stated
