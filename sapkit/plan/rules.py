"""The rules that turn findings into a verdict."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Tag

from sapkit.errors import listed
from sapkit.plan.base import Block, Described, Name, Problem, Share, unknown
from sapkit.plan.endpoints import Endpoint
from sapkit.plan.findings import FindingSpec

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan


class FindingReference(Block):
    """Points at one finding. Give as many keys as it takes to single it out."""

    family: Name | None = None
    """The finding's family."""
    comparison: Name | None = None
    """Its comparison."""
    endpoint: Name | None = None
    """Its endpoint."""
    pocket: Name | None = None
    """Its pocket."""

    def matches(self, plan: "Plan") -> list[FindingSpec]:
        wanted = self.model_dump(exclude_none=True).items()
        return [spec for spec in plan.findings if all(getattr(spec, key) == name for key, name in wanted)]

    def resolve(self, plan: "Plan") -> FindingSpec:
        (spec,) = self.matches(plan)
        return spec

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        found = self.matches(plan)
        if len(found) != 1:
            choices = listed("/".join(spec.key) for spec in found or plan.findings)
            yield (
                "",
                f"{len(found)} findings match. Name the family, comparison, endpoint and pocket of one: {choices}.",
            )


class NonInferiority(Described):
    """A margin: there is no support unless this endpoint is shown to be less than so much worse."""

    endpoint: Name
    """An endpoint of a confirmatory family."""
    margin: float
    """The largest tolerated loss, as a negative number whichever direction is better: -0.05 is five points of a rate.
    For an endpoint with `scale: ratio` it is a factor, such as 1.1."""
    reads: Literal["bound", "estimate"] = "bound"
    """Whether the confidence bound or the point estimate must clear the margin."""

    def analysed(self, plan: "Plan") -> float:
        """The margin as a negative gain on the scale of the analysis, which for a ratio is that of logarithms."""
        return -abs(math.log(self.margin)) if plan.endpoints[self.endpoint].scale == "ratio" else self.margin

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        eligible = dict.fromkeys(
            name
            for family in plan.families.values()
            if family.role == "confirmatory" and not all(plan.comparisons[key].between for key in family.comparisons)
            for name in family.endpoints
        )
        if self.endpoint in plan.endpoints and (fault := _margin_fault(self.margin, plan.endpoints[self.endpoint])):
            yield "margin", f"{self.margin:g} is {fault}"
        yield from unknown("endpoint", [self.endpoint], eligible, "confirmatory endpoint")


def _margin_fault(margin: float, endpoint: Endpoint) -> str | None:
    if endpoint.kind == "binary" and not -1 < margin < 0:
        meant = -abs(margin) / (100 if abs(margin) >= 1 else 1) or -0.05
        return f"not a negative share. For a loss of {-100 * meant:g} points, write {meant:g}."
    if endpoint.scale == "ratio" and not (margin > 1 or (0 < margin < 1 and endpoint.better == "higher")):
        return "no margin for a ratio. Give the factor by which the treatment may be worse, such as 1.1."
    if endpoint.scale != "ratio" and margin >= 0:
        return f"not negative. Write the tolerated loss as {-margin or -1:g}, or add `scale: ratio` if it is a factor."
    return None


def _one_or_several(value: Any) -> str:
    return "[several]" if isinstance(value, list | tuple) else "[one]"


Margins = Annotated[
    Annotated[NonInferiority, Tag("[one]")] | Annotated[tuple[NonInferiority, ...], Tag("[several]")],
    Discriminator(_one_or_several),
]


class FailureCondition(Described):
    """An outcome that counts against the treatment whatever else is found."""

    finding: FindingReference
    """The confirmatory finding that it reads."""
    quantity: Literal["estimate", "ci_low", "ci_high", "attrition_gap", "units", "pairs"]
    """Which of the finding's numbers it reads. A number that could not be computed meets no condition."""
    comparison: Literal["above", "below", "at_least", "at_most"]
    """How the quantity is compared with the number."""
    number: float
    """The threshold, in the endpoint's units. Differences of rates are shares, not points."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        spec = self.finding.resolve(plan)
        if spec.role != "confirmatory":
            yield "finding", f"the family {spec.family!r} is {spec.role}. The verdict reads confirmatory findings only."


class Rules(Block):
    """How findings become a verdict."""

    non_inferiority: Margins | None = None
    """A margin, or a list of them. Under `success: any` they are a veto."""
    attrition: Share = 0.15
    """A continuous finding is descriptive if the arms' shares of runs with a value differ by more than this."""
    success: Literal["any", "all", "non_inferior"] = "any"
    """Whether one confirmatory finding (`any`) or every one (`all`) must be significant in favour; or only that every
    margin is cleared (`non_inferior`)."""
    guards: bool = True
    """Withhold support that depends on lost runs, or that hides harm in an untested finding."""
    failure_conditions: dict[Name, FailureCondition] = {}
    """Further named outcomes that count against the treatment."""

    @property
    def margins(self) -> tuple[NonInferiority, ...]:
        given = self.non_inferiority
        return (given,) if isinstance(given, NonInferiority) else given or ()

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        names = [rule.endpoint for rule in self.margins]
        for name in {name for name in names if names.count(name) > 1}:
            yield "non_inferiority", f"{name!r} has two margins. Keep one."
        if self.success == "non_inferior" and not names:
            yield "success", "'non_inferior' needs a margin. Add `non_inferiority: {endpoint: NAME, margin: -0.05}`."
