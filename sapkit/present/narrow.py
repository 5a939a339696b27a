"""Lay a figure out again at the width of a paper's column, which also suits a phone.

Shrinking a figure would halve its text. Here the text keeps its size: panels are stacked, legends go on top and titles
wrap. The result is then measured, and given up if any text collides or is cut off.
"""

import warnings
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from sapkit.present.style import INK, to_svg

COLUMN = 3.3
"""The width of a column in a two-column paper, in inches."""

_SMALLEST_TEXT = 6.0  # points
_NARROWEST_PANEL = 0.9  # inches
_MOST_STACKED = 4  # more panels than this stand two abreast
_TALLEST = 9.0  # inches
_TOUCHING = 1.5  # points by which two texts' boxes may overlap, since a box is larger than its letters


def narrow_svg(figure: Figure) -> str | None:
    """The figure as SVG at `COLUMN` width, or None if it would not be legible there. The figure is left as it is.

    A diagram, whose parts have fixed places, always gives None.

    >>> from sapkit.present.style import canvas
    >>> 'width="237.6pt"' in narrow_svg(canvas(2, columns=2)[0])
    True
    """
    if not (figure.axes and all(axes.axison and axes.get_subplotspec() for axes in figure.axes)):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a layout that collapses, which is measured below
        for tight in (False, True):
            try:
                narrow = _rearranged(figure, tight)
            except (TypeError, NotImplementedError):  # an author's figure may hold something that cannot be copied
                return None
            svg = to_svg(narrow)
            if _is_legible(narrow):
                return svg
    return None


def _rearranged(figure: Figure, tight: bool) -> Figure:
    """A narrow copy. A `tight` one has smaller text and fewer ticks."""
    narrow = _copied(figure)
    FigureCanvasSVG(narrow)
    narrow.set_dpi(72)
    narrow.set_layout_engine(ConstrainedLayoutEngine())
    narrow.set_figwidth(COLUMN)
    _stack_panels(narrow)
    for axes in narrow.axes:
        locator = axes.xaxis.get_major_locator()
        if isinstance(locator, MaxNLocator):
            locator.set_params(nbins=3 if tight else 5)
        for title in _titles(axes):
            title.set_wrap(True)
        if tight:
            for text in (*axes.texts, *_titles(axes), axes.yaxis.label):
                text.set_fontsize(min(float(text.get_fontsize()), _SMALLEST_TEXT + 0.5 * (text not in axes.texts)))
            for axis in (axes.xaxis, axes.yaxis):
                sizes = [float(text.get_fontsize()) for text in axis.get_ticklabels()]
                axis.set_tick_params(labelsize=min([*sizes, _SMALLEST_TEXT]))
    for text in narrow.texts:
        text.set_wrap(True)
    _raise_legends(narrow)
    return narrow


def _copied(figure: Figure) -> Figure:
    """A bar's label finds its place by a function, which in a copy would still look at the original's bar."""
    # The copy shares the axes' categories, whose counter Python 3.14 cannot copy.
    units = [axis.units for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.units is not None]
    copy = deepcopy(figure, {id(each): each for each in units})
    for axes, copied in zip(figure.axes, copy.axes, strict=True):
        for text in copied.texts:
            if isinstance(text, Annotation) and callable(locate := text.xycoords):
                bar = locate(RendererAgg(1, 1, figure.dpi))
                if not isinstance(bar, Bbox):
                    raise NotImplementedError
                text.xy = tuple(axes.transData.inverted().transform(bar.p0 + bar.size * np.array(text.xy)))
                text.xycoords = "data"
    return copy


def _titles(axes: Axes) -> list[Text]:
    """The x axis's label, and the panel's titles at the left, centre and right."""
    titles = [child for child in axes.get_children() if isinstance(child, Text) and child not in axes.texts]
    return [axes.xaxis.label, *titles]


