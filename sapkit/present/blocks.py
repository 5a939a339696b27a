"""What a chapter's cell shows: prose, a callout, quoted lines, a table or a figure.

A block is displayed in two forms at once: ordinary Markdown, which Jupyter shows, and its parts under the media type
`MIME`, from which the report is typeset. `str(block)` is its text alone.
"""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from sapkit.present.citations import for_jupyter
from sapkit.present.links import without_marks
from sapkit.present.text import one_line, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

MIME = "application/vnd.sapkit.block+json"

Tone = Literal["good", "bad", "caution", "neutral"]

_PUNCTUATION = re.compile(r"[!-+\--/:<-@\[-`{-~]")
_NUMBER = re.compile(r"\W{0,3}\d[\W\d]*(?:(?:to|of|e|n|p|pp|points?)[\W\d]*)*")


def literal(text: object) -> str:
    """Markdown that shows this text exactly, on one line."""
    return _PUNCTUATION.sub(r"\\\g<0>", one_line(text))


def bullets(items: Iterable[str | None]) -> str:
    """A Markdown list of the items, which are Markdown. Empty ones are dropped."""
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items if item)


def fenced(text: str, attributes: str = "") -> str:
    """A Markdown code block, whose fence nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{attributes}\n{text}\n{fence}"


def unmarked(markdown: str) -> str:
    """Roughly the text that some Markdown shows."""
    return re.sub(r"\\([^\w\s]|_)|[*`]|\]\([^)]*\)", lambda mark: mark[1] or "", without_marks(markdown))


@dataclass(frozen=True)
class Markdown:
    """A table's cell or header that is Markdown. Not a `str`, because a DataFrame would turn it into a plain one."""

    text: str

    def __str__(self) -> str:
        return self.text


class Block(ABC):
    """Something that a cell shows."""

    @abstractmethod
    def parts(self) -> dict[str, Any]:
        """What the report is typeset from."""

    @abstractmethod
    def markdown(self) -> str:
        """The whole block as Markdown."""

    def __repr__(self) -> str:
        return unmarked(self.markdown())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {MIME: self.parts(), "text/markdown": for_jupyter(self.markdown()), "text/plain": type(self).__name__}


class Prose(Block):
    """Paragraphs of Markdown. Empty ones are dropped."""

    def __init__(self, *paragraphs: str | None) -> None:
        self.text = "\n\n".join(filter(None, paragraphs))

    def parts(self) -> dict[str, Any]:
        return {"kind": "prose", "text": self.text}

    def markdown(self) -> str:
        return self.text


class Callout(Prose):
    """Paragraphs in a coloured box, under a title. Both are Markdown."""

    def __init__(self, title: str, *paragraphs: str | None, tone: Tone = "neutral") -> None:
        super().__init__(*paragraphs)
        self.title, self.tone = title, tone

    def parts(self) -> dict[str, Any]:
        return {"kind": "callout", "title": self.title, "text": self.text, "tone": self.tone}

    def markdown(self) -> str:
        return "> " + f"**{self.title}**\n\n{self.text}".replace("\n", "\n> ")


class Quote(Block):
    """Lines shown exactly as they are."""

    def __init__(self, text: str) -> None:
        self.text = printable("\n".join(text.splitlines()))

    def parts(self) -> dict[str, Any]:
        return {"kind": "quote", "text": self.text}

    def markdown(self) -> str:
        return fenced(self.text)

    def __repr__(self) -> str:
        return self.text


