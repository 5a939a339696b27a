"""Telling runs that are used again from new runs of the same tasks and seeds. All results are simulated."""

import json

import numpy as np
import pandas as pd
import pytest
import studies

import sapkit
from sapkit.registry.fingerprint import Outcomes

DESIGNS = [("binary", 30, 1), ("binary", 12, 5), ("binary", 600, 1), ("continuous", 10, 1), ("continuous", 8, 2)]


def simulated(kind, tasks, seeds, draw):
    """Tasks are mostly easy or mostly hard, the same in every draw, so honest runs of a pass or fail often agree."""
    ease = np.random.default_rng(0).beta(0.5, 0.5, tasks)
    frame = pd.MultiIndex.from_product([["new", "old"], range(tasks), range(seeds)]).to_frame(
        index=False, name=["arm", "task", "seed"]
    )
    rng, level = np.random.default_rng(draw), ease[frame.task]
    return frame.assign(score=rng.random(len(frame)) < level if kind == "binary" else rng.normal(level, 0.2).round(4))


def outcomes(kind, frame):
    study = sapkit.open_study(studies.plan({"score": {"kind": kind}}), frame)
    return Outcomes(study.plan, study.table, study.cells)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_new_runs_are_new_and_old_ones_are_known_again(design):
    kind, first = design[0], simulated(*design, 1)
    recorded = outcomes(kind, first).fingerprint()
    assert not any(outcomes(kind, simulated(*design, draw)).repeats(recorded) for draw in range(2, 6))
    more = simulated(*design, 9).assign(task=lambda frame: frame.task + 1000)
    for again in (first.iloc[1:], first.sample(frac=0.9, random_state=1), pd.concat([first, more])):
        assert outcomes(kind, again).repeats(recorded)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda old, new: old.assign(seed=old.seed + 100),
        lambda old, new: old.drop(columns="seed"),
        lambda old, new: old.assign(score=old.score.where(old.arm == "old", new.score)),
        lambda old, new: old.assign(score=old.score.where(old.task > 2, new.score)),
    ],
    ids=["other seed labels", "no seeds", "only the treatment run again", "three tasks run again"],
)
def test_measurements_are_known_under_other_labels_or_in_part(disguise):
    old, new = (simulated("continuous", 12, 3, draw) for draw in (1, 2))
    assert outcomes("continuous", disguise(old, new)).repeats(outcomes("continuous", old).fingerprint())


def test_a_fingerprint_is_small_and_holds_no_name_or_value():
    text = json.dumps(list(outcomes("continuous", simulated("continuous", 1000, 3, 1)).fingerprint().values()))
    assert len(text) < 13_000
    assert set(text) <= set('0123456789abcdef:[]", ')
