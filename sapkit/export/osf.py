"""The plan as plain text under the headings of OSF's preregistration form."""

import json
from collections.abc import Iterable, Iterator

from sapkit.analyses.sizing.tables import differences
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.base import Described
from sapkit.present.blocks import unmarked
from sapkit.present.text import one_line
from sapkit.registration.text import entry_lines
from sapkit.registry.meaning import walk
from sapkit.simulation.scenarios import simulate
from sapkit.study import Study
from sapkit.words import rules, terms
from sapkit.words.numbers import chance, count, exact, rate, series, when

YOURS = "[The plan does not say. Complete this yourself.]"

# The question that a rule answers: by its key, or else by the key's first part. Any other is an inference criterion.
_QUESTIONS = {
    "unit": "Study design",
    "leaderboard": "Statistical models",
    "contract.axes": "Study design",
    "contract.usable": "Study design",
    "shakedown": "Data collection procedures",
    "looks": "Stopping rule",
    "tasks": "Sample size",
    "pockets": "Sample size",
    "endpoints": "Measured variables",
    "boundaries": "Data exclusion",
    "inclusion": "Data exclusion",
    "duplicates": "Data exclusion",
    "repetitions": "Missing data",
    "rules.attrition": "Missing data",
    "rules.guards": "Missing data",
}


def osf_text(study: Study) -> str:
    """Each of the form's questions with the plan's answer, to paste in. A question that it cannot answer says so."""
    plan = study.plan
    ruled = _rules_by_question(plan)
    form: dict[str, dict[str, Iterable[str]]] = {
        "Study Information": {
            "Title": [plan.title],
            "Description": [plan.description or ""],
            "Hypotheses": _hypotheses(plan),
        },
        "Design Plan": {"Study type": [], "Blinding": [], "Study design": _design(plan), "Randomization": []},
        "Sampling Plan": {
            "Existing data": [],
            "Explanation of existing data": [],
            "Data collection procedures": _procedures(plan),
            "Sample size": _sample_size(plan),
            "Sample size rationale": _rationale(study),
            "Stopping rule": [],
        },
        "Variables": {
            "Manipulated variables": _manipulated(plan),
            "Measured variables": _measured(plan),
            "Indices": _indices(plan),
        },
        "Analysis Plan": {
            "Statistical models": _models(plan),
            "Transformations": _transformations(plan),
            "Inference criteria": [],
            "Data exclusion": [when("Data exclusion" not in ruled, "None.")],
            "Missing data": [when(plan.findings, "A blank value is missing, and is never read as zero.")],
            "Exploratory analysis": _exploratory(plan),
        },
        "Other": {"Registration": _registration(study), "Every registered rule": _rules(study)},
    }
    parts = []
    for section, questions in form.items():
        parts.append(f"{section}\n{'=' * len(section)}")
        for question, answer in questions.items():
            lines = "\n".join(filter(None, map(one_line, [*ruled.get(question, ()), *answer])))
            parts.append(f"{question}\n{'-' * len(question)}\n{lines or YOURS}")
    return "\n\n".join(parts) + "\n"


def _rules_by_question(plan: Plan) -> dict[str, list[str]]:
    """Every rule in the report's own words."""
    found: dict[str, list[str]] = {}
    for rule in (*rules.experiment_rules(plan), *rules.contract_rules(plan)):
        block, _, name = rule.key.partition(".")
        question = _QUESTIONS.get(rule.key) or _QUESTIONS.get(block, "Inference criteria")
        if block == "families" and plan.families[name].role != "confirmatory":
            question = "Exploratory analysis"
        elif rule.key == "contract":
            question = "Missing data"
        found.setdefault(question, []).append(f"{rule.title}: {unmarked(rule.sentence)}")
    return found


def _named(name: str, element: Described | None) -> str:
    return f"{name} ({element.description.rstrip('. ')})" if element and element.description else name


def _in_pocket(spec: FindingSpec) -> str:
    return when(spec.pocket != "all", f", in the pocket {spec.pocket}")


def _finding(spec: FindingSpec) -> str:
    levels = terms.between(spec, ", between {} and {}")
    return f"{spec.treatment} against {spec.comparator} on {spec.endpoint}{levels}{_in_pocket(spec)}"


def _hypotheses(plan: Plan) -> Iterator[str]:
    for number, spec in enumerate(plan.confirmatory, 1):
        claim = f"{'higher' if spec.sign > 0 else 'lower'} under {spec.treatment} than under {spec.comparator}"
        if spec.equivalence:
            margin = terms.equivalence_margin(plan, spec)
            claim = f"equivalent under {spec.treatment} and {spec.comparator}, within {margin}"
        elif spec.margin is not None and plan.rules.success == "non_inferior":
            claim = f"less than {terms.margin(plan, spec)} worse under {spec.treatment} than under {spec.comparator}"
        elif spec.between:
            claim = (
                f"improved more by {spec.treatment} over {spec.comparator}{terms.between(spec, ' at {} than at {}')}"
            )
        yield f"H{number}. The endpoint {spec.endpoint} is {claim}{_in_pocket(spec)}."
    if contract := plan.contract:
        yield f"At least {contract.required_axes} of the {len(contract.axes)} difficulty axes are measurable."
    for name, question in plan.sizing.questions.items() if plan.sizing else ():
        asked = f"{differences(question.deltas)} from a rate of {rate(question.baseline)}"
        yield f"Question {_named(name, question)}: {asked}."


