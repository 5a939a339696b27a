"""`sapkit label`, and the filled sheet as people save it."""

import random
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sapkit
from sapkit.cli import main

EXAMPLE = Path(sapkit.example("model-judge")).parent


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The example before it is labelled, with each run's answer and the path of its log."""
    monkeypatch.setattr("secrets.token_bytes", random.Random(0).randbytes)  # the secret shuffles the sheet
    shutil.copy(EXAMPLE / "plan.yaml", tmp_path)
    runs = pd.read_csv(EXAMPLE / "cells.csv")
    answers = [f'=1+{row}, "café";\nand so on' for row in runs.index]
    runs.assign(answer=answers, log="logs/" + runs.arm + "/" + runs.task).to_csv(tmp_path / "cells.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def filled(name="blank.csv"):
    """The sheet with the answers on it, and the example's labels."""
    assert main(["label", "--show", "answer", "-o", name, "--key", "key.csv"]) == 0
    labels = pd.read_csv("key.csv").merge(sapkit.open_study(EXAMPLE).runs[["arm", "task", "checked"]])
    Path("key.csv").unlink()
    return pd.read_csv(name).drop(columns="checked").merge(labels[["id", "checked"]].astype({"checked": int}))


def test_the_example_is_what_its_generator_writes_and_its_judge_misleads(tmp_path):
    shutil.copy(EXAMPLE / "plan.yaml", tmp_path)
    runpy.run_path(shutil.copy(EXAMPLE / "simulate.py", tmp_path), run_name="__main__")
    for name in ("cells.csv", "labels.csv", "label-secret.json"):
        assert (tmp_path / name).read_text() == (EXAMPLE / name).read_text()
    results, alone = (
        sapkit.analyze(EXAMPLE),
        sapkit.analyze(EXAMPLE, None, ["labels=[]", "endpoints.correct.reference="]),
    )
    assert (results.verdict, results.simulated, alone.verdict) == ("inconclusive", True, "supported")


def test_the_sheet_is_blind_shuffled_and_safe_to_open(folder, capsys):
    assert main(["label", "--show", "answer", "--key", "key.csv"]) == 0
    assert "60 (planned)" in capsys.readouterr().out
    sheet, key = pd.read_csv("labels.csv"), pd.read_csv("key.csv")
    assert (list(sheet), len(sheet), sheet.checked.count()) == (["id", "task", "answer", "checked"], 120, 0)
    assert 40 < (key.arm != key.arm.shift()).sum() < 80
    assert (key.task == key.task.shift()).sum() < 5
    assert (sheet.answer == "'" + key.merge(pd.read_csv("cells.csv"), how="left").answer).all()
    assert "60 of its 60 drawn tasks lack" in sapkit.analyze("plan.yaml").reason


def test_the_sheet_does_not_depend_on_the_order_of_the_results(folder):
    pd.read_csv("cells.csv").sample(frac=1, random_state=0).to_csv("mixed.csv", index=False)
    main(["label", "--show", "answer"])
    main(["label", "--show", "answer", "--data", "mixed.csv", "-o", "again.csv"])
    assert Path("again.csv").read_bytes() == Path("labels.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--show", "Arm"], "hides arms"),
        (["--show", "correct"], "hides arms, seeds and scores"),
        (["--show", "log"], "give away the arm"),
        (["--show", "anwser"], "Did you mean 'answer'"),
        (["-o", "cells.csv"], "already exists"),
        (["--key", "plan.yaml"], "already exists"),
        (["--key", "labels.csv"], "both the sheet and its key"),
        (["-o", "labels.xlsx"], "writes CSV"),
        (["--agreement", "90"], "write 0.9"),
    ],
)
def test_a_refusal_writes_nothing(folder, capsys, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["label", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_sizing_needs_no_results_and_writes_nothing(folder, capsys):
    Path("cells.csv").unlink()
    assert main(["label", "--size", "--agreement", "0.85"]) == 0
    assert "85% agree" in capsys.readouterr().out
    assert [path.name for path in folder.iterdir()] == ["plan.yaml"]


def words(sheet):
    return sheet.assign(checked=sheet.checked.map({1: "Yes ", 0: "no"}))


SAVED = {
    "sorted, with notes": lambda s: s.sort_values("task").assign(notes="hard").to_csv(index=False).encode(),
    "words and semicolons": lambda s: words(s).to_csv(index=False, sep=";", lineterminator="\r\n").encode("utf-8-sig"),
    "booleans and tabs": lambda s: s.astype({"checked": bool}).to_csv(index=False, sep="\t").encode(),
    "an index, floats and empty rows": lambda s: (s.astype({"checked": float}).to_csv() + ",,,,\n,,,,\n").encode(),
    "other capitals": lambda s: s.rename(columns=str.title).to_csv(index=False).encode(),
    "a row twice": lambda s: pd.concat([s, s[:1]]).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_is_read_as_it_was_saved(folder, how):
    Path("labels.csv").write_bytes(SAVED[how](filled()))
    assert sapkit.analyze("plan.yaml").findings == sapkit.analyze(EXAMPLE).findings


def test_sheets_may_be_split_and_be_workbooks_among_the_results(folder):
    sheet = filled()
    Path("blank.csv").unlink()
    sheet[:50].to_excel("first.xlsx", index=False)
    sheet[50:].to_csv("second.csv", index=False)
    found = sapkit.analyze("plan.yaml", folder, ["labels=[first.xlsx, second.csv]"])
    assert found.findings == sapkit.analyze(EXAMPLE).findings


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: pd.concat([s, s[:1].assign(checked=1 - s.checked[0])]), r"row 122.*Keep one label"),
        (lambda s: s.astype({"checked": object}).replace({"checked": {1: "unsure"}}), "'unsure' is neither a pass"),
        (lambda s: s.assign(id=s.index), "its ids were changed"),
        (lambda s: s.drop(columns="checked"), "no column 'checked'"),
    ],
)
def test_a_sheet_that_cannot_be_used_is_refused(folder, change, message):
    change(filled().drop(columns="answer")).to_csv("labels.csv", index=False)
    with pytest.raises(sapkit.InputError, match=message):
        sapkit.analyze("plan.yaml")


