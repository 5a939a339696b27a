"""Which design would do: a priced grid of tasks and seeds, and the smallest effect that the plan detects."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sapkit.plan import FindingSpec, Plan
from sapkit.plan.power import Power, Scenario
from sapkit.power.design import MAX_CELLS, Design, design_of
from sapkit.power.trials import Chance, Progress, Trials, run_trials
from sapkit.power.worlds import World

_BISECTIONS = 6


@dataclass(frozen=True)
class PricedDesign:
    tasks: int | None
    seeds: int
    runs: int
    """Of the arms and pockets that the decisive findings read."""
    tokens: float | None
    success: Chance


@dataclass(frozen=True)
class DetectableEffect:
    """The least change that gives a finding the wanted power after correction, when nothing else changes."""

    endpoint: str
    relative: bool
    effect: float | None
    """None if no effect does."""


@dataclass(frozen=True)
class DesignSearch:
    scenario: str
    studies: int
    planned: PricedDesign
    grid: tuple[PricedDesign, ...]
    cheapest: PricedDesign | None
    """The grid's design with the fewest runs that reaches the wanted power."""
    more_tasks: PricedDesign | None
    more_seeds: PricedDesign
    """These two double the planned runs."""
    detectable: tuple[DetectableEffect, ...]


def search_designs(
    plan: Plan, power: Power, name: str, scenario: Scenario, base: Design, studies: int, progress: Progress | None
) -> DesignSearch:
    specs = plan.decisive
    pockets = list(dict.fromkeys(spec.pocket for spec in specs))

    def world(tasks: int | None, seeds: int) -> World:
        return World(plan, scenario, design_of(plan, pockets, tasks, seeds), specs)

    def trials(own: World) -> Trials:
        return run_trials(own, studies, power.seed, progress=progress)

    planned = world(base.tasks, base.seeds)
    tokens_a_run = _tokens_a_run(planned)

    @cache
    def priced(tasks: int | None, seeds: int) -> PricedDesign:
        own = world(tasks, seeds)
        runs = len(own.arms) * int(own.design.attempted.sum())
        return PricedDesign(tasks, seeds, runs, tokens_a_run and runs * tokens_a_run, trials(own).success)

    def around(size: int) -> list[int]:
        return [-(-size // 2), size, 2 * size, 4 * size]

    task_counts: list[int | None] = [*sorted(set(power.grid.tasks or around(base.tasks)))] if base.tasks else [None]
    seed_counts = sorted(set(power.grid.seeds or around(base.seeds)))
    grid = tuple(priced(t, s) for t in task_counts for s in seed_counts if (t or 1) * s <= MAX_CELLS)
    enough = [design for design in grid if design.success.value >= power.wanted]
    first_of = {spec.endpoint: spec for spec in reversed(specs) if not spec.equivalence}
    return DesignSearch(
        scenario=name,
        studies=studies,
        planned=priced(base.tasks, base.seeds),
        grid=grid,
        cheapest=min(enough, key=lambda own: (own.runs, own.seeds != base.seeds, -own.success.value), default=None),
        more_tasks=priced(2 * base.tasks, base.seeds) if base.tasks else None,
        more_seeds=priced(base.tasks, 2 * base.seeds),
        detectable=tuple(
            _detectable(planned, first_of[own], power.wanted, trials) for own in scenario.endpoints if own in first_of
        ),
    )


def _tokens_a_run(world: World) -> float | None:
    endpoints = world.plan.endpoints
    name = next((own for own in world.plan.needed_endpoints if endpoints[own].counts_tokens(own)), None)
    if name is None:
        return None
    drawn = world.draw(np.random.default_rng(0), 1 + 200_000 // world.cells)
    return float(np.nanmean([drawn.raw[arm][name] for arm in world.arms]))


def _detectable(world: World, spec: FindingSpec, wanted: float, trials: Callable[[World], Trials]) -> DetectableEffect:
    """Bisection on the effect's logarithm. Every step draws the same random numbers, so power rises smoothly."""
    outcome = world.scenario.endpoints[spec.endpoint]
    if spec.binary:
        largest = 1 - outcome.baseline if spec.sign > 0 else outcome.baseline
    else:
        largest = 8 * float(np.hypot(outcome.sd, outcome.effect_sd))

    def effect(size: float) -> float:
        return float(np.expm1(spec.sign * size)) if outcome.relative else spec.sign * size

    def power(size: float) -> float:
        changed = {
            name: own.model_copy(
                update={"effect": {spec.treatment: effect(size)} if name == spec.endpoint else 0, "broken_tasks": 0}
            )
            for name, own in world.scenario.endpoints.items()
        }
        found = trials(replace(world, scenario=world.scenario.model_copy(update={"endpoints": changed})))
        return found.findings[world.specs.index(spec)].power.value

    low, high = (largest / 1000, 0.0), (largest, power(largest))
    if high[1] < wanted:
        return DetectableEffect(spec.endpoint, outcome.relative, None)
    for _ in range(_BISECTIONS):
        size = float(np.sqrt(low[0] * high[0]))
        middle = size, power(size)
        low, high = (low, middle) if middle[1] >= wanted else (middle, high)
    size = float(np.interp(wanted, [low[1], high[1]], [low[0], high[0]]))
    return DetectableEffect(spec.endpoint, outcome.relative, effect(size))
