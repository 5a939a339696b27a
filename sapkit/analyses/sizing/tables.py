"""The frames of a benchmark's sizing, as tables. Each is None for a frame with no rows."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from sapkit.analyses.frames import records
from sapkit.analyses.sizing.items import sizing_of
from sapkit.analyses.sizing.observed import FEWEST_CLUSTERS, RESAMPLES
from sapkit.analyses.sizing.precision import WORST_RATE
from sapkit.analyses.sizing.questions import FEWEST_OUTCOMES
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Markdown, Table
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, exact, interval, level, name, names, number, percent, rate, series, when

FIGURES = {
    "count": "required count",
    "power": "power",
    "items": "number of items",
    "half_width": "half-width",
    "part": "items in every part",
}


def differences(deltas: Iterable[float]) -> str:
    """Planned differences: `+5 and +3 points`."""
    words = series(when(delta > 0, "+") + exact(100 * delta) for delta in deltas)
    return f"{words} {'point' if words[1:] == '1' else 'points'}"


def support(half_width: float | None) -> str:
    return f"±{exact(100 * half_width)} points" if half_width else "description only"


def _asked(row: dict[str, Any]) -> dict[str, object]:
    return {"Question": row["question"], "Difference": differences([row["delta"]])}


def strata(plan: Plan, frame: pd.DataFrame) -> Table | None:
    sizing, clustered, rows = sizing_of(plan), (frame["design_effect"] > 1).any(), []
    for row in records(frame):
        block = sizing.strata.get(row["stratum"])
        source = block and ("the plan" if block.items is not None else terms.conditions(block.where) or "every item")
        shown = {"Stratum": row["stratum"], "Description": block and block.description}
        shown |= {"Counted from": source if sizing.manifest else None, "Items": row["items"]}
        clusters = {"Clusters": row["clusters"], "Design effect": number(row["design_effect"], 2)}
        rows.append(shown | (clusters if clustered else {}))
    return show.rows(rows, "The benchmark's strata.", "tbl-strata", data=frame)


def questions(plan: Plan, frame: pd.DataFrame) -> Table | None:
    described = {key: question.description for key, question in sizing_of(plan).questions.items()}
    rows = [
        {"Question": key, "Asks": described.get(key), "Stratum": stratum, "Baseline": rate(baseline)}
        | {"Differences": differences(part["delta"]), "Comparisons": comparisons}
        for (key, stratum, baseline, comparisons), part in frame.groupby(
            ["question", "stratum", "baseline", "comparisons"], sort=False
        )
    ]
    wanted = series(map(rate, frame["wanted_power"].unique()), "or")
    note = f"The wanted power is {wanted}, at a two-sided level of {exact(plan.alpha)}."
    return show.rows(rows, "The questions asked of the benchmark.", "tbl-questions", note, data=frame)


def counts(frame: pd.DataFrame, caption: str, label: str) -> Table | None:
    """Rows of `size_questions`."""
    rows = [
        _asked(row)
        | {"Level": number(row["alpha"]) if (frame["comparisons"] > 1).any() else None}
        | {"Needed": row["required"], "Held": row["available"], "Grade": row["grade"]}
        | {"Power": percent(min(row["power"], 0.999))}
        | {
            "Smallest detectable": "none"
            if (least := row["detectable"]) is None
            else number(100 * least, 1, signed=True)
        }
        for row in records(frame)
    ]
    note = "Counts are for each system. The last two columns are for the items held, and the last is in points."
    if rough := names(frame.loc[frame["rough"], "question"]):
        note += (
            f" Some counts for {rough} expect fewer than {FEWEST_OUTCOMES} right or wrong answers, where the "
            "approximation is poor: take them as lower bounds."
        )
    return show.rows(rows, caption, label, note, data=frame)


def paired(frame: pd.DataFrame) -> Table | None:
    """The rows of `size_questions` that have a `disagreement`."""
    rows = [
        _asked(row)
        | {"Disagreement": rate(row["disagreement"]), "Needed unpaired": row["required"]}
        | {"Needed paired": row["paired_required"] or ABSENT, "Held": row["available"]}
        | {"Paired grade": row["paired_grade"] or ABSENT}
        for row in records(frame)
    ]
    note = "Both counts are at the question's corrected level, if it has one."
    if frame["paired_required"].isna().any():
        note += " A dash marks a difference that two such rates cannot have at this disagreement."
    return show.rows(rows, "The items needed when both systems answer the same ones.", "tbl-paired", note, data=frame)


def precision(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_precision` of the strata. It must include the rate of one half."""
    rows: dict[str, dict[str, object]] = {}
    for row in records(frame):
        shown = rows.setdefault(row["stratum"], {"Stratum": row["stratum"], "Items": row["items"]})
        shown[f"At {rate(row['at'])}"] = f"±{number(100 * row['half_width'], 1)}"
    for row in records(frame[frame["at"] == WORST_RATE]):
        rows[row["stratum"]]["Supports"] = support(row["supports"])
    caption = f"The half-width of each stratum's {level(plan.alpha)} Wilson interval, in points."
    note = "The last column is true whatever the rate turns out to be."
    return show.rows(rows.values(), caption, "tbl-precision", note, data=frame)


