"""Small plans and cells for tests."""

from pathlib import Path

import numpy as np
import pandas as pd

import sapkit
from sapkit.plan import Plan

CASES = Path(__file__).parent / "cases"

RELIABILITY = {"kind": "binary", "column": "success"}
COST = {"column": "tokens", "better": "lower", "given": "reliability"}
VETO = {"non_inferiority": {"endpoint": "reliability", "margin": -0.05}}


def plan(endpoints=None, *, paired=True, family=None, **keys):
    """One confirmatory comparison of `new` with `old`, on all the endpoints."""
    endpoints = endpoints or {"score": {}}
    main = {"role": "confirmatory", "comparisons": ["primary"], "endpoints": list(endpoints)} | (family or {})
    comparisons = {"primary": {"treatment": "new", "comparator": "old", "paired": paired}}
    return Plan.model_validate({"endpoints": endpoints, "comparisons": comparisons, "families": {"main": main}} | keys)


def agent_plan(**keys):
    return plan({"reliability": RELIABILITY, "cost": COST}, **keys)


def seeds(new, old, column="score"):
    """A study with no tasks."""
    arms = (("new", new), ("old", old))
    return pd.DataFrame({"arm": arm, "seed": i, column: value} for arm, own in arms for i, value in enumerate(own))


def finding(new, old, *, paired=True, family=None, **endpoint):
    return sapkit.analyze(plan({"score": endpoint}, paired=paired, family=family), seeds(new, old)).findings[0]


def agent_cells(seed=0, tasks=12, repeats=5, rates=(0.8, 0.8), factor=0.7):
    """Simulated successes and tokens. `factor` is the treatment's cost over the comparator's."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "task": f"t{task}",
            "seed": repeat,
            "arm": arm,
            "success": bool(rng.random() < rate),
            "tokens": round(1000 * (1 + task) * own * rng.lognormal(0, 0.2)),
        }
        for task in range(tasks)
        for repeat in range(repeats)
        for arm, rate, own in (("new", rates[0], factor), ("old", rates[1], 1))
    )


def case(name, *overrides):
    folder = CASES / name
    return sapkit.open_study(folder / "plan.yaml", folder / "cells.csv", overrides)
