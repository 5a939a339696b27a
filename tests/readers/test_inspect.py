import pytest
from readers.logs import accuracy, graded, inspect_log, passes, scored

import sapkit
from sapkit.errors import InputError

NAN = float("nan")
TOKENS = {"endpoints": {"input_tokens": {"better": "lower"}, "output_tokens": {"better": "lower"}}}


@pytest.fixture
def log(write):
    def save(model, samples, name=None, **more):
        return write(f"logs/{name or model}.json", inspect_log(*samples, model=model, **more))

    return save


def two_scorers(first, second):
    return [{"scores": {"format": {"value": a}, "answer": {"value": b}}} for a, b in zip(first, second, strict=True)]


def questions(order):
    return [scored("C" if item < 4 else "I", input=f"SECRET {item}", target="x") for item in order]


def test_an_unscored_first_sample_does_not_change_the_scorer(log, study):
    samples = two_scorers(passes(12), passes(4))
    scorers = [{"name": "answer"}, {"name": "format"}]
    log("old", samples, scorers=scorers)
    log("new", [{"scores": {"format": {"value": "C"}}}, *samples[1:]], scorers=scorers)
    assert study().rates == (3 / 11, 4 / 12)


@pytest.mark.parametrize("place", ["results", "headline_metric"])
def test_the_headline_leads(place, log, study):
    headline = {"scorer": "format"}
    more = {place: {"headline": headline} if place == "results" else headline, "scorers": [{"name": "answer"}]}
    log("new", two_scorers(passes(4), passes(12)), **more)
    log("old", two_scorers(passes(12), passes(4)), **more)
    assert study().rates == (1 / 3, 1)


def test_logs_that_lead_with_different_scorers_are_read_by_one(log, study):
    samples = two_scorers(passes(12), passes(4))
    log("new", samples, scorers=[{"name": "format"}, {"name": "answer"}])
    log("old", samples, scorers=[{"name": "answer"}, {"name": "format"}])
    found = study()
    assert found.rates == (1 / 3, 1 / 3) and "lead with different scores" in found.table.alerts[0]
    log("old", graded(passes(4)))
    with pytest.raises(InputError, match=r"share no score.*'score.match'"):
        study()


def test_shuffled_samples_are_paired_by_content(log, study):
    log("old", questions(range(12)))
    log("new", questions(range(11, -1, -1)))
    found = study()
    assert (found.units, found.units_better, found.units_worse) == (12, 0, 0) and "by their content" in found.notes


def test_a_changed_item_is_refused_unless_the_arguments_changed_its_prompt(log, study):
    log("old", questions(range(12)))
    log("new", questions([*range(11), 99]))
    with pytest.raises(InputError, match="'11' is not the same item"):
        study()
    log("new", questions([*range(11), 99]), task_args={"hints": True})
    assert "prompts differ" in study().table.alerts[0]


def test_arguments_that_select_items_make_benchmarks_and_not_arms(log, study):
    for model in ("new", "old"):
        for subject in ("algebra", "history"):
            samples = [scored("C", input=f"{subject}{item}", target=subject) for item in range(3)]
            log(model, samples, f"{model}{subject}", task_args={"subject": subject})
    assert study().units == study(columns={"task": ["task_args", "task"]}).units == 6


def test_words_and_scored_errors_count_as_in_inspect(log, study):
    log("new", [*graded(passes(6, 6)), *[scored("refused")] * 6], results=accuracy(0.5))
    log("old", [*graded(passes(6, 6)), *[scored("I", error={"message": "SECRET"})] * 6], results=accuracy(0.5))
    found = study()
    assert found.rates == (0.5, 0.5) and not found.table.alerts and "no grade or number" in found.notes


def test_a_score_that_an_operator_excluded_stays_out_even_at_a_limit(log, read, rows):
    excluded = {"scores": {"match": {"value": NAN, "reason": "excluded"}}, "limit": {"type": "token"}}
    table = read(log("m", [scored("C"), excluded], results=accuracy(1.0)))
    assert rows(table, "score", "harness_fault") == [(1, ""), (None, "excluded by an operator")]
    assert not table.notes and not table.alerts


def test_another_reducer_is_noted_with_inspects_figures(log, study):
    lucky = [scored("C" if epoch == 1 else "I", id=item, epoch=epoch) for item in range(4) for epoch in range(1, 5)]
    steady = [scored("C" if item < 2 else "I", id=item, epoch=epoch) for item in range(4) for epoch in range(1, 5)]
    log("new", lucky, results=accuracy(1.0, reducer="max"))
    log("old", steady, results=accuracy(0.5, reducer="max"))
    found = study()
    assert found.rates == (0.25, 0.5) and "reports 100% for 'new' and 50% for 'old'" in found.notes


