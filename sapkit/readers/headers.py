"""Finding a table's header among titles, and naming the columns under grouped headers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from statistics import median_low

from sapkit.errors import InputError
from sapkit.readers.sheet import fold
from sapkit.readers.values import MISSING, truth

Rows = Sequence[Sequence[str]]

HEAD = 100
"""The header must be within this many rows."""
SEARCHED = 1000
"""A header that is too far down is looked for in this many rows, so that the message can say so."""


def named(row: Sequence[str], names: Collection[str]) -> int:
    """How many of the names a row holds. One alone may be chance, and does not count."""
    hits = len({fold(cell) for cell in row} & {fold(name) for name in names})
    return hits if hits > 1 else 0


def header_row(rows: Rows, names: Collection[str]) -> int:
    """The row that holds most of the names, or else the first that is as full as the table. Titles are shorter."""
    filled = [[index for index, cell in enumerate(row) if cell.strip()] for row in rows]
    comments = [bool(row) and row[0].startswith("# ") for row in rows]
    wide = [cells for cells, comment in zip(filled, comments, strict=True) if len(cells) > 1 and not comment] or filled
    width, left = median_low(map(len, wide)), median_low(cells[0] if cells else 0 for cells in wide)

    def rank(index: int) -> tuple[int, bool]:
        cells = filled[index]
        corner = len(cells) > 0 and cells[0] > left  # the header over row names is often blank
        return named(rows[index], names), not comments[index] and len(cells) + corner >= max(width, 1)

    return max(range(len(rows)), key=rank)


def refuse_late_header(file: object, rows: Rows, names: Collection[str]) -> None:
    """Refuse a table that starts below the limit: a later row has the names, or no earlier one is nearly as wide."""
    index = header_row(rows, names)
    widths = [0 if row and row[0].startswith("# ") else sum(map(bool, row)) for row in rows[: index + 1]]
    if index >= HEAD and (named(rows[index], names) or (widths[-1] > 1 and max(widths[:HEAD]) <= min(2, widths[-1]))):
        raise InputError(
            f"{file}, row {index + 1}: the header must be within the first {HEAD} rows. Delete some rows above it."
        )


def column_names(rows: Rows, index: int) -> tuple[list[str], int]:
    """The columns' names, given the header's row, and the last row that the header takes up.

    A header that is repeated gets its group's title in front, as in `new accuracy`. The titles are in the row above,
    each at the start of its group. Where the titles themselves were taken for the header, the names are below them.
    """
    header = list(rows[index])
    if index and _repeats(header) and (names := _grouped(rows[index - 1], header)):
        return _with_row_names(rows, names, index)
    if index + 2 < len(rows) and _is_subheader(rows, index + 1) and (names := _grouped(header, rows[index + 1])):
        return _with_row_names(rows, names, index + 1)
    return header, index


def _is_subheader(rows: Rows, index: int) -> bool:
    """Whether a row repeats names, under titles that span them, and holds no result and no later row's value."""
    titles, row = rows[index - 1], rows[index]
    repeated = _repeats(row)
    spanned = _repeats(titles) | {""}
    under_titles = any(
        fold(title) in spanned and fold(cell) in repeated for title, cell in zip(titles, row, strict=False)
    )
    if not under_titles or any(
        truth(cell) is not None or re.fullmatch(r"[-+$]?[\d.,]+%?", cell.strip()) for cell in row
    ):
        return False
    return repeated.isdisjoint({*MISSING, *(fold(cell) for later in rows[index + 1 : HEAD] for cell in later)})


def _repeats(row: Sequence[str]) -> set[str]:
    return {name for name, count in Counter(map(fold, row)).items() if name and count > 1}


def _grouped(titles: Sequence[str], headers: Sequence[str]) -> list[str] | None:
    """None unless the titles tell the repeated headers apart."""
    titles = [*map(str.strip, titles), *[""] * len(headers)][: len(headers)]
    groups, repeated = list(accumulate(titles, lambda earlier, title: str(title or earlier))), _repeats(headers)
    names = [
        f"{group} {header.strip()}".strip() if fold(header) in repeated else header or title
        for title, group, header in zip(titles, groups, headers, strict=True)
    ]
    return None if _repeats(names) else names


def _with_row_names(rows: Rows, names: list[str], index: int) -> tuple[list[str], int]:
    """pandas puts the names of its index in a row of their own, under grouped headers."""
    below = rows[index + 1] if index + 1 < len(rows) else ()
    count = sum(map(bool, below))
    if (
        0 < count < len(names) - 1
        and all(below[:count])
        and len(below) == len(names)
        and not any(map(str.isdigit, below))
    ):
        return [*below[:count], *names[count:]], index + 1
    return names, index
