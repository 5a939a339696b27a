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
