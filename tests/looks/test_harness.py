"""A study driven from the command line, one look at a time."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
import yaml

import sapkit
from sapkit.cli import main

PLAN = {
    "data": "runs.csv",
    "tasks": [f"t{number}" for number in range(24)],
    "repetitions": {"confirmatory": 2},
    "looks": {"by": "tasks"},
    "endpoints": {"score": {"test": "t"}},
    "comparisons": {"main": {"treatment": "new", "comparator": "old"}},
    "families": {"main": {"role": "confirmatory", "comparisons": ["main"], "endpoints": ["score"]}},
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Freeze the plan, and give a function from a command to its status and output."""
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text(yaml.safe_dump(PLAN))

    def command(line):
        status, printed = main(line.split()), capsys.readouterr()
        return status, printed.out + printed.err

    assert command("freeze")[0] == 0
    return command


def make(listing, gain):
    runs = pd.read_csv(io.StringIO(listing))
    order = runs["task"].factorize()[0]
    runs["score"] = 10 + (runs["arm"] == "new") * (gain + 1 - 2 * (order % 2))
    runs.to_csv("runs.csv", mode="a", header=not Path("runs.csv").exists(), index=False)
    return len(runs)


@pytest.mark.parametrize(
    ("gain", "batches", "verdict"),
    [(3, [48], "supported"), (0.75, [48, 24], "supported"), (0.1, [48, 24, 24], "inconclusive"), (-3, [48], "against")],
)
def test_a_study_driven_look_by_look_stays_registered(gain, batches, verdict, run):
    made = []
    while (asked := run("next --csv --exit-code"))[0] == 0:
        assert not made or run("analyze --require continue")[0] == 0
        made.append(make(asked[1], gain))
    assert (made, asked) == (batches, (1, "task,seed,arm\n"))
    assert run("analyze --require continue")[0] == 1
    assert run("decide")[0] == run(f"analyze --require {verdict}")[0] == 0
    results = json.loads(run("analyze --json")[1])
    assert (results["registered"], results["look"], results["final"]) == (True, len(batches), True)
    assert ("overstate" in run("analyze")[1]) == (len(batches) < 3)


def test_deciding_at_continue_records_inconclusive_and_ends_the_study(run):
    listing = run("next --csv")[1]
    make("\n".join(listing.splitlines()[:-1]), -0.1)
    assert "first look has not been reached" in run("decide")[1]
    assert "needs 1 more run: old on t" in " ".join(run("analyze")[1].split())
    make(run("next --csv")[1], -0.1)
    assert "Stopping is advised" in " ".join(run("next")[1].split())
    assert run("decide")[0] == 0
    results = sapkit.analyze("plan.yaml")
    assert (results.verdict, results.post_hoc_verdict, results.registered) == ("inconclusive", None, True)
    asked = json.loads(run("next --json")[1])
    assert (asked["verdict"], asked["final"], asked["runs"]) == ("inconclusive", True, [])


def test_runs_past_the_last_look_leave_it_registered_and_are_named(run):
    while (asked := run("next --csv --exit-code"))[0] == 0:
        make(asked[1], 0.1)
    make("task,seed,arm\nt3,2,new\nt3,2,old\n", 90)
    assert run("analyze --require inconclusive")[0] == 0
    assert "(new on t3 with seed 2; old on t3 with seed 2)" in " ".join(run("analyze")[1].split())


@pytest.mark.parametrize("change", [{"seed": 1}, {"at": [6, 24]}, {"spending": "pocock"}])
def test_the_schedule_and_seed_are_frozen(change, run):
    Path("plan.yaml").write_text(yaml.safe_dump(PLAN | {"looks": {"at": [12, 18, 24]}}))
    assert run("verify")[0] == 0
    Path("plan.yaml").write_text(yaml.safe_dump(PLAN | {"looks": change}))
    status, message = run("next")
    assert (status, f"looks.{next(iter(change))}" in message) == (2, True)


def test_a_named_file_must_exist_and_a_plan_must_have_looks(run):
    assert run("next --data rnus.csv")[0] == 2
    Path("empty.csv").write_text("task,seed,arm,score\n")
    assert run("next --data empty.csv") == run("next")
    assert "no interim looks" in run(f"next {sapkit.example('paper-claims')}")[1]
