"""Typeset the chapters' Markdown as one HTML page and, through Typst, as a PDF."""

import json
import re
import subprocess
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import pypandoc
import typst

from sapkit import progress
from sapkit.build.errors import BuildError, MissingFontError
from sapkit.build.fonts import find_fonts, fonts_for
from sapkit.build.page import write_pages

ASSETS = Path(__file__).with_name("assets")

# Raw markup is off so that text stays text; the other readers would take some ordinary lines for their own syntax.
_OFF = "raw_html raw_tex raw_attribute native_divs native_spans yaml_metadata_block pandoc_title_block example_lists"
_UNLIKE_JUPYTER = "implicit_figures implicit_header_references fancy_lists"
_READER = "-".join(["markdown+lists_without_preceding_blankline", *_UNLIKE_JUPYTER.split(), *_OFF.split()])
_HTML = ("--to=html5", "--mathml", "--eol=lf")
_TYPST = ("--to=typst-citations-smart", f"--template={ASSETS}/report.typ")
_MOST_TAGGED = 300_000  # bytes of source. A PDF's accessibility tags take 2 kB for each row of a table
_CHAPTER = re.compile(r'^::: \{\.chapter name=(".*") link=', re.MULTILINE)


class _RejectedError(Exception):
    """Pandoc or Typst refused the text, and did not say in which chapter."""


@dataclass(frozen=True)
class Document:
    """A report's text. The title, subtitle and mark are plain text."""

    markdown: str
    title: str
    subtitle: str
    mark: str
    """A warning for every page, or nothing."""
    brief: bool
    bibliographies: Sequence[Path]
    tools: Mapping[str, str] = field(default_factory=dict)
    """The JSON of each interactive table, by its label."""


@progress.waiting("Typesetting")
def typeset(document: Document, folder: Path) -> None:
    """Write the web pages and report.pdf in the folder that holds the report's other files."""
    pypandoc.get_pandoc_path()  # its first call searches, which two threads must not do at once
    try:
        with ThreadPoolExecutor() as pool:
            html = pool.submit(_pandoc, document, folder, "html.lua", _HTML)
            source = _pandoc(document, folder, "typst.lua", _TYPST)
            figures = (path.read_text("utf-8", errors="replace") for path in folder.glob("figures/*.svg"))
            fonts, lacking = fonts_for([source.decode(), *figures])
            pages = pool.submit(lambda: _pages(document, html.result(), folder, with_pdf=not lacking))
            pdf = _pdf(source, folder, fonts)
            pages.result()
    except _RejectedError as error:
        raise BuildError(_blamed(document, folder, str(error).rstrip("."))) from None
    if lacking:
        raise MissingFontError(
            f"the report was written without its PDF, as no font on this machine has {' '.join(lacking)}. Install "
            "one that does, and build again. Noto Sans CJK covers Chinese, Japanese and Korean (on Debian and Ubuntu, "
            "`apt install fonts-noto-cjk`), and the other Noto fonts cover most scripts."
        )
    (folder / "report.pdf").write_bytes(pdf)


def _pages(document: Document, html: bytes, folder: Path, *, with_pdf: bool) -> None:
    about = {name: getattr(document, name) for name in ("title", "subtitle", "mark", "brief")}
    write_pages(html.decode(), document.tools, folder, with_pdf=with_pdf, **about)


def _pdf(source: bytes, folder: Path, fonts: typst.Fonts) -> bytes:
    try:
        pdf = typst.Compiler(root=folder, font_paths=fonts).compile(source, pdf_tags=len(source) < _MOST_TAGGED)
    except typst.TypstError as error:
        raise _RejectedError(error.message) from None
    assert isinstance(pdf, bytes)
    return pdf


def _pandoc(document: Document, folder: Path, writer: str, options: Sequence[str]) -> bytes:
    metadata = {"title": document.title, "subtitle": document.subtitle, "mark": document.mark}
    command = [
        pypandoc.get_pandoc_path(),
        f"--from={_READER}",
        f"--data-dir={ASSETS}",  # not the user's, whose defaults and templates would apply
        *(f"--metadata={key}:{value}" for key, value in metadata.items() if value),
        *["--metadata=brief"] * document.brief,
        *("--metadata=link-citations", "--wrap=none", "--syntax-highlighting=none", "--fail-if-warnings"),
        *(f"--bibliography={path.absolute()}" for path in document.bibliographies),
        *(f"--lua-filter={ASSETS / 'document.lua'}", "--citeproc", f"--lua-filter={ASSETS / writer}"),
        *options,
    ]
    done = subprocess.run(command, input=document.markdown.encode(), capture_output=True, cwd=folder, check=False)
    if not done.returncode:
        return done.stdout
    errors = done.stderr.decode(errors="replace")
    if from_filter := re.search(r"sapkit: (.*)", errors):
        raise BuildError(from_filter[1])
    # Its line numbers are those of the joined chapters, which no one has seen.
    noise = r"\[WARNING\] |Failing because there were warnings.| at line \d+ column \d+"
    raise _RejectedError(re.sub(noise, "", errors).strip())


def _blamed(document: Document, folder: Path, fault: str) -> str:
    """The fault, with the first chapter that the document cannot be typeset with."""
    starts, fonts = list(_CHAPTER.finditer(document.markdown)), find_fonts(system=False)

    def rejected(end: int) -> bool:
        part = replace(document, markdown=document.markdown[:end], brief=True)  # it may refer to later chapters
        try:
            _pandoc(part, folder, "html.lua", _HTML)
            _pdf(_pandoc(part, folder, "typst.lua", _TYPST), folder, fonts)
        except _RejectedError:
            return True
        return False

    first = bisect_left([start.start() for start in starts], True, key=rejected)
    if not first:
        return f"the report could not be typeset: {fault}."
    return f"the chapter {json.loads(starts[first - 1][1])} could not be typeset: {fault}. Correct its Markdown."
