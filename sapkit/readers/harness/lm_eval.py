"""lm-evaluation-harness's samples: a line for each document and filter, with the model named in a file beside them."""

import glob
import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sapkit.errors import InputError, listed
from sapkit.readers.files import LM_EVAL_DATE, json_files, read_json
from sapkit.readers.harness.fields import UnsoundError, expecting, text_at
from sapkit.readers.harness.logs import Log, Run, Total, asked_for, settings_of
from sapkit.readers.request import Request
from sapkit.readers.values import plain_number

NAME = "lm-evaluation-harness"
_NOT_METRIC = re.compile(r"doc_id|doc|target|arguments|resps|filtered_resps|filter|metrics|.*_hash")
_LIKELIHOODS = {
    "perplexity": "its figure is their geometric mean, which `scale: ratio` compares",
    "weighted_perplexity": "it weighs each document by its length, on the scale of logarithms",
    "bits_per_byte": "it weighs each document by its length",
}
"""Aggregations of log-likelihoods, with how each differs from the mean of the documents' values."""
_AGGREGATIONS = {"word_perplexity": "weighted_perplexity", "byte_perplexity": "weighted_perplexity"}
_TASK_SETTINGS = ("num_fewshot", "generation_kwargs", "description", "doc_to_text", "doc_to_choice", "gen_prefix")
_LARGEST_EXPONENT = 700


def fits(value: Any) -> bool:
    if isinstance(value, dict):
        return {"results", "n-shot"} <= value.keys()
    first = value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}
    return {"doc_id", "filter", "metrics"} <= first.keys() or {"doc_id", "filtered_resps"} <= first.keys()


def read(path: Path, records: Any, request: Request) -> list[Log]:
    """One run for each document, with a score for each metric and filter."""
    if isinstance(records, dict):
        if path.stem == "results" and json_files(path.parent, "*", ".jsonl"):  # early releases date no file
            return []
        raise InputError(
            f"{path}: it holds only totals. Run lm-eval with --log_samples, and keep the samples beside it."
        )
    with expecting(path, NAME):
        benchmark, date, summary = _summary(path)
        config, task = summary.get("config") or {}, (summary.get("configs") or {}).get(benchmark) or {}
        stated = {entry["metric"]: entry.get("aggregation") for entry in task.get("metric_list") or ()}
        filters = [entry["name"] for entry in task.get("filter_list") or ()] or ["none"]
        seed = text_at(config, "random_seed", "") or None
        runs: dict[Any, Run] = {}
        metrics: dict[str, tuple[str, str, str]] = {}
        lines = Counter[Any]()
        for record in records:
            document, scores = text_at(record, "doc_id"), {}
            used = record.get("filter") or filters[min(lines[document], len(filters) - 1)]
            lines[document] += 1
            for metric in record.get("metrics") or [key for key in record if not _NOT_METRIC.fullmatch(key)]:
                name, aggregation = metric + f".{used}" * (used != "none"), _aggregation(metric, stated)
                if (value := _value(record[metric], aggregation)) is not None:
                    scores[name], metrics[name] = value, (metric, used, aggregation)
            fields = asked_for(request.columns, "doc", record.get("doc"))
            blank = Run(f"{benchmark}/{document}", {}, seed, content=text_at(record, "doc_hash", ""), columns=fields)
            run = runs.setdefault(document, blank)
            if twice := scores.keys() & run.scores.keys():
                raise UnsoundError(f"document {document} has {listed(twice)} twice under one filter")
            run.scores = {**run.scores, **scores}
        if not metrics:
            raise InputError(f"{path}: no metric has a number for each document. Use a task with a metric such as acc.")
        ranked = [name for name in _in_order(metrics, list(stated), filters) if metrics[name][2] not in _LIKELIHOODS]
        arguments = _arguments(config.get("model_args"))
        named = text_at(summary, "model_name", "") or text_at(arguments, "pretrained", text_at(arguments, "model", ""))
        model = named or path.absolute().parent.name
        log = Log(path, NAME, "document", date, model, list(runs.values()), ranked, benchmark, columns={"model": model})
        log.settings = _settings(summary, task)
        log.totals = _totals((summary.get("results") or {}).get(benchmark) or {}, metrics)
        log.notes += ["the arm is the folder's name, since no file of results beside it names the model."] * (not named)
        return [log]


