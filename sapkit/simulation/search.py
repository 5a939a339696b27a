"""Which design would do: a priced grid of tasks and seeds, and the smallest effect that the plan detects."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import scipy

from sapkit import progress
from sapkit.caching import once_in_a_build
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.plan.power import Power
from sapkit.simulation.assumptions import scenarios_in
from sapkit.simulation.design import MAX_RUNS
from sapkit.simulation.scenarios import Simulation, deciding_only, studies_for, world_of
from sapkit.simulation.trials import run_trials
from sapkit.simulation.worlds import World
from sapkit.stats.rank_power import mc_error

_DESIGN_COLUMNS = ["scenario", "tasks", "seeds", "runs", "tokens", "money", "success", "studies"]
_DESIGN_COLUMNS += ["in_grid", "planned", "doubles", "cheapest", "mc_error"]
_FEWEST = 200
_LARGE = 5_000


def _planned_world(plan: Plan, assumptions: pd.DataFrame | None) -> tuple[str, World] | None:
    """The grid's scenario at the planned size, with only the findings that the study stands or falls by."""
    scenarios = scenarios_in(plan, assumptions)
    if not scenarios:
        return None
    wanted = (plan.power or Power()).grid.scenario
    name = wanted if wanted is not None and wanted in scenarios else next(iter(scenarios))
    whole = world_of(plan, scenarios[name])
    return name, deciding_only(whole, whole.design.tasks, whole.design.seeds)


