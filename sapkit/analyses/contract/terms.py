"""What the parts of the Contract chapter share."""

from sapkit.analyses.contract.stages import AxisReport, ContractResult, Outcome, drop_points
from sapkit.analyses.sizing.terms import rate
from sapkit.plan.contract import Contract
from sapkit.study import Study
from sapkit.words.numbers import ABSENT, count, exact, names

OUTCOMES: dict[Outcome, str] = {
    "no_candidate": "could not be measured",
    "failed_closed": "could not be measured",
    "awaiting": "awaits confirmation",
    "not_replicated": "measured and failed",
    "no_drop": "measured and failed",
    "measurable": "measurable",
}


def terms(study: Study) -> Contract:
    assert study.plan.contract
    return study.plan.contract


def band(contract: Contract) -> str:
    return " to ".join(map(rate, contract.usable))


def least_drop(contract: Contract) -> str:
    return f"{exact(100 * contract.min_difficulty_drop)} points"


def decided(study: Study) -> ContractResult:
    assert study.contract
    return study.contract


def axes_named(reports: list[AxisReport]) -> str:
    return f"{count(len(reports), 'axis', 'axes')} ({names(report.axis for report in reports)})"


def drop_of(report: AxisReport, contract: Contract) -> str:
    return ABSENT if report.drop is None else drop_points(report.drop, contract)
