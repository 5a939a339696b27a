"""The Boundaries chapter: segments, inclusion, the causal diagram, and where every row went."""

from sapkit.present import terms
from sapkit.present.blocks import Figure, Prose, Table, bullets, literal
from sapkit.present.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.style import BLUE, GREY, ORANGE, RED
from sapkit.present.topics import needs
from sapkit.present.wording import capital, count, name, series, when
from sapkit.study import Study

_FATES = {"included": "analysed", "excluded": "excluded", "described": "kept for description"}
_MOST_REASONS = 5
_MOST_ARM_COLUMNS = 6


def segments(study: Study) -> Table | None:
    if not (boundaries := study.plan.boundaries):
        return None
    rows = [
        {
            "Segment": key,
            f"Values of {boundaries.column}": series(values),
            "Use": "pooled and analysed" if key == boundaries.pool else "kept for description",
        }
        for key, values in boundaries.segments.items()
    ]
    return Table(rows, "The segments.", "tbl-segments", literal(boundaries.description or ""))


@needs("inclusion")
def inclusion(study: Study) -> Prose:
    return Prose(bullets(literal(terms.conditions({key: own})) for key, own in study.plan.inclusion.items()))


def collider(study: Study) -> Figure | None:
    """Why a comparison among successes is not a comparison of like with like."""
    plan = study.plan
    cost = next(
        (spec.endpoint for spec in (*plan.decisive, *plan.findings) if plan.endpoints[spec.endpoint].given), None
    )
    if cost is None:
        return None
    success = str(plan.endpoints[cost].given)
    drawing, axes = sheet()
    upper = max(height_of(1.6, "the collider", success), height_of(1.6, f"whether {cost} is observed", "Attrition"))
    lower = height_of(1.6, "as it would be in every run", cost)
    arm = box(axes, 0, upper / 2 + 0.45, 1.2, "treatment or comparator", "Arm", colour=BLUE)
    difficulty = box(
        axes, 5.2, upper / 2 + 0.45, 1.3, "of the task and the seed; unmeasured", "Difficulty", dashed=True
    )
    observed = box(axes, 2.4, 0, 1.6, f"whether {cost} is observed", "Attrition", colour=RED, height=upper)
    outcome = box(axes, 2.4, upper + 0.28, 1.6, "the collider", success, colour=ORANGE, strong=True)
    spent = box(axes, 2.4, outcome.bottom[1] + 0.4, 1.6, "as it would be in every run", cost, height=lower)
    for start, side in ((arm.right, "left"), (difficulty.left, "right")):
        for end in (outcome, spent):
            arrow(axes, start, getattr(end, side), dashed=side == "right")
    arrow(axes, outcome.top, observed.bottom)
    budgeted = cost in plan.endpoints[success].within
    if budgeted:
        arrow(axes, spent.top, outcome.bottom, "budget")
    caption = (
        f"The arm and the run's difficulty both affect {name(success)}, which decides whether {name(cost)} is observed."
        " Keeping only the observed runs therefore ties the arm to the difficulty."
    )
    return Figure(trim(drawing, max(spent.bottom[1], difficulty.bottom[1])), caption, "fig-collider")


def _planned_steps(study: Study) -> list[tuple[str, str, list[str]]]:
    """Before there are results: each stage, and the rules that lead to it."""
    plan = study.plan
    apart = [f"retired arm {arm}" for arm, own in plan.arms.items() if own.retired]
    if plan.boundaries:
        apart += [f"segment {own}" for own in plan.boundaries.segments if own != plan.boundaries.pool]
    failing = [f"{column} is not {series(values, 'or')}" for column, values in plan.inclusion.items()]
    return [("Attempted", "Kept for description", apart), ("Included", "Excluded", failing)]


