"""The harness's own figures, beside those that the runs give here."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from sapkit.errors import listed
from sapkit.readers.harness.logs import Log
from sapkit.readers.harness.scores import Scoring
from sapkit.readers.request import Request

ArmLogs = Sequence[tuple[str, Log]]

_TOLERANCE = 1e-4
_MOST_SHOWN = 6


def against_totals(logs: ArmLogs, scoring: Scoring, request: Request) -> tuple[list[str], list[str]]:
    """Notes where the figures differ on purpose, and alerts where nothing explains it."""
    groups: dict[tuple[str, str, str], list[tuple[str, Log]]] = defaultdict(list)
    for arm, log in logs:
        for name in (name for name in log.totals if _is_read(log, name, scoring, request)):
            groups[log.harness, log.benchmark, name].append((arm, log))
    notes: list[str] = []
    alerts: list[str] = []
    for (harness, benchmark, name), group in groups.items():
        means = {id(log): _mean(log, name, scoring) for _, log in group}
        group = [(arm, log) for arm, log in group if not math.isnan(means[id(log)] + log.totals[name].value)]
        differing = [log for _, log in group if not _are_close(means[id(log)], log.totals[name].value)]
        if not differing:
            continue
        group = sorted(group, key=lambda each: all(each[1] is not log for log in differing))[:_MOST_SHOWN]
        rate = all(scoring.value(run, name) in (None, 0, 1) for _, log in group for run in log.runs)
        theirs = _joined([f"{_figure(log.totals[name].value, rate)} for {arm!r}" for arm, log in group])
        ours = _joined([_figure(means[id(log)], rate) for _, log in group])
        reasons = [list(_reasons(log, name)) for log in differing]
        why = "; ".join(dict.fromkeys(reason for each in reasons for reason in each or ["runs are missing or changed"]))
        (notes if all(reasons) else alerts).append(
            f"For {name!r}{f' on {benchmark!r}' * bool(benchmark)}, {harness} reports {theirs}. "
            f"The mean over tasks here is {ours}: {why}."
        )
    return _fewer(notes), _fewer(alerts)


def weighting(logs: ArmLogs, scoring: Scoring, request: Request) -> list[str]:
    """A note that benchmarks are pooled, with what weighing them equally would give."""
    tasks: dict[str, set[str]] = defaultdict(set)
    means: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for arm, log in logs:
        tasks[log.benchmark] |= {run.task for run in log.runs}
        if scoring.chosen and not math.isnan(mean := _mean(log, scoring.chosen[log.benchmark], scoring)):
            means[arm][log.benchmark].append(mean)
    if len(tasks) < 2 or request.role("benchmark") in ("arm", "factor", "benchmark"):
        return []
    note = f"The logs hold {len(tasks)} benchmarks, {listed(tasks, 4)}. Tasks weigh equally, whatever their benchmark"
    complete = {arm: each for arm, each in means.items() if len(each) == len(tasks)}
    if len(set(map(len, tasks.values()))) == 1 or not complete:
        return [f"{note}."]
    rate = "success" in scoring.columns
    figures = [f"{_figure(fmean(map(fmean, each.values())), rate)} for {arm!r}" for arm, each in complete.items()]
    return [
        f"{note}, so a larger one counts for more. The mean of the benchmarks is {_joined(figures[:_MOST_SHOWN])}. "
        "A plan compares those with `columns: {benchmark: benchmark}`."
    ]


def _is_read(log: Log, name: str, scoring: Scoring, request: Request) -> bool:
    if not request.columns:
        return name == scoring.headline(log)
    leads = name == scoring.chosen.get(log.benchmark) and not request.columns.keys().isdisjoint(scoring.columns)
    return leads or f"score.{name}" in request.columns


def _mean(log: Log, name: str, scoring: Scoring) -> float:
    """Of the tasks' means, as a report gives it."""
    leads = name == scoring.chosen.get(log.benchmark) and "success" in scoring.columns
    tasks = defaultdict(list)
    for run in log.runs:
        if (value := scoring.outcome(log, run)["success"] if leads else scoring.value(run, name)) is not None:
            tasks[run.task].append(value)
    return fmean(map(fmean, tasks.values())) if tasks else math.nan


def _reasons(log: Log, name: str) -> Iterator[str]:
    if method := log.totals[name].method:
        yield method
    if any(run.status == "budget" and run.passed is False and run.scores.get(name) != 0 for run in log.runs):
        yield "a run that reached a limit is a failure here"
    if any(run.status == "fault" for run in log.runs):
        yield "a run with a fault has no score here"
    if len(log.runs) % len({run.task for run in log.runs}):
        yield "tasks weigh equally here, however often they were run"


def _are_close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)


def _figure(value: float, rate: bool) -> str:
    return (
        f"{100 * value:.1f}".removesuffix(".0") + "%"
        if rate and 0 <= value <= 1
        else f"{value:.{3 - (abs(value) >= 2)}f}"
    )


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _fewer(sentences: list[str]) -> list[str]:
    more = len(sentences) - _MOST_SHOWN
    return sentences[:_MOST_SHOWN] + [f"The harness's figures differ in {more:,} more cases."] * (more > 0)
