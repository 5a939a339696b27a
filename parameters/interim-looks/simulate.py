"""Write cells.csv: simulated runs, made one look at a time until the study ends."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

import sapkit

SEED = 0  # chosen to show a study that continues once and then stops early
SKILL, PRICE = {"direct": 0.15, "planning": 0.65}, {"direct": 1.5, "planning": 1.65}

folder = Path(__file__).parent
plan = sapkit.load_plan(folder / "plan.yaml")
rng = np.random.default_rng(SEED)
difficulty = dict(zip(plan.tasks, rng.normal(0, 0.6, len(plan.tasks)), strict=True))


def make(runs):
    hard = runs["task"].map(difficulty)
    solved = rng.random(len(runs)) < ndtr(runs["arm"].map(SKILL) - hard)
    cost = runs["arm"].map(PRICE) * np.exp(0.8 * hard + rng.normal(0, 0.3, len(runs)))
    return runs.assign(solved=solved.astype(int), cost_usd=cost.round(2))


results = pd.DataFrame()
while len(runs := sapkit.to_course(plan, results).next_runs):
    results = pd.concat([results, make(runs)], ignore_index=True)
results.to_csv(folder / "cells.csv", index=False, lineterminator="\n")
