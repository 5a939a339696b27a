"""Logs that the current Inspect AI writes with its mock model, against its own figures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import sapkit

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("inspect")]

CASES = (
    "plain",
    "json",
    "epochs",
    "headline",
    "parts",
    "words",
    "errors",
    "shuffled",
    "retried",
    "rescored",
    "excluded",
)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    python = Path(sys.prefix) / "inspect/bin/python"
    assert python.exists(), "`make test-full` installs Inspect AI"
    subprocess.run([python, Path(__file__).parent / "fixtures/run_inspect.py"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("case", CASES)
def test_each_arms_mean_is_inspects_own(case, written, tmp_path):
    expected = json.loads((written / "figures.json").read_text())[case]
    (plan := tmp_path / "plan.yaml").write_text("endpoints: {score: {kind: continuous}}")
    found = {arm["arm"]: arm["mean"] for arm in sapkit.analyze(plan, written / case).to_dict()["arms"]}
    assert found == pytest.approx(expected) and len(set(expected.values())) == 2
    assert not sapkit.open_study(plan, written / case).table.alerts


def test_shuffled_samples_are_paired_with_themselves(written, study):
    found = study(written / "shuffled", "mockllm/new", "mockllm/old")
    assert (found.units_better, found.units_worse) == (4, 0)


def test_another_reducer_is_noted(written, study):
    found = study(written / "max", "mockllm/new", "mockllm/old")
    assert "by 'max'" in found.notes and not found.table.alerts


def test_settings_are_arms_and_seeds_are_repeats(written, study):
    found = study(written / "settings", "mockllm/new [temperature=1]", "mockllm/new [temperature=0]")
    assert found.pairs == 24 and not found.table.alerts
