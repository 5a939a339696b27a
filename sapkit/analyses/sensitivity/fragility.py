"""How little would have to change for the verdict to change: one task left out, or a few outcomes flipped."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.finding import KEY
from sapkit.data.cells import Cells
from sapkit.data.endpoints import endpoint_values
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import ArmRuns, Grid, Sample, Samples
from sapkit.decision.earlier_looks import first_harms
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.reading import Limit
from sapkit.decision.verdict import Decision, Ground
from sapkit.methods import method_of
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Ints

MOST_FLIPS = 100

_MOST_TOUCHED = 8
"""An arm that more findings read than this is not flipped, if the other arm is read by fewer."""
_MOST_TASKS = 200
_MOST_RUNS = 1_000_000
_RESAMPLING_COST = 100


def _verdicts(plan: Plan, findings: list[Weighed]) -> list[str]:
    decision = Decision(plan, [finding.spec for finding in findings], Evidence.stack(findings))
    return [Ground(ground).verdict_at(interim=findings[0].spec.interim) for ground in decision.ground()]


def _settled_earlier(plan: Plan, runs: Runs) -> bool:
    """Whether harm at an earlier look decides the study, so that no change to the latest look could."""
    return bool(plan.looks and first_harms(cells_of(plan, runs)))


def leave_one_out(plan: Plan, runs: Runs) -> pd.DataFrame:
    """Decide again without each task, or each cluster, in turn. Its absence is not held against completeness.

    There is a row for each `task` left out and each confirmatory finding, with the finding's `estimate` and the study's
    `verdict`. In a large study only the tasks with the most extreme differences are tried, out of so many `tasks`.
    """
    frames = [pd.DataFrame(columns=["task", "verdict", *KEY, "estimate", "tasks"])]
    if is_empty(runs) or _settled_earlier(plan, runs) or not plan.confirmatory:
        return frames[0]
    samples = Samples(cells_of(plan, runs))
    plan = samples.cells.plan
    sample_of = {spec: samples.of(spec) for spec in plan.confirmatory}
    if len(ranked := _most_extreme_first(sample_of)) < 3:
        return frames[0]
    size = sum(sample.treatment.values.size for sample in sample_of.values())
    size *= _RESAMPLING_COST if any(method_of(spec).resamples for spec in sample_of) else 1
    tried = sorted(ranked[: max(2, min(_MOST_TASKS if len(ranked) <= _MOST_TASKS else 20, _MOST_RUNS // size))])
    lenient, findings = plan.at_any_size(), []
    for spec, sample in sample_of.items():
        incomplete = Weighed(plan, spec, sample).observed.limit[0] == Limit.INCOMPLETE
        findings.append(Weighed(plan if incomplete else lenient, spec, _without(spec, sample, tried), rough=True))
    studies = {"task": tried, "verdict": _verdicts(plan, findings)}
    for finding in findings:
        estimates = finding.observed.fit.estimate()
        estimates = np.exp(estimates) if finding.spec.ratio else estimates
        names = dict(zip(KEY, finding.spec.key, strict=True))
        frames.append(pd.DataFrame(studies | names | {"estimate": estimates, "tasks": len(ranked)}))
    return pd.concat(frames[1:], ignore_index=True)


def _most_extreme_first(samples: dict[FindingSpec, Sample]) -> list[str]:
    extremity: dict[str, float] = {}
    for spec, sample in samples.items():
        a, b = Units(replace(spec, paired=False, unit="task"), sample).reduced
        counted = np.flatnonzero(~np.isnan(a + b if spec.paired else np.fmax(a, b))[0] & bool(len(sample.tasks)))
        totals = pd.Series(np.nan_to_num(a - b)[0, counted]).groupby(_left_out(spec, sample)[counted]).sum()
        order = totals.sort_values(kind="stable").index
        for rank, task in enumerate(order):
            extremity[task] = max(extremity.get(task, 0), abs(rank / max(len(order) - 1, 1) - 0.5))
    return sorted(extremity, key=lambda task: -extremity[task])


def _left_out(spec: FindingSpec, sample: Sample) -> np.ndarray:
    """For each task, the name under which it is left out."""
    return np.array(sample.groups if spec.design == "clusters" else sample.tasks, dtype=object)


def _without(spec: FindingSpec, sample: Sample, tasks: list[str]) -> Sample:
    """A batch of studies, each of which lacks one of the tasks."""
    kept = np.ones((len(tasks), sample.treatment.values.shape[1], 1), dtype=bool)
    if len(sample.tasks):
        kept = (np.array(tasks, dtype=object)[:, None] != _left_out(spec, sample))[..., None]

    def blanked(values: np.ndarray | None) -> np.ndarray | None:
        return None if values is None else np.where(kept, values, np.nan)

    return sample.with_arms(
        ArmRuns(np.where(kept, arm.values, np.nan), arm.attempted & kept, blanked(arm.raw), blanked(arm.voided))
        for arm in sample.arms
    )


def _can_flip(spec: FindingSpec) -> bool:
    """Under `between` an outcome helps at one level and hurts at the other, which the search does not know."""
    return spec.binary and spec.paired and not (spec.between or spec.judged)


def fewest_flips(plan: Plan, runs: Runs) -> pd.DataFrame:
    """Flip one arm's outcomes on the first binary finding: against the treatment if it is supported, else for it.

    The one row has the finding's names, the `arm`, how many `flips` changed the `verdict` (blank if none up to
    `MOST_FLIPS` did), how many outcomes were `available`, and whether they `were_good`. The search tries a few orders,
    so it gives a number that suffices, not always the least.
    """
    columns = [*KEY, "arm", "flips", "available", "were_good", "verdict"]
    if is_empty(runs) or _settled_earlier(plan, runs) or not any(map(_can_flip, plan.confirmatory)):
        return pd.DataFrame(columns=columns)
    cells = cells_of(plan, runs)
    plan, samples = cells.plan, Samples(cells)
    spec = next(spec for spec in plan.confirmatory if _can_flip(spec))
    unbudgeted = plan.endpoints[spec.endpoint].model_copy(update={"within": {}, "given": None})
    as_flipped = plan.unchecked_copy(endpoints=plan.endpoints | {spec.endpoint: unbudgeted})
    untouched = {each: Weighed(plan, each, samples.of(each)) for each in plan.confirmatory}
    (actual,) = _verdicts(plan, list(untouched.values()))

    def verdict_after(arm: str, rows: Ints) -> str:
        outcomes = cells.values[spec.endpoint].copy()
        outcomes[rows] = 1 - outcomes[rows]
        values = endpoint_values(as_flipped, cells.raw | {spec.endpoint: outcomes})
        touched = (each for each in untouched if arm in (each.treatment, each.comparator))
        findings = untouched | {each: Weighed(plan, each, samples.of(each, values), rough=True) for each in touched}
        return _verdicts(plan, list(findings.values()))[0]

    def changes(arm: str, rows: Ints, size: int) -> bool:
        return verdict_after(arm, rows[:size]) != actual

    best, fewest = (spec.treatment, None, 0, False, None), MOST_FLIPS + 1
    uses = Counter(arm for each in untouched for arm in (each.treatment, each.comparator))
    for arm, were_good, rows in _orders(cells, spec, samples.grid(spec), actual == "supported"):
        if uses[arm] > max(_MOST_TOUCHED, uses[spec.treatment if arm == spec.comparator else spec.comparator]):
            continue
        if (most := min(len(rows), fewest - 1)) and changes(arm, rows, most):
            fewest = bisect_left(range(most), True, lo=1, key=partial(changes, arm, rows))
            best = (arm, fewest, len(rows), were_good, verdict_after(arm, rows[:fewest]))  # type: ignore[assignment]
    return pd.DataFrame([(*spec.key, *best)], columns=columns).astype({"flips": "Int64"})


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
