"""Several included rows for one run: an error, unless the plan says which of them counts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.readers.table import Table
from sapkit.stats.arrays import Bools, Ints

_MOST_LISTED = 200


def superseded(plan: Plan, table: Table, labels: Mapping[str, pd.Categorical], pockets: list[Bools]) -> Bools:
    """The rows that `duplicates` sets aside. Without that key, any duplicate is refused.

    `labels` has the arm, and the task and seed if the results do. `pockets` marks each pocket's included rows. Rows
    without a seed are repeats, except where they must be paired.
    """
    comparable = np.ones(len(table.frame), dtype=bool)
    if not any(spec.unit == "pair" and spec.paired for spec in plan.findings):
        comparable &= np.asarray(labels["seed"] != "") if "seed" in labels else False
    keys = np.ravel_multi_index([part.codes for part in labels.values()], [len(p.categories) for p in labels.values()])
    dropped = np.zeros(len(table.frame), dtype=bool)
    for included in pockets:
        rows = np.flatnonzero(included & comparable & ~dropped)
        if not (np.diff(np.sort(keys[rows])) == 0).any():
            continue
        if plan.duplicates is None:
            raise InputError(_message(table, labels, keys, rows[pd.Series(keys[rows]).duplicated(keep=False)]))
        if plan.columns.started:
            rows = (
                table.frame[plan.columns.started].iloc[rows].set_axis(rows).sort_values(kind="stable").index.to_numpy()
            )
        dropped[rows[pd.Series(keys[rows]).duplicated(keep=plan.duplicates)]] = True
    return dropped


def _message(table: Table, labels: Mapping[str, pd.Categorical], keys: Ints, rows: Ints) -> str:
    groups = list(pd.Series(rows).groupby(keys[rows], sort=False).indices.values())
    lines = [
        "  "
        + ", ".join(f"{name} {part[rows[group[0]]]!r}" for name, part in labels.items())
        + ": "
        + "; ".join(table.locate(int(row)) for row in rows[group[:_MOST_LISTED]])
        for group in groups[:_MOST_LISTED]
    ]
    if len(groups) > len(lines):
        lines.append(f"  and {len(groups) - len(lines):,} more")
    absent = " or ".join(f"columns.{name}" for name in ("task", "seed") if name not in labels)
    apart = f"name the column that tells them apart under {absent}" if absent else "exclude them under `inclusion`"
    runs = "1 run has" if len(groups) == 1 else f"{len(groups):,} runs have"
    return "\n".join(
        [
            f"{runs} more than one row:",
            *lines,
            f"Remove the extra rows, {apart}, or say which counts with `duplicates: first` or `duplicates: last`.",
        ]
    )
