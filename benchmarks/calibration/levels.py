"""Complete studies of equal arms, and of arms that differ by exactly the margin."""

from collections.abc import Iterator

from benchmarks.calibration.experiments import Case, judged
from benchmarks.calibration.shares import at_least, at_most

HEADER = ["Scenario", "Unit", "Tasks x seeds", "False support", "as general", "Veto cleared", "as general"]
HEADER += ["Coverage, rate", "in general", "Coverage, cost"]


def cases() -> Iterator[Case]:
    for size in ((7, 3), (8, 20), (12, 5), (30, 5), (100, 1), (150, 3)):
        yield Case("Plain", "task", *size)
    for size in ((5, 4), (12, 20), (50, 10)):
        yield Case("Plain", "pair", *size)
    for unit, *size in (("task", 10, 10), ("task", 100, 5), ("pair", 12, 20)):
        yield Case("Rates near 100%", unit, *size, {"baseline": 0.98, "task_sd": 0.03})
    for size in ((7, 20), (10, 10), (30, 10), (100, 5)):
        yield Case("Effects vary by task", "task", *size, {"task_sd": 0.2, "effect_sd": 0.15}, {"effect_sd": 0.3})
    for size in ((10, 20), (30, 20), (100, 10)):
        yield Case("5% of tasks broken", "task", *size, {"baseline": 0.9, "broken_tasks": 0.05})
    for size in ((10, 20), (30, 20)):
        yield Case("15% of tasks broken", "task", *size, {"baseline": 0.7, "broken_tasks": 0.15})
    for unit, *size in (("task", 12, 5), ("task", 40, 3), ("pair", 12, 20)):
        yield Case("Heavy tails", unit, *size, cost={"sd": 1, "outliers": 0.05})


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in cases():
        equal, losing = judged(case.world(), studies, coverage=True), judged(case.world(at_margin=True), studies)
        by_task = case.unit == "task"
        yield [
            *case.labels,
            at_most(equal["false_gain"]),
            at_most(equal["general"]) if by_task else "",
            at_most(losing["false_clearance"]),
            at_most(losing["general"]) if by_task else "",
            at_least(equal["covers success"]),
            at_least(equal["covers in general"]) if by_task else "",
            at_least(equal["covers cost"]),
        ]
