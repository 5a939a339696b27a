"""The forecast as the JSON of `sapkit simulate --json`."""

from typing import Any

import pandas as pd

from sapkit.analyses.frames import records
from sapkit.decision.verdict import VERDICTS
from sapkit.plan import Plan
from sapkit.plan.power import Power
from sapkit.simulation.assumptions import scenarios_of
from sapkit.simulation.scenarios import Simulation
from sapkit.stats.rank_power import mc_error

_FINDING_CHANCES = ("power", "harm", "attrition", "non_inferior", "coverage")

Row = dict[Any, Any]


def to_document(
    plan: Plan,
    simulation: Simulation,
    savings: pd.DataFrame,
    designs: pd.DataFrame | None,
    effects: pd.DataFrame | None,
) -> dict[str, Any]:
    """Strict JSON, in which each chance has its `value` and its `mc_error`. `savings` is from `to_savings`."""
    assumed, power = scenarios_of(plan), records(simulation.power.fillna({"attrition": 0}))
    scenarios = [
        {"name": row["scenario"], "tasks": row["tasks"], "seeds": row["seeds"], "studies": row["studies"]}
        | {"assumed": assumed[row["scenario"]].model_dump(mode="json")}
        | {"verdicts": _chances(row, VERDICTS if plan.confirmatory else ())}
        | {"scopes": _chances(row, ("general", "tested_tasks") if plan.confirmatory and row["tasks"] else ())}
        | _chances(row, ("success", "guarded"))
        | {"findings": [_finding(finding) for finding in power if finding["scenario"] == row["scenario"]]}
        | {"looks": _rules(savings[savings["scenario"] == row["scenario"]])}
        for row in records(simulation.to_frame())
    ]
    searched = None if designs is None or effects is None else _search(records(designs), records(effects))
    return {"format": 1, "wanted": (plan.power or Power()).wanted, "scenarios": scenarios, "designs": searched}


def _chances(row: Row, keys: tuple[str, ...]) -> dict[str, dict[str, float] | None]:
    return {
        key: None if row[key] is None else {"value": row[key], "mc_error": mc_error(row[key], row["studies"])}
        for key in keys
    }


def _finding(row: Row) -> Row:
    return {key: row[key] for key in row if key not in ("scenario", "studies")} | _chances(row, _FINDING_CHANCES)


def _rules(savings: pd.DataFrame) -> dict[str, Row] | None:
    rules = {
        row["rule"]: {key: row[key] for key in ("ends", "runs", "tokens", "money")}
        | _chances(row, ("success", "general"))
        for row in records(savings)
    }
    return rules or None


def _search(designs: list[Row], effects: list[Row]) -> dict[str, Any]:
    def having(key: str, value: object = True) -> list[Row]:
        return [
            {name: row[name] for name in ("tasks", "seeds", "runs", "tokens", "money")} | _chances(row, ("success",))
            for row in designs
            if row[key] == value
        ]

    return {
        "scenario": designs[0]["scenario"],
        "studies": min(row["studies"] for row in designs),
        "planned": having("planned")[0],
        "grid": having("in_grid"),
        "cheapest": next(iter(having("cheapest")), None),
        "more_tasks": next(iter(having("doubles", "tasks")), None),
        "more_seeds": next(iter(having("doubles", "seeds")), None),
        "detectable": effects,
    }