def test_a_total_that_nothing_explains_reaches_the_first_page_of_a_moved_report(log, study, tmp_path):
    log("new", graded(passes(8)), results=accuracy(0.9))
    log("old", graded(passes(6)), results=accuracy(0.5))
    log("private", graded(passes(6)), results=accuracy(0.1))
    (alert,) = study().table.alerts
    assert "reports 90% for 'new'" in alert and "66.7%" in alert and "private" not in alert
    sapkit.open_study("plan.yaml", "logs").archive(tmp_path / "sent")
    assert sapkit.open_study(tmp_path / "sent/plan.yaml").table.alerts == (alert,)


@pytest.mark.parametrize("failed", [graded(passes(3, 8)), []])
def test_a_retry_supersedes_the_failed_log(failed, log, study):
    log("old", graded(passes(6)), task_id="a")
    log("new", failed, "z", task_id="b", created="2026-01-01", status="error")
    log("new", graded(passes(8)), task_id="b", created="2026-01-02")
    found = study()
    assert found.rates == (8 / 12, 0.5) and "'z.json'" in found.notes


def test_a_log_that_was_scored_again_supersedes_its_original(log, study):
    log("old", graded(passes(6)))
    log("new", graded(passes(12), events=[{"timestamp": "2026-01-01"}]), "original", task_id="b")
    log("new", graded(passes(8), events=[{"timestamp": "2026-01-02"}]), "again", task_id="b")
    assert study().rates == (8 / 12, 0.5)
    assert study(treatment="again", comparator="original", columns={"arm": "run"}).rates == (8 / 12, 1)


def test_ids_that_recur_across_benchmarks_are_different_tasks(log, study):
    for task in ("algebra", "history"):
        log("new", graded(passes(4, 6)), f"new-{task}", task=task)
        log("old", graded(passes(3, 6)), f"old-{task}", task=task)
    found = study()
    assert (found.rates, found.units) == ((2 / 3, 0.5), 12) and "2 benchmarks" in found.notes
    assert set(study(columns={"task": ["benchmark", "task"]}).table.frame["task"]) == set("012345")
    assert study(treatment="algebra", comparator="history", columns={"arm": "benchmark", "seed": "repeat"}).units == 6


def test_settings_make_arms_and_seeds_make_repeats(log, study):
    for effort, count in (("low", 3), ("high", 9)):
        for seed in (1, 2):
            config = {"reasoning_effort": effort, "seed": seed, "max_connections": seed}
            secrets = {"api_key": f"SECRET{seed}"}
            log("m", graded(passes(count)), f"{effort}{seed}", model_generate_config=config, model_args=secrets)
    found = study(treatment="m [reasoning_effort=high]", comparator="m [reasoning_effort=low]")
    assert (found.rates, found.pairs, found.table.alerts) == ((0.75, 0.25), 24, ())
    log("old", graded(passes(6)))
    pooled = study(treatment="m", columns={"arm": "system", "seed": "repeat"})
    assert pooled.table.alerts == ("The arm 'm' pools runs that differ in 'config.reasoning_effort'.",)


def test_a_long_setting_is_named_by_a_digest(log, read):
    log("m", graded([True]), "a", model_args={"weights": "/home/SECRET/a"})
    table = read(log("m", graded([True]), "b", model_args={"weights": "/home/SECRET/b"}).parent)
    assert table.frame["arm"].str.fullmatch(r"m \[weights=#\w{8}\]").all() and table.frame["arm"].nunique() == 2


@pytest.mark.parametrize(("output", "total", "expected"), [(100, 1050, 1000), (1000, 1050, 1000), (950, 1900, 1850)])
def test_thinking_is_output_once(output, total, expected, log, read, rows):
    usage = {"input_tokens": 50, "output_tokens": output, "reasoning_tokens": 900, "total_tokens": total}
    table = read(log("google/m", [scored("C", model_usage={"google/m": usage})], "g", version="0.3.210"), **TOKENS)
    assert rows(table, "input_tokens", "output_tokens") == [(50, expected)]


@pytest.mark.parametrize(("solving", "total"), [(100, (100, 300)), (1000, (1000, 300)), (100, (700, 500))])
def test_a_graders_tokens_come_off_only_a_total_that_holds_them(solving, total, log, read, rows):
    def usage(given, output):
        return {"input_tokens": given, "output_tokens": output}

    def call(*tokens):
        return {"event": "model", "model": "m", "output": {"usage": usage(*tokens)}}

    events = [call(solving, 300), {"event": "step", "type": "scorer"}, call(600, 200)]
    table = read(log("m", [scored("C", events=events, model_usage={"m": usage(*total)})]), **TOKENS)
    assert rows(table, "input_tokens", "output_tokens") == [(solving, 300)]


def test_models_as_a_second_factor_are_not_said_to_be_pooled(log, study):
    for model in ("a", "b"):
        for solver, count in (("new", 9), ("old", 3)):
            log(model, graded(passes(count)), model + solver, solver=solver)
    found = study(columns={"arm": "solver", "factor": "model"}, levels=["a", "b"])
    assert (found.rates, found.table.alerts) == ((0.75, 0.25), ())
