"""What the report, the terminal and the report's folder say of a leaderboard."""

import boards
import numpy as np
import pytest
from boards import MEAN, RATE

import sapkit
from sapkit.export.files import extra_files
from sapkit.export.osf import osf_text
from sapkit.export.terminal import study_text
from sapkit.present.blocks import Table

COST = {"endpoints": {"usd": {"better": "lower"}}, "board": {"cost": "usd"}}
STEPS = np.arange(40) % 7


def text(plan, arms):
    return " ".join(study_text(sapkit.open_study(plan, boards.runs(arms))).split())


@pytest.mark.parametrize(
    ("endpoint", "arms", "sentence"),
    [
        (RATE, {"a": STEPS > 0, "b": STEPS > 3, "c": STEPS > 4}, "a ranks first"),
        (RATE, {"a": STEPS > 0, "b": STEPS < 6, "c": STEPS > 5}, "Either of two systems may be the best: b and a"),
        (RATE, {"a": STEPS > 2, "b": STEPS < 4}, "No system is shown to be better than another"),
        (
            RATE,
            {"a": [1] * 5, "b": [0] * 5},
            "With 5 tasks no system could beat another, whatever the results. That takes 6",
        ),
        (RATE, {"a": STEPS > 0, "b": STEPS[:30] > 0}, "b is not ranked, since it lacks 10 of the 40 tasks"),
        (
            RATE,
            {"a": STEPS > 0, "b": STEPS[:39] > 0},
            "b has no result for 1 of its 40 runs, which counts as a failure",
        ),
        (MEAN, {"a": STEPS, "b": STEPS[:39] ** 2}, "The scores leave out 1 of the 40 tasks"),
        (MEAN, {"a": STEPS + 1, "b": STEPS}, "a and b differ by the same amount on every task"),
        (MEAN, {"a": STEPS**2, "b": STEPS + 9 + STEPS % 2 / 9, "c": STEPS + 8}, "The only clear lead is b over c."),
        (MEAN, {"a": STEPS}, "There is no ranking The results have only a"),
    ],
)
def test_sentences(endpoint, arms, sentence):
    assert sentence in text(boards.plan(endpoint), arms)


def test_results_draw_their_findings_their_ranking_or_their_means():
    runs = boards.runs({"a": STEPS > 0, "b": STEPS > 3, "unranked": STEPS[:9] > 0})
    plan = {"endpoints": {"y": {"kind": "binary"}}}
    compared = {
        "comparisons": {"main": {"treatment": "a", "comparator": "b"}},
        "families": {"main": {"role": "confirmatory", "comparisons": "main", "endpoints": "y"}},
    }
    ranked = {"leaderboard": {"endpoint": "y"}}

    def rows(blocks):
        axes = np.ravel(sapkit.analyze(plan | blocks, runs).plot())[0]
        return [text.get_text() for text in axes.get_yticklabels()]

    assert rows(compared | ranked) == ["a vs b"]
    assert rows(ranked) == ["a", "b"]
    assert rows({}) == ["a", "b", "unranked"]
    with pytest.raises(sapkit.InputError, match="nothing to draw"):
        sapkit.analyze(plan | compared).plot()
    with pytest.raises(sapkit.InputError, match="`forest` needs a column 'ci_low'"):
        sapkit.plot.forest(sapkit.compare_pairs(plan | ranked, runs))


def priced(runs):
    return runs.assign(usd=np.random.default_rng(0).lognormal(size=len(runs)))


ODD = {
    "no results": (boards.plan(MEAN, **COST), None),
    "one task": (boards.plan(MEAN, **COST), priced(boards.simulated(0, arms=2, tasks=1))),
    "all blank": (boards.plan(MEAN, **COST), priced(boards.runs({"a": [np.nan] * 3, "b": [np.nan] * 3}))),
    "all alike": (boards.plan(RATE), boards.runs({"a": np.ones((9, 2)), "b": np.ones((9, 2))})),
    "no shared task": (
        boards.plan(repetitions={"tolerance": 0.5}),
        boards.runs({"a": [2, np.nan], "b": [np.nan, 3]}),
    ),
    "a benchmark of one task": (
        boards.plan(RATE, columns={"benchmark": "suite"}),
        boards.simulated(0, repeats=2, binary=True).assign(suite=lambda runs: runs["task"] == "t000"),
    ),
    "a ratio": (boards.plan({"scale": "ratio", "better": "lower"}), boards.simulated(0, arms=3)),
}


@pytest.mark.parametrize("name", ODD)
def test_every_cell_runs_on_an_odd_leaderboard(read, name):
    study = sapkit.open_study(*ODD[name])
    said = read(study, "leaderboard", every_cell=True).text() + study_text(study) + study.results.to_json()
    assert "The plan ranks" in said and "The plan ranks" in osf_text(study)
    said += extra_files(study).get("tables/leaderboard.md", "")
    assert not {"nan", "<NA>", "None", "inf"} & set(said.replace("|", " ").split())


def test_dropping_a_task_gives_what_a_file_without_it_gives(read):
    plan, runs = boards.plan(RATE, **COST), priced(boards.simulated(0, repeats=2, binary=True))
    edit = {"study = sapkit": 'runs = runs[runs["task"] != "t003"]'}
    edited = read(sapkit.open_study(plan, runs), "leaderboard", edit=edit).text()
    assert edited == read(sapkit.open_study(plan, runs.query("task != 't003'")), "leaderboard").text()
    assert "over 29 tasks" in edited


def test_a_hundred_arms_are_listed_once_and_their_names_stay_text(read):
    runs = boards.simulated(0, arms=100, tasks=70, step=0.05).replace({"arm": {"m99": "_a*b $5 <i>"}})
    runs.loc[runs["arm"].str.startswith("_"), "y"] += 2
    found = read(sapkit.open_study(boards.plan(), runs), "leaderboard")
    rows = sorted(len(block.rows) for block in found.blocks() if isinstance(block, Table))
    assert rows[-1] == 100 and rows[-2] <= 25
    assert "| 1 | _a*b $5 <i> |" in found.text()
    assert sum("_a*b $5 &lt;i&gt;" in drawing for drawing in found.drawings()) == 2


def test_the_folder_holds_only_the_ranked_arms_and_gives_the_same_ranking(tmp_path):
    runs = boards.simulated(0).replace({"arm": {"m2": "unreleased"}})
    study = sapkit.open_study(boards.plan(board={"arms": ["m0", "m1", "m4"]}), runs)
    study.archive(tmp_path)
    sent = sapkit.analyze(tmp_path / "plan.yaml")
    assert sent.to_dict()["leaderboard"] == study.results.to_dict()["leaderboard"]
    files = [file.read_text() for file in tmp_path.rglob("*.*")]
    assert not any(
        "unreleased" in content
        for content in [*files, *extra_files(study).values(), study.results.to_json(), study_text(study)]
    )


def test_a_papers_tables_hold_every_arm_pair_and_task():
    files = extra_files(sapkit.open_study(boards.plan(RATE), boards.runs({"a_1": STEPS > 0, "b": STEPS > 4})))
    assert r"1 & a\_1 & \textbf{85.0\%}" in files["tables/leaderboard.tex"]
    assert "| 2 | b | 25.0% |" in files["tables/leaderboard.md"]
    assert [len(files[f"tables/leaderboard-{name}.csv"].splitlines()) for name in ("pairs", "tasks")] == [2, 41]
