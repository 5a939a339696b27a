"""A ranking: each arm's score, and the ranks that it may have."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sapkit.plot.axes import AxesLike, column, drawing, named_rows, panels, plain_ticks, returned, shortened
from sapkit.present.style import BLUE, GREY, label

MOST_NAMED = 40
"""With more arms, a figure counts them down the ranking in place of naming them."""

DOWN_THE_RANKING = "Arms, in order of score"


def arm_names(arms: pd.DataFrame) -> list[str]:
    return [label(shortened(str(text))) for text in column(arms, "label", arms["arm"])]


def arm_rows(axes: Axes, arms: pd.DataFrame) -> None:
    if len(arms) <= MOST_NAMED:
        named_rows(axes, arm_names(arms))
    else:
        axes.set_yticks(*counted_ticks(len(arms)))
        axes.set(ylim=(len(arms) - 0.5, -0.5), ylabel=DOWN_THE_RANKING)


def counted_ticks(size: int) -> tuple[list[int], list[str]]:
    """Ticks at 1 and at round numbers, for rows that start at 0."""
    ticks = [1, *(int(tick) for tick in MaxNLocator(6, integer=True).tick_values(1, size) if 1 < tick <= size)]
    return [tick - 1 for tick in ticks], list(map(str, ticks))


@drawing
def ranking(ranks: pd.DataFrame, *, ax: AxesLike = None) -> Any:
    """Draw each arm's score with its interval, and beside it the ranks that it may have.

    Parameters
    ----------
    ranks : From `sapkit.to_ranks`. Optional columns `label` and `panel` name the row and the score.
    ax : Two axes to draw on.

    Returns
    -------
    The two axes.

    Examples
    --------
    >>> arms = {"arm": ["a", "b"], "score": [3, 2], "ci_low": [2, 1], "ci_high": [4, 3]}
    >>> ranks = pd.DataFrame(arms).assign(rank_best=1, rank_worst=2, tier=1)
    >>> ranking(ranks)[1].get_xlabel()
    'Possible ranks'
    """
    if (ranks := ranks[ranks["tier"].notna()]).empty:
        return None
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
    places.set_xticks([tick + 1 for tick in counted_ticks(worst.max())[0]])
    places.set(xlabel="Possible ranks", xlim=(0.4, worst.max() + 0.6))
    scores.set_xlabel(label(column(ranks, "panel", "Score").iloc[0], 50))
    plain_ticks(scores)
    arm_rows(scores, ranks)
    places.tick_params(axis="y", length=0)
    places.spines["left"].set_visible(False)
    for axes in every:
        axes.grid(axis="x")
    return returned(every)
