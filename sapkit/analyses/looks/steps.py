"""The steps of a study with interim looks. Without looks, each gives a frame with no rows."""

import numpy as np
import pandas as pd
from scipy import special

from sapkit.analyses.experiment import steps
from sapkit.analyses.experiment.finding import KEY
from sapkit.data.looks import Progress
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.stats import boundaries

_BOUNDARY_COLUMNS = ["alpha", "look", "count", "fraction", "spent", "critical", "level"]
_PATH_COLUMNS = ["look", "count", "verdict", *KEY, "units", "estimate", "ci_low", "ci_high", "level", "direction"]
_PATH_COLUMNS += ["p", "p_repeated", "p_adjusted", "significant"]


def to_boundaries(plan: PlanLike, alpha: float | None = None) -> pd.DataFrame:
    """Share a level among the plan's looks.

    Parameters
    ----------
    plan : The plan.
    alpha : The level to share. By default that of each confirmatory family.

    Returns
    -------
    One row for each `alpha` and `look`: its `count` of tasks or seeds, that as a `fraction` of the study, the alpha
    `spent` by then, the normal `critical` value, and the `level` that a p must reach.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.to_boundaries(sapkit.example("interim-looks"))["level"].round(4).tolist()
    [0.0031, 0.0183, 0.044]
    """
    plan, rows = as_plan(plan), []
    for level in [alpha] if alpha else dict.fromkeys(spec.alpha for spec in plan.confirmatory):
        for look in plan.looks.schedule(plan) if plan.looks else ():
            rule = level, look.fractions, look.spending
            found = boundaries.spent(*rule)[-1], boundaries.critical_values(*rule)[-1], boundaries.level_at(*rule)
            rows.append((level, look.number, look.count, look.fractions[-1], *found))
    return pd.DataFrame(rows, columns=_BOUNDARY_COLUMNS)


def progress_of(plan: Plan, runs: Runs) -> Progress | None:
    """The runs against the plan's looks, if it has any."""
    if not plan.looks:
        return None
    return Progress(plan, plan.looks) if is_empty(runs) else cells_of(plan, runs).progress


def to_path(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Analyse the study as it stood at each look that it has reached.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run.

    Returns
    -------
    One row for each `look` and confirmatory finding, with the look's `count` and `verdict`, the finding's main columns
    as `correct` gives them, and `z`: its p as a normal deviate, positive in the treatment's favour.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("interim-looks"))
    >>> sapkit.to_path(study.plan, study.runs).groupby("look")["verdict"].first().tolist()
    ['continue', 'supported']
    """
    plan, frames = as_plan(plan), []
    cells = cells_of(plan, runs) if plan.looks and not is_empty(runs) else None
    for number in range(1, cells.look.number + 1) if cells and cells.look else ():
        assert cells
        then = cells.at_look(number)
        assert then.look
        findings = steps.correct(plan, steps.test(plan, then))
        verdict = steps.to_verdict(plan, findings, then)["verdict"].iloc[0]
        frames.append(findings[findings["role"] == "confirmatory"].assign(count=then.look.count, verdict=verdict))
    path = pd.concat(frames, ignore_index=True)[_PATH_COLUMNS] if frames else pd.DataFrame(columns=_PATH_COLUMNS)
    deviates = -special.ndtri(np.clip(path["p"].to_numpy(float), 1e-300, 1) / 2)
    return path.assign(z=path["direction"].to_numpy(float) * deviates)