def _stack_panels(figure: Figure) -> None:
    """Put panels that stand side by side one above another, each with the labels that it shared with a neighbour."""
    places = [place for axes in figure.axes if (place := axes.get_subplotspec())]
    cells = sorted({(place.rowspan.start, place.colspan.start) for place in places})  # twinned axes share one
    rows = {row for row, _ in cells}
    if len(cells) == len(rows):
        return
    across = 1 if len(cells) <= _MOST_STACKED else 2
    ratios = np.asarray(places[0].get_gridspec().get_height_ratios())[[row for row, _ in cells[::across]]]
    grid = figure.add_gridspec(len(ratios), across, height_ratios=ratios)
    for axes, place in zip(figure.axes, places, strict=True):
        index = cells.index((place.rowspan.start, place.colspan.start))
        axes.set_subplotspec(grid[index])
        if index % across == 0 and axes.yaxis.get_ticks_position() != "right":
            axes.tick_params(labelleft=True)
            axes.yaxis.label.set_visible(True)
        axes.tick_params(labelbottom=True)
    figure.set_figheight(0.9 * figure.get_figheight() * len(ratios) / len(rows))


def _raise_legends(figure: Figure) -> None:
    """Move a figure's only legend above its panels, in as many columns as fit."""
    legends = figure.findobj(Legend)
    if len(set(legends)) != 1:
        return
    old = legends[0]
    handles: list[Any] = old.legend_handles
    names = [text.get_text() for text in old.get_texts()]
    old.set_visible(False)  # in a deep copy, `remove` would look in the original figure
    figure.legends.clear()
    options: dict[str, Any] = {"title": old.get_title().get_text(), "prop": old.prop, "title_fontproperties": old.prop}
    options |= {"frameon": False, "labelcolor": INK, "columnspacing": 1, "handletextpad": 0.4, "labelspacing": 0.3}
    for columns in range(min(len(names), 4), 0, -1):
        legend = figure.legend(handles, names, loc="outside upper center", ncols=columns, **options)
        size = legend.get_window_extent()
        if size.width < figure.bbox.width - 8 or columns == 1:
            figure.set_figheight(figure.get_figheight() + size.height / figure.dpi)
            return
        legend.remove()


def _is_legible(figure: Figure) -> bool:
    """Whether, as last drawn, every panel has room, and every text is on the figure and clear of the others."""
    if figure.get_figheight() > _TALLEST or any(axes.bbox.width < _NARROWEST_PANEL * 72 for axes in figure.axes):
        return False
    if not all(map(_ticks_are_apart, figure.axes)):
        return False
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts += [*axes.texts, *_titles(axes), axes.yaxis.label, *_tick_labels(axes.xaxis), *_tick_labels(axes.yaxis)]
    shown = [text for text in texts if text.get_visible() and text.get_text()]
    boxes = {text: text.get_window_extent().padded(-_TOUCHING / 2) for text in shown}
    inside = all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for box in boxes.values())
    square = [
        box for text, box in boxes.items() if text.get_rotation() % 90 == 0
    ]  # a slanted text fills little of its box
    return inside and not any(box.count_overlaps(square[index + 1 :]) for index, box in enumerate(square))


def _ticks_are_apart(axes: Axes) -> bool:
    """Two numbers that touch would read as one. Slanted labels need a line's height between their ticks."""
    labels = sorted(_tick_labels(axes.xaxis), key=lambda text: text.get_window_extent().x0)
    if any(text.get_rotation() % 90 for text in labels):
        return axes.bbox.width / len(labels) >= 1.5 * float(labels[0].get_fontsize())
    return all(second.get_window_extent().x0 - first.get_window_extent().x1 >= 2 for first, second in pairwise(labels))


def _tick_labels(axis: Axis) -> list[Text]:
    """Those that are drawn: an axis also has labels beyond its ends."""
    low, high = sorted(axis.get_view_interval())
    shown = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
    return [text for tick in shown for text in (tick.label1, tick.label2) if text.get_visible() and text.get_text()]
