"""Rows that are not runs: empty rows, totals and means, footnotes, and a header that comes again."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.readers.sheet import Sheet
from sapkit.readers.values import as_text, truth

_WORD = (
    r"(sub|grand )?totals?|sum|summary|overall|all|count|mean|average|avg|median|min(imum)?|max(imum)?|range|"
    r"variance|var|s\.?d|s\.?e\.?m?|std|st(d|andard)?[ ._]*(dev(iation)?|err(or)?)|\d\d%( ci)?"
)
_SUMMARY = (
    rf"(?i)^[*\[(]*((macro|micro|weighted|overall)[ _-])?({_WORD})( rank| score| of all .*| ?[(±].*)?[*\]):.]*$"
    r"|^((note|source)s?:|[*†#]) "
)


def is_summary_word(text: str) -> bool:
    """Whether a text is how a summary row or a footnote starts."""
    return bool(_summary_words(pa.array([text]))[0])


def _summary_words(texts: pa.Array) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, _SUMMARY), dtype=bool)


def set_aside_note(noun: str, rows: Sequence[tuple[int, str]]) -> str:
    return f"{_rows(noun, rows)} set aside as a summary or remark. A real name of that kind goes in layout.keep."


def _rows(noun: str, rows: Sequence[tuple[int, str]]) -> str:
    """A remark may hold anything, and notes are published, so only its first words are shown."""
    shown = ", ".join(f"{number} ({' '.join(text.split()[:2])[:30]!r})" for number, text in rows[:8])
    more = f" and {len(rows) - 8:,} more" if len(rows) > 8 else ""
    return f"{noun}s {shown}{more} were" if len(rows) > 1 else f"{noun} {shown} was"


def not_runs(
    sheet: Sheet,
    keys: Mapping[str, pd.Categorical],
    roles: Mapping[str, str],
    outcomes: Sequence[int],
    keep: Collection[str],
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Which rows to drop, and notes on those that are not empty.

    `keys` are the columns that identify a row, `roles` says which is the arm, a task or the seed, and `outcomes` are
    the positions of the columns of passes and fails. A word such as `mean`, unless it is in `keep`, marks a summary
    if it stands for the seed, or if another key is blank. As a task's name, it does so only in a table with no seed,
    below its arm's other rows, and with no plain pass or fail beside it.
    """
    keys = {name: key for name, key in keys.items() if len(key.categories) > 1 or key.categories[0]}
    if not keys:
        return _first_texts(sheet, np.arange(len(sheet.rows)))[1] == 0, ()
    signs = {name: _signs(key.categories, sheet.headers[sheet.find(name) or 0], keep) for name, key in keys.items()}
    if not any(sign.any() for sign in signs.values()):
        return np.zeros(len(sheet.rows), dtype=bool), ()
    blank, named, echoes = zip(*(signs[name][:, key.codes] for name, key in keys.items()), strict=True)
    words = dict(zip(keys, named, strict=True))
    nameless, gap = _every(blank), _any(blank)
    summary = _every(echoes)
    if len(keys) > 1:
        summary |= _any(named) & _every(map(np.logical_or, named, blank))
    doubtful = np.zeros_like(summary)
    for name, word in words.items():
        summary |= word & (roles[name] == "seed" or gap & (roles[name] in ("arm", "task")))
        doubtful |= word & (roles[name] == "task")
    if doubtful.any() and "seed" not in map(roles.get, keys):
        arms = next((key.codes for name, key in keys.items() if roles[name] == "arm"), np.zeros(len(gap)))
        closing = doubtful & ~summary & _closing(~(doubtful | summary | nameless), arms)
        summary |= closing & (not _all_outcomes(sheet, outcomes, closing))
    suspects = np.flatnonzero(summary | doubtful | nameless | gap & (outside := _outside(~(gap | summary))))
    if not suspects.size:
        return summary, ()
    texts, filled = _first_texts(sheet, suspects)
    unlabelled = nameless[suspects] & (outside[suspects] | _summary_words(pa.array(texts)))
    footnote = (gap & ~nameless)[suspects] & (filled == 1) & ("arm" in roles.values() or "seed" in roles.values())
    aside = (summary[suspects] | unlabelled | footnote) & (filled > 0)
    summary[suspects] = aside | (filled == 0)
    counted = doubtful[suspects] & ~aside
    rows = [list(zip(sheet.rows[suspects[mask]], texts[mask], strict=True)) for mask in (aside, counted)]
    notes = [set_aside_note(sheet.noun, rows[0])] if rows[0] else []
    notes += [f"{_rows(sheet.noun, rows[1])} counted as a task. Delete any that is a summary."] if rows[1] else []
    return summary, tuple(notes)


def _signs(names: pd.Index, header: str, keep: Collection[str]) -> np.ndarray:
    """For each distinct name, whether it is blank, a summary's word, and its column's header."""
    words = _summary_words(pa.array(names, pa.string())) & ~names.isin(keep)
    return np.array([names == "", words, names == header])


def _all_outcomes(sheet: Sheet, outcomes: Sequence[int], rows: np.ndarray) -> bool:
    """Whether the rows hold passes and fails where a summary would hold rates or counts."""
    texts = [text for index in outcomes for text in as_text(sheet.table.column(index).filter(rows)).to_pylist()]
    return bool(texts) and all(truth(text) is not None for text in texts)


def _any(masks: Iterable[np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce(list(masks))


def _every(masks: Iterable[np.ndarray]) -> np.ndarray:
    return np.logical_and.reduce(list(masks))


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
