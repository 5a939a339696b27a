"""A draft asks the question that the file asks."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from sapkit.cli import main
from sapkit.plan.directions import suggests_lower


def design(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def noise(frame, seed=0):
    return np.random.default_rng(seed).random(len(frame)).round(4)


@pytest.fixture
def drafted(write, draft):
    return lambda frame, *flags: draft(write("r.csv", frame.to_csv(index=False)), *flags)


def test_no_constant_or_setting_is_an_endpoint(drafted):
    frame = design(model="ab", question=range(12))
    frame = frame.assign(success=True, max_tokens=512 + frame.index, difficulty=frame["question"] % 3)
    frame = frame.assign(width=frame["model"].map({"a": 8, "b": 16}), timeout=60, faithfulness=noise(frame))
    assert list(drafted(frame).plan.endpoints) == ["faithfulness"]


def test_a_second_factor_is_said_to_be_averaged(drafted):
    frame = design(agent_id=["a", "b"], scenario=["shell", "mcp"], task_id=range(8), again=range(2))
    frame = frame.drop(columns="again").assign(run_id="r" + frame.index.astype(str), success=noise(frame) < 0.5)
    found = drafted(frame)
    assert found.plan.compared_arms == ("mcp", "shell")
    assert "'agent_id' ('a', 'b') are averaged" in found.said and "--arm agent_id" in found.said
    assert "'scenario' ('shell', 'mcp') are averaged" in drafted(frame, "--arm", "agent_id").said


@pytest.mark.parametrize(("name", "levels"), [("use_rag", [False, True]), ("memory", ["none", "long"])])
def test_the_factor_with_a_control_is_the_arm_and_the_other_is_a_second_factor(name, levels, drafted):
    frame = design(model="ab", **{name: levels}, task=range(8), seed=range(2))
    found = drafted(frame.assign(correct=noise(frame) < 0.5, choice=np.where(noise(frame, 1) < 0.5, "A", "B")))
    assert found.plan.columns.arm == name and found.findings[0]["comparator"] == str(levels[0])
    assert (found.plan.columns.factor, found.plan.levels, found.findings[0]["units"]) == ("model", ("a", "b"), 8)


def test_two_further_factors_make_pockets(drafted):
    frame = design(model="ab", lr=[1, 2], memory=["none", "long"], task=range(8), seed=range(2))
    found = drafted(frame.assign(correct=noise(frame) < 0.5))
    assert [each["units"] for each in found.findings] == [8] * 4


@pytest.mark.parametrize(("key", "name"), [("cluster", "repo"), ("benchmark", "suite")])
def test_clusters_and_benchmarks_are_suggested_and_can_be_named(key, name, drafted):
    frame = design(arm=["base", "new"], task=range(24))
    frame = frame.assign(f1=noise(frame), **{name: "g" + (frame["task"] % 8).astype(str)})
    assert f"--{key} {name}" in drafted(frame).said
    assert drafted(frame, f"--{key}", name).findings[0]["groups"] == 8


def test_few_tasks_with_repeats_suggest_the_run_as_the_unit(drafted):
    frame = design(arm=["base", "new"], task=range(3), seed=range(5))
    assert "unit: run" in drafted(frame.assign(f1=noise(frame))).said


def test_a_baseline_is_compared_with_each_setting_of_the_method(drafted):
    frame = pd.concat(
        [design(method=["base"], lr=[None], seed=range(6)), design(method=["ours"], lr=[1, 2], seed=range(6))]
    )
    assert [each["pairs"] for each in drafted(frame.assign(f1=noise(frame))).findings] == [6, 6]


def test_a_factor_in_the_files_names(write, draft):
    frame = design(method=["direct", "cot"], task=range(6))
    files = [write(f"{model}.csv", frame.assign(f1=noise(frame)).to_csv(index=False)) for model in ("small", "large")]
    assert "'file' ('small', 'large') are averaged" in draft(*files).said
    assert draft(*files, "--arm", "file").plan.compared_arms == ("large", "small")


def test_the_real_duplicate_is_named(drafted):
    frame = design(agent="ab", strategy=["none", "always"], task_id=range(4), repeat_index=range(2))
    frame = frame.assign(passed=noise(frame) < 0.5)
    found = drafted(pd.concat([frame, frame[3:4]]))
    assert "r.csv, row 5 and r.csv, row 34" in found.said and found.plan.duplicates == "first"


def test_of_a_learning_curve_the_last_row_counts(drafted):
    frame = design(algo="ab", seed=range(5), step=[100, 200])
    found = drafted(frame.assign(reward=frame["step"] + noise(frame)))
    assert all(arm["mean"] > 200 for arm in found.arms)


def test_coarse_scores_get_a_test_of_the_mean(drafted):
    frame = design(arm=["old", "new"], task=range(26))
    scores = np.full(52, 0.5)
    scores[[0, 1, 2]], scores[[40, 41]] = 1, 0
    found = drafted(frame.assign(score=scores))
    (finding,) = found.findings
    assert finding["estimate"] == pytest.approx(-2.5 / 26) and finding["ci_low"] < finding["ci_high"]
    assert drafted(frame.assign(score=noise(frame))).plan.endpoints["score"].test is None


def test_cost_is_over_all_runs_unless_failures_have_none(drafted):
    frame = design(arm="ab", task=range(20))
    frame = frame.assign(success=noise(frame) < 0.6, cost=noise(frame, 1))
    assert drafted(frame).plan.endpoints["cost"].given is None
    assert drafted(frame.assign(cost=frame["cost"].where(frame["success"]))).plan.endpoints["cost"].given == "success"


@pytest.mark.parametrize(
    ("name", "better"),
    [
        *(
            (name, "lower")
            for name in ("ppl", "nll", "fid", "ttft_ms", "toxicity", "toxicity_score", "time_to_success")
        ),
        *((name, "higher") for name in ("tokens_per_second", "token_accuracy")),
    ],
)
def test_the_direction_is_written_wherever_the_plan_would_ask(name, better, drafted):
    frame = design(arm="ab", task=range(6))
    endpoint = drafted(frame.assign(**{name: noise(frame)})).plan.endpoints[name]
    assert suggests_lower(name) and endpoint.better == better and "better" in endpoint.model_fields_set


@pytest.mark.parametrize(
    ("arms", "flags", "comparator"),
    [
        (["bert-base-new", "bert-base-old"], [], "bert-base-old"),
        (["no_sync", "no_adv", "full"], [], "full"),
        (["m + tools", "m"], [], "m"),
        (["baseline", "x"], ["--comparator", "x"], "x"),
    ],
)
def test_the_comparator(arms, flags, comparator, drafted):
    frame = design(arm=arms, task=range(3))
    assert drafted(frame.assign(f1=noise(frame)), *flags).findings[0]["comparator"] == comparator


def test_derived_columns_of_a_wide_table_are_no_arms(drafted):
    frame = pd.DataFrame({"dataset": list("pqrs"), "n": [90, 40, 70, 55], "svm": [0.1, 0.5, 0.3, 0.8], "knn": 0.4})
    assert drafted(frame.assign(Average=(frame["svm"] + 0.4) / 2)).plan.compared_arms == ("knn", "svm")


def test_headers_that_name_arm_and_seed(drafted):
    columns = [f"{arm} run {seed}" for arm in ("old", "new") for seed in (1, 2)]
    frame = pd.DataFrame(np.arange(12.5, 24).reshape(3, 4), columns=columns).assign(task=list("pqr"))
    assert drafted(frame).findings[0]["pairs"] == 6


def test_a_slip_in_an_arms_name_is_no_arm(write, capsys):
    path = write("r.csv", "arm,task,f1,day\nnew,p,2,1.3.2026\nnew,q,3,1.3.2026\nNEW,r,4,2.3.2026\nold,p,5,2.3.2026\n")
    assert main(["import", str(path)]) == 0 and main(["init", "--from", str(path)]) == 2
    assert "row 4: the arms 'new', 'NEW' differ only in case" in capsys.readouterr().err


@pytest.mark.parametrize("seed", ["training_seed", "cvFold", "random_state"])
def test_a_seed_under_a_longer_name_and_what_follows_from_it_are_no_factors(seed, drafted):
    frame = design(variant=["base", "new"], dataset="ab", **{seed: range(6)})
    frame = frame.assign(dice=noise(frame), epochs_completed=20 + frame.index % 7, init="w" + frame[seed].astype(str))
    found = drafted(frame)
    assert found.plan.columns.seed == seed and "pooled" not in found.said


def test_a_factor_that_some_arm_lacks_is_not_taken_for_a_learning_curve(drafted):
    frame = design(model=["base", "gcn", "gat"], edges=["kept", "halved", "rewired"], seed=range(5))
    frame = frame[(frame["model"] != "base") | (frame["edges"] == "kept")]
    found = drafted(frame.assign(accuracy=noise(frame), best_epoch=frame.index))
    assert found.plan.duplicates is None and list(found.plan.pockets) == ["edges kept"]
    assert [each["pairs"] for each in found.findings] == [5, 5]
    assert "both its arms in 'edges halved', 'edges rewired'" in found.said


@pytest.mark.parametrize("change", ["order", "remarks", "offset"])
def test_an_arms_sheet_may_be_laid_out_a_little_differently(change, draft, tmp_path):
    old = pd.DataFrame({"question": list("pqrs"), "f1": [0.1, 0.2, 0.3, 0.4]})
    new = old.assign(f1=old["f1"] + 0.5)
    new = {"order": new[["f1", "question"]], "remarks": new.assign(Remarks="checked"), "offset": new}[change]
    with pd.ExcelWriter(tmp_path / "r.xlsx") as book:
        old.to_excel(book, sheet_name="old", index=False)
        new.to_excel(book, sheet_name="new", index=False, startcol=int(change == "offset"))
    (finding,) = draft(tmp_path / "r.xlsx").findings
    assert (finding["units"], finding["estimate"]) == (4, pytest.approx(0.5))
