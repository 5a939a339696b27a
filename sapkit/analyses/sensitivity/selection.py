"""How much it matters that a cost seen only on success is seen in a group that the treatment selects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.finding import KEY, finite
from sapkit.data.cells import Cells
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Samples
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Floats

STRATA = ("both arms", "treatment only", "comparator only", "neither arm")

_MOST_FINDINGS = 6


def _conditional(plan: Plan, runs: Runs) -> list[tuple[FindingSpec, list[Floats], list[Floats]]]:
    """The first few conditional findings, each with its arms' costs and successes in the runs that have both."""
    specs = [spec for spec in plan.confirmatory if spec.paired and spec.given and not spec.binary][:_MOST_FINDINGS]
    if not specs or is_empty(runs):
        return []
    cells = cells_of(plan, runs)
    return [(spec, *_costs_and_successes(cells, spec)) for spec in specs]  # type: ignore[misc]


def _costs_and_successes(cells: Cells, spec: FindingSpec) -> list[list[Floats]]:
    assert spec.given
    cost, success, plain = cells.raw[spec.endpoint], cells.values[spec.given], replace(spec, ratio=False)
    known = (cost + 0 * success, success + 0 * cost)
    return [Units(plain, Samples(cells).of(plain, {spec.endpoint: values})).repeats for values in known]


def success_strata(plan: Plan, runs: Runs) -> pd.DataFrame:
    """For each conditional finding, the share of the `pairs` and of the `spending` by who `succeeded`.

    When the unit is the task, every run of a task is paired with every run of the other arm.
    """
    rows = []
    for spec, costs, successes in _conditional(plan, runs):
        a, b = (arrays.mean(outcomes) for outcomes in successes)
        won_a, won_b = (arrays.mean(c * s) for c, s in zip(costs, successes, strict=True))
        lost_a, lost_b = (arrays.mean(c * (1 - s)) for c, s in zip(costs, successes, strict=True))
        pairs = [a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)]
        spent = [
            won_a * b + won_b * a,
            won_a * (1 - b) + lost_b * a,
            lost_a * b + won_b * (1 - a),
            lost_a * (1 - b) + lost_b * (1 - a),
        ]
        rows += [(*spec.key, *row) for row in zip(STRATA, _shares(pairs), _shares(spent), strict=True)]
    return pd.DataFrame(rows, columns=[*KEY, "succeeded", "pairs", "spending"])


def costs_three_ways(plan: Plan, runs: Runs) -> pd.DataFrame:
    """For each conditional finding and `arm`, the mean cost `among_successes`, `per_run` and `per_success`.

    The last is all that was spent, over the successes. `lee_low` and `lee_high` bound the finding's mean difference
    among the runs that would succeed in either arm.
    """
    rows = []
    for spec, costs, successes in _conditional(plan, runs):
        every = [values[~np.isnan(values)] for values in costs]
        kept = [np.sort(c[s == 1]) for c, s in zip(costs, successes, strict=True)]
        bounds = trimming_bounds(kept, [len(values) for values in every])
        for arm, spent, won in zip((spec.treatment, spec.comparator), every, kept, strict=True):
            means = arrays.ratio(
                np.array([won.sum(), spent.sum(), spent.sum()]), np.array([len(won), len(spent), len(won)])
            )
            rows.append((*spec.key, arm, *means, *bounds))
    return pd.DataFrame(rows, columns=[*KEY, "arm", "among_successes", "per_run", "per_success", "lee_low", "lee_high"])


def _shares(parts: Sequence[Floats]) -> tuple[float | None, ...]:
    totals = np.array([np.nansum(part) for part in parts])
    return tuple(finite(share) for share in arrays.ratio(totals, totals.sum()))


def trimming_bounds(kept: list[Floats], runs: list[int]) -> tuple[float | None, float | None]:
    """Trim the surplus successes of the arm that has more from either end of its ascending costs (Lee 2009)."""
    if not all(map(len, kept)):
        return None, None
    rate = min(len(costs) / size for costs, size in zip(kept, runs, strict=True))
    ends = []
    for costs, size in zip(kept, runs, strict=True):
        weights = (rate * size - np.arange(len(costs))).clip(0, 1)
        ends.append((np.average(costs, weights=weights), np.average(costs[::-1], weights=weights)))
    (least_a, most_a), (least_b, most_b) = ends
    return float(least_a - most_b), float(most_a - least_b)


def success_within_budget(plan: Plan, runs: Runs) -> pd.DataFrame:
    """For the first conditional finding, each `arm`'s `share` of runs that succeed within each `budget`."""
    frames = []
    for spec, costs, successes in _conditional(plan, runs)[:1]:
        won = [np.sort(c[s == 1]) for c, s in zip(costs, successes, strict=True)]
        if not len(pooled := np.concatenate(won)):
            continue
        budgets = np.unique(np.quantile(pooled, np.linspace(0, 1, 200), method="lower"))
        for arm, spent, kept in zip((spec.treatment, spec.comparator), costs, won, strict=True):
            share = np.searchsorted(kept, budgets, side="right") / max(1, int(np.isfinite(spent).sum()))
            frames.append(
                pd.DataFrame(dict(zip(KEY, spec.key, strict=True)) | {"arm": arm, "budget": budgets, "share": share})
            )
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=[*KEY, "arm", "budget", "share"])
