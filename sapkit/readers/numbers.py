"""Numbers as people write them, with the decimal mark settled by evidence and never by a guess."""

import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.readers.sheet import Sheet
from sapkit.readers.values import Distinct, truth

_SAMPLE = 1000
_GROUPING = {".": ",", ",": "."}
_STYLES = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"
    for mark, group in _GROUPING.items()
}
_SIGNS = "%$€£¥"
_DOUBTFUL = {",": "", ";": ",."}
"""By separator, the marks that need evidence. Files with semicolons come from where 1.234 is often a thousand."""


def decimal_mark(sheet: Sheet) -> str | None:
    """The mark that the file's first numbers prove, if they agree on one: `0,5` proves a comma, and `1,234` nothing."""
    proved = set()
    for column in sheet.table.slice(0, _SAMPLE).columns:
        if pa.types.is_string(column.type):
            point, comma = _fits(pc.utf8_trim(column, f" {_SIGNS}")).values()
            if (point | comma).mean() > 0.5:
                proved |= {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}
    return proved.pop() if len(proved) == 1 else None


def unit_sign(column: pa.ChunkedArray, values: np.ndarray) -> str | None:
    """The per cent or currency sign that a column's numbers were written with, or a blank. None if it has no number."""
    given = ~np.isnan(values)
    if not given.any():
        return None
    first = unicodedata.normalize("NFKC", str(column[int(given.argmax())].as_py()))
    return next((sign for sign in _SIGNS if sign in first), "")


def rough_numbers(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """For judging rows before they are typed: each value, or NaN, and the most that rounding may have moved it."""
    distinct = Distinct(column)
    texts = pc.replace_substring_regex(pc.utf8_trim(distinct.texts, f" {_SIGNS}"), r"^(-?\d+),(\d+)$", r"\1.\2")
    numeric = pc.match_substring_regex(texts, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?$")
    values = np.array(pc.if_else(numeric, texts, None).cast(pa.float64()), dtype=float)
    for code in np.flatnonzero(np.isnan(values))[:_SAMPLE].tolist():
        values[code] = np.nan if (outcome := truth(texts[code].as_py())) is None else outcome
    decimals = np.asarray(pc.utf8_length(pc.replace_substring_regex(texts, r"^[^.]*\.?(\d*).*$", r"\1")), dtype=float)
    return values[distinct.codes], (0.5 * 10.0**-decimals)[distinct.codes]


def rough_values(column: pa.ChunkedArray) -> np.ndarray:
    """The values of `rough_numbers`, and sooner if they are all plain."""
    plain = _plain(column)
    return rough_numbers(column)[0] if plain is None else plain


def _plain(column: pa.ChunkedArray) -> np.ndarray | None:
    """The column as floats, if Arrow reads each value that is not blank as a finite one."""
    if pa.types.is_string(column.type) and pc.any(blank := pc.equal(column, "")).as_py():
        column = pc.if_else(blank, None, column)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        values = column.cast(pa.float64(), safe=False).to_numpy()
        return None if np.isinf(values).any() else values
    return None


def numbers(column: pa.ChunkedArray, mark: str | None, separator: str, per_cent: bool = False) -> np.ndarray:
    """Floats, with NaN for a blank. `mark` is the file's decimal mark, for a column that does not show its own."""
    written = pa.types.is_string(column.type)
    if written:
        plain = separator == "," or mark == "." or (mark is None and separator != ";")
    else:
        plain = pa.types.is_float64(column.type) or pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
    if plain and (values := _plain(column)) is not None:
        return values
    distinct = Distinct(column)
    return _spelt(distinct, mark if written else ".", separator, per_cent)[distinct.codes]


def _fits(texts: pa.Array) -> dict[str, np.ndarray]:
    """Which texts are numbers under each decimal mark."""
    return {
        mark: np.asarray(pc.match_substring_regex(texts, style).fill_null(False), dtype=bool)
        for mark, style in _STYLES.items()
    }


def _spelt(distinct: Distinct, mark: str | None, separator: str, per_cent: bool) -> np.ndarray:
    given = ~distinct.missing
    texts = pc.replace_substring(pc.utf8_normalize(distinct.texts, "NFKC"), "−", "-")
    texts, sign = _without_sign(distinct, texts, given)
    fits = _fits(texts)
    if (bad := given & ~fits["."] & ~fits[","]).any():
        outcome = truth(distinct.texts[int(bad.argmax())].as_py()) is not None
        remedy = "Add `kind: binary` to its endpoint." if outcome else "Correct it, or leave it blank if it is missing."
        distinct.refuse(bad, f"is not a number. {remedy}")
    proofs = {each: fits[each] & ~fits[other] for each, other in _GROUPING.items()}
    proved = [each for each, proof in proofs.items() if proof.any()]
    if len(proved) == 2:
        rare, usual = sorted(proofs.values(), key=np.sum)
        other = distinct.texts[int(usual.argmax())].as_py()
        distinct.refuse(rare, f"and {other!r} use different decimal marks. Write the whole column one way.")
    mark = proved[0] if proved else mark
    for doubt in _DOUBTFUL.get(separator, ",") if mark is None else ():
        distinct.refuse(
            pc.match_substring(texts, doubt),
            f"is ambiguous: the {doubt!r} may mark thousands or decimals, and no other number shows which. Give the "
            'decimal mark in the plan, as in `layout: {decimal: "."}`, or to `init` and `import` with --decimal.',
        )
    if mark == "," and not separator:  # the point may be that of a true number, among others stored as text
        distinct.refuse(
            pc.match_substring_regex(texts, r"^[^,]*\.[^,]*$"), "is among decimal commas. Store the column as numbers."
        )
    plain = pc.replace_substring_regex(texts, f"[{_GROUPING[mark or '.']} '’]", "")
    values = np.asarray(pc.if_else(given, pc.replace_substring(plain, ",", "."), None).cast(pa.float64()))
    distinct.refuse(np.isinf(values), "is too large to be a measurement. Correct it, or leave it blank.")
    return values / 100 if sign == "%" and not per_cent else values


def _without_sign(distinct: Distinct, texts: pa.Array, given: np.ndarray) -> tuple[pa.Array, str]:
    """Take off a per cent or currency sign that the whole column carries."""
    for sign in _SIGNS:
        signed = np.asarray(pc.match_substring_regex(texts, rf"^-?[{sign}] ?-?[\d.,]|\d ?[{sign}]$"))
        if signed.any():
            other = distinct.texts[int(signed.argmax())].as_py()
            distinct.refuse(given & ~signed, f"has no {sign}, but {other!r} has. Write the whole column one way.")
            return pc.replace_substring_regex(texts, f" ?[{sign}] ?", "", max_replacements=1), sign
    return texts, ""
