"""Every registered rule as a sentence. The Summary, the Rules chapter and a registry's form all use these."""

from collections.abc import Iterator
from typing import NamedTuple

from sapkit.methods.designs import DESIGNS
from sapkit.plan import Plan
from sapkit.plan.contract import Contract
from sapkit.present.blocks import literal
from sapkit.words import terms
from sapkit.words.numbers import count, exact, level, name, names, points, rate, series, when


class Rule(NamedTuple):
    key: str
    """The plan's dotted key."""
    title: str
    sentence: str
    """Markdown."""


_QUANTITIES = {
    "ci_low": "lower limit",
    "ci_high": "upper limit",
    "units": "number of units",
    "pairs": "number of pairs",
}


def failure_condition(plan: Plan, key: str) -> str:
    condition = plan.rules.failure_conditions[key]
    spec = condition.finding.resolve(plan)
    what = _QUANTITIES.get(condition.quantity, condition.quantity.replace("_", " "))
    share = condition.quantity == "attrition_gap" or (spec.binary and "number" not in what)
    limit = f"{exact(100 * condition.number)} points" if share else exact(condition.number)
    text = f"The {what} of {name(terms.finding_name(plan, spec))} is {condition.comparison.replace('_', ' ')} {limit}."
    return f"{text} {literal(condition.description or '')}".rstrip()


def looks_rule(plan: Plan) -> str:
    assert plan.looks
    looks, at = plan.looks, series(f"{size:,}" for size in plan.looks.counts(plan))
    taken = f"tasks, in an order drawn with seed {looks.seed}" if looks.by == "tasks" else "seeds"
    spending = {"obrien_fleming": "O'Brien–Fleming", "pocock": "Pocock"}[looks.spending]
    return (
        f"The results are analysed after {at} {taken}. These looks share the tolerated chance of a false result, "
        f"by the {spending} rule. "
        "The study stops early for clear harm, or for support while nothing leans harmful, and is never extended."
    )


def decisive_rules(plan: Plan) -> Iterator[Rule]:
    """The rules that a reader needs in order to foresee the verdict."""
    if not (specs := plan.confirmatory):
        return
    levels = " or ".join(dict.fromkeys(exact(spec.alpha) for spec in specs))
    gate = plan.rules.success == "non_inferior"
    if gate:
        success = (
            "Any loss must be within what the plan tolerates, and no gain is needed. Where some loss is tolerated, a "
            "clear one counts against only if its whole interval lies beyond that."
        )
    elif len(specs) == 1:
        success = f"The one deciding result must be clearly in favour, which means significant at {levels}."
    else:
        some = "At least one" if plan.rules.success == "any" else "Every one"
        success = (
            f"{some} of the {len(specs):,} deciding results must be clearly in favour, and none clearly against. "
            f"“Clearly” means significant at {levels}, after correction for their number."
        )
    yield Rule("rules.success", "Success", success)
    order = [rule.endpoint for rule in plan.rules.margins]
    for spec in {spec.endpoint: spec for spec in specs if spec.margin is not None}.values():
        evidence = "estimated" if spec.reads == "estimate" else "shown"
        yield Rule(
            "rules.non_inferiority" + when(len(plan.rules.margins) > 1, f".{order.index(spec.endpoint)}"),
            f"Margin on {terms.endpoint(plan, spec.endpoint)}" if gate or len(plan.rules.margins) > 1 else "Veto",
            f"There is no support unless {name(terms.endpoint(plan, spec.endpoint))} is {evidence} to be less "
            f"than {literal(terms.margin(plan, spec))} worse, or is clearly better.",
        )
    if plan.looks:
        yield Rule("looks", "Looks", looks_rule(plan))
    for key in plan.rules.failure_conditions:
        yield Rule(f"rules.failure_conditions.{key}", f"Failure condition {key}", failure_condition(plan, key))


def _grouping(plan: Plan) -> str:
    columns = plan.columns
    if columns.cluster:
        return (
            f", and tasks weigh equally. Tasks with the same {name(columns.cluster)} form a cluster, and only whole "
            "clusters count as independent."
        )
    if columns.benchmark:
        sizes = series(f"{name(key)} ({count(tasks, 'task')})" for key, tasks in plan.benchmarks.items())
        return f". Each {name(columns.benchmark)} weighs equally, whatever its size." + when(
            sizes, f" Only {sizes} count."
        )
    if columns.factor:
        return (
            f", and tasks weigh equally. A finding averages over the levels of {name(columns.factor)}"
            f"{when(plan.levels, f' ({names(plan.levels, most=None)})')}, on the tasks that have them all"
            f"{when(any(spec.between for spec in plan.findings), ', unless it compares two of them')}."
        )
    return ", and tasks weigh equally."


