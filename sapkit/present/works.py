"""The works of a bibliography, as a notebook cites and lists them. The report's own are formatted by pandoc."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote

_VENUES = ("journal", "journaltitle", "booktitle", "publisher", "institution", "school", "howpublished", "note")
_FIELDS = ("author", "editor", "year", "date", "title", *_VENUES, "volume", "number", "pages", "doi", "url")


@dataclass(frozen=True)
class Work:
    """An entry of a .bib file. Its `fields` are LaTeX, and what it makes of them is Markdown."""

    key: str
    kind: str
    fields: Mapping[str, str]

    @cached_property
    def authors(self) -> str:
        """As a citation names them: `Holm`, `Hodges and Lehmann` or `Nosek et al.`"""
        surnames = [surname for surname, _ in self._names] or [self._text("title") or _markdown(self.key)]
        return f"{surnames[0]} et al." if surnames[2:] or "others" in surnames else " and ".join(surnames)

    @property
    def year(self) -> str:
        return self._text("year") or self._text("date")[:4] or "n.d."

    @cached_property
    def reference(self) -> str:
        """Its line in a list of works."""
        names = [f"{first} {surname}".strip() for surname, first in self._names]
        names[:1] = [", ".join(filter(None, name)) for name in self._names[:1]]
        authors = re.sub(r", others$", " et al.", ", ".join(names))
        venue = next(filter(None, map(self._text, _VENUES)), "")
        place = " ".join(filter(None, [venue and f"*{venue}*", self._text("volume")]))
        parts = [f"{authors} ({self.year})".strip(), self._text("title"), f"{place}: {self._text('pages')}".strip(": ")]
        text = " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part)
        doi = self.fields.get("doi", "").removeprefix("https://doi.org/")
        url = f"https://doi.org/{doi}" if doi else self.fields.get("url", "")
        return f"{text} <{quote(url, safe=':/?#@!&+,;=%~')}>" if url.startswith(("https://", "http://")) else text

    @property
    def bibtex(self) -> str:
        fields = "".join(f"  {name} = {{{value}}},\n" for name, value in self.fields.items())
        return f"@{self.kind}{{{self.key},\n{fields}}}\n"

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        """Each person's surname and first names."""
        from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

        written = split_multiple_persons_names(self.fields.get("author") or self.fields.get("editor", ""))
        people = (parse_single_name_into_parts(name, strict=False) for name in written)
        return [(_from_latex(" ".join(name.von + name.last)), _from_latex(" ".join(name.first))) for name in people]

    def _text(self, field: str) -> str:
        return _from_latex(self.fields.get(field, ""))


def read_works(paths: Iterable[Path]) -> dict[str, Work]:
    """The works of some .bib files, by key. A later file's entry replaces an earlier one's."""
    return {work.key: work for path in paths for work in _parse(path.read_text("utf-8", errors="replace"))}


@cache
def _parse(text: str) -> tuple[Work, ...]:
    import bibtexparser

    works = []
    for entry in bibtexparser.parse_string(text).entries:
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        works.append(Work(entry.key, entry.entry_type, {name: fields[name] for name in _FIELDS if name in fields}))
    return tuple(works)


@cache
def _from_latex(text: str) -> str:
    if not re.fullmatch(r"[\w .,:;()?/]*", text):  # the parser is slow, and most names and titles need none
        from pylatexenc.latex2text import LatexNodes2Text

        text = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)[%&]", r"\\\g<0>", text))
    return _markdown(" ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&@]", r"\\\g<0>", text)
