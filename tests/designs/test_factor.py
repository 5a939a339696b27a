"""A second factor: averaging over its levels, and comparing two of them."""

import numpy as np
import pytest
from designed import SOLVED, designed, flip_p, found, limits, rows
from scipy import stats

import sapkit

FACTOR = {"factor": "model"}


def arms(seed=0, shape=(12, 2, 3)):
    rng = np.random.default_rng(seed)
    return rng.normal([[0.5], [4.5]], 1, shape), rng.normal([[0], [4]], 1, shape)


@pytest.mark.parametrize("endpoint", [{"kind": "binary"}, {}, {"test": "t"}, {"test": "permutation"}])
def test_with_equal_counts_it_is_the_usual_test_on_the_pooled_runs(endpoint):
    new, old = (values % 1 > 0.4 if "kind" in endpoint else values for values in arms())
    by_level = found(rows(new, old), {"y": endpoint}, columns=FACTOR)
    pooled = found(rows(new.reshape(12, 6), old.reshape(12, 6)), {"y": endpoint})
    for name in ("units", "pairs", "estimate", "ci_low", "ci_high", "p", "general_p"):
        assert getattr(by_level, name) == pytest.approx(getattr(pooled, name))


def test_levels_weigh_equally_on_the_tasks_that_have_them_all():
    new, old = arms(shape=(12, 2, 6))
    new[:, 1, 1:] = new[0, 1] = old[0, 1] = np.nan
    results, plan = rows(new, old), designed({"y": {"test": "t"}}, columns=FACTOR)
    finding = sapkit.analyze(plan, results).findings[0]
    a, b = (np.nanmean(values[1:], axis=2).mean(axis=1) for values in (new, old))
    assert (finding.units, finding.unmatched, finding.estimate) == (11, 1, pytest.approx((a - b).mean()))
    assert finding.p_alone == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert sapkit.to_arms(plan, results)["mean"].tolist() == pytest.approx([a.mean(), b.mean()])
    board = plan.changed(leaderboard={"endpoint": "y"}, repetitions={"tolerance": 0.1})
    assert sapkit.compare_pairs(board, results)["difference"].abs().item() == pytest.approx(abs(finding.estimate))


def test_a_median_weighs_the_levels_equally():
    new, old = arms(shape=(8, 2, 4))
    new[:, 1, 2:] = np.nan
    balanced = np.concatenate([new[:, 0], new[:, 1, :2], new[:, 1, :2]], axis=1)
    units = sapkit.to_units(designed(columns=FACTOR), rows(new, old))
    assert units["treatment"].tolist() == pytest.approx(np.median(balanced, axis=1))


def test_a_missing_level_is_a_lost_run():
    new = np.ones((10, 2, 1))
    new[:3, 1] = np.nan
    finding = found(rows(new, np.zeros((10, 2, 1))), SOLVED, columns=FACTOR)
    assert (finding.holes_treatment, finding.estimate, finding.filled_estimate) == (3, 1, pytest.approx(17 / 20))


def test_each_level_is_shown_as_a_pocket_that_selects_it_would_be():
    results = rows(*arms())
    pockets = {level: {"where": {"model": level}} for level in "ab"}
    selected = sapkit.analyze(designed(columns=FACTOR, pockets=pockets, family={"pockets": [*"ab"]}), results)
    parts = sapkit.to_parts(designed(columns=FACTOR), results)
    for part, finding in zip(parts.itertuples(), selected.findings, strict=True):
        alone = found(results[results["model"] == part.part])
        assert (
            (part.estimate, *limits(part)) == (alone.estimate, *limits(alone)) == (finding.estimate, *limits(finding))
        )


@pytest.mark.parametrize("order", [1, -1])
def test_between_tests_the_difference_of_differences(order):
    new, old = arms()
    keys = {"columns": FACTOR, "between": [*"ab"][::order]}
    for endpoint, reduce, test in (({"test": "t"}, np.mean, stats.ttest_rel), ({}, np.median, stats.wilcoxon)):
        gains = reduce(new, axis=2) - reduce(old, axis=2)
        assert found(rows(new, old), {"y": endpoint}, **keys).p == pytest.approx(test(*gains.T).pvalue)
    new, old = new > 0.3, old > 0.3
    values = order * (new.sum(axis=2) - old.sum(axis=2)) @ [1, -1]
    finding, student = found(rows(new, old), SOLVED, **keys), stats.ttest_1samp(values / 3, 0)
    assert finding.p == pytest.approx(max(flip_p(values), student.pvalue))
    assert limits(finding) == pytest.approx(student.confidence_interval())


def test_between_is_not_won_by_the_comparator_losing_its_worst_runs():
    new, old = np.random.default_rng(2).normal(0, 1, (2, 200, 2, 4))
    results = rows(new, old)
    results.loc[(results["arm"] == "old") & (results["model"] == "b") & (results["y"] < -0.7), "y"] = np.nan
    finding = found(results, {"y": {"test": "t"}}, columns=FACTOR, between=[*"ab"])
    assert (finding.leans, finding.p_alone < 1e-4, finding.significant) == ("better", True, False)
