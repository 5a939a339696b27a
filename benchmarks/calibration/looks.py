"""Whether the whole rule holds its level with interim looks, what they save, and what peeking without them does."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.experiments import Case
from benchmarks.calibration.shares import at_most, percent
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.verdict import Decision, Ground
from sapkit.simulation.endings import RESAMPLES, cut_to, stages
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import in_blocks
from sapkit.simulation.worlds import Studies, World

HEADER = ["The truth", "Unit", "Tasks x seeds", "Looks", "Supported", "Against", "Runs saved"]
HEADER += ["Supported without looks", "by peeking"]

BY_TASKS, BY_SEEDS = {"by": "tasks"}, {"by": "seeds"}
POCOCK = {"spending": "pocock"}

Row = tuple[Case, dict[str, Any]]
"""A case and its `looks`. Under `plan` that may hold other keys of the plan."""


def nulls() -> Iterator[Row]:
    """Studies in which no support is true."""
    for looks in (BY_TASKS, BY_TASKS | POCOCK, BY_TASKS | {"at": list(range(12, 121, 12))}):
        yield Case("Equal arms", "task", 120, 1, test="t"), looks
    yield Case("Equal arms", "task", 120, 1), BY_TASKS
    for unit in ("task", "pair"):
        yield from ((Case("Equal arms", unit, 40, 4), looks) for looks in (BY_TASKS, BY_SEEDS))
    varied = Case("Effects that average zero", "task", 30, 8, {"effect_sd": 0.15}, {"effect_sd": 0.3})
    yield from ((varied, looks) for looks in (BY_TASKS, BY_SEEDS))
    skewed = Case("Equal arms, heavy tails", "task", 30, 8, cost={"sd": 1, "outliers": 0.05})
    yield from ((replace(skewed, test=test), BY_SEEDS) for test in ("wilcoxon", "t"))
    yield replace(skewed, test="t"), BY_SEEDS | POCOCK
    for test in ("permutation", "bootstrap"):
        yield Case("Equal arms", "task", 24, 2, test=test), BY_TASKS
    for test in ("t", "wilcoxon"):
        yield Case("Equal arms", "pair", None, 24, test=test), BY_SEEDS | POCOCK
        yield Case("Equal arms, unpaired", "pair", None, 24, test=test, paired=False), BY_SEEDS
    pocket = {"some": {"tasks": [f"t{task}" for task in range(24)]}}
    family = {"role": "confirmatory", "comparisons": "primary", "endpoints": "cost", "pockets": ["all", "some"]}
    keys = {"pockets": pocket, "families": {"main": family}}
    yield Case("Equal arms, also tested in a pocket of 24", "task", 80, 1, test="wilcoxon"), BY_TASKS | {"plan": keys}
    rate = {"success": "non_inferior", "non_inferiority": {"endpoint": "success", "margin": -0.1}}
    for looks in (BY_TASKS, BY_SEEDS):
        yield (
            Case("A gate, and a loss at its margin", "task", 120, 4, {"effect": -0.1}),
            looks | {"plan": {"rules": rate}},
        )
    cost = {"success": "non_inferior", "non_inferiority": {"endpoint": "cost", "margin": -300}}
    dearer = {"effect": 300, "relative": False, "sd": 1000, "task_sd": 5000}
    for test, looks in (("t", BY_TASKS | POCOCK), ("wilcoxon", BY_SEEDS)):
        yield (
            Case("A gate, and a cost at its margin", "task", 20, 4, cost=dearer, test=test),
            looks | {"plan": {"rules": cost}},
        )
    losses = {
        "The treatment fails its dearest runs": {"dear_failures": {"new": 0.9}},
        "Its worst values are blank": {"blank_worst": {"new": 0.1}},
        "Its failures are logged as crashes": {"lost_failures": {"new": 0.5}},
        "Its failures are run again": {"rerun_failures": {"new": 1}},
    }
    for name, scenario in losses.items():
        yield from ((Case(name, "task", 40, 4, scenario=scenario), looks) for looks in (BY_TASKS, BY_SEEDS))


def at_the_margin() -> Iterator[Row]:
    for unit, looks in (("task", BY_TASKS), ("task", BY_SEEDS), ("pair", BY_TASKS | POCOCK)):
        yield Case("Half the cost, and a loss at the veto's margin", unit, 120, 4), looks


def gains() -> Iterator[Row]:
    for effect in (-0.14, -0.2):
        case = Case(f"{-effect:.0%} cheaper", "task", 120, 1, cost={"effect": effect, "task_sd": 0.2}, test="wilcoxon")
        yield from ((case, looks) for looks in (BY_TASKS, BY_TASKS | POCOCK))
    for effect in (0.12, 0.18):
        case = Case(f"{100 * effect:.0f} points more reliable", "task", 100, 4, {"baseline": 0.6, "effect": effect})
        yield from ((case, looks) for looks in (BY_TASKS, BY_SEEDS))
    yield Case("18 points more reliable, and 10% dearer", "task", 100, 4, case.rate, {"effect": 0.1}), BY_TASKS


def _world(case: Case, looks: dict[str, Any], *, at_margin: bool = False) -> World:
    world = case.world(at_margin=at_margin)
    size = {"tasks": [f"t{task}" for task in range(case.tasks)]} if case.tasks else {"columns": {"task": []}}
    block = {key: value for key, value in looks.items() if key != "plan"}
    plan = world.plan.changed(looks=block, repetitions={"confirmatory": case.seeds}, **size, **looks.get("plan", {}))
    return world_of(plan, world.scenario)


def _judge(world: World, studies: Studies) -> pd.DataFrame:
    """One row for each study. Peeking applies the rules of a study without looks at each, and stops at any verdict."""
    every = list(stages(world, studies))
    ground, share = np.zeros((2, len(every[0].studies)))
    for stage in every:
        assert stage.look
        ground[stage.studies], share[stage.studies] = stage.ground, stage.look.fractions[-1]
    peeked = np.full(len(ground), Ground.NO_SUCCESS)
    for look in world.looks:
        samples = (replace(cut_to(world, spec, studies.sample(spec), look), look=None) for spec in world.specs)
        weighed = [
            Weighed(world.plan, *pair, rough=True, resamples=RESAMPLES)
            for pair in zip(world.specs, samples, strict=True)
        ]
        plain = Decision(world.plan, world.specs, Evidence.stack(weighed)).ground()
        peeked = np.where(np.isin(peeked, [Ground.HARM, Ground.SUPPORTED]), peeked, plain)
    return pd.DataFrame({"ground": ground, "share": share, "fixed": plain, "peeked": peeked})


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for rows in (nulls, at_the_margin, gains):
        for case, looks in rows():
            world = _world(case, looks, at_margin=rows is at_the_margin)
            size = studies // (5 if case.test in ("permutation", "bootstrap") or rows is gains else 2)
            found = pd.concat(in_blocks(world, size, 0, partial(_judge, world), workers=1))
            supported = found[["ground", "fixed", "peeked"]] == Ground.SUPPORTED
            yield [
                *case.labels,
                f"{len(world.looks)} by {looks['by']}" + ", `pocock`" * ("spending" in looks),
                (percent if rows is gains else at_most)(supported["ground"]),
                percent(found["ground"] == Ground.HARM),
                percent(1 - found["share"]),
                percent(supported["fixed"]),
                percent(supported["peeked"]),
            ]
