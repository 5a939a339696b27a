"""The steps from runs to a verdict. Each takes the plan and tidy frames, and returns a tidy frame.

The chapters, the commands and `sapkit.analyze` all call these. Wherever a step takes a plan, a dict or a path will do.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit import progress
from sapkit.analyses.experiment import reasons
from sapkit.analyses.experiment.describing import describe
from sapkit.analyses.experiment.finding import COLUMNS, CORRECTED, KEY, findings_frame, rows_of, specs_of
from sapkit.analyses.experiment.shakedown import unmet_conditions
from sapkit.caching import once_in_a_build
from sapkit.data.runs import Runs, cells_of, is_empty, runs_frame
from sapkit.data.samples import Sample, Samples
from sapkit.decision.earlier_looks import first_harms
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.owed import owed_runs, voided_failures
from sapkit.decision.verdict import Decision, Ground
from sapkit.errors import InputError
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.present.blocks import unmarked

UNIT_COLUMNS = [*KEY, "role", "task", "seed", "runs_treatment", "runs_comparator", "treatment", "comparator"]
UNIT_COLUMNS += ["difference", "average_treatment", "average_comparator"]
LOST_COLUMNS = [*KEY, "arm", "task", "seed", "why"]


def to_runs(plan: PlanLike, results: pd.DataFrame) -> pd.DataFrame:
    """Give every row of some results its disposition under a plan.

    Parameters
    ----------
    plan : The plan.
    results : As a results file would hold them, or runs that have been edited.

    Returns
    -------
    One row for each run of the plan's arms, with the columns that the plan reads, and two more. `disposition` is
    `included`, `excluded` or `described`, and `why` gives the rule that set a run aside.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"solved": {"kind": "binary"}}, "inclusion": {"status": "ok"}}
    >>> results = pd.DataFrame({"arm": "a", "task": [1, 2], "solved": [1, 0], "status": ["ok", "outage"]})
    >>> sapkit.to_runs(plan, results)["why"].tolist()
    ['', 'status is not ok']
    """
    return results if results.empty else runs_frame(cells_of(as_plan(plan), results))


def to_units(plan: PlanLike, runs: Runs, role: str | None = None) -> pd.DataFrame:
    """Reduce runs to the units that each finding's test counts.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run, as `to_runs` or `study.runs` gives them.
    role : Keep only the findings of this role, such as `confirmatory`.

    Returns
    -------
    One row for each finding and unit, with the finding's `family`, `comparison`, `endpoint`, `pocket` and `role`, and:

    - `task`, `seed`: the unit's labels. `seed` is blank when the unit is the task.
    - `runs_treatment`, `runs_comparator`: how many values each arm has in it.
    - `treatment`, `comparator`: each arm's value, which for a task is its rate, median or mean.
    - `difference`: treatment minus comparator. For a ratio all three are logarithms. In an unpaired finding each row
      has one arm's value, and no difference.
    - `average_treatment`, `average_comparator`: the plain mean of each arm's runs in it, whatever the test reads.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"), overrides="unit=task")
    >>> units = sapkit.to_units(study.plan, study.runs, "confirmatory")
    >>> units.groupby("endpoint").size().to_dict()
    {'cost': 7, 'reliability': 7}
    """
    if is_empty(runs):
        return pd.DataFrame(columns=UNIT_COLUMNS)
    cells = cells_of(as_plan(plan), runs)
    samples = Samples(cells)
    frames = [unit_rows(samples, spec) for spec in cells.plan.findings if role in (None, spec.role)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=UNIT_COLUMNS)


def unit_rows(samples: Samples, spec: FindingSpec, *, paired: bool = True) -> pd.DataFrame:
    """One finding's rows of `to_units`. Unless `paired`, each arm's units have rows of their own."""
    grid, sample, spec = samples.grid(spec), samples.of(spec), replace(spec, paired=spec.paired and paired)
    units = Units(spec, sample)
    (a, b), (m, n) = (reduced[0] for reduced in units.reduced), (counts[0] for counts in units.counts)
    if spec.paired:
        place = np.flatnonzero(m)
        values = m[place], n[place], a[place], b[place], units.differences[0, place]
    else:
        place = np.concatenate([np.flatnonzero(m), np.flatnonzero(n)])
        first = np.arange(len(place)) < np.count_nonzero(m)
        a, b = np.where(first, a[place], np.nan), np.where(first, np.nan, b[place])
        values = m[place] * first, n[place] * ~first, a, b, a - b
    labels = grid.labels(samples.cells, *(np.divmod(place, grid.shape[2]) if spec.unit == "pair" else [place]))
    columns = dict(zip(KEY, spec.key, strict=True)) | {"role": spec.role, "task": "", "seed": ""} | labels
    means = Units(replace(spec, reduce="mean", ratio=False), units.sample).reduced
    averages = (
        np.where(np.isnan(value), np.nan, mean[0, place]) for value, mean in zip(values[2:4], means, strict=True)
    )
    return pd.DataFrame(columns | dict(zip(UNIT_COLUMNS[-7:], (*values, *averages), strict=True)))


def to_lost_runs(plan: PlanLike, runs: Runs, role: str | None = None) -> pd.DataFrame:
    """List the runs that an arm owes a finding and that did not count as they stand.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.
    role : Keep only the findings of this role.

    Returns
    -------
    One row for each finding and lost run, with the finding's four names, the run's `arm`, `task` and `seed`, and `why`:
    `no row` (a hole), `excluded`, `blank`, `condition failed` (its `given` does not hold) or `failure run again`.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> lost = sapkit.to_lost_runs(study.plan, study.runs, "confirmatory")
    >>> "condition failed" in set(lost.query("endpoint == 'cost'")["why"])
    True
    """
    if is_empty(runs):
        return pd.DataFrame(columns=LOST_COLUMNS)
    cells = cells_of(as_plan(plan), runs)
    samples, frames = Samples(cells), []
    for spec in (spec for spec in cells.plan.findings if role in (None, spec.role)):
        grid, sample = samples.grid(spec), samples.of(spec)
        included = grid.spread(np.ones(len(cells.frame)), cells.usable)
        arms = zip((spec.treatment, spec.comparator), sample.arms, owed_runs(spec, sample), included, strict=True)
        for name, arm, owed, ran in arms:
            blank = np.isnan(arm.values)
            causes = {
                "no row": ~arm.attempted,
                "excluded": np.isnan(ran),
                "condition failed": blank & ~np.isnan(arm.values if arm.raw is None else arm.raw),
                "blank": blank,
                "failure run again": voided_failures(arm, sample.seeds),
            }
            cause = np.select(list(causes.values()), range(1, len(causes) + 1)) * owed
            _, tasks, seeds = np.nonzero(cause)
            columns = dict(zip(KEY, spec.key, strict=True)) | {"arm": name, "task": "", "seed": ""}
            why = np.array(list(causes), dtype=object)[cause[0, tasks, seeds] - 1]
            frames.append(pd.DataFrame(columns | grid.labels(cells, tasks, seeds) | {"why": why}))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=LOST_COLUMNS)


@once_in_a_build
def test(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Test every finding of the plan, under its rules for uneven counts and lost runs, before any correction.

    It takes runs and not units, because those rules read single runs, and the runs that an arm lacks.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    One row for each finding. `sapkit.Finding` explains the columns.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> tests = sapkit.test(study.plan, study.runs)
    >>> tests.query("role == 'confirmatory'")[["endpoint", "status", "leans"]]
          endpoint  status   leans
    0  reliability  tested  better
    1         cost  tested  better
    """
    if is_empty(runs):
        return test_samples(as_plan(plan), [])
    cells = cells_of(as_plan(plan), runs)
    samples, specs = Samples(cells), () if cells.before_first_look else cells.plan.findings
    with progress.job("Testing", "findings", len(specs)):
        return test_samples(
            cells.plan, ((spec, samples.of(spec)) for spec in progress.counted(specs)), first_harms(cells)
        )


