"""What a study comes to: its verdict, and the numbers behind it."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sapkit.errors import InputError, listed
from sapkit.words.numbers import level
from sapkit.words.terms import SCOPES

if TYPE_CHECKING:
    from sapkit.analyses.claims.standing import Claims
    from sapkit.analyses.contract.result import ContractResult
    from sapkit.analyses.experiment.analysis import Analysis
    from sapkit.analyses.experiment.finding import Finding
    from sapkit.analyses.leaderboard.ranking import Standings
    from sapkit.analyses.looks.course import Course
    from sapkit.analyses.sizing.benchmark import BenchmarkSizing
    from sapkit.registry.state import Registration

FORMAT = 1

_TABLES = ("findings", "axes", "sizing", "precision", "leaderboard", "arms")
_NAMES = ("family", "comparison", "endpoint", "pocket", "role", "treatment", "comparator")
_SHOWN = ("family", "comparison", "endpoint", "pocket", "status", "units", "estimate", "ci_low", "ci_high", "p")


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The verdict and its reason, with every finding, axis and sizing row."""

    title: str
    verdict: str
    """The recorded verdict if there is one, else what the plan gives on these cells."""
    reason: str
    registration: "Registration"
    scope: str | None = None
    """What a `supported` verdict is about: `general` or `tested_tasks`."""
    simulated: bool = False
    post_hoc_verdict: str | None = None
    """Beside a recorded verdict, what a later amendment, other cells or an override give."""
    post_hoc_reason: str | None = None
    analysis: "Analysis | None" = None
    contract: "ContractResult | None" = None
    sizing: "BenchmarkSizing | None" = None
    claims: "Claims | None" = None
    standings: "Standings | None" = None
    course: "Course | None" = None
    """Under interim looks, where the study stands."""
    describe_arms: Callable[[], pd.DataFrame] = pd.DataFrame

    @cached_property
    def arms(self) -> pd.DataFrame:
        """From `to_arms`, which is slow for hundreds of arms, and so waits until it is asked for."""
        return self.describe_arms()

    @property
    def registered(self) -> bool:
        return self.registration.registered

    @property
    def findings(self) -> "tuple[Finding, ...]":
        return self.analysis.findings if self.analysis else ()

    def finding(self, **names: str) -> "Finding":
        """The one finding with these names, as in `results.finding(endpoint="cost", role="confirmatory")`.

        Any of `family`, `comparison`, `endpoint`, `pocket`, `role`, `treatment` and `comparator` can pick it out.
        """
        if unknown := names.keys() - _NAMES:
            raise TypeError(f"a finding has no name {listed(sorted(unknown))}. Use {listed(_NAMES)}.")
        found = [each for each in self.findings if all(getattr(each, key) == name for key, name in names.items())]
        if len(found) != 1:
            choices = listed(["/".join(each.spec.key) for each in found or self.findings])
            raise InputError(f"{len(found)} findings have those names. The choices are {choices}.")
        return found[0]

    def to_dict(self) -> dict[str, Any]:
        """A fresh copy of the content of `results.json`, in plain Python types."""
        head = {
            "format": FORMAT,
            "title": self.title,
            "verdict": self.verdict,
            "scope": self.scope,
            "reason": self.reason,
            "registered": self.registered,
            "post_hoc_verdict": self.post_hoc_verdict,
            "post_hoc_reason": self.post_hoc_reason,
            "simulated": self.simulated,
            "registration": self.registration.to_dict(),
        }
        body: dict[str, Any] = {name: [] for name in _TABLES} | {"arms": self.arms.to_dict("records")}
        for part in (self.analysis, self.contract, self.sizing, self.claims, self.standings, self.course):
            body |= part.to_dict() if part else {}
        return _plain(head | body | head)

    def to_json(self) -> str:
        """Strict JSON. The same plan and cells always give the same text."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_frame(self) -> pd.DataFrame:
        """One row for each finding; failing those, each axis, sizing row or ranked arm, or each arm's summary."""
        content = self.to_dict()
        return pd.DataFrame(next((content[name] for name in _TABLES if content[name]), []))

    def plot(self, ax: Any = None) -> Any:
        """Draw the findings that decide; failing those, the ranking, or each arm's mean. Returns the axes."""
        from sapkit import plot
        from sapkit.analyses.experiment import figures
        from sapkit.analyses.experiment.arms import first_pocket
        from sapkit.analyses.experiment.ordering import deciding
        from sapkit.analyses.leaderboard.captions import for_drawing

        if not self.analysis or self.arms.empty:
            raise InputError("there is nothing to draw, since the study has no runs of its arms. Give it results.")
        plan, findings = self.analysis.plan, deciding(self.analysis.frame).dropna(subset="estimate")
        if self.standings and not plan.confirmatory and len(ranks := for_drawing(plan, self.standings.ranks)):
            return plot.ranking(ranks.assign(panel=ranks["panel"] + f", with {level(plan.alpha)} intervals"), ax=ax)
        if len(findings):
            return plot.forest(figures.for_forest(plan, findings), ax=ax)
        return plot.arms(first_pocket(self.arms), ax=ax)

    def headlines(self) -> list[str]:
        """The title, the verdict and the registration, as plain text. A post hoc verdict that differs leads."""
        scope = SCOPES.get(self.scope or "", "")
        lines = [self.title, f"Verdict: {self.verdict}{scope}{' (simulated data)' * self.simulated}. {self.reason}"]
        if self.standings and self.analysis and self.verdict == "none":
            from sapkit.analyses.leaderboard.words import answer
            from sapkit.present.blocks import unmarked

            title = unmarked(answer(self.analysis.plan, self.standings.ranks)[0])
            lines[1] = f"{title}{' (simulated data)' * self.simulated}. {self.reason}"
        if self.post_hoc_verdict:
            place = 2 if self.post_hoc_verdict == self.verdict else 1
            lines.insert(place, f"Post hoc verdict: {self.post_hoc_verdict}. {self.post_hoc_reason}")
        return [*lines, self.registration.summary]

    def _shown(self) -> pd.DataFrame:
        frame = self.to_frame()
        if self.findings:
            frame = frame[[*_SHOWN, "p_adjusted"]]
        elif "tier" in frame:
            frame = frame[["arm", "score", "ci_low", "ci_high", "rank_best", "rank_worst", "tier"]]
        return frame.astype(object).map(_text)

    def __repr__(self) -> str:
        frame = self._shown()
        return "\n".join(self.headlines() + ([] if frame.empty else [frame.to_string(index=False)]))

    def _repr_html_(self) -> str:
        title, *lines = map(escape, self.headlines())
        frame = self._shown()
        table = "" if frame.empty else frame.to_html(index=False, border=0)
        return f"<p><strong>{title}</strong></p>" + "".join(f"<p>{line}</p>" for line in lines) + table


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)


def _plain(value: Any) -> Any:
    """JSON's own types, with null for a number that is not finite."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value
