"""A staged contract, from item-level rows to `go` or `stop`."""

from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np
import pandas as pd

from sapkit.data.stages import CALIBRATION, FORM_A, FORM_B, check_forms, staged_rows
from sapkit.errors import listed
from sapkit.plan import Plan
from sapkit.plan.contract import Axis, Contract
from sapkit.readers.table import Table
from sapkit.stats.corrections import adjust, significant
from sapkit.stats.proportions import above_chance

Outcome = Literal["no_candidate", "awaiting", "failed_closed", "not_replicated", "no_drop", "measurable"]

FORM_NAMES = {FORM_A: "form A", FORM_B: "form B"}


@dataclass(frozen=True)
class Tally:
    """The answers at one level in one stage."""

    stage: str
    level: str
    correct: int
    items: int

    @property
    def accuracy(self) -> Fraction:
        return Fraction(self.correct, self.items)


@dataclass(frozen=True)
class AxisReport:
    """How far one axis got, and why it ended there."""

    axis: str
    outcome: Outcome
    reason: str
    tallies: tuple[Tally, ...]
    d_star: str | None = None
    p_a: float | None = None
    p_b: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    drop: float | None = None

    @property
    def replicated(self) -> bool:
        return self.outcome in ("no_drop", "measurable")

    @property
    def measurable(self) -> bool:
        return self.outcome == "measurable"

    @property
    def measured(self) -> bool:
        """Whether it was tested. If not, it says nothing about the model either way."""
        return self.p is not None

    def tally(self, stage: str, level: str | None) -> Tally | None:
        return next((tally for tally in self.tallies if (tally.stage, tally.level) == (stage, level)), None)


@dataclass(frozen=True)
class ContractResult:
    """The verdict, and a report for every registered axis."""

    verdict: Literal["go", "stop", "none"]
    reason: str
    axes: tuple[AxisReport, ...]
    notes: tuple[str, ...]
    """What a reader should know about the rows, though no rule turns on it."""

    def ended(self, *outcomes: Outcome) -> list[AxisReport]:
        return [axis for axis in self.axes if axis.outcome in outcomes]

    def to_dict(self) -> dict[str, Any]:
        shown = ("axis", "d_star", "p", "p_adjusted", "drop", "replicated", "measurable", "measured")
        rows = [{name: getattr(axis, name) for name in shown} | asdict(axis) for axis in self.axes]
        return {"axes": rows, "contract_notes": self.notes}


def neighbours(axis: Axis, level: str) -> tuple[str, str]:
    """The next easier level, and the next harder."""
    position = axis.levels.index(level)
    return axis.levels[position - 1], axis.levels[position + 1]


def drop_points(drop: float, contract: Contract) -> str:
    """A drop in points, to as many places as show on which side of the threshold it lies."""
    least, places = round(100 * contract.min_difficulty_drop, 9), 1
    while places < 9 and (round(100 * drop, places) >= least) != (round(100 * drop, 9) >= least):
        places += 1
    return f"{100 * drop:z.{places}f}".replace("-", "−")


def decide_contract(plan: Plan, table: Table) -> ContractResult:
    """Calibrate each axis, test its candidate on both forms, correct over all the axes, and count the measurable."""
    assert plan.contract
    contract, rows = plan.contract, staged_rows(plan.contract, table)
    confirming = bool((rows.stage != CALIBRATION).any())
    reports, notes, checkpoints = [], [], set()
    for name, axis in contract.axes.items():
        own = rows[rows.axis == name]
        calibration, forms = own[own.stage == CALIBRATION], own[own.stage != CALIBRATION]
        report = _calibrate(name, axis, contract, _tallies(calibration, axis))
        if report.d_star is not None and confirming:
            check_forms(forms, axis, table)
            report = _confirm(report, axis, forms)
            checkpoints |= set(own.checkpoint) - {""} if report.measured else set()
            if reused := len(set(forms["item"]) & set(calibration["item"])):
                notes.append(f"Axis {name} uses {reused:,} of its calibration items again in confirmation.")
        elif len(forms):
            notes.append(f"Axis {name} has no candidate level, so its confirmation rows ({len(forms):,}) are ignored.")
        reports.append(report)
    if len(checkpoints) > 1:
        notes.append(f"The rows of the tested axes come from more than one checkpoint: {listed(sorted(checkpoints))}.")
    adjusted = adjust(np.array([report.p for report in reports], dtype=float), "holm")
    axes = tuple(
        _judge(report, contract, float(p), plan.alpha) if report.measured else report
        for report, p in zip(reports, adjusted, strict=True)
    )
    return ContractResult(*_verdict(contract, axes), axes, tuple(notes))


def _tallies(rows: pd.DataFrame, axis: Axis) -> tuple[Tally, ...]:
    counts = rows.groupby(["stage", "level"]).correct.agg(["sum", "size"])
    tallies = [Tally(stage, level, int(correct), int(items)) for (stage, level), correct, items in counts.itertuples()]
    return tuple(sorted(tallies, key=lambda tally: (tally.stage, axis.levels.index(tally.level))))


