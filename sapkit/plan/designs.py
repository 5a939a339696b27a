"""The designs that a plan can ask for, and what each has been calibrated with. Any other combination is refused."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import Discriminator, Field, Tag

from sapkit.errors import listed
from sapkit.plan.base import Count, Problem, unknown

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan


def _sizes_or_count(value: Any) -> str:
    return "[sizes]" if isinstance(value, list | tuple) else "[count]"


Clusters = Annotated[
    Annotated[tuple[Count, ...], Field(min_length=1), Tag("[sizes]")] | Annotated[Count, Tag("[count]")],
    Discriminator(_sizes_or_count),
]


class Calibrated(NamedTuple):
    """What a design may be used with."""

    tests: tuple[str, ...]
    """For a continuous endpoint. Every design takes a binary one."""
    equivalence: bool


CALIBRATED = {
    "unit: run": Calibrated(("t", "iqm"), equivalence=False),
    "columns.factor": Calibrated(("wilcoxon", "t", "permutation", "bootstrap"), equivalence=True),
    "columns.cluster": Calibrated(("wilcoxon", "t", "permutation"), equivalence=False),
    "columns.benchmark": Calibrated(("t",), equivalence=False),
    "between": Calibrated(("wilcoxon", "t", "permutation"), equivalence=False),
}

_COLUMNS = {"factor": "levels", "cluster": "clusters", "benchmark": "benchmarks"}
"""Each design's key under `columns`, and the key that registers its values."""


def designs_of(plan: "Plan") -> list[str]:
    """The designs that hold for the whole plan, as the plan writes them."""
    named = [f"columns.{key}" for key in _COLUMNS if getattr(plan.columns, key)]
    return named + ["unit: run"] * (plan.unit == "run")


def design_problems(plan: "Plan") -> Iterator[Problem]:
    yield from _column_problems(plan)
    yield from _level_problems(plan)
    for name, arm in plan.arms.items():
        if arm.seeds and plan.unit != "run":
            yield f"arms.{name}.seeds", "an arm has its own count only under `unit: run`. Use `repetitions`."
    if not (designs := designs_of(plan)):
        return
    if other := designs[1:] or ["unit: pair"] * (plan.unit == "pair"):
        yield (
            designs[0].partition(":")[0],
            f"`{designs[0]}` has not been calibrated with `{other[0]}`. Keep one of them.",
        )
    if plan.power and plan.power.pilot and plan.unit != "run":
        yield "power.pilot", f"`{designs[0]}` has not been calibrated with a fit to a pilot. Write `power.scenarios`."
    for key, values in _COLUMNS.items():
        if plan.power and plan.power.scenarios and getattr(plan.columns, key) and not getattr(plan, values):
            yield "power", f"simulating `columns.{key}` needs the {values} that the study will have. Add `{values}`."
    for spec in plan.findings:
        design = "between" if spec.between else designs[0]
        refusal, allowed = f"`{design}` has not been calibrated with", CALIBRATED[design]
        if not spec.paired:
            yield f"comparisons.{spec.comparison}.paired", f"{refusal} arms that share no tasks. Remove `paired`."
        if not spec.binary and spec.test not in allowed.tests:
            remedy = f"Remove `test`, or choose from {listed(allowed.tests)}."
            yield f"endpoints.{spec.endpoint}.test", f"{refusal} the test {spec.test!r}. {remedy}"
        if spec.equivalence and not allowed.equivalence:
            yield f"families.{spec.family}.equivalence", f"{refusal} `equivalence`. Remove it."


def _column_problems(plan: "Plan") -> Iterator[Problem]:
    columns = plan.columns
    for key, values in _COLUMNS.items():
        column = getattr(columns, key)
        if getattr(plan, values) and not column:
            yield values, f"no column holds them. Name it under `columns.{key}`."
        if column and not columns.task:
            yield f"columns.{key}", "it needs tasks, and `columns.task` is empty. Name the task's column."
        if column in (columns.arm, columns.seed) or (key == "factor" and column in columns.task):
            yield f"columns.{key}", f"{column!r} already names the arm, task or seed. Give each column one part."
    tasks = plan.pocket("all").task_count
    for key, sizes in (("clusters", plan.clusters), ("benchmarks", tuple(plan.benchmarks.values()))):
        if tasks and sizes and (sizes > tasks if isinstance(sizes, int) else sum(sizes) != tasks):
            yield key, f"they do not fit the {tasks:,} registered `tasks`. Correct one of the two."


def _level_problems(plan: "Plan") -> Iterator[Problem]:
    for name, comparison in plan.comparisons.items():
        key = f"comparisons.{name}.between"
        if comparison.between and not plan.columns.factor:
            yield key, "it compares levels of a second factor. Name that column under `columns.factor`."
        if len(comparison.between) not in (0, 2):
            yield key, f"it takes two levels, not {len(comparison.between)}. Write [FIRST, SECOND]."
        if plan.levels:
            yield from unknown(key, comparison.between, plan.levels, "registered level")
    for name in plan.pockets if plan.levels else ():
        yield from unknown(f"pockets.{name}.where", plan.levels_in(name), plan.levels, "registered level")
    for spec in plan.findings:
        if spec.between and not set(spec.levels) <= set(plan.levels_in(spec.pocket) or spec.levels):
            fault = f"the pocket {spec.pocket!r} leaves out a level that {spec.comparison!r} compares"
            yield f"families.{spec.family}.pockets", f"{fault}. Put them in separate families."
