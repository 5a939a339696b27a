"""Running the plan's own analysis on many simulated studies, in blocks of bounded size."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from sapkit.data.samples import ArmRuns
from sapkit.decision.evidence import Weighed
from sapkit.decision.reading import Limit
from sapkit.decision.verdict import Decision, Ground
from sapkit.lazy import cached_property
from sapkit.methods import method_of
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec
from sapkit.progress import advance
from sapkit.simulation.endings import Stage, stages
from sapkit.simulation.worlds import Studies, World
from sapkit.stats.arrays import Bools, Floats, Ints, keep_freed_memory
from sapkit.stats.resampling import Stream

T = TypeVar("T")

_BLOCK_RUNS = 500_000
_SHARED_BLOCKS = 4
"""With fewer, threads cost more than they save, and in a build they take the cores from other chapters."""

_COUNTED = ("power", "harm", "attrition", "non_inferior", "coverage", "mean_units")


@dataclass(frozen=True)
class Trials:
    """What became of many studies of one world. A search needs only a share, so the frames are made on demand."""

    world: World
    endings: Ints
    """A column for each study: its ground, whether that holds in general, whether any finding is a gain, its last
    look, and the first look that advised giving up."""
    shares: Floats
    """(findings, `_COUNTED`)."""
    truths: dict[FindingSpec, float]

    @property
    def _succeeded(self) -> Bools:
        """Without confirmatory findings there is no verdict, and any significant gain is a success."""
        return self.endings[0] == Ground.SUPPORTED if self.world.plan.confirmatory else self.endings[2] > 0

    @property
    def success(self) -> float:
        return float(self._succeeded.mean())

    def power_of(self, spec: FindingSpec) -> float:
        return float(self.shares[self.world.specs.index(spec), _COUNTED.index("power")])

    @cached_property
    def studies(self) -> pd.DataFrame:
        """One row each: `verdict`, `scope`, `decided_by`, `success`, `look` and `advised`."""
        plan, (ground, general, _, look, advised) = self.world.plan, self.endings
        verdicts = pd.Categorical([rule.verdict if plan.confirmatory else "none" for rule in Ground])
        rules = pd.Categorical([rule.name.lower() if plan.confirmatory else None for rule in Ground])
        scope = np.where((ground == Ground.SUPPORTED) & plan.has_tasks, general * (plan.unit == "task"), -1)
        return pd.DataFrame(
            {
                "verdict": verdicts.take(ground),
                "scope": pd.Categorical.from_codes(scope, ["tested_tasks", "general"]),
                "decided_by": rules.take(ground),
                "success": self._succeeded,
                "look": pd.arrays.IntegerArray(look, look == 0),
                "advised": pd.arrays.IntegerArray(advised, advised == 0),
            }
        )

    @cached_property
    def findings(self) -> pd.DataFrame:
        """One row for each finding, with the share of the studies in which each thing happened."""
        rows = []
        for spec, shares in zip(self.world.specs, self.shares, strict=True):
            truth = self.truths.get(spec, np.nan)
            rows.append((*spec.key, *shares, np.exp(truth) if spec.ratio else truth))
        return pd.DataFrame(rows, columns=["family", "comparison", "endpoint", "pocket", *_COUNTED, "truth"])


def weigh_studies(world: World, studies: Studies) -> tuple[list[Weighed], Decision]:
    """The studies' findings and decision, at their first look if the plan has several."""
    stage = next(stages(world, studies))
    return stage.weighed, stage.decision


def in_blocks(
    world: World, studies: int, seed: int, job: Callable[[Studies], T], workers: int | None = None
) -> list[T]:
    """Each block has its own random stream, so the result does not depend on the number of workers."""
    step = max(1, _BLOCK_RUNS // world.size)
    sizes = {done: min(step, studies - done) for done in range(0, studies, step)}

    def block(done: int) -> T:
        return job(world.draw(np.random.default_rng([seed, 1, done]), sizes[done]))

    results = []
    keep_freed_memory()
    workers = workers or (min(os.cpu_count() or 1, 8) if len(sizes) >= _SHARED_BLOCKS else 1)
    with ThreadPoolExecutor(workers) as pool:
        for size, result in zip(sizes.values(), (pool.map if workers > 1 else map)(block, sizes), strict=True):
            results.append(result)
            advance(size)
    return results


def run_trials(world: World, studies: int, seed: int, *, coverage: bool = False, workers: int | None = None) -> Trials:
    truths = _truths(world, seed) if coverage else {}
    blocks = in_blocks(world, studies, seed, lambda drawn: _tally(world, drawn, truths), workers)
    endings = np.concatenate([block[0] for block in blocks], axis=1)
    return Trials(world, endings, np.sum([block[1] for block in blocks], axis=0) / studies, truths)


def _tally(world: World, studies: Studies, truths: dict[FindingSpec, float]) -> tuple[Ints, Floats]:
    """How each study ended, as in `Trials.endings`; and each finding's totals of `_COUNTED`."""
    every = list(stages(world, studies))
    endings = np.zeros((5, len(every[0].studies)), dtype=np.int64)
    for stage in reversed(every):
        decision, number = stage.decision, stage.look.number if stage.look else 0
        found = np.stack([stage.ground, decision.holds_in_general(), decision.standing.favourable.any(axis=1)])
        endings[:3, stage.studies[stage.ends]] = found[:, stage.ends]
        endings[3, stage.studies[stage.ends]] = number
        endings[4, stage.studies[~stage.ends & decision.hopeless()]] = number
    return endings, np.sum([_totals(world, stage, truths) for stage in every], axis=0)


def _totals(world: World, stage: Stage, truths: dict[FindingSpec, float]) -> list[tuple[float, ...]]:
    """Over the studies that end at this stage."""
    standing, ends = stage.decision.standing, stage.ends
    return [
        (
            standing.favourable[ends, column].sum(),
            standing.harmful[ends, column].sum(),
            np.nan if spec.binary else (finding.observed.limit == Limit.ATTRITION)[ends].sum(),
            np.nan if spec.margin is None else (~standing.unproven[ends, column]).sum(),
            finding.covers(truths[spec])[ends].sum() if spec in truths else np.nan,
            finding.observed.units.size[ends].sum(),
        )
        for column, (spec, finding) in enumerate(zip(world.specs, stage.weighed, strict=True))
    ]


def _truths(world: World, seed: int) -> dict[FindingSpec, float]:
    """What each finding estimates: as the scenario states it, or else from many studies pooled."""
    stated = {spec: truth for spec in world.specs if (truth := world.stated_truth(spec)) is not None}
    rest = _pooled_estimates(world, [spec for spec in world.specs if spec not in stated and not spec.judged], seed)
    return stated | {spec: truth for spec, truth in rest if np.isfinite(truth)}


def _pooled_estimates(world: World, specs: list[FindingSpec], seed: int) -> Iterator[tuple[FindingSpec, float]]:
    if not specs:
        return
    honest = replace(world, scenario=world.scenario.without_bias())
    pooled = honest.draw(np.random.default_rng([seed, 0]), max(1, min(300, 8 * _BLOCK_RUNS // world.size)))
    for spec in specs:
        sample = pooled.sample(spec)
        shape = (1, -1, sample.treatment.values.shape[2])
        if sample.groups is not None:
            sample = replace(
                sample, groups=sample.groups.take(np.tile(range(len(sample.groups)), len(sample.treatment.values)))
            )
        units = Units(spec, sample.with_arms(ArmRuns(arm.values.reshape(shape), arm.attempted) for arm in sample.arms))
        yield spec, float(method_of(spec).fit(units, Stream(0, resamples=2)).estimate()[0])
