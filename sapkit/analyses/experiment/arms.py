"""Each arm on its own: what was attempted and analysed, and its figures over its own units."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

from sapkit.caching import once_in_a_build
from sapkit.data.cells import Cells
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import ArmRuns, Grid
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.stats import arrays, gaffke, groups
from sapkit.stats.arrays import Floats
from sapkit.stats.means import MeanDifference
from sapkit.stats.proportions import wilson
from sapkit.stats.repeats import all_of, between_share
from sapkit.stats.resampling import Stream, bootstrap

FEW_UNITS = 3
"""With this many units or fewer, the range stands in for the SD and the interval."""
MOST_RESAMPLED = 100
"""With more units, the t interval stands in for the bootstrap, which it then matches."""
MOST_REPEATS = 10
"""The largest k of pass@k and pass^k."""

_FIGURES = ["mean", "median", "p90", "sd", "minimum", "maximum", "ci_low", "ci_high"]
COLUMNS = ["arm", "endpoint", "pocket", "attempted", "excluded", "runs", "units", "over", *_FIGURES, "method"]
COLUMNS += ["total", "task_share", "pass_at", "pass_all"]


@once_in_a_build
def to_arms(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Describe each of the plan's arms on each endpoint, in every pocket that the plan reads.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    One row for each `arm`, `endpoint` and `pocket`, starting with the pocket of the first decisive finding:

    - `attempted`, `excluded`, `runs`: its runs, those set aside, and those with a value.
    - `units`, `over`: how many `tasks` or `runs` the figures are over. A task's value is the mean of its runs.
    - `mean`, `median`, `p90`, `sd`, `minimum`, `maximum`: of those units.
    - `ci_low`, `ci_high`, `method`: the mean's interval, and how it was made.
    - `total`: for a continuous endpoint, the sum over all included runs, whatever its `given`.
    - `task_share`: the share of the runs' variance that lies between tasks; with a factor, its mean over the levels.
    - `pass_at`, `pass_all`: for a binary endpoint, pass@k and pass^k for k = 1, 2 and so on.

    Examples
    --------
    >>> import sapkit
    >>> runs = pd.DataFrame({"arm": "a", "task": range(4), "solved": [1, 1, 0, 1]})
    >>> sapkit.to_arms({"endpoints": {"solved": {"kind": "binary"}}}, runs)[["arm", "units", "mean"]]
      arm  units  mean
    0   a      4  0.75
    """
    if is_empty(runs):
        return pd.DataFrame(columns=COLUMNS)
    cells = cells_of(as_plan(plan), runs)
    plan = cells.plan
    pockets = [spec.pocket for spec in (*plan.decisive, *plan.findings)] or ["all"]
    pockets += [claim.pocket for claim in plan.claims.values() if claim.arm]
    arms = [arm for arm in dict.fromkeys([*plan.compared_arms, *cells.rows_of]) if plan.uses_arm(arm)]
    rows = [row for pocket in dict.fromkeys(pockets) for arm in arms for row in _rows(cells, arm, pocket)]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys([*_FIGURES, "total", "task_share"], float))


def _rows(cells: Cells, arm: str, pocket: str) -> list[dict[str, Any]]:
    grid = Grid.of(cells, [arm], pocket, repeats=True)
    if not len(grid.rows[0]):
        return []
    included, rows = grid.rows[0][cells.usable[grid.rows[0]]], []
    for name, endpoint in cells.plan.endpoints.items():
        (runs,) = grid.fill(cells.values[name], cells.usable)
        attempted = int(runs.attempted.sum())
        row = {"arm": arm, "endpoint": name, "pocket": pocket, "attempted": attempted}
        row["excluded"] = attempted - len(included)
        row["total"] = np.nansum(cells.raw[name][included]) if endpoint.kind == "continuous" else None
        rows.append(row | _figures(cells.plan, (arm, name, pocket), runs, grid))
    return rows


def _figures(plan: Plan, key: tuple[str, str, str], runs: ArmRuns, grid: Grid) -> dict[str, Any]:
    """Levels weigh equally within a task, and benchmarks in the mean. Tasks in groups get no interval here."""
    by_task = plan.counted_unit != "pair"
    by_level = arrays.by_level(runs.values, len(grid.levels))[0]
    values = of_tasks = arrays.mean(by_level).mean(axis=1) if by_task else runs.values.ravel()
    values, size = values[~np.isnan(values)], int(arrays.count(runs.values).sum())
    repeated = plan.endpoints[key[1]].kind == "binary" and runs.values.shape[1] > 1 and len(grid.levels) < 2
    figures = {
        "runs": size,
        "units": len(values),
        "over": "tasks" if by_task else "runs",
        "task_share": arrays.mean(between_share(by_level.swapaxes(0, 1))[None])[0],
        **(pass_rates(runs.values[0]) if repeated else {"pass_at": (), "pass_all": ()}),
    }
    if len(values):
        quantiles = np.quantile(values, [0, 0.5, 0.9, 1])
        figures |= dict(zip(("minimum", "median", "p90", "maximum"), quantiles, strict=True), mean=values.mean())
    if len(values) and grid.groups is not None:
        figures["sd"] = np.sqrt(arrays.variance(values))
        if plan.columns.benchmark:
            figures["mean"] = arrays.mean(groups.means(of_tasks[None], grid.groups.codes))[0]
    elif len(values) > FEW_UNITS:
        low, high, method = mean_interval(plan, key, values, has_repeats=size > len(values))
        figures |= {"sd": np.sqrt(arrays.variance(values)), "ci_low": low, "ci_high": high}
        figures["method"] = None if np.isnan(low) else method
    return figures


def pass_rates(runs: Floats) -> dict[str, Any]:
    """pass@k and pass^k of one arm's (tasks, runs)."""
    return {
        "pass_at": tuple((1 - all_of(1 - runs, MOST_REPEATS)).tolist()),
        "pass_all": tuple(all_of(runs, MOST_REPEATS).tolist()),
    }


def mean_interval(
    plan: Plan, key: tuple[str, str, str], values: Floats, *, has_repeats: bool
) -> tuple[float, float, str]:
    """A rate's limits never rise when a run fails. An estimated design effect would make them do so near 100%."""
    endpoint, alpha = plan.endpoints[key[1]], plan.alpha
    if endpoint.kind == "binary" and has_repeats:
        return gaffke.lower_limit(values, 0, alpha / 2), 1 - gaffke.lower_limit(1 - values, 0, alpha / 2), "Gaffke"
    if endpoint.kind == "binary":
        low, high = wilson(values.sum(), len(values), alpha)
        return float(low), float(high), "Wilson"
    ranked_on = plan.leaderboard and plan.leaderboard.endpoint == key[1]  # whose pairs get the t test
    if endpoint.distribution == "normal" or len(values) > MOST_RESAMPLED or ranked_on:
        interval, method = MeanDifference.paired(values[None]).interval(alpha), "t"
    else:
        _, interval = bootstrap([values[None]], Stream(zlib.crc32(repr(key).encode())), alpha)
        method = "studentised bootstrap"
    spent = endpoint.counts_tokens(key[1]) or endpoint.currency(key[1]) or endpoint.scale == "ratio"
    return np.maximum(interval.low[0], 0 if spent and values.min() >= 0 else -np.inf), interval.high[0], method


def first_pocket(arms: pd.DataFrame) -> pd.DataFrame:
    """The rows of `to_arms` for the pocket of the first decisive finding."""
    return arms[arms["pocket"] == arms["pocket"].iloc[0]] if len(arms) else arms
