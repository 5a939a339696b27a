"""The shakedown's exit conditions: recorded with their evidence, or computed from the cells."""

from dataclasses import dataclass

import numpy as np

from sapkit.data.cells import Cells
from sapkit.data.filters import among
from sapkit.errors import listed
from sapkit.plan import Plan
from sapkit.plan.registration import ExitCondition
from sapkit.stats.arrays import Bools


@dataclass(frozen=True)
class Condition:
    """How one exit condition stands."""

    name: str
    met: bool
    evidence: str
    """In plain text: what was recorded, or what the cells show."""
    pending: bool = False
    """Unmet only because its evidence or its cells are still to come."""

    @property
    def state(self) -> str:
        return "met" if self.met else "awaited" if self.pending else "unmet"


def assess_shakedown(plan: Plan, cells: Cells | None) -> tuple[Condition, ...]:
    """Every exit condition. One that is unrecorded, or has no cells to be computed from, is unmet."""
    conditions = plan.shakedown.conditions if plan.shakedown else {}
    return tuple(_assess(name, condition, plan, cells) for name, condition in conditions.items())


def unmet_conditions(plan: Plan, cells: Cells | None) -> tuple[str, ...]:
    """Those that keep the runs from counting as data. A dry run has none."""
    return () if plan.rehearsed else tuple(each.name for each in assess_shakedown(plan, cells) if not each.met)


def _assess(name: str, condition: ExitCondition, plan: Plan, cells: Cells | None) -> Condition:
    if not condition.check:
        return Condition(name, condition.met, condition.evidence or "Not recorded.", pending=not condition.evidence)
    if cells is None:
        return Condition(name, False, "Awaits the runs.", pending=True)
    segment = None
    if plan.boundaries and condition.segment:
        values = plan.boundaries.segments[condition.segment]
        segment = among(cells.frame[plan.boundaries.column], values, f"shakedown.conditions.{name}")
    if condition.check == "ceiling":
        retired = cells.arms.isin(plan.retired_arms)
        return Condition(name, *_ceiling(condition, cells, cells.included if segment is None else segment & ~retired))
    return Condition(name, *_tasks_in_both_arms(plan, cells, segment))


def _ceiling(condition: ExitCondition, cells: Cells, rows: Bools) -> tuple[bool, str]:
    assert condition.endpoint and condition.limit is not None
    raw = cells.raw[condition.endpoint][rows]
    values = raw[~np.isnan(raw)]
    if not values.size:
        return False, f"No run has a value of {condition.endpoint}."
    limit = condition.limit
    over = int((values > limit + abs(limit) * 1e-12).sum())  # a sum equal to the limit on paper is within it
    blank = f" Another {raw.size - values.size:,} had no value." if values.size < raw.size else ""
    return not over, (
        f"{over:,} of {values.size:,} runs had {condition.endpoint} above {limit:,.12g}. "
        f"The largest was {values.max():,.12g}.{blank}"
    )


def _tasks_in_both_arms(plan: Plan, cells: Cells, segment: Bools | None) -> tuple[bool, str]:
    """In a segment, the tasks that ran there. Otherwise each pocket's, with those registered and never run."""
    if cells.tasks is None:
        return False, "The results have no task column."
    everywhere: set[str] = set()
    specs = plan.confirmatory or plan.findings
    for treatment, comparator, name in dict.fromkeys((spec.treatment, spec.comparator, spec.pocket) for spec in specs):
        pocket = plan.pocket(name)
        rows = cells.attempted & cells.pockets[name] if segment is None else segment
        first, second = (set(cells.tasks[rows & (cells.arms == arm)].unique()) for arm in (treatment, comparator))
        whole = segment is None and not (cells.look and not cells.look.last)  # an early look owes only its own tasks
        tasks = first | second | set(pocket.task_ids if whole else ())
        if lacking := tasks - (first & second):
            return False, f"Not run in both {treatment} and {comparator}: {listed(sorted(lacking), 5)}."
        owed = (pocket.task_count if whole else None) or 1
        if len(tasks) < owed:
            return False, f"{len(tasks):,} of at least {owed:,} tasks ran in {treatment} and {comparator}."
        everywhere |= tasks
    return True, f"Every task ran in both arms ({len(everywhere):,} in all)."
