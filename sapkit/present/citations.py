"""The report's Markdown as a notebook shows it when it is read alone."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from sapkit.present.links import without_marks
from sapkit.present.works import Work, read_works
from sapkit.resources import NOTEBOOKS

FOLDERS = [Path()]
"""Where a notebook finds .bib files besides sapkit's: its working folder, and during a build the report's notebooks."""

_KINDS = {"tbl": "table", "fig": "figure", "sec": "chapter"}
_CODE = re.compile(r"\\.|(?P<code>(?P<fence>`+)(?!`).*?(?<!`)(?P=fence)(?!`))", re.DOTALL)
_KEY = re.compile(r"(?<![\\\w/])(?P<hidden>-?)@(?:\{(?P<braced>[^{}\s]+)\}|(?P<key>\w+(?:[:.#$%&+?<>~/-]\w+)*))")
_CITATION = re.compile(rf"(?<!\\)\[(?P<group>[^\[\]]*(?<![\\\w/])@[^\[\]]*)\](?!\()|{_KEY.pattern}")


def known_works() -> dict[str, Work]:
    """sapkit's bibliography, and any beside the running notebook."""
    beside = [path for folder in FOLDERS for path in sorted(folder.glob("*.bib"))]
    return read_works([NOTEBOOKS / "references.bib", *beside])


def for_jupyter(markdown: str, works: Mapping[str, Work] | None = None) -> str:
    """The report's Markdown without what only pandoc reads: labels, cross-references and citation keys.

    >>> for_jupyter("As @hodges1963 showed [see also @holm1979], in @tbl-shifts.")
    'As Hodges and Lehmann (1963) showed (see also Holm 1979), in the table “shifts”.'
    """
    if works is None:
        works = known_works() if _KEY.search(markdown) else {}

    def convert(prose: str) -> str:
        prose = re.sub(r" \{[#.-][^{}\n]*\}$|^:::.*$", "", prose, flags=re.MULTILINE)
        prose = _CITATION.sub(lambda cited: _citation(cited, works), prose)
        # MathJax reads the finished page, so a dollar sign is safe only in an element of its own.
        return re.sub(r"\\.", lambda escape: "<span>&#36;</span>" if escape[0] == r"\$" else escape[0], prose)

    return outside_code(without_marks(markdown), convert)


def cited_works(markdown: str, works: Mapping[str, Work]) -> list[Work]:
    """Those of `works` that the report's Markdown cites."""
    prose = _CODE.sub(lambda found: " " if found["code"] else found[0], markdown)
    return [works[key] for cited in _KEY.finditer(prose) if (key := cited["braced"] or cited["key"]) in works]


def reference_list(works: Iterable[Work]) -> str:
    """A Markdown list of the works, each once, by author and year."""
    lines = sorted({work.reference for work in works}, key=lambda line: (line.casefold(), line))
    return for_jupyter("\n".join(f"- {line}" for line in lines), {})


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    """Apply `change` to each stretch of the Markdown that is not a code span or block."""
    pieces, start = [], 0
    for found in _CODE.finditer(markdown):
        if found["code"]:
            pieces += [change(markdown[start : found.start()]), found[0]]
            start = found.end()
    return "".join([*pieces, change(markdown[start:])])


def _citation(cited: re.Match[str], works: Mapping[str, Work]) -> str:
    if cited["group"] is None:
        return _name(cited, works, "{authors} ({year})")
    inside = _KEY.sub(lambda key: _name(key, works, "{authors} {year}"), cited["group"])
    return cited[0] if inside == cited["group"] else f"({inside})"


def _name(cited: re.Match[str], works: Mapping[str, Work], form: str) -> str:
    """The words for one key. What is neither a work nor a label, such as `@pytest.fixture`, stays as it is."""
    key = cited["braced"] or cited["key"]
    if work := works.get(key):
        return (form.removeprefix("{authors} ") if cited["hidden"] else form).format(
            authors=work.authors, year=work.year
        )
    kind, _, name = key.partition("-")
    if kind not in _KINDS or not name:
        return cited[0]
    starts_sentence = cited.re is _CITATION and re.search(r"(\A|[.?!]\s|\n\n)\s*\Z", cited.string[: cited.start()])
    return f"{cited['hidden']}{'The' if starts_sentence else 'the'} {_KINDS[kind]} “{name}”"
