"""Rows that are not runs: empty rows, totals and means, footnotes, and a header that comes again."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.data.sheet import Sheet
from sapkit.data.values import as_text

_WORD = (
    r"(sub|grand )?totals?|sum|summary|overall|all|count|mean|average|avg|median|min(imum)?|max(imum)?|range|"
    r"variance|var|s\.?d|s\.?e\.?m?|std|st(d|andard)?[ ._]*(dev(iation)?|err(or)?)|\d\d%( ci)?"
)
_SUMMARY = rf"(?i)^\W*((macro|micro|weighted|overall)[ _-])?({_WORD})( rank| score| of all .*| ?[(±].*)?\W*$"


def is_summary_word(text: str) -> bool:
    return bool(_summary_words(pa.array([text]))[0])


def _summary_words(texts: pa.Array) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, _SUMMARY), dtype=bool)


def set_aside_note(noun: str, rows: Sequence[tuple[int, str]]) -> str:
    shown = ", ".join(f"{number} ({text[:40]!r})" for number, text in rows[:8])
    more = f" and {len(rows) - 8:,} more" if len(rows) > 8 else ""
    what = f"{noun}s {shown}{more} were" if len(rows) > 1 else f"{noun} {shown} was"
    return f"{what} set aside as a summary or remark, and not counted as a run."


def not_runs(
    sheet: Sheet, keys: Mapping[str, pd.Categorical], roles: Mapping[str, str], keep: Collection[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Which rows to drop, and a note on those that are not empty.

    `keys` are the columns that identify a row, and `roles` says which is the arm, a task or the seed. A word such as
    `mean` marks a summary if it stands for the seed, or if another key is blank. In a table with no seed, it also does
    if it stands for the task and closes its arm's rows. Anywhere else, or if listed in `keep`, it is a name.
    """
    blank, word, echo = {}, {}, {}
    for name, key in keys.items():
        texts = key.categories
        blank[name] = (texts == "")[key.codes]
        word[name] = (_summary_words(pa.array(texts, pa.string())) & ~texts.isin(keep))[key.codes]
        echo[name] = (texts == sheet.headers[sheet.find(name) or 0])[key.codes]
    nameless, gap = _every(blank), _any(blank)
    summary = _any(word) & gap | _every(echo) | _any(word) & _every(word) & (len(keys) > 1)
    for name in (name for name in keys if roles[name] == "seed"):
        summary |= word[name]
    tasks = {name: word[name] for name in keys if roles[name] == "task"}
    if tasks and "seed" not in roles.values() and (doubtful := _any(tasks) & ~summary).any():
        arms = next((key.codes for name, key in keys.items() if roles[name] == "arm"), np.zeros(len(gap)))
        summary |= doubtful & _closing(~(doubtful | summary | nameless), arms)
    dropped, remarks = summary | nameless, []
    outside = _outside(~(gap | summary))
    suspects = np.flatnonzero(dropped | gap & outside)
    if not suspects.size:
        return dropped, ()
    texts, filled = _first_texts(sheet, suspects)
    labelled = _summary_words(pa.array(texts))
    aside = summary[suspects] | (filled > 0) & np.where(
        nameless[suspects], outside[suspects] | labelled, (filled == 1) & (len(keys) > 1)
    )
    dropped[suspects] = aside | (filled == 0)
    remarks = list(zip(sheet.rows[suspects[aside]], texts[aside], strict=True))
    return dropped, (set_aside_note(sheet.noun, remarks),) if remarks else ()


def _any(masks: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce(list(masks.values()))


def _every(masks: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.logical_and.reduce(list(masks.values()))


def _closing(runs: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows below their group's last run."""
    positions = pd.Series(np.arange(len(runs)))
    return (positions > positions.where(runs).groupby(groups).transform("max")).to_numpy()


def _outside(runs: np.ndarray) -> np.ndarray:
    """The rows above the first run or below the last."""
    return runs.any() & ~(np.logical_or.accumulate(runs) & np.logical_or.accumulate(runs[::-1])[::-1])


def _first_texts(sheet: Sheet, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the text that best names it, and how many of its cells are filled."""
    texts, filled = np.full(len(positions), "", dtype=object), np.zeros(len(positions), dtype=int)
    for column in reversed(sheet.table.take(positions).columns):
        cells = pc.utf8_trim_whitespace(as_text(column))
        given = np.asarray(pc.not_equal(cells, ""))
        better = given & (_summary_words(cells) | ~_summary_words(pa.array(texts, pa.string())))
        texts, filled = np.where(better, np.asarray(cells), texts), filled + given
    return texts, filled
