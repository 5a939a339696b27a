import pytest
from studies import CASES, VETO, agent_cells, agent_plan, plan

import sapkit
from sapkit.cli import main
from sapkit.decision.feasibility import check_plan


def test_five_units_cannot_reject():
    (obstacle,) = check_plan(plan(tasks=5)).fatal
    assert "smallest possible p is 0.0625" in obstacle.message
    assert "at least 6 tasks" in obstacle.message


def test_six_units_cannot_reject_with_two_endpoints_under_holm():
    assert "at least 7 tasks to reach the level 0.025" in check_plan(agent_plan(tasks=6)).fatal[0].message
    assert not check_plan(agent_plan(tasks=7)).obstacles
    assert not check_plan(agent_plan(tasks=3, unit="pair", repetitions={"confirmatory": 3})).obstacles


def test_a_parametric_test_needs_five_units():
    made = plan({"score": {"test": "t"}}, columns={"task": []}, repetitions={"confirmatory": 3})
    assert "at least 5 pairs" in check_plan(made).fatal[0].message


def test_one_hopeless_pocket_is_fatal_only_if_all_must_win():
    keys = {"tasks": 30, "pockets": {"few": {"tasks": ["a", "b"]}}, "family": {"pockets": ["all", "few"]}}
    assert [one.fatal for one in check_plan(plan(**keys)).obstacles] == [False]
    assert [one.fatal for one in check_plan(plan(**keys, rules={"success": "all"})).obstacles] == [True]


@pytest.mark.parametrize(("tasks", "verdict"), [(72, "vetoed"), (73, "supported")])
def test_the_count_that_clears_the_margin_is_the_one_that_the_analysis_needs(tasks, verdict):
    made = agent_plan(tasks=tasks, rules=VETO)
    assert sapkit.analyze(made, agent_cells(tasks=tasks, repeats=2, rates=(1, 1))).verdict == verdict
    assert [("73 tasks" in o.message, o.fatal) for o in check_plan(made).obstacles] == [(True, False)] * (tasks < 73)


def test_a_silent_plan_gets_its_minimums():
    found = check_plan(agent_plan(rules=VETO))
    assert not found.obstacles
    assert "at least 7 " in found.minimums[0]
    assert "at least 73 " in found.minimums[1]


def test_rules_that_work_against_each_other():
    assert "attrition" in check_plan(agent_plan(rules={"success": "all"})).tensions[0]


@pytest.mark.parametrize(("override", "status"), [("tasks=6", 0), ("tasks=5", 1), ("tasks=five", 2)])
def test_exit_status(override, status, capsys):
    assert main(["check", str(CASES / "paired/decimal-ties/plan.yaml"), "--set", override]) == status
    assert ("Cannot succeed" in capsys.readouterr().out) == (status == 1)


def test_pairs_without_a_number_of_seeds_are_not_counted():
    found = check_plan(plan(unit="pair", tasks=5))
    assert (found.obstacles, "at least 6 pairs" in found.minimums[0]) == ((), True)
