"""The `leaderboard` block: rank many arms on one endpoint."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from sapkit.plan.base import Described, Name, Names, Problem, as_list, distinct, unknown

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

NEEDS_TASKS = "a leaderboard compares arms task by task"

Positive = Annotated[float, Field(gt=0)]


class Leaderboard(Described):
    """A ranking of the arms, with an interval for each rank. It gives no verdict."""

    endpoint: Name
    """What the arms are ranked on. The score is its mean over tasks, whatever the endpoint's `test` and `reduce`."""
    arms: Names = ()
    """The arms to rank. By default, every arm of the results that is not retired."""
    cost: Name | None = None
    """A continuous endpoint on which lower is better. The report draws the score against it."""
    gaps: Annotated[tuple[Positive, ...], BeforeValidator(as_list), AfterValidator(distinct), Field(max_length=12)] = ()
    """Differences in score for which the forecast counts the tasks needed: shares for a rate, factors for a ratio."""
    sd: Positive | None = None
    """For the forecast: the SD across tasks of the difference between two arms (of logarithms, for a ratio). By
    default, that of the results."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        yield from unknown("endpoint", [self.endpoint], plan.endpoints, "endpoint")
        yield from unknown("cost", [self.cost], plan.endpoints_of("continuous"), "continuous endpoint")
        if self.cost == self.endpoint:
            yield "cost", f"{self.cost!r} is what the arms are ranked on. Name another endpoint, or remove `cost`."
        if self.cost and plan.endpoints[self.cost].better != "lower":
            yield "cost", f"higher is better for {self.cost!r}, so it is no cost. Give it `better: lower`."
        if len(self.arms) == 1:
            yield "arms", "one arm cannot be ranked. List two or more, or remove `arms` to rank them all."
        for arm in self.arms:
            if arm in plan.arms and plan.arms[arm].retired:
                yield "arms", f"the arm {arm!r} is retired, so it cannot be ranked. Take it off the list."
        yield from self._impossible_gaps(plan)
        yield from self._other_designs(plan)

    def _impossible_gaps(self, plan: "Plan") -> Iterator[Problem]:
        endpoint = plan.endpoints[self.endpoint]
        for gap in self.gaps:
            if endpoint.kind == "binary" and gap >= 1:
                yield "gaps", f"{gap:g} is no gap between rates. Give a share: 0.05 is five points."
            if endpoint.scale == "ratio" and gap <= 1:
                yield "gaps", f"{gap:g} is no gap for a ratio. Give a factor above 1, such as 1.1."
        if endpoint.kind == "binary" and self.sd and self.sd > 1:
            yield "sd", f"a difference of rates cannot have an SD of {self.sd:g}. Give a share: 0.4 is 40 points."

    def _other_designs(self, plan: "Plan") -> Iterator[Problem]:
        if plan.contract:
            yield "", "a plan has a contract or a leaderboard, not both. Split it in two."
        if not plan.columns.task:
            yield "", f"{NEEDS_TASKS}, and `columns.task` is empty. Name the column of what the arms share."
        if plan.unit != "task":
            yield "", f"{NEEDS_TASKS}, so it is not calibrated for `unit: {plan.unit}`. Remove `unit`."
        if plan.columns.cluster:
            yield "", "a leaderboard has not been calibrated with `columns.cluster`. Compare the arms in a family."
