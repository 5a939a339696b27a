"""Scores, pairs and ranks: against SciPy, against a finding's own analysis, and by counting."""

import json
from itertools import combinations
from math import comb

import boards
import numpy as np
import pandas as pd
import pytest
from boards import MEAN, RATE
from scipy import stats

import sapkit
from sapkit.analyses.leaderboard import board as board_module
from sapkit.stats import tails


@pytest.mark.parametrize("seed", range(3))
def test_single_runs_get_the_textbook_tests(seed):
    for binary in (True, False):
        runs = boards.simulated(seed, binary=binary)
        wide = runs.pivot(index="task", columns="arm", values="y")
        for pair in sapkit.compare_pairs(boards.plan(RATE if binary else MEAN), runs).itertuples():
            d = wide[pair.ahead] - wide[pair.behind]
            wanted = stats.binomtest((d > 0).sum(), (d != 0).sum()) if binary else stats.ttest_1samp(d, 0)
            assert (pair.p, pair.difference) == pytest.approx((wanted.pvalue, d.mean()))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flaw", ["repeats", "blanks", "uneven", "ratio"])
def test_a_pair_has_the_p_of_a_finding(seed, flaw):
    runs = boards.simulated(seed, arms=4, tasks=14, repeats=4, binary=flaw == "repeats", step=0.7)
    endpoint = {"repeats": RATE, "ratio": {"test": "t", "scale": "ratio"}}.get(flaw, {"test": "t"})
    if flaw == "blanks":
        runs.loc[runs.query("seed > 0").sample(8, random_state=seed).index, "y"] = np.nan
    if flaw == "uneven":
        runs = runs.query("arm != 'm2' or seed == 0")
    pairs = sapkit.compare_pairs(boards.plan(endpoint), runs)
    findings = boards.as_findings(endpoint, runs, pairs)
    for ours, theirs in (("p", "p"), ("p_adjusted", "p_adjusted"), ("difference", "estimate")):
        assert pairs[ours].tolist() == pytest.approx(findings[theirs].tolist())
    assert (pairs["p"] > pairs["p_alone"]).any() == (flaw in ("blanks", "uneven"))


@pytest.mark.parametrize("seed", range(4))
def test_ranks_and_tiers_follow_from_who_beats_whom(seed):
    results = sapkit.analyze(boards.plan(), boards.simulated(seed, arms=9, tasks=40))
    rows = {row["arm"]: row for row in json.loads(results.to_json())["leaderboard"]}
    assert results.verdict == "none" and max(row["tier"] for row in rows.values()) > 2
    for arm, row in rows.items():
        above = [other for other in rows.values() if arm in other["beats"]]
        assert (row["rank_best"], row["rank_worst"]) == (1 + len(above), 9 - len(row["beats"]))
        assert row["tier"] == 1 + max((other["tier"] for other in above), default=0)
        assert row["rank_best"] <= row["place"] <= row["rank_worst"]


@pytest.mark.parametrize("binary", [True, False])
def test_order_of_rows_seed_labels_and_batches_change_nothing(binary, monkeypatch):
    runs, plan = boards.simulated(1, repeats=3, binary=binary), boards.plan(RATE if binary else MEAN)
    runs = runs.query("arm != 'm1' or seed < 2")
    wanted = boards.ranks(plan, runs)
    monkeypatch.setattr(board_module, "_BATCH_PLACES", 1)
    own_seeds = runs.assign(seed=runs["arm"] + runs["seed"].astype(str)).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(boards.ranks(plan, own_seeds), wanted)


def test_a_rate_counts_every_kind_of_lost_run_as_a_failure():
    runs = boards.runs({arm: np.ones((20, 2)) for arm in ("whole", "holes", "blank", "rerun")}).assign(status="ok")
    runs = runs.query("not (arm == 'holes' and (task == 't000' or (task == 't001' and seed == 1)))").copy()
    runs.loc[runs.query("arm == 'blank' and task < 't004'").index, "y"] = np.nan
    voided = runs.query("arm == 'rerun' and task < 't002' and seed == 0").assign(y=0.0, status="void")
    ranks = boards.ranks(boards.plan(RATE, inclusion={"status": "ok"}), pd.concat([runs, voided]))
    assert ranks["score"].to_dict() == pytest.approx({"whole": 1, "rerun": 38 / 40, "holes": 37 / 40, "blank": 32 / 40})
    assert ranks[["no_row", "no_value", "run_again"]].to_numpy().tolist() == [[0] * 3, [0, 0, 2], [3, 0, 0], [0, 8, 0]]


