"""Figures at the width of a paper's column."""

import re
from xml.etree import ElementTree

from sapkit.present.narrow import narrow_svg
from sapkit.present.style import canvas, to_svg


def texts(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


def test_panels_are_stacked_with_their_text_at_a_legible_size_and_the_figure_is_left_alone():
    figure, panels = canvas(2, columns=3, sharey=True)
    for index, axes in enumerate(panels):
        axes.barh(["first task", "second task"], [-20000, 30000], label="the treatment")
        axes.set_xlabel(f"endpoint {index}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right")
    to_svg(figure)
    places = [axes.get_position().bounds for axes in panels]
    svg = narrow_svg(figure)
    assert ElementTree.fromstring(svg).get("width") == f"{3.3 * 72:g}pt"
    assert {"endpoint 0", "endpoint 2", "the treatment"} <= texts(svg)
    assert (svg.count("first task"), svg.count("the treatment")) == (3, 1)
    assert min(map(float, re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg))) >= 6
    assert [axes.get_position().bounds for axes in panels] == places
    assert (figure.get_figwidth(), figure.legends[0].get_visible()) == (6.5, True)


def test_a_figure_whose_text_would_collide_or_be_cut_off_has_no_narrow_form():
    crowded, axes = canvas(2)
    axes.set_xticks(range(8), [f"column {index}" for index in range(8)])
    squeezed, axes = canvas(2)
    axes.barh(["a name that is far too long to leave any room for its bar, at any size"], [1])
    diagram, axes = canvas(2)
    axes.set_axis_off()
    assert [narrow_svg(figure) for figure in (crowded, squeezed, diagram)] == [None] * 3


def test_a_bars_label_stays_on_its_bar():
    figure, axes = canvas(1)
    axes.bar_label(axes.barh([0], [10], left=10), ["middle"], label_type="center")
    axes.set(xlim=(0, 100), xticks=[15], yticks=[])
    to_svg(figure)
    places = {text.text: text.get("x") for text in ElementTree.fromstring(narrow_svg(figure)).iterfind(".//{*}text")}
    assert round(float(places["middle"]), 2) == round(float(places["15"]), 2)
