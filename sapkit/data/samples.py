"""Two arms' runs on one grid of tasks and seeds, joined by key. Real and simulated studies share this form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.data.labels import Labels, drawn_tasks, labelled_values
from sapkit.errors import InputError
from sapkit.plan import FindingSpec
from sapkit.plan.looks import Look
from sapkit.stats.arrays import Bools, Floats, Ints, by_level

MAX_PADDING = 10**8

NO_SEED = -1
"""The label of a place whose run names no seed, or that no run has."""


class ArmRuns(NamedTuple):
    """One arm's arrays of (studies, tasks, seeds). Flags that all studies share may have one study."""

    values: Floats
    """NaN where a run is excluded, blank or absent."""
    attempted: Bools
    raw: Floats | None = None
    """The values whatever the endpoint's `given` says, if it has one."""
    voided: Floats | None = None
    """If the arm has excluded rows: 1 where one recorded the bad outcome, 0 at the others, and NaN elsewhere."""


@dataclass(frozen=True)
class Sample:
    """What one finding reads."""

    treatment: ArmRuns
    comparator: ArmRuns
    tasks: Sequence[str] = ()
    """The labels of the task axis. Empty if the study has no tasks, or is simulated."""
    look: Look | None = field(default=None, kw_only=True)
    """The interim look that these runs make up."""
    seeds: Ints | None = None
    """(tasks, seeds): a code for the seed at each place. None if a place's position is its seed."""
    planned: Mapping[str, Bools] | None = None
    """By arm, (1, tasks, seeds): the runs of a simulated design, which stand in for the registered ones."""
    has_holes: bool = True
    """False to ask what the rules would give if a run that left no row were not owed."""
    levels: Sequence[str] = ()
    """The levels of a second factor. Each has an equal stretch of the seeds axis, in this order."""
    groups: pd.Categorical | None = None
    """Each task's cluster or benchmark."""
    labels: Labels | None = None
    """The reference labels, if the values are a judge's."""

    @property
    def arms(self) -> tuple[ArmRuns, ArmRuns]:
        return self.treatment, self.comparator

    def by_level(self, runs: np.ndarray) -> np.ndarray:
        """One of its arrays as (studies, tasks, levels, seeds)."""
        return by_level(runs, len(self.levels))

    def at_levels(self, levels: Sequence[str]) -> Self:
        """Only some of its levels, in their order. An empty list keeps all."""
        if not levels or tuple(levels) == tuple(self.levels):
            return self
        chosen = [self.levels.index(level) for level in levels]

        def cut(runs: np.ndarray) -> np.ndarray:
            return self.by_level(runs)[:, :, chosen].reshape(*runs.shape[:2], -1)

        return replace(
            self.with_arms(ArmRuns._make(None if part is None else cut(part) for part in arm) for arm in self.arms),
            levels=tuple(levels),
            seeds=None if self.seeds is None else cut(self.seeds[None])[0],
            planned=self.planned and {arm: cut(runs) for arm, runs in self.planned.items()},
        )

    def of_tasks(self, chosen: Bools) -> Self:
        """Only some of a real study's tasks, and without their groups."""
        arms = (ArmRuns._make(None if part is None else part[:, chosen] for part in arm) for arm in self.arms)
        seeds = None if self.seeds is None else self.seeds[chosen]
        return replace(self.with_arms(arms), tasks=np.asarray(self.tasks)[chosen].tolist(), seeds=seeds, groups=None)

    @property
    def has_blank_task(self) -> bool:
        """An excluded row may lack its task. Such rows share the first task's place."""
        return len(self.tasks) > 0 and self.tasks[0] == ""

    def with_arms(self, arms: Iterable[ArmRuns]) -> Self:
        treatment, comparator = arms
        return replace(self, treatment=treatment, comparator=comparator)

    def with_values(self, values: Iterable[Floats]) -> Self:
        return self.with_arms(ArmRuns(new, arm.attempted) for arm, new in zip(self.arms, values, strict=True))

    def of_studies(self, chosen: Bools) -> Self:
        if chosen.all():
            return self
        return replace(self, labels=self.labels and self.labels.of_studies(chosen)).with_arms(
            ArmRuns._make(part if part is None or len(part) < len(chosen) else part[chosen] for part in arm)
            for arm in self.arms
        )


