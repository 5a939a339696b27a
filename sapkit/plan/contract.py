"""The `contract` block: which difficulty axes of a benchmark are measurable."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from sapkit.plan.base import Block, Count, Described, Name, Problem, Share, SomeNames

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan


class Axis(Described):
    """One way in which a benchmark's items are made harder."""

    levels: SomeNames
    """Its levels, from easiest to hardest."""
    chance: Annotated[float, Field(ge=0, lt=1)]
    """The accuracy of guessing."""
    ordinal: bool = True
    """Whether the levels have an order. An axis without one has no candidate level, and is never measurable."""

    @property
    def eligible_levels(self) -> tuple[str, ...]:
        """The levels that calibration may select: those with an easier and a harder neighbour."""
        return self.levels[1:-1] if self.ordinal else ()


class Contract(Block):
    """The stages that an axis must pass, and how many axes must pass them."""

    axes: Annotated[dict[Name, Axis], Field(min_length=1)]
    """The registered axes. All of them stay in the Holm family, tested or not."""
    usable: tuple[Share, Share]
    """`[LOW, HIGH]`: the band of calibration accuracy, ends included, in which a level may be selected."""
    min_difficulty_drop: Share
    """How far form A's accuracy must fall from the selected level's easier neighbour to its harder one."""
    required_axes: Count
    """The measurable axes that a verdict of `go` takes."""

    @property
    def eligible_axes(self) -> list[str]:
        """The axes that some results could make measurable."""
        return [name for name, axis in self.axes.items() if axis.eligible_levels]

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        low, high = self.usable
        if low > high:
            yield "usable", f"{low:g} is above {high:g}. Write the lower end first."
        for key in ("endpoints", "inclusion", "boundaries"):
            if getattr(plan, key) and not plan.confirmatory:
                yield "", f"a contract reads every row and would ignore `{key}`. Remove it, or split the plan in two."
