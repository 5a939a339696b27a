"""One sheet as typed columns with a row for each cell, whatever its layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.errors import InputError, listed, suggest
from sapkit.plan import Plan
from sapkit.plan.layout import Layout, fields_of
from sapkit.readers.numbers import decimal_mark, numbers
from sapkit.readers.patterns import Spread, from_headers, from_path, match
from sapkit.readers.sheet import Sheet, check_size
from sapkit.readers.summaries import not_runs
from sapkit.readers.table import FAULT, ZONELESS, Column
from sapkit.readers.values import BadValueError, labels, outcomes, times, zoneless

Values: TypeAlias = "np.ndarray | pd.Categorical | pd.DatetimeIndex"


@dataclass(frozen=True)
class Part:
    """One file's share of the table."""

    path: Path | None
    name: str
    noun: str
    rows: np.ndarray
    columns: dict[str, Values]
    notes: tuple[str, ...]

    def filled(self, name: str, column: Column) -> Values:
        """A column, which is blank if this file lacks it."""
        return self.columns[name] if name in self.columns else _repeated([""], len(self.rows), column)


def arrange(sheet: Sheet, columns: Mapping[str, Column], plan: Plan) -> Part:
    """Find the wanted columns in a sheet, its name or its wide headers, drop what is not a run, and type the rest."""
    layout = plan.layout
    found = {name: index for name in columns if (index := sheet.find(name)) is not None}
    constants = _constants(sheet, [name for name in columns if sheet.harness or name not in found], plan.layout)
    spread: Spread = {}
    notes = sheet.notes
    if layout.wide.keys() & columns.keys() and not all(name in found for name in layout.across if name in columns):
        found = {name: index for name, index in found.items() if name not in layout.wide}
        spread, unused = from_headers(sheet, layout, found.values(), plan.columns.seed)
        if unused:
            notes += (f"the headers {listed(unused)} fit no wide pattern and were not read.",)
    _check_present(sheet, columns, {*found, *constants, *((*layout.wide, *layout.across) if spread else ())}, plan)
    sheet, keys, aside = _runs(
        sheet, {name: index for name, index in found.items() if name not in constants}, columns, plan
    )
    size = len(sheet.rows)
    mark = layout.decimal or (decimal_mark(sheet) if size else None)
    typed = {
        name: keys[name] if name in keys else _typed(sheet, index, columns[name], mark) for name, index in found.items()
    }
    typed |= {name: _repeated([text], size, columns[name]) for name, text in constants.items()}
    if ZONELESS in columns and ZONELESS not in found and (started := plan.columns.started):
        named = [constants.get(started, "")] * size
        written = sheet.table.column(found[started]) if started in found else pa.chunked_array([named], pa.string())
        if (marks := zoneless(written)).any():
            typed[ZONELESS] = np.where(marks, 1.0, np.nan)
    rows = sheet.rows
    if spread:
        check_size(sheet.name, size * len(spread))
        again = np.tile(np.arange(size), len(spread))
        typed, rows = {name: values[again] for name, values in typed.items()}, rows[again]
        for name, texts in zip(layout.across, zip(*spread, strict=True), strict=True):
            if name in columns:
                typed[name] = _repeated(list(texts), size, columns[name])
        for name in layout.wide.keys() & columns.keys():
            typed[name] = _gathered(sheet, [measures.get(name) for measures in spread.values()], columns[name], mark)
    return Part(sheet.path, sheet.name, sheet.noun, rows, typed, notes + aside)


def _constants(sheet: Sheet, lacking: list[str], layout: Layout) -> dict[str, str]:
    """The lacking columns that the names of the file and of its sheet fill."""
    names = match(layout.sheet, sheet.tab) or {} if layout.sheet else {}
    if sheet.path and layout.file_name and set(fields_of(layout.file_name)) & set(lacking):
        names |= from_path(layout.file_name, sheet.path)
    return {name: text for name, text in names.items() if name in lacking}


_OTHER_LAYOUTS = (
    " If the arms are in the headers or the files' names, say so under `layout`, or make tidy cells with"
    " `sapkit import`, which leaves a frozen plan as it is."
)


def _check_present(sheet: Sheet, columns: Mapping[str, Column], present: set[str], plan: Plan) -> None:
    for name, column in columns.items():
        joined = plan.layout.attributes and not column.key.startswith(("columns.", "endpoints."))
        if column.required and name not in present and not joined:
            raise InputError(
                f"{sheet.name}: there is no column {name!r}, which `{column.key}` in the plan needs. "
                f"{suggest(name, filter(None, sheet.headers))}{_OTHER_LAYOUTS if column.key == 'columns.arm' else ''}"
            )


def _runs(
    sheet: Sheet, found: Mapping[str, int], columns: Mapping[str, Column], plan: Plan
) -> tuple[Sheet, dict[str, pd.Categorical], tuple[str, ...]]:
    """The sheet without the rows that are not runs, its identifying columns, and a note on what was dropped."""
    textual = [name for name in found if columns[name].kind in ("label", "seed")]
    roles = {name: columns[name].key.removeprefix("columns.") for name in textual}
    roles = {name: role for name, role in roles.items() if role in ("arm", "task", "seed")} or roles
    keys = {name: labels(sheet.table.column(found[name]), seeds=columns[name].kind == "seed") for name in roles}
    if sheet.find(FAULT) is not None or not len(sheet.rows):  # a harness writes no summary rows
        return sheet, keys, ()
    registered = (task for pocket in ("all", *plan.pockets) for task in plan.pocket(pocket).task_ids)
    binary = [index for name, index in found.items() if columns[name].kind == "binary"]
    dropped, notes = not_runs(sheet, keys, roles, binary, {*plan.layout.keep, *registered, *plan.arms})
    if dropped.any():
        keys = {name: key[~dropped].remove_unused_categories() for name, key in keys.items()}
    return sheet.without(dropped), keys, notes


def _convert(values: pa.ChunkedArray, column: Column, mark: str | None = ".", separator: str = "") -> Values:
    if column.kind == "number":
        return numbers(values, mark, separator, column.per_cent)
    if column.kind == "binary":
        return outcomes(values)
    return times(values) if column.kind == "time" else labels(values, seeds=column.kind == "seed")


def _typed(sheet: Sheet, index: int, column: Column, mark: str | None) -> Values:
    try:
        return _convert(sheet.table.column(index), column, mark, sheet.separator)
    except BadValueError as error:
        raise InputError(f"{sheet.place(error.position)}, column {sheet.headers[index]!r}: {error}") from None


def _repeated(texts: list[str], size: int, column: Column) -> Values:
    """Each text `size` times over."""
    return _convert(pa.chunked_array([texts], pa.string()), column)[np.repeat(np.arange(len(texts)), size)]


def _gathered(sheet: Sheet, indices: list[int | None], column: Column, mark: str | None) -> Values:
    """Several columns end to end, typed as one. An arm or seed that lacks its column is blank."""
    size = len(sheet.rows)
    pieces = [pa.nulls(size, pa.string()) if index is None else sheet.table.column(index) for index in indices]
    whole = pa.chunked_array([piece.cast(pa.string()) for piece in pieces], pa.string())
    try:
        return _convert(whole, column, mark, sheet.separator)
    except BadValueError as error:
        header = sheet.headers[indices[error.position // size] or 0]
        raise InputError(
            f"{sheet.place(error.position % size)}, column {header!r}: {error} "
            "If the column holds no results, list it under `layout.skip`."
        ) from None
