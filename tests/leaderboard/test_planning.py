"""A leaderboard before its runs: what the plan refuses, what `check` says, and the forecast."""

import boards
import numpy as np
import pytest
import yaml
from boards import MEAN, RATE
from scipy import stats

import sapkit
from sapkit.cli import main

COST = {"endpoints": {"usd": {"better": "lower"}, "quality": {}}}


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (boards.plan(board={"endpoint": "z"}), "leaderboard.endpoint.*no endpoint 'z'"),
        (boards.plan(board={"cost": "quality"}, **COST), "better: lower"),
        (boards.plan(board={"arms": ["a"]}), "two or more"),
        (boards.plan(board={"arms": ["a", "b"]}, arms={"b": {"retired": True}}), "'b' is retired"),
        (boards.plan(RATE, {"gaps": 5}), "0.05 is five points"),
        (boards.plan({"scale": "ratio"}, {"gaps": 0.1}), "factor above 1"),
        (boards.plan(unit="pair"), "unit: pair"),
        (boards.plan(unit="run"), "unit: run"),
        (boards.plan(columns={"task": []}), "columns.task"),
    ],
)
def test_refused_plans(plan, words):
    with pytest.raises(sapkit.InputError, match=words):
        sapkit.analyze(plan)


def test_a_listed_arm_must_be_there_and_a_slip_is_no_new_arm():
    runs = boards.simulated(0)
    with pytest.raises(sapkit.InputError, match="no row has the arm 'm7'"):
        sapkit.analyze(boards.plan(board={"arms": ["m0", "m7"]}), runs)
    runs.loc[0, "arm"] = "M0"
    with pytest.raises(sapkit.InputError, match="differ only in case"):
        sapkit.analyze(boards.plan(), runs)


@pytest.mark.parametrize(("tasks", "status"), [(10, 1), (11, 0)])
def test_check_names_a_leaderboard_that_can_separate_nothing(tmp_path, capsys, tasks, status):
    """Ten arms make 45 pairs, and 2 / 2^11 is the first p under 0.05 / 45."""
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(boards.plan(RATE, {"arms": [*"abcdefghij"]}, tasks=tasks)))
    assert main(["check", str(tmp_path / "plan.yaml")]) == status
    assert ("That takes 11 tasks" in capsys.readouterr().out) == bool(status)


@pytest.mark.parametrize(("arms", "gap"), [(2, 0.1), (5, 0.2), (30, 0.15)])
def test_the_forecast_for_rates_has_its_exact_power(arms, gap):
    plan = boards.plan(RATE, {"arms": [f"m{arm}" for arm in range(arms)], "gaps": gap, "sd": 0.5})
    (size,) = sapkit.size_leaderboard(plan, sapkit.to_gaps(plan)).itertuples()
    differ, split = 0.25 + gap**2, np.arange(size.tasks + 1)
    most_losses = stats.binom.ppf(0.05 / (arms * (arms - 1)), split, 0.5) - 1
    rejected = stats.binom.cdf(most_losses, split, (differ - gap) / 2 / differ)
    assert 0.79 < stats.binom.pmf(split, size.tasks, differ) @ rejected < 0.84


def test_the_forecast_reads_the_spread_of_the_results_and_not_their_gaps():
    runs = boards.simulated(0, tasks=200, step=1)
    spread_out = runs.assign(y=runs["y"] + 10 * runs["arm"].str[1].astype(int))
    near, far = (sapkit.to_gaps(boards.plan(MEAN), each) for each in (runs, spread_out))
    assert near["sd"].tolist() == pytest.approx(far["sd"].tolist())
    assert near["sd"].iloc[0] == pytest.approx(2**0.5, rel=0.1)
    assert (set(near["arms"]), set(near["sd_from"])) == ({5}, {"results"})


@pytest.mark.parametrize(("tasks", "registered"), [(30, True), (29, False)])
def test_a_frozen_leaderboard_is_registered_only_at_its_size(tmp_path, tasks, registered):
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(boards.plan(tasks=tasks)))
    assert main(["freeze", str(tmp_path / "plan.yaml")]) == 0
    assert sapkit.analyze(tmp_path / "plan.yaml", boards.simulated(0, tasks=30)).registered == registered
