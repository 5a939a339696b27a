"""The Contract chapter's tables, stage by stage."""

import numpy as np

from sapkit.analyses.contract.stages import FORM_NAMES, AxisReport, Tally, neighbours
from sapkit.analyses.contract.terms import OUTCOMES, axes_named, decided, drop_of, least_drop, terms
from sapkit.analyses.sizing.terms import rate
from sapkit.data.stages import FORM_A, FORM_B
from sapkit.present.blocks import Blocks, Markdown, Prose, Table, literal
from sapkit.present.topics import needs
from sapkit.stats.binomial_power import MOST_ITEMS, form_size
from sapkit.stats.independent import newcombe
from sapkit.study import Study
from sapkit.words.numbers import ABSENT, count, exact, interval, level, name, names, number, p_value, percent, series

FORM_POWER = 0.8


def _accuracy(tally: Tally | None) -> str:
    return f"{tally.correct:,} of {tally.items:,} ({percent(float(tally.accuracy))})" if tally else ABSENT


@needs("contract")
def axes_table(study: Study) -> Table:
    axes = terms(study).axes
    rows = [
        {"Axis": key}
        | ({"Varies": axis.description} if any(other.description for other in axes.values()) else {})
        | {"Levels, easiest first": series(axis.levels) + " (no order)" * (not axis.ordinal)}
        | {"Chance": rate(axis.chance)}
        for key, axis in axes.items()
    ]
    return Table(rows, "The registered axes.", "tbl-axes")


def _form_items(study: Study, chance: float, accuracy: float) -> str:
    size = form_size(accuracy, chance, FORM_POWER, study.plan.alpha / len(terms(study).axes))
    return f"{size:,}" if size else "no number" if accuracy <= chance else f"over {MOST_ITEMS:,}"


def _form_note(study: Study) -> str:
    return (
        f"With this many items at the candidate level in each form, both forms beat chance with {rate(FORM_POWER)} "
        f"power, even at the strictest corrected level, {number(study.plan.alpha / len(terms(study).axes))}."
    )


@needs("contract")
def sizes_table(study: Study, label: str = "tbl-form-sizes") -> Table | None:
    contract = terms(study)
    low, high = contract.usable
    by_chance: dict[float, list[str]] = {}
    for key in contract.eligible_axes:
        by_chance.setdefault(contract.axes[key].chance, []).append(key)
    rows = [
        {"Axes": Markdown(names(keys, most=None)), "Chance": rate(chance)}
        | {f"Items at {rate(at)}": _form_items(study, chance, at) for at in (low, (low + high) / 2, high)}
        for chance, keys in by_chance.items()
    ]
    caption = "The items that a confirmation form needs, by the model's true accuracy."
    return Table(rows, caption, label, _form_note(study)) if rows else None


def to_confirm(study: Study, label: str) -> Table:
    rows = []
    for report in decided(study).ended("awaiting"):
        assert report.d_star
        axis = terms(study).axes[report.axis]
        easier, harder = neighbours(axis, report.d_star)
        rows.append(
            {
                "Axis": report.axis,
                "Calibration at the candidate": _accuracy(report.tally("calibration", report.d_star)),
                "Levels for form A": f"{easier}, {report.d_star}, {harder}",
                "Level for form B": report.d_star,
            }
        )
    return Table(rows, "The levels to confirm.", label, "The two forms must share no item, and use one checkpoint.")


@needs("contract", "data")
def calibration_reading(study: Study) -> Blocks:
    result = decided(study)
    found = [f"level {literal(report.d_star)} of {name(report.axis)}" for report in result.axes if report.d_star]
    text = f"Calibration selects {series(found, most=10)}." if found else "Calibration selects no level on any axis."
    if found and (without := result.ended("no_candidate")):
        text += f" It finds no candidate on {axes_named(without)}; @tbl-axis-reports says why."
    return Blocks(Prose(text), to_confirm(study, "tbl-to-confirm") if result.ended("awaiting") else None)


@needs("tested-axes")
def replication_table(study: Study) -> Table:
    alpha, reports = study.plan.alpha, decided(study).axes
    rows = [
        {"Axis": report.axis, "Level": report.d_star}
        | {
            FORM_NAMES[form].replace("f", "F"): _accuracy(report.tally(form, report.d_star))
            for form in (FORM_A, FORM_B)
        }
        | {
            "Larger p": p_value(report.p),
            "Adjusted p": p_value(report.p_adjusted, alpha),
            "Replicated": report.replicated,
        }
        for report in reports
        if report.measured
    ]
    note = (
        f"Holm's correction is over all {count(len(reports), 'registered axis', 'registered axes')}, at {exact(alpha)}."
    )
    return Table(rows, "Right answers on each form at the candidate level, against chance.", "tbl-replication", note)


def _drop_interval(study: Study, report: AxisReport) -> tuple[Tally, Tally, float, float]:
    assert report.d_star
    easier, harder = (report.tally(FORM_A, own) for own in neighbours(terms(study).axes[report.axis], report.d_star))
    assert easier and harder
    rate_a, items_a, rate_b, items_b = (
        np.array(float(value)) for value in (easier.accuracy, easier.items, harder.accuracy, harder.items)
    )
    _, low, high = newcombe(rate_a, items_a, rate_b, items_b, study.plan.alpha)
    return easier, harder, float(low), float(high)


def close_calls(study: Study) -> list[AxisReport]:
    """The tested axes whose drop has an interval that includes the threshold."""
    limits = ((report, *_drop_interval(study, report)[2:]) for report in decided(study).axes if report.measured)
    return [report for report, low, high in limits if low < terms(study).min_difficulty_drop <= high]


@needs("tested-axes")
def drop_table(study: Study) -> Blocks:
    """Each tested axis's drop, and whether its interval settles which side of the threshold it is on."""
    contract, rows, unsettled = terms(study), [], close_calls(study)
    for report in (report for report in decided(study).axes if report.measured):
        easier, harder, low, high = _drop_interval(study, report)
        rows.append(
            {
                "Axis": report.axis,
                "Levels": f"{easier.level} → {harder.level}",
                "Easier": _accuracy(easier),
                "Harder": _accuracy(harder),
                "Drop": drop_of(report, contract),
                f"{level(study.plan.alpha)} interval": interval(100 * low, 100 * high, 1),
            }
        )
    note = f"Drops are in points, and {least_drop(contract)} are required. Intervals combine the two Wilson intervals."
    reading = (
        f"On {axes_named(unsettled)} the interval includes {least_drop(contract)}, so other items could have put the "
        "drop on the other side of the threshold. The contract reads the drop as observed."
        if unsettled
        else f"No interval includes {least_drop(contract)}, so no drop is a close call."
    )
    return Blocks(Table(rows, "The difficulty drop on form A.", "tbl-drops", note), Prose(reading))


@needs("contract", "data")
def reports_table(study: Study) -> Table:
    rows = [
        {"Axis": report.axis, "Outcome": OUTCOMES[report.outcome], "Why": report.reason}
        for report in decided(study).axes
    ]
    return Table(rows, "The report on each registered axis.", "tbl-axis-reports")
