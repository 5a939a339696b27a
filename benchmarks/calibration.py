"""Measure the rules' error rates, and write the table into a page between its markers.

python -m benchmarks.calibration docs/calibration.md
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sapkit.plan import Plan
from sapkit.simulation.scenarios import scenarios_of, world_of
from sapkit.simulation.trials import Chance, Trials, run_trials

STUDIES = 20_000
RESAMPLING_STUDIES = 4_000
MARGIN = -0.05
MARK = "<!-- table -->"


@dataclass
class Case:
    name: str
    unit: str
    tasks: int | None
    seeds: int
    rate: dict[str, Any] = field(default_factory=dict)
    cost: dict[str, Any] = field(default_factory=dict)
    scenario: dict[str, Any] = field(default_factory=dict)
    test: str | None = None
    """A one-metric plan with this test."""
    paired: bool = True


def cases() -> list[Case]:
    varies = {"task_sd": 0.2, "effect_sd": 0.15}
    near = {"baseline": 0.98, "task_sd": 0.03}
    crashes, hidden = {"crashes": {"new": 0.1}}, {"lost_failures": {"new": 0.5}}
    normal = {"relative": False, "baseline": 100, "sd": 5, "task_sd": 0}
    return [
        *(Case("Plain", "task", *size) for size in ((7, 3), (8, 20), (12, 5), (30, 5), (100, 1), (150, 3))),
        *(Case("Plain", "pair", *size) for size in ((5, 4), (12, 20), (50, 10))),
        *(
            Case("Rates near 100%", unit, *size, near)
            for unit, *size in (("task", 10, 10), ("task", 100, 5), ("pair", 12, 20))
        ),
        *(
            Case("Effects vary by task", "task", *size, varies, {"effect_sd": 0.3})
            for size in ((7, 20), (10, 10), (30, 10), (150, 5))
        ),
        *(
            Case("5% of tasks broken", "task", *size, {"baseline": 0.9, "broken_tasks": 0.05})
            for size in ((10, 20), (30, 20), (100, 10))
        ),
        *(
            Case("15% of tasks broken", "task", *size, {"baseline": 0.7, "broken_tasks": 0.15})
            for size in ((10, 20), (30, 20))
        ),
        *(
            Case("Heavy tails", unit, *size, {}, {"sd": 1, "outliers": 0.05})
            for unit, *size in (("task", 12, 5), ("task", 40, 3), ("pair", 12, 20))
        ),
        *(Case("10% of one arm crashes", unit, 30, 10, {}, {"sd": 1}, crashes) for unit in ("task", "pair")),
        Case("60% of the comparator crashes", "task", 30, 10, {}, {"sd": 1}, {"crashes": {"old": 0.6}}),
        *(Case("Half of failures logged as crashes", unit, 30, 10, scenario=hidden) for unit in ("task", "pair")),
        *(
            Case("Normal", "pair", None, 8, cost=normal, test=test)
            for test in ("wilcoxon", "t", "permutation", "bootstrap")
        ),
        Case("Normal", "pair", None, 40, cost=normal, test="bootstrap"),
        *(Case("Skewed", "pair", None, 8, cost={"sd": 1}, test=test) for test in ("t", "bootstrap")),
        *(
            Case("Skewed, unpaired", "pair", None, 8, cost={"sd": 1}, test=test, paired=False)
            for test in ("mann_whitney", "welch", "permutation", "bootstrap")
        ),
        *(
            Case("Skewed", unit, *size, test="iqm")
            for unit, *size in (("pair", 3, 2), ("pair", 10, 3), ("task", 6, 3), ("task", 30, 3))
        ),
        Case(
            "Skewed, 80% of one arm lost", "task", 30, 10, cost={"sd": 1}, scenario={"crashes": {"new": 0.8}}, test="t"
        ),
    ]


def trials(case: Case, *, at_margin: bool) -> Trials:
    """The null plan has no veto, which would hide errors. The other halves the cost, and loses the margin."""
    cost = {
        "baseline": 40_000,
        "relative": True,
        "sd": 0.4,
        "task_sd": 0.5,
        "effect": -0.5 if at_margin else 0,
    } | case.cost
    rate = {"baseline": 0.8, "task_sd": 0.1, "effect": MARGIN if at_margin else 0} | case.rate
    endpoints: dict[str, Any] = {"success": {"kind": "binary"}, "cost": {"better": "lower", "given": "success"}}
    outcomes = {"success": rate, "cost": cost}
    if case.test:
        endpoints, outcomes = {"cost": {"better": "lower", "test": case.test}}, {"cost": cost}
    rules: dict[str, Any] = {"non_inferiority": {"endpoint": "success", "margin": MARGIN}} if at_margin else {}
    rules |= {"attrition": 1} if case.test else {}
    scenario = {"endpoints": outcomes, "tasks": case.tasks, "seeds": case.seeds} | case.scenario
    plan = Plan.model_validate(
        {
            "unit": case.unit,
            "endpoints": endpoints,
            "comparisons": {"primary": {"treatment": "new", "comparator": "old", "paired": case.paired}},
            "families": {"main": {"role": "confirmatory", "comparisons": "primary", "endpoints": list(endpoints)}},
            "rules": rules,
            "power": {"scenarios": {"case": scenario}},
        }
    )
    studies = RESAMPLING_STUDIES if case.test in ("permutation", "bootstrap", "iqm") else STUDIES
    return run_trials(world_of(plan, scenarios_of(plan)["case"]), studies, seed=0, coverage=True)


def shown(chance: Chance | None, level: float, *, at_least: bool = False) -> str:
    """Bold where the rate is on the wrong side of its level by more than three Monte Carlo errors."""
    if chance is None:
        return ""
    excess = level - chance.value if at_least else chance.value - level
    return f"**{100 * chance.value:.1f}**" if excess > 3 * chance.mc_error else f"{100 * chance.value:.1f}"


def row(case: Case) -> list[str]:
    null = trials(case, at_margin=False)
    margin = None if case.test else trials(case, at_margin=True)
    coverage = {finding.endpoint: finding.coverage for finding in null.findings}
    size = f"{case.tasks} x {case.seeds}" if case.tasks else str(case.seeds)
    return [
        case.name + (f", `{case.test}`" if case.test else ""),
        case.unit,
        size,
        shown(null.success, 0.025),
        shown(margin and margin.findings[0].non_inferior, 0.025),
        shown(margin and margin.success, 0.025),
        *(shown(coverage.get(endpoint), 0.95, at_least=True) for endpoint in ("success", "cost")),
    ]


def main(page: Path) -> None:
    header = (
        "| Scenario | Unit | Tasks x seeds | False support | Veto cleared | and supported | Coverage, rate | Coverage,"
        " cost |"
    )
    lines = [header, "|---|---|--:|--:|--:|--:|--:|--:|"]
    for case in cases():
        lines.append(f"| {' | '.join(row(case))} |")
        print(lines[-1], flush=True)
    before, _, after = page.read_text().split(MARK)
    page.write_text(MARK.join([before, "\n" + "\n".join(lines) + "\n", after]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
