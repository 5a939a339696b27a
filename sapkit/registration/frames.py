"""The record and the shakedown as frames. Each has its columns even when it has no rows."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from sapkit.analyses.experiment.shakedown import Condition
from sapkit.plan import Plan
from sapkit.registration.text import detail, headline
from sapkit.registry.record import Control, Record, Version
from sapkit.registry.verification import Inspection


def exit_conditions(plan: Plan, assessed: Iterable[Condition]) -> pd.DataFrame:
    """One row for each: `condition`, `description`, how it is `judged`, its `state` and its `evidence`.

    The state is `met`, `unmet`, or `awaited` while its evidence or its runs are still to come.
    """
    rows = []
    for condition in assessed:
        assert plan.shakedown
        rule = plan.shakedown.conditions[condition.name]
        judged = "recorded" if not rule.check else f"computed on {rule.segment}" if rule.segment else "computed"
        rows.append((condition.name, rule.description, judged, condition.state, condition.evidence))
    return pd.DataFrame(rows, columns=["condition", "description", "judged", "state", "evidence"])


def entries(record: Record) -> pd.DataFrame:
    """One row for each entry of the record, in order.

    The columns are `time` (UTC), `version`, `kind`, `results_seen`, the `release` of sapkit that made it, a `headline`
    and its `detail`, and the hashes of the `previous` entry and of this one.
    """
    rows = [
        (
            entry.time,
            entry.label,
            entry.kind,
            isinstance(entry, Version | Control) and entry.results_seen,
            entry.sapkit,
            headline(entry),
            detail(entry),
            entry.previous,
            entry.hash,
        )
        for entry in record.entries
    ]
    columns = ["time", "version", "kind", "results_seen", "release", "headline", "detail", "previous", "hash"]
    frame = pd.DataFrame(rows, columns=columns).astype({"results_seen": bool})
    return frame.assign(time=pd.to_datetime(frame["time"], utc=True))


def steps_to_come(inspection: Inspection) -> pd.DataFrame:
    """The `kind` and `headline` of each entry that the record still lacks."""
    record, plan = inspection.record, inspection.plan
    due = {
        ("freeze", "Freeze the plan"): not record.entries,
        ("control", "Freeze the control"): inspection.awaits_control,
        ("decision", "Record the verdict"): (plan.confirmatory or plan.contract) and not record.decisions,
    }
    return pd.DataFrame([step for step, to_come in due.items() if to_come], columns=["kind", "headline"])


def control_files(record: Record) -> pd.DataFrame:
    """Each `file` of the control as it was last frozen, with the `version` of that freeze and the file's `sha256`."""
    rows = [(name, entry.label, sha) for entry in record.controls[-1:] for name, sha in entry.control.items()]
    return pd.DataFrame(rows, columns=["file", "version", "sha256"])


def changes(record: Record) -> pd.DataFrame:
    """One row for each `key` that an amendment changed: its `version`, and the value `before` and `after`, as text."""
    rows = [
        (version.label, change.key, _as_written(change.before), _as_written(change.after))
        for version in record.versions
        for change in version.changes
    ]
    return pd.DataFrame(rows, columns=["version", "key", "before", "after"])


def decisions(record: Record) -> pd.DataFrame:
    """One row for each recorded verdict.

    The columns are `study`, `version`, `verdict`, `scope`, `reason`, whether it then counted as `registered`, and the
    `digest` of its runs, as a report's folder holds them.
    """
    rows = [
        (
            decision.study,
            decision.label,
            decision.verdict,
            decision.scope,
            decision.reason,
            not decision.unregistered,
            decision.published or decision.cells,
        )
        for decision in record.decisions
    ]
    return pd.DataFrame(rows, columns=["study", "version", "verdict", "scope", "reason", "registered", "digest"])


def _as_written(value: Any) -> str:
    """A value as the plan would spell it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_as_written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_written, value))}]"
    return "(absent)" if value is None else value if isinstance(value, str) else json.dumps(value)
