"""The rows as arrays: each run with its arm, task and seed, its endpoint values, and one disposition."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sapkit.data.checks import check_arms, check_cells, files_of
from sapkit.data.designs import check_design, groups_of_tasks, unregistered
from sapkit.data.duplicates import superseded
from sapkit.data.endpoints import endpoint_values, raw_values
from sapkit.data.faults import fault_class
from sapkit.data.filters import among, blanks, labels_of, matching
from sapkit.data.looks import Progress
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.looks import Look
from sapkit.readers.table import FAULT, Table
from sapkit.stats.arrays import Bools, Floats, Ints, keep_freed_memory

UNLISTED = "task not listed in the plan"
AHEAD, PAST_END = "belongs to a look not yet reached", "in no registered look"


@dataclass(frozen=True)
class Disposition:
    """What became of a row, and why."""

    kind: str
    """`included`, `excluded`, or `described` (kept for description only)."""
    step: str
    """The rule that decided it: `retired`, `segment`, `inclusion`, `repeat`, `unused`, `look`, or else `analysed`."""
    reason: str
    """Blank for an included row."""


# A first attempt was not chosen for its outcome, so later ones are no loss. A last attempt may have been.
_DUPLICATE = dict.fromkeys([None, "first"], Disposition("described", "repeat", "repeats an earlier row"))
_DUPLICATE["last"] = Disposition("excluded", "inclusion", "run again later")


@dataclass(frozen=True)
class Cells:
    """A table under a plan. Each array has a place for every row of the frame."""

    plan: Plan
    """Resolved for these rows, which may have no task column."""
    frame: pd.DataFrame
    arms: pd.Categorical
    tasks: pd.Categorical | None
    seeds: pd.Categorical | None
    levels: pd.Categorical | None
    """Of `columns.factor`."""
    groups: pd.Categorical | None
    """Each task's cluster or benchmark, in the order of the tasks' categories."""
    attempted: Bools
    """Present in the pooled segment."""
    usable: Bools
    """Attempted, and meeting the inclusion conditions."""
    pockets: dict[str, Bools]
    """Each pocket's rows. Where it lists tasks by id, only those belong."""
    raw: dict[str, Floats]
    values: dict[str, Floats]
    dispositions: tuple[Disposition, ...]
    fate: Ints
    """Each row's index into `dispositions`. 0 is included."""
    progress: Progress | None = None
    """Under interim looks, the rows against the registered runs."""
    look: Look | None = None
    """The look whose rows are analysed. None without looks, and before the first."""

    @property
    def before_first_look(self) -> bool:
        return self.progress is not None and self.look is None

    def at_look(self, number: int) -> "Cells":
        """With every row that this look does not take set aside. Such a row counts as not yet attempted."""
        assert self.progress
        schedule, due = self.progress.looks.schedule(self.plan), self.progress.due
        later, analysable = due > number, self.attempted & self.pockets["all"]
        fate = np.where(later & (analysable | self.included), len(self.dispositions) + (due > len(schedule)), self.fate)
        return replace(
            self,
            attempted=self.attempted & ~later,
            usable=self.usable & ~later,
            dispositions=(*self.dispositions, *(Disposition("described", "look", why) for why in (AHEAD, PAST_END))),
            fate=fate,
            look=schedule[number - 1] if number else None,
        )

    @property
    def included(self) -> Bools:
        return self.fate == 0

    @property
    def unit(self) -> str:
        return self.plan.counted_unit

    @property
    def lacks_seeds(self) -> bool:
        """There is no seed column, or some row leaves it blank."""
        return self.seeds is None or self.seeds.categories[0] == ""

    @property
    def planned(self) -> Bools:
        """The rows of arms that are part of the study."""
        return np.array([self.plan.uses_arm(arm) for arm in self.arms.categories])[self.arms.codes]

    @cached_property
    def rows_of(self) -> dict[str, Ints]:
        """Each arm's attempted rows."""
        order = np.argsort(self.arms.codes, kind="stable")
        parts = np.split(order, np.bincount(self.arms.codes, minlength=len(self.arms.categories)).cumsum()[:-1])
        rows_of = {arm: rows[self.attempted[rows]] for arm, rows in zip(self.arms.categories, parts, strict=True)}
        return rows_of | {arm: order[:0] for arm in self.plan.compared_arms if arm not in rows_of}


