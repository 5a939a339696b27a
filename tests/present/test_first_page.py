"""The sentences that qualify a verdict."""

import numpy as np
import pandas as pd
import pytest
from studies import agent_cells, agent_plan, case, plan, seeds

import sapkit
from sapkit.present.blocks import unmarked
from sapkit.present.caveats import caveats
from sapkit.present.terminal import study_text
from sapkit.words.numbers import interval, number, p_value, percent


def said(study):
    return unmarked(" ".join(caveats(study))).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("five-pairs", "With 5 pairs, no result on score could be significant: the smallest possible p is 0.0625"),
        ("identical-arms", "The arms were identical on reliability"),
        ("identical-arms", "rules out the treatment being better by more than 19.4 points"),
        ("ranks-against-mean", "the mean points the other way"),
        ("tango-published", "excludes zero, but the test does not reject"),
        (
            "ten-tasks-in-general",
            "With the pair as the unit, for a claim about these tasks only, the verdict would be supported",
        ),
        (
            "ten-tasks-in-general",
            "the bound, −27.8 points, is not above the margin of −5 points. The bound is stricter",
        ),
        (
            "documentation-supported",
            "With the task as the unit, for a claim about tasks in general, the verdict would be vetoed",
        ),
    ],
)
def test_cases(name, words):
    assert words in said(case(f"paired/{name}"))


def test_a_trade_off():
    study = sapkit.open_study(agent_plan(rules={"attrition": 1}), agent_cells(repeats=10, rates=(0.95, 0.5), factor=2))
    assert "trade-off: the treatment is significantly better on reliability, and significantly worse on cost" in said(
        study
    )


def test_a_saving_among_successes_that_failures_eat_up():
    cells = agent_cells(repeats=20, rates=(0.45, 0.45))
    cells = cells.assign(tokens=np.where((cells.arm == "new") & ~cells.success, 3 * cells.tokens, cells.tokens))
    assert "Over all cells it is not shown" in said(sapkit.open_study(agent_plan(), cells))


def test_a_result_that_rests_on_three_tasks():
    cells = agent_cells(tasks=17).assign(success=lambda f: (f.arm == "new") | ~f.task.isin(["t1", "t4", "t9"]))
    assert "rests on 3 of 17 tasks: t1, t4 and t9" in said(sapkit.open_study(agent_plan(), cells))


def test_each_comparison_has_its_verdict():
    cells = seeds(np.arange(10) * 1.1 + 5, np.arange(10))
    cells = pd.concat([cells, cells[cells.arm == "new"].assign(arm="twin")])
    comparisons = {own: {"treatment": "new", "comparator": own} for own in ("old", "twin")}
    study = sapkit.open_study(plan(comparisons=comparisons, family={"comparisons": ["old", "twin"]}), cells)
    assert "supported for old; inconclusive for twin" in said(study)


def test_a_veto_says_whether_harm_was_shown():
    assert "Harm is not shown either" in case("paired/documentation-vetoed").results.reason


def test_the_terminal_shows_the_verdict_and_every_finding():
    text = " ".join(study_text(case("paired/documentation-supported")).split())
    assert "Verdict: supported" in text
    assert "The task set was not registered" in text
    assert all(limits in text for limits in ("+0.1 to +20.4", "−8,680 to −1,331", "−12,551 to −3,513"))


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        (p_value(0.05004, 0.05), "0.05004"),
        (p_value(0.04996, 0.05), "0.050"),
        (p_value(2**-54), "<0.0001"),
        (p_value(0.999), ">0.99"),
        (percent(0.9996), ">99%"),
        (percent(1), "100%"),
        (number(-0.0004, 2, signed=True), "0.00"),
        (number(1234567.8), "1,234,568"),
        (number(3.14159e-12), "3.14e−12"),
        (interval(-0.01234, 0.0567), "−0.012 to 0.057"),
    ],
)
def test_rounding_never_misleads(shown, wanted):
    assert shown == wanted


def test_tasks_that_only_one_arm_ran_are_counted_out():
    study = sapkit.open_study(agent_plan(), agent_cells().query("arm == 'old' or task not in ('t1', 't2', 't3')"))
    assert "leaves out 3 tasks for which only one arm has a value" in said(study)
    assert study.sensitivity.left_out.tasks == 9
