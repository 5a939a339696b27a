"""Two arms' cells on one grid of tasks and seeds, joined by key. Real and simulated studies share this form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.errors import InputError
from sapkit.plan import FindingSpec
from sapkit.plan.experiment import Unit
from sapkit.stats.arrays import Bools, Floats, Ints

MAX_PADDING = 10**8


class ArmCells(NamedTuple):
    """Arrays of (studies, tasks, seeds). A cell that is excluded, blank or absent has the value NaN."""

    values: Floats
    attempted: Bools


@dataclass(frozen=True)
class Sample:
    treatment: ArmCells
    comparator: ArmCells
    unit: Unit
    tasks: Sequence[str] = ()
    """The labels of the task axis. Empty if the study has no tasks, or is simulated."""

    @property
    def arms(self) -> tuple[ArmCells, ArmCells]:
        return self.treatment, self.comparator

    def with_values(self, change: Callable[[ArmCells], Floats]) -> Self:
        treatment, comparator = (ArmCells(change(arm), arm.attempted) for arm in self.arms)
        return replace(self, treatment=treatment, comparator=comparator)


@dataclass(frozen=True)
class Grid:
    """Where each of some arms' rows in a pocket lies. A row and its re-run share a place."""

    shape: tuple[int, int, int]
    rows: list[Ints]
    places: list[Ints]
    tasks: Sequence[str]

    @classmethod
    def of(cls, cells: Cells, arms: Sequence[str], pocket: str, *, repeats: bool) -> Self:
        """With `repeats`, each row that has no seed is a cell of its own."""
        rows = [own[cells.pockets[pocket][own]] for own in (cells.rows_of[arm] for arm in arms)]
        every = np.concatenate(rows)
        task, seed = (
            np.zeros(len(every), np.int64) if labels is None else labels.codes[every].astype(np.int64)
            for labels in (cells.tasks, cells.seeds)
        )
        if repeats and (cells.seeds is None or cells.seeds.categories[0] == ""):
            order = pd.Series(task).groupby([task, cells.arms.codes[every]]).cumcount().to_numpy()
            seed = np.where(seed == 0, seed.max(initial=0) + 1 + order, seed)
        span = seed.max(initial=0) + 1
        keys, key = _distinct(task * span + seed)
        width = np.bincount(keys // span)
        seen, width = np.flatnonzero(width), width[width > 0]
        start = width.cumsum() - width
        shape = (1, max(len(seen), 1), int(width.max(initial=1)))
        if shape[1] * shape[2] > max(MAX_PADDING, 10 * len(every)):
            raise InputError(
                f"the results have {shape[1]:,} tasks, and one has {shape[2]:,} repeats while most have far fewer. "
                "Check columns.task and columns.seed, or analyse that task apart."
            )
        place = np.arange(len(keys)) + np.repeat(np.arange(len(seen)) * shape[2] - start, width)
        places = np.split(place[key], np.cumsum([len(own) for own in rows])[:-1])
        return cls(shape, rows, places, () if cells.tasks is None else cells.tasks.categories[seen])

    def seed_labels(self, cells: Cells) -> np.ndarray:
        """The seed at each place of the flattened grid."""
        labels = np.full(self.shape[1] * self.shape[2], "", dtype=object)
        for rows, places in zip(self.rows, self.places, strict=True):
            labels[places] = "" if cells.seeds is None else cells.seeds[rows]
        return labels

    def fill(self, values: Floats, usable: Bools) -> list[ArmCells]:
        filled = []
        for rows, places in zip(self.rows, self.places, strict=True):
            arm = ArmCells(np.full(self.shape, np.nan), np.zeros(self.shape, dtype=bool))
            arm.values.ravel()[places[usable[rows]]] = values[rows[usable[rows]]]
            arm.attempted.ravel()[places] = True
            filled.append(arm)
        return filled


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The sorted distinct keys, and each key's place among them. Keys that are close together need no sort."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), present.cumsum()[keys] - 1


class Grids:
    """Each finding's grid, under the cells' unit or another. Findings on the same arms and pocket share one."""

    def __init__(self, cells: Cells, unit: Unit | None = None) -> None:
        self.cells, self.unit = cells, unit or cells.unit
        self._recent = lru_cache(maxsize=8)(partial(Grid.of, cells))

    def of(self, spec: FindingSpec) -> Grid:
        arms = spec.treatment, spec.comparator
        return self._recent(arms, spec.pocket, repeats=self.unit == "task" or not spec.paired)

    def sampler(self, values: Mapping[str, Floats] | None = None) -> Callable[[FindingSpec], Sample]:
        measured = {**self.cells.values, **(values or {})}

        def sample(spec: FindingSpec) -> Sample:
            grid = self.of(spec)
            treatment, comparator = grid.fill(measured[spec.endpoint], self.cells.usable)
            return Sample(treatment, comparator, self.unit, grid.tasks)

        return sample


def sampler(
    cells: Cells, *, unit: Unit | None = None, values: Mapping[str, Floats] | None = None
) -> Callable[[FindingSpec], Sample]:
    """From a finding to its sample; under another unit or with other values for some endpoints, if given."""
    return Grids(cells, unit).sampler(values)