@dataclass(frozen=True)
class Grid:
    """Where each of some arms' rows in a pocket lies. A row and its re-run share a place."""

    shape: tuple[int, int, int]
    rows: list[Ints]
    places: list[Ints]
    tasks: Sequence[str]
    seeds: Ints
    """(tasks, seeds): each place's position among the results' seeds, or `NO_SEED`. Each level has its own seeds."""
    levels: Sequence[str] = ()
    groups: pd.Categorical | None = None

    @classmethod
    def of(cls, cells: Cells, arms: Sequence[str], pocket: str, *, repeats: bool, levels: Sequence[str] = ()) -> Self:
        """With `repeats`, each row that has no seed is a run of its own. A factor's `levels` are by default all."""
        rows = [attempted[cells.pockets[pocket][attempted]] for attempted in (cells.rows_of[arm] for arm in arms)]
        rows, levels, level = _at_levels(cells, rows, levels or cells.plan.levels_in(pocket))
        every, depth = np.concatenate(rows), len(levels) or 1
        task, seed = (
            np.zeros(len(every), np.int64) if labels is None else labels.codes[every].astype(np.int64)
            for labels in (cells.tasks, cells.seeds)
        )
        label, task = seed, task * depth + level  # until the grid is made, each level of a task is a task
        if cells.lacks_seeds:
            label = np.where(seed == 0, NO_SEED, seed)
            if repeats:
                order = pd.Series(task).groupby([task, cells.arms.codes[every]]).cumcount().to_numpy()
                seed = np.where(seed == 0, seed.max(initial=0) + 1 + order, seed)
        span = seed.max(initial=0) + 1
        keys, key = _distinct(task * span + seed)
        width = np.bincount(keys // span)
        seen, width = np.flatnonzero(width), width[width > 0]
        start = width.cumsum() - width
        tasks, line = _distinct(seen // depth)
        widest = int(width.max(initial=1))
        shape = (1, max(len(tasks), 1), depth * widest)
        if shape[1] * shape[2] > max(MAX_PADDING, 10 * len(every)):
            raise InputError(
                f"the results have {shape[1]:,} tasks, and one has {shape[2]:,} repeats while most have far fewer. "
                "Check columns.task and columns.seed, or analyse that task apart."
            )
        place = (np.arange(len(keys)) + np.repeat((line * depth + seen % depth) * widest - start, width))[key]
        seeds = np.full(shape[1:], NO_SEED)
        seeds.ravel()[place] = np.where(label == NO_SEED, NO_SEED, label * depth + level)
        places = np.split(place, np.cumsum([len(of_arm) for of_arm in rows])[:-1])
        groups = None if cells.groups is None or not len(tasks) else cells.groups[tasks].remove_unused_categories()
        names = () if cells.tasks is None else cells.tasks.categories[tasks]
        return cls(shape, rows, places, names, seeds, levels, groups)

    def labels(self, cells: Cells, tasks: Ints, seeds: Ints | None = None) -> dict[str, np.ndarray]:
        """The names of some places' tasks and, if their positions are given, of their seeds."""
        named = {"task": np.asarray(self.tasks, dtype=object)[tasks]} if len(self.tasks) else {}
        if seeds is not None and cells.seeds is not None:
            codes = self.seeds[tasks, seeds] // (len(self.levels) or 1)
            named["seed"] = np.append(cells.seeds.categories.to_numpy(object), "")[codes]
        if seeds is not None and self.levels:
            named["level"] = np.asarray(self.levels, dtype=object)[seeds * len(self.levels) // self.shape[2]]
        return named

    def spread(self, values: Floats, kept: Bools) -> list[Floats]:
        """For each arm, the values of its kept rows at their places, and NaN elsewhere."""
        grids = []
        for rows, places in zip(self.rows, self.places, strict=True):
            grid, chosen = np.full(self.shape, np.nan), slice(None) if kept.all() else kept[rows]
            grid.ravel()[places[chosen]] = values[rows[chosen]]
            grids.append(grid)
        return grids

    def fill(self, values: Floats, usable: Bools) -> list[ArmRuns]:
        arms = [ArmRuns(grid, np.zeros(self.shape, dtype=bool)) for grid in self.spread(values, usable)]
        for arm, places in zip(arms, self.places, strict=True):
            arm.attempted.ravel()[places] = True
        return arms

    def voided(self, bad: Bools, usable: Bools) -> list[Floats | None]:
        """`ArmRuns.voided` for each arm, given which rows recorded the bad outcome."""
        if usable.all():
            return [None] * len(self.rows)
        ones = np.ones(len(bad))
        marked = zip(self.spread(0 * ones, ~usable), self.spread(ones, bad & ~usable), strict=True)
        return [np.fmax(excluded, failed) for excluded, failed in marked]


def _at_levels(cells: Cells, rows: list[Ints], levels: Sequence[str]) -> tuple[list[Ints], Sequence[str], Ints | int]:
    """The rows at these levels, or at any; the levels; and each such row's position among them."""
    if cells.levels is None:
        return rows, (), 0
    levels = tuple(levels or sorted(set(cells.levels[np.concatenate(rows)].unique()) - {""}))
    position = pd.Index(levels).get_indexer(cells.levels.categories)[cells.levels.codes]
    rows = [of_arm[position[of_arm] >= 0] for of_arm in rows]
    return rows, levels, position[np.concatenate(rows)]


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The sorted distinct keys, and each key's place among them. Keys that are close together need no sort."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), present.cumsum()[keys] - 1


class Samples:
    """Each finding's sample from a study's runs. Findings on the same arms and pocket share one grid."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._recent = lru_cache(maxsize=8)(partial(Grid.of, cells))

    def grid(self, spec: FindingSpec) -> Grid:
        arms = spec.treatment, spec.comparator
        return self._recent(arms, spec.pocket, repeats=spec.unit != "pair" or not spec.paired, levels=spec.levels)

    def of(self, spec: FindingSpec, values: Mapping[str, Floats] | None = None) -> Sample:
        """`values` replace the rows' own, for the endpoints that they name."""
        grid = self.grid(spec)
        treatment, comparator = arms_on(self.cells, grid, spec, (values or {}).get(spec.endpoint))
        sample = Sample(treatment, comparator, grid.tasks, grid.seeds, look=self.cells.look)
        sample = replace(sample, levels=grid.levels, groups=grid.groups)
        return replace(sample, labels=self._labels(spec, sample)) if spec.judged else sample

    def _labels(self, spec: FindingSpec, sample: Sample) -> Labels:
        cells, drawn = self.cells, set(drawn_tasks(self.cells, spec.endpoint))
        absent = drawn.intersection(cells.plan.pocket(spec.pocket).task_ids).difference(sample.tasks)
        values = self.grid(spec).spread(labelled_values(cells, spec.endpoint), cells.usable)
        chosen = np.array([task in drawn for task in sample.tasks] or [False])
        return Labels.of(values, [arm.values for arm in sample.arms], chosen, len(absent))


def arms_on(cells: Cells, grid: Grid, spec: FindingSpec, measured: Floats | None = None) -> list[ArmRuns]:
    """Each of a grid's arms on a finding's endpoint. `measured` replaces the rows' own values."""
    measured = cells.values[spec.endpoint] if measured is None else measured
    arms = grid.fill(measured, cells.usable)
    if spec.binary:
        voided = grid.voided(measured == spec.bad, cells.usable)
        arms = [arm._replace(voided=marks) for arm, marks in zip(arms, voided, strict=True)]
    elif spec.given:
        raw = grid.spread(cells.raw[spec.endpoint], cells.usable)
        arms = [arm._replace(raw=unconditional) for arm, unconditional in zip(arms, raw, strict=True)]
    return arms
