"""Fit a table to the printed page: its type size, its columns' widths, and where it must be cut into parts.

Widths are estimated in ems from the classes of the characters, on the generous side.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

_PAGE = 468  # the text's width in points
_PAGE_HEIGHT = 620
_SHORT_HEIGHT = 260  # a table this short is not split over two pages
_GUTTER = 1.0
_MOST_GAP = 2.5
_BOLD = 1.1
_MARGIN = 1.03  # for the error of the estimate
_SHORT = 15.0  # a column of numbers or names no wider than this is not wrapped while there is room
_LONG_WORD = 8.0  # a word wider than this is broken before the table is cut
_PARAGRAPH = 45.0  # beyond this, more text earns a column no more room


@dataclass(frozen=True)
class _Column:
    widest: float
    """The widest cell, on one line."""
    floors: tuple[float, float, float, float]
    """The least widths that keep whole: short cells; numbers and words; words; short words."""


def fit(rows: Sequence[Sequence[str]], numeric: Sequence[bool], whole: bool) -> dict[str, Any]:
    """The layout of a table whose first row is its header, as report.typ and html.lua read it."""
    columns = [_measure(cells, number) for cells, number in zip(zip(*rows, strict=True), numeric, strict=True)]
    for size, level in ((9, 0), (8.5, 0), (8.5, 1), (8, 1), (8, 2), (8, 3)):
        floors = [column.floors[level] for column in columns]
        if sum(floors) + _GUTTER * (len(floors) - 1) <= _PAGE / size:
            break
    parts = [_spread(part, columns, floors, _PAGE / size) for part in _cut(floors, _PAGE / size)]
    placed = [pair for part in parts for pair in zip(part["columns"], part["widths"], strict=True)]
    lines = [max(ceil(_width(row[index]) / width) for index, width in placed) for row in rows]
    return {
        "size": size,
        "parts": parts,
        "tight": [index for index, width in placed if width < columns[index].floors[2]],
        "screen": [_on_screen(column, number) for column, number in zip(columns, numeric, strict=True)],
        "split": size * sum(1.1 * count + 0.45 for count in lines) > (_PAGE_HEIGHT if whole else _SHORT_HEIGHT),
        "split_rows": size * max(lines) > _SHORT_HEIGHT,
    }


def _measure(cells: Sequence[str], numeric: bool) -> _Column:
    header, body = cells[0], set(cells[1:])
    header_word, body_word = _BOLD * _widest_word(header), max(1.0, *map(_widest_word, body))
    word = max(header_word, body_word)
    cell = max(word, *map(_width, body))
    whole = cell if cell <= _SHORT else max(word, _LONG_WORD)
    least = max(min(header_word, _LONG_WORD), min(body_word, _SHORT) if numeric else min(cell, _LONG_WORD))
    return _Column(max(cell, _BOLD * _width(header)), (whole, whole if numeric else word, word, least))


def _on_screen(column: _Column, numeric: bool) -> dict[str, Any]:
    """A browser sets the widths itself. It needs a least one, and to know what it may break and what to keep whole."""
    long_words, short = column.floors[2] > _SHORT, column.floors[1] <= _SHORT
    classes = ["n"] * numeric + ["long"] * long_words + ["whole"] * (numeric and short)
    return {"least": round(min(column.floors[0], _LONG_WORD), 1), "class": " ".join(classes)}


def _cut(floors: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part. Every part repeats the first column."""
    parts = [[0]]
    for index in range(1, len(floors)):
        if sum(floors[other] + _GUTTER for other in parts[-1]) + floors[index] > room:
            parts.append([0])
        parts[-1].append(index)
    return parts


def _spread(part: list[int], columns: Sequence[_Column], floors: Sequence[float], room: float) -> dict[str, Any]:
    """Each column has its floor and a share of the rest by its need. Room that none needs goes between them."""
    spare = room - _GUTTER * (len(part) - 1) - sum(floors[index] for index in part)
    needs = [max(0, min(columns[index].widest, _PARAGRAPH) - floors[index]) for index in part]
    met = min(1, spare / sum(needs)) if any(needs) else 0
    unneeded = spare - met * sum(needs)
    gap = min(unneeded / len(part), _MOST_GAP)
    extra = (unneeded - gap * (len(part) - 1)) / len(part)
    widths = [floors[index] + met * need + extra for index, need in zip(part, needs, strict=True)]
    return {"columns": part, "widths": widths, "gutter": _GUTTER + gap}


def _widest_word(text: str) -> float:
    return max(map(_width, text.split(" ")))


def _width(text: str) -> float:
    return _MARGIN * sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MW@—…→←":
        return 1.0
    for group, width in (
        (" .,:;'!|il", 0.26),
        ("fjrtI()[]-/", 0.34),
        ("0123456789acesz_", 0.46),
        ("mw", 0.78),
        ("+−±<>=×", 0.56),
        ("%", 0.66),
    ):
        if character in group:
            return width
    return 0.53 if character.islower() else 0.68
