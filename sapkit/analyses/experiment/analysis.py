"""The steps from runs to a verdict, taken in order, with what each gave."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from sapkit.analyses.experiment import steps
from sapkit.analyses.experiment.finding import Finding, rows_of
from sapkit.analyses.experiment.parts import to_parts
from sapkit.analyses.experiment.shakedown import unmet_conditions
from sapkit.analyses.frames import records
from sapkit.data.cells import Cells
from sapkit.data.endpoints import compare
from sapkit.plan import Plan


@dataclass(frozen=True, eq=False)
class Analysis:
    """The frames from `correct`, `to_verdict` and `to_parts`."""

    plan: Plan
    frame: pd.DataFrame
    verdicts: pd.DataFrame
    parts: pd.DataFrame

    @classmethod
    def of(cls, cells: Cells) -> Self:
        plan = cells.plan
        findings = steps.correct(plan, steps.test(plan, cells))
        return cls(
            plan, findings, steps.verdict_of(plan, findings, unmet_conditions(plan, cells)), to_parts(plan, cells)
        )

    def _overall(self, column: str) -> Any:
        value = self.verdicts[column].iloc[0]
        return None if pd.isna(value) else value

    @property
    def verdict(self) -> str:
        return self._overall("verdict")

    @property
    def scope(self) -> str | None:
        return self._overall("scope")

    @property
    def reason(self) -> str:
        return self._overall("reason")

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(rows_of(self.plan, self.frame))

    @property
    def decided_by(self) -> str | None:
        return self._overall("decided_by")

    def to_dict(self) -> dict[str, Any]:
        return {
            "unit": self.plan.counted_unit,
            "decided_by": self.decided_by,
            "findings": [finding.to_dict() for finding in self.findings],
            "comparisons": self.verdicts.iloc[1:].to_dict("records"),
            "parts": records(self.parts),
            "failure_conditions_met": failures_met(self.plan, self.findings),
        }


def failures_met(plan: Plan, findings: tuple[Finding, ...] | list[Finding]) -> list[str]:
    """The names of the failure conditions that hold."""
    return [
        name
        for finding in findings
        for name, condition in plan.failure_conditions_of(finding.spec).items()
        if (value := getattr(finding, condition.quantity)) is not None
        and compare(value, condition.comparison, condition.number)
    ]