def _summary(path: Path) -> tuple[str, str, dict[str, Any]]:
    """The task, the run's name and its results. Their file is named after `--output_path`, with the samples' date."""
    parts = re.fullmatch(rf"samples_(.+)_({LM_EVAL_DATE})", path.stem)
    for file in json_files(path.parent, f"*_{glob.escape(parts[2])}" if parts else "results"):
        summary = read_json(file)
        if isinstance(summary, dict) and fits(summary):
            if parts:
                return parts[1], parts[2], summary
            if tasks := [task for task in summary["results"] if path.stem.endswith(f"_{task}")]:
                return max(tasks, key=len), path.absolute().parent.name, summary
    if not parts:
        raise InputError(f"{path}: its name no longer says which task and run it is. Name it samples_TASK_DATE.jsonl.")
    return parts[1], parts[2], {}


def _aggregation(metric: str, stated: dict[str, Any]) -> str:
    usual = _AGGREGATIONS.get(metric, metric if metric in _LIKELIHOODS else "mean")
    return str(stated.get(metric) or usual)


def _value(logged: Any, aggregation: str) -> float | None:
    """A document's own value. Perplexities and bits are logged as log-likelihoods, and BLEU and its like as texts."""
    if aggregation not in _LIKELIHOODS:
        return plain_number(logged)
    likelihood, length = map(plain_number, logged if isinstance(logged, list) else (logged, 1))
    loss = -likelihood / length if likelihood is not None and length else math.nan
    return loss / math.log(2) if aggregation == "bits_per_byte" else math.exp(min(loss, _LARGEST_EXPONENT))


def _in_order(metrics: dict[str, tuple[str, str, str]], stated: Sequence[str], filters: Sequence[str]) -> list[str]:
    """As the task lists its filters and metrics, or else as they were logged."""

    def place(name: str, listing: Sequence[str]) -> int:
        return listing.index(name) if name in listing else len(listing)

    return sorted(metrics, key=lambda name: (place(metrics[name][1], filters), place(metrics[name][0], stated)))


def _arguments(given: Any) -> dict[str, Any]:
    """Arguments are a mapping, or text such as `pretrained=m,revision=step1`."""
    if isinstance(given, str):
        return {key.strip(): value for key, _, value in (part.partition("=") for part in given.split(","))}
    return given or {}


def _settings(summary: dict[str, Any], task: dict[str, Any]) -> dict[str, str]:
    config = summary.get("config") or {}
    return settings_of(
        {
            "model_args": _arguments(config.get("model_args")),
            "gen_kwargs": _arguments(config.get("gen_kwargs")),
            "backend": config.get("model"),
            "chat_template": bool(summary.get("chat_template_sha")),
            **{
                key: summary.get(key) or None
                for key in ("fewshot_as_multiturn", "system_instruction", "chat_template_sha")
            },
            **{key: task.get(key) for key in _TASK_SETTINGS},
            "task_version": (task.get("metadata") or {}).get("version"),
            "model_sha": config.get("model_sha"),
            **{key: config.get(key) for key in ("random_seed", "fewshot_seed", "numpy_seed", "torch_seed")},
        }
    )


def _totals(results: dict[str, Any], metrics: dict[str, tuple[str, str, str]]) -> dict[str, Total]:
    totals = {}
    for name, (metric, used, aggregation) in metrics.items():
        if (value := plain_number(results.get(f"{metric},{used}"))) is not None:
            other = "" if aggregation in ("mean", "nanmean") else "it aggregates the documents in another way"
            totals[name] = Total(value, _LIKELIHOODS.get(aggregation, other))
    return totals
