"""The rules that a plan cannot meet whatever its results, found from its counts alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, product

import numpy as np
from scipy import special

from sapkit.decision.levels import at_look, repeated
from sapkit.methods import method_of
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.looks import Look
from sapkit.plan.reference import FEWEST_LABELLED
from sapkit.stats.corrections import adjust, significant

_PLENTY = 1000


@dataclass(frozen=True)
class Obstacle:
    key: str
    """The rule's dotted key."""
    message: str
    """What cannot be met, and the number that would do."""
    fatal: bool = False
    """No results could give `supported`, or `go`."""


@dataclass(frozen=True)
class Feasibility:
    obstacles: tuple[Obstacle, ...]
    minimums: tuple[str, ...]
    """What the rules need, where the plan does not say how large the study is."""
    tensions: tuple[str, ...]
    """Rules that work against each other."""

    @property
    def fatal(self) -> tuple[Obstacle, ...]:
        return tuple(obstacle for obstacle in self.obstacles if obstacle.fatal)


def smallest_p(spec: FindingSpec, units: int, others: int | None = None) -> float:
    """The p of the most one-sided results that this many units can give; against `others` of them, if unpaired."""
    units, others = min(units, _PLENTY), min(others or units, _PLENTY)
    method = method_of(spec)
    return 1 if min(units, others) < method.fewest_units else method.smallest_p(spec, units, others)


def fewest_units(spec: FindingSpec, level: float) -> int | None:
    """None if the test's resampling cannot reach the level with any number."""
    if not significant(smallest_p(spec, _PLENTY), level):
        return None
    return next(units for units in count(2) if significant(smallest_p(spec, units), level))


def units_for(plan: Plan, spec: FindingSpec, effect: float, power: float) -> int | None:
    """The units that detect an effect at the family's first corrected level. The effect is as the method takes it.

    None for an equivalence, or for a test that one standardised effect does not describe.
    """
    level, rule = plan.first_step(spec), method_of(spec).units_for
    least = fewest_units(spec, level)
    return None if least is None or rule is None or spec.equivalence else max(rule(spec, effect, power, level), least)


def units_to_clear(margin: float, alpha: float) -> int:
    """The fewest units with which two arms that never differ have a bound inside the margin."""
    return math.floor(special.ndtri(alpha / 2) ** 2 * (1 / abs(margin) - 1)) + 1


def registered_units(plan: Plan, spec: FindingSpec) -> tuple[int | None, str]:
    """The most units that a finding can have, if the plan says, and what they are called."""
    pocket = plan.pocket(spec.pocket)
    seeds, pair = spec.seeds, "pairs" if spec.paired else "runs a side"
    if not plan.has_tasks:
        return seeds, pair
    if spec.design == "clusters":
        clusters = plan.clusters if spec.pocket == "all" else None
        return len(clusters) if isinstance(clusters, tuple) else clusters, "clusters"
    if spec.unit == "run":
        seeds = min(plan.registered_seeds(spec.pocket, arm) for arm in (spec.treatment, spec.comparator))
        return (pocket.task_count or 0) * seeds or None, "runs a side"
    if plan.unit == "task" and spec.test != "two_proportions":  # there, repeats may count for more than their task
        return pocket.task_count, "tasks" if pocket.task_count or plan.pockets else f"units (tasks, or {pair} if none)"
    if not (pocket.task_count and seeds):
        return None, pair
    # The pocket `all` also holds the further seeds that other pockets register for their tasks.
    others = plan.pockets.values() if spec.pocket == "all" else ()
    further = sum((other.task_count or 0) * max((other.seeds or 0) - seeds, 0) for other in others)
    return pocket.task_count * seeds + further, pair


