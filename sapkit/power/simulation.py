"""Whole-plan simulation: the chance of each verdict under each scenario, through the analysis's own decision code."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sapkit.errors import InputError, suggest
from sapkit.plan import Plan
from sapkit.plan.power import NO_EFFECT, Outcome, Power, Scenario
from sapkit.power.design import design_of
from sapkit.power.pilot import fit_pilot
from sapkit.power.rows import study_rows
from sapkit.power.search import DesignSearch, search_designs
from sapkit.power.signed_rank import STUDIES
from sapkit.power.trials import Progress, Trials, run_trials
from sapkit.power.worlds import World

RESAMPLING_STUDIES = 1_000


@dataclass(frozen=True)
class ScenarioResult:
    name: str
    assumed: Scenario
    tasks: int | None
    seeds: int
    trials: Trials


@dataclass(frozen=True)
class Simulation:
    wanted: float
    scenarios: tuple[ScenarioResult, ...]
    """The one with no effect is last."""
    search: DesignSearch | None

    def to_dict(self) -> dict[str, Any]:
        scenarios = [
            {"name": own.name, "tasks": own.tasks, "seeds": own.seeds, "assumed": own.assumed.model_dump(mode="json")}
            | asdict(own.trials)
            for own in self.scenarios
        ]
        return {
            "format": 1,
            "wanted": self.wanted,
            "scenarios": scenarios,
            "designs": self.search and asdict(self.search),
        }


def scenarios_of(plan: Plan) -> dict[str, Scenario]:
    """The plan's scenarios, those fitted to its pilot, and the first of them with no effect."""
    if not (plan.power and plan.power.simulates):
        raise InputError(
            f"{plan.path}: there is no scenario to simulate. Give --pilot FILE, or add to the plan, for example: "
            "power: {scenarios: {hoped: {endpoints: {ENDPOINT: {baseline: 0.7, effect: 0.1}}}}}"
        )
    scenarios = plan.power.scenarios | (fit_pilot(plan) if plan.power.pilot else {})
    name, first = next(iter(scenarios.items()))
    # On a fixed set of tasks, effects that vary by task are real effects on those tasks.
    cleared = {"effect": 0.0, "broken_tasks": 0.0} | ({"effect_sd": 0.0} if plan.unit == "pair" else {})
    endpoints = {endpoint: outcome.model_copy(update=cleared) for endpoint, outcome in first.endpoints.items()}
    description = f"As {name}, with arms that do not differ."
    return scenarios | {NO_EFFECT: first.model_copy(update={"endpoints": endpoints, "description": description})}


def world_of(plan: Plan, scenario: Scenario) -> World:
    """Every simulated cell is attempted, so a design smaller than the registered one is not counted as incomplete."""
    power = plan.power or Power()
    pockets = list(dict.fromkeys(spec.pocket for spec in (*plan.decisive, *plan.findings)))
    design = design_of(plan, pockets, scenario.tasks or power.tasks, scenario.seeds or power.seeds)
    return World(
        plan.at_any_size(), scenario, design, tuple(spec for spec in plan.findings if spec.role != "descriptive")
    )


def simulate_plan(
    plan: Plan, *, search: bool = True, progress: Progress | None = None, workers: int | None = None
) -> Simulation:
    """Simulate each scenario and, with `search`, other designs. `progress` hears of each batch of studies."""
    worlds = {name: world_of(plan, scenario) for name, scenario in scenarios_of(plan).items()}
    power = plan.power or Power()
    resamples = any(spec.resampled for spec in plan.findings)
    studies = power.studies or (RESAMPLING_STUDIES if resamples else STUDIES)
    results = tuple(
        ScenarioResult(
            name,
            world.scenario,
            world.design.tasks,
            world.design.seeds,
            run_trials(world, studies, power.seed, coverage=True, progress=progress, workers=workers),
        )
        for name, world in worlds.items()
    )
    if not search:
        return Simulation(power.wanted, results, None)
    name = power.grid.scenario or next(iter(worlds))
    own, fewer = worlds[name], max(studies // 10, min(studies, 200))
    designs = search_designs(own.plan, power, name, own.scenario, own.design, fewer, progress)
    return Simulation(power.wanted, results, designs)


def simulated_cells(plan: Plan, scenario: str | None = None) -> pd.DataFrame:
    """One simulated study, as its results file would have it. A plan with no scenario gets a plausible one."""
    if not plan.decisive:
        raise InputError(f"{plan.path}: a dry run needs a confirmatory or exploratory family. Add one.")
    scenarios = scenarios_of(plan) if scenario or (plan.power and plan.power.simulates) else {"": _plausible(plan)}
    if scenario and scenario not in scenarios:
        raise InputError(f"{plan.path}: there is no scenario {scenario!r}. {suggest(scenario, scenarios)}")
    world = replace(world_of(plan, scenarios[scenario or next(iter(scenarios))]), specs=plan.findings)
    return study_rows(plan, world.draw(np.random.default_rng(plan.power.seed if plan.power else 0), 1), 0)


def _plausible(plan: Plan) -> Scenario:
    budgets = {name: limit for endpoint in plan.endpoints.values() for name, limit in endpoint.within.items()}
    endpoints = {}
    for name in plan.needed_endpoints:
        gain = 0.1 if plan.endpoints[name].better == "higher" else -0.1
        if plan.endpoints[name].kind == "binary":
            endpoints[name] = Outcome(baseline=0.5 + 2 * gain, effect=gain, task_sd=0.1)
        else:
            typical = abs(budgets.get(name, 0)) / 3 or 100
            endpoints[name] = Outcome(baseline=typical, effect=gain, relative=True, sd=0.2, task_sd=0.2)
    pocket = plan.decisive[0].pocket
    tasks = plan.pocket(pocket).task_count or (12 if plan.columns.task else None)
    return Scenario(endpoints=endpoints, tasks=tasks, seeds=plan.registered_seeds(pocket) or 8)
