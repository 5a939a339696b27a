"""The corrected judge, against ppi_py and against its formula written out."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import CASES, plan

import sapkit
from sapkit.decision.verdict import Ground
from sapkit.plan.power import Scenario
from sapkit.simulation.rows import study_rows
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import weigh_studies

PPI = json.loads((CASES / "peers/ppi_values.json").read_text())


def drawn(tasks, seed=0):
    return sorted((f"t{task}" for task in range(tasks)), key=lambda t: hashlib.sha256(f"{seed}:{t}".encode()).digest())


def judged_plan(labelled=40, kind="binary", endpoint=None, **keys):
    reference = {"column": "checked", "tasks": labelled}
    return plan({"score": {"kind": kind, "reference": reference} | (endpoint or {})}, **keys)


def simulated(tasks=120, seeds=1, labelled=40, gain=0.25):
    """A judge that is right about nine runs in ten. The tasks are in drawn order."""
    rng = np.random.default_rng(1)
    runs = pd.MultiIndex.from_product([drawn(tasks), range(seeds), ["new", "old"]], names=["task", "seed", "arm"])
    runs = runs.to_frame(index=False)
    truth = rng.random(len(runs)) < 0.5 + gain * (runs.arm == "new")
    labels = (1.0 * truth).where(runs.index < 2 * seeds * labelled)
    return runs.assign(score=1.0 * (truth ^ (rng.random(len(runs)) < 0.1)), checked=labels)


def by_formula(runs, step=1):
    """The estimate, its limits and p."""
    means = runs.groupby(["task", "arm"])[["score", "checked"]].mean().unstack()
    f, y = (means[name]["new"] - means[name]["old"] for name in ("score", "checked"))
    f, y = f.dropna(), y.dropna()
    known, rest, n = f[y.index], f.drop(y.index), len(y)
    weight = np.clip(np.cov(y, known, ddof=0)[0, 1] / ((1 + n / len(rest)) * f.var()), 0, 1)
    estimate = y.mean() + weight * (rest.mean() - known.mean())
    squares = (y - weight * known).var() * (n - 1)
    error = np.sqrt((squares + step) / (n * (n - 2)) + weight**2 * rest.var() / len(rest))
    return estimate, *stats.t.interval(0.95, n - 2, estimate, error), 2 * stats.t.sf(abs(estimate) / error, n - 2)


def numbers(found):
    return found.estimate, found.ci_low, found.ci_high, found.p


@pytest.mark.parametrize("name", PPI)
def test_the_estimate_is_ppi_pys_and_the_interval_a_little_wider(name):
    peer = PPI[name]
    judged, labels = pd.Series(peer["judged"]), pd.Series(peer["labels"])
    binary, tasks = peer["kind"] == "binary", pd.Series(drawn(len(judged)))
    runs = pd.concat(
        pd.DataFrame({"arm": arm, "task": tasks, "score": value(judged), "checked": value(labels)})
        for arm, value in (
            ("new", lambda d: d.clip(0) if binary else d),
            ("old", lambda d: (d < 0) + 0 * d if binary else 0 * d),
        )
    )
    found = sapkit.analyze(judged_plan(len(labels), peer["kind"]), runs).finding()
    assert found.estimate == pytest.approx(peer["estimate"], rel=1e-9)
    assert 1 < (found.ci_high - found.ci_low) / (peer["high"] - peer["low"]) < 1 + 6 / len(labels)
    assert numbers(found) == pytest.approx(by_formula(runs, step=binary))


@pytest.mark.parametrize("seeds", [1, 3])
def test_a_gain_is_supported_for_the_tested_tasks_and_the_arms_differ_by_it(seeds):
    runs = simulated(seeds=seeds, gain=0.35)
    results = sapkit.analyze(judged_plan(), runs)
    found = results.finding()
    assert numbers(found) == pytest.approx(by_formula(runs))
    assert (results.verdict, results.scope, found.general_low) == ("supported", "tested_tasks", None)
    assert found.average_treatment - found.average_comparator == pytest.approx(found.estimate)
    assert found.judge_estimate == pytest.approx(-runs.groupby("arm").score.mean().diff().iloc[1])


def test_whole_number_scores_have_the_step():
    runs = simulated().assign(score=lambda f: 3 * f.score + f.index % 3, checked=lambda f: 3 * f.checked + f.index % 3)
    assert numbers(sapkit.analyze(judged_plan(kind="continuous"), runs).finding()) == pytest.approx(by_formula(runs))


def test_a_judge_that_never_disagrees_is_not_taken_for_perfect():
    found = sapkit.analyze(judged_plan(), simulated().assign(score=1, checked=1)).finding()
    assert (found.p, found.ci_high) == (1, pytest.approx(stats.t.isf(0.025, 38) / np.sqrt(40 * 38)))


def test_labels_on_every_task_stand_alone():
    runs = simulated(tasks=40)
    found = sapkit.analyze(judged_plan(), runs).finding()
    assert found.estimate == pytest.approx(-runs.groupby("arm").checked.mean().diff().iloc[1])


def test_labels_on_other_tasks_change_nothing():
    runs = simulated()
    picked = runs.assign(checked=runs.checked.fillna(1.0 * (runs.arm == "new")))
    assert sapkit.analyze(judged_plan(), picked).findings == sapkit.analyze(judged_plan(), runs).findings
    assert sapkit.to_labels(judged_plan(), picked)["drawn"].value_counts().to_dict() == {False: 160, True: 80}


@pytest.mark.parametrize(
    ("keys", "change", "reason"),
    [
        ({}, lambda f: f.assign(checked=f.checked.mask(f.index == 5)), "1 of its 40 drawn tasks lacks"),
        ({}, lambda f: f.drop(columns="checked"), "40 of its 40 drawn tasks lack"),
        ({"tasks": drawn(120)}, lambda f: f[f.task != f.task[0]], "1 of its 40 drawn tasks lacks"),
        ({"labelled": 29}, lambda f: f, "takes 30 labelled tasks, and it has 29"),
    ],
)
def test_without_all_its_labels_a_finding_is_described(keys, change, reason):
    runs = change(simulated(seeds=2))
    results = sapkit.analyze(judged_plan(**keys), runs)
    found = results.finding()
    assert (results.verdict, found.status, found.p) == ("not_evaluable", "descriptive", None)
    assert reason in found.reason
    assert (found.estimate is None) == ("checked" not in runs)


def test_leaving_a_harm_unlabelled_does_not_hide_it():
    runs = simulated(gain=-0.4).assign(speed=lambda f: f.index % 7 + 5 * (f.arm == "new")).drop(columns="checked")
    planned = plan({"score": judged_plan().endpoints["score"], "speed": {}})
    assert sapkit.analyze(planned, runs).analysis.decided_by == "hidden_harm"


def test_lost_runs_are_filled_in_both_columns():
    runs = simulated(gain=0.4).assign(status="ok")
    lost, again = runs.index.isin([0, 6, 100, 102]), runs.index.isin([10, 12, 150])
    voided = runs[again].assign(status="void", score=0, checked=np.nan)
    seen = pd.concat([runs[~lost], voided])
    found = sapkit.analyze(judged_plan(inclusion={"status": "ok"}), seen).finding()
    observed = by_formula(runs[~lost])
    filled = by_formula(runs.assign(score=runs.score * ~(lost | again), checked=runs.checked * ~(lost | again)))
    assert filled[3] > observed[3]
    assert numbers(found) == pytest.approx((observed[0], filled[1], observed[2], filled[3]))


def test_a_lost_score_is_the_worst_in_each_column():
    rng, runs = np.random.default_rng(0), simulated()
    truth = rng.normal(2.0 * (runs.arm == "new"))
    runs = runs.assign(score=truth + rng.normal(3, 0.3, len(runs)), checked=truth + 0 * runs.checked)
    lost = runs.index.isin([0, 100])
    kept = runs[~lost]
    filled = runs.assign(score=runs.score.mask(lost, kept.score.min()))
    filled.loc[0, "checked"] = kept.checked.min()
    found = sapkit.analyze(judged_plan(kind="continuous"), kept).finding()
    assert found.p_lost == pytest.approx(by_formula(filled, step=0)[3], rel=1e-6, abs=0)


def test_a_budget_and_a_threshold_apply_to_the_judge_and_a_budget_to_the_label():
    runs = simulated().assign(tokens=lambda f: f.index % 11)
    endpoint = judged_plan().endpoints["score"].model_dump(exclude_unset=True)
    endpoint |= {"within": {"tokens": 9}, "when": {"at_least": 7}}
    planned = plan({"score": endpoint, "tokens": {"better": "lower"}})
    found = sapkit.analyze(planned, runs.assign(score=4 + 3 * runs.score)).findings[0]
    within = runs.assign(score=runs.score * (runs.tokens < 10), checked=runs.checked * (runs.tokens < 10))
    assert numbers(found) == pytest.approx(by_formula(within))


def test_a_pocket_reads_its_share_of_the_drawn_tasks():
    runs = simulated(labelled=70).assign(kind=lambda f: np.where(f.index // 2 % 2, "a", "b"))
    planned = judged_plan(70, pockets={"a": {"where": {"kind": "a"}}}, family={"pockets": ["a"]})
    assert numbers(sapkit.analyze(planned, runs).finding()) == pytest.approx(by_formula(runs[runs.kind == "a"]))
    assert len(sapkit.to_labels(planned, runs)) == 70


def test_the_three_estimates():
    runs = simulated()
    judge, labels, corrected = sapkit.correct_judge(judged_plan(), runs).itertuples()
    plain = plan({"score": {"kind": "binary"}})
    for row, read in ((judge, runs), (labels, runs.dropna().assign(score=lambda f: f.checked))):
        assert (row.estimate, row.ci_high) == pytest.approx(numbers(sapkit.analyze(plain, read).finding())[::2])
    assert (corrected.estimate, corrected.ci_low, corrected.ci_high) == pytest.approx(by_formula(runs)[:3])
    assert corrected.estimate == pytest.approx(labels.estimate + corrected.weight * corrected.judge_gap)


def test_the_parts_of_a_correction_give_its_weight_and_interval():
    _, labels, row = sapkit.correct_judge(judged_plan(), simulated()).itertuples()
    n, rest = labels.tasks, row.tasks - labels.tasks
    assert row.weight == pytest.approx(row.covariance / ((1 + n / rest) * row.judge_variance))
    assert row.error**2 == pytest.approx((row.squares + 1) / (n * (n - 2)) + row.weight**2 * row.rest_variance / rest)
    assert row.ci_high == pytest.approx(row.estimate + stats.t.ppf(0.975, n - 2) * row.error)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"unit": "pair"}, "unit: pair"),
        ({"unit": "run"}, "unit: run"),
        ({"paired": False}, "paired: false"),
        ({"columns": {"cluster": "repo"}}, "columns.cluster"),
        ({"columns": {"task": []}}, r"columns.task: \[\]"),
        ({"leaderboard": {"endpoint": "score"}}, "leaderboard"),
        ({"tasks": drawn(120), "looks": {"by": "tasks"}}, "looks"),
        ({"family": {"equivalence": {"score": 0.1}}}, "equivalence"),
        ({"kind": "continuous", "endpoint": {"test": "wilcoxon"}}, "test: wilcoxon"),
        ({"kind": "continuous", "endpoint": {"scale": "ratio"}}, "scale: ratio"),
    ],
)
def test_what_is_not_calibrated_is_refused_by_name(keys, named):
    with pytest.raises(ValueError, match=f"not been calibrated with `{named}`"):
        judged_plan(**keys)


@pytest.mark.parametrize(
    ("kind", "other", "key"),
    [("binary", {"given": "score"}, "given"), ("continuous", {"kind": "binary", "within": {"score": 3}}, "within")],
)
def test_no_other_endpoint_reads_the_judge_uncorrected(kind, other, key):
    with pytest.raises(ValueError, match=f"`{key}` would read it uncorrected.*Remove `{key}`"):
        plan({"score": judged_plan(kind=kind).endpoints["score"], "other": other})


def test_a_claim_on_a_judged_endpoint_rests_on_a_finding():
    assert judged_plan(claims={"gain": {"text": "It is better.", "finding": {"endpoint": "score"}}}).claims
    with pytest.raises(ValueError, match=r"a claim about one arm would read it uncorrected.*`finding`"):
        judged_plan(claims={"rate": {"text": "It solves most.", "arm": "new", "endpoint": "score"}})


def test_check_names_too_few_labels():
    (obstacle,) = sapkit.open_study(judged_plan(20)).feasibility.fatal
    assert obstacle.key == "endpoints.score.reference.tasks"


@pytest.mark.parametrize("outcome", [{"baseline": 0.5, "effect": 0.15}, {"baseline": 5, "effect": 0.3, "sd": 0.8}])
def test_the_forecast_of_precision_and_a_batch_match_whole_analyses(outcome):
    planned = judged_plan(50, "continuous" if "sd" in outcome else "binary", tasks=200)
    world = world_of(planned, Scenario(endpoints={"score": outcome}))
    studies = world.draw(np.random.default_rng(0), 300)
    (weighed,), decision = weigh_studies(world, studies)
    for index in (np.argmax(decision.ground()), np.argmin(decision.ground())):
        runs = study_rows(planned, studies, index)
        assert sapkit.analyze(planned, runs).verdict == Ground(decision.ground()[index]).verdict
    _, low, high = weighed.interval
    (sized,) = sapkit.size_labels(planned, agreements=[0.9]).query("planned").itertuples()
    sd_of_a_difference = outcome["sd"] * 2**0.5 if "sd" in outcome else 1
    assert sized.half_width * sd_of_a_difference == pytest.approx(np.mean(high - low) / 2, rel=0.03)