@pytest.mark.parametrize("column", ["correct", "answer"])
def test_a_replaced_run_loses_its_label_and_is_listed_again(folder, capsys, column):
    sheet, runs = filled(), pd.read_csv("cells.csv")
    sheet.to_csv("labels.csv", index=False)
    task = sheet.task[0]
    row = runs.index[(runs.task == task) & (runs.arm == "long")][0]
    runs.loc[row, column] = 1 - runs.correct[row] if column == "correct" else "another answer"
    runs.to_csv("cells.csv", index=False)
    study = sapkit.open_study("plan.yaml")
    assert (study.runs.checked.count(), pd.isna(study.runs.checked[row])) == (119, True)
    assert "1 of its 60 drawn tasks lacks" in study.results.reason
    assert f"'long' on the task '{task}'." in study.table.notes[-1]

    again = filled("again.csv")
    assert f"'{task}'" in capsys.readouterr().out
    assert again.task.tolist() == [task]
    again.assign(checked=1 - again.checked).to_csv("again.csv", index=False)
    study = sapkit.open_study("plan.yaml", None, ["labels=[labels.csv, again.csv]"])
    assert (study.runs.checked.count(), study.runs.checked[row]) == (120, 1 - again.checked[0])
    assert not study.table.notes


def test_an_arm_that_is_run_again_keeps_no_label_that_is_tied_to_a_pass_or_fail_alone(folder):
    def label(name, value):
        assert main(["label", "-o", name, "--key", f"key-{name}"]) == 0
        pd.read_csv(name).assign(checked=value).to_csv(name, index=False)
        return pd.read_csv(f"key-{name}")

    def run_again(task):
        runs.loc[(runs.task == task) & (runs.arm == "long"), "correct"] ^= 1
        runs.to_csv("cells.csv", index=False)

    def labels():
        study = sapkit.open_study("plan.yaml", None, ["labels=[labels.csv, again.csv]"])
        return study.runs.groupby("arm")["checked"].agg(["count", "sum"]).to_numpy().tolist(), study.table.notes

    runs, drawn = pd.read_csv("cells.csv"), label("labels.csv", 1).task.unique()
    run_again(drawn[0])
    counts, notes = labels()
    assert counts == [[0, 0], [60, 60]]
    assert "'long' are not used either (59 in all)" in notes[-1]
    assert label("again.csv", 0).arm.tolist() == ["long"] * 60
    assert labels() == ([[60, 0], [60, 60]], ())
    run_again(drawn[1])
    assert labels()[0] == [[0, 0], [60, 60]]


