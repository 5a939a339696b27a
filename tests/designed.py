"""Simulated results for the designs, from arrays."""

import numpy as np
import pandas as pd
from studies import plan

import sapkit

SOLVED = {"y": {"kind": "binary"}}


def rows(new, old, **of_tasks):
    """From each arm's (tasks, seeds) or (tasks, levels, seeds). NaN is a run that has no row."""
    frames = []
    for arm, values in (("new", new), ("old", old)):
        values = np.asarray(values, dtype=float)
        place = np.nonzero(~np.isnan(values))
        frame = pd.DataFrame({"arm": arm, "task": [f"t{task:03}" for task in place[0]], "seed": place[-1]})
        if values.ndim == 3:
            frame["model"] = np.array([*"abc"])[place[1]]
        frames.append(frame.assign(y=values[place], **{key: np.array(of)[place[0]] for key, of in of_tasks.items()}))
    return pd.concat(frames, ignore_index=True)


def designed(endpoints=None, *, between=None, **keys):
    made = plan(endpoints or {"y": {}}, **keys)
    return made.changed(comparisons={"primary": {"treatment": "new", "comparator": "old", "between": between}})


def found(results, endpoints=None, **keys):
    return sapkit.analyze(designed(endpoints, **keys), results).findings[0]


def limits(finding):
    return finding.ci_low, finding.ci_high


def signs(size):
    """Every assignment of signs, one to a row."""
    return 1 - 2 * (np.arange(2**size)[:, None] >> np.arange(size) & 1)


def flip_p(weights):
    sums, seen = signs(len(weights)) @ weights, np.sum(weights)
    return min(1, 2 * min(np.mean(sums >= seen - 1e-9), np.mean(sums <= seen + 1e-9)))


FACTOR, CLUSTERS, BENCHMARKS = (
    {"columns": columns} for columns in ({"factor": "model"}, {"cluster": "group"}, {"benchmark": "group"})
)
MARGINS = [{"endpoint": "y", "margin": -0.2}, {"endpoint": "z", "margin": -2}]
DESIGNS = {
    "gate": {"rules": {"success": "non_inferior", "non_inferiority": MARGINS}},
    "runs": {"unit": "run", "arms": {"old": {"seeds": 7}}},
    "factor": FACTOR | {"levels": [*"abc"]},
    "one level": FACTOR
    | {"levels": [*"ab"], "pockets": {"b": {"where": {"model": "b"}}}, "family": {"pockets": ["all", "b"]}},
    "between": FACTOR | {"levels": [*"abc"], "between": [*"ca"]},
    "clusters": CLUSTERS | {"clusters": [8, 4, 3, 2, 2, 2, 2, 1]},
    "benchmarks": BENCHMARKS | {"benchmarks": {"a": 18, "b": 6}},
    "one benchmark": BENCHMARKS
    | {
        "benchmarks": {"a": 18, "b": 6},
        "pockets": {"b": {"where": {"group": "b"}}},
        "family": {"pockets": ["all", "b"]},
    },
}


def simulating(name):
    keys = DESIGNS[name]
    more = {"cluster_share": 0.5} if "clusters" in keys else {}
    more |= {"effect_in": {"a": -0.1}} if "levels" in keys or "benchmarks" in keys else {}
    outcomes = {"y": {"baseline": 0.6, "effect": 0.1, "task_sd": 0.1}, "z": {"baseline": 5, "effect": 0.4, "sd": 1}}
    scenario = {"endpoints": {key: outcome | more for key, outcome in outcomes.items()}, "crashes": 0.03}
    power = {"scenarios": {"hoped": scenario | {"unlogged": {"new": 0.5}}}, "studies": 100}
    return designed(SOLVED | {"z": {}}, tasks=24, repetitions={"confirmatory": 3}, power=power, **keys)
