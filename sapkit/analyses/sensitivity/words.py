"""The Sensitivity chapter's tables, figures and sentences. Each reads the frame of the step that it is named for."""

import pandas as pd

from sapkit import plot
from sapkit.analyses.experiment import figures
from sapkit.analyses.experiment.finding import KEY
from sapkit.analyses.experiment.ordering import by_weight
from sapkit.analyses.sensitivity.fragility import MOST_FLIPS
from sapkit.plan import FindingSpec, Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Figure, Prose, Table, literal
from sapkit.present.what_if import WhatIf
from sapkit.words import terms
from sapkit.words.numbers import count, name, names, percent, points, series, when
from sapkit.words.scale import Scale

_MOST_PANELS = 3
_MOST_SELECTIONS = 2


def _choice(plan: Plan, variation: str) -> str:
    other = "each pair of runs" if plan.unit == "task" else "each task once"
    return {
        "as planned": "As planned",
        "other unit": f"Counting {other}",
        "tasks ungrouped": "Tasks taken as independent" if plan.columns.cluster else "Tasks weighing equally",
        "lost runs fail": "Lost runs count as failures",
        "all runs": "Over all runs, failed ones too",
        "cache reads": "Cache reads included",
    }[variation]


def _spec(plan: Plan, rows: pd.DataFrame) -> FindingSpec:
    return plan.finding_by_key[tuple(rows[KEY].iloc[0])]


def overview(plan: Plan, findings: pd.DataFrame, verdict: pd.DataFrame, variations: pd.DataFrame) -> Figure | None:
    """The weightiest confirmatory findings under each choice, with the verdict that it gives."""
    if variations.empty:
        return None
    planned = findings[findings["role"] == "confirmatory"].assign(
        variation="as planned", verdict=verdict["verdict"].iloc[0]
    )
    chosen = by_weight(planned).head(_MOST_PANELS).sort_index()[KEY]
    rows = chosen.merge(pd.concat([planned, variations]))
    frame = figures.for_forest(plan, rows).assign(
        label=[_choice(plan, variation) for variation in rows["variation"]],
        remark=rows["verdict"].map(terms.verdict_name),
    )
    if len(chosen.drop_duplicates("endpoint")) < len(chosen):
        frame["panel"] = [
            terms.finding_name(plan, plan.finding_by_key[key]) for key in rows[KEY].itertuples(index=False)
        ]
    which = f"The {len(chosen)} weightiest" if len(chosen) < len(planned) else "The"
    caption = (
        f"{which} confirmatory findings under other choices, with the verdict "
        f"that each would give. {figures.marks(frame)}"
    )
    return show.figure(plot.forest(frame), caption, "fig-sensitivity")


def variations(plan: Plan, verdict: pd.DataFrame, varied: pd.DataFrame) -> Prose | None:
    actual, given = verdict["verdict"].iloc[0], varied.groupby("variation", sort=False)["verdict"].first()
    if verdict["decided_by"].iloc[0] == "shakedown":
        return None
    if varied.empty and verdict["decided_by"].notna().iloc[0]:
        return Prose("None of the choices that are tried, such as another unit, applies to this study.")
    items = [
        f"{_choice(plan, variation)}: the verdict would be **{terms.verdict_name(other)}**."
        for variation, other in given[given != actual].items()
    ]
    steady = "; ".join(_choice(plan, variation).lower() for variation in given[given == actual].index)
    return show.sentences(*items, when(steady, f"The verdict is the same under these choices: {steady}."))


def what_if(alternatives: pd.DataFrame) -> WhatIf | None:
    """From `other_rules`."""
    if alternatives.empty:
        return None
    frame = pd.DataFrame(
        {
            "unit": alternatives["unit"],
            "margin": alternatives["margin"].map(lambda margin: "" if pd.isna(margin) else points(margin)),
            "verdict": alternatives["verdict"].map(terms.verdict_name)
            + alternatives["scope"].map(terms.SCOPES).fillna(""),
            "why": alternatives["decided_by"].map(terms.GROUNDS),
            "registered": alternatives["planned"],
        }
    )
    choices = [column for column in ("unit", "margin") if frame[column].nunique() > 1]
    caption = f"The verdict under another {series(choices, 'or')}. Only the plan's own choice counts."
    return WhatIf(frame[[*choices, "verdict", "why", "registered"]], caption, "tbl-what-if")


def left_out(plan: Plan, verdict: pd.DataFrame, without: pd.DataFrame) -> Prose | None:
    """From `leave_one_out`."""
    if without.empty or verdict["decided_by"].iloc[0] == "shakedown":
        return None
    noun = "cluster" if plan.columns.cluster else "task"
    tried, tasks = without.drop_duplicates("task"), without["tasks"].iloc[0]
    changed = tried[tried["verdict"] != verdict["verdict"].iloc[0]].groupby("verdict", sort=False)["task"]
    if not changed.ngroups:
        which = f"{tasks:,} {noun}s" if len(tried) == tasks else f"{len(tried)} most extreme {noun}s"
        return Prose(f"Leaving out any one of the {which} does not change the verdict.")
    changes = series(f"**{terms.verdict_name(other)}** without {names(group, 'or', 5)}" for other, group in changed)
    return Prose(f"One {noun} can decide it: the verdict would be {changes}.")


