"""Each arm on its own, as tables. They read the frame from `to_arms`."""

from typing import Any

import pandas as pd

from sapkit.analyses.experiment.arms import FEW_UNITS, first_pocket
from sapkit.plan import Plan
from sapkit.present.blocks import Blocks, Table, literal
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, level, name, percent, series, when
from sapkit.words.scale import Scale

_MOST_ARMS = 40
_MOST_TABLES = 8


def in_pocket(plan: Plan, arms: pd.DataFrame) -> str:
    """Markdown for a caption: the pocket of these rows, unless it is all tasks."""
    pocket = arms["pocket"].iloc[0]
    return when(pocket != "all", f", on {literal(terms.pocket(plan, pocket))}")


def arm_row(plan: Plan, arm: Any) -> dict[str, str]:
    """One row of `to_arms` as plain text. With few units the range stands in for the SD."""
    scale = Scale.of(plan, arm.endpoint)

    def shown(value: float) -> str:
        return scale.level(value, arm.mean)

    row = {
        "Arm": terms.arm(plan, arm.arm),
        "Runs": f"{arm.runs:,}" + when(arm.runs != arm.attempted, f" of {arm.attempted:,}"),
    }
    row |= {"Tasks": f"{arm.units:,}"} if arm.over == "tasks" else {}
    row |= {"Rate" if scale.binary else "Mean": shown(arm.mean)}
    row[f"{level(plan.alpha)} interval"] = (
        ABSENT if pd.isna(arm.ci_low) else f"{shown(arm.ci_low)} to {shown(arm.ci_high)}"
    )
    if not scale.binary:
        ranged = 1 < arm.units <= FEW_UNITS
        row["SD"] = f"range {shown(arm.minimum)} to {shown(arm.maximum)}" if ranged else shown(arm.sd)
        row["Median"] = shown(arm.median)
        if plan.endpoints[arm.endpoint].better == "lower":
            row["90th percentile"] = shown(arm.p90)
        if scale.currency or scale.units == "tokens":
            row["Total spent"] = scale.level(arm.total)
    return row


def details(plan: Plan, arms: pd.DataFrame) -> Blocks:
    """A table for each endpoint, in the pocket of the first deciding finding. Many arms are ranked by their means."""
    tables = []
    for index, (key, frame) in enumerate(list(first_pocket(arms).groupby("endpoint", sort=False))[:_MOST_TABLES], 1):
        endpoint, label, units = plan.endpoints[key], terms.endpoint(plan, key), Scale.of(plan, key).units
        ranked = (
            frame.sort_values("mean", ascending=endpoint.better == "lower", kind="stable") if len(frame) > 2 else frame
        )
        rows = [arm_row(plan, arm) for arm in ranked.head(_MOST_ARMS).itertuples()]
        which = f"The best {len(rows)} of {len(frame):,} arms" if len(rows) < len(frame) else "Each arm"
        caption = (
            f"{which} on {name(label)}{when(units and units != label.casefold(), f' ({literal(units)})')}"
            f"{when(key in plan.references, ', by the judge alone')}{in_pocket(plan, frame)}."
        )
        tables.append(
            Table(
                rows, caption, f"tbl-arms-{index}", arms_note(plan, frame, spends="Total spent" in rows[0]), data=frame
            )
        )
    return Blocks(*tables)


def arms_note(plan: Plan, arms: pd.DataFrame, *, spends: bool) -> str:
    over = arms["over"].iloc[0]
    notes = [
        when((arms["runs"] != arms["attempted"]).any(), "Runs are those with a value, of those attempted."),
        when(over == "tasks", "The figures are over tasks, each at the mean of its runs."),
        when(plan.columns.factor, "The levels weigh equally within a task."),
        when(plan.columns.benchmark, "The mean is that of the benchmarks' means."),
        when(plan.columns.group, "With tasks in groups, only a difference has an interval."),
        when(spends, "The total is over all included runs, failed ones too."),
        when(
            methods := series(arms["method"].dropna().unique(), "or"),
            (f"Interval: {methods}{when(' or ' in methods, '; t is used past 100 units')}."),
        ),
        when(
            arms["units"].between(2, FEW_UNITS).any(),
            f"With {FEW_UNITS} {over} or fewer the variance is barely known, so there is no interval.",
        ),
        when((arms["units"] == 1).any(), "A single value has no variance, and supports no claim."),
        when(((arms["sd"] == 0) & arms["ci_low"].isna()).any(), "Values that do not vary have no interval."),
    ]
    return " ".join(filter(None, notes))


def pass_k(plan: Plan, arms: pd.DataFrame) -> Table | None:
    frame = first_pocket(arms)
    frame = frame[frame["pass_at"].map(len) > 1].head(_MOST_ARMS // 2)
    if frame.empty:
        return None
    most = int(frame["pass_at"].map(len).min())
    ks = range(1, most + 1) if most <= 5 else sorted({1, 2, 3, 5, most})
    rows = [
        ({"Endpoint": terms.endpoint(plan, arm.endpoint)} if frame["endpoint"].nunique() > 1 else {})
        | {"Measure": title, "Arm": terms.arm(plan, arm.arm)}
        | {f"k = {k}": percent(getattr(arm, column)[k - 1], 1) for k in ks}
        for title, column in (("pass@k", "pass_at"), ("pass^k", "pass_all"))
        for arm in frame.itertuples()
    ]
    on = series(name(terms.endpoint(plan, key)) for key in frame["endpoint"].unique())
    return Table(rows, f"pass\\@k and pass\\^k of {on}{in_pocket(plan, frame)}.", "tbl-pass-k", data=frame)


def variance_shares(plan: Plan, arms: pd.DataFrame) -> Table | None:
    frame = first_pocket(arms)
    varied = frame.dropna(subset="task_share")["endpoint"].unique()[:5]
    rows: dict[str, dict[str, str]] = {}
    for arm in frame[frame["endpoint"].isin(varied)].itertuples():
        row = rows.setdefault(arm.arm, {"Arm": terms.arm(plan, arm.arm)})
        row[f"{terms.endpoint(plan, arm.endpoint)} "] = percent(arm.task_share)
    caption = "The share of the variance between an arm's runs that is due to the tasks. The rest is due to the seeds."
    note = "From a one-way analysis of variance within each arm"
    note += when(plan.columns.factor, " and level, averaged over the levels") + "."
    note += when(any(ABSENT in row.values() for row in rows.values()), " A dash means that nothing varied.")
    return Table(list(rows.values())[: _MOST_ARMS // 2], caption, "tbl-variance", note, data=frame) if rows else None
