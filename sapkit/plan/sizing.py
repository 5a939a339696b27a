"""The `sizing` block: whether a benchmark has enough items for its questions."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sapkit.plan.base import (
    Block,
    Count,
    Described,
    Filter,
    Level,
    Name,
    Problem,
    Share,
    T,
    as_list,
    distinct,
    unknown,
)
from sapkit.plan.stated import Stated

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

SMALLEST = 1e-6
"""The smallest difference or half-width that can be sized."""

Items = Annotated[int, Field(ge=0, le=10**9)]
Some = Annotated[tuple[T, ...], BeforeValidator(as_list), AfterValidator(distinct), Field(min_length=1)]
StatedList = Annotated[
    tuple[Annotated[Stated | None, BeforeValidator(lambda given: None if given in ("", "~", "null") else given)], ...],
    BeforeValidator(as_list),
]


def _unmatched(key: str, stated: StatedList, size: int, each: str, most: float) -> Iterator[Problem]:
    if stated and len(stated) != size:
        yield key, f"it lists {len(stated)}, not {size}. Give one for each of `{each}`, with ~ where none was stated."
    for figure in stated:
        if figure and not 0 <= figure.value <= most:
            remedy = "Write a share, such as 0.05 for 5%." if most <= 1 else "Write a count of items."
            yield key, f"{figure.value:g} is not between 0 and {most:,}. {remedy}"


class Stratum(Described):
    """A set of items: a bare count, or a mapping. Without `items` it is counted from the manifest."""

    items: Items | None = None
    """How many items it has, typed in."""
    clusters: Count | None = None
    """How many clusters of about equal size the typed items fall into."""
    where: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: its rows of the manifest. Without it, all of them."""
    stated: Stated | None = None
    """The count that was published for it, to audit."""
    stated_half_width: StatedList = ()
    """The published half-widths, one for each of `precision_at`, to audit."""
    parts: Count | None = None
    """How many parts another factor divides it into, when their counts are not known."""
    stated_part: Stated | None = None
    """The items that every one of those parts was said to reach, to audit against the total."""

    @model_validator(mode="before")
    @classmethod
    def _bare_count(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Stratum) or given in ("", None) else {"items": given}

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        assert plan.sizing
        if self.items is None and not plan.sizing.manifest:
            yield "items", "nothing counts this stratum. Give its count, or name a `manifest` under `sizing`."
        if self.items is not None and self.where:
            yield "where", "the count is typed in, so nothing is filtered. Write it as `stated` to audit it."
        if self.clusters and self.clusters > (self.items or 0):
            yield "clusters", f"{self.clusters} clusters need at least as many typed `items`. Correct one of the two."
        if (self.parts is None) != (self.stated_part is None):
            yield "parts", "`parts` and `stated_part` go together. Give both, or neither."
        if self.stated_part:
            yield from _unmatched("stated_part", (self.stated_part,), 1, "parts", 10**9)
        yield from _unmatched(
            "stated_half_width", self.stated_half_width, len(plan.sizing.precision_at), "precision_at", 0.5
        )


