"""What the rules for lost runs and for scope cost a treatment that is really better."""

from collections.abc import Iterator

from benchmarks.calibration.experiments import Case, judged
from benchmarks.calibration.shares import percent

HEADER = ["The truth", "Unit", "Tasks x seeds", "Supported without `guards`", "Supported", "as general"]


def cases() -> Iterator[Case]:
    for name, effect in (("25% cheaper", -0.25), ("15% cheaper", -0.15)):
        yield from (Case(name, unit, 30, 5, cost={"effect": effect}) for unit in ("task", "pair"))
    saving, gain = {"effect": -0.25}, {"baseline": 0.7, "effect": 0.15}
    yield Case("25% cheaper", "task", 12, 5, cost=saving)
    yield Case("25% cheaper, and half of all runs fail", "task", 30, 5, {"baseline": 0.5}, saving)
    yield Case("25% cheaper, and 5% of runs crash", "task", 30, 5, cost=saving, scenario={"crashes": 0.05})
    for test in ("wilcoxon", "t"):
        yield Case(
            "25% cheaper, and 5% of runs crash", "task", 30, 5, cost=saving, scenario={"crashes": 0.05}, test=test
        )
    for size in ((30, 5), (100, 3), (300, 1)):
        yield Case("15 points more reliable", "task", *size, gain)
    yield Case("15 points more reliable, and 5% of runs crash", "task", 30, 5, gain, scenario={"crashes": 0.05})
    yield Case("The same, in the treatment alone", "task", 30, 5, gain, scenario={"crashes": {"new": 0.05}})


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in cases():
        unguarded, guarded = (judged(case.world(guards=guards), studies // 5) for guards in (False, True))
        general = percent(guarded["general"]) if case.unit == "task" else ""
        yield [*case.labels, percent(unguarded["supported"]), percent(guarded["supported"]), general]