def test_samples(
    plan: Plan,
    samples: Iterable[tuple[FindingSpec, Sample]],
    harms: Mapping[tuple[str, ...], int] | None = None,
    *,
    effects: bool = True,
) -> pd.DataFrame:
    """`test`, for samples from any source. `harms` is from `first_harms`, and `effects` is as in `describe`."""
    rows = (
        describe(Weighed(plan, spec, sample, full=effects or spec.margin is not None), effects=effects).to_dict()
        | {"harm_at": (harms or {}).get(spec.key)}
        for spec, sample in samples
    )
    return findings_frame(rows, [name for name in COLUMNS if name not in CORRECTED])


def correct(plan: PlanLike, tests: pd.DataFrame) -> pd.DataFrame:
    """Correct each family's p-values, and say which findings are significant and which clear their margin.

    A finding without a p keeps its place in its family, and counts as p = 1.

    Parameters
    ----------
    plan : The plan.
    tests : From `test`. It must hold whole families.

    Returns
    -------
    A copy with the columns `p_adjusted`, `significant`, `non_inferior` and `hides_harm`.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> findings = sapkit.correct(study.plan, sapkit.test(study.plan, study.runs))
    >>> bool((findings["p_adjusted"] >= findings["p"]).all())
    True
    """
    plan = as_plan(plan)
    if tests.empty:
        return findings_frame([])
    specs = _whole_families(plan, tests)
    decision = Decision(plan, specs, Evidence.of_columns(tests))
    standing = decision.standing
    cleared = [
        None if spec.margin is None else not lost for spec, lost in zip(specs, standing.unproven[0], strict=True)
    ]
    findings = tests.assign(
        p_adjusted=standing.p_adjusted[0],
        significant=(standing.favourable | standing.harmful)[0],
        non_inferior=pd.array(cleared, "boolean"),
        hides_harm=decision.hides_harm[0],
    )
    return findings[[*COLUMNS, *findings.columns.difference(COLUMNS, sort=False)]]


