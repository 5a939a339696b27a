"""The items that each question needs, drawn against those that it has."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from sapkit.analyses.sizing.tables import differences
from sapkit.plot.axes import drawing, lines_in, named_rows, panels
from sapkit.plot.grids import heat_grid
from sapkit.present.style import BLUE, GREEN, GREY, INK, LIGHT, ORANGE, RED, label
from sapkit.words.numbers import exact, number, when

_COLOURS = {"short": RED, "marginal": ORANGE, "sufficient": BLUE, "ample": GREEN}
_MARKERS = dict(zip(_COLOURS, "XDso", strict=True))


@drawing
def counts(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the rows of `size_questions` on a log scale: a dot for `required`, and an upright bar for `available`."""
    names = [label(f"{row.question}, {differences([row.delta])}", 45) for row in frame.itertuples()]
    (axes,) = panels(ax, 0.85 + len(frame) * (0.08 + 0.11 * lines_in(names)))
    rows = frame.assign(available=frame["available"].clip(lower=0.5), place=np.arange(len(frame)))
    axes.set_xscale("log")
    axes.hlines(rows["place"], rows["required"], rows["available"], color=LIGHT, linewidth=2, zorder=1)
    axes.scatter(rows["available"], rows["place"], marker="|", s=70, color=INK, label="items held")
    grades = [grade for grade in _COLOURS if grade in set(rows["grade"])]
    marks = {"hue_order": grades, "style_order": grades, "palette": _COLOURS, "markers": _MARKERS, "linewidth": 0}
    sns.scatterplot(rows, x="required", y="place", hue="grade", style="grade", s=34, zorder=3, ax=axes, **marks)
    for place in rows.loc[rows["question"] != rows["question"].shift(), "place"].iloc[1:]:
        axes.axhline(place - 0.5, color=GREY, linewidth=0.4)
    named_rows(axes, names)
    low, high = rows[["required", "available"]].stack().agg(["min", "max"])
    axes.set(xlim=(low / 1.6, high * 1.6), xlabel="Items for each system", ylabel="")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: exact(value)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="x")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, columnspacing=1, handletextpad=0.2)
    return axes


@drawing
def grid(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw `to_precision` of `to_grid`: blue where a half-width is supported, and darker for a narrower one."""
    texts = [f"{row.items:,}" + when(row.items, f"\n±{number(100 * row.half_width, 1)}") for row in frame.itertuples()]
    squares = frame.assign(shade=(0.04 / frame["supports"]).clip(upper=0.65).fillna(-0.25), text=texts)
    axes = heat_grid(squares, "row", "column", "shade", ax=ax)
    axes.set(xlabel="", ylabel="")
    return axes
