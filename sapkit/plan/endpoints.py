"""The `endpoints` block: what is measured on each run, and by which test."""

import re
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import model_validator

from sapkit.plan.base import Block, Labelled, Name, Names, Problem, unknown
from sapkit.plan.directions import words_of
from sapkit.plan.reference import Reference

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

Test = Literal[
    "mcnemar", "wilcoxon", "t", "permutation", "bootstrap", "iqm", "two_proportions", "mann_whitney", "welch"
]

UNPAIRED: dict[Test, Test] = {"mcnemar": "two_proportions", "wilcoxon": "mann_whitney", "t": "welch"}
"""What stands in for a paired test in a comparison that is not paired."""


_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_CURRENCIES = {"usd": "$", "dollar": "$", "dollars": "$", "eur": "€", "euros": "€", "gbp": "£"}


class Condition(Block):
    """A comparison that turns a measurement into a binary endpoint. All its keys must hold."""

    equals: Names = ()
    """A number or a word, or a list of them."""
    above: float | None = None
    """The value is greater than this."""
    at_least: float | None = None
    """The value is this or more."""
    below: float | None = None
    """The value is less than this."""
    at_most: float | None = None
    """The value is this or less."""

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(exclude={"equals"}, exclude_none=True)

    @property
    def reads_words(self) -> bool:
        return not all(map(_NUMBER.fullmatch, self.equals))

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if bool(self.equals) == bool(self.limits):
            yield "", "give `equals`, or else limits such as `at_least`."


class Normalisation(Block):
    """Each task's reference scores, as columns of the results or of `layout.attributes`."""

    low: Name | None = None
    """The column of the score that becomes 0, such as a random policy's. Without it, 0 stays 0."""
    high: Name
    """The column of the score that becomes 1, such as a person's."""


class Endpoint(Labelled):
    """One measured outcome."""

    kind: Literal["binary", "continuous"] = "continuous"
    """Must be written out when the values are all 0 or 1."""
    column: Name | None = None
    """The column that holds the value. Without it or `sum`, the endpoint's own name."""
    sum: Names = ()
    """Columns that add up to the value. A sum with a blank part is blank."""
    subtract: Names = ()
    """Columns taken off the value, such as cache reads."""
    normalise: Normalisation | None = None
    """Rescale the value to (value - low) / (high - low), so that tasks on different scales can be compared."""
    when: Condition | None = None
    """Make a binary endpoint by a comparison, as in `{equals: 1}` or `{at_least: 0.8}`."""
    better: Literal["higher", "lower"] = "higher"
    """Which direction favours the treatment. It must be written out where a name suggests a cost, time or error."""
    units: str | None = None
    """What the value counts, such as `tokens` or `USD`, for the report's sentences, axes and prices."""
    given: Name | None = None
    """A binary endpoint that must hold for the run to have a value."""
    within: dict[Name, float] = {}
    """`{ENDPOINT: LIMIT}`: a success counts only if that endpoint's raw value is at most the limit."""
    reference: Reference | None = None
    """The values are a model judge's: correct them with reference labels on a drawn set of tasks."""
    scale: Literal["difference", "ratio"] = "difference"
    """`ratio` analyses the logarithms of positive values, and reports treatment over comparator."""
    distribution: Literal["normal", "non-normal", "unknown"] = "unknown"
    """What is known of the values beforehand. It chooses the test when `test` is left out."""
    test: Test | None = None
    """By default `mcnemar` if binary, `t` if declared normal, else `wilcoxon`; or their unpaired counterparts."""
    reduce: Literal["median", "mean"] | None = None
    """How an arm's repeats are reduced within a task: the median for a rank test, the mean for a test of a mean."""

    @model_validator(mode="before")
    @classmethod
    def _a_comparison_is_binary(cls, given: Any) -> Any:
        return {"kind": "binary"} | given if isinstance(given, dict) and given.get("when") else given

    def added(self, name: str) -> tuple[str, ...]:
        """The columns that add up to the endpoint called `name`."""
        return self.sum or (self.column or name,)

    def measure(self, name: str) -> Hashable:
        """What is read. Endpoints that share this differ only in their budget or their `given`."""
        return frozenset(self.added(name)), frozenset(self.subtract), self.normalise, self.when

    @property
    def references(self) -> tuple[str, ...]:
        """The columns of reference scores."""
        return tuple(filter(None, (self.normalise.low, self.normalise.high))) if self.normalise else ()

    def currency(self, name: str) -> str | None:
        """The sign of its currency, if its units or its columns' names say that it is money."""
        if self.kind == "binary" or self.normalise:
            return None
        if self.units in _CURRENCIES.values():
            return self.units
        words = words_of(self.units or " ".join(self.added(name))).split()
        return next((_CURRENCIES[word] for word in words if word in _CURRENCIES), None)

    def counts_tokens(self, name: str) -> bool:
        if self.units or self.kind == "binary" or self.normalise:
            return self.units == "tokens"
        return all(column.casefold().endswith("tokens") for column in self.added(name))

    def test_for(self, paired: bool, *, of_means: bool = False) -> Test:
        """The test follows from the design and the declared distribution, never from the data."""
        of_means |= self.distribution == "normal" or bool(self.reference)
        usual: Test = "mcnemar" if self.kind == "binary" else "t" if of_means else "wilcoxon"
        test = self.test or usual
        return test if paired else UNPAIRED.get(test, test)

    def reduce_for(self, test: Test) -> Literal["median", "mean"]:
        """`reduce`, or else the usual one for this test."""
        return self.reduce or ("median" if test in ("wilcoxon", "mann_whitney") else "mean")

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        binary = self.kind == "binary"
        if self.column and self.sum:
            yield "sum", "an endpoint has `column` or `sum`, not both. Remove one."
        if self.when and not binary:
            yield "when", "a comparison makes a binary endpoint. Remove `kind`."
        numeric = not binary or (self.when and not self.when.reads_words)
        if not numeric and (self.sum or self.subtract or self.normalise):
            yield "kind", "a binary endpoint reads one `column`. Remove `sum`, `subtract` and `normalise`."
        if self.within and not binary:
            yield "within", "only a binary endpoint has a budget. Add `kind: binary`, or remove `within`."
        if self.test and binary != (self.test in ("mcnemar", "two_proportions")):
            yield "test", f"{self.test!r} is not a test for a {self.kind} endpoint. Change `test` or `kind`."
        if self.reduce == "median" and self.test_for(paired=False, of_means=plan.reads_means) != "mann_whitney":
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
