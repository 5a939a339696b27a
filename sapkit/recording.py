"""The commands that add to a plan's record: `freeze`, `amend` and `decide`."""

from pathlib import Path

from sapkit.decision.verdict import to_record
from sapkit.errors import InputError
from sapkit.plan import Plan, load_plan
from sapkit.registry.archive import read_archive
from sapkit.registry.entries import amendment_entries, decision_entries, freeze_entries
from sapkit.registry.record import Entry, append, read_record
from sapkit.registry.state import MAIN
from sapkit.study import Data, PathName, draft_study, open_study

_GIVEN_UP = "The study was given up before its last look. "


def freeze(path: PathName, version: int | None = None, *, plan_only: bool = False) -> tuple[Entry, ...]:
    """Freeze the plan, and its control once that is ready. Returns the entries added to the record."""
    plan, file = _recordable(path)
    if not read_record(file).entries:
        _require_feasible(plan)
    return append(file, lambda record: freeze_entries(plan, record, version, plan_only=plan_only))


def amend(path: PathName, reason: str, *, results_seen: bool) -> tuple[Entry, ...]:
    """Record what has changed as the plan's next version. Once results are seen, any change may be put on record."""
    plan, file = _recordable(path)
    if not results_seen:
        _require_feasible(plan)
    return append(file, lambda record: amendment_entries(plan, record, reason, results_seen=results_seen))


def decide(path: PathName, data: Data = None, name: str = MAIN, *, not_evaluable: bool = False) -> tuple[Entry, ...]:
    """Record the verdict that the frozen plan gives on these results."""
    plan, file = _recordable(path)
    study = open_study(plan, data)
    present, table = study.contract or study.analysis, study.table
    if table and study.course and not study.course.look:
        raise InputError(f"{file}: the first look has not been reached. `sapkit next` lists the runs that it needs.")
    if not (present and table):
        raise InputError(f"{file}: there are no results to decide on. Name them with --data.")
    if study.simulated and not plan.simulated:
        raise InputError(f"{file}: these results are a dry run's. To rehearse a decision, add `simulated: true`.")
    if present.verdict == "none":
        raise InputError(f"{file}: there is no verdict to record. {present.reason}")
    if present.verdict == "not_evaluable" and not not_evaluable:
        raise InputError(f"{file}: the study is not evaluable. {present.reason} To record that, add --not-evaluable.")
    outcome = {
        "study": name,
        "verdict": to_record(present.verdict),
        "scope": getattr(present, "scope", None),  # a contract has none
        "reason": _GIVEN_UP * (present.verdict == "continue") + present.reason,
        "simulated": study.simulated,
    }
    return append(file, lambda record: decision_entries(study.inspection, record, table, study.cells, outcome))


def _recordable(path: PathName) -> tuple[Plan, Path]:
    plan = load_plan(path)
    assert plan.path
    if read_archive(plan.path):
        raise InputError(f"{plan.path}: this is the copy in a report folder. Use the plan that it was built from.")
    return plan, plan.path


def _require_feasible(plan: Plan) -> None:
    if fatal := draft_study(plan).feasibility.fatal:
        raise InputError(f"{plan.path}: the plan can never succeed. " + " ".join(each.message for each in fatal))
