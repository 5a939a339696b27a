"""The boundaries, and a study's path between them."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from sapkit.analyses.experiment.finding import KEY
from sapkit.analyses.looks.steps import to_boundaries
from sapkit.plan import Plan
from sapkit.plot.axes import drawing, panels
from sapkit.present import show
from sapkit.present.blocks import Figure
from sapkit.present.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, label
from sapkit.words import terms
from sapkit.words.numbers import capital, when

_COLOURS = [INK, ORANGE, GREEN, PURPLE, SKY]
_REACH = 6.0


@drawing
def between(bounds: pd.DataFrame, paths: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each `critical` value above and below its `count`, and each `name` of the paths as its `z` by `count`.

    An optional column `corrected` is a second, stricter boundary.

    >>> bounds = pd.DataFrame({"count": [10, 20], "critical": [2.96, 1.97]})
    >>> between(bounds, pd.DataFrame(columns=["count", "z", "name"])).get_xticks().tolist()
    [10, 20]
    """
    (axes,) = panels(ax, 2.7)
    reach, counts = min(_REACH, max(4.2, paths["z"].abs().max() + 0.4)), bounds["count"]
    for side, colour, text in ((1, BLUE, "Clearly better"), (-1, RED, "Clearly worse")):
        axes.fill_between(counts, side * bounds["critical"], side * reach, color=colour, alpha=0.1, linewidth=0)
        axes.plot(counts, side * bounds["critical"], color=colour, marker="_", markersize=9, linewidth=0.8)
        if "corrected" in bounds:
            axes.plot(counts, side * bounds["corrected"], color=colour, linestyle="--", linewidth=0.8)
        axes.annotate(
            text,
            (counts.iloc[-1], side * (reach - 0.5)),
            (-4, 0),
            textcoords="offset points",
            color=colour,
            ha="right",
            va="center",
        )
    axes.axhline(0, color=GREY, linewidth=0.6)
    if len(paths):
        names, heights = paths["name"].map(lambda text: label(text, 26)), paths["z"].clip(0.2 - reach, reach - 0.2)
        style = {"hue": names, "style": names, "palette": _COLOURS[: names.nunique()], "markers": True, "dashes": False}
        sns.lineplot(x=paths["count"], y=heights, estimator=None, ax=axes, **style)
        sns.move_legend(axes, "center left", bbox_to_anchor=(1, 0.5), title=None)
    axes.set(xticks=counts, ylim=(-reach, reach), ylabel="Evidence, as a normal deviate")
    return axes


def path(plan: Plan, boundaries: pd.DataFrame, path: pd.DataFrame) -> Figure | None:
    """From `to_boundaries` and `to_path`: the first confirmatory family."""
    if boundaries.empty or not plan.looks:
        return None
    first = plan.confirmatory[0]
    bounds, family = boundaries[boundaries["alpha"] == first.alpha], plan.family_of(first)
    if corrected := terms.corrected(plan, first):
        bounds = bounds.assign(corrected=to_boundaries(plan, plan.first_step(first))["critical"].to_numpy())
    names = {spec.key: terms.finding_name(plan, spec) for spec in family[: len(_COLOURS)]}
    drawn = path.assign(name=[names.get(tuple(key)) for key in path[KEY].to_numpy()]).dropna(subset=["name", "z"])
    axes = between(bounds, drawn)
    axes.set_xlabel(f"{capital(plan.looks.by)} at each look")
    caption = (
        f"The boundaries{when(len(drawn), ', and the path of each confirmatory finding')}"
        + when(len(drawn) and len(names) < len(plan.confirmatory), f" (the first {len(names)})")
        + ". They hold at the looks only."
        + when(corrected, " The strongest finding must pass the dashed one, which allows for the family's correction.")
    )
    return show.figure(axes, caption, "fig-look-path")
