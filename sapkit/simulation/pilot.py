"""Scenarios fitted to pilot runs by the method of moments."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from sapkit.data.cells import Cells
from sapkit.data.pilot import pilot_cells
from sapkit.data.samples import ArmRuns, Grid
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.power import PESSIMISTIC, PILOT, Outcome, Scenario
from sapkit.stats import arrays
from sapkit.stats.arrays import Floats

CONFIDENCE = 0.8
"""The pessimistic scenario takes each effect and spread at its worse one-sided limit at this level."""

_SEED_SHARE = 0.1
"""The pessimist's share for seeds, of a variance that a pilot cannot divide between them and tasks."""

_MOST_BETWEEN_TASKS = 0.95
"""The largest share of a binary outcome's variance that a fit puts between tasks."""


def fit_pilot(plan: Plan) -> dict[str, Scenario]:
    """The pilot's own picture of the primary pocket, and a pessimistic one, since small pilots flatter."""
    assert plan.power is not None
    cells = pilot_cells(plan)
    primary = plan.decisive[0]
    arms = list(dict.fromkeys([primary.comparator, primary.treatment, *plan.compared_arms]))
    grid = Grid.of(cells, arms, primary.pocket, repeats=True)
    prices = [name for name in (plan.counting("money"), plan.counting("tokens")) if name and _has(cells, grid, name)]
    fits = {name: _Fit.of(plan, cells, grid, name, plan.power.pilot[0]) for name in (*plan.needed_endpoints, *prices)}
    measured = [cells.raw[name] for name in plan.needed_endpoints if not plan.endpoints[name].given]
    ran = grid.fill(np.sum(measured, axis=0), cells.usable)  # a blank counts as a crash
    crashes = {arm: _crashed(runs) for arm, runs in zip(arms, ran, strict=True)}
    tasks = plan.power.tasks or plan.pocket(primary.pocket).task_count or (len(grid.tasks) or None)
    seeds = plan.power.seeds or plan.registered_seeds(primary.pocket) or grid.shape[2]
    repeated = any(arm.attempted.sum(axis=2).max() > 1 for arm in ran)
    confounded: Literal["one_task", "one_run"] | None
    confounded = "one_task" if len(grid.tasks) < 2 else None if repeated else "one_run"
    descriptions = {
        PILOT: f"Fitted to {sum(map(len, grid.rows)):,} pilot runs.",
        PESSIMISTIC: f"The pilot's effects and spreads at their worse one-sided {CONFIDENCE:.0%} limits.",
    }
    return {
        name: Scenario(
            description=description,
            endpoints={endpoint: fit.outcome(arms, name == PESSIMISTIC) for endpoint, fit in fits.items()},
            crashes=crashes,
            tasks=tasks,
            seeds=seeds,
            confounded=confounded if tasks and (tasks > 1 or confounded == "one_run") else None,
        )
        for name, description in descriptions.items()
    }


def _has(cells: Cells, grid: Grid, name: str) -> bool:
    """Whether every arm has the two values of an endpoint that a fit needs."""
    return all(np.isfinite(arm.values).sum() > 1 for arm in grid.fill(cells.values[name], cells.usable))


def _crashed(arm: ArmRuns) -> float:
    return round(float((arm.attempted & np.isnan(arm.values)).sum() / max(int(arm.attempted.sum()), 1)), 4)


