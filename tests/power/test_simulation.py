import json

import numpy as np
import pytest
from scipy import stats
from studies import CASES, COST, RELIABILITY, VETO, agent_plan, plan, seeds

import sapkit
from sapkit.decision.verdict import Ground
from sapkit.cli import main
from sapkit.plan.power import PESSIMISTIC, PILOT, Scenario
from sapkit.simulation.rows import study_rows
from sapkit.simulation.scenarios import scenarios_of, simulate_plan, simulated_cells, world_of
from sapkit.simulation.trials import decide_studies, run_trials


def world(own, **scenario):
    return world_of(own, Scenario.model_validate(scenario))


def near(chance, value, slack=0.0):
    return abs(chance.value - value) <= 3.5 * chance.mc_error + slack


AGENTS = {
    "reliability": {"baseline": 0.8, "effect": 0.03, "task_sd": 0.15, "effect_sd": 0.1},
    "cost": {"baseline": 1000, "effect": -0.1, "relative": True, "sd": 0.3, "task_sd": 0.5, "outliers": 0.05},
}


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_simulated_studies_written_as_cells_get_the_same_verdicts(unit, tmp_path):
    own = plan(
        {
            "reliability": RELIABILITY | {"within": {"cost": 2500}},
            "cost": {"sum": ["a", "b"], "subtract": ["c"], "better": "lower", "given": "reliability"},
        },
        unit=unit,
        tasks=14,
        repetitions={"confirmatory": 3},
        pockets={"core": {"where": {"kind": "core"}, "tasks": 10, "seeds": 6}},
        family={"pockets": ["core", "all"]},
        inclusion={"status": "complete"},
        rules={"non_inferiority": {"endpoint": "reliability", "margin": -0.2 if unit == "task" else -0.08}},
    )
    simulated = world(own, endpoints=AGENTS, crashes={"new": 0.04, "old": 0.01}, lost_failures={"new": 0.1})
    studies = simulated.draw(np.random.default_rng(0), 40)
    decision = decide_studies(simulated, studies, {})
    verdicts = [Ground(ground).verdict for ground in decision.ground()]
    assert len(set(verdicts)) >= 3
    for index, verdict in enumerate(verdicts):
        study_rows(own, studies, index).to_csv(tmp_path / "cells.csv", index=False)
        results = sapkit.analyze(own, tmp_path / "cells.csv")
        assert results.verdict == verdict
        assert results.to_frame().p_adjusted.to_numpy(float) == pytest.approx(
            decision.standing.p_adjusted[index], nan_ok=True
        )


def test_the_result_does_not_depend_on_the_workers():
    simulated = world(agent_plan(rules=VETO), endpoints=AGENTS, tasks=12, seeds=20)
    heard = []
    alone = run_trials(simulated, 2_000, 3, workers=1, progress=heard.append)
    assert alone == run_trials(simulated, 2_000, 3, workers=3)
    assert (sum(heard), len(heard) > 1) == (2_000, True)


def test_a_one_metric_plan_has_the_power_of_its_t_test():
    outcome = {"baseline": 80, "effect": 1, "sd": 2, "correlation": 0.5}
    trials = run_trials(
        world(plan({"score": {"test": "t"}}), endpoints={"score": outcome}, seeds=20), 20_000, 0, coverage=True
    )
    critical, shift = stats.t.isf(0.025, 19), 0.5 * np.sqrt(20)
    assert near(trials.success, stats.nct.sf(critical, 19, shift))
    assert near(trials.findings[0].coverage, 0.95)


def test_cost_seen_only_on_joint_successes_cuts_the_power_of_ten_pairs():
    """With both arms at 80%, the 0.613 of ten full pairs falls to about 0.20."""
    outcomes = {"reliability": {"baseline": 0.8}, "cost": {"baseline": 50, "effect": -1, "sd": 0.5**0.5}}
    own = agent_plan(rules={"attrition": 1})
    cost = run_trials(world(own, endpoints=outcomes, seeds=10), 20_000, 0).findings[1]
    assert near(cost.power, 0.20, slack=0.01)
    assert cost.mean_units == pytest.approx(6.4, abs=0.05)


def test_equal_arms_need_about_a_thousand_pairs_to_clear_five_points():
    simulated = world(
        plan({"reliability": RELIABILITY}, rules=VETO), endpoints={"reliability": {"baseline": 0.8}}, seeds=1000
    )
    assert near(
        run_trials(simulated, 3_000, 0).findings[0].non_inferior, stats.norm.cdf(0.05 / np.sqrt(0.32 / 1000) - 1.96)
    )


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_a_scenario_means_what_it_says(unit):
    outcomes = AGENTS | {"cost": AGENTS["cost"] | {"outliers": 0, "effect_sd": 0.2}}
    drawn = world(agent_plan(unit=unit), endpoints=outcomes, tasks=400, seeds=400).draw(np.random.default_rng(0), 4)
    new, old = (drawn.raw[arm]["reliability"].mean(axis=2) for arm in ("new", "old"))
    assert (old.mean(), new.mean(), old.std(), (new - old).std()) == pytest.approx((0.8, 0.83, 0.15, 0.1), abs=0.012)
    new, old = (np.log(drawn.raw[arm]["cost"]) for arm in ("new", "old"))
    found = np.exp((new - old).mean()), old.std(axis=2).mean(), old.mean(axis=2).std(), (new - old).mean(axis=2).std()
    assert found == pytest.approx((0.9, 0.3, 0.5, 0.2), abs=0.03)


