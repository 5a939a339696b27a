"""The tasks fixed and broken, as a table that opens to their runs."""

import pandas as pd

from sapkit.analyses.experiment.finding import KEY
from sapkit.data.cells import Cells
from sapkit.data.runs import Runs, cells_of
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Prose
from sapkit.present.explorer import TaskExplorer
from sapkit.words import terms
from sapkit.words.numbers import count, name, names, when

_MOST_ROWS = 10_000
_MOST_RUNS = 60_000
"""Past these the page would be slow, so the table holds the tasks that changed most."""


def _first_findings(tasks: pd.DataFrame) -> pd.DataFrame:
    """For each comparison, the rows of its first finding."""
    return tasks.merge(tasks[KEY].drop_duplicates("comparison"))


def explorer(plan: Plan, tasks: pd.DataFrame, runs: Runs) -> TaskExplorer | None:
    """From `to_tasks`. A task's change is judged on the first endpoint."""
    if tasks.empty:
        return None
    cells, first = cells_of(plan, runs), _first_findings(tasks)
    each = max(1, len(cells.frame) // first["task"].nunique())
    ordered = first.sort_values("gain", key=abs, ascending=False, kind="stable").head(
        min(_MOST_ROWS, _MOST_RUNS // each)
    )
    spec = plan.finding_of(first.iloc[0])
    one = first["comparison"].nunique() == 1
    sides = [terms.arm(plan, arm) for arm in (spec.treatment, spec.comparator)] if one else ["first", "second"]
    spec_of = {key: plan.finding_by_key[tuple(rows[KEY].iloc[0])] for key, rows in tasks.groupby("endpoint")}
    table = ordered[["comparison", "task", "change"]]
    for key, rows in list(tasks.groupby("endpoint", sort=False))[:2]:
        values = rows.drop_duplicates(["comparison", "task"]).set_index(["comparison", "task"])[
            ["treatment", "comparator"]
        ]
        values = (100 * values).round(1) if spec_of[key].binary else values
        values.columns = [f"{terms.task_value(plan, spec_of[key])}, {side}" + " " * at for at, side in enumerate(sides)]
        table = table.join(values, on=["comparison", "task"])
    versus = {spec.comparison: terms.versus(plan, spec) for spec in plan.findings}
    which = f"The {len(table):,} tasks that changed most" if len(table) < len(first) else "Each task"
    caption = f"{which}, and how {name(terms.endpoint(plan, spec.endpoint))} changed on it."
    caption += when(table.isna().any(axis=None), " A blank means that the arm has no value there.")
    table = table.assign(comparison=table["comparison"].map(versus))
    return TaskExplorer(table, _runs(cells, tasks["comparison"].unique(), table["task"]), caption, "tbl-tasks")


def _runs(cells: Cells, comparisons: list[str], tasks: pd.Series) -> pd.DataFrame:
    plan = cells.plan
    arms = {arm for key in comparisons for arm in (plan.comparisons[key].treatment, plan.comparisons[key].comparator)}
    labels = {"task": cells.tasks, "arm": cells.arms, "level": cells.levels, "seed": cells.seeds}
    runs = pd.DataFrame({key: value for key, value in labels.items() if value is not None})
    runs["State"] = pd.Categorical([fate.reason or "included" for fate in cells.dispositions]).take(cells.fate)
    for key in plan.needed_endpoints[:4]:
        values = pd.array(cells.values[key], "boolean") if plan.endpoints[key].kind == "binary" else cells.raw[key]
        runs[terms.endpoint(plan, key) + " " * (terms.endpoint(plan, key) in runs)] = values
    runs = runs[runs["arm"].isin(arms) & runs["task"].isin(tasks) & cells.attempted]
    return runs.assign(arm=runs["arm"].astype(str).map(lambda arm: terms.arm(plan, arm))).sort_values(list(runs)[:3])


def changes(plan: Plan, tasks: pd.DataFrame) -> Prose | None:
    """The tasks broken and fixed, by name, for the first comparisons."""
    items = []
    for _, rows in list(_first_findings(tasks).groupby("comparison", sort=False))[:3] if len(tasks) else ():
        spec = plan.finding_of(rows.iloc[0])
        lead = name(terms.finding_name(plan, spec))
        for change in ("broken", "worse", "fixed", "better"):
            if len(named := rows[rows["change"] == change].sort_values("gain", key=abs, ascending=False)["task"]):
                items.append(f"{lead}, {count(len(named), 'task')} {change}: {names(named, most=10)}.")
    return show.sentences(*items)
