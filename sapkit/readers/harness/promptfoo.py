"""promptfoo's output, as JSON, JSON lines or a table. An arm is a provider with a prompt, and a task is a test."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sapkit.errors import InputError, listed
from sapkit.readers.harness.fields import UnsoundError, expecting, number_at, numbers_in, text_at
from sapkit.readers.harness.logs import (
    Log,
    Run,
    Tokens,
    asked_for,
    counted,
    digest,
    settings_of,
    shown,
)
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, fold
from sapkit.readers.values import as_text, truth

NAME = "promptfoo"
_CELL = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((-?\d*\.?\d+))?")
_HEADER = re.compile(r"\[(.+?)\] (.*)", re.DOTALL)
_VERDICT = ["status", "score", "namedscores"]
_ERROR = 2
"""The `failureReason` of a call that failed, as against an assertion."""


class _Column(NamedTuple):
    """A provider and a prompt. Two that share both are told apart by their place."""

    provider: str
    prompt: str
    place: int


def fits(value: Any) -> bool:
    first = next(iter(_results(value)), None)
    return (
        isinstance(first, dict) and {"provider", "success"} <= first.keys() and ("testIdx" in first or "vars" in first)
    )


def _results(value: Any) -> list[Any]:
    for _ in range(2):
        value = value.get("results") if isinstance(value, dict) else value
    return value if isinstance(value, list) else []


def read(path: Path, value: Any, request: Request) -> list[Log]:
    with expecting(path, NAME):
        runs = []
        for result in sorted(_results(value), key=lambda result: number_at(result, "testIdx") or 0):
            provider, prompt = result["provider"], result.get("prompt") or {}
            name = provider if isinstance(provider, str) else text_at(provider, "label", "") or text_at(provider, "id")
            label = text_at(prompt, "label", text_at(prompt, "display", ""))
            runs.append((_Column(name, label, int(number_at(result, "promptIdx") or 0)), _run(result, request)))
        providers = (value.get("config") or {}).get("providers") if isinstance(value, dict) else None
        described = [each for each in providers if isinstance(each, dict)] if isinstance(providers, list) else []
        return _logs(path, runs, {each.get("label") or each.get("id"): each.get("config") for each in described})


def _passed(result: dict[str, Any]) -> bool:
    if (passed := truth(str(result["success"]))) is None:
        raise UnsoundError(f"'success' is {result['success']!r:.40}, which is neither true nor false")
    return passed


def _score(result: dict[str, Any]) -> dict[str, float]:
    """A failure without a score has 0, as promptfoo gives it. A pass without one has no value."""
    if (score := number_at(result, "score")) is None:
        return {} if _passed(result) else {"score": 0.0}
    return {"score": score}


def _run(result: dict[str, Any], request: Request) -> Run:
    """A reply from promptfoo's own cache took no time and no tokens, so it has neither."""
    case, response = result.get("testCase") or {}, result.get("response") or {}
    variables = case.get("vars") or result.get("vars")
    errored = number_at(result, "failureReason") == _ERROR or bool(
        result.get("error") and not result.get("gradingResult")
    )
    fresh = not (response.get("cached") or errored)
    usage = (response.get("tokenUsage") or {}) if fresh else {}
    details = usage.get("completionDetails") or {}
    written, cached = (number_at(details, f"cache{kind}InputTokens") or 0 for kind in ("Creation", "Read"))
    given, latency = number_at(usage, "prompt"), number_at(result, "latencyMs")
    if given is not None and given >= written + cached:
        given -= written + cached
    return Run(
        task=text_at(result, "testIdx", ""),
        scores=_score(result) | numbers_in(result.get("namedScores") or {}),
        reason="error" * errored,
        passed=_passed(result),
        judged=True,
        tokens=Tokens() if given is None else Tokens(given, number_at(usage, "completion"), written, cached),
        content=digest([variables, case.get("description"), case.get("assert")]) if variables else "",
        columns={
            "cost_usd": result.get("cost") if not errored else None,
            "duration_s": latency / 1000 if fresh and latency is not None else None,
            **asked_for(request.columns, "vars", variables),
            **asked_for(request.columns, "metadata", case.get("metadata")),
        },
    )


