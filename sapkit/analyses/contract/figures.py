"""A contract's figures: accuracy by level, and the path of the axes through the stages."""

import math
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from sapkit.analyses.contract.steps import contract_of
from sapkit.analyses.contract.tables import OUTCOMES
from sapkit.data.stages import CALIBRATION, FORM_A, FORM_B
from sapkit.plan import Plan
from sapkit.plot.axes import AxesLike, drawing, panels, returned
from sapkit.plot.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.style import BLUE, GREEN, GREY, INK, LIGHT, ORANGE, RED, WIDTH, label
from sapkit.words.numbers import capital, count, exact, series, when
from sapkit.words.rules import least_drop, usable_band

# Each stage's name, colour, marker, and shift along the axis so that intervals do not overlap.
_STAGES = {
    CALIBRATION: ("calibration", GREY, "o", 0.0),
    FORM_A: ("form A", BLUE, "s", 0.17),
    FORM_B: ("form B", ORANGE, "^", -0.17),
}
_BAND: dict[str, Any] = {"color": GREEN, "alpha": 0.12, "linewidth": 0}
_CHANCE: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": ":"}


def ladders(plan: Plan, tallies: pd.DataFrame, candidates: pd.DataFrame) -> pd.DataFrame:
    """The frame that `accuracy` draws: the tallies at every registered level, with what the plan says of each."""
    contract, chosen = contract_of(plan), dict(zip(candidates["axis"], candidates["d_star"], strict=True))
    levels = [
        (name, level, place, axis.chance, axis.ordinal, level == chosen[name])
        for name, axis in contract.axes.items()
        if name in chosen
        for place, level in enumerate(axis.levels)
    ]
    columns = ["axis", "level", "place", "chance", "ordinal", "candidate"]
    frame = pd.DataFrame(levels, columns=columns).astype({"axis": "str", "level": "str"}).merge(tallies, how="left")
    return frame.assign(usable_low=contract.usable[0], usable_high=contract.usable[1])


