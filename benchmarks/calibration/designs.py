"""Each design under equal arms, at a margin, and with a real gain. Every plan has one endpoint."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.shares import at_least, at_most, percent
from sapkit.decision.verdict import Ground
from sapkit.plan import Plan
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import in_blocks, weigh_studies
from sapkit.simulation.worlds import Studies

HEADER = ["Design and scenario", "Endpoint", "Tasks x seeds", "False gain", "False harm", "Coverage"]
HEADER += ["Margin cleared", "Power"]

Keys = dict[str, Any]


@dataclass(frozen=True)
class Measure:
    """An endpoint: how the plan declares it, how it behaves, and its effect at the margin and for power."""

    name: str
    endpoint: Keys
    outcome: Keys
    margin: float
    loss: float
    gain: float

    def where(self, **outcome: Any) -> "Measure":
        return replace(self, outcome=self.outcome | outcome)

    def by(self, test: str) -> "Measure":
        return replace(self, name=f"{self.name}, `{test}`", endpoint=self.endpoint | {"test": test})


RATE = Measure("rate", {"kind": "binary"}, {"baseline": 0.6, "task_sd": 0.2}, -0.05, -0.05, 0.15)
HIGH = replace(RATE, name="rate of 97%", gain=0.025).where(baseline=0.97, task_sd=0.03)
ALIKE = RATE.where(baseline=0.8, task_sd=0, correlation=0.95)
SCORE = Measure("score", {}, {"baseline": 50, "sd": 10, "task_sd": 10}, -2, -2, 6)
_LOGNORMAL = {"baseline": 100, "relative": True, "sd": 1, "task_sd": 0.5}
COST = Measure("skewed cost", {"better": "lower"}, _LOGNORMAL, 0, 0, -0.4)
RATIO = Measure("cost ratio", {"better": "lower", "scale": "ratio"}, _LOGNORMAL, 1.1, 0.1, -0.4)


@dataclass(frozen=True)
class Case:
    name: str
    plan: Keys
    measure: Measure
    tasks: int
    seeds: int
    scenario: Keys = field(default_factory=dict)
    between: bool = False

    @property
    def size(self) -> str:
        other = self.plan.get("arms", {}).get("old", {}).get("seeds")
        return f"{self.tasks} x {self.seeds}" + (f" and {other}" if other else "")

    def judged(self, studies: int, effect: float, *, gate: bool = False) -> pd.DataFrame:
        """One row for each study. Under `between` both levels gain, and `effect` is the first one's extra."""
        measure = self.measure
        outcome = measure.outcome | {"effect": effect}
        if self.between:
            outcome |= {"effect": measure.gain / 2, "effect_in": {"a": effect}}
        rules: Keys = {"attrition": 1}
        if gate:
            rules |= {"success": "non_inferior", "non_inferiority": {"endpoint": "y", "margin": measure.margin}}
        scenario = {"endpoints": {"y": outcome}, "seeds": self.seeds} | self.scenario
        plan = Plan.model_validate(
            {
                "tasks": self.tasks,
                "endpoints": {"y": measure.endpoint},
                "comparisons": {"c": {"treatment": "new", "comparator": "old", "between": ["a", "b"] * self.between}},
                "families": {"main": {"role": "confirmatory", "comparisons": "c", "endpoints": "y"}},
                "rules": rules,
                "power": {"scenarios": {"case": scenario}},
            }
            | self.plan
        )
        assert plan.power
        world = world_of(plan, plan.power.scenarios["case"])

        def judge(drawn: Studies) -> pd.DataFrame:
            (finding,), decision = weigh_studies(world, drawn)
            supported = decision.ground() == Ground.SUPPORTED
            found = {"supported": supported, "harm": decision.standing.harmful[:, 0]}
            return pd.DataFrame(found | ({} if effect else {"covers": finding.covers(0)}))

        return pd.concat(in_blocks(world, studies, 0, judge, workers=1))


def _gates() -> Iterator[Case]:
    yield Case("Gate", {}, RATE, 400, 1)
    yield Case("Gate", {}, HIGH, 100, 5)
    for measure in (SCORE.by("wilcoxon"), SCORE.by("t"), RATIO.by("wilcoxon")):
        yield Case("Gate", {}, measure, 30, 3)
    yield Case("Gate; the treatment's worst 5% blank", {}, RATIO.by("t"), 30, 5, {"blank_worst": {"new": 0.05}})