def widths(frame: pd.DataFrame) -> Table | None:
    """From `size_rates`."""
    rows = [
        {"Half-width": support(row.half_width), "Rate": rate(row.at), "By Wilson": row.wilson, "By Wald": row.wald}
        for row in frame.itertuples()
    ]
    return show.rows(rows, "The independent items that each wanted half-width takes.", "tbl-widths", data=frame)


def observed(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_observed_rates`."""
    if not (arms := sizing_of(plan).results):
        return None
    rows = [
        {"Stratum": row["stratum"], "Scored": f"{row['scored']:,} of {row['items']:,}", "Clusters": row["clusters"]}
        | {"Rate": percent(row["rate"], 1)}
        | {
            f"{level(plan.alpha)} interval": f"{percent(row['ci_low'], 1)} to {percent(row['ci_high'], 1)}"
            + when(row["method"] == "Wilson", "†")
            if row["scored"]
            else ABSENT
        }
        | {"Design effect": number(row["design_effect"], 2)}
        | {"Disagreement": percent(row["disagreement"], 1) if arms.treatment else None}
        for row in records(frame)
    ]
    note = f"Intervals are from {RESAMPLES:,} resamples of whole clusters, and never narrower than Wilson's."
    if (frame["method"] == "Wilson").any():
        note += (
            f" † Wilson's interval under the planned design effect: with fewer than {FEWEST_CLUSTERS} clusters, or a "
            "rate of 0% or 100%, a bootstrap would be too narrow."
        )
    note += when(arms.treatment, f" Disagreement is with {name(arms.treatment)}.")
    caption = f"The {'simulated' if plan.simulated else 'observed'} rates"
    caption += when(arms.comparator, f" of {name(arms.comparator)}")
    return show.rows(rows, f"{caption}.", "tbl-observed", note, data=frame)


def next_version(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `size_next_version`."""
    rows = [
        _asked(row)
        | {"Needed": row["required"] or ABSENT}
        | {f"{level(plan.alpha)} interval": interval(row["required_low"], row["required_high"], 0)}
        | {"Held": row["available"], "Grade": row["grade"] or "out of range", "Needed paired": row["paired_required"]}
        for row in records(frame)
    ]
    note = "Counts are at the question's corrected level, if it has one."
    if frame["required"].isna().any():
        note += " A difference is out of range if it would take the observed rate below 0% or above 100%."
    caption = "The items that the planned differences take at the observed rates."
    return show.rows(rows, caption, "tbl-next-version", note, data=frame)


def audited_values(row: dict[str, Any]) -> tuple[str, str]:
    """The stated figure in full, and the computed one."""
    stated, computed = row["stated"], row["computed"]
    if row["kind"] == "power":
        return rate(stated), percent(min(computed, 0.999))
    if row["kind"] == "half_width":
        return f"±{exact(100 * stated)}", f"±{number(100 * computed, 1)}"
    return exact(stated), when(row["kind"] == "part", "at most ") + exact(computed)


def audited_at(row: dict[str, Any]) -> str:
    if row["kind"] in ("items", "part"):
        return ""
    return f" at {rate(row['at']) if row['kind'] == 'half_width' else differences([row['at']])}"


def audit(frame: pd.DataFrame) -> Table | None:
    """From `audit_sizing`."""
    rows = []
    for row in records(frame):
        stated, computed = audited_values(row)
        flipped = Markdown(f"**{row['conclusion']}** (stated: {row['stated_conclusion']})")
        rows.append(
            {"Of": row["of"], "Figure": FIGURES[row["kind"]] + audited_at(row), "Stated": stated, "On": row["date"]}
            | {"Computed": computed, "Agrees": "yes" if row["agrees"] else Markdown("**no**")}
            | {"Conclusion": flipped if row["flips"] else "unchanged"}
        )
    note = "Required counts and powers are audited before any correction for several comparisons."
    return show.rows(rows, "The figures stated in the plan, against the computed ones.", "tbl-stated", note, data=frame)
