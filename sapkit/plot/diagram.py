"""Boxes and arrows at given places. Coordinates are inches from the top left corner of the page's text."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from sapkit.present.style import GREY, INK, WIDTH, canvas, label

Point = tuple[float, float]

_LINE = 0.128
_PAD = 0.07
_LETTERS_AN_INCH = 16.5


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def top(self) -> Point:
        return self.x + self.width / 2, self.y

    @property
    def bottom(self) -> Point:
        return self.x + self.width / 2, self.y + self.height

    @property
    def left(self) -> Point:
        return self.x, self.y + self.height / 2

    @property
    def right(self) -> Point:
        return self.x + self.width, self.y + self.height / 2


def sheet() -> tuple[Figure, Axes]:
    """An empty diagram. Call `trim` when it is drawn."""
    figure, axes = canvas(1)
    figure.set_layout_engine("none")
    axes.set_position((0, 0, 1, 1))
    axes.set_axis_off()
    return figure, axes


def trim(figure: Figure, bottom: float) -> Figure:
    """Cut the diagram off just below `bottom`."""
    figure.set_size_inches(WIDTH, bottom + 0.06)
    figure.axes[0].set(xlim=(-0.02, WIDTH + 0.02), ylim=(bottom + 0.03, -0.03))
    return figure


def _wrapped(text: str, width: float, bold: bool = False) -> list[str]:
    letters = max(4, int((width - _PAD) * _LETTERS_AN_INCH * (0.88 if bold else 1)))
    return [line for paragraph in text.splitlines() for line in label(paragraph, letters).splitlines()]


def height_of(width: float, text: str = "", title: str = "") -> float:
    return 2 * _PAD + _LINE * (len(_wrapped(title, width, bold=True)) + len(_wrapped(text, width)))


def box(
    axes: Axes,
    x: float,
    y: float,
    width: float,
    text: str = "",
    title: str = "",
    *,
    colour: str = GREY,
    height: float = 0,
    strong: bool = False,
    dashed: bool = False,
) -> Box:
    """A box with its top left corner at (x, y), at least as tall as its wrapped title and text, which are plain."""
    needed = height_of(width, text, title)
    height = max(height, needed)
    edge: dict[str, Any] = {
        "edgecolor": colour,
        "linewidth": 1.8 if strong else 0.7,
        "linestyle": "--" if dashed else "-",
    }
    fill = to_rgba(colour, 0.25 if strong else 0.07)
    axes.add_artist(FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=0.04", facecolor=fill, **edge))
    lines = [(line, "bold") for line in _wrapped(title, width, bold=True)]
    lines += [(line, "normal") for line in _wrapped(text, width)]
    for index, (line, weight) in enumerate(lines):
        baseline = y + (height - needed) / 2 + _PAD + _LINE * (index + 0.76)
        axes.text(x + width / 2, baseline, line, ha="center", fontsize=7, fontweight=weight, color=INK)
    return Box(x, y, width, height)


def heading(axes: Axes, x: float, y: float, text: str) -> None:
    """A bold line of text, centred on x."""
    axes.text(x, y, label(text), ha="center", fontsize=7.5, fontweight="bold", color=INK)


def arrow(
    axes: Axes,
    start: Point,
    end: Point,
    text: str = "",
    *,
    colour: str = GREY,
    strong: bool = False,
    dashed: bool = False,
) -> None:
    """A straight arrow, with a word above it or, if it is upright, beside it."""
    style: dict[str, Any] = {"color": colour, "linewidth": 1.6 if strong else 0.8, "linestyle": "--" if dashed else "-"}
    axes.add_artist(FancyArrowPatch(start, end, arrowstyle="-|>", mutation_scale=7, shrinkA=0, shrinkB=1, **style))
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    if text and abs(start[0] - end[0]) < 0.01:
        axes.text(x + 0.06, y, label(text), va="center", fontsize=6.5, color=INK)
    elif text:
        axes.text(x, y - 0.04, label(text), ha="center", fontsize=6.5, color=INK)
