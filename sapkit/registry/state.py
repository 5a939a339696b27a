"""Whether a study counts as registered, and which recorded verdict is its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from sapkit.data.cells import Cells
from sapkit.errors import listed
from sapkit.readers.table import Table
from sapkit.registry.cells import cells_digest
from sapkit.registry.meaning import digest
from sapkit.registry.record import Decision, Record
from sapkit.registry.verification import Inspection

MAIN = "main"


@dataclass(frozen=True)
class Registration:
    """The state of a study's registration."""

    record: Record
    digest: str
    """Of the plan as it was analysed."""
    reasons: tuple[str, ...]
    """Why the study does not count as registered, as plain clauses."""
    unchecked: tuple[str, ...]
    """The control's files that were not rechecked, because this is a report folder."""
    decision: Decision | None
    """The recorded verdict that applies."""
    departures: tuple[str, ...]
    """How this analysis differs from the recorded one, as plain phrases."""
    notes: tuple[str, ...] = ()
    """What else the first page must say, as plain sentences."""

    @property
    def registered(self) -> bool:
        return not self.reasons

    @property
    def summary(self) -> str:
        """Registered or why not, in plain sentences."""
        if self.reasons:
            text = f"Not registered: {'; '.join(self.reasons)}."
        else:
            first, *amendments = self.record.versions
            text = f"Registered: the plan was frozen as {first.label} on {first.when}"
            text += f" and amended to {amendments[-1].label} before results were seen." if amendments else "."
        return text + " The control files were not rechecked, as this is a report folder." * bool(self.unchecked)

    def to_dict(self) -> dict[str, Any]:
        fields = {"study", "verdict", "version", "time", "cells"}
        return {
            "summary": self.summary,
            "reasons": self.reasons,
            "version": self.record.versions[-1].label if self.record.entries else None,
            "plan_digest": self.digest,
            "record_digest": self.record.head,
            "control_not_rechecked": self.unchecked,
            "study": self.decision and self.decision.study,
            "decisions": [decision.model_dump(mode="json", include=fields) for decision in self.record.decisions],
        }


def registration_of(
    inspection: Inspection, table: Table | None, cells: Cells | None, *, dry_run: bool = False
) -> Registration:
    """The state of a verified plan with these results. A contract has a table, and no cells."""
    record, plan = inspection.record, inspection.plan
    decisions = [] if dry_run else record.decisions
    own = decided_on(table, decisions)
    decision = own or next(iter(sorted(decisions, key=lambda decision: decision.study != MAIN)), None)
    reasons = ["this is a dry run on simulated cells"] if dry_run else list(obstacles(inspection, table, cells))
    departures = {}
    if decision:
        reasons += decision.unregistered
        departures = {
            f"the plan as amended to {record.versions[-1].label}": record.versions[-1].version != decision.version,
            "the overrides": bool(plan.overrides),
            "other cells": bool(table and not own),
        }
    return Registration(
        record=record,
        digest=digest(inspection.meaning),
        reasons=tuple(dict.fromkeys(reasons)),
        unchecked=inspection.unchecked,
        decision=decision,
        departures=tuple(phrase for phrase, applies in departures.items() if applies),
    )


def decided_on(table: Table | None, decisions: list[Decision]) -> Decision | None:
    """The first decision made on these cells. It is judged on its own columns, since an amendment may add others."""
    if table is None:
        return None
    digest_of = cache(lambda columns: cells_digest(table.frame[list(columns)]))
    comparable = (d for d in decisions if d.rows == len(table.frame) and set(d.columns) <= set(table.frame))
    return next((decision for decision in comparable if decision.cells == digest_of(decision.columns)), None)


def obstacles(inspection: Inspection, table: Table | None, cells: Cells | None) -> Iterator[str]:
    """What keeps a plan and its cells from counting as registered."""
    record, plan, archive = inspection.record, inspection.plan, inspection.archive
    if not record.entries:
        yield "the plan has not been frozen"
        return
    if plan.overrides:
        yield f"this run overrides {listed(setting.partition('=')[0].strip() for setting in plan.overrides)}"
    if seen := [version.label for version in record.versions if version.results_seen]:
        yield f"the plan was amended after results were seen ({', '.join(seen)})"
    if inspection.awaits_control:
        yield "the control has not been frozen"
    if table and archive and inspection.unchecked and archive.cells != cells_digest(table.frame):
        yield "these are not the report folder's own cells, and their control cannot be checked here"
    if table and plan.columns.started:
        started = table.frame[plan.columns.started]
        started = started[cells.included] if cells else started
        freeze = next((entry for entry in record.controls if entry.control or entry.evidence), record.entries[0])
        if early := int((started < freeze.time).sum()):
            yield f"{early:,} of the analysed cells started before the freeze of {freeze.when}"
        if blank := int(started.isna().sum()):
            yield f"{blank:,} of the analysed cells cannot be dated, as {plan.columns.started!r} is blank"