@pytest.mark.parametrize("scale", ["difference", "ratio"])
@pytest.mark.parametrize("within", [{}, {"cost": 1500}])
def test_the_true_values_are_what_a_huge_study_finds(scale, within):
    endpoints = {"reliability": RELIABILITY | {"within": within}, "cost": COST | {"scale": scale}}
    own = plan(endpoints, power={"scenarios": {"s": {"endpoints": AGENTS, "tasks": 8000, "seeds": 4}}})
    truths = [
        found.truth
        for found in run_trials(world(own, endpoints=AGENTS, tasks=40, seeds=4), 100, 0, coverage=True).findings
    ]
    for truth, found in zip(truths, sapkit.analyze(own, simulated_cells(own)).findings, strict=True):
        assert truth == pytest.approx(found.estimate, abs=found.ci_high - found.ci_low)


def test_broken_tasks_are_part_of_the_mean_effect():
    outcome = {"baseline": 0.7, "broken_tasks": 0.1}
    drawn = world(plan({"reliability": RELIABILITY}), endpoints={"reliability": outcome}, tasks=50, seeds=30).draw(
        np.random.default_rng(0), 200
    )
    rates = drawn.raw["new"]["reliability"].mean(axis=2)
    assert (rates.mean(), (rates == 0).mean()) == pytest.approx((0.7, 0.1), abs=0.01)


def test_a_pilot_recovers_its_scenario_and_the_pessimist_expects_less(tmp_path):
    outcomes = AGENTS | {"cost": AGENTS["cost"] | {"outliers": 0}}
    scenario = {"endpoints": outcomes, "tasks": 600, "seeds": 8, "crashes": 0.05}
    simulated_cells(agent_plan(power={"scenarios": {"true": scenario}})).to_csv(tmp_path / "pilot.csv", index=False)
    fitted = scenarios_of(agent_plan(power={"pilot": [str(tmp_path / "pilot.csv")]}))
    rate, cost = fitted[PILOT].endpoints.values()
    assert (rate.baseline, rate.effect["new"], rate.task_sd) == pytest.approx((0.8, 0.03, 0.15), abs=0.025)
    assert (cost.effect["new"], cost.sd, cost.task_sd, fitted[PILOT].crashes["old"]) == pytest.approx(
        (-0.1, 0.3, 0.5, 0.05), abs=0.025
    )
    worse_rate, worse_cost = fitted[PESSIMISTIC].endpoints.values()
    assert worse_rate.effect["new"] < rate.effect["new"]
    assert (worse_cost.effect["new"] > cost.effect["new"], worse_cost.sd > cost.sd) == (True, True)


def test_the_grid_prices_designs_and_finds_the_cheapest_and_the_detectable_effect():
    outcome = {"baseline": 5000, "effect": -500, "sd": 500 * 2**0.5}
    power = {
        "scenarios": {"hoped": {"endpoints": {"cost": outcome}}},
        "seeds": 20,
        "grid": {"seeds": [20, 30, 40, 80]},
        "studies": 40_000,
    }
    search = simulate_plan(plan({"cost": COST | {"given": None, "test": "t"}}, power=power)).search
    assert (search.cheapest.seeds, search.cheapest.runs) == (40, 80)  # d = 0.5 takes 34 pairs
    assert search.cheapest.tokens == pytest.approx(80 * 4750, rel=0.01)
    assert search.detectable[0].effect == pytest.approx(-660.44, rel=0.03)


def test_tasks_buy_more_than_seeds_when_the_effect_varies_by_task():
    outcome = {"baseline": 0, "effect": 0.6, "sd": 0.5, "task_sd": 1, "effect_sd": 1}
    power = {"scenarios": {"hoped": {"endpoints": {"score": outcome}}}, "tasks": 12, "seeds": 4, "studies": 5000}
    search = simulate_plan(plan(power=power)).search
    assert search.more_tasks.success.value > search.more_seeds.success.value + 0.2


def test_the_command_always_adds_no_effect(capsys):
    folder = CASES / "paired/documentation-supported"
    command = ["simulate", str(folder / "plan.yaml"), "--pilot", str(folder / "cells.csv"), "--studies", "200"]
    assert main([*command, "--json", "--no-grid"]) == 0
    scenarios = json.loads(capsys.readouterr().out)["scenarios"]
    assert [own["name"] for own in scenarios] == ["pilot fit", "pilot, pessimistic", "no effect"]
    assert all(sum(v["value"] for v in own["verdicts"].values()) == pytest.approx(1) for own in scenarios)
    assert main(command[:2]) == 2
    assert "--pilot" in capsys.readouterr().err


def test_a_pessimist_about_equivalence_moves_away_from_zero_and_blanks_are_crashes(tmp_path):
    seeds([5.4, 4.9, 6.1, 5.8, None], [5, 5.1, 5.2, 4.7, 5]).to_csv(tmp_path / "pilot.csv", index=False)
    fitted = scenarios_of(plan(family={"equivalence": {"score": 1}}, power={"pilot": [str(tmp_path / "pilot.csv")]}))
    assert fitted[PESSIMISTIC].endpoints["score"].effect["new"] > fitted[PILOT].endpoints["score"].effect["new"] > 0
    assert fitted[PILOT].crashes == {"new": 0.2, "old": 0}
