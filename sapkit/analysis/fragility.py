"""How little would have to change for the verdict to change: one task left out, or a few outcomes flipped."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sapkit.analysis.decision import Ground, decide
from sapkit.analysis.evidence import Evidence, Limit, weigh
from sapkit.analysis.experiment import Analysis
from sapkit.analysis.units import Units
from sapkit.data.cells import Cells
from sapkit.data.endpoints import endpoint_values
from sapkit.data.samples import ArmCells, Grid, Grids, Sample, sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Ints

MOST_FLIPS = 100

_MOST_TOUCHED = 8
"""An arm that more findings read than this is not flipped, if the other arm is read by fewer."""
_MOST_TASKS = 200
_MOST_CELLS = 1_000_000
_RESAMPLING_COST = 100


@dataclass(frozen=True)
class LeftOut:
    tried: int
    """With many tasks, only those with the most extreme differences are tried."""
    tasks: int
    changes: tuple[tuple[str, str], ...]
    """Each task whose absence changes the verdict, and the verdict without it."""
    estimates: dict[FindingSpec, tuple[float, float]]
    """The least and the greatest estimate."""


@dataclass(frozen=True)
class Flips:
    spec: FindingSpec
    arm: str
    cells: int | None
    """The fewest of the arm's outcomes found to change the verdict; None if none up to `MOST_FLIPS` did."""
    available: int
    were_good: bool
    verdict: str | None


def _verdicts(plan: Plan, evidence: list[Evidence]) -> list[str]:
    return [Ground(ground).verdict for ground in decide(plan, evidence).ground()]


def leave_one_out(plan: Plan, cells: Cells, analysis: Analysis) -> LeftOut | None:
    """Each study of the batch lacks one task. Its absence is not held against the study's completeness."""
    sample_of = sampler(cells)
    samples = {spec: sample_of(spec) for spec in plan.confirmatory}
    extremity: dict[str, float] = {}
    for spec, sample in samples.items():
        a, b = Units(replace(spec, paired=False), replace(sample, unit="task")).reduced
        counted = np.flatnonzero(~np.isnan(a + b if spec.paired else np.fmax(a, b))[0] & bool(len(sample.tasks)))
        order = counted[np.argsort(np.nan_to_num(a - b)[0, counted], kind="stable")].tolist()
        for rank, index in enumerate(order):
            task = sample.tasks[index]
            extremity[task] = max(extremity.get(task, 0), abs(rank / max(len(order) - 1, 1) - 0.5))
    if len(extremity) < 3:
        return None
    size = sum(sample.treatment.values.size for sample in samples.values())
    size *= _RESAMPLING_COST if any(spec.resampled for spec in samples) else 1
    most = max(2, min(_MOST_TASKS if len(extremity) <= _MOST_TASKS else 20, _MOST_CELLS // size))
    tried = sorted(sorted(extremity, key=lambda task: -extremity[task])[:most])
    lenient = plan.at_any_size()
    evidence = [
        weigh(
            plan if analysis.finding(spec).limit == Limit.INCOMPLETE else lenient, spec, _without(own, tried), full=True
        )
        for spec, own in samples.items()
    ]
    verdicts = zip(tried, _verdicts(plan, evidence), strict=True)
    estimates = {own.spec: own.quantity("estimate") for own in evidence}
    return LeftOut(
        tried=len(tried),
        tasks=len(extremity),
        changes=tuple((task, verdict) for task, verdict in verdicts if verdict != analysis.verdict),
        estimates={s: (float(np.fmin.reduce(own)), float(np.fmax.reduce(own))) for s, own in estimates.items()},
    )


def _without(sample: Sample, tasks: list[str]) -> Sample:
    kept = (np.array(tasks, dtype=object)[:, None] != np.array(sample.tasks, dtype=object))[..., None]
    treatment, comparator = (ArmCells(np.where(kept, own.values, np.nan), own.attempted & kept) for own in sample.arms)
    return replace(sample, treatment=treatment, comparator=comparator)


def fewest_flips(plan: Plan, cells: Cells, analysis: Analysis) -> Flips | None:
    """Flip one arm's outcomes on the first binary finding: against the treatment if it is supported, else for it.

    The search tries a few orders, so it gives a number that suffices, not always the least.
    """
    spec = next((own for own in plan.confirmatory if own.binary and own.paired), None)
    if spec is None:
        return None
    unbudgeted = plan.endpoints[spec.endpoint].model_copy(update={"within": {}, "given": None})
    as_flipped = plan.model_copy(update={"endpoints": plan.endpoints | {spec.endpoint: unbudgeted}})
    grids = Grids(cells)

    untouched = {own: weigh(plan, own, grids.sampler()(own)) for own in plan.confirmatory}

    def verdict_after(arm: str, rows: Ints) -> str:
        outcomes = cells.values[spec.endpoint].copy()
        outcomes[rows] = 1 - outcomes[rows]
        sample_of = grids.sampler(endpoint_values(as_flipped, cells.raw | {spec.endpoint: outcomes}))
        touched = {own: weigh(plan, own, sample_of(own)) for own in untouched if arm in (own.treatment, own.comparator)}
        return _verdicts(plan, list((untouched | touched).values()))[0]

    def changes(arm: str, rows: Ints, size: int) -> bool:
        return verdict_after(arm, rows[:size]) != analysis.verdict

    best = Flips(spec, spec.treatment, None, 0, False, None)
    uses = Counter(arm for own in untouched for arm in (own.treatment, own.comparator))
    for arm, were_good, rows in _orders(cells, spec, grids.of(spec), analysis.verdict == "supported"):
        if uses[arm] > max(_MOST_TOUCHED, uses[spec.treatment if arm == spec.comparator else spec.comparator]):
            continue
        most = min(len(rows), MOST_FLIPS if best.cells is None else best.cells - 1)
        if most and changes(arm, rows, most):
            flips = bisect_left(range(most), True, lo=1, key=partial(changes, arm, rows))
            best = Flips(spec, arm, flips, len(rows), were_good, verdict_after(arm, rows[:flips]))
    return best


def _orders(cells: Cells, spec: FindingSpec, grid: Grid, against: bool) -> Iterator[tuple[str, bool, Ints]]:
    """For each arm, the rows that can be flipped: first those where the other arm does worst, or else best."""
    outcomes = cells.values[spec.endpoint]
    filled = grid.fill(outcomes, cells.usable)
    for side, (arm, were_good) in enumerate(((spec.treatment, against), (spec.comparator, not against))):
        others = filled[1 - side].values
        others = others if cells.unit == "pair" else np.broadcast_to(arrays.mean(others)[..., None], others.shape)
        rows, places = grid.rows[side], grid.places[side]
        other = others.ravel()[places]
        flippable = cells.usable[rows] & (outcomes[rows] == (were_good == (spec.sign > 0))) & ~np.isnan(other)
        rows, places, other = rows[flippable], places[flippable], other[flippable]
        for sign in (1, -1):
            yield arm, were_good, rows[np.lexsort((places, places % grid.shape[2], sign * other))]
