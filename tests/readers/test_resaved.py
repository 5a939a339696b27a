"""JSON that another program has saved again, or that was damaged: the clean file's result, or a plain message."""

import json
import random
import re
from pathlib import Path

import pandas as pd
import pytest
from readers import logs

from sapkit.errors import InputError

OUTCOMES = logs.passes(2, 3)
MEASURES = ("score", "input_tokens", "output_tokens", "duration_s", "cost_usd")


def inspect_ai(write):
    usage = {"input_tokens": 90, "output_tokens": 7, "input_tokens_cache_read": 30, "total_tokens": 127}
    samples = [logs.scored(int(passed), model_usage={"openai/m": usage}, total_time=1.5) for passed in OUTCOMES]
    write("logs/log.json", logs.inspect_log(*samples, results=logs.accuracy(0.5), task_version=0))
    return MEASURES[:4]


def harbor(write):
    usage = {"n_input_tokens": 90, "n_cache_tokens": 30, "n_output_tokens": 7, "cost_usd": 0.25}
    logs.write_job(write, "logs/job", logs.trials(OUTCOMES, agent_result=usage, config={"timeout_multiplier": 1.0}))
    totals = {"evals": {"agent__m__adhoc": {"metrics": [{"mean": 0.5}]}}}
    write("logs/job/result.json", {"n_total_trials": 3, "stats": totals})
    return (*MEASURES[:3], "cost_usd")


def lm_eval(write):
    metrics = {"acc": [1.0, 1.0, 0.0], "bits_per_byte": [[-20.5, 30], [-9.0, 12], [-3.0, 4]]}
    logs.write_lm_eval(write, "logs/m", {"quiz": metrics}, totals={"quiz": {"acc,none": 0.5}})
    return ("score", "score.bits_per_byte")


def swebench(write):
    write("logs/m.run.json", logs.swebench_report(resolved=2, error=1) | {"total_instances": 5})
    return ("score",)


def promptfoo(write):
    response = {"tokenUsage": {"prompt": 90, "completion": 7, "completionDetails": {"cacheReadInputTokens": 30}}}
    more = {"response": response, "latencyMs": 1500, "cost": 0.25, "namedScores": {"tone": 0.5}, "failureReason": 0}
    *results, errored = logs.promptfoo_results("m", OUTCOMES, **more)
    write("logs/output.json", {"results": {"results": [*results, errored | {"failureReason": 2}]}})
    return (*MEASURES, "score.tone")


def helm(write):
    logs.write_helm(write, "m", "law", OUTCOMES, root="logs")
    return MEASURES[:3]


def lighteval(write):
    logs.write_lighteval(write, "m", logs.passes(3), root="logs")
    return ("score",)


def nested_lists(write):
    write("logs/r.json", {"old": {"a": [0.5, 2], "b": [3, 4]}, "new": {"a": [5, 6], "b": [7, 8]}})
    return ("score",)


def nested_scores(write):
    write("logs/r.json", {"old": {"a": 0.5, "b": 2, "c": 3}, "new": {"a": 5, "b": 6, "c": 7}})
    return ("score",)


SOURCES = pytest.mark.parametrize(
    "source", [inspect_ai, harbor, lm_eval, swebench, promptfoo, helm, lighteval, nested_lists, nested_scores]
)


def files():
    return sorted(Path("logs").rglob("*.json*"))


def load(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def save(path, values):
    path.write_text("\n".join(map(json.dumps, values)))


def places(value):
    """Each list or object, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def respelt(spell):
    def change(path):
        values = load(path)
        for holder, key in places(values):
            if type(holder[key]) in (int, float):
                holder[key] = spell(holder[key])
        save(path, values)

    return change


CHANGES = {
    "numbers as text": respelt(str),
    "whole numbers with a point": respelt(float),
    "suffix in capitals": lambda path: path.rename(path.with_suffix(path.suffix.upper())),
}


@SOURCES
@pytest.mark.parametrize("change", CHANGES)
def test_a_file_saved_another_way_reads_alike(source, change, write, read):
    endpoints = {f"e{place}": {"column": name, "better": "lower"} for place, name in enumerate(source(write))}
    clean = read(Path("logs"), endpoints=endpoints)
    for path in files():
        CHANGES[change](path)
    table = read(Path("logs"), endpoints=endpoints)
    pd.testing.assert_frame_equal(table.frame, clean.frame)
    assert (table.alerts, len(table.notes)) == (clean.alerts, len(clean.notes))


@SOURCES
def test_a_damaged_file_is_read_or_refused_in_plain_words(source, write, read):
    source(write)
    rng = random.Random(0)
    for path in rng.choices(files(), k=20):
        clean, values = load(path), load(path)
        holder, key = rng.choice(list(places(values)))
        holder[key] = rng.choice([None, "", "word", 3, [], [3], {}, {"key": 3}])
        save(path, values)
        try:
            read(Path("logs"))
        except InputError as error:
            assert not re.search(r"'(str|int|float|list|dict|NoneType)'|operand|convert|literal", str(error))
        save(path, clean)


def test_a_word_for_a_number_is_named(write, read):
    with pytest.raises(InputError, match=r"o\.json: .*'latencyMs' is 'fast', which is not a number"):
        read(write("o.json", {"results": logs.promptfoo_results("m", OUTCOMES, latencyMs="fast")}))


def test_promptfoos_failure_as_text_is_a_failure(write, read, rows):
    results = [each | {"success": str(each["success"]).lower()} for each in logs.promptfoo_results("m", OUTCOMES)]
    table = read(write("o.json", {"results": results}), endpoints={"success": {"kind": "binary"}})
    assert rows(table, "success") == [(1,), (1,), (0,)]


@pytest.mark.parametrize("scores", [{"a": "n/a", "b": 2}, {"a": ["n/a"], "b": [2]}])
def test_a_missing_mark_in_nested_json_is_blank(scores, write, read, rows):
    table = read(write("r.json", {"old": scores, "new": scores}), arms={"old": {}, "new": {}})
    assert rows(table, "arm", "task", "score")[:2] == [("old", "a", None), ("old", "b", 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "the file is empty"),
        ('```json\n[{"a": 1}]\n```', "line 1: .* Markdown fence"),
        ('[\n// runs\n{"a": 1}]', "line 2: .* a comment"),
        ('[{"a": 1},\n]', "a comma follows the last item"),
        ('[{"a": 1,}]', "a comma follows the last item"),
        ('[{"a": 1}, {"a', "cut short"),
        ('[{"a": 1}, ', "cut short"),
        ('{"a": 1}\n{"a": 2}', r"must end in \.jsonl"),
        ('[{"a": True}]', "character 8: 'True}]' cannot stand there"),
        (b'["caf\xe9"]', "not UTF-8"),
    ],
)
def test_what_is_not_json_is_refused_with_its_cause(text, cause, write, read):
    with pytest.raises(InputError, match=cause):
        read(write("r.json", text))
