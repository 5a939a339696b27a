"""A benchmark's items: how many each stratum and each combination has, and what they are worth once clustered."""

from typing import Any

import numpy as np
import pandas as pd

from sapkit.analyses.frames import tidy
from sapkit.data.filters import matching
from sapkit.data.manifest import read_manifest
from sapkit.errors import InputError
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.sizing import Sizing
from sapkit.stats.arrays import Bools, Ints
from sapkit.stats.proportions import design_effect

MOST_COMBINATIONS = 2500

_COUNTS = {"items": "int", "clusters": "int", "design_effect": "float"}


def sizing_of(plan: Plan) -> Sizing:
    """The plan's block, or else one without strata, for which every step gives no rows."""
    return plan.sizing or Sizing.model_construct(strata={})


def to_manifest(plan: PlanLike) -> pd.DataFrame:
    """Read the list of a benchmark's items.

    Parameters
    ----------
    plan : A plan whose `sizing` block names a `manifest`. Without one the frame is empty.

    Returns
    -------
    One row for each item, with the columns that the plan reads. `attrs["notes"]` says what the reader set aside.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.to_manifest(sapkit.example("benchmark-manifest"))["origin"].value_counts().to_dict()
    {'original': 1252, 'paraphrase': 762}
    """
    plan = as_plan(plan)
    table = read_manifest(plan) if sizing_of(plan).manifest else None
    manifest = table.frame.copy() if table else pd.DataFrame()
    manifest.attrs["notes"] = table.notes if table else ()
    return manifest


def to_strata(plan: PlanLike, manifest: pd.DataFrame | None = None) -> pd.DataFrame:
    """Count the items of each stratum, from the plan's own figures or from the manifest.

    Parameters
    ----------
    plan : The plan.
    manifest : From `to_manifest`, perhaps edited. By default the plan's own.

    Returns
    -------
    One row for each `stratum`, with its `items`, the `clusters` that they fall into, and the `design_effect` by which
    those widen a rate's variance.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.to_strata({"sizing": {"strata": {"all": {"items": 400, "clusters": 80}}, "icc": 0.25}})
      stratum  items  clusters  design_effect
    0     all    400        80            2.0
    """
    plan = as_plan(plan)
    sizing, manifest = sizing_of(plan), to_manifest(plan) if manifest is None else manifest
    clusters, rows = clusters_of(sizing, manifest), []
    for name, stratum in sizing.strata.items():
        if stratum.items is None:
            counts = count_items(clusters[members(sizing, manifest, name)], sizing.icc)
        else:
            counts = _typed(stratum.items, stratum.clusters, sizing.icc)
        rows.append({"stratum": name} | counts)
    return tidy(rows, {"stratum": "str"} | _COUNTS)


def to_grid(plan: PlanLike, manifest: pd.DataFrame | None = None) -> pd.DataFrame:
    """Count the items in each combination of the two factors of the plan's `grid`.

    Parameters
    ----------
    plan : The plan.
    manifest : From `to_manifest`, perhaps edited. By default the plan's own.

    Returns
    -------
    One row for each `row` and `column`, the empty combinations too, with the counts of `to_strata`.

    Examples
    --------
    >>> import sapkit
    >>> int(sapkit.to_grid(sapkit.example("benchmark-manifest"))["items"].sum())
    1252
    """
    plan = as_plan(plan)
    grid, counts = sizing_of(plan).grid, {}
    if grid and grid.counts:
        counts = {(row, column): _typed(n) for row, line in grid.counts.items() for column, n in line.items()}
    elif grid:
        counts = _crossed(plan, to_manifest(plan) if manifest is None else manifest, grid.rows, grid.columns)
    sides = list(dict.fromkeys(row for row, _ in counts))
    feet = dict.fromkeys(column for _, column in sorted(counts, key=lambda key: sides.index(key[0])))
    rows = ({"row": row, "column": column} | counts.get((row, column), _typed(0)) for row in sides for column in feet)
    return tidy(rows, {"row": "str", "column": "str"} | _COUNTS)


def members(sizing: Sizing, manifest: pd.DataFrame, stratum: str | None = None) -> Bools:
    """Which of the manifest's items count, in all or for one stratum."""
    counted = matching(manifest, sizing.where, "sizing.where")
    if stratum is None:
        return counted
    return counted & matching(manifest, sizing.strata[stratum].where, f"sizing.strata.{stratum}.where")


def clusters_of(sizing: Sizing, manifest: pd.DataFrame) -> Ints:
    """A number for each item's cluster. An item whose cluster is blank has one to itself."""
    alone = np.arange(len(manifest))
    if not sizing.cluster:
        return alone
    names = manifest[sizing.cluster]
    return np.where(names == "", alone, len(manifest) + pd.factorize(names)[0])


def count_items(clusters: Ints, icc: float) -> dict[str, Any]:
    """The counts of a set of items, given the cluster of each."""
    sizes = np.unique(clusters, return_counts=True)[1]
    return {"items": len(clusters), "clusters": len(sizes), "design_effect": design_effect(sizes, icc)}


def _typed(items: int, clusters: int | None = None, icc: float = 0) -> dict[str, Any]:
    """A typed count is taken to fall into clusters of equal size."""
    effect = design_effect([items / clusters], icc) if clusters else 1.0
    return {"items": items, "clusters": clusters or items, "design_effect": effect}


def _crossed(plan: Plan, manifest: pd.DataFrame, rows: str, columns: str) -> dict[tuple[str, str], dict[str, Any]]:
    """The combinations that have items, in order of first appearance."""
    sizing = sizing_of(plan)
    counted = members(sizing, manifest)
    labels = manifest.loc[counted, [rows, columns]].astype(str).replace("", "(blank)")
    if (size := labels.nunique().prod()) > MOST_COMBINATIONS:
        raise InputError(
            f"{plan.path}: sizing.grid: {rows!r} and {columns!r} cross into {size:,} combinations, "
            f"and the limit is {MOST_COMBINATIONS:,}. Choose columns with fewer values."
        )
    clusters = clusters_of(sizing, manifest)[counted]
    groups = sorted(labels.groupby([rows, columns]).indices.items(), key=lambda group: group[1][0])
    return {key: count_items(clusters[positions], sizing.icc) for key, positions in groups}
