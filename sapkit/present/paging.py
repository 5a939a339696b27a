"""Splitting a figure that would not fit on a page."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from sapkit.present.blocks import Blocks, Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

T = TypeVar("T")


def pages(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """The fewest runs of at most so many items, of about equal length."""
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return (items[start : start + size] for start in range(0, len(items), size))


def continued(drawings: Iterable["Drawing"], caption: str, label: str) -> Blocks:
    """Figures in a row. The first has the label and the caption, and the others refer to it."""
    first, *rest = drawings
    more = (Figure(drawing, f"@{label}, continued.", f"{label}-{page}") for page, drawing in enumerate(rest, 2))
    return Blocks(Figure(first, caption, label), *more)


def paged(
    frame: pd.DataFrame, draw: Callable[[pd.DataFrame], Any], caption: str, label: str, **most: int
) -> Blocks | None:
    """Draw a frame as one figure, or as several if a column that is named in `most` has more values than that."""
    if frame.empty:
        return None
    parts = [frame]
    for column, size in most.items():
        parts = [
            part[part[column].isin(page)] for part in parts for page in pages(part[column].unique().tolist(), size)
        ]
    return continued(map(draw, parts), caption, label)