def _design(plan: Plan) -> Iterator[str]:
    for name, comparison in plan.comparisons.items():
        pairing = terms.pairing(plan, name)
        arms = f"{comparison.treatment} against {comparison.comparator}"
        yield f"Comparison {_named(name, comparison)}: {arms}, {pairing}."
    for name, pocket in plan.pockets.items():
        if pocket.description or pocket.task_ids:
            yield f"Pocket {_named(name, pocket)}{when(pocket.task_ids, f': the tasks {series(pocket.task_ids)}')}."


def _procedures(plan: Plan) -> Iterator[str]:
    for name, condition in plan.shakedown.conditions.items() if plan.shakedown else ():
        yield f"Exit condition {_named(name, condition)}."
    if plan.control:
        yield f"The baseline is fixed by the hashes of {series(plan.control)}."


def _sample_size(plan: Plan) -> Iterator[str]:
    if plan.repetitions.pilot:
        yield f"The pilot has {count(plan.repetitions.pilot, 'seed')}."
    for name, stratum in plan.sizing.strata.items() if plan.sizing else ():
        yield f"Stratum {name}: {'as in the manifest' if stratum.items is None else count(stratum.items, 'item')}."


def _rationale(study: Study) -> Iterator[str]:
    plan = study.plan
    if plan.confirmatory and plan.power and plan.power.simulates:
        for row in simulate(plan).to_frame().itertuples():
            yield (
                f"In the scenario {_named(row.scenario, plan.power.scenarios.get(row.scenario))}, "
                f"{chance(row.supported)} of {row.studies:,} simulated studies were supported."
            )
    for row in study.sizing.counts.itertuples() if study.sizing else ():
        yield f"Question {row.question} needs {row.required:,} items per arm to detect {differences([row.delta])}."


def _manipulated(plan: Plan) -> Iterator[str]:
    for name in plan.required_arms:
        yield f"Arm {_named(name, plan.arms.get(name))}."
    for name, axis in plan.contract.axes.items() if plan.contract else ():
        order = "from easiest to hardest" if axis.ordinal else "in no order"
        yield f"Axis {_named(name, axis)}: levels {series(axis.levels)}, {order}. Chance is {exact(axis.chance)}."


def _measured(plan: Plan) -> Iterator[str]:
    yield from (f"{name}: {endpoint.description}" for name, endpoint in plan.endpoints.items() if endpoint.description)
    if plan.contract:
        yield "Whether each item was answered correctly."


def _indices(plan: Plan) -> Iterator[str]:
    indices = {spec.endpoint: spec.reduce for spec in plan.findings if spec.unit != "pair" and spec.test != "iqm"}
    for endpoint, reduce in indices.items():
        yield f"An arm's repeats of {endpoint} within a task are reduced to their {reduce}."
    if plan.findings and not indices:
        yield "None: each run's value is analysed as it is."
    if plan.contract:
        yield "The difficulty drop, as under Inference criteria."


def _models(plan: Plan) -> Iterator[str]:
    for number, spec in enumerate(plan.confirmatory, 1):
        test = "two one-sided tests of equivalence, by the" if spec.equivalence else "the two-sided"
        yield f"H{number}. {_finding(spec)}: {test} {terms.test_name(spec)}."
    if plan.contract:
        yield "The test of replication, as under Inference criteria."


def _transformations(plan: Plan) -> Iterator[str]:
    logged = [name for name, endpoint in plan.endpoints.items() if endpoint.scale == "ratio"]
    yield f"The logarithm of {series(logged)} is analysed, and reported as a ratio." if logged else "None."


def _exploratory(plan: Plan) -> Iterator[str]:
    others = [f"In {spec.family}: {_finding(spec)}." for spec in plan.findings if spec.role != "confirmatory"]
    yield from others or ["None is registered."]


def _registration(study: Study) -> Iterator[str]:
    record = study.registration.record
    yield f"SHA-256 of the plan: {study.digest}"
    yield f"SHA-256 of its record: {record.head}" if record.entries else "The plan has not been frozen."
    yield from entry_lines(record.entries)


def _rules(study: Study) -> Iterator[str]:
    for key, value in walk(study.inspection.meaning):
        if not isinstance(value, dict):
            yield f"{key}: {json.dumps(value, ensure_ascii=False)}"