def test_labels_outlast_another_format_a_new_endpoint_and_changes_to_other_runs(folder, capsys):
    sheet, runs = filled(), pd.read_csv("cells.csv")
    sheet.to_csv("labels.csv", index=False)
    runs = runs.assign(correct=(runs.correct == 1) & runs.task.isin(sheet.task), score=runs.index / 3)
    study = sapkit.open_study("plan.yaml", runs[::-1], ["endpoints.score.kind=continuous"])
    assert study.runs.checked.count() == 120
    assert main(["label", "-o", "again.csv"]) == 0
    assert "No drawn run lacks a label" in capsys.readouterr().out
    with pytest.raises(sapkit.InputError, match="'answer'"):
        sapkit.analyze("plan.yaml", runs.drop(columns="answer"))


def test_the_ids_cannot_be_made_or_read_without_the_secret(folder):
    sheet = filled()
    Path("label-secret.json").unlink()
    parts = [set(each.id.str.split("-").explode()) for each in (sheet, filled("again.csv"))]
    assert parts[0] & parts[1] == {"run", "0"}
    sheet.to_csv("labels.csv", index=False)
    with pytest.raises(sapkit.InputError, match=r"another label-secret\.json"):
        sapkit.analyze("plan.yaml")
    Path("label-secret.json").unlink()
    with pytest.raises(sapkit.InputError, match=r"label-secret\.json is missing"):
        sapkit.analyze("plan.yaml")


def test_repeats_without_seeds_cannot_go_on_a_sheet(folder, capsys):
    runs = pd.read_csv("cells.csv")
    pd.concat([runs, runs]).to_csv("cells.csv", index=False)
    assert main(["label"]) == 2
    assert "columns.seed" in capsys.readouterr().err


def test_a_frozen_study_is_labelled_decided_and_sent_without_its_sheet(folder):
    text, results = Path("plan.yaml").read_text(), Path("cells.csv").read_bytes()
    Path("cells.csv").unlink()
    Path("plan.yaml").write_text(text.replace("labels: labels.csv", ""))
    assert main(["freeze"]) == 0
    Path("cells.csv").write_bytes(results)
    filled().to_csv("labels.csv", index=False)
    Path("plan.yaml").write_text(text.replace("labels: labels.csv", f"labels: {folder / 'labels.csv'}"))
    assert main(["decide"]) == 0
    study = sapkit.open_study("plan.yaml")
    study.archive(folder / "sent")
    Path("labels.csv").unlink()
    sent = sapkit.analyze(folder / "sent")
    assert (sent.findings, sent.registered, sent.post_hoc_verdict) == (study.results.findings, True, None)
    assert not any(word in path.read_text() for path in (folder / "sent").iterdir() for word in (str(folder), "caf"))


def test_the_terminal_names_the_labellers_and_counts_the_agreement(capsys):
    assert main(["analyze", str(EXAMPLE)]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "The labels come from a simulated labeller that makes no errors." in text
    study = sapkit.open_study(EXAMPLE)
    counts = pd.crosstab(*study.runs.query("arm == 'long'")[["correct", "checked"]].T.to_numpy())
    assert f"Long answers 60 {counts[1][1]} {counts[0][1]} {counts[1][0]} {counts[0][0]}" in text
