"""`init --from` drafts a leaderboard for several arms with no evident baseline."""

import boards
import pytest

import sapkit
from sapkit.cli import main


def draft(folder, runs, *options):
    runs = runs.rename(columns={"y": "solved"}).assign(cost_usd=lambda frame: 0.1 + frame.index % 17 / 10)
    runs.to_csv(folder / "runs.csv", index=False)
    assert main(["init", str(folder), "--from", str(folder / "runs.csv"), *options]) == 0
    return sapkit.analyze(folder / "plan.yaml")


def test_several_peers_are_ranked_with_their_cost(tmp_path):
    ranks = draft(tmp_path, boards.simulated(0, binary=True)).to_frame()
    assert (len(ranks), ranks["tier"].notna().all(), ranks["cost"].notna().all()) == (5, True, True)


@pytest.mark.parametrize(
    ("names", "options", "comparator"),
    [({"m2": "baseline"}, [], "baseline"), ({}, ["--comparator", "m3"], "m3")],
)
def test_a_baseline_gives_comparisons(tmp_path, names, options, comparator):
    results = draft(tmp_path, boards.simulated(0, binary=True).replace({"arm": names}), *options)
    assert (results.standings, {finding.comparator for finding in results.findings}) == (None, {comparator})


def test_arms_on_different_tasks_are_not_ranked(tmp_path):
    runs = boards.simulated(0, binary=True)
    assert draft(tmp_path, runs[runs.index % 7 > 0]).standings is None


def test_arms_that_are_spelt_nearly_alike_still_give_a_plan_that_runs(tmp_path):
    assert len(draft(tmp_path, boards.simulated(0, binary=True).replace({"arm": {"m1": "M0"}})).to_frame()) == 5
