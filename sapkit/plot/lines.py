"""Curves."""

from typing import Any

import pandas as pd
import seaborn as sns

from sapkit.plot.axes import AxesLike, drawing, panels, plain_ticks, returned
from sapkit.present.style import GREY, PALETTE, label


@drawing
def curves(
    frame: pd.DataFrame,
    x: str,
    y: str,
    hue: str,
    *,
    panel: str | None = None,
    across: float | None = None,
    upright: float | None = None,
    steps: bool = False,
    ax: AxesLike = None,
) -> Any:
    """Draw a line for each value of `hue`.

    Parameters
    ----------
    frame : One row for each point.
    x, y, hue : Its columns. Their names label the axes and the legend.
    panel : A column with one value for each panel.
    across, upright : Where to draw a dotted horizontal or vertical line.
    steps : Join the points by steps.
    ax : Axes to draw on, one for each panel.

    Returns
    -------
    The axes, or an array of them.

    Examples
    --------
    >>> frame = pd.DataFrame({"units": [5, 10], "power": [0.1, 0.8], "effect": 1})
    >>> curves(frame, "units", "power", "effect").get_ylabel()
    'power'
    """
    groups = list(frame.groupby(panel, sort=False)) if panel else [("", frame)]
    every = panels(ax, 2.1, columns=len(groups), sharey=True)
    for axes, (title, rows) in zip(every, groups, strict=True):
        names = rows[hue].map(lambda value: label(value, 30))
        colours = [PALETTE[index % len(PALETTE)] for index in range(names.nunique())]
        style = {"hue": names, "style": names, "palette": colours, "drawstyle": "steps-post" if steps else "default"}
        sns.lineplot(rows, x=x, y=y, estimator=None, legend=axes is every[-1], ax=axes, **style)
        for line, place in ((axes.axhline, across), (axes.axvline, upright)):
            if place is not None:
                line(place, color=GREY, linewidth=0.8, linestyle=":")
        axes.set(xlabel=label(x, 60 // len(groups)), ylabel=label(y, 30))
        axes.set_title(label(title, 50 // len(groups)))
        plain_ticks(axes)
    return returned(every)
