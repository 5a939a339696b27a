"""Whether a study counts as registered, and which recorded verdict is its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sapkit.data.cells import Cells
from sapkit.errors import listed
from sapkit.readers.table import SIMULATED, Table
from sapkit.registry.cells import cells_digest
from sapkit.registry.dating import Starts
from sapkit.registry.deciding import decided_on
from sapkit.registry.directions import assumed_directions
from sapkit.registry.meaning import digest
from sapkit.registry.record import Decision, Record
from sapkit.registry.size import excesses, open_count
from sapkit.registry.verification import Inspection
from sapkit.version import __version__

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
    before_the_runs: bool = False
    """Timestamps show that every analysed run started after the plan, as amended, and its control were frozen."""
    dry_run: bool = False
    """The results were simulated from the plan, and stand in for nothing."""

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
            text += f" and amended to {amendments[-1].label} with no results seen" if amendments else ""
            text += ", before the runs, as their timestamps show." if self.before_the_runs else "."
        return text + " The control files were not rechecked, as this is a report folder." * bool(self.unchecked)

    def to_dict(self) -> dict[str, Any]:
        fields = {"study", "verdict", "scope", "version", "time", "cells"}
        return {
            "summary": self.summary,
            "reasons": self.reasons,
            "notes": self.notes,
            "before_the_runs": self.before_the_runs,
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
    decision, departures = None, {}
    reasons = list(obstacles(inspection, table, cells))
    if record.decisions and not dry_run:
        on_these = decided_on(inspection, table)
        decision = on_these or min(record.decisions, key=lambda decision: decision.study != MAIN)
        reasons += decision.unregistered
        departures = {
            f"the plan as amended to {record.versions[-1].label}": record.versions[-1].version != decision.version,
            "the overrides": bool(plan.overrides),
            "other runs": bool(table and not on_these),
        }
    copied_dry_run = bool(table and SIMULATED in table.frame and not plan.simulated)
    if dry_run or copied_dry_run:
        reasons = ["this is a dry run on simulated results"]
    rules = [entry for entry in record.entries if not isinstance(entry, Decision)]
    dated = bool(rules and table and plan.columns.started and Starts(plan, table, cells).all_follow(rules[-1]))
    return Registration(
        record=record,
        digest=digest(inspection.meaning),
        reasons=tuple(dict.fromkeys(reasons)),
        unchecked=inspection.unchecked,
        decision=decision,
        departures=tuple(phrase for phrase, applies in departures.items() if applies),
        notes=tuple(_notes(inspection, decision)),
        before_the_runs=dated and not reasons,
        dry_run=dry_run or copied_dry_run,
    )


def obstacles(inspection: Inspection, table: Table | None, cells: Cells | None) -> Iterator[str]:
    """What keeps a plan and its results from counting as registered."""
    record, plan, archive = inspection.record, inspection.plan, inspection.archive
    if not record.entries:
        yield "the plan has not been frozen"
        return
    if plan.overrides:
        yield f"this run overrides {listed(setting.partition('=')[0].strip() for setting in plan.overrides)}"
    yield from _made_with_results_seen(record)
    if inspection.awaits_control:
        yield "the control has not been frozen"
    if key := open_count(plan, cells):
        yield f"the plan does not fix its size, as it leaves out {key!r}"
    if cells:
        yield from excesses(plan, cells)
    if table and archive and inspection.unchecked and archive.cells != cells_digest(table.frame):
        yield "these are not the report folder's own results, and their control cannot be checked here"
    if table and plan.columns.started:
        yield from Starts(plan, table, cells).objections(record)


def _made_with_results_seen(record: Record) -> Iterator[str]:
    first, *amendments = record.versions
    if first.results_seen:
        yield f"there were already results {first.at_hand} when the plan was frozen"
    elif late := next((control for control in record.controls if control.results_seen), None):
        yield f"there were already results {late.at_hand} when the control was frozen"
    if seen := [version.label for version in amendments if version.results_seen]:
        yield f"the plan was amended after results were seen ({', '.join(seen)})"


def _notes(inspection: Inspection, decision: Decision | None) -> Iterator[str]:
    record = inspection.record
    for name, word in assumed_directions(inspection.plan).items():
        yield (
            f"Higher counts as better for {name!r}, although {word!r} suggests the opposite. The plan does not say, "
            f"and keeps the direction that it was {'frozen' if record.entries else 'first reported'} with."
        )
    if decision and decision.sapkit != __version__:
        yield f"The verdict was recorded by sapkit {decision.sapkit}, and the figures here are from {__version__}."
    elif record.entries and (release := record.entries[0].sapkit) != __version__:
        yield f"The plan was frozen with sapkit {release}, and is analysed under the rules of sapkit {__version__}."
    if record.withholds:
        yield (
            "This copy of the record leaves out the paths of its author's files, so only the original can be checked "
            "against the record's digest."
        )