def prepare_cells(plan: Plan, table: Table, by_hand: Bools | None = None) -> Cells:
    """Give every row its disposition, and refuse results that do not fit the plan. `by_hand` excludes further rows."""
    keep_freed_memory()
    frame, files = table.frame, files_of(table)
    arms = _sorted(labels_of(frame[plan.columns.arm]))
    tasks, seeds = _identifier(frame, plan.columns.task), _identifier(frame, (plan.columns.seed,))
    plan = plan.resolved(has_tasks=tasks is not None)
    check_arms(plan, arms.categories.tolist(), files)
    pockets = {name: _pocket(plan, name, frame, tasks, files) for name in ("all", *plan.pockets)}
    dispositions, fate = [Disposition("included", "analysed", "")], np.zeros(len(frame), dtype=np.int64)

    def set_aside(disposition: Disposition, rows: Bools) -> None:
        fate[rows & (fate == 0)] = len(dispositions)
        dispositions.append(disposition)

    for disposition, rows in _set_aside(plan, frame, arms, pockets, files):
        set_aside(disposition, rows)
    if by_hand is not None:
        set_aside(Disposition("excluded", "inclusion", "excluded by hand"), by_hand)
    levels = _sorted(labels_of(frame[plan.columns.factor])) if plan.columns.factor else None
    parts = {"arm": arms, "task": tasks, "level": levels, "seed": seeds}
    labels = {name: part for name, part in parts.items() if part is not None}
    counted = np.array([each.step in ("analysed", "inclusion") for each in dispositions])[fate]
    check_design(plan, table, labels, counted & arms.isin(list(filter(plan.uses_arm, arms.categories))))
    groups = groups_of_tasks(plan, table, tasks, counted)
    analysed = plan.analysed_pockets or ["all"]
    unlabelled = any(blanks(part)[fate == 0].any() for part in (arms, tasks) if part is not None)
    if not unlabelled:  # which is refused below, for its own reason
        set_aside(
            _DUPLICATE[plan.duplicates], superseded(plan, table, labels, [pockets[p] & (fate == 0) for p in analysed])
        )
    step = np.array([disposition.step for disposition in dispositions])
    raw = raw_values(plan, table)
    cells = Cells(
        plan=plan,
        frame=frame,
        arms=arms,
        tasks=tasks,
        seeds=seeds,
        levels=levels,
        groups=groups,
        attempted=~np.isin(step, ["retired", "segment", "repeat"])[fate],
        usable=np.isin(step, ["analysed", "unused"])[fate],
        pockets=pockets,
        raw=raw,
        values=endpoint_values(plan, raw),
        dispositions=tuple(dispositions),
        fate=fate,
    )
    check_cells(plan, cells, table)
    if plan.looks:
        progress = Progress(plan, plan.looks, arms, tasks, seeds, cells.attempted)
        progress.check(files)
        return replace(cells, progress=progress).at_look(progress.reached)
    return cells


def _sorted(labels: pd.Categorical) -> pd.Categorical:
    """Codes in the order of the labels, so that nothing depends on the order of the rows."""
    used = np.flatnonzero(np.bincount(labels.codes, minlength=len(labels.categories)))
    order = used[labels.categories[used].argsort()]
    rank = np.zeros(len(labels.categories), dtype=labels.codes.dtype)
    rank[order] = np.arange(len(order))
    return pd.Categorical.from_codes(rank[labels.codes], labels.categories[order], validate=False)


def _identifier(frame: pd.DataFrame, names: tuple[str, ...]) -> pd.Categorical | None:
    """One label from one or several columns; None if they are absent or blank throughout."""
    if not names or names[0] not in frame:
        return None
    labels = labels_of(frame[names[0]])
    for name in names[1:]:
        other = labels_of(frame[name])
        codes, joint = pd.factorize(labels.codes.astype(np.int64) * len(other.categories) + other.codes)
        first, second = np.divmod(joint, len(other.categories))
        escaped = other.categories[second].str.replace("\\", "\\\\").str.replace(" / ", " \\/ ")
        labels = pd.Categorical.from_codes(codes, labels.categories[first] + " / " + escaped)
    labels = _sorted(labels)
    return None if labels.categories[-1] == "" else labels


def _pocket(plan: Plan, name: str, frame: pd.DataFrame, tasks: pd.Categorical | None, files: str) -> Bools:
    pocket, place = plan.pocket(name), f"{files}, for {'tasks' if name == 'all' else f'pockets.{name}'}"
    partial = plan.looks is not None and name != "all"  # an early look may hold none of a pocket's tasks
    rows = matching(frame, pocket.where, place, may_be_empty=partial)
    if pocket.task_ids and tasks is not None:
        return rows & matching(pd.DataFrame({"task": tasks}), {"task": pocket.task_ids}, place, may_be_empty=partial)
    if not (pocket.where or name == "all"):
        raise InputError(f"{place}: it lists tasks, but there is no task column. Name it under columns.task.")
    return rows


def _set_aside(
    plan: Plan, frame: pd.DataFrame, arms: pd.Categorical, pockets: dict[str, Bools], files: str
) -> Iterator[tuple[Disposition, Bools]]:
    """Each reason not to analyse a row. The first that applies is the row's."""
    yield Disposition("described", "retired", "retired arm"), arms.isin(plan.retired_arms)
    if boundaries := plan.boundaries:
        place = f"{files}, for boundaries"
        for name, values in boundaries.segments.items():
            if name != boundaries.pool:
                rows = among(frame[boundaries.column], values, place)
                yield Disposition("described", "segment", f"segment {name}"), rows
        pooled = matching(frame, {boundaries.column: boundaries.segments[boundaries.pool]}, place)
        yield Disposition("excluded", "segment", "in no registered segment"), ~pooled
    for reason, rows in unregistered(plan, frame, files):
        yield Disposition("described", "segment", reason), rows
    if FAULT in frame:
        faults = labels_of(frame[FAULT])
        classes = faults.categories.map(fault_class)
        for fault in filter(None, classes.unique()):
            yield Disposition("excluded", "inclusion", fault), (classes == fault)[faults.codes]
    for name, values in plan.inclusion.items():
        rows = ~matching(frame, {name: values}, f"{files}, for inclusion")
        yield Disposition("excluded", "inclusion", f"{name} is not {' or '.join(values)}"), rows
    if plan.findings or plan.leaderboard:
        ranked = np.array([plan.ranks(arm) for arm in arms.categories])[arms.codes]
        yield Disposition("described", "unused", "arm in no comparison"), ~(arms.isin(plan.compared_arms) | ranked)
        analysed = ranked & pockets["all"]
        for pocket in dict.fromkeys(spec.pocket for spec in plan.findings):
            read = {arm for spec in plan.findings if spec.pocket == pocket for arm in (spec.treatment, spec.comparator)}
            analysed |= pockets[pocket] & arms.categories.isin(read)[arms.codes]
        yield Disposition("described", "unused", UNLISTED), ~analysed & ~pockets["all"]
        yield Disposition("described", "unused", "outside the analysed pockets"), ~analysed
    else:
        yield Disposition("described", "unused", UNLISTED), ~pockets["all"]
