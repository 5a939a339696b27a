"""Blocks as plain text for a terminal, and as plain Markdown."""

import re
import shutil
import textwrap
from collections.abc import Iterable

from sapkit.present.blocks import Block, Blocks, Callout, Figure, Table, literal, unmarked
from sapkit.present.links import without_marks

# An escape is kept where it starts a line's text, or could make emphasis, a link, a table or mathematics.
_NEEDLESS = re.compile(
    r"^[> -]*\d*\\.|\\\]\\\(|\\(?P<harmless>[.,:;%=+/?'\"()^>-]|<(?=\d)|&(?= )|(?<=[^\W_]\\)_(?=[^\W_]))|\\.",
    re.MULTILINE,
)


def _paragraphs(markdown: str) -> str:
    width = min(shutil.get_terminal_size().columns, 110)
    return "\n".join(
        textwrap.fill(
            line,
            width,
            subsequent_indent="  " * line.startswith("- "),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in unmarked(without_marks(markdown)).splitlines()
    )


def _grid(table: Table) -> str:
    rows = [
        [cell if isinstance(cell, str) else unmarked(without_marks(cell.text)) for cell in row]
        for row in (table.header, *table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(w) if right else cell.ljust(w) for cell, w, right in zip(row, widths, table.numeric, strict=True)
        )
        for row in rows
    ]
    return "\n".join([_paragraphs(table.caption), *(f"  {line.rstrip()}" for line in lines)])


def text_of(blocks: Iterable[Block | Blocks | None]) -> str:
    parts = []
    for block in Blocks(*blocks):
        if isinstance(block, Table):
            parts.append(_grid(block))
        elif isinstance(block, Callout):
            parts.append(_paragraphs(f"{block.title}\n{block.text}".replace("\n\n", "\n")))
        elif not isinstance(block, Figure):
            parts.append(_paragraphs(block.markdown()))
    return "\n\n".join(parts)


def tidy(markdown: str) -> str:
    """Markdown for people to read and paste: without the page's marks, and with only the escapes that it needs.

    >>> tidy(literal("p = 0.0017 (a*b)"))
    'p = 0.0017 (a\\\\*b)'
    """
    return _NEEDLESS.sub(lambda found: found["harmless"] or found[0], without_marks(markdown))


def markdown_of(title: str, blocks: Iterable[Block | Blocks | None]) -> str:
    parts = [block.markdown().removeprefix("**Table.** ") for block in Blocks(*blocks) if not isinstance(block, Figure)]
    return tidy("\n\n".join([f"### {literal(title)}", *parts]))
