"""Each endpoint's test, the map of the families, a correction stepped through, and the two thresholds drawn."""

import numpy as np
import pandas as pd
from matplotlib.patches import Polygon

from sapkit.analyses.experiment.finding import KEY
from sapkit.methods import method_of
from sapkit.plan import Plan
from sapkit.plot.axes import drawing, named_rows, panels
from sapkit.plot.diagram import box, height_of, sheet, trim
from sapkit.present import show
from sapkit.present.blocks import Figure, Markdown, Table, literal
from sapkit.present.style import BLUE, GREY, INK, LIGHT, ORANGE, RED, WIDTH, label
from sapkit.words import terms
from sapkit.words.numbers import capital, count, exact, name, names, number, p_value, points, when

_ROLE_COLOURS = {"confirmatory": BLUE, "exploratory": ORANGE, "descriptive": GREY}
_MOST_BOXES = 12
_MOST_STEPS = 10


def tests(plan: Plan) -> Table | None:
    rows = {}
    for spec in plan.findings:
        method = method_of(spec)
        within = terms.for_equivalence(plan, spec)
        cited = "; ".join(f"@{key}" for key in method.citations)
        rows[spec.endpoint, method.name, spec.equivalence] = {
            "Endpoint": terms.endpoint(plan, spec.endpoint),
            "Test": Markdown(f"{literal(terms.test_name(spec) + within)} [{cited}]"),
            "Why": terms.test_reason(plan, spec),
            "Estimate": terms.estimate_name(spec),
            "Effect size": method.effect_size(spec),
        }
    return Table(rows.values(), "Each endpoint's test, estimate and effect size.", "tbl-tests") if rows else None


