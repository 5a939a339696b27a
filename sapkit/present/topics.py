"""What a study has something to say about.

A cell tagged `if-TOPIC` or `unless-TOPIC` is left out of the report when it does not apply, and a chapter is left
out with its first cell. Run alone, a chapter keeps all its cells, so their functions show nothing instead.
"""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, get_args

from sapkit.plan.experiment import Role, Test
from sapkit.present import worked
from sapkit.present.arms import primary_summaries
from sapkit.present.terms import by_task, has_tasks
from sapkit.study import Study

P = ParamSpec("P")
R = TypeVar("R")

Topic = Callable[[Study], object]


def _some_finding(**wanted: object) -> Topic:
    return lambda study: any(all(getattr(s, key) == own for key, own in wanted.items()) for s in study.plan.findings)


def _tested(**wanted: object) -> Topic:
    return lambda study: any(_some_finding(role=role, **wanted)(study) for role in ("confirmatory", "exploratory"))


TOPICS: dict[str, Topic] = {
    # What the plan has.
    "endpoints": lambda s: s.plan.endpoints,
    "experiment": lambda s: s.plan.findings,
    "tests": lambda s: s.plan.decisive,
    "rules": lambda s: s.plan.findings or s.plan.contract,
    "arms": lambda s: any(arm.description or arm.retired for arm in s.plan.arms.values()),
    "pockets": lambda s: s.plan.pockets,
    "inclusion": lambda s: s.plan.inclusion,
    "boundaries": lambda s: s.plan.boundaries,
    "veto": lambda s: s.plan.rules.non_inferiority,
    "budget": lambda s: any(own.within for own in s.plan.endpoints.values()),
    "conditional": lambda s: any(s.plan.endpoints[spec.endpoint].given for spec in s.plan.findings),
    "tokens": lambda s: any(own.counts_tokens(name) for name, own in s.plan.endpoints.items()),
    "equivalence": lambda s: any(spec.equivalence for spec in s.plan.findings),
    "contract": lambda s: s.plan.contract,
    "sizing": lambda s: s.plan.sizing,
    "claims": lambda s: s.plan.claims,
    "shakedown": lambda s: s.plan.shakedown,
    "sources": lambda s: s.plan.sources,
    "frozen": lambda s: s.registration.record.entries,
    "registration": lambda s: s.registration.record.entries or s.plan.shakedown or s.plan.control or s.plan.sources,
    # How it is analysed.
    "tasks": has_tasks,
    "by-task": by_task,
    "binary": _some_finding(binary=True),
    "continuous": _some_finding(binary=False),
    "paired": _some_finding(paired=True),
    "unpaired": _some_finding(paired=False),
    "ratio": _some_finding(ratio=True),
    "means": lambda s: any(spec.test in ("t", "welch", "permutation", "bootstrap") for spec in s.plan.findings),
    **{role: _some_finding(role=role) for role in get_args(Role)},
    **{test.replace("_", "-"): _some_finding(test=test) for test in get_args(Test)},
    **{correction: _tested(correction=correction) for correction in ("holm", "bh", "bonferroni")},
    # What has been computed.
    "data": lambda s: s.table,
    "cells": lambda s: s.cells,
    "worked": worked.example,
    "curves": lambda s: s.power_curves,
    "simulation": lambda s: s.simulation,
    "simulated-power": lambda s: s.simulation or s.audit or (s.power_curves and s.power_curves.test == "wilcoxon"),
    "questions": lambda s: s.sizing and s.sizing.deltas,
    "corrected-counts": lambda s: s.sizing and any(row.corrected for row in s.sizing.deltas),
    "paired-counts": lambda s: s.sizing and s.sizing.paired,
    "clusters": lambda s: s.sizing and s.sizing.clustered,
    "grid": lambda s: s.sizing and s.sizing.grid,
    "observed-rates": lambda s: s.sizing and s.sizing.observed,
    "stated-sizes": lambda s: s.sizing and s.sizing.audit,
    "tested-axes": lambda s: s.contract and any(axis.measured for axis in s.contract.axes),
    "variations": lambda s: (
        s.sensitivity and (s.sensitivity.variations or s.sensitivity.left_out or s.sensitivity.flips)
    ),
    "selection": lambda s: s.sensitivity and s.sensitivity.selections,
    "pass-k": lambda s: any(len(own.pass_at) > 1 for own in primary_summaries(s)),
    "variance": lambda s: any(own.task_share is not None for own in primary_summaries(s)),
    "sensitivity": lambda s: any(applies(s, own) for own in ("variations", "selection", "pass-k", "variance")),
}


def applies(study: Study, topic: str) -> bool:
    return bool(TOPICS[topic](study))


def needs(
    *topics: str,
) -> Callable[[Callable[Concatenate[Study, P], R]], Callable[Concatenate[Study, P], R | None]]:
    """Make a function of a study show nothing unless all these topics apply."""

    def decorate(show: Callable[Concatenate[Study, P], R]) -> Callable[Concatenate[Study, P], R | None]:
        @wraps(show)
        def guarded(study: Study, /, *args: P.args, **kwargs: P.kwargs) -> R | None:
            return show(study, *args, **kwargs) if all(applies(study, topic) for topic in topics) else None

        return guarded

    return decorate
