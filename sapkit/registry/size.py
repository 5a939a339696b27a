"""Whether a plan fixes its size, and whether the results keep to it.

A study that may grow until it wins has far more false wins than its level says.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.plan import Plan


@dataclass(frozen=True)
class Size:
    """The most that a pocket may hold in each arm. 0 stands for a count that the plan leaves open."""

    tasks: int
    seeds: int


def registered_size(plan: Plan, pocket: str, arm: str | None = None) -> Size:
    """The pocket's size at the end of the study. Both checks below read the plan's counts only through this."""
    return Size(plan.pocket(pocket).task_count or 0, plan.registered_seeds(pocket, arm))


def open_count(plan: Plan, cells: Cells | None = None) -> str | None:
    """The dotted key of a count that a confirmatory finding needs and the plan does not give.

    Results that turn out to have no task column need no count of tasks.
    """
    has_tasks = cells.tasks is not None if cells else bool(plan.columns.task)
    for pocket in dict.fromkeys(spec.pocket for spec in plan.confirmatory):
        size = registered_size(plan, pocket)
        if has_tasks and not size.tasks:
            return "tasks" if pocket == "all" else f"pockets.{pocket}.tasks"
        if not size.seeds:
            return "repetitions.confirmatory"
    if plan.columns.factor and not all(spec.levels for spec in plan.confirmatory):
        return "levels"
    return None


def excesses(plan: Plan, cells: Cells) -> Iterator[str]:
    """Each way in which the confirmatory findings or a ranking rest on more than the plan registers, as a clause.

    Only analysed runs count, so one that replaces an excluded run is no excess.
    """
    samples: dict[str, set[tuple[str, ...]]] = {}
    for spec in plan.confirmatory:
        arms = [(spec.treatment, spec.comparator)] if spec.paired else [(spec.treatment,), (spec.comparator,)]
        samples.setdefault(spec.pocket, set()).update(arms)
    if plan.leaderboard:
        samples.setdefault("all", set()).add(tuple(filter(plan.ranks, cells.rows_of)))
    tasks = 0 if cells.tasks is None else cells.tasks.codes
    levels = 0 if cells.levels is None else cells.levels.codes
    runs = pd.DataFrame({"arm": cells.arms, "task": tasks, "level": levels, "allowed": _seeds_allowed(plan, cells)})
    for pocket, groups in samples.items():
        compared = cells.arms.isin({arm for arms in groups for arm in arms})
        analysed = runs[cells.included & cells.pockets[pocket] & compared]
        counts = (
            analysed.groupby(["arm", "task", "level"], observed=True)
            .allowed.agg(runs="size", allowed="max")
            .reset_index()
        )
        tasks_of = {arm: set(rows.task) for arm, rows in counts.groupby("arm", observed=True)}
        most = max(len(set().union(*(tasks_of.get(arm, ()) for arm in arms))) for arms in groups)
        where = "" if pocket == "all" else f" in the pocket {pocket!r}"
        if 0 < (registered := registered_size(plan, pocket).tasks) < most:
            yield f"the results have {most:,} tasks{where}, and the plan registers {registered:,}"
        if len(over := counts[(counts.allowed > 0) & (counts.runs > counts.allowed)]):
            worst = over.loc[over.runs.idxmax()]
            on = "" if cells.tasks is None else " of one task"
            yield f"an arm has {worst.runs:,} runs{on}{where}, and the plan registers {worst.allowed:,}"
    if plan.benchmarks and cells.groups is not None:
        seen = pd.Series(cells.groups[runs.task[cells.included].unique()]).value_counts()
        for name, registered in plan.benchmarks.items():
            if seen.get(name, 0) > registered:
                yield f"the benchmark {name!r} has {seen[name]:,} tasks, and the plan registers {registered:,}"


def _seeds_allowed(plan: Plan, cells: Cells) -> np.ndarray:
    """For each row, the most seeds that any pocket which holds it registers. Pockets share their runs."""
    allowed = np.zeros(len(cells.frame), dtype=np.int64)
    for pocket, rows in cells.pockets.items():
        allowed = np.maximum(allowed, rows * registered_size(plan, pocket).seeds)
    for arm in filter(plan.seeds_of, plan.arms):
        allowed[cells.arms == arm] = registered_size(plan, "all", arm).seeds
    return allowed
