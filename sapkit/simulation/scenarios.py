"""Whole-plan simulation: the chance of each verdict under each scenario, through the analysis's own decision code."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sapkit import progress
from sapkit.caching import once_in_a_build
from sapkit.data.cells import prepare_cells
from sapkit.data.runs import read_normalised
from sapkit.decision.verdict import VERDICTS
from sapkit.errors import InputError, suggest
from sapkit.methods import method_of
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.power import Outcome, Power, Scenario
from sapkit.simulation.assumptions import scenarios_in, scenarios_of
from sapkit.simulation.design import design_of
from sapkit.simulation.endings import stages
from sapkit.simulation.grouping import with_some_groups
from sapkit.simulation.rows import study_rows
from sapkit.simulation.trials import Trials, run_trials
from sapkit.simulation.worlds import World
from sapkit.stats.rank_power import STUDIES

RESAMPLING_STUDIES = 1_000
FEWEST_STUDIES = 1_000
"""For the findings that have no say in the verdict."""

_AFFORDABLE_RUNS = 20_000_000

NO_SCENARIO = (
    "there is no scenario to simulate. Give --pilot FILE, or add to the plan, for example: "
    "power: {scenarios: {hoped: {endpoints: {ENDPOINT: {baseline: 0.7, effect: 0.1}}}}}"
)

_STUDY_COLUMNS = ["scenario", "tasks", "seeds", "verdict", "scope", "decided_by", "success", "look", "advised"]
_POWER_COLUMNS = ["scenario", "family", "comparison", "endpoint", "pocket", "power", "harm", "attrition"]
_POWER_COLUMNS += ["non_inferior", "coverage", "mean_units", "truth", "studies"]


@dataclass(frozen=True, repr=False)
class Simulation:
    """Simulated studies, and what the plan's rules made of them."""

    studies: pd.DataFrame
    """One row for each study: its `scenario`, `tasks` and `seeds`; its `verdict`, `scope` and `decided_by`, as in
    `to_verdict`; and `success`, which is a supported verdict or, if nothing is confirmatory, any significant gain.
    Under interim looks, `look` is the one at which it ended, and `advised` the first that advised giving up."""
    power: pd.DataFrame
    """One row for each scenario and finding. These are shares of its `studies`: `power` (a significant gain after
    correction), `harm`, `attrition` (made descriptive by that rule), `non_inferior` and `coverage` (the interval holds
    `truth`). `mean_units` is the mean number of units analysed."""

    def to_frame(self) -> pd.DataFrame:
        """One row for each scenario: its size, `studies`, and the chance of `success`, each verdict and each scope."""
        studies = self.studies
        happened = {verdict: studies["verdict"] == verdict for verdict in VERDICTS}
        happened |= {scope: studies["scope"] == scope for scope in ("general", "tested_tasks")}
        happened |= {"guarded": studies["decided_by"].isin(["lost_runs", "hidden_harm"])}
        shares = studies[["scenario", "success"]].assign(**happened).groupby("scenario", sort=False).mean()
        sizes = studies.groupby("scenario", sort=False).agg(
            tasks=("tasks", "first"), seeds=("seeds", "first"), studies=("success", "size")
        )
        return sizes.join(shares).reset_index()

    def __repr__(self) -> str:
        return self.to_frame().to_string(index=False)

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, border=0)


def world_of(plan: Plan, scenario: Scenario) -> World:
    """A scenario at its own size, or else at the plan's."""
    power = plan.power or Power()
    pockets = list(dict.fromkeys(spec.pocket for spec in (*plan.decisive, *plan.findings)))
    design = design_of(plan, pockets, scenario.tasks or power.tasks, scenario.seeds or power.seeds)
    plan = plan.resolved(has_tasks=design.tasks is not None)
    return World(plan, scenario, design, tuple(spec for spec in plan.findings if spec.role != "descriptive"))


def deciding_only(world: World, tasks: int | None, seeds: int) -> World:
    """At some size, with only the findings that the study stands or falls by, and their arms and pockets."""
    specs = world.plan.decisive
    pockets = list(dict.fromkeys(spec.pocket for spec in specs))
    return World(world.plan, world.scenario, design_of(world.plan, pockets, tasks, seeds), specs)


