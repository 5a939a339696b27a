"""Two small studies, and the builds that several tests share."""

import html
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import papermill
import psutil
import pytest
from pypdf import PdfReader
from traitlets.config import Config

import sapkit
from sapkit.build import build_report

TITLE = 'A <script>alert(1)</script> & "B" *c* $x$ #1 @d'
ARMS = ["a_b*c $5 <b> #x @y", "_ctl", "- x", "=1+1"]

OWN_CHAPTER = """\
# %% [markdown]
# # My own chapter {#sec-own}
#
# It follows @sec-findings, cites @wilson1927 and [@mine2020], and has $\\alpha \\cap \\beta \\otimes \\gamma$.
# See @tbl-own.

# %% tags=["parameters"]
plan = ""
data = ""
overrides = ""

# %%
# cat scores
import sys
import matplotlib.pyplot as plt
import pandas as pd
import sapkit
from sapkit.present.blocks import Table

study = sapkit.open_study(plan, data, overrides)
print("a warning from", sys.executable, file=sys.stderr)
Table([{"Row": f"row-{n}", "Text": "w" * 80} for n in range(61)], "Many rows.", "tbl-own")

# %%
plt.plot([1, 2])
pd.DataFrame({"frame": [f"line-{n}" for n in range(70)]})

# %% tags=["notebook-only"]
pd.DataFrame({"raw": ["only in " + "the notebook"]})

# %% tags=["if-contract"]
print("only with a contract")

# %% tags=["unless-contract"]
print("never with a contract")
"""


def write_study(folder):
    """A plan with awkward names, and simulated cells with a column that the plan does not use."""
    rng = np.random.default_rng(5)
    cells = pd.DataFrame(
        {"arm": arm, "task": f"t{task}", "seed": seed, "secret": "not-for-the-report"}
        | {"ok": int(rng.random() < 0.8), "spend": round(rng.lognormal(4 + 0.3 * index, 0.1), 1)}
        for index, arm in enumerate(ARMS)
        for task in range(12)
        for seed in range(3)
    )
    plan = {
        "title": TITLE,
        "data": "runs.csv",
        "bibliography": "own.bib",
        "alpha": 0.05,
        "tasks": 12,
        "repetitions": {"confirmatory": 3},
        "endpoints": {
            "passed": {"kind": "binary", "column": "ok"},
            "price": {"column": "spend", "better": "lower", "given": "passed"},
        },
        "comparisons": {
            "main": {"treatment": ARMS[0], "comparator": ARMS[1]},
            "other": {"treatment": ARMS[2], "comparator": ARMS[3]},
        },
        "families": {
            "key": {"role": "confirmatory", "comparisons": ["main"], "endpoints": ["passed", "price"]},
            "rest": {"role": "exploratory", "comparisons": ["other"], "endpoints": ["price"]},
        },
        "rules": {"non_inferiority": {"endpoint": "passed", "margin": -0.05}},
    }
    (folder / "chapters").mkdir(parents=True)
    cells.to_csv(folder / "runs.csv", index=False)
    (folder / "study.yaml").write_text(json.dumps(plan))
    (folder / "own.bib").write_text(
        "@misc{mine2020, author={{Our Team}}, year=2020, title={Notes}, url={javascript:x()}}"
    )
    (folder / "chapters" / "own.py").write_text(OWN_CHAPTER)


def run_report(*arguments, cwd, **environment):
    command = [Path(sys.executable).with_name("sapkit"), "report", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def at_rest(started):
    """Whether a command and its kernels only wait. Python can lose an interrupt that comes during an import."""
    top = psutil.Process(started.pid)
    try:
        family = [top, *top.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(0.5)
        worked = sum(sum(process.cpu_times()[:2]) for process in family) - before
        return worked < 0.035 and all(process.status() == psutil.STATUS_SLEEPING for process in family)
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def run_again(tmp_path_factory, monkeypatch):
    """Plain papermill. Its kernel uses socket files, since two that start at once can choose the same port."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(scratch := tmp_path_factory.mktemp("k")))

    def run(notebook, output, overrides):
        config = Config(KernelManager={"transport": "ipc", "ip": str(scratch / "k")})
        options = {"config": config, "start_timeout": 240, "iopub_timeout": 240, "progress_bar": False}
        papermill.execute_notebook(notebook, output, {"overrides": overrides}, cwd=notebook.parent, **options)

    return run


def read_report(folder):
    """The page's source, and the text that a reader sees in it and in the PDF."""
    source = (folder / "report.html").read_text("utf-8")
    visible = re.sub(r"<(style|script|nav|details|annotation)\b.*?</\1>", "", source, flags=re.DOTALL)
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(folder / "report.pdf").pages]
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<(td|th|tr)\b", r" \g<0>", visible))).split())
    return SimpleNamespace(folder=folder, source=source, text=text, pages=pages, pdf=" ".join(pages))


@pytest.fixture(scope="session")
def tools():
    return SimpleNamespace(
        run=run_report,
        write_study=write_study,
        read=read_report,
        wait_until=wait_until,
        at_rest=at_rest,
        title=TITLE,
        arms=ARMS,
    )


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The whole report on the awkward plan, at another level and margin than its file has."""
    home = tmp_path_factory.mktemp("a {study}")
    write_study(home)
    arguments = ("study.yaml", "--notebooks", "chapters", "--set", "alpha=0.08", "rules.non_inferiority.margin=-0.37")
    done = run_report(*arguments, cwd=home)
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(**vars(read_report(home / "report")), home=home, arguments=arguments, done=done)


@pytest.fixture
def minimal(tmp_path):
    """A folder with a plan of one metric and no tasks."""
    rows = [
        f"{arm},{seed},{0.7 + seed / 100 + gain * seed}"
        for arm, gain in (("new", 0.01), ("old", 0))
        for seed in range(1, 9)
    ]
    (tmp_path / "runs.csv").write_text("\n".join(["arm,seed,score", *rows]))
    (tmp_path / "plan.yaml").write_text(
        "data: runs.csv\n"
        "endpoints: {score: {column: score}}\n"
        "comparisons: {main: {treatment: new, comparator: old}}\n"
        "families: {main: {role: confirmatory, comparisons: [main], endpoints: [score]}}\n"
    )
    return tmp_path


@pytest.fixture
def only_own_chapters(minimal, monkeypatch):
    """Builds the chapters in `minimal / "own"`, with two bare ones standing in for those that are built in."""
    (minimal / "built-in").mkdir()
    (minimal / "built-in" / "01-summary.py").write_text("# %% [markdown]\n# # Summary\n")
    (minimal / "built-in" / "14-references.py").write_text("# %% [markdown]\n# # References\n#\n# ::: {#refs}\n# :::\n")
    monkeypatch.setattr("sapkit.build.chapters.NOTEBOOKS", minimal / "built-in")
    return lambda: build_report(sapkit.open_study(minimal), notebooks=minimal / "own")