def read_table(path: Path, sheet: Sheet) -> list[Log]:
    """Nothing unless the sheet is promptfoo's: each output starts `[PASS]`, or is followed by `Status` and `Score`."""
    headers = sheet.headers
    first = [str(column[0].as_py()).strip() for column in sheet.table.columns] if len(sheet.rows) else []
    stated = [at for at in range(len(first)) if list(map(fold, headers[at + 1 : at + 4])) == _VERDICT]
    outputs = stated or [at for at, text in enumerate(first) if _CELL.match(text) and _HEADER.match(headers[at])]
    if not outputs:
        if any(map(_HEADER.match, headers)) and set(_VERDICT) <= set(map(fold, headers)):
            raise InputError(
                f"{sheet.name}: promptfoo writes 'Status', 'Score' and 'Named Scores' after each output, and these "
                "columns are in another order. Use the file as it was written."
            )
        return []
    if not stated:
        outputs = [at for at in range(len(headers)) if _HEADER.match(headers[at])]
    texts = [list(map(str.strip, as_text(column).to_pylist())) for column in sheet.table.columns]
    rows = [row for row in range(len(sheet.rows)) if any(column[row] for column in texts)]
    runs = []
    for place, at in enumerate(outputs):
        named = _HEADER.match(headers[at])
        column = _Column(named[1], named[2], place) if named else _Column(path.stem, headers[at], place)
        for row in (row for row in rows if texts[at + bool(stated)][row]):
            cell = f"[{texts[at + 1][row]}] ({texts[at + 2][row].replace(',', '.')}" if stated else texts[at][row]
            if not (found := _CELL.match(cell)):
                raise InputError(
                    f"{sheet.place(row)}, column {at + 1}: {cell[:30]!r} is not promptfoo's PASS, FAIL or ERROR. "
                    "Use the file as it was written."
                )
            passed, variables = found[1] == "PASS", {headers[var]: texts[var][row] for var in range(outputs[0])}
            run = Run(str(row), {"score": float(found[2] or passed)}, passed=passed, judged=True)
            run.reason, run.content = "error" * (found[1] == "ERROR"), digest(variables) if variables else ""
            runs.append((column, run))
    return _logs(path, runs, {})


def _logs(path: Path, runs: Sequence[tuple[_Column, Run]], configs: dict[Any, Any]) -> list[Log]:
    """A test that is repeated has a new index each time, so tasks are numbered by their content."""
    numbers: dict[str, int] = {}
    columns: dict[_Column, list[Run]] = defaultdict(list)
    contents: dict[str, set[str]] = defaultdict(set)
    for column, run in runs:
        contents[run.task].add(run.content)
        run.task = str(numbers.setdefault(run.content or run.task, len(numbers)))
        columns[column].append(run)
    sharing = Counter(column[:2] for column in columns)
    logs = [
        _log(path, column, columns[column], sharing[column[:2]] > 1, configs.get(column.provider))
        for column in sorted(columns, key=lambda column: column.place)
    ]
    if len(logs) > 1 and "" not in contents:
        shared = set.intersection(*({run.content for run in log.runs} for log in logs))
        changed = sum(len(each) > 1 and not each <= shared for each in contents.values())
        logs[0].warnings += counted("tests whose variables or assertions differ in another arm are not paired", changed)
    prompts = dict.fromkeys(log.columns["prompt"] or "" for log in logs)
    if len(prompts) > 1 and any(prompt.startswith("#") for prompt in prompts):
        logs[0].notes.append(f"the prompts are, in order, {listed(prompts)}. One with a short label is named by it.")
    return logs


def _log(path: Path, column: _Column, runs: list[Run], has_twin: bool, config: Any) -> Log:
    """A prompt's label is often its whole text, after the name of its file."""
    file = re.match(r"(?:\S*/)?([\w.-]+\.\w+(?::\w+)?): ", column.prompt)
    prompt = f"{file[1]} #{digest(column.prompt)[:4]}" if file else shown(column.prompt) if column.prompt else None
    place = column.place + 1 if has_twin else None
    errors = sum(run.reason == "error" for run in runs)
    return Log(
        path,
        NAME,
        "test",
        name=path.stem,
        system=column.provider,
        runs=runs,
        ranked=["score"],
        settings=settings_of({"prompt": prompt, "column": place, "config": config}),
        columns={"model": column.provider, "prompt": prompt},
        warnings=counted("calls that ended in an error count as failures", errors),
    )
