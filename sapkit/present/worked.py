"""One finding worked through, so that a reader can follow the arithmetic from the cells to p."""

import pandas as pd

from sapkit.analysis.finding import Finding
from sapkit.present import terms
from sapkit.present.blocks import Prose, Table, literal
from sapkit.present.effects import Scale
from sapkit.present.wording import capital, count, name, number, p_equals, percent, places_for, when
from sapkit.stats.differences import HodgesLehmann, SignedRank
from sapkit.study import Study

_SHOWN = 8


def example(study: Study) -> Finding | None:
    """The first finding that a plain signed-rank test decides."""
    findings = sorted(study.results.findings, key=lambda own: own.role != "confirmatory")
    plain = (own for own in findings if own.tested and not (own.spec.ratio or own.spec.equivalence))
    return next((own for own in plain if own.spec.test == "wilcoxon"), None)


def units(study: Study, finding: Finding, frame: pd.DataFrame) -> Table:
    """The first units of a finding."""
    spec, shown = finding.spec, frame.head(_SHOWN)
    places = places_for(shown[["treatment", "comparator"]].to_numpy().ravel().tolist())
    rows = [
        {capital(key): row[key] for key in ("task", "seed") if key in row}
        | {
            f"{spec.treatment} ": number(row["treatment"], places),
            f"{spec.comparator} ": number(row["comparator"], places),
        }
        | {"Difference": number(row["difference"], places, signed=True)}
        for row in shown.to_dict("records")
    ]
    which = f"The first {_SHOWN} of the" if len(frame) > _SHOWN else "The"
    caption = f"{which} {terms.unit_count(study, spec, len(frame))} of {name(terms.finding_name(study.plan, spec))}."
    reduced = when(terms.by_task(study), f" Each value is the {spec.reduce} of an arm's runs on the task.")
    return Table(rows, caption + reduced, "tbl-worked")


def ranks(study: Study, finding: Finding, test: SignedRank, shift: HodgesLehmann) -> Prose:
    scale = Scale.of(study, finding.spec)
    text = (
        f"The signed-rank test on the {count(test.nonzero, 'difference')} other than zero gives "
        f"{p_equals(test.p, finding.alpha)} ({test.method}). The shift is {literal(scale.value(shift.estimate))}"
    )
    if shift.level is None:
        text += ", and there are too few units for an interval at this level."
    else:
        text += (
            f", and the interval {scale.limits(shift.ci_low, shift.ci_high)} has an achieved level of"
            f" {percent(shift.level, 1)}."
        )
    if finding.p is not None and finding.p > test.p * (1 + 1e-9):
        text += f" The check for uneven counts then raises it to {p_equals(finding.p, finding.alpha)}."
    if terms.corrected(study.plan, finding.spec):
        text += f" Correction within its family gives {p_equals(finding.p_adjusted, finding.alpha)}."
    return Prose(text)
