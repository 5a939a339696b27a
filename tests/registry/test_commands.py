"""Freezing, amending and deciding, and the registered state that follows."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import sapkit


def state(results):
    return results["verdict"], results["registered"], results["post_hoc_verdict"]


def test_only_a_frozen_plan_is_registered(desk):
    assert state(desk.results()) == ("supported", False, None)
    assert "not been frozen" in desk.refused("verify", status=1)
    assert "not been frozen" in desk.refused("decide")
    assert "not been frozen" in desk.refused("amend", "--reason", "x", "--no-results-seen")
    printed = desk.ok("freeze")
    assert desk.entries[0]["digest"] in printed and desk.entries[-1]["hash"] in printed
    assert state(desk.results()) == ("supported", True, None)


def test_freezing_again_adds_nothing(frozen):
    before = frozen.lock.read_bytes()
    assert "Nothing new" in frozen.ok("freeze")
    assert frozen.lock.read_bytes() == before
    assert "already frozen as v001" in frozen.refused("freeze", "--version", "4")


def test_versions_count_on_from_the_number_given(desk):
    assert "v007" in desk.ok("freeze", "--version", "v007")
    desk.edit("alpha: 0.05", "alpha: 0.01")
    assert "v008" in desk.ok("amend", "--reason", "Stricter", "--no-results-seen")


def test_a_plan_that_cannot_succeed_is_not_frozen(desk):
    desk.edit("tasks: 12", "tasks: 5")
    assert "never succeed" in desk.refused("freeze")
    desk.edit("tasks: 5", "tasks: 12")
    desk.ok("freeze")
    desk.edit("tasks: 12", "tasks: 5")
    assert "never succeed" in desk.refused("amend", "--reason", "Fewer tasks", "--no-results-seen")


@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    [
        ("plan.yaml", "attrition: 0.2", "attrition: 0.5", "rules.attrition: 0.2 -> 0.5"),
        ("baseline.toml", "0", "1", "control file baseline.toml"),
        ("notes/protocol.md", "fifth", "half", 'notes/protocol.md:2: "A gap of a fifth" -> "A gap of a half"'),
    ],
)
def test_a_change_is_refused_until_it_is_amended(frozen, name, old, new, shown):
    frozen.edit(old, new, name)
    assert shown in frozen.refused("verify", status=1)
    for command in (
        ["analyze"],
        ["report", "-o", frozen.folder / "out"],
        ["decide"],
        ["freeze"],
        ["export", "--to=osf"],
    ):
        assert shown in frozen.refused(*command)
    with pytest.raises(sapkit.InputError, match="changed since v001"):
        sapkit.analyze(sapkit.load_plan(frozen.plan))
    assert shown in frozen.ok("amend", "--reason", "Second thoughts", "--no-results-seen")
    assert "Second thoughts" in frozen.ok("verify")
    assert state(frozen.results()) == ("supported", True, None)


def test_an_amendment_needs_a_change_a_reason_and_an_answer(frozen):
    assert "nothing has changed" in frozen.refused("amend", "--reason", "x", "--no-results-seen")
    frozen.edit("alpha: 0.05", "alpha: 0.04")
    assert "blank" in frozen.refused("amend", "--reason", " ", "--no-results-seen")
    with pytest.raises(SystemExit, match="2"):
        frozen("amend", "--reason", "x")


def test_an_amendment_after_results_ends_registration_for_good(frozen):
    frozen.edit("alpha: 0.05", "alpha: 0.04")
    frozen.ok("amend", "--reason", "Looked", "--results-seen")
    frozen.edit("alpha: 0.04", "alpha: 0.05")
    frozen.ok("amend", "--reason", "Back again", "--no-results-seen")
    assert frozen.results()["registration"]["reasons"] == ["the plan was amended after results were seen (v002)"]


def test_the_control_may_be_frozen_later(desk):
    (desk.folder / "baseline.toml").unlink()
    assert "no file at 'baseline.toml'" in desk.refused("freeze")
    assert "again" in desk.ok("freeze", "--plan-only")
    assert desk.results()["registration"]["reasons"] == ["the control has not been frozen"]
    assert "control has not been frozen" in desk.refused("decide")
    desk.write("baseline.toml", "built later")
    desk.ok("freeze")
    assert desk.results()["registered"]
    (desk.folder / "baseline.toml").unlink()
    assert "-> (absent)" in desk.refused("verify", status=1)


def test_a_control_folder_covers_files_added_to_it(desk):
    desk.edit("[baseline.toml]", "[build]")
    desk.write("build/bin/agent", "1")
    desk.ok("freeze")
    desk.write("build/patch", "2")
    assert "control file build/patch: (absent) ->" in desk.refused("verify", status=1)


@pytest.mark.parametrize("setting", ["rules.attrition=0.1", "alpha=0.05", "simulated=false", "control=[]"])
def test_an_override_is_never_registered_and_never_alters_the_record(frozen, setting):
    before = frozen.lock.read_bytes()
    results = frozen.results("--set", setting)
    assert results["registered"] is False
    assert results["registration"]["summary"].startswith("Not registered: this run overrides")
    assert frozen.lock.read_bytes() == before


def test_an_override_cannot_hide_an_edit(frozen):
    frozen.edit("attrition: 0.2", "attrition: 0.5")
    assert "rules.attrition" in frozen.refused("analyze", "--set", "rules.attrition=0.2")


@pytest.mark.parametrize("command", [["freeze"], ["decide"], ["amend", "--reason", "x", "--results-seen"]])
def test_commands_that_write_take_no_override(frozen, command):
    with pytest.raises(SystemExit, match="2"):
        frozen(*command, "--set", "alpha=0.5")


@pytest.mark.parametrize(("started", "why"), [("2001-01-01T00:00:00Z", "before the freeze"), ("", "cannot be dated")])
def test_cells_must_follow_the_freeze(desk, started, why):
    desk.add("columns: {started: at}\ninclusion: {operator: private}")
    desk.ok("freeze")
    desk.write("runs.csv", desk.runs() + f"plain,t0,1,5,{started},excluded\n")
    assert desk.results()["registered"]
    desk.write("runs.csv", desk.runs().replace("2100-01-01T00:00:00Z", started, 1))
    (reason,) = desk.results()["registration"]["reasons"]
    assert reason.startswith("1 of the analysed runs") and why in reason
    assert "did not count as registered" in desk.ok("decide")
    desk.write("runs.csv", desk.runs())
    assert not desk.results()["registered"]


def test_a_recorded_verdict_stands_beside_a_post_hoc_one(frozen):
    frozen.ok("decide")
    assert state(frozen.results("--require", "supported")) == ("supported", True, None)
    dearer = frozen.write("dearer.csv", frozen.runs(-100))
    assert state(frozen.results("--data", dearer)) == ("supported", True, "against")
    for required in ("supported", "against"):
        frozen.refused("analyze", "--json", "--data", dearer, "--require", required, status=1)
    assert state(frozen.results("--set", "alpha=0.0001")) == ("supported", False, "inconclusive")
    frozen.edit("alpha: 0.05", "alpha: 0.04")
    assert "results have been seen" in frozen.refused("amend", "--reason", "x", "--no-results-seen")
    frozen.edit("alpha: 0.04", "alpha: 0.0001")
    frozen.ok("amend", "--reason", "Stricter", "--results-seen")
    assert state(frozen.results()) == ("supported", False, "inconclusive")
    frozen.edit("data: runs.csv\n", "")
    assert state(frozen.results()) == ("supported", False, None)


def test_the_same_cells_in_another_form_are_the_recorded_ones(frozen):
    frozen.ok("decide")
    frame = pd.read_csv(frozen.folder / "runs.csv", dtype=str).sample(frac=1, random_state=1)
    frame = frame.drop(columns="operator").iloc[:, ::-1].assign(solved=True)
    assert sapkit.analyze(frozen.plan, frame).post_hoc_verdict is None
    frame.iloc[0, frame.columns.get_loc("tokens")] += "0001"
    assert sapkit.analyze(frozen.plan, frame).post_hoc_verdict == "supported"


def test_each_study_is_decided_once(frozen):
    frozen.ok("decide")
    dearer = frozen.write("dearer.csv", frozen.runs(-100, base=1200))
    assert "recorded once" in frozen.refused("decide", "--data", dearer)
    frozen.ok("decide", "--data", dearer, "--study", "replication")
    results = frozen.results("--data", dearer)
    assert state(results) == ("against", True, None)
    listed = [(decision["study"], decision["verdict"]) for decision in results["registration"]["decisions"]]
    assert listed == [("main", "supported"), ("replication", "against")]
    frozen.add("inclusion: {operator: private}")
    frozen.ok("amend", "--reason", "One more column", "--results-seen")
    assert "runs of the study 'main'" in frozen.refused("decide", "--study", "again")


def test_decide_needs_a_verdict(desk):
    desk.edit("data: runs.csv\n", "")
    desk.ok("freeze")
    assert "no results" in desk.refused("decide")
    few = desk.write("few.csv", "arm,task,solved,tokens\nhinted,t0,1,5\nplain,t0,1,6\n")
    assert "--not-evaluable" in desk.refused("decide", "--data", few)
    desk.ok("decide", "--data", few, "--not-evaluable")
    assert desk.results()["verdict"] == "not_evaluable"


def test_an_exploratory_plan_has_no_verdict_to_record(desk):
    desk.edit("confirmatory", "exploratory")
    desk.ok("freeze")
    assert "no verdict to record" in desk.refused("decide")


def test_a_verdict_recorded_on_simulated_cells_stays_marked(frozen):
    frozen.add("simulated: true")
    frozen.ok("decide")
    frozen.edit("simulated: true", "")
    assert frozen.results()["simulated"] is True


def test_lowering_a_contracts_threshold_leaves_the_recorded_verdict(desk):
    shutil.copytree(Path(sapkit.example("stop-contract")).parent, desk.folder, dirs_exist_ok=True)
    assert state(desk.results()) == ("stop", True, None)
    assert state(desk.results("--set", "contract.min_difficulty_drop=0.04")) == ("stop", False, "go")
    desk.edit("min_difficulty_drop: 0.1 ", "min_difficulty_drop: 0.04 ")
    assert "contract.min_difficulty_drop: 0.1 -> 0.04" in desk.refused("analyze")
    desk.ok("amend", "--reason", "Three axes came close", "--results-seen")
    assert state(desk.results()) == ("stop", False, "go")
    desk.refused("analyze", "--json", "--require", "go", status=1)


def test_a_contract_is_not_decided_on_calibration_alone(desk):
    shutil.copytree(Path(sapkit.example("stop-contract")).parent, desk.folder, dirs_exist_ok=True)
    desk.lock.unlink()
    desk.ok("freeze")
    rows = (desk.folder / "cells.csv").read_text().splitlines(keepends=True)
    desk.write("cells.csv", "".join(row for row in rows if "confirmation" not in row))
    assert "no verdict to record" in desk.refused("decide")


def test_the_flagship_verifies_and_a_copy_of_it_starts_afresh(desk):
    assert "v003" in desk.ok("verify", plan=sapkit.example("documentation-experiment"))
    copy = desk.folder / "copy"
    desk.ok("init", "--example", "documentation-experiment", plan=copy)
    assert "not been frozen" in desk.refused("verify", plan=copy, status=1)
    assert "Control frozen after results" in desk.ok("freeze", plan=copy)
