"""Typeset the chapters' Markdown as one HTML page and, through Typst, as a PDF."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import typst

from sapkit.build.errors import BuildError
from sapkit.build.page import write_pages

ASSETS = Path(__file__).with_name("assets")

# Raw markup is off so that text stays text; the other readers would take some ordinary lines for their own syntax.
_OFF = "raw_html raw_tex raw_attribute native_divs native_spans yaml_metadata_block pandoc_title_block example_lists"
_READER = "-".join(["markdown", "implicit_figures", "implicit_header_references", *_OFF.split()])
_HTML = ("--to=html5", "--mathml", "--eol=lf")
_TYPST = ("--to=typst-citations-smart", f"--template={ASSETS}/report.typ")
_MOST_TAGGED = 300_000  # bytes of source. A PDF's accessibility tags take 2 kB for each row of a table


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


def typeset(document: Document, folder: Path) -> None:
    """Write the web pages and report.pdf in the folder that holds the report's other files."""
    with ThreadPoolExecutor() as pool:
        html = pool.submit(_html, document, folder)
        fonts = pool.submit(_fonts)
        source = _pandoc(document, folder, "typst.lua", _TYPST)
        tagged = len(source) < _MOST_TAGGED
        try:
            pdf = typst.Compiler(root=folder, font_paths=fonts.result()).compile(source, pdf_tags=tagged)
        except typst.TypstError as error:
            raise BuildError(f"the PDF could not be typeset: {error.message}") from None
        assert isinstance(pdf, bytes)
        (folder / "report.pdf").write_bytes(pdf)
        html.result()


def _html(document: Document, folder: Path) -> None:
    about = {name: getattr(document, name) for name in ("title", "subtitle", "mark", "brief")}
    write_pages(_pandoc(document, folder, "html.lua", _HTML).decode(), document.tools, folder, **about)


def _pandoc(document: Document, folder: Path, writer: str, options: Sequence[str]) -> bytes:
    metadata = {"title": document.title, "subtitle": document.subtitle, "mark": document.mark}
    command = [
        str(_package("pypandoc") / "files" / "pandoc"),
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
    if done.returncode:
        raise BuildError(f"the report could not be typeset: {_explained(done.stderr.decode(errors='replace'))}")
    return done.stdout


def _explained(errors: str) -> str:
    """Pandoc's message, or that of a filter, without the noise around it."""
    own = re.search(r"sapkit: (.*)", errors)
    return own[1] if own else re.sub(r"\[WARNING\] |Failing because there were warnings.", "", errors).strip()


def _package(name: str) -> Path:
    """Where a package is installed. Importing it, or asking pypandoc for its pandoc, takes far longer."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _fonts() -> typst.Fonts:
    """Typst's own fonts and the figures' DejaVu, with the system's for the scripts that those lack."""
    return typst.Fonts(font_paths=[_package("matplotlib") / "mpl-data" / "fonts" / "ttf"])
