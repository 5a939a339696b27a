import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from sapkit.errors import InputError
from sapkit.plan.layout import Layout
from sapkit.readers.writing import write_csv

HARD = {"pockets": {"hard": {"where": {"level": "hard"}}}}

NEW_AND_OLD = {
    "comparisons": {"c": {"treatment": "new", "comparator": "old"}},
    "families": {"main": {"role": "confirmatory", "comparisons": "c", "endpoints": "score"}},
}


def test_a_column_for_each_arm(write, read, rows):
    path = write("c.csv", "task,new,old,remark\nt,1,2,fine\nu,3,,\nMean,2,2,\n")
    table = read(path, layout={"wide": {"score": "{arm}"}, "skip": "remark"})
    assert rows(table) == [("new", "t", 1), ("new", "u", 3), ("old", "t", 2), ("old", "u", None)]
    assert table.locate(3) == "c.csv, row 3"
    with pytest.raises(InputError, match=r"row 2, column 'remark': 'fine' is not a number.*layout.skip"):
        read(path, layout={"wide": {"score": "{arm}"}})


def test_the_plans_arms_head_their_columns_in_any_case_beside_remarks(write, read, rows):
    path = write("c.csv", "TASK,NEW,Old,Remarks\nt,1,2,fine\nu,3,4,\n")
    table = read(path, layout={"wide": {"score": "{arm}"}}, **NEW_AND_OLD)
    assert rows(table) == [("new", "t", 1), ("new", "u", 3), ("old", "t", 2), ("old", "u", 4)]
    assert "'Remarks'" in table.notes[0]


def test_a_column_for_each_seed_and_a_file_for_each_arm(write, read, rows, tmp_path):
    write("A_1_acc.csv", ",0,1,mean\nt,1,2,1.5\n")
    write("B_acc.csv", ",0\nt,3\n")
    layout = {"wide": {"score": "{seed}"}, "file_name": "{arm}_acc.csv"}
    table = read(tmp_path / "*_acc.csv", layout=layout, columns={"task": "#1"})
    assert rows(table, "arm", "#1", "seed", "score") == [("A_1", "t", "0", 1), ("A_1", "t", "1", 2), ("B", "t", "0", 3)]
    (note,) = table.notes
    assert note.startswith("In A_1_acc.csv, the headers 'mean' fit no wide pattern")
    write_csv(table.frame, tmp_path / "cells.csv")
    pd.testing.assert_frame_equal(
        read(tmp_path / "cells.csv", layout=layout, columns={"task": "#1"}).frame, table.frame
    )


def test_several_measurements_side_by_side(write, read, rows):
    path = write("c.csv", "task,new,new cost,old,old_Cost\nt,pass,5,fail,7\n")
    endpoints = {"score": {"kind": "binary"}, "cost": {}}
    table = read(path, layout={"wide": {"score": "{arm}", "cost": "{arm}_cost"}}, endpoints=endpoints)
    assert rows(table, "arm", "score", "cost") == [("new", 1, 5), ("old", 0, 7)]


@pytest.mark.parametrize("seed", range(5))
def test_a_pivoted_table_reads_as_the_long_one(seed, read, rows):
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([list("abc"), list("tuvw"), list("123")], names=["arm", "task", "seed"])
    long = pd.DataFrame({"score": rng.normal(size=36)}, index)
    wide = long["score"].unstack(["arm", "seed"]).sample(frac=1, axis=1, random_state=seed)
    wide.columns = [f"{arm} run {number}" for arm, number in wide.columns]
    table = read(wide, layout={"wide": {"score": "{arm} run {seed}"}})
    assert sorted(rows(table)) == list(long.reset_index().itertuples(index=False, name=None))


def test_names_from_folders_and_each_file_once(write, read, rows, tmp_path):
    first = write("runs/new/seed_1.json", {"score": 1})
    write("runs/old/seed_2.json", {"score": 2})
    for bystander in (
        "runs/.hidden.csv",
        "runs/~$open.xlsx",
        "runs/plan.lock.json",
        "runs/out/report.html",
        "runs/out/cells.csv",
    ):
        write(bystander, "x")
    table = read([tmp_path / "runs", first], layout={"file_name": "{arm}/seed_{seed}.json"})
    assert rows(table) == [("new", "1", 1), ("old", "2", 2)]
    assert table.locate(1).replace("\\", "/") == "runs/old/seed_2.json, record 1"


def test_files_that_cannot_be_read_together(write, read, tmp_path):
    path = write("results.csv", "score\n1\n")
    with pytest.raises(InputError, match=r"'results.csv' does not fit layout.file_name"):
        read(path, layout={"file_name": "{arm}_acc.csv"})
    with pytest.raises(InputError, match=r"no such file. Did you mean 'results.csv'"):
        read(tmp_path / "result.csv")
    write("results.json", [{"score": 1}])
    with pytest.raises(InputError, match="one table saved twice"):
        read(tmp_path)


def test_task_attributes_are_joined(write, read, rows):
    cells = write("c.csv", "task,arm,score\nu,a,1\nt,a,2\nu,b,3\n")
    write("tasks.csv", "Task;Level;prompt\nt;easy;x\nu;hard;y\nv;hard;z\n")
    table = read(cells, layout={"attributes": "tasks.csv"}, **HARD)
    assert rows(table, "task", "level") == [("u", "hard"), ("t", "easy"), ("u", "hard")]
    assert "prompt" not in table.frame and table.files == ("c.csv", "tasks.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,level\nu,hard\n", r"c.csv, row 2: the task 't' is not in tasks.csv"),
        ("task,level\nt,hard\nt,easy\n", r"tasks.csv, row 3: the task 't' is repeated"),
        ("task,tier\nt,hard\n", r"none has the column 'level', which `pockets.hard.where`"),
    ],
)
def test_attributes_that_do_not_fit(text, message, write, read):
    write("tasks.csv", text)
    with pytest.raises(InputError, match=message):
        read(write("c.csv", "task,arm,score\nt,a,1\n"), layout={"attributes": "tasks.csv"}, **HARD)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"wide": {"score": {"seed": ""}}}, "in quotes"),
        ({"file_name": "results.csv"}, "in braces"),
        ({"file_name": "{arm}{seed}.csv"}, "text between them"),
        ({"encoding": "rot13"}, "not an encoding"),
    ],
)
def test_a_bad_layout(layout, message):
    with pytest.raises(ValidationError, match=message):
        Layout(**layout)
