"""The tasks and seeds of a simulated study."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.experiment import Pocket
from sapkit.simulation import grouping
from sapkit.stats.arrays import Bools, Floats, Ints

MAX_RUNS = 10**6
"""The most runs of one arm in one simulated study."""


@dataclass(frozen=True)
class TaskGroup:
    """Tasks that one pocket brings, and which share their attributes."""

    labels: tuple[str, ...]
    attributes: dict[str, str]


@dataclass(frozen=True)
class Design:
    tasks: int | None
    """Of the primary pocket, which is that of the first decisive finding. None if the study has no tasks."""
    seeds: int
    fixed_tasks: bool
    """The claim is about one set of tasks, which every simulated study shares."""
    groups: tuple[TaskGroup, ...]
    members: dict[str, Ints]
    """Each pocket's tasks, as positions."""
    attempted: Bools
    """(1, tasks, seeds): the runs that each arm makes, or that any does if some have their own counts."""
    levels: tuple[str, ...] = ()
    """Of a second factor, laid out as in a `Sample`."""
    grouping: pd.Categorical | None = None
    """Each task's cluster or benchmark."""
    depths: dict[str, Ints | int] = field(default_factory=dict)
    """If some arms have their own counts: each arm's runs on a task."""

    def made_by(self, arm: str) -> Bools:
        if arm not in self.depths:
            return self.attempted
        return self.attempted & (np.arange(self.attempted.shape[2]) < np.reshape(self.depths[arm], (-1, 1)))

    def spread(self, amounts: Mapping[str, float]) -> Floats | float:
        """An amount for each level or benchmark, so that it can be added to (studies, tasks, seeds)."""
        if not amounts:
            return 0
        if self.grouping is not None:
            return np.array([amounts.get(name, 0) for name in self.grouping])[:, None]
        return np.repeat([amounts.get(name, 0) for name in self.levels], self.attempted.shape[2] // len(self.levels))

    def runs_of(self, pocket: str) -> tuple[slice, Ints | slice, slice]:
        """The index that cuts a pocket out of (studies, tasks, seeds)."""
        rows = self.members[pocket]
        width = None if self.levels else int(self.attempted[0, rows].sum(axis=1).max())
        together = rows[-1] - rows[0] + 1 == len(rows)
        return slice(None), slice(rows[0], rows[-1] + 1) if together else rows, slice(width)


def design_of(plan: Plan, pockets: list[str], tasks: int | None = None, seeds: int | None = None) -> Design:
    """Lay out these pockets, the first with `tasks` and `seeds` if they are given.

    Each named pocket brings its own tasks, and a pocket of unknown size is as large as the first. Tasks count for
    every pocket whose conditions they meet.
    """
    primary = pockets[0]
    tasks, seeds = tasks or plan.pocket(primary).task_count, seeds or plan.registered_seeds(primary)
    if not seeds and not tasks:
        raise InputError(f"{plan.path}: the study's size is not given. Add `tasks` or `repetitions.confirmatory`.")
    if tasks is None and pockets != ["all"]:
        raise InputError(f"{plan.path}: pockets.{primary} has no size to simulate. Add its `tasks`, or `power.tasks`.")
    if (tasks or 1) * (seeds := seeds or 1) > MAX_RUNS:
        raise InputError(f"{plan.path}: {tasks} tasks x {seeds} seeds is more than {MAX_RUNS:,} runs to simulate.")
    groups: list[TaskGroup] = []
    claimed = {task for pocket in plan.pockets.values() for task in pocket.task_ids}
    selected: list[tuple[str, ...]] = []
    for name in sorted(pockets, key=lambda name: (name == "all", -len(_of_tasks(plan, name).where))):
        pocket = _of_tasks(plan, name)
        have = _labels(plan, name, groups)
        wanted = (tasks or 1) if name == primary else pocket.task_count or tasks or 1
        taken = set(_labels(plan, "all", groups))
        listed = pocket.task_ids or (task for task in plan.pocket("all").task_ids if task not in claimed)
        spare = [task for task in listed if task not in taken]
        labels = (spare + [f"{name} {index + 1}" for index in range(wanted)])[: max(wanted - len(have), 0)]
        groups.append(TaskGroup(tuple(labels), {column: values[0] for column, values in pocket.where.items()}))
        selected += [pocket.where.get(plan.columns.group or "", ())] * len(labels)
    position = {label: index for index, label in enumerate(_labels(plan, "all", groups))}
    members = {name: np.array([position[label] for label in _labels(plan, name, groups)]) for name in pockets}
    depth = np.zeros(len(position), dtype=int)
    for name, rows in members.items():
        depth[rows] = np.maximum(depth[rows], seeds if name == primary else plan.registered_seeds(name) or seeds)
    depths = {arm: plan.seeds_of(arm) or depth for arm in plan.compared_arms if any(map(plan.seeds_of, plan.arms))}
    depth = np.max(np.broadcast_arrays(0 * depth, *depths.values()), axis=0) if depths else depth
    attempted = np.tile(np.arange(depth.max()) < depth[:, None], len(plan.levels) or 1)[None]
    design = Design(tasks, seeds, plan.unit != "task" or not tasks, tuple(groups), members, attempted)
    return replace(design, levels=plan.levels, grouping=grouping.assign(plan, selected), depths=depths)


def _of_tasks(plan: Plan, name: str) -> Pocket:
    """A pocket as it selects tasks. A factor's level selects none, and benchmarks bring their registered number."""
    pocket = plan.pocket(name)
    where = {column: values for column, values in pocket.where.items() if column != plan.columns.factor}
    registered = sum(plan.benchmarks.get(value, 0) for value in where.get(plan.columns.benchmark or "", ()))
    return pocket.model_copy(update={"where": where, "tasks": pocket.tasks or registered or None})


def _labels(plan: Plan, name: str, groups: list[TaskGroup]) -> list[str]:
    pocket = _of_tasks(plan, name)
    ids = set(pocket.task_ids)

    def belongs(group: TaskGroup, label: str) -> bool:
        if pocket.where or not ids or name == "all":
            return all(group.attributes.get(column) in values for column, values in pocket.where.items())
        return label in ids or label.rpartition(" ")[0] == name

    return [label for group in groups for label in group.labels if belongs(group, label)]
