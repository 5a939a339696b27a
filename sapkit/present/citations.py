"""The report's Markdown as a notebook shows it when it is read alone."""

import re

from sapkit.present.links import without_marks

_KINDS = {"tbl": "the table", "fig": "the figure", "sec": "the chapter"}


def for_jupyter(markdown: str) -> str:
    """The report's Markdown without what only pandoc reads: labels, cross-references and citation keys."""
    markdown = re.sub(r" \{[#.-][^{}\n]*\}$|^:::.*$", "", without_marks(markdown), flags=re.MULTILINE)
    markdown = re.sub(r"(?<![\\\w])@(tbl|fig|sec)-([\w-]*\w)", lambda at: f"{_KINDS[at[1]]} “{at[2]}”", markdown)
    markdown = re.sub(r"(?<!\\)\[([^\[\]]*(?<![\\\w])@[^\[\]]*)\](?!\()", r"(\1)", markdown)
    markdown = re.sub(r"(?<![\\\w])-?@([a-z]+)(\d{4})\w*", lambda at: f"{at[1].title()} {at[2]}", markdown)
    # MathJax reads the finished page, so a dollar sign is safe only in an element of its own.
    return re.sub(r"\\.", lambda escape: "<span>&#36;</span>" if escape[0] == r"\$" else escape[0], markdown)