@drawing
def accuracy(frame: pd.DataFrame, *, ax: AxesLike = None) -> Any:
    """Draw the frame from `ladders`, with a panel for each axis."""
    groups = [rows for _, rows in frame.groupby("axis", sort=False)]
    columns = min(len(groups), 4 if frame["place"].max() < 7 else 2)
    lines, titles = math.ceil(len(groups) / columns), [label(rows["axis"].iloc[0], 84 // columns) for rows in groups]
    height = 1.55 + 0.12 * max(title.count("\n") for title in titles)
    every = panels(ax, 0.5 + lines * height, columns, lines, sharey=True)
    for index, (axes, rows, title) in enumerate(zip(every, groups, titles, strict=False)):
        _panel(axes, rows, 80 // columns)
        axes.set_title(title, fontsize=7.5)
        axes.set(xlabel=when(index + columns >= len(groups), "Level"), ylabel=when(index % columns == 0, "Accuracy"))
    for axes in every[len(groups) :]:
        axes.set_axis_off()
    drawn = [marks for stage, marks in _STAGES.items() if stage in set(frame["stage"])]
    keys = [Line2D([], [], label=text, color=colour, marker=marker) for text, colour, marker, _ in drawn]
    more = [Patch(label="usable band", **_BAND), Line2D([], [], label="chance", **_CHANCE)]
    every[0].figure.legend(
        handles=keys + more, loc="upper center" if ax is not None else "outside upper center", ncols=5
    )
    return returned(every)


def _panel(axes: Axes, rows: pd.DataFrame, letters: int) -> None:
    levels, first = rows.drop_duplicates("level"), rows.iloc[0]
    axes.axhspan(first["usable_low"], first["usable_high"], **_BAND)
    axes.axhline(first["chance"], **_CHANCE)
    for stage, counted in rows.groupby("stage"):
        _, colour, marker, shift = _STAGES[stage]
        x, line = counted["place"] + shift, when(first["ordinal"], "-")
        axes.vlines(x, counted["ci_low"], counted["ci_high"], color=colour, linewidth=0.7)
        style = {"marker": marker, "markersize": 3.5, "markeredgewidth": 0, "linewidth": 1, "linestyle": line}
        sns.lineplot(x=x, y=counted["accuracy"], color=colour, estimator=None, ax=axes, **style)
    if rows["stage"].isna().all():
        axes.text(0.5, 0.9, "no answers", ha="center", transform=axes.transAxes, color=GREY)
    # Names that do not fit side by side are slanted and cut short; the table of axes has them whole.
    step, chosen = math.ceil(len(levels) / (letters / 2)), int(levels["candidate"].argmax())
    ticks = range(chosen % step, len(levels), step)
    texts = [text if len(text) <= 10 else f"{text[:4]}…{text[-5:]}" for text in levels["level"].iloc[ticks]]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(ticks, map(label, texts), **(slant if max(map(len, texts)) * len(texts) > letters else {}))
    if levels["candidate"].any():
        axes.axvspan(chosen - 0.42, chosen + 0.42, color=LIGHT, zorder=0, linewidth=0)
        axes.get_xticklabels()[ticks.index(chosen)].set_fontweight("bold")
    axes.set(xlim=(-0.5, len(levels) - 0.5), ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def stages(plan: Plan, axes: pd.DataFrame) -> pd.DataFrame:
    """The frame that `path` draws: each stage's `title` and `text`, its `exit`, and the axes that `end` there.

    `end` is None without answers, and for a stage that has not been run.
    """
    if not (contract := plan.contract):
        return pd.DataFrame()
    rows = [
        ("no_candidate", "Calibration", f"Does an inner level score {usable_band(contract)}?", "no candidate"),
        ("failed_closed", "Sound forms", "Are they disjoint, complete and from one checkpoint?", "failed closed"),
        ("not_replicated", "Replication", f"Do both beat chance, at {exact(plan.alpha)} after Holm?", "not replicated"),
        ("no_drop", "Difficulty drop", f"Does accuracy drop by at least {least_drop(contract)}?", "too little drop"),
        ("measurable", "Measurable", f"Go takes at least {contract.required_axes}.", ""),
    ]
    known = 0 if axes.empty else 1 if (axes["outcome"] == "awaiting").any() else len(rows)
    ends = [axes.loc[axes["outcome"] == row[0], "axis"].tolist() for row in rows[:known]]
    frame = pd.DataFrame(rows, columns=["outcome", "title", "text", "exit"])
    return frame.assign(end=ends + [None] * (len(rows) - known), registered=len(contract.axes))


@drawing
def path(frame: pd.DataFrame) -> Axes:
    """Draw the frame from `stages` as a flow chart, which sets its own size."""
    figure, axes = sheet()
    (*gates, goal), width, right, gap = frame.itertuples(), 2.9, 3.55, 0.28
    last = box(axes, 0, 0, width, title=count(goal.registered, "planned axis", "planned axes"), colour=BLUE)
    going, passed, bottom = goal.registered, "", last.bottom[1]
    for stage in gates:
        known, who = stage.end is not None, series(stage.end or (), most=8)
        heading = f"{capital(OUTCOMES[stage.outcome])}: {stage.exit}" + when(known, f" ({len(stage.end or ())})")
        heights = height_of(width, stage.text, stage.title), height_of(WIDTH - right, who, heading)
        top, side_top = (bottom + gap + (max(heights) - height) / 2 for height in heights)
        colour = GREY if not stage.end else RED if stage.outcome in ("not_replicated", "no_drop") else ORANGE
        gate = box(axes, 0, top, width, stage.text, stage.title, colour=BLUE)
        side = box(axes, right, side_top, WIDTH - right, who, heading, colour=colour, dashed=not stage.end)
        arrow(axes, last.bottom, gate.top, passed)
        arrow(axes, gate.right, side.left, "no")
        going -= len(stage.end or ())
        passed, last, bottom = "yes" + when(known, f": {going}"), gate, bottom + gap + max(heights)
    title = goal.title + when(goal.end is not None, f" ({going})")
    text = f"{series(goal.end or (), most=8)}\n{goal.text}".lstrip("\n")
    end = box(axes, 0, bottom + gap, width, text, title, colour=GREEN if goal.end else GREY, strong=bool(goal.end))
    arrow(axes, last.bottom, end.top, passed)
    trim(figure, end.bottom[1])
    return axes
