"""Which chapters a report has, in what order, and what becomes of each cell."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

import jupytext
from nbformat import NotebookNode

from sapkit.errors import InputError, suggest
from sapkit.present.topics import TOPICS, applies
from sapkit.resources import NOTEBOOKS
from sapkit.study import Study

UNREPORTED = "sapkit_unreported"
"""Set in the metadata of a cell that this report leaves out, and that its notebook keeps."""

# With magics on, jupytext would turn a comment such as `# cat scores` into code.
_PERCENT = {"extension": ".py", "format_name": "percent", "comment_magics": False}
_LEADERBOARD = "17-leaderboard"
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
_SUMMARY, _FINDINGS, _REFERENCES, _PROVENANCE, _DISCUSSION = 1, 11, 14, 15, 16


@dataclass(frozen=True)
class Chapter:
    path: Path
    notebook: NotebookNode
    for_paper: bool = False
    """Whether its figures are also drawn at the width of a column."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def built_in(self) -> bool:
        return self.path.parent == NOTEBOOKS


def select_chapters(study: Study, authors: Path | None, brief: bool) -> list[Chapter]:
    """The built-in chapters and those in the author's folder that apply to the study, in reading order."""
    built_in = _sources(NOTEBOOKS)
    paths = built_in | (_sources(authors) if authors else {})
    names = sorted(paths, key=lambda name: _position(name, name in built_in, with_results=bool(study.table)))
    if study.standings and not study.plan.confirmatory:  # the ranking is the answer, so it follows the summary
        names.sort(
            key=lambda name: _position(name, name in built_in, with_results=True)[0] > 0 and name != _LEADERBOARD
        )
    if brief:
        names = [name for name in built_in if name.endswith("-summary")]
    chapters = (_for_study(_read(paths[name]), study, brief) for name in names)
    return [chapter for chapter in chapters if chapter]


def tags_of(cell: NotebookNode) -> set[str]:
    """Jupyter Book's tags are also written with underscores."""
    return {re.sub(r"^remove_", "remove-", tag) for tag in cell.metadata.get("tags", ())}


def has_parameters(notebook: NotebookNode) -> bool:
    return any("parameters" in tags_of(cell) for cell in notebook.cells)


def _sources(folder: Path) -> dict[str, Path]:
    """By name. Of a script and the notebook that is paired with it, the script is the source."""
    paths = [*folder.glob("[!._]*.ipynb"), *folder.glob("[!._]*.py")]
    if not paths:
        raise InputError(f"{folder}: there are no chapters here. Name a folder of .py (py:percent) or .ipynb files.")
    return {path.stem: path for path in paths}


def _position(name: str, built_in: bool, *, with_results: bool) -> tuple[int, int, str]:
    """A chapter's part of the report, and its place there.

    The parts are the summary, the plan's chapters, the results (which go before the plan once there are any), the
    author's unnumbered chapters and the end matter. Built-in chapters numbered past the end matter are results,
    which the discussion closes.
    """
    match = re.match(r"\d+", name)
    if not match:
        return 4, 0, name
    number = int(match[0])
    if number <= _SUMMARY:
        part = 0
    elif number < _FINDINGS:
        part = 2
    elif number < _REFERENCES or (built_in and number > _PROVENANCE):
        part = 1 if with_results else 3
    else:
        part = 5
    return part, sys.maxsize if built_in and number == _DISCUSSION else number, name


def _read(path: Path) -> Chapter:
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = jupytext.reads(text, dict(_PERCENT) if path.suffix == ".py" else "ipynb")
    except Exception as error:  # jupytext passes on the errors of its JSON, YAML and notebook parsers
        raise InputError(f"{path}: this is not a notebook ({error}). Save it again, or move it away.") from None
    cells = notebook.cells
    if not (cells and cells[0].cell_type == "markdown" and cells[0].source.lstrip().startswith("# ")):
        raise InputError(f"{path}: a chapter starts with a Markdown cell that holds its heading. Add `# Title`.")
    code = [cell for cell in cells if cell.cell_type == "code"]
    if any("open_study(" in cell.source for cell in code) and not has_parameters(notebook):
        raise InputError(f"{path}: it would open another study. Tag the cell that sets `plan` with `parameters`.")
    for cell in code:
        cell.outputs, cell.execution_count = [], None
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(_KERNELSPEC))
    return Chapter(path, notebook)


def _for_study(chapter: Chapter, study: Study, brief: bool) -> Chapter | None:
    """Drop or mark the cells that do not apply. The first cell decides for the whole chapter.

    The prose of a built-in chapter is true of every plan, so its notebook keeps all of it for a run with other
    overrides. An author's may be false where its topic does not apply.
    """
    cells = chapter.notebook.cells
    applying = [all(_holds(tag, study, chapter.path) for tag in sorted(tags_of(cell))) for cell in cells]
    if not applying[0]:
        return None
    chapter.notebook.cells = []
    for cell, applicable in zip(cells, applying, strict=True):
        if applicable or (chapter.built_in and cell.cell_type == "markdown"):
            chapter.notebook.cells.append(cell)
        if not applicable or (brief and "not-brief" in tags_of(cell)):
            cell.metadata[UNREPORTED] = True
    return chapter


def _holds(tag: str, study: Study, path: Path) -> bool:
    condition, _, topic = tag.partition("-")
    if condition not in ("if", "unless"):
        return True
    if topic not in TOPICS:
        raise InputError(f"{path}: the tag {tag!r} names no topic. {suggest(topic, TOPICS)}")
    return applies(study, topic) == (condition == "if")