def _calibrate(name: str, axis: Axis, contract: Contract, tallies: tuple[Tally, ...]) -> AxisReport:
    low, high = (Fraction(str(end)) for end in contract.usable)
    eligible = [tally for tally in tallies if tally.level in axis.eligible_levels]
    usable = [tally for tally in eligible if low <= tally.accuracy <= high]
    if usable:
        level = min(usable, key=lambda tally: abs(tally.accuracy - (low + high) / 2)).level  # the first is the easier
        return AxisReport(name, "awaiting", f"Level {level} is the candidate, and awaits confirmation.", tallies, level)
    if not axis.ordinal:
        reason = "Its levels have no order."
    elif not axis.eligible_levels:
        reason = "It has fewer than three levels, so none has two neighbours."
    elif not eligible:
        reason = "It has no calibration rows at an inner level."
    elif all(tally.accuracy > high for tally in eligible):
        reason = "Too easy: every calibrated inner level is above the usable band."
    elif all(tally.accuracy < low for tally in eligible):
        reason = "Too hard: every calibrated inner level is below the usable band."
    else:
        reason = "Calibration accuracy jumps across the usable band, with no inner level inside it."
    return AxisReport(name, "no_candidate", reason, tallies)


def _confirm(report: AxisReport, axis: Axis, forms: pd.DataFrame) -> AxisReport:
    """Test both forms at the candidate, unless the rows break the contract. `_judge` then sets the outcome."""
    report = replace(report, tallies=report.tallies + _tallies(forms, axis))
    assert report.d_star is not None
    easier, harder = neighbours(axis, report.d_star)
    needed = [(FORM_A, easier), (FORM_A, report.d_star), (FORM_A, harder), (FORM_B, report.d_star)]
    faults = []
    if shared := set(forms["item"][forms.stage == FORM_A]) & set(forms["item"][forms.stage == FORM_B]):
        faults.append(f"Its forms share {listed(sorted(shared), 3)}, so they are not disjoint.")
    if forms.checkpoint.nunique() > 1:
        faults.append(
            f"Its confirmation rows name more than one checkpoint: {listed(sorted(set(forms.checkpoint)), 3)}."
        )
    if lacking := [f"{FORM_NAMES[form]} at level {level}" for form, level in needed if not report.tally(form, level)]:
        faults.append(f"It lacks rows for {', '.join(lacking)}.")
    if faults:
        return replace(report, outcome="failed_closed", reason=" ".join(faults))
    p_a, p_b = (
        above_chance(tally.correct, tally.items, axis.chance)
        for tally in report.tallies
        if tally.stage != CALIBRATION and tally.level == report.d_star
    )
    return replace(report, p_a=p_a, p_b=p_b, p=max(p_a, p_b))


def _judge(report: AxisReport, contract: Contract, p_adjusted: float, alpha: float) -> AxisReport:
    assert report.d_star is not None
    levels = neighbours(contract.axes[report.axis], report.d_star)
    easier, harder = (report.tally(FORM_A, level) for level in levels)
    assert easier and harder
    drop = easier.accuracy - harder.accuracy
    report = replace(report, p_adjusted=p_adjusted, drop=float(drop))
    if not significant(np.array(p_adjusted), alpha):
        weaker = FORM_NAMES[FORM_A if report.p == report.p_a else FORM_B]
        reason = f"After correction, {weaker} is not significantly above chance at level {report.d_star}."
        return replace(report, outcome="not_replicated", reason=reason)
    enough = drop >= Fraction(str(contract.min_difficulty_drop))
    reason = (
        f"Both forms are above chance at level {report.d_star}, {'and' if enough else 'but'} the drop from level "
        f"{easier.level} to {harder.level} is {drop_points(float(drop), contract)} points, "
        f"{'reaching' if enough else 'short of'} the {100 * contract.min_difficulty_drop:g} required."
    )
    return replace(report, outcome="measurable" if enough else "no_drop", reason=reason)


def _verdict(contract: Contract, axes: tuple[AxisReport, ...]) -> tuple[Literal["go", "stop", "none"], str]:
    if waiting := sum(axis.outcome == "awaiting" for axis in axes):
        return "none", (
            f"Calibration found a candidate level on {waiting} of {len(axes)} axes. "
            "It decides nothing, and there are no confirmation rows yet."
        )
    passed, measured = sum(axis.measurable for axis in axes), sum(axis.measured for axis in axes)
    reason = (
        f"{passed} of {len(axes)} axes {'is' if passed == 1 else 'are'} measurable, "
        f"and the contract requires {contract.required_axes}."
    )
    failed, untested = measured - passed, len(axes) - measured
    others = [f"{failed} {'was' if failed == 1 else 'were'} measured and failed"] * (failed > 0)
    others += [f"{untested} could not be measured"] * (untested > 0)
    reason += f" Of the rest, {' and '.join(others)}." * bool(others)
    return "go" if passed >= contract.required_axes else "stop", reason
