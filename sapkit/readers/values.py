"""From a column as it was written to labels, numbers, outcomes or times. Only distinct values are looked at."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.errors import InputError
from sapkit.readers.sheet import ESCAPED

_PASS = "true t yes y 1 pass passed success succeeded successful ok correct c solved resolved ✓ ✔ ✅"
_FAIL = "false f no n 0 fail failed failure unsuccessful incorrect wrong i unsolved unresolved ✗ ✘ ❌"
_TRUTH = dict.fromkeys(_PASS.split(), True) | dict.fromkeys(_FAIL.split(), False)
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "–", "—")
"""How a missing measurement is written. As labels, these are all text."""


class BadValueError(InputError):
    """A value that cannot be read, at a position in its column. The caller knows the file and the column."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


class Distinct:
    """A column as its distinct texts, trimmed, and each row's index among them."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        encoded = as_text(column).dictionary_encode().combine_chunks()
        self.codes = encoded.indices.to_numpy()
        self.written = encoded.dictionary
        self.texts = pc.utf8_trim_whitespace(self.written)
        if pc.any(pc.starts_with(self.texts, "'")).as_py():
            self.texts = pc.replace_substring_regex(self.texts, ESCAPED, r"\1")

    def refuse(self, bad: Iterable[bool], problem: str) -> None:
        """Raise at the first row whose text is marked as bad, if there is one."""
        marked = np.asarray(bad, dtype=bool)
        if marked.any():
            self.fail(int(marked.argmax()), problem)

    def fail(self, code: int, problem: str) -> NoReturn:
        raise BadValueError(int((self.codes == code).argmax()), f"{self.texts[code].as_py()[:80]!r} {problem}")

    @property
    def missing(self) -> np.ndarray:
        return np.asarray(pc.is_in(pc.utf8_lower(self.texts), pa.array(MISSING)))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, with null as blank and 3.0 as 3."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    text = column.cast(pa.string())
    if pa.types.is_decimal(column.type):
        text = pc.replace_substring_regex(text, r"\.0+$", "")
    return text.fill_null("") if text.null_count else text


def truth(text: str) -> bool | None:
    """What the usual words for pass and fail mean, in any case. None if the text is neither."""
    word = unicodedata.normalize("NFKC", text).strip().casefold().removesuffix("\ufe0f")
    return _TRUTH.get(re.sub(r"^([01])[.,]0*$", r"\1", word))


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING)


def plain_number(value: object) -> float | None:
    """A value in JSON as a number, if it is one or is the text of one."""
    if isinstance(value, float | bool):
        return float(value)
    text = str(value) if isinstance(value, int | str) else ""  # as text, too large an integer is infinite
    return float(text) if re.fullmatch(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*", text) else None


def visibly(label: str) -> str:
    """A label without its case, and without what is hard to see: width, terminal colours and control characters."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", label)).casefold()


def loosely(label: str) -> str:
    """A label without what a slip changes, which includes punctuation at its ends."""
    return visibly(label).strip(",;:'\" ").rstrip(".")


def labels(column: pa.ChunkedArray, *, seeds: bool = False) -> pd.Categorical:
    """Text, with its categories in order of first appearance."""
    distinct = Distinct(column)
    texts = distinct.texts
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        form: Literal["NFKC", "NFC"] = "NFKC" if seeds else "NFC"  # a seed in full-width digits is that seed
        texts = pa.array([unicodedata.normalize(form, text) for text in texts.to_pylist()], pa.string())
    if seeds:
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0{1,2}$|^(-?\d+)\.0+$", r"\1\2")
    codes = distinct.codes
    if not texts.equals(distinct.written):
        merged = texts.dictionary_encode()
        texts, codes = merged.dictionary, merged.indices.to_numpy()[codes]
    return pd.Categorical.from_codes(codes, pd.Index(texts.to_pandas(), dtype="str"), validate=False)


def outcomes(column: pa.ChunkedArray) -> np.ndarray:
    """1 for a pass, 0 for a fail and NaN for a blank."""
    distinct = Distinct(column)
    values = np.full(len(distinct.texts), np.nan)
    for code in np.flatnonzero(~distinct.missing).tolist():
        value = truth(distinct.texts[code].as_py())
        if value is None:
            distinct.fail(
                code,
                "is neither a pass nor a fail. Write true or false, 1 or 0, pass or fail, or leave it blank. "
                "Partial credit needs `kind: continuous`.",
            )
        values[code] = value
    return values.take(distinct.codes)


def times(column: pa.ChunkedArray) -> pd.DatetimeIndex:
    """Instants in UTC, from ISO 8601 or from Unix seconds or milliseconds. A time with no zone is taken as UTC."""
    distinct = Distinct(column)
    texts = distinct.texts.to_pandas()
    dated = texts.str.match(r"\d{4}[-/]?\d\d[-/]?\d\d([T ]|$)")
    instants = pd.to_datetime(texts.where(dated), utc=True, format="ISO8601", errors="coerce").dt.as_unit("us")
    for digits, microseconds in ((10, 1e6), (13, 1e3)):
        epoch = texts.str.fullmatch(rf"\d{{{digits}}}(\.\d+)?")
        instants[epoch] = pd.to_datetime((texts[epoch].astype(float) * microseconds).round(), unit="us", utc=True)
    distinct.refuse(instants.isna() & ~distinct.missing, "is not a time. Write it as 2025-03-21T18:23:44Z.")
    return pd.DatetimeIndex(instants).take(distinct.codes)


def zoneless(column: pa.ChunkedArray) -> np.ndarray:
    """Which of the times that `times` reads were written as a date, or a date and a time of day, with no zone."""
    distinct = Distinct(column)
    local = pc.match_substring_regex(distinct.texts, r"^\d{4}[-/]?\d\d[-/]?\d\d([T ][\d:.,]*)?$")
    return np.asarray(local)[distinct.codes]
