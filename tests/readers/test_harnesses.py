import json
import zipfile
from pathlib import Path

import pytest
from readers.logs import inspect_log, scored, trial

import sapkit
from sapkit.errors import InputError
from sapkit.readers.writing import csv_text

MOCK = Path(__file__).parent / "fixtures" / "mock.eval"
TOKENS = ("input_tokens", "output_tokens", "cache_creation_tokens", "cache_read_tokens")
PLAN = {"endpoints": {"success": {"kind": "binary"}, "score": {}, "tokens": {"sum": TOKENS[:3]}}}
PASSES = {"endpoints": {"success": {"kind": "binary"}}}


def samples(*lines):
    keys = ("doc_id", "filter", "exact_match", "doc_hash")
    return "\n".join(
        json.dumps(dict(zip(keys, line, strict=True), metrics=["exact_match"], doc="SECRET")) for line in lines
    )


def test_a_log_of_the_current_inspect_release(read, rows):
    """Written by inspect-ai 0.3.299, which gave an accuracy of 7/12 over the tasks' means."""
    table = read(MOCK, inclusion={"metadata.level": "easy"}, **PLAN)
    assert table.frame.groupby("task")["success"].mean().mean() == pytest.approx(7 / 12)
    cells = {
        row[:2]: row[2:] for row in rows(table, "task", "seed", "success", *TOKENS, "harness_fault", "metadata.level")
    }
    assert len(cells) == 12
    assert cells["flaky", "2"] == (1, 100, 20, 30, 400, "", "easy")  # without the grader's call to the same model
    assert cells["greedy", "1"] == (0, 100, 9000, 30, 400, "", "hard")
    assert cells["broken", "3"] == (None, None, None, None, None, "error: ConnectionError", "easy")
    assert "SECRET" not in csv_text(table.frame) + "".join(table.notes)


def test_a_fault_is_an_exclusion(write):
    (arm,) = sapkit.analyze(write("plan.yaml", "endpoints: {success: {kind: binary}}"), MOCK).to_dict()["arms"]
    assert (arm["attempted"], arm["excluded"], arm["runs"]) == (12, 1, 11)


def test_inspects_grades_limits_and_marks(write, read, rows):
    log = inspect_log(
        *map(scored, ["C", "I", "N", True, float("nan")]),
        {"limit": {"type": "message"}},
        scored("C", limit={"type": "time"}),
        scored("C", limit={"type": "operator"}),
        scored("C", invalidation={"reason": "SECRET"}),
        status="cancelled",
    )
    table = read(write("log.json", log), endpoints={"success": {"kind": "binary"}, "score": {}})
    assert rows(table, "success", "score", "harness_fault") == [
        *[(value, value, "") for value in (1, 0, 0, 1, None, 0)],
        (0, 1, ""),
        (None, None, "stopped by an operator"),
        (None, None, "invalidated by an operator"),
    ]
    assert "'cancelled'" in table.notes[0] and "reached a limit" in table.notes[1]


def test_partial_credit_is_a_score_and_no_success(write, read, rows):
    path = write("log.json", inspect_log(scored("P"), scored("C")))
    assert rows(read(path), "score") == [(0.5,), (1,)]
    with pytest.raises(InputError, match=r"the task '0' has the partial score 0\.5"):
        read(path, **PASSES)


def test_each_scorer_has_a_column(write, read, rows):
    log = inspect_log({"scores": {"judge": {"value": "C"}, "parts": {"value": {"b": 0.25, "a": "I"}}}})
    log["eval"]["scorers"] = [{"name": "parts"}, {"name": "judge"}]
    path = write("log.json", log)
    table = read(path, endpoints={"score": {}, "score.parts.b": {}, "score.judge": {}})
    assert rows(table, "score", "score.parts.b", "score.judge") == [(0, 0.25, 1)]
    assert "`score` is 'parts.a'" in table.notes[0]


@pytest.mark.parametrize(
    ("model", "version", "uncached"),
    [
        ("openai/m", "0.3.58.dev16+g6a8", 1000 - 600 - 50),
        ("openai/m", "0.3.184", 1000 - 50),
        ("openai/m", "0.3.260", 1000),
        ("google/m", "0.3.207", 1000 - 600),
        ("google/m", "0.3.208", 1000),
        ("anthropic/m", "0.3.58", 1000),
    ],
)
def test_older_releases_counted_the_cache_as_input(model, version, uncached, write, read, rows):
    usage = {"input_tokens": 1000, "output_tokens": 7, "input_tokens_cache_write": 50, "input_tokens_cache_read": 600}
    log = inspect_log(scored("C", model_usage={model: usage, "grader": usage}), model=model, version=version)
    table = read(write("log.json", log), **PLAN)
    assert rows(table, *TOKENS) == [(uncached, 7, 50, 600)]
    assert "left out: 'grader'" in table.notes[0]