def _runs() -> Iterator[Case]:
    def plan(others: int | None = None) -> Keys:
        return {"unit": "run"} | ({"arms": {"old": {"seeds": others}}} if others else {})

    for measure in (RATE, HIGH, SCORE):
        yield from (Case("Runs", plan(), measure, *size) for size in ((3, 2), (20, 2), (5, 100)))
        yield Case("Runs", plan(100), measure, 10, 2)
    yield Case("Runs", plan(100), RATE.where(baseline=0.8, task_sd=0), 40, 2)
    yield Case("Runs; effects vary", plan(), RATE.where(effect_sd=0.4), 10, 20)
    yield Case("Runs; effects vary", plan(100), SCORE.where(effect_sd=12), 6, 5)
    yield Case("Runs; a third crash", plan(), SCORE, 10, 3, {"crashes": 0.33})
    yield from (Case("Runs", plan(others), COST, 6, seeds) for seeds, others in ((5, None), (2, 100), (5, 50)))
    yield from (Case("Runs", plan(others), COST.by("iqm"), 6, seeds) for seeds, others in ((2, None), (5, 50)))
    yield Case("Runs", plan(), SCORE.by("iqm"), 6, 5)


def _clusters() -> Iterator[Case]:
    uneven = {"columns": {"cluster": "c"}, "clusters": [40, 20, 10, 8, 5, 4, 3, 3, 2, 2, 2, 1]}
    many = {"columns": {"cluster": "c"}, "clusters": 100}
    rate, score = RATE.where(effect_sd=0.2, cluster_share=0.7), SCORE.where(effect_sd=6, cluster_share=0.7)
    cost = COST.where(effect_sd=0.3, cluster_share=0.7)
    for measure in (rate, HIGH.where(cluster_share=0.7), score.by("wilcoxon"), score.by("t")):
        yield Case("12 uneven clusters", uneven, measure, 100, 2)
    yield Case("12 uneven clusters; 60% of the comparator crashes", uneven, cost, 100, 5, {"crashes": {"old": 0.6}})
    yield Case("100 clusters", many, rate, 300, 1)
    yield Case("300 clusters; arms rarely differ", many | {"clusters": 300}, ALIKE, 600, 1)


def _benchmarks() -> Iterator[Case]:
    three = {"columns": {"benchmark": "b"}, "benchmarks": {"a": 200, "b": 30, "c": 10}}
    for measure in (RATE, HIGH, SCORE, COST):
        yield Case("3 benchmarks", three, measure, 240, 1)
    yield Case(
        "3 even benchmarks; arms rarely differ", three | {"benchmarks": dict.fromkeys("abc", 100)}, ALIKE, 300, 1
    )
    for measure, more in ((RATE, 0.1), (SCORE, 4)):
        differ = measure.where(effect_in={"a": 2 * more, "b": -more, "c": -more})
        yield Case("3 benchmarks; the largest gains, others lose", three, differ, 240, 2)
    yield Case("3 benchmarks; 60% of the comparator crashes", three, COST, 240, 5, {"crashes": {"old": 0.6}})


def _factors() -> Iterator[Case]:
    two = {"columns": {"factor": "f"}, "levels": ["a", "b"]}
    rate, score, crashes = RATE.where(effect_sd=0.15), SCORE.where(effect_sd=6), {"crashes": {"old": 0.5}}
    for measure in (rate, HIGH, *map(score.by, ("wilcoxon", "t", "permutation", "bootstrap"))):
        yield Case("2 levels", two, measure, 30, 3)
    yield Case("2 levels; one gains, one loses", two, rate.where(effect_in={"a": 0.2, "b": -0.2}), 30, 3)
    yield Case("2 levels; half of the comparator crashes", two, COST, 30, 6, crashes)
    for measure, *size in ((rate, 8, 10), (rate, 50, 3), (rate, 200, 1), (replace(HIGH, gain=0.015), 100, 5)):
        yield Case("`between`", two, measure, *size, between=True)
    for test in ("wilcoxon", "t", "permutation"):
        yield Case("`between`", two, score.by(test), 30, 3, between=True)
    yield Case("`between`; half of the comparator crashes", two, COST, 30, 6, crashes, between=True)


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in (*_gates(), *_runs(), *_clusters(), *_benchmarks(), *_factors()):
        measure = case.measure
        size = max(studies // (8 if measure.endpoint.get("test") in ("iqm", "bootstrap") else 2), 100)
        null, gain = case.judged(size, 0), case.judged(size // 5, measure.gain)
        at_margin = measure.margin and not case.between
        cleared = at_most(np.asarray(case.judged(size, measure.loss, gate=True)["supported"])) if at_margin else ""
        errors = [at_most(np.asarray(null[name])) for name in ("supported", "harm")]
        coverage = "" if "blank_worst" in case.scenario else at_least(np.asarray(null["covers"]))
        shares = [coverage, cleared, percent(np.asarray(gain["supported"]))]
        yield [case.name, measure.name, case.size, *errors, *shares]
