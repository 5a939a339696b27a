"""A plan's elements in words. These return plain text, unless they say Markdown."""

import math
from collections.abc import Iterable, Mapping, Sequence

from sapkit.methods import method_of
from sapkit.methods.designs import DESIGNS
from sapkit.methods.mcnemar import WITH_REPEATS
from sapkit.plan import FindingSpec, Plan
from sapkit.words.numbers import count, exact, name, number, points, series, when

CORRECTIONS = {"holm": "Holm", "bh": "Benjamini–Hochberg", "bonferroni": "Bonferroni", "none": "none"}

_VERDICTS = {"not_evaluable": "not evaluable", "go": "GO", "stop": "STOP"}

SCOPES = {"general": ", for tasks in general", "tested_tasks": ", for the tested tasks"}
"""What follows a supported verdict."""

GROUNDS = {
    "shakedown": "the set-up is not yet checked",
    "untested": "nothing could be tested",
    "harm": "a harm is shown",
    "failure_condition": "a failure condition holds",
    "no_success": "the success rule is not met",
    "veto": "a loss beyond the margin is not ruled out",
    "lost_runs": "the gain depends on lost runs",
    "hidden_harm": "a harm may be hidden",
    "supported": "every rule is met",
}
"""Each value of `decided_by`, in a few words."""


def verdict_name(verdict: str) -> str:
    return _VERDICTS.get(verdict, verdict)


def arm(plan: Plan, key: str) -> str:
    """An arm's label, or else its name."""
    return (key in plan.arms and plan.arms[key].label) or key


def endpoint(plan: Plan, key: str) -> str:
    """An endpoint's label, or else its name."""
    return plan.endpoints[key].label or key


def pocket(plan: Plan, key: str) -> str:
    """A pocket as a noun: `all tasks`, `the core tasks`, or its label."""
    if key == "all":
        return "all tasks"
    return plan.pockets[key].label or f"the {key} tasks"


def arms_named(plan: Plan, keys: Iterable[str], most: int = 4, last: str = "and") -> str:
    """Markdown."""
    return series((name(arm(plan, key)) for key in dict.fromkeys(keys)), last, most)


def versus(plan: Plan, spec: FindingSpec) -> str:
    return f"{arm(plan, spec.treatment)} vs {arm(plan, spec.comparator)}" + between(
        spec, ": change in the lead from {1} to {0}"
    )


def between(spec: FindingSpec, template: str) -> str:
    """The template with a finding's two levels, if it compares them."""
    return template.format(*spec.levels) if spec.between else ""


def pairing(plan: Plan, key: str) -> str:
    """What a comparison's arms share."""
    comparison = plan.comparisons[key]
    if comparison.between:
        return f"paired, between {series(comparison.between)}"
    if not comparison.paired:
        return "unpaired"
    return "independent runs on the same tasks" if plan.counted_unit == "run" else "paired"


def contrast(plan: Plan, spec: FindingSpec) -> str:
    word = "over" if spec.ratio else "minus"
    levels = between(spec, f" at {{}}, {word} the same at {{}}")
    return f"{arm(plan, spec.treatment)} {word} {arm(plan, spec.comparator)}{levels}"


def finding_name(plan: Plan, spec: FindingSpec, *, with_endpoint: bool = True) -> str:
    """A finding, with as much detail as tells it from the others of its role."""
    varies = plan.varies[spec.role]
    parts = [
        when("comparison" in varies or not with_endpoint, versus(plan, spec)),
        when("pocket" in varies, pocket(plan, spec.pocket)),
    ]
    details = ", ".join(filter(None, parts))
    return endpoint(plan, spec.endpoint) + when(details, f" ({details})") if with_endpoint else details


def outcome_named(plan: Plan, spec: FindingSpec) -> str:
    """Markdown: a finding's endpoint, and its pocket if that tells it from others."""
    return name(endpoint(plan, spec.endpoint)) + when(
        "pocket" in plan.varies[spec.role], f" in {name(pocket(plan, spec.pocket))}"
    )


def unit_noun(spec: FindingSpec) -> str:
    return "task" if spec.unit == "task" else "pair" if spec.paired and spec.unit == "pair" else "run"


def row_noun(spec: FindingSpec) -> str:
    """What each of a paired finding's differences is taken on."""
    return "task" if spec.unit == "run" else unit_noun(spec)


