"""Write cells.csv: simulated results for the documentation experiment. No agent was run."""

import csv
import math
import random
from pathlib import Path

SEED = 1

# Task: vagueness, invariants, seeds.
TASKS = {
    "add-retry-policy": ("medium", "dense", 20),
    "split-ledger-entry": ("medium", "dense", 20),
    "expire-sessions": ("medium", "dense", 20),
    "merge-accounts": ("medium", "dense", 20),
    "reorder-migrations": ("medium", "dense", 20),
    "refund-partial-order": ("medium", "dense", 20),
    "rotate-keys": ("medium", "dense", 20),
    "rename-flag": ("low", "sparse", 10),
    "add-csv-export": ("low", "dense", 10),
    "speed-up-search": ("high", "dense", 10),
    "tidy-settings-page": ("high", "sparse", 10),
}
# Arm: the gain in the success rate, and the factor on cost.
ARMS = {"documented": (0.10, 0.8), "stripped": (0.04, 0.9), "control": (0.0, 1.0), "composite": (-0.03, 1.1)}

rng = random.Random(SEED)


def run(task, seed, arm, run_set, rate, typical):
    gain, factor = ARMS[arm]
    success = rng.random() < rate + gain
    tokens = typical * factor * (1 if success else 1.4) * math.exp(0.35 * rng.normalvariate())
    vagueness, invariants, _ = TASKS[task]
    return {
        "task": task,
        "seed": seed,
        "arm": arm,
        "vagueness": vagueness,
        "invariants": invariants,
        "run_set": run_set,
        "status": "complete",
        "valid_for_primary_analysis": "true",
        "operator_invalidated": "false",
        "success": str(success).lower(),
        "input_tokens": round(0.3 * tokens),
        "output_tokens": round(0.2 * tokens),
        "cache_creation_tokens": round(0.5 * tokens),
        "cache_read_tokens": round(tokens * (1.5 + 3 * rng.random())),
    }


rows = []
for task, (_, _, seeds) in TASKS.items():
    level = 0.72 + 0.08 * rng.normalvariate(), 40_000 * math.exp(0.3 * rng.normalvariate())
    rows += [run(task, 0, arm, "rs1", *level) for arm in ARMS]
    for seed in range(1, seeds + 1):
        for arm in ("documented", "stripped", "control"):
            row, fate = run(task, seed, arm, "rs2" if seed <= 10 else "rs3", *level), rng.random()
            if fate < 0.01:
                row |= {"status": "crashed", "success": ""}
            elif fate < 0.025:  # an operator voids the run, and it is made again
                rows.append(row | {"operator_invalidated": "true"})
                row = run(task, seed, arm, "rs3", *level)
            rows.append(row)

with Path(__file__).with_name("cells.csv").open("w", newline="") as file:
    writer = csv.DictWriter(file, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
