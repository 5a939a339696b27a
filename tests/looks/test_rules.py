"""Which runs a look takes, and what it may decide."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import RELIABILITY, VETO, plan

import sapkit
from sapkit.decision.feasibility import check_plan

TASKS = [f"t{number}" for number in range(40)]
DRAWN = sorted(TASKS, key=lambda task: hashlib.sha256(f"0:{task}".encode()).hexdigest())
LEVELS = 2 * stats.norm.sf([2.9625880, 2.3590177, 2.0140837])  # from rpact


def by_tasks(endpoints=None, **keys):
    return plan(endpoints or {"score": {"test": "t"}}, **{"tasks": TASKS, "looks": {"by": "tasks"}} | keys)


def by_seeds(**keys):
    return by_tasks(**{"tasks": TASKS[:6], "repetitions": {"confirmatory": 4}, "looks": {"by": "seeds"}} | keys)


def runs(tasks, seeds=(0,), **gains):
    """In each column the old arm scores 10, and the new one that much more, task by task."""
    gains = {name: np.resize(values, len(tasks)) for name, values in (gains or {"score": [1, -1.1]}).items()}
    return pd.DataFrame(
        {"task": task, "seed": seed, "arm": arm}
        | {name: 10 + (arm == "new") * gain[at] for name, gain in gains.items()}
        for at, task in enumerate(tasks)
        for seed in seeds
        for arm in ("new", "old")
    )


@pytest.mark.parametrize(("made", "look", "units"), [(20, 1, 20), (29, 1, 20), (30, 2, 30), (37, 2, 30), (38, 3, 38)])
def test_a_look_reads_its_own_tasks_at_its_own_level(made, look, units):
    gains = np.random.default_rng(0).normal(0.1, 1, 40)
    results = sapkit.analyze(by_tasks(), runs(DRAWN[:made], score=gains))
    (finding,), test = results.findings, stats.ttest_1samp(gains[:units], 0)
    assert (results.to_dict()["look"], results.verdict) == (look, "continue" if look < 3 else "inconclusive")
    assert (finding.units, finding.p) == (units, pytest.approx(test.pvalue))
    assert (finding.ci_low, finding.ci_high) == pytest.approx(test.confidence_interval(1 - LEVELS[look - 1]), abs=1e-5)
    assert set(results.arms["attempted"]) == {units}


def test_whatever_finished_first_is_no_look_and_shows_only_counts():
    results = sapkit.analyze(by_tasks(), runs(DRAWN[1:36], score=[5, 6]))
    document = results.to_dict()
    assert (document["verdict"], document["look"], document["findings"], document["arms"]) == ("none", 0, [], [])
    assert results.course.next_runs.to_numpy().tolist() == [[DRAWN[0], "0", "new"], [DRAWN[0], "0", "old"]]
    assert sapkit.test(by_tasks(), runs(DRAWN[1:36])).empty


def test_one_arm_may_be_ahead_of_the_other():
    course = sapkit.analyze(by_tasks(), runs(DRAWN[:20]).query("arm == 'new'")).course
    assert course.next_runs[["task", "arm"]].to_numpy().tolist() == [[task, "old"] for task in DRAWN[:20]]


def test_a_blank_or_excluded_run_is_attempted():
    made = runs(DRAWN[:20]).assign(status="ok")
    made.loc[0, "score"], made.loc[3, "status"] = np.nan, "crash"
    assert sapkit.analyze(by_tasks(inclusion={"status": "ok"}), made).course.look == 1


def test_any_labels_do_for_repeats_and_the_lacking_ones_are_named():
    registered = by_tasks(repetitions={"confirmatory": 2})
    made = runs(DRAWN[:19], seeds=(42, 7)).drop(index=1)
    lacking = sapkit.analyze(registered, made).course.next_runs
    assert lacking.iloc[0].tolist() == [DRAWN[0], "42", "old"]
    assert set(lacking["seed"]) == {"7", "42"}
    assert sapkit.analyze(registered, pd.concat([made, lacking.assign(score=10)]).astype(str)).course.look == 1
    assert sapkit.analyze(registered, runs(DRAWN[:20], seeds=(0, 1)).drop(columns="seed")).course.look == 1


@pytest.mark.parametrize(
    ("seeds", "listed", "look", "needed"),
    [
        ((0, 1), (), 1, {"2"}),
        ((1, 2), (), 1, {"3"}),
        ((0, 2, 3), (), 0, {"1"}),
        (("b", "z", "a"), ("z", "b", "a", "y"), 2, {"y"}),
        (("b", "a"), ("z", "b", "a", "y"), 0, {"z"}),
    ],
)
def test_looks_by_seeds_take_the_registered_seeds_in_order(seeds, listed, look, needed):
    course = sapkit.analyze(by_seeds(looks={"by": "seeds", "seeds": listed}), runs(TASKS[:6], seeds)).course
    assert (course.look, set(course.next_runs["seed"])) == (look, needed)


def test_seeds_that_the_looks_cannot_place_are_refused():
    with pytest.raises(sapkit.InputError, match=r"looks\.seeds"):
        sapkit.analyze(by_seeds(), runs(TASKS[:6], (42, 123)))
    with pytest.raises(sapkit.InputError, match=r"columns\.seed"):
        sapkit.analyze(by_seeds(), runs(TASKS[:6]).drop(columns="seed"))


def test_a_study_without_tasks_looks_by_seeds():
    registered = plan({"score": {"test": "t"}}, repetitions={"confirmatory": 12}, looks={"by": "seeds"})
    made = runs(range(7), score=[3, 3.1, 2.8]).assign(seed=lambda rows: rows["task"]).drop(columns="task")
    results = sapkit.analyze(registered, made)
    assert (results.verdict, results.course.look, results.findings[0].units) == ("supported", 1, 6)


@pytest.mark.parametrize("registered", [by_seeds(), by_tasks(tasks=TASKS[:6], repetitions={"confirmatory": 4})])
def test_runs_past_the_last_look_change_nothing_and_are_named(registered):
    made = runs(TASKS[:6], range(4))
    further = pd.concat([made, runs(TASKS[:6], (4, 10), score=[50]), runs(["extra"], range(4), score=[50])])
    before, after = sapkit.analyze(registered, made), sapkit.analyze(registered, further)
    pd.testing.assert_frame_equal(before.to_frame(), after.to_frame())
    pd.testing.assert_frame_equal(before.arms, after.arms)
    assert (set(after.course.unused["seed"]), after.course.final) == ({"4", "10"}, True)


def test_harm_at_an_earlier_look_stands_and_support_does_not():
    harm_then_gain = np.r_[np.resize([-1, -1.2], 20), np.resize([30, 31], 20)]
    for made in (30, 40):
        results = sapkit.analyze(by_tasks(), runs(DRAWN[:made], score=harm_then_gain))
        assert (results.verdict, results.findings[0].harm_at, results.findings[0].leans) == ("against", 1, "better")
    gain_then_none = np.r_[np.resize([1, 1.2], 20), np.resize([9, -12], 10)]
    path = sapkit.to_path(by_tasks(), runs(DRAWN[:30], score=gain_then_none))
    assert path["verdict"].tolist() == ["supported", "continue"]


@pytest.mark.parametrize(("lean", "early"), [(-0.05, "supported"), (-0.3, "continue")])
def test_support_waits_while_another_finding_leans_harmful(lean, early):
    registered, gains = by_tasks({"a": {"test": "t"}, "b": {"test": "t"}}), {"a": [2, 3], "b": [lean + 1, lean - 1]}
    assert (stats.ttest_1samp(np.resize(gains["b"], 20), 0).pvalue > 0.5) == (early == "supported")
    assert sapkit.analyze(registered, runs(DRAWN[:20], **gains)).verdict == early
    assert sapkit.analyze(registered, runs(DRAWN, **gains)).verdict == "supported"


def test_a_failure_condition_counts_against_only_at_the_end():
    condition = {"finding": {"endpoint": "score"}, "quantity": "estimate", "comparison": "below", "number": 5}
    registered = by_tasks(rules={"failure_conditions": {"small": condition}})
    verdicts = [sapkit.analyze(registered, runs(DRAWN[:made], score=[2, 3])).verdict for made in (20, 40)]
    assert verdicts == ["continue", "against"]


def test_an_exploratory_finding_is_tested_once_at_the_end():
    families = {
        name: {"role": role, "comparisons": ["primary"], "endpoints": [name]}
        for name, role in (("a", "confirmatory"), ("b", "exploratory"))
    }
    registered = by_tasks({"a": {"test": "t"}, "b": {"test": "t"}}, families=families)
    early, last = (sapkit.analyze(registered, runs(DRAWN[:n], a=[1, -1], b=[2, -1])).findings[1] for n in (20, 40))
    assert (early.status, early.p) == ("descriptive", None)
    assert (last.p_adjusted, last.level) == (pytest.approx(stats.ttest_1samp([2, -1] * 20, 0).pvalue), 0.05)


@pytest.mark.parametrize(
    ("made", "gains", "advised"), [(10, [1, -1.1], False), (20, [1, -1.1], True), (20, [1.1, -1], False)]
)
def test_stopping_is_advised_from_halfway_when_nothing_leans_in_favour(made, gains, advised):
    course = sapkit.analyze(by_tasks(looks={"at": [10, 20, 40]}), runs(DRAWN[:made], score=gains)).course
    assert (course.verdict, course.give_up) == ("continue", advised)


def test_a_pocket_may_be_empty_at_an_early_look_and_a_shakedown_owes_only_its_tasks():
    shakedown = {"conditions": {"both": {"check": "tasks_in_both_arms"}}}
    assert sapkit.analyze(by_tasks(shakedown=shakedown), runs(DRAWN[:20])).verdict == "continue"
    registered = by_tasks(pockets={"late": {"tasks": DRAWN[-8:]}}, family={"pockets": ["all", "late"]})
    assert [one.status for one in sapkit.analyze(registered, runs(DRAWN[:20])).findings] == ["tested", "untestable"]


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"tasks": 40}, "List their ids"),
        ({"looks": {"at": [20, 50]}}, "the plan registers 40"),
        ({"looks": {"at": [30, 20, 40]}}, "20 follows 30"),
        ({"looks": {"at": [40]}}, "only one look"),
        ({"looks": {"at": [20, 39, 40]}}, "repetitions.tolerance"),
        ({"looks": {"by": "seeds"}}, "repetitions.confirmatory"),
        ({"family": {"role": "exploratory"}}, "confirmatory family"),
        ({"family": {"equivalence": {"score": 1}}}, "equivalence"),
        ({"paired": False}, "unpaired arms"),
        ({"pockets": {"few": {"tasks": ["t1"], "seeds": 5}}}, "its own `seeds`"),
        ({"pockets": {"few": {"tasks": ["other"]}}}, "no look would take"),
        ({"looks": {"by": "seeds", "spending": "pocock"}, "repetitions": {"confirmatory": 4}}, "with medians"),
        ({"rules": {"non_inferiority": VETO["non_inferiority"] | {"reads": "estimate"}}}, "reads: estimate"),
    ],
)
def test_what_looks_cannot_do_is_refused_by_name(keys, named):
    with pytest.raises(ValueError, match=named):
        by_tasks({"score": {}, "reliability": RELIABILITY}, **keys)


def test_check_names_a_look_that_cannot_reject():
    """2 / 2**n first falls below the first level, 0.0031, at ten tasks."""
    (idle,) = check_plan(by_tasks({"score": {}}, tasks=TASKS[:18])).obstacles
    assert ("At look 1" in idle.message, "at least 10 tasks" in idle.message, idle.fatal) == (True, True, False)
    assert not check_plan(by_tasks({"score": {}}, tasks=TASKS[:20])).obstacles
    assert sapkit.analyze(by_tasks({"score": {}}, tasks=DRAWN[:20]), runs(DRAWN[:10], score=[1])).verdict == "supported"
    assert check_plan(by_tasks({"score": {}}, tasks=TASKS[:6], looks={"spending": "pocock"})).fatal


def test_a_gate_stops_early_on_its_margin_and_a_tolerated_loss_is_no_harm():
    rules = {"success": "non_inferior", "non_inferiority": {"endpoint": "score", "margin": -1}}
    assert sapkit.analyze(by_tasks(rules=rules), runs(DRAWN[:20], score=[0.1, -0.1])).verdict == "supported"
    verdicts = [sapkit.analyze(by_tasks(rules=rules), runs(DRAWN[:n], score=[-0.2, -0.3])).verdict for n in (20, 40)]
    assert verdicts == ["continue", "supported"]


def test_check_names_a_look_too_small_for_a_gate():
    """A margin of 0.2 takes more than 4 z**2 tasks: 36 at the first look, and 23 at the second."""
    rules = {"success": "non_inferior", "non_inferiority": {"endpoint": "reliability", "margin": -0.2}}
    (idle,) = check_plan(by_tasks({"reliability": RELIABILITY}, rules=rules)).obstacles
    assert ("At look 1" in idle.message, "takes 36" in idle.message) == (True, True)
