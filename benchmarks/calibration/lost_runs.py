"""Equal arms that lose runs, decided without the rules for lost runs and with them."""

from collections.abc import Iterator

from benchmarks.calibration.experiments import Case, judged
from benchmarks.calibration.shares import at_least, at_most, percent

HEADER = ["Equal arms, but", "Unit", "Tasks x seeds", "Supported without `guards`", "False support", "as general"]
HEADER += ["Veto cleared", "Coverage, rate"]

HIDDEN = {"lost_failures": {"new": 0.5}}
DEAR = {"dear_failures": {"new": 0.9}}


def cases() -> Iterator[Case]:
    both = {
        "The treatment fails its dearest runs": DEAR,
        "Its worst costs are blank": {"blank_worst": {"new": 0.12}},
        "Half its failures are logged as crashes": HIDDEN,
        "Those crashes write no row": HIDDEN | {"unlogged": {"new": 1}},
        "Its failures are voided and run again": {"rerun_failures": {"new": 1}},
    }
    for name, scenario in both.items():
        yield from (Case(name, unit, 30, 5, scenario=scenario) for unit in ("task", "pair"))
    yield Case(
        "It fails its dearest runs, and hard tasks are dear", "task", 30, 5, scenario=DEAR | {"dear_hard_tasks": 0.8}
    )
    yield Case(
        "It breaks 5% of tasks, and hides half its failures", "task", 30, 5, {"broken_tasks": 0.05}, scenario=HIDDEN
    )
    for test in ("wilcoxon", "t"):
        yield Case("Its worst costs are blank", "task", 30, 5, scenario={"blank_worst": {"new": 0.12}}, test=test)
    yield Case("10% of its runs crash at random", "task", 30, 5, scenario={"crashes": {"new": 0.1}})
    yield Case("10% of both arms' runs crash at random", "task", 30, 5, scenario={"crashes": 0.1})
    yield Case("10% of the comparator's runs crash at random", "task", 30, 5, scenario={"crashes": {"old": 0.1}})
    yield Case(
        "Unseen: it hides half its failures, and the comparator crashes",
        "task",
        30,
        5,
        scenario=HIDDEN | {"crashes": {"old": 0.1}},
    )


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in cases():
        unguarded, equal = judged(case.world(guards=False), studies // 5), judged(case.world(), studies, coverage=True)
        row = [*case.labels, percent(unguarded["supported"]), at_most(equal["false_gain"])]
        row.append(at_most(equal["general"]) if case.unit == "task" else "")
        if case.test:
            yield [*row, "", ""]
        else:
            losing = judged(case.world(at_margin=True), studies)
            yield [*row, at_most(losing["false_clearance"]), at_least(equal["covers success"])]
