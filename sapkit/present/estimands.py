"""What each finding estimates, in the terms of ICH E9(R1)."""

from sapkit.plan import FindingSpec
from sapkit.present import terms
from sapkit.present.blocks import Blocks, Figure, Table
from sapkit.present.diagram import arrow, box, height_of, sheet, trim
from sapkit.present.style import BLUE, GREEN, ORANGE
from sapkit.present.topics import needs
from sapkit.present.wording import capital, name, series, when
from sapkit.study import Study

_COLUMNS = 2


def _events(study: Study, spec: FindingSpec) -> list[str]:
    """What can happen to a run that changes its value or removes it, and how each is handled."""
    plan, endpoint = study.plan, study.plan.endpoints[spec.endpoint]
    events = []
    if endpoint.within:
        events.append("A run that overspends its budget is a failure (composite strategy).")
    if endpoint.given:
        events.append(f"A run without {endpoint.given} has no value, so the finding is conditional on it.")
    lost = "An excluded or blank run" if plan.inclusion else "A blank run"
    if spec.binary and plan.rules.guards and spec.role == "confirmatory":
        return [*events, f"{lost} is left out; support must survive counting it as the bad outcome."]
    return [*events, f"{lost} is left out" + ("." if spec.binary else ", within the limit of the attrition rule.")]


def _summary(study: Study, spec: FindingSpec) -> str:
    within = f", with each arm reduced to its {'rate' if spec.binary else spec.reduce} within a task"
    over = f"The {terms.summary_of(spec)} over {terms.unit_noun(study, spec)}s"
    return over + when(terms.by_task(study) and spec.test != "iqm", within) + "."


@needs("experiment")
def table(study: Study) -> Blocks:
    """The five attributes, for each endpoint of the decisive findings."""
    plan, groups = study.plan, dict[str, list[FindingSpec]]()
    for spec in plan.decisive or plan.findings:
        groups.setdefault(spec.endpoint, []).append(spec)
    columns = {
        endpoint: {
            "Population": capital("; ".join(dict.fromkeys(terms.population(study, s.pocket) for s in specs))) + ".",
            "Contrast": series(dict.fromkeys(map(terms.contrast, specs)), most=4) + ".",
            "Outcome": f"{terms.definition(plan, endpoint)}. {capital(plan.endpoints[endpoint].better)} is better.",
            "Intercurrent events": " ".join(_events(study, specs[0])),
            "Summary": _summary(study, specs[0]),
        }
        for endpoint, specs in groups.items()
    }
    role, order, tables = next(iter(groups.values()))[0].role, list(columns), []
    for start in range(0, len(order), _COLUMNS):
        part = order[start : start + _COLUMNS]
        rows = [{"Attribute": key} | {f"{own} ": columns[own][key] for own in part} for key in columns[part[0]]]
        tables.append(Table(rows, f"The {role} estimands for {series(map(name, part))}.", f"tbl-estimands-{start + 1}"))
    return Blocks(*tables)


@needs("experiment")
def figure(study: Study) -> Figure:
    """From the population, through the two arms of the first comparison, to each endpoint's summary."""
    plan = study.plan
    first = (plan.decisive or plan.findings)[0]
    specs = [
        s for s in plan.findings if (s.family, s.comparison, s.pocket) == (first.family, first.comparison, first.pocket)
    ][:4]
    outcomes = [terms.definition(plan, spec.endpoint) for spec in specs]
    summaries = [f"{capital(terms.summary_of(spec))}, {terms.contrast(spec)}" for spec in specs]
    who = capital(terms.population(study, first.pocket))
    row = max(
        *(height_of(1.85, text, spec.endpoint) for text, spec in zip(outcomes, specs, strict=True)),
        *(height_of(1.3, text) for text in summaries),
    )
    arm = max(height_of(1.15, own, "Comparator") for own in (first.treatment, first.comparator))
    stack = len(specs) * (row + 0.12) - 0.12
    tall, top = max(stack, 2 * arm + 0.12, height_of(1.2, who)), 0.2
    drawing, axes = sheet()
    for x, title in ((0.6, "Population"), (2.1, "Contrast"), (4.0, "Outcome"), (5.85, "Summary")):
        axes.text(x, 0.1, title, ha="center", fontweight="bold")
    source = box(axes, 0, top + (tall - height_of(1.2, who)) / 2, 1.2, who)
    arms = [
        box(axes, 1.52, top + tall / 2 + offset, 1.15, own, title, colour=colour, height=arm)
        for offset, own, title, colour in (
            (-arm - 0.06, first.treatment, "Treatment", BLUE),
            (0.06, first.comparator, "Comparator", ORANGE),
        )
    ]
    for own in arms:
        arrow(axes, source.right, own.left)
    for index, spec in enumerate(specs):
        y = top + (tall - stack) / 2 + index * (row + 0.12)
        outcome = box(axes, 3.08, y, 1.85, outcomes[index], spec.endpoint, height=row)
        arrow(axes, outcome.right, box(axes, 5.2, y, 1.3, summaries[index], colour=GREEN, height=row).left)
        for own in arms:
            arrow(axes, own.right, outcome.left)
    return Figure(trim(drawing, top + tall), f"What the comparison {name(first.comparison)} estimates.", "fig-estimand")


def _without_blank_columns(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    return [{key: value for key, value in row.items() if any(other[key] for other in rows)} for row in rows]


@needs("experiment")
def comparisons(study: Study) -> Table:
    plan = study.plan
    named = any(key != f"{own.treatment}_vs_{own.comparator}" for key, own in plan.comparisons.items())
    rows = [
        {
            "Comparison": when(named, key),
            "Treatment": own.treatment,
            "Comparator": own.comparator,
            "Design": "paired" if own.paired else "unpaired",
            "Role": series(dict.fromkeys(f.role for f in plan.families.values() if key in f.comparisons)) or "unused",
            "Asks about": own.description or "",
        }
        for key, own in plan.comparisons.items()
    ]
    return Table(_without_blank_columns(rows), "The comparisons.", "tbl-comparisons")


@needs("arms")
def arms(study: Study) -> Table:
    rows = [
        {"Arm": key, "Description": own.description or "", "State": when(own.retired, "retired")}
        for key, own in study.plan.arms.items()
    ]
    retired = any(own.retired for own in study.plan.arms.values())
    note = when(retired, "A retired arm's cells are kept for description, and enter no comparison.")
    return Table(_without_blank_columns(rows), "The arms.", "tbl-arm-descriptions", note)


@needs("pockets")
def pockets(study: Study) -> Table:
    plan, rows = study.plan, []
    for key in dict.fromkeys([*plan.pockets, *(spec.pocket for spec in plan.findings)]):
        own = plan.pocket(key)
        members = "every task" if key == "all" else terms.conditions(own.where) or series(own.task_ids, most=20)
        rows.append({"Pocket": key, "Members": members, "Size": terms.size(study, key), "Why": own.description or ""})
    return Table(_without_blank_columns(rows), "The pockets, with the size registered for each arm.", "tbl-pockets")
