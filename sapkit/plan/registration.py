"""The blocks that registration reads."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from sapkit.plan.base import Described, Name, Problem, SomeNames, unknown

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

Sources = dict[Name, SomeNames]


class ExitCondition(Described):
    """One thing that must hold before runs count as data. It is computed by a `check`, or recorded by `met`."""

    check: Literal["tasks_in_both_arms", "ceiling"] | None = None
    """Compute it from the runs: every task has runs in both arms, or no run's `endpoint` is above `limit`."""
    endpoint: Name | None = None
    """For a `ceiling`: the continuous endpoint, read before any `given`."""
    limit: float | None = None
    """For a `ceiling`: the largest value allowed."""
    segment: Name | None = None
    """The segment of `boundaries` whose runs the check reads. Without it, the analysed runs."""
    met: bool = False
    """Records the condition as met. It belongs to the control's freeze, so it may follow the plan's."""
    evidence: str | None = None
    """What shows that it is met. It belongs to the control's freeze too."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if self.check and self.met:
            yield "met", "a condition with a `check` is computed from the runs. Remove `met`."
        if self.met and not self.evidence:
            yield "met", "a condition is met only with its evidence. Add `evidence`."
        if self.segment and not self.check:
            yield "segment", "only a `check` reads runs. Add one, or remove `segment`."
        for key in ("endpoint", "limit"):
            if (getattr(self, key) is None) == (self.check == "ceiling"):
                yield key, "`check: ceiling`, `endpoint` and `limit` go together. Give all three, or none."
        yield from unknown("endpoint", [self.endpoint], plan.endpoints_of("continuous"), "continuous endpoint")
        yield from unknown("segment", [self.segment], plan.boundaries.segments if plan.boundaries else (), "segment")


class Shakedown(Described):
    """Runs that test the instrument before the study. While an exit condition is unmet, nothing can be concluded."""

    conditions: Annotated[dict[Name, ExitCondition], Field(min_length=1)]
    """The exit conditions, by name."""

    @property
    def unrecorded(self) -> list[str]:
        """The conditions that wait for their evidence."""
        return [name for name, condition in self.conditions.items() if not (condition.check or condition.met)]

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if plan.contract or not plan.findings:
            yield "", "a shakedown gates the findings of a comparison of arms, and this plan has none. Remove it."
