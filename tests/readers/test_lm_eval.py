import json
import math

import pytest
from readers.logs import DATE, bits_per_byte, passes, write_lm_eval

from sapkit.errors import InputError

LIKELIHOODS = {"new": [-1.0 - n / 10 for n in range(12)], "old": [-2.0 - n / 5 for n in range(12)]}
PERPLEXITY = {arm: math.exp(-sum(values) / 12) for arm, values in LIKELIHOODS.items()}


def test_a_log_likelihood_is_read_as_the_documents_perplexity(write, study, draft):
    for arm, values in LIKELIHOODS.items():
        totals = {"words": {"perplexity,none": PERPLEXITY[arm]}}
        write_lm_eval(write, f"logs/{arm}", {"words": {"perplexity": values}}, totals=totals)
    found = study(endpoints={"y": {"column": "score.perplexity", "better": "lower"}})
    assert found.leans == "better" and f"reports {PERPLEXITY['new']:.2f} for 'new'" in found.notes
    assert draft("logs").findings[0]["estimate"] == pytest.approx(PERPLEXITY["new"] / PERPLEXITY["old"])
    with pytest.raises(InputError, match=r"Name one of 'score\.perplexity'"):
        study(endpoints={"y": {"column": "score"}})


def test_likelihoods_and_accuracies_are_never_pooled(write, study, draft):
    for arm, count in (("new", 9), ("old", 3)):
        tasks = {"words": {"perplexity": LIKELIHOODS[arm], "acc": passes(count)}, "pick": {"acc": passes(count)}}
        write_lm_eval(write, f"logs/{arm}", tasks)
    assert study().rates == (0.75, 0.25) and draft("logs").findings[0]["estimate"] == 0.5
    for arm in LIKELIHOODS:
        write_lm_eval(write, f"logs/{arm}", {"words": {"perplexity": LIKELIHOODS[arm]}})
    with pytest.raises(InputError, match="share no score"):
        study()
    assert draft("logs").findings[0]["units"] == 12


def test_bits_per_byte_of_each_document(write, read, tmp_path):
    documents = [[-5.0, 10], [-9.0, 40]]
    metrics = {"word_perplexity": [[-5.0, 4], [-9.0, 3]], "bits_per_byte": documents}
    write_lm_eval(write, "m", {"roll": metrics}, totals={"roll": {"bits_per_byte,none": bits_per_byte(documents)}})
    table = read(tmp_path, endpoints={f"score.{name}": {"better": "lower"} for name in metrics})
    assert table.frame["score.bits_per_byte"].tolist() == pytest.approx([bits_per_byte([each]) for each in documents])
    assert table.frame["score.word_perplexity"].tolist() == pytest.approx([math.exp(1.25), math.exp(3)])
    assert "reports 0.404 for 'm'" in table.notes[0] and "by its length" in table.notes[0]


def test_a_group_is_pooled_with_a_note(write, study):
    for arm, count in (("new", 16), ("old", 6)):
        write_lm_eval(write, f"logs/{arm}", {"large": {"acc": passes(count, 20)}, "small": {"acc": passes(0, 4)}})
    assert "The mean of the benchmarks is 40% for 'new' and 15% for 'old'" in study().notes
    weighed = study(columns={"benchmark": "benchmark"})
    assert weighed.estimate == pytest.approx(0.4 - 0.15) and not weighed.notes


@pytest.mark.parametrize("as_text", [False, True])
def test_checkpoints_are_named_by_revision(as_text, write, draft):
    for day, (revision, count) in enumerate((("step-new", 9), ("step-old", 3)), 1):
        given = {"pretrained": "base", "revision": revision, "batch_size": day}
        arguments = ",".join(f"{key}={value}" for key, value in given.items()) if as_text else given
        tasks = {"pick": {"acc": passes(count)}}
        write_lm_eval(write, "logs/base", tasks, date=f"2026-01-0{day}T10", model_args=arguments, model_sha=revision)
    (finding,) = draft("logs").findings
    assert (finding["treatment"], finding["estimate"]) == ("base [revision=step-new]", 0.5)


def test_runs_that_differ_in_the_few_shot_seed_are_repeats(write, study):
    for arm in ("new", "old"):
        for seed in (1, 2):
            write_lm_eval(
                write, f"logs/{arm}", {"pick": {"acc": passes(6)}}, date=f"2026-01-0{seed}T10", fewshot_seed=seed
            )
    assert study().pairs == 24


def test_results_named_by_the_output_path(write, study):
    for day, (arm, count) in enumerate((("new", 9), ("old", 3)), 1):
        write_lm_eval(write, "logs", {"pick": {"acc": passes(count)}}, arm, f"2026-01-0{day}T10", stem=f"my_{arm}")
    assert study().rates == study("logs/*.json").rates.expected == (0.75, 0.25)


@pytest.mark.parametrize(
    ("samples", "results"),
    [(f"samples_gsm8k_{DATE}.jsonl", f"results_{DATE}.json"), ("pretrained__m_gsm8k.jsonl", "results.json")],
)
def test_earlier_releases_name_neither_metric_nor_filter(samples, results, write, read, rows, tmp_path):
    lines = [{"doc_id": 0, "filtered_resps": ["x"], "exact_match": value} for value in (0.0, 1.0)]
    write(samples, "\n".join(map(json.dumps, lines)) if samples.startswith("samples") else lines)
    task = {"filter_list": [{"name": "strict"}, {"name": "loose"}]}
    summary = {"results": {"gsm8k": {}}, "n-shot": {}, "configs": {"gsm8k": task}}
    write(results, summary | {"config": {"model_args": "pretrained=m"}})
    table = read(tmp_path, endpoints={"score": {}, "score.exact_match.loose": {}})
    assert rows(table, "arm", "task", "score", "score.exact_match.loose") == [("m", "gsm8k/0", 0, 1)]
