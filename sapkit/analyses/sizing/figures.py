"""The Benchmark sizing chapter's figures."""

from collections.abc import Sequence
from itertools import product

import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from sapkit.analyses.sizing.benchmark import WORST_RATE, GridCell
from sapkit.analyses.sizing.questions import SizedDelta
from sapkit.analyses.sizing.terms import differences, rate, sized, support
from sapkit.plan.sizing import Grid
from sapkit.present.blocks import Blocks
from sapkit.present.paging import continued, pages
from sapkit.present.style import BLUE, GREEN, GREY, INK, LIGHT, ORANGE, RED, canvas, label
from sapkit.present.topics import needs
from sapkit.study import Study
from sapkit.words.numbers import exact, name

_GRADES = {"short": RED, "marginal": ORANGE, "sufficient": BLUE, "ample": GREEN}


@needs("questions")
def counts(study: Study) -> Blocks:
    """Each required count, beside the count that its stratum has."""
    caption = (
        "The items that each difference requires, against those available (upright bar), on a log scale. "
        "A dot to the right of its bar is short."
    )
    deltas = sized(study)[1].deltas
    if any(row.corrected for row in deltas):
        caption += " Counts are at the corrected level, where a question has one."
    return continued(map(_counts, pages(deltas, 24)), caption, "fig-counts")


def _counts(rows: Sequence[SizedDelta]) -> Figure:
    names = [label(f"{row.question}, {differences([row.delta])}", 45) for row in rows]
    figure, axes = canvas(0.85 + len(rows) * (0.08 + 0.11 * _lines(names)))
    frame = pd.DataFrame(
        [(row.binding.required, max(row.available, 0.5), row.binding.grade) for row in rows],
        columns=["required", "available", "grade"],
    ).reset_index()
    axes.set_xscale("log")
    axes.hlines(frame.index, frame.required, frame.available, color=LIGHT, linewidth=2, zorder=1)
    axes.scatter(frame.available, frame.index, marker="|", s=70, color=INK, label="available")
    grades = [grade for grade in _GRADES if grade in set(frame.grade)]
    markers = dict(zip(_GRADES, "XDso", strict=True))
    sns.scatterplot(
        frame,
        x="required",
        y="index",
        hue="grade",
        style="grade",
        hue_order=grades,
        style_order=grades,
        palette=_GRADES,
        markers=markers,
        s=34,
        linewidth=0,
        zorder=3,
        ax=axes,
    )
    for position in range(1, len(rows)):
        if rows[position].question != rows[position - 1].question:
            axes.axhline(position - 0.5, color=GREY, linewidth=0.4)
    axes.set_yticks(frame.index, names)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Items per system", ylabel="")
    low, high = frame[["required", "available"]].stack().agg(["min", "max"])
    axes.set_xlim(low / 1.6, high * 1.6)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: exact(value)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="x")
    axes.get_legend().remove()
    figure.legend(loc="outside upper center", ncols=5)
    return figure


@needs("grid")
def grid(study: Study) -> Blocks:
    """The crossed factors, with each combination's count and the half-width that it supports."""
    sizing, found = sized(study)
    assert sizing.grid
    cells = {(cell.row, cell.column): cell for cell in found.grid}
    all_rows, all_columns = (list(dict.fromkeys(side)) for side in zip(*cells, strict=True))
    drawings = (
        _grid([[cells[row, column] for column in columns] for row in rows], sizing.grid, sizing.half_widths)
        for columns, rows in product(pages(all_columns, 8), pages(all_rows, 16))
    )
    caption = (
        f"The items in each combination of {name(sizing.grid.rows)} and {name(sizing.grid.columns)}, and the "
        f"half-width in points that they give at a rate of {rate(WORST_RATE)}."
    )
    return continued(drawings, caption, "fig-grid")


def _grid(cells: list[list[GridCell]], factors: Grid, half_widths: Sequence[float]) -> Figure:
    classes = [*sorted(half_widths), None]
    shades = [to_rgba(BLUE, 0.55 - 0.37 * rank / max(1, len(half_widths) - 1)) for rank in range(len(half_widths))]
    shades.append(to_rgba(ORANGE, 0.25))
    side = [label(row[0].row, 28) for row in cells]
    foot = [label(cell.column, 68 // len(cells[0])) for cell in cells[0]]
    figure, axes = canvas(0.65 + 0.12 * _lines(foot) + len(cells) * max(0.33, 0.125 * _lines(side)))
    sns.heatmap(
        [[classes.index(cell.supports) for cell in row] for row in cells],
        annot=[[f"{c.items:,}\n±{100 * c.half_width:.1f}" if c.items else "0" for c in row] for row in cells],
        annot_kws={"color": INK, "fontsize": 7},
        fmt="",
        cmap=ListedColormap(shades),
        vmin=-0.5,
        vmax=len(classes) - 0.5,
        cbar=False,
        linewidths=1.5,
        xticklabels=foot,
        yticklabels=side,
        ax=axes,
    )
    axes.tick_params(length=0, labelrotation=0)
    axes.set(xlabel=label(factors.columns, 70), ylabel=label(factors.rows, 10 + 5 * len(cells)))
    keys = [Patch(facecolor=shade, label=support(width)) for shade, width in zip(shades, classes, strict=True)]
    figure.legend(handles=keys, loc="outside upper center", ncols=4)
    return figure


def _lines(texts: list[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)
