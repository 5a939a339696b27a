"""A leaderboard over a second factor, and over benchmarks that weigh equally."""

import boards
import numpy as np
import pandas as pd
import pytest
from boards import MEAN, RATE
from scipy import stats

import sapkit

BY_BENCHMARK = {"columns": {"benchmark": "suite"}}


def in_benchmarks(runs):
    return runs.assign(suite=np.where(runs["task"] < "t006", "small", "large"))


def in_levels(runs):
    """One run at the first level, and the others at the second."""
    return runs.assign(prompt=np.where(runs["seed"] == 0, "short", "long"))


@pytest.mark.parametrize("endpoint", [RATE, MEAN | {"test": "t"}], ids=["rate", "mean"])
@pytest.mark.parametrize(
    ("columns", "split"), [({"benchmark": "suite"}, in_benchmarks), ({"factor": "prompt"}, in_levels)]
)
def test_parts_weigh_equally_and_pairs_are_tested_as_findings_are(endpoint, columns, split):
    runs = split(boards.simulated(0, arms=3, repeats=3, binary=endpoint is RATE))
    plan, (column,) = boards.plan(endpoint, columns=columns), columns.values()
    parts = runs.groupby(["arm", column])["y"].mean()
    assert sapkit.to_part_scores(plan, runs).set_index(["arm", "part"])["score"].to_dict() == pytest.approx(
        parts.to_dict()
    )
    assert boards.ranks(plan, runs)["score"].to_dict() == pytest.approx(parts.groupby("arm").mean().to_dict())
    pairs = sapkit.compare_pairs(plan, runs)
    assert pairs["p"].tolist() == pytest.approx(
        boards.as_findings(endpoint, runs, pairs, columns=columns)["p"].tolist()
    )


def test_a_score_over_two_benchmarks_has_welchs_interval():
    runs = in_benchmarks(boards.simulated(0, arms=2))
    large, small = (values / 2 for _, values in runs.query("arm == 'm0'").groupby("suite")["y"])
    wanted = stats.ttest_ind(small, -large, equal_var=False).confidence_interval()
    found = boards.ranks(boards.plan(**BY_BENCHMARK), runs).loc["m0", ["ci_low", "ci_high"]]
    assert found.tolist() == pytest.approx(list(wanted))


def test_skipping_a_small_benchmark_is_no_small_gap():
    runs = in_benchmarks(boards.simulated(0, arms=3, tasks=200)).query("arm != 'm2' or suite == 'large'")
    ranks = boards.ranks(boards.plan(**BY_BENCHMARK), runs)
    assert ranks[["ranked", "tasks_counted"]].to_numpy().tolist() == [[True, 200], [True, 200], [False, 200]]


def test_a_listed_task_that_nobody_ran_has_no_benchmark():
    with pytest.raises(sapkit.InputError, match="no arm ran 'unrun'"):
        sapkit.analyze(boards.plan(tasks=["t000", "unrun"], **BY_BENCHMARK), in_benchmarks(boards.simulated(0)))


def test_unlike_benchmarks_need_more_tasks():
    plan = boards.plan(board={"gaps": 1, "sd": 5, "arms": [*"abc"]})
    uneven = plan | BY_BENCHMARK | {"benchmarks": {"small": 10, "large": 90}}
    plain, weighted = (sapkit.size_leaderboard(each, sapkit.to_gaps(each))["tasks"].item() for each in (plan, uneven))
    assert weighted / plain == pytest.approx((1 / 10 + 1 / 90) / 4 * 100, rel=0.01)


def test_repeats_are_those_of_one_level():
    runs = pd.concat(boards.runs({"a": np.full((4, 2), y), "b": np.ones((4, 2))}).assign(prompt=y) for y in (0, 1))
    arm = boards.ranks(boards.plan(RATE, columns={"factor": "prompt"}), runs).loc["a"]
    assert (arm["pass_at"], arm["pass_all"]) == ((0.5, 0.5), (0.5, 0.5))
