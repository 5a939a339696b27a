"""Which score is `score`. It is chosen once for the study, from what the harness leads with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sapkit.errors import listed
from sapkit.readers.harness.arms import grouped
from sapkit.readers.harness.logs import Log, Run


@dataclass
class Scoring:
    chosen: dict[str, str] = field(default_factory=dict)
    """By benchmark. It is empty if no score is comparable across the logs."""
    columns: tuple[str, ...] = ()
    """Which of `success` and `score` the study has."""
    absent: dict[str, str] = field(default_factory=dict)
    """Why it lacks the others."""
    notes: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)

    def headline(self, log: Log) -> str:
        return self.chosen.get(log.benchmark) or min(log.runs[0].scores, default="")

    @staticmethod
    def value(run: Run, name: str) -> float | None:
        if run.status == "fault" or name in run.excluded:
            return None
        score = run.scores.get(name, math.nan)
        return run.default if math.isnan(score) else score

    def outcome(self, log: Log, run: Run) -> dict[str, Any]:
        score = self.value(run, self.chosen[log.benchmark]) if self.chosen else None
        if score is None:
            success = run.passed if run.judged else None
        else:
            success = score == 1 if run.passed is None else run.passed
        return {name: value for name, value in (("success", success), ("score", score)) if name in self.columns}


def choose_scores(logs: Sequence[Log]) -> Scoring:
    """One score for each benchmark. They are the same one, unless all are pass or fail."""
    scored = [log for log in logs if any(run.scores for run in log.runs)] or list(logs)
    names = [f"score.{name}" for name in dict.fromkeys(name for log in logs for run in log.runs for name in run.scores)]
    choices = {group[0].benchmark: _shared(group) for group in grouped(scored, lambda log: log.benchmark)}
    chosen = {benchmark: shared[0] for benchmark, shared in choices.items() if shared}
    if everywhere := [name for name in _shared(scored) if name in chosen.values()]:
        chosen = dict.fromkeys(choices, everywhere[0])
    partial = next(
        (
            (log, run, value)
            for log in scored
            for run in log.runs
            if (value := Scoring.value(run, chosen.get(log.benchmark, ""))) not in (None, 0, 1) and not run.judged
        ),
        None,
    )
    leading = sorted(set(chosen.values()))
    if len(chosen) < len(choices) or (len(leading) > 1 and partial):
        why = (
            "There is none, as the logs share no score that could lead, such as an accuracy."
            if names
            else "No run has a score."
        )
        remedy = f" Name one of {listed(names)} as the endpoint's `column`." * bool(names)
        return Scoring(absent=dict.fromkeys(("success", "score"), why + remedy))
    scoring = Scoring({log.benchmark: chosen.get(log.benchmark, leading[0]) for log in logs}, ("success", "score"))
    if partial:
        log, run, value = partial
        scoring.columns = ("score",)
        scoring.absent["success"] = (
            f"There is none, as the scores are not all 0 or 1: in {log.path}, the task {run.task!r} has the partial "
            f"score {value:g}. Use the column `score` as a continuous endpoint, or count only full marks with "
            "`when: {equals: 1}`."
        )
    if len(leading) > 1:
        scoring.notes.append(f"The benchmarks are passed or failed by different scores: {listed(leading)}.")
    elif len(names) > 1:
        scoring.notes.append(f"The column `score` is {leading[0]!r} in every log. Others are under `score.NAME`.")
    for group in grouped(scored, lambda log: log.benchmark):
        if len(headlines := sorted({log.ranked[0] for log in group})) > 1:
            used = chosen[group[0].benchmark]
            scoring.alerts.append(
                f"The logs lead with different scores, {listed(headlines)}. All are read by {used!r}."
            )
    return scoring


def _shared(logs: Sequence[Log]) -> list[str]:
    """The scores that all the logs have, from the one that they rank highest."""
    names = set.intersection(*(set(log.ranked) for log in logs))
    return sorted(names, key=lambda name: (sum(log.ranked.index(name) for log in logs), name))