def check_plan(plan: Plan) -> Feasibility:
    families: dict[str, list[FindingSpec]] = {}
    for spec in plan.findings:
        if spec.role != "descriptive":
            families.setdefault(spec.family, []).append(spec)
    gate = plan.rules.success == "non_inferior"  # which needs nothing to be significant
    needed = [family for family in families.values() if not (gate and family[0].role == "confirmatory")]
    blocked = {spec for family in needed for spec in _unreachable(plan, family)}
    hopeless = [spec in blocked for spec in plan.confirmatory]
    fatal = all(hopeless) if plan.rules.success == "any" else any(hopeless)
    obstacles: dict[str, Obstacle] = {}
    minimums = []
    if plan.contract and (eligible := len(plan.contract.eligible_axes)) < plan.contract.required_axes:
        message = (
            f"The contract requires {plan.contract.required_axes} measurable axes, but only {eligible} are ordinal "
            f"with three levels or more. Require at most {eligible}, or add axes."
        )
        obstacles[message] = Obstacle("contract.required_axes", message, fatal=True)
    for name, reference in plan.references.items():
        if reference.tasks < FEWEST_LABELLED:
            message = f"{name} cannot be tested with labels on {reference.tasks} tasks. It needs {FEWEST_LABELLED}."
            starved = [
                spec.judged and plan.references[spec.endpoint].tasks < FEWEST_LABELLED for spec in plan.confirmatory
            ]
            needed_for_success = bool(starved) and (any(starved) if plan.rules.success == "all" else all(starved))
            obstacles[message] = Obstacle(f"endpoints.{name}.reference.tasks", message, needed_for_success)
    for name, family in families.items():
        for spec in family:
            (units, noun), level = registered_units(plan, spec), plan.first_step(spec)
            where = f"the family {name}" + ("" if spec.pocket == "all" else f", pocket {spec.pocket}")
            if spec in blocked and units is not None:
                message = f"In {where}, {_too_few(spec, units, noun, level)}"
                obstacles[message] = Obstacle(f"families.{name}", message, fatal and spec.role == "confirmatory")
            elif units is None and spec in plan.decisive and not gate:
                minimums.append(_minimum(plan, spec, where, noun, level))
            for message, blocks in _margin_needs(plan, spec):
                if blocks:
                    obstacles[message] = Obstacle("rules.non_inferiority", message)
                else:
                    minimums.append(message)
    obstacles |= {each.message: each for each in _idle_looks(plan)} if not fatal else {}
    return Feasibility(tuple(obstacles.values()), tuple(dict.fromkeys(minimums)), tuple(_tensions(plan)))


def _idle_looks(plan: Plan) -> Iterator[Obstacle]:
    """The interim looks at which no results could give support. With none left, the plan cannot succeed."""
    families = {plan.family_of(spec): None for spec in plan.confirmatory}
    schedule, idle = plan.looks.schedule(plan) if plan.looks else (), {}
    if plan.rules.success == "non_inferior":
        yield from _idle_for_margins(plan, schedule)
        return
    for look in schedule:
        blocked = [spec for family in families for spec in _unreachable(plan, list(family), look)]
        if len(blocked) == len(plan.confirmatory) or (blocked and plan.rules.success == "all"):
            idle[look] = blocked[0]
    for look, spec in idle.items():
        units, noun = _units_at(plan, spec, look)
        level = at_look(replace(spec, alpha=plan.first_step(spec)), look).alpha
        remedy = "Register more runs" if look.last else "Move that look later, or drop it"
        message = f"At look {look.number}, {_too_few(spec, units or 0, noun, level)} {remedy}."
        yield Obstacle("looks.at", message, fatal=len(idle) == len(schedule))


def _idle_for_margins(plan: Plan, schedule: tuple[Look, ...]) -> Iterator[Obstacle]:
    """The looks at which two arms that never differ would not clear a margin on a rate."""
    for look, spec in product(schedule, (spec for spec in plan.confirmatory if spec.binary)):
        units, noun = _units_at(plan, spec, look)
        if spec.margin and units and units < (needed := units_to_clear(spec.margin, at_look(spec, look).alpha)):
            fault = f"even two flawless systems fail to clear the margin on {spec.endpoint} with {units} {noun}"
            yield Obstacle("looks.at", f"At look {look.number}, {fault}: at its level that takes {needed}.")


def _units_at(plan: Plan, spec: FindingSpec, look: Look | None) -> tuple[int | None, str]:
    """`registered_units` at a look. More seeds do not add units when the unit is the task."""
    units, noun = registered_units(plan, spec)
    if look and units and plan.looks and (plan.looks.by == "tasks" or spec.unit != "task"):
        units = round(units * look.fractions[-1])
    return units, noun


def _margin_needs(plan: Plan, spec: FindingSpec) -> Iterator[tuple[str, bool]]:
    """What a margin on a rate needs, and whether the plan is known to fall short of that."""
    if not (spec.margin and spec.binary and spec.reads == "bound"):
        return
    (units, noun), needed = registered_units(plan, spec), units_to_clear(spec.margin, spec.alpha)
    if spec.design == "benchmarks" and plan.benchmarks and spec.pocket == "all":
        units, noun = min(plan.benchmarks.values()), "tasks in the smallest benchmark"
        needed = math.ceil(needed / len(plan.benchmarks))
    clear = f"to clear the {-100 * spec.margin:g}-point margin on {spec.endpoint}"
    if units is None:
        yield f"Two equal systems need at least {needed} {noun} {clear}, and more if runs disagree.", False
    elif units < needed:
        rule = "success rule" if plan.rules.success == "non_inferior" else "veto"
        message = (
            f"With {units} {noun}, even two flawless systems fail {clear}: that takes {needed} {noun}. "
            f"Only a treatment that does visibly better on it can pass the {rule}."
        )
        yield message, True


