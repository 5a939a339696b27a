"""Which chapters a report has, in what order, and which of their cells."""

import re
from dataclasses import dataclass
from pathlib import Path

import jupytext
from nbformat import NotebookNode

from sapkit.errors import InputError, suggest
from sapkit.present.topics import TOPICS, applies
from sapkit.resources import NOTEBOOKS
from sapkit.study import Study

# With magics on, jupytext would turn a comment such as `# cat scores` into code.
_PERCENT = {"extension": ".py", "format_name": "percent", "comment_magics": False}
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Chapter:
    path: Path
    notebook: NotebookNode

    @property
    def name(self) -> str:
        return self.path.stem


def select_chapters(study: Study, own: Path | None, brief: bool) -> list[Chapter]:
    """The built-in chapters and the user's own, in reading order, with only the cells that apply to the study."""
    built_in = _sources(NOTEBOOKS)
    paths = built_in | (_sources(own) if own else {})
    references = next(name for name in built_in if name.endswith("-references"))
    names = sorted(paths, key=lambda name: _position(name, references))
    if brief:
        names = [name for name in built_in if name.endswith("-summary")]
    chapters = (_read(paths[name], study, brief) for name in names)
    return [chapter for chapter in chapters if chapter]


def has_parameters(notebook: NotebookNode) -> bool:
    return any("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells)


def _sources(folder: Path) -> dict[str, Path]:
    """By name. Of a script and the notebook that is paired with it, the script is the source."""
    paths = [*folder.glob("[!._]*.ipynb"), *folder.glob("[!._]*.py")]
    if not paths:
        raise InputError(f"{folder}: there are no chapters here. Name a folder of .py (py:percent) or .ipynb files.")
    return {path.stem: path for path in paths}


def _position(name: str, references: str) -> tuple[int, bool, str]:
    """Numbered chapters go by their numbers, and the rest just before the references."""
    number = re.match(r"\d+", name)
    return (int(number[0]), True, name) if number else (_position(references, "")[0], False, name)


def _read(path: Path, study: Study, brief: bool) -> Chapter | None:
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = jupytext.reads(text, dict(_PERCENT) if path.suffix == ".py" else "ipynb")
    except Exception as error:  # jupytext passes on the errors of its JSON, YAML and notebook parsers
        raise InputError(f"{path}: this is not a notebook ({error}). Save it again, or move it away.") from None
    cells = notebook.cells
    if not (cells and cells[0].cell_type == "markdown" and cells[0].source.lstrip().startswith("# ")):
        raise InputError(f"{path}: a chapter starts with a Markdown cell that holds its heading. Add `# Title`.")
    if any("open_study(" in cell.source for cell in cells if cell.cell_type == "code") and not has_parameters(notebook):
        raise InputError(f"{path}: it would open another study. Tag the cell that sets `plan` with `parameters`.")
    kept = [all(_holds(tag, study, brief, path) for tag in cell.metadata.get("tags", ())) for cell in cells]
    notebook.cells = [cell for cell, keep in zip(cells, kept, strict=True) if keep]
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(_KERNELSPEC))
    return Chapter(path, notebook) if kept[0] else None


def _holds(tag: str, study: Study, brief: bool, path: Path) -> bool:
    condition, _, topic = tag.partition("-")
    if condition not in ("if", "unless"):
        return not (brief and tag == "not-brief")
    if topic not in TOPICS:
        raise InputError(f"{path}: the tag {tag!r} names no topic. {suggest(topic, TOPICS)}")
    return applies(study, topic) == (condition == "if")
