"""Leaderboards of simulated arms: in Python against the peers, as a whole process, and as a report.

rliable needs pandas 2, so the peers get an environment of their own. It is made on first use, unless `PEERS_PYTHON`
names an interpreter that has them.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pypdf import PdfReader

import sapkit
from benchmarks.measure import Row, timed
from benchmarks.reading import BASELINE, run

PEERS = ["rliable==1.2.0", "autorank==1.3.0", "scikit-posthocs==0.20.0", "pandas<3"]
PLAN = "simulated: true\ndata: cells.csv\nendpoints: {{y: {{kind: {kind}}}}}\nleaderboard: {{endpoint: y}}\n"
SAPKIT = str(Path(sys.executable).with_name("sapkit"))


def write_study(parent: str, arms: int, tasks: int, repeats: int, kind: str) -> Path:
    rng, folder = np.random.default_rng(0), Path(tempfile.mkdtemp(dir=parent))
    arm, task, seed = np.indices((arms, tasks, repeats)).reshape(3, -1)
    merit = rng.normal(0, 0.7, arms)[arm] + rng.normal(0, 1.2, tasks)[task] + rng.normal(size=len(arm))
    y = (merit > 0).astype(int) if kind == "binary" else (60 + 8 * merit).round(3)
    names = {"arm": [f"arm-{each}" for each in arm], "task": [f"task-{each}" for each in task]}
    pd.DataFrame(names | {"seed": seed, "y": y}).to_csv(folder / "cells.csv", index=False)
    (folder / "plan.yaml").write_text(PLAN.format(kind=kind), encoding="utf-8")
    return folder


def peers_python() -> str:
    python = Path(os.environ.get("PEERS_PYTHON") or Path(sys.prefix, "peers", "bin", "python"))
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS], check=True)
    return str(python)


def in_python(parent: str) -> Iterator[Row]:
    for shape in ((9, 85, 10), (50, 500, 1)):
        folder = write_study(parent, *shape, "continuous")
        script = Path(__file__).with_name("leaderboard_peers.py")
        theirs = json.loads(subprocess.check_output([peers_python(), script, folder / "cells.csv"]))
        plan, runs = sapkit.load_plan(folder / "plan.yaml"), pd.read_csv(folder / "cells.csv")
        ours = timed(partial(sapkit.analyze, plan, runs), 5)
        pairs = timed(partial(sapkit.compare_pairs, plan, runs), 5)
        row = partial(Row, "Leaderboard in Python", "{} arms x {} tasks x {}".format(*shape))
        faster, slower = sorted(("autorank", "scikit-posthocs"), key=theirs.get)
        note = f"`compare_pairs` alone takes {1000 * pairs:.0f} ms, and `{slower}` {theirs[slower]:.2g} s"
        yield row(f"`{faster}`", ours, theirs[faster], 2, note)
        yield row("`rliable`", ours, theirs["rliable"], 50, "2,000 resamples for each of three summaries")


def whole_process(parent: str) -> Iterator[Row]:
    for kind, repeats in (("binary", 1), ("continuous", 1), ("continuous", 3), ("binary", 3)):
        folder, peaks = write_study(parent, 200, 500, repeats, kind), list[float]()
        seconds = timed(partial(run, [SAPKIT, "analyze", str(folder / "plan.yaml")], peaks))
        yield Row(
            job="`sapkit analyze`, whole process",
            input=f"a leaderboard of 200 arms x 500 tasks x {repeats}, {kind}",
            baseline="importing pandas and `scipy.stats`, and `read_csv`",
            ours_seconds=seconds,
            baseline_seconds=timed(partial(run, [sys.executable, "-c", BASELINE, str(folder / "cells.csv")], [])),
            target=1 / 1.5,
            note=f"peak memory {max(peaks):.2f} GB",
        )


def reports(parent: str) -> Iterator[Row]:
    for kind in ("binary", "continuous"):
        folders = [write_study(parent, arms, 500, 1, kind) for arms in (100, 10)]
        commands = [[SAPKIT, "report", str(folder / "plan.yaml"), "-o", str(folder / "report")] for folder in folders]
        large, small = (timed(partial(run, command, []), repeats=1) for command in commands)
        pages = len(PdfReader(folders[0] / "report" / "report.pdf").pages)
        shape = f"100 arms x 500 tasks, {kind}"
        yield Row("Report of a leaderboard", shape, "the same with 10 arms", large, small, 1 / 2, f"{pages} pages")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as parent:
        for job in (whole_process, in_python, reports):
            yield from job(parent)