def test_where_lower_is_better_a_lost_run_is_the_event():
    runs = boards.runs({"a": [0, 0, 0, np.nan], "b": [0, 0, 0, 0]})
    assert boards.ranks(boards.plan(RATE | {"better": "lower"}), runs)["score"].to_dict() == {"b": 0, "a": 0.25}


@pytest.mark.parametrize(("lacking", "ranked"), [(1, True), (2, False)])
@pytest.mark.parametrize("endpoint", [RATE, MEAN])
def test_an_arm_is_ranked_up_to_the_tolerance(endpoint, lacking, ranked):
    runs = boards.simulated(0, arms=3, tasks=20, binary=endpoint is RATE)
    ranks = boards.ranks(boards.plan(endpoint), runs.drop(runs.query("arm == 'm1'").index[:lacking]))
    assert ranks.loc["m1", ["ranked", "tasks_lacking"]].tolist() == [ranked, lacking]
    assert ranks.loc["m1", ["score", "tier"]].notna().tolist() == [ranked, ranked]
    assert ranks["rank_worst"].max() == 2 + ranked
    assert ranks["tasks_counted"].iloc[0] == (19 if ranked and endpoint is MEAN else 20)


def test_listed_tasks_are_the_tasks_even_if_nobody_ran_one():
    runs = boards.runs({"a": np.ones(25), "b": np.arange(25) % 2})
    listed = [f"t{task:03d}" for task in range(19)] + ["unrun"]
    assert boards.ranks(boards.plan(RATE, tasks=listed), runs)["score"].to_dict() == {"a": 19 / 20, "b": 9 / 20}


def test_an_arm_cannot_win_by_losing_its_worst_tasks():
    rng = np.random.default_rng(0)
    steady = rng.normal(50, 0.3, 40)
    risky = steady + rng.normal(1, 0.3, 40)
    risky[:2], steady[5], risky[5] = np.nan, 20, 21
    runs = boards.runs({"risky": risky, "steady": steady})
    (pair,) = sapkit.compare_pairs(boards.plan(), runs).itertuples()
    assert (pair.ahead, pair.p_alone < 1e-9, pair.beats, pair.held_back) == ("risky", True, False, True)
    assert sapkit.compare_pairs(boards.plan(rules={"guards": False}), runs)["beats"].all()


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_a_win_over_an_arm_with_a_long_tail_must_survive_an_unseen_task(better, sign):
    rng = np.random.default_rng(0)
    quantiles = stats.norm.ppf((np.arange(100) + 0.5) / 102)  # the far end is missing
    tailed, steady = np.exp(1.3 * quantiles) - np.exp(1.3**2 / 2), 0.3 * rng.permutation(quantiles) + 0.2
    gains = steady - tailed
    unseen = gains.mean() - 3 * (gains.mean() - gains.min())
    plan, runs = boards.plan({"better": better}), boards.runs({"tailed": sign * tailed, "steady": sign * steady})
    (pair,) = sapkit.compare_pairs(plan, runs).itertuples()
    assert (pair.p_alone, pair.p) == pytest.approx([stats.ttest_1samp(d, 0).pvalue for d in (gains, [*gains, unseen])])
    assert (pair.ahead, pair.beats, pair.held_back, pair.long_tail) == ("steady", False, True, True)
    # A missed tail can only add to the lead of the arm that has it.
    ahead = boards.runs({"tailed": sign * (tailed + 1.5), "steady": sign * steady})
    assert sapkit.compare_pairs(plan, ahead)[["beats", "long_tail"]].to_numpy().tolist() == [[True, False]]


def test_l_skewness_is_scipys():
    values = np.random.default_rng(0).lognormal(size=(4, 60)) * [[1], [-1], [1e6], [1e-6]]
    assert tails.l_skewness(values) == pytest.approx(stats.lmoment(values, 3, axis=1))
    assert tails.l_skewness(np.full((1, 60), 0.1)) == 0


