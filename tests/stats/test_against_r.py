"""Every column of each test, through the whole analysis, against the values of r_values.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from studies import finding

import sapkit
from sapkit.stats.corrections import adjust

R = json.loads(Path(__file__).with_name("r_values.json").read_text())


@pytest.mark.parametrize(
    ("key", "old", "options"),
    [
        ("t", "b", {"test": "t"}),
        ("t", "b", {"distribution": "normal"}),
        ("wilcoxon", "b", {}),
        ("welch", "short", {"distribution": "normal", "paired": False}),
        ("mann_whitney", "short", {"paired": False}),
        ("ratio", "b", {"test": "t", "scale": "ratio"}),
    ],
)
def test_columns(key, old, options):
    found = finding(R["a"], R[old], **options)
    assert {column: getattr(found, column) for column in R[key]} == pytest.approx(R[key], rel=1e-8)


def test_equivalence_is_two_one_sided_tests_at_half_the_level():
    found = finding(R["a"], R["b"], test="t", family={"equivalence": {"score": 2.2}})
    assert found.p == pytest.approx(R["equivalence_p"])
    assert (found.outcome, found.ci_high < 2.2) == ("equivalent", True)
    assert not finding(R["a"], R["b"], test="t", family={"equivalence": {"score": found.ci_high - 0.01}}).significant


def test_mann_whitney_is_exact_with_ties():
    assert finding(R["tied_a"], R["tied_b"], paired=False).p == pytest.approx(R["tied_mann_whitney_p"])


def test_signed_rank_is_exact_with_hundreds_of_tied_units():
    result = sapkit.signed_rank(R["many"])
    assert (result.p, result.method) == (pytest.approx(R["many_p"], rel=1e-9), "exact")


def test_two_proportions():
    found = finding([1] * 56 + [0] * 14, [1] * 48 + [0] * 32, kind="binary", paired=False)
    (low_a, high_a), (low_b, high_b) = R["wilson"]["a"], R["wilson"]["b"]
    limits = 0.2 - np.hypot(0.8 - low_a, high_b - 0.6), 0.2 + np.hypot(high_a - 0.8, 0.6 - low_b)
    assert (found.estimate, found.ci_low, found.ci_high, found.p) == pytest.approx((0.2, *limits, R["fisher_p"]))


@pytest.mark.parametrize("method", ["holm", "bh", "bonferroni"])
def test_corrections(method):
    assert adjust(R["p"], method) == pytest.approx(R[method])
