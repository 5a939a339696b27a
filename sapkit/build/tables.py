"""Fit a table to the printed page: its type size, its columns' widths, and where it must be cut into parts.

Widths are estimated in ems from the classes of the characters, on the generous side.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

from sapkit.present.style import WIDTH

_PAGE = WIDTH * 72
_GUTTER = 1.0
_SCREEN = 1.2  # how much wider a screen's sans-serif is than the page's serif
_SHORT = 15.0  # a column of numbers or names no wider than this is not wrapped while there is room
_LONG_WORD = 8.0  # a word wider than this is broken before the table is cut
_PARAGRAPH = 45.0  # beyond this, more text earns a column no more room


@dataclass(frozen=True)
class _Column:
    widest: float
    """The widest cell, on one line."""
    floors: tuple[float, float, float]
    """The least width that keeps short cells whole, that keeps words whole, and that keeps short words whole."""


def fit(rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> dict[str, Any]:
    """The layout of a table whose first row is its header, as report.typ reads it."""
    columns = [_measure(cells, number) for cells, number in zip(zip(*rows, strict=True), numeric, strict=True)]
    for size, level in ((9, 0), (9, 1), (8, 1), (8, 2)):
        floors = [column.floors[level] for column in columns]
        if sum(floors) + _GUTTER * (len(floors) - 1) <= _PAGE / size:
            break
    parts = [(part, _widths(part, columns, floors, _PAGE / size)) for part in _cut(floors, _PAGE / size)]
    placed = [pair for part, widths in parts for pair in zip(part, widths, strict=True)]
    lines = [max(ceil(_width(row[index]) / width) for index, width in placed) for row in rows]
    return {
        "size": size,
        "gutter": _GUTTER,
        "parts": [{"columns": part, "widths": [round(width, 2) for width in widths]} for part, widths in parts],
        "tight": [index for index, width in placed if width < columns[index].floors[1]],
        "least": [round(_SCREEN * min(column.floors[0], _SHORT), 1) for column in columns],
        "lines": sum(lines),
        "tallest": max(lines),
    }


def _measure(cells: Sequence[str], numeric: bool) -> _Column:
    header, body = cells[0], set(cells[1:])
    bold = 1.1
    word = max(1.0, bold * _widest_word(header), *map(_widest_word, body))
    cell = max(word, *map(_width, body))
    whole = cell if cell <= _SHORT else max(word, _LONG_WORD)
    return _Column(max(cell, bold * _width(header)), (whole, word, min(word, _SHORT if numeric else _LONG_WORD)))


def _cut(floors: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part. Every part repeats the first column."""
    parts = [[0]]
    for index in range(1, len(floors)):
        if sum(floors[other] + _GUTTER for other in parts[-1]) + floors[index] > room:
            parts.append([0])
        parts[-1].append(index)
    return parts


def _widths(part: Sequence[int], columns: Sequence[_Column], floors: Sequence[float], room: float) -> list[float]:
    """Each column has its floor and a share of the rest by its need. Room that none needs is shared equally."""
    spare = room - _GUTTER * (len(part) - 1) - sum(floors[index] for index in part)
    needs = [max(0, min(columns[index].widest, _PARAGRAPH) - floors[index]) for index in part]
    met = min(1, spare / sum(needs)) if any(needs) else 0
    extra = (spare - met * sum(needs)) / len(part)
    return [floors[index] + met * need + extra for index, need in zip(part, needs, strict=True)]


def _widest_word(text: str) -> float:
    return max(map(_width, text.split(" ")))


def _width(text: str) -> float:
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MW%@—…→←":
        return 1.0
    for group, width in ((" .,:;'!|", 0.25), ("fijlrtI()[]-/", 0.34), ("0123456789acesz", 0.47), ("mw", 0.8)):
        if character in group:
            return width
    return 0.53 if character.islower() else 0.68
