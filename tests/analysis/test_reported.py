"""What is reported of an arm or a finding: figures that once misled, and others of their kinds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import RELIABILITY, agent_cells, agent_plan, finding, plan, seeds

import sapkit
from sapkit.analyses.experiment import effects
from sapkit.analyses.experiment.remarks import remarks
from sapkit.analyses.experiment.tasks import task_register


def by_task(new, old, column="score"):
    """Each arm's values as (tasks, seeds)."""
    return pd.DataFrame(
        {"arm": arm, "task": f"t{task}", "seed": seed, column: value}
        for arm, values in (("new", new), ("old", old))
        for (task, seed), value in np.ndenumerate(np.reshape(values, (len(values), -1)))
    )


def ruled_out(planned, runs):
    analysis = sapkit.analyze(planned, runs).analysis
    frames = sapkit.vary(planned, runs), sapkit.to_lost_runs(planned, runs), task_register(planned, runs)
    return " ".join(
        remarks(planned, analysis.frame, analysis.verdicts, *frames).query("kind == 'ruled out'")["text"]
    ).replace("\\", "")


@pytest.mark.parametrize(
    ("unit", "tasks", "repeats"), [("task", 5, 30), ("task", 45, 2), ("task", 9, 1), ("pair", 5, 6)]
)
def test_a_failure_never_raises_an_arms_limits(unit, tasks, repeats):
    failing = np.random.default_rng(0).permutation(tasks * repeats).reshape(tasks, repeats)
    counts = sorted({*range(5), *np.linspace(0, failing.size, 6).astype(int)})
    runs = pd.concat(by_task(failing >= count, [[]], "ok").assign(arm=f"{count:03}") for count in counts)
    arms = sapkit.to_arms({"unit": unit, "endpoints": {"ok": {"kind": "binary"}}}, runs)
    assert len(arms) == len(counts)
    assert (arms[["ci_low", "ci_high"]].diff().dropna() <= 0).all(axis=None)
    assert ((arms["ci_low"] <= arms["mean"]) & (arms["mean"] <= arms["ci_high"])).all()


def test_a_flawless_arm_has_the_limit_of_so_many_flawless_tasks():
    runs = by_task(np.ones((5, 30)), [[]], "success")
    (arm,) = sapkit.to_arms({"endpoints": {"reliability": RELIABILITY}}, runs).itertuples()
    assert (arm.ci_low, arm.ci_high) == pytest.approx(tuple(stats.binomtest(5, 5).proportion_ci()))


def test_an_arms_figures_are_all_over_the_same_units():
    runs = by_task([[1, 1, 10], [2, 2, 2], [3, 3, 9], [7, 7, 7], [0, 0, 3]], [[]]).drop(index=[3, 4])
    (arm,) = sapkit.to_arms({"endpoints": {"score": {}}}, runs).itertuples()
    means = [4, 2, 5, 7, 1]
    assert (arm.units, arm.over, arm.runs) == (5, "tasks", 13)
    assert (arm.mean, arm.median, arm.sd, arm.minimum, arm.maximum) == pytest.approx(
        (3.8, 4, np.std(means, ddof=1), 1, 7)
    )


def test_pass_at_k_and_pass_hat_k():
    cells = agent_cells(tasks=2, repeats=4).assign(success=lambda f: (f.task == "t0") | (f.seed < 2))
    arm = sapkit.to_arms(plan({"reliability": RELIABILITY}), cells).iloc[0]
    assert arm.pass_all == pytest.approx([3 / 4, (1 + 1 / 6) / 2, 1 / 2, 1 / 2])
    assert arm.pass_at == pytest.approx([3 / 4, (1 + 5 / 6) / 2, 1, 1])


def test_a_loss_that_the_veto_cannot_exclude_is_not_called_ruled_out():
    old = np.ones((5, 30))
    old[0, 0] = 0
    runs = by_task(np.ones((5, 30)), old, "success")
    planned = plan({"reliability": RELIABILITY}, rules={"non_inferiority": {"endpoint": "reliability", "margin": -0.1}})
    found = sapkit.analyze(planned, runs).finding()
    assert (found.non_inferior, found.ci_low > -0.1 > found.bound >= found.general_low) == (False, True)
    assert f"a loss of more than {-100 * found.general_low:.1f}" in ruled_out(planned, runs)


