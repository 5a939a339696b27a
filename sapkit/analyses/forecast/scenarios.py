"""What the scenarios assume, as a table of sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sapkit.plan import Plan
from sapkit.plan.power import NO_EFFECT
from sapkit.present import show
from sapkit.present.blocks import Markdown, Prose, Table, literal
from sapkit.simulation.assumptions import effect_in
from sapkit.words import terms
from sapkit.words.numbers import number, percent, points, series, when
from sapkit.words.scale import Scale

_LOSSES = {
    "crashes": "Runs that crash",
    "lost_failures": "Failures logged as crashes",
    "rerun_failures": "Failures voided and run again",
    "unlogged": "Crashes that write no row",
    "blank_worst": "Worst values left blank",
    "dear_failures": "Correlation of failure with a run's cost",
}


_CAPTION = "The scenarios. They are assumptions, not results."


def table(plan: Plan, assumptions: pd.DataFrame) -> Table | None:
    """One row for each scenario of a frame from `to_assumptions`."""
    rows = [{"Scenario": key, "Assumptions": Markdown(text)} for key, text in _described(plan, assumptions)]
    return Table(rows, _CAPTION, "tbl-scenarios", data=assumptions) if rows else None


def listing(plan: Plan, assumptions: pd.DataFrame) -> Prose | None:
    """The same as a list, which a terminal can wrap."""
    return show.sentences(*(f"{literal(key)}: {text}" for key, text in _described(plan, assumptions)), lead=_CAPTION)


def _described(plan: Plan, assumptions: pd.DataFrame) -> Iterator[tuple[object, str]]:
    for key, assumed in assumptions.groupby("scenario", sort=False):
        parts = [literal(text) for text in assumed["description"].dropna().head(1)]
        if key != NO_EFFECT or assumed["effect"].any():
            parts += [_endpoint(plan, part) for _, part in assumed.groupby("endpoint", sort=False)]
            parts += map(literal, _losses(plan, assumed))
        yield key, " ".join(parts)


def _endpoint(plan: Plan, rows: pd.DataFrame) -> str:
    first: Any = next(rows.itertuples())
    scale = Scale.of(plan, first.endpoint)

    def spread(value: float) -> str:
        return points(round(value, 3)) if scale.binary else number(value)

    def change(value: float) -> str:
        if first.relative:
            return f"{number(100 * value, signed=True)}%"
        return points(round(value, 3), signed=True) if scale.binary else scale.difference(value)

    baseline = f"{number(round(100 * first.baseline, 1))}%" if scale.binary else _typical(scale, first.baseline)
    changed = rows[rows["effect"] != 0]
    effects = (f"{terms.arm(plan, arm)} {change(size)}" for arm, size in changed[["arm", "effect"]].to_numpy())
    spreads = {"between runs": first.sd, "between tasks": first.task_sd, "in the effect across tasks": first.effect_sd}
    given = series(f"{spread(value)} {where}" for where, value in spreads.items() if value)
    parts = [
        f"baseline {baseline}",
        series(effects, most=6) or "no effect",
        when(given, f"SD{when(first.relative, ' of logarithms')} {given}"),
        series((f"{change(more)} more in {where}" for where, more in effect_in(rows).items()), most=6),
        when(pd.notna(first.cluster_share), f"{percent(first.cluster_share)} of the tasks' variance between clusters"),
        when(first.outliers, f"{percent(first.outliers)} outliers"),
        when(first.broken_tasks, f"{percent(first.broken_tasks)} of tasks broken"),
        when(first.correlation, f"correlation {number(first.correlation, 2)} within a pair"),
    ]
    return f"**{literal(terms.endpoint(plan, first.endpoint))}:** {literal('; '.join(filter(None, parts)))}."


def _typical(scale: Scale, value: float) -> str:
    return f"{scale.currency}{number(value)} {scale.units}".rstrip()


def _losses(plan: Plan, rows: pd.DataFrame) -> list[str]:
    arms, sentences = rows.drop_duplicates("arm").set_index("arm"), []
    for key, what in _LOSSES.items():
        shares = arms.loc[arms[key] > 0, key]
        shown = shares.map(number if key == "dear_failures" else lambda share: f"{number(round(100 * share, 1))}%")
        if len(shown) == len(arms) and shown.nunique() == 1:
            sentences.append(f"{what}: {shown.iloc[0]}.")
        elif len(shown):
            sentences.append(f"{what}: {series((f'{v} in {terms.arm(plan, a)}' for a, v in shown.items()), most=4)}.")
    links = rows["dear_hard_tasks"].dropna().head(1)
    return sentences + [f"Hard tasks are also dear, with correlation {number(link)}." for link in links if link]
