"""`registered` means that these rules were fixed before these runs, and `--require` fails closed."""

import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import sapkit
from sapkit.cli.options import unmet_requirement
from sapkit.registry.meaning import digest
from sapkit.study import dry_run_study

PLAN = """\
tasks: 20
endpoints: {score: {}}
comparisons: {primary: {treatment: new, comparator: old}}
families: {main: {role: confirmatory, comparisons: primary, endpoints: score}}
"""
POCKET = "pockets: {core: {where: {kind: core}, tasks: 8, seeds: 3}}\n"


def rows(tasks=20, seeds=lambda task: 1, arms=("new", "old"), first=0):
    """Made-up runs on which the treatment always wins. The first eight tasks are of the kind `core`."""
    return "arm,task,seed,kind,valid,score\n" + "".join(
        f"{arm},t{task},{seed},{'core' if task < 8 else 'rest'},true,{task + seed / 7 + (arm == 'new') * (2 + task)}\n"
        for arm in arms
        for task in range(first, first + tasks)
        for seed in range(seeds(task))
    )


@pytest.fixture
def bare(desk):
    shutil.rmtree(desk.folder)
    desk.write("plan.yaml", PLAN)
    return desk


def reasons(desk, text=None):
    data = ["--data", desk.write("given.csv", text)] if text else []
    return desk.results(*data)["registration"]["reasons"]


def as_release_1(desk, change=lambda entry: None):
    """Rewrite the record with only the fields that release 0.1.0 wrote, and chain it again."""
    head, entries = None, desk.entries
    for entry in entries:
        for field in ("hash", "at_hand", "published", "fingerprint", "scope"):
            entry.pop(field, None)
        entry |= {"sapkit": "0.1.0", "previous": head}
        change(entry)
        head = entry["hash"] = digest(entry)
    desk.lock.write_text(json.dumps({"format": 1, "head": head, "entries": entries}))


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (rows(), []),
        (rows(60), ["the results have 60 tasks, and the plan registers 20"]),
        (rows(seeds=lambda task: 1 + (task == 5)), ["an arm has 2 runs of one task, and the plan registers 1"]),
        (rows() + "new,t99,0,rest,true,5\n", ["the results have 21 tasks, and the plan registers 20"]),
        (rows() + "new,t0,9,core,false,5\n" + "third,t99,0,rest,true,5\n", []),
    ],
    ids=["as planned", "more tasks", "one more seed", "a task in one arm", "excluded and unused rows"],
)
def test_results_must_keep_to_the_registered_size(bare, results, expected):
    bare.add("inclusion: {valid: true}")
    bare.ok("freeze")
    assert reasons(bare, results) == expected
    assert bare("analyze", "--data", bare.folder / "given.csv", "--require", "supported").status == bool(expected)


def test_a_task_may_have_the_seeds_of_any_pocket_that_holds_it(bare):
    bare.add(POCKET)
    bare.ok("freeze")
    assert reasons(bare, rows(seeds=lambda task: 3 if task < 8 else 1)) == []
    assert "2 runs of one task" in reasons(bare, rows(seeds=lambda task: 2))[0]


def test_a_confirmatory_pocket_has_its_own_count_of_tasks(bare):
    bare.edit("endpoints: score}", "endpoints: score, pockets: core}")
    bare.add(POCKET.replace("tasks: 8, ", ""))
    assert "pockets.core.tasks: a confirmatory plan must fix its size" in bare.refused("freeze")
    bare.edit("seeds: 3", "seeds: 3, tasks: 7")
    bare.ok("freeze")
    expected = "the results have 8 tasks in the pocket 'core', and the plan registers 7"
    assert reasons(bare, rows(seeds=lambda task: 3)) == [expected]


def test_unpaired_arms_each_have_the_registered_tasks(bare):
    bare.edit("comparator: old", "comparator: old, paired: false")
    bare.ok("freeze")
    assert reasons(bare, rows(arms=["new"]) + rows(arms=["old"], first=20).partition("\n")[2]) == []


@pytest.mark.parametrize(
    ("size", "key"),
    [("", "tasks"), ("repetitions: {confirmatory: 8}", "tasks"), ("columns: {task: []}", "repetitions.confirmatory")],
)
def test_a_plan_that_does_not_fix_its_size_is_not_frozen(bare, size, key):
    bare.ok("freeze")
    bare.edit("tasks: 20", size)
    assert f"{key}: a confirmatory plan must fix" in bare.refused("amend", "--reason", "x", "--no-results-seen")
    bare.lock.unlink()
    assert f"{key}: a confirmatory plan must fix" in bare.refused("freeze")
    bare.edit("confirmatory,", "exploratory,")
    bare.ok("freeze")


