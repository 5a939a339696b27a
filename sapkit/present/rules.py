"""Every registered rule as a sentence, with its source."""

from collections.abc import Iterator

from sapkit.present import registration, terms
from sapkit.present.blocks import Markdown, Table, literal
from sapkit.present.effects import equivalence_margin
from sapkit.present.wording import count, exact, name, points, when
from sapkit.study import Study

Rule = tuple[str, str, str]
"""Its dotted key, its title, and a Markdown sentence."""


def failure_condition(study: Study, key: str) -> str:
    plan = study.plan
    condition = plan.rules.failure_conditions[key]
    spec = condition.finding.resolve(plan)
    quantity = {
        "ci_low": "lower limit",
        "ci_high": "upper limit",
        "units": "number of units",
        "pairs": "number of pairs",
    }
    what = quantity.get(condition.quantity, condition.quantity.replace("_", " "))
    share = condition.quantity == "attrition_gap" or (spec.binary and "number" not in what)
    limit = f"{exact(100 * condition.number)} points" if share else exact(condition.number)
    text = f"The {what} of {name(terms.finding_name(plan, spec))} is {condition.comparison.replace('_', ' ')} {limit}."
    return f"{text} {literal(condition.description or '')}".rstrip()


def decisive_rules(study: Study) -> Iterator[Rule]:
    """The rules that a reader needs in order to foresee the verdict."""
    plan = study.plan
    if not (specs := plan.confirmatory):
        return
    some = (
        "The one confirmatory finding"
        if len(specs) == 1
        else (
            f"{'At least one' if plan.rules.success == 'any' else 'Every one'} of the {len(specs)} confirmatory"
            " findings"
        )
    )
    levels = " or ".join(dict.fromkeys(exact(spec.alpha) for spec in specs))
    corrected = when(len(specs) > 1, " after correction")
    yield (
        "rules.success",
        "Success",
        f"{some} must be significant in favour at level {levels}{corrected}"
        + (", and none against." if len(specs) > 1 else "."),
    )
    if veto := plan.rules.non_inferiority:
        passes = f"its {veto.reads} is above {points(veto.margin)}, or it is significantly better"
        yield (
            "rules.non_inferiority",
            "Veto",
            f"There is no support unless {name(veto.endpoint)} is non-inferior: {passes}.",
        )
    for key in plan.rules.failure_conditions:
        yield f"rules.failure_conditions.{key}", f"Failure condition {key}", failure_condition(study, key)


def _design_rules(study: Study) -> Iterator[Rule]:
    plan = study.plan
    pockets = list(dict.fromkeys(spec.pocket for spec in plan.findings))
    yield "alpha", "Level", f"Tests are two-sided, at {exact(plan.alpha)} unless their family has its own level."
    scope = (
        "tasks in general"
        if terms.by_task(study)
        else "the study's own tasks"
        if terms.has_tasks(study)
        else "runs like these"
    )
    yield "unit", "Unit", f"The {terms.unit_noun(study)}, so claims are about {scope}."
    for key in plan.needed_endpoints:
        yield (
            f"endpoints.{key}",
            f"Endpoint {key}",
            f"{literal(terms.definition(plan, key))}; {plan.endpoints[key].better} is better.",
        )
    for key in pockets:
        where = literal(terms.conditions(plan.pocket(key).where))
        own = ("tasks" if key == "all" else f"pockets.{key}", f"Pocket {key}" if plan.pockets else "Size")
        yield *own, when(where, f"Tasks where {where}. ") + f"For each arm: {terms.size(study, key)}."
    if any(plan.registered_seeds(key) for key in pockets) and plan.confirmatory:
        short = exact(100 * plan.repetitions.tolerance)
        yield (
            "repetitions",
            "Completeness",
            f"A confirmatory finding is not tested if an arm lacks more than {short}% of its cells.",
        )
    if boundaries := plan.boundaries:
        pooled = literal(terms.conditions({boundaries.column: boundaries.segments[boundaries.pool]}))
        yield "boundaries", "Pooling", f"Only the segment {name(boundaries.pool)} is analysed, where {pooled}."
    if plan.inclusion:
        yield "inclusion", "Inclusion", f"A cell is analysed only if {literal(terms.conditions(plan.inclusion))}."
    for key, family in plan.families.items():
        specs = [spec for spec in plan.findings if spec.family == key]
        text = count(len(specs), f"{family.role} finding")
        if family.role != "descriptive":
            text += f" at level {exact(specs[0].alpha)}; correction: {terms.CORRECTIONS[specs[0].correction]}"
        margins = {spec.endpoint: equivalence_margin(plan, spec) for spec in specs if spec.equivalence}
        text += "".join(f"; equivalence of {name(own)} within {literal(margin)}" for own, margin in margins.items())
        yield f"families.{key}", f"Family {key}", f"{text}."
    if not all(spec.binary for spec in plan.findings):
        gap = points(plan.rules.attrition)
        yield (
            "rules.attrition",
            "Attrition",
            f"A continuous finding is not tested if the arms' shares of cells with a value differ by more than {gap}.",
        )


def all_rules(study: Study) -> Iterator[Rule]:
    plan = study.plan
    if plan.findings:
        yield from _design_rules(study)
    if plan.shakedown:
        yield "shakedown", "Shakedown", "Runs count as data only once every exit condition is met."
    yield from decisive_rules(study)
    if plan.confirmatory:
        lost = when(
            any(spec.binary for spec in plan.confirmatory), "counting lost cells as bad outcomes removes it, or if "
        )
        guards = f"Support is withheld if {lost}an untested confirmatory finding would show harm."
        yield "rules.guards", "Guards", guards if plan.rules.guards else "Switched off."
    if plan.contract:
        from sapkit.present import contract

        yield from contract.rules(study)


def table(study: Study) -> Table:
    """A source on a key that has no row of its own is listed under its key."""
    rules = list(all_rules(study))
    changed = [setting.partition("=")[0].strip() + "." for setting in study.plan.overrides]
    rows = {}
    for key, title, sentence in rules:
        overridden = any(own.startswith(f"{key}.") or f"{key}.".startswith(own) for own in changed)
        rows[key] = {
            "Rule": title,
            "What it says": Markdown(sentence + when(overridden, " **Overridden for this report.**")),
        }
    for key in study.plan.sources:
        owner = next((own for own in rows if f"{key}.".startswith(f"{own}.")), key)
        row = rows.setdefault(owner, {"Rule": key, "What it says": "See the source."})
        row["Source"] = Markdown(
            "; ".join(filter(None, [str(row.get("Source", "")), registration.source_of(study, key)]))
        )
    return Table(rows.values(), "Every rule of the plan.", "tbl-rules", whole=True)
