"""The blocks that describe a comparison of arms: what is measured, on which runs, in which families."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from sapkit.plan.base import (
    Block,
    Count,
    Described,
    Filter,
    Labelled,
    Level,
    Name,
    Names,
    Problem,
    Share,
    SomeNames,
    unknown,
)
from sapkit.plan.endpoints import UNPAIRED

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

Unit = Literal["task", "pair", "run"]
Role = Literal["confirmatory", "exploratory", "descriptive"]
Correction = Literal["holm", "bh", "bonferroni", "none"]


def _ids_or_count(value: Any) -> str:
    return "[ids]" if isinstance(value, list | tuple) else "[count]"


Tasks = Annotated[Annotated[SomeNames, Tag("[ids]")] | Annotated[Count, Tag("[count]")], Discriminator(_ids_or_count)]


class Columns(Block):
    """The results file's names for the columns that identify a run."""

    arm: Name = "arm"
    """The column that names the arm."""
    task: Names = ("task",)
    """The column, or list of columns, that names the task. `[]` says that the study has no tasks."""
    seed: Name = "seed"
    """The column that names the seed or repeat."""
    started: Name | None = None
    """A column of timestamps. A frozen plan counts as registered only if no analysed run is older than the freeze."""
    factor: Name | None = None
    """A second factor, such as the model. A finding averages over its levels, and the task stays the unit."""
    cluster: Name | None = None
    """What related tasks share, such as a repository. Whole clusters then count as the evidence."""
    benchmark: Name | None = None
    """Each task's benchmark. Benchmarks then weigh equally, whatever their sizes."""

    @property
    def group(self) -> str | None:
        """The column that sorts tasks into clusters or benchmarks."""
        return self.cluster or self.benchmark


class Arm(Labelled):
    """One model, agent or method."""

    retired: bool = False
    """A retired arm is kept for description, and cannot appear in a comparison."""
    seeds: Count | None = None
    """Under `unit: run`, this arm's runs on each task, in place of `repetitions.confirmatory`."""


class Comparison(Described):
    """Two arms. Every difference is treatment minus comparator."""

    treatment: Name
    """The arm that the claim is about."""
    comparator: Name
    """The arm that it is measured against."""
    paired: bool = True
    """False when the arms share neither tasks nor seeds, so that their units are independent samples."""
    between: Names = ()
    """Two levels of `columns.factor`: compare the arms' difference at the first with their difference at the second."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if self.treatment == self.comparator:
            yield "comparator", f"{self.comparator!r} is also the treatment. Name two different arms."
        for key, arm in (("treatment", self.treatment), ("comparator", self.comparator)):
            if arm in plan.arms and plan.arms[arm].retired:
                yield key, f"the arm {arm!r} is retired, so it cannot be compared. Name another arm."


class Pocket(Labelled):
    """A registered subset of tasks."""

    where: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: the runs that belong. Without it, the ids under `tasks` select them."""
    tasks: Tasks | None = None
    """The pocket's registered tasks, as ids or a count. Never inherited from the plan."""
    seeds: Count | None = None
    """Registered seeds per task and arm, in place of `repetitions.confirmatory`."""

    @property
    def task_count(self) -> int | None:
        return len(self.tasks) if isinstance(self.tasks, tuple) else self.tasks

    @property
    def task_ids(self) -> tuple[str, ...]:
        return self.tasks if isinstance(self.tasks, tuple) else ()


class Repetitions(Block):
    """Seeds per task and arm."""

    pilot: Count | None = None
    """Seeds in the pilot."""
    confirmatory: Count | None = None
    """Seeds in the study."""
    tolerance: Share = 0.05
    """The share of registered runs that an arm may lack before confirmatory findings become descriptive."""


class Family(Described):
    """Findings that are corrected together: the product of its comparisons, endpoints and pockets."""

    role: Role
    """Only confirmatory findings reach the verdict. Descriptive ones get no test."""
    comparisons: SomeNames
    """Names from `comparisons`. One that stands for several, by `each_against` or `all_pairs`, brings them all."""
    endpoints: SomeNames
    """Names from `endpoints`."""
    pockets: SomeNames = ("all",)
    """Names from `pockets`, or `all`."""
    correction: Correction | None = None
    """By default `holm` if confirmatory and `bh` if exploratory. A confirmatory family cannot have `none`."""
    alpha: Level | None = None
    """The family's level, by default the plan's."""
    equivalence: dict[Name, Annotated[float, Field(gt=0)]] = {}
    """`{ENDPOINT: MARGIN}`: test that the arms differ by less than the margin (a factor, such as 1.1, for a ratio)."""

    @property
    def applied_correction(self) -> Correction:
        defaults: dict[Role, Correction] = {"confirmatory": "holm", "exploratory": "bh", "descriptive": "none"}
        return self.correction or defaults[self.role]

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        yield from unknown("comparisons", self.comparisons, plan.comparisons, "comparison")
        yield from unknown("endpoints", self.endpoints, plan.endpoints, "endpoint")
        yield from unknown("pockets", self.pockets, ["all", *plan.pockets], "pocket")
        yield from unknown("equivalence", self.equivalence, self.endpoints, "endpoint in this family called")
        for name, margin in self.equivalence.items():
            if plan.endpoints[name].scale == "ratio" and margin <= 1:
                yield f"equivalence.{name}", f"{margin:g} is no margin for a ratio. Give a factor above 1, such as 1.1."
            if plan.endpoints[name].kind == "binary" and margin >= 1:
                yield f"equivalence.{name}", f"{margin:g} is no margin for a rate. Give a share: 0.05 is five points."
        for comparison_name, name in product(self.comparisons, self.endpoints):
            paired, test = plan.comparisons[comparison_name].paired, plan.endpoints[name].test
            if test in (UNPAIRED.values() if paired else ["iqm"]):
                needed = "false" if paired else "true"
                yield "comparisons", f"the test {test!r} of {name!r} needs `paired: {needed}` in {comparison_name!r}."
            if not paired and name in self.equivalence and plan.endpoints[name].kind == "binary":
                yield f"equivalence.{name}", f"equivalence of rates needs `paired: true` in {comparison_name!r}."
        if self.role == "confirmatory" and self.correction == "none":
            yield "correction", "a confirmatory family cannot have 'none'. Use 'holm', or make it exploratory."


class Boundaries(Described):
    """Changes to the instrument that split the runs into segments, which are never pooled."""

    column: Name
    """The column that says when or how a run was made."""
    segments: Annotated[dict[Name, SomeNames], Field(min_length=1)]
    """`{NAME: [VALUES]}`: the column's values in each segment."""
    pool: Name
    """The one segment that is analysed."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        yield from unknown("pool", [self.pool], self.segments, "segment")
        owner: dict[str, str] = {}
        for segment, values in self.segments.items():
            for value in values:
                if owner.setdefault(value, segment) != segment:
                    yield f"segments.{segment}", f"{value!r} is also in {owner[value]!r}. Put it in one segment."
