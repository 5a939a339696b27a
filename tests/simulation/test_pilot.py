import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import RELIABILITY, agent_cells, agent_plan, plan, seeds
from worlds import AGENTS

import sapkit
from sapkit.analyses.forecast import words
from sapkit.plan.power import PESSIMISTIC, PILOT
from sapkit.simulation.assumptions import scenarios_of
from sapkit.simulation.scenarios import simulated_runs, world_of


@pytest.fixture
def pilot(tmp_path):
    """Save runs, and give the `power` block that names them."""

    def saved(runs, **power):
        runs.to_csv(tmp_path / "pilot.csv", index=False)
        return {"pilot": [str(tmp_path / "pilot.csv")], "studies": 100} | power

    return saved


def one_run_a_task(both, wins, losses, neither):
    outcomes = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [both, wins, losses, neither], axis=0)
    return pd.DataFrame(outcomes, columns=["new", "old"]).reset_index(names="task").melt("task", None, "arm", "success")


def test_a_pilot_recovers_its_scenario_and_the_pessimist_expects_less(pilot):
    outcomes = AGENTS | {"cost": AGENTS["cost"] | {"outliers": 0}}
    scenario = {"endpoints": outcomes, "tasks": 600, "seeds": 8, "crashes": 0.05}
    fitted = scenarios_of(agent_plan(power=pilot(simulated_runs(agent_plan(power={"scenarios": {"true": scenario}})))))
    rate, cost = fitted[PILOT].endpoints.values()
    assert (rate.baseline, rate.effect["new"], rate.task_sd) == pytest.approx((0.8, 0.03, 0.15), abs=0.025)
    found = cost.effect["new"], cost.sd, cost.task_sd, fitted[PILOT].crashes["old"]
    assert found == pytest.approx((-0.1, 0.3, 0.5, 0.05), abs=0.04)
    worse_rate, worse_cost = fitted[PESSIMISTIC].endpoints.values()
    assert worse_rate.effect["new"] < rate.effect["new"]
    assert (worse_cost.effect["new"] > cost.effect["new"], worse_cost.sd > cost.sd) == (True, True)
    assert fitted[PILOT].confounded is None


def test_with_one_run_a_task_the_pessimist_takes_the_lower_limit_of_the_differences(pilot):
    fitted = scenarios_of(plan({"ok": RELIABILITY}, tasks=1500, power=pilot(one_run_a_task(31, 6, 4, 19))))
    limit = stats.ttest_1samp([1] * 6 + [-1] * 4 + [0] * 50, 0, alternative="greater").confidence_interval(0.8).low
    assert fitted[PESSIMISTIC].endpoints["ok"].effect["new"] == pytest.approx(limit)
    assert limit == pytest.approx(-0.012, abs=0.001)


@pytest.mark.parametrize("counts", [(310, 50, 50, 190), (160, 140, 140, 160), (500, 20, 20, 60)])
def test_studies_fitted_to_single_runs_disagree_as_often_as_the_pilot_did(counts, pilot):
    registered = plan({"ok": RELIABILITY}, tasks=2000, power=pilot(one_run_a_task(*counts)))
    raw = world_of(registered, scenarios_of(registered)[PILOT]).draw(np.random.default_rng(0), 20).raw
    assert (raw["new"]["ok"] != raw["old"]["ok"]).mean() == pytest.approx(2 * counts[1] / 600, abs=0.01)


@pytest.mark.parametrize(
    ("tasks", "repeats", "planned_seeds", "designs", "said"),
    [(20, 1, 1, 4, "one run a task"), (20, 1, 5, 1, "rest on a guess"), (1, 20, 1, 1, "one task")],
)
def test_a_pilot_that_cannot_tell_tasks_from_seeds_says_so_and_advises_on_neither(
    tasks, repeats, planned_seeds, designs, said, pilot
):
    registered = agent_plan(power=pilot(agent_cells(tasks=tasks, repeats=repeats), tasks=12, seeds=planned_seeds))
    assert said in str(words.confounding(sapkit.to_assumptions(registered)))
    tried = sapkit.compare_designs(registered)
    assert (len(tried), tried.seeds.nunique(), tried.doubles.count()) == (designs, 1, 0)
    assert "wice" not in str(words.advice(registered, tried))


def test_a_pilot_prices_designs_in_money_that_no_finding_reads(pilot):
    runs = agent_cells().assign(cost_usd=lambda runs: 0.25 + runs.seed / 1000)
    endpoints = {"ok": RELIABILITY, "spend": {"column": "cost_usd", "better": "lower"}}
    registered = plan(endpoints, family={"endpoints": ["ok"]}, power=pilot(runs))
    assert "(120 runs, about $30)" in str(words.advice(registered, sapkit.compare_designs(registered)))


def test_a_pessimist_about_equivalence_moves_away_from_zero_and_blanks_are_crashes(pilot):
    runs = seeds([5.4, 4.9, 6.1, 5.8, None], [5, 5.1, 5.2, 4.7, 5])
    fitted = scenarios_of(plan(family={"equivalence": {"score": 1}}, power=pilot(runs)))
    assert fitted[PESSIMISTIC].endpoints["score"].effect["new"] > fitted[PILOT].endpoints["score"].effect["new"] > 0
    assert (fitted[PILOT].crashes, fitted[PILOT].confounded) == ({"new": 0.2, "old": 0}, None)
