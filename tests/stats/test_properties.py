"""Seeded comparisons with brute force and with SciPy."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, stats

from sapkit.stats import independent, inversion, ranks, resampling, selection, signs
from sapkit.stats.iqm import iqm_difference
from sapkit.stats.rates import PairedRates
from sapkit.stats.repeats import all_of, between_share
from sapkit.stats.resampling import Stream

SEEDS = pytest.mark.parametrize("seed", range(5))


def by_enumeration(signed):
    sums = np.array(list(product((1, -1), repeat=len(signed)))) @ np.abs(signed)
    return min(1, 2 * min(np.mean(sums >= sum(signed)), np.mean(sums <= sum(signed))))


@SEEDS
def test_the_kernel_matches_enumeration_in_a_batch(seed):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-9, 12, (40, 10)) * rng.integers(0, 3, (40, 10)) * rng.choice([1, 6], (40, 1))
    weights[:3] = [[0] * 10, [4] * 7 + [-4] * 3, [100] + [0] * 9]
    assert signs.sign_test(weights).p == pytest.approx([by_enumeration(row) for row in weights], rel=1e-12)


def test_small_weights_stay_exact_for_thousands_of_units():
    counts = {1: 1300, -1: 1200, 2: 330, -2: 270}
    found = signs.sign_test(np.repeat(list(counts), list(counts.values()))[None])
    twos = np.arange(601)
    tail = stats.binom.pmf(twos, 600, 0.5) @ stats.binom.cdf(1200 + 540 - 2 * twos, 2500, 0.5)
    assert (found.p[0], found.exact[0]) == (pytest.approx(2 * tail, rel=1e-9), True)


@SEEDS
def test_signed_rank_with_ties_zeros_and_gaps(seed):
    rng = np.random.default_rng(seed)
    rows = np.concatenate([rng.integers(-4, 6, (15, 11)), rng.normal(0.5, 1, (15, 11))])
    rows[rng.random(rows.shape) < 0.2] = np.nan
    kept = [row[np.abs(row) > 0] for row in rows]
    wanted = [by_enumeration(np.sign(row) * stats.rankdata(np.abs(row))) for row in kept]
    assert ranks.signed_rank(rows).p == pytest.approx(wanted, rel=1e-12)


def test_the_approximation_takes_over_smoothly():
    differences = np.random.default_rng(0).normal(0.06, 1, 1500)
    wanted = stats.wilcoxon(differences, method="asymptotic", correction=True).pvalue
    assert ranks.signed_rank(differences[None]).p[0] == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("draw", ["normal", "ties", "decimals", "constant", "outlier"])
def test_selection_finds_the_walsh_averages_that_sorting_does(draw):
    rng = np.random.default_rng(3)
    values = {
        "normal": rng.normal(size=900),
        "ties": rng.integers(-2, 3, 900).astype(float),
        "decimals": rng.integers(-30, 40, 900) / 100,
        "constant": np.full(900, 0.3),
        "outlier": np.append(rng.normal(size=899), 1e30),
    }[draw]
    walsh = np.sort((values[:, None] + values)[np.triu_indices(900)] / 2)
    assert len(walsh) > selection._ENUMERATE
    k = signs.critical_rank(np.array([900]), 0.05)[0]
    wanted = np.median(walsh), walsh[k - 1], walsh[-k]
    assert np.ravel(ranks.hodges_lehmann(values[None], 0.05)) == pytest.approx(wanted, rel=1e-12, abs=1e-15)


def test_critical_ranks_match_the_published_table():
    """The two-sided 5% critical values of the signed-rank statistic are 0, 8, 52, 137 and 434."""
    assert (signs.critical_rank(np.array([5, 6, 10, 20, 30, 50]), 0.05) - 1).tolist() == [-1, 0, 8, 52, 137, 434]


@SEEDS
def test_coverage_by_inversion_agrees_with_the_limits(seed):
    differences = np.random.default_rng(seed).normal(0.5, 1, (200, 12))
    _, low, high = ranks.hodges_lehmann(differences, 0.2)
    assert (ranks.shift_side(differences, 0.3, 0.2) == 1 * (low > 0.3) - (high < 0.3)).all()


@SEEDS
def test_dominance(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(-3, 4, (2, 30, 6)).astype(float)
    first[:, 4:], second[:10, 1:] = np.nan, np.nan
    wanted = np.nanmean(np.sign(first[:, :, None] - second[:, None, :]), axis=(1, 2))
    assert ranks.dominance(first, second) == pytest.approx(wanted)


@pytest.mark.parametrize(("wins", "losses", "pairs"), [(6, 16, 161), (0, 0, 10), (9, 0, 12), (3, 4, 7)])
def test_tangos_limits_are_where_the_constrained_likelihoods_score_is_critical(wins, losses, pairs):
    a, b = np.zeros((2, 1, pairs), dtype=int)
    a[0, :wins], b[0, wins : wins + losses] = 1, 1
    for (limit,) in PairedRates(a, np.ones_like(a), b, np.ones_like(a)).interval(0.05)[1:]:

        def misfit(q, d=limit):
            return -stats.multinomial.logpmf([wins, losses, pairs - wins - losses], pairs, [q + d, q, 1 - 2 * q - d])

        bounds = max(0, -limit), (1 - limit) / 2
        q = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
        score = (wins - losses - pairs * limit) / np.sqrt(pairs * (2 * q + limit * (1 - limit)))
        assert abs(score) == pytest.approx(stats.norm.isf(0.025), abs=1e-5)


@SEEDS
@pytest.mark.parametrize("sizes", [(9,), (6, 5)])
def test_permutation_matches_scipy_and_its_interval_inverts_it(seed, sizes):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(1 - index, 1, size).round(1) for index, size in enumerate(sizes)]

    def scipy_p(difference):
        def statistic(first, *rest, axis):
            return first.mean(axis) - sum(sample.mean(axis) for sample in rest)

        kind = "samples" if len(sizes) == 1 else "independent"
        return stats.permutation_test([samples[0] - difference, *samples[1:]], statistic, permutation_type=kind).pvalue

    test, (_, low, high) = resampling.permutation([sample[None] for sample in samples], Stream(0), 0.05)
    assert test.p[0] == pytest.approx(scipy_p(0))
    assert (
        min(scipy_p(low[0] + 1e-6), scipy_p(high[0] - 1e-6))
        > 0.05
        >= max(scipy_p(low[0] - 1e-6), scipy_p(high[0] + 1e-6))
    )


@pytest.mark.parametrize("sizes", [(40,), (30, 25)])
def test_sampled_tests_and_intervals_match_scipy(sizes):
    rng = np.random.default_rng(1)
    samples = [rng.normal(0.3 - 0.4 * index, 1, size) for index, size in enumerate(sizes)]

    test, (_, low, high) = resampling.bootstrap([sample[None] for sample in samples], Stream(0), 0.05)
    t = stats.ttest_1samp(samples[0], 0) if len(sizes) == 1 else stats.ttest_ind(*samples, equal_var=False)
    assert (low[0], high[0]) == pytest.approx(tuple(t.confidence_interval()), abs=0.02)
    inside, outside = (
        resampling.bootstrap([sample[None] for sample in samples], Stream(0), 0.05, low[0] + step)[0].p[0]
        for step in (1e-9, -1e-9)
    )
    assert inside > 0.05 >= outside
    assert test.p[0] == pytest.approx(t.pvalue, abs=0.015)
    permuted, _ = resampling.permutation([sample[None] for sample in samples], Stream(0), 0.05)
    assert permuted.p[0] == pytest.approx(t.pvalue, abs=0.015)


def test_large_mann_whitney_matches_scipy():
    first, second = np.random.default_rng(0).integers(0, 30, (2, 400)).astype(float)
    wanted = stats.mannwhitneyu(first, second[:300] + 1, method="asymptotic").pvalue
    assert independent.mann_whitney(first[None], second[None, :300] + 1).p[0] == pytest.approx(wanted)


@pytest.mark.parametrize("resample_tasks", [True, False])
def test_iqm_is_the_trimmed_mean_and_its_error_is_the_sampling_sd(resample_tasks):
    rng = np.random.default_rng(0)
    levels = rng.normal(0, 1, (2, 1500 if resample_tasks else 1, 40, 1))
    first, second = levels + rng.normal(0, 1, (2, 1500, 40, 4))
    truths = stats.trim_mean(first.reshape(1500, -1), 0.25, axis=1) - stats.trim_mean(
        second.reshape(1500, -1), 0.25, axis=1
    )
    found = iqm_difference(first[:20], second[:20], Stream(0, 500), resample_tasks=resample_tasks)
    assert found.estimate == pytest.approx(truths[:20])
    assert found.error.mean() == pytest.approx(truths.std(), rel=0.12)


@SEEDS
def test_pass_hat_k_counts_subsets(seed):
    outcomes = (np.random.default_rng(seed).random((8, 5)) < 0.6).astype(float)
    wanted = [np.mean([all(sample) for task in outcomes for sample in combinations(task, k)]) for k in range(1, 6)]
    assert all_of(outcomes, 10) == pytest.approx(wanted)


def test_the_share_between_tasks_follows_from_the_f_ratio():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(9, 1)) + rng.normal(size=(9, 4))
    f = stats.f_oneway(*values).statistic
    assert between_share(values[None])[0] == pytest.approx((f - 1) / (f + 3))


@pytest.mark.parametrize(("shape", "resample_tasks"), [((3, 2), False), ((6, 3), True)])
def test_iqm_holds_its_level_with_few_runs(shape, resample_tasks):
    first, second = np.random.default_rng(0).normal(size=(2, 1000, *shape))
    found = iqm_difference(first, second, Stream(0, 200), resample_tasks=resample_tasks)
    assert np.mean(found.test().p <= 0.05) < 0.065


@pytest.mark.parametrize("share", [0.5, 0.46, 0.35, 0.3])
@pytest.mark.parametrize("kind", ["tied ranks", "one giant", "nearly even"])
def test_a_tail_by_inversion_is_the_counted_one(kind, share):
    rng = np.random.default_rng(0)
    weights = {
        "tied ranks": 2 * stats.rankdata(rng.integers(0, 30, 400)),
        "one giant": np.append(rng.integers(1, 100, 400), 1000),
        "nearly even": np.append(2 * rng.integers(1, 100, 400), 1),
    }[kind].astype(int)
    chances, limit = np.ones(1), int(share * weights.sum())
    for weight in weights:
        chances = (np.pad(chances, (weight, 0)) + np.pad(chances, (0, weight))) / 2
    assert inversion.subset_tail(weights, limit) == pytest.approx(chances[: limit + 1].sum(), rel=1e-11, abs=0)


@pytest.mark.parametrize("size", [25, 60, 140])
@pytest.mark.parametrize("kind", ["ranks", "tied ranks", "few values", "small", "nearly a lattice"])
def test_a_p_that_is_only_compared_with_levels_is_on_the_exact_side_of_each(kind, size):
    rng, levels = np.random.default_rng(size), (0.5, 0.05, 0.025, 0.001)
    weights = {
        "ranks": np.arange(1, size + 1),
        "tied ranks": 2 * stats.rankdata(rng.integers(0, 20, (400, size)), axis=1),
        "few values": 2 * stats.rankdata(rng.random((400, size)) < 0.9, axis=1),
        "small": rng.choice([1, 2, 3], (400, size), p=[0.6, 0.3, 0.1]),
        "nearly a lattice": np.append(np.full(size - 2, 30), [1, 2]),
    }[kind].astype(int)
    signed = weights * np.where(rng.random((400, size)) < 0.5 + 1.2 / size**0.5, 1, -1)
    exact, quick = signs.sign_test(signed), signs.sign_test(signed, levels)
    assert ((exact.p[:, None] <= levels) == (quick.p[:, None] <= levels)).all()
    assert kind != "tied ranks" or size < 100 or quick.exact.mean() < 0.1
