"""Spreadsheets: the right sheet, with its merged cells filled and its titles passed over."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from sapkit.errors import InputError, listed, suggest
from sapkit.readers.files import open_archive
from sapkit.readers.headers import HEAD, SEARCHED, column_names, header_row, named, refuse_late_header
from sapkit.readers.patterns import from_tab, match
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, column_of, fold, text_of

MAX_AREA = 50_000_000
"""A sheet is held in memory as the whole rectangle round its cells."""

_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_VALUELESS = re.compile(rb'<c [^>]*t="e"|<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')


def read_workbook(path: Path, request: Request) -> list[Sheet]:
    """The sheets that `layout.sheet` names; without it, the one that holds the expected headers, or all if none are."""
    notes = () if path.suffix.lower() == ".xls" else _survey(path)
    wanted, names = request.layout.sheet, request.columns
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = _named_tabs(path, book.sheet_names, wanted)
            labelled = bool(wanted) or len(tabs) > 1
            merges = path.suffix.lower() != ".ods"  # the library cannot list them there
            grids = {tab: _grid(book.get_sheet_by_name(tab, load_merged_cells=merges), merges) for tab in tabs}
    except CalamineError as error:
        raise InputError(f"{path}: not a sound workbook ({error}). Save it again, or export it as CSV.") from None
    sheets = [_sheet(path, tab * labelled, grid, names, notes) for tab, grid in grids.items() if grid]
    if not sheets:
        raise InputError(f"{path}: the workbook is empty. It needs a header and a row for each run.")
    if wanted:
        return _without_other_tables(sheets, request)
    best = [sheet for sheet in sheets if _fit(sheet, names) == max(_fit(other, names) for other in sheets)]
    if len(best) > 1 and names:
        raise InputError(
            f"{path}: each of the sheets {listed(sheet.tab for sheet in best)} could hold the results. "
            'Name one or a list under `layout.sheet`, or read them all with a pattern such as "{arm}".'
        )
    return best


def _named_tabs(path: Path, tabs: list[str], wanted: Sequence[str]) -> list[str]:
    for name in wanted:
        if all(match(name, tab) is None for tab in tabs):
            raise InputError(f"{path}: there is no sheet {name!r}. {suggest(name, tabs)}")
    return [tab for tab in tabs if not wanted or any(match(name, tab) is not None for name in wanted)]


def _fit(sheet: Sheet, names: Collection[str]) -> tuple[int, bool]:
    return named(sheet.headers, names), sum(map(bool, sheet.headers)) > 1


def _without_other_tables(sheets: list[Sheet], request: Request) -> list[Sheet]:
    """A pattern may also fit a sheet of notes: one that is laid out unlike the results, and is no arm of the plan."""

    def is_asked_for(sheet: Sheet) -> bool:
        arm = from_tab(request.layout.sheet, sheet.tab).get(request.column_for("arm"))
        return arm in request.arms or fold(sheet.tab) in map(fold, request.layout.sheet)

    def is_alike(sheet: Sheet, other: Sheet) -> bool:
        fit, other_fit = (_fit(each, request.columns) for each in (sheet, other))
        return 2 * len(set(sheet.headers) & set(other.headers)) > len(set(other.headers)) or fit >= other_fit > (
            1,
            True,
        )

    best = max(_fit(sheet, request.columns) for sheet in sheets)
    models = list(filter(is_asked_for, sheets)) or [each for each in sheets if _fit(each, request.columns) == best]
    kept = [sheet for sheet in sheets if any(sheet is model or is_alike(sheet, model) for model in models)]
    others = [sheet.tab for sheet in sheets if sheet.tab not in {each.tab for each in kept}]
    note = (f"sheets that are not laid out like the results were not read: {listed(others)}.",) if others else ()
    return [replace(sheet, notes=sheet.notes + note) for sheet in kept]


def _survey(path: Path) -> tuple[str, ...]:
    """Check the limits before the workbook is loaded, and note the cells that will be read as blank but are not."""
    valueless = 0
    with open_archive(path) as archive:
        for member in archive.namelist():
            xml = archive.read(member)
            valueless += len(_VALUELESS.findall(xml))
            width = height = 0
            for cell in _FILLED.finditer(xml):
                width, height = max(width, int(cell[1], 36)), max(height, int(cell[2]))
            letters = np.base_repr(width, 36)
            if height * sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) > MAX_AREA:
                raise InputError(
                    f"{path}: a sheet reaches to {letters}{height}, and may span {MAX_AREA:,} cells. "
                    "Delete any stray cell, or export the table as CSV."
                )
    note = f"cells that hold an error, or a formula with no saved value, were read as blank ({valueless:,} in all)."
    return (note,) if valueless else ()


def _grid(sheet: CalamineSheet, merges: bool) -> list[list[Any]]:
    """The cells from A1. A value merged down several rows is given to each."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        if top < len(grid) and left < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left] if any(cell != "" for cell in row) else ""
    return grid


def _sheet(path: Path, tab: str, grid: list[list[Any]], names: Collection[str], notes: tuple[str, ...]) -> Sheet:
    head = [[text_of(cell) for cell in row] for row in grid[:SEARCHED]]
    headers, index = column_names(head, header_row(head[:HEAD], names))
    if not named(headers, names) and not tab:
        refuse_late_header(path, head, names)
    body = grid[index + 1 :]
    columns = [column_of([None if row[at] == "" else row[at] for row in body]) for at in range(len(grid[0]))]
    return Sheet(path, pa.table(columns, names=headers), np.arange(index + 2, len(grid) + 1), tab=tab, notes=notes)
