"""The forecast's few terms, as plain text."""

from typing import Any

import pandas as pd

from sapkit.plan import Plan
from sapkit.stats.rank_power import mc_error
from sapkit.words.numbers import count, number, when

OUTCOMES = {
    "general": "supported, for tasks in general",
    "tested_tasks": "supported, for the tested tasks",
    "supported": "supported",
    "vetoed": "vetoed",
    "inconclusive": "inconclusive",
    "against": "against",
    "not_evaluable": "not evaluable",
}
"""Each scope and verdict, from the best to the worst."""


def goal(plan: Plan) -> str:
    """What counts as a simulated study's success."""
    return "a supported verdict" if plan.confirmatory else "a significant gain"


def design(row: Any) -> str:
    """The `tasks` and `seeds` of a row."""
    seeds = count(row.seeds, "seed")
    return seeds if pd.isna(row.tasks) else f"{count(row.tasks, 'task')} × {seeds}"


def spend(plan: Plan, row: Any, *, short: bool = False) -> str:
    """A row's `money` if an endpoint counts it, or else its `tokens`, or else nothing."""
    if pd.notna(row.money) and (key := plan.counting("money")):
        return f"{plan.endpoints[key].currency(key)}{_rounded(row.money, short, 2 if row.money < 10 else 0)}"
    return f"{_rounded(row.tokens, short, 0)} tokens" if pd.notna(row.tokens) else ""


def _rounded(amount: float, short: bool, places: int) -> str:
    """To three digits, since a price is simulated."""
    for size, word, letter in ((1e9, " billion", "B"), (1e6, " million", "M")):
        if amount >= size:
            return number(amount / size) + (letter if short else word)
    return number(float(f"{amount:.3g}"), places if amount >= 0.1 else None)


def price(plan: Plan, row: Any) -> str:
    """A row's `runs`, and what they are expected to cost."""
    return when(plan.looks, "at most ") + ", about ".join(filter(None, [count(row.runs, "run"), spend(plan, row)]))


def precision(studies: int) -> str:
    """A sentence on how exact a chance from so many studies is."""
    error = number(100 * mc_error(0.5, studies), 1)
    return (
        f"Each chance is from at least {studies:,} simulated studies, so its "
        f"Monte Carlo error is at most {error} points."
    )
