"""A judge that may favour the treatment, read alone and corrected by 30, 50 and 100 labelled tasks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.experiments import MARGIN
from benchmarks.calibration.shares import at_least, at_most, percent
from sapkit.decision.verdict import Ground
from sapkit.plan import Plan
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import in_blocks, weigh_studies
from sapkit.simulation.worlds import Studies, World
from sapkit.stats.arrays import Floats

HEADER = ["The judge", "Labels", "Supported by the judge alone", "False support", "Coverage", "Veto cleared"]
HEADER += ["Power", "by the labels alone"]
TASKS = 400

Judge = Callable[[np.random.Generator, Floats, bool], Floats]
"""From the true values of an arm's runs, and whether it is the treatment, to the judge's."""


def passing(of_treatment: float, of_comparator: float, fails: float) -> Judge:
    """It passes these shares of each arm's failures, and fails a share of all successes."""

    def judge(rng: np.random.Generator, truth: Floats, treated: bool) -> Floats:
        errs = rng.random(truth.shape) < np.where(truth == 1, fails, of_treatment if treated else of_comparator)
        return np.where(errs, 1 - truth, truth)

    return judge


def generous(rng: np.random.Generator, truth: Floats, treated: bool) -> Floats:
    return truth + rng.normal(0.3 * treated, 0.5, truth.shape)


@dataclass(frozen=True)
class Case:
    name: str
    judge: Judge
    rate: float | None = 0.6
    """None for a score, which has an SD of 1 between runs."""
    scenario: dict[str, Any] = field(default_factory=dict)

    def world(self, labels: int | None, effect: float, tasks: int = TASKS) -> World:
        """With a negative effect, the plan asks only that the treatment is no worse than that."""
        endpoint: dict[str, Any] = {"kind": "binary"} if self.rate else {"test": "t"}
        endpoint |= {"reference": {"column": "label", "tasks": labels}} if labels else {}
        outcome = {"baseline": self.rate, "task_sd": 0.1} if self.rate else {"baseline": 5, "sd": 1, "task_sd": 1}
        scenario = {"endpoints": {"score": outcome | {"effect": effect}}, "tasks": tasks, "seeds": 1} | self.scenario
        gate = {"success": "non_inferior", "non_inferiority": {"endpoint": "score", "margin": effect}}
        plan = Plan.model_validate(
            {
                "endpoints": {"score": endpoint},
                "comparisons": {"primary": {"treatment": "new", "comparator": "old"}},
                "families": {"main": {"role": "confirmatory", "comparisons": "primary", "endpoints": "score"}},
                "rules": gate if effect < 0 else {},
                "power": {"scenarios": {"case": scenario}},
            }
        )
        assert plan.power
        return world_of(plan, plan.power.scenarios["case"])


LENIENT = passing(0.3, 0.08, 0.05)
CASES = [
    Case("Errs on 10% of each arm's runs", passing(0.1, 0.1, 0.1)),
    Case("Passes 30% of the treatment's failures, and 8% of the comparator's", LENIENT),
    Case("Is flawless, but passes 10% of the treatment's failures", passing(0.1, 0, 0)),
    Case("Passes 30% and 8%, at a rate of 90%", LENIENT, rate=0.9),
    Case("Passes 30% and 8%, with 3 seeds", LENIENT, scenario={"seeds": 3}),
    Case(
        "Passes 30% and 8%; the treatment hides 20% of its failures", LENIENT, scenario={"lost_failures": {"new": 0.2}}
    ),
    Case("Scores the treatment 0.3 SD too high", generous, rate=None),
]


def _decided(world: World, judge: Judge | None, rng: np.random.Generator, studies: Studies) -> pd.DataFrame:
    if judge:
        truth = studies.labelled or studies.values
        studies = replace(
            studies, values={arm: {"score": judge(rng, truth[arm]["score"], arm == "new")} for arm in truth}
        )
    (finding,), decision = weigh_studies(world, studies)
    return pd.DataFrame({"supported": decision.ground() == Ground.SUPPORTED, "covers": finding.covers(0)})


def decided(world: World, judge: Judge | None, studies: int) -> pd.DataFrame:
    job = partial(_decided, world, judge, np.random.default_rng(0))
    return pd.concat(in_blocks(world, studies, 0, job, workers=1))


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in CASES:
        gain, loss = (min(0.15, 0.98 - case.rate), MARGIN) if case.rate else (0.4, -0.2)
        alone = percent(decided(case.world(None, 0), case.judge, studies // 5)["supported"])
        for labels in (30, 50, 100):
            equal, losing = (decided(case.world(labels, effect), case.judge, studies // 2) for effect in (0, loss))
            power = decided(case.world(labels, gain), case.judge, studies // 5)
            unaided = decided(case.world(None, gain, tasks=labels), None, studies // 5)
            errors = at_most(equal["supported"]), at_least(equal["covers"]), at_most(losing["supported"])
            yield [case.name, str(labels), alone, *errors, percent(power["supported"]), percent(unaided["supported"])]
