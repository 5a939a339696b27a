import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import COST, RELIABILITY, VETO, agent_plan, plan
from worlds import AGENTS, near, world

import sapkit
from sapkit.decision.verdict import Ground
from sapkit.simulation.rows import study_rows
from sapkit.simulation.scenarios import simulated_runs
from sapkit.simulation.trials import run_trials, weigh_studies

LOSSES = {
    "crashes": {"crashes": {"new": 0.04, "old": 0.01}, "lost_failures": {"new": 0.1}},
    "no rows": {"crashes": {"new": 0.04}, "unlogged": {"new": 0.5}, "blank_worst": {"new": 0.03}},
    "re-runs": {"rerun_failures": {"new": 0.3}, "dear_failures": {"new": 0.6}, "dear_hard_tasks": 0.5},
}


@pytest.mark.parametrize("losses", LOSSES)
@pytest.mark.parametrize("unit", ["task", "pair"])
def test_simulated_studies_written_as_rows_get_the_same_verdicts(unit, losses, tmp_path):
    registered = plan(
        {
            "reliability": RELIABILITY | {"within": {"cost": 4000}},
            "cost": {"sum": ["a", "b"], "subtract": ["c"], "better": "lower", "given": "reliability"},
        },
        unit=unit,
        tasks=14,
        repetitions={"confirmatory": 3, "tolerance": 0.2},
        pockets={"core": {"where": {"kind": "core"}, "tasks": 10, "seeds": 6}},
        family={"pockets": ["core", "all"]},
        inclusion={"status": "complete"},
        rules={"non_inferiority": {"endpoint": "reliability", "margin": -0.3 if unit == "task" else -0.12}},
    )
    endpoints = AGENTS | {"cost": AGENTS["cost"] | {"effect": -0.25}}
    simulated = world(registered, endpoints=endpoints, **LOSSES[losses])
    studies = simulated.draw(np.random.default_rng(0), 12)
    decision = weigh_studies(simulated, studies)[1]
    verdicts = [Ground(ground).verdict for ground in decision.ground()]
    assert len(set(verdicts)) > 1
    for index, verdict in enumerate(verdicts):
        study_rows(registered, studies, index).to_csv(tmp_path / "cells.csv", index=False)
        results = sapkit.analyze(registered, tmp_path / "cells.csv")
        assert results.verdict == verdict
        assert (results.scope == "general") == (
            verdict == "supported" and unit == "task" and decision.holds_in_general()[index]
        )
        # The simulation skips the checks of a p above the level, and may approximate one that is far from every level.
        analysed, batched = results.to_frame().p_adjusted.to_numpy(float), decision.standing.p_adjusted[index]
        assert np.fmin(analysed, 0.05) == pytest.approx(np.fmin(batched, 0.05), abs=2e-3)
        assert (analysed <= 0.05).tolist() == (batched <= 0.05).tolist()


def test_the_result_does_not_depend_on_the_workers():
    simulated = world(agent_plan(rules=VETO), endpoints=AGENTS, tasks=12, seeds=20)
    alone, shared = (run_trials(simulated, 1_500, 3, workers=workers) for workers in (1, 3))
    pd.testing.assert_frame_equal(alone.studies, shared.studies)
    pd.testing.assert_frame_equal(alone.findings, shared.findings)


def test_a_one_metric_plan_has_the_power_of_its_t_test():
    outcome = {"baseline": 80, "effect": 1, "sd": 2, "correlation": 0.5}
    simulated = world(plan({"score": {"test": "t"}}), endpoints={"score": outcome}, seeds=20)
    trials = run_trials(simulated, 20_000, 0, coverage=True)
    assert near(trials.success, stats.nct.sf(stats.t.isf(0.025, 19), 19, 0.5 * np.sqrt(20)), 20_000)
    assert near(trials.findings.coverage[0], 0.95, 20_000)


def test_cost_seen_only_on_joint_successes_cuts_the_power_of_ten_pairs():
    """With both arms at 80%, the 0.613 of ten full pairs falls to about 0.20, before the checks for lost runs."""
    outcomes = {"reliability": {"baseline": 0.8}, "cost": {"baseline": 50, "effect": -1, "sd": 0.5**0.5}}
    simulated = world(agent_plan(rules={"attrition": 1, "guards": False}), endpoints=outcomes, seeds=10)
    cost = run_trials(simulated, 20_000, 0).findings.iloc[1]
    assert near(cost.power, 0.20, 20_000, slack=0.01)
    assert cost.mean_units == pytest.approx(6.4, abs=0.05)


def test_equal_arms_need_about_a_thousand_pairs_to_clear_five_points():
    registered = plan({"reliability": RELIABILITY}, rules=VETO)
    trials = run_trials(world(registered, endpoints={"reliability": {"baseline": 0.8}}, seeds=1000), 2_000, 0)
    assert near(trials.findings.non_inferior[0], stats.norm.cdf(0.05 / np.sqrt(0.32 / 1000) - 1.96), 2_000)


