"""The Sensitivity chapter."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns

from sapkit.analysis.fragility import MOST_FLIPS, Flips, LeftOut
from sapkit.analysis.selection import STRATA, Selection
from sapkit.plan import FindingSpec
from sapkit.present import terms
from sapkit.present.arms import in_pocket, primary_summaries
from sapkit.present.blocks import Blocks, Figure, Prose, Table, bullets, literal
from sapkit.present.effects import Scale
from sapkit.present.forest import effect_axis, key, mark, plain_ticks
from sapkit.present.style import BLUE, GREY, INK, ORANGE, RED, canvas, label
from sapkit.present.wording import count, interval, name, names, number, percent, places_for, series, when
from sapkit.study import Study

_MOST_PANELS = 2
_MOST_SELECTIONS = 2


def overview(study: Study) -> Figure | None:
    """The first confirmatory findings under each variation, with the verdict that it would give."""
    found, analysis = study.sensitivity, study.analysis
    if not (found and analysis and (found.variations or found.left_out)):
        return None
    rows = {"As planned": analysis} | found.variations
    verdicts = [terms.verdict_name(own.verdict) for own in rows.values()]
    titles, specs = list(rows), study.plan.confirmatory[:_MOST_PANELS]
    if left := found.left_out:
        titles.append("One task left out")
        verdicts.append(f"changes for {len(left.changes)} of {left.tried}" if left.changes else verdicts[0])
    captions = [label(_axis_title(study, spec), 56 // len(specs)) for spec in specs]
    lines = max(own.count("\n") for own in captions)
    figure, grid = canvas(0.6 + 0.13 * lines + 0.3 * len(titles), columns=len(specs), sharey=True, squeeze=False)
    for axes, spec, caption in zip(grid[0], specs, captions, strict=True):
        scale = Scale.of(study, spec)
        effect_axis(axes, study, spec)
        axes.set_xlabel(caption)
        plain_ticks(axes, most=6 // len(specs))
        for y, own in enumerate(rows.values()):
            mark(axes, study, own.finding(spec), y)
        if left:
            ends = scale.factor * np.array(left.estimates[spec])
            axes.plot(ends, [len(rows)] * 2, color=GREY, linewidth=5, solid_capstyle="projecting")
    grid[0, 0].set_yticks(range(len(titles)), [label(title, 20) for title in titles])
    grid[0, 0].set_ylim(len(titles) - 0.5, -0.5)
    for y, verdict in enumerate(verdicts):
        moved = verdict != verdicts[0]
        place = {"xycoords": ("axes fraction", "data"), "va": "center", "fontsize": 7}
        grid[0, -1].annotate(
            label(verdict, 14), (1.04, y), color=RED if moved else INK, weight="bold" if moved else "normal", **place
        )
    shown = [own.finding(spec) for own in rows.values() for spec in specs]
    caption = (
        f"The {when(len(study.plan.confirmatory) > len(specs), 'first ')}confirmatory findings under other choices, "
    )
    caption += f"with the verdict that each would give; one that differs is bold. {key(shown)}"
    return Figure(figure, caption + when(left, " A grey bar is the range of the estimates."), "fig-sensitivity")


def _axis_title(study: Study, spec: FindingSpec) -> str:
    units = Scale.of(study, spec).units
    return terms.finding_name(study.plan, spec) + when(units, f" ({units})")


def reading(study: Study) -> Prose | None:
    found, analysis = study.sensitivity, study.analysis
    if not (found and analysis):
        return None
    items = [
        f"{title}: the verdict would be **{terms.verdict_name(own.verdict)}**. {literal(own.reason)}"
        for title, own in found.variations.items()
        if own.verdict != analysis.verdict
    ]
    if steady := [title.lower() for title, own in found.variations.items() if own.verdict == analysis.verdict]:
        items.append(f"The verdict is the same under: {'; '.join(steady)}.")
    items += [_left_out(found.left_out)] if found.left_out else []
    items += [_flips(found.flips)] if found.flips else []
    return Prose(bullets(items))


def _left_out(left: LeftOut) -> str:
    which = (
        f"any one of the {left.tasks:,} tasks"
        if left.tried == left.tasks
        else f"any one of the {left.tried} most extreme tasks"
    )
    if not left.changes:
        return f"Leaving out {which} does not change the verdict."
    groups: dict[str, list[str]] = {}
    for task, verdict in left.changes:
        groups.setdefault(terms.verdict_name(verdict), []).append(task)
    changes = series(f"**{verdict}** without {names(tasks, 'or', 5)}" for verdict, tasks in groups.items())
    return f"One task can decide it: the verdict would be {changes}."


def _flips(flips: Flips) -> str:
    endpoint = name(flips.spec.endpoint)
    if flips.cells is None or flips.verdict is None:
        return (
            f"No way was found to change the verdict by reversing up to {MOST_FLIPS} of one arm's outcomes on"
            f" {endpoint}."
        )
    outcomes = count(flips.available, "good outcome" if flips.were_good else "bad outcome")
    return (
        f"Reversing {flips.cells:,} of the {outcomes} of {name(flips.arm)} on {endpoint} would make the verdict "
        f"**{terms.verdict_name(flips.verdict)}**." + when(flips.cells > 1, " Fewer, chosen otherwise, might do too.")
    )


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
                "Selection alone could explain a difference of either sign."
                if low <= 0 <= high
                else "Selection alone does not explain its sign."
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
    sns.move_legend(axes, "lower right", title=None)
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


def repeats(study: Study) -> Table | None:
    """pass@k and pass^k."""
    summaries = [own for own in primary_summaries(study) if len(own.pass_at) > 1]
    if not summaries:
        return None
    most = min(len(own.pass_at) for own in summaries)
    ks = range(1, most + 1) if most <= 5 else sorted({1, 2, 3, 5, most})
    several = len({own.endpoint for own in summaries}) > 1
    rows = [
        ({"Endpoint": own.endpoint} if several else {})
        | {"Measure": title, "Arm": own.arm}
        | {f"k = {k}": f"{getattr(own, field)[k - 1]:.3f}" for k in ks}
        for title, field in (("pass@k", "pass_at"), ("pass^k", "pass_all"))
        for own in summaries
    ]
    caption = f"pass\\@k and pass\\^k of {names(own.endpoint for own in summaries)}{in_pocket(summaries[0].pocket)}."
    return Table(rows, caption, "tbl-pass-k")


def variance(study: Study) -> Table | None:
    """The shares of variance due to tasks and to seeds."""
    rows: dict[str, dict[str, str]] = {}
    summaries = primary_summaries(study)
    varied = {own.endpoint for own in summaries if own.task_share is not None}
    for own in summaries:
        if own.endpoint in varied:
            row = rows.setdefault(own.arm, {"Arm": own.arm})
            if len(row) < 7:
                row |= {
                    f"{own.endpoint}: {part}": percent(share)
                    for part, share in (
                        ("tasks", own.task_share),
                        ("seeds", own.task_share if own.task_share is None else 1 - own.task_share),
                    )
                }
    if not rows:
        return None
    note = "From a one-way analysis of variance within each arm. A dash means that nothing varied."
    return Table(
        rows.values(),
        "The share of the variance between runs that is due to tasks, and to seeds.",
        "tbl-variance",
        note,
    )
