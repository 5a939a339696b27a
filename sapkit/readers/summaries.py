"""Rows that are not runs: empty rows, totals and means, footnotes, and a header that comes again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.readers.arithmetic import Arithmetic
from sapkit.readers.sheet import Sheet
from sapkit.readers.values import as_text, labels, truth

_PLAIN = r"mean|average|avg|overall|std|st(d|andard)?[ ._]*(dev(iation)?|err(or)?)"
"""Words that a task or a setting is hardly ever called."""
_WORD = (
    rf"{_PLAIN}|(sub|grand )?totals?|sum|summary|all|count|median|min(imum)?|max(imum)?|range|variance|var|s\.?d|"
    r"s\.?e\.?m?|\d\d%( ci)?"
)
_LABEL = r"(?i)^[*\[(_]*((macro|micro|weighted|overall)[ _-])?({})( rank| score| of all .*| ?[(±].*)?[*\]):._]*$"
_SUMMARY = _LABEL.format(_WORD) + r"|^((note|source)s?:|[*†#]) "
_HINT = (
    rf"(?i)(^|[\W_])({_WORD}|geo ?mean|aggregate|samples|valid|correct(ness)?|accuracy|rate|wins?|ties|ranks?|"
    r"p[ -]?value|diff(erence)?|delta|improvement|n)($|[\W_])"
)
"""Words that may be part of a summary's label, or of a real name."""
_WORDY = r"^\D+$|\d\d%|(?i:(^|[\W_])(mean|average|avg|total|overall)([\W_]|$))"
"""A label with no digit, or with a word that a summary's might have. Its place draws suspicion on no other."""
_FOOTER = 8
"""The most labels that a footer is taken to have."""
_SURE, _LIKELY = 1e-4, 0.02
"""How rarely a run would match the others' mean or sum so closely, for it to be set aside and to be mentioned."""
_NAMED = 20


def is_summary_word(text: str) -> bool:
    """Whether a text is how a summary row or a footnote starts."""
    return bool(_matches([text], _SUMMARY)[0])


def set_aside_note(noun: str, rows: Sequence[tuple[int, str]]) -> str:
    return f"{_rows(noun, rows)} set aside as a summary or remark. A real name of that kind goes in layout.keep."


def _rows(noun: str, rows: Sequence[tuple[int, str]]) -> str:
    """A remark may hold anything, so only its first words are shown."""
    shown = ", ".join(f"{number} ({' '.join(text.split()[:2])[:30]!r})" for number, text in rows[:_NAMED])
    more = f" and {len(rows) - _NAMED:,} more" if len(rows) > _NAMED else ""
    return f"{noun}s {shown}{more} were" if len(rows) > 1 else f"{noun} {shown} was"


