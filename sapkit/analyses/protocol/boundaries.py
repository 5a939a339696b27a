"""Which runs count: segments, inclusion, the causal diagram, and where every row went."""

import pandas as pd

from sapkit.analyses.experiment import effects
from sapkit.analyses.experiment.finding import rows_of
from sapkit.analyses.experiment.ordering import deciding
from sapkit.plan import Plan
from sapkit.plot.diagram import arrow, box, height_of, sheet, trim
from sapkit.present import show
from sapkit.present.blocks import Figure, Prose, Table, literal
from sapkit.present.style import BLUE, GREY, ORANGE, RED
from sapkit.words import terms
from sapkit.words.numbers import count, name, series, when

_FATES = {"included": "Analysed", "excluded": "Excluded", "described": "Kept for description"}
_MOST_REASONS = 5
_MOST_ARM_COLUMNS = 6


def segments(plan: Plan) -> Table | None:
    if not (boundaries := plan.boundaries):
        return None
    rows = [
        {
            "Segment": key,
            f"Values of {boundaries.column}": series(values),
            "Use": "analysed" if key == boundaries.pool else "kept for description",
        }
        for key, values in boundaries.segments.items()
    ]
    return Table(rows, "The segments.", "tbl-segments", literal(boundaries.description or ""))


def inclusion(plan: Plan) -> Prose | None:
    return show.sentences(*(literal(terms.conditions({column: values})) for column, values in plan.inclusion.items()))


def collider(plan: Plan) -> Figure | None:
    """Why a comparison among successes is not a comparison of like with like."""
    if not (spec := next((spec for spec in (*plan.decisive, *plan.findings) if spec.given), None)):
        return None
    assert spec.given
    cost, success = terms.endpoint(plan, spec.endpoint), terms.endpoint(plan, spec.given)
    drawing, axes = sheet()
    upper = max(height_of(1.6, "the collider", success), height_of(1.6, f"whether {cost} is observed", "Attrition"))
    arm = box(axes, 0, upper / 2 + 0.45, 1.2, "treatment or comparator", "Arm", colour=BLUE)
    difficulty = box(
        axes, 5.2, upper / 2 + 0.45, 1.3, "of the task and the seed; unmeasured", "Difficulty", dashed=True
    )
    observed = box(axes, 2.4, 0, 1.6, f"whether {cost} is observed", "Attrition", colour=RED, height=upper)
    outcome = box(axes, 2.4, upper + 0.28, 1.6, "the collider", success, colour=ORANGE, strong=True)
    spent = box(axes, 2.4, outcome.bottom[1] + 0.4, 1.6, "as it would be in every run", cost)
    for start, side in ((arm.right, "left"), (difficulty.left, "right")):
        for end in (outcome, spent):
            arrow(axes, start, getattr(end, side), dashed=side == "right")
    arrow(axes, outcome.top, observed.bottom)
    if spec.endpoint in plan.endpoints[spec.given].within:
        arrow(axes, spent.top, outcome.bottom, "budget")
    caption = (
        f"The arm and the run's difficulty both affect {name(success)}, which decides whether {name(cost)} is observed."
        " Keeping only the observed runs therefore ties the arm to the difficulty."
    )
    return Figure(trim(drawing, max(spent.bottom[1], difficulty.bottom[1])), caption, "fig-collider")


def _planned_steps(plan: Plan) -> list[tuple[str, str, list[str]]]:
    """Before there are results: each stage, what leaves before it, and the rules for that."""
    apart = [f"retired arm {key}" for key in plan.retired_arms]
    if plan.boundaries:
        apart += [f"segment {key}" for key in plan.boundaries.segments if key != plan.boundaries.pool]
    failing = [f"{column} is not {series(values, 'or')}" for column, values in plan.inclusion.items()]
    return [("Attempted", _FATES["described"], apart), ("Included", _FATES["excluded"], failing)]


def _counted_steps(tally: pd.DataFrame) -> list[tuple[str, str, list[str]]]:
    totals, steps = tally.sum(axis=1), []
    left = totals.sum()
    for kind, stage in (("described", "for the findings"), ("excluded", "analysed")):
        aside = totals[totals.index.get_level_values(0) == kind].sort_values(ascending=False, kind="stable")
        left -= aside.sum()
        reasons = [f"{why}: {size:,}" for (_, why), size in aside.items()]
        steps.append((f"{count(left, 'row')} {stage}", f"{_FATES[kind]}: {aside.sum():,}", reasons))
    return steps


def flow(plan: Plan, tally: pd.DataFrame, findings: pd.DataFrame) -> Figure | Prose | None:
    """Every row's way to its disposition, and on to the first findings' units.

    `tally` counts the rows, with the disposition and its reason as the index and a column for each arm.
    """
    if not plan.endpoints:
        return None
    steps = [step for step in (_planned_steps(plan) if tally.empty else _counted_steps(tally)) if step[2]]
    if not (steps or plan.findings):  # the figure would be one box
        rows = "Every row will be" if tally.empty else f"Every row, {tally.sum(axis=None):,} in all, is"
        return Prose(f"{rows} analysed.")
    drawing, axes = sheet()
    left = 0 if steps else 1.55
    read = "Rows read" if tally.empty else f"{count(tally.sum(axis=None), 'row')} of the plan's arms"
    last = box(axes, left + 0.5, 0, 2.4, title=read, colour=BLUE)
    for stage, aside, reasons in steps:
        more = len(reasons) - _MOST_REASONS
        text = "\n".join(reasons[:_MOST_REASONS]) + when(more > 0, f"\nand {more} more")
        side = box(axes, 3.4, last.bottom[1] - 0.02, 3.1, text, aside, colour=ORANGE if "Excluded" in aside else GREY)
        following = box(axes, 0.5, side.bottom[1] + 0.04, 2.4, title=stage, colour=BLUE)
        arrow(axes, last.bottom, following.top)
        arrow(axes, (last.bottom[0], side.left[1]), side.left)
        last = following
    if specs := plan.decisive or plan.findings:
        counted = {
            finding.spec.key: effects.units_counted(finding) for finding in rows_of(plan, deciding(findings).head(4))
        }
        lines = [
            f"{terms.finding_name(plan, s)}: {counted.get(s.key, f'one unit a {terms.unit_noun(s)}')}"
            for s in specs[:4]
        ]
        title = f"Units of the {when(len(specs) > 4, 'first ')}{specs[0].role} findings"
        units = box(axes, left, last.bottom[1] + 0.22, 3.4, "\n".join(lines), title, colour=BLUE, strong=True)
        arrow(axes, last.bottom, units.top)
        last = units
    caption = "How each row will get its disposition." if tally.empty else "The flow of every row to its disposition."
    return Figure(trim(drawing, last.bottom[1]), caption, "fig-flow")


def dispositions(plan: Plan, tally: pd.DataFrame) -> Table | None:
    """The same tally as a table. With many arms, each arm is a row."""
    if len(tally) < 2:
        return None
    shown = tally.rename(index=_FATES, level=0).rename(columns=lambda arm: terms.arm(plan, arm))
    shown = shown.rename_axis(index=["Disposition", "Reason"], columns="Arm")
    if len(tally.columns) > _MOST_ARM_COLUMNS:
        shown = shown.groupby(level=0, observed=True).sum().T
    note = (
        "A row that fails several rules is counted under the first. A voided row and its re-run are one attempted run."
    )
    return Table(shown, "Every row's disposition, by arm.", "tbl-dispositions", note, data=tally)
