"""The fewest units with which each of a plan's rules can be met at all."""

from dataclasses import replace

import pandas as pd

from sapkit.decision.feasibility import fewest_units, registered_units, units_to_clear
from sapkit.decision.levels import at_look
from sapkit.plan import Plan
from sapkit.plan.reference import FEWEST_LABELLED

COLUMNS = ["family", "comparison", "endpoint", "pocket", "rule", "level", "fewest", "registered"]


def to_minimums(plan: Plan) -> pd.DataFrame:
    """One row for each tested finding's `rule`, which is its `test` or its `margin`.

    `level` is the strictest that it may have to reach, `fewest` the units that can reach it, and `registered` the units
    that the plan registers. With looks they are for the last, and with a judge they count the labelled tasks.

    >>> import sapkit
    >>> minimums = to_minimums(sapkit.load_plan(sapkit.example("documentation-experiment")))
    >>> minimums[["rule", "level", "fewest", "registered"]].head(2)
         rule  level  fewest  registered
    0    test  0.025       7         140
    1  margin  0.050      73         140
    """
    rows: list[tuple[object, ...]] = []
    for spec in (spec for spec in plan.findings if spec.role != "descriptive"):
        level, registered = plan.first_step(spec), registered_units(plan, spec)[0]
        if plan.looks:
            last = plan.looks.schedule(plan)[-1]
            level, spec = at_look(replace(spec, alpha=level), last).alpha, at_look(spec, last)
        if spec.judged:
            rows.append((*spec.key, "test", level, FEWEST_LABELLED, plan.references[spec.endpoint].tasks))
        elif not (spec.margin and plan.rules.success == "non_inferior"):
            rows.append((*spec.key, "test", level, fewest_units(spec, level), registered))
        if spec.margin and spec.binary and spec.reads == "bound":
            rows.append((*spec.key, "margin", spec.alpha, units_to_clear(spec.margin, spec.alpha), registered))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"fewest": "Int64", "registered": "Int64"})
