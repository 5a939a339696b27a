"""Small leaderboards for tests."""

import numpy as np
import pandas as pd

import sapkit

RATE, MEAN = {"kind": "binary"}, {"kind": "continuous"}


def plan(endpoint=MEAN, board=None, **keys):
    endpoints = {"y": endpoint} | keys.pop("endpoints", {})
    return {"endpoints": endpoints, "leaderboard": {"endpoint": "y"} | (board or {})} | keys


def runs(arms):
    """From each arm's values: one for each task, or (tasks, repeats)."""
    return pd.DataFrame(
        {"arm": arm, "task": f"t{task:03d}", "seed": seed, "y": value}
        for arm, values in arms.items()
        for task, repeats in enumerate(values)
        for seed, value in enumerate(np.atleast_1d(repeats))
    )


def simulated(seed, arms=5, tasks=30, repeats=1, *, binary=False, step=0.4):
    """Each arm is `step` SDs of a run better than the one before."""
    rng = np.random.default_rng(seed)
    values = step * np.arange(arms)[:, None, None] + rng.normal(size=(tasks, 1))
    values = values + rng.normal(size=(arms, tasks, repeats))
    values = 1.0 * (values > step * arms / 2) if binary else (20 + values).round(3)
    return runs({f"m{arm}": each for arm, each in enumerate(values)})


def ranks(plan, runs):
    return sapkit.to_ranks(sapkit.to_scores(plan, runs), sapkit.compare_pairs(plan, runs)).set_index("arm")


def as_findings(endpoint, runs, pairs, **keys):
    """Each pair as an experiment's finding, in one family."""
    comparisons = {f"c{i}": {"treatment": p.ahead, "comparator": p.behind} for i, p in enumerate(pairs.itertuples())}
    family = {"role": "exploratory", "correction": "holm", "comparisons": list(comparisons), "endpoints": ["y"]}
    plan = {"endpoints": {"y": endpoint}, "comparisons": comparisons, "families": {"all": family}}
    return sapkit.analyze(plan | {"rules": {"attrition": 1}} | keys, runs).to_frame()
