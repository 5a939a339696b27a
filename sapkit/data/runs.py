"""The `runs` frame: the table with each row's disposition. Every step can start from it, however it was edited."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from sapkit.caching import digest_of
from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import columns_of
from sapkit.data.faults import fault_class
from sapkit.data.label_sheets import with_labels
from sapkit.plan import Plan
from sapkit.readers.reading import read_table
from sapkit.readers.table import FAULT, Table

Runs: TypeAlias = pd.DataFrame | Cells
"""What a step takes. The commands pass their runs already prepared."""

_latest: dict[str, Cells] = {}
"""By their content, the runs that were prepared last. A notebook hands the same ones to step after step."""


def added_columns(plan: Plan) -> tuple[str, str]:
    """The names of the disposition's two columns. One that the plan reads from the results gets an underscore."""
    kind, why = (name + "_" * bool(plan.endpoints and name in columns_of(plan)) for name in ("disposition", "why"))
    return kind, why


def tally_by(plan: Plan) -> list[str]:
    """The columns of `runs` that hold the disposition, its reason and the arm."""
    return [*added_columns(plan), plan.columns.arm]


def runs_frame(cells: Cells) -> pd.DataFrame:
    """The rows of the plan's arms. Those of other arms are no part of the study, and would be published with it."""
    kind, why = added_columns(cells.plan)
    kinds = pd.Categorical([fate.kind for fate in cells.dispositions], categories=["included", "excluded", "described"])
    faults = {FAULT: cells.frame[FAULT].map(fault_class).astype("category")} if FAULT in cells.frame else {}
    reasons = pd.Categorical([fate.reason for fate in cells.dispositions])
    frame = cells.frame.assign(**faults, **{kind: kinds.take(cells.fate), why: reasons.take(cells.fate)})
    frame = frame[cells.planned].reset_index(drop=True)
    labels = frame.select_dtypes("category").columns.drop(kind)
    return frame.assign(**{name: frame[name].cat.remove_unused_categories() for name in labels})


def no_runs(plan: Plan) -> pd.DataFrame:
    """The `runs` frame of a study without results. Every step takes it, and gives a frame with no rows."""
    labels = [plan.columns.arm, *plan.columns.task, plan.columns.seed]
    return pd.DataFrame(
        columns=list(dict.fromkeys([*labels, *(columns_of(plan) if plan.endpoints else ()), *added_columns(plan)]))
    )


def is_empty(runs: Runs) -> bool:
    return isinstance(runs, pd.DataFrame) and runs.empty


def read_results(source: Sequence[Path] | pd.DataFrame, plan: Plan) -> Table:
    """Results as their author has them, with any reference labels from the plan's sheets."""
    return with_labels(plan, read_table(source, columns_of(plan), plan), source)


def read_normalised(source: Sequence[Path] | pd.DataFrame, plan: Plan) -> Table:
    """Runs that sapkit itself laid out, so that the plan's `layout` has nothing more to do."""
    return read_table(source, columns_of(plan), plan, normalised=True)


def cells_of(plan: Plan, runs: Runs) -> Cells:
    """Prepare a frame of runs as if it were a results file, so that an edit gives what such a file would give.

    Dispositions are worked out again. An included run that has been marked `excluded` by hand stays excluded.
    """
    if isinstance(runs, Cells):
        return runs if runs.plan is plan else replace(runs, plan=plan.resolved(has_tasks=runs.tasks is not None))
    kind, why = added_columns(plan)
    if not {kind, why} <= set(runs.columns):
        return prepare_cells(plan, read_results(runs, plan))
    runs = runs[[name for name in runs if name in (*columns_of(plan), kind, why)]]
    if (cells := _latest.get(key := digest_of(plan, runs))) is None:
        by_hand = np.asarray((runs[kind] == "excluded") & (runs[why] == ""))
        table = read_normalised(runs.drop(columns=[kind, why]), plan)
        cells = prepare_cells(plan, table, by_hand if by_hand.any() else None)
        _latest.clear()
        _latest[key] = cells
    return cells
