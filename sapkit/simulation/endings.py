"""Simulated studies taken through the plan's looks, each until it ends. A study without looks has only its end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sapkit.data.samples import ArmRuns, Sample
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.verdict import Decision, Ground
from sapkit.plan import FindingSpec
from sapkit.plan.looks import Look
from sapkit.simulation.worlds import Studies, World
from sapkit.stats.arrays import Bools, Ints

RESAMPLES = 999
"""Resamples for each test of a simulated study."""


@dataclass(frozen=True)
class Stage:
    """One look at the studies that are still open."""

    look: Look | None
    studies: Ints
    """Their positions among all the studies."""
    weighed: list[Weighed]
    decision: Decision
    ground: Ints
    ends: Bools


def stages(world: World, studies: Studies) -> Iterator[Stage]:
    """Each look in turn, through the analysis's own decision code. No study follows the advice to give up."""
    whole = {spec: studies.sample(spec) for spec in world.specs}
    still_open = np.ones(len(whole[world.specs[0]].treatment.values), dtype=bool)
    for look in world.looks or [None]:
        samples = whole
        if look:
            samples = {spec: cut_to(world, spec, sample.of_studies(still_open), look) for spec, sample in whole.items()}
        weighed = [
            Weighed(world.plan, spec, sample, rough=True, resamples=RESAMPLES) for spec, sample in samples.items()
        ]
        decision = Decision(world.plan, [one.spec for one in weighed], Evidence.stack(weighed))
        ground, positions = decision.ground(), np.flatnonzero(still_open)
        ends = np.array([rule.verdict_at(interim=weighed[0].spec.interim) != "continue" for rule in Ground])[ground]
        yield Stage(look, positions, weighed, decision, ground, ends)
        still_open[positions[ends]] = False
        if not still_open.any():
            return


def cut_to(world: World, spec: FindingSpec, sample: Sample, look: Look) -> Sample:
    """The runs of a finding's sample that a look takes."""
    assert world.plan.looks
    index: tuple[slice | Ints, ...] = np.s_[:, :, : look.count]
    if world.plan.looks.by == "tasks":
        index = np.s_[:, np.flatnonzero(world.turns[world.design.members[spec.pocket]] < look.count)]
    arms = [ArmRuns._make(None if part is None else part[index] for part in arm) for arm in sample.arms]
    assert sample.planned is not None
    planned = {arm: runs[index] for arm, runs in sample.planned.items()}
    return replace(sample.with_arms(arms), planned=planned, look=look)
