"""`better` must be written out where a name suggests that lower is better."""

import shutil

import pytest
import studies

import sapkit
from sapkit.registry.meaning import digest

ASKS = "Add `better: lower`"


@pytest.fixture
def unsaid(desk):
    desk.edit(", better: lower", "")
    return desk


@pytest.mark.parametrize("command", ["check", "analyze", "report", "simulate", "freeze"])
def test_every_command_asks(unsaid, command):
    assert "endpoints.cost: 'cost' suggests that lower is better" in unsaid.refused(command)


@pytest.mark.parametrize(
    ("name", "keys"),
    [("latency", {"column": "score"}), ("y", {"column": "ppl"}), ("y", {"sum": ["a", "nll"]}), ("y", {"units": "ms"})],
)
def test_the_name_the_columns_and_the_units_are_all_read(name, keys):
    frame = studies.seeds(range(8), range(8)).eval("y = score").eval("a = y").eval("ppl = y").eval("nll = y")
    with pytest.raises(sapkit.InputError, match=ASKS):
        sapkit.analyze(studies.plan({name: keys}), frame)
    assert sapkit.analyze(studies.plan({name: keys | {"better": "higher"}}), frame).registration.notes == ()


def test_a_frozen_plan_keeps_its_direction_and_says_so(desk):
    desk.edit("better: lower", "better: higher")
    desk.ok("freeze")
    desk.edit(", better: higher", "")
    desk.ok("check")
    results = desk.results()
    assert (results["verdict"], results["registered"]) == ("against", True)
    assert results["registration"]["plan_digest"] == digest(desk.entries[0]["plan"])
    assert "Higher counts as better for 'cost'" in " ".join(desk.ok("analyze").split())
    desk.edit("alpha: 0.05", "alpha: 0.04")
    desk.ok("amend", "--reason", "Stricter", "--no-results-seen")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (", better: lower", ""),
        ("{kind: binary}", "{kind: binary, column: failed}"),
        ("  cost:", "  wall_time: {}\n  cost:"),
    ],
)
def test_an_amendment_may_not_leave_a_new_direction_unsaid(frozen, old, new):
    frozen.edit(old, new)
    assert ASKS in frozen.refused("amend", "--reason", "x", "--results-seen")


def test_an_override_may_not_either(frozen):
    assert ASKS in frozen.refused("analyze", "--set", "endpoints.cost={column: tokens}")


def test_a_report_folder_keeps_its_direction(desk):
    folder = desk.folder.parent / "report"
    sapkit.open_study(desk.plan).archive(folder)
    shutil.copy(desk.plan, folder)
    (folder / "plan.yaml").write_text(desk.plan.read_text().replace(", better: lower", ""))
    results = desk.results(plan=folder)
    assert results["verdict"] == "against"
    assert "first reported with" in results["registration"]["notes"][0]
    assert ASKS in desk.refused("analyze", "--set", "endpoints.solved.column=failed", plan=folder)
