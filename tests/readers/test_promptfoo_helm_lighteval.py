import json

import pandas as pd
import pytest
from readers.logs import passes, promptfoo_results, write_helm, write_lighteval

from sapkit.errors import InputError

OUTCOMES = {"old": passes(3), "new": passes(11)}
RESULTS = [result for arm, outcomes in OUTCOMES.items() for result in promptfoo_results(arm, outcomes)]


def marked_table():
    cells = {True: "[PASS] (1.00)\n\nSECRET, and more", False: "[FAIL] (0.25)\n\nSECRET"}
    columns = {f"[{arm}] p": map(cells.get, outcomes) for arm, outcomes in OUTCOMES.items()}
    return pd.DataFrame({"topic": range(12), **columns}).to_csv(index=False)


def table_with_status():
    header = ["topic", *(name for arm in OUTCOMES for name in (f"[{arm}] p", "Status", "Score", "Named Scores"))]
    cells = {True: ["SECRET", "PASS", "1.00", ""], False: ["", "FAIL", "0.00", ""]}
    body = [[task, *cells[old], *cells[new]] for task, (old, new) in enumerate(zip(*OUTCOMES.values(), strict=True))]
    return pd.DataFrame(body, columns=header).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("output.json", {"evalId": "e", "results": {"version": 3, "prompts": [{}], "results": RESULTS}}),
        ("early.json", {"results": [{key: each[key] for key in each.keys() - {"testIdx"}} for each in RESULTS]}),
        ("output.jsonl", "\n".join(map(json.dumps, RESULTS))),
        ("marked.csv", marked_table()),
        ("status.csv", table_with_status()),
        ("spaced.csv", table_with_status().replace(",", ", ").replace("Status", "STATUS")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_promptfoo(name, content, write, study):
    found = study(write(name, content))
    assert (found.rates, found.units) == ((11 / 12, 0.25), 12)


def test_promptfoos_prompts_are_arms_and_its_repeats_one_task(write, study):
    results = [*promptfoo_results("m", passes(9), "terse"), *promptfoo_results("m", passes(3), "kind", place=1)]
    results += [each | {"testIdx": each["testIdx"] + 12} for each in results]
    found = study(write("o.json", {"results": {"results": results}}), "m [prompt=terse]", "m [prompt=kind]")
    assert (found.rates, found.units, found.pairs) == ((0.75, 0.25), 12, 24)


def test_promptfoos_errors_fail_and_its_cached_replies_cost_no_tokens(write, read, rows):
    usage = {"prompt": 100, "completion": 7, "completionDetails": {"cacheReadInputTokens": 60}}
    fresh, cached, errored = promptfoo_results("m", [True, True, False], response={"tokenUsage": usage})
    cached |= {"response": {"cached": True, "tokenUsage": {"cached": 107}}, "score": 0.8}
    errored |= {"failureReason": 2, "error": "SECRET"}
    endpoints = {"success": {"kind": "binary"}, "score": {}, "input_tokens": {"better": "lower"}}
    table = read(write("o.json", {"results": {"results": [fresh, cached, errored]}}), endpoints=endpoints)
    assert rows(table, *endpoints) == [(1, 1, 40), (1, 0.8, None), (0, 0, None)]
    assert "ended in an error" in table.alerts[0]


def test_a_promptfoo_pass_without_a_score_has_no_value(write, read, rows):
    passed, failed, scored = promptfoo_results("m", [True, False, True])
    results = [passed | {"score": None}, failed | {"score": None}, scored | {"score": 0.8}]
    endpoints = {"success": {"kind": "binary"}, "score": {}}
    table = read(write("o.json", {"results": {"results": results}}), endpoints=endpoints)
    assert rows(table, *endpoints) == [(1, None), (0, 0), (1, 0.8)]


def test_promptfoos_columns_in_another_order_are_refused(write, read):
    lines = [",".join(line.split(",")[::-1]) for line in table_with_status().splitlines()]
    with pytest.raises(InputError, match="in another order"):
        read(write("o.csv", "\n".join(lines)))


def test_a_promptfoo_test_that_differs_between_arms_is_not_paired_in_silence(write, study):
    found = study(write("o.json", {"results": [RESULTS[0] | {"vars": {"topic": "other"}}, *RESULTS[1:]]}))
    assert found.units == 11 and "are not paired (1 in all)" in found.table.alerts[0]


def test_helm(write, study):
    for subject in ("law", "logic"):
        write_helm(write, "new", subject, passes(5, 6))
        write_helm(write, "old", subject, passes(2, 6))
    write("benchmark_output/runs/v1/groups/mmlu.json", [{"title": "x"}])
    write("benchmark_output/runs/v1/summary.json", {"suite": "v1"})
    write("benchmark_output/scenarios/mmlu/law.csv", "SECRET")
    for source in ("benchmark_output", "benchmark_output/runs/v1/mmlu*/*.json"):
        found = study(source)
        assert (found.rates, found.units, found.table.alerts) == ((5 / 6, 1 / 3), 12, ())
    assert "mmlu:subject=law/id0" in set(found.table.frame["task"])
    assert "only the split 'test'" in found.notes and "perturbed" in found.notes


@pytest.mark.parametrize(("task", "current"), [("arc:easy|25", True), ("arc__easy__25", True), ("arc:easy|25", False)])
def test_lighteval(task, current, write, study):
    for arm, outcomes in OUTCOMES.items():
        write_lighteval(write, arm, outcomes, task, current)
    found = study("out")
    assert (found.rates, found.units_worse, found.table.alerts) == ((11 / 12, 0.25), 0, ())
    with pytest.raises(InputError, match="only totals"):
        study("out/results")


@pytest.mark.parametrize("metrics", [("acc", "acc_norm"), ("acc_norm", "acc")])
def test_lighteval_leads_with_the_tasks_first_metric(metrics, write, read):
    write_lighteval(write, "m", passes(3), metrics=metrics)
    assert read(["out"]).frame["score"].mean() == {"acc": 0.25, "acc_norm": 1}[metrics[0]]
