"""The entries that `freeze`, `amend` and `decide` add to a record, and when each is refused."""

from dataclasses import replace

from sapkit.data.cells import Cells
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.readers.table import Table
from sapkit.registry.at_hand import results_at_hand
from sapkit.registry.control import evidence_of, hash_files, require_files
from sapkit.registry.deciding import decided_on, identity_of
from sapkit.registry.directions import require_directions
from sapkit.registry.fingerprint import Outcomes
from sapkit.registry.locations import without_paths
from sapkit.registry.meaning import Tree, digest, meaning
from sapkit.registry.record import Record
from sapkit.registry.size import open_count
from sapkit.registry.state import obstacles
from sapkit.registry.verification import Inspection, inspect


def freeze_entries(plan: Plan, record: Record, version: int | None, *, plan_only: bool) -> list[Tree]:
    """Whichever of the two freezes is due. The control's waits for the shakedown's evidence."""
    found = inspect(plan, record)
    found.require_unchanged()
    number = record.versions[-1].version if record.entries else version or 1
    if version not in (None, number):
        raise InputError(f"{plan.path}: it is already frozen as {record.versions[-1].label}. Leave out --version.")
    entries = []
    if not record.entries:
        require_directions(found.plan, record, None)
        _require_size(found.plan)
        entries.append(_version("freeze", number, plan, found))
    if found.awaits_control and not plan_only and not (plan.shakedown and plan.shakedown.unrecorded):
        entries.append(_control(number, found))
    at_hand = _at_hand(found.plan) if entries else {}
    return [entry | at_hand for entry in entries]


def amendment_entries(plan: Plan, record: Record, reason: str, *, results_seen: bool) -> list[Tree]:
    """The next version, and the control afresh if that changed."""
    _require_frozen(plan, record)
    found = inspect(plan, record)
    found.require_citations()
    changes = found.plan_changes + found.control_changes
    if not reason.strip():
        raise InputError(f"{plan.path}: --reason is blank. Say why the plan changed.")
    if not changes:
        raise InputError(f"{plan.path}: nothing has changed since {record.versions[-1].label}. Edit the plan first.")
    if record.decisions and not results_seen:
        raise InputError(
            f"{plan.path}: a verdict was recorded on {record.decisions[0].when}, so results have been seen. "
            "Use --results-seen."
        )
    require_directions(found.plan, record, None)
    if not results_seen:
        _require_size(found.plan)
    number = record.versions[-1].version + 1
    account = {"reason": reason.strip(), "results_seen": results_seen, "changes": [c.model_dump() for c in changes]}
    account |= {} if results_seen else _at_hand(found.plan)
    control = [_control(number, found)] if found.control_changes else []
    return [_version("amendment", number, plan, found, account), *control]


def decision_entries(found: Inspection, record: Record, table: Table, cells: Cells | None, outcome: Tree) -> list[Tree]:
    """The verdict of one study. `found` is the inspection that it was computed under."""
    plan = found.plan
    _require_frozen(plan, record)
    if (record.versions, record.controls) != (found.record.versions, found.record.controls):
        raise InputError(f"{plan.path}: the plan was frozen or amended during the analysis. Run `sapkit decide` again.")
    if found.awaits_control and outcome["verdict"] != "not_evaluable":
        raise InputError(f"{plan.path}: the control has not been frozen. Run `sapkit freeze` first.")
    named = next((decision for decision in record.decisions if decision.study == outcome["study"]), None)
    if earlier := named or decided_on(replace(found, record=record), table):
        raise InputError(
            f"{plan.path}: {'the' if named else 'these are the runs of the'} study {earlier.study!r}"
            f"{'' if named else ', which'} was decided on {earlier.when}, as {earlier.verdict}. A verdict is "
            "recorded once. For a new study, on new runs, give a new name with --study."
        )
    outcomes = Outcomes(plan, table, cells)
    reused = [decision.study for decision in record.decisions if outcomes.repeats(decision.fingerprint)]
    unregistered = [
        *obstacles(found, table, cells),
        *(f"its runs are not new, as they repeat those of the study {name!r} beyond chance" for name in reused),
    ]
    entry = {"kind": "decision", "version": record.versions[-1].version, **outcome, "unregistered": unregistered}
    return [entry | identity_of(plan, table) | {"fingerprint": outcomes.fingerprint()}]


def _at_hand(plan: Plan) -> Tree:
    """The fields that mark an entry as made with results seen, if sapkit can see any."""
    place = results_at_hand(plan)
    return {"results_seen": True, "at_hand": place} if place else {}


def _require_size(plan: Plan) -> None:
    if key := open_count(plan):
        remedy = "Give the number of runs in each arm"
        if key != "repetitions.confirmatory":
            remedy = "Give the number of tasks or their ids, or add `columns: {task: []}` if the study has no tasks"
        problem = "a confirmatory plan must fix its size, or runs could be added until it wins"
        raise InputError(f"{plan.path}: {key}: {problem}. {remedy}.")


def _require_frozen(plan: Plan, record: Record) -> None:
    if not record.entries:
        raise InputError(f"{plan.path}: the plan has not been frozen. Run `sapkit freeze` first.")


def _version(kind: str, number: int, as_written: Plan, found: Inspection, account: Tree | None = None) -> Tree:
    rules = meaning(found.plan)
    written = without_paths(as_written.model_dump(mode="json", exclude_unset=True))
    return {
        "kind": kind,
        "version": number,
        **(account or {}),
        "digest": digest(rules),
        "plan": rules,
        "written": written,
    }


def _control(number: int, found: Inspection) -> Tree:
    plan = found.plan
    require_files(plan)
    files = found.files or hash_files(plan, plan.control)
    return {"kind": "control", "version": number, "control": files, "cited": found.cited, "evidence": evidence_of(plan)}
