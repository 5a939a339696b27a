"""Where a rule comes from: a work in a bibliography, a URL, or lines of a file in the plan's folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from sapkit.errors import InputError, suggest
from sapkit.plan import Plan
from sapkit.registry.meaning import walk
from sapkit.resources import NOTEBOOKS

_URL = re.compile(r"https?://[^\s<>]+")
_LINES = re.compile(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?")
_WORK = re.compile(r"^[^%@\n]*@(?!comment|string|preamble)\w+\s*[{(]\s*([^,\s{}]+)\s*,", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """One citation of one rule."""

    rule: str
    text: str
    kind: Literal["work", "url", "lines"]


def inside(plan: Plan, key: str, name: str) -> Path:
    """A file that the plan names. It must lie in the plan's folder, by its name and with links followed."""
    path = plan.folder / name
    leaves = Path(name).is_absolute() or Path(os.path.normpath(name)).parts[:1] == ("..",)
    if leaves or "\0" in name or not Path(os.path.realpath(path)).is_relative_to(plan.folder.resolve()):
        raise InputError(
            f"{plan.path}: {key}: {name!r} is not a path inside the plan's folder. "
            "Copy the file there, and name it relative to the plan."
        )
    return path


def sources_of(plan: Plan) -> tuple[Source, ...]:
    """The plan's citations. A rule or a work that does not exist is an error."""
    works = set(_works(plan))
    rules = {key for key, _ in walk(plan.model_dump(warnings=False))} if plan.sources else set()
    sources = []
    for rule, texts in plan.sources.items():
        if rule not in rules and not plan.overrides:  # an override may remove the rule; the file is checked too
            raise InputError(f"{plan.path}: sources: the plan has no key {rule!r}. {suggest(rule, sorted(rules))}")
        for text in texts:
            if not (text in works or _URL.fullmatch(text) or _LINES.fullmatch(text)):
                raise InputError(
                    f"{plan.path}: sources.{rule}: {text!r} is not a URL, FILE:FIRST-LAST or a bibliography key. "
                    f"{suggest(text, sorted(works))} Add your own works under `bibliography`."
                )
            sources.append(Source(rule, text, "work" if text in works else "url" if _URL.fullmatch(text) else "lines"))
    return tuple(sources)


def _works(plan: Plan) -> Iterator[str]:
    for name in plan.bibliography:
        path = inside(plan, "bibliography", name)
        if path.suffix != ".bib" or not path.is_file():
            raise InputError(f"{plan.path}: bibliography: {name!r} is not a .bib file that exists. Correct the name.")
        yield from _WORK.findall(path.read_text("utf-8", errors="replace"))
    if plan.sources:
        yield from _WORK.findall((NOTEBOOKS / "references.bib").read_text("utf-8"))


def line_range(text: str) -> tuple[str, range]:
    """The file and the line numbers of `FILE:FIRST-LAST` or `FILE:LINE`."""
    match = _LINES.fullmatch(text)
    assert match
    return match[1], range(int(match[2]), int(match[3] or match[2]) + 1)


def read_lines(plan: Plan, source: Source) -> list[str] | None:
    """Those of the cited lines that exist, without their ends. None if the file does not."""
    name, numbers = line_range(source.text)
    if not numbers or numbers.start < 1:
        raise InputError(
            f"{plan.path}: sources.{source.rule}: {source.text!r} names no lines. Write FIRST-LAST, from 1."
        )
    path = inside(plan, f"sources.{source.rule}", name)
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return [line.removesuffix("\n") for line in islice(stream, numbers.start - 1, numbers.stop - 1)]
    except UnicodeDecodeError:
        raise InputError(f"{plan.path}: sources.{source.rule}: {name!r} is not UTF-8 text. Save it so.") from None


def require_lines(plan: Plan, source: Source, lines: list[str] | None) -> list[str]:
    """The cited lines, which must all exist."""
    name, numbers = line_range(source.text)
    if lines is None or len(lines) < len(numbers):
        fault = f"there is no file {name!r}" if lines is None else f"{name!r} ends before line {numbers[-1]}"
        raise InputError(f"{plan.path}: sources.{source.rule}: {source.text!r}: {fault}. Correct the citation.")
    return lines
