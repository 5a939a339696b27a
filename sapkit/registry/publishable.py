"""The part of the results that a report folder may hold: the plan's arms, and no free text.

Taking it changes no run's disposition and no finding, and taking it twice changes nothing more.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from sapkit.data.columns import columns_of
from sapkit.data.faults import fault_class
from sapkit.data.filters import among, labels_of
from sapkit.plan import Plan
from sapkit.readers.table import FAULT, Table
from sapkit.registry.locations import WITHHELD

_LONGEST_LABEL = 32
_LABEL = re.compile(r"-?\w[\w.,+/-]*|[^\W\d]+(?:[ -][^\W\d]+){1,2}|\d{4}-\d\d-\d\d[T ][\d:.+Z-]+|")
"""A name or a number with no space in it, two or three plain words, a time, or a blank."""


def publishable(plan: Plan, table: Table) -> Table:
    """Without the rows of other arms, with faults by their class, and without free text in a filter's column.

    Rows are no longer where `locate` says, so it is for writing out and for digests.
    """
    if plan.contract:
        return replace(table, notes=_notes(table.notes, [], []))
    frame = table.frame
    arms = labels_of(frame[plan.columns.arm])
    others = [arm for arm in arms.categories if not plan.uses_arm(arm)]
    unplanned = arms.isin(others)
    frame = frame[~unplanned].reset_index(drop=True)
    if FAULT in frame:
        frame[FAULT] = _relabelled(frame[FAULT], fault_class)
    frame = without_free_text(frame, _filters(plan))
    notes, alerts = (_notes(each, arms.categories, others) for each in (table.notes, table.alerts))
    if rows := int(unplanned.sum()):
        notes += (f"Rows of arms that the plan does not name are left out of this report ({rows:,} in all).",)
    return replace(table, frame=frame, notes=notes, alerts=alerts)


def without_free_text(frame: pd.DataFrame, filters: dict[str, list[str]]) -> pd.DataFrame:
    """In each filter's column, a value stays if the plan names it or it is a short label. Others are withheld."""
    frame = frame.copy(deep=False)
    for name in filters.keys() & set(frame):
        named = set(frame[name][among(frame[name], filters[name], name)])
        withheld = {value: WITHHELD for value in frame[name].unique() if not (value in named or _is_label(value))}
        frame[name] = frame[name].astype(str).replace(withheld).astype("category") if withheld else frame[name]
    return frame


def _filters(plan: Plan) -> dict[str, list[str]]:
    """The columns of text that the plan reads only to select runs, each with the values that it names."""
    identifying = (
        plan.columns.arm,
        *plan.columns.task,
        plan.columns.seed,
        plan.columns.factor,
        plan.columns.group,
        FAULT,
    )
    columns, filters = columns_of(plan), dict[str, list[str]]()
    for name, values in _conditions(plan):
        if columns[name].kind == "label" and name not in identifying:
            filters.setdefault(name, []).extend(values)
    return filters


def _conditions(plan: Plan) -> Iterator[tuple[str, Sequence[str]]]:
    yield from plan.inclusion.items()
    for pocket in plan.pockets.values():
        yield from pocket.where.items()
    if boundaries := plan.boundaries:
        yield from ((boundaries.column, values) for values in boundaries.segments.values())


def _is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and bool(_LABEL.fullmatch(text))


def _relabelled(column: pd.Series, change: Callable[[str], str]) -> pd.Categorical:
    labels = labels_of(column)
    codes, distinct = pd.factorize(labels.categories.map(change))
    return pd.Categorical.from_codes(codes[labels.codes], distinct)


def _notes(notes: Sequence[str], arms: Sequence[str], other_arms: Sequence[str]) -> tuple[str, ...]:
    """The readers' notes without what they quote of a remark, of other free text, or of another arm."""

    def quoted(match: re.Match[str]) -> str:
        return match[0] if (_is_label(match[2]) or match[2] in arms) and match[2] not in other_arms else WITHHELD

    cleaned = []
    for note in notes:
        if other_arms:  # a file is often named after its arm
            note = re.sub(r"^In .+?, ", "In some of the results, ", note)
        note = re.sub(r"""(?<=\d) \((['"]).*?\1\)""", "", note)
        cleaned.append(re.sub(r"""(?<!\w)(['"])(.*?)\1(?!\w)""", quoted, note))
    return tuple(dict.fromkeys(cleaned))
