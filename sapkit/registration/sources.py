"""Where the plan says that its rules come from, and the lines that it cites."""

import re
from urllib.parse import quote

from sapkit.present.blocks import Blocks, Prose, literal
from sapkit.present.links import anchor, link, place
from sapkit.present.listing import Listing
from sapkit.registry.sources import Source, line_range
from sapkit.study import Study
from sapkit.words.numbers import series


def source_of(study: Study, dotted_key: str) -> str:
    """Where a rule comes from, or nothing if the plan does not say."""
    return "; ".join(_source(source) for source in study.inspection.sources if source.rule == dotted_key)


def _source(source: Source) -> str:
    if source.kind == "work":
        return f"@{source.text}" if re.fullmatch(r"\w+", source.text) else f"@{{{source.text}}}"
    if source.kind == "url":
        return f"[{literal(source.text)}]({quote(source.text, safe=':/?#@!&+,;=%~')})"
    return link(_lines(source.text), "source", source.text)


def _lines(text: str) -> str:
    name, numbers = line_range(text)
    return f"{literal(name)}, " + (f"lines {numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else f"line {numbers[0]}")


def cited_lines(study: Study) -> Blocks | None:
    """Each cited passage, under the rules that cite it."""
    rules: dict[str, list[str]] = {}
    for source in study.inspection.sources:
        if source.kind == "lines":
            rules.setdefault(source.text, []).append(literal(source.rule))
    passages = [
        Blocks(
            Prose(anchor(f"**{_lines(text)}**, cited for {series(keys)}:", "source", text)),
            Listing(study.inspection.cited[text], line_range(text)[1].start, place("source", text)),
        )
        for text, keys in rules.items()
    ]
    return Blocks(*passages) if passages else None