@pytest.mark.parametrize("scale", ["difference", "ratio"])
@pytest.mark.parametrize("within", [{}, {"cost": 1500}])
def test_the_true_values_are_what_a_huge_study_finds(scale, within):
    endpoints = {"reliability": RELIABILITY | {"within": within}, "cost": COST | {"scale": scale}}
    huge = plan(endpoints, power={"scenarios": {"s": {"endpoints": AGENTS, "tasks": 900, "seeds": 4}}})
    truths = run_trials(world(huge, endpoints=AGENTS, tasks=40, seeds=4), 100, 0, coverage=True).findings.truth
    for truth, found in zip(truths, sapkit.analyze(huge, simulated_runs(huge)).findings, strict=True):
        assert truth == pytest.approx(found.estimate, abs=found.ci_high - found.ci_low)


def hoping(endpoints, outcomes, **power):
    return plan(endpoints, power={"scenarios": {"hoped": {"endpoints": outcomes}}} | power)


def test_the_two_scopes_divide_the_supported_studies():
    outcomes = {"reliability": {"baseline": 0.5, "effect": 0.25}}
    registered = hoping({"reliability": RELIABILITY}, outcomes, tasks=15, seeds=6, studies=400)
    hoped = sapkit.simulate(registered).to_frame().iloc[0]
    assert min(hoped.general, hoped.tested_tasks) > 0.1
    assert hoped.general + hoped.tested_tasks == pytest.approx(hoped.supported)
    assert sapkit.simulate(registered.changed(unit="pair")).to_frame().general.sum() == 0


def test_edited_assumptions_give_what_an_edited_plan_gives():
    def scored(effect):
        outcomes = {"score": {"baseline": 0, "effect": effect, "sd": 1}}
        return hoping({"score": {}}, outcomes, seeds=12, studies=200)

    edited = sapkit.to_assumptions(scored(0.2)).replace({"effect": {0.2: 1.5}})
    pd.testing.assert_frame_equal(sapkit.simulate(scored(0.2), edited).studies, sapkit.simulate(scored(1.5)).studies)
    with pytest.raises(sapkit.InputError, match=r"hoped.*sd"):
        sapkit.simulate(scored(0.2), edited.assign(sd=-1))


def test_the_grid_prices_designs_and_finds_the_cheapest_and_the_detectable_effect():
    outcomes = {"cost": {"baseline": 5000, "effect": -500, "sd": 500 * 2**0.5}}
    grid = {"seeds": [20, 30, 40, 80]}
    registered = hoping({"cost": COST | {"given": None, "test": "t"}}, outcomes, seeds=20, grid=grid, studies=40_000)
    (cheapest,) = sapkit.compare_designs(registered).query("cheapest").itertuples()
    assert (cheapest.seeds, cheapest.runs) == (40, 80)  # d = 0.5 takes 34 pairs
    assert cheapest.tokens == pytest.approx(80 * 4750, rel=0.01)
    assert sapkit.detectable_effects(registered).effect[0] == pytest.approx(-660.44, rel=0.03)


def test_tasks_buy_more_than_seeds_when_the_effect_varies_by_task():
    outcomes = {"score": {"baseline": 0, "effect": 0.6, "sd": 0.5, "task_sd": 1, "effect_sd": 1}}
    designs = sapkit.compare_designs(hoping({"score": {}}, outcomes, tasks=12, seeds=4, studies=3000))
    doubled = designs.set_index("doubles").success
    assert doubled["tasks"] > doubled["seeds"] + 0.2


def test_findings_with_no_say_in_the_verdict_get_fewer_studies_and_keep_their_place():
    """Each row's power is that of a t test on 12 pairs, by SciPy."""
    effects = {"first": 0.4, "main": 0.8, "last": 1.2}
    roles = {name: "confirmatory" if name == "main" else "exploratory" for name in effects}
    outcomes = {name: {"baseline": 0, "effect": effect, "sd": 0.5**0.5} for name, effect in effects.items()}
    plan = {
        "columns": {"task": []},
        "repetitions": {"confirmatory": 12},
        "endpoints": {name: {"test": "t"} for name in effects},
        "comparisons": {"pair": {"treatment": "new", "comparator": "old"}},
        "families": {name: {"role": roles[name], "comparisons": ["pair"], "endpoints": [name]} for name in effects},
        "power": {"studies": 3000, "scenarios": {"hoped": {"endpoints": outcomes}}},
    }
    power = sapkit.simulate(plan).power.query("scenario == 'hoped'")
    assert power[["family", "studies"]].to_numpy().tolist() == [["first", 1000], ["main", 3000], ["last", 1000]]
    expected = stats.nct.sf(stats.t.isf(0.025, 11), 11, np.array(list(effects.values())) * 12**0.5)
    assert power["power"].to_numpy() == pytest.approx(expected, abs=0.05)
