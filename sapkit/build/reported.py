"""What the report shows of an executed chapter, and the changes that let chapters be read as one document."""

import json
import re
from base64 import b64decode
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode, from_dict, v4

from sapkit.build.chapters import UNREPORTED, Chapter, tags_of
from sapkit.build.errors import BuildError
from sapkit.present.citations import for_jupyter, outside_code

_LABEL = r"(?:fig|tbl)-[\w-]*\w"
_IMAGE = re.compile(r"(?<!\\)(!\[[^\]\n]*\]\()(?:<([^<>\n]+)>|([^\s()]+))")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_NOTE = re.compile(r"(?<!\\)\[\^([^\]\s]+)\]")
_NOTE_TEXT = re.compile(r"^ {0,3}\[\^([^\]\s]+)\]:", re.MULTILINE)


def remove_tagged_outputs(chapter: Chapter) -> None:
    """Drop, from the notebook as from the report, the outputs that Jupyter Book's tags remove."""
    for cell in chapter.notebook.cells:
        if cell.cell_type == "code":
            tags = tags_of(cell)
            kept = [output for output in cell.outputs if f"remove-{output.get('name')}" not in tags]
            cell.outputs = [] if tags & {"remove-cell", "remove-output"} else kept


def labels_in(chapters: Iterable[Chapter]) -> set[str]:
    """The labels that the authors' chapters give to their own tables and figures."""
    code = (cell.source for each in chapters if not each.built_in for cell in each.notebook.cells)
    return {label for source in code for label in re.findall(rf"""["']({_LABEL})["']""", source)}


def yield_labels(chapter: Chapter, taken: set[str]) -> Chapter:
    """A built-in chapter with other labels in place of those that an author took, perhaps before it had them."""
    if not (taken and chapter.built_in):
        return chapter

    def renamed(found: re.Match[str]) -> str:
        return found[1] + found[2] + "-built-in" * (found[2] in taken)

    text = re.sub(rf"""("label": "|@|\(#)({_LABEL})""", renamed, json.dumps(chapter.notebook))
    return replace(chapter, notebook=from_dict(json.loads(text)))


def copy_images(chapter: Chapter, folder: Path) -> None:
    """Put the images that the chapter's prose shows, from beside it or attached, among the figures in `folder`."""
    for cell in chapter.notebook.cells:
        if cell.cell_type == "markdown" and "![" in cell.source and "remove-cell" not in tags_of(cell):
            cell.source = _with_copied_images(cell, chapter, folder)
            cell.pop("attachments", None)


def _with_copied_images(cell: NotebookNode, chapter: Chapter, folder: Path) -> str:
    def copied(image: re.Match[str]) -> str:
        target = unquote(image[2] or image[3])
        path, suffix = chapter.path.parent / target, Path(target).suffix.lower()
        attached = cell.get("attachments", {}).get(target.removeprefix("attachment:"))
        if suffix not in _IMAGE_SUFFIXES or not (attached or path.is_file()):
            raise BuildError(
                f"the chapter {chapter.name} shows the image {target[:80]!r}, which is not a PNG, JPEG, GIF or SVG "
                f"file in {chapter.path.parent}. Save it there, and name it by its relative path."
            )
        content = b64decode(next(iter(attached.values()))) if attached else path.read_bytes()
        name = f"figures/image-{sha256(content).hexdigest()[:12]}{suffix}"
        (folder / name).write_bytes(content)
        return f"{image[1]}../{name}"

    return outside_code(cell.source, lambda prose: _IMAGE.sub(copied, prose))


def for_report(chapter: Chapter) -> NotebookNode:
    """A copy of the notebook with only the cells and outputs that the report prints."""
    cells, unfolded = [], None
    for cell in deepcopy(chapter.notebook.cells):
        tags = tags_of(cell)
        unreported = cell.metadata.get(UNREPORTED) or "notebook-only" in tags
        explains = chapter.built_in and "notebook-only" in tags and not cell.metadata.get(UNREPORTED)
        if tags & {"remove-cell", "skip-execution"} or (unreported and cell.cell_type != "code" and not explains):
            continue
        if cell.cell_type == "markdown" and explains:  # for the notebook's page. It adds no work to the references
            cell.source = f"::: {{.web-only .notebook-only}}\n{for_jupyter(cell.source)}\n:::"
        elif cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../figures/image-", "](figures/image-")
        elif cell.cell_type == "code":
            cell.metadata.unreported_outputs = cell.outputs if unreported else []  # for the notebook's own page
            cell.outputs = [] if unreported else cell.outputs
            unfolded = None if cell.outputs else cell if "notebook-only" in tags else unfolded
            if "remove-input" in tags:
                cell.source = "# The author left this cell's code out of the report."
        cells.append(cell)
    if unfolded:  # a silent cell's code is shown with the next output, and none follows this one
        unfolded.outputs = [v4.new_output("display_data", {"text/markdown": ""})]
    _rename_notes([cell for cell in cells if cell.cell_type == "markdown"], chapter.name)
    return NotebookNode(chapter.notebook | {"cells": cells})


def _rename_notes(cells: list[NotebookNode], chapter: str) -> None:
    """A footnote's mark means the note in its own cell, or else the chapter's first of that name."""
    prefix = sha256(chapter.encode()).hexdigest()[:8]
    defined = [
        {name: f"{prefix}-{index}-{name}" for name in _NOTE_TEXT.findall(cell.source)}
        for index, cell in enumerate(cells)
    ]
    anywhere = {name: label for notes in reversed(defined) for name, label in notes.items()}
    for cell, notes in zip(cells, defined, strict=True) if anywhere else ():
        cell.source = _with_notes(cell.source, anywhere | notes)


def _with_notes(markdown: str, labels: dict[str, str]) -> str:
    return outside_code(markdown, lambda prose: _NOTE.sub(lambda note: f"[^{labels.get(note[1], note[1])}]", prose))
