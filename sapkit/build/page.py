"""Finish the web pages: report.html, and a page for each executed notebook.

Pandoc converts the whole report once, and html.lua leaves comments where these pages differ. A notebook's page is its
chapter of that text with every cell in view, so it costs no second conversion. Pandoc escapes `<` in all text, so no
user's text can be taken for a comment or a tag.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from html import escape, unescape
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("controls.js", "explorer.js", "what-if.js", "page.js")  # one module, so each sees those before it
_CELL = re.compile(r"<!--cell (\d+) (\w+)-->(.*?)<!--/cell-->\n?", re.DOTALL)
_UNREPORTED = re.compile(r"<!--unreported-->(.*?)<!--/unreported-->\n?", re.DOTALL)
_NARROW_SCREEN = "screen and (max-width: 44.2rem)"  # as in report.css
_KNOWN_FILES = {
    "report.pdf": ("PDF", "this report, on A4"),
    "cells.csv": ("Data", "the runs, with the columns that the plan uses"),
    "results.json": ("Results", "the verdict and every number behind it"),
    "plan.yaml": ("Plan", "the plan"),
    "overrides.txt": ("", "the changes made to the plan for this build"),
    "plan.lock.json": ("", "the registration record"),
    "plan.archive.json": ("", "the cited lines, and the mark that the plan is a copy"),
}


@dataclass(frozen=True)
class _Notebook:
    address: str
    """Its file's name without the suffix, as a link gives it."""
    html: str

    @property
    def name(self) -> str:
        return unquote(self.address)

    @property
    def heading(self) -> str:
        return _identifiers(self.html)[0]


def write_pages(converted: str, tools: Mapping[str, str], folder: Path, *, with_pdf: bool, **about: object) -> None:
    """Write the pages from pandoc's output. They link to the files that `folder` holds by now, and to any PDF to come.

    `tools` has the JSON of each interactive table by its label, and `about` the title, subtitle, mark and brief.
    """
    outline, _, body = converted.partition("\n")
    body = re.sub(r"<!--after ([\w-]+)-->", lambda mark: _tool(tools[mark[1]]) if mark[1] in tools else "", body)
    body = re.sub(r'<img src="(figures/[^"]+)"([^>]*)>', lambda image: _embedded(image, folder), body)
    pieces = re.split(r"<!--chapter notebooks/(\S+)\.ipynb-->\n", body)
    notebooks = list(map(_Notebook, pieces[1::2], pieces[2::2]))
    shared = about | {"notebooks": notebooks}

    report = pieces[0] + "".join(map(_as_chapter, notebooks))
    files = list(_files(folder, with_pdf))
    _write(folder / "report.html", body=report, outline=json.loads(outline), files=files, **shared)
    for notebook in notebooks:
        _write(folder / "notebooks" / f"{notebook.name}.html", body=_as_notebook(notebook), notebook=notebook, **shared)


def _write(path: Path, **values: object) -> None:
    path.write_text(_template().render(values), encoding="utf-8", newline="")


@cache
def _template() -> jinja2.Template:
    def read(name: str) -> str:
        return (_ASSETS / name).read_text(encoding="utf-8")

    script = "\n".join(map(read, _SCRIPTS))
    # The page's policy lets only the script with this digest run.
    constants = {"script": script, "script_digest": b64encode(sha256(script.encode()).digest()).decode()}
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(read("page.html.j2"), constants | {"style": read("report.css")})


def _as_chapter(notebook: _Notebook) -> str:
    """Fold each output's code, with that of the silent cells that led to it."""
    page, waiting = f"notebooks/{notebook.address}.html", list[str]()

    def folded(cell: re.Match[str]) -> str:
        count, use, code = cell.groups()
        if use != "defaults":
            waiting.append(code)
        if use != "shown":
            return ""
        code = "\n\n".join(filter(None, waiting))
        waiting.clear()
        link = f'<a href="{page}#cell-{count}">This cell in its notebook</a>'
        return f'<details class="code"><summary>code</summary><pre><code>{code}</code></pre>{link}</details>\n'

    link = f'<a class="notebook" href="{page}">executed notebook</a>'
    return _CELL.sub(folded, _UNREPORTED.sub("", notebook.html)).replace("<!--notebook-->", link)


