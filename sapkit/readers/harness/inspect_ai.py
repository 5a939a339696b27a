"""Inspect AI's logs, as `.eval` archives or as JSON."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sapkit.errors import listed
from sapkit.readers.files import open_archive, parse_json
from sapkit.readers.harness.fields import expecting, numbers_in, text_at
from sapkit.readers.harness.inspect_tokens import tokens_of
from sapkit.readers.harness.logs import (
    Log,
    Run,
    Total,
    asked_for,
    counted,
    digest,
    likeliest_first,
    settings_of,
    shown,
)
from sapkit.readers.request import Request

NAME = "Inspect AI"
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_LIMITS = ("message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit")


def fits(value: Any) -> bool:
    return isinstance(value, dict) and "status" in value and isinstance(value.get("eval"), dict)


def read(path: Path, log: dict[str, Any], request: Request) -> list[Log]:
    with expecting(path, NAME):
        return [_log(path, log, log.get("samples") or (), request)]


def read_archive(path: Path, request: Request) -> list[Log]:
    """A run that did not finish has no header, only its journal. A sample written twice counts as last written."""
    with open_archive(path) as archive, expecting(path, NAME):
        members = dict.fromkeys(archive.namelist())
        start = next((name for name in ("header.json", "_journal/start.json") if name in members), "header.json")
        names = [name for name in members if re.match(r"samples/.+\.json$", name)]
        samples = (parse_json(archive.read(name), f"{path}, {name}") for name in names)
        return [_log(path, parse_json(archive.read(start), path), samples, request)]


def _log(path: Path, header: dict[str, Any], samples: Iterable[dict[str, Any]], request: Request) -> Log:
    spec, status = header["eval"], header.get("status", "started")
    runs, models, last_event, worded, fell_back = [], set(), "", 0, 0
    for sample in samples:
        runs.append(_run(spec, sample, request))
        models |= set(sample.get("model_usage") or ())
        last_event = max(last_event, *(event.get("timestamp") or "" for event in sample.get("events") or [{}]))
        worded += any(_number(value) is None for _, value, _ in _scores(sample))
        fell_back += bool(sample.get("model_fallbacks"))
    runs.sort(key=lambda run: (len(run.task), run.task, float(run.seed or 0)))
    steps = (header.get("plan") or {}).get("steps") or ()
    solver = spec.get("solver") or " + ".join(step["solver"] for step in steps)
    arguments = ", ".join(f"{key}={shown(value)}" for key, value in (spec.get("task_args") or {}).items())
    notes = [f"the log's status is {status!r}, so samples that had not run are absent."] * (status != "success")
    if others := sorted(models - {spec["model"]}):
        notes.append(f"the tokens of other models, such as a grader's, are left out: {listed(others)}.")
    if any(run.passed is False and 1 in run.scores.values() for run in runs):
        notes.append(
            "some samples reached a limit and were scored correct. They fail under `success`, and keep `score`."
        )
    notes += counted("samples with a score that is no grade or number get 0 for it, as in Inspect", worded)
    return Log(
        path,
        NAME,
        "sample",
        name=path.stem,
        system=text_at(spec, "model"),
        runs=runs,
        ranked=_ranked(header, {name for run in runs for name in run.scores}),
        benchmark=text_at(spec, "task", ""),
        settings=_settings(header, solver),
        variant=arguments,
        totals=_totals(header),
        id=text_at(spec, "task_id", ""),
        written=(
            text_at(spec, "created", ""),
            last_event,
            len(header.get("log_updates") or ()),
            len(path.stem),
            path.stem,
        ),
        unfinished=status != "success",
        columns={"model": spec["model"], "solver": solver, "task_args": arguments},
        notes=notes,
        warnings=counted("some samples had calls that fell back to another model", fell_back),
    )


def _settings(header: dict[str, Any], solver: str) -> dict[str, str]:
    spec, plan = header["eval"], header.get("plan") or {}
    generation = (spec.get("model_generate_config") or {}) | (plan.get("config") or {})
    roles = spec.get("model_roles") or {}
    return settings_of(
        {
            "task_args": spec.get("task_args"),
            "solver": solver,
            "solver_args": spec.get("solver_args"),
            "config": {key: value for key, value in generation.items() if not key.endswith("timeout")},
            "model_args": spec.get("model_args"),
            "roles": {role: model.get("model") if isinstance(model, dict) else model for role, model in roles.items()},
            **{limit: (spec.get("config") or {}).get(limit) for limit in _LIMITS},
            "steps": {
                f"{place}.{step['solver']}": step.get("params_passed", step.get("params"))
                for place, step in enumerate(plan.get("steps") or ())
            },
            "task_version": None if spec.get("task_version") in (0, "0") else spec.get("task_version"),
        }
    )


def _score_name(scorer: str | None, score: str | None) -> str:
    """A scorer whose value has parts gives a score for each."""
    return ".".join(dict.fromkeys(filter(None, (scorer, score))))


def _headline(header: dict[str, Any]) -> dict[str, Any]:
    return (header.get("results") or {}).get("headline") or header["eval"].get("headline_metric") or {}


def _ranked(header: dict[str, Any], given: set[str]) -> list[str]:
    """A scorer that the log declares keeps its place even if it scored nothing."""
    results = (header.get("results") or {}).get("scores") or ()
    declared = [_score_name(score.get("scorer"), score["name"]) for score in results]
    declared += [text_at(scorer, "name") for scorer in header["eval"].get("scorers") or ()]
    ranked = [
        part
        for name in declared
        for part in sorted(each for each in given if each.startswith(f"{name}.") and name not in given) or [name]
    ]
    ranked = list(dict.fromkeys([*ranked, *likeliest_first(given)]))
    scorer, score = map(_headline(header).get, ("scorer", "score"))

    def is_headline(name: str) -> bool:
        parts = name.partition(".")
        return name == _score_name(scorer, score) or (scorer in (None, parts[0]) and score in (None, parts[2]))

    return sorted(ranked, key=lambda name: not is_headline(name))


def _totals(header: dict[str, Any]) -> dict[str, Total]:
    """Each score's mean, or else its first metric, under the headline's reducer or else the first."""
    headline, totals = _headline(header), dict[str, Total]()
    config = header["eval"].get("config") or {}
    scores = (header.get("results") or {}).get("scores") or ()
    for score in sorted(scores, key=lambda score: score.get("reducer") != headline.get("reducer")):
        metrics = [name for name in score.get("metrics") or () if not re.search("std|var|ci", name)]
        metric = next(
            (name for name in (headline.get("metric"), "accuracy", "mean", *metrics) if name in metrics), None
        )
        if metric is None or (value := numbers_in(score["metrics"][metric]).get("value")) is None:
            continue
        reducer = score.get("reducer") or (config.get("epochs_reducer") or ["mean"])[0]
        methods = [f"its figure is the metric {metric!r}"] * (metric not in ("accuracy", "mean"))
        methods += [f"it reduces a sample's epochs by {reducer!r}"] * (reducer != "mean")
        totals.setdefault(_score_name(score.get("scorer"), score["name"]), Total(value, "; ".join(methods)))
    return totals


def _run(spec: dict[str, Any], sample: dict[str, Any], request: Request) -> Run:
    scores = {name: 0.0 if (number := _number(value)) is None else number for name, value, _ in _scores(sample)}
    limit = (sample.get("limit") or {}).get("type")
    error = ""
    if sample.get("error"):
        kind = re.match(r"\w+(Error|Exception)(?=\()", sample["error"].get("message") or "")
        error = f"error: {kind[0]}" if kind else "error"
    fault = error if all(map(math.isnan, scores.values())) else ""
    if sample.get("invalidation"):
        fault = "invalidated by an operator"
    elif limit == "operator":
        fault = "stopped by an operator"
    answer = sorted(sample.get("choices") or ()) or sample.get("target")
    return Run(
        task=text_at(sample, "id"),
        scores=scores,
        seed=text_at(sample, "epoch"),
        status="fault" if fault else "budget" if limit else "completed",
        reason=fault or (f"{limit} limit" if limit else error),
        passed=False if limit else None,
        default=0.0 if limit else None,
        excluded=[name for name, _, reason in _scores(sample) if reason == "excluded" and math.isnan(scores[name])],
        tokens=tokens_of(spec, sample),
        content=digest([_text(sample["input"]), answer]) if sample.get("input") else "",
        answer=digest(answer),
        id=text_at(sample, "uuid", ""),
        columns={
            "cost_usd": ((sample.get("model_usage") or {}).get(spec["model"]) or {}).get("total_cost"),
            "duration_s": sample.get("total_time"),
            "started": sample.get("started_at") or spec.get("created"),
            **asked_for(request.columns, "metadata", sample.get("metadata")),
        },
    )


def _text(part: Any) -> str:
    """What an input says, without its messages' ids, which are new in every run."""
    if isinstance(part, list):
        return "\n".join(map(_text, part))
    return _text(part.get("content") or part.get("text") or "") if isinstance(part, dict) else str(part)


def _scores(sample: dict[str, Any]) -> Iterator[tuple[str, Any, str | None]]:
    """Each score's name, single value and reason."""
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = {f"{scorer}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
        yield from ((name, part, score.get("reason")) for name, part in parts.items() if not isinstance(part, list))


def _number(value: Any) -> float | None:
    """As Inspect reads a score. NaN is unscored, and None a word that it cannot read, which it counts as 0."""
    if not isinstance(value, str):
        return math.nan if value is None else float(value)
    try:
        number = float(_GRADES.get(value, _WORDS.get(value.lower(), value)))
    except ValueError:
        return None
    return number if not math.isinf(number) else None
