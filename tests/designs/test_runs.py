"""`unit: run`: fixed tasks, and runs that are not paired."""

import numpy as np
import pytest
from designed import SOLVED, designed, found, limits, rows
from scipy import stats

import sapkit
from sapkit.stats.fixed_tasks import FixedRates


def test_one_task_gives_welchs_test():
    rng = np.random.default_rng(0)
    new, old = rng.normal(1, 3, (1, 11)), rng.normal(0, 1, (1, 9))
    finding, welch = found(rows(new, old), unit="run"), stats.ttest_ind(new[0], old[0], equal_var=False)
    assert (finding.p, *limits(finding)) == pytest.approx((welch.pvalue, *welch.confidence_interval()))


def test_only_variation_within_a_task_counts():
    rng = np.random.default_rng(0)
    new, old = rng.normal(0.3, 1, (2, 4, 6))
    moved = new + np.array([[30], [-10], [-10], [-10]])
    assert limits(found(rows(moved, old), unit="run")) == pytest.approx(limits(found(rows(new, old), unit="run")))


@pytest.mark.parametrize("test", ["t", "iqm"])
def test_five_runs_against_fifty_are_all_tested_without_labels(test):
    rng = np.random.default_rng(0)
    new, old = rng.lognormal(0.7, 0.4, (6, 5)), rng.lognormal(0, 0.4, (6, 50))
    plan = designed({"y": {"test": test}}, unit="run")
    results, unlabelled = (sapkit.analyze(plan, data) for data in (rows(new, old), rows(new, old).drop(columns="seed")))
    finding, cut = results.findings[0], 0.25 * (test == "iqm")
    assert (results.verdict, results.scope) == ("supported", "tested_tasks")
    assert (finding.units_treatment, finding.units_comparator, finding.attrition_gap) == (30, 300, 0)
    assert finding.estimate == pytest.approx(stats.trim_mean(new, cut, None) - stats.trim_mean(old, cut, None))
    assert unlabelled.findings[0].p == finding.p


def test_single_runs_fall_back_on_the_variation_between_tasks():
    new, old = np.random.default_rng(0).normal(0, 1, (2, 12, 1))
    finding = found(rows(new, old), unit="run")
    assert stats.ttest_rel(new, old).pvalue[0] <= finding.p < 1


@pytest.mark.parametrize(("m", "n"), [(2, 2), (2, 100), (5, 40), (30, 30), (100, 100)])
def test_rates_hold_their_level_exactly_on_one_task(m, n):
    a, b = (count.reshape(-1, 1) for count in np.meshgrid(range(m + 1), range(n + 1)))
    rates = FixedRates(a / m, np.full(a.shape, m), b / n, np.full(a.shape, n))
    for first, second in ((0.5, 0.5), (0.9, 0.9), (0.99, 0.99), (0.95, 1), (0.7, 0.8)):
        test, chance = rates.test(first - second), (stats.binom.pmf(a, m, first) * stats.binom.pmf(b, n, second))[:, 0]
        assert max(chance @ ((test.p <= 0.05) & (test.direction == side)) for side in (1, -1)) < 0.029


def test_the_interval_of_rates_inverts_their_test():
    rng = np.random.default_rng(0)
    for chance in (0.5, 0.9, 1):
        m, n = rng.integers(1, 30, (2, 1, 8))
        rates = FixedRates(rng.binomial(m, chance) / m, m, rng.binomial(n, chance) / n, n)
        estimate, low, high = rates.interval(0.05)
        assert low < estimate < high
        assert [rates.test(limit[0]).p[0] for limit in (low, high)] == pytest.approx([0.05, 0.05])


def test_tasks_weigh_equally_and_lost_runs_are_filled():
    new = np.array([[1] * 20, [0, 0] + [np.nan] * 18])
    results = rows(new, np.zeros((2, 20))).drop(columns="seed")
    results.loc[:9, "y"] = np.nan
    finding = found(results, SOLVED, unit="run")
    assert (finding.estimate, finding.filled_estimate) == (0.5, 0.25)
