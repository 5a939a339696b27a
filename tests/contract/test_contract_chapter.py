import shutil
from pathlib import Path

import pandas as pd
import pytest

import sapkit
from sapkit.present import contract, contract_figures, contract_tables
from sapkit.present.style import to_svg

FOLDER = Path(sapkit.example("stop-contract")).parent
ROWS = pd.read_csv(FOLDER / "cells.csv", dtype=str)
CALIBRATION = ROWS[ROWS.stage == "calibration"]
AWKWARD = ["a_b*c $5 <b> #x @y $6", "_ctl", "- x", "=1+1"]


@pytest.fixture
def opened(tmp_path):
    shutil.copy(FOLDER / "plan.yaml", tmp_path)
    return lambda rows, *settings: sapkit.open_study(tmp_path, rows, ["data=[]", *settings])


def texts(figure):
    return " ".join(text.get_text() for text in figure.figure.axes[0].texts)


def test_a_stop_publishes_its_signal(opened):
    study = opened(ROWS)
    said = str(contract.summary(study))
    assert "3 axes (memory, interference and arithmetic) beat chance on both forms" in said
    assert "Could not be measured: 5 axes" in said
    right = ROWS.query("axis == 'memory' and stage == 'confirmation_B' and correct == '1'")
    assert contract_tables.replication_table(study).rows[0][3].startswith(f"{len(right)} of 150")
    assert len(contract_tables.reports_table(study).rows) == 8
    path = texts(contract_figures.path(study))
    assert all(part in path for part in ("no candidate (5)", "too little drop (3)", "Measurable (0)"))


def test_calibration_alone_names_the_levels_to_confirm(opened):
    study = opened(CALIBRATION)
    _, table = contract.summary(study)
    assert [(row[0], *row[2:]) for row in table.rows] == [
        ("memory", "4, 6, 8", "6"),
        ("interference", "4, 8, 16", "8"),
        ("arithmetic", "2, 3, 4", "3"),
    ]
    assert str(contract.reading(study)).startswith("There is no verdict yet.")
    assert "(0)" not in texts(contract_figures.path(study))
    assert "Confirmation cannot give go" in str(contract.summary(opened(CALIBRATION, "contract.required_axes=4")))


def test_without_data(opened):
    study = opened(None, "contract.required_axes=8")
    assert "No results can give go" in str(contract.summary(study))
    assert contract_figures.accuracy(study) is contract_tables.reports_table(study) is None
    assert {key for key, _, _ in contract.rules(study)} >= {
        f"contract.{key}" for key in study.plan.contract.model_dump()
    }


def test_a_drop_is_never_rounded_across_the_threshold(opened):
    study = opened(ROWS, "contract.min_difficulty_drop=0.087")  # the drop is 13 of 150
    assert "is 8.67 points, short of the 8.7 required" in study.contract.axes[1].reason


def test_the_recorded_verdict_leads_a_post_hoc_reading():
    study = sapkit.open_study(FOLDER, None, ["contract.min_difficulty_drop=0.04"])
    assert str(contract.reading(study)).startswith("The recorded verdict is stop, and it stands.")
    assert str(contract.summary(study)).startswith("All that follows is post hoc")


def test_many_axes_with_awkward_names():
    names = AWKWARD + [f"axis {number}" for number in range(13)]
    axes = {name: {"levels": AWKWARD, "chance": 0.5} for name in names}
    terms = {"usable": [0, 1], "min_difficulty_drop": 0, "required_axes": 1, "axes": axes}
    rows = pd.DataFrame({"stage": "calibration", "axis": names[1:], "level": "_ctl", "item": "i", "checkpoint": "m"})
    study = sapkit.open_study(sapkit.Plan.model_validate({"contract": terms}), rows.assign(correct=1))
    figures = list(contract_figures.accuracy(study))
    assert [figure.label for figure in figures] == ["fig-accuracy", "fig-accuracy-2"]
    assert [axes.get_title("left") for figure in figures for axes in figure.figure.axes if axes.axison][4:] == names[4:]
    assert "$5 &lt;b&gt;" in to_svg(contract_figures.path(study).figure)
    assert [row[0] for row in contract_tables.reports_table(study).rows] == names
