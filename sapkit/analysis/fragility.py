"""How little would have to change for the verdict to change: one task left out, or a few outcomes flipped."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sapkit.analysis.decision import Ground, decide
from sapkit.analysis.evidence import Evidence, Limit, weigh
from sapkit.analysis.experiment import Analysis
from sapkit.analysis.units import Units
from sapkit.data.cells import Cells
from sapkit.data.endpoints import endpoint_values
from sapkit.data.samples import ArmCells, Grid, Sample, sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Ints

_MOST_TASKS = 200
_MOST_CELLS = 2_000_000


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
    cells: int | None
    """The fewest of the treatment's outcomes found to change the verdict; None if no number did."""
    available: int
    improve: bool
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
        ranks = np.argsort(np.argsort(np.nan_to_num(a - b)[0], kind="stable"))
        for task, rank in zip(sample.tasks, np.abs(ranks / max(len(ranks) - 1, 1) - 0.5).tolist(), strict=False):
            extremity[task] = max(extremity.get(task, 0), rank)
    if len(extremity) < 3:
        return None
    size = sum(sample.treatment.values.size for sample in samples.values())
    slow = any(spec.test in ("permutation", "bootstrap", "iqm") for spec in samples) or len(extremity) > _MOST_TASKS
    most = max(2, min(20 if slow else _MOST_TASKS, _MOST_CELLS // size))
    tried = sorted(sorted(extremity, key=lambda task: -extremity[task])[:most])
    lenient = plan.model_copy(update={"repetitions": plan.repetitions.model_copy(update={"tolerance": 1})})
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
    """Flip the treatment's outcomes on the first binary finding: for the worse if supported, else for the better.

    The search tries two orders, so it gives a number that suffices, not always the least.
    """
    spec = next((own for own in plan.confirmatory if own.binary and own.paired), None)
    if spec is None:
        return None
    improve = analysis.verdict != "supported"
    target = float(improve == (spec.sign > 0))
    grid = Grid.of(cells, (spec.treatment, spec.comparator), spec.pocket, repeats=cells.unit == "task")
    ours, theirs = grid.fill(cells.values[spec.endpoint], cells.usable)
    others = theirs.values if cells.unit == "pair" else arrays.mean(theirs.values)[..., None] + 0 * ours.values
    rows, places = grid.rows[0], grid.places[0]
    other = others.ravel()[places]
    flippable = cells.usable[rows] & (cells.values[spec.endpoint][rows] == 1 - target) & ~np.isnan(other)
    rows, places, other = rows[flippable], places[flippable], other[flippable]
    unbudgeted = plan.endpoints[spec.endpoint].model_copy(update={"within": {}, "given": None})
    as_flipped = plan.model_copy(update={"endpoints": plan.endpoints | {spec.endpoint: unbudgeted}})

    def verdict_after(chosen: Ints) -> str:
        outcomes = cells.values[spec.endpoint].copy()
        outcomes[chosen] = target
        sample_of = sampler(cells, values=endpoint_values(as_flipped, cells.raw | {spec.endpoint: outcomes}))
        return _verdicts(plan, [weigh(plan, own, sample_of(own)) for own in plan.confirmatory])[0]

    found = []
    for order in (np.lexsort((places, places % grid.shape[2], sign * other)) for sign in (1, -1)):
        if flips := _first_change(rows[order], lambda chosen: verdict_after(chosen) != analysis.verdict):
            found.append((flips, verdict_after(rows[order][:flips])))
    flips, verdict = min(found, default=(None, None))
    return Flips(spec, flips, len(rows), improve, verdict)


def _first_change(rows: Ints, changes: Callable[[Ints], bool]) -> int | None:
    low, high = 0, min(1, len(rows))
    while not changes(rows[:high]):
        if high == len(rows):
            return None
        low, high = high, min(2 * high, len(rows))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if changes(rows[:middle]) else (middle, high)
    return high