def _unreachable(plan: Plan, family: list[FindingSpec], look: Look | None = None) -> Iterator[FindingSpec]:
    """The findings that are not significant even when all of the family have their smallest p."""
    sizes = [_units_at(plan, spec, look)[0] for spec in family]
    least = np.array([smallest_p(s, _PLENTY if n is None else n) for s, n in zip(family, sizes, strict=True)])
    best = adjust(repeated(at_look(family[0], look), least), family[0].correction)
    for spec, units, p in zip(family, sizes, best, strict=True):
        if units is not None and (not significant(p, spec.alpha) or units < _units_for_equivalence(spec, spec.alpha)):
            yield spec


def _units_for_equivalence(spec: FindingSpec, level: float) -> int:
    return units_to_clear(spec.equivalence, level) if spec.binary and spec.equivalence else 0


def _needs(spec: FindingSpec, noun: str, level: float) -> str:
    fewest = fewest_units(spec, level)
    if fewest is None:
        return f"a test that does not resample to reach the level {level:.3g}"
    return f"at least {max(fewest, _units_for_equivalence(spec, level))} {noun} to reach the level {level:.3g}"


def _too_few(spec: FindingSpec, units: int, noun: str, level: float) -> str:
    smallest = smallest_p(spec, units)
    why = f": the smallest possible p is {smallest:.4g}" if 0 < smallest < 1 else ""
    return f"{spec.endpoint} cannot be significant with {units} {noun}{why}. It needs {_needs(spec, noun, level)}."


def _minimum(plan: Plan, spec: FindingSpec, where: str, noun: str, level: float) -> str:
    sentence = f"In {where}, a finding needs {_needs(spec, noun, level)}."
    seeds = plan.registered_seeds(spec.pocket)
    if seeds and not (plan.pockets or plan.tasks) and not significant(smallest_p(spec, seeds), level):
        sentence += f" If the study has no tasks, its {seeds} seeds are too few."
    return sentence


def _tensions(plan: Plan) -> Iterator[str]:
    rules, endpoints = plan.rules, dict.fromkeys(spec.endpoint for spec in plan.confirmatory)
    for name in endpoints if rules.success == "all" and rules.attrition < 1 else ():
        if (given := plan.endpoints[name].given) in endpoints and plan.endpoints[name].kind == "continuous":
            yield (
                f"success: all works against the attrition rule. It requires a significant gain in {given}, but a gain "
                f"of more than {100 * rules.attrition:g} points leaves {name} untested. Use success: any, with a "
                f"margin on {given}."
            )
    if rules.non_inferiority and rules.success == "all" and not any(s.equivalence for s in plan.confirmatory):
        yield "The margin never matters under success: all, which already requires a significant gain on its endpoint."
    elif rules.non_inferiority and rules.success == "any" and len(plan.confirmatory) == 1:
        yield (
            "The margin never matters here: its finding is the only confirmatory one, so it must be significant "
            "anyway. To ask only that it is no worse, use success: non_inferior."
        )
    for spec in {spec.endpoint: spec for spec in plan.confirmatory if spec.margin and not spec.binary}.values():
        if spec.given and rules.guards:
            yield (
                f"The margin on {spec.endpoint} must be cleared with each of the treatment's runs that fails "
                f"{spec.given} at the worst value seen, which is hard. Put the margin on an endpoint without `given`."
            )
    counts = [plan.registered_seeds(s.pocket, arm) for s in plan.findings for arm in (s.treatment, s.comparator)]
    if plan.counted_unit == "run" and 1 in counts:
        yield "unit: run reads the variation within tasks, which one run cannot show. Register two or more."
    if plan.unit == "pair" and any(s.test == "iqm" and plan.registered_seeds(s.pocket) == 1 for s in plan.findings):
        yield "Under unit: pair, the interquartile mean resamples seeds within tasks. It needs at least two seeds."
    means = [spec.endpoint for spec in plan.confirmatory if method_of(spec).reads == "means"]
    needed = means if rules.success == "all" or len(means) == len(plan.confirmatory) else []
    if (
        needed
        and not plan.columns.benchmark
        and plan.counted_unit == "task"
        and plan.pocket(plan.confirmatory[0].pocket).tasks
    ):
        yield (
            f"Support can only be for the tested tasks, not for tasks in general: {needed[0]} is tested by its mean, "
            "which one unseen task could move any distance. The default rank test has no such limit."
        )
    for name in (name for name, reference in plan.references.items() if not reference.by):
        yield f"The plan does not say who or what gives the reference labels of {name}. Add `by` to its `reference`."
    for name in dict.fromkeys(spec.family for spec in plan.confirmatory if spec.correction == "bh"):
        yield (
            f"The confirmatory family {name} uses bh, which limits the share of false discoveries but not the chance "
            "of one. Use holm."
        )
