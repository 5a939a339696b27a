"""CSV that a spreadsheet shows as written, and that reads back to the same values."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.readers.formats import to_column
from sapkit.readers.values import as_text


def csv_text(frame: pd.DataFrame) -> str:
    """The frame without its index. Floats are exact, and a missing value is blank.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which the readers take off again.
    """
    header = _escaped(pa.array(map(str, frame.columns), pa.string()))
    rows = pc.binary_join_element_wise(*(_fields(values) for _, values in frame.items()), ",") if frame.size else None
    return "\n".join([",".join(header.to_pylist()), *(rows.to_pylist() if rows else ()), ""])


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    Path(path).write_text(csv_text(frame), encoding="utf-8", newline="")


def _fields(values: pd.Series) -> pa.ChunkedArray:
    texts = as_text(to_column(values))
    if values.dtype.kind in "biufM":
        return texts
    encoded = texts.dictionary_encode().combine_chunks()
    return _escaped(encoded.dictionary).take(encoded.indices)


def _escaped(texts: pa.Array) -> pa.Array:
    safe = pc.replace_substring_regex(texts, r"^(\s*)('*[=+\-@])", r"'\1\2")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(safe, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(safe, r'[",;|\t\r\n]'), quoted, safe)
