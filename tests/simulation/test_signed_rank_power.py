import numpy as np
import pytest
from scipy import stats

import sapkit
from sapkit.simulation.curves import audit_power
from sapkit.stats.rank_power import signed_rank_effect, signed_rank_pairs


@pytest.mark.parametrize(
    ("pairs", "alpha", "power"), [(10, 0.05, 0.785), (10, 0.025, 0.613), (20, 0.05, 0.985), (20, 0.025, 0.966)]
)
def test_published_powers(pairs, alpha, power):
    found = sapkit.signed_rank_power(pairs=pairs, effect=1, alpha=alpha, studies=100_000, seed=1)
    assert found.power == pytest.approx(power, abs=3 * found.mc_error + 0.001)
    assert found.mc_error == pytest.approx(np.sqrt(power * (1 - power) / 100_000), rel=0.05)


def test_the_same_draws_give_scipys_rejections():
    differences = np.random.default_rng(7).standard_normal((500, 14)) + 0.6
    rejected = np.mean(stats.wilcoxon(differences, axis=1, method="exact").pvalue <= 0.05)
    assert sapkit.signed_rank_power(pairs=14, effect=0.6, studies=500, seed=7).power == rejected


def test_five_pairs_have_no_power():
    assert sapkit.signed_rank_power(pairs=5, effect=9).power == 0
    assert signed_rank_effect(pairs=5, power=0.8) is None


def test_solving_for_pairs_and_for_the_effect():
    assert signed_rank_pairs(effect=1, power=0.8) == 11
    assert signed_rank_effect(pairs=10, power=0.785) == pytest.approx(1, abs=0.015)


def test_the_flagships_stated_powers_are_confirmed_and_a_wrong_one_is_not():
    flagship = sapkit.example("documentation-experiment")
    audit = audit_power(sapkit.load_plan(flagship))
    assert audit[["stated", "agrees"]].to_numpy().tolist() == [[0.786, True], [0.613, True]]
    wrong = audit_power(sapkit.load_plan(flagship, ["power.stated=[{pairs: 10, power: 0.9}]"]))
    assert wrong[["agrees", "flips"]].to_numpy().tolist() == [[False, True]]


@pytest.mark.parametrize("arguments", [{"pairs": 0}, {"pairs": 2.5}, {"alpha": 1}, {"effect": np.nan}])
def test_bad_arguments(arguments):
    with pytest.raises(sapkit.InputError, match=next(iter(arguments))):
        sapkit.signed_rank_power(**{"pairs": 10, "effect": 1} | arguments)
