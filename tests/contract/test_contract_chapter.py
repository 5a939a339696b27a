import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sapkit
from sapkit.export.terminal import study_text
from sapkit.words.rules import contract_rules

FOLDER = Path(sapkit.example("stop-contract")).parent
ROWS = pd.read_csv(FOLDER / "cells.csv", dtype=str)
CALIBRATION = ROWS[ROWS.stage == "calibration"]
JARGON = r"(?i)candidate|calibrat|\bforms?\b|replicat|usable|holm|fail\w* closed"
AWKWARD = ["a_b*c $5 <b> #x @y $6", "_ctl", "- x", "=1+1"]


@pytest.fixture
def opened(tmp_path):
    shutil.copy(FOLDER / "plan.yaml", tmp_path)
    return lambda rows, *settings: sapkit.open_study(tmp_path, rows, ["data=[]", *settings])


def table(found, label):
    return next(block for block in found.blocks() if getattr(block, "label", None) == label)


def test_the_first_page_gives_plain_reasons(opened, read):
    study = opened(ROWS)
    for text in (read(study, "summary").text(), " ".join(study_text(study).split())):
        assert "The model beat guessing, but its accuracy fell by only 8.7 points from level 4 to 16." in text
        assert "Too easy: in the trial run the model scored over 80%" in text
        assert not re.findall(JARGON, text)


def test_a_stop_publishes_its_signal(opened, read):
    found = read(opened(ROWS), "contract")
    right = ROWS.query("axis == 'memory' and stage == 'confirmation_B' and correct == '1'")
    assert table(found, "tbl-replication").rows[0][3].startswith(f"{len(right)} of 150")
    assert len(table(found, "tbl-axis-reports").data) == 8
    assert all(part in found.text() for part in ("no candidate (5)", "too little drop (3)", "Measurable (0)"))


def test_editing_the_runs_gives_what_such_a_file_gives(opened, read):
    kept = "not (axis == 'memory' and stage == 'confirmation_B')"
    edited = read(opened(ROWS), "contract", edit={"runs = study.answers": f'runs = runs.query("{kept}")'})
    wanted = read(opened(ROWS.query(kept)), "contract")
    assert (edited.text(), edited.drawings()) == (wanted.text(), wanted.drawings())
    assert "It lacks rows for form B at level 6." in edited.text()


def test_calibration_alone_names_the_levels_to_confirm(opened, read):
    found = read(opened(CALIBRATION), "contract")
    assert [(row[0], *row[2:]) for row in table(found, "tbl-to-confirm").rows] == [
        ("memory", "4, 6, 8", "6"),
        ("interference", "4, 8, 16", "8"),
        ("arithmetic", "2, 3, 4", "3"),
    ]
    assert "no verdict yet" in found.text() and "(0)" not in found.text()
    page = read(opened(CALIBRATION, "contract.required_axes=4"), "summary").text()
    assert "No further results can give go" in page and "at levels 4, 6 and 8" in page
    assert not re.findall(JARGON, page)


def test_without_data(opened, read):
    study = opened(None, "contract.required_axes=8")
    assert "No results can give go" in read(study, "summary").text()
    labels = [block.label for block in read(study, "contract").blocks() if hasattr(block, "label")]
    assert labels == ["tbl-axes", "tbl-form-sizes", "fig-contract-path"]
    assert {rule.key for rule in contract_rules(study.plan)} >= {f"contract.{key}" for key in dict(study.plan.contract)}


def test_a_drop_is_never_rounded_across_the_threshold(opened):
    study = opened(ROWS, "contract.min_difficulty_drop=0.087")  # the drop is 13 of 150
    assert "is 8.67 points, short of the 8.7 required" in study.contract.to_frame()["reason"][1]


def test_the_recorded_verdict_leads_a_post_hoc_reading(read):
    study = sapkit.open_study(FOLDER, None, ["contract.min_difficulty_drop=0.04"])
    assert "The recorded verdict is stop, and it stands." in read(study, "contract").text()
    assert "post hoc" in table(read(study, "summary"), "tbl-contract-summary").caption


def test_many_axes_with_awkward_names(read):
    names = AWKWARD + [f"axis {number}" for number in range(9)]
    axes = {name: {"levels": AWKWARD, "chance": 0.5} for name in names}
    terms = {"usable": [0, 1], "min_difficulty_drop": 0, "required_axes": 1, "axes": axes}
    rows = pd.DataFrame({"stage": "calibration", "axis": names[1:], "level": "_ctl", "item": "i", "checkpoint": "m"})
    found = read(sapkit.open_study({"contract": terms}, rows.assign(correct=1)), "contract")
    *figures, _ = found.figures()
    assert [figure.label for figure in figures] == ["fig-accuracy", "fig-accuracy-2"]
    assert [axes.get_title("left") for figure in figures for axes in figure.figure.axes if axes.axison][4:] == names[4:]
    assert "$5 &lt;b&gt;" in found.drawings()[-1]
    assert [row[0] for row in table(found, "tbl-axis-reports").rows] == names
