"""A benchmark's items, and results on them, as the `sizing` block names them."""

import numpy as np
import pandas as pd

from sapkit.data.filters import matching
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.sizing import Sizing
from sapkit.readers.reading import read_table
from sapkit.readers.table import Column, Table


def sizing_files(sizing: Sizing) -> dict[str, dict[str, Column]]:
    """Each file that the block reads, relative to the plan, with the only columns that are read from it."""
    files: dict[str, dict[str, Column]] = {}
    if sizing.manifest:
        keys = dict.fromkeys(sizing.where, "where")
        for name, stratum in sizing.strata.items():
            keys |= dict.fromkeys(stratum.where, f"strata.{name}.where")
        if sizing.cluster:
            keys[sizing.cluster] = "cluster"
        if sizing.grid and not sizing.grid.counts:
            keys |= {sizing.grid.rows: "grid.rows", sizing.grid.columns: "grid.columns"}
        files[sizing.manifest] = {sizing.item: Column("label", "sizing.item")} | {
            name: Column("label", f"sizing.{key}") for name, key in keys.items()
        }
    if scores := sizing.results:
        columns = files.setdefault(scores.file, {sizing.item: Column("label", "sizing.item")})
        columns |= {name: Column("label", "sizing.results.where") for name in scores.where}
        if scores.comparator:
            columns[scores.arm] = Column("label", "sizing.results.arm")
        columns[scores.correct] = Column("binary", "sizing.results.correct")
    return files


def read_sizing_file(plan: Plan, name: str) -> Table:
    assert plan.sizing
    return read_table([plan.folder / name], sizing_files(plan.sizing)[name], plan)


def _refuse_repeats(table: Table, items: pd.Series, remedy: str) -> None:
    repeats = items[items.duplicated()]
    if len(repeats):
        first = items.index[items == repeats.iloc[0]][0]
        raise InputError(
            f"{table.locate(repeats.index[0])}: the item {repeats.iloc[0]!r} is also at {table.locate(first)}. {remedy}"
        )


def read_manifest(plan: Plan) -> Table:
    """One row for each item, as text."""
    assert plan.sizing and plan.sizing.manifest
    table = read_sizing_file(plan, plan.sizing.manifest)
    items = table.frame[plan.sizing.item]
    if (items == "").any():
        raise InputError(f"{table.locate(int(np.argmax(items == '')))}: {plan.sizing.item} is blank. Give it an id.")
    _refuse_repeats(table, items, "List each item once.")
    return table


def read_scores(plan: Plan, manifest: pd.DataFrame, arm: str | None) -> np.ndarray:
    """One system's result on each of the manifest's items: 1, 0, or NaN where it has none."""
    assert plan.sizing and plan.sizing.results
    scores, known = plan.sizing.results, manifest[plan.sizing.item].astype(str)
    table = read_sizing_file(plan, scores.file)
    wanted = matching(table.frame, scores.where, "sizing.results.where")
    if arm:
        wanted = wanted & matching(table.frame, {scores.arm: (arm,)}, "sizing.results")
    rows = table.frame[wanted]
    items = rows[plan.sizing.item].astype(str)
    _refuse_repeats(table, items, "Under sizing.results, name one system as `comparator`, or one run with `where`.")
    strays = items[~items.isin(known)]
    if len(strays):
        raise InputError(
            f"{table.locate(strays.index[0])}: the item {strays.iloc[0]!r} is not in {plan.sizing.manifest}. "
            "Add it there, or remove this row."
        )
    return rows[scores.correct].set_axis(items).reindex(known).to_numpy(float)