def _as_notebook(notebook: _Notebook) -> str:
    """Show every cell, and send links to other chapters back to the report."""
    here = set(_identifiers(notebook.html))
    html = re.sub(
        r'(<a [^>]*?\bhref=")#([^"]*)"',
        lambda link: link[0] if link[2] in here else f'{link[1]}../report.html#{link[2]}"',
        notebook.html,
    )
    number = r'<a href="#cell-\1" aria-label="Cell \1">[\1]</a>'
    cell = rf'<div class="cell" id="cell-\1">{number}<pre><code>\3</code></pre></div>\n'
    html = re.sub(r'(<img [^>]*? data-pdf=")', r"\1../", _UNREPORTED.sub(r"\1", html))
    return _CELL.sub(cell, html).replace("<!--notebook-->", "")


def _identifiers(html: str) -> list[str]:
    return re.findall(r'<\w+(?: [^<>]*?)? id="([^"]+)"', html)


def _embedded(image: re.Match[str], folder: Path) -> str:
    """An image with its file in it. A narrow screen gets the figure's column-width form, if it has one."""
    source, attributes = image.groups()
    path = folder / unquote(unescape(source))
    if path.with_suffix(".pdf").exists():
        attributes = f' data-pdf="{source.removesuffix(".svg")}.pdf"{attributes}'
    tag = f"<img {_content('src', path)}{attributes}>"
    if (column := path.with_suffix(".column.svg")).exists():
        return f'<picture><source media="{_NARROW_SCREEN}" {_content("srcset", column)}>{tag}</picture>'
    return tag


def _content(attribute: str, path: Path) -> str:
    """Attributes with a file's content and, for a figure, its size, which keeps the page still as images appear."""
    content = path.read_bytes()
    size = re.search(rb'<svg [^>]*?width="([\d.]+)pt" height="([\d.]+)pt"', content[:1000])
    pixels = ' width="{:.0f}" height="{:.0f}"'.format(*(float(pt) * 4 / 3 for pt in size.groups())) if size else ""
    return f'{attribute}="data:{guess_type(path)[0]};base64,{b64encode(content).decode()}"{pixels}'


def _tool(data: str) -> str:
    """What a script makes an interactive table from, and the rows that a reader without scripts would lack."""
    tool = json.loads(data)
    rest = _other_tasks(tool) if tool["name"] == "explorer" else ""
    return rest + '<script type="application/json">' + data.replace("<", r"\u003c") + "</script>"


def _other_tasks(tool: dict[str, Any]) -> str:
    """The explorer's rows after the printed ones. Folded, they cost a browser no layout."""
    header, columns = "", []
    for index, column in enumerate(tool["tasks"]):
        align = ' class="n"' if column["exact"] else ""
        header += f'<th scope="col"{align}>{escape(column["name"])}'
        opening = f"<td{align}>" if index else '<th scope="row" class="long">'
        cells = [opening + escape(text) for text in column["texts"]]
        columns.append([cells[code] for code in column["codes"][tool["printed"] :]])
    rows = "\n".join("<tr>" + "".join(row) for row in zip(*columns, strict=True))
    if not rows:
        return ""
    return (
        f'<details class="rest"><summary>The rest of the table ({len(columns[0]):,} more)</summary>'
        '<div class="scroll" tabindex="0" role="group" aria-label="The rest of the table">'
        f"<table><thead><tr>{header}<tbody>{rows}</table></div></details>"
    )


def _files(folder: Path, with_pdf: bool) -> Iterator[dict[str, str]]:
    """The folder's files that have no link elsewhere on the page, the best known first."""
    found = {
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file() and path.stat().st_size
    }
    names = {name for name in found if not name.startswith(("figures/", "notebooks/", "."))} - {"report.html"}
    for name, (short, holds) in _KNOWN_FILES.items():
        if name in names or (with_pdf and name == "report.pdf"):
            yield {"path": name, "short": short, "holds": holds}
    yield from ({"path": name, "stem": name.rpartition(".")[0]} for name in sorted(names - set(_KNOWN_FILES)))
