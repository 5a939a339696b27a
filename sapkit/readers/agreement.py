"""What must agree across the files of one study: a column's unit, and the spelling of tasks and arms."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sapkit.errors import InputError, listed
from sapkit.plan.directions import suggests_lower
from sapkit.readers.arranging import Part
from sapkit.readers.request import Request
from sapkit.readers.sheet import fold
from sapkit.readers.values import visibly
from sapkit.readers.vocabulary import words_in

_RATES = (r"score|acc(uracy)?|f1|auc|auroc|precision|recall|rate|match|em|bleu|rouge|pass|success",)
_HUNDREDFOLD = (30, 300)
"""Ratios of typical values that suggest shares in one file and per cents in another."""


def check_units(parts: Sequence[Part], request: Request) -> None:
    """Refuse a column that one file writes with a sign and another without, or as shares and another as per cents."""
    for name, column in request.columns.items():
        having = [part for part in parts if name in part.signs]
        by_sign = {part.signs[name]: part for part in reversed(having)}
        if len(by_sign) > 1:
            (first, part), (second, other) = sorted(by_sign.items())[-2:]
            raise InputError(
                f"{part.name}: the column {name!r} has {first or f'no {second}'}, but in {other.name} it has {second}. "
                "Write the column one way in every file."
            )
        if len(having) > 1 and "" in by_sign and not column.per_cent:
            _check_scale(having, name, request.columns_for("task"))


def _check_scale(parts: Sequence[Part], name: str, task_columns: Sequence[str]) -> None:
    if not words_in(name, _RATES) or suggests_lower(name):
        return
    sides: tuple[list[Part], list[Part]] = ([], [])
    for part in parts:
        sides[bool(np.nanmax(np.asarray(part.columns[name])) > 1)].append(part)
    if not all(sides):
        return
    shares, per_cents = (np.concatenate([np.asarray(part.columns[name]) for part in side]) for side in sides)
    if min(len(shares), len(per_cents)) < 3 or np.nanmin(shares) < 0 or np.nanmax(per_cents) > 100:
        return
    for task in task_columns:
        first, second = (
            {label for part in side for label in pd.unique(part.columns.get(task, [""]))} for side in sides
        )
        if not first & second:  # each task may have a scale of its own
            return
    low, high = _HUNDREDFOLD
    if low * np.nanmean(shares) < np.nanmean(per_cents) < high * np.nanmean(shares):
        raise InputError(
            f"{sides[0][0].name}: the column {name!r} looks like shares, from 0 to 1, but in {sides[1][0].name} like "
            'per cents. Write it one way in every file. If all are per cents, give the endpoint `units: "%"`.'
        )


def one_spelling(tasks: pd.Categorical) -> pd.Categorical:
    """Where ids are written both as `1` and as `1.0`, the first stands for both."""
    names = pa.array(tasks.categories, pa.string())
    if not pc.any(pc.match_substring(names, ".0")).as_py():
        return tasks
    whole = pc.replace_substring_regex(names, r"^(-?\d+)\.0+$", r"\1").to_pandas()
    codes, distinct = pd.factorize(whole.where(whole.duplicated(keep=False), names.to_pandas()))
    return pd.Categorical.from_codes(codes[tasks.codes], distinct)


def check_case(frame: pd.DataFrame, sizes: Sequence[int], request: Request, files: str) -> Iterator[str]:
    """Ids that differ only in case or unseen characters are a slip, unless one file has both for one arm and seed.

    `sizes` are the files' numbers of rows. Yields a note where there is no seed to show that they are two.
    """
    slots = [name for name in (request.column_for("arm"), request.column_for("seed")) if name in frame]
    for name in (name for name in request.columns_for("task") if name in frame):
        tasks = frame[name].array
        folded = _folded(tasks.categories)
        if folded.equals(tasks.categories) or not (alike := folded.duplicated(keep=False)).any():
            continue
        rows = frame[slots].set_axis(range(len(slots)), axis=1).assign(file=np.repeat(range(len(sizes)), sizes))
        rows = rows.assign(folded=folded[tasks.codes], task=tasks.codes)[alike[tasks.codes]]
        together = rows.groupby(list(rows.columns[:-1]), observed=True)["task"].nunique().groupby("folded").max()
        apart = together.index[together < rows.groupby("folded")["task"].nunique()]
        spellings = listed(tasks.categories[folded == (apart if len(apart) else together.index)[0]])
        if len(apart):
            raise InputError(f"{files}: the runs spell one task differently: {spellings}. Spell it alike.")
        if len(slots) < 2:
            yield f"Tasks whose names differ only in case, such as {spellings}, are counted as separate tasks."


def _folded(names: pd.Index) -> pd.Index:
    """`visibly` for many names. Most are plain ASCII, which has only its case to lose."""
    plain = pc.all(pc.ascii_is_printable(pa.array(names, pa.string()))).as_py()
    return names.str.lower() if plain else names.map(visibly)


def near_misses(frame: pd.DataFrame, request: Request) -> Iterator[str]:
    """A note on each arm that the plan does not name, and that may be a slip for one that it does."""
    column = request.column_for("arm")
    if not request.arms or column not in frame:
        return
    for arm in (arm for arm in frame[column].cat.categories if arm not in request.arms):
        if meant := next((named for named in request.arms if is_near(arm, named)), None):
            yield (
                f"The arm {arm!r} is not in the plan, so its rows ({(frame[column] == arm).sum():,} in all) are not "
                f"analysed. Its name is close to {meant!r}."
            )


def is_near(name: str, other: str) -> bool:
    """Whether a name is another with one slip of the keyboard, or with a suffix such as ` (rerun)`."""
    if re.match(rf"{re.escape(other)}[\W_]", name, re.IGNORECASE):
        return True
    first, second = fold(name), fold(other)
    if abs(len(first) - len(second)) > 1:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks())
    return first == second or (shared > 1 and len(first) + len(second) - 2 * shared <= 2)
