"""The plan as plain text under the headings of OSF's preregistration form."""

import json
from collections.abc import Iterable, Iterator, Mapping

from sapkit.analyses.experiment.finding import TEST_NAMES
from sapkit.analyses.registration.text import entry_lines
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.base import Described
from sapkit.present.blocks import one_line
from sapkit.registry.meaning import walk
from sapkit.study import Study
from sapkit.words.numbers import count, percent, points, series

YOURS = "[The plan does not say. Complete this yourself.]"

_CORRECTIONS = {"holm": "Holm's", "bh": "the Benjamini-Hochberg", "bonferroni": "Bonferroni's", "none": "no"}


def osf_text(study: Study) -> str:
    """Each of the form's questions with the plan's answer, to paste in. A question that it cannot answer says so."""
    plan = study.plan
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
            "Inference criteria": _criteria(plan),
            "Data exclusion": _exclusion(plan),
            "Missing data": _missing(plan),
            "Exploratory analysis": _exploratory(plan),
        },
        "Other": {"Registration": _registration(study), "Every registered rule": _rules(study)},
    }
    parts = []
    for section, questions in form.items():
        parts.append(f"{section}\n{'=' * len(section)}")
        for question, answer in questions.items():
            lines = "\n".join(filter(None, map(one_line, answer)))
            parts.append(f"{question}\n{'-' * len(question)}\n{lines or YOURS}")
    return "\n\n".join(parts) + "\n"


def _named(name: str, element: Described | None) -> str:
    return f"{name} ({element.description.rstrip('. ')})" if element and element.description else name


def _finding(spec: FindingSpec) -> str:
    pocket = "" if spec.pocket == "all" else f" in the pocket {spec.pocket}"
    return f"{spec.treatment} against {spec.comparator} on {spec.endpoint}{pocket}"


def _filter(conditions: Mapping[str, tuple[str, ...]]) -> str:
    return series([f"{column} is {' or '.join(values)}" for column, values in conditions.items()])


def _hypotheses(plan: Plan) -> Iterator[str]:
    for number, spec in enumerate(plan.confirmatory, 1):
        claim = f"{'higher' if spec.sign > 0 else 'lower'} under {spec.treatment} than under {spec.comparator}"
        if spec.equivalence:
            claim = f"equivalent under {spec.treatment} and {spec.comparator}, within a margin of {spec.equivalence:g}"
        pocket = "" if spec.pocket == "all" else f", in the pocket {spec.pocket}"
        yield f"H{number}. The endpoint {spec.endpoint} is {claim}{pocket}."
    if contract := plan.contract:
        yield f"At least {contract.required_axes} of the {len(contract.axes)} difficulty axes are measurable."
    for name, question in plan.sizing.questions.items() if plan.sizing else ():
        deltas = series([f"{delta:g}" for delta in question.deltas])
        yield f"Question {_named(name, question)}: differences of {deltas} from a rate of {question.baseline:g}."


def _design(plan: Plan) -> Iterator[str]:
    for name, comparison in plan.comparisons.items():
        pairing = "paired" if comparison.paired else "independent samples"
        arms = f"{comparison.treatment} against {comparison.comparator}"
        yield f"Comparison {_named(name, comparison)}: {arms}, {pairing}."
    if plan.findings and plan.unit == "task":
        yield "The unit of analysis is the task, so the claim is about tasks in general."
    elif plan.findings:
        yield "The unit of analysis is the pair of runs with one task and seed, so the claim is about these tasks only."
    for name, pocket in plan.pockets.items():
        members = f"the runs where {_filter(pocket.where)}" if pocket.where else f"the tasks {series(pocket.task_ids)}"
        yield f"Pocket {_named(name, pocket)}: {members}."
    if plan.contract:
        low, high = plan.contract.usable
        yield (
            f"Calibration selects, for each ordinal axis, the inner level whose accuracy is between {low:g} and "
            f"{high:g} and nearest that band's middle. Two forms with no item in common then confirm it."
        )


def _procedures(plan: Plan) -> Iterator[str]:
    if plan.shakedown:
        conditions = "; ".join(_named(name, condition) for name, condition in plan.shakedown.conditions.items())
        yield f"Runs count as data only once these exit conditions of the shakedown are met: {conditions}."
    if plan.control:
        yield f"The baseline is fixed by the hashes of {series(plan.control)}."


def _sample_size(plan: Plan) -> Iterator[str]:
    for name in dict.fromkeys(spec.pocket for spec in plan.findings):
        if seeds := plan.registered_seeds(name):
            tasks = plan.pocket(name).task_count
            size = count(tasks, "task") if tasks else "tasks not registered"
            yield f"Pocket {name}: {size}, with {count(seeds, 'seed')} for each task and arm."
    if plan.repetitions.pilot:
        yield f"The pilot has {count(plan.repetitions.pilot, 'seed')} for each task and arm."
    for name, stratum in plan.sizing.strata.items() if plan.sizing else ():
        yield f"Stratum {name}: {'as in the manifest' if stratum.items is None else count(stratum.items, 'item')}."


def _rationale(study: Study) -> Iterator[str]:
    simulates = study.plan.confirmatory and study.plan.power and study.plan.power.simulates
    for result in study.simulate(search=False).scenarios if simulates else ():
        chance = result.trials.verdicts["supported"]
        yield (
            f"In the scenario {_named(result.name, result.assumed)}, {percent(chance.value, 1)} of "
            f"{result.trials.studies:,} simulated studies were supported (standard error {points(chance.mc_error, 1)})."
        )
    for row in study.sizing.to_dict()["sizing"] if study.sizing else ():
        yield f"Question {row['question']} needs {row['required']:,} items per arm to detect {row['delta']:g}."