def test_nearly_equal_arms_keep_their_digits():
    rng = np.random.default_rng(0)
    base, nudge = 1e4 * rng.normal(size=30), 1e-3 * rng.normal(0.4, 1, 30)
    arms = {"a": base + nudge, "b": base, "copy": base, "shifted": base - 0.01, "far": 1e4 * rng.normal(size=30)}
    p = sapkit.compare_pairs(boards.plan(), boards.runs(arms)).set_index(["ahead", "behind"])["p"]
    assert p["a", "b"] == pytest.approx(stats.ttest_1samp(nudge, 0).pvalue, rel=1e-3)
    assert np.isnan(p["b", "copy"]) and np.isnan(p["b", "shifted"])


def test_equal_scores_share_a_place():
    ranks = boards.ranks(boards.plan(), boards.runs({"b": [0.1, 0.2], "a": [0.3, 0], "c": [0.1, 0.1]}))
    assert ranks["place"].to_dict() == {"a": 1, "b": 1, "c": 3}


def test_a_ratio_is_ranked_by_its_geometric_mean():
    ranks = boards.ranks(boards.plan({"scale": "ratio"}), boards.runs({"a": [1, 100], "b": [20, 20]}))
    assert ranks["score"].to_dict() == pytest.approx({"b": 20, "a": 10})


def test_the_frontier_is_on_the_cost_of_every_attempted_run():
    runs = boards.runs({"best": [1, 1, 1, 1], "cheap": [1, 0, 0, 0], "wasteful": [1, 1, 0, 0], "twin": [0, 1, 0, 0]})
    runs["usd"] = [5] * 4 + [2] * 4 + [3, 3, 3, 15] + [2] * 4
    runs["status"] = np.where(runs["usd"] == 15, "crash", "ok")
    cost = {"usd": {"better": "lower", "given": "y"}}
    ranks = boards.ranks(boards.plan(RATE, {"cost": "usd"}, endpoints=cost, inclusion={"status": "ok"}), runs)
    assert ranks["cost"].to_dict() == {"best": 5, "wasteful": 6, "cheap": 2, "twin": 2}
    assert ranks["frontier"].tolist() == [True, False, True, True]


def test_pass_rates_count_subsets_of_the_filled_runs():
    values = np.array([[1, 1, 0, np.nan], [1, 1, 1, 1], [0, 0, 1, 0]])
    arm = boards.ranks(boards.plan(RATE), boards.runs({"a": values, "b": np.zeros((3, 4))})).loc["a"]
    for k in range(1, 5):
        drawn = np.array([list(combinations(task, k)) for task in np.nan_to_num(values)])
        assert (arm["pass_at"][k - 1], arm["pass_all"][k - 1]) == pytest.approx(
            (drawn.any(2).mean(), drawn.all(2).mean())
        )


@pytest.mark.parametrize("seed", range(5))
def test_bars_are_the_longest_stretches_that_no_test_splits(seed):
    rng, arms = np.random.default_rng(seed), range(8)
    pairs = pd.DataFrame(combinations(arms, 2), columns=["ahead", "behind"]).assign(beats=rng.random(comb(8, 2)) < 0.25)
    apart = pairs.query("beats")[["ahead", "behind"]].to_numpy()
    clear = [(a, b) for a, b in combinations(arms, 2) if not any(a <= i and j <= b for i, j in apart)]
    longest = [(a, b) for a, b in clear if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in clear)]
    groups = sapkit.to_rank_groups(pd.DataFrame({"arm": arms, "mean_rank": arms}), pairs).dropna()
    assert list(zip(groups["mean_rank"], groups["bar_end"], strict=True)) == longest


def test_a_leaderboard_beside_a_comparison_changes_neither():
    runs = boards.simulated(2)
    family = {"role": "confirmatory", "comparisons": ["main"], "endpoints": ["y"]}
    experiment = {"comparisons": {"main": {"treatment": "m4", "comparator": "m0"}}, "families": {"primary": family}}
    both = sapkit.analyze(boards.plan(**experiment), runs).to_dict()
    assert both["findings"] == sapkit.analyze({"endpoints": {"y": MEAN}} | experiment, runs).to_dict()["findings"]
    assert both["leaderboard"] == sapkit.analyze(boards.plan(), runs).to_dict()["leaderboard"]


def test_seeds_can_stand_for_tasks():
    runs = boards.simulated(0, tasks=8).drop(columns="seed").rename(columns={"task": "seed"})
    with pytest.raises(sapkit.InputError, match="name the seed's column"):
        sapkit.analyze(boards.plan(), runs)
    assert boards.ranks(boards.plan(columns={"task": "seed"}), runs)["tasks_counted"].tolist() == [8] * 5
