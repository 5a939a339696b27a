"""The looks' frames as the report and the terminal print them."""

from itertools import islice
from typing import Any

import pandas as pd

from sapkit.analyses.experiment.finding import finite
from sapkit.analyses.forecast.terms import precision, spend
from sapkit.analyses.looks.course import Course
from sapkit.plan import Plan
from sapkit.present.blocks import Table
from sapkit.words import terms
from sapkit.words.numbers import capital, chance, count, exact, number, p_value, percent, series, when
from sapkit.words.scale import Scale

_RULES = {"fixed": "no looks", "looks": "looks", "advice": "looks and advice"}
_MOST_LISTED = 30
_MOST_SPREAD = 4


def _counted(plan: Plan) -> str:
    return capital(plan.looks.by) if plan.looks else ""


def boundaries(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_boundaries`."""
    several = frame["alpha"].nunique() > 1
    rows = [
        ({"Family's level": exact(row["alpha"])} if several else {})
        | {"Look": row["look"], _counted(plan): row["count"], "Share": percent(row["fraction"])}
        | {"Spent so far": number(row["spent"]), "Critical value": number(row["critical"], 3)}
        | {"Level": number(row["level"])}
        for row in frame.to_dict("records")
    ]
    caption = "The level that a test must reach at each look, before its family's correction."
    return Table(rows, caption, "tbl-look-levels", data=frame) if rows else None


def progress(plan: Plan, course: Course | None) -> Table | None:
    if course is None:
        return None
    rows = [
        {"Look": row["look"], _counted(plan): row["count"], "Runs": row["runs"], "Made": row["made"]}
        | {"Reached": row["look"] <= course.look}
        for row in course.looks.to_dict("records")
    ]
    return Table(rows, "The runs that each look takes, in all arms.", "tbl-look-runs", data=course.looks)


def runs(frame: pd.DataFrame, what: str, label: str) -> Table | None:
    """Some runs, with a row for each task. `what` says which they are."""
    if frame.empty:
        return None
    by = [key for key in ("task", "why") if key in frame]
    groups = frame.groupby(by, sort=False)
    rows = [
        {"Task": part["task"].iloc[0], "Runs": len(part)}
        | {"Seeds": series(part["seed"].unique(), most=12), "Arms": series(part["arm"].unique(), most=6)}
        | ({"Why": part["why"].iloc[0]} if "why" in by else {})
        for _, part in islice(groups, _MOST_LISTED)
    ]
    shown = pd.DataFrame(rows).loc[:, lambda table: (table != "").any()]
    first = when(len(rows) < groups.ngroups, f" These are on the first {len(rows)} tasks.")
    return Table(shown, f"The {count(len(frame), 'run')} {what}.{first}", label, data=frame)


def next_runs(course: Course | None) -> Table | None:
    return None if course is None else runs(course.next_runs, "that the next look still needs", "tbl-look-next")


def unused(course: Course | None) -> Table | None:
    return runs(course.unused, "that no estimate reads", "tbl-look-unused") if course and course.look else None


def path(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_path`."""
    rows = [_path_row(plan, row) for row in frame.itertuples()]
    note = (
        "The adjusted p is the repeated p after the family's correction, and is set against the family's whole level."
    )
    return Table(rows, "The confirmatory findings at each look.", "tbl-look-path", note, data=frame) if rows else None


def _path_row(plan: Plan, row: Any) -> dict[str, object]:
    spec = plan.finding_of(row)
    scale = Scale.of(plan, spec.endpoint).for_interval(finite(row.ci_low), finite(row.ci_high))
    return {
        "Look": row.look,
        "Finding": terms.finding_name(plan, spec),
        "Units": row.units,
        "Difference": scale.difference(finite(row.estimate)),
        "p": p_value(row.p, row.level),
        "Repeated p": p_value(row.p_repeated, spec.alpha),
        "Adjusted p": p_value(row.p_adjusted, spec.alpha),
        "Verdict": terms.verdict_name(row.verdict),
    }


def savings(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_savings`."""
    rows = [
        {"Scenario": row.scenario, "With": _RULES[row.rule], "Supported": chance(row.success)}
        | ({"in general": chance(row.general)} if pd.notna(row.general) else {})
        | _ends(row.ends)
        | {"Runs": f"{row.runs:,.0f}"}
        | ({"Cost": cost} if (cost := spend(plan, row, short=True)) else {})
        for row in frame.itertuples()
    ]
    if not rows:
        return None
    caption = "The share of the simulated studies that ended at each look, and what they took on average."
    note = "The advice is to give up from halfway when nothing leans in favour. "
    if frame["general"].notna().any():
        note += "Support for tasks in general takes more tasks, so a study that stops early has it less often. "
    note += precision(frame["studies"].min())
    return Table(rows, caption, "tbl-look-savings", note, data=frame)


def _ends(shares: tuple[float, ...]) -> dict[str, str]:
    if len(shares) > _MOST_SPREAD:
        return {"Ends at each look": ", ".join(map(chance, shares))}
    return {f"Look {look}": chance(share) for look, share in enumerate(shares, start=1)}
