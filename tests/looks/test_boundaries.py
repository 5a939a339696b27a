import json
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

from sapkit.stats.boundaries import critical_values, level_at, overstatement, repeated_p, spent

DESIGNS = json.loads(Path(__file__).with_name("rpact_values.json").read_text())["designs"]


@pytest.mark.parametrize("design", DESIGNS, ids=lambda d: f"{d['spending']}-{d['alpha']}-{d['fractions']}")
def test_boundaries_agree_with_rpact(design):
    rule = design["alpha"], tuple(design["fractions"]), design["spending"]
    assert critical_values(*rule) == pytest.approx(design["critical"], abs=1e-5)
    assert spent(*rule) == pytest.approx(design["spent"], abs=1e-7)


@pytest.mark.parametrize("spending", ["obrien_fleming", "pocock"])
def test_two_looks_together_spend_alpha_by_scipys_bivariate_normal(spending):
    bounds, link = np.array(critical_values(0.05, (0.1, 1), spending)), np.sqrt(0.1)
    inside = stats.multivariate_normal(cov=[[1, link], [link, 1]]).cdf(bounds, lower_limit=-bounds)
    assert 1 - inside == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize("spending", ["obrien_fleming", "pocock"])
@pytest.mark.parametrize("fractions", [(0.4,), (0.5, 0.75), (0.3, 0.45, 0.8, 1)])
def test_the_repeated_p_is_the_alpha_whose_level_is_p(fractions, spending):
    for p in (1e-9, 0.0004, 0.02):
        alpha = optimize.brentq(lambda alpha, p=p: level_at(alpha, fractions, spending) - p, 1e-12, 0.3, xtol=1e-18)
        assert repeated_p(p, fractions, spending) == pytest.approx(alpha, rel=1e-5)
    found = repeated_p([0, *np.geomspace(1e-200, 1, 400), np.nan], fractions, spending)
    assert (np.diff(found[:-1]) >= 0).all()
    assert (found[-2], np.isnan(found[-1]), ((found > 0.3) & (found < 1)).any()) == (1, True, False)


def test_a_look_added_later_leaves_the_earlier_levels_alone():
    assert critical_values(0.05, (0.5, 0.75, 0.9, 1))[:2] == pytest.approx(critical_values(0.05, (0.5, 0.75, 1))[:2])


@pytest.mark.parametrize("spending", ["obrien_fleming", "pocock"])
def test_the_overstatement_at_each_look_is_that_of_simulated_studies(spending):
    fractions, drift = (0.5, 0.75, 0.9), stats.norm.isf(0.025) + stats.norm.ppf(0.8)
    shares = np.diff(fractions, prepend=0)
    scores = np.random.default_rng(0).normal(drift * shares, np.sqrt(shares), (200_000, 3)).cumsum(axis=1)
    crossed = np.abs(scores / np.sqrt(fractions)) >= critical_values(0.05, fractions, spending)
    for look, fraction in enumerate(fractions):
        stopped = crossed[:, look] & ~crossed[:, :look].any(axis=1) & (scores[:, look] > 0)
        simulated = scores[stopped, look].mean() / fraction / drift - 1
        assert overstatement(0.05, fractions[: look + 1], spending, 0.8) == pytest.approx(simulated, abs=0.005)