def independent_noun(spec: FindingSpec) -> str:
    """What a finding's test takes as independent."""
    return DESIGNS[spec.design].noun or unit_noun(spec)


def unit_count(spec: FindingSpec, units: float, others: float | None = None) -> str:
    """`12 tasks`; for unpaired arms `5 runs a side`, or `5 against 40 runs` if the comparator has `others`."""
    if spec.paired and spec.unit != "run":
        return count(units, unit_noun(spec))
    if others in (None, units):
        return f"{count(units, unit_noun(spec))} a side"
    return f"{units:,.0f} against {others:,.0f} {unit_noun(spec)}s"


def units_of(plan: Plan, key: str) -> str:
    """What an endpoint's values count."""
    measured = plan.endpoints[key]
    return measured.currency(key) or measured.units or when(measured.counts_tokens(key), "tokens")


def with_units(plan: Plan, key: str) -> str:
    """An endpoint as the title of an axis or a column of arms' values."""
    units = "%" if plan.endpoints[key].kind == "binary" else units_of(plan, key)
    return endpoint(plan, key) + when(units and units.casefold() != endpoint(plan, key).casefold(), f" ({units})")


def runs_where(plan: Plan, given: str) -> str:
    """The runs in which a binary endpoint holds."""
    return "successful runs" if plan.endpoints[given].better == "higher" else f"runs with {endpoint(plan, given)}"


def measure(plan: Plan, spec: FindingSpec) -> str:
    """What a finding measures, for a reader who has not met its definition."""
    text = (
        endpoint(plan, spec.endpoint)
        if spec.binary or plan.endpoints[spec.endpoint].currency(spec.endpoint)
        else with_units(plan, spec.endpoint)
    )
    return text + (f", {runs_where(plan, spec.given)} only" if spec.given else "")


def task_value(plan: Plan, spec: FindingSpec) -> str:
    """What an arm's value on one task is."""
    value = when(not spec.binary and spec.seeds != 1, f"{spec.reduce} ") + with_units(plan, spec.endpoint)
    return value + when(spec.judged, ", by the judge")


def estimate_name(spec: FindingSpec) -> str:
    method = method_of(spec)
    if spec.ratio:
        return "geometric mean ratio" if method.reads == "means" else "typical ratio"
    return method.estimate


def plain_estimate_name(spec: FindingSpec) -> str:
    """The same for a reader who has not met the method."""
    return "typical difference" if method_of(spec).reads == "ranks" and not spec.ratio else estimate_name(spec)


def test_name(spec: FindingSpec) -> str:
    repeated = method_of(spec).key == "mcnemar" and spec.unit == "task" and (spec.seeds != 1 or len(spec.levels) > 1)
    return WITH_REPEATS if repeated else method_of(spec).name


def test_reason(plan: Plan, spec: FindingSpec) -> str:
    """Why a finding has its test. Nothing here looks at the data."""
    declared = plan.endpoints[spec.endpoint]
    if spec.design != "plain":
        return "a judge scores it" if spec.judged else "the design"
    if declared.test:
        return "named in the plan"
    shape = "not known to be normal" if declared.distribution == "unknown" else f"declared {declared.distribution}"
    return f"{'paired' if spec.paired else 'unpaired'}, and {'binary' if spec.binary else shape}"


def corrected(plan: Plan, spec: FindingSpec) -> bool:
    return plan.first_step(spec) < spec.alpha


def adjusted(plan: Plan, spec: FindingSpec) -> bool:
    """Whether its adjusted p differs from its p: by its family's correction, or by the plan's looks."""
    return corrected(plan, spec) or bool(plan.looks and spec.role == "confirmatory")


def conditions(where: Mapping[str, Sequence[str]]) -> str:
    return series(f"{column} is {series((v or 'blank' for v in values), 'or')}" for column, values in where.items())


def budget(plan: Plan, key: str) -> str:
    limits = plan.endpoints[key].within.items()
    return series(f"{endpoint(plan, other)} is at most {amount(plan, other, limit)}" for other, limit in limits)


def amount(plan: Plan, key: str, value: float) -> str:
    """A number that the plan gives for an endpoint, with its units."""
    sign = plan.endpoints[key].currency(key)
    units = "point" if (value, units_of(plan, key)) == (1, "points") else units_of(plan, key)
    return f"{sign}{exact(value)}" if sign else f"{exact(value)} {units}".rstrip()


