"""Markdown for the places that a reader can link to, and for sentences that the page offers to copy."""

import re
from typing import Literal

Kind = Literal["claim", "finding", "source"]

_INSIDE = r"(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*\])*\])*"  # brackets may nest twice
_MARKED = re.compile(rf"(?<!\\)\[({_INSIDE})\](?:\{{(?:\.copy|#[\w.-]+ \.anchor)\}}|\(#[\w.-]+\)\{{\.place\}})")


def copyable(markdown: str) -> str:
    """A sentence with a button that copies its text."""
    return f"[{markdown}]{{.copy}}"


def anchor(markdown: str, kind: Kind, name: str) -> str:
    """Make this text the place of a claim, finding or source. If a name has several places, the first counts.

    >>> anchor("The first claim", "claim", "faster")
    '[The first claim]{#claim-faster .anchor}'
    """
    return f"[{markdown}]{{#{place(kind, name)} .anchor}}"


def link(markdown: str, kind: Kind, name: str) -> str:
    """Link this text to an `anchor`. In a report that lacks the place, such as a brief one, it stays text."""
    return f"[{markdown}](#{place(kind, name)}){{.place}}"


def place(kind: Kind, name: str) -> str:
    """The identifier in the page's address. Different names never share one.

    >>> place("finding", "main/cost_usd")
    'finding-main.2f-cost_usd'
    """
    return f"{kind}-" + re.sub(r"[^\w-]", lambda other: f".{ord(other[0]):x}-", name, flags=re.ASCII)


def without_marks(markdown: str) -> str:
    """The Markdown as it was before the functions above marked it, for readers other than the report."""
    plain, found = _MARKED.subn(r"\1", markdown)
    return without_marks(plain) if found else plain
