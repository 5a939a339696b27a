"""Write peer_values.json: invented results, and what rliable, autorank and statsmodels make of them.

Run it where those are installed. rliable needs pandas 2, so that is not sapkit's own environment.
"""

import json
from importlib.metadata import version
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from autorank import autorank
from rliable import library, metrics
from scipy.stats import ttest_rel
from statsmodels.stats.multitest import multipletests


def peer_values(runs):
    """`runs` has each arm's (repeats, tasks), with higher better."""
    means = pd.DataFrame({arm: values.mean(axis=0).round(10) for arm, values in runs.items()})
    ranked = autorank(means, force_mode="nonparametric", verbose=False).rankdf
    thresholds = np.unique(np.quantile(list(runs.values()), [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], method="nearest"))
    profiles, _ = library.create_performance_profile(runs, thresholds, reps=2)
    pairs = list(combinations(runs, 2))
    adjusted = multipletests([ttest_rel(means[a], means[b]).pvalue for a, b in pairs], method="holm")[1]
    arms = {
        arm: {
            "score": metrics.aggregate_mean(values),
            "median": metrics.aggregate_median(values),
            "iqm": metrics.aggregate_iqm(values),
            "mean_rank": ranked.loc[arm, "meanrank"],
            "profile": profiles[arm].tolist(),
        }
        for arm, values in runs.items()
    }
    holm = {" ".join(sorted(pair)): p for pair, p in zip(pairs, adjusted, strict=True)}
    return {"arms": arms, "thresholds": thresholds.tolist(), "holm": holm}


def invented(rng, arms, tasks, repeats, decimals):
    levels = rng.lognormal(2, 0.6, tasks)
    noise = rng.normal(0, 1.5, (arms, repeats, tasks)) + rng.normal(0, 1, (arms, 1, tasks))
    return {f"m{arm}": (levels + 0.7 * arm + noise[arm]).round(decimals) for arm in range(arms)}


if __name__ == "__main__":
    rng = np.random.default_rng(2006)
    studies = [invented(rng, *shape) for shape in ((4, 13, 3, 2), (5, 22, 1, 0), (3, 9, 5, 0))]
    content = {
        "versions": {name: version(name) for name in ("rliable", "autorank", "statsmodels", "scipy")},
        "studies": [{"runs": {arm: v.tolist() for arm, v in runs.items()}} | peer_values(runs) for runs in studies],
    }
    Path(__file__).with_name("peer_values.json").write_text(json.dumps(content) + "\n", encoding="utf-8")
