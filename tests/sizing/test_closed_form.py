import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from sapkit.stats import closed_form
from sapkit.stats.binomial_power import exact_mcnemar_power, form_size
from sapkit.stats.proportions import above_chance, clustered_rate, design_effect, wilson
from sapkit.stats.stated import agrees

FROM_R = json.loads(Path(__file__).with_name("pwr_values.json").read_text())


@pytest.mark.parametrize("function", FROM_R)
def test_matches_r(function):
    for row in FROM_R[function]:
        arguments = {name: value for name, value in row.items() if name != "value"}
        assert getattr(closed_form, function)(**arguments) == pytest.approx(row["value"], abs=1e-8), arguments


def test_noncentral_t_stays_finite():
    assert closed_form.t_power(500, 0.5, 0.05) == 1.0
    for n in (2, 3, 30, 10**4, 10**9):
        powers = [closed_form.t_power(n, effect, 0.05) for effect in (0, 1e-6, 0.1, 2, 30, 1000)]
        assert powers[0] == pytest.approx(0.05)
        assert np.all(np.diff(powers) > -1e-9) and powers[-1] <= 1


def test_noncentral_t_has_no_holes():
    assert all(closed_form.t_power(10, shift / 10**0.5, 0.05) == 1 for shift in np.linspace(37, 47, 200))


def test_size_solver_at_a_huge_effect():
    assert closed_form.t_size(8, 0.8, 0.05) == 3
    assert closed_form.t_effect(20, 0.8, 0.05) == pytest.approx(0.66044, abs=5e-6)


def test_wilson_at_the_ends():
    assert wilson(0, 20, 0.05) == (0, pytest.approx(0.161, abs=5e-4))
    assert wilson(20, 20, 0.05) == (pytest.approx(0.839, abs=5e-4), 1)
    assert wilson(0, 0, 0.05) == (0, 1)


def test_wilson_matches_scipy_on_arrays():
    rng = np.random.default_rng(1)
    trials = rng.integers(1, 60, 50)
    successes = rng.integers(0, trials + 1)
    wanted = [stats.binomtest(k, n).proportion_ci(0.9, "wilson") for k, n in zip(successes, trials, strict=True)]
    assert np.transpose(wilson(successes, trials, 0.1)) == pytest.approx(np.array(wanted))


def test_counts_for_ten_points():
    assert (closed_form.wilson_size(0.1, 0.5, 0.05), closed_form.wald_size(0.1, 0.5, 0.05)) == (93, 97)
    assert (closed_form.wilson_size(0.1, 0, 0.05), closed_form.wald_size(0.1, 0, 0.05)) == (16, 0)  # z² (1/0.2 - 1)


def test_size_power_and_effect_invert_each_other():
    rng = np.random.default_rng(2)
    for _ in range(200):
        power, alpha, (p1, p2) = rng.uniform(0.6, 0.99), rng.uniform(0.001, 0.1), rng.uniform(size=2)
        delta, disagreement = abs(p1 - p2), p1 * (1 - p2) + p2 * (1 - p1)

        n = closed_form.two_proportions_size(p1, p2, power, alpha)
        below, at = (closed_form.two_proportions_power(size, p1, p2, alpha) for size in (n - 1, n))
        assert below < power <= at
        assert 0 < closed_form.two_proportions_effect(n, p1, power, alpha, p2 - p1) / (p2 - p1) <= 1

        n = closed_form.mcnemar_size(delta, disagreement, power, alpha)
        below, at = (closed_form.mcnemar_power(size, delta, disagreement, alpha) for size in (n - 1, n))
        assert below < power <= at
        found = closed_form.mcnemar_effect(n, disagreement, power, alpha)
        assert found <= delta and closed_form.mcnemar_power(n, found, disagreement, alpha) == pytest.approx(power)


def test_no_detectable_effect():
    assert closed_form.two_proportions_effect(50, 0.95, 0.8, 0.05) is None
    assert closed_form.two_proportions_effect(50, 0, 0.8, 0.05, -1) is None
    assert closed_form.two_proportions_effect(0, 0.5, 0.8, 0.05) is None
    assert closed_form.two_proportions_effect(0, 0, 0.8, 0.05) is None
    assert closed_form.mcnemar_effect(5, 0.2, 0.8, 0.05) is None


@pytest.mark.parametrize("alpha", [0.05, 0.0625])  # five wins of five give exactly 0.0625
def test_exact_mcnemar_power_by_enumeration(alpha):
    wanted = sum(
        stats.multinomial.pmf([wins, losses, 20 - wins - losses], 20, [0.35, 0.05, 0.6])
        for wins in range(21)
        for losses in range(min(wins, 21 - wins))
        if Fraction(2 * sum(math.comb(wins + losses, k) for k in range(losses + 1)), 2 ** (wins + losses)) <= alpha
    )
    assert exact_mcnemar_power(20, 0.3, 0.4, alpha) == pytest.approx(wanted)


def test_form_size_by_enumeration():
    def both(n):
        k = np.arange(n + 1)
        return stats.binom.pmf(k, n, 0.6)[stats.binom.sf(k - 1, n, 0.25) <= 0.00625].sum() ** 2

    assert form_size(0.6, 0.25, 0.8, 0.00625) == 1 + max(n for n in range(1, 80) if both(n) < 0.8)
    assert form_size(0.25, 0.25, 0.8, 0.05) is None


@pytest.mark.parametrize(("right", "items"), [(0, 5), (1, 5), (24, 40), (300, 300)])
def test_above_chance_is_the_exact_tail(right, items):
    tail = Fraction(sum(math.comb(items, k) * 3 ** (items - k) for k in range(right, items + 1)), 4**items)
    assert above_chance(right, items, 0.25) == pytest.approx(float(tail), rel=1e-12, abs=0)


def test_design_effect_is_the_variance_ratio():
    sizes = [1, 2, 7]
    cluster = np.repeat(range(3), sizes)
    correlations = np.where(np.eye(10), 1, 0.3 * (cluster[:, None] == cluster))
    assert design_effect(sizes, 0.3) == pytest.approx(correlations.sum() / 10)
    assert design_effect([], 0.3) == 1


def test_observed_design_effect_of_equal_clusters():
    successes = np.array([0, 0, 1, 3, 4, 4, 4])
    rate, effect = clustered_rate(np.array([0, 1, 3, 4]), np.full(4, 4), np.array([2, 1, 1, 3]))
    assert rate == pytest.approx(16 / 28)
    assert effect == pytest.approx(stats.sem(successes / 4) ** 2 / (rate * (1 - rate) / 28))


@pytest.mark.parametrize(
    ("stated", "computed", "slack", "wanted"),
    [
        (0.808, 0.8, {}, True),
        (0.792, 0.8, {}, True),
        (0.8081, 0.8, {}, False),
        (11, 10, {}, False),
        (11, 10, {"count": True}, True),
        (12, 10, {"count": True}, False),
        (0.63, 0.6, {"mc_error": 0.01}, True),
        (0.631, 0.6, {"mc_error": 0.01}, False),
        (-5.05, np.float64(-5), {}, True),
        (1, math.nan, {}, False),
    ],
)
def test_agrees(stated, computed, slack, wanted):
    assert agrees(stated, computed, **slack) is wanted
