import numpy as np
import pandas as pd
import pytest

BINARY = {"endpoints": {"score": {"kind": "binary"}}}


@pytest.mark.parametrize(
    ("header", "runs", "below"),
    [
        ("task,seed,arm,score", "t,0,a,1\nu,0,a,3", "Total,,,4"),
        ("task,seed,arm,score", "t,0,a,1\nu,0,a,3", "t,mean,a,1\nMean,,a,2"),
        ("task,seed,arm,score", "t,0,a,1\nu,0,a,3", "\n,,,2"),
        ("task,seed,arm,score", "t,0,a,1\nu,0,a,3", "Mean,2\nMeasured on one machine"),
        ("task,seed,arm,score", "t,0,a,1\nu,0,a,3", "Measured on one machine,,,"),
        ("seed,arm,score", "Run 0,a,1\nRun 1,a,3", "Standard deviation,a,1.4\nAvg.,a,2"),
        ("task,arm,score", "t,a,1\nu,a,3", "Average,a,2\nNote: simulated,,"),
        ("id,task,arm,score", "1,t,a,1\n2,u,a,3", "Total,,,4"),
    ],
)
def test_rows_under_a_table_are_set_aside_and_named(header, runs, below, write, read):
    table = read(write("c.csv", f"{header}\n{runs}\n{below}\n"))
    assert table.frame["score"].tolist() == [1, 3]
    assert table.notes and all(note.startswith("In c.csv, row") and "set aside" in note for note in table.notes)


@pytest.mark.parametrize("units", ["-,-,-", "–,%,%", ",%,%"])
def test_a_row_of_units_in_a_wide_table_is_no_task(units, write, read, rows):
    table = read(write("c.csv", f"task,a,b\n{units}\nt,1,2\nu,3,5\n"), layout={"wide": {"score": "{arm}"}})
    assert sorted(rows(table)) == [("a", "t", 1), ("a", "u", 3), ("b", "t", 2), ("b", "u", 5)]
    assert "row 2" in table.notes[0] and "set aside" in table.notes[0]


def test_a_mean_under_each_arm_is_set_aside(write, read, rows):
    table = read(write("c.csv", "task,arm,score\nt,a,1\nmean,a,1\nt,b,2\nmean,b,2\n"))
    assert rows(table) == [("a", "t", 1), ("b", "t", 2)]
    assert "rows 3 ('mean'), 5 ('mean') were set aside" in table.notes[0]
    assert list(table.frame["task"].cat.categories) == ["t"]


@pytest.mark.parametrize(
    ("text", "plan", "noted"),
    [
        ("task,seed,arm,score\nt,0,a,1\ntotal,0,a,0\n", {}, True),
        ("task,arm,score\ntotal,a,1\nt,a,0\n", {}, True),
        ("task,arm,score\nt,a,pass\ntotal,a,fail\n", BINARY, True),
        ("task,arm,score\nt,a,1\ntotal,a,0\n", {"layout": {"keep": "total"}}, False),
        ("task,arm,score\nt,a,1\ntotal,a,0\n", {"tasks": ["t", "total"]}, False),
        ("task,seed,arm,score\nt,,max,1\nt,,mean,0\n", {}, False),
    ],
)
def test_a_real_name_is_kept(text, plan, noted, write, read):
    table = read(write("c.csv", text), **plan)
    assert table.frame["score"].tolist() == [1, 0]
    assert ["('total') was counted as a task" in note for note in table.notes] == [True] * noted


def test_a_nameless_row_among_the_runs_is_not_dropped(write, read, rows):
    assert rows(read(write("c.csv", "arm,score\na,1\n,2\na,3\n"))) == [("a", 1), ("", 2), ("a", 3)]


WORDS = ("iris", "wine", "yeast", "glass", "heart", "sonar", "vote", "zoo")
WIDE = {"layout": {"wide": {"score": "{arm}"}}}


def wide_table(seed, tasks=WORDS):
    values = np.random.default_rng(seed).uniform(0.4, 0.9, (len(tasks), 3)).round(3)
    return pd.DataFrame(values, pd.Index(tasks, name="task"), ["a", "b", "c"])


