"""One file's rows as they were written, and how its columns are found."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from sapkit.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_VALUES = 500_000_000
ESCAPED = r"^'('*[=+\-@])"
"""Text with the apostrophe that keeps a spreadsheet from running it as a formula."""


@dataclass(frozen=True)
class Sheet:
    """Untyped columns under the file's own headers, which may be blank or repeated."""

    path: Path | None
    """None for a DataFrame."""
    table: pa.Table
    rows: np.ndarray
    """Each row's number, as the file's user would count it."""
    noun: str = "row"
    separator: str = ""
    """What divided the fields, if the file was delimited text."""
    harness: str = ""
    """The harness that wrote the file, if one did."""
    tab: str = ""
    """Which of a workbook's sheets it is, if there are several."""
    notes: tuple[str, ...] = ()
    """What was set aside or assumed, each as the rest of a sentence that starts with the file's name."""
    study_notes: tuple[str, ...] = ()
    """Whole sentences, about all the files together."""
    alerts: tuple[str, ...] = ()
    absent: Mapping[str, str] = field(default_factory=dict)
    """For a column that one might expect and the file lacks, why, and what to do."""
    nesting: tuple[str, ...] = ()
    """The columns that came from the keys of nested JSON."""
    headline: str = ""
    """The harness's name for the score that it leads with."""

    def __post_init__(self) -> None:
        check_size(self.name, self.table.num_rows, self.table.num_columns)

    @property
    def name(self) -> str:
        return f"{self.path or 'the DataFrame'}" + f", sheet {self.tab!r}" * bool(self.tab)

    @cached_property
    def headers(self) -> list[str]:
        return [re.sub(ESCAPED, r"\1", header.strip()) for header in self.table.column_names]

    @cached_property
    def _by_fold(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, header in enumerate(self.headers):
            found.setdefault(fold(header), []).append(index)
        return found

    def find(self, name: str) -> int | None:
        """The position of a column, whatever its case and spacing. `#N` is the N-th column."""
        found = self._by_fold.get(fold(name), [])
        if not found and re.fullmatch(r"#[1-9]\d{0,5}", name) and int(name[1:]) <= len(self.headers):
            return int(name[1:]) - 1
        found = [index for index in found if self.headers[index].casefold() == name.casefold()] or found
        if len(found) > 1:
            first, second = (f"{self.headers[index]!r} (column {index + 1})" for index in found[:2])
            raise InputError(f"{self.name}: both {first} and {second} could be the column {name!r}. Rename one.")
        return found[0] if found else None

    def place(self, position: int) -> str:
        return f"{self.name}, {self.noun} {self.rows[position]}"

    def without(self, dropped: np.ndarray) -> "Sheet":
        if not dropped.any():
            return self
        return replace(self, table=self.table.filter(~dropped), rows=self.rows[~dropped])


def check_size(name: str, rows: int, columns: int = 0) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values"),
    ):
        if count > limit:
            raise InputError(f"{name}: there are {count:,} {noun}, and the limit is {limit:,}. Split the study.")


def column_of(values: Sequence[object]) -> pa.Array:
    """Python's values as a column: numbers or booleans if they all are, and otherwise text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}, {int}, {float}, {int, float}):
        with suppress(OverflowError, ValueError):  # an id too long for 64 bits, or half of a character
            return pa.array(values)
    return pa.array([None if value is None else text_of(value) for value in values], pa.string())


def text_of(value: object) -> str:
    """A value as text that UTF-8 can hold, with 3.0 as 3."""
    return str(value).removesuffix(".0" * isinstance(value, float)).encode(errors="backslashreplace").decode()


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A header without its case and spacing: `Input Tokens` and `input_tokens` are one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())