def unit_rule(plan: Plan) -> Rule:
    if not plan.has_tasks:
        paired = all(spec.paired for spec in plan.findings)
        sentence = f"The {'pair of runs with one seed' if paired else 'run'}, so claims are about runs like these."
    elif plan.unit == "task":
        sentence = f"The task. Each arm is reduced to one value within a task{_grouping(plan)}"
    elif plan.unit == "run":
        sentence = (
            "The run. Runs are not paired, and tasks are fixed and weigh equally, so claims are about the study's own "
            "tasks."
        )
    else:
        sentence = "The pair of runs with one task and seed, so claims are about the study's own tasks."
    return Rule("unit", "Unit", sentence)


def endpoint_rules(plan: Plan) -> Iterator[Rule]:
    for key in plan.endpoints if plan.leaderboard else plan.needed_endpoints or plan.endpoints:
        sentence = f"{literal(terms.definition(plan, key))}; {plan.endpoints[key].better} is better."
        yield Rule(f"endpoints.{key}", f"Endpoint {key}", sentence)


def size_rules(plan: Plan) -> Iterator[Rule]:
    pockets = plan.analysed_pockets
    for key in pockets:
        pocket = plan.pocket(key)
        sentence = when(pocket.where, f"Tasks where {literal(terms.conditions(pocket.where))}. ")
        sentence += f"For each arm: {terms.size(plan, key)}." + when(pocket.task_ids, " Only the listed tasks count.")
        yield Rule("tasks" if key == "all" else f"pockets.{key}", f"Pocket {key}" if plan.pockets else "Size", sentence)
    if any(map(plan.registered_seeds, pockets)) and plan.confirmatory:
        short = exact(100 * plan.repetitions.tolerance)
        sentence = f"A confirmatory finding is not tested if an arm lacks more than {short}% of its planned runs."
        yield Rule("repetitions", "Completeness", sentence)


def exclusion_rules(plan: Plan) -> Iterator[Rule]:
    if boundaries := plan.boundaries:
        pooled = literal(terms.conditions({boundaries.column: boundaries.segments[boundaries.pool]}))
        yield Rule("boundaries", "Pooling", f"Only the segment {name(boundaries.pool)} is analysed, where {pooled}.")
    if plan.inclusion:
        yield Rule("inclusion", "Inclusion", f"A run is analysed only if {literal(terms.conditions(plan.inclusion))}.")
    if plan.duplicates:
        yield Rule("duplicates", "Duplicates", f"Of several rows for one run, the {plan.duplicates} counts.")


def family_rules(plan: Plan) -> Iterator[Rule]:
    for first in {spec.family: spec for spec in plan.findings}.values():
        specs = plan.family_of(first)
        text = count(len(specs), f"{first.role} finding")
        if first.role != "descriptive":
            text += f" at level {exact(first.alpha)}; correction: {terms.CORRECTIONS[first.correction]}"
        for spec in {spec.endpoint: spec for spec in specs if spec.equivalence}.values():
            text += f"; equivalence of {name(spec.endpoint)} within {literal(terms.equivalence_margin(plan, spec))}"
        yield Rule(f"families.{first.family}", f"Family {first.family}", f"{text}.")


def missing_value_rules(plan: Plan) -> Iterator[Rule]:
    if not all(spec.binary for spec in plan.findings):
        sentence = (
            "A continuous finding is not tested if the arms' shares of runs with a value differ by more than "
            f"{points(plan.rules.attrition)}."
        )
        yield Rule("rules.attrition", "Attrition", sentence)
    if not plan.rules.guards:
        yield Rule("rules.guards", "Lost runs", "The checks for lost runs, and both guards, are switched off.")
    elif plan.decisive:
        sentence = "A gain must still hold when lost runs count as bad outcomes. " + when(
            plan.confirmatory,
            "Support is withheld if counting them removes it, or if a confirmatory finding's own test shows harm that "
            "another rule hides.",
        )
        yield Rule("rules.guards", "Lost runs", sentence.rstrip())


