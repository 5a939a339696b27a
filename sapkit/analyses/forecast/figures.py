"""The forecast's frames, labelled for the general figures and captioned."""

import pandas as pd

from sapkit import plot
from sapkit.analyses.forecast.terms import OUTCOMES, goal, precision, spend
from sapkit.plan import Plan
from sapkit.plan.power import Power
from sapkit.present import show
from sapkit.present.blocks import Figure
from sapkit.present.style import BLUE, GREY, LIGHT, ORANGE, RED, SKY
from sapkit.simulation.curves import curve_finding
from sapkit.words import terms
from sapkit.words.numbers import chance, count, exact, name, number, percent, when

_COLOURS = dict(zip(OUTCOMES.values(), (BLUE, SKY, BLUE, ORANGE, LIGHT, RED, GREY), strict=True))


def curves(plan: Plan, frame: pd.DataFrame) -> Figure | None:
    """From `power_curves`: a panel for each level, and a line for each effect."""
    if frame.empty or not (spec := curve_finding(plan)):
        return None
    units = f"Units ({terms.unit_noun(spec)}s{when(not spec.paired, ' an arm')})"
    levels = [f"Level {number(level)}{when(level != spec.alpha, ' (corrected)')}" for level in frame["level"]]
    effects = frame["effect"].map(lambda effect: f"{exact(effect)} SD")
    drawn = pd.DataFrame({units: frame["units"], "Power": frame["power"], "Effect": effects, "level": levels})
    wanted, error = (plan.power or Power()).wanted, frame["mc_error"].max()
    how = f"simulated with an error of at most {number(error, 3)}" if error else "computed exactly"
    caption = f"Power of one {terms.test_name(spec)} on normal values, {how}. The dotted line is {exact(wanted)}."
    axes = plot.curves(drawn, units, "Power", "Effect", panel="level", across=wanted)
    return show.figure(axes, caption, "fig-power-curves")


def verdicts(shares: pd.DataFrame) -> Figure | None:
    """From a frame with a row for each scenario, and a column for each verdict or scope."""
    ordered = shares[[outcome for outcome in OUTCOMES if outcome in shares]].rename(columns=OUTCOMES)
    return show.figure(plot.shares(ordered, _COLOURS), "How the simulated studies ended.", "fig-verdict-chances")


def designs(plan: Plan, frame: pd.DataFrame) -> Figure | None:
    """The grid of `compare_designs`: each design's chance, above its price."""
    grid = frame[frame["in_grid"].astype(bool)]
    if len(grid) < 2:
        return None
    roomy = grid["seeds"].nunique() <= 6
    drawn = pd.DataFrame(
        {
            "Tasks": "" if pd.isna(row.tasks) else f"{row.tasks:,}",
            "Seeds": f"{row.seeds:,}",
            "success": row.success,
            "text": f"{chance(min(row.success, 0.999))}\n"
            + (f"{count(row.runs, 'run')}\n{spend(plan, row, short=True)}".rstrip() if roomy else f"{row.runs:,}"),
            "outlined": row.cheapest,
        }
        for row in grid.itertuples()
    )
    axes = plot.heat_grid(drawn, "Tasks", "Seeds", "success")
    axes.yaxis.set_visible(bool(grid["tasks"].notna().any()))
    wanted = percent((plan.power or Power()).wanted)
    caption = (
        f"The chance of {goal(plan)} under {name(grid['scenario'].iloc[0])} for each design, above the runs that it "
        f"takes of the arms compared. {precision(grid['studies'].min())}"
        + when(grid["cheapest"].any(), f" The cheapest design that reaches {wanted} is outlined.")
    )
    return show.figure(axes, caption, "fig-design-grid")
