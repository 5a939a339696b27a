"""Writes ppi_values.json: simulated differences by a judge and by labels, with what ppi_py makes of them.

Run it in an environment of its own, after `pip install ppi-python==0.2.3`.
"""

import json
from pathlib import Path

import numpy as np
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

rng = np.random.default_rng(0)


def binary(tasks, agreement):
    truth = rng.random((2, tasks)) < [[0.7], [0.55]]
    judged = truth ^ (rng.random(truth.shape) > agreement)
    return np.subtract(*(1.0 * judged)), np.subtract(*(1.0 * truth))


def scores(tasks, slope, noise):
    truth = rng.normal(0.3, 1, tasks)
    return (slope * truth + rng.normal(0.5, noise, tasks)).round(2), truth.round(2)


studies = {
    "a fair judge": ("binary", 40, *binary(150, 0.9)),
    "a poor judge": ("binary", 60, *binary(100, 0.65)),
    "scores": ("continuous", 35, *scores(120, 1, 0.5)),
    "a timid judge, whose weight is capped": ("continuous", 30, *scores(200, 0.3, 0.1)),
    "a contrary judge, which has no weight": ("continuous", 30, *scores(80, -1, 0.5)),
    "many labels": ("continuous", 300, *scores(700, 0.8, 0.6)),
}
lines = []
for name, (kind, labelled, judged, truth) in studies.items():
    arguments = truth[:labelled], judged[:labelled], judged[labelled:]
    low, high = ppi_mean_ci(*arguments, alpha=0.05)
    found = {"estimate": ppi_mean_pointestimate(*arguments).item(), "low": low.item(), "high": high.item()}
    given = {"kind": kind, "judged": judged.tolist(), "labels": truth[:labelled].tolist()}
    lines.append(f"{json.dumps(name)}: {json.dumps(found | given, separators=(',', ':'))}")
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
