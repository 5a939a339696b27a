"""A whole-plan simulation as tables and sentences."""

import math
from typing import TYPE_CHECKING

from sapkit.plan import FindingSpec, Plan
from sapkit.plan.power import Outcome, Scenario
from sapkit.present import terms
from sapkit.present.blocks import Blocks, Markdown, Prose, Table, bullets, literal
from sapkit.present.wording import ABSENT, capital, count, name, number, percent, points, series, when

if TYPE_CHECKING:
    from sapkit.power.search import DesignSearch, DetectableEffect, PricedDesign
    from sapkit.power.simulation import Simulation
    from sapkit.power.trials import Chance


def goal(plan: Plan) -> str:
    return "a supported verdict" if plan.confirmatory else "a significant gain"


def _chance(chance: "Chance | None") -> str:
    return ABSENT if chance is None else f"{number(100 * chance.value, 1)} ± {number(100 * chance.mc_error, 1)}"


def _size(tasks: int | None, seeds: int) -> str:
    return f"{count(tasks, 'task')} × {count(seeds, 'seed')}" if tasks else count(seeds, "seed")


def price(design: "PricedDesign") -> str:
    if not design.tokens:
        return count(design.runs, "run")
    tokens = f"{number(design.tokens / 1e6)} million" if design.tokens >= 1e6 else number(design.tokens)
    return f"{count(design.runs, 'run')}, {tokens} tokens"


def _assumed(plan: Plan, endpoint: str, outcome: Outcome) -> str:
    binary = plan.endpoints[endpoint].kind == "binary"

    def amount(value: float, signed: bool = False) -> str:
        return (
            points(value, 1 if round(value, 2) != value else 0, signed=signed)
            if binary
            else number(value, signed=signed)
        )

    def change(value: float) -> str:
        return f"{number(100 * value, signed=True)}%" if outcome.relative else amount(value, signed=True)

    effects = {arm: own for arm in plan.compared_arms if (own := outcome.effect_on(arm, plan))}
    parts = [
        f"baseline {percent(outcome.baseline) if binary else number(outcome.baseline)}",
        series((f"{arm} {change(own)}" for arm, own in effects.items()), most=6) or "no effect",
    ]
    spreads = {"runs": outcome.sd, "tasks": outcome.task_sd, "task effects": outcome.effect_sd}
    if given := [f"{amount(own)} between {what}" for what, own in spreads.items() if own]:
        parts.append(f"SD{when(outcome.relative, ' of logarithms')} {series(given)}")
    parts += [
        when(outcome.outliers, f"{percent(outcome.outliers)} outliers"),
        when(outcome.broken_tasks, f"{percent(outcome.broken_tasks)} of tasks broken"),
        when(outcome.correlation, f"correlation {number(outcome.correlation, 2)} within a pair"),
    ]
    return f"**{literal(endpoint)}:** {literal('; '.join(filter(None, parts)))}."


def _losses(plan: Plan, scenario: Scenario) -> str:
    shares = {arm: scenario.crashes_in(arm) for arm in plan.compared_arms}
    each = series((f"{percent(share, 1)} of {arm}" for arm, share in shares.items() if share), most=4)
    text = f"{percent(max(shares.values()), 1)} of cells" if len(set(shares.values())) == 1 else each
    lost = series(f"{percent(share)} of {arm}" for arm, share in scenario.lost_failures.items())
    return when(each, f"Crashes: {text}. ") + when(lost, f"Failures logged as crashes: {lost}.")


def scenarios(plan: Plan, simulation: "Simulation") -> Table:
    rows = []
    for own in simulation.scenarios:
        assumed = [_assumed(plan, *item) for item in own.assumed.endpoints.items()] + [
            literal(_losses(plan, own.assumed))
        ]
        details = "" if own is simulation.scenarios[-1] else " ".join(assumed)
        text = Markdown(f"{literal(own.assumed.description or '')} {details}")
        rows.append({"Scenario": own.name, "Design": _size(own.tasks, own.seeds), "Assumptions": text})
    return Table(rows, "The scenarios. They are assumptions, not results.", "tbl-scenarios")


def verdicts(plan: Plan, simulation: "Simulation") -> Table | None:
    if not plan.confirmatory:
        return None
    rows = [
        {"Scenario": own.name}
        | {
            capital(terms.verdict_name(verdict)): _chance(chance)
            for verdict, chance in own.trials.verdicts.items()
            if verdict != "vetoed" or plan.rules.non_inferiority
        }
        for own in simulation.scenarios
    ]
    studies = simulation.scenarios[0].trials.studies
    caption = (
        f"The chance of each verdict, in per cent ± its Monte Carlo error, from {studies:,} simulated studies a"
        " scenario."
    )
    return Table(rows, caption, "tbl-verdict-chances")


