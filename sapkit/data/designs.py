"""The columns of a design: each run's level of a second factor, and each task's cluster or benchmark."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sapkit.data.checks import files_of
from sapkit.data.filters import labels_of
from sapkit.errors import InputError, listed, suggest
from sapkit.plan import Plan
from sapkit.readers.table import Table
from sapkit.stats.arrays import Bools


def unregistered(plan: Plan, frame: pd.DataFrame, files: str) -> Iterator[tuple[str, Bools]]:
    """The rows of levels or benchmarks that the plan does not list. One that it names must be in the results."""
    named = [level for spec in plan.findings for level in spec.levels]
    for noun, column, kept, wanted in (
        ("level", plan.columns.factor, plan.levels, [*plan.levels, *named]),
        ("benchmark", plan.columns.benchmark, plan.benchmarks, [*plan.benchmarks]),
    ):
        if not column:
            continue
        labels = labels_of(frame[column])
        present = labels.unique().tolist()
        for name in dict.fromkeys(wanted):
            if name not in present:
                raise InputError(
                    f"{files}: no row has the {noun} {name!r} in column {column!r}. {suggest(name, present)}"
                )
        if kept:
            yield f"{noun} not listed in the plan", ~labels.isin([*kept, ""])


def check_design(plan: Plan, table: Table, labels: Mapping[str, pd.Categorical], counted: Bools) -> None:
    """A design needs tasks, and a lost run needs its level as much as any other, or it could not be filled in."""
    if (plan.columns.factor or plan.columns.group) and "task" not in labels:
        raise InputError(f"{files_of(table)}: the column {listed(plan.columns.task)} is blank throughout. Fill it in.")
    if "level" in labels and (blank := np.asarray(labels["level"] == "") & counted).any():
        raise InputError(
            f"{table.locate(int(blank.argmax()))}: the column {plan.columns.factor!r} is blank. Fill it in."
        )


def groups_of_tasks(plan: Plan, table: Table, tasks: pd.Categorical | None, counted: Bools) -> pd.Categorical | None:
    """Each task's one cluster or benchmark, from any of its counted rows. A task that has none of these is blank."""
    if not (column := plan.columns.group) or tasks is None:
        return None
    noun, labels = "cluster" if plan.columns.cluster else "benchmark", labels_of(table.frame[column])
    counted = counted & np.asarray(tasks != "")
    named, group = counted & np.asarray(labels != ""), np.full(len(tasks.categories), -1)
    group[tasks.codes[named]] = labels.codes[named]
    if (blank := counted & (group[tasks.codes] < 0)).any():
        raise InputError(f"{table.locate(int(blank.argmax()))}: the column {column!r} is blank. Fill it in.")
    if (other := named & (group[tasks.codes] != labels.codes)).any():
        row = int(other.argmax())
        both = f"{labels[row]!r} here, and in {labels.categories[group[tasks.codes[row]]]!r} elsewhere"
        raise InputError(
            f"{table.locate(row)}: the task {tasks[row]!r} is in the {noun} {both}. If these are different tasks, "
            f"write `columns.task: [{', '.join([column, *plan.columns.task])}]`."
        )
    return pd.Categorical(np.append(labels.categories.to_numpy(object), "")[group])
