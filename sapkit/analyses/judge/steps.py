"""The judge beside its labels, run by run and finding by finding."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.finding import KEY
from sapkit.data.labels import due_rows, labelled_values
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Samples
from sapkit.decision.evidence import Weighed
from sapkit.methods import method_of
from sapkit.methods.designs.judged import Judged
from sapkit.methods.units import Units
from sapkit.plan import PlanLike, as_plan
from sapkit.stats import arrays

LABEL_COLUMNS = ["endpoint", "arm", "task", "seed", "drawn", "judge", "label"]
_FIGURES = ["treatment", "comparator", "estimate", "ci_low", "ci_high", "weight", "judge_gap"]
_FIGURES += ["covariance", "judge_variance", "squares", "rest_variance", "error"]
ESTIMATE_COLUMNS = [*KEY, "source", "tasks", *_FIGURES]


def to_labels(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Put each run's reference label beside the judge's value.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    One row for each judged `endpoint` and run that is due a label or has one, with its `arm`, `task` and `seed`, and:

    - `drawn`: whether it is due one. Other labels are not used.
    - `judge`, `label`: the two values, after any budget. A label that is still to come is blank.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("model-judge"))
    >>> sapkit.to_labels(study.plan, study.runs).groupby("arm").size().tolist()
    [60, 60]
    """
    frames = []
    if (plan := as_plan(plan)).references and not is_empty(runs):
        cells = cells_of(plan, runs)
        parts = {"arm": cells.arms, "task": cells.tasks, "seed": cells.seeds}
        for name in plan.references:
            due, labels = due_rows(cells, name), labelled_values(cells, name)
            rows = np.flatnonzero(due | (cells.included & ~np.isnan(labels)))
            named = {key: "" if part is None else list(part[rows]) for key, part in parts.items()}
            values = {"drawn": due[rows], "judge": cells.values[name][rows], "label": labels[rows]}
            frames.append(pd.DataFrame({"endpoint": name} | named | values))
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=LABEL_COLUMNS)
    return frame.astype({"drawn": bool, "judge": float, "label": float})


def correct_judge(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Estimate each judged finding three ways: by the judge alone, by the labels alone, and corrected.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    Three rows for each such finding, with its four names, and:

    - `source`: `judge alone`, `labels alone` or `corrected`. The last is the finding's own result, and the only one
      whose interval allows for lost runs.
    - `tasks`, `treatment`, `comparator`: the tasks that it reads, and each arm's mean over them.
    - `estimate`, `ci_low`, `ci_high`: the difference, with its interval.
    - `weight`, `judge_gap`: for `corrected`, the judge's weight; and its mean difference on the tasks without labels,
      less that on those with. Their product is what the correction adds to the labels' estimate.
    - `covariance`, `judge_variance`: for `corrected`, what the weight is made from.
    - `squares`, `rest_variance`, `error`: for `corrected`, the labelled tasks' squared residuals, the judge's variance
      on the other tasks, and the standard error that they give.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("model-judge"))
    >>> sapkit.correct_judge(study.plan, study.runs).set_index("source")["tasks"].to_dict()
    {'judge alone': 240, 'labels alone': 60, 'corrected': 240}
    """
    rows: list[dict[str, Any]] = []
    if (plan := as_plan(plan)).references and not is_empty(runs):
        samples = Samples(cells_of(plan, runs))
        for spec in (spec for spec in samples.cells.plan.findings if spec.judged):
            weighed = Weighed(samples.cells.plan, spec, samples.of(spec), full=True)
            rows += [dict(zip(KEY, spec.key, strict=True)) | row for row in _three_ways(weighed)]
    return pd.DataFrame(rows, columns=ESTIMATE_COLUMNS).astype(dict.fromkeys(_FIGURES, float))


def _three_ways(weighed: Weighed) -> Iterator[dict[str, Any]]:
    observed, plain = weighed.observed, replace(weighed.spec, judged=False)
    design = Judged(observed.units)

    def row(source: str, units: Units, *figures: np.ndarray) -> dict[str, Any]:
        numbers = {name: values[0] for name, values in zip(_FIGURES, figures, strict=False)}
        return {"source": source, "tasks": int(units.size[0])} | numbers

    for source, read in (("judge alone", observed.units), ("labels alone", design.by_labels)):
        units = Units(plain, read.sample)
        interval = method_of(plain).fit(units, observed.stream).interval() if units.size[0] > 1 else ()
        yield row(source, units, *map(arrays.mean, units.reduced), *interval)
    means, fit = design.summaries(), design.corrected
    correction = [fit.weight, design.judge_gap, fit.covariance, fit.judge_variance]
    correction += [fit.squares, fit.rest_variance, fit.means.error]
    yield row(
        "corrected", observed.units, means["mean_treatment"], means["mean_comparator"], *weighed.interval, *correction
    )
