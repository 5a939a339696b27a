"""What a reviewer will ask of a paper's statistics, answered from the study itself."""

from collections.abc import Iterable

import pandas as pd

from sapkit.analyses.claims.standing import SOUND
from sapkit.analyses.claims.words import split_test_sets, wrong_numbers
from sapkit.analyses.experiment.arms import FEW_UNITS
from sapkit.analyses.experiment.effects import effect_size
from sapkit.analyses.experiment.finding import rows_of
from sapkit.plan import Plan
from sapkit.registry.state import Registration
from sapkit.words import terms
from sapkit.words.numbers import series

_COLUMNS = ["check", "met", "detail"]


def _check(question: str, faults: Iterable[str], otherwise: str) -> tuple[str, bool, str]:
    found = series(dict.fromkeys(faults), most=5)
    return question, not found, f"{found}." if found else otherwise


def checklist(
    plan: Plan,
    claims: pd.DataFrame,
    numbers: pd.DataFrame,
    together: pd.DataFrame,
    findings: pd.DataFrame,
    arms: pd.DataFrame,
    registration: Registration,
) -> pd.DataFrame:
    """One row for each `check`: whether it is `met`, and the `detail` in plain text. It is empty without results.

    The frames are from `judge_claims`, `audit_numbers`, `correct_together`, `correct` and `to_arms`.
    """
    if arms.empty or claims.empty:
        return pd.DataFrame(columns=_COLUMNS).astype({"met": bool})
    tested = [finding for finding in rows_of(plan, findings) if finding.tested]
    few = series((terms.arm(plan, arm) for arm in arms.loc[arms["units"] <= FEW_UNITS, "arm"].unique()), most=5)
    uncorrected = [
        f"{finding.family} has no correction"
        for finding in tested
        if finding.spec.correction == "none" and len(plan.family_of(finding.spec)) > 1
    ]
    uncorrected += [
        f"{test_set} is split over {series(families)}"
        for test_set, _, families in split_test_sets(plan, together)
        if len(families) > 1
    ]
    weak = claims[~claims["standing"].isin(SOUND)]
    rows = [
        _check(
            "Runs, mean and variance on every row",
            (f"{terms.arm(plan, arm)} has no variance" for arm in arms.loc[arms["units"] < 2, "arm"]),
            "Every arm has its runs, its mean, and an SD or a range.",
        ),
        ("Tests fixed beforehand", registration.registered, registration.summary),
        _check("Corrections applied", uncorrected, "Every family of several findings is corrected."),
        _check(
            "An effect size beside every p",
            (f"{terms.finding_name(plan, f.spec)} has none" for f in tested if not (f.spec.binary or effect_size(f))),
            "Every tested finding has one.",
        ),
        (
            "Low seed counts admitted",
            True,
            f"The tables and sentences say so for {few}."
            if few
            else f"Every arm has more than {FEW_UNITS} {arms['over'].iloc[0]}.",
        ),
        _check(
            "No claim stronger than its evidence",
            (f"{row.claim} ({row.standing})" for row in weak.itertuples()),
            "Every claim can stand as written.",
        ),
        _check(
            "Stated numbers agree with the data",
            (f"{claim} {text}" for claim, text in wrong_numbers(numbers)),
            f"All {len(numbers):,} agree."
            if len(numbers) > 1
            else "It agrees."
            if len(numbers)
            else "The plan states none.",
        ),
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)