class Table(Block):
    """Every row of a table. Cells and headers are text unless they are `Markdown`; the caption and note are Markdown.

    A DataFrame's index is shown if it has a name. `.data` is the frame that was given, or `data`, unrounded.
    A missing value, or a key that a row lacks, is a blank cell. In the PDF a long
    table runs over pages, unless it is to be kept `whole` and fits on one.
    """

    def __init__(
        self,
        rows: pd.DataFrame | Iterable[Mapping[Any, Any]],
        caption: str,
        label: str,
        note: str = "",
        *,
        whole: bool = False,
        data: pd.DataFrame | None = None,
    ):
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows), dtype=object)
        self.data = frame if data is None else data
        named = [level for level, name in enumerate(frame.index.names) if name is not None]
        shown = frame.reset_index(named, allow_duplicates=True) if named else frame
        self.header = [cell_text(_joined(key)) for key in shown.columns] or [""]
        self.rows = [list(map(cell_text, row)) for row in shown.astype(object).to_numpy().tolist()]
        self.rows = self.rows if shown.size else [["None.", *[""] * (len(self.header) - 1)]]
        self.caption, self.label, self.note = caption, _checked(label, "tbl"), note
        self.whole = whole
        self.numeric = [False, *map(_is_numeric, list(zip(*self.rows, strict=True))[1:])]  # the first names its row

    def parts(self) -> dict[str, Any]:
        """The first row is the header, and a Markdown cell is a list of one string."""
        rows = [[[c.text] if isinstance(c, Markdown) else c for c in row] for row in (self.header, *self.rows)]
        return {
            "kind": "table",
            "label": self.label,
            "caption": self.caption,
            "note": self.note,
            "numeric": self.numeric,
            "whole": self.whole,
            "rows": rows,
        }

    def markdown(self) -> str:
        header, *rows = (
            [one_line(cell) if isinstance(cell, Markdown) else literal(cell) for cell in row]
            for row in (self.header, *self.rows)
        )
        rule = ["--:" if numeric else ":--" for numeric in self.numeric]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return f"**Table.** {self.caption}\n\n{grid}\n\n{self.note}".rstrip()


class Figure(Block):
    """A matplotlib figure, given as itself or by its axes, with a caption in Markdown."""

    also_narrow = False
    """Set by a build for the chapters whose figures it also wants at the width of a column."""

    def __init__(self, figure: Any, caption: str, label: str) -> None:
        self.figure: Drawing = (figure.flat[0] if hasattr(figure, "flat") else figure).figure
        self.caption, self.label = caption, _checked(label, "fig")
        if self.figure.canvas.manager:  # pyplot would show it a second time when the cell ends
            from matplotlib import pyplot

            pyplot.close(self.figure)

    def parts(self) -> dict[str, Any]:
        from sapkit.present.narrow import narrow_svg

        parts = {"kind": "figure", "label": self.label, "caption": self.caption}
        return parts | ({"narrow": narrow_svg(self.figure)} if self.also_narrow else {})

    def markdown(self) -> str:
        return f"**Figure.** {self.caption}"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        from sapkit.present.style import to_svg

        bundle, svg = super()._repr_mimebundle_(), to_svg(self.figure)
        # Jupyter hides an SVG output until the notebook is trusted, but shows an image in Markdown.
        image = f"![](data:image/svg+xml;base64,{b64encode(svg.encode()).decode()})"
        return bundle | {"image/svg+xml": svg, "text/markdown": f"{image}\n\n{bundle['text/markdown']}"}


class Blocks:
    """Several blocks in a row. `None` is dropped."""

    def __init__(self, *blocks: "Block | Blocks | None") -> None:
        nested = (block if isinstance(block, Blocks) else [block] for block in blocks if block is not None)
        self.blocks: list[Block] = [block for group in nested for block in group]

    def __iter__(self) -> Iterator[Block]:
        return iter(self.blocks)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(*self)


def _checked(label: str, prefix: str) -> str:
    if not re.fullmatch(rf"{prefix}-[\w-]*\w", label, re.ASCII):
        raise ValueError(f"the label {label!r} must be {prefix}- and then letters, digits and hyphens")
    return label


def _joined(key: object) -> object:
    """The levels of a column's name, as one."""
    return " ".join(filter(None, map(str, key))) if isinstance(key, tuple) else key


def cell_text(value: Any) -> str | Markdown:
    """A value as a table shows it."""
    if isinstance(value, Markdown):
        return value
    if isinstance(value, str):
        return one_line(value)
    if pd.isna(value) is True:
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Real):
        whole = isinstance(value, Integral) or abs(float(value)) >= 1000
        return format(value, ",.0f" if whole else ".4g").replace("-", "−")
    return one_line(value)


def _is_numeric(column: Iterable[str | Markdown]) -> bool:
    """Whether most of the column's values are numbers, counts such as `3 of 20`, or intervals."""
    texts = [text for cell in column if any(map(str.isalnum, text := str(cell)))]
    return 2 * sum(len(text) < 48 and bool(_NUMBER.fullmatch(text)) for text in texts) > len(texts)
