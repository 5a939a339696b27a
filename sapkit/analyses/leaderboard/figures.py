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
from sapkit.plot.axes import AxesLike, column, drawing, named_rows, panels, plain_ticks, returned, shortened
from sapkit.present.style import BLUE, GREY, INK, LIGHT, RED, label

MOST_NAMED = 40
"""With more arms, a figure counts them down the ranking in place of naming them."""
MOST_WRITTEN = 12
"""With more arms, the matrix has no room for numbers."""

_DOWN_THE_RANKING = "Arms, in order of score"


def _names(arms: pd.DataFrame) -> list[str]:
    return [label(shortened(str(text))) for text in column(arms, "label", arms["arm"])]


def _rows(axes: Axes, arms: pd.DataFrame) -> None:
    if len(arms) <= MOST_NAMED:
        named_rows(axes, _names(arms))
    else:
        axes.set_yticks(*_counted(len(arms)))
        axes.set(ylim=(len(arms) - 0.5, -0.5), ylabel=_DOWN_THE_RANKING)


def _counted(size: int) -> tuple[list[int], list[str]]:
    """Ticks at 1 and at round numbers, for rows that start at 0."""
    ticks = [1, *(int(tick) for tick in MaxNLocator(6, integer=True).tick_values(1, size) if 1 < tick <= size)]
    return [tick - 1 for tick in ticks], list(map(str, ticks))


@drawing
def ranking(ranks: pd.DataFrame, *, ax: AxesLike = None) -> Any:
    """Draw each arm's score with its interval, and beside it the ranks that it may have.

    Parameters
    ----------
    ranks : The ranked arms' rows of `sapkit.to_ranks`.
    ax : Two axes to draw on.

    Examples
    --------
    >>> arms = {"arm": ["a", "b"], "score": [3, 2], "ci_low": [2, 1], "ci_high": [4, 3]}
    >>> ranks = pd.DataFrame(arms).assign(rank_best=1, rank_worst=2, tier=1)
    >>> ranking(ranks)[1].get_xlabel()
    'Possible ranks'
    """
    few, rows = len(ranks) <= MOST_NAMED, np.arange(len(ranks))
    scores, places = every = panels(ax, 0.6 + 0.145 * len(ranks) if few else 3.6, 2, width_ratios=[3, 2], sharey=True)
    tiers = ranks["tier"].to_numpy(int)
    colours = np.where(tiers == 1, BLUE, GREY).tolist()
    scores.hlines(rows, ranks["ci_low"], ranks["ci_high"], colors=colours, linewidth=1.3 if few else 0.6)
    dots = {"c": colours, "s": 20 if few else 5, "linewidth": 0, "zorder": 3}
    sns.scatterplot(x=ranks["score"].to_numpy(float), y=rows, ax=scores, **dots)
    best, worst = (ranks[name].to_numpy(int) for name in ("rank_best", "rank_worst"))
    thickness = 0.55 * 0.145 * 72 if few else 0.8 * 3 * 72 / len(ranks)
    places.hlines(rows, best - 0.4, worst + 0.4, colors=colours, linewidth=thickness)
    places.set_xticks([tick + 1 for tick in _counted(worst.max())[0]])
    places.set(xlabel="Possible ranks", xlim=(0.4, worst.max() + 0.6))
    scores.set_xlabel(label(column(ranks, "panel", "Score").iloc[0], 50))
    plain_ticks(scores)
    _rows(scores, ranks)
    places.tick_params(axis="y", length=0)
    places.spines["left"].set_visible(False)
    for axes in every:
        axes.grid(axis="x")
    return returned(every)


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
    axes.set_yticklabels([f"{name} {place}" for name, place in zip(_names(ranks), numbers, strict=True)])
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
    _rows(axes, ranks)
    axes.set_xticks(*_counted(len(ranks)))
    axes.set_xlabel(_DOWN_THE_RANKING)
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
    for place, (name, rank, text) in enumerate(zip(_names(groups), ranks, column(groups, "text", ""), strict=True)):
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
