"""From a DataFrame, or a file of any kind, to sheets."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.errors import InputError
from sapkit.plan.layout import Layout
from sapkit.readers.delimited import read_delimited
from sapkit.readers.files import WORKBOOKS, parse_json, read_bytes
from sapkit.readers.harness import harbor, inspect_ai, lm_eval, swebench
from sapkit.readers.harness.runs import compatible
from sapkit.readers.records import from_json, from_records
from sapkit.readers.sheet import Sheet, check_size, column_of
from sapkit.readers.workbook import read_workbook


def read_sheets(files: Iterable[Path], names: Collection[str], layout: Layout) -> Iterator[Sheet]:
    """`names` are the headers to expect, if any are known. Files are read one at a time, as they are asked for."""
    return compatible(sheet for path in files for sheet in _sheets(path, names, layout))


def _sheets(path: Path, names: Collection[str], layout: Layout) -> list[Sheet]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return [harbor.read_job(path)]
    if suffix in WORKBOOKS:
        return read_workbook(path, names, layout.sheet)
    if suffix == ".parquet":
        return [_parquet(path)]
    if suffix == ".eval":
        return [inspect_ai.read_archive(path, names)]
    if suffix in (".json", ".jsonl", ".ndjson"):
        return [_json(path, names)]
    return [read_delimited(path, names, layout.encoding)]


def _json(path: Path, names: Collection[str]) -> Sheet:
    data = read_bytes(path)
    if path.suffix.lower() != ".json" and not data[:100].lstrip().startswith(b"["):
        lines = {number: line for number, line in enumerate(data.splitlines(), 1) if line.strip()}
        records = [parse_json(line, path, number) for number, line in lines.items()]
        if records and lm_eval.fits(records[0]):
            return lm_eval.read_samples(path, records, names)
        return from_records(path, records, "line", list(lines))
    value = parse_json(data, path)
    if inspect_ai.fits(value):
        return inspect_ai.read_log(path, value, value.get("samples") or (), names)
    if harbor.fits(value):
        return harbor.read_trials(path, {path: value})
    if lm_eval.is_summary(value):
        raise InputError(
            f"{path}: it holds only totals. Run lm-eval with --log_samples, and keep the samples beside it."
        )
    return swebench.read_report(path, value) if swebench.fits(value) else from_json(path, value)


def _parquet(path: Path) -> Sheet:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            check_size(str(path), file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a sound Parquet file ({error}). Save or copy it again.") from None
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = {name: _plain(column) for name, column in zip(table.column_names, table.columns, strict=True)}
    flat = {
        name: column
        for name, column in columns.items()
        if not pa.types.is_nested(column.type) and "binary" not in str(column.type)
    }
    return Sheet(path, pa.table(flat), np.arange(1, table.num_rows + 1))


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
    textual = pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type)
    return column.cast(pa.string()) if textual else column
