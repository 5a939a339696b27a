"""What a chapter's cell ends with. Each shows nothing when there is nothing to show, so a cell runs on any study."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from sapkit.present.blocks import Figure, Prose, Table, bullets, literal


def table(
    frame: pd.DataFrame,
    caption: str,
    label: str,
    note: str = "",
    formats: Mapping[str, Callable[[Any], object]] | None = None,
) -> Table | None:
    """Show a frame as a numbered table, which keeps the unrounded frame as `.data`.

    `formats` turns the values of some columns into text. A column's name is shown with spaces for underscores.

    >>> table(pd.DataFrame({"mean_cost": [0.123456]}), "Cost.", "tbl-cost").header
    ['Mean cost']
    """
    if frame.empty:
        return None
    shown = frame.assign(**{name: frame[name].map(text) for name, text in (formats or {}).items() if name in frame})
    shown = shown.rename(columns=_heading).rename_axis(index=[name and _heading(name) for name in shown.index.names])
    return Table(shown, caption, label, note, data=frame)


def rows(
    shown: Iterable[Mapping[Any, object]], caption: str, label: str, note: str = "", *, data: pd.DataFrame | None = None
) -> Table | None:
    """Show rows that are already in words as a numbered table. A column that holds only None is left out.

    >>> rows([{"Axis": "depth", "Varies": None}], "The axes.", "tbl-axes").header
    ['Axis']
    """
    frame = pd.DataFrame(list(shown), dtype=object).dropna(axis="columns", how="all")
    return None if frame.empty else Table(frame, caption, label, note, data=data)


def _heading(column: object) -> object:
    if not isinstance(column, str) or column == "p" or column.startswith("p "):
        return column
    return column[:1].upper() + column[1:].replace("_", " ")


def figure(axes: Any, caption: str, label: str) -> Figure | None:
    """Show the figure that these axes are in, with a number and a caption."""
    return None if axes is None else Figure(axes, caption, label)


def prose(*markdown: str | None) -> Prose | None:
    """Show paragraphs of Markdown."""
    return Prose(*markdown) if any(markdown) else None


def sentences(*items: str | None, lead: str | None = None) -> Prose | None:
    """Show Markdown sentences as a list, under a lead if there is one."""
    return Prose(lead, bullets(items)) if any(items) else None


def paragraphs(text: str | None, lead: str | None = None) -> Prose | None:
    """Show an author's text as it is written. Each line is a paragraph, unless blank lines mark them."""
    parts = (text or "").split("\n\n" if "\n\n" in (text or "").strip() else "\n")
    return Prose(lead, *map(literal, parts)) if text else None
