"""The blocks that describe a comparison of arms: what is measured, on which cells, in which families."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from sapkit.plan.base import Block, Count, Described, Filter, Level, Name, Names, Problem, Share, SomeNames, unknown

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

Unit = Literal["task", "pair"]
Role = Literal["confirmatory", "exploratory", "descriptive"]
Correction = Literal["holm", "bh", "bonferroni", "none"]
Test = Literal[
    "mcnemar", "wilcoxon", "t", "permutation", "bootstrap", "iqm", "two_proportions", "mann_whitney", "welch"
]

UNPAIRED: dict[Test, Test] = {"mcnemar": "two_proportions", "wilcoxon": "mann_whitney", "t": "welch"}
"""What stands in for a paired test in a comparison that is not paired."""


def _ids_or_count(value: Any) -> str:
    return "[ids]" if isinstance(value, list | tuple) else "[count]"


Tasks = Annotated[Annotated[SomeNames, Tag("[ids]")] | Annotated[Count, Tag("[count]")], Discriminator(_ids_or_count)]


class Columns(Block):
    """The results file's names for the columns that identify a cell."""

    arm: Name = "arm"
    """The column that names the arm."""
    task: Names = ("task",)
    """The column, or list of columns, that names the task. `[]` says that the study has no tasks."""
    seed: Name = "seed"
    """The column that names the seed or repeat."""
    started: Name | None = None
    """A column of timestamps. A frozen plan counts as registered only if no analysed cell is older than the freeze."""


class Arm(Described):
    """One model, agent or method."""

    retired: bool = False
    """A retired arm is kept for description, and cannot appear in a comparison."""


class Endpoint(Described):
    """One measured outcome."""

    kind: Literal["binary", "continuous"] = "continuous"
    """Must be written out when the values are all 0 or 1."""
    column: Name | None = None
    """The column that holds the value. Without it or `sum`, the endpoint's own name."""
    sum: Names = ()
    """Columns that add up to the value. A sum with a blank part is blank."""
    subtract: Names = ()
    """Columns taken off the value, such as cache reads."""
    better: Literal["higher", "lower"] = "higher"
    """Which direction favours the treatment."""
    units: str | None = None
    """What the value counts, such as `tokens`, for the report's sentences and axes."""
    given: Name | None = None
    """A binary endpoint that must hold for the cell to have a value."""
    within: dict[Name, float] = {}
    """`{ENDPOINT: LIMIT}`: a success counts only if that endpoint's raw value is at most the limit."""
    scale: Literal["difference", "ratio"] = "difference"
    """`ratio` analyses the logarithms of positive values, and reports treatment over comparator."""
    distribution: Literal["normal", "non-normal", "unknown"] = "unknown"
    """What is known of the values beforehand. It chooses the test when `test` is left out."""
    test: Test | None = None
    """By default `mcnemar` if binary, `t` if declared normal, else `wilcoxon`; or their unpaired counterparts."""
    reduce: Literal["median", "mean"] | None = None
    """How an arm's repeats are reduced within a task: the median for a rank test, the mean for a test of a mean."""

    def added(self, name: str) -> tuple[str, ...]:
        """The columns that add up to the endpoint called `name`."""
        return self.sum or (self.column or name,)

    def measure(self, name: str) -> tuple[frozenset[str], frozenset[str]]:
        """The columns added and subtracted. Endpoints that share these differ only in their conditions."""
        return frozenset(self.added(name)), frozenset(self.subtract)

    def counts_tokens(self, name: str) -> bool:
        if self.units or self.kind == "binary":
            return self.units == "tokens"
        return all(column.casefold().endswith("tokens") for column in self.added(name))

    def test_for(self, paired: bool) -> Test:
        """The test follows from the design and the declared distribution, never from the data."""
        usual: Test = "mcnemar" if self.kind == "binary" else "t" if self.distribution == "normal" else "wilcoxon"
        test = self.test or usual
        return test if paired else UNPAIRED.get(test, test)

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        binary = self.kind == "binary"
        if self.column and self.sum:
            yield "sum", "an endpoint has `column` or `sum`, not both. Remove one."
        if binary and (self.sum or self.subtract):
            yield "kind", "a binary endpoint reads one `column`. Remove `sum` and `subtract`."
        if self.within and not binary:
            yield "within", "only a binary endpoint has a budget. Add `kind: binary`, or remove `within`."
        if self.test and binary != (self.test in ("mcnemar", "two_proportions")):
            yield "test", f"{self.test!r} is not a test for a {self.kind} endpoint. Change `test` or `kind`."
        if self.reduce == "median" and self.test_for(paired=False) != "mann_whitney":
            yield "reduce", "this endpoint's test is of a mean, so 'median' does not apply. Remove `reduce`."
        if binary and self.scale == "ratio":
            yield "scale", "a binary endpoint is a difference of rates. Remove `scale`."
        yield from unknown("given", [self.given], plan.endpoints_of("binary"), "binary endpoint")
        yield from unknown("within", self.within, plan.endpoints_of("continuous"), "continuous endpoint")
        condition, seen = self.given, set()
        while condition in plan.endpoints and condition not in seen:
            seen.add(condition)
            condition = plan.endpoints[condition].given
        if condition in seen:
            yield "given", f"{condition!r} is conditional on itself. Remove one `given`."


class Comparison(Described):
    """Two arms. Every difference is treatment minus comparator."""

    treatment: Name
    """The arm that the claim is about."""
    comparator: Name
    """The arm that it is measured against."""
    paired: bool = True
    """False when the arms share neither tasks nor seeds, so that their units are independent samples."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if self.treatment == self.comparator:
            yield "comparator", f"{self.comparator!r} is also the treatment. Name two different arms."
        for key, arm in (("treatment", self.treatment), ("comparator", self.comparator)):
            if arm in plan.arms and plan.arms[arm].retired:
                yield key, f"the arm {arm!r} is retired, so it cannot be compared. Name another arm."


class Pocket(Described):
    """A registered subset of tasks."""

    where: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: the cells that belong. Without it, the ids under `tasks` select them."""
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
    """The share of registered cells that an arm may lack before confirmatory findings become descriptive."""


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
