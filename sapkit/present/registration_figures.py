"""The shakedown drawn as a gate, and the record as a timeline."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from sapkit.plot.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.blocks import Figure
from sapkit.present.registration_text import headline
from sapkit.present.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, WIDTH, label
from sapkit.present.topics import needs
from sapkit.registry.record import Control, Entry, Version
from sapkit.study import Study
from sapkit.words.numbers import count

_STATES = {"met": GREEN, "unmet": RED, "awaited": GREY}
_KINDS = {"freeze": BLUE, "control": PURPLE, "amendment": ORANGE, "decision": INK}
_MOST_BARS, _GAP = 12, 0.08
_STEPS_A_ROW, _MOST_STEPS = 6, 30


@needs("shakedown")
def gate(study: Study) -> Figure:
    """The conditions as the bars of a gate. Where there are too many to draw, those that are met give way."""
    bars = [(f"{each.name}: {each.state}", each.state) for each in study.shakedown]
    if len(bars) > _MOST_BARS:
        bars.sort(key=lambda bar: ["unmet", "awaited", "met"].index(bar[1]))
        rest = [state for _, state in bars[_MOST_BARS - 1 :]]
        bars[_MOST_BARS - 1 :] = [(f"{len(rest)} more, with {rest.count('met')} met", rest[0])]
    figure, axes = sheet()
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
    passed = all(each.met for each in study.shakedown)
    for offset, route, title, colour, taken in (
        (-0.26, "all met", "Runs count as data", GREEN, passed),
        (0.26, "otherwise", "Not evaluable", RED, not passed and study.table is not None and not study.dry_run),
    ):
        colour = colour if taken else GREY
        end = box(axes, 5.0, middle + offset - 0.2, 1.5, title=title, height=0.4, colour=colour, strong=taken)
        arrow(axes, (left + width + 0.1, middle + offset), end.left, route, colour=colour, strong=taken)
    met = sum(each.met for each in study.shakedown)
    caption = f"The shakedown as a gate, with {met} of {count(len(study.shakedown), 'exit condition')} met."
    return Figure(trim(figure, bottom + 0.03), caption, "fig-gate")


@dataclass(frozen=True)
class _Step:
    kind: str
    title: str
    entry: Entry | None = None
    """None for a step that is still to come."""


def timeline(study: Study) -> Figure:
    """The record's entries in order, then the steps to come, over bars that show what is fixed from when."""
    record, plan = study.registration.record, study.plan
    steps = [_Step(entry.kind, headline(entry), entry) for entry in record.entries]
    due = {
        _Step("freeze", "Freeze the plan"): not record.entries,
        _Step("control", "Freeze the control"): study.inspection.awaits_control,
        _Step("decision", "Record the verdict"): (plan.confirmatory or plan.contract) and not record.decisions,
    }
    steps += [step for step, to_come in due.items() if to_come]
    caption = "The record in order, not to scale. Times are UTC." if record.entries else "The steps of registration."
    caption += " A hollow mark is a step still to come." * any(due.values())
    if len(steps) > _MOST_STEPS:
        caption += f" Only the first {_MOST_STEPS - 1} steps and the last are drawn."
        del steps[_MOST_STEPS - 1 : -1]
    figure, axes = sheet()
    columns = min(len(steps), _STEPS_A_ROW)
    bars = {"freeze": "Rules change only by amendment", "control": "Control frozen"}
    starts = {kind: next((i for i, step in enumerate(steps) if step.kind == kind), None) for kind in bars}
    y = 0.0
    for first in range(0, len(steps), columns):
        row, slot = steps[first : first + columns], WIDTH / columns
        y += 0.14 + 0.125 * max(label(step.title, int(slot * 15)).count("\n") + 1 for step in row)
        arrow(axes, (0, y), (slot * len(row), y))
        for index, step in enumerate(row):
            _mark(axes, step, slot * (index + 0.5), y, int(slot * 15))
        y += 0.42 if row[0].entry else 0.16
        for kind, start in starts.items():
            if start is not None and start < first + len(row):
                x, done = max(0, slot * (start - first + 0.5)), steps[start].entry is not None
                colour = _KINDS[kind] if done else GREY
                axes.fill_between([x, slot * len(row)], y, y + 0.17, color=colour, alpha=0.2, linewidth=0)
                axes.text(x + 0.05, y + 0.12, bars[kind], fontsize=6.5)
                y += 0.21
        y += 0.1
    return Figure(trim(figure, y - 0.14), caption, "fig-timeline")


def _mark(axes: Axes, step: _Step, x: float, y: float, letters: int) -> None:
    entry = step.entry
    colour = RED if isinstance(entry, Version | Control) and entry.results_seen else _KINDS[step.kind]
    marker = {"amendment": "D", "decision": "s"}.get(step.kind, "o")
    axes.plot(x, y, marker, markersize=7, color=colour, markerfacecolor=colour if entry else "white", zorder=3)
    axes.text(x, y - 0.11, label(step.title, letters), ha="center", va="bottom", fontsize=7, fontweight="bold")
    if entry:
        stamp = f"{entry.label}\n{entry.when.removesuffix(' UTC')}"
        axes.text(x, y + 0.1, stamp, ha="center", va="top", fontsize=6.5)
