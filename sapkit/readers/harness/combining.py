"""From all the logs of a study to sheets with the same columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from sapkit.readers.harness.arms import name_arms, number_seeds, pooling
from sapkit.readers.harness.logs import Log, Run, Tokens
from sapkit.readers.harness.scores import Scoring, choose_scores
from sapkit.readers.harness.superseding import current_logs
from sapkit.readers.harness.tasks import name_tasks
from sapkit.readers.harness.totals import against_totals, weighting
from sapkit.readers.records import from_records
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet
from sapkit.readers.table import FAULT

COLUMNS: dict[str, Literal["label", "number", "binary"]] = {
    **dict.fromkeys(("arm", "task", "seed"), "label"),
    "success": "binary",
    **dict.fromkeys(("score", *Tokens._fields), "number"),
    **dict.fromkeys(("status", "reason", FAULT, "run"), "label"),
}
"""What every harness maps to."""


def combine(found: Sequence[Log], request: Request) -> list[Sheet]:
    """A sheet for each log that counts. A column that any log fills is in them all."""
    logs, notes = current_logs(found, request)
    task_notes, alerts = name_tasks(logs, request)
    arms = name_arms(logs, request)
    number_seeds(logs, arms)
    scoring = choose_scores(logs)
    planned = [(arm, log) for arm, log in zip(arms, logs, strict=True) if not request.arms or arm in request.arms]
    total_notes, total_alerts = against_totals(planned, scoring, request)
    pooled_notes, pooled_alerts = pooling(planned, request)
    notes += [*task_notes, *scoring.notes, *total_notes, *pooled_notes, *weighting(planned, scoring, request)]
    alerts += [*scoring.alerts, *total_alerts, *pooled_alerts]
    alerts += [f"For the arm {arm!r}, {warning}" for arm, log in planned for warning in log.warnings]
    records = _records(logs, arms, scoring)
    filled = {name: None for part in records for record in part for name, value in record.items() if value is not None}
    names = [*(name for name in COLUMNS if name in filled or name in scoring.columns), *filled]
    names += [name for name in ("cost_usd", "duration_s") if name in request.columns]
    return [
        replace(
            from_records(log.path, [{name: record.get(name) for name in names} for record in part], log.noun),
            harness=log.harness,
            notes=tuple(log.notes),
            study_notes=tuple(notes),
            alerts=tuple(alerts),
            absent=scoring.absent,
            headline=scoring.headline(log),
        )
        for log, part in zip(logs, records, strict=True)
    ]


def _records(logs: Sequence[Log], arms: Sequence[str], scoring: Scoring) -> list[list[dict[str, Any]]]:
    """Each log's rows. `repeat` counts an arm's runs of a task, across the logs."""
    counts: dict[tuple[str, str], int] = {}
    records: list[list[dict[str, Any]]] = []
    for arm, log in zip(arms, logs, strict=True):
        labels, names = log.labels(), dict.fromkeys(name for run in log.runs for name in run.scores)
        records.append([])
        for run in log.runs:
            counts[arm, run.task] = counts.get((arm, run.task), 0) + 1
            scores = {f"score.{name}": scoring.value(run, name) for name in names}
            records[-1].append(labels | _record(log, run, scoring) | scores | {"repeat": counts[arm, run.task]})
    return records


def _record(log: Log, run: Run, scoring: Scoring) -> dict[str, Any]:
    status, reason = run.status, run.reason
    if scoring.chosen.get(log.benchmark) in run.excluded:
        status, reason = "fault", "excluded by an operator"
    return {
        "task": run.task,
        "seed": run.seed,
        **scoring.outcome(log, run),
        **run.tokens._asdict(),
        "status": status,
        "reason": reason,
        FAULT: reason if status == "fault" else "",
        **run.columns,
        "item_hash": run.content or None,
    }
