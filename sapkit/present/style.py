"""One look for every figure: the page's width, Okabe and Ito's colour-blind-safe palette, and text that stays text."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from sapkit.present.text import one_line

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#767C85"
LIGHT = "#E6E9ED"
INK = "#1C2128"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]

WIDTH = 6.5
"""The width of the page's text, in inches."""

STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 7.5,
    "text.color": INK,
    "figure.titlesize": 8.5,
    "figure.labelsize": 7.5,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed height spares measuring every axis again at each draw
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": LIGHT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "patch.linewidth": 0.7,
    "legend.frameon": False,
    "legend.fontsize": 7,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {"color": GREY, "labelcolor": INK, "labelsize": 7, "major.size": 2.5}.items()
    },
    "svg.fonttype": "none",
    "svg.hashsalt": "sapkit",
}


def canvas(
    height: float, columns: int = 1, rows: int = 1, *, managed: bool = False, **subplots: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page's text and `height` inches tall, with its axes as `Figure.subplots` gives them.

    The axes are made in the report's style, and matplotlib's own settings are left alone. A `managed` figure is also
    one of pyplot's, so a notebook shows it unasked.

    >>> figure, axes = canvas(2)
    >>> figure.get_size_inches().tolist()
    [6.5, 2.0]
    """
    options: dict[str, Any] = {"figsize": (WIDTH, height), "layout": "constrained"}
    with mpl.rc_context(STYLE):
        if managed:
            from matplotlib import pyplot

            figure = pyplot.figure(**options)
        else:
            figure = Figure(**options)
        axes = figure.subplots(rows, columns, **subplots)
        for panel in figure.axes:
            panel.tick_params(color=GREY, labelcolor=INK, labelsize=7, length=2.5)
    return figure, axes


def label(text: object, width: int | None = None) -> str:
    """Text that matplotlib shows exactly, wrapped at `width` characters."""
    shown = textwrap.fill(one_line(text), width) if width else one_line(text)
    # A legend drops a label that starts with an underscore, unless a zero-width space leads it.
    return "\u200b" * shown.startswith("_") + shown.replace("$", r"\$")


def to_svg(figure: Figure) -> str:
    """The figure as SVG whose text is text. The same figure always gives the same bytes."""
    stream = io.StringIO()
    with warnings.catch_warnings(), mpl.rc_context(STYLE):
        # The browser or Typst draws the text, and finds its own font for characters that DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        FigureCanvasSVG(figure).print_svg(stream, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return stream.getvalue()