def definition(plan: Plan, key: str) -> str:
    """How an endpoint is computed from the results' columns."""
    measured = plan.endpoints[key]
    text = " − ".join([" + ".join(measured.added(key)), *measured.subtract])
    if scores := measured.normalise:
        text += f", rescaled so that {when(scores.low, f'{scores.low} is 0 and ')}{scores.high} is 1"
    if condition := measured.when:
        limits = [f"{word.replace('_', ' ')} {exact(limit)}" for word, limit in condition.limits.items()]
        text += f" is {series(condition.equals, 'or') or series(limits)}"
    elif measured.kind == "binary":
        text += " is true"
    text = f"the column {key}" if text == key else text
    text += when(measured.within, f", and {budget(plan, key)}")
    if reference := measured.reference:
        text += f", as scored by a judge and corrected with labels on {count(reference.tasks, 'drawn task')}"
    return text + (f", only where {endpoint(plan, measured.given)} holds" if measured.given else "")


def labellers(plan: Plan, key: str) -> str:
    """A sentence on who or what gives a judged endpoint its reference labels."""
    by = plan.references[key].by
    return f"The labels come from {by.rstrip('.')}." if by else "The plan does not say who or what gives the labels."


def population(plan: Plan, key: str) -> str:
    """What a pocket's findings set out to speak for."""
    members = plan.pocket(key)
    if not plan.has_tasks:
        return "runs like these, over seeds"
    where = f" where {conditions(members.where)}" if members.where else when(key != "all", f" like {pocket(plan, key)}")
    if plan.unit == "task":
        return f"tasks of the kind sampled{where}" + when(plan.columns.benchmark, ", with benchmarks weighing equally")
    where = where if members.where else when(key != "all", f" among {pocket(plan, key)}")
    return (
        f"the {count(members.task_count, 'planned task')}{where}"
        if members.task_count
        else f"the tasks that were run{where}"
    )


def size(plan: Plan, key: str) -> str:
    """The registered tasks and seeds of a pocket."""
    tasks, seeds = plan.pocket(key).task_count, plan.written_seeds(key)
    if tasks:
        levels = when(len(plan.levels_in(key)) > 1, f" × {len(plan.levels_in(key))} levels")
        others = series(f"{plan.seeds_of(each):,} for {arm(plan, each)}" for each in plan.arms if plan.seeds_of(each))
        return f"{count(tasks, 'task')}{levels} × {count(seeds or 1, 'seed')}" + when(others, f" ({others})")
    parts = [when(plan.has_tasks, "tasks not specified"), count(seeds, "seed") if seeds else "seeds not specified"]
    return ", ".join(filter(None, parts))


def margin(plan: Plan, spec: FindingSpec) -> str:
    """The largest tolerated loss, without its sign."""
    assert spec.margin is not None
    if spec.ratio:
        return worse_by(spec, spec.margin)
    return points(-spec.margin) if spec.binary else amount(plan, spec.endpoint, -spec.margin)


def worse_by(spec: FindingSpec, gain: float) -> str:
    """A ratio's negative gain, which is a logarithm, as a share of the comparator's value."""
    return f"{number(100 * abs(math.expm1(spec.sign * gain)))}%"


def margin_limits(spec: FindingSpec) -> tuple[float | None, float | None]:
    """Where a finding's margins lie, below and above no difference, on the reported scale."""
    if spec.equivalence:
        return (1 / spec.equivalence if spec.ratio else -spec.equivalence), spec.equivalence
    if spec.margin is None:
        return None, None
    limit = math.exp(spec.sign * spec.margin) if spec.ratio else spec.sign * spec.margin
    return (limit, None) if spec.sign > 0 else (None, limit)


def for_equivalence(plan: Plan, spec: FindingSpec) -> str:
    """What follows a test's name if it tests for equivalence."""
    return f", for equivalence within {equivalence_margin(plan, spec)}" if spec.equivalence else ""


def equivalence_margin(plan: Plan, spec: FindingSpec) -> str:
    assert spec.equivalence is not None
    if spec.ratio:
        return f"a factor of {exact(spec.equivalence)}"
    return f"±{points(spec.equivalence) if spec.binary else amount(plan, spec.endpoint, spec.equivalence)}"
