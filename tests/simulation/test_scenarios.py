"""Each key of a scenario means what the plan reference says."""

import numpy as np
import pytest
from scipy import stats
from studies import RELIABILITY, agent_plan, plan
from worlds import AGENTS, draw

from sapkit.simulation.rows import study_rows

PLAIN = {"reliability": {"baseline": 0.7}, "cost": {"baseline": 100, "sd": 10}}
LARGE = {"tasks": 200, "seeds": 100}


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_means_and_spreads(unit):
    outcomes = AGENTS | {"cost": AGENTS["cost"] | {"outliers": 0, "effect_sd": 0.2}}
    drawn = draw(agent_plan(unit=unit), 4, endpoints=outcomes, tasks=400, seeds=400)
    new, old = (drawn.raw[arm]["reliability"].mean(axis=2) for arm in ("new", "old"))
    assert (old.mean(), new.mean(), old.std(), (new - old).std()) == pytest.approx((0.8, 0.83, 0.15, 0.1), abs=0.012)
    new, old = (np.log(drawn.raw[arm]["cost"]) for arm in ("new", "old"))
    found = np.exp((new - old).mean()), old.std(axis=2).mean(), old.mean(axis=2).std(), (new - old).mean(axis=2).std()
    assert found == pytest.approx((0.9, 0.3, 0.5, 0.2), abs=0.03)


def test_broken_tasks_are_part_of_the_mean_effect():
    outcomes = {"reliability": {"baseline": 0.7, "broken_tasks": 0.1}}
    drawn = draw(plan({"reliability": RELIABILITY}), 200, endpoints=outcomes, tasks=50, seeds=30)
    rates = drawn.raw["new"]["reliability"].mean(axis=2)
    assert (rates.mean(), (rates == 0).mean()) == pytest.approx((0.7, 0.1), abs=0.01)


def test_an_arm_can_fail_exactly_its_dearest_runs_at_its_stated_rate():
    raw = draw(agent_plan(), endpoints=PLAIN, dear_failures={"new": 1}, **LARGE).raw
    solved, cost = raw["new"]["reliability"] == 1, raw["new"]["cost"]
    assert solved.mean() == pytest.approx(0.7, abs=0.01)
    assert cost[solved].max() <= cost[~solved].min()
    assert abs(np.corrcoef(*(values.ravel() for values in raw["old"].values()))[0, 1]) < 0.03


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_hard_tasks_can_be_dear(unit):
    outcomes = {name: outcome | {"effect_sd": 0} for name, outcome in AGENTS.items()}
    means = draw(agent_plan(unit=unit), endpoints=outcomes, dear_hard_tasks=0.6, tasks=3000, seeds=1).task_means["old"]
    link = np.corrcoef(stats.norm.ppf(means["reliability"].ravel()), means["cost"].ravel())[0, 1]
    assert link == pytest.approx(-0.6, abs=0.04)


def test_the_worst_values_can_be_blank():
    cost = draw(agent_plan(), endpoints=PLAIN, blank_worst={"new": 0.2}, **LARGE).raw["new"]["cost"]
    assert np.isnan(cost).mean() == pytest.approx(0.2, abs=0.01)
    assert np.nanmax(cost) == pytest.approx(stats.norm.ppf(0.8, 100, 10), abs=0.05)


def test_crashes_can_write_no_row():
    drawn = draw(agent_plan(), endpoints=PLAIN, crashes=0.2, unlogged={"new": 0.5}, **LARGE)
    rows = study_rows(agent_plan(), drawn, 0).groupby("arm").success
    assert (rows.size() / 20_000).to_dict() == pytest.approx({"new": 0.9, "old": 1}, abs=0.01)
    assert (rows.count() / 20_000).to_dict() == pytest.approx({"new": 0.8, "old": 0.8}, abs=0.01)


def test_failures_can_be_run_again_or_logged_as_crashes():
    drawn = draw(agent_plan(), endpoints=PLAIN, rerun_failures={"new": 0.5}, lost_failures={"old": 0.5}, **LARGE)
    assert drawn.raw["new"]["reliability"].mean() == pytest.approx(0.7 + 0.3 * 0.5 * 0.7, abs=0.01)
    assert np.nanmean(drawn.raw["old"]["reliability"]) == pytest.approx(0.7 / 0.85, abs=0.01)
    rows = study_rows(agent_plan(), drawn, 0)
    assert (rows.arm == "new").sum() / 20_000 == pytest.approx(1.15, abs=0.01)


@pytest.mark.parametrize("keys", [{"dear_failures": {"new": 1}}, {"blank_worst": {"new": 0.1}}, {"unlogged": {"x": 1}}])
def test_a_loss_that_cannot_apply_is_refused_by_its_key(keys):
    scenario = {"endpoints": {"reliability": {"baseline": 0.7}}} | keys
    with pytest.raises(ValueError, match=r"needs a continuous endpoint|compared arm"):
        plan({"reliability": RELIABILITY}, power={"scenarios": {"s": scenario}})