@dataclass(frozen=True)
class _Fit:
    plan: Plan
    name: str
    relative: bool
    runs: Floats
    """(arms, tasks, seeds) on the modelled scale: the primary comparator, its treatment, then the other arms."""

    @classmethod
    def of(cls, plan: Plan, cells: Cells, grid: Grid, name: str, file: str) -> "_Fit":
        endpoint = plan.endpoints[name]
        values = cells.raw[name] if endpoint.kind == "binary" else cells.values[name]
        runs = np.concatenate([arm.values for arm in grid.fill(values, cells.usable)])
        if not _has(cells, grid, name):
            raise InputError(f"{file}: an arm has fewer than two values of {name!r} to fit. Run a larger pilot.")
        costlike = endpoint.scale == "ratio" or endpoint.better == "lower" or endpoint.counts_tokens(name)
        relative = endpoint.kind == "continuous" and costlike and bool(np.nanmin(runs) > 0)
        return cls(plan, name, relative, np.log(runs) if relative else runs)

    def outcome(self, arms: list[str], pessimistic: bool) -> Outcome:
        endpoint = self.plan.endpoints[self.name]
        levels, counts = arrays.mean(self.runs), arrays.count(self.runs)
        freedom = np.maximum(counts - 1, 0)
        residuals = self.runs - levels[..., None]
        within = float(np.nansum(residuals**2) / freedom.sum()) if freedom.any() else 0.0
        noise = within * float(np.mean(1 / counts[counts > 0]))
        correlation = _correlation(residuals[0].ravel(), residuals[1].ravel()) if self.plan.decisive[0].paired else 0
        task_variance = _excess(np.nanmean(np.nan_to_num(arrays.variance(levels))), noise)
        effect_variance = _excess(arrays.variance(levels[1] - levels[0]), 2 * noise * (1 - correlation))
        difference_variance = effect_variance + 2 * noise * (1 - correlation)
        if not freedom.any() and endpoint.kind == "continuous":
            # With one run a task the two spreads cannot be told apart. The pessimist expects little from more seeds.
            within = effect_variance / 2 * (_SEED_SHARE if pessimistic else 1)
            task_variance, effect_variance = max(task_variance - within, 0), effect_variance - 2 * within
            noise = within
        means = arrays.mean(levels)
        if pessimistic:
            tasks = levels.shape[1]
            error = np.sqrt(difference_variance / tasks)
            if not self.plan.decisive[0].paired:
                tasks = max(1, int(arrays.count(levels).min()))
                error = np.sqrt(2 * (task_variance + noise) / tasks)
            units = tasks - 1 if tasks > 1 else freedom[0].sum()
            worse = -1 if endpoint.better == "higher" else 1
            if any(spec.equivalence and spec.endpoint == self.name for spec in self.plan.decisive):
                worse = 1 if means[1] > means[0] else -1
            harm = special.stdtrit(max(units, 1), CONFIDENCE) * error * worse
            means = means + harm * np.isin(arms, self.plan.treatments)
            within *= _upper(int(freedom.sum()) or tasks - 1)
            effect_variance *= _upper(tasks - 1)
        spreads = {"task_sd": task_variance**0.5, "effect_sd": effect_variance**0.5}
        if endpoint.kind == "binary":
            edge = 0.5 / (counts.sum(axis=1).max() + 1)  # a flawless pilot does not show a rate of 1
            means = means.clip(edge, 1 - edge)
            whole = means[0] * (1 - means[0])
            task_variance = min(task_variance, _MOST_BETWEEN_TASKS * whole)
            if not freedom.any():  # what the tasks' rates leave to chance is already part of the arms' disagreement
                effect_variance = max(effect_variance - 2 * (whole - task_variance), 0)
            effect_variance = min(effect_variance, 2 * _MOST_BETWEEN_TASKS * whole)
            spreads = {"task_sd": task_variance**0.5, "effect_sd": effect_variance**0.5}
        else:
            spreads["sd"] = max(within**0.5, 1e-9 * max(abs(means[0]), 1))
        effects = np.expm1(means - means[0]) if self.relative else means - means[0]
        return Outcome.model_validate(
            {
                "baseline": np.exp(means[0]) if self.relative else means[0],
                "effect": dict(zip(arms[1:], effects[1:].tolist(), strict=True)),
                "relative": self.relative,
                "correlation": correlation,
                **spreads,
            }
        )


def _excess(variance: ArrayLike, noise: float) -> float:
    return float(np.fmax(np.asarray(variance) - noise, 0))


def _upper(freedom: int) -> float:
    """A variance's upper confidence limit, as a multiple of its estimate."""
    return freedom / special.chdtri(freedom, CONFIDENCE) if freedom > 0 else 1


def _correlation(first: Floats, second: Floats) -> float:
    """Between residuals on the same seed, less its standard error: a chance correlation would flatter the design."""
    both = ~np.isnan(first + second)
    first, second = first[both], second[both]
    found = arrays.ratio(first @ second, np.sqrt((first @ first) * (second @ second)))
    return float(np.clip(np.nan_to_num(found - (1 - found**2) / np.sqrt(max(len(first), 1))), 0, 0.99))