def test_an_unfinished_archive_of_an_older_release(tmp_path, read, rows):
    log = inspect_log(scored("C"))
    with zipfile.ZipFile(tmp_path / "old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr("samples/0_epoch_1.json", json.dumps(log["samples"][0]))
    table = read(tmp_path / "old.eval", layout={"file_name": "{arm}.eval"})
    assert rows(table) == [("old", "0", "1", 1)]
    assert "'started'" in table.notes[0]


def test_a_harbor_job(write, read, rows, tmp_path):
    usage = {"n_input_tokens": 1000, "n_cache_tokens": 600, "n_output_tokens": 7}
    trials = [
        trial("a", 1, agent_result=usage),
        trial("a", 0, step_results=[{"agent_result": usage}, {"agent_result": usage}]),
        trial("b", 1, "AgentTimeoutError"),
        trial("c", None, "AgentTimeoutError"),
        trial("d", 0, "ApiRateLimitError"),
        trial("total"),
    ]
    for number, result in enumerate(trials):
        write(f"jobs/one/t{number}/result.json", result)
        write(f"jobs/one/t{number}/config.json", {"not": "results"})
    summary = write("jobs/one/result.json", {"n_total_trials": 6, "trial_results": trials})
    nothing = (None,) * 4
    for source in (tmp_path / "jobs", tmp_path / "jobs/one", summary, tmp_path / "jobs/**/result.json"):
        table = read(source, **PLAN)
        assert "seed" not in table.frame and set(table.frame["arm"]) == {"agent (m)"}
        assert rows(table, "task", "success", *TOKENS, "harness_fault") == [
            ("a", 1, 400, 7, 0, 600, ""),
            ("a", 0, 800, 14, 0, 1200, ""),
            ("b", 1, *nothing, ""),
            ("c", 0, *nothing, ""),
            ("d", None, *nothing, "ApiRateLimitError"),
            ("total", None, *nothing, "no reward"),
        ]


def test_lm_eval_has_one_run_for_each_document(write, read, rows, tmp_path):
    lines = [(0, "strict", 0, "h0"), (1, "strict", 1, "h1"), (0, "loose", 1, "h0"), (1, "loose", 1, "h1")]
    write("samples_my_task_2026-01-01T10.5.jsonl", samples(*lines))
    write(
        "results_2026-01-01T10.5.json", {"results": {}, "n-shot": {}, "model_name": "m", "config": {"random_seed": 3}}
    )
    table = read(tmp_path, endpoints={"score": {}, "score.exact_match.loose": {}})
    assert rows(table) == [("m", "my_task/0", "3", 0), ("m", "my_task/1", "3", 1)]
    assert table.frame["score.exact_match.loose"].tolist() == [1, 1]
    write("other/samples_my_task_2026-01-02T10.5.jsonl", samples((0, "strict", 1, "another")))
    with pytest.raises(InputError, match="'my_task/0' is not the same item"):
        read(tmp_path)


def test_every_instance_that_is_not_resolved_is_a_failure(write, read, rows):
    lists = {"resolved": ["a"], "unresolved": ["b"], "empty_patch": ["c"], "error": ["d"], "incomplete": ["e"]}
    table = read(write("gpt-4.1.run7.json", {f"{key}_ids": ids for key, ids in lists.items()}), **PASSES)
    assert set(table.frame["arm"]) == {"gpt-4.1"}
    assert rows(table, "task", "success", "harness_fault") == [
        ("a", 1, ""),
        ("b", 0, ""),
        ("c", 0, ""),
        ("d", 0, ""),
        ("e", 0, ""),
    ]
    assert "could not be evaluated" in table.alerts[0] and "no prediction" in table.alerts[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (inspect_log(), "has no samples"),
        (inspect_log() | {"samples": [{"id": 1}]}, "not sound Inspect AI output: it lacks 'epoch'"),
        (trial("a") | {"agent_info": None}, "not sound Harbor output"),
        ({"results": {}, "n-shot": {}}, "--log_samples"),
        ({"resolved_ids": 3, "unresolved_ids": []}, "not sound SWE-bench output"),
    ],
)
def test_output_that_is_not_whole(content, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write("out.json", content))
