"""Each sentence of a paper, against the evidence that it rests on."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pandas as pd

from sapkit.analyses.claims.multiplicity import correct_together
from sapkit.analyses.experiment.finding import KEY, Finding, finite, rows_of
from sapkit.analyses.frames import Framed, records, tidy
from sapkit.decision.feasibility import units_for
from sapkit.errors import InputError, suggest
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.claims import Claim
from sapkit.stats.corrections import significant
from sapkit.stats.stated import agrees_as_rounded

CLASSES = {"confirmatory": "requiring analysis", "exploratory": "supporting", "descriptive": "descriptive only"}
SINGLE_RUN = "single run"
SOUND = ("holds", "described")
"""The standings of a claim that can stay as it is written."""
POWER = 0.8

_NUMBERS = {"claim": "str", "quantity": "str", "stated": "float", "date": "str", "computed": "object", "agrees": "bool"}
_CLAIMS = dict.fromkeys(["claim", "text", "class", "finding", "evidence", "standing"], "str")


class Basis(NamedTuple):
    """What a claim rests on."""

    finding: Finding | None
    arms: tuple[Any, ...]
    """Rows of `to_arms`: the one arm described, or the treatment and the comparator. One with no runs is left out."""


def bases(plan: Plan, findings: pd.DataFrame, arms: pd.DataFrame) -> dict[str, Basis]:
    """By each claim's name. There are none without results."""
    if arms.empty or not plan.claims:
        return {}
    summaries = {(row.arm, row.endpoint, row.pocket): row for row in arms.itertuples()}
    tested, found = {finding.spec.key: finding for finding in rows_of(plan, findings)}, {}
    for name, claim in plan.claims.items():
        if claim.finding:
            spec = claim.finding.resolve(plan)
            if spec.key not in tested:
                raise InputError(f"claims.{name}: the frame lacks its finding {'/'.join(spec.key)!r}. Keep every one.")
            keys = [(arm, spec.endpoint, spec.pocket) for arm in (spec.treatment, spec.comparator)]
            found[name] = Basis(tested[spec.key], tuple(summaries[key] for key in keys if key in summaries))
        elif summary := summaries.get((claim.arm, claim.endpoint, claim.pocket)):
            found[name] = Basis(None, (summary,))
        else:
            remedy = suggest(str(claim.arm), arms["arm"].unique())
            raise InputError(f"{plan.path}: claims.{name}.arm: no run has the arm {claim.arm!r}. {remedy}")
    return found


def audit_numbers(plan: PlanLike, findings: pd.DataFrame, arms: pd.DataFrame) -> pd.DataFrame:
    """Set each number that a claim states beside the one that the data give.

    Parameters
    ----------
    plan : A plan with `claims`.
    findings, arms : From `sapkit.correct` and `sapkit.to_arms`.

    Returns
    -------
    One row for each `claim` and `quantity`, with the number `stated` on a `date`, the `computed` one, and whether it
    `agrees`: within 1%, or to its own digits, of which it has at least two. A count of runs must be exact.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("paper-claims"), overrides=["claims.headline.stated.runs=12"])
    >>> numbers = sapkit.audit_numbers(study.plan, study.findings, study.arms)
    >>> numbers.query("not agrees")[["claim", "stated", "computed"]]
          claim  stated computed
    2  headline    12.0       10
    """
    plan, rows = as_plan(plan), []
    for name, basis in bases(plan, findings, arms).items():
        for quantity, stated in plan.claims[name].stated.items():
            value = getattr(basis.finding or basis.arms[0], quantity)
            if quantity == "runs":
                computed, agrees = value, stated.value == value
            else:
                agrees = (computed := finite(value)) is not None and agrees_as_rounded(stated.value, computed)
            row = {"claim": name, "quantity": quantity, "stated": stated.value, "computed": computed, "agrees": agrees}
            rows.append(row | {"date": stated.date and stated.date.isoformat()})
    return tidy(rows, _NUMBERS)


