"""The Contract chapter's figures: accuracy by level, and the path of the axes through the stages."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from sapkit.analyses.contract.stages import AxisReport, Outcome
from sapkit.analyses.contract.terms import OUTCOMES, band, least_drop, terms
from sapkit.data.stages import CALIBRATION, FORM_A, FORM_B
from sapkit.plot.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.blocks import Blocks, Figure
from sapkit.present.paging import continued, pages
from sapkit.present.style import BLUE, GREEN, GREY, INK, LIGHT, ORANGE, RED, WIDTH, canvas, label
from sapkit.present.topics import needs
from sapkit.stats.proportions import wilson
from sapkit.study import Study
from sapkit.words.numbers import capital, count, exact, level, series

# Each stage's name, colour, marker, and shift along the axis so that intervals do not overlap.
_STAGES = {
    CALIBRATION: ("calibration", GREY, "o", 0.0),
    FORM_A: ("form A", BLUE, "s", 0.17),
    FORM_B: ("form B", ORANGE, "^", -0.17),
}
# The way out of each stage.
_EXITS: dict[Outcome, tuple[str, str]] = {
    "no_candidate": ("no candidate", ORANGE),
    "failed_closed": ("failed closed", ORANGE),
    "not_replicated": ("not replicated", RED),
    "no_drop": ("too little drop", RED),
}
_BAND: dict[str, Any] = {"color": GREEN, "alpha": 0.12, "linewidth": 0}
_CHANCE: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": ":"}


@needs("contract", "data")
def accuracy(study: Study) -> Blocks:
    """A panel for each axis."""
    assert study.contract
    most_levels = max(len(axis.levels) for axis in terms(study).axes.values())
    columns = min(len(study.contract.axes), 4 if most_levels <= 7 else 2)
    caption = (
        f"Accuracy at each level of each axis, easiest first, with {level(study.plan.alpha)} Wilson intervals. "
        "The candidate level is shaded, and its name is bold."
    )
    rows = list(pages(study.contract.axes, columns))
    drawings = (_panels(study, [report for row in own for report in row], columns) for own in pages(rows, 4))
    return continued(drawings, caption, "fig-accuracy")


def _panels(study: Study, reports: Sequence[AxisReport], columns: int) -> Drawing:
    rows = math.ceil(len(reports) / columns)
    titles = [label(report.axis, 84 // columns) for report in reports]
    height = 1.55 + 0.12 * max(title.count("\n") for title in titles)
    figure, grid = canvas(0.5 + rows * height, columns, rows, sharey=True, squeeze=False)
    for axes, report, title in zip(grid.flat, reports, titles, strict=False):
        _panel(study, axes, report, 80 // columns)
        axes.set_title(title, fontsize=7.5)
    for axes in grid.flat[len(reports) :]:
        axes.set_axis_off()
    for axes in grid[:, 0]:
        axes.set_ylabel("Accuracy")
    stages = {tally.stage for report in reports for tally in report.tallies}
    keys = [
        Line2D([], [], label=text, color=colour, marker=marker)
        for stage, (text, colour, marker, _) in _STAGES.items()
        if stage in stages
    ]
    more = [Patch(label="usable band", **_BAND), Line2D([], [], label="chance", **_CHANCE)]
    figure.legend(handles=keys + more, loc="outside upper center", ncols=5)
    figure.supxlabel("Level")
    return figure


def _panel(study: Study, axes: Axes, report: AxisReport, letters: int) -> None:
    axis = terms(study).axes[report.axis]
    axes.axhspan(*terms(study).usable, **_BAND)
    axes.axhline(axis.chance, **_CHANCE)
    for stage, (_, colour, marker, shift) in _STAGES.items():
        own = [tally for tally in report.tallies if tally.stage == stage]
        if own:
            x = np.array([axis.levels.index(tally.level) + shift for tally in own])
            correct, items = np.array([(tally.correct, tally.items) for tally in own]).T
            axes.vlines(x, *wilson(correct, items, study.plan.alpha), color=colour, linewidth=0.7)
            line = "-" if axis.ordinal else ""
            style = {"marker": marker, "markersize": 3.5, "markeredgewidth": 0, "linewidth": 1, "linestyle": line}
            sns.lineplot(x=x, y=correct / items, color=colour, estimator=None, ax=axes, **style)
    if not report.tallies:
        axes.text(0.5, 0.9, "no rows", ha="center", transform=axes.transAxes, color=GREY)
    # Names that do not fit side by side are slanted and cut short; the table of axes has them whole.
    step = math.ceil(len(axis.levels) / (letters / 2))
    chosen = axis.levels.index(report.d_star) if report.d_star else 0
    ticks = range(chosen % step, len(axis.levels), step)
    texts = [text if len(text := axis.levels[tick]) <= 10 else f"{text[:4]}…{text[-5:]}" for tick in ticks]
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        if max(map(len, texts)) * len(texts) > letters
        else {}
    )
    axes.set_xticks(ticks, map(label, texts), **slant)
    if report.d_star:
        axes.axvspan(chosen - 0.42, chosen + 0.42, color=LIGHT, zorder=0, linewidth=0)
        axes.get_xticklabels()[ticks.index(chosen)].set_fontweight("bold")
    axes.set(xlim=(-0.5, len(axis.levels) - 0.5), ylim=(0, 1.03), xlabel="", ylabel="")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@needs("contract")
def path(study: Study) -> Figure:
    """The stages as a flow chart, with the axes that leave at each."""
    contract, result = terms(study), study.contract
    stages = {
        "Calibration": f"Is an inner level's accuracy within {band(contract)}?",
        "Sound forms": "Are they disjoint, complete and from one checkpoint?",
        "Replication": f"Do both beat chance, at {exact(study.plan.alpha)} after Holm?",
        "Difficulty drop": f"Does accuracy drop by at least {least_drop(contract)}?",
    }
    figure, axes = sheet()
    width, right, gap = 2.9, 3.55, 0.28
    last = box(
        axes, 0, 0, width, title=f"{count(len(contract.axes), 'registered axis', 'registered axes')}", colour=BLUE
    )
    # How many axes are known to go on. It is unknown without data, and past a stage that has not been run.
    going, passed, bottom = len(contract.axes) if result else None, "", last.bottom[1]
    for (title, question), (outcome, (cause, colour)) in zip(stages.items(), _EXITS.items(), strict=True):
        ended = [report.axis for report in result.ended(outcome)] if result and going is not None else None
        heading = f"{capital(OUTCOMES[outcome])}: {cause}" + ("" if ended is None else f" ({len(ended)})")
        who = series(ended or (), most=8)
        own, other = height_of(width, question, title), height_of(WIDTH - right, who, heading)
        middle = bottom + gap + max(own, other) / 2
        gate = box(
            axes, 0, middle - own / 2, width, question, title, colour=BLUE, dashed=bool(result) and going is None
        )
        side = box(
            axes,
            right,
            middle - other / 2,
            WIDTH - right,
            who,
            heading,
            colour=colour if ended else GREY,
            dashed=not ended,
        )
        arrow(axes, last.bottom, gate.top, passed)
        arrow(axes, gate.right, side.left, "no")
        going = None if going is None or ended is None else going - len(ended)
        passed, last, bottom = "yes" if going is None else f"yes: {going}", gate, max(gate.bottom[1], side.bottom[1])
        if result and result.ended("awaiting"):
            going = None
    measurable = [report.axis for report in result.ended("measurable")] if result else []
    rule = f"Go takes at least {contract.required_axes}."
    title = "Measurable" + ("" if going is None else f" ({going})")
    text = "\n".join(filter(None, (series(measurable, most=8), rule)))
    end = box(axes, 0, bottom + gap, width, text, title, colour=GREEN if measurable else GREY, strong=bool(measurable))
    arrow(axes, last.bottom, end.top, passed)
    caption = "The path of every axis through the stages." if result else "The stages that an axis must pass."
    return Figure(trim(figure, end.bottom[1]), caption, "fig-contract-path")
