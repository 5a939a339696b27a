"""CSV and its kin: any usual separator, with titles above the header and remarks below the rows."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from sapkit.errors import InputError
from sapkit.readers.files import read_bytes
from sapkit.readers.headers import HEAD, SEARCHED, column_names, header_row, named, refuse_late_header
from sapkit.readers.quotes import refuse_stray_quotes
from sapkit.readers.sheet import Sheet, check_size
from sapkit.readers.summaries import is_summary_word, set_aside_note

_SEPARATORS = "\t;|,"
_SAMPLE = 1_000_000
_BLOCK = 1 << 24
"""Bytes parsed at a time, and so the longest row."""


class _Header(NamedTuple):
    fit: tuple[int, int, int]
    separator: str
    names: list[str]
    line: int
    padded: bool
    """A space follows each separator."""


def read_delimited(path: Path, names: Collection[str], encoding: str) -> Sheet:
    """Every field as text. `names` are the headers to expect, if any are known."""
    data = _utf8(path, encoding)
    head = list(islice(io.StringIO(data[:_SAMPLE].decode(errors="ignore"), newline=""), SEARCHED))
    if not any(map(str.strip, head)):
        raise InputError(f"{path}: the file is empty. It needs a header and a row for each run.")
    marks = [mark for mark in _SEPARATORS if any(mark in line for line in head)] or [","]
    header = max((_header(head, mark, names) for mark in marks), key=lambda found: found.fit)
    if not header.fit[0] and len(head) > HEAD:
        mark = max(_SEPARATORS, key=lambda mark: (mark == header.separator and header.fit[1] > 1, head[-1].count(mark)))
        refuse_late_header(path, list(csv.reader(head, delimiter=mark)), names)
    separator = header.separator if len(header.names) > 1 else ","
    if header.padded:
        data = data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    data += b"\n" * (not data.endswith((b"\n", b"\r")))
    lines = _line_feeds(data) or data.count(b"\r")
    check_size(str(path), lines, len(header.names))
    sheet = _parse(path, data, header._replace(separator=separator))
    if lines > header.line + len(sheet.rows):  # some value may span lines
        refuse_stray_quotes(sheet)
    return sheet


def _line_feeds(data: bytes) -> int:
    """Several times as fast as `bytes.count`, in pieces that stay in the processor's cache."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // 100_000)
    return sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)


def _utf8(path: Path, encoding: str) -> bytes:
    data = read_bytes(path)
    if encoding == "utf-8" and data.isascii():  # spares two copies of a large file
        return data
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding} text. Save the file as UTF-8, or give its encoding in the "
            "plan, as in `layout: {encoding: cp1252}` or `utf-16`, or to `init` and `import` with --encoding."
        ) from None


def _header(head: list[str], separator: str, names: Collection[str]) -> _Header:
    """The header under one separator, and how well the rows below fit it."""
    csv.field_size_limit(max(csv.field_size_limit(), _SAMPLE))
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    rows, lines = zip(*((row, reader.line_num) for row in islice(reader, HEAD)), strict=True)
    index = header_row(rows, names)
    width = len(rows[index])
    even = sum(len(row) == width > 1 and not row[0].startswith("# ") for row in rows[index:])
    written = head[lines[index] - 1]
    padded = written.count(f"{separator} ") >= width - 1 > 0 and not re.search(f'[{separator}]"', written)
    columns, last = column_names(rows, index)
    return _Header((named(columns, names), even, width), separator, columns, lines[last], padded)


def _parse(path: Path, data: bytes, header: _Header) -> Sheet:
    odd: list[arrow_csv.InvalidRow] = []

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        odd.append(row)
        return "skip" if _is_remark(row.text, header.separator) else "error"

    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                column_names=header.names, skip_rows=header.line, use_threads=False, block_size=_BLOCK
            ),
            arrow_csv.ParseOptions(
                delimiter=header.separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if odd and not _is_remark(odd[-1].text, header.separator):
            raise _ragged(path, odd[-1]) from None
        if "straddl" in str(error):
            raise InputError(
                f"{path}: a row is longer than the limit of {_BLOCK >> 20} MB, or a quote never closes. "
                "Remove the column of long text, or close the quote."
            ) from None
        raise InputError(f"{path}: no table can be read below row {header.line} ({error}). Check the file.") from None
    numbers = np.arange(header.line + 1, header.line + 1 + table.num_rows + len(odd), dtype=np.int32)
    rows = np.delete(numbers, [row.number - header.line - 1 for row in odd]) if odd else numbers
    last = table.column(-1)[-1].as_py() if table.num_rows else ""
    if last.endswith(("\n", "\r")) and not data[-1000:].rstrip().endswith(b'"'):
        raise InputError(f"{path}, row {rows[-1]}: a quote opens at {last[:30]!r} and never closes. Close it.")
    remarks = [(row.number, row.text) for row in odd if row.text.strip(f"{header.separator} \t")]
    notes = (set_aside_note("row", remarks),) if remarks else ()
    return Sheet(path, table, rows, separator=header.separator, notes=notes)


def _is_remark(text: str, separator: str) -> bool:
    """A line of the wrong length that cannot be a run: blank, a comment, a footnote or a summary."""
    first, *rest = text.split(separator)
    alone = not "".join(rest).strip() and not any(mark in first for mark in ",;\t|")
    return "\n" not in text and (alone or first.startswith("# ") or is_summary_word(first))


def _ragged(path: Path, row: arrow_csv.InvalidRow) -> InputError:
    return InputError(
        f"{path}, row {row.number}: there are {row.actual_columns} fields under a header of {row.expected_columns}, in "
        f"{row.text[:80]!r}. Complete the row, and put quotes round any value that holds the separator."
    )
