"""A leaderboard's figures. Each takes frames and an optional `ax`, and returns the axes that it drew on.

An optional column `label` names an arm, and `panel` names the score. `for_drawing` in `captions` adds both.
"""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from sapkit.plot import heat_grid
from sapkit.plot.axes import column, drawing, panels
from sapkit.plot.ranks import DOWN_THE_RANKING, MOST_NAMED, arm_names, arm_rows, counted_ticks
from sapkit.present.style import BLUE, GREY, INK, LIGHT, RED

MOST_WRITTEN = 12
"""With more arms, the matrix has no room for numbers."""


@drawing
def who_beats_whom(pairs: pd.DataFrame, ranks: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a square for each pair: blue if the row's arm beats the column's, and orange if it is beaten.

    Parameters
    ----------
    pairs : From `sapkit.compare_pairs`. The optional `text` and `text_reversed` are written in a pair's two squares.
    ranks : The arms to draw, in order.
    ax : Axes to draw on.

    Examples
    --------
    >>> pairs = pd.DataFrame({"ahead": ["a"], "behind": ["b"], "beats": [True]})
    >>> [tick.get_text() for tick in who_beats_whom(pairs, pd.DataFrame({"arm": ["a", "b"]})).get_yticklabels()]
    ['a (1)', 'b (2)']
    """
    arms = pd.Index(ranks["arm"])
    pairs = pairs[pairs["ahead"].isin(arms) & pairs["behind"].isin(arms)]
    first, second = arms.get_indexer(pairs["ahead"]), arms.get_indexer(pairs["behind"])
    outcome, text = np.full((len(arms), len(arms)), np.nan), np.full((len(arms), len(arms)), "", dtype=object)
    outcome[first, second] = pairs["beats"]
    outcome[second, first] = -outcome[first, second]
    if len(arms) > MOST_WRITTEN:
        return _large_matrix(outcome, ranks, ax)
    text[first, second], text[second, first] = column(pairs, "text", ""), column(pairs, "text_reversed", "")
    row, other = np.indices(outcome.shape).reshape(2, -1)
    squares = pd.DataFrame({"row": row, "column": other, "outcome": 0.8 * outcome.ravel(), "text": text.ravel()})
    axes = heat_grid(squares, "row", "column", "outcome", ax=ax)
    numbers = [f"({place})" for place in range(1, len(arms) + 1)]
    axes.set_yticklabels([f"{name} {place}" for name, place in zip(arm_names(ranks), numbers, strict=True)])
    axes.set_xticklabels(numbers, rotation=0)
    axes.set(xlabel="", ylabel="")
    return axes


def _large_matrix(outcome: np.ndarray, ranks: pd.DataFrame, ax: Axes | None) -> Axes:
    """As one image, since thousands of squares would be slow to draw and to open."""
    (axes,) = panels(ax, min(max(0.6 + 0.115 * len(ranks), 3), 5.2) if len(ranks) <= MOST_NAMED else 3.8)
    shades = {"Is beaten by the column's arm": RED, "Not separated": LIGHT, "Beats the column's arm": BLUE}
    sharp = np.kron(outcome, np.ones((scale := max(1, 800 // len(ranks)), scale)))  # a viewer may smooth the pixels
    extent = (-0.5, len(ranks) - 0.5, len(ranks) - 0.5, -0.5)
    colours = ListedColormap(list(shades.values())).with_extremes(bad="white")
    axes.imshow(sharp, colours, vmin=-1, vmax=1, interpolation="none", extent=extent)
    arm_rows(axes, ranks)
    axes.set_xticks(*counted_ticks(len(ranks)))
    axes.set_xlabel(DOWN_THE_RANKING)
    keys = [Patch(color=colour, label=meaning) for meaning, colour in reversed(shades.items())]
    axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1.01, 1))
    return axes


@drawing
def mean_ranks(groups: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the arms on an axis of mean ranks, with a bar over each stretch in which no arm beats another.

    Parameters
    ----------
    groups : From `sapkit.to_rank_groups`. The optional `text` is written beside an arm's name.
    ax : Axes to draw on.

    Examples
    --------
    >>> groups = pd.DataFrame({"arm": ["a", "b"], "mean_rank": [1.4, 1.6], "bar_end": [1.6, None]})
    >>> mean_ranks(groups).get_xlabel()
    'Mean rank'
    """
    ranks, bars, left = groups["mean_rank"].to_numpy(), groups.dropna(subset="bar_end"), (len(groups) + 1) // 2
    start = 0.45 * len(bars) + 1
    (axes,) = panels(ax, 0.5 + 0.15 * (start + left))
    low, high = np.floor(ranks.min()), max(np.ceil(ranks.max()), np.floor(ranks.min()) + 1)
    margin = 0.03 * (high - low)
    for place, (name, rank, text) in enumerate(zip(arm_names(groups), ranks, column(groups, "text", ""), strict=True)):
        on_left = place < left
        depth, edge = (
            start + (place if on_left else len(groups) - 1 - place),
            low - margin if on_left else high + margin,
        )
        axes.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=0.7)
        written, side = (f"{name} ({text})" if text else name), "right" if on_left else "left"
        nudge: dict[str, Any] = {"xytext": (-3 if on_left else 3, 0), "textcoords": "offset points"}
        axes.annotate(written, (edge, depth), ha=side, va="center", annotation_clip=False, **nudge)
    depths, reach = 0.5 + 0.45 * np.arange(len(bars)), margin / 5
    axes.hlines(depths, bars["mean_rank"] - reach, bars["bar_end"] + reach, color=INK, linewidth=2.2, zorder=3)
    axes.set(xlim=(low - margin, high + margin), ylim=(start + left - 0.5, 0), yticks=[], xlabel="Mean rank")
    axes.xaxis.set(major_locator=MaxNLocator(10, integer=True), ticks_position="top", label_position="top")
    sns.despine(ax=axes, top=False, left=True, bottom=True)
    return axes
