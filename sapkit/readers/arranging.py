"""One sheet as typed columns with a row for each cell, whatever its layout."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.errors import InputError, listed, suggest
from sapkit.plan.layout import fields_of
from sapkit.readers.headers import HEAD
from sapkit.readers.numbers import decimal_mark, numbers, unit_sign
from sapkit.readers.patterns import Spread, from_headers, from_path, from_tab
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, check_size
from sapkit.readers.summaries import Key, not_runs
from sapkit.readers.table import FAULT, ZONELESS, Column
from sapkit.readers.values import BadValueError, labels, outcomes, times, zoneless

Values: TypeAlias = "np.ndarray | pd.Categorical | pd.DatetimeIndex"

T = TypeVar("T")

_LONG = 100_000
_IDENTIFYING = ("arm", "task", "seed")
_OTHER_LAYOUTS = (
    " If the arms are in the headers, the keys or the files' names, say so under `layout`, or make tidy cells with"
    " `sapkit import`, which leaves a frozen plan as it is."
)


@dataclass(frozen=True)
class Part:
    """One file's share of the table."""

    path: Path | None
    name: str
    noun: str
    rows: np.ndarray
    columns: dict[str, Values]
    signs: dict[str, str]
    """For each column that has numbers, the per cent or currency sign that they were written with, or a blank."""
    notes: tuple[str, ...]
    study_notes: tuple[str, ...]
    alerts: tuple[str, ...]

    def filled(self, name: str, column: Column) -> Values:
        """A column, which is blank if this file lacks it."""
        return self.columns[name] if name in self.columns else _repeated([""], len(self.rows), column)


def arrange(sheet: Sheet, request: Request) -> Part:
    """Find the wanted columns in a sheet, its name or its wide headers, drop what is not a run, and type the rest."""
    columns, layout = request.columns, request.layout
    found = {name: index for name in columns if (index := sheet.find(name)) is not None}
    constants = _constants(sheet, [name for name in columns if sheet.harness or name not in found], request)
    found = {name: index for name, index in found.items() if name not in constants}
    spread: Spread = {}
    notes = sheet.notes
    if layout.wide.keys() & columns.keys() and not all(name in found for name in layout.across if name in columns):
        found = {name: index for name, index in found.items() if name not in layout.wide}
        spread, unused = from_headers(sheet, request, found.values())
        if unused:
            notes += (f"the headers {listed(unused)} fit no wide pattern, or hold only words, and were not read.",)
    _check_present(sheet, request, {*found, *constants, *((*layout.wide, *layout.across) if spread else ())})
    sheet, typed, aside = _runs(sheet, found, request)
    size = len(sheet.rows)
    mark = layout.decimal or (decimal_mark(sheet) if size else None)
    sources = {name: [index] for name, index in found.items() if name not in typed}
    typed |= _by_column(sheet, sources, lambda name: _typed(sheet, sources[name], columns[name], mark))
    typed |= {name: _repeated([text], size, columns[name]) for name, text in constants.items()}
    if ZONELESS in columns and ZONELESS not in found:
        started = request.column_for("started")
        named = pa.chunked_array([[constants.get(started, "")] * size * (started not in found)], pa.string())
        if (marks := zoneless(sheet.table.column(found[started]) if started in found else named)).any():
            typed[ZONELESS] = np.where(marks, 1.0, np.nan)
    written: dict[str, list[int | None]] = {name: [*indices] for name, indices in sources.items()}
    rows = sheet.rows
    if spread:
        check_size(sheet.name, size * len(spread))
        again = np.tile(np.arange(size), len(spread))
        typed, rows = {name: values[again] for name, values in typed.items()}, rows[again]
        for name, texts in zip(layout.across, zip(*spread, strict=True), strict=True):
            if name in columns:
                typed[name] = _repeated(list(texts), size, columns[name])
        for name in layout.wide.keys() & columns.keys():
            written[name] = [measures.get(name) for measures in spread.values()]
            typed[name] = _typed(sheet, written[name], columns[name], mark)
    signs = {
        name: sign
        for name, indices in written.items()
        if columns[name].kind == "number"
        and (sign := unit_sign(_end_to_end(sheet, indices), np.asarray(typed[name]))) is not None
    }
    return Part(sheet.path, sheet.name, sheet.noun, rows, typed, signs, notes + aside, sheet.study_notes, sheet.alerts)


