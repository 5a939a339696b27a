"""A simulated study as the rows of a results file."""

import numpy as np
import pandas as pd

from sapkit.plan import Plan
from sapkit.power.worlds import Studies
from sapkit.readers.table import FAULT, SIMULATED


def study_rows(plan: Plan, studies: Studies, index: int) -> pd.DataFrame:
    """One of the studies, with every column that the plan reads."""
    design, columns = studies.design, plan.columns
    task, seed = np.nonzero(design.attempted[0])
    attributes = dict.fromkeys((name for pocket in plan.pockets.values() for name in pocket.where), "other")
    tasks = pd.DataFrame(
        attributes | group.attributes | dict.fromkeys(columns.task if design.tasks else (), label)
        for group in design.groups
        for label in group.labels
    )
    constants = {name: values[0] for name, values in plan.inclusion.items()}
    if plan.boundaries:
        constants[plan.boundaries.column] = plan.boundaries.segments[plan.boundaries.pool][0]
    if columns.started:
        constants[columns.started] = "2000-01-01T00:00:00Z"
    arms = []
    for arm, raw in studies.raw.items():
        measured = _columns(plan, {name: values[index, task, seed] for name, values in raw.items()})
        fault = np.where(studies.crashed[arm][index, task, seed], "simulated crash", "")
        own = {columns.arm: arm, columns.seed: seed.astype(str), FAULT: fault, SIMULATED: "true"}
        arms.append(pd.DataFrame(tasks.reindex(task).to_dict("list") | constants | own | measured))
    return pd.concat(arms, ignore_index=True)


def _columns(plan: Plan, raw: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Columns whose sums give these endpoints. Endpoints with fewer columns take theirs first; spare columns are 0."""
    columns: dict[str, np.ndarray] = {}
    for name in sorted(raw, key=lambda own: len(plan.endpoints[own].added(own))):
        added, subtracted = plan.endpoints[name].added(name), plan.endpoints[name].subtract
        free = [column for column in added if column not in columns]
        columns |= {column: 0 * raw[name] for column in (*added, *subtracted) if column not in columns}
        if free:
            columns[free[0]] = raw[name] - sum(columns[c] for c in added) + sum(columns[c] for c in subtracted)
    blank = np.full_like(next(iter(raw.values())), np.nan)
    unread = {c: blank for name, own in plan.endpoints.items() for c in (*own.added(name), *own.subtract)}
    return unread | columns
