"""Each figure as a PDF for a paper, from the column-width SVG that its chapter drew (see `sapkit.present.narrow`)."""

import json
from collections.abc import Iterator
from pathlib import Path

import typst

from sapkit.build.chapters import Chapter
from sapkit.build.fonts import fonts_for
from sapkit.present.blocks import MIME


def write_paper_figures(chapter: Chapter, folder: Path) -> None:
    """Write NAME.column.svg and NAME.pdf among the figures. One that no column can hold keeps its full width."""
    for name, narrow in _drawn_narrow(chapter):
        source = folder / "figures" / f"{name}.svg"
        if source.exists():  # or the report leaves this figure out
            target = source.with_suffix(".pdf")
            if narrow:
                source = source.with_suffix(".column.svg")
                source.write_text(narrow, encoding="utf-8", newline="")
            fonts, lacking = fonts_for([source.read_text("utf-8")])
            if not lacking:  # typesetting names the missing font
                target.write_bytes(_as_pdf(source, fonts))


def _drawn_narrow(chapter: Chapter) -> Iterator[tuple[str, str | None]]:
    for cell in chapter.notebook.cells:
        for output in cell.get("outputs", ()):
            if "narrow" in (parts := output.get("data", {}).get(MIME, {})):
                yield parts["label"].removeprefix("fig-"), parts["narrow"]


def _as_pdf(svg: Path, fonts: typst.Fonts) -> bytes:
    """Typst embeds the fonts, and unlike matplotlib finds one for any script that the machine has."""
    source = (
        f"#set document(date: none)\n#set page(width: auto, height: auto, margin: 0pt)\n#image({json.dumps(svg.name)})"
    )
    pdf = typst.Compiler(root=svg.parent, font_paths=fonts).compile(source.encode(), pdf_tags=False)
    assert isinstance(pdf, bytes)
    return pdf
