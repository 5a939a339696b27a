"""The shakedown drawn as a gate, and the record as a timeline."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from sapkit.plot.axes import drawing
from sapkit.plot.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, WIDTH, label

_STATES = {"unmet": RED, "awaited": GREY, "met": GREEN}
_KINDS = {"freeze": BLUE, "control": PURPLE, "amendment": ORANGE, "decision": INK}
_MOST_BARS, _GAP = 12, 0.08
_STEPS_A_ROW, _MOST_STEPS = 6, 30


@drawing
def gate(conditions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each `condition` as a bar of a gate, coloured by its `state`. Where there are too many, those met give way."""
    states = conditions["state"].tolist()
    bars = [(f"{name}: {state}", state) for name, state in zip(conditions["condition"], states, strict=True)]
    if len(bars) > _MOST_BARS:
        bars.sort(key=lambda bar: list(_STATES).index(bar[1]))
        rest = [state for _, state in bars[_MOST_BARS - 1 :]]
        bars[_MOST_BARS - 1 :] = [(f"{len(rest)} more, with {rest.count('met')} met", rest[0])]
    axes = ax or sheet()[1]
    left, width, y = 1.6, 2.6, 0.3
    y += max(0, 0.9 - sum(height_of(width, text) + _GAP for text, _ in bars)) / 2
    top = y
    for text, state in bars:
        y += box(axes, left, y, width, text, colour=_STATES[state], dashed=state == "awaited").height + _GAP
    middle = (top + y - _GAP) / 2
    bottom = 2 * middle - 0.22
    for post in (left - 0.07, left + width + 0.07):
        axes.plot([post, post], [0.22, bottom], color=INK, linewidth=3, solid_capstyle="round")
    axes.text(left + width / 2, 0.13, "Exit conditions", ha="center", fontweight="bold")
    runs = box(axes, 0, middle - 0.22, 1.1, title="Shakedown", height=0.44, colour=BLUE)
    arrow(axes, runs.right, (left - 0.1, middle))
    for offset, route, title, colour, taken in (
        (-0.26, "all met", "Runs count as data", GREEN, set(states) == {"met"}),
        (0.26, "otherwise", "Not evaluable", RED, "unmet" in states),
    ):
        colour = colour if taken else GREY
        end = box(axes, 5.0, middle + offset - 0.2, 1.5, title=title, height=0.4, colour=colour, strong=taken)
        arrow(axes, (left + width + 0.1, middle + offset), end.left, route, colour=colour, strong=taken)
    return _ended(axes, bottom + 0.03, given=bool(ax))


@drawing
def timeline(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The rows of `frames.entries` in order, over bars that show what is fixed from when.

    A row without a `time` is a step still to come, and has a hollow mark.
    """
    marks = steps.to_dict("records")
    if len(marks) > _MOST_STEPS:
        skipped = {"kind": "skipped", "headline": f"{len(marks) - _MOST_STEPS + 1} more entries", "time": None}
        marks[_MOST_STEPS - 2 : -1] = [skipped]
    axes = ax or sheet()[1]
    columns = min(len(marks), _STEPS_A_ROW)
    bars = {"freeze": "Rules change only by amendment", "control": "Control frozen"}
    starts = {kind: next((i for i, mark in enumerate(marks) if mark["kind"] == kind), None) for kind in bars}
    y = 0.0
    for first in range(0, len(marks), columns):
        row, slot = marks[first : first + columns], WIDTH / columns
        y += 0.14 + 0.125 * max(label(mark["headline"], int(slot * 15)).count("\n") + 1 for mark in row)
        arrow(axes, (0, y), (slot * len(row), y))
        for index, mark in enumerate(row):
            _mark(axes, mark, slot * (index + 0.5), y, int(slot * 15))
        y += 0.42 if any(map(_done, row)) else 0.16
        for kind, start in starts.items():
            if start is not None and start < first + len(row):
                x = max(0, slot * (start - first + 0.5))
                colour = _KINDS[kind] if _done(marks[start]) else GREY
                axes.fill_between([x, slot * len(row)], y, y + 0.17, color=colour, alpha=0.2, linewidth=0)
                axes.text(x + 0.05, y + 0.12, bars[kind], fontsize=6.5)
                y += 0.21
        y += 0.1
    return _ended(axes, y - 0.14, given=bool(ax))


def _done(mark: dict[Any, Any]) -> bool:
    return bool(pd.notna(mark["time"]))


def _mark(axes: Axes, mark: dict[Any, Any], x: float, y: float, letters: int) -> None:
    axes.text(x, y - 0.11, label(mark["headline"], letters), ha="center", va="bottom", fontsize=7, fontweight="bold")
    if mark["kind"] not in _KINDS:
        return
    colour = RED if _done(mark) and mark["results_seen"] else _KINDS[mark["kind"]]
    marker = {"amendment": "D", "decision": "s"}.get(mark["kind"], "o")
    axes.plot(x, y, marker, markersize=7, color=colour, markerfacecolor=colour if _done(mark) else "white", zorder=3)
    if _done(mark):
        axes.text(x, y + 0.1, f"{mark['version']}\n{mark['time']:%Y-%m-%d %H:%M}", ha="center", va="top", fontsize=6.5)


def _ended(axes: Axes, bottom: float, *, given: bool) -> Axes:
    """Fit the axes to the diagram. A figure that the caller made keeps its size."""
    if given:
        axes.set(xlim=(0, WIDTH), ylim=(bottom, 0))
        axes.set_axis_off()
    else:
        trim(axes.figure.figure, bottom)
    return axes