def test_a_study_without_tasks_is_sized_by_its_seeds(bare):
    bare.edit("tasks: 20", "columns: {task: []}\nrepetitions: {confirmatory: 8}")
    bare.ok("freeze")
    assert reasons(bare, rows(1, lambda task: 8)) == []
    assert reasons(bare, rows(1, lambda task: 9)) == ["an arm has 9 runs, and the plan registers 8"]


def test_an_older_freeze_gets_todays_rules_and_names_both_releases(bare):
    def without_size(entry):
        del entry["plan"]["tasks"], entry["written"]["tasks"]
        entry["digest"] = digest(entry["plan"])

    bare.ok("freeze")
    as_release_1(bare, without_size)
    bare.edit("tasks: 20\n", "")
    bare.ok("verify")
    assert reasons(bare, rows()) == ["the plan does not fix its size, as it leaves out 'tasks'"]
    printed = " ".join(bare.ok("analyze", "--data", bare.folder / "given.csv").split())
    assert f"frozen with sapkit 0.1.0, and is analysed under the rules of sapkit {sapkit.__version__}" in printed


@pytest.mark.parametrize(
    ("results", "seen"),
    [
        (rows(), True),
        (rows(arms=["old"]), True),
        (rows() + "new,t0,1,core,true,crashed\n", True),
        (rows(0), False),
        (rows(arms=["third"]), False),
        (rows().replace("true", "false"), False),
        ("arm,task,score\nnew,t0,\nold,t0,NA\n", False),
    ],
    ids=["all", "one arm", "a bad value", "a header", "another arm", "all excluded", "no outcome yet"],
)
def test_a_freeze_with_results_under_data_is_recorded_as_such(bare, results, seen):
    bare.add("data: [absent.csv, 'out/*.csv']\ninclusion: {valid: true}")
    bare.write("out/empty.csv", rows(0))
    bare.write("out/some.csv", results)
    assert ("Plan frozen after results" in bare.ok("freeze")) == seen == bare.entries[0].get("results_seen", False)
    shutil.rmtree(bare.folder / "out")
    assert reasons(bare, rows()) == ["there were already results under the plan's data when the plan was frozen"] * seen


def test_a_shakedowns_runs_are_not_results(bare):
    bare.add("data: early.csv\nboundaries: {column: kind, segments: {trial: core, study: rest}, pool: study}")
    bare.write("early.csv", rows(8))
    assert "Registered" in bare.ok("freeze")


def test_an_amendment_or_a_control_with_results_at_hand_is_recorded_as_such(desk):
    desk.ok("freeze", "--plan-only")
    desk.ok("freeze", early=False)
    desk.edit("alpha: 0.05", "alpha: 0.04")
    assert "Amended after results" in desk.ok("amend", "--reason", "x", "--no-results-seen", early=False)
    assert reasons(desk) == [
        "there were already results under the plan's data when the control was frozen",
        "the plan was amended after results were seen (v002)",
    ]


@pytest.mark.parametrize("name", ["report", "reports/first"])
def test_a_report_of_results_beside_the_plan_counts_even_after_the_endpoint_changes(bare, name):
    sapkit.open_study(bare.plan, bare.write("given.csv", rows())).archive(bare.folder / name)
    bare.edit("score", "accuracy")
    assert f"already results in the report {name!r}" in bare.ok("freeze")


@pytest.mark.parametrize(
    ("keys", "reported", "seen"),
    [
        ("repetitions: {pilot: 2, confirmatory: 5}", rows(seeds=lambda task: 2), False),
        ("repetitions: {pilot: 2, confirmatory: 5}", rows(seeds=lambda task: 3), True),
        ("power: {pilot: pilot.csv}", rows(), False),
        ("power: {pilot: pilot.csv}", rows().replace(".0\n", ".5\n"), True),
    ],
    ids=["the pilot's seeds", "more seeds", "the pilot's runs", "other runs of its tasks"],
)
def test_a_report_of_a_pilot_does_not_count(bare, keys, reported, seen):
    bare.add(keys)
    bare.write("pilot.csv", rows())
    sapkit.open_study(bare.plan, bare.write("given.csv", reported)).archive(bare.folder / "report")
    assert ("Not registered" in bare.ok("freeze")) == seen


def test_a_dry_run_is_not_results_and_meets_no_requirement(bare):
    bare.add("power: {scenarios: {hoped: {endpoints: {score: {baseline: 10, effect: 5, sd: 1}}}}}")
    sapkit.open_study(bare.plan).archive(bare.folder / "report")
    dry_run_study(sapkit.load_plan(bare.plan)).archive(bare.folder / "dry-run")
    bare.add("data: dry-run/cells.csv")
    for plan in (bare.plan, bare.folder / "dry-run"):
        assert unmet_requirement(sapkit.analyze(plan), "supported") == "these results are a dry run's"
    assert "Registered" in bare.ok("freeze")
    assert reasons(bare) == ["this is a dry run on simulated results"]