def _by_column(sheet: Sheet, names: Collection[str], convert: Callable[[str], T]) -> dict[str, T]:
    """A long sheet's columns are converted side by side."""
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, (pool.map if len(sheet.rows) > _LONG else map)(convert, names), strict=True))


def _constants(sheet: Sheet, lacking: list[str], request: Request) -> dict[str, str]:
    """The lacking columns that the names of the file and of its sheet fill. Listed sheets are arms by default."""
    layout, arm = request.layout, request.column_for("arm")
    names = {arm: sheet.tab} if sheet.tab and len(layout.sheet) > 1 and arm not in layout.across else {}
    names |= from_tab(layout.sheet, sheet.tab)
    if sheet.path and layout.file_name and set(fields_of(layout.file_name)) & set(lacking):
        names |= from_path(layout.file_name, sheet.path)
    return {name: text for name, text in names.items() if name in lacking}


def _check_present(sheet: Sheet, request: Request, present: set[str]) -> None:
    for name, column in request.columns.items():
        joined = request.layout.attributes and not column.key.startswith(("columns.", "endpoints."))
        if column.required and name not in present and not joined:
            if name in sheet.absent:
                raise InputError(f"`{column.key}` in the plan needs the column {name!r}. {sheet.absent[name]}")
            remedy = suggest(name, filter(None, sheet.headers))
            remedy += _OTHER_LAYOUTS * (column.key == "columns.arm")
            if not present and sheet.noun == "row" and len(sheet.rows) >= HEAD:
                remedy += f" The header must be within the first {HEAD} rows."
            raise InputError(
                f"{sheet.name}: there is no column {name!r}, which `{column.key}` in the plan needs. {remedy}"
            )


def _runs(sheet: Sheet, found: Mapping[str, int], request: Request) -> tuple[Sheet, dict[str, Values], tuple[str, ...]]:
    """The sheet without the rows that are not runs, its identifying columns, and notes on what was dropped."""
    columns = request.columns
    textual = [name for name in found if columns[name].kind in ("label", "seed")]
    identifying = [name for name in textual if request.role(name) in _IDENTIFYING]
    if not identifying and not request.columns_for("arm"):  # a list of items, or a contract's results
        identifying = textual
    keys = _by_column(
        sheet, identifying, lambda name: labels(sheet.table.column(found[name]), seeds=columns[name].kind == "seed")
    )
    if request.normalised or sheet.find(FAULT) is not None or not len(sheet.rows):  # a harness writes no summary rows
        return sheet, dict(keys), ()
    dropped, notes = not_runs(
        sheet,
        [
            Key(request.role(name), found[name], sheet.headers[found[name]], values, request.real_names)
            for name, values in keys.items()
        ],
        [index for name, index in found.items() if columns[name].kind == "binary"],
    )
    if dropped.any():
        keys = {name: key[~dropped].remove_unused_categories() for name, key in keys.items()}
    return sheet.without(dropped), dict(keys), notes


def _convert(values: pa.ChunkedArray, column: Column, mark: str | None = ".", separator: str = "") -> Values:
    if column.kind == "number":
        return numbers(values, mark, separator, column.per_cent)
    if column.kind == "binary":
        return outcomes(values)
    return times(values) if column.kind == "time" else labels(values, seeds=column.kind == "seed")


def _repeated(texts: list[str], size: int, column: Column) -> Values:
    """Each text `size` times over."""
    return _convert(pa.chunked_array([texts], pa.string()), column)[np.repeat(np.arange(len(texts)), size)]


def _end_to_end(sheet: Sheet, indices: Sequence[int | None]) -> pa.ChunkedArray:
    """One column as it is, or several as one of text. An arm or seed that lacks its column is blank."""
    pieces = [pa.nulls(len(sheet.rows), pa.string()) if at is None else sheet.table.column(at) for at in indices]
    if len(pieces) == 1:
        return pieces[0]
    return pa.chunked_array([piece.cast(pa.string()) for piece in pieces], pa.string())


def _typed(sheet: Sheet, indices: Sequence[int | None], column: Column, mark: str | None) -> Values:
    try:
        return _convert(_end_to_end(sheet, indices), column, mark, sheet.separator)
    except BadValueError as error:
        piece, position = divmod(error.position, len(sheet.rows))
        remedy = " If the column holds no results, list it under `layout.skip`." * (len(indices) > 1)
        raise InputError(
            f"{sheet.place(position)}, column {sheet.headers[indices[piece] or 0]!r}: {error}{remedy}"
        ) from None
