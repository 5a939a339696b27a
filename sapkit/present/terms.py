"""A plan's elements in words. These return plain text unless they say Markdown."""

from collections.abc import Mapping, Sequence

from sapkit.analysis.finding import TASK_RATES_TEST, TEST_NAMES
from sapkit.plan import FindingSpec, Plan
from sapkit.present.wording import count, exact, series, when
from sapkit.study import Study

VERDICT_NAMES = {"not_evaluable": "not evaluable", "go": "GO", "stop": "STOP"}

CORRECTIONS = {"holm": "Holm", "bh": "Benjamini–Hochberg", "bonferroni": "Bonferroni", "none": "none"}

SUMMARIES = {
    "mcnemar": "difference in rates",
    "two_proportions": "difference in rates",
    "wilcoxon": "Hodges–Lehmann shift",
    "mann_whitney": "Hodges–Lehmann shift",
    "t": "mean difference",
    "welch": "difference in means",
    "permutation": "mean difference",
    "bootstrap": "mean difference",
    "iqm": "difference in interquartile means",
}


def verdict_name(verdict: str) -> str:
    return VERDICT_NAMES.get(verdict, verdict)


def has_tasks(study: Study) -> bool:
    """Before there are results, a plan is taken to have tasks unless it, or its simulation, says otherwise."""
    if study.cells:
        return study.cells.tasks is not None
    if study.simulation and study.simulation.scenarios[0].tasks is None:
        return False
    return bool(study.plan.columns.task)


def by_task(study: Study) -> bool:
    return has_tasks(study) and study.plan.unit == "task"


def unit_noun(study: Study, spec: FindingSpec | None = None) -> str:
    paired = spec.paired if spec else all(own.paired for own in study.plan.findings)
    return "task" if by_task(study) else "pair" if paired else "run"


def unit_count(study: Study, spec: FindingSpec, units: float) -> str:
    return count(units, unit_noun(study, spec)) + when(not spec.paired, " an arm")


def units_of(plan: Plan, endpoint: str) -> str:
    own = plan.endpoints[endpoint]
    return own.units or ("tokens" if own.counts_tokens(endpoint) else "")


def summary_of(spec: FindingSpec) -> str:
    if spec.ratio:
        return (
            "typical ratio" if spec.reduce == "median" or "Hodges" in SUMMARIES[spec.test] else "geometric mean ratio"
        )
    return SUMMARIES[spec.test]


def contrast(spec: FindingSpec) -> str:
    return f"{spec.treatment} {'over' if spec.ratio else 'minus'} {spec.comparator}"


def conditions(where: Mapping[str, Sequence[str]]) -> str:
    return series(f"{column} is {series((own or 'blank' for own in values), 'or')}" for column, values in where.items())


def formula(plan: Plan, name: str) -> str:
    endpoint = plan.endpoints[name]
    return " − ".join([" + ".join(endpoint.added(name)), *endpoint.subtract])


def budget(plan: Plan, name: str) -> str:
    limits = plan.endpoints[name].within.items()
    return series(f"{other} is at most {exact(limit)} {units_of(plan, other)}".rstrip() for other, limit in limits)


def definition(plan: Plan, name: str) -> str:
    endpoint = plan.endpoints[name]
    text = f"{formula(plan, name)} is true" if endpoint.kind == "binary" else formula(plan, name)
    text = f"the column {name}" if text == name else text
    text += f", and {budget(plan, name)}" if endpoint.within else ""
    return text + (f", only where {endpoint.given} holds" if endpoint.given else "")


def population(study: Study, pocket: str) -> str:
    own = study.plan.pocket(pocket)
    if not has_tasks(study):
        return "runs like these, over seeds"
    where = f" where {conditions(own.where)}" if own.where else when(pocket != "all", f" of the pocket {pocket}")
    if by_task(study):
        return f"tasks in general, of the kind sampled{where}"
    return (
        f"the {count(own.task_count, 'registered task')}{where}"
        if own.task_count
        else f"the tasks that were run{where}"
    )


def size(study: Study, pocket: str) -> str:
    """The registered tasks and seeds of a pocket."""
    plan, own = study.plan, study.plan.pocket(pocket)
    seeds = own.seeds or plan.repetitions.confirmatory
    tasks = count(own.task_count, "task") if own.task_count else when(has_tasks(study), "tasks not registered")
    repeats = count(seeds, "seed") if seeds else "seeds not registered"
    return (" × " if own.task_count and seeds else ", ").join(filter(None, [tasks, repeats]))


def finding_name(plan: Plan, spec: FindingSpec, *, endpoint: bool = True) -> str:
    """A finding, with as much detail as tells it from the others of its role."""
    peers = [own for own in plan.findings if own.role == spec.role]
    parts = []
    if not endpoint or any(own.comparison != spec.comparison for own in peers):
        parts.append(f"{spec.treatment} vs {spec.comparator}")
    if any(own.pocket != spec.pocket for own in peers):
        parts.append(f"pocket {spec.pocket}")
    if not endpoint:
        return ", ".join(parts)
    return f"{spec.endpoint} ({', '.join(parts)})" if parts else spec.endpoint


def test_reason(plan: Plan, spec: FindingSpec) -> str:
    """Why a finding has its test. Nothing here looks at the data."""
    endpoint = plan.endpoints[spec.endpoint]
    if endpoint.test:
        return "named in the plan"
    distribution = "declared normal" if endpoint.distribution == "normal" else "not known to be normal"
    distribution = "declared non-normal" if endpoint.distribution == "non-normal" else distribution
    return f"{'paired' if spec.paired else 'unpaired'}, and {'binary' if spec.binary else distribution}"


def corrected(plan: Plan, spec: FindingSpec) -> bool:
    return spec.correction != "none" and len(plan.family_of(spec)) > 1


def test_name(study: Study, spec: FindingSpec) -> str:
    return TASK_RATES_TEST if spec.test == "mcnemar" and by_task(study) else TEST_NAMES[spec.test]