@pytest.mark.parametrize("kind", ["rates", "uneven ranks"])
def test_the_interval_shown_is_the_one_that_the_equivalence_test_reads(kind):
    if kind == "rates":
        new, old = np.array([[1] * 3] * 10 + [[0] * 3] * 5), np.array([[1] * 3] * 10 + [[0] * 3] * 5)
        new[9, 0] = old[7, 0] = old[8, 0] = 0
        runs, endpoint = by_task(new, old), {"kind": "binary"}
    else:
        rng = np.random.default_rng(2)
        runs, endpoint = by_task(rng.lognormal(size=(12, 2)), rng.lognormal(size=(12, 7))), {}

    def within(margin):
        return sapkit.analyze(plan({"score": endpoint}, family={"equivalence": {"score": margin}}), runs).finding()

    shown = within(0.16)
    reach = max(-shown.ci_low, shown.ci_high)
    assert [within(margin).outcome for margin in (reach - 1e-6, reach + 1e-6)] == [None, "equivalent"]


def test_an_interval_that_ties_collapsed_rules_nothing_out():
    new = [0.5] * 19 + [0] * 2 + [1] * 5
    old = [0.5] * 14 + [1] * 7 + [0.5] * 5
    runs = by_task(new, old)
    found = sapkit.analyze(plan(), runs).finding()
    assert (found.ci_high, found.mean_difference) == (0, pytest.approx(-2 / 26))
    assert "rule out" not in ruled_out(plan(), runs)
    assert "rule out" in ruled_out(plan({"score": {"test": "t"}}), runs)


@pytest.mark.parametrize("side", [1, -1])
def test_a_significant_interval_has_no_zero_inside(side):
    found = finding(side * np.array([0.0] * 30 + [1] * 9), np.zeros(39), kind="continuous")
    assert found.p == 2 / 2**9
    assert min(side * found.ci_low, side * found.ci_high) == 0


def test_unequal_arms_give_both_counts():
    rng, planned = np.random.default_rng(0), plan(paired=False)
    results = sapkit.analyze(planned, seeds(rng.normal(12, 1, 5), rng.normal(10, 1, 40)))
    found = results.finding()
    assert (found.units_treatment, found.units_comparator, found.lost_treatment) == (5, 40, 0)
    assert results.arms["runs"].tolist() == [5, 40]
    assert "5 against 40 runs" in effects.sentence(planned, found)


@pytest.mark.parametrize("unit", ["task", "pair"])
@pytest.mark.parametrize("shape", [(5, 2), (7, 3), (6, 4), (9, 1)])
def test_the_iqm_is_scipys_trimmed_mean(unit, shape):
    new, old = np.random.default_rng(0).lognormal(0, 2, (2, *shape))
    found = sapkit.analyze(plan({"score": {"test": "iqm"}}, unit=unit), by_task(new, old)).finding()
    assert found.estimate == pytest.approx(stats.trim_mean(new, 0.25, None) - stats.trim_mean(old, 0.25, None))


def test_a_finding_is_picked_by_any_of_its_names():
    results = sapkit.analyze(agent_plan().model_dump(exclude_unset=True), agent_cells())
    assert results.finding(endpoint="cost", treatment="new") == sapkit.analyze(agent_plan(), agent_cells()).findings[1]
    with pytest.raises(sapkit.InputError, match=r"2 findings.*main/primary/cost/all"):
        results.finding(family="main")
    with pytest.raises(sapkit.InputError, match="0 findings"):
        results.finding(endpoint="speed")
    with pytest.raises(TypeError, match="'metric'"):
        results.finding(metric="cost")


def test_the_steps_on_frames_give_the_analysis():
    planned, cells = agent_plan(), agent_cells().drop(index=[0, 3])
    results, runs = sapkit.analyze(planned, cells), sapkit.to_runs(planned, cells)
    findings = sapkit.correct(planned, sapkit.test(planned, runs))
    pd.testing.assert_frame_equal(findings, results.analysis.frame)
    assert sapkit.to_verdict(planned, findings)["verdict"][0] == results.verdict
    with pytest.raises(sapkit.InputError, match="Keep it whole"):
        sapkit.correct(planned, findings.iloc[:1])
