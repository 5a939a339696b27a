"""Two stray quotes in delimited text turn the rows between them into one value. The file is valid, and wrong."""

import re

import numpy as np
import pyarrow.compute as pc

from sapkit.errors import InputError
from sapkit.readers.sheet import Sheet

_NUMBER = re.compile(r"\s*[-+$]?[\d.,]+(e[-+]?\d+)?\s*%?\s*", re.IGNORECASE)


def refuse_stray_quotes(sheet: Sheet) -> None:
    """Refuse a value whose lines, put back between their neighbours, would be rows like the others."""
    width, separator = sheet.table.num_columns, re.escape(sheet.separator)
    field, end = rf"[^{separator}\r\n]*", r"[\r\n]"
    for index, column in enumerate(sheet.table.columns if width > 1 else ()):
        before, after = min(index, 999), min(width - 1 - index, 999)  # the most that a pattern may repeat
        shape = rf"(?s)^({field}{separator}){{{after}}}{field}{end}(.*{end})?({field}{separator}){{{before}}}{field}$"
        for position in np.flatnonzero(pc.match_substring_regex(column, shape))[:1000].tolist():
            row = [other[position].as_py() for other in sheet.table.columns]
            lines = [line for line in sheet.separator.join(row).splitlines() if line.strip()]
            if _are_rows([line.split(sheet.separator) for line in lines], sheet, index):
                raise InputError(
                    f"{sheet.place(position)}, column {sheet.headers[index]!r}: a quote opens at "
                    f"{row[index].splitlines()[0][:30]!r}, and takes in the next {len(lines) - 1:,} lines, which look "
                    'like rows. Remove the quote, or write it as "" inside a quoted value.'
                )


def _are_rows(rows: list[list[str]], sheet: Sheet, quoted: int) -> bool:
    """Whether most lines are as wide as the table, and have numbers or known values where the first has them."""
    if len(rows) < 2 or len(rows[0]) != sheet.table.num_columns:
        return False
    first, *rest = rows

    def is_like(row: list[str]) -> bool:
        others = [index for index in range(len(first)) if index != quoted and first[index] and row[index]]
        numeric = [index for index in others if _NUMBER.fullmatch(first[index])]
        if numeric:
            return all(_NUMBER.fullmatch(row[index]) for index in numeric)
        return any(pc.index(sheet.table.column(index), row[index]).as_py() >= 0 for index in others)

    return 2 * sum(len(row) == len(first) and is_like(row) for row in rest[:100]) > len(rest[:100])
