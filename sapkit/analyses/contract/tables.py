"""A contract's frames, as tables. Each is None when it would have no rows."""

from typing import Any

import pandas as pd

from sapkit.analyses.contract.reasons import drop_points
from sapkit.analyses.contract.steps import FORM_POWER, contract_of
from sapkit.analyses.frames import records
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Markdown, Table
from sapkit.stats.binomial_power import MOST_ITEMS
from sapkit.words.numbers import count, exact, interval, level, names, number, p_value, percent, rate, series, when
from sapkit.words.rules import least_drop

OUTCOMES = {
    "no_candidate": "could not be measured",
    "failed_closed": "could not be measured",
    "awaiting": "awaits confirmation",
    "not_replicated": "measured and failed",
    "no_drop": "measured and failed",
    "measurable": "measurable",
}


def _right(row: dict[str, Any], answers: str) -> str:
    correct, items = row[f"correct_{answers}"], row[f"items_{answers}"]
    return f"{correct:,} of {items:,} ({percent(correct / items, 1)})"


def registered(plan: Plan) -> Table | None:
    rows = [
        {"Axis": key, "Varies": axis.description}
        | {"Levels, easiest first": series(axis.levels) + when(not axis.ordinal, " (no order)")}
        | {"Chance": rate(axis.chance)}
        for key, axis in contract_of(plan).axes.items()
    ]
    return show.rows(rows, "The planned axes.", "tbl-axes")


def form_sizes(sizes: pd.DataFrame) -> Table | None:
    """From `size_forms`."""
    rows = [
        {"Axes": Markdown(names(alike["axis"], most=None)), "Chance": rate(chance)}
        | {
            f"Items at {rate(row['accuracy'])}": row["items"]
            or ("no number" if row["accuracy"] <= chance else f"over {MOST_ITEMS:,}")
            for row in records(alike)
        }
        for chance, alike in sizes.groupby("chance", sort=False)
    ]
    note = (
        f"With this many items at the candidate level in each form, both forms beat chance with {rate(FORM_POWER)} "
        f"power, even at the strictest corrected level, {number(sizes['alpha'].min())}."
    )
    return show.rows(
        rows, "The items that a form needs, by the model's true accuracy.", "tbl-form-sizes", note, data=sizes
    )


def to_confirm(candidates: pd.DataFrame) -> Table | None:
    """The rows of `select_levels` that have a candidate."""
    frame = candidates.dropna(subset="d_star")
    rows = [
        {"Axis": row.axis, "Candidate": row.d_star, "Levels for form A": f"{row.easier}, {row.d_star}, {row.harder}"}
        | {"Level for form B": row.d_star}
        for row in frame.itertuples()
    ]
    note = "The two forms must share no item, and use one checkpoint."
    return show.rows(rows, "The levels that calibration selects for confirmation.", "tbl-to-confirm", note, data=frame)


def replication(plan: Plan, axes: pd.DataFrame) -> Table | None:
    """The measured rows of `judge_axes`, against chance."""
    frame = axes[axes["measured"]]
    rows = [
        {"Axis": row["axis"], "Level": row["d_star"], "Form A": _right(row, "a"), "Form B": _right(row, "b")}
        | {"Larger p": p_value(row["p"]), "Adjusted p": p_value(row["p_adjusted"], plan.alpha)}
        | {"Replicated": row["replicated"]}
        for row in records(frame)
    ]
    family = count(len(contract_of(plan).axes), "planned axis", "planned axes")
    caption = "Right answers on each form at the candidate level, against chance."
    return show.rows(
        rows, caption, "tbl-replication", f"Holm's correction is over {family}, at {exact(plan.alpha)}.", data=frame
    )


def drops(plan: Plan, axes: pd.DataFrame) -> Table | None:
    """The measured rows of `judge_axes`, from the easier neighbour to the harder."""
    frame, contract = axes[axes["measured"]], contract_of(plan)
    rows = [
        {"Axis": row["axis"], "Levels": f"{row['easier']} → {row['harder']}"}
        | {"Easier": _right(row, "easier"), "Harder": _right(row, "harder"), "Drop": drop_points(row["drop"], contract)}
        | {f"{level(plan.alpha)} interval": interval(100 * row["drop_low"], 100 * row["drop_high"], 1)}
        for row in records(frame)
    ]
    note = f"Drops are in points, and {least_drop(contract)} are required. Each interval combines two of Wilson's."
    return show.rows(rows, "The difficulty drop on form A.", "tbl-drops", note, data=frame)


def reports(axes: pd.DataFrame) -> Table | None:
    """Every row of `judge_axes`."""
    rows = [{"Axis": row.axis, "Outcome": OUTCOMES[row.outcome], "Why": row.reason} for row in axes.itertuples()]
    return show.rows(rows, "The report on each planned axis.", "tbl-axis-reports", data=axes)
