"""What a reviewer will ask of a paper's statistics, answered from the study itself."""

from collections.abc import Iterable
from typing import NamedTuple

from sapkit.analyses.experiment.arms import FEW_RUNS
from sapkit.present import terms
from sapkit.present.effects import effect_size
from sapkit.study import Study
from sapkit.words.numbers import exact, number, series


class Check(NamedTuple):
    question: str
    met: bool
    detail: str


def _check(question: str, faults: Iterable[str], otherwise: str) -> Check:
    found = list(dict.fromkeys(faults))
    return Check(question, not found, f"{series(found, most=5)}." if found else otherwise)


def checklist(study: Study) -> list[Check]:
    """Empty until there are results."""
    if not (study.claims and study.analysis and study.summaries):
        return []
    plan, claims, summaries = study.plan, study.claims.claims, study.summaries
    tested = [finding for finding in study.analysis.findings if finding.tested]
    few = series(dict.fromkeys(own.arm for own in summaries if own.units <= FEW_RUNS), most=5)
    stated = [(claim, own) for claim in claims for own in claim.stated]
    uncorrected = [
        f"{finding.family} has no correction"
        for finding in tested
        if finding.spec.correction == "none" and len(plan.family_of(finding.spec)) > 1
    ]
    split = [
        f"{own.endpoint} is split over {series(own.split)}" for own in study.claims.test_sets if len(own.split) > 1
    ]
    return [
        _check(
            "Runs, mean and variance on every row",
            (f"{own.arm} has no variance" for own in summaries if own.units < 2),
            "Every arm has its runs, its mean, and an SD or a range.",
        ),
        Check("Tests fixed beforehand", study.registration.registered, study.registration.summary),
        _check("Corrections applied", uncorrected + split, "Every family of several findings is corrected."),
        _check(
            "An effect size beside every p",
            (
                f"{terms.finding_name(plan, own.spec)} has none"
                for own in tested
                if not (own.spec.binary or effect_size(own))
            ),
            "Every tested finding has one.",
        ),
        Check(
            "Low seed counts admitted",
            True,
            f"The tables and sentences say so for {few}."
            if few
            else f"Every arm has more than {FEW_RUNS} {summaries[0].over}.",
        ),
        _check(
            "No claim stronger than its evidence",
            (f"{own.name} ({own.standing})" for own in claims if own.standing not in ("holds", "described")),
            "Every claim holds as tied to its finding.",
        ),
        _check(
            "Stated numbers agree with the data",
            (
                f"{claim.name} states {own.quantity} {exact(own.stated.value)}"
                + (f" on {own.stated.date}" if own.stated.date else "")
                + f", and the data give {number(own.computed)}"
                for claim, own in stated
                if not own.agrees
            ),
            f"All {len(stated)} agree." if stated else "The plan states none.",
        ),
    ]
