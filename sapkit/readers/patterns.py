"""Names taken from a file's path or from a wide table's headers, by patterns such as `{arm}_seed{seed}`."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sapkit.errors import InputError, listed
from sapkit.plan.layout import fields_of
from sapkit.readers.numbers import rough_numbers
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet
from sapkit.readers.values import Distinct

Spread = dict[tuple[str, ...], dict[str, int]]
"""For each arm or seed that the headers name, the position of each measurement."""


def match(pattern: str, text: str, gap: str = ".") -> dict[str, str] | None:
    """The names that a text gives to a pattern's fields, in any case, or None if it does not fit."""
    parts = re.split(r"(\{[^{}]+\}|\*)", pattern)
    parts[1::2] = [f"{gap}*" if part == "*" else f"({gap}+)" for part in parts[1::2]]
    parts[::2] = [r"[\s_]".join(map(re.escape, re.split(r"[ _]", part))) for part in parts[::2]]
    found = re.fullmatch("".join(parts), unicodedata.normalize("NFC", text), re.IGNORECASE)
    return dict(zip(fields_of(pattern), map(str.strip, found.groups()), strict=True)) if found else None


def from_path(pattern: str, path: Path) -> dict[str, str]:
    """The names in the end of a file's path."""
    end = "/".join(path.absolute().parts[-pattern.count("/") - 1 :])
    names = match(pattern, end, "[^/]")
    if names is None:
        raise InputError(f"{path}: {end!r} does not fit layout.file_name, {pattern!r}. Change one of them.")
    return names


def from_tab(patterns: Sequence[str], tab: str) -> dict[str, str]:
    """The names in a sheet's name, by the first pattern that it fits."""
    return next((names for pattern in patterns if (names := match(pattern, tab)) is not None), {})


def from_headers(sheet: Sheet, request: Request, taken: Collection[int]) -> tuple[Spread, list[str]]:
    """The wide columns, and the headers that nothing uses. A seed ends in a digit, so `mean` is not one."""
    layout, arm, seed = request.layout, request.column_for("arm"), request.column_for("seed")
    spread: Spread = {}
    unused = []
    patterns = sorted(layout.wide.items(), key=lambda item: -len(item[1]))  # `{arm} cost` before `{arm}`
    skipped = {*taken, *map(sheet.find, layout.skip)}
    for index, header in enumerate(sheet.headers):
        if index in skipped or not header:
            continue
        for measure, pattern in patterns:
            names = match(pattern, header)
            if names and arm in names and request.arms:
                names[arm] = _planned_spelling(names[arm], request.arms)
                if names[arm] not in request.arms and _holds_remarks(sheet.table.column(index)):
                    continue
            if names and names.get(seed, "0")[-1:].isdigit():
                if (
                    spread.setdefault(tuple(map(names.__getitem__, layout.across)), {}).setdefault(measure, index)
                    < index
                ):
                    raise InputError(f"{sheet.name}: {header!r} (column {index + 1}) repeats a header. Rename one.")
                break
        else:
            unused.append(header)
    for measure, pattern in patterns:
        if not any(measure in measures for measures in spread.values()):
            raise InputError(
                f"{sheet.name}: no header fits layout.wide.{measure}, {pattern!r}. "
                f"The headers are {listed(sheet.headers)}."
            )
    return spread, unused


def _planned_spelling(name: str, arms: Sequence[str]) -> str:
    """An arm's header, like any other, matches whatever its case."""
    alike = [arm for arm in arms if arm.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def _holds_remarks(column: pa.ChunkedArray) -> bool:
    """Whether a column has words, and no number, pass or fail."""
    return not Distinct(column).missing.all() and bool(np.isnan(rough_numbers(column)[0]).all())
