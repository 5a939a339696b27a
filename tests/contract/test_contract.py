import json
import math
import pickle
import re
import runpy
import shutil
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sapkit
from sapkit.cli import main

CAL, A, B = "calibration", "confirmation_A", "confirmation_B"
PASSING = {(CAL, "2"): 36, (CAL, "3"): 24, (CAL, "4"): 12, (A, "2"): 28, (A, "3"): 24, (A, "4"): 24, (B, "3"): 22}


def plan(axes=("x",), levels="12345", chance=0.25, **keys):
    contract = {"usable": [0.4, 0.8], "min_difficulty_drop": 0.1, "required_axes": 1}
    axes = {name: {"levels": list(levels), "chance": chance} for name in axes}
    return sapkit.Plan.model_validate({"contract": contract | {"axes": axes} | keys})


def rows(correct=PASSING, axis="x", items=40):
    return pd.DataFrame(
        [
            (stage, axis, level, f"{stage}-{level}-{number}", "m0", int(number < right))
            for (stage, level), right in correct.items()
            for number in range(items)
        ],
        columns=["stage", "axis", "level", "item", "checkpoint", "correct"],
    ).astype(object)


def edited(column, value, stage=A, level="3", frame=None):
    frame = rows() if frame is None else frame
    frame.loc[frame.index[(frame.stage == stage) & (frame.level == level)][0], column] = value
    return frame


def decide(frame, *axes, **keys):
    return sapkit.analyze(plan(axes or ("x",), **keys), frame).contract


def reports(result):
    return [SimpleNamespace(**row) for row in result.to_dict()["axes"]]


def tail(right, items):
    return Fraction(sum(math.comb(items, k) * 3 ** (items - k) for k in range(right, items + 1)), 4**items)


def test_a_drop_on_the_threshold_passes():
    assert 28 / 40 - 24 / 40 < 0.1
    result = decide(rows())
    assert (result.verdict, reports(result)[0].drop) == ("go", 0.1)
    assert reports(result)[0].p == pytest.approx(float(tail(22, 40)))
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("calibration", "wanted", "why"),
    [
        ([40, 32, 10, 10, 10], "2", ""),
        ([40, 33, 16, 10, 10], "3", ""),
        ([40, 28, 20, 10, 10], "2", ""),  # 0.7 and 0.5 are equally near on paper
        ([40, 20, 28, 10, 10], "2", ""),
        ([40, 29, 20, 10, 10], "3", ""),
        ([24, 40, 40, 40, 24], None, "Too easy"),
        ([24, 15, 15, 15, 24], None, "Too hard"),
        ([40, 33, 15, 10, 10], None, "jumps across"),
        ([24], None, "no calibration rows"),
    ],
)
def test_calibration(calibration, wanted, why):
    result = decide(rows({(CAL, str(level)): right for level, right in enumerate(calibration, 1)}))
    assert (reports(result)[0].d_star, result.verdict) == (wanted, "none" if wanted else "stop")
    assert why in reports(result)[0].reason


@pytest.mark.parametrize(
    ("frame", "why"),
    [
        (edited("item", f"{B}-3-0", level="2"), "share 'confirmation_B-3-0'"),
        (edited("checkpoint", "m1", level="4"), "more than one checkpoint"),
        (pd.concat([rows(), rows({(B, "3"): 9}).assign(checkpoint="m1")]), "more than one checkpoint"),
        *[
            (rows({key: n for key, n in PASSING.items() if key != (form, level)}), f"form {form[-1]} at level {level}")
            for form, level in list(PASSING)[3:]
        ],
    ],
)
def test_fails_closed(frame, why):
    result = decide(frame)
    (axis,) = reports(result)
    assert (result.verdict, axis.outcome, axis.d_star, axis.p, axis.drop) == ("stop", "failed_closed", "3", None, None)
    assert why in axis.reason
    assert "Of the rest, 1 could not be measured." in result.reason


def test_untested_axes_stay_in_the_family():
    frame = rows(PASSING | {(B, "3"): 16})  # p = 0.026
    assert decide(frame).verdict == "go"
    result = decide(frame, "x", "never run")
    assert [axis.outcome for axis in reports(result)] == ["not_replicated", "no_candidate"]
    assert reports(result)[0].p_adjusted == pytest.approx(2 * float(tail(16, 40)))
    assert "form B" in reports(result)[0].reason


def test_an_adjusted_p_equal_to_alpha_replicates():
    frame = rows({(CAL, "3"): 1, (A, "2"): 1, (A, "3"): 1, (A, "4"): 0, (B, "3"): 1}, items=1)
    assert decide(frame, "x", "y", chance=0.025, usable=[0, 1]).verdict == "go"


def test_any_confirmation_row_ends_the_wait():
    calibrated = rows({(CAL, "3"): 24})
    assert decide(calibrated, "x", "y").verdict == "none"
    assert decide(pd.concat([calibrated, rows({(A, "3"): 30}, "y")]), "x", "y").verdict == "stop"


def test_an_axis_dropped_from_the_frame_stays_in_the_family():
    both, answers = plan(("x", "y")), rows()
    tested = sapkit.confirm_levels(both, answers, sapkit.select_levels(both, answers))
    assert sapkit.judge_axes(both, tested.head(1))["p_adjusted"][0] == pytest.approx(2 * float(tail(22, 40)))