def flips(plan: Plan, verdict: pd.DataFrame, fewest: pd.DataFrame) -> Prose | None:
    """From `fewest_flips`."""
    if fewest.empty or verdict["decided_by"].iloc[0] == "shakedown":
        return None
    row, on = fewest.iloc[0], name(terms.endpoint(plan, fewest["endpoint"].iloc[0]))
    if pd.isna(row["flips"]):
        return Prose(
            f"No way was found to change the verdict by reversing up to {MOST_FLIPS} of one arm's outcomes on {on}."
        )
    outcomes = count(row["available"], "good outcome" if row["were_good"] else "bad outcome")
    return Prose(
        f"Reversing {row['flips']:,} of the {outcomes} of {name(terms.arm(plan, row['arm']))} on {on} would make the "
        f"verdict **{terms.verdict_name(row['verdict'])}**."
        + when(row["flips"] > 1, " Fewer, chosen otherwise, might do too.")
    )


def _first_findings(frame: pd.DataFrame) -> list[tuple[int, pd.DataFrame]]:
    return list(enumerate((rows for _, rows in frame.groupby(KEY, sort=False)), 1))[:_MOST_SELECTIONS]


def strata(plan: Plan, shares: pd.DataFrame) -> Blocks:
    """From `success_strata`."""
    tables = []
    for index, frame in _first_findings(shares):
        spec = _spec(plan, frame)
        arms = {f"{side} only": f"{terms.arm(plan, getattr(spec, side))} only" for side in ("treatment", "comparator")}
        rows = [
            {
                "Succeeded in": arms.get(row.succeeded, row.succeeded),
                "Share of pairs": percent(row.pairs, 1),
                f"Share of {terms.endpoint(plan, spec.endpoint)}": percent(row.spending, 1),
            }
            for row in frame.itertuples()
        ]
        note = when(spec.unit == "task", "Every run of a task is paired with every run of the other arm.")
        caption = f"Who succeeded, and where the spending went: {literal(terms.versus(plan, spec))}."
        tables.append(Table(rows, caption, f"tbl-strata-{index}", note, data=frame))
    return Blocks(*tables)


def costs(plan: Plan, means: pd.DataFrame) -> Blocks:
    """From `costs_three_ways`."""
    titles = {
        "among_successes": "Mean among successes",
        "per_run": "Mean over all runs",
        "per_success": "Total per success",
    }
    blocks: list[Table | Prose] = []
    for index, frame in _first_findings(means):
        spec = _spec(plan, frame)
        scale = Scale.of(plan, spec.endpoint).as_difference()
        rows = [
            {"Arm": terms.arm(plan, row["arm"])} | {title: scale.level(row[key]) for key, title in titles.items()}
            for row in frame.to_dict("records")
        ]
        caption = f"{name(terms.with_units(plan, spec.endpoint))} three ways."
        blocks.append(
            Table(rows, caption, f"tbl-costs-{index}", "Here every run weighs the same, paired or not.", data=frame)
        )
        low, high = frame[["lee_low", "lee_high"]].iloc[0]
        if pd.notna(low) and pd.notna(high):
            treatment = name(terms.arm(plan, spec.treatment))
            sign = (
                "could be higher with either arm"
                if low <= 0 <= high
                else f"is {'higher' if low > 0 else 'lower'} with {treatment}"
            )
            bounds = literal(f"{scale.bare(low)} to {scale.difference(high)}")
            blocks.append(
                Prose(
                    f"The trimming bounds are {bounds}. So among those runs the mean {sign}. "
                    "The bounds do not allow for sampling error."
                )
            )
    return Blocks(*blocks)


def budget_curve(plan: Plan, curve: pd.DataFrame) -> Figure | None:
    """From `success_within_budget`."""
    if curve.empty:
        return None
    spec = _spec(plan, curve)
    limit = plan.endpoints[str(spec.given)].within.get(spec.endpoint)
    marked = limit if limit is not None and limit <= 2 * curve["budget"].max() else None
    x, y = f"Budget on {terms.with_units(plan, spec.endpoint)}", "Successes within it (%)"
    frame = pd.DataFrame(
        {x: curve["budget"], y: 100 * curve["share"], "Arm": curve["arm"].map(lambda arm: terms.arm(plan, arm))}
    )
    caption = "Success against budget. It uses every run, so nothing is selected."
    axes = plot.curves(frame, x, y, "Arm", upright=marked, steps=True)
    return show.figure(axes, caption + when(marked, " The dotted line is the plan's budget."), "fig-budget")
