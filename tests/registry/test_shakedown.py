"""Runs count as data only once every exit condition is met."""

import pytest

import sapkit


def conditions(desk):
    return {condition.name: (condition.met, condition.evidence) for condition in sapkit.open_study(desk.plan).shakedown}


def test_evidence_follows_the_plans_freeze_and_is_fixed_by_the_controls(desk):
    desk.add("shakedown: {conditions: {stable: {description: The harness is stable}}}")
    assert "`evidence` for 'stable'" in desk.ok("freeze")
    results = desk.results()
    assert (results["verdict"], results["registered"]) == ("not_evaluable", False)
    assert "stable" in results["reason"]
    desk.edit("is stable}", "is stable, met: true, evidence: Three runs agreed}")
    desk.ok("verify")
    desk.ok("freeze")
    results = desk.results()
    assert (results["verdict"], results["registered"], results["registration"]["version"]) == (
        "supported",
        True,
        "v001",
    )
    desk.edit("met: true", "met: false")
    assert "shakedown.conditions.stable.evidence" in desk.refused("analyze")


def test_a_shakedown_that_never_passed_can_be_put_on_record(desk):
    desk.add("shakedown: {conditions: {stable: {evidence: It crashed daily}}}")
    desk.ok("freeze")
    desk.ok("decide", "--not-evaluable")


@pytest.mark.parametrize(("limit", "over", "verdict"), [(1078.1, 0, "supported"), (1071, 1, "not_evaluable")])
def test_the_ceiling_is_computed(desk, limit, over, verdict):
    desk.add(f"shakedown: {{conditions: {{cheap: {{check: ceiling, endpoint: cost, limit: {limit}}}}}}}")
    met, evidence = conditions(desk)["cheap"]
    assert met == (not over) and evidence.startswith(f"{over} of 24 runs") and "1,078.1." in evidence
    assert desk.results()["verdict"] == verdict


def test_every_task_must_run_in_both_arms(desk):
    desk.add("shakedown: {conditions: {twins: {check: tasks_in_both_arms}}}")
    assert conditions(desk)["twins"] == (True, "Every task ran in both arms (12 in all).")
    desk.edit("tasks: 12", "tasks: 13")
    assert conditions(desk)["twins"] == (False, "12 of at least 13 tasks ran in hinted and plain.")
    desk.edit("plain,t3,", "plain,t33,", "runs.csv")
    assert conditions(desk)["twins"] == (False, "Not run in both hinted and plain: 't3', 't33'.")
    desk.edit("data: runs.csv\n", "")
    assert conditions(desk)["twins"] == (False, "Awaits the runs.")


def test_a_check_may_read_the_shakedowns_own_segment(desk):
    desk.add("boundaries: {column: operator, segments: {trial: private, early: early}, pool: trial}")
    desk.add("shakedown: {conditions: {cheap: {check: ceiling, endpoint: cost, limit: 50, segment: early}}}")
    assert conditions(desk)["cheap"] == (False, "No run has a value of cost.")
    desk.write("runs.csv", desk.runs() + "plain,t0,1,50,,early\n")
    assert desk.results()["verdict"] == "supported"


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("met: true", "Add `evidence`"),
        ("check: tasks_in_both_arms, met: true, evidence: Trust", "is computed"),
        ("check: ceiling, endpoint: cost", "go together"),
        ("check: ceiling, endpoint: solved, limit: 1", "no continuous endpoint 'solved'"),
        ("check: tasks_in_both_arms, segment: early", "no segment 'early'"),
    ],
)
def test_a_condition_that_makes_no_sense_is_refused(desk, condition, message):
    desk.add(f"shakedown: {{conditions: {{odd: {{{condition}}}}}}}")
    assert message in desk.refused("analyze")