def _fewer_studies(planned: World) -> int:
    return max(studies_for(planned) // 10, min(studies_for(planned), _FEWEST))


def _chance(world: World, studies: int, seed: int) -> tuple[float, int]:
    """A design's chance of success, and how many studies it is from. If a few all end alike, no more are needed."""
    if studies >= 5 * _FEWEST and (chance := run_trials(world, _FEWEST, seed).success) in (0, 1):
        return chance, _FEWEST
    return run_trials(world, studies, seed).success, studies


def compare_designs(
    plan: PlanLike, assumptions: pd.DataFrame | None = None, simulation: Simulation | None = None
) -> pd.DataFrame:
    """Simulate one scenario with other numbers of tasks and seeds, and price each design.

    Parameters
    ----------
    plan : The plan. `power.grid` chooses the scenario and the sizes, and `power.wanted` the chance to reach.
    assumptions : From `to_assumptions`. By default the plan's own.
    simulation : From `simulate`, on the same assumptions. The planned design then takes its more exact chance.

    Returns
    -------
    One row for each design, with its `scenario`, `tasks` and `seeds`, and:

    - `runs`, `tokens`, `money`: its price, for the arms and pockets of the decisive findings. The last two need an
      endpoint that counts them.
    - `success`, `studies`, `mc_error`: its chance of success, how many studies that is from, and its error.
    - `in_grid`, `planned`: whether it is one of the grid's, and whether it is the plan's own.
    - `doubles`: `tasks` or `seeds`, if it is the plan with twice as many.
    - `cheapest`: whether it has the fewest runs of those in the grid that reach `power.wanted`.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("documentation-experiment"), ["power.studies=100"])
    >>> sapkit.compare_designs(plan).query("planned")[["tasks", "seeds", "runs"]].to_dict("records")
    [{'tasks': 7, 'seeds': 20, 'runs': 280}]
    """
    plan = as_plan(plan)
    designs = _simulate_designs(plan, assumptions).copy()
    if designs.empty:
        return designs
    if simulation is not None:
        exact = simulation.to_frame().set_index("scenario").loc[designs["scenario"].iloc[0]]
        designs.loc[designs["planned"], ["success", "studies"]] = exact["success"], exact["studies"]
    designs["mc_error"] = list(map(mc_error, designs["success"], designs["studies"]))
    enough = designs[designs["in_grid"] & (designs["success"] >= (plan.power or Power()).wanted)]
    other_seeds = enough["seeds"] != designs.loc[designs["planned"], "seeds"].iloc[0]
    order = np.lexsort((-enough["success"], other_seeds, enough["runs"]))
    return designs.assign(cheapest=designs.index.isin(enough.index[order[:1]]))


@once_in_a_build
def _simulate_designs(plan: Plan, assumptions: pd.DataFrame | None) -> pd.DataFrame:
    if not (found := _planned_world(plan, assumptions)):
        return pd.DataFrame(columns=_DESIGN_COLUMNS)
    (name, planned), power = found, plan.power or Power()
    tasks, seeds = planned.design.tasks, planned.design.seeds

    def around(size: int) -> list[int]:
        return [-(-size // 2), size, 2 * size, *[4 * size] * (planned.work <= _LARGE)]

    task_counts: list[int | None] = [*sorted(set(power.grid.tasks or around(tasks)))] if tasks else [None]
    seed_counts = sorted(set(power.grid.seeds or around(seeds)))
    if confounded := planned.scenario.confounded:  # only single runs of other tasks are like the pilot's own
        task_counts, seed_counts = task_counts if (confounded, seeds) == ("one_run", 1) else [tasks], [seeds]
    grid = [(t, s) for t in task_counts for s in seed_counts if (t or 1) * s <= MAX_RUNS]
    doubled = {} if confounded else {(tasks, 2 * seeds): "seeds"}
    doubled |= {(2 * tasks, seeds): "tasks"} if tasks and doubled else {}
    sizes = [size for size in dict.fromkeys([*grid, (tasks, seeds), *doubled]) if (size[0] or 1) * size[1] <= MAX_RUNS]
    prices, rows = planned.prices, []
    with progress.job("Trying other designs", "studies"):
        worlds = [deciding_only(planned, *size) for size in sizes]
        chances = [_chance(world, _fewer_studies(planned), power.seed) for world in worlds]
    for size, world, chance in zip(sizes, worlds, chances, strict=True):
        marks = size in grid, size == (tasks, seeds), doubled.get(size), False, np.nan
        rows.append((name, *size, world.runs, *(world.runs * price for price in prices), *chance, *marks))
    return pd.DataFrame(rows, columns=_DESIGN_COLUMNS).astype({"tasks": "Int64"})


@once_in_a_build
def detectable_effects(plan: PlanLike, assumptions: pd.DataFrame | None = None) -> pd.DataFrame:
    """Find the least change in each endpoint that the planned design detects, when nothing else changes.

    Parameters
    ----------
    plan : The plan. A change is detected if its first finding has the power `power.wanted` after correction.
    assumptions : From `to_assumptions`. By default the plan's own.

    Returns
    -------
    One row for each `endpoint`, with the `effect`, which is NaN if none is large enough, and whether it is `relative`.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("documentation-experiment"), ["power.studies=100"])
    >>> sapkit.detectable_effects(plan)["endpoint"].tolist()
    ['reliability', 'cost']
    """
    plan, rows = as_plan(plan), []
    if found := _planned_world(plan, assumptions):
        world = found[1]
        gate = plan.rules.success == "non_inferior"
        gains = [spec for spec in world.specs if not (spec.equivalence or spec.between or (gate and spec.margin))]
        first_of = {spec.endpoint: spec for spec in reversed(gains)}
        with progress.job("Finding detectable effects", "studies"):
            for name in (name for name in world.scenario.endpoints if name in first_of):
                rows.append((name, world.outcome(name).relative, _detectable(world, first_of[name])))
    return pd.DataFrame(rows, columns=["endpoint", "relative", "effect"])


def _detectable(world: World, spec: FindingSpec) -> float:
    """A root in the effect's logarithm. Every step draws the same random numbers, so power rises smoothly."""
    outcome, power = world.outcome(spec.endpoint), world.plan.power or Power()
    if spec.binary:
        largest = 1 - outcome.baseline if spec.sign > 0 else outcome.baseline
    else:
        largest = 8 * float(np.hypot(outcome.sd, outcome.effect_sd))

    def effect(scale: float) -> float:
        size = spec.sign * largest * min(np.exp(scale), 1)
        return float(np.expm1(size) if outcome.relative else size)

    @cache
    def excess(scale: float) -> float:
        changed = {
            name: assumed.model_copy(
                update={
                    "effect": {spec.treatment: effect(scale)} if name == spec.endpoint else 0,
                    "broken_tasks": 0,
                    "effect_in": {},
                }
            )
            for name, assumed in world.scenario.endpoints.items()
        }
        moved = replace(world, scenario=world.scenario.model_copy(update={"endpoints": changed}))
        return run_trials(moved, _fewer_studies(world), power.seed).power_of(spec) - power.wanted

    if not largest or excess(0) < 0:
        return np.nan
    high = 0.0
    while excess(high - 1.5) >= 0 and high > -12:
        high -= 1.5
    return effect(scipy.optimize.brentq(excess, high - 1.5, high, xtol=0.02) if high > -12 else high)
