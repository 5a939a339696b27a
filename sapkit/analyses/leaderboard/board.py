"""Every arm's runs on one grid of tasks: which arms are ranked, which tasks count, and what was lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sapkit.data.cells import Cells
from sapkit.data.filters import unmatched
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import ArmRuns, Grid, Sample, arms_on
from sapkit.decision.owed import filled, owed_runs, voided_failures
from sapkit.errors import InputError, listed
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.plan.experiment import Comparison, Family
from sapkit.stats import arrays, groups
from sapkit.stats.arrays import Bools, Floats, Ints
from sapkit.stats.resampling import Stream

LOSSES = ["no_row", "no_value", "run_again"]
"""How a run is lost: it is a hole; it is excluded, blank or fails its `given`; or it is a failure that was voided."""

NO_DRAWS = Stream(0)
"""No test of a leaderboard draws random numbers."""

_BATCH_PLACES = 2_000_000


def pair_spec(plan: Plan) -> FindingSpec:
    """How any two arms are compared: by the paired test of the mean, with Holm's correction."""
    assert plan.leaderboard
    name = plan.leaderboard.endpoint
    test = "mcnemar" if plan.endpoints[name].kind == "binary" else "t"
    as_experiment = plan.unchecked_copy(
        endpoints=plan.endpoints | {name: plan.endpoints[name].model_copy(update={"test": test, "reduce": None})},
        comparisons={"pair": Comparison(treatment="ahead", comparator="behind")},
        families={"pairs": Family(role="exploratory", comparisons=("pair",), endpoints=(name,), correction="holm")},
    )
    return as_experiment.findings[0]


def fills_lost_runs(plan: Plan) -> bool:
    """Whether a lost run counts as a bad outcome. If not, only the tasks that every ranked arm has count."""
    assert plan.leaderboard
    return plan.endpoints[plan.leaderboard.endpoint].kind == "binary" and plan.rules.guards


class _Owed(NamedTuple):
    """Some arms' runs as (arms, tasks, levels, runs), with those that an arm owes first at each level of a task."""

    values: Floats
    raw: Floats
    owed: Bools
    lost: Ints
    """(arms, tasks, `LOSSES`)."""
    attempted: Bools
    """(arms, tasks, levels)."""


