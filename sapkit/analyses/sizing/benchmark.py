"""The steps that size a benchmark, taken in order, with what each gave."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from sapkit.analyses.frames import Framed, records
from sapkit.analyses.sizing.audit import audit_sizing
from sapkit.analyses.sizing.items import sizing_of, to_grid, to_manifest, to_strata
from sapkit.analyses.sizing.observed import size_next_version, to_item_scores, to_observed_rates
from sapkit.analyses.sizing.precision import size_rates, to_precision
from sapkit.analyses.sizing.questions import size_questions, to_questions
from sapkit.plan import Plan

_ASKED = ["question", "stratum", "baseline", "delta", "available", "design_effect", "comparisons"]
_NEEDED = ["alpha", "required", "powered", "grade", "power", "detectable", "paired_required", "paired_grade"]


@dataclass(frozen=True, repr=False, eq=False)
class BenchmarkSizing(Framed):
    """Whether a benchmark has enough items: for its questions, for a rate in each stratum, and for its next version."""

    plan: Plan
    strata: pd.DataFrame
    """From `to_strata`."""
    counts: pd.DataFrame
    """From `size_questions`."""
    alone: pd.DataFrame
    """The same before any correction for several comparisons."""
    grid: pd.DataFrame
    """From `to_precision` of `to_grid`."""
    audit: pd.DataFrame
    """From `audit_sizing`."""
    observed: pd.DataFrame
    """From `to_observed_rates`."""
    next_version: pd.DataFrame
    """From `size_next_version`."""

    shown = ("question", "stratum", "delta", "items", "required", "available", "missing", "grade", "half_width")

    @classmethod
    def of(cls, plan: Plan) -> Self:
        manifest = to_manifest(plan)
        strata, questions, scores = to_strata(plan, manifest), to_questions(plan), to_item_scores(plan, manifest)
        return cls(
            plan=plan,
            strata=strata,
            counts=size_questions(plan, strata, questions),
            alone=size_questions(plan, strata, questions.assign(comparisons=1)),
            grid=to_precision(plan, to_grid(plan, manifest)),
            audit=audit_sizing(plan, strata, questions),
            observed=to_observed_rates(plan, scores),
            next_version=size_next_version(plan, scores, strata, questions),
        )

    @property
    def precision(self) -> pd.DataFrame:
        """Each stratum's half-width at each rate of `precision_at`."""
        return to_precision(self.plan, self.strata, sizing_of(self.plan).precision_at)

    def to_frame(self) -> pd.DataFrame:
        """The counts; or, if the plan asks no question, the precision."""
        return self.counts.copy() if len(self.counts) else self.precision

    def to_dict(self) -> dict[str, Any]:
        audited = {(row["of"], row["at"]): row for row in records(self.audit) if row["kind"] == "count"}
        sizing = [
            {key: alone[key] for key in _ASKED}
            | {key: audited.get((alone["question"], alone["delta"]), {}).get(key) for key in ("stated", "agrees")}
            | {key: alone[key] for key in _NEEDED}
            | {f"{key}_corrected": corrected[key] if corrected["comparisons"] > 1 else None for key in _NEEDED}
            | {"comparisons": corrected["comparisons"]}
            for alone, corrected in zip(records(self.alone), records(self.counts), strict=True)
        ]
        frames = {
            "strata": self.strata,
            "sizing_audit": self.audit,
            "precision": self.precision[["stratum", "at", "items", "half_width", "supports"]],
            "precision_counts": size_rates(self.plan),
            "precision_grid": self.grid[["row", "column", "items", "half_width", "supports"]],
            "observed_rates": self.observed,
            "next_version": self.next_version,
        }
        return {"sizing": sizing} | {name: records(frame) for name, frame in frames.items()}