class Question(Described):
    """A comparison of two systems' rates on one stratum."""

    stratum: Name
    """The stratum whose items answer it."""
    baseline: Share
    """The comparator's expected rate."""
    deltas: Some[float]
    """The differences to detect, treatment minus comparator, as shares: -0.05 is five points lower."""
    comparisons: Count = 1
    """How many comparisons it registers. With more than one it is also sized at alpha divided by their number."""
    disagreement: Annotated[float, Field(gt=0, le=1)] | None = None
    """When both systems run on the same items, the share on which only one is right. It adds the paired count."""
    stated: StatedList = ()
    """The published counts per arm, one for each delta, to audit."""
    stated_power: StatedList = ()
    """The published powers at the stratum's count, one for each delta, to audit."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        assert plan.sizing
        yield from unknown("stratum", [self.stratum], plan.sizing.strata, "stratum")
        for delta in self.deltas:
            if abs(delta) < SMALLEST:
                yield "deltas", f"no count detects a difference of {delta:g}. Give the smallest one that would matter."
            if not can_differ(self.baseline, delta):
                yield (
                    "deltas",
                    f"{delta:g} takes the baseline of {self.baseline:g} outside 0 to 1. Write 0.05 for five points.",
                )
        if self.disagreement and not any(can_differ(self.baseline, delta, self.disagreement) for delta in self.deltas):
            yield (
                "disagreement",
                f"{self.disagreement:g} fits none of the deltas. It must be at least the difference, and at most "
                "the sum of the two rates and the sum of their complements.",
            )
        yield from _unmatched("stated", self.stated, len(self.deltas), "deltas", 10**15)
        yield from _unmatched("stated_power", self.stated_power, len(self.deltas), "deltas", 1)


def can_differ(baseline: float, delta: float, disagreement: float | None = None) -> bool:
    """Whether two rates can lie this far apart, and then disagree on this share of the items."""
    first, step = Fraction(str(baseline)), Fraction(str(delta))
    total = 2 * first + step
    return 0 <= first + step <= 1 and (
        disagreement is None or abs(step) <= Fraction(str(disagreement)) <= min(total, 2 - total)
    )


class Grid(Block):
    """Two factors, crossed, to show which combinations have enough items to quote a rate."""

    rows: Name
    """The first factor: a column of the manifest, or with `counts` just a name."""
    columns: Name
    """The second factor."""
    counts: dict[Name, Annotated[dict[Name, Items], Field(min_length=1)]] = {}
    """`{ROW: {COLUMN: ITEMS}}`, typed in, in place of the manifest."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        assert plan.sizing
        if not (self.counts or plan.sizing.manifest):
            yield "counts", "nothing counts the grid. Type its counts, or name a `manifest` under `sizing`."
        if self.rows == self.columns:
            yield "columns", f"{self.rows!r} is both factors. Name two different ones."


class Scores(Block):
    """Results on the manifest's items, from which the benchmark's next version is sized."""

    file: Name
    """The file, relative to the plan, with one row for each item and system."""
    correct: Name = "correct"
    """Its column that says whether the answer was right."""
    where: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: the rows to use, such as one seed."""
    arm: Name = "arm"
    """Its column that names the system. It is read only if `comparator` is given."""
    comparator: Name | None = None
    """The system whose observed rates become the baselines, when the file holds several."""
    treatment: Name | None = None
    """A second system. How often the two disagree sizes the paired comparison."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if self.treatment and self.comparator in (None, self.treatment):
            yield "treatment", f"{self.treatment!r} needs another system to disagree with. Name it as `comparator`."


class Sizing(Block):
    """A benchmark's items, and the questions asked of them."""

    strata: Annotated[dict[Name, Stratum], Field(min_length=1)]
    """Named sets of items. They may overlap."""
    questions: dict[Name, Question] = {}
    """What the benchmark is meant to answer."""
    power: Level = 0.8
    """The wanted chance of detecting a difference."""
    precision_at: Some[Share] = (0.5,)
    """The rates at which each stratum's Wilson half-width is given. It is widest at 0.5."""
    half_widths: Some[Annotated[float, Field(ge=SMALLEST, lt=0.5)]] = (0.1, 0.15)
    """The wanted half-widths. A set of items that reaches none of them supports description only."""
    manifest: Name | None = None
    """A file, relative to the plan, with one row for each item."""
    item: Name = "item"
    """The column of item ids, in the manifest and the results."""
    where: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: the manifest's rows that count at all, such as original items only."""
    cluster: Name | None = None
    """The manifest's column that groups related items, such as their template. A blank is an item on its own."""
    icc: Share = 1
    """The correlation between results within a cluster. The default is the cautious one: a cluster tells no more than
    one of its items."""
    grid: Grid | None = None
    """Two factors to cross."""
    results: Scores | None = None
    """Results on this version of the benchmark."""

    @property
    def files(self) -> tuple[str, ...]:
        """The files that it reads, relative to the plan. `sapkit.data.manifest.sizing_files` has their columns."""
        return tuple(name for name in (self.manifest, self.results and self.results.file) if name)

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if self.power <= plan.alpha:
            yield "power", f"{self.power:g} is no more than alpha, which chance alone reaches. 0.8 is usual."
        for key in ("where", "cluster", "results"):
            if getattr(self, key) and not self.manifest:
                yield key, "it needs a list of the items. Name that file as `manifest`."
        if self.results and all(stratum.items is not None for stratum in self.strata.values()):
            yield "results", "every stratum is typed in, so none has known items. Count one from the manifest."
