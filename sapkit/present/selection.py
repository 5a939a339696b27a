"""What a comparison among successes leaves out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns

from sapkit.analysis.selection import STRATA, Selection
from sapkit.present import terms
from sapkit.present.arms import in_pocket
from sapkit.present.blocks import Blocks, Figure, Prose, Table, literal
from sapkit.present.forest import plain_ticks
from sapkit.present.style import BLUE, GREY, ORANGE, canvas, label
from sapkit.present.wording import interval, name, number, percent, places_for, when
from sapkit.study import Study

_MOST_SELECTIONS = 2


def _selections(study: Study) -> Iterator[tuple[int, Selection]]:
    return enumerate(study.sensitivity.selections[:_MOST_SELECTIONS] if study.sensitivity else (), start=1)


def strata(study: Study) -> Blocks:
    """Who succeeded in each pair, and where the cost went."""
    tables = []
    for index, own in _selections(study):
        rows = [
            {
                f"{own.given} held in": stratum,
                "Share of pairs": percent(pairs, 1),
                f"Share of {own.spec.endpoint}": percent(cost, 1),
            }
            for stratum, pairs, cost in zip(STRATA, own.pair_shares, own.cost_shares, strict=True)
        ]
        note = when(terms.by_task(study), "Every run of a task is paired with every run of the other arm.")
        caption = (
            f"The four outcome strata of {name(own.spec.treatment)} and"
            f" {name(own.spec.comparator)}{in_pocket(own.spec.pocket)}."
        )
        tables.append(Table(rows, caption, f"tbl-strata-{index}", note))
    return Blocks(*tables)


def costs(study: Study) -> Blocks:
    """The conditional endpoint, three ways, with the trimming bounds."""
    blocks: list[Table | Prose] = []
    for index, own in _selections(study):
        spec, units = own.spec, literal(terms.units_of(study.plan, own.spec.endpoint))
        columns = {
            "Mean among successes": own.among_successes,
            "Mean over all cells": own.per_cell,
            "Total per success": own.per_success,
        }
        places = places_for(value for values in columns.values() for value in values)
        rows = [
            {"Arm": arm} | {title: number(values[side], places) for title, values in columns.items()}
            for side, arm in enumerate((spec.treatment, spec.comparator))
        ]
        blocks.append(
            Table(
                rows,
                f"{name(spec.endpoint)} three ways{when(units, f', in {units}')}.",
                f"tbl-costs-{index}",
                "Cells weigh equally here.",
            )
        )
        low, high = own.bounds
        if low is not None and high is not None:
            sign = (
                "So among those runs the mean could be higher with either arm."
                if low <= 0 <= high
                else f"So among those runs the mean is {'higher' if low > 0 else 'lower'} with {name(spec.treatment)}."
            )
            bounds = f"{interval(low, high, places, signed=True)} {units}".rstrip()
            blocks.append(
                Prose(
                    f"The trimming bounds for the mean difference are {bounds}. {sign} The bounds do not allow for"
                    " sampling error."
                )
            )
    return Blocks(*blocks)


def budget_curve(study: Study) -> Figure | None:
    """The share of cells that succeed within each budget."""
    cells, own = study.cells, next((own for _, own in _selections(study)), None)
    if not (cells and own):
        return None
    spec, cost, success = own.spec, cells.raw[own.spec.endpoint], cells.raw[own.given]
    known = cells.included & cells.pockets[spec.pocket] & ~np.isnan(cost + success)
    known &= cells.arms.isin([spec.treatment, spec.comparator])
    if not (known & (success == 1)).any():
        return None
    budgets = np.unique(np.quantile(cost[known & (success == 1)], np.linspace(0, 1, 200), method="lower"))
    curves = []
    for arm in (spec.treatment, spec.comparator):
        rows = known & (cells.arms == arm)
        within = np.searchsorted(np.sort(cost[rows & (success == 1)]), budgets, side="right")
        curves.append(
            pd.DataFrame({"budget": budgets, "share": 100 * within / max(rows.sum(), 1), "Arm": label(arm, 30)})
        )
    figure, axes = canvas(2.0)
    drawn = {"hue": "Arm", "style": "Arm", "palette": [BLUE, ORANGE], "drawstyle": "steps-post", "estimator": None}
    sns.lineplot(pd.concat(curves, ignore_index=True), x="budget", y="share", ax=axes, **drawn)
    sns.move_legend(axes, "lower right", bbox_to_anchor=(1, 1), ncols=2, title=None)
    limit = study.plan.endpoints[own.given].within.get(spec.endpoint)
    marked = limit is not None and limit <= 2 * float(budgets[-1])
    if marked:
        axes.axvline(limit, color=GREY, linestyle=":", linewidth=1)
    units = terms.units_of(study.plan, spec.endpoint)
    xlabel = label(f"Budget on {spec.endpoint}" + when(units, f" ({units})"), 80)
    axes.set(xlabel=xlabel, ylabel="Successes within it (%)", ylim=(0, 102))
    plain_ticks(axes)
    caption = "Success against budget. It uses every cell, so nothing is selected."
    return Figure(figure, caption + when(marked, " The dotted line is the registered budget."), "fig-budget")
