"""Estimates with their intervals, one to a row."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from sapkit.plot.axes import AxesLike, column, drawing, lines_in, named_rows, panels, plain_ticks, returned
from sapkit.present.style import BLUE, GREEN, GREY, INK, RED, label

_LABEL_WIDTH = 30
_MARKS = {"better": (BLUE, "o"), "worse": (RED, "s"), "equivalent": (GREEN, "D")}


@drawing
def forest(findings: pd.DataFrame, units: pd.DataFrame | None = None, *, ax: AxesLike = None) -> Any:
    """Draw each finding's estimate and interval, with a panel for each endpoint.

    Parameters
    ----------
    findings : From `sapkit.correct`. Only `estimate`, `ci_low` and `ci_high` are needed. Optional columns: `label` and
        `panel` name the row and its axis, `margin_low` and `margin_high` are marked, and `remark` is written
        at the right.
    units : From `sapkit.to_units`. Each `difference` is drawn as a dot behind the finding with the same names.
    ax : Axes to draw on, one for each panel.

    Returns
    -------
    The axes, or an array of them.

    Examples
    --------
    >>> import sapkit
    >>> findings = sapkit.analyze(sapkit.example("documentation-experiment")).to_frame()
    >>> forest(findings.query("endpoint == 'cost'")).get_xlabel()
    'cost'
    """
    names = column(findings, "treatment", "") + " vs " + column(findings, "comparator", "")
    if column(findings, "pocket", "").nunique() > 1:
        names += ", " + findings["pocket"]
    rows = findings.assign(
        label=column(findings, "label", names).map(lambda text: label(text, _LABEL_WIDTH)),
        panel=column(findings, "panel", column(findings, "endpoint", "estimate")),
    )
    groups = [group for _, group in rows.groupby("panel", sort=False)]
    every = _stacked(ax, groups, 0.04 * (units is not None))
    for axes, group in zip(every, groups, strict=True):
        ratio = (column(group, "scale", "") == "ratio").all()
        axes.axvline(int(ratio), color=GREY, linewidth=0.8, zorder=1)
        if units is not None:
            _dots(axes, group, units, ratio)
        _estimates(axes, group)
        if ratio:
            axes.set_xscale("log")
        _finish(axes, group)
    return returned(every)


@drawing
def arms(summaries: pd.DataFrame, *, ax: AxesLike = None) -> Any:
    """Draw each arm's mean and interval, with a panel for each endpoint.

    Parameters
    ----------
    summaries : From `sapkit.to_arms`, for one pocket. Optional columns `label` and `panel` name the row and its axis.
    ax : Axes to draw on, one for each panel.

    Returns
    -------
    The axes, or an array of them.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> len(arms(sapkit.to_arms(study.plan, study.runs).query("pocket == 'core'")))
    2
    """
    rows = summaries.assign(
        label=column(summaries, "label", summaries["arm"]).map(lambda text: label(text, _LABEL_WIDTH)),
        panel=column(summaries, "panel", column(summaries, "endpoint", "mean")),
    )
    groups = [group for _, group in rows.groupby("panel", sort=False)]
    every = _stacked(ax, groups)
    for axes, group in zip(every, groups, strict=True):
        places = np.arange(len(group))
        axes.hlines(places, group["ci_low"], group["ci_high"], color=BLUE)
        sns.scatterplot(x=group["mean"].to_numpy(), y=places, color=BLUE, s=22, linewidth=0, zorder=3, ax=axes)
        axes.grid(axis="x")
        _finish(axes, group)
    return returned(every)


def _stacked(ax: AxesLike, groups: list[pd.DataFrame], extra: float = 0) -> list[Axes]:
    heights = [len(group) * (0.07 + extra + 0.12 * lines_in(group["label"].tolist())) + 0.14 for group in groups]
    return panels(ax, sum(heights) + 0.42 * len(groups), rows=len(groups), height_ratios=heights)


def _finish(axes: Axes, rows: pd.DataFrame) -> None:
    named_rows(axes, rows["label"].tolist())
    axes.set(xlabel=label(rows["panel"].iloc[0], 60), ylabel="")
    plain_ticks(axes)


def _dots(axes: Axes, rows: pd.DataFrame, units: pd.DataFrame, ratio: bool) -> None:
    keys = [name for name in ("family", "comparison", "endpoint", "pocket") if name in rows and name in units]
    dots = rows[keys].assign(row=np.arange(len(rows))).merge(units[[*keys, "difference"]].dropna())
    if not dots.empty:
        x = dots["difference"].to_numpy()
        y = dots["row"].to_numpy() + np.random.default_rng(0).uniform(-0.3, 0.3, len(dots))
        sns.scatterplot(x=np.exp(x) if ratio else x, y=y, s=7, color=GREY, alpha=0.4, linewidth=0, ax=axes)


def _estimates(axes: Axes, rows: pd.DataFrame) -> None:
    places = np.arange(len(rows))
    for name in rows.columns.intersection(["margin_low", "margin_high"]):
        axes.vlines(rows[name], places - 0.45, places + 0.45, color=RED, linestyle=(0, (2, 1.5)), linewidth=1)
    outcome = column(rows, "leans", "").where(column(rows, "significant", False), "")
    outcome = outcome.where(column(rows, "status", "tested") == "tested", "untested").to_numpy()
    for kind in dict.fromkeys(outcome):
        (colour, marker), chosen = _MARKS.get(kind, (INK, "x" if kind else "o")), outcome == kind
        axes.hlines(places[chosen], rows["ci_low"][chosen], rows["ci_high"][chosen], color=colour, zorder=4)
        face = colour if kind else "white"
        axes.plot(rows["estimate"][chosen], places[chosen], marker, color=colour, markerfacecolor=face, zorder=5)
    for place, remark in enumerate(column(rows, "remark", "")):
        if remark:
            axes.annotate(label(remark, 14), (1.02, place), xycoords=("axes fraction", "data"), va="center", fontsize=7)
