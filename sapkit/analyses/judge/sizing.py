"""How many labels buy what precision, before there are any."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.data.samples import Samples
from sapkit.errors import InputError
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.plan.reference import FEWEST_LABELLED
from sapkit.stats import arrays
from sapkit.stats.prediction_powered import standard_error

COLUMNS = ["endpoint", "labelled", "runs", "planned", "agreement", "half_width", "labels_alone", "tasks", "measured"]

_LABELLED = (FEWEST_LABELLED, 50, 100, 200, 400)
_AGREEMENTS = (0.8, 0.9, 0.95)


def size_labels(plan: PlanLike, runs: Runs | None = None, agreements: Sequence[float] = ()) -> pd.DataFrame:
    """Forecast the corrected interval's half-width for several numbers of labelled tasks.

    It reads no label. It assumes that the labels' differences vary as much as the judge's do.

    Parameters
    ----------
    plan : The plan.
    runs : The judge's results, which give that variation. Without them, rates are taken to be near one half in
        independent arms, and a score's half-width is in SDs of a task's difference.
    agreements : As `reference.agreement`. By default the plan's, with 0.8, 0.9 and 0.95.

    Returns
    -------
    One row for each judged `endpoint`, number of `labelled` tasks and `agreement`, with:

    - `runs`, `planned`: the runs to label, and whether this number of tasks is the plan's.
    - `half_width`, `labels_alone`: of the corrected interval, and of that from so many labels without the judge.
    - `tasks`, `measured`: how many the judge scores, if that is known; and whether the variation is from results.

    Examples
    --------
    >>> import sapkit
    >>> sized = sapkit.size_labels(sapkit.example("model-judge"), agreements=[0.9])
    >>> sized["labelled"].tolist(), bool((sized["half_width"] < sized["labels_alone"]).all())
    ([30, 50, 60, 100, 200], True)
    """
    plan = as_plan(plan)
    for agreement in (agreement for agreement in agreements if not 0.5 < agreement <= 1):
        raise InputError(f"the agreement {agreement:g} is not a share above one half. For 90%, write 0.9.")
    samples = None if runs is None or is_empty(runs) or not plan.references else Samples(cells_of(plan, runs))
    first = {spec.endpoint: spec for spec in reversed((*plan.decisive, *plan.findings)) if spec.judged}
    rows = [
        row
        for spec in (first[name] for name in plan.references if name in first)
        for row in _rows(plan, spec, Units(spec, samples.of(spec)) if samples else None, agreements)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"tasks": "Int64", "planned": bool})


def _rows(plan: Plan, spec: FindingSpec, units: Units | None, agreements: Sequence[float]) -> Iterator[tuple]:
    reference, tasks, seeds = plan.references[spec.endpoint], plan.pocket(spec.pocket).task_count, spec.seeds or 1.0
    variance, measured = 0.5 / seeds if spec.binary else 1.0, False
    if units and (seen := float(arrays.variance(units.differences)[0])) > 0:
        tasks, variance, measured = int(units.size[0]), seen, True
        seeds = float(np.sum(units.counts)) / (2 * tasks)
    sizes = sorted({size for size in _LABELLED if size < (tasks or np.inf)} | {min(reference.tasks, tasks or 10**9)})
    for labelled in (size for size in sizes if size > 2):
        alone = half_width(labelled, tasks, variance, 0, spec.alpha, spec.binary)
        for agreement in sorted(set(agreements or (*_AGREEMENTS, reference.agreement))):
            # A disagreement moves one run of one arm by 1, so a task's error has variance 2 (1 - a) / seeds.
            correlation = max(1 - (1 - agreement) / (seeds * variance), 0) if spec.binary else agreement
            width = half_width(labelled, tasks, variance, correlation, spec.alpha, spec.binary)
            runs, planned = round(2 * seeds * labelled), labelled == reference.tasks
            yield spec.endpoint, labelled, runs, planned, agreement, width, alone, tasks, measured


def half_width(
    labelled: int, tasks: int | None, variance: float, correlation: float, alpha: float, step: bool
) -> float:
    """The interval's formula, with each of its sums at what is expected. Unless `tasks` is known, there are plenty."""
    share = labelled / tasks if tasks else 0
    weight = correlation * (1 - share)
    squares = (labelled - 1) * variance * (1 - 2 * weight * correlation + weight**2) + step
    of_rest = variance / max(tasks - labelled, 1) if tasks else 0
    error = standard_error(*(np.array([value]) for value in (squares, labelled, weight, of_rest)))
    return float(-special.stdtrit(labelled - 2, alpha / 2) * error[0])
