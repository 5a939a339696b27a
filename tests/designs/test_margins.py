"""`success: non_inferior`, lists of margins, and margins on continuous endpoints."""

import numpy as np
import pytest
from designed import SOLVED, designed, found, rows
from scipy import stats
from studies import case

import sapkit
from sapkit.decision.feasibility import check_plan


def gate(*margins):
    return {"success": "non_inferior", "non_inferiority": [{"endpoint": e, "margin": m} for e, m in margins]}


def noisy(shift, tasks=40):
    rng = np.random.default_rng(1)
    old = rng.normal(100, 10, (tasks, 1))
    return old + shift + rng.normal(0, 3, old.shape), old


@pytest.mark.parametrize(
    ("shift", "verdict"), [(0, "supported"), (-2, "supported"), (-5, "inconclusive"), (-9, "against")]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_continuous_gate_reads_the_t_interval(shift, verdict, sign):
    new, old = noisy(shift)
    endpoints = {"y": {"test": "t", "better": "higher" if sign > 0 else "lower"}}
    results = sapkit.analyze(designed(endpoints, rules=gate(("y", -5))), rows(sign * new, sign * old))
    limits = stats.ttest_rel(new[:, 0], old[:, 0]).confidence_interval()
    assert (results.findings[0].bound, results.findings[0].far_bound) == pytest.approx(limits)
    assert (results.verdict, results.scope) == (verdict, "tested_tasks" if verdict == "supported" else None)


@pytest.mark.parametrize(("factor", "verdict"), [(1.05, "supported"), (1.1, "inconclusive"), (1.2, "against")])
def test_a_ratio_has_a_factor_as_its_margin(factor, verdict):
    new, old = noisy(0)
    endpoints = {"y": {"test": "t", "better": "lower", "scale": "ratio"}}
    results = sapkit.analyze(designed(endpoints, rules=gate(("y", 1.1))), rows(factor * new, old))
    most = stats.ttest_rel(np.log(factor * new[:, 0]), np.log(old[:, 0])).confidence_interval().high
    assert (results.verdict, results.findings[0].bound) == (verdict, pytest.approx(-most))
    assert verdict == "against" or "10%" in results.reason


def test_lost_values_count_at_the_worst_seen():
    new, old = noisy(0)
    results = rows(new, old)
    results.loc[[0, 1, 2], "y"] = np.nan
    new[:3] = min(new[3:].min(), old.min())
    finding = found(results, {"y": {"test": "t"}}, rules=gate(("y", -2)))
    assert finding.bound == pytest.approx(stats.ttest_rel(new[:, 0], old[:, 0]).confidence_interval().low)
    assert (finding.ci_low > -2, finding.non_inferior) == (True, False)


def test_tied_ranks_cannot_clear_a_margin_that_the_mean_fails():
    old = np.full((200, 1), 0.9)
    new = np.where(np.arange(200)[:, None] < 25, 0.1, old)
    finding = found(rows(new, old), rules=gate(("y", -0.05)))
    assert (finding.ci_low, finding.non_inferior) == (0, False)
    assert finding.bound == pytest.approx(stats.ttest_rel(new[:, 0], old[:, 0]).confidence_interval().low)
    assert found(rows(old, old), rules=gate(("y", -0.05))).non_inferior


@pytest.mark.parametrize(
    ("margins", "verdict"),
    [({"y": -0.2, "z": -5}, "supported"), ({"y": -0.01, "z": -5}, "inconclusive"), ({"y": -0.2}, "against")],
)
def test_every_margin_must_be_cleared_and_other_harm_still_counts(margins, verdict):
    results = rows(*noisy(-2)).rename(columns={"y": "z"}).assign(y=1)
    assert sapkit.analyze(designed(SOLVED | {"z": {}}, rules=gate(*margins.items())), results).verdict == verdict


def test_hidden_failures_do_not_pass_a_gate():
    results = rows(np.ones((300, 1)), np.ones((300, 1)))
    plan = designed(SOLVED, rules=gate(("y", -0.05)))
    assert [sapkit.analyze(plan, results.iloc[lost:]).verdict for lost in (0, 14)] == ["supported", "inconclusive"]


def test_a_tolerated_loss_is_said():
    assert "smaller loss" in case("designs/gate-small-loss-within-margin").results.reason


def test_check_asks_of_a_gate_only_what_its_margin_needs():
    found = check_plan(designed(SOLVED, tasks=5, rules=gate(("y", -0.05))))
    assert [obstacle.key for obstacle in found.obstacles] == ["rules.non_inferiority"]
    assert not found.tensions
