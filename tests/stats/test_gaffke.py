"""Gaffke's bound, against the plain recursion, Dirichlet draws and the binomial."""

import numpy as np
import oracle
import pytest
from scipy import stats

from sapkit.stats import gaffke


def differences(kind, size):
    rng = np.random.default_rng(size)
    return {
        "coarse": rng.choice([-1, 0, 1], size, p=[0.1, 0.7, 0.2]),
        "rates": (rng.binomial(10, 0.8, size) - rng.binomial(10, 0.7, size)) / 10,
        "distinct": rng.uniform(-0.3, 0.6, size),
        "one loss": np.full(size, 0.02),
        "one gain": np.append(np.full(size - 1, -0.01), 1),
    }[kind].astype(float)


@pytest.mark.parametrize("size", [3, 39, 41, 300])
@pytest.mark.parametrize("kind", ["coarse", "rates", "distinct", "one loss", "one gain"])
def test_one_study_and_a_batch_match_the_recursion(kind, size):
    values = differences(kind, size)
    for mean in (-0.05, 0, 0.013):
        wanted = oracle.gaffke_chance(values, mean)
        assert gaffke.chance_at_most(values[None], mean, -1)[0] == pytest.approx(wanted, rel=1e-7)
        assert gaffke.chance_at_most(np.tile([*values, np.nan], (9, 1)), mean, -1) == pytest.approx(wanted, rel=1e-9)


def test_the_chance_is_that_of_a_dirichlet_average():
    values = differences("rates", 12)
    averages = np.random.default_rng(0).dirichlet(np.ones(13), 100_000) @ np.append(values, -1)
    assert gaffke.lower_limit(values, -1, 0.025) == pytest.approx(np.quantile(averages, 0.025), abs=0.005)


@pytest.mark.parametrize(("wins", "size"), [(0, 6), (6, 6), (7, 20), (180, 200), (3000, 5000)])
def test_zeros_and_ones_give_clopper_and_pearsons_limit(wins, size):
    wanted = stats.binomtest(wins, size).proportion_ci().low
    assert gaffke.lower_limit(1.0 * (np.arange(size) < wins), 0, 0.025) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(("wins", "losses"), [(9, 1), (60, 35), (1500, 1300)])
def test_one_run_a_task_gives_mcnemars_p(wins, losses):
    values = np.repeat([1.0, -1, 0], [wins, losses, 50])
    assert 2 * gaffke.chance_at_most(values[None], 0, -1)[0] == pytest.approx(
        stats.binomtest(wins, wins + losses).pvalue
    )
