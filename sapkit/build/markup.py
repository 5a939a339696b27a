"""Turn an executed chapter into pandoc's Markdown with nbconvert."""

import json
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert import MarkdownExporter
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from sapkit.build.chapters import Chapter
from sapkit.build.errors import BuildError
from sapkit.build.reported import for_report
from sapkit.build.tables import fit
from sapkit.build.typesetting import ASSETS
from sapkit.present.blocks import MIME, fenced, unmarked
from sapkit.present.text import one_line

_PRIORITY = [MIME, "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/latex", "text/html", "text/plain"]
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


class Converter:
    """Writes each chapter's figures into the report's folder, and returns its Markdown."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.tools: dict[str, str] = {}
        """The JSON of each interactive table, by its label. It goes to the page without passing through pandoc."""
        self._exporter = MarkdownExporter(
            template_file="chapter.md.j2",
            extra_template_paths=[str(ASSETS)],
            filters={"as_html": _as_html, "block": _block, "fenced": fenced, "highlighted": _highlighted},
            default_preprocessors=["nbconvert.preprocessors.ExtractOutputPreprocessor"],
            optimistic_validation=True,
        )
        self._exporter.config.NbConvertBase.display_data_priority = _PRIORITY

    def convert(self, chapter: Chapter) -> str:
        cells = list(_shown_cells(for_report(chapter)))
        blocks = (output.get("data", {}).get(MIME, {}) for cell in cells for output in cell.get("outputs", ()))
        self.tools |= {parts["label"]: parts["tool"] for parts in blocks if "tool" in parts}
        resources: dict[str, Any] = {
            "unique_key": "".join(filter(str.isalnum, chapter.name)).encode("punycode").decode().strip("-"),
            "output_files_dir": "figures",
            "name": json.dumps(one_line(chapter.name), ensure_ascii=False),
            "link": f"notebooks/{quote(chapter.name)}.ipynb",
        }
        shown = NotebookNode(chapter.notebook | {"cells": cells})
        try:
            markdown, resources = self._exporter.from_notebook_node(shown, resources)
        except ValueError as error:  # two figures with one label
            raise BuildError(f"the chapter {chapter.name} could not be converted. {error}") from None
        for name, content in resources["outputs"].items():
            (self._folder / name).write_bytes(content)
        return markdown


def _shown_cells(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """Prose and code. A cell's `use` tells page.py whether it shows something, is silent, or only sets the defaults."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            yield cell
        elif cell.cell_type == "code" and cell.source.strip():
            cell.metadata.use = "shown" if cell.outputs else "silent"
            if "parameters" in cell.metadata.get("tags", ()):
                cell.metadata.use, cell.outputs = "defaults", []
            for output in cell.outputs:
                if label := output.get("data", {}).get(MIME, {}).get("label"):
                    output.metadata["filename"] = label.removeprefix("fig-") + ".svg"
            yield cell


def _highlighted(code: str) -> str:
    """HTML. Pandoc's own highlighter takes half a second to load."""
    return highlight(code, _LEXER, _FORMATTER).rstrip()


def _as_html(output: NotebookNode) -> str:
    """An output that the report leaves out, and so does not number."""
    data = output.get("data", {})
    if "image/svg+xml" in data:
        return (
            f'<img alt="A figure" src="data:image/svg+xml;base64,{b64encode(data["image/svg+xml"].encode()).decode()}">'
        )
    if "image/png" in data:
        return f'<img alt="A figure" src="data:image/png;base64,{data["image/png"].strip()}">'
    text = (
        unmarked(data.get("text/markdown", "")) or data.get("text/plain") or output.get("text") or output.get("evalue")
    )
    return data.get("text/html") or f"<pre><code>{escape(strip_ansi(text or '').rstrip())}</code></pre>"


def _block(output: NotebookNode) -> str:
    """One of `sapkit.present.blocks` as the Markdown that the filters in assets/ read."""
    parts = output.data[MIME]
    match parts["kind"]:
        case "callout":
            return _div(f".callout tone={parts['tone']}", [parts["title"]], parts["text"])
        case "quote":
            return fenced(parts["text"], parts.get("attributes", ""))
        case "figure":
            source = Path(output.metadata.filenames["image/svg+xml"]).as_posix()
            return _div(f'#{parts["label"]} .figure src="{source}"', [parts["caption"]])
        case "table":
            return _table(parts)
    return parts["text"]


def _table(parts: dict[str, Any]) -> str:
    """Pandoc is slow over many cells, so it reads only those in Markdown. The grid holds their places in the list."""
    lines = [parts["caption"], parts["note"]]

    def place(cell: str | list[str]) -> str | int:
        if isinstance(cell, str):
            return cell
        lines.append(cell[0])
        return len(lines) - 1

    texts = [[cell if isinstance(cell, str) else unmarked(cell[0]) for cell in row] for row in parts["rows"]]
    grid = {"rows": [list(map(place, row)) for row in parts["rows"]], "numeric": parts["numeric"]}
    grid |= fit(texts, parts["numeric"], parts["whole"])
    return _div(f"#{parts['label']} .table", lines, fenced(json.dumps(grid, ensure_ascii=False)))


def _div(attributes: str, lines: list[str], body: str = "") -> str:
    """In a line block, each line is read on its own, and none can start a list or a heading."""
    block = "\n".join(f"| {one_line(line)}" for line in lines)
    return f"::: {{{attributes}}}\n{block}\n\n{body}\n\n:::"
