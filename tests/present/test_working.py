"""The notebooks' intermediate values, put through the notebooks' formulas, give the Summary's numbers."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import plan

import sapkit
from sapkit.analyses.experiment import first_page, tables
from sapkit.analyses.experiment.working import to_working


def opened(example):
    return sapkit.open_study(sapkit.example(example))


def working(study):
    return to_working(study.plan, study.runs, first_page.listed(study.findings))


def score(row, delta):
    w, lost, spread = row.wins / row.pairs, row.losses / row.pairs, delta * (1 - delta)
    b = (2 - w + lost) * delta - w - lost
    q = (math.sqrt(b**2 + 8 * lost * spread) - b) / 2
    return abs(w - lost - delta) * math.sqrt(row.pairs / row.design_effect / (q + spread))


def test_rates_with_repeats_at_a_look():
    study = opened("interim-looks")
    (row,) = working(study).itertuples()
    units = sapkit.to_units(study.plan, study.runs, "confirmatory")
    w, lost = (units.treatment * (1 - units.comparator)).mean(), ((1 - units.treatment) * units.comparator).mean()
    assert (row.pairs, row.wins, row.losses) == pytest.approx((135, 135 * w, 135 * lost))
    assert row.design_effect == pytest.approx(units.difference.var() / 45 / ((w + lost - (w - lost) ** 2) / 134))
    assert row.level < study.plan.alpha
    assert [score(row, row.ci_low), score(row, row.ci_high)] == pytest.approx([stats.t.isf(row.level / 2, 44)] * 2)


def test_a_lost_run_sets_the_lower_limit():
    observed, filled = working(opened("documentation-experiment")).query("endpoint == 'reliability'").itertuples()
    assert (filled.analysis, filled.pairs, filled.losses) == ("filled", 140, pytest.approx(observed.losses + 1))
    assert observed.ci_low < observed.low
    assert [score(filled, filled.ci_low), score(observed, observed.ci_high)] == pytest.approx([1.959964] * 2)


def test_ranks_that_uneven_counts_widen():
    gains = [-1, -2, -3, -4, -5, -6, 40, 50, 60, 70, 80]
    runs = [("new", task, 0, 100 + gain) for task, gain in enumerate(gains)]
    runs += [("old", task, seed, 100) for task in range(11) for seed in range(2)]
    study = sapkit.open_study(plan(), pd.DataFrame(runs, columns=["arm", "task", "seed", "score"]))
    (row,) = working(study).itertuples()
    averages = sorted(map(np.mean, itertools.combinations_with_replacement(gains, 2)))
    assert row.k == 11  # the two-sided 5% point of the signed-rank statistic for 11 pairs is 10
    assert (row.low, row.high) == (averages[10], averages[-11])
    assert row.ci_high > row.high
    assert not hasattr(row, "wins")
    (table,) = tables.families(study.plan, study.findings)
    assert "the interval also takes in every shift" in table.note


@pytest.mark.parametrize("example", ["model-judge", "language-models", "stop-contract"])
def test_other_methods_have_no_rows(example):
    assert working(opened(example)).empty


def test_the_tasks_that_separate_two_rates():
    study = opened("language-models")
    for row in sapkit.size_leaderboard(study.plan, sapkit.to_gaps(study.plan, study.runs)).itertuples():
        psi = min(1, max(row.sd**2 + row.gap**2, row.gap / row.runs))
        reach = stats.norm.isf(row.level / 2) * psi**0.5 + stats.norm.ppf(row.power) * (psi - row.gap**2) ** 0.5
        assert row.tasks == math.ceil((reach / row.gap) ** 2) + math.ceil(1 / (row.runs * row.gap))


def test_a_study_of_several_arms_and_settings_is_worded_as_one():
    study = opened("language-models")
    table = first_page.table(study.plan, study.findings)
    assert "3 runs a task on each side in each setting" in table.caption
    assert "larger lead" in str(table)
    assert "DistilGPT2" in str(tables.lost_runs(study.plan, study.findings))
