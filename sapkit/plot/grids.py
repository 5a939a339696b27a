"""A value for each combination of two things, as shaded squares."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle

from sapkit.plot.axes import column, drawing, lines_in, panels, shortened
from sapkit.present.style import BLUE, INK, ORANGE, RED, label

_PALE = "#F4F7FA"


@drawing
def heat_grid(frame: pd.DataFrame, rows: str, columns: str, value: str, *, ax: Axes | None = None) -> Axes:
    """Shade each combination of `rows` and `columns` by its `value`: blue up to 1, and orange down to -1.

    Parameters
    ----------
    frame : One row for each square, in the order to draw them. Optional columns: `text` is written in the square, and
        `outlined` marks it.
    rows, columns, value : Its columns. The first two label the axes.
    ax : Axes to draw on.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> designs = pd.DataFrame({"tasks": [10, 20], "seeds": [3, 3], "success": [0.4, 0.8]})
    >>> heat_grid(designs, "tasks", "seeds", "success").get_ylabel()
    'tasks'
    """
    (y, side), (x, foot) = (pd.factorize(frame[name], use_na_sentinel=False) for name in (rows, columns))
    values = np.full((len(side), len(foot)), np.nan)
    values[y, x] = frame[value]
    texts = column(frame, "text", "").tolist()
    crowded = len(foot) > 8
    side_names = [label(name, None if crowded else 26) for name in side]
    foot_names = [label(name, None if crowded else 64 // len(foot)) for name in foot]
    tall = max(0.1 + 0.125 * lines_in(texts) * any(texts), 0.125 * lines_in(side_names))
    below = 0.055 * min(max(map(len, foot_names)), 30) if crowded else 0.12 * lines_in(foot_names)
    (axes,) = panels(ax, 0.45 + below + min(tall * len(side), 6.5))
    shades = LinearSegmentedColormap.from_list("shades", [RED, _PALE, BLUE])
    gap = 1.2 if len(side) <= 20 else 0.3
    ticks = {"xticklabels": False, "yticklabels": False}
    sns.heatmap(values, vmin=-1, vmax=1, cmap=shades, cbar=False, linewidths=gap, ax=axes, **ticks)
    for text, i, j, outlined in zip(texts, y, x, column(frame, "outlined", False), strict=True):
        if text:
            lines = "\n".join(map(label, text.splitlines()))
            ink = "white" if abs(values[i, j]) > 0.7 else INK
            axes.text(j + 0.5, i + 0.5, lines, ha="center", va="center", color=ink, fontsize=6.8)
        if outlined:
            axes.add_patch(Rectangle((j + 0.015, i + 0.05), 0.97, 0.9, fill=False, edgecolor=ORANGE, linewidth=2))
    axes.set_xticks(np.arange(len(foot)) + 0.5, map(shortened, foot_names), rotation=90 * crowded)
    axes.set_yticks(np.arange(len(side)) + 0.5, map(shortened, side_names))
    axes.tick_params(length=0, labelsize=min(7, 330 / max(len(side), len(foot))))
    axes.set(xlabel=label(columns, 60), ylabel=label(rows, 10 + 5 * len(side)))
    return axes
