"""Whether results were at hand when a plan was frozen or amended, so far as sapkit can see."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sapkit.data.columns import columns_of
from sapkit.data.filters import among
from sapkit.data.pilot import read_pilot
from sapkit.data.stages import FORM_A, FORM_B
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.readers.files import find_files
from sapkit.readers.reading import read_table
from sapkit.readers.table import FAULT, SIMULATED
from sapkit.readers.values import MISSING
from sapkit.registry.archive import CELLS, PLAN, read_archive
from sapkit.stats.arrays import Bools


def results_at_hand(plan: Plan) -> str | None:
    """Where there are results that the plan would analyse, as a phrase for the record. None if none can be seen.

    Results need not fit the plan yet to have been seen: one arm's runs are enough, and a bad value hides nothing.
    """
    if not (plan.endpoints or plan.contract):
        return None
    for frame in _frames(plan, plan.data):
        if (_of_the_study(plan, frame) & _has_outcome(plan, frame)).any():
            return "under the plan's data"
    as_normalised = plan.changed(layout={"keep": plan.layout.keep, "decimal": "."})
    for folder in _reports_beside(plan):
        # No outcome is asked of a report, since the plan may have moved to another endpoint after it was read.
        for frame in _frames(as_normalised, [folder / CELLS]):
            runs = frame[_of_the_study(plan, frame)]
            if len(runs) and not (_is_pilot_sized(plan, runs) or _is_the_pilot(plan, runs)):
                return f"in the report {folder.relative_to(plan.folder).as_posix()!r}"
    return None


def _frames(plan: Plan, names: Sequence[str | Path]) -> Iterator[pd.DataFrame]:
    """Each file that can be read, as text, with whichever of the plan's columns it has."""
    columns = {
        name: replace(column, kind="seed" if column.kind == "seed" else "label", required=False)
        for name, column in columns_of(plan).items()
        if column.key != "columns.started"
    }
    for name in names:
        files = []
        with suppress(InputError):  # there is nothing there yet
            files = find_files([plan.folder / name], ignored=[plan.folder / file for file in plan.side_files])
        for file in files:
            with suppress(InputError):  # it has no runs yet, or is no table
                yield read_table([file], columns, plan).frame


def _reports_beside(plan: Plan) -> Iterator[Path]:
    """The folders of reports on results, such as `report` or `reports/first`, but none beside another plan."""
    nested = [copy for copy in plan.folder.glob(f"*/*/{PLAN}") if not any(copy.parents[1].glob("*.y*ml"))]
    for copy in sorted([*plan.folder.glob(f"*/{PLAN}"), *nested]):
        if (archive := read_archive(copy)) and archive.cells and not archive.dry_run:
            yield copy.parent


def _of_the_study(plan: Plan, frame: pd.DataFrame) -> Bools:
    """The rows that a test would read. A condition on a column that the file lacks rules nothing out."""

    def meeting(conditions: dict[str, tuple[str, ...]]) -> Bools:
        met = [among(frame[name], values, str(plan.path)) for name, values in conditions.items() if name in frame]
        return np.logical_and.reduce([np.ones(len(frame), dtype=bool), *met])

    if ("stage" if plan.contract else plan.columns.arm) not in frame:
        return np.zeros(len(frame), dtype=bool)
    if plan.contract:
        return meeting({"stage": (FORM_A, FORM_B), "axis": tuple(plan.contract.axes)})
    rows = meeting(plan.inclusion) & meeting({FAULT: ("",), SIMULATED: ("",)})
    if boundaries := plan.boundaries:
        rows &= meeting({boundaries.column: boundaries.segments[boundaries.pool]})
    if not (plan.findings or plan.leaderboard):
        return rows
    pockets = []
    for pocket in map(plan.pocket, plan.analysed_pockets):
        listed = {plan.columns.task[0]: pocket.task_ids} if pocket.task_ids and len(plan.columns.task) == 1 else {}
        pockets.append(meeting(pocket.where) & meeting(listed))
    arms = (*plan.compared_arms, *filter(plan.ranks, frame[plan.columns.arm].unique()))
    return rows & meeting({plan.columns.arm: arms}) & np.logical_or.reduce(pockets)


def _has_outcome(plan: Plan, frame: pd.DataFrame) -> Bools:
    """A list of the runs to be made, with their outcomes still blank, is not results."""
    names = ["correct"] if plan.contract else [c for name, each in plan.endpoints.items() for c in each.added(name)]
    filled = [~frame[name].str.lower().isin(MISSING).to_numpy() for name in names if name in frame]
    return np.logical_or.reduce([np.zeros(len(frame), dtype=bool), *filled])


def _is_pilot_sized(plan: Plan, runs: pd.DataFrame) -> bool:
    """Whether no task has more runs than `repetitions.pilot`, where that is fewer than the study's."""
    seeds = plan.repetitions.pilot or 0
    if not 0 < seeds < min((plan.registered_seeds(spec.pocket) for spec in plan.decisive), default=0):
        return False
    places = [name for name in (plan.columns.arm, *plan.columns.task, plan.columns.factor) if name in runs]
    return bool(runs[places].value_counts().max() <= seeds)


def _is_the_pilot(plan: Plan, runs: pd.DataFrame) -> bool:
    """Whether every run, with its values, is one of those under `power.pilot`."""
    if not (plan.power and plan.power.pilot):
        return False
    pilot = read_pilot(plan).frame
    numbers = [name for name in pilot.select_dtypes("number") if name in runs]
    labels = [name for name in (plan.columns.arm, *plan.columns.task) if name in runs and name in pilot]
    reported = runs[labels].astype(str).join(runs[numbers].astype(str).apply(pd.to_numeric, errors="coerce"))
    piloted = pilot[labels].astype(str).join(pilot[numbers]).drop_duplicates()
    return bool(numbers) and len(reported.round(9).merge(piloted.round(9))) >= len(reported)