def family_map(plan: Plan) -> Figure | None:
    """Each family as a frame round its findings."""
    if not plan.findings:
        return None
    (drawn, axes), y, shown = sheet(), 0.0, 0
    for first in {spec.family: spec for spec in plan.findings}.values():
        family, specs = plan.families[first.family], plan.family_of(first)
        rule = (
            f"Level {exact(first.alpha)}, "
            f"{'no correction' if first.correction == 'none' else terms.CORRECTIONS[first.correction]}"
        )
        head = f"{capital(first.role)}, {count(len(specs), 'finding')}" + when(first.role != "descriptive", f"\n{rule}")
        cells = [
            (
                terms.endpoint(plan, s.endpoint),
                terms.versus(plan, s) + when(plan.pockets, f"\n{terms.pocket(plan, s.pocket)}"),
            )
            for s in specs[: _MOST_BOXES + 1]
        ]
        if len(cells) > _MOST_BOXES:
            factors = [count(len(family.comparisons), "comparison"), count(len(family.endpoints), "endpoint")]
            cells = [(" × ".join(factors) + when(plan.pockets, f" × {count(len(family.pockets), 'pocket')}"), "")]
        across = min(
            len(cells), 3 if len(cells) in (3, 5, 6, 9) else 2 if max(len(text) for _, text in cells) > 50 else 4
        )
        width = (WIDTH - 1.85) / across - 0.07
        tall = max(height_of(width, text, title) for title, text in cells)
        inner = -(-len(cells) // across) * (tall + 0.07) + 0.07
        height = max(inner, height_of(1.8, head, first.family))
        if shown and y + height > 7.5:
            break
        colour = _ROLE_COLOURS[first.role]
        box(axes, 0, y, WIDTH, colour=colour, height=height)
        box(axes, 0, y, 1.78, head, first.family, colour=colour, height=height, strong=True)
        for index, (title, text) in enumerate(cells):
            top = y + (height - inner) / 2 + 0.07 + index // across * (tall + 0.07)
            box(axes, 1.85 + index % across * (width + 0.07), top, width, text, title, colour=colour, height=tall)
        y, shown = y + height + 0.12, shown + 1
    part = f"The first {shown} of {len(plan.families)} families" if shown < len(plan.families) else "The families"
    return Figure(trim(drawn, y - 0.12), f"{part}. Findings in one frame are corrected together.", "fig-families")


def holm_steps(plan: Plan, steps: pd.DataFrame) -> Table | None:
    """The first steps of one family, from a frame with each finding's `p`, `must_reach` and `p_adjusted`."""
    if len(steps) < 2:
        return None
    alpha = steps["alpha"].iloc[0]
    rows = [
        {
            "Finding": terms.finding_name(plan, plan.finding_by_key[tuple(row[key] for key in KEY)]),
            "Repeated p" if plan.looks and row["role"] == "confirmatory" else "p": p_value(row["p"], alpha),
            "Must reach": number(row["must_reach"]),
            "Adjusted p": p_value(row["p_adjusted"], alpha),
        }
        for row in steps.head(_MOST_STEPS).to_dict("records")
    ]
    which = f"The first {len(rows)} of Holm's {len(steps):,} steps" if len(rows) < len(steps) else "Holm's steps"
    return Table(rows, f"{which} on the family {name(steps['family'].iloc[0])}.", "tbl-holm", data=steps)


def margin(plan: Plan) -> Figure | None:
    """Three results that the margin treats differently, drawn to the plan's scale."""
    if not (spec := next((spec for spec in plan.confirmatory if spec.margin is not None and spec.binary), None)):
        return None
    size, shift = -100 * (spec.margin or 0), 0.0 if spec.reads == "bound" else -0.7
    gate = plan.rules.success == "non_inferior"
    cases = pd.DataFrame(
        [
            ("Non-inferior", 0.2 + shift, 0.8, BLUE),
            (f"{'Inconclusive' if gate else 'Vetoed'}: harm is not ruled out", -0.5 + shift, 1.3, ORANGE),
            ("Against: beyond the margin", -1.9, 0.7, RED)
            if gate
            else ("Against: harm is significant", -1.6, 0.8, RED),
        ],
        columns=["reading", "centre", "half", "colour"],
    )
    axes = _draw_margin(cases, size, f"Gain in {terms.endpoint(plan, spec.endpoint)} (points)")
    what = "the interval's lower limit" if spec.reads == "bound" else "the estimate"
    caption = (
        f"The margin on {name(terms.endpoint(plan, spec.endpoint))}, with three made-up "
        f"results. To pass, {what} must stay out of the shade."
    )
    return show.figure(axes, caption, "fig-margin")


@drawing
def _draw_margin(cases: pd.DataFrame, size: float, title: str) -> object:
    (axes,) = panels(None, 1.45)
    axes.axvspan(-2.8 * size, -size, color=LIGHT, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.axvline(-size, color=RED, linestyle="--", linewidth=1)
    for y, case in enumerate(cases.itertuples()):
        axes.plot(size * np.array([case.centre - case.half, case.centre + case.half]), [y, y], color=case.colour)
        axes.plot(size * case.centre, y, "o", color=case.colour)
    named_rows(axes, cases["reading"].tolist())
    axes.set_xticks([-size, 0, size], [f"margin, {exact(-size)}", "0", f"+{exact(size)}"])
    axes.set(xlim=(-2.8 * size, 1.5 * size), xlabel=label(title, 70))
    return axes


def attrition(plan: Plan, observed: pd.DataFrame) -> Figure | None:
    """The band of shares within which a continuous finding is tested, with each row of `observed` as a dot."""
    if not (endpoints := [terms.endpoint(plan, spec.endpoint) for spec in plan.findings if not spec.binary]):
        return None
    limit = 100 * plan.rules.attrition
    corners = pd.DataFrame([(0, 0), (limit, 0), (100, 100 - limit), (100, 100), (100 - limit, 100), (0, limit)])
    axes = _draw_band(corners, 100 * observed[["observed_comparator", "observed_treatment"]], labelled=limit < 60)
    caption = (
        f"The attrition rule. A finding on {names(endpoints, most=4)} is tested only if "
        f"the shares are within {points(plan.rules.attrition)}."
    )
    return show.figure(axes, caption + when(len(observed), " Each dot is a finding of this study."), "fig-attrition")


@drawing
def _draw_band(corners: pd.DataFrame, dots: pd.DataFrame, *, labelled: bool) -> object:
    (axes,) = panels(None, 2.0)
    axes.add_patch(Polygon(corners.to_numpy(), facecolor=BLUE, alpha=0.15, linewidth=0))
    axes.text(22, 22, "tested", ha="center", va="center", color=BLUE, fontweight="bold")
    for x, y in ((14, 88), (86, 12)) if labelled else ():
        axes.text(x, y, "descriptive", ha="center", va="center", color=GREY)
    axes.plot(*dots.to_numpy(float).T, "o", color=INK, markersize=3.5, clip_on=False)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Comparator's runs with a value (%)", ylabel="Treatment's (%)")
    return axes
