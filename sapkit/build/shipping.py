"""The executed notebooks that a report's folder keeps. Each runs again there, and can be read alone."""

import ast
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from nbformat import NotebookNode, v4

from sapkit.build.chapters import UNREPORTED, Chapter, tags_of
from sapkit.present.blocks import MIME
from sapkit.present.citations import cited_works, for_jupyter, reference_list
from sapkit.present.works import Work

_ALL_WORKS = "::: {#refs}"
"""Where pandoc lists the report's works."""


def point_at_folder(chapter: Chapter, parameters: Mapping[str, str]) -> None:
    """Make these the defaults in the chapter's `parameters` cell, so that it opens its own study when run again."""
    cell = next((cell for cell in chapter.notebook.cells if "parameters" in tags_of(cell)), None)
    if cell:
        defaults = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in parameters.items()]
        only_defaults = _sets_only(cell.source, parameters.keys())
        cell.source = "\n".join(defaults if only_defaults else [cell.source.rstrip(), "", *defaults])


def _sets_only(code: str, names: Iterable[str]) -> bool:
    """Whether the code does nothing but assign to these names, so that nothing is lost by replacing it."""
    with suppress(SyntaxError):  # IPython's own syntax
        tree = ast.parse(code)
        bound = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        return bound <= set(names) and all(isinstance(line, ast.Assign | ast.AnnAssign) for line in tree.body)
    return False


def take_private_outputs(chapter: Chapter, staged: Path) -> str:
    """Remove what would show this machine's paths, and return what the chapter wrote to stderr, for its author.

    An error that a cell is allowed to raise keeps its name and message, and loses its traceback.
    """
    written = ""
    for cell in chapter.notebook.cells:
        for output in list(cell.get("outputs", ())):
            if output.get("name") == "stderr":
                written += output.text
                cell.outputs.remove(output)
            elif output.output_type == "error":
                output.evalue = output.evalue.replace(str(staged), "..")
                output.traceback = [f"{output.ename}: {output.evalue}"]
            elif output.output_type == "stream":
                output.text = output.text.replace(str(staged), "..")
            elif "text/plain" in output.data:
                output.data["text/plain"] = output.data["text/plain"].replace(str(staged), "..")
    return written.strip()


def write_bibliography(works: Iterable[Work], folder: Path) -> None:
    """Cells that cite a work look it up in this file, beside their notebook."""
    path = folder / "references.bib"
    path.unlink(missing_ok=True)
    if entries := sorted({work.bibtex for work in works}):
        path.write_text("\n".join(entries), encoding="utf-8", newline="")


def write_notebooks(chapters: Sequence[Chapter], works: Mapping[str, Work], folder: Path) -> None:
    """Write each with the works that it cites, and without the times and random ids that differ between builds."""
    cells = {chapter.name: list(_published(chapter.notebook)) for chapter in chapters}
    cited = {name: cited_works("\n\n".join(_markdown_of(each)), works) for name, each in cells.items()}
    everything = [work for each in cited.values() for work in each]
    write_bibliography(everything, folder)
    for chapter in chapters:
        kept, listed = cells[chapter.name], False
        for cell in kept:
            if cell.cell_type == "markdown":
                before, mark, after = cell.source.partition(_ALL_WORKS)
                parts = [for_jupyter(before, works), mark and reference_list(everything), for_jupyter(after, works)]
                cell.source, listed = "".join(parts), listed or bool(mark)
            for output in cell.get("outputs", ()):
                output.get("data", {}).pop(MIME, None)
        if cited[chapter.name] and not listed:
            kept.append(v4.new_markdown_cell(f"## Works cited\n\n{reference_list(cited[chapter.name])}"))
        for index, cell in enumerate(kept):
            cell.id = f"cell-{index}"
            for private in ("papermill", UNREPORTED):
                cell.metadata.pop(private, None)
        metadata = {"kernelspec": chapter.notebook.metadata.kernelspec, "language_info": {"name": "python"}}
        notebook = v4.new_notebook(metadata=metadata)
        notebook.cells = kept
        (folder / f"{chapter.name}.ipynb").write_text(v4.writes(notebook) + "\n", encoding="utf-8")


def _published(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """Without what the author tagged for removal. Code stays, since the notebook could not run again without it."""
    for cell in notebook.cells:
        if cell.cell_type == "code" or "remove-cell" not in tags_of(cell):
            yield cell


def _markdown_of(cells: Iterable[NotebookNode]) -> Iterator[str]:
    """The report's Markdown in the cells' prose and in the blocks that they show."""
    for cell in cells:
        if cell.cell_type == "markdown":
            yield cell.source
        for output in cell.get("outputs", ()):
            parts = output.get("data", {}).get(MIME, {})
            if parts and parts["kind"] != "quote":
                yield from (parts.get(name, "") for name in ("title", "text", "caption", "note"))
                yield from (entry[0] for row in parts.get("rows", ()) for entry in row if isinstance(entry, list))
