"""The Corrections chapter: each endpoint's test, the map of the families, and the two thresholds drawn."""

import numpy as np
from matplotlib.patches import Polygon

from sapkit.present import terms
from sapkit.present.blocks import Figure, Prose, Table, literal
from sapkit.present.diagram import box, height_of, sheet, trim
from sapkit.present.effects import effect_size_name, equivalence_margin
from sapkit.present.style import BLUE, GREY, INK, LIGHT, ORANGE, RED, WIDTH, canvas, label
from sapkit.present.topics import needs
from sapkit.present.wording import capital, count, exact, name, points, series, when
from sapkit.study import Study

_ROLE_COLOURS = {"confirmatory": BLUE, "exploratory": ORANGE, "descriptive": GREY}
_MOST_BOXES = 12


@needs("experiment")
def tests(study: Study) -> Table:
    plan, rows = study.plan, {}
    for spec in plan.findings:
        test = terms.test_name(study, spec) + (
            f", for equivalence within {equivalence_margin(plan, spec)}" if spec.equivalence else ""
        )
        row = {
            "Endpoint": spec.endpoint,
            "Test": test,
            "Why": terms.test_reason(plan, spec),
            "Estimate": terms.summary_of(spec),
        }
        rows[tuple(row.values())] = row | {"Effect size": effect_size_name(spec)}
    return Table(rows.values(), "Each endpoint's test, estimate and effect size.", "tbl-tests")


@needs("experiment")
def family_map(study: Study) -> Figure:
    """Each family as a frame round its findings."""
    plan, (drawing, axes), y = study.plan, sheet(), 0.0
    shown = 0
    for key, family in plan.families.items():
        specs = [spec for spec in plan.findings if spec.family == key]
        rule = f"level {exact(specs[0].alpha)}, " + (
            "no correction" if specs[0].correction == "none" else terms.CORRECTIONS[specs[0].correction]
        )
        head = f"{capital(family.role)}, {count(len(specs), 'finding')}" + when(
            family.role != "descriptive", f"\n{capital(rule)}"
        )
        cells = [
            (s.endpoint, f"{s.treatment} vs {s.comparator}" + when(plan.pockets, f"\npocket {s.pocket}")) for s in specs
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
        height = max(inner, height_of(1.8, head, key))
        if shown and y + height > 7.5:
            break
        colour = _ROLE_COLOURS[family.role]
        box(axes, 0, y, WIDTH, colour=colour, height=height)
        box(axes, 0, y, 1.78, head, key, colour=colour, height=height, strong=True)
        for index, (title, text) in enumerate(cells):
            top = y + (height - inner) / 2 + 0.07 + index // across * (tall + 0.07)
            box(axes, 1.85 + index % across * (width + 0.07), top, width, text, title, colour=colour, height=tall)
        y, shown = y + height + 0.12, shown + 1
    part = f"The first {shown} of {len(plan.families)} families" if shown < len(plan.families) else "The families"
    return Figure(trim(drawing, y - 0.12), f"{part}. Findings in one frame are corrected together.", "fig-families")


def margin(study: Study) -> Figure | None:
    """Three results that the margin treats differently, drawn to the plan's scale."""
    if not (veto := study.plan.rules.non_inferiority):
        return None
    size = -100 * veto.margin
    shift = 0.0 if veto.reads == "bound" else -0.7
    cases = [
        ("Non-inferior", 0.2 + shift, 0.8, BLUE),
        ("Vetoed: harm is not ruled out", -0.5 + shift, 1.3, ORANGE),
        ("Against: harm is significant", -1.6, 0.8, RED),
    ]
    figure, axes = canvas(1.45)
    axes.axvspan(-2.8 * size, -size, color=LIGHT, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.axvline(-size, color=RED, linestyle="--", linewidth=1)
    for y, (_, centre, half, colour) in enumerate(cases):
        axes.plot(size * np.array([centre - half, centre + half]), [y, y], color=colour)
        axes.plot(size * centre, y, "o", color=colour)
    axes.set_yticks(range(len(cases)), [text for text, *_ in cases])
    axes.set_xticks([-size, 0, size], [f"margin, {exact(-size)}", "0", f"+{exact(size)}"])
    axes.set(xlim=(-2.8 * size, 1.5 * size), ylim=(2.6, -0.6), xlabel=label(f"Gain in {veto.endpoint} (points)", 70))
    axes.tick_params(axis="y", length=0)
    what = "the interval's lower limit" if veto.reads == "bound" else "the estimate"
    caption = (
        f"The margin on {name(veto.endpoint)}, with three made-up results. To pass, {what} must stay out of the shade."
    )
    return Figure(figure, caption, "fig-margin")


def margin_reading(study: Study) -> Prose | None:
    if not (veto := study.plan.rules.non_inferiority):
        return None
    what = "lower confidence bound" if veto.reads == "bound" else "estimate, whatever its uncertainty,"
    return Prose(
        f"Here the margin is {points(veto.margin)} on {name(veto.endpoint)}. The treatment passes if the {what} for its"
        f" gain is above that, or if it is significantly better. {literal(veto.description or '')}"
    )


@needs("continuous")
def attrition(study: Study) -> Figure:
    """The band of observed shares within which a continuous finding is tested."""
    plan = study.plan
    limit = 100 * plan.rules.attrition
    figure, axes = canvas(2.0)
    corners = [(0, 0), (limit, 0), (100, 100 - limit), (100, 100), (100 - limit, 100), (0, limit)]
    axes.add_patch(Polygon(corners, facecolor=BLUE, alpha=0.15, linewidth=0))
    axes.text(22, 22, "tested", ha="center", va="center", color=BLUE, fontweight="bold")
    if limit < 60:
        for x, y in ((14, 88), (86, 12)):
            axes.text(x, y, "descriptive", ha="center", va="center", color=GREY)
    found = [own for own in study.analysis.findings if not own.spec.binary] if study.analysis else []
    shares = np.array([[own.observed_comparator, own.observed_treatment] for own in found]).reshape(-1, 2)
    axes.plot(*(100 * shares.T), "o", color=INK, markersize=3.5, clip_on=False)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Comparator's cells with a value (%)", ylabel="Treatment's (%)")
    endpoints = series(map(name, dict.fromkeys(spec.endpoint for spec in plan.findings if not spec.binary)), most=4)
    caption = (
        f"The attrition rule. A finding on {endpoints} is tested only if the shares are within"
        f" {points(plan.rules.attrition)}."
    )
    return Figure(figure, caption + when(found, " Each dot is a finding of this study."), "fig-attrition")