def test_confirmation_alone_stops():
    assert [axis.outcome for axis in reports(decide(rows({(A, "3"): 30})))] == ["no_candidate"]


def test_ignored_rows_are_not_checked():
    ignored = edited("correct", None, frame=rows({(A, "3"): 30, (B, "9"): 30}, "y"))
    result = decide(pd.concat([rows(), ignored, ignored]), "x", "y")
    assert result.verdict == "go"
    assert result.notes == ("Axis y has no candidate level, so its confirmation rows (160) are ignored.",)


def test_notes_do_not_change_the_verdict():
    frame = edited("checkpoint", "m9", CAL, frame=edited("item", f"{A}-3-1", CAL))
    result = decide(frame)
    assert result.verdict == "go"
    assert "1 of its calibration items again" in result.notes[0] and "'m0', 'm9'" in result.notes[1]


def test_an_item_may_recur_at_other_levels_of_its_form():
    frame = rows()
    assert decide(frame.assign(item=frame["item"].str.replace(r"-\d-", "-", regex=True))).verdict == "go"


def test_levels_keep_the_plans_spelling():
    frame = rows().replace({"level": {"2": "0.5", "3": "1.0", "4": "1.5"}})
    assert reports(decide(frame, levels=["0.5", "1.0", "1.5"]))[0].d_star == "1.0"


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        (edited("stage", "confirmation_a"), "Did you mean 'confirmation_A'?"),
        (edited("axis", "X"), "'X' is not an axis"),
        (edited("level", "6"), "'6' is not a registered level"),
        (edited("level", "", CAL), "'' is not a registered level"),
        (edited("correct", None), "correct is blank"),
        (edited("correct", None, CAL), "correct is blank"),
        (edited("item", ""), "item is blank"),
        (edited("checkpoint", ""), "checkpoint is blank"),
        (edited("item", f"{A}-3-1"), "the item 'confirmation_A-3-1' is in confirmation_A at level 3 twice"),
    ],
)
def test_malformed_rows_are_refused(frame, said):
    with pytest.raises(sapkit.InputError, match=r"position \d+: .*" + re.escape(said)):
        decide(frame)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("contract.usable=[0.8, 0.4]", "Write the lower end first"),
        ("contract.usable=[40, 80]", "'40' is not allowed"),
        ("contract.axes.space.levels=[1, 2, 2]", "listed twice"),
        ("contract.axes.space.chance=1", "chance"),
        ("inclusion.valid=true", "would ignore `inclusion`"),
    ],
)
def test_bad_plans(setting, said):
    with pytest.raises(sapkit.InputError, match=re.escape(said)):
        sapkit.load_plan(sapkit.example("stop-contract"), [setting])


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    keys = [(stage, level) for stage in (CAL, A, B) for level in "12345"]
    counts = {name: {key: int(rng.integers(3, 11)) for key in keys} for name in "wxyz"}
    stars, p = {}, dict.fromkeys(counts, Fraction(1))
    for name, right in counts.items():
        near = sorted((abs(right[CAL, level] - 6), int(level)) for level in "234" if 4 <= right[CAL, level] <= 8)
        if near:
            stars[name] = near[0][1]
            p[name] = max(tail(right[form, str(stars[name])], 10) for form in (A, B))
    measurable = set()
    for rank, name in enumerate(sorted(p, key=p.get)):
        if p[name] * (4 - rank) > Fraction(1, 20):
            break
        if counts[name][A, str(stars[name] - 1)] > counts[name][A, str(stars[name] + 1)]:
            measurable.add(name)

    frame = pd.concat(rows(right, name, 10) for name, right in counts.items()).sample(frac=1, random_state=seed)
    result = decide(frame, *counts)
    assert {axis.axis: int(axis.d_star) for axis in reports(result) if axis.d_star} == stars
    assert {axis.axis for axis in reports(result) if axis.measurable} == measurable
    assert result.verdict == ("go" if measurable else "stop")


@pytest.fixture
def example(tmp_path):
    shutil.copytree(
        Path(sapkit.example("stop-contract")).parent,
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("*.json"),
    )
    return tmp_path


def test_the_example_stops_with_its_signal_published(example):
    content = json.loads(sapkit.analyze(example).to_json())
    assert (content["verdict"], content["simulated"]) == ("stop", True)
    assert content["reason"].startswith("0 of 8 axes are measurable")
    assert [axis["outcome"] for axis in content["axes"]] == ["no_drop"] * 3 + ["no_candidate"] * 5
    assert all(axis["replicated"] and axis["p_adjusted"] < 0.05 for axis in content["axes"][:3])


def test_the_examples_rows_come_from_its_generator(example):
    committed = (example / "cells.csv").read_text()
    runpy.run_path(str(example / "simulate.py"))
    assert (example / "cells.csv").read_text() == committed


def test_lowering_the_threshold_leaves_the_recorded_verdict(example, capsys):
    file = str(example / "plan.yaml")
    assert main(["freeze", file]) == main(["decide", file]) == 0
    capsys.readouterr()
    assert main(["analyze", file, "--json", "--set", "contract.min_difficulty_drop=0.04"]) == 0
    content = json.loads(capsys.readouterr().out)
    assert (content["verdict"], content["post_hoc_verdict"], content["registered"]) == ("stop", "go", False)
