"""The table of tasks that the page sorts, filters and opens to their runs."""

import json
from typing import Any

import numpy as np
import pandas as pd

from sapkit.errors import InputError
from sapkit.present.blocks import Block, Table, cell_text

CHANGES = ("broken", "fixed", "worse", "better", "not compared", "same")
"""What a treatment did to a task, in the order in which tasks are listed."""

MOST_PRINTED = 30

_HEADINGS = {"task": "Task", "comparison": "Comparison", "change": "Change", "arm": "Arm", "seed": "Seed"}


class TaskExplorer(Block):
    """Each task's change, with its runs. The PDF and Jupyter show the first rows, and count the rest.

    Parameters
    ----------
    tasks : One row for each comparison and task: `comparison`, `task`, `change` (one of `CHANGES`), and any other
        columns under the headers to show. Rows of one change keep their order. It is kept as `.data`.
    runs : One row for each run: `task`, `arm`, `seed`, and any other columns under the headers to show.
    caption : Markdown.
    label : `tbl-` and a name.

    Examples
    --------
    >>> tasks = pd.DataFrame({"comparison": "main", "task": ["a", "b"], "change": ["same", "fixed"]})
    >>> runs = pd.DataFrame({"task": ["a", "b"], "arm": "new", "seed": 1})
    >>> TaskExplorer(tasks, runs, "The tasks.", "tbl-tasks").table.rows
    [['b', 'fixed'], ['a', 'same']]
    """

    def __init__(self, tasks: pd.DataFrame, runs: pd.DataFrame, caption: str, label: str) -> None:
        _require(tasks, "tasks", ["comparison", "task", "change"])
        _require(runs, "runs", ["task", "arm"])
        if unknown := sorted(set(map(str, tasks["change"])) - set(CHANGES)):
            raise InputError(f"`tasks` has the change {unknown[0]!r}. Use one of {', '.join(CHANGES)}.")
        self.data, self.runs = tasks, runs
        ordered = tasks.sort_values("change", key=lambda changes: changes.map(CHANGES.index).astype(int), kind="stable")
        names = ["task", *["comparison"] * (tasks["comparison"].nunique() > 1), "change"]
        self._tasks = pd.concat(
            [ordered[names].astype(str), ordered.drop(columns=["comparison", "task", "change"])], axis=1
        )
        printed = self._tasks.head(MOST_PRINTED).rename(columns=_HEADINGS)
        self.table = Table(printed.reset_index(drop=True), caption, label, _rest(ordered["change"].iloc[MOST_PRINTED:]))

    def parts(self) -> dict[str, Any]:
        """The printed table, and under `tool` every task and run as JSON, which explorer.js reads."""
        tasks = pd.Index(self._tasks["task"].unique())
        places = tasks.get_indexer(self.runs["task"].astype(str))
        runs = self.runs.drop(columns="task")[places >= 0]
        tool = {
            "name": "explorer",
            "changes": CHANGES,
            "printed": MOST_PRINTED,
            "tasks": [_column(name, values) for name, values in self._tasks.items()],
            "runs": [_column(name, values) for name, values in runs.items()],
            "task_of_run": places[places >= 0].tolist(),
        }
        return self.table.parts() | {"tool": json.dumps(tool, separators=(",", ":"))}

    def markdown(self) -> str:
        return self.table.markdown()


def _require(frame: pd.DataFrame, argument: str, columns: list[str]) -> None:
    if missing := [name for name in columns if name not in frame]:
        raise InputError(f"`{argument}` has no column {missing[0]!r}. It needs {', '.join(columns)}.")


def _rest(changes: pd.Series) -> str:
    """The note under a table that stops before its last rows."""
    counts = changes.value_counts()
    kinds = ", ".join(f"{counts[change]:,} {change}" for change in CHANGES if counts.get(change))
    return f"Not listed here: {kinds}. The HTML page has every task." if kinds else ""


def _column(name: Any, values: pd.Series) -> dict[str, Any]:
    """A column's distinct values, as shown and (for numbers) exactly, and each row's place among them."""
    values = values.infer_objects()
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    numeric = values.dtype.kind in "iuf" and name != "seed"
    if name == "seed":  # a name, however large
        texts = ["" if pd.isna(seed) else cell_text(str(seed).removesuffix(".0")) for seed in distinct]
    else:
        texts = [cell_text(value) for value in distinct.tolist()]
    column = {"key": str(name), "name": str(cell_text(_HEADINGS.get(name, name))), "codes": codes.tolist()}
    # As text, since JSON has no infinity.
    exact = [str(value) for value in np.where(pd.isna(distinct), "", distinct.astype(object))] if numeric else None
    return column | {"texts": list(map(str, texts)), "exact": exact}