def judge_claims(plan: PlanLike, findings: pd.DataFrame, arms: pd.DataFrame, verdict: pd.DataFrame) -> pd.DataFrame:
    """Say whether each claim can stand, from its finding, `correct_together` and `audit_numbers`.

    Parameters
    ----------
    plan : A plan with `claims`.
    findings, arms, verdict : From `sapkit.correct`, `sapkit.to_arms` and `sapkit.to_verdict`.

    Returns
    -------
    One row for each `claim`, with its `text`, and the `finding` that it rests on, as four names joined by `/`:

    - `class`: `requiring analysis`, `supporting`, `descriptive only` or `single run`.
    - `evidence`: with results, `holds`, `withheld`, `trend`, `not shown`, `contradicted`, `described` or `no claim`.
    - `standing`: the same, except that a claim which would stand is `misstated` if a number in it is wrong.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("paper-claims"), overrides=["claims.accuracy.stated.estimate=5"])
    >>> findings = study.findings
    >>> claims = sapkit.judge_claims(study.plan, findings, study.arms, sapkit.to_verdict(study.plan, findings))
    >>> claims.set_index("claim")["standing"].head(3).to_dict()
    {'accuracy': 'misstated', 'confidence': 'holds', 'scaling': 'holds'}
    """
    plan, rows = as_plan(plan), []
    found, numbers = bases(plan, findings, arms), audit_numbers(plan, findings, arms)
    together, wrong = correct_together(plan, findings), set(numbers.loc[~numbers["agrees"], "claim"])
    trends = set(together.loc[together["trend"], KEY].itertuples(index=False, name=None))
    for name, claim in plan.claims.items():
        spec, basis = claim.finding.resolve(plan) if claim.finding else None, found.get(name)
        category, evidence = CLASSES[spec.role if spec else "descriptive"], None
        if basis is None:
            pocket = spec.pocket if spec else claim.pocket
            if plan.registered_seeds(pocket) == 1 and (plan.pocket(pocket).task_count or 1) == 1:
                category = SINGLE_RUN
        elif len(basis.arms) < (2 if spec else 1) or min(arm.runs for arm in basis.arms) <= 1:
            category, evidence = SINGLE_RUN, "no claim"
        elif finding := basis.finding:
            category = category if finding.tested else CLASSES["descriptive"]
            evidence = _evidence(plan, finding, claim, verdict, trend=finding.spec.key in trends)
        else:
            evidence = "described"
        row = {"claim": name, "text": claim.text, "class": category, "finding": spec and "/".join(spec.key)}
        misstated = evidence in SOUND and name in wrong
        rows.append(row | {"evidence": evidence, "standing": "misstated" if misstated else evidence})
    return tidy(rows, _CLAIMS)


def _evidence(plan: Plan, finding: Finding, claim: Claim, verdict: pd.DataFrame, *, trend: bool) -> str:
    """A confirmatory family has its own registered correction, so the audit over the test set does not demote it."""
    if finding.role == "descriptive" and claim.asserts is None:
        return "described"
    if finding.p is None:
        return "not shown"
    confirmatory = finding.role == "confirmatory"
    asserted = claim.asserted(plan, finding.spec)
    agreed = asserted in ("differs", finding.leans)
    if asserted == "non_inferior":
        if not (agreed := bool(finding.non_inferior)):
            return "contradicted" if finding.harms and finding.far_bound is not None else "not shown"
    elif not finding.significant or (trend and not confirmatory):
        return "trend" if agreed and significant(finding.p, finding.level) else "not shown"
    if not agreed:
        return "contradicted"
    decided_by = verdict["decided_by"].iloc[0]
    return "withheld" if decided_by == "shakedown" or (decided_by == "lost_runs" and confirmatory) else "holds"


def size_claims(plan: PlanLike) -> pd.DataFrame:
    """Find the fewest units that detect each claim's expected effect, with power 0.8 at its family's strictest level.

    Parameters
    ----------
    plan : A plan with `claims`.

    Returns
    -------
    One row for each `claim` that rests on a test. `effect` is in SDs, or is a difference of rates; it is an `example`
    if the claim gives no `expected_effect`. `units` is missing where one such effect does not describe the test.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.size_claims(sapkit.example("paper-claims")).set_index("claim")["units"].isna().idxmax()
    'width'
    """
    plan, rows = as_plan(plan), []
    for name, claim in plan.claims.items():
        if claim.finding and (spec := claim.finding.resolve(plan)).role != "descriptive":
            effect = claim.expected_effect or (0.1 if spec.binary else 0.8)
            units = None if claim.asserted(plan, spec) == "non_inferior" else units_for(plan, spec, effect, POWER)
            rows.append({"claim": name, "effect": effect, "example": not claim.expected_effect, "units": units})
    return tidy(rows, {"claim": "str", "effect": float, "example": bool, "units": "Int64"})


@dataclass(frozen=True, repr=False, eq=False)
class Claims(Framed):
    """A paper's claims, and the numbers that they state."""

    claims: pd.DataFrame
    """From `judge_claims`."""
    numbers: pd.DataFrame
    """From `audit_numbers`."""

    shown = ("claim", "class", "standing")

    @classmethod
    def of(cls, plan: Plan, findings: pd.DataFrame, arms: pd.DataFrame, verdict: pd.DataFrame) -> Self:
        return cls(judge_claims(plan, findings, arms, verdict), audit_numbers(plan, findings, arms))

    def to_frame(self) -> pd.DataFrame:
        return self.claims.copy()

    def to_dict(self) -> dict[str, Any]:
        numbers = self.numbers.set_index("claim").drop(columns="date")
        rows = records(self.claims.drop(columns="evidence"))
        return {"claims": [row | {"stated": records(numbers[numbers.index == row["claim"]])} for row in rows]}