def _whole_families(plan: Plan, frame: pd.DataFrame) -> list[FindingSpec]:
    specs = specs_of(plan, frame)
    for family, size in frame["family"].value_counts().items():
        planned = plan.families[family]
        if size != (whole := len(planned.comparisons) * len(planned.endpoints) * len(planned.pockets)):
            raise InputError(f"the family {family!r} has {whole} findings, and the frame has {size}. Keep it whole.")
    return specs


def to_verdict(plan: PlanLike, findings: pd.DataFrame, runs: Runs | None = None) -> pd.DataFrame:
    """Apply the plan's rules to its confirmatory findings.

    Parameters
    ----------
    plan : The plan.
    findings : From `correct`.
    runs : Needed only by a shakedown whose exit conditions are computed from the runs.

    Returns
    -------
    The study's row, whose `comparison` is blank, and then one for each confirmatory comparison on its own findings:

    - `verdict`: `supported`, `vetoed`, `inconclusive`, `against`, `not_evaluable`, `none` or `continue`.
    - `scope`: for a supported study with tasks, `general` or `tested_tasks`.
    - `decided_by`: the rule that decided it: `shakedown`, `untested`, `harm`, `failure_condition`, `no_success`,
      `veto`, `lost_runs`, `hidden_harm`, `leans_harmful` or `supported`.
    - `reason`: the same in plain words.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> findings = sapkit.correct(study.plan, sapkit.test(study.plan, study.runs))
    >>> sapkit.to_verdict(study.plan, findings, study.runs)[["comparison", "verdict", "scope"]]
      comparison    verdict         scope
    0             supported  tested_tasks
    1    primary  supported  tested_tasks
    """
    plan = as_plan(plan)
    cells = cells_of(plan, runs) if plan.shakedown and not (runs is None or is_empty(runs)) else None
    return verdict_of(plan, findings, unmet_conditions(plan, cells))


def verdict_of(plan: Plan, findings: pd.DataFrame, unmet: tuple[str, ...] = ()) -> pd.DataFrame:
    """`to_verdict`, given the names of the shakedown's unmet conditions."""
    confirmatory = findings[findings["role"] == "confirmatory"]
    if len(findings) and len(_whole_families(plan, confirmatory)) != len(plan.confirmatory):
        raise InputError("a verdict reads every confirmatory finding, and the frame lacks some. Keep them all.")
    why_none = reasons.NOTHING_CONFIRMATORY if plan.findings else reasons.NOTHING_COMPARED
    rows: list[tuple[str | None, ...]] = [
        ("", "none", None, None, reasons.ONLY_RANKS if plan.leaderboard else why_none)
    ]
    if plan.findings and findings.empty:
        rows = [("", "none", None, None, reasons.NO_LOOK if plan.looks else reasons.NO_RESULTS)]
    elif plan.confirmatory and unmet:
        rows = [("", "not_evaluable", None, "shakedown", reasons.shakedown_unmet(unmet))]
    elif plan.confirmatory:
        rows = list(_decided(plan, confirmatory))
    return pd.DataFrame(rows, columns=["comparison", "verdict", "scope", "decided_by", "reason"], dtype="str")


def _decided(plan: Plan, confirmatory: pd.DataFrame) -> Iterable[tuple[str, str, str | None, str, str]]:
    findings = rows_of(plan, confirmatory)
    specs, p_adjusted = [finding.spec for finding in findings], confirmatory["p_adjusted"].to_numpy(float)[None]
    decision = Decision(plan, specs, Evidence.of_columns(confirmatory), p_adjusted)
    groups: dict[str, list[int]] = {"": list(range(len(specs)))}
    for column, spec in enumerate(specs):
        groups.setdefault(spec.comparison, []).append(column)
    has_tasks, by_task = findings[0].tasks is not None, specs[0].unit == "task"
    for comparison, columns in groups.items():
        ground, scope = Ground(decision.ground(columns)[0]), None
        if any(findings[column].harm_at for column in columns):
            ground = Ground.HARM
        if ground == Ground.SUPPORTED and has_tasks:
            scope = "general" if by_task and decision.holds_in_general(columns)[0] else "tested_tasks"
        narrower = decision.standing.favourable[0] & ~decision.general.favourable[0] if scope == "general" else None
        as_tested = [] if narrower is None else [findings[column] for column in columns if narrower[column]]
        reason = reasons.reason(plan, ground.name.lower(), [findings[column] for column in columns], as_tested)
        yield comparison, ground.verdict_at(interim=specs[0].interim), scope, ground.name.lower(), unmarked(reason)