@dataclass(frozen=True)
class Key:
    """A column that identifies rows. Its labels are in order of first appearance."""

    role: str
    """`arm`, `task`, `seed`, or a blank for any other."""
    position: int
    header: str
    values: pd.Categorical
    real_names: Collection[str]

    @cached_property
    def names(self) -> pa.Array:
        return pa.array(self.values.categories, pa.string())

    @cached_property
    def words(self) -> np.ndarray:
        """For each label, whether it is a summary's word."""
        return self.matching(_SUMMARY)

    @property
    def dashes(self) -> np.ndarray:
        """The rows whose label is only a dash."""
        dashes = [dash for dash in ("-", "--", "–", "—") if dash not in self.real_names]
        return self.rows(np.asarray(pc.is_in(self.names, pa.array(dashes, pa.string()))))

    def matching(self, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
        """For each label, whether it fits a pattern and is no real name. `among` has the codes of those to try."""
        if among is None:
            found = _matches(self.names, pattern)
        else:
            found = np.zeros(len(self.names), dtype=bool)
            found[among] = _matches(self.names.take(among), pattern)
        return found & ~self.values.categories.isin(self.real_names) if found.any() else found

    def rows(self, marked: np.ndarray) -> np.ndarray:
        """The rows whose label is marked."""
        return marked[self.values.codes] if marked.any() else np.zeros(len(self.values), dtype=bool)

    def rows_of(self, label: str) -> np.ndarray:
        return self.rows(np.asarray(pc.equal(self.names, label)))


def not_runs(sheet: Sheet, keys: Sequence[Key], outcomes: Sequence[int]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Which rows to drop, and notes that name them and the doubtful rows that stay. Empty rows go unmentioned.

    `outcomes` are the positions of the columns of passes and fails.
    """
    keys = [key for key in keys if len(key.names) > 1 or key.names[0].as_py()]
    unread = _unread_keys(sheet, keys)
    nothing = np.zeros(len(sheet.rows), dtype=bool)
    blank = [key.rows_of("") for key in keys]
    nameless = unkeyed = nothing
    if keys:  # a row of units may have a dash for a key
        nameless = _every(rows | key.dashes for key, rows in zip(keys, blank, strict=True))
        unkeyed = _any([*blank, nameless])
    empty = nothing.copy()
    if (suspects := np.flatnonzero(nameless if keys else ~nothing)).size:
        empty[suspects] = _first_texts(sheet, suspects)[1] == 0
    summary, doubtful = _by_words(sheet, keys, outcomes, nameless, unkeyed) if keys else (nothing.copy(), nothing)
    if unkeyed.any():
        summary |= _remarks(sheet, keys, nameless, unkeyed, summary)
        footer = _below_last_gap(empty)
        if not (unkeyed & ~(footer | summary | empty)).any():  # every run has its keys, and these rows do not
            summary |= footer & unkeyed & _outside(~(unkeyed | summary))
    given: dict[int, str] = {}
    for key in (*keys, *unread):
        found, unsure = _by_evidence(sheet, key, [other for other in keys if other is not key], summary | empty, empty)
        summary, doubtful = summary | found, doubtful | unsure
        given |= {position: key.values[position] for position in np.flatnonzero(found | unsure)[:_NAMED].tolist()}
    aside, counted = (_named(sheet, rows & ~empty, given) for rows in (summary, doubtful & ~summary))
    notes = [set_aside_note(sheet.noun, aside)] if aside else []
    notes += [f"{_rows(sheet.noun, counted)} counted as a task. Delete any that is a summary."] if counted else []
    return summary | empty, tuple(notes)


def _unread_keys(sheet: Sheet, keys: Sequence[Key]) -> list[Key]:
    """A summary's label may be in a column that the plan does not read, such as that of the runs' numbers."""
    if "seed" in (key.role for key in keys):
        return []
    real_names = keys[0].real_names if keys else ()
    unread = [at for at in range(min(4, sheet.table.num_columns)) if at not in (key.position for key in keys)]
    tails = {at: as_text(sheet.table.column(at)[-100:]) for at in unread}
    return [
        Key("", at, sheet.headers[at], labels(sheet.table.column(at)), real_names)
        for at, tail in tails.items()
        if _matches(tail, _SUMMARY).any()
    ]


def _by_words(
    sheet: Sheet, keys: Sequence[Key], outcomes: Sequence[int], nameless: np.ndarray, unkeyed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The summaries that their words give away, and the other rows whose task has such a name.

    A word such as `mean` marks a summary if it stands for the seed, or if another key is blank. As a task's name it
    does so below its arm's other rows, with no plain pass or fail beside it; in a table with seeds, only a word that
    no task would be called.
    """
    words = [key.rows(key.words) for key in keys]
    summary = _every(key.rows_of(key.header) for key in keys)
    doubtful, telling = np.zeros_like(summary), np.zeros_like(summary)
    if not any(key.words.any() for key in keys):
        return summary, doubtful
    if len(keys) > 1:
        summary |= _any(words) & _every(word | key.rows_of("") for key, word in zip(keys, words, strict=True))
    seeded = "seed" in (key.role for key in keys)
    for key, word in zip(keys, words, strict=True):
        summary |= word & (key.role == "seed" or unkeyed & (key.role in ("arm", "task")))
        if key.role == "task":
            doubtful |= word
            telling |= key.rows(key.matching(_LABEL.format(_PLAIN))) if seeded else word
    arms = next((key.values.codes for key in keys if key.role == "arm"), np.zeros(len(summary)))
    closing = doubtful & ~summary & _closing(~(doubtful | summary | nameless), arms)
    if (closing & telling).any() and not _all_outcomes(sheet, outcomes, closing):
        summary |= closing
    return summary, doubtful


def _remarks(
    sheet: Sheet, keys: Sequence[Key], nameless: np.ndarray, unkeyed: np.ndarray, summary: np.ndarray
) -> np.ndarray:
    """Rows with no key that lie outside the runs or have a summary's word, and rows that hold one text alone."""
    suspects = np.flatnonzero(nameless | unkeyed & (outside := _outside(~(unkeyed | summary))))
    found = np.zeros_like(summary)
    if suspects.size:
        texts, filled = _first_texts(sheet, suspects)
        footnote = (filled == 1) & any(key.role in ("arm", "seed") for key in keys)
        found[suspects] = np.where(nameless[suspects], outside[suspects] | _matches(texts, _SUMMARY), footnote)
    return found


def _by_evidence(
    sheet: Sheet, key: Key, others: Sequence[Key], dropped: np.ndarray, empty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The summaries that their values and their place give away, whatever their label, and the near misses.

    A label is suspected if it is a summary's word, or the first or among the last of the tasks or seeds. It is a
    summary's if its rows are the others' mean or sum beyond chance. Less will do if the label is unlike the others or
    hints at a summary; and then it is enough that its rows lie below an empty row, or lack their other keys.
    """
    found, unsure = np.zeros_like(dropped), np.zeros_like(dropped)
    if key.role == "arm" and not key.words.any():
        return found, unsure
    codes, count = key.values.codes, len(key.names)
    present = np.bincount(codes[~dropped], minlength=count) > 0 if dropped.any() else np.ones(count, dtype=bool)
    order = np.flatnonzero(present)
    ends = key.matching(_WORDY, np.append(order[:1], order[1:][-_FOOTER:])) & (key.role != "arm")
    suspects = np.flatnonzero(present & (key.words | ends))[-3 * _FOOTER :]
    if not suspects.size:
        return found, unsure
    plain = present & ~np.isin(np.arange(count), suspects)
    numbered = plain.sum() >= max(3, len(suspects)) and not key.matching(r"^\D+$")[plain].any()
    hints, telling = key.matching(_HINT, suspects), key.matching(_LABEL.format(_PLAIN), suspects)
    groups = [other.values for other in others]
    measures = [at for at in range(sheet.table.num_columns) if at not in (each.position for each in (key, *others))]
    arithmetic, footer, in_footer = Arithmetic(sheet, measures), _below_last_gap(empty), False
    ordinary = ~(dropped | key.rows(key.words))
    for code in [*suspects[suspects > order[0]].tolist(), *suspects[suspects == order[0]].tolist()]:
        rows = (codes == code) & ~dropped
        runs = ordinary & ~found & (~rows if code == order[0] or key.words[code] else codes < code)
        chance = arithmetic.coincidence(rows, runs, groups)
        odd = hints[code] or numbered
        if key.role == "arm":
            is_summary = chance < _SURE
        elif not key.role:
            is_summary = chance < _SURE or (key.words[code] and (chance < _LIKELY or (numbered and telling[code])))
        else:
            apart = footer[rows].all() and (odd or in_footer)
            lacking = odd and any(
                (blank := other.rows_of(""))[rows].all() and not blank[runs].any() for other in others
            )
            allowed = 1 if key.words[code] else 10 * _LIKELY if odd else _SURE
            is_summary = apart or lacking or chance < allowed
            in_footer |= apart or (is_summary and footer[rows].all())
            unsure |= rows & (chance < _LIKELY / 10 or (footer[rows].all() and key.role == "task"))
        found |= rows & is_summary
    if key.role and (found & key.rows(key.words)).any():
        found |= key.rows(key.words) & (np.arange(len(found)) > found.argmax()) & (key.role != "arm")
    return found, unsure


def _below_last_gap(empty: np.ndarray) -> np.ndarray:
    """The rows below the last empty row inside the table, if they are few beside those above."""
    below = np.zeros_like(empty)
    gaps = np.flatnonzero(empty & ~_outside(~empty) if empty.any() else empty)
    if len(gaps) and 2 * (~empty[gaps[-1] :]).sum() <= (~empty[: gaps[-1]]).sum():
        below[gaps[-1] :] = True
    return below


def _all_outcomes(sheet: Sheet, outcomes: Sequence[int], rows: np.ndarray) -> bool:
    """Whether the rows hold passes and fails where a summary would hold rates or counts."""
    texts = [text for index in outcomes for text in as_text(sheet.table.column(index).filter(rows)).to_pylist()]
    return bool(texts) and all(truth(text) is not None for text in texts)


def _matches(texts: Iterable[str], pattern: str) -> np.ndarray:
    array = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.string())
    return np.asarray(pc.match_substring_regex(array, pattern), dtype=bool)


def _any(masks: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(np.logical_or, masks)


def _every(masks: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(np.logical_and, masks)


def _closing(runs: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows below their group's last run."""
    positions = pd.Series(np.arange(len(runs)))
    return (positions > positions.where(runs).groupby(groups).transform("max")).to_numpy()


def _outside(runs: np.ndarray) -> np.ndarray:
    """The rows above the first run or below the last."""
    return runs.any() & ~(np.logical_or.accumulate(runs) & np.logical_or.accumulate(runs[::-1])[::-1])


def _named(sheet: Sheet, rows: np.ndarray, given: Mapping[int, str]) -> list[tuple[int, str]]:
    """Each row's number, with the label that drew suspicion, or else its first text."""
    positions = np.flatnonzero(rows)
    texts = _first_texts(sheet, positions)[0] if positions.size else ()
    return [(sheet.rows[at], given.get(at, text)) for at, text in zip(positions.tolist(), texts, strict=True)]


def _first_texts(sheet: Sheet, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the text that best names it, and how many of its cells are filled."""
    texts, filled = np.full(len(positions), "", dtype=object), np.zeros(len(positions), dtype=int)
    for column in reversed(sheet.table.take(positions).columns):
        cells = pc.utf8_trim_whitespace(as_text(column))
        given = np.asarray(pc.not_equal(cells, ""))
        better = given & (_matches(cells, _SUMMARY) | ~_matches(texts, _SUMMARY))
        texts, filled = np.where(better, np.asarray(cells), texts), filled + given
    return texts, filled
