"""The sheet on which drawn runs are labelled blind: making it, and joining it to the results once it is filled."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import columns_of, label_columns
from sapkit.data.label_ids import RUN, Secret, is_weak_tie, number_of, stem_of
from sapkit.data.labels import due_rows
from sapkit.errors import InputError, listed
from sapkit.plan import Plan
from sapkit.plan.layout import Layout
from sapkit.plan.reference import SECRET_FILE
from sapkit.readers.files import find_files
from sapkit.readers.formats import read_sheets
from sapkit.readers.reading import read_table, table_of
from sapkit.readers.request import Request
from sapkit.readers.table import Column, Table
from sapkit.stats.arrays import Bools

ID = "id"
_MOST_NAMED = 10


def due_runs(cells: Cells) -> pd.DataFrame:
    """The `arm`, `task` and `seed` of each run that is due a label, by its row."""
    rows = np.flatnonzero(np.any([due_rows(cells, name) for name in cells.plan.references], axis=0))
    parts = {"arm": cells.arms, "task": cells.tasks, "seed": cells.seeds}
    key = pd.DataFrame({name: "" if part is None else list(part[rows]) for name, part in parts.items()}, index=rows)
    if (repeated := key[key.duplicated()]).size:
        arm, task, _ = repeated.iloc[0]
        raise InputError(
            f"the arm {arm!r} has several runs of the task {task!r} and no seed, so a sheet cannot tell them apart. "
            "Number them in a column, and name it under `columns.seed`."
        )
    return key


def run_key(cells: Cells, secret: Secret, frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The same with each `id`, tied to these columns of the results' `frame`, in the shuffled order of the ids."""
    runs = due_runs(cells)
    return runs.assign(**{ID: secret.ids(runs, frame, secret.latest(columns))})[[ID, *RUN]].sort_values(ID)


def lacks_label(cells: Cells) -> Bools:
    """The rows that are due a label and do not have it."""
    blank = cells.frame.reindex(columns=list(label_columns(cells.plan))).isna()
    references = cells.plan.references.items()
    return np.any([due_rows(cells, name) & blank[each.column].to_numpy() for name, each in references], axis=0)


def with_columns(
    plan: Plan, table: Table, source: Sequence[Path] | pd.DataFrame, names: Iterable[str], asked_by: str
) -> pd.DataFrame:
    """The table's frame with further columns of its source, which the plan does not read."""
    further = {name: Column("label", asked_by) for name in names if name not in table.frame}
    return read_table(source, columns_of(plan) | further, plan).frame if further else table.frame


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


def with_labels(plan: Plan, table: Table, source: Sequence[Path] | pd.DataFrame) -> Table:
    """The results, with the labels from the plan's sheets in their columns. A sheet need not exist yet.

    A label is used only while its run has, in the table's `source`, the values that it had when the sheet was made.
    """
    if absent := [path for name in plan.labels if not (path := plan.folder / name).exists()]:
        note = f"The sheet of labels {listed([path.name for path in absent])} is not there, so it gives no labels."
        table = replace(table, notes=(*table.notes, note))
    if not (files := [path for name in plan.labels if (path := plan.folder / name) not in absent]):
        return table
    columns = {name: replace(column, required=True) for name, column in label_columns(plan).items()}
    request = Request({ID: Column("label", "labels")} | columns, Layout(encoding=plan.layout.encoding))
    sheet, key = table_of(read_sheets(find_files(files), request), request), due_runs(prepare_cells(plan, table))
    secret, ids = Secret.read(plan), sheet.frame[ID].astype(str).tolist()
    found = pd.Index(secret.stems(key)).get_indexer(pd.Index(map(stem_of, ids)))
    if len(key) and (found < 0).all():
        raise InputError(
            f"{sheet.locate(0)}: neither the id {sheet.frame[ID].iloc[0]!r} nor any other is a drawn run's. The sheet "
            f"is for other results or another {SECRET_FILE}, or its ids were changed. Take it out of `labels`, and "
            "make it again with `sapkit label`."
        )
    tied = secret.columns_behind(ids)
    frame = with_columns(plan, table, source, (name for names in tied.values() for name in names), "labels")
    unchanged = np.isin(ids, [each for number in tied for each in secret.ids(key, frame, number)])
    weak = [number for number, names in tied.items() if is_weak_tie(plan, frame[names].iloc[key.index])]
    rows = pd.DataFrame(
        {"arm": key["arm"].reset_index(drop=True).reindex(found).to_numpy(), "number": list(map(number_of, ids))}
    )
    doubtful = _doubtful(rows, unchanged, weak)
    current = unchanged & ~doubtful
    joined, notes, replaced, doubted = {}, table.notes, set[int](), set[int]()
    for name in columns:
        labels = np.array(table.frame.get(name, np.full(len(table.frame), np.nan)), dtype=float)
        given = sheet.frame[name].to_numpy(dtype=float)
        for position in np.flatnonzero(current & ~np.isnan(given)).tolist():
            row = key.index[found[position]]
            if not np.isnan(labels[row]) and labels[row] != given[position]:
                raise InputError(
                    f"{sheet.locate(position)}, column {name!r}: {ids[position]} is {given[position]:g} here, and "
                    f"{labels[row]:g} in another row or in the results. Keep one label for it."
                )
            labels[row] = given[position]
        joined[name] = labels
        for runs, dropped in ((replaced, (found >= 0) & ~unchanged), (doubted, doubtful)):
            stale = key.index[found[dropped & ~np.isnan(given)]]
            runs.update(stale[np.isnan(labels[stale])])
    if replaced:
        notes += (_replaced_note(key.loc[sorted(replaced)]),)
    if doubted:
        notes += (_doubted_note(key.loc[sorted(doubted)]),)
    if unused := int(((found < 0) & sheet.frame[list(columns)].notna().any(axis=1)).sum()):
        notes += (f"Labels whose id is not that of a drawn run are not used ({unused:,} in all).",)
    return replace(table, frame=table.frame.assign(**joined), files=table.files + sheet.files, notes=notes)


def _doubtful(rows: pd.DataFrame, unchanged: Bools, weak: list[int]) -> Bools:
    """The weakly tied rows that look unchanged, in an arm where a run changed after their sheet was made.

    If the arm was run again, keeping their labels would correct the new judge's scores with the old runs' truth.
    `rows` has each row's `arm`, and the `number` in its id.
    """
    latest_change = rows["arm"].map(rows[~unchanged].groupby("arm")["number"].max())
    return unchanged & (rows["number"].isin(weak) & (rows["number"] <= latest_change)).to_numpy()


def _doubted_note(runs: pd.DataFrame) -> str:
    return (
        f"The other labels of {listed(runs['arm'].unique().tolist())} are not used either ({len(runs):,} in all): the "
        "results have nothing that shows whether those runs were replaced too. `sapkit label` lists them again."
    )


def _replaced_note(runs: pd.DataFrame) -> str:
    names = sorted(
        f"{arm!r} on the task {task!r}" + f" with the seed {seed}" * bool(seed) for arm, task, seed in runs.to_numpy()
    )
    more = f"; and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    return (
        "A run that has changed since its sheet was made counts as unlabelled, and `sapkit label` lists it again: "
        f"{'; '.join(names[:_MOST_NAMED])}{more}."
    )
