"""What the figures share: their axes, their ticks, and the style that they are drawn in."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from sapkit.errors import InputError
from sapkit.present.style import STYLE, canvas
from sapkit.words.numbers import exact

P = ParamSpec("P")

AxesLike = Axes | Sequence[Axes] | np.ndarray | None


def drawing(draw: Callable[Concatenate[pd.DataFrame, P], Any]) -> Callable[Concatenate[pd.DataFrame, P], Any]:
    """Draw in the report's style, which lasts only for the call. An empty frame draws nothing."""

    @wraps(draw)
    def styled(frame: pd.DataFrame, /, *arguments: P.args, **options: P.kwargs) -> Any:
        if frame.empty:
            return None
        with mpl.rc_context(STYLE):
            try:
                return draw(frame, *arguments, **options)
            except KeyError as error:
                if not isinstance(name := error.args[0], str) or name in frame or not name.isidentifier():
                    raise
                raise InputError(
                    f"`{draw.__name__}` needs a column {name!r}, which this frame lacks. Its help names the step that "
                    "gives its frame."
                ) from error

    return styled


def panels(ax: AxesLike, height: float, columns: int = 1, rows: int = 1, **subplots: Any) -> list[Axes]:
    """The given axes, or those of a new figure that pyplot knows of, as it does seaborn's."""
    if ax is None:
        return list(canvas(height, columns, rows, managed=True, squeeze=False, **subplots)[1].flat)
    if len(given := list(np.ravel(np.asarray(ax, dtype=object)))) != columns * rows:
        raise InputError(
            f"this figure has {columns * rows} panels, and `ax` has {len(given)}. Select rows for one panel."
        )
    return given


def returned(axes: list[Axes]) -> Axes | np.ndarray:
    """One panel's axes, or an array of several, as `plt.subplots` gives them."""
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def column(frame: pd.DataFrame, name: str, otherwise: Any) -> pd.Series:
    """An optional column."""
    return frame[name] if name in frame else pd.Series(otherwise, index=frame.index)


def plain_ticks(axes: Axes, most: int = 5) -> None:
    axis = axes.xaxis
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: exact(float(f"{value:.9g}"))))
    axis.set_minor_formatter(NullFormatter())


def named_rows(axes: Axes, names: Sequence[str]) -> None:
    """A row for each name, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def lines_in(texts: Sequence[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)


def shortened(name: str) -> str:
    """A long name on one line keeps its two ends, which tell most names apart."""
    return name if "\n" in name or len(name) <= 30 else f"{name[:14]}…{name[-15:]}"
