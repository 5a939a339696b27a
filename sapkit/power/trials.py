"""Running the plan's own analysis on many simulated studies, in blocks of bounded size."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sapkit.analysis.decision import VERDICTS, Decision, Ground, decide
from sapkit.analysis.evidence import Limit, weigh
from sapkit.analysis.methods import METHODS
from sapkit.analysis.units import Units
from sapkit.data.samples import ArmCells
from sapkit.plan import FindingSpec
from sapkit.power.signed_rank import mc_error
from sapkit.power.worlds import Studies, World
from sapkit.stats.resampling import Stream

Progress = Callable[[int], object]

RESAMPLES = 999
"""Resamples for each test of a simulated study."""

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Chance:
    """A share of simulated studies."""

    value: float
    mc_error: float

    @classmethod
    def of(cls, hits: int, studies: int) -> Self:
        return cls(hits / studies, mc_error(hits / studies, studies))


@dataclass(frozen=True)
class FindingPower:
    family: str
    comparison: str
    endpoint: str
    pocket: str
    power: Chance
    """Significant in the treatment's favour, after correction."""
    harm: Chance
    attrition: Chance
    """Made descriptive by the attrition rule."""
    non_inferior: Chance | None
    coverage: Chance | None
    """The interval holds `truth`. A study too small to have an interval counts as holding it."""
    truth: float | None
    """What the finding estimates."""
    mean_units: float


@dataclass(frozen=True)
class Trials:
    studies: int
    verdicts: dict[str, Chance]
    """Empty if nothing is confirmatory."""
    success: Chance
    """A `supported` verdict; or, if nothing is confirmatory, some finding significant in favour."""
    guarded: Chance
    """A guard withheld support."""
    findings: tuple[FindingPower, ...]


def decide_studies(world: World, studies: Studies, truths: dict[FindingSpec, float]) -> Decision:
    plan = world.plan
    evidence = [weigh(plan, s, studies.sample(s), truth=truths.get(s), resamples=RESAMPLES) for s in world.specs]
    return decide(plan, evidence)


def run_trials(
    world: World,
    studies: int,
    seed: int,
    *,
    coverage: bool = False,
    progress: Progress | None = None,
    workers: int | None = None,
) -> Trials:
    """Each block has its own random stream, so the result does not depend on the number of workers."""
    truths = _truths(world, seed) if coverage else {}
    step = max(1, _BLOCK_CELLS // world.cells)

    def block(done: int) -> Counter:
        size = min(step, studies - done)
        tally = _tally(decide_studies(world, world.draw(np.random.default_rng([seed, 1, done]), size), truths))
        if progress:
            progress(size)
        return tally

    tally: Counter = Counter()
    with ThreadPoolExecutor(workers or min(os.cpu_count() or 1, 8)) as pool:
        for part in pool.map(block, range(0, studies, step)):
            tally.update(part)

    def chance(*key: object) -> Chance:
        return Chance.of(tally[key], studies)

    findings = tuple(
        FindingPower(
            *spec.key,
            power=chance("power", column),
            harm=chance("harm", column),
            attrition=chance("attrition", column),
            non_inferior=None if spec.margin is None else chance("non_inferior", column),
            coverage=chance("covered", column) if spec in truths else None,
            truth=None if spec not in truths else float(np.exp(truths[spec])) if spec.ratio else truths[spec],
            mean_units=tally["units", column] / studies,
        )
        for column, spec in enumerate(world.specs)
    )
    verdicts = {verdict: chance(verdict) for verdict in VERDICTS if world.plan.confirmatory}
    return Trials(studies, verdicts, chance("supported" if verdicts else "any"), chance("guarded"), findings)


def _tally(decision: Decision) -> Counter:
    standing, grounds = decision.standing, np.bincount(decision.ground(), minlength=len(Ground))
    tally: Counter = Counter({("any",): int(standing.favourable.any(axis=1).sum())})
    tally["guarded",] = int(grounds[[Ground.LOST_CELLS, Ground.HIDDEN_HARM]].sum())
    for ground in Ground:
        tally[ground.verdict,] += int(grounds[ground])
    for column, evidence in enumerate(standing.evidence):
        counted = {
            "power": standing.favourable[:, column],
            "harm": standing.harmful[:, column],
            "non_inferior": ~standing.unproven[:, column],
            "attrition": evidence.limit == Limit.ATTRITION,
            "covered": 0 if evidence.covered is None else evidence.covered,
            "units": evidence.units,
        }
        tally.update({(name, column): int(np.sum(values)) for name, values in counted.items()})
    return tally


def _truths(world: World, seed: int) -> dict[FindingSpec, float]:
    """What each finding estimates: as the scenario states it, or else from many studies pooled."""
    stated = {spec: truth for spec in world.specs if (truth := world.stated_truth(spec)) is not None}
    rest = _pooled_estimates(world, [spec for spec in world.specs if spec not in stated], seed)
    return stated | {spec: truth for spec, truth in rest if np.isfinite(truth)}


def _pooled_estimates(world: World, specs: list[FindingSpec], seed: int) -> Iterator[tuple[FindingSpec, float]]:
    if not specs:
        return
    honest = replace(world, scenario=world.scenario.model_copy(update={"lost_failures": {}}))
    pooled = honest.draw(np.random.default_rng([seed, 0]), max(1, min(300, 8 * _BLOCK_CELLS // world.cells)))
    for spec in specs:
        sample = pooled.sample(spec)
        shape = (1, -1, sample.treatment.values.shape[2])
        treatment, comparator = (ArmCells(arm.values.reshape(shape), arm.attempted) for arm in sample.arms)
        units = Units(spec, replace(sample, treatment=treatment, comparator=comparator))
        yield spec, float(METHODS[spec.test](units, Stream(0, resamples=2)).estimate()[0])