def studies_for(world: World) -> int:
    """How many studies to simulate for a scenario. Large ones get fewer, so that the time grows more slowly."""
    plan = world.plan
    affordable = max(_AFFORDABLE_RUNS // world.work // 1000, 2) * 1000
    usual = RESAMPLING_STUDIES if any(method_of(spec).resamples for spec in plan.findings) else STUDIES
    return (plan.power and plan.power.studies) or min(usual, affordable)


@once_in_a_build
def simulate(plan: PlanLike, assumptions: pd.DataFrame | None = None) -> Simulation:
    """Draw whole studies under each scenario, and judge each as a real one would be.

    Parameters
    ----------
    plan : The plan. `power.studies` and `power.seed` set the number of studies and their random numbers.
    assumptions : From `to_assumptions`, perhaps edited. By default the plan's own.

    Returns
    -------
    A `Simulation`, with the frames `.studies` and `.power`. `.to_frame()` gives the chance of each verdict.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("documentation-experiment"), ["power.studies=200"])
    >>> studies = sapkit.simulate(plan).studies
    >>> chances = studies.groupby("scenario")["success"].mean()
    >>> bool(chances["hoped"] > 0.5 > 0.05 > chances["no effect"])
    True
    """
    plan = as_plan(plan)
    scenarios = scenarios_in(plan, assumptions)
    worlds, studies, power = {name: world_of(plan, scenario) for name, scenario in scenarios.items()}, [], []
    with progress.job("Simulating", "studies", sum(map(studies_for, worlds.values()))):
        for name, world in worlds.items():
            trials, findings = _trials(world, studies_for(world), (plan.power or Power()).seed)
            studies.append(trials.studies.assign(scenario=name, tasks=world.design.tasks, seeds=world.design.seeds))
            power.append(findings.assign(scenario=name))
    return Simulation(_stacked(studies, _STUDY_COLUMNS).astype({"tasks": "Int64"}), _stacked(power, _POWER_COLUMNS))


def _trials(world: World, size: int, seed: int) -> tuple[Trials, pd.DataFrame]:
    """The studies, and each finding's row. Findings with no say in the verdict are judged on fewer studies."""
    fewer = max(size // 10, FEWEST_STUDIES)
    deciding = world.plan.decisive
    if size <= 2 * fewer or deciding == world.specs:
        trials = run_trials(world, size, seed, coverage=True)
        return trials, trials.findings.assign(studies=size)
    trials = run_trials(deciding_only(world, world.design.tasks, world.design.seeds), size, seed, coverage=True)
    others = tuple(spec for spec in world.specs if spec not in deciding)
    rest = world if world.looks else replace(world, specs=others)  # the deciding findings say when a study stops
    rough = run_trials(rest, fewer, seed, coverage=True).findings.assign(studies=fewer)
    findings = pd.concat([trials.findings.assign(studies=size), rough[[spec in others for spec in rest.specs]]])
    return trials, findings.iloc[np.argsort([world.specs.index(spec) for spec in (*deciding, *others)])]


def _stacked(frames: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)


def simulated_runs(plan: Plan, scenario: str | None = None) -> pd.DataFrame:
    """One simulated study, up to the look that ends it, as a results file. With no scenario, a plausible one."""
    if not plan.decisive:
        raise InputError(f"{plan.path}: a dry run needs a confirmatory or exploratory family. Add one.")
    plan = with_some_groups(plan, plan.pocket(plan.decisive[0].pocket).task_count)
    scenarios = scenarios_of(plan)
    if scenario and scenario not in scenarios:
        fault = f"there is no scenario {scenario!r}. {suggest(scenario, scenarios)}" if scenarios else NO_SCENARIO
        raise InputError(f"{plan.path}: {fault}")
    world = world_of(plan, scenarios[scenario or next(iter(scenarios))] if scenarios else _plausible(plan))
    world = replace(world, specs=world.plan.findings)
    studies = world.draw(np.random.default_rng((plan.power or Power()).seed), 1)
    rows = study_rows(plan, studies, 0)
    if world.looks and (ended := list(stages(world, studies))[-1].look) and not ended.last:
        made = prepare_cells(plan, read_normalised(rows, plan)).progress
        assert made
        return rows[made.due <= ended.number].reset_index(drop=True)
    return rows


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
