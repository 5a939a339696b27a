"""The analysis of one real study: its findings, its verdict and the reason."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sapkit.analysis.decision import Decision, Ground, decide
from sapkit.analysis.evidence import weigh
from sapkit.analysis.finding import Finding
from sapkit.data.cells import Cells
from sapkit.data.samples import Sample, sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.experiment import Unit

_MOST_NAMED = 3
_MOST_LETTERS = 160


@dataclass(frozen=True)
class Analysis:
    verdict: str
    reason: str
    ground: Ground | None
    """The rule that decided. None if nothing is confirmatory, or the shakedown is unfinished."""
    unit: Unit
    findings: tuple[Finding, ...]
    comparisons: tuple[tuple[str, str], ...]
    """Each confirmatory comparison, with the verdict of its own findings."""
    failures: tuple[str, ...]
    """The failure conditions that hold."""

    @property
    def confirmatory(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.role == "confirmatory")

    def finding(self, spec: FindingSpec) -> Finding:
        return next(finding for finding in self.findings if finding.spec.key == spec.key)

    def to_dict(self) -> dict[str, Any]:
        return {
            "unit": self.unit,
            "findings": [finding.to_dict() for finding in self.findings],
            "comparisons": [{"comparison": name, "verdict": verdict} for name, verdict in self.comparisons],
            "failure_conditions_met": list(self.failures),
        }


def analyse_experiment(plan: Plan, cells: Cells, unmet: Sequence[str] = ()) -> Analysis:
    """Analyse every finding of the plan. `unmet` names the shakedown's unmet exit conditions."""
    return analyse_samples(plan, plan.findings, sampler(cells), cells.unit, unmet)


def analyse_samples(
    plan: Plan,
    specs: Sequence[FindingSpec],
    sample_of: Callable[[FindingSpec], Sample],
    unit: Unit,
    unmet: Sequence[str] = (),
) -> Analysis:
    """Analyse some whole families, the confirmatory ones among them, on samples from any source."""
    nothing = "The plan has no confirmatory family, so it gives no verdict."
    if not specs:
        return Analysis("none", nothing, None, unit, (), (), ())
    decision = decide(plan, [weigh(plan, spec, sample_of(spec), full=True) for spec in specs])
    findings = tuple(Finding.of(plan, decision.standing, column) for column in range(len(specs)))
    failures = tuple(name for name, (_, holds) in decision.standing.failures.items() if holds[0])
    if not plan.confirmatory:
        return Analysis("none", nothing, None, unit, findings, (), ())
    if unmet:
        reason = f"The runs do not count as data until the shakedown is passed. Unmet: {'; '.join(unmet)}."
        return Analysis("not_evaluable", reason, None, unit, findings, (), failures)
    ground = Ground(decision.ground()[0])
    names = dict.fromkeys(spec.comparison for spec in plan.confirmatory)
    comparisons = tuple((name, Ground(decision.ground(name)[0]).verdict) for name in names)
    reason = _reason(plan, decision, ground, findings, failures)
    return Analysis(ground.verdict, reason, ground, unit, findings, comparisons, failures)


def _reason(
    plan: Plan, decision: Decision, ground: Ground, findings: Sequence[Finding], failures: Sequence[str]
) -> str:
    confirmatory = [finding for finding in findings if finding.role == "confirmatory"]

    def named(chosen: Iterable[Finding]) -> str:
        return _named(list(chosen), confirmatory)

    shown = {"better": "significantly better", "equivalent": "equivalent to its comparator"}
    gains = " and ".join(
        f"{words} on {named(own)}"
        for outcome, words in shown.items()
        if (own := [finding for finding in confirmatory if finding.outcome == outcome])
    )
    match ground:
        case Ground.UNTESTED:
            return f"No confirmatory finding could be tested. For {named(confirmatory[:1])}, {confirmatory[0].reason}."
        case Ground.HARM:
            return f"The treatment is significantly worse on {named(f for f in confirmatory if f.outcome == 'worse')}."
        case Ground.FAILURE_CONDITION:
            return f"A registered failure condition holds: {', '.join(failures)}."
        case Ground.NO_SUCCESS if gains:
            unshown = named(finding for finding in confirmatory if not finding.significant)
            return f"The treatment is {gains}, but the plan requires every finding, and that fails on {unshown}."
        case Ground.NO_SUCCESS if all(finding.spec.equivalence for finding in confirmatory):
            return "Equivalence is not shown. That does not show that the arms differ."
        case Ground.NO_SUCCESS:
            return "No confirmatory finding is significant. That does not show that the arms are equal."
        case Ground.VETO:
            return (
                f"The treatment is {gains}, but {_veto([f for f in confirmatory if f.non_inferior is False], named)}."
            )
        case Ground.LOST_CELLS:
            return f"The treatment is {gains}, but support is lost if cells without a value count as the bad outcome."
        case Ground.HIDDEN_HARM:
            hidden = decision.standing.hides_harm[0]
            harmed = named(f for f, hides in zip(findings, hidden, strict=True) if hides and f.role == "confirmatory")
            return f"The treatment is {gains}, but it looks worse on {harmed}, which the rules left untested."
    cleared = named(finding for finding in confirmatory if finding.non_inferior and finding.outcome != "better")
    return f"The treatment is {gains}" + (f", and non-inferior on {cleared}." if cleared else ".")


def _veto(unproven: list[Finding], named: Callable[[Iterable[Finding]], str]) -> str:
    def harm_shown(finding: Finding) -> bool:
        best = finding.ci_high if finding.spec.sign > 0 else finding.ci_low
        return best is not None and finding.spec.sign * best < 0

    if harmed := [finding for finding in unproven if harm_shown(finding)]:
        return f"the unadjusted interval on {named(harmed)} shows harm, which may pass the margin"
    return f"a loss beyond the margin on {named(unproven)} is not ruled out. Harm is not shown either"


def _named(chosen: list[Finding], among: list[Finding]) -> str:
    """A few findings by their endpoints, with as much more as tells them apart; many by their number."""
    varies = [key for key in ("comparison", "pocket") if len({getattr(own, key) for own in among}) > 1]
    names = [
        f"{own.endpoint} ({', '.join(getattr(own, key) for key in varies)})" if varies else own.endpoint
        for own in chosen
    ]
    if len(names) > _MOST_NAMED or (len(names) > 1 and len("".join(names)) > _MOST_LETTERS):
        return f"{'all' if len(names) == len(among) else f'{len(names)} of the'} {len(among)} confirmatory findings"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
