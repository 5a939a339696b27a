"""What a study has something to say about.

A cell tagged `if-TOPIC` or `unless-TOPIC` is left out of the report when it does not apply, and a chapter is left
out with its first cell.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, get_args

from sapkit.decision.generality import is_bounded
from sapkit.methods import METHODS, method_of
from sapkit.methods.designs import DESIGNS
from sapkit.plan.experiment import Role
from sapkit.simulation.curves import curve_finding

if TYPE_CHECKING:
    from sapkit.study import Study

Topic = Callable[["Study"], object]


def _some_finding(**wanted: object) -> Topic:
    return lambda study: any(
        all(getattr(s, key) == value for key, value in wanted.items()) for s in study.plan.findings
    )


def _method(key: str) -> Topic:
    return lambda study: any(method_of(spec).key == key for spec in study.plan.findings)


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
    "looks": lambda s: s.plan.looks,
    "budget": lambda s: any(endpoint.within for endpoint in s.plan.endpoints.values()),
    "conditional": lambda s: any(spec.given for spec in s.plan.findings),
    "tokens": lambda s: s.plan.counting("tokens"),
    "equivalence": lambda s: any(spec.equivalence for spec in s.plan.findings),
    "contract": lambda s: s.plan.contract,
    "sizing": lambda s: s.plan.sizing,
    "leaderboard": lambda s: s.plan.leaderboard,
    "ranked-rates": lambda s: s.plan.leaderboard and s.plan.leaderboard.endpoint in s.plan.endpoints_of("binary"),
    "ranked-means": lambda s: applies(s, "leaderboard") and not applies(s, "ranked-rates"),
    "ranked-repeats": lambda s: s.standings and (s.standings.ranks["pass_at"].map(len) > 1).any(),
    "only-ranked": lambda s: s.plan.only_ranks,
    "ranked-parts": lambda s: s.plan.leaderboard and (s.plan.columns.factor or s.plan.columns.benchmark),
    "frontier": lambda s: s.plan.leaderboard and s.plan.leaderboard.cost,
    "claims": lambda s: s.plan.claims,
    "shakedown": lambda s: s.plan.shakedown,
    "discussion": lambda s: s.plan.notes.discussion or s.plan.notes.threats or s.plan.notes.limits,
    "sources": lambda s: s.plan.sources,
    "frozen": lambda s: s.registration.record.entries,
    "registration": lambda s: s.registration.record.entries or s.plan.shakedown or s.plan.control or s.plan.sources,
    # How it is analysed.
    "tasks": lambda s: s.plan.has_tasks,
    "by-task": lambda s: s.plan.endpoints and s.plan.counted_unit == "task",
    "listed-tasks": lambda s: any(s.plan.pocket(key).task_ids for key in ("all", *s.plan.pockets)),
    "task-by-task": lambda s: any(
        f.paired and s.plan.has_tasks and not f.between for f in s.plan.decisive or s.plan.findings
    ),
    "scope": lambda s: any(f.unit == "task" and DESIGNS[f.design].generalises for f in s.plan.confirmatory),
    "guards": lambda s: s.plan.rules.guards and s.plan.decisive,
    "binary": _some_finding(binary=True),
    "continuous": _some_finding(binary=False),
    "paired": _some_finding(paired=True),
    "unpaired": _some_finding(paired=False),
    "ratio": _some_finding(ratio=True),
    "means": lambda s: any(method_of(spec).effect_size(spec).startswith("Cohen") for spec in s.plan.findings),
    **{role: _some_finding(role=role) for role in get_args(Role)},
    **{test.replace("_", "-"): _method(test) for test in METHODS},
    **{f"design-{design}": _some_finding(design=design) for design in DESIGNS},
    "factor": lambda s: s.plan.columns.factor,
    "parts": lambda s: s.plan.findings and (s.plan.columns.factor or s.plan.columns.group),
    "bounded": lambda s: any(map(is_bounded, s.plan.findings)),
    "gate": lambda s: s.plan.rules.success == "non_inferior",
    "continuous-margin": lambda s: any(spec.margin and not spec.binary for spec in s.plan.findings),
    **{correction: _tested(correction=correction) for correction in ("holm", "bh", "bonferroni")},
    # What has been computed.
    "data": lambda s: s.table,
    "cells": lambda s: s.cells,
    "worked": lambda s: s.cells and s.plan.decisive,
    "curves": lambda s: curve_finding(s.plan),
    "simulation": lambda s: s.plan.power and s.plan.power.simulates,
    "simulated-power": lambda s: (
        applies(s, "simulation") or (s.plan.power and s.plan.power.stated) or _tested(test="wilcoxon")(s)
    ),
    "questions": lambda s: s.plan.sizing and s.plan.sizing.questions,
    "corrected-counts": lambda s: s.sizing and (s.sizing.counts["comparisons"] > 1).any(),
    "paired-counts": lambda s: (
        s.sizing and any(frame["paired_required"].count() for frame in (s.sizing.counts, s.sizing.next_version))
    ),
    "clusters": lambda s: s.sizing and (s.sizing.strata["clusters"] < s.sizing.strata["items"]).any(),
    "grid": lambda s: s.plan.sizing and s.plan.sizing.grid,
    "observed-rates": lambda s: s.plan.sizing and s.plan.sizing.results,
    "stated-sizes": lambda s: s.sizing and len(s.sizing.audit),
    "stated-numbers": lambda s: s.claims and len(s.claims.numbers),
    "tested-axes": lambda s: s.contract and s.contract.axes["measured"].any(),
    "variations": lambda s: s.cells and s.plan.confirmatory,
    "selection": lambda s: s.cells and any(f.paired and f.given and not f.binary for f in s.plan.confirmatory),
    "pass-k": lambda s: (s.arms["pass_at"].map(len) > 1).any(),
    "variance": lambda s: s.arms["task_share"].notna().any(),
    "sensitivity": lambda s: any(applies(s, topic) for topic in ("variations", "pass-k", "variance")),
}


def applies(study: "Study", topic: str) -> bool:
    return bool(TOPICS[topic](study))
