import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sapkit


def test_the_flagships_cells_are_what_its_generator_writes(tmp_path):
    folder = Path(sapkit.example("documentation-experiment")).parent
    runpy.run_path(shutil.copy(folder / "generate.py", tmp_path), run_name="__main__")
    assert (tmp_path / "cells.csv").read_text() == (folder / "cells.csv").read_text()


def test_the_flagship_is_registered_simulated_and_tests_both_endpoints():
    results = sapkit.analyze(sapkit.example("documentation-experiment"))
    assert (results.registered, results.simulated) == (True, True)
    assert [finding.status for finding in results.findings if finding.role == "confirmatory"] == ["tested", "tested"]


def test_the_looks_example_is_what_its_generator_writes_and_stops_at_the_second_look(tmp_path):
    folder = Path(sapkit.example("interim-looks")).parent
    shutil.copy(folder / "plan.yaml", tmp_path)
    runpy.run_path(shutil.copy(folder / "simulate.py", tmp_path))
    assert (tmp_path / "cells.csv").read_text() == (folder / "cells.csv").read_text()
    results = sapkit.analyze(folder / "plan.yaml")
    assert (results.verdict, results.course.look, results.simulated, results.registered) == ("supported", 2, True, True)


def test_the_language_models_scores_are_the_means_of_their_measured_runs():
    plan = Path(sapkit.example("language-models"))
    means = pd.read_csv(plan.with_name("cells.csv")).groupby("model")["correct"].mean()
    results = sapkit.analyze(plan)
    assert results.standings.ranks.set_index("arm")["score"].to_dict() == pytest.approx(means.to_dict())
    assert not results.simulated and [finding.status for finding in results.findings] == ["tested"] * 3
