"""A shipped notebook, run again by plain papermill with only `overrides` set, shows what a fresh build shows."""

import re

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
        settings.insert(0, "power.studies=100")
    return settings


def shown(output):
    """A folder cannot check the control files again, and rightly says so."""
    text = output.data.get("text/markdown") or output.data.get("text/html") or ""
    return re.sub(r" The control files were not rechecked[^.]*\.", "", text).replace("not rechecked", "unchanged")


def content(path):
    """The prose, and what each cell shows."""
    return [
        cell.source if cell.cell_type == "markdown" else [shown(output) for output in cell.outputs if "data" in output]
        for cell in nbformat.read(path, 4).cells
        if "parameters" not in " ".join(cell.metadata.get("tags", ()))
    ]


@pytest.mark.full
@pytest.mark.parametrize("example", EXAMPLES)
def test_every_notebook_of_every_example(example, tools, tmp_path, run_again):
    plan = sapkit.example(example)
    settings = settings_for(sapkit.load_plan(plan))
    fewer = [f"--set={setting}" for setting in settings if setting.startswith("power.")]
    for arguments in (["-o", "shipped", *fewer], ["-o", "fresh", "--set", *settings]):
        done = tools.run(plan, *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    shipped = tmp_path / "shipped" / "notebooks"
    names = sorted(path.name for path in shipped.glob("*.ipynb"))
    for name in names:
        run_again(shipped / name, tmp_path / name, "\n".join(settings))
    fresh = {name: content(tmp_path / "fresh" / "notebooks" / name) for name in names}
    for name in names:
        assert content(tmp_path / name) == fresh[name], name
    assert any(content(shipped / name) != fresh[name] for name in names)
