"""An endpoint's `reference` block: labels on some tasks, which correct the judge that scored them all."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from sapkit.plan.base import Block, Count, Name, Problem
from sapkit.plan.designs import designs_of

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

FEWEST_LABELLED = 30
"""With fewer labelled tasks a corrected finding is descriptive."""
SECRET_FILE = "label-secret.json"
"""Beside the plan: what ties the ids on its sheets to the runs."""


class Reference(Block):
    """Reference labels for an endpoint whose own column is a model judge's."""

    column: Name
    """The labels' column, in the results or in the sheets under `labels`. It holds pass or fail, or the score."""
    tasks: Count
    """How many tasks get labels, on every run of both arms. A finding needs 30 to be tested."""
    seed: Annotated[int, Field(ge=0)] = 0
    """It draws those tasks: the first when sorted by the SHA-256 of `SEED:TASK`."""
    by: Name | None = None
    """Who or what gives the labels, such as `the two authors` or a model's name. The report repeats it."""
    agreement: Annotated[float, Field(gt=0.5, le=1)] = 0.9
    """Assumed, for forecasts only: the share of runs on which the judge agrees with the label or, for a score, the
    correlation between the two within a task."""


def reference_problems(plan: "Plan") -> Iterator[Problem]:
    """What a corrected judge cannot be used with."""
    if plan.labels and not plan.references:
        yield "labels", "no endpoint has a `reference` for these sheets to fill. Add one, or remove `labels`."
    for name, reference in plan.references.items():
        key, endpoint = f"endpoints.{name}.reference", plan.endpoints[name]
        taken = {plan.columns.arm, plan.columns.seed, *plan.columns.task, "id"}
        taken |= {column for other, each in plan.endpoints.items() for column in (*each.added(other), *each.subtract)}
        taken |= {each.column for other, each in plan.references.items() if other != name}
        if reference.column in taken:
            yield f"{key}.column", f"{reference.column!r} already has another part. Give the labels their own column."
        if plan.pocket("all").task_count and reference.tasks > (plan.pocket("all").task_count or 0):
            yield f"{key}.tasks", f"{reference.tasks:,} is more than the study's `tasks`. Label at most that many."
        yield from _uncorrected_readers(plan, name)
        specs = [spec for spec in plan.findings if spec.endpoint == name]
        refused = {
            **dict.fromkeys(designs_of(plan), True),
            "unit: pair": plan.unit == "pair",
            "looks": plan.looks,
            "columns.task: []": not plan.columns.task,
            "paired: false": not all(spec.paired for spec in specs),
            "equivalence": any(spec.equivalence for spec in specs),
            "leaderboard": plan.leaderboard and name in (plan.leaderboard.endpoint, plan.leaderboard.cost),
            f"test: {endpoint.test}": endpoint.test not in (None, "mcnemar", "t"),
            "scale: ratio": endpoint.scale == "ratio",
            "normalise": endpoint.normalise,
            "given": endpoint.given,
        }
        for other in (other for other, present in refused.items() if present):
            yield key, f"a corrected judge has not been calibrated with `{other}`. Keep one of them."


def _uncorrected_readers(plan: "Plan", name: str) -> Iterator[Problem]:
    """What would take the judge's values for the truth. The labels correct a difference between two arms only."""
    for other, endpoint in plan.endpoints.items():
        for key, reads in (("given", endpoint.given == name), ("within", name in endpoint.within)):
            if reads:
                yield (
                    f"endpoints.{other}.{key}",
                    f"{name!r} is a judge's, and `{key}` would read it uncorrected, since most runs have no label. "
                    f"Remove `{key}`, or name an endpoint that no judge scores.",
                )
    for other, claim in plan.claims.items():
        if claim.arm and claim.endpoint == name:
            yield (
                f"claims.{other}.endpoint",
                f"{name!r} is a judge's, and a claim about one arm would read it uncorrected. "
                "Rest the claim on a `finding`, which the labels correct, or remove it.",
            )
