"""`sapkit report` against Quarto, and against papermill and nbconvert, on the same chapters. All are whole processes.

The baselines get the cells that apply to the study, already converted to notebooks. Quarto gets them as one document
that opens the study once, and sets its PDF with Typst. The papermill baseline writes HTML only.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import nbformat

import sapkit
from benchmarks.measure import Row, timed
from sapkit.build.chapters import UNREPORTED, Chapter, select_chapters, tags_of
from sapkit.resources import NOTEBOOKS

SCRIPTS = Path(sys.executable).parent
JOB = "Whole report, HTML and PDF"

MINIMAL = """\
data: cells.csv
endpoints: {score: {column: score}}
comparisons: {primary: {treatment: new, comparator: old}}
families: {main: {role: confirmatory, comparisons: [primary], endpoints: [score]}}
"""

FRONT_MATTER = """\
---
title: Report
bibliography: references.bib
toc: true
number-sections: true
format:
  html: {embed-resources: true, html-math-method: mathml, code-fold: true}
  typst: {echo: false}
---"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        plans = {"flagship": sapkit.example("documentation-experiment"), "minimal plan": _minimal(Path(temporary))}
        for name, plan in plans.items():
            folder = Path(tempfile.mkdtemp(dir=temporary))
            chapters = select_chapters(sapkit.open_study(plan), None, brief=False)
            described = f"{name}, {len(chapters)} chapters"
            ours = timed(partial(_run, folder, "sapkit", "report", plan, "-o", "report"))
            _write_notebooks(chapters, plan, folder)
            quarto = timed(partial(_quarto, folder))
            yield Row(JOB, described, "Quarto", ours, quarto, 6, "Quarto runs the cells once for each format")
            each = timed(partial(_each_chapter, chapters, plan, folder), 1)
            yield Row(JOB, described, "papermill and nbconvert for each chapter", ours, each, 15)
            page = timed(partial(_quarto, folder, "--to", "html"), 1)
            job = "The page after `alpha` changes, under `--watch`"
            yield Row(job, described, "Quarto, HTML only", _watched(Path(plan), folder), page, 10, "with the PDF too")


def _minimal(folder: Path) -> str:
    cells = [f"new,{seed},{0.7 + seed**2 / 500}\nold,{seed},{0.7 + seed / 100}\n" for seed in range(10)]
    (folder / "cells.csv").write_text("arm,seed,score\n" + "".join(cells))
    (folder / "plan.yaml").write_text(MINIMAL)
    return str(folder / "plan.yaml")


def _write_notebooks(chapters: Sequence[Chapter], plan: str, folder: Path) -> None:
    """Each chapter on its own, and all of them as one document."""
    shutil.copy(NOTEBOOKS / "references.bib", folder)
    opening = f"import sapkit\nstudy = sapkit.open_study({plan!r})"
    cells = [nbformat.v4.new_raw_cell(FRONT_MATTER), nbformat.v4.new_code_cell(opening)]
    for chapter in chapters:
        nbformat.write(chapter.notebook, folder / f"{chapter.name}.ipynb")
        cells += _for_one_document(chapter.notebook.cells)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=chapters[0].notebook.metadata), folder / "all.ipynb")


def _for_one_document(cells: Sequence[nbformat.NotebookNode]) -> Iterator[nbformat.NotebookNode]:
    """Those that the report has, on a study that is already open."""
    for cell in cells:
        if cell.cell_type == "code" and "parameters" not in tags_of(cell):
            yield nbformat.v4.new_code_cell(cell.source.replace("sapkit.open_study(plan, data, overrides)", "study"))
        elif cell.cell_type == "markdown" and not cell.metadata.get(UNREPORTED):
            yield cell


def _quarto(folder: Path, *options: str) -> None:
    shutil.copy(folder / "all.ipynb", folder / "document.ipynb")
    _run(folder, "quarto", "render", "document.ipynb", "--execute", *options)


def _watched(plan: Path, folder: Path) -> float:
    """From saving an unfrozen copy of the plan to the end of its build, with the next kernels given time to start."""
    copy = shutil.copytree(plan.parent, folder / "watched", ignore=shutil.ignore_patterns("*.lock.json", "tmp*"))
    command, times = [SCRIPTS / "sapkit", "report", "--watch"], []
    with subprocess.Popen(command, cwd=copy, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        builds = (line for line in process.stderr if line.startswith(("Built", "sapkit:")))
        next(builds)
        for alpha in (0.04, 0.06, 0.07):
            time.sleep(5)
            start = time.perf_counter()
            (copy / "plan.yaml").write_text(f"{plan.read_text()}\nalpha: {alpha}\n")
            assert next(builds).startswith("Built")
            times.append(time.perf_counter() - start)
        process.terminate()
    return statistics.median(times)


def _each_chapter(chapters: Sequence[Chapter], plan: str, folder: Path) -> None:
    for chapter in chapters:
        _run(folder, "papermill", f"{chapter.name}.ipynb", "executed.ipynb", "-p", "plan", plan)
        _run(folder, "jupyter", "nbconvert", "--to", "html", "executed.ipynb")


def _run(folder: Path, *command: str) -> None:
    """With this environment's Python, and compiled bytecode as in any installation."""
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "QUARTO_PYTHON": sys.executable}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
