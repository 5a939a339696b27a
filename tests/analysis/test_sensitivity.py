"""Each sensitivity analysis against the plain analysis of runs changed by hand."""

import numpy as np
import pytest
from studies import COST, RELIABILITY, VETO, agent_cells, agent_plan, plan

import sapkit
from sapkit.analyses.sensitivity.fragility import fewest_flips, leave_one_out
from sapkit.analyses.sensitivity.selection import costs_three_ways, success_strata, trimming_bounds
from sapkit.analyses.sensitivity.variations import other_rules, vary_for_remarks


def test_variations():
    cells = agent_cells(3).assign(cache_read_tokens=lambda f: 500 * (f.index % 7))
    cells = cells.assign(success=cells.success.astype(object).mask(cells.index % 11 == 0))
    planned = plan({"reliability": RELIABILITY, "cost": COST | {"units": "tokens"}})
    by_hand = {
        "other unit": sapkit.analyze(planned.changed(unit="pair"), cells),
        "lost runs fail": sapkit.analyze(planned, cells.fillna({"success": False})),
        "all runs": sapkit.analyze(plan({"reliability": RELIABILITY, "cost": COST | {"given": None}}), cells),
        "cache reads": sapkit.analyze(planned, cells.assign(tokens=cells.tokens + cells.cache_read_tokens)),
    }
    found = dict(list(sapkit.vary(planned, cells).groupby("variation")))
    assert found.keys() == by_hand.keys()
    for name, results in by_hand.items():
        assert found[name]["verdict"].iloc[0] == results.verdict
        assert found[name][["estimate", "p"]].to_numpy() == pytest.approx(
            results.to_frame()[["estimate", "p"]].to_numpy()
        )


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_the_variations_for_remarks_decide_as_the_whole_ones_do(unit):
    cells, planned = agent_cells(1, tasks=25, repeats=4, factor=0.5), agent_plan(unit=unit, rules=VETO)
    study = sapkit.open_study(planned, cells)
    some = vary_for_remarks(study.cells, study.analysis.frame).set_index(["variation", "endpoint"])
    whole = sapkit.vary(planned, cells).set_index(["variation", "endpoint"])
    decisive = ["verdict", "significant", "leans", "non_inferior"]
    assert some.loc["other unit", decisive].equals(whole.loc["other unit", decisive])
    assert some.loc["all runs"].equals(whole.loc["all runs"])


def test_other_margins_and_units_give_what_such_a_plan_would():
    cells, planned = agent_cells(1, tasks=25, repeats=4, factor=0.5), agent_plan(rules=VETO)
    rows = other_rules(planned, sapkit.analyze(planned, cells).to_frame(), sapkit.vary(planned, cells))
    assert rows["verdict"].nunique() > 1
    for row in rows.itertuples():
        veto = {"non_inferiority": VETO["non_inferiority"] | {"margin": -row.margin}}
        assert row.verdict == sapkit.analyze(agent_plan(unit=row.unit, rules=veto), cells).verdict


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_leaving_one_task_out(unit):
    cells = agent_cells(2, tasks=8, repeats=6, factor=0.68 if unit == "task" else 0.8)
    cells = cells.drop(index=[1, 14, 40])
    planned = agent_plan(unit=unit)
    left = leave_one_out(planned.changed(tasks=8, repetitions={"confirmatory": 6}), cells).query("endpoint == 'cost'")
    without = [sapkit.analyze(planned, cells[cells.task != task]) for task in left["task"]]
    assert left["verdict"].nunique() > 1
    assert left["verdict"].tolist() == [results.verdict for results in without]
    assert left["estimate"].tolist() == [results.findings[1].estimate for results in without]


def test_flips_on_a_table_that_can_be_worked_by_hand():
    """Nine wins to none give p = 0.004. One new loss gives 0.021, and two give 0.065."""
    cells = agent_cells(tasks=30, repeats=1).assign(success=lambda f: (f.arm == "new") | (f.index >= 18))
    (found,) = fewest_flips(plan({"reliability": RELIABILITY}), cells).itertuples()
    assert (found.flips, found.available, found.verdict) == (2, 30, "inconclusive")


def test_strata_and_costs():
    cells, planned = agent_cells(5, rates=(0.8, 0.6)), agent_plan(unit="pair", rules=VETO)
    wide = cells.pivot(index=["task", "seed"], columns="arm")
    a, b, spent = wide.success.new, wide.success.old, wide.tokens.sum(axis=1)
    strata, found = [a & b, a & ~b, ~a & b, ~a & ~b], success_strata(planned, cells)
    assert found["pairs"].tolist() == pytest.approx([pairs.mean() for pairs in strata])
    assert found["spending"].tolist() == pytest.approx([spent[pairs].sum() / spent.sum() for pairs in strata])
    per_success = [wide.tokens.new.sum() / a.sum(), wide.tokens.old.sum() / b.sum()]
    assert costs_three_ways(planned, cells)["per_success"].tolist() == pytest.approx(per_success)


def test_trimming_bounds_drop_the_surplus_from_either_end():
    assert trimming_bounds([np.array([1.0, 2, 3, 10]), np.array([4.0, 6])], [5, 5]) == pytest.approx((1.5 - 5, 6.5 - 5))
