"""Each sensitivity analysis against the plain analysis of cells changed by hand."""

import numpy as np
import pytest
from studies import COST, RELIABILITY, VETO, agent_cells, agent_plan, plan

import sapkit
from sapkit.analyses.sensitivity.selection import trimming_bounds


def estimates(results):
    return [(finding.estimate, finding.p) for finding in results.findings]


def test_variations():
    cells = agent_cells(3).assign(cache_read_tokens=lambda f: 500 * (f.index % 7))
    cells = cells.assign(success=cells.success.astype(object).mask(cells.index % 11 == 0))
    own = plan({"reliability": RELIABILITY, "cost": COST | {"units": "tokens"}})
    found = sapkit.open_study(own, cells).sensitivity.variations
    by_hand = {
        "The pair as the unit": sapkit.analyze(own.changed(unit="pair"), cells),
        "Lost cells count as bad outcomes": sapkit.analyze(own, cells.fillna({"success": False})),
        "All cells, whatever their outcome": sapkit.analyze(
            plan({"reliability": RELIABILITY, "cost": COST | {"given": None}}), cells
        ),
        "Cache reads included": sapkit.analyze(own, cells.assign(tokens=cells.tokens + cells.cache_read_tokens)),
    }
    assert {key: estimates(value) for key, value in found.items()} == {k: estimates(v) for k, v in by_hand.items()}


@pytest.mark.parametrize("unit", ["task", "pair"])
def test_leaving_one_task_out(unit):
    cells, own = agent_cells(2, tasks=7, repeats=6, factor=0.8 if unit == "task" else 0.92), agent_plan(unit=unit)
    study = sapkit.open_study(own.changed(tasks=7, repetitions={"confirmatory": 6}), cells)
    without = {task: sapkit.analyze(own, cells[cells.task != task]) for task in sorted(set(cells.task))}
    left, costs = study.sensitivity.left_out, [results.findings[1].estimate for results in without.values()]
    assert dict(left.changes) == {t: r.verdict for t, r in without.items() if r.verdict != study.results.verdict}
    assert left.estimates[study.plan.findings[1]] == (min(costs), max(costs))


def test_flips_on_a_table_that_can_be_worked_by_hand():
    """Nine wins to none give p = 0.004. One new loss gives 0.021, and two give 0.065."""
    cells = agent_cells(tasks=30, repeats=1).assign(success=lambda f: (f.arm == "new") | (f.index >= 18))
    flips = sapkit.open_study(plan({"reliability": RELIABILITY}), cells).sensitivity.flips
    assert (flips.cells, flips.available, flips.verdict) == (2, 30, "inconclusive")


def test_strata_and_costs():
    cells = agent_cells(5, rates=(0.8, 0.6))
    (found,) = sapkit.open_study(agent_plan(unit="pair", rules=VETO), cells).sensitivity.selections
    wide = cells.pivot(index=["task", "seed"], columns="arm")
    a, b, spent = wide.success.new, wide.success.old, wide.tokens.sum(axis=1)
    strata = [a & b, a & ~b, ~a & b, ~a & ~b]
    assert found.pair_shares == pytest.approx([own.mean() for own in strata])
    assert found.cost_shares == pytest.approx([spent[own].sum() / spent.sum() for own in strata])
    assert found.per_success == pytest.approx((wide.tokens.new.sum() / a.sum(), wide.tokens.old.sum() / b.sum()))


def test_trimming_bounds_drop_the_surplus_from_either_end():
    assert trimming_bounds([np.array([1.0, 2, 3, 10]), np.array([4.0, 6])], [5, 5]) == pytest.approx((1.5 - 5, 6.5 - 5))


def test_pass_at_k_and_pass_hat_k():
    cells = agent_cells(tasks=2, repeats=4).assign(success=lambda f: (f.task == "t0") | (f.seed < 2))
    summary = sapkit.open_study(plan({"reliability": RELIABILITY}), cells).summaries[0]
    assert summary.pass_all == pytest.approx([3 / 4, (1 + 1 / 6) / 2, 1 / 2, 1 / 2])
    assert summary.pass_at == pytest.approx([3 / 4, (1 + 5 / 6) / 2, 1, 1])
