"""Tables held in JSON: a list of records, a mapping of columns, or one record for the whole file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sapkit.errors import InputError, listed
from sapkit.readers.sheet import Sheet, check_size, column_of, text_of

MAX_DEPTH = 20
_NESTED = "If its keys are names, say of what under `layout.nesting`. Otherwise save the table on its own."


def from_json(path: Path, value: Any) -> Sheet:
    """Values beside a list of records, such as the model's name, go to each of them."""
    if isinstance(value, dict):
        lists = [key for key, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
        if len(lists) > 1:
            raise InputError(f"{path}: each of {listed(lists)} could be the table. {_NESTED}")
        if lists:
            shared = {key: part for key, part in value.items() if key != lists[0]}
            value = [shared | record if isinstance(record, dict) else record for record in value[lists[0]]]
        else:
            value = _transposed(path, value)
    if not isinstance(value, list):
        raise InputError(f"{path}: {value!r:.40} is not a table. Write a list with an object for each run.")
    return from_records(path, value)


def _transposed(path: Path, value: dict[str, Any]) -> list[dict[str, Any]]:
    """The records in a mapping of columns, as pandas writes one; any other mapping is a single record."""
    parts = list(value.values())
    if parts and all(isinstance(part, dict) and all(map(str.isdigit, part)) for part in parts):
        return [{name: part.get(row) for name, part in value.items()} for row in parts[0]]
    if not (parts and all(isinstance(part, list) for part in parts)):
        return [value]
    split = value.keys() - {"index"} == {"columns", "data"}
    try:
        names, rows = (value["columns"], value["data"]) if split else (value, zip(*parts, strict=True))
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    except (TypeError, ValueError):
        raise InputError(f"{path}: its lists differ in length, so they are not a table. {_NESTED}") from None


def from_records(path: Path, records: Sequence[Any], noun: str = "record", numbers: Sequence[int] = ()) -> Sheet:
    """A column for each key. A nested key is dotted, as in `usage.input_tokens`."""
    columns: dict[str, list[Any]] = {}
    numbers = numbers or range(1, len(records) + 1)
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(
                f"{path}, {noun} {numbers[index]}: {record!r:.40} is not an object. Write one for each run."
            )
        for name, value in _flattened(record, "", path):
            if name not in columns:
                check_size(str(path), len(records), len(columns) + 1)
                columns[name] = [None] * len(records)
            columns[name][index] = value
    return Sheet(
        path, pa.table({text_of(name): column_of(values) for name, values in columns.items()}), np.array(numbers), noun
    )


def _flattened(record: dict[str, Any], prefix: str, path: Path, depth: int = 1) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        raise InputError(f"{path}: records may be nested {MAX_DEPTH} deep, and {prefix[:60]!r} is deeper. Flatten it.")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.", path, depth + 1)
        else:
            yield prefix + key, "[a list]" if isinstance(value, list) else value
