"""The forecast's frames as the report and the terminal print them."""

import pandas as pd

from sapkit.analyses.forecast.terms import design, goal, precision, price
from sapkit.plan import FindingSpec, Plan
from sapkit.present.blocks import Table
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, capital, chance, exact, name, number, when


def minimums(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `to_minimums`. Findings that would print alike share a row."""
    margin = "the margin, if the arms never differ"
    rows = [
        {"Family": row.family}
        | {"Test": terms.test_name(plan.finding_of(row)) if row.rule == "test" else margin}
        | ({"Tasks": terms.pocket(plan, row.pocket)} if plan.pockets else {})
        | {"Strictest level": number(row.level), "Fewest units": ABSENT if pd.isna(row.fewest) else f"{row.fewest:,}"}
        | ({} if pd.isna(row.registered) else {"Planned units": f"{row.registered:,}"})
        for row in frame.itertuples()
    ]
    caption = "The fewest units with which each test can reach its level."
    note = "The strictest level is the one that a finding must reach when it is the only effect in its family."
    note += when(plan.columns.cluster, " Here the units are clusters.")
    note += when(plan.looks, " These are for the last look; an earlier one has its own level.")
    note += when(plan.references, " For a judge's test, the units are the labelled tasks.")
    distinct = {tuple(row.values()): row for row in rows}.values()
    return Table(distinct, caption, "tbl-minimums", note, data=frame) if rows else None


def at_seeds(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """From `power_at_seeds`."""
    if frame.empty:
        return None
    wide = frame.pivot(index="units", columns="level", values="power").iloc[:, ::-1].rename_axis(index="Seeds")
    shown = wide.map(lambda power: number(power, 3)).rename(columns=lambda level: f"Power at level {number(level)}")
    caption = (
        f"What the plan's numbers of seeds give{when(plan.has_tasks, ' on a single task')}: the power of one test for "
        f"an effect of {exact(frame['effect'].iloc[0])} SD."
    )
    note = when(frame["mc_error"].any(), f"The Monte Carlo error is at most {number(frame['mc_error'].max(), 3)}.")
    return Table(shown, caption, "tbl-power-counts", note, data=frame)


def audit(frame: pd.DataFrame) -> Table | None:
    """From `audit_power`."""
    rows = [
        {"Pairs": row.pairs, "Effect (SD)": exact(row.effect), "Level": exact(row.level), "Stated": exact(row.stated)}
        | ({"Stated on": str(row.date)} if pd.notna(row.date) else {})
        | {"Simulated": f"{number(row.power, 3)} ± {number(row.mc_error, 3)}", "Agrees": row.agrees}
        for row in frame.itertuples()
    ]
    caption = "Stated powers of the signed-rank test, audited."
    note = "A figure agrees if it is within 1% or three Monte Carlo errors."
    return Table(rows, caption, "tbl-power-audit", note, data=frame) if rows else None


def verdicts(plan: Plan, chances: pd.DataFrame) -> Table | None:
    """From `Simulation.to_frame`."""
    if chances.empty:
        return None
    scoped = plan.unit == "task" and chances["tasks"].notna().any()
    columns = {"success": capital(goal(plan).removeprefix("a "))}
    if plan.confirmatory:
        columns = {"supported": "Supported"}
        columns |= {"general": "for tasks in general", "tested_tasks": "for the tested tasks"} if scoped else {}
        columns |= {"vetoed": "Vetoed"} if plan.rules.non_inferiority else {}
        columns |= {"inconclusive": "Inconclusive", "against": "Against"}
        columns |= {"not_evaluable": "Not evaluable"} if chances["not_evaluable"].any() else {}
    rows = [
        {"Scenario": row.scenario, "Design": design(row)}
        | {heading: chance(getattr(row, key)) for key, heading in columns.items()}
        for row in chances.itertuples()
    ]
    caption = f"The chance of {'each verdict' if plan.confirmatory else goal(plan)} in each scenario."
    note = when(scoped and plan.confirmatory, "The two scopes divide the supported studies between them. ")
    return Table(rows, caption, "tbl-verdict-chances", note + precision(chances["studies"].min()), data=chances)


def decisive_findings(plan: Plan, power: pd.DataFrame) -> Table | None:
    """From `Simulation.power`: every chance of the findings that the study stands or falls by."""
    power = power[power["family"].isin({spec.family for spec in plan.decisive})]
    columns = {"power": "Power", "attrition": "Lost to attrition", "non_inferior": "Clears the margin"}
    columns = {key: text for key, text in (columns | {"coverage": "Coverage"}).items() if power[key].notna().any()}
    rows = [
        {"Scenario": row.scenario, "Finding": terms.finding_name(plan, plan.finding_of(row))}
        | {"Units": number(row.mean_units, 0)}
        | {heading: chance(getattr(row, key)) for key, heading in columns.items()}
        for row in power.itertuples()
    ]
    if not rows:
        return None
    note = (
        "Units is the mean number analysed. Power is the chance of a significant gain after correction. Coverage is "
        "the chance that the interval holds the true value."
    )
    caption = f"The {plan.decisive[0].role} findings in each scenario."
    return Table(rows, caption, "tbl-finding-chances", note, data=power)


def other_findings(plan: Plan, power: pd.DataFrame) -> Table | None:
    """From `Simulation.power`: the power of the findings that have no say in the verdict."""
    power = power[~power["family"].isin({spec.family for spec in plan.decisive})]
    rows: dict[FindingSpec, dict[str, str]] = {}
    for row in power.itertuples():
        spec = plan.finding_of(row)
        # The space keeps a scenario named "Finding" apart from the first column.
        rows.setdefault(spec, {"Finding": terms.finding_name(plan, spec)})[f"{row.scenario} "] = chance(row.power)
    caption = "The power of the exploratory findings in each scenario."
    note = when(plan.looks, "They are tested only in the studies that reach the last look. ")
    return (
        Table(rows.values(), caption, "tbl-other-chances", note + precision(power["studies"].min()), data=power)
        if rows
        else None
    )


def designs(plan: Plan, frame: pd.DataFrame) -> Table | None:
    """The grid of `compare_designs`."""
    grid = frame[frame["in_grid"].astype(bool)]
    if len(grid) < 2:
        return None
    rows = [
        {"Design": design(row), "Price": price(plan, row), "Chance": chance(row.success)}
        | {"": ", ".join(mark for mark in ("planned", "cheapest") if getattr(row, mark))}
        for row in grid.itertuples()
    ]
    caption = f"Other designs under {name(grid['scenario'].iloc[0])}, and their chance of {goal(plan)}."
    return Table(rows, caption, "tbl-grid", precision(grid["studies"].min()), data=grid)
