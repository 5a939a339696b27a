"""A finding at each level of a second factor, or in each benchmark or cluster."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.finding import KEY
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Sample, Samples
from sapkit.decision.evidence import Weighed
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.stats import arrays, groups

_FIGURES = ["tasks", "average_treatment", "average_comparator", "estimate", "ci_low", "ci_high"]
COLUMNS = [*KEY, "kind", "part", *_FIGURES]

_MOST_FINDINGS = 12


def to_parts(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Compare the arms at each level of a second factor, or in each benchmark or cluster. Nothing here is tested.

    Parameters
    ----------
    plan : The plan. Its first dozen findings that have several parts are taken, the decisive ones first.
    runs : One row for each run.

    Returns
    -------
    One row for each finding and part, with the finding's four names, and:

    - `kind`, `part`: `level`, `benchmark` or `cluster`, and its name.
    - `tasks`, `average_treatment`, `average_comparator`: its tasks with a value in both arms, and each arm's mean.
    - `estimate`, `ci_low`, `ci_high`: as a finding on that part alone would have them. A cluster has only its mean
      difference, since its tasks are not independent.

    Examples
    --------
    >>> import sapkit
    >>> plan = {
    ...     "columns": {"factor": "model"},
    ...     "endpoints": {"solved": {"kind": "binary"}},
    ...     "comparisons": {"main": {"treatment": "new", "comparator": "old"}},
    ...     "families": {"main": {"role": "confirmatory", "comparisons": "main", "endpoints": "solved"}},
    ... }
    >>> labels = {"model": ["large", "small"], "arm": ["new", "old"], "task": [1, 2]}
    >>> runs = pd.MultiIndex.from_product(labels.values(), names=labels).to_frame(index=False)
    >>> sapkit.to_parts(plan, runs.assign(solved=[1, 1, 1, 1, 1, 0, 0, 0]))[["part", "estimate"]]
        part  estimate
    0  large       0.0
    1  small       0.5
    """
    plan, frames = as_plan(plan), []
    if not is_empty(runs) and (plan.columns.factor or plan.columns.group):
        samples = Samples(cells_of(plan, runs))
        for spec in dict.fromkeys((*plan.decisive, *plan.findings)):
            if len(parts := _parts(plan, spec, samples.of(spec))) > 1:
                frames.append(parts.assign(**dict(zip(KEY, spec.key, strict=True))))
            if len(frames) == _MOST_FINDINGS:
                break
    return pd.concat(frames, ignore_index=True).reindex(columns=COLUMNS) if frames else pd.DataFrame(columns=COLUMNS)


def _parts(plan: Plan, spec: FindingSpec, sample: Sample) -> pd.DataFrame:
    if sample.groups is None:
        kind, parts = "level", {level: sample.at_levels([level]) for level in sample.levels}
    elif spec.grouping == "benchmarks":
        kind, parts = "benchmark", {name: sample.of_tasks(sample.groups == name) for name in sample.groups.categories}
    else:
        return _clusters(spec, sample, sample.groups)
    plain = replace(spec, grouping=None, between=False, equivalence=None)
    rows = {name: _alone(Weighed(plan, plain, part, full=True)) for name, part in parts.items() if name}
    return pd.DataFrame(rows.values(), columns=_FIGURES).assign(kind=kind, part=list(rows))


def _means(units: Units) -> Units:
    return Units(replace(units.spec, reduce="mean", ratio=False), units.sample)


def _alone(finding: Weighed) -> list[float]:
    units = finding.observed.units
    return [figure[0] for figure in (units.size, *map(arrays.mean, _means(units).reduced), *finding.interval)]


def _clusters(spec: FindingSpec, sample: Sample, clusters: pd.Categorical) -> pd.DataFrame:
    units, codes = Units(spec, sample).as_means, clusters.codes.astype(np.int64)
    a, b, difference = (groups.means(values, codes)[0] for values in (*_means(units).reduced, units.differences))
    figures = [groups.sizes(units.differences, codes)[0], a, b, np.exp(difference) if spec.ratio else difference]
    frame = pd.DataFrame(dict(zip(_FIGURES, figures, strict=False))).assign(kind="cluster", part=clusters.categories)
    return frame[frame["tasks"] > 0].sort_values("tasks", ascending=False, kind="stable")
