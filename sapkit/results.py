"""What a study comes to: its verdict, and the numbers behind it."""

import json
import math
from dataclasses import asdict, dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from sapkit.analysis.claims import Claims
    from sapkit.analysis.contract import ContractResult
    from sapkit.analysis.experiment import Analysis
    from sapkit.analysis.finding import Finding
    from sapkit.analysis.summaries import ArmSummary
    from sapkit.power.sizing import BenchmarkSizing
    from sapkit.registry.state import Registration

FORMAT = 1

_TABLES = ("findings", "axes", "sizing", "precision", "arms")
_SHOWN = ("family", "comparison", "endpoint", "pocket", "status", "units", "estimate", "ci_low", "ci_high", "p")


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The verdict and its reason, with every finding, axis and sizing row."""

    title: str
    verdict: str
    """The recorded verdict if there is one, else what the plan gives on these cells."""
    reason: str
    registration: "Registration"
    simulated: bool = False
    post_hoc_verdict: str | None = None
    """Beside a recorded verdict, what a later amendment, other cells or an override give."""
    post_hoc_reason: str | None = None
    analysis: "Analysis | None" = None
    contract: "ContractResult | None" = None
    sizing: "BenchmarkSizing | None" = None
    claims: "Claims | None" = None
    arms: "tuple[ArmSummary, ...]" = ()

    @property
    def registered(self) -> bool:
        return self.registration.registered

    @property
    def findings(self) -> "tuple[Finding, ...]":
        return self.analysis.findings if self.analysis else ()

    def to_dict(self) -> dict[str, Any]:
        """A fresh copy of the content of `results.json`, in plain Python types."""
        head = {
            "format": FORMAT,
            "title": self.title,
            "verdict": self.verdict,
            "reason": self.reason,
            "registered": self.registered,
            "post_hoc_verdict": self.post_hoc_verdict,
            "post_hoc_reason": self.post_hoc_reason,
            "simulated": self.simulated,
            "registration": self.registration.to_dict(),
        }
        body: dict[str, Any] = {name: [] for name in _TABLES} | {"arms": [asdict(arm) for arm in self.arms]}
        for part in (self.analysis, self.contract, self.sizing, self.claims):
            body |= part.to_dict() if part else {}
        return _plain(head | body | head)

    def to_json(self) -> str:
        """Strict JSON. The same plan and cells always give the same text."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_frame(self) -> pd.DataFrame:
        """One row for each finding; failing those, each axis, each sizing row, or each arm's summary."""
        content = self.to_dict()
        return pd.DataFrame(next((content[name] for name in _TABLES if content[name]), []))

    def headlines(self) -> list[str]:
        """The title, the verdict, any post hoc verdict and the registration, as lines of plain text."""
        lines = [self.title, f"Verdict: {self.verdict}{' (simulated data)' * self.simulated}. {self.reason}"]
        if self.post_hoc_verdict:
            lines.append(f"Post hoc verdict: {self.post_hoc_verdict}. {self.post_hoc_reason}")
        return [*lines, self.registration.summary]

    def _shown(self) -> pd.DataFrame:
        frame = self.to_frame()
        if self.findings:
            frame = frame[[*_SHOWN, "p_adjusted"]]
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
    return None if isinstance(value, float) and not math.isfinite(value) else value
