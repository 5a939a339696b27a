"""sapkit works when it is installed, away from its clone."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_clean_installation_builds_the_flagship_in_another_folder(source, tmp_path, tools):
    venv.create(tmp_path / "environment", with_pip=True)
    scripts, work = tmp_path / "environment" / "bin", tmp_path / "work"
    work.mkdir()
    subprocess.run([scripts / "pip", "install", "--quiet", source(tmp_path)], check=True)
    subprocess.run([scripts / "sapkit", "init", "--example", "documentation-experiment"], cwd=work, check=True)
    subprocess.run([scripts / "sapkit", "report"], cwd=work, check=True)
    assert json.loads((work / "report" / "results.json").read_text())["verdict"] == "supported"
    assert "Verdict: supported" in tools.read(work / "report").pages[0]
