import pytest

import sapkit
from sapkit.export.osf import osf_text
from sapkit.present.blocks import unmarked
from sapkit.words.rules import contract_rules, experiment_rules


def answers(example, *settings):
    study = sapkit.open_study(sapkit.example(example), overrides=settings)
    return study.plan, {part.split("\n")[0]: part for part in osf_text(study).split("\n\n")}


@pytest.mark.parametrize("example", ["documentation-experiment", "stop-contract"])
def test_every_rule_is_in_the_form_in_the_reports_words(example):
    plan, form = answers(example, *["power.studies=100"] * (example != "stop-contract"))
    rules = [*experiment_rules(plan), *contract_rules(plan)]
    assert len(rules) > 5
    assert [rule.key for rule in rules if unmarked(rule.sentence) not in "\n".join(form.values())] == []


def test_a_plan_without_tasks_does_not_claim_tasks():
    _, form = answers("paper-claims")
    assert "Unit: The pair of runs with one seed" in form["Study design"]
    assert not [question for question in ("Study design", "Sample size", "Indices") if "task" in form[question]]
