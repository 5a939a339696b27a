"""Arms as points in two dimensions."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from sapkit.plot.axes import column, drawing, panels, plain_ticks
from sapkit.present.style import BLUE, GREY, INK, PALETTE, label

_MARKERS = "osD^vP<>Xh"


@drawing
def cost_against_success(
    arms: pd.DataFrame, titles: tuple[str, str] = ("cost", "success"), *, ax: Axes | None = None
) -> Axes:
    """Draw each arm's success against its cost. Every arm is named: in a legend, or by a number if there are many.

    Parameters
    ----------
    arms : One row for each `arm`, with its `cost` and `success`. Optional columns: the limits `cost_low`, `cost_high`,
        `success_low` and `success_high`; and `frontier`, which marks the arms to join with a line.
    titles : Of the two axes.
    ax : Axes to draw on.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> arms = pd.DataFrame({"arm": ["old", "new"], "cost": [5.4, 5.0], "success": [86, 100]})
    >>> [text.get_text() for text in cost_against_success(arms).get_legend().get_texts()]
    ['old', 'new']
    """
    few = len(arms) <= len(_MARKERS)
    names = [label(arm, 26) for arm in arms["arm"]]
    (axes,) = panels(ax, max(2.1, 0.6 + 0.135 * sum(name.count("\n") + 1 for name in names)) if few else 3.2)
    colours = [PALETTE[index % len(PALETTE)] if few else GREY for index in range(len(arms))]
    if few:
        bars: dict[str, Any] = {"colors": colours, "linewidth": 0.8, "alpha": 0.7}
        if "success_low" in arms:
            axes.vlines(arms["cost"], arms["success_low"], arms["success_high"], **bars)
        if "cost_low" in arms:
            axes.hlines(arms["success"], arms["cost_low"], arms["cost_high"], **bars)
        marks = {"hue": names, "style": names, "palette": colours, "markers": list(_MARKERS[: len(arms)])}
        sns.scatterplot(arms, x="cost", y="success", s=40, zorder=3, ax=axes, **marks)
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), labelspacing=0.3)
    else:
        sns.scatterplot(arms, x="cost", y="success", s=14, color=BLUE, linewidth=0, zorder=3, ax=axes)
        numbers = column(arms, "number", range(1, len(arms) + 1))
        for number, x, y in zip(numbers, arms["cost"], arms["success"], strict=True):
            if number:
                axes.annotate(str(number), (x, y), (2, 2), textcoords="offset points", fontsize=6.5)
    frontier = arms[column(arms, "frontier", False)].sort_values("cost")
    if len(frontier) > 1:
        axes.step(frontier["cost"], frontier["success"], where="post", color=INK, linewidth=0.8, linestyle=":")
    axes.set(xlabel=label(titles[0], 60), ylabel=label(titles[1], 24))
    plain_ticks(axes)
    return axes
