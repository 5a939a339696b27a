"""The confirmatory findings and the verdict under other reasonable choices. Nothing here changes the verdict."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit import progress
from sapkit.analyses.experiment import steps
from sapkit.analyses.experiment.finding import findings_frame, rows_of
from sapkit.caching import once_in_a_build
from sapkit.data.cells import Cells
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Sample, Samples
from sapkit.decision.earlier_looks import first_harms
from sapkit.decision.owed import filled
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.readers.table import CACHE_READS
from sapkit.stats.arrays import Floats

OTHER_MARGINS = (0.02, 0.05, 0.1, 0.2)
"""The losses, as shares, that a reader might have tolerated in place of the plan's."""

Variation = tuple[str, Plan, Callable[[FindingSpec], Sample]]
"""Its name, its plan, and what gives each finding's sample."""


@once_in_a_build
def vary(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Test the confirmatory findings again, and decide again, under each other choice that the runs allow.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    The columns of `correct`, after the `variation` and the `verdict` that it gives. The variations are `other unit`,
    `tasks ungrouped` (without their clusters or benchmarks),
    `lost runs fail`, `all runs` (whatever an endpoint's `given` says) and `cache reads` (added to a count of tokens).

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> sapkit.vary(study.plan, study.runs).query("variation == 'other unit'")["unit"].unique().tolist()
    ['task']
    """
    if is_empty(runs) or not (plan := as_plan(plan)).confirmatory:
        return _stacked([])
    cells = cells_of(plan, runs)
    return _stacked(_tested(cells, _variations(cells)))


def vary_for_remarks(cells: Cells, findings: pd.DataFrame) -> pd.DataFrame:
    """As much of `vary` as `remarks` reads: what the other unit decides, and how a conditional gain is on all runs."""
    confirmatory = rows_of(cells.plan, findings[findings["role"] == "confirmatory"])
    frames = _tested(cells, _other_unit(cells), effects=False) if cells.plan.confirmatory else []
    if any(finding.spec.given and finding.outcome == "better" for finding in confirmatory):
        frames += _tested(cells, _all_runs(cells))
    return _stacked(frames)


def _tested(cells: Cells, variations: Iterable[Variation], *, effects: bool = True) -> list[pd.DataFrame]:
    frames = []
    with progress.job("Varying the analysis", "findings"):
        harms = first_harms(cells)
        for variation, varied, sample_of in variations:
            samples = ((spec, sample_of(spec)) for spec in progress.counted(varied.confirmatory))
            findings = steps.correct(varied, steps.test_samples(varied, samples, harms, effects=effects))
            if (findings["units"] > 1).any():
                verdict = steps.verdict_of(varied, findings)["verdict"].iloc[0]
                frames.append(findings.assign(variation=variation, verdict=verdict))
    return frames


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    frame = pd.concat(frames or [findings_frame([]).assign(variation="", verdict="")], ignore_index=True)
    return frame[["variation", "verdict", *frame.columns[:-2]]]


def _other_unit(cells: Cells) -> Iterator[Variation]:
    if _allows_other_unit(cells):
        other = _with_tests_kept(cells.plan).unchecked_copy(unit="pair" if cells.plan.unit == "task" else "task")
        yield "other unit", other, Samples(replace(cells, plan=other)).of


def _all_runs(cells: Cells) -> Iterator[Variation]:
    if values := _unconditional(cells):
        yield "all runs", cells.plan, Samples(replace(cells, values=cells.values | values)).of


def _variations(cells: Cells) -> Iterator[Variation]:
    plan, samples = cells.plan, Samples(cells)
    yield from _other_unit(cells)
    if plan.columns.group:
        ungrouped = plan.columns.model_copy(update={"cluster": None, "benchmark": None})
        other = _with_tests_kept(plan).unchecked_copy(columns=ungrouped)
        yield "tasks ungrouped", other, Samples(replace(cells, plan=other, groups=None)).of
    failing = {spec: filled(spec, samples.of(spec)) for spec in plan.confirmatory if spec.binary}
    if any(failing.values()):
        yield "lost runs fail", plan, lambda spec: failing.get(spec) or samples.of(spec)
    yield from _all_runs(cells)
    if reads := _cache_reads(cells):  # a budget was set without them, so the successes stay as they are
        raw, values = ({name: old + reads.get(name, 0) for name, old in of.items()} for of in (cells.raw, cells.values))
        yield "cache reads", plan, Samples(replace(cells, raw=raw, values=values)).of


def _with_tests_kept(plan: Plan) -> Plan:
    """A design that reads means chooses each endpoint's test. Leaving the design should not change that too."""
    tests = {spec.endpoint: spec.test for spec in plan.findings if plan.reads_means}
    named = {name: plan.endpoints[name].model_copy(update={"test": test}) for name, test in tests.items()}
    return plan.unchecked_copy(endpoints=plan.endpoints | named)


def _allows_other_unit(cells: Cells) -> bool:
    """There must be several tasks, repeats on some, and seeds to pair them by."""
    if cells.tasks is None or len(cells.tasks.categories) < 2 or cells.plan.columns.factor or cells.plan.columns.group:
        return False
    if any(spec.judged for spec in cells.plan.confirmatory):
        return False
    if cells.unit == "task" and cells.lacks_seeds:
        return False
    tasks = (cells.tasks.codes[rows[cells.included[rows]]] for rows in cells.rows_of.values())
    return any(np.bincount(codes).max(initial=0) > 1 for codes in tasks)


def _unconditional(cells: Cells) -> dict[str, Floats]:
    """The raw values of the continuous endpoints that have a `given`. A ratio needs them positive."""
    raw = {spec: cells.raw[spec.endpoint] for spec in cells.plan.confirmatory if spec.given and not spec.binary}
    return {
        spec.endpoint: np.where(values > 0, values, np.nan) if spec.ratio else values for spec, values in raw.items()
    }


def _cache_reads(cells: Cells) -> dict[str, Floats]:
    """For each confirmatory count of tokens, the cache reads that it leaves out."""
    found = {}
    for name in dict.fromkeys(spec.endpoint for spec in cells.plan.confirmatory):
        endpoint = cells.plan.endpoints[name]
        left_out = [column for column in endpoint.subtract if "cache" in column.casefold()]
        if not left_out and CACHE_READS in cells.frame and CACHE_READS not in endpoint.added(name):
            left_out = [CACHE_READS]
        reads = cells.frame[left_out].sum(axis=1, skipna=False).to_numpy(dtype=float)
        if endpoint.counts_tokens(name) and (reads > 0).any():
            found[name] = reads
    return found


def other_rules(plan: Plan, findings: pd.DataFrame, variations: pd.DataFrame) -> pd.DataFrame:
    """The `verdict`, its `scope` and `decided_by` under each `unit` and `margin`. One row is the `planned` one.

    The frames come from `correct` and `vary`. A finding's bound does not depend on its margin, so nothing is tested
    again. Of several margins, the first on a rate is varied. A study with only one such choice has no rows.
    """
    rows, veto = [], next((rule for rule in plan.rules.margins if plan.endpoints[rule.endpoint].kind == "binary"), None)
    margins = sorted({*OTHER_MARGINS, -veto.margin}) if veto else [None]
    tested = [findings[findings["role"] == "confirmatory"], variations[variations["variation"] == "other unit"]]
    for tests in (frame for frame in tested if len(frame)):
        for margin in margins:
            rule = veto.model_copy(update={"margin": -margin}) if veto and margin else None
            unit, rules = tests["unit"].iloc[0], tuple(rule if each is veto else each for each in plan.rules.margins)
            varied = plan.unchecked_copy(unit=unit, rules=plan.rules.model_copy(update={"non_inferiority": rules}))
            decided = steps.verdict_of(varied, steps.correct(varied, tests)).iloc[0]
            planned = unit == plan.counted_unit and rule == veto
            rows.append((unit, margin, planned, *decided[["verdict", "scope", "decided_by"]]))
    return pd.DataFrame(
        rows if len(rows) > 1 else [], columns=["unit", "margin", "planned", "verdict", "scope", "decided_by"]
    )
