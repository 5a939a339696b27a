"""Write items.csv and results.csv: a simulated benchmark, and two simulated systems' answers to its original items."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

SEED = 0
# Templates in each domain, by difficulty.
TEMPLATES = {
    "maths": {"easy": 50, "medium": 48, "hard": 42},
    "code": {"easy": 40, "medium": 36, "hard": 22},
    "science": {"easy": 24, "medium": 20, "hard": 10},
    "law": {"easy": 18, "medium": 6, "hard": 0},
}
# Log odds of a right answer.
EASE = {"easy": 1.5, "medium": 0.5, "hard": -1.2}
SKILL = {"current": 0.0, "new": 0.4}

rng = np.random.default_rng(SEED)
items, results = [], []
kinds = [(domain, level) for domain, counts in TEMPLATES.items() for level, n in counts.items() for _ in range(n)]
for template, (domain, level) in enumerate(kinds, 1):
    shared = EASE[level] + rng.normal(0, 1.4)
    for number in range(1, rng.integers(2, 7) + 1):
        item, ease = f"t{template}-{number}", shared + rng.normal(0, 1.5)
        items.append((item, f"t{template}", domain, level, "original"))
        if rng.random() < 0.6:
            items.append((f"{item}p", f"t{template}", domain, level, "paraphrase"))
        results += [(item, system, int(rng.random() < expit(ease + skill))) for system, skill in SKILL.items()]

for name, rows, columns in [
    ("items.csv", items, ["item", "template", "domain", "difficulty", "origin"]),
    ("results.csv", results, ["item", "system", "correct"]),
]:
    pd.DataFrame(rows, columns=columns).to_csv(Path(__file__).parent / name, index=False, lineterminator="\n")
