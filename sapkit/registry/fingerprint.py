"""Enough about a study's runs to tell whether a later study uses them again, without their values.

A fingerprint samples places, such as an arm's run of one task and seed, and holds two short hashes for each: one of
the place, and one of the place with its values. Two studies that share places can then count how many are identical.
"""

import hashlib
import heapq
import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.data.stages import CALIBRATION
from sapkit.plan import Plan
from sapkit.readers.table import Table

Fingerprint = dict[str, str]
"""For `runs` and for `tasks`, the sampled places as `PLACE:VALUES` in hex, with spaces between them."""

_SAMPLE = 400
_LEVEL = 1e-4
_NEARLY_ALL = 0.98
_REPEAT_OF_A_RARE_VALUE = 0.25
"""How often a new run is allowed to give, again, a value that nothing else in its arm has. For most measures it is
close to never, but an agent at a low temperature does repeat itself."""


class Outcomes:
    """A study's values at each place: for each labelled run, and for each task as a whole.

    A task's values are sorted, so it is recognised even when its runs have no seeds, or have been given others.
    """

    def __init__(self, plan: Plan, table: Table, cells: Cells | None) -> None:
        runs = _runs(plan, table.frame, cells)
        ordered = runs.sort_values("values")
        tasks = ordered.assign(values=ordered["values"] + ";").groupby(["arm", "task"], as_index=False)["values"].sum()
        self._levels = {"runs": _with_chances(runs[runs.seed != ""]), "tasks": _with_chances(tasks.assign(seed=""))}

    def fingerprint(self) -> Fingerprint:
        """The places with the smallest hashes, so that two studies of the same design sample the same ones."""
        sampled = {}
        for level, places in self._levels.items():
            chosen = heapq.nsmallest(_SAMPLE, zip(places.place, places["values"], strict=True))
            sampled[level] = " ".join(f"{place}:{_tag(place, values)}" for place, values in chosen)
        return sampled

    def repeats(self, earlier: Fingerprint) -> bool:
        """Whether the places shared with an earlier study are identical beyond what chance could give."""
        return any(any(_signs_of_reuse(self._shared(level, sample))) for level, sample in earlier.items())

    def _shared(self, level: str, sample: str) -> pd.DataFrame:
        tags = dict(pair.split(":") for pair in sample.split())
        shared = self._levels[level][self._levels[level].place.isin(tags)]
        pairs = zip(shared.place, shared["values"], strict=True)
        return shared.assign(same=[tags[place] == _tag(place, values) for place, values in pairs])


def _runs(plan: Plan, frame: pd.DataFrame, cells: Cells | None) -> pd.DataFrame:
    """The arm, task, seed and values, as text, of each analysed run that has a value."""
    if not cells:
        forms = frame[frame["stage"] != CALIBRATION].astype(str)
        task = forms["level"] + "\t" + forms["item"]
        return pd.DataFrame({"arm": forms["axis"], "task": task, "seed": "", "values": forms["correct"]})
    measured = sorted({column for name, endpoint in plan.endpoints.items() for column in endpoint.added(name)})
    labels = {"arm": cells.arms, "task": cells.tasks, "seed": cells.seeds}
    runs = pd.DataFrame({name: "" if column is None else column for name, column in labels.items()}).astype(str)
    if cells.levels is not None:
        runs["task"] += "\t" + np.asarray(cells.levels, dtype=object)
    runs["values"] = ""
    for name in measured:
        codes, distinct = pd.factorize(frame[name], use_na_sentinel=False)
        runs["values"] += pd.Index([f"{value:.12g}," for value in distinct])[codes]
    return runs[cells.included & frame[measured].notna().any(axis=1).to_numpy()]


def _with_chances(places: pd.DataFrame) -> pd.DataFrame:
    """Add each place's hash, and a generous chance that a new run there would give the same values.

    The chance is `known` for a value that is rare in its arm, and for a task with repeats, which show how alike its
    runs are. Otherwise it is only the value's share of its arm, which is too low where tasks differ in difficulty.
    """

    def count(*keys: str) -> pd.Series:
        return places.groupby(list(keys))["values"].transform("size")

    in_arm, repeats = count("arm", "values"), count("arm", "task")
    chance = (count("arm", "task", "values") / repeats).where(repeats > 1, in_arm / count("arm"))
    keys = zip(places.arm.tolist(), places.task.tolist(), places.seed.tolist(), strict=True)
    return places.assign(
        place=[_hash(json.dumps(key))[:12] for key in keys],
        chance=chance.where(in_arm > 1, _REPEAT_OF_A_RARE_VALUE),
        known=(in_arm == 1) | (repeats > 1),
    )


def _signs_of_reuse(shared: pd.DataFrame) -> Iterator[bool]:
    """All of it, or one arm of it, may have been used again. Where the chance is not known, only all of it shows."""
    if shared.empty:
        return
    yield shared.same.mean() >= _NEARLY_ALL and _tail(shared) < _LEVEL
    known = shared[shared.known]
    parts = [known, *(arm for _, arm in known.groupby("arm"))] if len(known) else []
    yield from (_tail(part) < _LEVEL / len(parts) for part in parts)


def _tail(shared: pd.DataFrame) -> float:
    """The chance of this many identical places or more. A binomial at the mean chance overstates it."""
    from scipy.special import bdtrc

    return float(bdtrc(shared.same.sum() - 1, len(shared), shared.chance.mean()))


def _tag(place: str, values: str) -> str:
    """Too short to recover a measurement from."""
    return _hash(f"{place} {values}")[:2]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
