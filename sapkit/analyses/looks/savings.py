"""What the looks are expected to save, from the simulation, beside the same study with no looks."""

import numpy as np
import pandas as pd

from sapkit.plan import PlanLike, as_plan
from sapkit.simulation.assumptions import scenarios_in
from sapkit.simulation.scenarios import Simulation, simulate, world_of

_COLUMNS = ["scenario", "rule", "studies", "success", "general", "ends", "runs", "tokens", "money"]


def to_savings(plan: PlanLike, assumptions: pd.DataFrame, simulation: Simulation) -> pd.DataFrame:
    """Compare stopping at the plan's looks with running the whole study, on the same simulated runs.

    Parameters
    ----------
    plan : The plan.
    assumptions : From `to_assumptions`.
    simulation : From `simulate`, on those assumptions.

    Returns
    -------
    One row for each `scenario` and `rule`: `fixed` (no looks), `looks`, or `advice` (the looks, and giving up when that
    is advised). Over its `studies` it has the chance of `success`, and of support for tasks in `general`; the chance
    that it `ends` at each look, as a tuple; and the `runs`, `tokens` and `money` expected.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("interim-looks"), ["power.studies=100"])
    >>> assumptions = sapkit.to_assumptions(plan)
    >>> runs = sapkit.to_savings(plan, assumptions, sapkit.simulate(plan, assumptions)).set_index("rule")["runs"]
    >>> bool(runs["looks"].iloc[0] < runs["fixed"].iloc[0] == 360)
    True
    """
    plan, rows = as_plan(plan), []
    if not plan.looks or assumptions.empty:
        return pd.DataFrame(columns=_COLUMNS)
    without = simulate(plan.unchecked_copy(looks=None), assumptions).studies
    for name, scenario in scenarios_in(plan, assumptions).items():
        world, studies = world_of(plan, scenario), simulation.studies[simulation.studies["scenario"] == name]
        fixed, last = without.loc[without["scenario"] == name], len(world.looks)
        endings = {
            "fixed": (fixed["scope"], fixed["success"], pd.Series(last, fixed.index)),
            "looks": (studies["scope"], studies["success"], studies["look"]),
            "advice": (
                studies["scope"],
                studies["success"] & studies["advised"].isna(),
                studies["advised"].fillna(studies["look"]),
            ),
        }
        for rule, (scope, success, look) in endings.items():
            ends = np.bincount(look.to_numpy(int) - 1, minlength=last) / len(look)
            runs = world.runs * float(ends @ world.looks[-1].fractions)
            general = (success & (scope == "general")).mean() if world.plan.counted_unit == "task" else np.nan
            prices = (runs * price for price in world.prices)
            rows.append((name, rule, len(look), success.mean(), general, tuple(ends.tolist()), runs, *prices))
    return pd.DataFrame(rows, columns=_COLUMNS)
