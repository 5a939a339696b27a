"""A simulated study as the rows of a results file."""

import numpy as np
import pandas as pd

from sapkit.data.endpoints import meets
from sapkit.plan import Plan
from sapkit.plan.endpoints import Condition
from sapkit.readers.table import FAULT, SIMULATED
from sapkit.simulation.worlds import Studies


def study_rows(plan: Plan, studies: Studies, index: int) -> pd.DataFrame:
    """One of the studies, with every column that the plan reads."""
    design, columns = studies.design, plan.columns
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

    listed = plan.looks.seeds if plan.looks else ()
    seeds = np.array(
        [*listed, *(f"{'extra ' * bool(listed)}{n}" for n in range(len(listed), design.attempted.shape[2]))]
    )

    def rows(arm: str, raw: dict[str, np.ndarray], present: np.ndarray, faults: np.ndarray) -> pd.DataFrame:
        task, seed = np.nonzero(present)
        measured = _columns(plan, {name: values[index, task, seed] for name, values in raw.items()})
        labels = {columns.arm: arm, columns.seed: seeds[seed], FAULT: faults[task, seed], SIMULATED: "true"}
        for name, values in studies.labels.get(arm, {}).items():
            measured[plan.references[name].column] = values[index, task, seed]
        if columns.factor:
            level, seed = np.divmod(seed, present.shape[1] // len(design.levels))
            labels |= {columns.factor: np.array(design.levels)[level], columns.seed: seed.astype(str)}
        if columns.group and design.grouping is not None:
            labels[columns.group] = np.asarray(design.grouping)[task]
        return pd.DataFrame(tasks.reindex(task).to_dict("list") | constants | labels | measured)

    parts = []
    for arm, raw in studies.raw.items():
        losses = studies.losses[arm]
        attempted = losses.attempted[index % len(losses.attempted)]
        if losses.first_tries:
            again = ~np.isnan(next(iter(losses.first_tries.values()))[index])
            parts.append(rows(arm, raw | losses.first_tries, again, np.full(again.shape, "voided")))
        crashed = np.zeros_like(attempted) if losses.crashed is None else losses.crashed[index]
        parts.append(rows(arm, raw, attempted, np.where(crashed, "crash", "")))
    return pd.concat(parts, ignore_index=True)


def _columns(plan: Plan, raw: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Columns that give these endpoints. Plain ones with few columns take theirs first, and spare columns are 0."""
    size = len(next(iter(raw.values())))
    columns: dict[str, np.ndarray] = {}
    for endpoint in plan.endpoints.values():
        columns |= dict(zip(endpoint.references[::-1], (np.ones(size), np.zeros(size)), strict=False))
    for name in sorted(raw, key=lambda name: (bool(plan.endpoints[name].when), len(plan.endpoints[name].added(name)))):
        endpoint, values = plan.endpoints[name], raw[name]
        added, subtracted = endpoint.added(name), endpoint.subtract
        free = [column for column in added if column not in columns]
        if endpoint.when:
            values = _meeting(endpoint.when, values)
        if free and values.dtype == object:
            columns[free[0]] = values
        elif free:
            columns |= {column: 0 * values for column in (*added, *subtracted) if column not in columns}
            columns[free[0]] = values - sum(columns[c] for c in added) + sum(columns[c] for c in subtracted)
    read = (
        column for name, endpoint in plan.endpoints.items() for column in (*endpoint.added(name), *endpoint.subtract)
    )
    return dict.fromkeys(read, np.full(size, np.nan)) | columns


def _meeting(condition: Condition, holds: np.ndarray) -> np.ndarray:
    """Values that meet a `when` just where they should."""
    if condition.reads_words:
        return np.select([holds == 1, holds == 0], [condition.equals[0], "other"], "").astype(object)
    marks = np.array([*map(float, condition.equals), *condition.limits.values()])
    tried = np.concatenate([marks, [marks.mean()], marks - 1, marks + 1])
    met = meets(condition, tried)
    return np.select([holds == 1, holds == 0], [tried[met.argmax()], tried[met.argmin()]], np.nan)
