"""The rules that turn findings into a verdict."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator

from sapkit.errors import listed
from sapkit.plan.base import Block, Described, Name, Problem, Share, unknown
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


def _negative_share(margin: float) -> float:
    if not -1 < margin < 0:
        meant = -abs(margin) / (100 if abs(margin) >= 1 else 1) or -0.05
        raise ValueError(f"{margin:g} is not a negative share. For a loss of {-100 * meant:g} points, write {meant:g}.")
    return margin


class NonInferiority(Described):
    """The veto: a gain elsewhere does not count unless this endpoint is shown to be no worse than the margin."""

    endpoint: Name
    """A binary endpoint of a confirmatory family."""
    margin: Annotated[float, AfterValidator(_negative_share)]
    """The largest tolerated loss, as a negative share: -0.05 is five points, whichever direction is better."""
    reads: Literal["bound", "estimate"] = "bound"
    """Whether the confidence bound or the point estimate must clear the margin."""

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        eligible = dict.fromkeys(spec.endpoint for spec in plan.confirmatory if spec.binary)
        yield from unknown("endpoint", [self.endpoint], eligible, "confirmatory binary endpoint")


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

    non_inferiority: NonInferiority | None = None
    """The veto."""
    attrition: Share = 0.15
    """A continuous finding is descriptive if the arms' shares of cells with a value differ by more than this."""
    success: Literal["any", "all"] = "any"
    """Whether one confirmatory finding, or every one, must be significant in favour."""
    guards: bool = True
    """Withhold support that depends on lost cells, or that hides harm in an untested finding."""
    failure_conditions: dict[Name, FailureCondition] = {}
    """Further named outcomes that count against the treatment."""
