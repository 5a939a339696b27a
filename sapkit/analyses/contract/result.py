"""A contract's verdict, and its steps taken in order."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from sapkit.analyses.contract import steps
from sapkit.analyses.frames import Framed, records
from sapkit.data.stages import CALIBRATION
from sapkit.errors import listed
from sapkit.plan import Plan
from sapkit.readers.table import Table
from sapkit.words.numbers import verb, when

_FIELDS = ["axis", "d_star", "p", "p_adjusted", "drop", "replicated", "measurable", "measured", "outcome", "reason"]


def verdict_of(plan: Plan, axes: pd.DataFrame) -> tuple[str, str]:
    """`go`, `stop` or `none` for the frame from `judge_axes`, and the reason."""
    contract = steps.contract_of(plan)
    if waiting := (axes["outcome"] == "awaiting").sum():
        return "none", (
            f"Calibration found a candidate level on {waiting} of {len(contract.axes)} axes. "
            "It decides nothing, and there are no confirmation rows yet."
        )
    passed, measured = axes["measurable"].sum(), axes["measured"].sum()
    failed, untested = measured - passed, len(contract.axes) - measured
    others = [
        when(failed, f"{failed} {verb(failed, 'was', 'were')} measured and failed"),
        when(untested, f"{untested} could not be measured"),
    ]
    return "go" if passed >= contract.required_axes else "stop", (
        f"{passed} of {len(contract.axes)} axes {verb(passed, 'is', 'are')} measurable, and the contract requires "
        f"{contract.required_axes}." + when(any(others), f" Of the rest, {' and '.join(filter(None, others))}.")
    )


def notes_on(plan: Plan, runs: steps.Answers, axes: pd.DataFrame) -> tuple[str, ...]:
    """What a reader should know about the answers, though no rule turns on it. Plain text."""
    if steps.has_none(runs):
        return ()
    answers, notes = steps.staged(plan, runs).rows, []
    calibration, forms = (answers[(answers["stage"] == CALIBRATION) == first] for first in (True, False))
    items = [part[["axis", "item"]].drop_duplicates() for part in (calibration, forms)]
    reused, confirming = items[0].merge(items[1])["axis"].value_counts(), forms["axis"].value_counts()
    for name, candidate in zip(axes["axis"], axes["d_star"].notna(), strict=True):
        if not candidate and name in confirming:
            ignored = f"its confirmation rows ({confirming[name]:,}) are ignored"
            notes.append(f"Axis {name} has no candidate level, so {ignored}.")
        elif name in reused:
            notes.append(f"Axis {name} uses {reused[name]:,} of its calibration items again in confirmation.")
    tested = answers["axis"].isin(axes.loc[axes["measured"], "axis"])
    checkpoints = set(answers.loc[tested, "checkpoint"].unique()) - {""}
    if len(checkpoints) > 1:
        notes.append(f"The rows of the tested axes come from more than one checkpoint: {listed(sorted(checkpoints))}.")
    return tuple(notes)


@dataclass(frozen=True, repr=False, eq=False)
class ContractResult(Framed):
    """The verdict, and a report on every registered axis."""

    verdict: str
    reason: str
    axes: pd.DataFrame
    """From `judge_axes`."""
    tallies: pd.DataFrame
    """From `to_tallies`."""
    notes: tuple[str, ...]

    shown = ("axis", "d_star", "p_adjusted", "drop", "outcome")

    @classmethod
    def of(cls, plan: Plan, table: Table) -> Self:
        runs = steps.Staged(plan, table)
        candidates = steps.select_levels(plan, runs)
        axes = steps.judge_axes(plan, steps.confirm_levels(plan, runs, candidates))
        return cls(*verdict_of(plan, axes), axes, steps.to_tallies(plan, runs, candidates), notes_on(plan, runs, axes))

    def to_frame(self) -> pd.DataFrame:
        return self.axes.copy()

    def to_dict(self) -> dict[str, Any]:
        tallies = self.tallies.set_index("axis")[["stage", "level", "correct", "items"]]
        rows = [
            {key: row[key] for key in _FIELDS}
            | {"tallies": records(tallies[tallies.index == row["axis"]]), "p_a": row["p_a"], "p_b": row["p_b"]}
            for row in records(self.axes)
        ]
        return {"axes": rows, "contract_notes": self.notes}
