"""Each arm on its own: what was attempted and analysed, and the mean, spread and interval over its units."""

import zlib
from dataclasses import dataclass

import numpy as np

from sapkit.analysis.finding import finite
from sapkit.data.cells import Cells
from sapkit.data.samples import ArmCells, Grid
from sapkit.plan import Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Floats
from sapkit.stats.independent import effective_trials
from sapkit.stats.means import MeanDifference
from sapkit.stats.proportions import wilson
from sapkit.stats.repeats import all_of, between_share
from sapkit.stats.resampling import Stream, bootstrap, expanded_level

FEW_RUNS = 3
"""With this many units or fewer, the range stands in for the SD and the interval."""

MOST_RESAMPLED = 500
"""With more units, the t interval stands in for the bootstrap, which it then matches."""

MOST_REPEATS = 10
"""The largest k of pass@k and pass^k."""


@dataclass(frozen=True)
class ArmSummary:
    arm: str
    endpoint: str
    pocket: str
    attempted: int
    excluded: int
    runs: int
    """Cells with a value."""
    units: int
    over: str
    """What the mean, SD and interval are taken over: `tasks` or `runs`."""
    mean: float | None
    median: float | None
    sd: float | None
    minimum: float | None
    maximum: float | None
    ci_low: float | None
    ci_high: float | None
    method: str | None
    """How the interval was made."""
    task_share: float | None
    """The share of the runs' variance that lies between tasks. The rest lies between seeds."""
    pass_at: tuple[float, ...]
    """For k = 1, 2, ...: the chance that at least one of k runs of a task has the outcome. Empty unless binary."""
    pass_all: tuple[float, ...]
    """The chance that all k have it: pass^k."""


def summarise_arms(plan: Plan, cells: Cells) -> tuple[ArmSummary, ...]:
    """Every arm that attempted a cell, on every endpoint, in each pocket that the plan reads."""
    pockets = [spec.pocket for spec in (*plan.decisive, *plan.findings)] or ["all"]
    pockets += [claim.pocket for claim in plan.claims.values() if claim.arm]
    summaries = []
    for pocket in dict.fromkeys(pockets):
        for arm in dict.fromkeys([*plan.compared_arms, *cells.rows_of]):
            grid = Grid.of(cells, [arm], pocket, repeats=True)
            if not len(grid.rows[0]):
                continue
            (ran,) = grid.fill(np.ones(len(cells.frame)), cells.usable)
            for name in plan.endpoints:
                (own,) = grid.fill(cells.values[name], cells.usable)
                summaries.append(_summarise(plan, (arm, name, pocket), own, ran, cells.unit == "task"))
    return tuple(summaries)


def _summarise(plan: Plan, key: tuple[str, str, str], own: ArmCells, ran: ArmCells, by_task: bool) -> ArmSummary:
    repeats = own.values if by_task else own.values.reshape(1, -1, 1)
    counts, values = arrays.count(repeats), arrays.mean(repeats)
    units, attempted = int(arrays.count(values)[0]), int(own.attempted.sum())
    low, high, method = _interval(plan, key, values, counts) if units > FEW_RUNS else (None, None, None)
    repeated = plan.endpoints[key[1]].kind == "binary" and own.values.shape[1] > 1
    return ArmSummary(
        *key,
        attempted=attempted,
        excluded=attempted - int(np.nansum(ran.values)),
        runs=int(counts.sum()),
        units=units,
        over="tasks" if by_task else "runs",
        mean=finite(arrays.mean(values)),
        median=finite(arrays.median(own.values.reshape(1, -1))),
        sd=finite(np.sqrt(arrays.variance(values))) if units > FEW_RUNS else None,
        minimum=finite(np.fmin.reduce(values, axis=1)),
        maximum=finite(np.fmax.reduce(values, axis=1)),
        ci_low=finite(low),
        ci_high=finite(high),
        method=method if finite(low) is not None else None,
        task_share=finite(between_share(own.values)),
        pass_at=tuple((1 - all_of(1 - own.values[0], MOST_REPEATS)).tolist()) if repeated else (),
        pass_all=tuple(all_of(own.values[0], MOST_REPEATS).tolist()) if repeated else (),
    )


def _interval(plan: Plan, key: tuple[str, str, str], values: Floats, counts: arrays.Ints) -> tuple[Floats, Floats, str]:
    endpoint = plan.endpoints[key[1]]
    if endpoint.kind == "binary":
        trials = effective_trials(values, counts, plan.alpha)
        low, high = wilson(arrays.mean(values) * trials, trials, plan.alpha)
        return low, high, "Wilson"
    if endpoint.distribution == "normal" or arrays.count(values)[0] > MOST_RESAMPLED:
        return *MeanDifference.paired(values).interval(plan.alpha)[1:], "t"
    alpha = expanded_level(plan.alpha, int(arrays.count(values)[0]))
    _, interval = bootstrap([values], Stream(zlib.crc32(repr(key).encode())), alpha)
    return *interval[1:], "expanded percentile bootstrap"
