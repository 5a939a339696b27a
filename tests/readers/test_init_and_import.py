from pathlib import Path

import pandas as pd
import pytest

import sapkit
from sapkit import resources
from sapkit.cli import main

MOCK = Path(__file__).parent / "fixtures" / "mock.eval"


def drafted(*files):
    assert main(["init", "study", "--from", *map(str, files)]) == 0
    return sapkit.open_study("study/plan.yaml")


def cells(study):
    """Arm, task, seed and the main endpoint's value, however the files name them."""
    parts = (study.cells.arms, study.cells.tasks, study.cells.seeds, next(iter(study.cells.raw.values())))
    return sorted(zip(*(part for part in parts if part is not None), strict=True))


def test_the_starter_is_valid_and_nothing_is_overwritten(write, capsys):
    assert main(["init"]) == 0
    assert len(sapkit.load_plan("plan.yaml").findings) == 2
    mine = write("plan.yaml", "mine")
    assert main(["init"]) == 2
    assert mine.read_text() == "mine" and "already exists" in capsys.readouterr().err


def test_an_example_comes_without_its_record_or_report(write, tmp_path, monkeypatch):
    for name in ("plan.yaml", "notes/design.md", "uv.lock", "plan.lock.json", "out/report.html", "out/cells.csv"):
        write(f"examples/one/{name}", "x")
    monkeypatch.setattr(resources, "EXAMPLES", tmp_path / "examples")
    assert main(["init", "copy", "--example", "one"]) == 0
    assert sorted(path.name for path in Path("copy").rglob("*.*")) == ["design.md", "plan.yaml", "uv.lock"]
    write("taken/notes/design.md", "mine")
    assert main(["init", "taken", "--example", "one"]) == main(["init", "new", "--example", "two"]) == 2
    assert not Path("taken/plan.yaml").exists()


def test_a_draft_says_its_guesses(write, capsys):
    lines = [f"{arm},p{task},1,m,{arm != 'baseline'},{task + 2}" for arm in ("a", "baseline", "b") for task in range(8)]
    write("runs.csv", "\n".join(["Method,problem_id,run,model,solved,latency", *lines]))
    study = drafted("runs.csv")
    assert [(c.treatment, c.comparator) for c in study.plan.comparisons.values()] == [
        ("a", "baseline"),
        ("b", "baseline"),
    ]
    assert [(e.kind, e.better) for e in study.plan.endpoints.values()] == [
        ("binary", "higher"),
        ("continuous", "lower"),
    ]
    assert study.results.verdict == "supported"  # 8 wins of 8: p = 2/256 for each of two comparisons
    text, said = Path("study/plan.yaml").read_text(), capsys.readouterr().out
    assert "unit: task" in text and "data: [../runs.csv]" in text
    for words in ("The arm is the column 'Method'", "is 'baseline'", "not pre-registered"):
        assert words in text and words in said


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"c.csv": "dataset,svm,knn\nx,2,3\nMean,2,3\n"}, [("knn", "x", 3), ("svm", "x", 2)]),
        ({"c.csv": ",svm,knn\nx,2,3\ny,4,5\n"}, [("knn", "x", 3), ("knn", "y", 5), ("svm", "x", 2), ("svm", "y", 4)]),
        (
            {"c.csv": "model,seed 1,seed 2\na,2,3\nb,4,5\n"},
            [("a", "1", 2), ("a", "2", 3), ("b", "1", 4), ("b", "2", 5)],
        ),
        (
            {"bert.csv": "Run,acc,loss\nRun 0,2,9\nRun 1,3,8\nMean,2.5,8.5\n"},
            [("bert", "Run 0", 2), ("bert", "Run 1", 3)],
        ),
        (
            {"c.csv": "id,a_correct,b_correct\n1,1,0\n2,0,0\n"},
            [("a", "1", 1), ("a", "2", 0), ("b", "1", 0), ("b", "2", 0)],
        ),
        ({"m.csv": "seed,train_acc,test_acc\n1,2,3\n2,4,5\n"}, [("m", "1", 3), ("m", "2", 5)]),
        ({"c.csv": "Start Time,model,f1\nMon,a,2\nMon,b,3\nTue,a,4\n"}, [("a", 2), ("a", 4), ("b", 3)]),
        ({"c.csv": "kind,f1\nx,2\nx,3\ny,4\ny,5\n"}, [("x", 2), ("x", 3), ("y", 4), ("y", 5)]),
        ({"r_gpt-4.csv": "task,f1\nt,2\n", "r_gpt-5.csv": "task,f1\nt,3\n"}, [("gpt-4", "t", 2), ("gpt-5", "t", 3)]),
        (
            {"a_x_seed1.json": {"f1": 2}, "a_x_seed2.json": {"f1": 3}, "b_seed1.json": {"f1": 4}},
            [("a_x", "1", 2), ("a_x", "2", 3), ("b", "1", 4)],
        ),
        (
            {"a/t/seed_1.json": {"f1": 2}, "a/u/seed_2.json": {"f1": 3}, "b/t/seed_1.json": {"f1": 4}},
            [("a", "t", "1", 2), ("a", "u", "2", 3), ("b", "t", "1", 4)],
        ),
        ({"a/run1.json": {"f1": 2}, "a/run2.json": {"f1": 3}}, [("a", "1", 2), ("a", "2", 3)]),
        (
            {"c.csv": "arm,suite,task,seed,f1\na,x,1,0,2\na,y,1,0,3\nb,x,1,0,4\nb,y,1,0,5\n"},
            [("a", "x / 1", "0", 2), ("a", "y / 1", "0", 3), ("b", "x / 1", "0", 4), ("b", "y / 1", "0", 5)],
        ),
    ],
)
def test_a_draft_reads_the_layout(files, expected, write):
    study = drafted(*(write(name, content) for name, content in files.items()))
    assert cells(study) == expected
    assert study.results.verdict


