"""A report folder re-runs anywhere to the same verdict and registration state."""

import json
import shutil

import pytest

import sapkit
from sapkit.data.pilot import read_pilot
from sapkit.resources import example_names
from sapkit.study import dry_run_study


def moved(desk, study):
    """The study's folder in a new place, with the original gone."""
    built, elsewhere = desk.folder.parent / "built", desk.folder.parent / "else where"
    study.archive(built)
    shutil.rmtree(desk.folder)
    return built.rename(elsewhere) / "plan.yaml"


def outcome(results):
    """All but the note on the control."""
    results["registration"] |= {"summary": None, "control_not_rechecked": None}
    return results


@pytest.mark.parametrize("steps", [[], ["freeze"], ["freeze", "decide"]])
@pytest.mark.parametrize("overrides", [[], ["alpha=0.0001", "repetitions=pilot: 2\ntolerance: 0.1"]])
def test_a_moved_folder_gives_the_same_results(desk, steps, overrides):
    for step in steps:
        desk.ok(step)
    study = sapkit.open_study(desk.plan, overrides=overrides)
    again = desk.results(plan=moved(desk, study))
    assert again["registered"] == bool(steps and not overrides)
    assert ("control files were not rechecked" in again["registration"]["summary"]) == bool(steps)
    assert outcome(again) == outcome(study.results.to_dict())


@pytest.mark.full
def test_a_moved_report_builds_again(frozen):
    frozen.ok("decide")
    first = frozen.folder.parent / "first"
    frozen.ok("report", "-o", first, "--set", "alpha=0.0001")
    shutil.rmtree(frozen.folder)
    elsewhere = first.rename(first.with_name("elsewhere"))
    before = json.loads((elsewhere / "results.json").read_text())
    frozen.ok("report", "-o", elsewhere, plan=elsewhere / "plan.yaml")
    after = json.loads((elsewhere / "results.json").read_text())
    assert (after["verdict"], after["registered"], after["post_hoc_verdict"]) == ("supported", False, "inconclusive")
    assert outcome(before) == outcome(after)
    page = (elsewhere / "report.html").read_text()
    assert "Not registered" in page and "Registered:" not in page
    assert "not rechecked" in page and "A gap of a fifth" in page and "UNCITED" not in page


def test_the_folder_holds_nothing_that_the_plan_does_not_use(frozen):
    folder = moved(frozen, sapkit.open_study(frozen.plan)).parent
    texts = {path.name: path.read_text() for path in folder.iterdir()}
    assert set(texts) == {"plan.yaml", "plan.lock.json", "plan.archive.json", "overrides.txt", "cells.csv", "own.bib"}
    assert not any(word in text for text in texts.values() for word in ("UNCITED", "private", "temperature"))


def test_a_layout_timestamps_and_a_pilot_survive(desk):
    desk.add('columns: {started: at}\nlayout: {file_name: "{arm}.csv", encoding: utf-16, decimal: ",", keep: total}')
    desk.edit("data: runs.csv", "data: [hinted.csv, plain.csv]\npower: {pilot: [hinted.csv, plain.csv]}")
    desk.ok("freeze")
    header, *rows = desk.runs().replace("t0,", "total,").replace("t1,", "=t1,").splitlines()
    for arm in ("hinted", "plain"):
        lines = [line.partition(",")[2] for line in (header, *rows) if line.startswith(("arm", arm))]
        (desk.folder / f"{arm}.csv").write_text("\n".join(lines).replace(",", ";").replace(".", ","), "utf-16")
    desk.ok("decide")
    study = sapkit.open_study(desk.plan)
    pilot = read_pilot(study.plan).frame
    again = sapkit.open_study(moved(desk, study))
    assert (again.results.verdict, again.results.registered, again.results.post_hoc_verdict) == (
        "supported",
        True,
        None,
    )
    assert read_pilot(again.plan).frame.to_dict() == pilot.to_dict()


@pytest.mark.parametrize("name", example_names())
def test_each_example_survives(desk, name):
    study = sapkit.open_study(sapkit.example(name))
    assert outcome(desk.results(plan=moved(desk, study))) == outcome(study.results.to_dict())


def test_a_dry_run_stays_one(desk):
    study = dry_run_study(sapkit.load_plan(sapkit.example("documentation-experiment")))
    again = desk.results(plan=moved(desk, study))
    assert (again["simulated"], again["registered"], again["registration"]["study"]) == (True, False, None)
    assert again["verdict"] == study.analysis.verdict != "not_evaluable"


def test_the_folder_is_still_verified(frozen):
    plan = moved(frozen, sapkit.open_study(frozen.plan))
    assert "not rechecked" in frozen.ok("verify", plan=plan)
    assert "report folder" in frozen.refused("decide", plan=plan)
    plan.with_name("cells.csv").write_text(frozen.runs(-100))
    assert not frozen.results(plan=plan)["registered"]
    note = plan.with_name("plan.archive.json")
    note.write_text(note.read_text().replace("a fifth", "a half"))
    assert "cited line" in frozen.refused("analyze", plan=plan)


def test_a_real_folder_cannot_pass_for_a_report_folder(frozen):
    study, built = sapkit.open_study(frozen.plan), frozen.folder.parent / "built"
    with pytest.raises(sapkit.InputError, match="would overwrite"):
        study.archive(frozen.folder)
    frozen.refused("report", "-o", frozen.folder)
    assert not (frozen.folder / "plan.archive.json").exists()
    study.archive(built)
    shutil.copytree(built, frozen.folder, dirs_exist_ok=True)
    frozen.edit("0", "1", "baseline.toml")
    assert "control file baseline.toml" in frozen.refused("analyze")


def test_archiving_again_leaves_nothing_stale(frozen):
    built = frozen.folder.parent / "built"
    sapkit.open_study(frozen.plan).archive(built)
    frozen.lock.unlink()
    frozen.edit("data: runs.csv\n", "")
    sapkit.open_study(frozen.plan).archive(built)
    again = frozen.results(plan=built)
    assert (again["verdict"], again["registered"]) == ("none", False)
