"""Each test of a continuous endpoint on its own, with few units or uneven counts."""

from collections.abc import Iterator

from benchmarks.calibration.experiments import Case, judged
from benchmarks.calibration.shares import at_least, at_most
from sapkit.methods import method_of

HEADER = ["Values and test", "Unit", "Tasks x seeds", "False support", "Coverage"]

NORMAL = {"relative": False, "baseline": 100, "sd": 5, "task_sd": 0}
SKEWED = {"sd": 1}


def cases() -> Iterator[Case]:
    for test in ("wilcoxon", "t", "permutation", "bootstrap"):
        yield Case("Normal", "pair", None, 8, cost=NORMAL, test=test)
    yield Case("Normal", "pair", None, 40, cost=NORMAL, test="bootstrap")
    for test in ("t", "bootstrap"):
        yield Case("Skewed", "pair", None, 8, cost=SKEWED, test=test)
    for test in ("mann_whitney", "welch", "permutation", "bootstrap"):
        yield Case("Skewed, unpaired", "pair", None, 8, cost=SKEWED, test=test, paired=False)
    for unit, *size in (("pair", 3, 2), ("pair", 10, 3), ("task", 6, 3), ("task", 30, 3)):
        yield Case("Skewed", unit, *size, test="iqm")
    for arm, name in (("new", "treatment"), ("old", "comparator")):
        for test in ("wilcoxon", "t"):
            scenario = {"crashes": {arm: 0.8}}
            yield Case(f"Skewed, 80% of the {name} lost", "task", 30, 10, cost=SKEWED, scenario=scenario, test=test)


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in cases():
        world = case.world()
        equal = judged(world, studies // 5 if method_of(world.specs[0]).resamples else studies, coverage=True)
        yield [*case.labels, at_most(equal["supported"]), at_least(equal["covers cost"])]