def test_any_name_survives_the_draft(write):
    arms = [
        "a_b*c $5 <b> #x @y",
        "- x",
        "=1+1",
        "no",
        "007",
        "null",
        "~",
        "a: {b}",
        "line\nbreak",
        'say "hi"',
        "😀",
        "x" * 200,
    ]
    frame = pd.DataFrame(
        [(arm, task, task + 0.5) for arm in arms for task in range(2)], columns=["arm", "task", "f: 1"]
    )
    study = drafted(write("my [runs].csv", frame.to_csv(index=False)))
    assert set(study.plan.compared_arms) == set(arms)


def test_a_draft_from_harness_output(write):
    study = drafted(MOCK)
    assert not study.plan.comparisons and study.plan.endpoints["success"].kind == "binary"
    assert study.plan.endpoints["tokens"].sum == ("input_tokens", "output_tokens", "cache_creation_tokens")


def test_what_cannot_be_guessed_is_an_option(write, capsys):
    write("c.tsv", "arm\ttask\tscore\ncafé\tt\t1,234\n".encode("cp1252"))
    assert main(["import", "c.tsv", "--encoding", "nonesuch"]) == main(["import", "c.tsv", "--encoding", "cp1252"]) == 2
    assert "--decimal" in capsys.readouterr().err
    assert cells(drafted("c.tsv", "--encoding", "cp1252", "--decimal", ",")) == [("café", "t", 1.234)]


def test_import_shows_the_shared_columns_and_no_prompt(write, capsys):
    assert main(["import", str(MOCK), "-o", "cells.csv"]) == 0
    text = Path("cells.csv").read_text()
    assert text.startswith("arm,task,seed,success,score,input_tokens,output_tokens,cache_creation_tokens,cache_read_")
    assert "mockllm/model,greedy,1,0,0,100,9000,30,400,budget,token limit,," in text and "SECRET" not in text
    assert main(["import", str(MOCK), "cells.csv"]) == 2
    assert "both hold the run 'mock'" in capsys.readouterr().err


def test_import_of_a_table(write, capsys):
    path = write("wide.csv", "problem;new;old\nx;0,5;1,5\nz;2;3\n")
    assert main(["import", "wide.csv"]) == 0
    assert capsys.readouterr().out == "arm,task,score\nnew,x,0.5\nnew,z,2\nold,x,1.5\nold,z,3\n"
    write("plan.yaml", "{layout: {wide: {f1: '{arm}'}, skip: old}, columns: {task: problem}, endpoints: {f1: {}}}")
    assert main(["import", "wide.csv", "--plan", "plan.yaml"]) == 0
    assert capsys.readouterr().out == "arm,problem,f1\nnew,x,0.5\nnew,z,2\n"
    assert main(["import", "wide.csv", "-o", "wide.csv"]) == 2
    assert path.read_text().startswith("problem;")


def test_import_overwrites_nothing(write, capsys):
    mine = write("cells.csv", "mine")
    assert main(["import", str(MOCK), "-o", "cells.csv"]) == 2
    assert mine.read_text() == "mine" and "already exists" in capsys.readouterr().err
