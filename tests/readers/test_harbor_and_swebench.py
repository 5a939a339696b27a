import pytest
from readers.logs import passes, swebench_report, trial, trials, write_job

from sapkit.errors import InputError

ARMS = {"treatment": "new (m)", "comparator": "old (m)"}


def configured(**kwargs):
    return {"config": {"agent": {"kwargs": kwargs}}}


def test_rewards_are_read_by_key_whatever_their_order(write, study):
    rewards = [{"accuracy": float(passed), "format": 1.0} for passed in passes(4)]
    write_job(write, "logs/a", [trial(f"t{n}", each, agent="old") for n, each in enumerate(rewards)])
    write_job(
        write, "logs/b", [trial(f"t{n}", dict(reversed(each.items())), agent="new") for n, each in enumerate(rewards)]
    )
    assert study(**ARMS).rates == (1 / 3, 1 / 3)


def test_configurations_are_separate_arms_even_within_a_job(write, study):
    low, high = (trials(passes(count), "new", **configured(effort=name)) for name, count in (("low", 2), ("high", 12)))
    write_job(write, "logs/a", [*trials(passes(6), "old"), *low, *high])
    with pytest.raises(InputError, match=r"no row has the arm 'new \(m\)'.*effort=high"):
        study(**ARMS)
    assert study(treatment="new (m) [effort=high]", comparator="new (m) [effort=low]").rates == (1, 1 / 6)


def test_settings_that_differ_between_tasks_are_pooled_with_an_alert(write, study):
    results = trials(passes(9), "new")
    write_job(write, "logs/a", [each | configured(effort=str(number % 2)) for number, each in enumerate(results)])
    write_job(write, "logs/b", trials(passes(6), "old"))
    found = study(**ARMS)
    assert found.rates == (0.75, 0.5) and "differ in 'kwargs.effort'" in found.table.alerts[0]


def test_jobs_that_differ_in_a_seed_are_repeats(write, draft):
    for seed in (1, 2):
        write_job(write, f"logs/{seed}", trials(passes(6), **configured(seed=seed)))
    frame = draft("logs").frame
    assert set(frame["arm"]) == {"agent (m)"} and set(frame["seed"]) == {"1", "2"}


def test_a_trial_that_does_not_know_its_version_is_no_other_arm(write, read, tmp_path):
    versions = [trial("t", 1, agent_info={"name": "a", "version": version}) for version in ("1.2", "unknown")]
    write_job(write, "job", versions)
    assert set(read(tmp_path / "job").frame["arm"]) == {"a"}


def test_changed_tasks_are_refused(write, study):
    write_job(write, "logs/a", trials(passes(6), "old", task_checksum="a"))
    write_job(write, "logs/b", trials(passes(6), "new", task_checksum="b"))
    with pytest.raises(InputError, match="'t0' is not the same item"):
        study(**ARMS)


def test_a_reward_marked_invalid_is_a_fault_and_the_total_is_explained(write, read, rows, tmp_path):
    overridden = {"exception_type": "AgentTimeoutError", "policy": {"has_valid_reward": False}}
    results = [
        trial("a", 1, reward_valid=True),
        trial("b", 1, exception_info=overridden, reward_valid=False),
        trial("c", None, exception_info=overridden, reward_valid=False),
        trial("d", None, "AgentTimeoutError", reward_valid=False),
    ]
    write_job(write, "job", results)
    write(
        "job/result.json", {"n_total_trials": 4, "stats": {"evals": {"agent__m__adhoc": {"metrics": [{"mean": 0.25}]}}}}
    )
    table = read(tmp_path / "job")
    assert rows(table, "score", "harness_fault") == [(1, ""), *[(None, "AgentTimeoutError")] * 2, (0, "")]
    assert "Harbor reports 25% for 'agent (m)'" in table.notes[0] and "a run with a fault" in table.notes[0]


@pytest.mark.parametrize("source", [{"trial_id": "first"}, {"path": "/jobs/z/t__x"}])
def test_a_regrade_supersedes_its_source(source, write, read, rows, tmp_path):
    write_job(write, "jobs/z", [trial("t", 0, id="first"), trial("t", 0, id="other", trial_name="t__y")])
    write_job(write, "jobs/a", [trial("t", 1, id="again", trial_name="t__z", config={"source_trial": source})])
    assert sorted(rows(read(tmp_path / "jobs"), "score")) == [(0,), (1,)]


def test_tokens_that_a_job_lacks_are_missing(write, draft):
    for task in range(2):
        usage = {"n_input_tokens": 100 + task, "n_cache_tokens": 0, "n_output_tokens": 5}
        write_job(write, f"jobs/{task}/with", [trial(f"t{task}", task, agent_result=usage)])
        write_job(write, f"jobs/{task}/without", [trial(f"t{task}", 0, agent_result=dict.fromkeys(usage))])
    found = draft("jobs")
    assert found.plan.compared_arms == ("with", "without")
    assert found.frame["input_tokens"].isna().tolist() == [False, True] * 2


def test_a_lone_trials_folder_is_read(write, read, rows, tmp_path):
    write("trials/t/result.json", trial("t", 1))
    write("trials/t/agent/trajectory.json", {"steps": []})
    assert rows(read(tmp_path / "trials/t")) == [("agent (m)", "t", 1)]


def test_patches_that_do_not_apply_stay_in_the_count(write, study):
    write("logs/new.r1.json", swebench_report(error=14, resolved=13, unresolved=13))
    write("logs/old.r1.json", swebench_report(resolved=20, unresolved=20))
    assert study().rates == (0.325, 0.5)


def test_infrastructure_failures_are_an_alert(write, study):
    write("logs/new.r1.json", swebench_report(resolved=20, unresolved=20))
    failures = {"infra_failure_ids": [f"lib-{n}" for n in range(10, 20)], "failure_reasons": {"lib-10": "SECRET"}}
    write("logs/old.r1.json", swebench_report(resolved=10, unresolved=30) | failures)
    found = study()
    (alert,) = found.table.alerts
    assert found.rates == (0.5, 0.25) and all(words in alert for words in ("'old'", "infrastructure", "10 in all"))


@pytest.mark.parametrize(
    ("name", "arm"), [("new.v1.2", "new"), ("gpt-4.1.run7", "gpt-4.1"), ("gpt-4.1.2026", "gpt-4.1"), ("m", "m")]
)
def test_dots_in_a_reports_name(name, arm, write, read):
    assert set(read(write(f"{name}.json", swebench_report(resolved=1))).frame["arm"]) == {arm}


def test_the_plans_arms_say_where_a_name_divides_and_repeats_are_noted(write, study):
    for name in ("new.a.b", "new.a.c", "old.a.b"):
        write(f"logs/{name}.json", swebench_report(resolved=1, unresolved=1))
    assert "'new.a.b', 'new.a.c', which are taken as repeats" in study().notes
