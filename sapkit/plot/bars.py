"""Shares of a whole, as stacked bars."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from sapkit.plot.axes import drawing, named_rows, panels
from sapkit.present.style import INK, PALETTE, label
from sapkit.words.numbers import percent


@drawing
def shares(frame: pd.DataFrame, colours: Mapping[str, str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each row, divided among the columns.

    Parameters
    ----------
    frame : Shares that add up to 1 in each row. The index names the bars. A column of zeros is left out.
    colours : For some of the columns.
    ax : Axes to draw on.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> shares(pd.DataFrame({"yes": [0.8], "no": [0.2]}, index=["hoped"])).get_xlim()[1].item()
    100.0
    """
    names = [label(name, 26) for name in frame.index]
    (axes,) = panels(ax, 0.85 + sum(0.14 + 0.12 * (name.count("\n") + 1) for name in names))
    left = np.zeros(len(frame))
    for index, (part, values) in enumerate(frame.loc[:, frame.any()].items()):
        widths, colour = 100 * values.to_numpy(float), (colours or {}).get(part, PALETTE[index % len(PALETTE)])
        bars = axes.barh(range(len(frame)), widths, 0.72, left, color=colour, edgecolor="white", label=label(part))
        ink = INK if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) > 0.55 else "white"
        texts = [percent(share).removesuffix("%") if share >= 0.05 else "" for share in values]
        axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=7)
        left += widths
    named_rows(axes, names)
    axes.set(xlim=(0, 100), xlabel="Per cent")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, columnspacing=1, handlelength=1)
    return axes
