"""The tables that back a paper's main one: every arm, every finding and every task."""

import pandas as pd

from sapkit.analyses.claims.sentences import mean_and_spread
from sapkit.analyses.experiment.arm_tables import arm_row, arms_note
from sapkit.analyses.experiment.tables import families
from sapkit.data.cells import Cells
from sapkit.plan import Plan
from sapkit.present.blocks import Table, literal
from sapkit.words import terms
from sapkit.words.numbers import level, when
from sapkit.words.scale import Scale

_MOST_TASKS = 500


def results(plan: Plan, arms: pd.DataFrame) -> Table:
    """Every row of `to_arms`."""
    rows, order = [], list(plan.endpoints)
    for arm in sorted(arms.itertuples(), key=lambda arm: order.index(arm.endpoint)):
        shown, interval = arm_row(plan, arm), f"{level(plan.alpha)} interval"
        row = {"Endpoint": terms.endpoint(plan, arm.endpoint)}
        row |= {"Pocket": terms.pocket(plan, arm.pocket)} if (arms["pocket"] != "all").any() else {}
        row |= {key: shown[key] for key in ("Arm", "Runs", "Tasks") if key in shown}
        rows.append(row | {"Mean ± SD": mean_and_spread(Scale.of(plan, arm.endpoint), arm), interval: shown[interval]})
    caption = "Each arm's mean, standard deviation (SD) and interval."
    return Table(rows, caption, "tbl-results", arms_note(plan, arms, spends=False), data=arms)


def findings(plan: Plan, frame: pd.DataFrame) -> list[Table]:
    """Every row of `correct`, by family."""
    return [block for block in families(plan, frame, most=len(frame)) if isinstance(block, Table)]


def to_task_means(cells: Cells) -> pd.DataFrame:
    """The mean of each arm's included runs: a row for each `endpoint` and `task`, and a column for each arm."""
    if cells.tasks is None:
        return pd.DataFrame()
    kept = cells.included & cells.planned
    values = pd.DataFrame({key: cells.values[key][kept] for key in cells.plan.endpoints})
    levels = [] if cells.levels is None else [cells.levels[kept]]
    means = values.groupby([cells.tasks[kept], cells.arms[kept], *levels], observed=True).mean()
    means = means.groupby(level=[0, 1], observed=True).mean()  # levels weigh equally
    arms = [arm for arm in dict.fromkeys([*cells.plan.compared_arms, *cells.rows_of]) if arm in means.index.unique(1)]
    return pd.concat({key: means[key].unstack()[arms] for key in means}, names=["endpoint", "task"])


def tasks(plan: Plan, means: pd.DataFrame) -> list[Table]:
    """A table for each endpoint of `to_task_means`; or none, if there are more tasks than a paper would print."""
    tables = []
    for index, key in enumerate(plan.endpoints if 0 < len(means) <= _MOST_TASKS * len(plan.endpoints) else (), 1):
        frame, scale, given = means.loc[key], Scale.of(plan, key), plan.endpoints[key].given
        shown = frame.map(scale.level, like=frame.abs().stack().median() if frame.count().any() else None)
        shown = shown.rename(columns=lambda arm: terms.arm(plan, arm)).rename_axis("Task")
        over = f"{'rate' if scale.binary else 'mean'} over its {terms.runs_where(plan, given) if given else 'runs'}"
        caption = literal(f"Each arm's {terms.with_units(plan, key)} on each task: the {over}.")
        note = when(frame.isna().any(axis=None), "A dash means that no run has a value.")
        tables.append(Table(shown, caption, f"tbl-tasks-{index}", note, data=frame))
    return tables
