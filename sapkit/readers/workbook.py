"""Spreadsheets: the right sheet, with its merged cells filled and its titles passed over."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from sapkit.errors import InputError, listed, suggest
from sapkit.readers.files import open_archive
from sapkit.readers.patterns import match
from sapkit.readers.sheet import HEAD, Sheet, column_of, header_row, named, text_of

MAX_AREA = 50_000_000
"""A sheet is held in memory as the whole rectangle round its cells."""

_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_VALUELESS = re.compile(rb'<c [^>]*t="e"|<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')


def read_workbook(path: Path, names: Collection[str], wanted: str | None) -> list[Sheet]:
    """The sheets that `wanted` names; without it, the one that holds the expected headers."""
    notes = () if path.suffix.lower() == ".xls" else _survey(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = [tab for tab in book.sheet_names if not wanted or match(wanted, tab) is not None]
            if not tabs:
                raise InputError(f"{path}: there is no sheet {wanted!r}. {suggest(wanted or '', book.sheet_names)}")
            labelled = bool(wanted) or len(tabs) > 1
            merges = path.suffix.lower() != ".ods"  # the library cannot list them there
            grids = {tab: _grid(book.get_sheet_by_name(tab, load_merged_cells=merges), merges) for tab in tabs}
    except CalamineError as error:
        raise InputError(f"{path}: not a sound workbook ({error}). Save it again, or export it as CSV.") from None
    sheets = [_sheet(path, tab * labelled, grid, names, notes) for tab, grid in grids.items() if grid]
    if not sheets:
        raise InputError(f"{path}: the workbook is empty. It needs a header and a row for each run.")
    fits = [(named(sheet.headers, names), sum(map(bool, sheet.headers)) > 1) for sheet in sheets]
    best = sheets if wanted else [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) > 1 and names and not wanted:
        raise InputError(
            f"{path}: each of the sheets {listed(sheet.tab for sheet in best)} could hold the results. "
            'Name one under `layout.sheet`, or read them all with a pattern such as "{arm}".'
        )
    return best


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
    head = [[text_of(cell) for cell in row] for row in grid[:HEAD]]
    index = header_row(head, names)
    body = grid[index + 1 :]
    columns = [column_of([None if row[at] == "" else row[at] for row in body]) for at in range(len(grid[0]))]
    return Sheet(path, pa.table(columns, names=head[index]), np.arange(index + 2, len(grid) + 1), tab=tab, notes=notes)
