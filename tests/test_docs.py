"""The docs' examples run, their links resolve, and the generated pages are current."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import sapkit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def runnable(page):
    return [block for block in FENCE.findall(page.read_text()) if block[1] or block[0] in ("sh", "python", "yaml")]


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)], ids=lambda page: page.name)
def test_examples_run_in_order(page, tmp_path):
    """A block with a title is a file. Otherwise `sh` and `python` are run, and `yaml` must be a plan."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, title, text in runnable(page):
        if title or language == "yaml":
            file = tmp_path / (title or "shown.yaml")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            assert title or sapkit.load_plan(file)
        else:
            command = ["bash", "-euo", "pipefail", "-c", text] if language == "sh" else [sys.executable, "-c", text]
            run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert run.returncode == 0, f"{text}\n{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", FENCE.sub("", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]


def test_generated_pages_are_current():
    for file, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / file).read_text() == text, f"{file} is stale: run `make reference`"


def test_the_json_schema_accepts_good_plans_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/plan.schema.json").read_text()))
    files = [*ROOT.glob("parameters/*/plan.yaml"), *ROOT.glob("tests/cases/[!i]*/*/plan.yaml")]
    texts = [file.read_text() for file in files]
    texts += [text for page in PAGES for language, _, text in runnable(page) if language == "yaml"]
    for text in texts:
        validator.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    assert not validator.is_valid({"rules": {"atrition": 0.1}})