@pytest.mark.parametrize("tasks", [WORDS, range(8)])
def test_rows_below_an_empty_row_are_a_footer(tasks, write, read):
    table = read(
        write("c.csv", wide_table(0, tasks).to_csv() + ",,,\nValid samples,150,120,90\nYield,0.5,0.6,0.7\n"), **WIDE
    )
    assert table.frame["task"].nunique() == 8
    assert "rows 11 ('Valid samples'), 12 ('Yield') were set aside" in table.notes[0]


@pytest.mark.parametrize("tasks", [WORDS, range(8)])
def test_an_empty_row_among_the_runs_loses_none(tasks, write, read):
    lines = wide_table(0, tasks).to_csv().splitlines()
    for place in range(1, 9):
        text = "\n".join([*lines[:place], ",,,", *lines[place:], "Mean,0.6,0.6,0.6"])
        assert read(write("c.csv", text), **WIDE).frame["task"].nunique() == 8


@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize("summary", ["mean", "sum"])
def test_the_others_mean_or_sum_is_found_under_any_name(summary, on_top, write, read):
    runs = wide_table(1)
    row = runs.agg([summary]).round(3).set_axis(pd.Index(["Gesamt"], name="task"))
    table = read(write("c.csv", pd.concat([row, runs] if on_top else [runs, row]).to_csv()), **WIDE)
    assert set(table.frame["task"]) == set(WORDS) and "('Gesamt') was set aside" in table.notes[0]


@pytest.mark.parametrize(("column", "label"), [("task", "Average"), ("task", "total"), ("seed", "Ø"), ("arm", "Mean")])
def test_means_are_found_beside_a_seed_and_other_columns(column, label, write, read):
    index = pd.MultiIndex.from_product([list("abc"), WORDS, list("123")], names=["arm", "task", "seed"])
    runs = pd.DataFrame({"score": np.random.default_rng(0).random(72).round(4)}, index).reset_index()
    means = runs.groupby([name for name in index.names if name != column], as_index=False)["score"].mean()
    table = read(write("c.csv", pd.concat([runs, means.assign(**{column: label})]).assign(gpu="x").to_csv(index=False)))
    assert len(table.frame) == 72 and f"({label!r})" in table.notes[0]


def test_a_summarys_label_in_a_column_that_the_plan_does_not_read(write, read):
    table = read(write("c.csv", "run,arm,score\n1,a,1\n2,a,2\n3,a,6\nmean,a,3\nstd,a,2.6\n"))
    assert table.frame["score"].tolist() == [1, 2, 6] and "('mean'), 6 ('std') were set aside" in table.notes[0]
    assert len(read(write("c.csv", "pooling,arm,score\ncls,a,1\nlast,a,2\nfirst,a,6\nmean,a,4\n")).frame) == 4


@pytest.mark.parametrize("decimals", [0, 1, 2, 3])
def test_no_run_of_a_random_table_is_set_aside(decimals, read):
    rng = np.random.default_rng(decimals)
    for _ in range(15):
        frame = pd.DataFrame(rng.lognormal(size=(8, 2)).round(decimals), rng.permutation(WORDS), ["a", "b"])
        assert len(read(frame.rename_axis("task"), **WIDE).frame) == 16


@pytest.mark.parametrize("gap", ["", ",,,"])
@pytest.mark.parametrize("footer", ["Yield,,,150", "a,Yield,,0.5", "a,Valid samples,1,150", ",Yield,,3"])
def test_a_footer_of_a_long_table(footer, gap, write, read):
    runs = [f"{arm},{task},1,{len(task)}" for arm in "ab" for task in WORDS]
    table = read(write("c.csv", "\n".join(["arm,task,seed,score", *runs, gap, footer])))
    assert len(table.frame) == 16 and "row 19" in table.notes[0]


@pytest.mark.parametrize("tasks", [30, 120_000])
@pytest.mark.parametrize("summary", ["mean", "sum"])
def test_a_summary_under_any_label_is_found_in_a_table_of_any_size(tasks, summary, read):
    scores = pd.Series(np.random.default_rng(0).random(tasks).round(4))
    frame = pd.DataFrame({"arm": "a", "task": "t" + scores.index.astype(str), "score": scores})
    frame.loc[tasks] = ["a", "Gesamt", round(scores.agg(summary), 5)]
    table = read(frame)
    assert len(table.frame) == tasks and "'Gesamt'" in table.notes[0]
    frame.loc[tasks, "score"] = 0.9
    assert len(read(frame).frame) == tasks + 1
