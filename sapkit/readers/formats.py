"""From a DataFrame, or a file of any kind, to sheets."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.errors import InputError
from sapkit.readers.delimited import read_delimited
from sapkit.readers.files import PARQUET, WORKBOOKS, parse_json, read_bytes
from sapkit.readers.harness import harbor, helm, inspect_ai, lighteval, lm_eval, promptfoo, swebench
from sapkit.readers.harness.combining import combine
from sapkit.readers.harness.logs import Log
from sapkit.readers.nested import from_nested
from sapkit.readers.records import from_json, from_records
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, check_size, column_of
from sapkit.readers.table import FAULT
from sapkit.readers.values import as_text
from sapkit.readers.workbook import read_workbook

_HARNESSES = (inspect_ai, harbor, lm_eval, swebench, promptfoo, helm, lighteval)
"""Each has `fits(value)` for a file's JSON, and `read(path, value, request)`."""


def read_sheets(files: Sequence[Path], request: Request) -> Iterator[Sheet]:
    """Tables one at a time, as they are asked for, and then the logs of harnesses, which are read together."""
    logs: list[Log] = []
    imported: dict[str, str] = {}
    tables = 0
    for path in files:
        for found in _read_file(path, request, alone=len(files) == 1):
            if isinstance(found, Log):
                logs.append(found)
                continue
            if {FAULT, "run"} <= set(found.headers):
                runs = as_text(found.table.column(found.headers.index("run"))).unique().to_pylist()
                imported |= dict.fromkeys(runs, found.name)
            tables += 1
            yield found
    if not (tables or logs):
        raise InputError(
            f"{files[0]}: it holds only totals. Name the folder that also has the samples or details of the runs, "
            "which lm-eval writes under --log_samples and lighteval under --save-details."
        )
    for log in (log for log in logs if log.name in imported):
        raise InputError(f"{log.path} and {imported[log.name]} both hold the run {log.name!r}. Name only one of them.")
    yield from combine(logs, request) if logs else ()


def _read_file(path: Path, request: Request, alone: bool) -> Sequence[Sheet | Log]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return harbor.read_job(path)
    if suffix == ".eval":
        return inspect_ai.read_archive(path, request)
    if suffix in PARQUET or ".parquet" in path.suffixes:
        return _parquet(path)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json(path, request, alone)
    if suffix in WORKBOOKS:
        sheets = read_workbook(path, request)
    else:
        sheets = [read_delimited(path, request.columns, request.layout.encoding)]
    return [log for sheet in sheets for log in promptfoo.read_table(path, sheet)] or sheets


def _json(path: Path, request: Request, alone: bool) -> Sequence[Sheet | Log]:
    data = read_bytes(path)
    lines = {}
    if path.suffix.lower() != ".json" and not data[:100].lstrip().startswith(b"["):
        lines = {number: line for number, line in enumerate(data.splitlines(), 1) if line.strip()}
    value: Any = [parse_json(line, path, number) for number, line in lines.items()] or parse_json(data, path)
    if harness := next((harness for harness in _HARNESSES if harness.fits(value)), None):
        return harness.read(path, value, request)
    if lines:
        return [from_records(path, value, "line", list(lines))]
    if request.columns and not request.layout.nesting:
        with suppress(InputError):  # what is no table may be nested
            sheet = from_json(path, value)
            if request.layout.wide or all(sheet.find(name) is not None for name in request.measures):
                return [sheet]
    return [from_nested(path, value, request, alone) or from_json(path, value)]


def _parquet(path: Path) -> Sequence[Sheet | Log]:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            if lighteval.is_details(file.schema_arrow):
                return lighteval.read_details(path, file)
            check_size(str(path), file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a sound Parquet file ({error}). Save or copy it again.") from None
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = {name: _plain(column) for name, column in zip(table.column_names, table.columns, strict=True)}
    columns = {name: pa.repeat(value, table.num_rows) for name, value in _partitions(path).items()} | columns
    flat = {
        name: column
        for name, column in columns.items()
        if not pa.types.is_nested(column.type) and "binary" not in str(column.type)
    }
    return [Sheet(path, pa.table(flat), np.arange(1, table.num_rows + 1))]


def _partitions(path: Path) -> dict[str, str]:
    """A partitioned table keeps some columns in its folders' names, as in `arm=new/seed=1`."""
    folders = takewhile(bool, (re.fullmatch(r"(\w+)=(.*)", folder.name) for folder in path.absolute().parents))
    return {part[1]: unquote(part[2]).replace("__HIVE_DEFAULT_PARTITION__", "") for part in folders if part}


def from_frame(frame: pd.DataFrame) -> Sheet:
    """A named index counts as columns. Rows are numbered by position, from 0."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [*frame.items(), *((name, frame.index.get_level_values(name).to_series()) for name in levels)]
    table = pa.table([to_column(values) for _, values in columns], names=[str(name) for name, _ in columns])
    return Sheet(None, table, np.arange(len(frame)), "position")


def to_column(values: pd.Series) -> pa.ChunkedArray:
    """A Series in Arrow's form. What is neither a number, a boolean nor a time becomes text."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return to_column(values.cat.categories.to_series()).take(
            pa.array(values.cat.codes, mask=values.isna().to_numpy())
        )
    if values.dtype.kind in "biufM" or isinstance(values.dtype, pd.StringDtype):
        return _plain(pa.table([pa.array(values, from_pandas=True)], names=[""]).column(0))
    return pa.chunked_array([column_of(values.astype(object).where(values.notna(), None).tolist())])


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """One type for all the ways that Arrow holds text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if str(column.type) in ("large_string", "string_view", "binary", "large_binary"):
        with suppress(pa.ArrowInvalid):  # bytes that are no text
            return column.cast(pa.string())
    return column
