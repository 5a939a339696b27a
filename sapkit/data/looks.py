"""Which look each run belongs to, which look the runs have reached, and which runs are still to make.

A look is a registered set of runs, so it never depends on what happened to finish first.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
import pandas as pd

from sapkit.data.filters import positions_in
from sapkit.errors import InputError, listed
from sapkit.plan import Plan
from sapkit.plan.drawing import drawn_order
from sapkit.plan.looks import Looks
from sapkit.stats.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Progress:
    """Some rows, set against the registered runs. Without `arms` there are no rows yet."""

    plan: Plan
    looks: Looks
    arms: pd.Categorical | None = None
    tasks: pd.Categorical | None = None
    seeds: pd.Categorical | None = None
    attempted: Bools | None = None

    @cached_property
    def task_order(self) -> list[str]:
        """The registered tasks in the order to run them. One that the plan only counts is blank until it is seen."""
        everything = self.plan.pocket("all")
        if not self.plan.has_tasks:
            return [""]
        if ids := list(everything.task_ids):
            return drawn_order(ids, self.looks.seed) if self.looks.by == "tasks" else ids
        seen = [] if self.tasks is None else sorted(set(self.tasks[self._of_study].unique()) - {""})
        return seen + [""] * ((everything.task_count or 1) - len(seen))

    @cached_property
    def seed_order(self) -> list[str]:
        """The registered seeds: as listed, or from 0. They count from 1 where several tasks all show that they do."""
        if self.looks.seeds:
            return list(self.looks.seeds)
        first = 0
        if self.seeds is not None and self.tasks is not None:
            seed = positions_in(self.seeds, ["0", "1"])[self._of_study]
            started = len(self.tasks[self._of_study][seed == 1].unique())
            first = int(not (seed == 0).any() and started >= max(len(self.task_order), 2))
        return [str(first + place) for place in range(self.plan.repetitions.confirmatory or 1)]

    @cached_property
    def _of_study(self) -> Bools:
        if self.arms is None or self.attempted is None:
            return np.zeros(0, dtype=bool)
        return self.attempted & self.arms.isin(self.plan.compared_arms)

    @cached_property
    def _places(self) -> pd.DataFrame:
        """For each row, the position of its `arm`, `task` and `seed` among the registered ones, or -1."""
        if self.arms is None:
            return pd.DataFrame(columns=["arm", "task", "seed"], dtype=int)
        arm = np.where(self._of_study, positions_in(self.arms, self.plan.compared_arms), -1)
        task = (
            0 * arm if self.tasks is None else np.where(self.tasks == "", -1, positions_in(self.tasks, self.task_order))
        )
        places = pd.DataFrame({"arm": arm, "task": task})
        if self.seeds is not None and (self.looks.by == "seeds" or self.looks.seeds):
            return places.assign(seed=positions_in(self.seeds, self.seed_order))
        return places.assign(seed=self._repeat_numbers(places))

    def _repeat_numbers(self, places: pd.DataFrame) -> Ints:
        """Any labels will do for a task's repeats, and the lowest count. Rows without one cannot be told apart."""
        most, runs = len(self.seed_order), [places["arm"], places["task"]]
        label, blank = np.zeros(len(places), dtype=int), np.ones(len(places), dtype=bool)
        if self.seeds is not None:
            label = positions_in(self.seeds, sorted(self.seeds.categories, key=_natural))
            blank = np.asarray(self.seeds == "")
        label = np.where(blank, len(places) + np.arange(len(places)), label)
        number = pd.Series(label).groupby(runs).rank(method="dense").to_numpy(int) - 1
        return np.where(number < most, number, np.where(blank, most - 1, -1))

    @cached_property
    def _look_of(self) -> Ints:
        """(tasks, seeds): the number of the first look that takes each registered run."""
        shape = len(self.task_order), len(self.seed_order)
        place = np.indices(shape)[0 if self.looks.by == "tasks" else 1]
        return np.searchsorted(self.looks.counts(self.plan), place, side="right") + 1

    @cached_property
    def _made(self) -> Bools:
        """(arms, tasks, seeds): the registered runs that have a row."""
        made = np.zeros((len(self.plan.compared_arms), *self._look_of.shape), dtype=bool)
        made[tuple(self._places[(self._places >= 0).all(axis=1)].to_numpy().T)] = True
        return made

    @cached_property
    def due(self) -> Ints:
        """Each row's first look; one past the last if none takes it, and 0 if it is no run of the study."""
        places, beyond = self._places, len(self.looks.counts(self.plan)) + 1
        due = np.where((places >= 0).all(axis=1), self._look_of[places["task"], places["seed"]], beyond)
        return due * self._of_study

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each `look`, the `runs` of all arms that it takes, and how many of them have been `made`."""
        added = {
            "runs": np.bincount(self._look_of.ravel()) * len(self._made),
            "made": np.bincount(self._look_of.ravel(), self._made.sum(axis=0).ravel()).astype(int),
        }
        return pd.DataFrame(added).cumsum().iloc[1:].rename_axis("look").reset_index()

    @cached_property
    def reached(self) -> int:
        """The latest look whose runs were all attempted, or 0. The last may lack `repetitions.tolerance` of them."""
        if ((~self._made).sum(axis=(1, 2)) / self._look_of.size <= self.plan.repetitions.tolerance).all():
            return len(self.counts)
        return int((self.counts["made"] == self.counts["runs"]).sum())

    def lacking(self, look: int) -> pd.DataFrame:
        """The `task`, `seed` and `arm` of each run of this look that has no row, in the order to run them."""
        task, seed, arm = np.nonzero(np.moveaxis(~self._made & (self._look_of <= look), 0, 2))
        orders = {
            "task": (self.task_order, task),
            "seed": (self.seed_order, seed),
            "arm": (self.plan.compared_arms, arm),
        }
        runs = pd.DataFrame({name: np.array(order, dtype=object)[place] for name, (order, place) in orders.items()})
        if self.seeds is not None and self.looks.by == "tasks" and not self.looks.seeds and len(runs):
            runs["seed"] = list(self._free_seeds(task.tolist(), arm.tolist()))
        return runs.astype(str)

    def _free_seeds(self, tasks: list[int], arms: list[int]) -> Iterator[str]:
        """For each run, a label that its arm lacks on its task: another arm's, one used elsewhere, or a new one."""
        rows = self._places.assign(seed=self.seeds)[self._of_study]
        usual, used = sorted(set(rows["seed"]), key=_natural), defaultdict[tuple[int, int], set[str]](set)
        for arm, task, label in rows[rows["task"].isin(tasks)].itertuples(index=False):
            used[task, arm].add(label)
        for task, arm in zip(tasks, arms, strict=True):
            others = set().union(*(used[task, other] for other in range(len(self._made)))) - used[task, arm]
            labels = chain(sorted(others, key=_natural), usual, self.seed_order, map(str, count()))
            label = next(label for label in labels if label and label not in used[task, arm])
            used[task, arm].add(label)
            yield label

    def check(self, files: str) -> None:
        """Refuse results in which the looks cannot be found."""
        plan, seeds = self.plan, self.seeds
        if self.looks.by == "tasks" and self.tasks is None:
            raise InputError(f"{files}: looks by tasks need a task column. Name it under columns.task.")
        if self.looks.by == "tasks" and not self.looks.seeds:
            return
        if seeds is None or (seeds[self._of_study] == "").any():
            raise InputError(
                f"{files}: the plan's looks need each run's seed, and the column {plan.columns.seed!r} is blank or "
                "absent. Fill it in, or name another under columns.seed."
            )
        if self._of_study.any() and not (self._places["seed"][self._of_study] >= 0).any():
            found = listed(sorted(seeds[self._of_study].unique(), key=_natural), 5)
            raise InputError(
                f"{files}: the looks take the seeds {listed(self.seed_order, 5)}, and the results have {found}. "
                "List the study's seeds, in the order to run them, under looks.seeds."
            )


def _natural(label: str) -> list[tuple[int, str]]:
    """A key that sorts `run2` before `run10`."""
    return [(len(part) if place % 2 else 0, part) for place, part in enumerate(re.split(r"(\d+)", label))]
