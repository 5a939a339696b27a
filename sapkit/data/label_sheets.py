"""The sheet on which drawn runs are labelled blind: making it, and joining it to the results once it is filled."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import label_columns
from sapkit.data.labels import due_rows
from sapkit.errors import InputError, listed
from sapkit.plan import Plan
from sapkit.plan.layout import Layout
from sapkit.readers.files import find_files
from sapkit.readers.formats import read_sheets
from sapkit.readers.reading import table_of
from sapkit.readers.request import Request
from sapkit.readers.table import Column, Table

ID = "id"


def run_key(cells: Cells) -> pd.DataFrame:
    """The `id`, `arm`, `task` and `seed` of each run that is due a label, by its row, in the shuffled order of the ids.

    An id is a hash of the other three. It starts with letters, so that a spreadsheet does not take it for a number.
    """
    rows = np.flatnonzero(np.any([due_rows(cells, name) for name in cells.plan.references], axis=0))
    parts = {"arm": cells.arms, "task": cells.tasks, "seed": cells.seeds}
    key = pd.DataFrame({name: "" if part is None else list(part[rows]) for name, part in parts.items()}, index=rows)
    if (repeated := key[key.duplicated()]).size:
        arm, task, _ = repeated.iloc[0]
        raise InputError(
            f"the arm {arm!r} has several runs of the task {task!r} and no seed, so a sheet cannot tell them apart. "
            "Number them in a column, and name it under `columns.seed`."
        )
    ids = ["run-" + hashlib.sha256(json.dumps(run).encode()).hexdigest()[:12] for run in key.to_numpy().tolist()]
    return key.assign(**{ID: ids})[[ID, *parts]].sort_values(ID)


def blank_sheet(plan: Plan, key: pd.DataFrame, shown: pd.DataFrame) -> pd.DataFrame:
    """The id and task of each run of the key, the `shown` columns of its row, and an empty column for each label."""
    shown = shown.iloc[key.index].set_axis(key.index).astype(str)
    for name, values in shown.items():
        if _gives_away(values, key["arm"]):
            raise InputError(
                f"--show {name}: its values give away the arm, as in {values.iloc[0]!r:.80}. "
                "Leave it out, and use --key to copy each run's files under its id."
            )
    return key[[ID, "task"]].join(shown).assign(**dict.fromkeys(label_columns(plan), ""))


def _gives_away(values: pd.Series, arms: pd.Series) -> bool:
    """Each arm has one value and they differ; or all of some arm's values, and no others, contain its name."""
    if values.nunique() > 1 and values.groupby(arms).nunique().max() == 1:
        return True
    named = (values.str.contains(arm, case=False, regex=False) == (arms == arm) for arm in arms.unique())
    return arms.nunique() > 1 and any(matches.all() for matches in named)


def with_labels(plan: Plan, table: Table) -> Table:
    """The results, with the labels from the plan's sheets in their columns. A sheet need not exist yet."""
    if absent := [path for name in plan.labels if not (path := plan.folder / name).exists()]:
        note = f"The sheet of labels {listed([path.name for path in absent])} is not there, so it gives no labels."
        table = replace(table, notes=(*table.notes, note))
    if not (files := [path for name in plan.labels if (path := plan.folder / name) not in absent]):
        return table
    columns = {name: replace(column, required=True) for name, column in label_columns(plan).items()}
    request = Request({ID: Column("label", "labels")} | columns, Layout(encoding=plan.layout.encoding))
    sheet, key = table_of(read_sheets(find_files(files), request), request), run_key(prepare_cells(plan, table))
    found = pd.Index(key[ID]).get_indexer(sheet.frame[ID].astype(str))
    if len(key) and (found < 0).all():
        raise InputError(
            f"{sheet.locate(0)}: neither the id {sheet.frame[ID].iloc[0]!r} nor any other is a drawn run's. The sheet "
            "is for other results, or its ids were changed. Make it again with `sapkit label`."
        )
    joined, notes = {}, table.notes
    for name in columns:
        labels = np.array(table.frame.get(name, np.full(len(table.frame), np.nan)), dtype=float)
        given = sheet.frame[name].to_numpy(dtype=float)
        for position in np.flatnonzero((found >= 0) & ~np.isnan(given)).tolist():
            row = key.index[found[position]]
            if not np.isnan(labels[row]) and labels[row] != given[position]:
                raise InputError(
                    f"{sheet.locate(position)}, column {name!r}: {key[ID][row]} is {given[position]:g} here, and "
                    f"{labels[row]:g} in another row or in the results. Keep one label for it."
                )
            labels[row] = given[position]
        joined[name] = labels
    if unused := int(((found < 0) & sheet.frame[list(columns)].notna().any(axis=1)).sum()):
        notes += (f"Labels whose id is not that of a drawn run are not used ({unused:,} in all).",)
    return replace(table, frame=table.frame.assign(**joined), files=table.files + sheet.files, notes=notes)
