"""Small plans and cells for tests."""

import json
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
    return pd.DataFrame(
        {"arm": arm, "seed": i, column: value} for arm, values in arms for i, value in enumerate(values)
    )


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
            "tokens": round(1000 * (1 + task) * price * rng.lognormal(0, 0.2)),
        }
        for task in range(tasks)
        for repeat in range(repeats)
        for arm, rate, price in (("new", rates[0], factor), ("old", rates[1], 1))
    )


def case_data(name):
    """A case's results: its file, or the rows that its `counts.csv` stands for.

    There each row is to be repeated `copies` times, and a `#` is the run's number among those with the same labels.
    """
    data = json.loads((CASES / name / "expected.json").read_text()).get("data")
    if data != "counts.csv":
        return data and CASES / name / data
    counts = pd.read_csv(CASES / name / data, dtype=str)
    rows = counts.loc[counts.index.repeat(counts.pop("copies").astype(int))].reset_index(drop=True)
    number = rows.groupby([key for key in ("stage", "item", "task", "arm") if key in rows]).cumcount().astype(str)
    return rows.apply(lambda column: column.mask(column.str.endswith("#"), column.str[:-1] + number))


def case(name, *overrides):
    return sapkit.open_study(CASES / name / "plan.yaml", case_data(name), overrides)
