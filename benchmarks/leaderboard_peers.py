"""Time the peers on one results file, and print the seconds as JSON. It runs in their environment, not sapkit's."""

import contextlib
import io
import json
import sys

import numpy as np
import pandas as pd
import scikit_posthocs
from autorank import autorank
from measure import timed
from rliable import library, metrics

RESAMPLES = 2_000
"""rliable's default is 50,000."""


def with_autorank(runs):
    with contextlib.redirect_stdout(io.StringIO()):
        return autorank(runs.pivot_table("y", "task", "arm"), verbose=False)


def with_posthocs(runs):
    means = runs.groupby(["arm", "task"], as_index=False)["y"].mean()
    return scikit_posthocs.posthoc_wilcoxon(means, val_col="y", group_col="arm", p_adjust="holm")


def with_rliable(runs):
    arms = {arm: rows.pivot_table("y", "seed", "task").to_numpy() for arm, rows in runs.groupby("arm")}
    summaries = (metrics.aggregate_mean, metrics.aggregate_median, metrics.aggregate_iqm)
    return library.get_interval_estimates(arms, lambda v: np.array([of(v) for of in summaries]), reps=RESAMPLES)


if __name__ == "__main__":
    runs = pd.read_csv(sys.argv[1])
    seconds = {
        "autorank": timed(lambda: with_autorank(runs)),
        "scikit-posthocs": timed(lambda: with_posthocs(runs)),
        "rliable": timed(lambda: with_rliable(runs), repeats=1),
    }
    print(json.dumps(seconds))
