"""The `layout` block: how results files are arranged, when they are not one row to a run."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from sapkit.plan.base import Block, Name, Names, Problem, as_list

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

MAX_GAPS = 6
"""A pattern's gaps are matched by trial, so their number is limited."""


def fields_of(pattern: str) -> list[str]:
    """The columns that a pattern such as `{arm}_seed{seed}.csv` fills."""
    return re.findall(r"\{([^{}]+)\}", pattern)


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError('YAML reads bare braces as a mapping. Put the pattern in quotes, as in "{seed}".')
    return value


def _sound(pattern: str) -> str:
    fields = fields_of(pattern)
    if not fields or len(set(fields)) < len(fields):
        raise ValueError(f'{pattern!r} must name each column that it fills once, in braces, as in "run_{{seed}}".')
    if len(fields) + pattern.count("*") > MAX_GAPS or re.search(r"[}*][{*]", pattern):
        raise ValueError(f"{pattern!r} may have {MAX_GAPS} names and stars, with text between them. Simplify it.")
    return pattern


def _name_or_pattern(text: str) -> str:
    return _sound(text) if fields_of(text) or "*" in text else text


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    return encoding


Pattern = Annotated[str, BeforeValidator(_quoted), AfterValidator(_sound)]
SheetName = Annotated[Name, BeforeValidator(_quoted), AfterValidator(_name_or_pattern)]


class Layout(Block):
    """How the results files are arranged. A table that has a column of its own keeps it."""

    file_name: Pattern | None = None
    """Columns taken from the end of each file's path, as in `"{arm}/seed_{seed}.csv"`. `*` is any text."""
    wide: dict[Name, Pattern] = {}
    """`{COLUMN: PATTERN}`: a measurement spread over the headers that fit, as in `accuracy: "{arm}"`."""
    skip: Names = ()
    """Headers that `wide` leaves alone."""
    attributes: Names = ()
    """Files, relative to the plan, with one row for each task. They supply columns that the results lack."""
    keep: Names = ()
    """Real names that look like a summary row's, such as a task called `total`."""
    sheet: Annotated[tuple[SheetName, ...], BeforeValidator(as_list)] = ()
    """A workbook's sheet, a pattern such as `"{arm}"`, or a list. By default, the sheet with the plan's columns."""
    nesting: Names = ()
    """The columns that nested JSON's keys and list positions fill, from the outside in, as in `[arm, task]`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file whose numbers do not show it."""
    encoding: Annotated[Name, AfterValidator(_known)] = "utf-8"
    """The encoding of delimited text files, such as `cp1252` or `utf-16`."""

    @property
    def across(self) -> list[str]:
        """The columns that the headers of a wide table fill."""
        return fields_of(next(iter(self.wide.values()), ""))

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        for name, pattern in self.wide.items():
            if set(fields_of(pattern)) != set(self.across):
                yield f"wide.{name}", f"{pattern!r} must fill the same columns as the first pattern: {self.across}."
        for name in set(self.across) & set(fields_of(self.file_name or "")):
            yield "file_name", f"{name!r} is also filled by `wide`. Take it from one place."
        if self.attributes and not plan.columns.task:
            yield "attributes", "they are joined by task, and `columns.task` is empty. Name the task's column."