def findings(plan: Plan, simulation: "Simulation") -> Blocks:
    """All the chances of the decisive findings, and the power of the rest."""
    specs, role = {spec.key: spec for spec in plan.findings}, plan.decisive[0].role
    rows, others = [], dict[FindingSpec, dict[str, str]]()
    for own in simulation.scenarios:
        for found in own.trials.findings:
            spec = specs[found.family, found.comparison, found.endpoint, found.pocket]
            row = {"Finding": terms.finding_name(plan, spec)}
            if spec.role != role:
                others.setdefault(spec, row)[f"{own.name} "] = _chance(found.power)
                continue
            row |= {"Units": number(found.mean_units, 0), "Power": _chance(found.power)}
            if not all(other.binary for other in plan.decisive):
                row["Lost to attrition"] = _chance(None if spec.binary else found.attrition)
            if plan.rules.non_inferiority:
                row["Clears the margin"] = _chance(found.non_inferior)
            rows.append({"Scenario": own.name} | row | {"Coverage": _chance(found.coverage)})
    note = (
        "Units is the mean number analysed. Power is the chance of a significant result in the treatment's favour, "
        "after correction. Coverage is the chance that the interval holds the true value."
    )
    scale = "in each scenario, in per cent ± the Monte Carlo error."
    return Blocks(
        Table(rows, f"The {role} findings {scale}", "tbl-finding-chances", note),
        (
            Table(others.values(), f"The power of the exploratory findings {scale}", "tbl-other-chances")
            if others
            else None
        ),
    )


def grid(simulation: "Simulation") -> Table | None:
    if not (search := simulation.search):
        return None
    rows = [
        {"Design": _size(own.tasks, own.seeds), "Price": price(own), "Chance": _chance(own.success)}
        for own in search.grid
    ]
    return Table(
        rows, f"Other designs under {name(search.scenario)}, with their chance of success in per cent.", "tbl-grid"
    )


def advice(plan: Plan, simulation: "Simulation") -> Prose | None:
    """The cheapest design that would do, where more runs are best spent, and the smallest detectable effects."""
    if not (search := simulation.search):
        return None
    wanted, planned = percent(simulation.wanted), search.planned
    chance = next(own for own in simulation.scenarios if own.name == search.scenario).trials.success
    items = [
        f"Under {name(search.scenario)}, the planned {_size(planned.tasks, planned.seeds)} ({price(planned)}) give "
        f"{goal(plan)} with a chance of {percent(chance.value)}."
    ]
    if cheapest := search.cheapest:
        close = cheapest.success.value - 2 * cheapest.success.mc_error < simulation.wanted
        items.append(
            f"The cheapest design tried that reaches {wanted} is {_size(cheapest.tasks, cheapest.seeds)} "
            f"({price(cheapest)}), at {percent(cheapest.success.value)}"
            + (", which is within simulation error of the line." if close else ".")
        )
    else:
        best = max(search.grid, key=lambda design: design.success.value, default=planned)
        items.append(
            f"No design tried reaches {wanted}. The best is {_size(best.tasks, best.seeds)}, at"
            f" {percent(best.success.value)}."
        )
    return Prose(
        bullets([*items, _tasks_or_seeds(search), *(_detectable(plan, own, wanted) for own in search.detectable)])
    )


def _tasks_or_seeds(search: "DesignSearch") -> str:
    seeds = search.more_seeds.success
    if search.more_tasks is None:
        return f"Twice the seeds would give {percent(seeds.value)}."
    tasks = search.more_tasks.success
    lead = "More tasks buy more than more seeds" if tasks.value > seeds.value else "More seeds buy more than more tasks"
    if abs(tasks.value - seeds.value) <= max(2 * math.hypot(tasks.mc_error, seeds.mc_error), 0.01):
        lead = "More tasks and more seeds buy about the same"
    return f"{lead}: twice the tasks would give {percent(tasks.value)}, and twice the seeds {percent(seeds.value)}."


def _detectable(plan: Plan, found: "DetectableEffect", wanted: str) -> str:
    subject, units = f"{name(found.endpoint)} alone", literal(terms.units_of(plan, found.endpoint))
    if found.effect is None:
        return f"No change in {subject} would be detected with power {wanted} by the planned design."
    if plan.endpoints[found.endpoint].kind == "binary":
        size = points(found.effect, 0 if abs(found.effect) > 0.05 else 1, signed=True)
    elif found.relative:
        size = f"{number(100 * found.effect, 0 if abs(found.effect) > 0.05 else 1, signed=True)}%"
    else:
        size = f"{number(float(f'{found.effect:.2g}'), signed=True)} {units}".rstrip()
    return f"The smallest change in {subject} that the planned design detects with power {wanted} is about {size}."
