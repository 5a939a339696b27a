"""The study task by task: which were planned and ran, and what each arm did on each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.steps import UNIT_COLUMNS, unit_rows
from sapkit.data.cells import UNLISTED
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Samples
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan

COLUMNS = [*UNIT_COLUMNS, "gain", "change"]

_MOST_FINDINGS = 12


def task_register(plan: Plan, runs: Runs) -> pd.DataFrame:
    """Each `task` whose `state` is `absent` (listed, with no included run) or `unlisted` (run, and left out)."""
    if is_empty(runs) or (cells := cells_of(plan, runs)).tasks is None:
        return pd.DataFrame(columns=["task", "state"])
    absent: set[str] = set()
    for pocket in {spec.pocket for spec in cells.plan.decisive} or {"all"}:
        if listed := cells.plan.pocket(pocket).task_ids:
            absent |= set(listed) - set(cells.tasks[cells.included & cells.pockets[pocket]].unique())
    if cells.progress and cells.progress.looks.by == "tasks":  # those of a later look are not yet owed
        absent &= set(cells.progress.task_order[: cells.look.count if cells.look else 0])
    left_out = np.array([fate.reason == UNLISTED for fate in cells.dispositions])[cells.fate]
    states = {"absent": sorted(absent), "unlisted": sorted(cells.tasks[left_out].unique())}
    return pd.DataFrame([(task, state) for state, tasks in states.items() for task in tasks], columns=["task", "state"])


def to_tasks(plan: PlanLike, runs: Runs, findings: pd.DataFrame | None = None) -> pd.DataFrame:
    """Compare two arms on each task, whatever the plan's unit.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.
    findings : The rows of the findings to take. By default the first dozen decisive ones.

    Returns
    -------
    The columns of `to_units` with the task as the unit, for paired findings without `between`.
    A ratio is not in logarithms here, and
    its `difference` is the ratio. `gain` is the difference, signed so that positive favours the treatment. `change` is
    `better`, `worse` or `same`; or `fixed` or `broken`, where a binary endpoint goes from never to always, or back.
    A task on which only one arm has a value has that value, no difference, and the change `not compared`.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> tasks = sapkit.to_tasks(study.plan, study.runs)
    >>> len(tasks.query("endpoint == 'cost'"))
    7
    """
    if is_empty(runs):
        return pd.DataFrame(columns=COLUMNS)
    cells = cells_of(as_plan(plan), runs)
    plan, samples = cells.plan, Samples(cells)
    specs = (plan.decisive or plan.findings)[:_MOST_FINDINGS]
    if findings is not None:
        keys = findings[["family", "comparison", "endpoint", "pocket"]].itertuples(index=False)
        specs = tuple(plan.finding_by_key[tuple(key)] for key in keys)
    frames = [_task_rows(samples, spec) for spec in specs if spec.paired and plan.has_tasks and not spec.between]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=COLUMNS)


def _task_rows(samples: Samples, spec: FindingSpec) -> pd.DataFrame:
    spec = replace(spec, unit="task")
    rows = unit_rows(samples, spec)
    if len(rows) < samples.grid(spec).shape[1]:
        apart = unit_rows(samples, spec, paired=False).dropna(subset=["treatment", "comparator"], how="all")
        lone = apart[~apart["task"].isin(rows["task"])].drop_duplicates("task", keep=False)
        rows = pd.concat([rows, lone], ignore_index=True)
    gain = spec.sign * rows["difference"]
    changes = {
        "fixed": spec.binary & (gain == 1),
        "broken": spec.binary & (gain == -1),
        "better": gain > 0,
        "worse": gain < 0,
        "not compared": gain.isna(),
    }
    if spec.ratio:
        rows[["treatment", "comparator", "difference"]] = np.exp(rows[["treatment", "comparator", "difference"]])
    return rows.assign(gain=gain, change=np.select(list(changes.values()), list(changes), "same"))
