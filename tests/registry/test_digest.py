"""The digest covers what a plan means, and nothing else."""

import copy
import random
import shutil
from pathlib import Path
from typing import get_args

import pytest
import yaml
from pydantic import ValidationError

from sapkit import Plan, load_plan
from sapkit.plan.base import Block
from sapkit.registry.meaning import digest, meaning
from sapkit.resources import example, example_names

NOT_RULES = {
    "Plan.data",
    "Plan.labels",
    "Plan.simulated",
    "Plan.claims",
    "Plan.notes",
    "Power.pilot",
    "Layout.attributes",
    "Layout.sheet",
    "Layout.encoding",
    "Sizing.manifest",
    "Scores.file",
    "ExitCondition.met",
    "ExitCondition.evidence",
}


def shuffled(tree, rng):
    if not isinstance(tree, dict):
        return tree
    return {key: shuffled(tree[key], rng) for key in rng.sample(list(tree), len(tree))}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("alpha: 0.05", "# the usual level\n\nalpha: 0.050  # two-sided"),
        ("alpha: 0.05", "alpha: '5e-2'"),
        ("alpha: 0.05\n", ""),
        ("\n", "\r\n"),
        ("data: runs.csv", "data: [elsewhere/*.csv]\nsimulated: true\nlayout: {encoding: cp1252, sheet: runs}"),
        ("[primary]", "primary"),
        ("[solved, cost]", "[cost, solved]"),
        ("role: confirmatory", "role: confirmatory, alpha: 0.05, correction: holm, pockets: [all]"),
        ("kind: binary", "kind: binary, column: solved, test: mcnemar, reduce: mean, better: higher"),
        ("better: lower", "better: lower, kind: continuous, test: wilcoxon, reduce: median"),
        ("tasks: 12", "tasks: 12\nunit: task\npockets: {}\nrepetitions: {tolerance: 0.05}\nboundaries: null"),
    ],
)
def test_spelling_and_explicit_defaults_keep_the_digest(frozen, old, new):
    frozen.edit(old, new)
    assert frozen.entries[0]["digest"] in frozen.ok("verify")


def test_key_order_keeps_the_digest(desk):
    desk.edit("  primary: {treatment: hinted, comparator: plain}", "  primary: {each_against: plain}")
    desk.add("arms: {plain: {}, hinted: {}, coached: {}, silent: {}}")
    desk.ok("freeze")
    tree = yaml.safe_load(desk.plan.read_text())
    for seed in range(10):
        desk.write("plan.yaml", yaml.safe_dump(shuffled(tree, random.Random(seed)), sort_keys=False))
        desk.ok("verify")


def fields(node, path=()):
    """Every key that the schema allows in the blocks of this plan, whether it is written or not."""
    if isinstance(node, Block):
        for key, field in type(node).model_fields.items():
            yield (*path, key), f"{type(node).__name__}.{key}", field.annotation
            if f"{type(node).__name__}.{key}" not in NOT_RULES:
                yield from fields(getattr(node, key), (*path, key))
    elif isinstance(node, dict | tuple):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from fields(child, (*path, key))


def choices(annotation):
    for argument in get_args(annotation):
        yield from [argument] if isinstance(argument, str) else choices(argument)


def other_values(value, annotation, names):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value * (1 - 1e-9), value + 1, value - 1, 1e-9]
    if isinstance(value, list | dict) and value:
        longer = [[*value, "other"], [*value, 0.37]] if isinstance(value, list) else []
        return [*longer, value[1:] if isinstance(value, list) else dict(list(value.items())[1:])]
    return [*choices(annotation), "other", 0.037, 37, *names, {"other": "other"}, *({name: 0.37} for name in names)]


def changed_plans(plan):
    """For each key, the plan with one valid change there that is more than writing out a default."""
    tree, names = plan.model_dump(mode="json", warnings=False), [*plan.endpoints, *plan.comparisons]
    for path, field, annotation in fields(plan):
        changed = parent = copy.deepcopy(tree)
        for step in path[:-1]:
            parent = parent[step]
        value = parent[path[-1]]
        for parent[path[-1]] in other_values(value, annotation, names):
            try:
                other = Plan.model_validate(changed)
            except ValidationError:
                continue
            written_out = value is None and field.endswith((".test", ".reduce", ".correction"))
            if other.findings != plan.findings or (
                other.model_dump(mode="json", warnings=False) != tree and not written_out
            ):
                yield path, field, changed
                break


