"""Inputs on which other tools have given wrong answers."""

import numpy as np
import pytest
from studies import finding

import sapkit
from sapkit.stats.corrections import adjust


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([1, 2, 3, 4, 5, (0.1 + 0.2) - 0.3], 0.0625),
        ([1, 1, 2, 2, 2, 3, -2, 3], 0.0625),
        ([0], 1),
        ([0] * 5, 1),
        ([0] * 14, 1),
        (range(1, 56), 2.0**-54),
        ([1, 2, 4, 7, 11, 16, 22, 29, 37, -3], 0.009765625),
    ],
)
def test_signed_rank(differences, p):
    assert sapkit.signed_rank(list(differences)).p == pytest.approx(p, rel=1e-12, abs=0)


def test_a_tiny_p_is_never_zero():
    assert 0 < sapkit.signed_rank(np.arange(1, 5001)).p < 1e-300
    assert sapkit.signed_rank(np.arange(1, 5001)).method == "normal approximation"


def test_shift_with_ties_and_zeros():
    assert sapkit.hodges_lehmann([1, 1, 4]).estimate == 1.75
    assert sapkit.hodges_lehmann([0] * 6 + [1, 2, 3, 4, 5, 6]).estimate == 1.5


def test_rank_interval():
    found = sapkit.hodges_lehmann([1, 2, 4, 7, 11, 16, 22, 29, 37, -3])
    assert (found.estimate, found.ci_low, found.ci_high, round(found.level, 4)) == (11.5, 2.5, 22, 0.9512)


@pytest.mark.parametrize("differences", [[], [1, float("nan")], [[1, 2]], [float("inf")]])
def test_differences_that_are_not_a_list_of_numbers_are_refused(differences):
    with pytest.raises(sapkit.InputError, match="differences"):
        sapkit.signed_rank(differences)


def test_cliffs_delta_is_paired():
    new = np.arange(11, 62, 10)
    assert finding(new, new - 1).cliffs_delta == 1


def test_a_missing_p_keeps_its_place():
    p = [0.01, np.nan, 0.03]
    assert adjust(p, "holm") == pytest.approx([0.03, np.nan, 0.06], nan_ok=True)
    assert adjust(p, "bh") == pytest.approx([0.03, np.nan, 0.045], nan_ok=True)


def test_adjusted_values_are_monotone():
    assert adjust([0.03, 0.04], "holm") == pytest.approx([0.06, 0.06])
    assert adjust([0.03, 0.04], "bh") == pytest.approx([0.04, 0.04])


def test_no_discordant_pair():
    outcomes = [1] * 7 + [0] * 3
    assert finding(outcomes, outcomes, kind="binary").p == 1


def test_the_bootstrap_keeps_the_pairs():
    found = finding([11, 22, 31, 42, 51, 62], [10, 20, 30, 40, 50, 60], test="bootstrap")
    # The differences are three 1s and three 2s. Of the 64 resamples, 2 are constant and 12 have five of one value,
    # so the 5% point of the statistic is that of the latter: (1 / 3) / (1 / 6) = 2 standard errors.
    assert (found.ci_low, found.ci_high) == pytest.approx((1.5 - 2 * 0.05**0.5, 1.5 + 2 * 0.05**0.5))


@pytest.mark.parametrize("test", ["permutation", "bootstrap"])
def test_a_sampled_p_is_never_zero(test):
    found = finding(100 + np.arange(60) / 60, np.zeros(60) + 2, test=test)
    assert found.p == pytest.approx({"permutation": 2, "bootstrap": 1}[test] / 10_001)


@pytest.mark.parametrize("test", ["t", "bootstrap"])
def test_constant_differences_are_described_with_the_reason(test):
    new = np.array([0.71, 0.82, 0.93, 0.64, 0.55])
    found = finding(new, new - 0.01, test=test)
    assert (found.status, found.p, found.ci_low, found.estimate) == ("descriptive", None, None, pytest.approx(0.01))
    assert "do not vary" in found.reason


def test_scores_of_0_and_1_need_a_kind():
    with pytest.raises(sapkit.InputError, match=r"kind: binary.*kind: continuous"):
        finding([1, 0, 1], [0, 0, 1])
    assert finding([1, 0, 1], [0, 0, 1], kind="continuous").status == "tested"


def test_one_diverged_run_does_not_round_the_others_away():
    old = np.full(9, 0.5)
    found = finding([*(old[:8] + np.arange(1, 9) * 1e-4), 3e15], old)
    assert found.p == 2 / 2**9


def test_residues_are_no_wins_however_many_or_large_their_operands():
    assert sapkit.signed_rank([1, 2, 3, 4, 5] + [(0.1 + 0.2) - 0.3] * 6).p == 0.0625
    old = np.array([0.001] * 10 + [100_000.3] * 6 + [3e11 + 0.3] * 6)
    assert finding(np.nextafter(old, np.inf), old).p == 1


def test_the_bootstrap_sees_a_large_effect_in_tied_values():
    assert finding([7] * 7 + [8], [2] * 8, test="bootstrap").p < 0.001
