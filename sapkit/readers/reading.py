"""From the files that a user has to one typed table, with a row for each cell."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from sapkit import progress
from sapkit.errors import InputError, NoRuns, listed
from sapkit.plan import Plan
from sapkit.plan.layout import Layout
from sapkit.readers.agreement import check_case, check_units, near_misses, one_spelling
from sapkit.readers.arranging import Part, Values, arrange
from sapkit.readers.files import find_files
from sapkit.readers.formats import from_frame, read_sheets
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, check_size
from sapkit.readers.table import Column, Table


@dataclass(frozen=True)
class _Places:
    """Where each row of the stacked files came from."""

    starts: list[int]
    prefixes: list[str]
    rows: list[np.ndarray]

    def __call__(self, position: int) -> str:
        file = bisect_right(self.starts, position) - 1
        return f"{self.prefixes[file]} {self.rows[file][position - self.starts[file]]}"


@progress.waiting("Reading")
def read_table(
    source: Sequence[Path] | pd.DataFrame, columns: Mapping[str, Column], plan: Plan, *, normalised: bool = False
) -> Table:
    """Read the wanted columns from a DataFrame, or from files, globs and folders, under the plan's `layout`.

    Runs that sapkit has `normalised` are taken as they stand: the layout has been applied, and no row is a summary.
    """
    if normalised:
        plan = plan.unchecked_copy(layout=Layout(decimal="."))
    request = replace(Request.of(plan, columns), normalised=normalised)
    if isinstance(source, pd.DataFrame):
        table = table_of([from_frame(source)], request)
    else:
        files = find_files(source, ignored=[plan.folder / name for name in plan.side_files])
        table = table_of(read_sheets(files, request), request)
    lacking = {name: column for name, column in columns.items() if name not in table.frame}
    return _with_attributes(table, lacking, plan) if plan.layout.attributes and lacking else table


def table_of(sheets: Iterable[Sheet], request: Request) -> Table:
    """The wanted columns of the sheets, one below another."""
    parts = [arrange(sheet, request) for sheet in sheets]
    files = tuple(dict.fromkeys(str(part.path or part.name) for part in parts))
    sizes = [len(part.rows) for part in parts]
    check_size(listed(files, 3), sum(sizes))
    if 0 in sizes:
        error = InputError if any(sizes) else NoRuns
        raise error(f"{parts[sizes.index(0)].name}: there are no runs in it. Leave the file out.")
    check_units(parts, request)
    stacked = {
        name: _stacked([part.filled(name, column) for part in parts])
        for name, column in request.columns.items()
        if any(name in part.columns for part in parts)
    }
    stacked |= {name: one_spelling(stacked[name]) for name in request.columns_for("task") if name in stacked}
    frame = pd.DataFrame(stacked, copy=False)
    places = _Places(
        [0, *accumulate(sizes[:-1])], [f"{part.name}, {part.noun}" for part in parts], [part.rows for part in parts]
    )
    notes = (
        *_file_notes(parts),
        *dict.fromkeys(note for part in parts for note in part.study_notes),
        *check_case(frame, sizes, request, ", ".join(files[:3])),
        *near_misses(frame, request),
    )
    return Table(frame, files, places, notes, tuple(dict.fromkeys(alert for part in parts for alert in part.alerts)))


def _stacked(pieces: Sequence[Values]) -> Any:
    if len(pieces) == 1:
        return pieces[0]
    if isinstance(pieces[0], pd.Categorical):
        return union_categoricals(pieces)
    return pd.concat(map(pd.Series, pieces), ignore_index=True)


def _file_notes(parts: Sequence[Part]) -> Iterator[str]:
    """Each note once, with the files that it is about. Notes are published, so they name no folder."""
    about: dict[str, dict[str, None]] = {}
    for part in parts:
        for note in part.notes:
            about.setdefault(note, {})[part.name] = None
    for note, (first, *others) in about.items():
        yield f"In {Path(first).name}" + f" and {len(others)} more" * bool(others) + f", {note}"


def _with_attributes(table: Table, lacking: Mapping[str, Column], plan: Plan) -> Table:
    """Join the columns that the results lack from the files of task attributes."""
    tasks = list(plan.columns.task)
    if not all(name in table.frame for name in tasks):
        raise InputError(f"{table.files[0]}: layout.attributes needs the task's column. Name it under `columns.task`.")
    wanted = {name: Column("label", "columns.task") for name in tasks}
    wanted |= {name: Column(column.kind, column.key, False) for name, column in lacking.items() if column.required}
    bare = plan.model_copy(update={"layout": Layout(**plan.layout.model_dump(include={"keep", "decimal", "encoding"}))})
    frame, files, notes = table.frame, table.files, table.notes
    for file in plan.layout.attributes if len(wanted) > len(tasks) else ():
        other = read_table([plan.folder / file], wanted, bare)
        known, asked = (pd.MultiIndex.from_frame(side[tasks]) for side in (other.frame, frame))
        if known.has_duplicates:
            position = int(known.duplicated().argmax())
            raise InputError(f"{other.locate(position)}: the task {listed(known[position])} is repeated. Keep one row.")
        found = known.get_indexer(asked)
        if found.min() < 0:
            position = int(found.argmin())
            raise InputError(
                f"{table.locate(position)}: the task {listed(asked[position])} is not in {file}. Add it there."
            )
        frame = frame.assign(**{name: other.frame[name].array.take(found) for name in other.frame if name not in frame})
        files, notes = files + other.files, notes + other.notes
    for name in (name for name in wanted if name not in frame):
        raise InputError(
            f"{listed(files)}: none has the column {name!r}, which `{wanted[name].key}` in the plan needs. Add it."
        )
    return replace(table, frame=frame, files=files, notes=notes)
