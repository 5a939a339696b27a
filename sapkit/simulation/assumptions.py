"""A plan's scenarios, as a frame that can be read, edited and simulated."""

from typing import Any

import pandas as pd
from pydantic import ValidationError

from sapkit.errors import InputError
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.power import LOSSES, NO_EFFECT, Outcome, Scenario
from sapkit.simulation.pilot import fit_pilot

_OF_ENDPOINT = [key for key in Outcome.model_fields if key not in ("effect", "effect_in")]
_EFFECT_IN = "effect_in."
_OF_SCENARIO = ["tasks", "seeds", "dear_hard_tasks", "confounded", "description"]
COLUMNS = ["scenario", "endpoint", "arm", "effect", *_OF_ENDPOINT, "crashes", *LOSSES, *_OF_SCENARIO]


def scenarios_of(plan: Plan) -> dict[str, Scenario]:
    """The plan's scenarios, those fitted to its pilot, and the first of them with no effect."""
    if not (plan.power and plan.power.simulates):
        return {}
    scenarios = plan.power.scenarios | (fit_pilot(plan) if plan.power.pilot else {})
    name, first = next(iter(scenarios.items()))
    # On a fixed set of tasks, effects that vary by task are real effects on those tasks.
    cleared = {"effect": 0.0, "broken_tasks": 0.0, "effect_in": {}}
    cleared |= {"effect_sd": 0.0} if plan.unit != "task" else {}
    endpoints = {endpoint: outcome.model_copy(update=cleared) for endpoint, outcome in first.endpoints.items()}
    description = f"As {name}, with arms that do not differ."
    return scenarios | {NO_EFFECT: first.model_copy(update={"endpoints": endpoints, "description": description})}


def to_assumptions(plan: PlanLike) -> pd.DataFrame:
    """Lay out what the plan's scenarios assume.

    Parameters
    ----------
    plan : A plan. Its `power` block gives scenarios, or a pilot to fit them to. One with no effect is added.

    Returns
    -------
    One row for each `scenario`, `endpoint` and `arm`. The other columns are the keys of a scenario and of its
    endpoints, as the plan reference explains them. The frame is empty if the plan has no scenario.

    Examples
    --------
    >>> import sapkit
    >>> assumptions = sapkit.to_assumptions(sapkit.example("documentation-experiment"))
    >>> assumptions.query("scenario == 'hoped' and arm == 'documented'")[["endpoint", "baseline", "effect"]]
          endpoint  baseline  effect
    0  reliability      0.72     0.1
    3         cost  40000.00    -0.2
    """
    plan = as_plan(plan)
    rows = [
        {"scenario": name, "endpoint": endpoint, "arm": arm, "effect": float(outcome.effect_on(arm, plan))}
        | {key: getattr(outcome, key) for key in _OF_ENDPOINT}
        | {_EFFECT_IN + where: more for where, more in outcome.effect_in.items()}
        | {"crashes": float(scenario.crashes_in(arm))}
        | {key: getattr(scenario, key).get(arm, 0.0) for key in LOSSES}
        | {key: getattr(scenario, key) for key in _OF_SCENARIO}
        for name, scenario in scenarios_of(plan).items()
        for endpoint, outcome in scenario.endpoints.items()
        for arm in plan.compared_arms
    ]
    columns = list(dict.fromkeys([*COLUMNS, *(key for row in rows for key in row)]))
    return pd.DataFrame(rows, columns=columns).astype({"tasks": "Int64", "seeds": "Int64"})


def scenarios_in(plan: Plan, assumptions: pd.DataFrame | None) -> dict[str, Scenario]:
    """The scenarios that a frame from `to_assumptions` describes, checked as a plan's would be, or else the plan's."""
    if assumptions is None:
        return scenarios_of(plan)
    scenarios = {}
    for name, rows in assumptions.groupby("scenario", sort=False):
        endpoints = {
            endpoint: _shared(part, _OF_ENDPOINT)
            | {"effect": _by_arm(part, "effect") or 0, "effect_in": effect_in(part)}
            for endpoint, part in rows.groupby("endpoint", sort=False)
        }
        losses = {key: _by_arm(rows, key) for key in ("crashes", *LOSSES)}
        try:
            scenario = Scenario.model_validate({"endpoints": endpoints} | losses | _shared(rows, _OF_SCENARIO))
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"the scenario {name!r}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
        for key, message in scenario.problems(plan):
            raise InputError(f"the scenario {name!r}: {key.strip('.')}: {message}")
        scenarios[name] = scenario
    return scenarios


def _shared(rows: pd.DataFrame, keys: list[str]) -> dict[str, Any]:
    """The value that all the rows have in each column."""
    shared: dict[str, Any] = {}
    for key in keys:
        if len(values := rows[key].dropna().unique().tolist()) > 1:
            raise InputError(f"the scenario {rows['scenario'].iloc[0]!r} has {values} as its {key}. Give it one value.")
        if values:
            shared[key] = values[0]
    return shared


def effect_in(rows: pd.DataFrame) -> dict[str, float]:
    """That key, from an endpoint's rows of `to_assumptions`, which has a column for each level or benchmark."""
    given = _shared(rows, [key for key in rows if key.startswith(_EFFECT_IN)])
    return {key.removeprefix(_EFFECT_IN): more for key, more in given.items()}


def _by_arm(rows: pd.DataFrame, key: str) -> dict[str, float]:
    values = {arm: _shared(part, [key]).get(key) for arm, part in rows.groupby("arm", sort=False)}
    return {arm: value for arm, value in values.items() if value}
