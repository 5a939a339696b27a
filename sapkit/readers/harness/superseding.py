"""Retries, regrades and copies count once."""

from collections.abc import Sequence
from pathlib import Path

from sapkit.errors import InputError, listed
from sapkit.readers.harness.arms import planned_arm
from sapkit.readers.harness.logs import Log, Run, counted
from sapkit.readers.request import Request


def current_logs(found: Sequence[Log], request: Request) -> tuple[list[Log], list[str]]:
    """The logs, without what a later one of the same arm supersedes, and notes on what was left out."""
    latest: dict[object, Log] = {}
    for log in sorted(found, key=lambda log: (log.harness, log.written)):
        latest[(planned_arm(log, request), log.benchmark, log.id) if log.id else id(log)] = log
    current = {id(log) for log in latest.values()}
    left = [log for log in found if id(log) not in current]
    notes = [f"A later log retries or scores again, and so replaces, {_names(left)}."] if left else []
    empty = [log for log in latest.values() if not log.runs]
    for log in (log for log in empty if not log.unfinished or len(empty) == len(latest)):
        raise InputError(
            f"{log.path}: this {log.harness} output has no {log.noun}s. Leave it out, or run again and log them."
        )
    notes += [f"No run had finished in {_names(empty)}."] if empty else []
    replaced = _drop_replaced_runs(list(latest.values()), request)
    notes += counted("Runs that a later log grades again, or holds again, count once, as last graded", replaced)
    return [log for log in found if id(log) in current and log.runs], notes


def _names(logs: Sequence[Log]) -> str:
    return listed((Path(log.path).name for log in logs), 3)


def _drop_replaced_runs(logs: Sequence[Log], request: Request) -> int:
    """Of a run, its copies and its regrades, keep the furthest from the original, and of those the last written."""
    arms = {id(log): planned_arm(log, request) for log in logs}
    ids = {run.alias: run.id for log in logs for run in log.runs if run.alias}
    sources = {run.id: ids.get(run.replaces, run.replaces) for log in logs for run in log.runs if run.replaces}
    kept: dict[tuple[str, str, str], tuple[int, Run]] = {}
    for log in logs:
        for run in (run for run in log.runs if run.id):
            line = [run.id]
            while line[-1] in sources and sources[line[-1]] not in line:
                line.append(sources[line[-1]])
            key = arms[id(log)], run.task, line[-1]
            if len(line) >= kept.get(key, (0,))[0]:
                kept[key] = len(line), run
    current, dropped = {id(run) for _, run in kept.values()}, 0
    for log in logs:
        runs = [run for run in log.runs if not run.id or id(run) in current]
        if len(runs) < len(log.runs):
            dropped += len(log.runs) - len(runs)
            log.runs, log.totals = runs, {}
    return dropped
