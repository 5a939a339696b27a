"""Dispositions, pairing and completeness."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from studies import RELIABILITY, agent_cells, agent_plan, case, finding, plan, seeds

import sapkit
from sapkit.analyses.experiment.tasks import task_register


def test_row_order_and_seed_labels_change_nothing():
    cells, planned = agent_cells(), agent_plan()
    relabelled = cells.assign(seed=np.random.default_rng(0).permutation(len(cells))).sample(frac=1, random_state=1)
    assert sapkit.analyze(planned, relabelled).findings == sapkit.analyze(planned, cells).findings


@pytest.mark.parametrize("test", ["wilcoxon", "t", "permutation", "bootstrap", "iqm"])
def test_row_order_changes_no_test_of_pairs(test):
    cells, planned = agent_cells(), plan({"tokens": {"test": test, "better": "lower"}}, unit="pair")
    assert (
        sapkit.analyze(planned, cells.sample(frac=1, random_state=1)).to_json()
        == sapkit.analyze(planned, cells).to_json()
    )


@pytest.mark.parametrize("test", ["wilcoxon", "bootstrap", "permutation"])
def test_a_sparse_third_arm_and_its_comparison_leave_the_others_alone(test):
    rng = np.random.default_rng(0)
    cells = seeds(rng.normal(1, 1, 20), rng.normal(0, 1, 20))
    third = pd.DataFrame({"arm": "third", "seed": range(6), "score": rng.normal(size=6)})
    comparisons = {
        "other": {"treatment": "third", "comparator": "old"},
        "primary": {"treatment": "new", "comparator": "old"},
    }
    both = plan({"score": {"test": test}}, comparisons=comparisons, family={"comparisons": ["other", "primary"]})
    alone = sapkit.analyze(plan({"score": {"test": test}}), cells).findings[0]
    beside = sapkit.analyze(both, pd.concat([third, cells])).findings[1]
    assert (beside.pairs, beside.p, beside.ci_low, beside.ci_high) == (20, alone.p, alone.ci_low, alone.ci_high)


def test_every_row_has_one_disposition():
    frame = case("paired/documentation-supported").runs
    complete = (frame.status == "complete") & (frame.operator_invalidated == "false")
    analysed = complete & (frame.valid_for_primary_analysis == "true") & frame.run_set.isin(["rs2", "rs3"])
    assert set(frame.disposition) == {"included", "excluded", "described"}
    assert ((frame.why == "") == (frame.disposition == "included")).all()
    assert ((frame.disposition == "included") == analysed & frame.arm.isin(["documented", "stripped", "control"])).all()


def test_crashes_stay_in_the_counts():
    cells = seeds([1] * 5 + [None] * 5, [0] * 20, "success").assign(
        status=lambda f: np.where(f.success.isna(), "crashed", "ok")
    )
    new, old = sapkit.open_study(
        plan({"reliability": RELIABILITY}, inclusion={"status": "ok"}), cells
    ).arms.itertuples()
    assert (new.attempted, new.excluded, new.runs, new.mean) == (10, 5, 5, 1)
    assert old.ci_high == pytest.approx(0.161, abs=5e-4)


def test_a_budget_fails_an_overspent_success_and_blanks_an_unmeasured_one():
    cells = seeds([1, 1, 1, 0, 1], [1] * 5, "success").assign(a=[0.1, 0.2, None, None, 0] * 2, b=0.2)
    planned = plan(
        {
            "reliability": RELIABILITY | {"within": {"cost": 0.3}},
            "cost": {"sum": ["a", "b"], "given": "reliability", "better": "lower"},
        }
    )
    values = sapkit.open_study(planned, cells).cells.values
    assert values["reliability"][:5] == pytest.approx([1, 0, np.nan, 0, 1], nan_ok=True)
    assert values["cost"][:5] == pytest.approx([0.3, np.nan, np.nan, np.nan, 0.2], nan_ok=True)


def test_a_task_may_be_several_columns_and_unique_only_within_its_pocket():
    cells = pd.concat([agent_cells().assign(suite="a"), agent_cells(1).assign(suite="b")])
    assert sapkit.analyze(agent_plan(columns={"task": ["suite", "task"]}), cells).findings[0].units == 24
    in_pocket = agent_plan(pockets={"b": {"where": {"suite": "b"}}}, family={"pockets": ["b"]})
    assert sapkit.analyze(in_pocket, cells).findings[0].p == sapkit.analyze(agent_plan(), agent_cells(1)).findings[0].p
    with pytest.raises(sapkit.InputError, match="120 runs have more than one row"):
        sapkit.analyze(agent_plan(), cells)


def test_a_pocket_of_ids_selects_them():
    planned = agent_plan(pockets={"few": {"tasks": ["t1", "t2", "t3"]}}, family={"pockets": ["few"]})
    assert sapkit.analyze(planned, agent_cells()).findings[0].units == 3


def test_a_registered_task_swapped_for_another_is_named():
    study = sapkit.open_study(agent_plan(tasks=[*(f"t{n}" for n in range(1, 12)), "hard"]), agent_cells())
    assert task_register(study.plan, study.runs).to_numpy().tolist() == [["hard", "absent"], ["t0", "unlisted"]]
    assert study.results.findings[0].units == 11


def test_an_excluded_row_without_a_task_is_no_task():
    cells = pd.concat([agent_cells().assign(status="ok"), pd.DataFrame([{"arm": "new", "seed": 0, "status": "lost"}])])
    planned = agent_plan(tasks=12, repetitions={"confirmatory": 5}, inclusion={"status": "ok"})
    assert sapkit.analyze(planned, cells).findings[0].status == "tested"


def test_spare_seeds_on_one_task_do_not_make_up_for_another():
    cells = agent_cells(repeats=10)
    cells = cells[(cells.seed < 4) | (cells.task == "t0") | (cells.task == "t1")]
    assert sapkit.analyze(agent_plan(repetitions={"confirmatory": 5}), cells).verdict == "not_evaluable"


@pytest.mark.parametrize(
    ("keys", "change", "message"),
    [
        ({"inclusion": {"status": "complet"}}, {"status": "complete"}, "Did you mean 'complete'"),
        ({"inclusion": {"status": "ok"}}, {"status": ["ok", "OK"] * 60}, "only in case"),
        ({"inclusion": {"status": "ok"}}, {"status": ["ok", "ｏｋ."] * 60}, "case or punctuation"),
        ({"pockets": {"p": {"where": {"kind": "x"}}}}, {"kind": "y"}, "no row has 'x'"),
        ({}, {"arm": ["new", "old"] * 59 + ["New", "old"]}, "'New' and 'new'"),
        ({}, {"arm": ["new", "old"] * 59 + ["new.", "old"]}, "punctuation"),
        ({}, {"task": lambda f: f.task.mask(f.arm == "new", f.task.str.upper())}, "spell one task differently"),
        ({}, {"task": lambda f: f.task.mask(f.index == 7, "")}, "'task' is blank"),
    ],
)
def test_results_that_do_not_fit_are_refused(keys, change, message):
    with pytest.raises(sapkit.InputError, match=message):
        sapkit.analyze(agent_plan(**keys), agent_cells().assign(**change))


def test_true_in_a_plan_matches_the_usual_words():
    cells = agent_cells().assign(valid=["TRUE", "yes", "1", "no"] * 30)
    assert sapkit.open_study(agent_plan(inclusion={"valid": "true"}), cells).cells.included.sum() == 90


def test_a_ratio_needs_positive_values():
    with pytest.raises(sapkit.InputError, match="needs positive values"):
        finding([2, 0, 3], [2, 2, 2], scale="ratio")


def test_units_are_open_to_inspection():
    study = sapkit.open_study(plan(), seeds([3.5, None, 7], [1, 2, 4]))
    units = study.units(study.results.findings[0])
    assert units.to_dict("list") == {
        "seed": ["0", "2"],
        "treatment": [3.5, 7],
        "comparator": [1, 4],
        "difference": [2.5, 3],
    }


def test_results_are_immutable_and_tidy():
    results = sapkit.analyze(agent_plan(), agent_cells())
    assert results.to_frame()["endpoint"].tolist() == ["reliability", "cost"]
    for frozen, field in ((results, "verdict"), (results.findings[0], "p")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(frozen, field, None)


def test_a_seed_in_full_width_digits_finds_its_pair():
    cells = seeds([3, 4], [1, 2]).assign(seed=["１", "2", "1", "2"])
    assert sapkit.analyze(plan(), cells).findings[0].pairs == 2