@dataclass(frozen=True, eq=False)
class Board:
    """Arrays have the arms on their first axis and the tasks on their second."""

    cells: Cells
    spec: FindingSpec
    arms: np.ndarray
    tasks: np.ndarray
    runs: ArmRuns
    """`attempted` marks every run that an arm owes. The values are filled where the plan fills them."""
    lost: Ints
    """On the last axis, the runs lost in each of the `LOSSES`."""
    has: Bools
    """Whether an arm has a task: an attempt where lost runs are filled, and otherwise a value."""
    levels: Sequence[str] = ()
    """Of a second factor, laid out as in a `Sample`. They weigh equally within a task."""
    benchmarks: pd.Categorical | None = None
    """Each task's, where benchmarks weigh equally in a score."""

    @classmethod
    def of(cls, cells: Cells) -> Self:
        plan, spec = cells.plan, pair_spec(cells.plan)
        arms = [arm for arm in cells.rows_of if plan.ranks(arm)]
        grid = Grid.of(cells, arms, "all", repeats=True)
        anyone = np.zeros(grid.shape, dtype=bool)
        anyone.ravel()[np.concatenate(grid.places)] = True
        step = max(1, _BATCH_PLACES // anyone.size)
        batches = (slice(start, start + step) for start in range(0, len(arms), step))
        parts = [_owed(cells, spec, replace(grid, rows=grid.rows[b], places=grid.places[b]), anyone) for b in batches]
        named = np.flatnonzero(np.asarray(grid.tasks) != "")
        unrun = unmatched(plan.pocket("all").task_ids, grid.tasks)
        size = len(named) + len(unrun)
        benchmarks = None if grid.groups is None else grid.groups[named].remove_unused_categories()
        if benchmarks is not None and unrun:
            raise InputError(
                f"tasks: no arm ran {listed(unrun)}, so it is in no known benchmark. Add a row with a blank value for "
                "it, or take it off the list."
            )

        def joined(field: str, empty: float) -> np.ndarray:
            return _stacked([getattr(part, field)[:, named] for part in parts], size, empty)

        values, raw, owed = joined("values", np.nan), joined("raw", np.nan), joined("owed", False)
        lost, attempted = joined("lost", 0), joined("attempted", False)
        # A listed task that nobody ran is one hole in every arm.
        owed[:, len(named) :, :, 0], lost[:, len(named) :, 0] = True, owed.shape[2]
        if fills_lost_runs(plan):
            values[:, len(named) :, :, 0] = spec.bad
        has = np.asarray((attempted if fills_lost_runs(plan) else arrays.count(values) > 0).all(axis=2))
        values, raw, owed = (part.reshape(*part.shape[:2], -1) for part in (values, raw, owed))
        tasks = np.array([*np.asarray(grid.tasks)[named], *unrun], dtype=object)
        runs = ArmRuns(values, owed, raw if spec.given and not spec.binary else None)
        return cls(cells, spec, np.array(arms, dtype=object), tasks, runs, lost, has, grid.levels, benchmarks)

    @property
    def plan(self) -> Plan:
        return self.cells.plan

    @cached_property
    def complete(self) -> Bools:
        """The arms that lack no more of the tasks, by weight, than the plan tolerates."""
        lacking = self.mean(1.0 * ~self.has).round(12)
        return (lacking <= self.plan.repetitions.tolerance) & self.has.any(axis=1)

    @cached_property
    def has_lost(self) -> Bools:
        return self.lost.sum(axis=(1, 2)) > 0

    @cached_property
    def counted(self) -> Bools:
        """The tasks that the scores are over."""
        shared = ~np.isnan(self.task_means[self.complete]).any(axis=0)
        return np.asarray(shared & self.complete.any())

    @cached_property
    def ranked(self) -> Ints:
        """The places of the ranked arms, from the best score to the worst. Equal scores go by name."""
        places = np.flatnonzero(self.complete & self.counted.any())
        return places[np.argsort(-self.merit[places], kind="stable")]

    @cached_property
    def analysed(self) -> Floats:
        """The runs' values, as logarithms for a ratio."""
        return np.log(self.runs.values) if self.spec.ratio else self.runs.values

    def reported(self, analysed: Floats) -> Floats:
        return np.exp(analysed) if self.spec.ratio else analysed

    @cached_property
    def task_means(self) -> Floats:
        return arrays.mean(self.by_level(self.analysed)).mean(axis=2)

    def by_level(self, runs: Floats) -> Floats:
        """(arms, tasks, levels, runs)."""
        return arrays.by_level(runs, len(self.levels))

    def mean(self, by_task: Floats) -> Floats:
        """Each arm's mean over its tasks, or over its benchmarks' means."""
        return arrays.mean(by_task if self.benchmarks is None else groups.means(by_task, self.benchmarks.codes))

    def units(self, first: ArmRuns, second: ArmRuns, *, every_task: bool = False) -> Units:
        """Pairs of arms as the engine's studies. Their runs are those of the tasks that count, or of every task."""
        benchmarks = self.benchmarks if self.benchmarks is None or every_task else self.benchmarks[self.counted]
        return Units(self.spec, Sample(first, second, has_holes=False, levels=self.levels, groups=benchmarks))

    @cached_property
    def scores(self) -> Floats:
        """On the analysed scale. An arm that is not ranked has none."""
        return np.where(self.complete, self.mean(np.where(self.counted, self.task_means, np.nan)), np.nan)

    @cached_property
    def merit(self) -> Floats:
        """The scores, signed so that more is better, and rounded so that those equal on paper are equal."""
        return self.spec.sign * arrays.snap(self.scores[None], arrays.resolution(self.scores[None]))[0]


def board_of(plan: PlanLike, runs: Runs) -> Board | None:
    """None without a leaderboard, or without runs."""
    plan = as_plan(plan)
    return Board.of(cells_of(plan, runs)) if plan.leaderboard and not is_empty(runs) else None


def _owed(cells: Cells, spec: FindingSpec, grid: Grid, anyone: Bools) -> _Owed:
    """Each arm takes the place of a study, in which it meets a comparator that made every run that any arm made."""
    arms = arms_on(cells, grid, spec)
    blank = np.full(grid.shape, np.nan)
    batch = ArmRuns(
        np.concatenate([arm.values for arm in arms]),
        np.concatenate([arm.attempted for arm in arms]),
        np.concatenate([arm.values if arm.raw is None else arm.raw for arm in arms]),
        np.concatenate([blank if arm.voided is None else arm.voided for arm in arms]),
    )
    everyone = ArmRuns(np.where(anyone, 0.0, np.nan), np.broadcast_to(anyone, batch.attempted.shape))
    sample = Sample(batch, everyone, grid.tasks, grid.seeds, levels=grid.levels)
    owed, missing = owed_runs(spec, sample)[0], np.isnan(batch.values)
    causes = [~batch.attempted, batch.attempted & missing, voided_failures(batch, grid.seeds) & ~missing]
    lost = np.stack([(owed & cause).sum(axis=2) for cause in causes], axis=2)
    values = ((filled(spec, sample) if fills_lost_runs(cells.plan) else None) or sample).treatment.values
    # Arms need not share seeds, so most places of the common grid may be empty.
    owed = sample.by_level(owed)
    order = np.argsort(~owed, axis=3, kind="stable")[..., : max(1, owed.sum(axis=3).max())]
    values, raw = (np.take_along_axis(sample.by_level(np.asarray(part)), order, axis=3) for part in (values, batch.raw))
    owed = np.take_along_axis(owed, order, axis=3)
    return _Owed(values, raw, owed, lost, sample.by_level(batch.attempted).sum(axis=3) > 0)


def _stacked(parts: list[np.ndarray], tasks: int, empty: float) -> np.ndarray:
    """Batches of arms as one array, padded to so many tasks and to the most runs."""
    widest = max(part.shape[-1] for part in parts)
    between = [(0, 0)] * (parts[0].ndim - 3)
    padding = [((0, 0), (0, tasks - part.shape[1]), *between, (0, widest - part.shape[-1])) for part in parts]
    return np.concatenate([np.pad(part, pad, constant_values=empty) for part, pad in zip(parts, padding, strict=True)])