def test_a_contracts_calibration_is_not_results_but_its_forms_are(bare):
    shutil.copytree(Path(sapkit.example("stop-contract")).parent, bare.folder, dirs_exist_ok=True)
    bare.lock.unlink()
    assert "Plan frozen after results" in bare.ok("freeze")
    bare.lock.unlink()
    lines = (bare.folder / "cells.csv").read_text().splitlines(keepends=True)
    bare.write("cells.csv", "".join(line for line in lines if "confirmation" not in line))
    assert "Registered" in bare.ok("freeze")


@pytest.mark.parametrize(
    ("hours", "form", "why"),
    [
        (1, "%Y-%m-%dT%H:%M:%SZ", None),
        (1, "%Y-%m-%d %H:%M:%S+09:00", "started before the freeze"),
        (-1, "%Y-%m-%dT%H:%M:%S-08:00", None),
        (13, "%Y-%m-%d %H:%M:%S", "gives no time zone"),
        (-13, "%Y-%m-%dT%H:%M:%S.000", "gives no time zone"),
        (15, "%Y-%m-%d %H:%M:%S", None),
        (-15, "%Y-%m-%d %H:%M:%S", "started before the freeze"),
    ],
)
def test_a_time_without_a_zone_proves_nothing_within_14_hours(desk, hours, form, why):
    desk.add("columns: {started: at}")
    desk.ok("freeze")
    started = datetime.fromisoformat(desk.entries[-1]["time"]) + timedelta(hours=hours)
    desk.write("runs.csv", desk.runs(started=started.strftime(form)))
    sapkit.open_study(desk.plan).archive(desk.folder.parent / "sent")
    for plan in (desk.plan, desk.folder.parent / "sent"):
        registration = sapkit.analyze(plan).registration
        assert (why or "before the runs") in registration.summary
        assert registration.registered == registration.before_the_runs == (why is None)


def test_without_timestamps_nothing_says_that_the_freeze_came_first(frozen):
    registration = sapkit.analyze(frozen.plan).registration
    assert registration.registered and "before" not in registration.summary


def test_a_requirement_needs_results_even_beside_a_recorded_verdict(frozen):
    frozen.ok("decide")
    assert unmet_requirement(sapkit.analyze(frozen.plan), "supported") is None
    assert "not registered" in unmet_requirement(sapkit.analyze(frozen.plan, overrides=["alpha=0.04"]), "supported")
    frozen.edit("data: runs.csv\n", "")
    assert "there are no results" in frozen.refused("analyze", "--require", "supported", status=1)
    frozen.lock.unlink()
    assert "there are no results" in frozen.refused("analyze", "--require", "none", status=1)


def test_a_plan_that_is_not_frozen_may_be_a_gate(desk):
    assert unmet_requirement(sapkit.analyze(desk.plan), "supported") is None
    assert unmet_requirement(sapkit.analyze(desk.plan), "against") == "the verdict is supported"


def test_a_further_study_on_the_same_runs_is_not_registered(bare):
    bare.ok("freeze")
    bare.ok("decide", "--data", bare.write("all.csv", rows()))
    fewer = bare.write("fewer.csv", rows().rpartition("old,t19")[0])
    assert "repeat those of the study 'main'" in bare.ok("decide", "--data", fewer, "--study", "again")
    assert "not registered" in bare.refused("analyze", "--data", fewer, "--require", "supported", status=1)
    assert bare.results("--data", bare.folder / "all.csv")["registered"]


def test_an_older_decision_is_compared_by_its_digest_alone(bare):
    bare.ok("freeze")
    bare.ok("decide", "--data", bare.write("all.csv", rows()))
    as_release_1(bare)
    assert "recorded once" in bare.refused("decide", "--data", bare.folder / "all.csv", "--study", "again")
    bare.ok("decide", "--data", bare.write("fewer.csv", rows(19)), "--study", "again")
    assert bare.entries[-1]["unregistered"] == []


@pytest.mark.parametrize(
    ("unit", "scope", "shortfall"),
    [("task", "general", None), ("pair", "tested_tasks", "the support is for the tested tasks only")],
)
def test_general_support_is_required_of_the_recorded_scope(desk, unit, scope, shortfall):
    desk.add(f"unit: {unit}")
    desk.ok("freeze")
    desk.ok("decide")
    assert desk.entries[-1]["scope"] == scope
    results = sapkit.analyze(desk.plan)
    assert unmet_requirement(results, "supported") is None
    assert unmet_requirement(results, "general") == shortfall
    assert desk("analyze", "--require", "general").status == bool(shortfall)
