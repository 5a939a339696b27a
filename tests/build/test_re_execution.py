"""A shipped notebook, run again by plain papermill with only `overrides` set, shows what a fresh build shows."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest

import sapkit
from sapkit.resources import NOTEBOOKS

EXAMPLES = sorted(path.parent.name for path in (NOTEBOOKS.parent / "parameters").glob("*/plan.yaml"))


def settings_for(plan):
    """Another level; and the other unit and another margin, where the plan has them."""
    settings = ["alpha=0.08"]
    if plan.confirmatory and plan.columns.task and plan.unit == "pair":
        settings.append("unit=task")
    if any(spec.margin for spec in plan.confirmatory):
        settings.append("rules.non_inferiority.margin=-0.12")
    if plan.power and plan.power.simulates:
        settings += ["power.studies=100"]
    return settings


def content(path):
    """The prose, and what each cell shows."""
    cells = [
        cell for cell in nbformat.read(path, 4).cells if "parameters" not in " ".join(cell.metadata.get("tags", ()))
    ]
    return [
        cell.source
        if cell.cell_type == "markdown"
        else [
            output.data.get("text/markdown") or output.data.get("text/html")
            for output in cell.outputs
            if "data" in output
        ]
        for cell in cells
    ]


@pytest.mark.full
@pytest.mark.parametrize("example", EXAMPLES)
def test_every_notebook_of_every_example(example, tools, tmp_path):
    plan = sapkit.example(example)
    settings = settings_for(sapkit.load_plan(plan))
    fewer = [f"--set={setting}" for setting in settings if setting.startswith("power.")]
    for arguments in (["-o", "shipped", *fewer], ["-o", "fresh", "--set", *settings]):
        done = tools.run(plan, *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    scripts, shipped = Path(sys.executable).parent, tmp_path / "shipped" / "notebooks"
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}

    def run_again(notebook):
        command = [
            scripts / "papermill",
            notebook.name,
            tmp_path / notebook.name,
            "-p",
            "overrides",
            "\n".join(settings),
        ]
        subprocess.run(command, cwd=shipped, env=environment, check=True, capture_output=True)
        return notebook.name

    with ThreadPoolExecutor(2) as pool:
        names = list(pool.map(run_again, sorted(shipped.glob("*.ipynb"))))
    fresh = {name: content(tmp_path / "fresh" / "notebooks" / name) for name in names}
    for name in names:
        assert content(tmp_path / name) == fresh[name], name
    assert any(content(shipped / name) != fresh[name] for name in names)
