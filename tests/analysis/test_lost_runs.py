"""The rules for lost runs where the oracle does not reach: other directions, designs and tests, and whole batches."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import COST, RELIABILITY, VETO, agent_cells, agent_plan, finding, plan, seeds

import sapkit
from sapkit.decision.verdict import Ground
from sapkit.plan.power import Scenario
from sapkit.simulation.rows import study_rows
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import weigh_studies


@pytest.mark.parametrize("unit", ["task", "pair"])
@pytest.mark.parametrize("test", ["wilcoxon", "t"])
@pytest.mark.parametrize("seed", range(3))
def test_lower_is_better_mirrors_higher(unit, test, seed):
    rng = np.random.default_rng(seed)
    cells = agent_cells(seed, rates=(0.9, 0.6)).assign(status="ok")
    cells = pd.concat([cells, cells.sample(8, random_state=rng).assign(status="void", success=False)])
    cells = cells.sample(frac=0.92, random_state=rng).assign(x=lambda f: f.tokens.mask(rng.random(len(f)) < 0.05))

    def found(better, runs):
        endpoints = {"reliability": RELIABILITY | {"better": better}, "x": {"better": better, "test": test}}
        return sapkit.analyze(plan(endpoints, unit=unit, inclusion={"status": "ok"}, rules=VETO), runs).analysis.frame

    up, down = found("higher", cells.assign(x=-cells.x)), found("lower", cells.assign(success=~cells.success))
    same = ["p", "p_lost", "bound", "general_p", "general_bound", "filled_p", "direction", "voided_treatment"]
    pd.testing.assert_frame_equal(up[same], down[same])
    ends = ["ci_low", "general_low", "estimate", "general_high", "ci_high"]
    assert up[ends].to_numpy() == pytest.approx(-down[ends[::-1]].to_numpy(), nan_ok=True)


def test_without_tasks_all_runs_are_ranked_together():
    new, old = np.array([9, 8, 7, 6.5, 6, 5.5, 5, np.nan]), np.array([4, 7.5, 3, 2, 5.2, 1, 0, 6.2])
    places = np.minimum(stats.rankdata(-np.nan_to_num([*new, *old], nan=-9)), 8.5)
    found = finding(new, old)
    assert found.p_lost == pytest.approx(
        stats.wilcoxon(places[:8] - places[8:], method=stats.PermutationMethod()).pvalue
    )
    permuted = stats.permutation_test([places[:8], places[8:]], lambda a, b: a.mean() - b.mean(), n_resamples=20_000)
    assert finding(new, old, paired=False).p_lost == pytest.approx(permuted.pvalue)


def test_equivalence_must_hold_with_the_treatments_lost_values_at_the_worst():
    old = np.arange(12.0)
    new = old + np.tile([0.1, -0.1, 0.05], 4)
    options = {"test": "t", "family": {"equivalence": {"score": 0.5}}}
    assert finding(new, old, **options).outcome == "equivalent"
    lost = finding([*new[:-1], None], old, **options)
    worst = np.append(new[:-1], 0) - old
    assert (lost.outcome, lost.p_alone < 0.001) == (None, True)
    assert lost.p == (stats.ttest_1samp(worst, -0.5).pvalue if worst.mean() > -0.5 else 1)


def test_each_lost_run_is_listed_with_its_cause():
    cells = agent_cells(tasks=3, repeats=2, rates=(1, 1)).assign(status="ok").astype({"success": object})
    cells.loc[2, "status"], cells.loc[4, "success"], cells.loc[6, "success"] = "void", None, False
    cells = pd.concat([cells.drop(index=0), cells.loc[[8]].assign(status="void", success=False)])
    lost = sapkit.to_lost_runs(agent_plan(inclusion={"status": "ok"}), cells)
    assert set(lost["arm"]) == {"new"}
    assert lost.query("endpoint == 'reliability'")[["task", "seed", "why"]].to_numpy().tolist() == [
        ["t0", "0", "no row"],
        ["t0", "1", "excluded"],
        ["t1", "0", "blank"],
        ["t2", "0", "failure run again"],
    ]
    assert lost.query("endpoint == 'cost'")["why"].iloc[-1] == "condition failed"


def test_holes_that_decide_are_flagged():
    cells = seeds([1] * 8, [0] * 8 + [1] * 4, "success").rename(columns={"seed": "task"})
    planned = plan({"reliability": RELIABILITY})
    found = sapkit.analyze(planned, cells).finding()
    assert (found.holes_treatment, found.holes_decide, found.p) == (
        4,
        True,
        pytest.approx(stats.binomtest(8, 12).pvalue),
    )
    assert sapkit.analyze(planned.changed(tasks=[str(task) for task in range(8)]), cells).verdict == "supported"


LOSSES = {
    "dear failures": {"dear_failures": {"new": 0.9}, "dear_hard_tasks": 0.5},
    "blanks": {"blank_worst": {"new": 0.1}, "crashes": {"old": 0.2}},
    "no row": {"lost_failures": {"new": 0.5}, "unlogged": {"new": 0.7}, "crashes": 0.02},
    "run again": {"rerun_failures": {"new": 0.6, "old": 0.2}, "crashes": 0.02},
}


@pytest.mark.parametrize(("unit", "test"), [("task", "wilcoxon"), ("pair", "wilcoxon"), ("task", "t")])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_batch_decides_as_the_full_analysis_of_each_of_its_studies(loss, unit, test):
    rules = {"non_inferiority": {"endpoint": "reliability", "margin": -0.25}, "attrition": 0.3}
    planned = plan({"reliability": RELIABILITY, "cost": COST | {"test": test}}, unit=unit, rules=rules, tasks=16)
    planned = planned.changed(repetitions={"confirmatory": 3, "tolerance": 0.15})
    cost = {"baseline": 100, "effect": -0.3, "relative": True, "sd": 0.3, "task_sd": 0.4}
    scenario = Scenario(endpoints={"reliability": {"baseline": 0.75, "effect": 0.03}, "cost": cost}, **LOSSES[loss])
    world = world_of(planned, scenario)
    studies = world.draw(np.random.default_rng(0), 100)
    _, decision = weigh_studies(world, studies)
    grounds, general = decision.ground(), decision.holds_in_general() & (unit == "task")
    kinds = pd.DataFrame({"ground": grounds, "general": general}).groupby(["ground", "general"]).head(2)
    assert kinds["ground"].nunique() > 1
    for index in kinds.index:
        analysis = sapkit.analyze(planned, study_rows(planned, studies, index)).analysis
        assert analysis.decided_by == Ground(grounds[index]).name.lower()
        assert analysis.scope in (None, "general" if general[index] else "tested_tasks")
