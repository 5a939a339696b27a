"""Matching a plan's `{COLUMN: VALUES}` against rows."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sapkit.errors import InputError, listed, suggest
from sapkit.readers.values import loosely, truth
from sapkit.stats.arrays import Bools, Ints


def _plain(text: str) -> str:
    """3.0 is 3, as a spreadsheet would have it. 007 and 1.10 stay as they are."""
    return re.sub(r"(?<=\d)\.0+$", "", text) if re.fullmatch(r"-?\d+\.0+", text) else text


def labels_of(column: pd.Series) -> pd.Categorical:
    """A column as categorical text, whatever it was read as."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical(column)
    codes, numbers = pd.factorize(column, use_na_sentinel=False)
    return pd.Categorical.from_codes(codes, ["" if pd.isna(n) else _plain(str(n)) for n in numbers])


def blanks(labels: pd.Categorical) -> Bools:
    """The rows with no label. `labels == ""` would first hash every category."""
    return np.asarray(labels.categories == "")[labels.codes]


def among(column: pd.Series, values: Sequence[str], place: str) -> Bools:
    """Which rows hold one of the values. The plan's `true` and `false` match any usual word for them."""
    labels = labels_of(column)
    wanted = {_plain(value) for value in values}
    truths = {truth(value) for value in values if value.casefold() in ("true", "false")}
    folded = {loosely(value): value for value in wanted}
    hits = []
    for label in labels.categories.tolist():
        hits.append(_plain(label) in wanted or (bool(truths) and truth(label) in truths))
        if not hits[-1] and loosely(label) in folded:
            raise InputError(
                f"{place}: the column {column.name!r} holds {label!r}, which differs from the plan's "
                f"{folded[loosely(label)]!r} only in case or punctuation. Spell them alike, or list both in the plan."
            )
    return np.array(hits, dtype=bool)[labels.codes]


def unmatched(values: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The plan's values that are none of these labels."""
    present = set(map(_plain, labels)) if values else set()
    return [value for value in values if _plain(value) not in present]


def matching(
    frame: pd.DataFrame, where: Mapping[str, Sequence[str]], place: str, *, may_be_empty: bool = False
) -> Bools:
    """The rows that meet every condition. Unless it `may_be_empty`, a filter that matches no row is an error."""
    kept = np.ones(len(frame), dtype=bool)
    for name, values in where.items():
        held = among(frame[name], values, place)
        if not (may_be_empty or held.any()):
            remedy = suggest(values[0], labels_of(frame[name]).categories)
            raise InputError(f"{place}: no row has {listed(values)} in the column {name!r}. {remedy}")
        kept &= held
    if not (may_be_empty or kept.any()):
        raise InputError(f"{place}: no row meets the conditions on {listed(where)} together. Change one of them.")
    return kept


def positions_in(labels: pd.Categorical, values: Sequence[str]) -> Ints:
    """Each row's position among the values, or -1. A label that is not there exactly may match as `among` would."""
    places = {_plain(value): place for place, value in enumerate(values)} | {
        value: place for place, value in enumerate(values)
    }
    found = [places.get(label, places.get(_plain(label), -1)) for label in labels.categories.tolist()]
    return np.array(found, dtype=np.int64)[labels.codes]
