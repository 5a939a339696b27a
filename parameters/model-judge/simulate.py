"""Simulate cells.csv, and fill in labels.csv with the truth. The prompts are equally good, and the judge unfair."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
TASKS = 240
PASSES_WRONG_ANSWERS = {"long": 0.4, "short": 0.05}
FAILS_RIGHT_ANSWERS = 0.03

rng = np.random.default_rng(0)
rows = []
for task, rate in enumerate(rng.beta(1.5, 1.1, TASKS)):
    for arm, lenience in PASSES_WRONG_ANSWERS.items():
        right = rng.random() < rate
        passed = rng.random() < (1 - FAILS_RIGHT_ANSWERS if right else lenience)
        rows.append({"task": f"q{task:03}", "arm": arm, "correct": int(passed), "checked": int(right)})
runs = pd.DataFrame(rows)
runs.drop(columns="checked").to_csv(HERE / "cells.csv", index=False)

sheet, key = HERE / "labels.csv", HERE / "key.csv"
sheet.unlink(missing_ok=True)
# A real study's secret is drawn at random. This one is fixed, so that the ids are the same every time.
(HERE / "label-secret.json").write_text('{"secret": "simulated"}')
subprocess.run([sys.executable, "-m", "sapkit", "label", HERE / "plan.yaml", "--key", key], check=True)
pd.read_csv(key).merge(runs)[["id", "task", "checked"]].to_csv(sheet, index=False)
key.unlink()