def _counted_steps(study: Study) -> list[tuple[str, str, list[str]]]:
    assert study.cells is not None
    totals, left, steps = study.cells.tally().sum(axis=1), len(study.cells.frame), []
    for stage, aside, rules in (
        ("in the pooled runs", "Set apart", ("retired", "segment")),
        ("included", "Excluded", ("inclusion",)),
        ("in a finding", "Kept for description", ("unused",)),
    ):
        own = {fate.reason: size for fate, size in totals.items() if fate.step in rules}
        left -= sum(own.values())
        reasons = [f"{reason}: {size:,}" for reason, size in sorted(own.items(), key=lambda item: -item[1])]
        steps.append((f"{count(left, 'row')} {stage}", f"{aside}: {sum(own.values()):,}", reasons))
    return steps


@needs("endpoints")
def flow(study: Study) -> Figure:
    """Every row's way to its disposition, and on to the first findings' units."""
    plan, cells = study.plan, study.cells
    drawing, axes = sheet()
    steps = [step for step in (_counted_steps(study) if cells else _planned_steps(study)) if step[2]]
    left = 0 if steps else 1.55
    last = box(
        axes, left + 0.5, 0, 2.4, title=f"{count(len(cells.frame), 'row')} read" if cells else "Rows read", colour=BLUE
    )
    for stage, aside, reasons in steps:
        more = len(reasons) - _MOST_REASONS
        text = "\n".join(reasons[:_MOST_REASONS]) + when(more > 0, f"\nand {more} more")
        side = box(axes, 3.4, last.bottom[1] - 0.02, 3.1, text, aside, colour=ORANGE if "Excluded" in aside else GREY)
        following = box(axes, 0.5, side.bottom[1] + 0.04, 2.4, title=stage, colour=BLUE)
        arrow(axes, last.bottom, following.top)
        arrow(axes, (last.bottom[0], side.left[1]), side.left)
        last = following
    specs = (plan.decisive or plan.findings)[:4]
    if study.analysis:
        lines = [
            f"{terms.finding_name(plan, s)}: {terms.unit_count(study, s, study.analysis.finding(s).units)}"
            for s in specs
        ]
    else:
        lines = [f"{terms.finding_name(plan, s)}: one unit a {terms.unit_noun(study, s)}" for s in specs]
    if cells and not lines:
        lines, specs = [f"{count(len(cells.arms.categories), 'arm')}, each on its own"], ()
    if lines:
        first = when(len(plan.decisive or plan.findings) > len(specs), "first ")
        title = f"Units of the {first}{specs[0].role} findings" if specs else "Described"
        units = box(axes, left, last.bottom[1] + 0.22, 3.4, "\n".join(lines), title, colour=BLUE, strong=True)
        arrow(axes, last.bottom, units.top)
        last = units
    caption = "The flow of every row to its disposition." if cells else "How each row will get its disposition."
    return Figure(trim(drawing, last.bottom[1]), caption, "fig-flow")


def dispositions(study: Study) -> Table | None:
    """Rows by disposition and arm. With many arms, each arm is a row."""
    if not study.cells or len(tally := study.cells.tally()) < 2:
        return None
    caption = "Every row's disposition, by arm."
    if len(tally.columns) > _MOST_ARM_COLUMNS:
        kinds = tally.groupby([capital(_FATES[fate.kind]) for fate in tally.index]).sum()
        return Table([{"Arm": arm, **kinds[arm]} for arm in kinds], caption, "tbl-dispositions")
    rows = [
        {"Disposition": _FATES[fate.kind], "Reason": fate.reason * (fate.kind != "included")}
        | {f"{arm} ": size for arm, size in sizes.items()}
        for fate, sizes in tally.iterrows()
    ]
    note = (
        "A row that fails several rules is counted under the first. A voided row and its re-run are one attempted cell."
    )
    return Table(rows, caption, "tbl-dispositions", note)


def reader_notes(study: Study) -> Prose | None:
    """What was set aside or assumed in reading the files."""
    if not (study.table and study.table.notes):
        return None
    return Prose("In reading the files:", bullets(map(literal, study.table.notes)))
