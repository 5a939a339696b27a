"""Inspect AI's logs, as `.eval` archives or as JSON."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path
from typing import Any

from sapkit.errors import listed
from sapkit.readers.files import open_archive, parse_json
from sapkit.readers.harness.runs import Run, Tokens, asked_for, expecting, sheet_of
from sapkit.readers.sheet import Sheet

NAME = "Inspect AI"
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_USAGE = ("input_tokens", "output_tokens", "input_tokens_cache_write", "input_tokens_cache_read")
_LONGEST_ARGUMENT = 40


def fits(value: Any) -> bool:
    return isinstance(value, dict) and "status" in value and isinstance(value.get("eval"), dict)


def read_archive(path: Path, names: Collection[str]) -> Sheet:
    """A run that did not finish has no header, only its journal. A sample written twice counts as last written."""
    with open_archive(path) as archive, expecting(path, NAME):
        members = dict.fromkeys(archive.namelist())
        start = (
            "_journal/start.json"
            if "header.json" not in members and "_journal/start.json" in members
            else "header.json"
        )
        samples = (
            parse_json(archive.read(name), f"{path}, {name}")
            for name in members
            if re.match(r"samples/.+\.json$", name)
        )
        return read_log(path, parse_json(archive.read(start), path), samples, names)


def read_log(path: Path, header: dict[str, Any], samples: Iterable[dict[str, Any]], names: Collection[str]) -> Sheet:
    with expecting(path, NAME):
        spec = header["eval"]
        steps = (header.get("plan") or {}).get("steps") or ()
        shared = {
            "benchmark": spec.get("task"),
            "solver": spec.get("solver") or " + ".join(step["solver"] for step in steps),
            "task_args": ", ".join(f"{key}={_short(value)}" for key, value in (spec.get("task_args") or {}).items()),
            "run": path.stem,
        }
        listing = spec.get("scorers") or (header.get("results") or {}).get("scores") or [{}]
        scorer, runs, models, scorers = listing[0].get("name"), [], set(), dict[str, None]()
        for sample in samples:
            scores = dict(_scores(sample))
            scorers |= dict.fromkeys(scores)
            if scores and scorer not in scorers:
                scorer = next((name for name in scores if name.startswith(f"{scorer}.")), next(iter(scores)))
            more = shared | {f"score.{name}": score for name, score in scores.items()}
            runs.append(
                _run(spec, sample, scores.get(scorer), more | asked_for(names, "metadata", sample.get("metadata")))
            )
            models |= set(sample.get("model_usage") or ())
        runs.sort(key=lambda run: (len(run.task), run.task, run.seed))
        notes = _notes(
            header.get("status", "started"), runs, scorer if len(scorers) > 1 else None, models - {spec["model"]}
        )
        return sheet_of(path, NAME, "sample", runs, notes)


def _notes(status: str, runs: list[Run], scorer: str | None, others: set[str]) -> Iterator[str]:
    if status != "success":
        yield f"the log's status is {status!r}, so samples that had not run are absent."
    if scorer:
        yield f"`score` and `success` come from the first scorer, {scorer!r}."
    if others:
        yield f"the tokens of other models, such as a grader's, are left out: {listed(sorted(others))}."
    if any(run.failed and run.score == 1 for run in runs):
        yield "some samples reached a limit and were scored correct. They fail under `success`, and keep their `score`."


def _run(spec: dict[str, Any], sample: dict[str, Any], score: float | None, more: dict[str, Any]) -> Run:
    limit = (sample.get("limit") or {}).get("type")
    fault = ""
    if sample.get("invalidation"):
        fault = "invalidated by an operator"
    elif sample.get("error"):
        kind = re.match(r"\w+(Error|Exception)(?=\()", sample["error"].get("message") or "")
        fault = f"error: {kind[0]}" if kind else "error"
    elif limit == "operator":
        fault = "stopped by an operator"
    return Run(
        arm=spec["model"],
        task=str(sample["id"]),
        seed=int(sample["epoch"]),
        score=score,
        status="fault" if fault else "budget" if limit else "completed",
        reason=fault or (f"{limit} limit" if limit else ""),
        failed=bool(limit),
        tokens=_tokens(spec, sample),
        more={
            "cost_usd": ((sample.get("model_usage") or {}).get(spec["model"]) or {}).get("total_cost"),
            "duration_s": sample.get("total_time"),
            "started": sample.get("started_at") or spec.get("created"),
        }
        | more,
    )


def _scores(sample: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Each score that is a grade, a number or a boolean. A score with parts gives one for each."""
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = {f"{scorer}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
        for name, part in parts.items():
            with suppress(TypeError, ValueError):
                yield name, float("nan" if part is None else _GRADES.get(str(part).casefold(), part))


def _tokens(spec: dict[str, Any], sample: dict[str, Any]) -> Tokens:
    """The evaluated model's own use, less any calls to it as a grader, with the cache taken out of the input."""
    model = spec["model"]
    usage = (sample.get("model_usage") or {}).get(model)
    if not usage:
        return Tokens()
    scoring = dropwhile(lambda event: event.get("type") not in ("scorers", "scorer"), sample.get("events") or ())
    grading = [
        event["output"].get("usage") or {}
        for event in scoring
        if event.get("event") == "model" and event["model"] == model and event.get("cache") != "read"
    ]
    given, output, written, read = (
        (usage.get(key) or 0) - sum(call.get(key) or 0 for call in grading) for key in _USAGE
    )
    provider = model.partition("/")[0]
    release = re.match(r"(\d+)\.(\d+)\.(\d+)", (spec.get("packages") or {}).get("inspect_ai", ""))
    if release and provider not in ("anthropic", "bedrock"):  # these two never counted the cache as input
        version = tuple(map(int, release.groups()))
        given -= read * (version < (0, 3, 208 if provider == "google" else 184))
        given -= written * (provider.startswith("openai") and version < (0, 3, 260))
    if given < 0:
        raise ValueError(f"sample {sample['id']!r} has more cached tokens than input")
    return Tokens(given, output, written, read)


def _short(value: Any) -> str:
    """A long argument may be a prompt, so a digest stands for it."""
    text = str(value)
    return text if len(text) <= _LONGEST_ARGUMENT else f"#{hashlib.sha256(text.encode()).hexdigest()[:8]}"
