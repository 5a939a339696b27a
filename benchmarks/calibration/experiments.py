"""Simulated two-arm studies of a success rate and a cost, each judged against what is true of it."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sapkit.decision.evidence import Weighed
from sapkit.decision.verdict import Ground
from sapkit.plan import FindingSpec, Plan
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import in_blocks, weigh_studies
from sapkit.simulation.worlds import Studies, World
from sapkit.stats import gaffke
from sapkit.stats.arrays import Bools, Floats

MARGIN = -0.05
RATE = {"baseline": 0.8, "task_sd": 0.1}
COST = {"baseline": 40_000, "relative": True, "sd": 0.4, "task_sd": 0.5}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Case:
    """A row of a table. `rate` and `cost` change `RATE` and `COST`, and `scenario` has a scenario's other keys."""

    name: str
    unit: str
    tasks: int | None
    seeds: int
    rate: dict[str, Any] = field(default_factory=dict)
    cost: dict[str, Any] = field(default_factory=dict)
    scenario: dict[str, Any] = field(default_factory=dict)
    test: str | None = None
    """If given, the plan has the cost alone, over all runs, with this test and no attrition rule."""
    paired: bool = True

    @property
    def labels(self) -> list[str]:
        size = f"{self.tasks} x {self.seeds}" if self.tasks else str(self.seeds)
        return [self.name + (f", `{self.test}`" if self.test else ""), self.unit, size]

    def world(self, *, at_margin: bool = False, guards: bool = True) -> World:
        """The plan has no veto, which would hide errors. `at_margin` adds one, halves the cost and loses the margin."""
        endpoints: dict[str, Any] = {"success": {"kind": "binary"}, "cost": {"better": "lower", "given": "success"}}
        outcomes = {"success": RATE | self.rate, "cost": COST | self.cost}
        rules: dict[str, Any] = {"guards": guards}
        if at_margin:
            outcomes["success"]["effect"], outcomes["cost"]["effect"] = MARGIN, -0.5
            rules["non_inferiority"] = {"endpoint": "success", "margin": MARGIN}
        if self.test:
            endpoints, rules["attrition"] = {"cost": {"better": "lower", "test": self.test}}, 1
            del outcomes["success"]
        scenario = {"endpoints": outcomes, "tasks": self.tasks, "seeds": self.seeds} | self.scenario
        plan = Plan.model_validate(
            {
                "unit": self.unit,
                "endpoints": endpoints,
                "comparisons": {"primary": {"treatment": "new", "comparator": "old", "paired": self.paired}},
                "families": {"main": {"role": "confirmatory", "comparisons": "primary", "endpoints": list(endpoints)}},
                "rules": rules,
                "power": {"scenarios": {"case": scenario}},
            }
        )
        assert plan.power
        return world_of(plan, plan.power.scenarios["case"])


def judged(world: World, studies: int, *, coverage: bool = False) -> pd.DataFrame:
    """One row for each study.

    `supported` and `general` give its verdict and scope. `false_gain` is support with a significant gain that its own
    tasks do not have, and `false_clearance` a veto cleared though they lose the margin or more. With `coverage`,
    `covers ENDPOINT` and `covers in general` say whether the intervals hold their truths.
    """
    return pd.concat(in_blocks(world, studies, 0, partial(_judge, world, coverage), workers=1), ignore_index=True)


def tested_gain(studies: Studies, spec: FindingSpec) -> Floats:
    """The treatment's true gain on average over the tasks that each study happened to test."""
    treatment, comparator = (studies.task_means[arm][spec.endpoint] for arm in (spec.treatment, spec.comparator))
    return spec.sign * (treatment - comparator).mean(axis=(-2, -1))


def _judge(world: World, coverage: bool, studies: Studies) -> pd.DataFrame:
    findings, decision = weigh_studies(world, studies)
    supported, standing = decision.ground() == Ground.SUPPORTED, decision.standing
    gains = np.stack([np.broadcast_to(tested_gain(studies, spec), supported.shape) for spec in world.specs], axis=1)
    margins = np.array([spec.margin for spec in world.specs], dtype=float)
    columns = {
        "supported": supported,
        "general": supported & decision.holds_in_general() & (world.plan.counted_unit == "task"),
        "false_gain": supported & (standing.favourable & (gains <= _ROUNDING)).any(axis=1),
        "false_clearance": (~standing.unproven & (gains <= margins + _ROUNDING)).any(axis=1),
    }
    for finding, gain in zip(findings, gains.T, strict=True) if coverage else ():
        spec, truth = finding.spec, world.stated_truth(finding.spec) or 0
        columns[f"covers {spec.endpoint}"] = finding.covers(spec.sign * gain if spec.binary else truth)
        if spec.binary and spec.unit == "task":
            columns["covers in general"] = _covers_in_general(finding, spec.sign * truth)
    return pd.DataFrame(columns)


def _covers_in_general(finding: Weighed, gain: float) -> Bools:
    """Whether `general_low` and `general_high` hold a gain, without finding them."""
    spec = finding.spec

    def beyond(differences: Floats, side: int) -> Bools:
        return gaffke.chance_at_most(side * spec.sign * differences, side * gain, -1) < spec.alpha / 2

    above = beyond(finding.observed.units.differences, 1)
    above[above] = beyond(finding.filled.units.differences[above], 1)
    return ~above & ~beyond(finding.observed.units.differences, -1)