def test_changing_any_rule_fails_verification(desk):
    desk.add("pockets: {hard: {where: {level: 3}}}\narms: {hinted: {}}\ninclusion: {status: done}")
    desk.add("boundaries: {column: set, segments: {early: a, late: b}, pool: late}")
    desk.add("shakedown: {conditions: {cheap: {check: ceiling, endpoint: cost, limit: 9}}}")
    desk.edit("  attrition:", "  non_inferiority: {endpoint: solved, margin: -0.5}\n  attrition:")
    desk.ok("freeze")
    tried = set()
    for path, field, changed in changed_plans(load_plan(desk.plan)):
        desk.write("plan.yaml", yaml.safe_dump(changed))
        run = desk("verify")
        if field not in NOT_RULES and run.status != 2:  # 2: it now cites a file or a rule that does not exist
            assert run.status == 1, path
            assert f"  {path[0]}" in run.text
            tried.add(field)
    assert len(tried) >= 55


@pytest.mark.parametrize("name", example_names())
def test_every_key_of_the_examples_is_in_the_digest_or_known_not_to_be(name):
    plan = load_plan(example(name))
    rules = meaning(plan)
    for path, field, changed in changed_plans(plan):
        same = digest(meaning(Plan.model_validate(changed), rules)) == digest(rules)
        assert same == (field in NOT_RULES), path


@pytest.fixture
def format_1(desk):
    """A record that release 0.1.0 wrote. Never make it again: it stands for the records that users hold."""
    shutil.rmtree(desk.folder)
    shutil.copytree(Path(__file__).parent / "format_1", desk.folder)
    return desk


def test_a_format_1_record_verifies_and_keeps_its_verdict(format_1):
    format_1.ok("verify")
    results = format_1.results()
    assert (results["verdict"], results["registered"], results["post_hoc_verdict"]) == ("supported", True, None)


@pytest.fixture
def later_release(monkeypatch):
    """A schema with a new key, a default that has moved, and a derived default that has moved."""
    from sapkit.plan.experiment import Family, Repetitions
    from sapkit.plan.rules import Rules

    class LaterRules(Rules):
        futility: float = 0.3
        success: str = "all"

    class LaterRepetitions(Repetitions):
        tolerance: float = 0.25

    class LaterPlan(Plan):
        rules: LaterRules = LaterRules()
        repetitions: LaterRepetitions = LaterRepetitions()

    for module in ("plan.schema", "plan.loading", "registry.meaning"):
        monkeypatch.setattr(f"sapkit.{module}.Plan", LaterPlan)
    monkeypatch.setattr(Family, "applied_correction", property(lambda family: family.correction or "bonferroni"))


def test_a_later_release_analyses_under_the_recorded_defaults(format_1, later_release):
    from sapkit import open_study

    assert load_plan(format_1.plan).rules.success == "all"
    format_1.ok("verify")
    study = open_study(format_1.plan)
    assert (study.plan.rules.success, study.plan.repetitions.tolerance) == ("any", 0.05)
    assert {spec.correction for spec in study.plan.findings} == {"holm"}
    assert (study.analysis.verdict, study.results.registered) == ("supported", True)
    assert study.digest == study.registration.record.versions[-1].digest


def test_under_a_later_release_a_users_own_change_still_counts(format_1, later_release):
    format_1.edit("rules:", "rules:\n  futility: 0.3")
    format_1.ok("verify")
    format_1.edit("futility: 0.3", "futility: 0.4")
    assert "rules.futility: (absent) -> 0.4" in format_1.refused("verify", status=1)
    format_1.ok("amend", "--reason", "Add a futility rule", "--results-seen")
    assert [change["key"] for change in format_1.entries[-1]["changes"]] == ["rules.futility"]
    assert format_1.entries[-1]["plan"]["rules"]["success"] == "any"
    format_1.ok("verify")


def test_removing_a_written_rule_is_a_change(frozen):
    frozen.edit("  attrition: 0.2\n", "")
    assert "rules.attrition: 0.2 -> 0.15" in frozen.refused("verify", status=1)
