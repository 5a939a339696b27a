"""What each finding estimates, in the terms of ICH E9(R1)."""

import pandas as pd

from sapkit.plan import FindingSpec, Plan
from sapkit.plot.diagram import arrow, box, heading, height_of, sheet, trim
from sapkit.present import show
from sapkit.present.blocks import Blocks, Figure, Table
from sapkit.present.style import BLUE, GREEN, ORANGE
from sapkit.words import terms
from sapkit.words.numbers import capital, name, names, series, when

_COLUMNS = 2
_MOST_COMPARISONS = 12


def to_estimands(plan: Plan) -> pd.DataFrame:
    """The five attributes, in words, with a row for each endpoint of the deciding findings."""
    groups: dict[str, list[FindingSpec]] = {}
    for spec in plan.decisive or plan.findings:
        groups.setdefault(spec.endpoint, []).append(spec)
    rows = [
        (
            terms.endpoint(plan, key),
            capital("; ".join({terms.population(plan, spec.pocket): None for spec in specs})) + ".",
            series({terms.contrast(plan, spec): None for spec in specs}, most=4) + ".",
            f"{terms.definition(plan, key)}; {plan.endpoints[key].better} is better.",
            " ".join(_events(plan, specs[0])),
            _summary(specs[0]),
        )
        for key, specs in groups.items()
    ]
    columns = ["endpoint", "population", "contrast", "outcome", "intercurrent events", "summary"]
    return pd.DataFrame(rows, columns=columns).set_index("endpoint")


def _events(plan: Plan, spec: FindingSpec) -> list[str]:
    """What can happen to a run that changes its value or removes it, and how each is handled."""
    events = []
    if plan.endpoints[spec.endpoint].within:
        events.append("A run that overspends its budget is a failure (composite strategy).")
    if spec.given:
        events.append(f"Only {terms.runs_where(plan, spec.given)} have a value, so the finding is conditional on that.")
    lost = "A lost run is left out of the estimate" + when(not spec.binary, ", within the limit of the attrition rule")
    worst = "the bad outcome" if spec.binary else "the worst"
    return [*events, lost + when(plan.rules.guards, f"; a gain must survive counting it as {worst}") + "."]


def _summary(spec: FindingSpec) -> str:
    within = f", with each arm reduced to its {'rate' if spec.binary else spec.reduce} within a task"
    return (
        f"The {terms.estimate_name(spec)} over {terms.row_noun(spec)}"
        f"s{when(spec.unit != 'pair' and spec.test != 'iqm', within)}."
    )


def tables(estimands: pd.DataFrame) -> Blocks:
    """The frame from `to_estimands`, on its side, two endpoints to a table."""
    parts = {start: estimands.iloc[start : start + _COLUMNS] for start in range(0, len(estimands), _COLUMNS)}
    return Blocks(
        *(
            Table(
                part.rename(columns=capital).T.rename_axis(index="Attribute"),
                f"The estimands for {names(part.index)}.",
                f"tbl-estimands-{start + 1}",
                data=part,
            )
            for start, part in parts.items()
        )
    )


def diagram(plan: Plan) -> Figure | None:
    """From the population, through the two arms of the first comparison, to each endpoint's summary."""
    if not plan.findings:
        return None
    first = (plan.decisive or plan.findings)[0]
    specs = [s for s in plan.family_of(first) if (s.comparison, s.pocket) == (first.comparison, first.pocket)][:4]
    outcomes = [(terms.definition(plan, spec.endpoint), terms.endpoint(plan, spec.endpoint)) for spec in specs]
    summaries = [f"{capital(terms.estimate_name(spec))}, {terms.contrast(plan, spec)}" for spec in specs]
    who = capital(terms.population(plan, first.pocket))
    row = max(*(height_of(1.85, *outcome) for outcome in outcomes), *(height_of(1.3, text) for text in summaries))
    treatment, comparator = terms.arm(plan, first.treatment), terms.arm(plan, first.comparator)
    high = max(height_of(1.15, text, "Comparator") for text in (treatment, comparator))
    stack = len(specs) * (row + 0.12) - 0.12
    tall, top = max(stack, 2 * high + 0.12, height_of(1.2, who)), 0.2
    drawing, axes = sheet()
    for x, title in ((0.6, "Population"), (2.1, "Contrast"), (4.0, "Outcome"), (5.85, "Summary")):
        heading(axes, x, 0.1, title)
    source = box(axes, 0, top + (tall - height_of(1.2, who)) / 2, 1.2, who)
    arms = [
        box(axes, 1.52, top + tall / 2 - high - 0.06, 1.15, treatment, "Treatment", colour=BLUE, height=high),
        box(axes, 1.52, top + tall / 2 + 0.06, 1.15, comparator, "Comparator", colour=ORANGE, height=high),
    ]
    for arm in arms:
        arrow(axes, source.right, arm.left)
    for index, (texts, summary) in enumerate(zip(outcomes, summaries, strict=True)):
        y = top + (tall - stack) / 2 + index * (row + 0.12)
        outcome = box(axes, 3.08, y, 1.85, *texts, height=row)
        arrow(axes, outcome.right, box(axes, 5.2, y, 1.3, summary, colour=GREEN, height=row).left)
        for arm in arms:
            arrow(axes, arm.right, outcome.left)
    return Figure(trim(drawing, top + tall), f"What the comparison {name(first.comparison)} estimates.", "fig-estimand")


def _filled_columns(rows: list[dict[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows).loc[:, lambda frame: (frame != "").any()]


def comparisons(plan: Plan, registered: pd.DataFrame) -> Table | None:
    """`registered` has a row for each comparison, with its `treatment`, `comparator`, `paired` and `roles`."""
    generated = (registered.index == registered["treatment"] + "_vs_" + registered["comparator"]).all()
    rows = [
        {
            "comparison": when(not generated, row.Index),
            "treatment": terms.arm(plan, row.treatment),
            "comparator": terms.arm(plan, row.comparator),
            "design": terms.pairing(plan, row.Index),
            "role": series(row.roles),
            "asks about": plan.comparisons[row.Index].description or "",
        }
        for row in registered.head(_MOST_COMPARISONS).itertuples()
    ]
    which = f"The first {len(rows)} of the {len(registered):,}" if len(rows) < len(registered) else "The"
    return show.table(_filled_columns(rows), f"{which} comparisons.", "tbl-comparisons")


def arms(plan: Plan) -> Table | None:
    rows = [
        {
            "arm": key,
            "called": arm.label or "",
            "description": arm.description or "",
            "state": when(arm.retired, "retired"),
        }
        for key, arm in plan.arms.items()
        if arm.label or arm.description or arm.retired
    ]
    note = when(
        any(row["state"] for row in rows), "A retired arm's runs are kept for description, and enter no comparison."
    )
    return show.table(_filled_columns(rows), "The arms.", "tbl-arm-descriptions", note)


def pockets(plan: Plan) -> Table | None:
    rows = []
    for key in dict.fromkeys([*plan.pockets, *(spec.pocket for spec in plan.findings)]) if plan.pockets else ():
        pocket = plan.pocket(key)
        members = "every task" if key == "all" else terms.conditions(pocket.where) or series(pocket.task_ids, most=20)
        rows.append({"pocket": key, "members": members, "size": terms.size(plan, key), "why": pocket.description or ""})
    return show.table(_filled_columns(rows), "The pockets, with the size planned for each arm.", "tbl-pockets")