def leaderboard_rule(plan: Plan) -> Rule:
    assert plan.leaderboard
    key, listed = plan.leaderboard.endpoint, plan.pocket("all").task_ids
    endpoint, binary = plan.endpoints[key], plan.endpoints[key].kind == "binary"
    arms = terms.arms_named(plan, plan.leaderboard.arms, 8) or "every system" + when(
        plan.retired_arms, " that is not retired"
    )
    tasks = f"the {count(len(listed), 'listed task')}" if listed else "every task that any of them attempts"
    tasks += when(plan.columns.factor, f", with every {name(plan.columns.factor)} weighing equally")
    tasks += when(plan.columns.benchmark, ", with every benchmark weighing equally")
    lost = "Only the tasks that all the ranked systems have count"
    if not plan.rules.guards:
        lost += ", and the checks for lost runs are switched off"
    elif binary:
        lost = f"A run without a result counts as {'a failure' if endpoint.better == 'higher' else 'the bad outcome'}"
    sentence = (
        f"The plan ranks {arms} by the {when(endpoint.scale == 'ratio', 'geometric ')}mean of "
        f"{name(terms.endpoint(plan, key))}, where {endpoint.better} is better, over {tasks}. A system that lacks more "
        f"than {exact(100 * plan.repetitions.tolerance)}% of them is not ranked. {lost}. Every two are compared "
        "task by task, with a correction for the number of pairs, "
        f"so the ranks hold together with {level(plan.alpha)} confidence."
    )
    return Rule("leaderboard", "Leaderboard", sentence)


def experiment_rules(plan: Plan) -> Iterator[Rule]:
    """All the rules of a comparison of arms, from its design to its verdict."""
    if not (plan.findings or plan.leaderboard):
        return
    yield Rule("alpha", "Level", f"Tests are two-sided, at {exact(plan.alpha)} unless their family has its own level.")
    yield unit_rule(plan)
    for rules in (endpoint_rules, size_rules, exclusion_rules, family_rules, missing_value_rules):
        yield from rules(plan)
    if plan.leaderboard:
        yield leaderboard_rule(plan)
    if plan.shakedown:
        yield Rule("shakedown", "Shakedown", "Runs count as data only once every exit condition is met.")
    yield from decisive_rules(plan)
    if plan.confirmatory and plan.counted_unit == "task":
        sentence = (
            "Support is for tasks in general only if the rules are still met "
            f"when one more {terms.independent_noun(plan.confirmatory[0])}, on which the treatment "
            "always loses, is allowed for. Otherwise it is for the tested tasks."
        )
        general = any(DESIGNS[spec.design].generalises for spec in plan.confirmatory)
        yield Rule("scope", "Scope", sentence if general else "Support is for the tested tasks only.")


def usable_band(contract: Contract) -> str:
    return " to ".join(map(rate, contract.usable))


def least_drop(contract: Contract) -> str:
    return f"{exact(100 * contract.min_difficulty_drop)} points"


def contract_rules(plan: Plan) -> Iterator[Rule]:
    """All the rules of a staged contract."""
    if not (contract := plan.contract):
        return
    size = count(len(contract.axes), "axis", "axes")
    unordered = names((key for key, axis in contract.axes.items() if not axis.ordinal), most=None)
    yield Rule(
        "contract.axes",
        "Registered axes",
        f"{size}: {names(contract.axes, most=None)}. Each gets a report, whether or not it can be tested."
        + when(unordered, f" Without an order, and so never measurable: {unordered}."),
    )
    yield Rule(
        "contract.usable",
        "Candidate level",
        f"The level, other than the first and last, whose calibration accuracy lies within {usable_band(contract)} and "
        "is nearest the middle of that band. A tie goes to the easier level.",
    )
    yield Rule(
        "contract",
        "Failing closed",
        "An axis is not tested if its forms share an item, its confirmation rows name more than one checkpoint, "
        "or it lacks form A at the candidate or either neighbour, or form B at the candidate.",
    )
    yield Rule(
        "alpha",
        "Replication",
        "Each form gives an exact one-sided binomial p against chance. The larger, adjusted by Holm's method over "
        f"all {size}, must be at most {exact(plan.alpha)}. An untested axis counts as p = 1.",
    )
    yield Rule(
        "contract.min_difficulty_drop",
        "Difficulty drop",
        "On form A, accuracy at the candidate's easier neighbour must exceed that at its harder one by at least "
        f"{least_drop(contract)}.",
    )
    yield Rule(
        "contract.required_axes",
        "Verdict",
        f"*Go* if at least {contract.required_axes:,} of the {size} both replicate and show the drop, else *stop*.",
    )