def _manipulated(plan: Plan) -> Iterator[str]:
    for name in plan.compared_arms:
        yield f"Arm {_named(name, plan.arms.get(name))}."
    for name, axis in plan.contract.axes.items() if plan.contract else ():
        order = "from easiest to hardest" if axis.ordinal else "in no order"
        yield f"Axis {_named(name, axis)}: levels {series(axis.levels)}, {order}. Chance is {axis.chance:g}."


def _measured(plan: Plan) -> Iterator[str]:
    for name, endpoint in plan.endpoints.items():
        formula = " - ".join([" + ".join(endpoint.added(name)), *endpoint.subtract])
        terms = [f"Endpoint {_named(name, endpoint)}: {endpoint.kind}, read as {formula}; {endpoint.better} is better"]
        terms += [
            f"a success counts only if {other} is at most {most:,.12g}" for other, most in endpoint.within.items()
        ]
        terms += [f"it has a value only where {endpoint.given} holds"] if endpoint.given else []
        yield "; ".join(terms) + "."
    if plan.contract:
        yield "Whether each item was answered correctly."


def _indices(plan: Plan) -> Iterator[str]:
    if plan.unit == "task":
        for endpoint, reduce in dict.fromkeys((spec.endpoint, spec.reduce) for spec in plan.findings):
            yield f"An arm's repeats of {endpoint} within a task are reduced to their {reduce}."
    elif plan.findings:
        yield "None: each run's own value is analysed."
    if plan.contract:
        yield "The drop: form A's accuracy at the selected level's easier neighbour, less that at its harder one."


def _models(plan: Plan) -> Iterator[str]:
    for number, spec in enumerate(plan.confirmatory, 1):
        test = "two one-sided tests of equivalence, by the" if spec.equivalence else "the two-sided"
        yield f"H{number}. {_finding(spec)}: {test} {TEST_NAMES[spec.test]}."
    if plan.contract:
        yield "An exact one-sided binomial test against chance on each form. An axis takes the larger p-value."


def _transformations(plan: Plan) -> Iterator[str]:
    logged = [name for name, endpoint in plan.endpoints.items() if endpoint.scale == "ratio"]
    yield f"The logarithm of {series(logged)} is analysed, and reported as a ratio." if logged else "None."


def _criteria(plan: Plan) -> Iterator[str]:
    rules = plan.rules
    for family, spec in {spec.family: spec for spec in plan.confirmatory}.items():
        yield f"The family {family} is tested at {spec.alpha:g} with {_CORRECTIONS[spec.correction]} correction."
    if plan.confirmatory:
        needed = "one confirmatory finding" if rules.success == "any" else "every confirmatory finding"
        yield f"Support needs {needed} to be significant in favour, and none to be significant against."
    if veto := rules.non_inferiority:
        reads = "confidence bound" if veto.reads == "bound" else "estimate"
        yield (
            f"Support is vetoed unless {veto.endpoint} is significantly better, or its {reads} shows a loss of less "
            f"than {-100 * veto.margin:g} percentage points."
        )
    for name, condition in rules.failure_conditions.items():
        yield (
            f"The outcome {_named(name, condition)} counts against the treatment: {condition.quantity} of "
            f"{_finding(condition.finding.resolve(plan))} is {condition.comparison.replace('_', ' ')} "
            f"{condition.number:g}."
        )
    if contract := plan.contract:
        yield (
            f"An axis is measurable if its Holm-adjusted p-value over all axes is at most {plan.alpha:g} and its drop "
            f"is at least {contract.min_difficulty_drop:g}. The verdict is go with {contract.required_axes} or more."
        )


def _exclusion(plan: Plan) -> Iterator[str]:
    if plan.inclusion:
        yield f"A run is analysed only if {_filter(plan.inclusion)}."
    if split := plan.boundaries:
        pooled = _filter({split.column: split.segments[split.pool]})
        yield f"Only the segment {split.pool} is analysed, where {pooled}. Segments are never pooled."
    if not (plan.inclusion or plan.boundaries):
        yield "None."


def _missing(plan: Plan) -> Iterator[str]:
    if plan.findings:
        yield (
            "A blank value is missing, and is not imputed. A continuous finding is only described if the arms' shares "
            f"of runs with a value differ by more than {plan.rules.attrition:g}, and a confirmatory one if an arm "
            f"lacks more than {plan.repetitions.tolerance:g} of its registered runs. It then counts as p = 1."
        )
    if plan.confirmatory and plan.rules.guards:
        yield (
            "Support is withheld if it is lost when runs without a binary value count as the bad outcome, or if a "
            "confirmatory finding that is only described would show harm."
        )
    if plan.contract:
        yield "An axis that cannot be tested counts as p = 1 in the family."


def _exploratory(plan: Plan) -> Iterator[str]:
    others = [spec for spec in plan.findings if spec.role != "confirmatory"]
    for spec in others:
        yield f"Family {spec.family} ({spec.role}, {_CORRECTIONS[spec.correction]} correction): {_finding(spec)}."
    if not others:
        yield "None is registered."


def _registration(study: Study) -> Iterator[str]:
    record = study.registration.record
    yield f"SHA-256 of the plan: {study.digest}"
    yield f"SHA-256 of its record: {record.head}" if record.entries else "The plan has not been frozen."
    yield from entry_lines(record.entries)


def _rules(study: Study) -> Iterator[str]:
    for key, value in walk(study.inspection.meaning):
        if not isinstance(value, dict):
            yield f"{key}: {json.dumps(value, ensure_ascii=False)}"
