"""The `claims` block: a paper's sentences, each tied to its evidence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from sapkit.plan.base import Described, Name, Problem, unknown
from sapkit.plan.findings import FindingSpec
from sapkit.plan.rules import FindingReference
from sapkit.plan.stated import Stated

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

OF_FINDING = ("estimate", "ci_low", "ci_high", "p", "p_adjusted", "cohens_d", "cliffs_delta", "relative_improvement")
OF_ARM = ("mean", "sd", "runs", "ci_low", "ci_high")


class Claim(Described):
    """One sentence of a paper. It rests on a finding, or on one arm's summary."""

    text: Name
    """The sentence, as the paper has it."""
    finding: FindingReference | None = None
    """The finding that it rests on."""
    asserts: Literal["better", "worse", "differs", "equivalent", "non_inferior"] | None = None
    """What it says of the treatment: `better`, or `equivalent` if the finding tests equivalence, or `non_inferior` if
    it has a margin under `success: non_inferior`."""
    arm: Name | None = None
    """In place of a finding: the arm that it describes."""
    endpoint: Name | None = None
    """With `arm`: the endpoint."""
    pocket: Name = "all"
    """With `arm`: the pocket."""
    expected_effect: Annotated[float, Field(ge=0.01)] | None = None
    """For sizing: in SDs (of the differences, if paired), or as a difference of rates for a binary endpoint."""
    stated: dict[Name, Stated] = {}
    """Numbers that the paper gives, to be audited: a finding's fields, or an arm's `mean`, `sd`, `runs` and limits."""

    def asserted(self, plan: "Plan", spec: FindingSpec) -> str:
        """`asserts`, or else what the plan set out to show by that finding."""
        gated = spec.margin is not None and plan.rules.success == "non_inferior"
        return self.asserts or ("equivalent" if spec.equivalence else "non_inferior" if gated else "better")

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if (self.finding is None) == (self.arm is None):
            yield "", "a claim rests on a `finding` or on an `arm`. Give one of them."
        yield from unknown("stated", self.stated, OF_FINDING if self.finding else OF_ARM, "number called")
        if self.finding is None:
            if self.endpoint is None:
                yield "endpoint", "a claim about an arm needs its endpoint. Add it."
            yield from unknown("endpoint", [self.endpoint], plan.endpoints, "endpoint")
            yield from unknown("pocket", [self.pocket], ["all", *plan.pockets], "pocket")
            for key in ("asserts", "expected_effect"):
                if getattr(self, key):
                    yield key, "one arm's summary is not a comparison. Remove this key, or name a `finding`."
            return
        if self.endpoint or self.pocket != "all":
            yield "endpoint" if self.endpoint else "pocket", "this key goes with `arm`. Move it under `finding`."
        spec = self.finding.resolve(plan)
        if self.asserts == "non_inferior" and spec.margin is None:
            yield "asserts", "`non_inferior` needs a margin on its finding. Add one under `rules.non_inferiority`."
        if self.asserts and (self.asserts == "equivalent") != bool(spec.equivalence):
            yield "asserts", "`equivalent` needs a margin under the family's `equivalence`, and is all that one shows."
        if spec.binary and (self.expected_effect or 0) >= 1:
            yield "expected_effect", "for a binary endpoint it is a difference of rates: 0.05 is five points."
