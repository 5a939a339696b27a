"""Each design in the plan, the results file, the simulation and the record."""

import numpy as np
import pytest
from designed import BENCHMARKS, CLUSTERS, DESIGNS, FACTOR, MARGINS, SOLVED, designed, rows, simulating
from pydantic import ValidationError

import sapkit
from sapkit.data.runs import cells_of
from sapkit.decision.evidence import Weighed
from sapkit.decision.feasibility import check_plan
from sapkit.decision.verdict import Ground
from sapkit.registry.meaning import meaning
from sapkit.registry.size import excesses, open_count
from sapkit.simulation.endings import RESAMPLES
from sapkit.simulation.rows import study_rows
from sapkit.simulation.scenarios import simulated_runs, world_of
from sapkit.simulation.trials import weigh_studies


@pytest.mark.parametrize("name", DESIGNS)
def test_a_simulated_study_is_decided_as_its_rows_are(name):
    plan = simulating(name)
    world = world_of(plan, plan.power.scenarios["hoped"])
    studies = world.draw(np.random.default_rng(0), 4)
    decision = weigh_studies(world, studies)[1]
    weighed = [Weighed(world.plan, spec, studies.sample(spec), full=True, resamples=RESAMPLES) for spec in world.specs]
    for index, ground in enumerate(decision.ground()):
        results = study_rows(plan, studies, index)
        analysed = sapkit.analyze(plan, results)
        assert [each.p_alone for each in analysed.findings] == pytest.approx([each.p_alone[index] for each in weighed])
        assert analysed.verdict == Ground(ground).verdict
        assert not list(excesses(plan, cells_of(plan, results)))


@pytest.mark.parametrize("name", DESIGNS)
def test_a_forecast_covers_its_truth_and_a_dry_run_needs_no_scenario(name):
    plan = simulating(name)
    assert sapkit.simulate(plan).power["coverage"].min() > 0.87
    bare = plan.changed(
        power=None,
        levels=(),
        clusters=None,
        benchmarks={},
        tasks=None,
        pockets={},
        families=designed(SOLVED).model_dump()["families"],
        rules={},
    )
    assert sapkit.analyze(bare, simulated_runs(bare)).findings[0].tested


def test_a_scenario_can_differ_by_level():
    plan = simulating("between")
    assert sapkit.simulate(plan, sapkit.to_assumptions(plan)).power["truth"][:2].tolist() == pytest.approx(
        [0.1, 0.1], abs=0.04
    )


@pytest.mark.parametrize("name", DESIGNS)
def test_the_order_of_the_rows_changes_nothing(name):
    plan = simulating(name)
    results = simulated_runs(plan)
    first, second = (
        sapkit.analyze(plan, data).to_frame() for data in (results, results.sample(frac=1, random_state=0))
    )
    assert first.round(10).equals(second.round(10))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {"columns": {"factor": "model", "cluster": "group"}},
            "`columns.factor` has not been calibrated with `columns.cluster`",
        ),
        (BENCHMARKS | {"unit": "run"}, "`columns.benchmark` has not been calibrated with `unit: run`"),
        (CLUSTERS | {"unit": "pair"}, "with `unit: pair`"),
        (CLUSTERS | {"endpoints": {"y": {"test": "iqm"}}}, "with the test 'iqm'"),
        (BENCHMARKS | {"endpoints": {"y": {"test": "wilcoxon"}}}, "with the test 'wilcoxon'"),
        (CLUSTERS | {"family": {"equivalence": {"y": 1}}}, "with `equivalence`"),
        (CLUSTERS | {"leaderboard": {"endpoint": "y"}}, "leaderboard has not been calibrated with `columns.cluster`"),
        (CLUSTERS | {"power": {"pilot": "pilot.csv"}}, "with a fit to a pilot"),
        ({"unit": "run", "paired": False}, "with arms that share no tasks"),
        ({"between": [*"ab"]}, "columns.factor"),
        (FACTOR | {"between": ["a"]}, "two levels"),
        (FACTOR | {"levels": [*"ab"], "between": [*"ac"]}, "no registered level 'c'"),
        ({"rules": {"success": "non_inferior"}}, "needs a margin"),
        ({"rules": {"non_inferiority": {"endpoint": "y", "margin": 1.1}}}, "scale: ratio"),
        ({"rules": {"non_inferiority": [MARGINS[0]] * 2}}, "two margins"),
        ({"arms": {"old": {"seeds": 5}}}, "only under `unit: run`"),
    ],
)
def test_what_is_not_calibrated_or_makes_no_sense_is_refused_by_name(keys, words):
    with pytest.raises(ValidationError, match=words):
        designed(**keys)


@pytest.mark.parametrize(
    ("keys", "column", "value", "words"),
    [
        (CLUSTERS, "group", "other", r"the task 't000' is in the cluster .* `columns.task: \[group, task\]`"),
        (FACTOR, "model", "", "the column 'model' is blank"),
        (FACTOR, "model", "b", "more than one row"),
        (FACTOR | {"between": [*"ac"]}, "model", "a", "no row has the level 'c'"),
        (BENCHMARKS | {"benchmarks": {"h": 3}}, "group", "g", "no row has the benchmark 'h'"),
    ],
)
def test_results_that_do_not_fit_the_design_are_refused(keys, column, value, words):
    results = rows(*np.random.default_rng(0).normal(size=(2, 3, 2, 1)), group=["g"] * 3)
    results = results if "factor" in keys["columns"] else results[results["model"] == "a"].copy()
    results.loc[0, column] = value
    with pytest.raises(sapkit.InputError, match=words):
        sapkit.analyze(designed(**keys), results)


def test_a_registered_study_fixes_its_levels_and_counts_seeds_at_each():
    results = rows(*np.random.default_rng(0).normal(size=(2, 8, 3, 2)))
    plan = designed(tasks=8, repetitions={"confirmatory": 2}, **FACTOR)
    assert open_count(plan) == "levels"
    plan = plan.changed(levels=[*"ab"])
    assert (open_count(plan), list(excesses(plan, cells_of(plan, results)))) == (None, [])
    assert sapkit.analyze(plan, results).findings[0].pairs == 32
    short = results[(results["model"] == "a") | (results["seed"] == 0)]
    assert "lacks 25% of its planned runs" in sapkit.analyze(plan, short).findings[0].reason


def test_an_arm_and_a_benchmark_may_not_outgrow_their_own_counts():
    for name, keys, words in (
        ("runs", {"arms": {"old": {"seeds": 6}}}, "7 runs of one task"),
        ("benchmarks", {"benchmarks": {"a": 17, "b": 7}}, "the benchmark 'a' has 18 tasks"),
    ):
        plan = simulating(name).changed(**keys)
        assert words in "".join(excesses(plan, cells_of(plan, simulated_runs(simulating(name)))))


def test_check_counts_clusters():
    assert "at least 6 clusters" in check_plan(designed(SOLVED, tasks=500, clusters=5, **CLUSTERS)).fatal[0].message


def test_the_digest_has_the_test_that_the_design_chose():
    assert meaning(designed(unit="run"))["endpoints"]["y"]["test"] == "t"
