"""Tasks in clusters, and benchmarks that weigh equally, against brute force."""

import numpy as np
import pytest
from designed import SOLVED, designed, flip_p, found, limits, rows, signs
from scipy import stats

import sapkit
from sapkit.analyses.sensitivity.fragility import leave_one_out

CLUSTERS, BENCHMARKS = {"cluster": "group"}, {"benchmark": "group"}
SIZES = [9, 6, 4, 3, 3, 2, 2, 1]


def grouped(seed, sizes=SIZES, seeds=1):
    rng, groups = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    new = rng.normal(0.7, 1, (len(groups), seeds)) + rng.normal(0, 1, len(sizes))[groups, None]
    return new, rng.normal(0, 1, new.shape), groups


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("binary", [True, False])
def test_a_clustered_mean_flips_whole_clusters(seed, binary):
    new, old, groups = grouped(seed, seeds=3)
    new, old = (new > 0, old > 0) if binary else (new, old)
    finding = found(rows(new, old, group=groups), SOLVED if binary else {"y": {"test": "t"}}, columns=CLUSTERS)
    sums, subsets = np.bincount(groups, new.mean(axis=1) - old.mean(axis=1)), signs(8)[1:] < 0
    means, k = np.sort(subsets @ sums / (subsets @ SIZES)), int(2**8 * 0.025)
    assert (finding.p, finding.estimate) == pytest.approx((flip_p(sums), sums.sum() / 30))
    assert limits(finding) == pytest.approx((means[k - 1], means[-k]))


@pytest.mark.parametrize("seed", range(3))
def test_clustered_ranks_have_the_interval_that_inverts_their_test(seed):
    new, old, groups = grouped(seed)
    finding, differences = found(rows(new, old, group=groups), columns=CLUSTERS), (new - old)[:, 0]

    def p(shift):
        return flip_p(np.bincount(groups, np.sign(differences - shift) * stats.rankdata(abs(differences - shift))))

    assert finding.p == pytest.approx(p(0))
    assert finding.estimate == pytest.approx(np.median(((differences + differences[:, None]) / 2)[np.triu_indices(30)]))
    assert p(finding.ci_low - 1e-8) <= 0.05 < p(finding.ci_low + 1e-8)
    assert p(finding.ci_high + 1e-8) <= 0.05 < p(finding.ci_high - 1e-8)


def test_many_clusters_draw_their_subsets():
    new, old, groups = grouped(0, [2] * 300)
    finding = found(rows(new, old, group=groups), {"y": {"test": "t"}}, columns=CLUSTERS)
    student = stats.ttest_1samp((new - old).reshape(300, 2).mean(axis=1), 0).confidence_interval()
    assert limits(finding) == pytest.approx(student, abs=0.01)


def test_the_veto_counts_clusters_and_the_scope_reads_their_means():
    groups, ones = np.repeat(range(10), 40), np.ones((400, 1))
    rules = {"success": "non_inferior", "non_inferiority": {"endpoint": "y", "margin": -0.05}}
    finding = found(rows(ones, ones, group=groups), SOLVED, columns=CLUSTERS, rules=rules)
    assert -finding.bound == pytest.approx(stats.binomtest(0, 10).proportion_ci(method="wilson").high)
    assert -finding.general_low == pytest.approx(stats.binomtest(0, 10).proportion_ci().high)


def test_sensitivity_leaves_out_whole_clusters_and_tries_no_groups():
    new, old, groups = grouped(0)
    plan, results = designed({"y": {"test": "t"}}, columns=CLUSTERS), rows(new, old, group=groups)
    without = leave_one_out(plan, results)
    assert without["estimate"].tolist() == pytest.approx([(new - old)[groups != each].mean() for each in range(8)])
    varied = sapkit.vary(plan, results).set_index("variation")["p"].to_dict()
    assert varied == {"tasks ungrouped": pytest.approx(stats.ttest_rel(new, old).pvalue[0])}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("binary", [True, False])
def test_two_benchmarks_give_welchs_interval_for_half_their_sum(seed, binary):
    new, old, groups = grouped(seed, [11, 4], seeds=4)
    new, old = (new > 0.5, old > 0.5) if binary else (new, old)
    results, plan = rows(new, old, group=groups), designed(SOLVED if binary else None, columns=BENCHMARKS)
    finding, differences = sapkit.analyze(plan, results).findings[0], new.mean(axis=1) - old.mean(axis=1)
    welch = stats.ttest_ind(differences[:11] / 2, -differences[11:] / 2, equal_var=False)
    exact = flip_p(4 * differences * np.where(groups, 55, 20)) if binary else 0
    assert (finding.p, *limits(finding)) == pytest.approx((max(welch.pvalue, exact), *welch.confidence_interval()))
    means = [(arm[:11].mean() + arm[11:].mean()) / 2 for arm in (new, old)]
    assert [finding.average_treatment, finding.average_comparator] == pytest.approx(means)
    assert sapkit.to_arms(plan, results)["mean"].tolist() == pytest.approx(means)
    assert sapkit.to_parts(plan, results)["estimate"].mean() == pytest.approx(finding.estimate)


@pytest.mark.parametrize("endpoints", [SOLVED, {"y": {"kind": "continuous"}}])
def test_a_benchmark_of_one_task_is_named(endpoints):
    new, old, groups = grouped(0, [12, 1])
    finding = found(rows(new > 0, old > 0, group=groups), endpoints, columns=BENCHMARKS)
    assert (finding.status, finding.ci_low) == ("descriptive", None)
    assert "the benchmark 1 has fewer than two tasks" in finding.reason


def test_identical_arms_pass_a_gate_only_if_every_benchmark_is_large():
    rules = {"success": "non_inferior", "non_inferiority": {"endpoint": "y", "margin": -0.05}}
    for sizes, passes in (([100, 100], True), ([190, 10], False)):
        results = rows(np.ones((200, 1)), np.ones((200, 1)), group=np.repeat([0, 1], sizes))
        assert found(results, SOLVED, columns=BENCHMARKS, rules=rules).non_inferior is passes


def test_a_margin_is_read_when_every_cluster_has_the_same_mean():
    new = np.tile([[1], [1], [0]], (10, 1))
    rules = {"non_inferiority": {"endpoint": "y", "margin": -0.05}}
    finding = found(rows(new, 0 * new, group=np.repeat(range(10), 3)), SOLVED, columns=CLUSTERS, rules=rules)
    assert finding.bound == pytest.approx(2 / 3 - stats.binomtest(0, 10).proportion_ci(method="wilson").high)
