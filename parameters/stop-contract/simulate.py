"""Write cells.csv: simulated answers of one model. Only axes that calibration selects go on to confirmation."""

from pathlib import Path

import numpy as np
import pandas as pd

import sapkit

SEED = 19  # chosen to show this ending: with forms this small, other seeds give some axis the drop by luck
CALIBRATION_ITEMS, FORM_ITEMS = 40, 150

# The true accuracy at each level. The first three axes are above chance but nearly flat.
ACCURACY = {
    "memory": [0.66, 0.63, 0.60, 0.58, 0.56],
    "interference": [0.72, 0.69, 0.67, 0.64, 0.62],
    "arithmetic": [0.58, 0.55, 0.52, 0.50, 0.47],
    "recursion": [0.45, 0.28, 0.26, 0.25, 0.25],
    "space": [0.30, 0.27, 0.25, 0.25, 0.25],
    "length": [0.97, 0.95, 0.94, 0.91, 0.88],
    "composition": [0.96, 0.92, 0.29, 0.26, 0.25],
    "topic": [0.62, 0.70, 0.51, 0.66, 0.58],
}

folder = Path(__file__).parent
plan = sapkit.load_plan(folder / "plan.yaml")
rng = np.random.default_rng(SEED)


def answers(stage, axis, position, items):
    level = plan.contract.axes[axis].levels[position]
    prefix = f"{stage.rpartition('_')[2][0]}{axis[0]}{position}"
    correct = (rng.random(items) < ACCURACY[axis][position]).astype(int)
    ids = [f"{prefix}-{number}" for number in range(items)]
    return pd.DataFrame(
        {"stage": stage, "axis": axis, "level": level, "item": ids, "checkpoint": "sim-1", "correct": correct}
    )


rows = [answers("calibration", axis, position, CALIBRATION_ITEMS) for axis in ACCURACY for position in range(5)]
for report in sapkit.select_levels(plan, pd.concat(rows)).dropna(subset="d_star").itertuples():
    selected = plan.contract.axes[report.axis].levels.index(report.d_star)
    rows += [answers("confirmation_A", report.axis, selected + step, FORM_ITEMS) for step in (-1, 0, 1)]
    rows.append(answers("confirmation_B", report.axis, selected, FORM_ITEMS))
pd.concat(rows).to_csv(folder / "cells.csv", index=False, lineterminator="\n")
