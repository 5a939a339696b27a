import json
import re

import pytest
import yaml
from studies import CASES

import sapkit
from sapkit.analyses.forecast import words
from sapkit.cli import main

PLAN = {
    "tasks": 12,
    "repetitions": {"confirmatory": 3},
    "endpoints": {"cost": {"column": "cost_usd", "better": "lower", "label": "Price *per* run"}},
    "comparisons": {"main": {"treatment": "new", "comparator": "old"}},
    "families": {"main": {"role": "confirmatory", "comparisons": ["main"], "endpoints": ["cost"]}},
    "power": {
        "studies": 3000,
        "grid": {"tasks": [12, 24], "seeds": [3]},
        "scenarios": {"hoped": {"endpoints": {"cost": {"baseline": 2.1, "effect": -0.2, "sd": 0.4}}}},
    },
}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(PLAN))
    return str(tmp_path / "plan.yaml")


def test_one_design_has_one_chance_and_its_price_is_in_money(path, capsys):
    assert main(["simulate", path]) == 0
    text = " ".join(capsys.readouterr().out.split())
    plan = sapkit.load_plan(path)
    printed = [
        re.search(r"hoped 12 tasks × 3 seeds (\d+%)", text),
        re.search(r"12 tasks × 3 seeds 72 runs, about \$144 (\d+%) planned", text),
        re.search(r"with a chance of (\d+%)", text),
        re.search(r"verdict is (\d+%)", str(words.outlook(plan, sapkit.simulate(plan)))),
    ]
    assert len({found[1] for found in printed}) == 1
    assert "Price *per* run" in text


def test_the_json_keeps_its_keys(path, capsys):
    assert main(["simulate", path, "--json", "--studies", "200"]) == 0
    document = json.loads(capsys.readouterr().out)
    hoped, designs = document["scenarios"][0], document["designs"]
    assert {"name", "tasks", "seeds", "assumed", "studies", "verdicts", "scopes", "success", "guarded"} < set(hoped)
    assert {"family", "power", "harm", "attrition", "non_inferior", "truth", "mean_units"} < set(hoped["findings"][0])
    assert designs["planned"]["success"] == hoped["success"] == hoped["verdicts"]["supported"]
    assert (designs["more_tasks"]["tasks"], designs["more_seeds"]["seeds"], len(designs["grid"])) == (24, 6, 2)
    assert (designs["planned"]["tokens"], designs["planned"]["money"]) == (None, pytest.approx(144, rel=0.01))
    assert set(designs["detectable"][0]) == {"endpoint", "relative", "effect"}


def test_the_command_always_adds_no_effect(capsys):
    folder = CASES / "paired/documentation-supported"
    command = ["simulate", str(folder / "plan.yaml"), "--pilot", str(folder / "cells.csv"), "--studies", "100"]
    assert main([*command, "--json", "--no-grid"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert [one["name"] for one in document["scenarios"]] == ["pilot fit", "pilot, pessimistic", "no effect"]
    assert all(sum(v["value"] for v in one["verdicts"].values()) == pytest.approx(1) for one in document["scenarios"])
    assert document["designs"] is None
    assert main(command[:2]) == 2
    assert "--pilot" in capsys.readouterr().err


def test_editing_the_chapters_assumptions_gives_what_an_edited_plan_gives(read):
    def study(effect):
        settings = ["power.studies=100", f"power.scenarios.hoped.endpoints.cost.effect={effect}"]
        return sapkit.open_study(PLAN, None, settings)

    edit = {"assumptions = ": "assumptions = assumptions.replace({'effect': {-0.2: -0.5}})"}
    edited = read(study(-0.2), "power", edit=edit).text()
    assert edited == read(study(-0.5), "power").text()
    assert "−$0.5" in edited
