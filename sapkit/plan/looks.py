"""The `looks` block: when a study may be analysed before its end."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from sapkit.errors import listed
from sapkit.plan.base import Block, Count, Names, Problem
from sapkit.plan.designs import designs_of

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

Spending = Literal["obrien_fleming", "pocock"]

USUAL_FRACTIONS = (0.5, 0.75, 1)
MOST_RUNS = 10**7
_MOST_ALPHA = 0.3
_LEAST_STEP = 0.01


@dataclass(frozen=True)
class Look:
    """One look of a schedule."""

    number: int
    """From 1."""
    count: int
    """The tasks or seeds that it takes."""
    fractions: tuple[float, ...]
    """The share of the registered runs that each look up to this one takes."""
    spending: Spending

    @property
    def last(self) -> bool:
        return self.fractions[-1] == 1


class Looks(Block):
    """Interim looks, at which a study may stop early without raising its chance of a false win."""

    by: Literal["tasks", "seeds"] = "tasks"
    """A look takes the first so many listed `tasks` in drawn order, or the first so many seeds of every task."""
    at: Annotated[tuple[Count, ...], Field(max_length=20)] = ()
    """The count at each look. The last is the registered size. By default 50, 75 and 100% of it, rounded up."""
    spending: Spending = "obrien_fleming"
    """How alpha is shared among the looks. `pocock` stops early more often, and costs more power at the end."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Draws the order of the tasks, which are sorted by the SHA-256 of `SEED:TASK`."""
    seeds: Names = ()
    """The seeds' labels, in the order in which they are to be run. By default 0, 1, 2 and so on."""

    def size(self, plan: "Plan") -> int:
        """The registered tasks or seeds."""
        return len(plan.pocket("all").task_ids) if self.by == "tasks" else plan.repetitions.confirmatory or 0

    def counts(self, plan: "Plan") -> tuple[int, ...]:
        return self.at or tuple(dict.fromkeys(math.ceil(share * self.size(plan)) for share in USUAL_FRACTIONS))

    def schedule(self, plan: "Plan", size: int | None = None) -> tuple[Look, ...]:
        """The looks; or those at the same shares of another size, for asking what that would give."""
        planned, size = self.size(plan), size or self.size(plan)
        counts = list(dict.fromkeys(-(-count * size // planned) for count in self.counts(plan)))
        fractions = tuple(count / size for count in counts)
        return tuple(Look(k, count, fractions[:k], self.spending) for k, count in enumerate(counts, start=1))

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if not plan.confirmatory:
            yield "", "a look decides whether to stop, and the plan has no verdict. Add a confirmatory family."
        yield from self._size_problems(plan)
        yield from self._schedule_problems(plan)
        for what, remedy in self._uncalibrated(plan):
            yield "", f"looks have not been calibrated with {what}. {remedy}, or remove `looks`."

    def _size_problems(self, plan: "Plan") -> Iterator[Problem]:
        everything, seeds = plan.pocket("all"), plan.repetitions.confirmatory or 1
        if self.by == "tasks" and not (everything.task_ids and plan.columns.task):
            yield "by", "looks by tasks draw an order of the tasks. List their ids under `tasks`, or use `by: seeds`."
        if not self.size(plan):
            yield "by", "looks by seeds need the number of seeds. Add `repetitions.confirmatory`."
        if self.seeds and len(self.seeds) != seeds:
            yield "seeds", f"it lists {len(self.seeds)} seeds, and the plan registers {seeds}. List them all."
        if (everything.task_count or 1) * seeds > MOST_RUNS:
            yield "", f"looks take at most {MOST_RUNS:,} runs in an arm. Register fewer."
        for name, pocket in plan.pockets.items():
            if pocket.seeds not in (None, seeds):
                yield (
                    "",
                    f"the pocket {name!r} has its own `seeds`, and looks need the same on every task. Remove them.",
                )
            if everything.task_ids and (others := sorted(set(pocket.task_ids) - set(everything.task_ids))):
                yield "", f"no look would take {listed(others)} of the pocket {name!r}. List them under `tasks` too."

    def _schedule_problems(self, plan: "Plan") -> Iterator[Problem]:
        counts, size, tolerance = self.counts(plan), self.size(plan), plan.repetitions.tolerance
        if counts[-1] != size:
            yield "at", f"the last look is at {counts[-1]:,} {self.by}, and the plan registers {size:,}. End with that."
        if len(counts) < 2:
            yield "at", f"there is only one look, at all {size:,} {self.by}. Add an earlier one, or remove `looks`."
        for before, after in pairwise((0, *counts)):
            if after - before < _LEAST_STEP * size:
                yield "at", f"{after:,} follows {before:,}. Let each look add at least 1% of the {self.by}."
        if (size - counts[-2]) / size <= tolerance:
            fault = f"the look at {counts[-2]:,} is within the {tolerance:.0%} of runs that the last may lack"
            yield "at", f"{fault}. Move it earlier, or lower `repetitions.tolerance`."

    def _uncalibrated(self, plan: "Plan") -> Iterator[tuple[str, str]]:
        if plan.leaderboard:
            yield "a `leaderboard`", "Give that a plan of its own"
        for design in designs_of(plan):
            yield f"`{design}`", "Remove that"
        for spec in plan.confirmatory:
            if spec.margin is not None and spec.reads == "estimate":
                yield "`reads: estimate`, which each look would give another chance", "Use `reads: bound`"
            if spec.equivalence:
                yield "`equivalence`", "Make that family exploratory"
            if spec.test == "iqm":
                yield "`test: iqm`", "Choose another test"
            if not spec.paired and plan.columns.task:
                yield "unpaired arms that have tasks", "Add `columns: {task: []}` if the study has none"
            if spec.alpha > _MOST_ALPHA:
                yield f"an alpha above {_MOST_ALPHA}", "Lower it"
            medians = not spec.binary and spec.reduce == "median" and spec.unit == "task"
            if medians and (self.by, self.spending) == ("seeds", "pocock"):
                yield "`pocock` by seeds, with medians", f"Use `obrien_fleming`, or `reduce: mean` on {spec.endpoint!r}"
