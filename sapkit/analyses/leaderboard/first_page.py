"""A leaderboard on the first page: its leading arms once there are results, and its forecast until then."""

import pandas as pd

from sapkit.analyses.experiment.first_page import MOST_REMARKS
from sapkit.analyses.leaderboard import tables, words
from sapkit.plan import Plan
from sapkit.present.blocks import Blocks

MOST_ARMS = 10


def leaders(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame, sizes: pd.DataFrame) -> Blocks:
    """From `to_ranks`, `compare_pairs` and `size_leaderboard`."""
    from sapkit.analyses.leaderboard import captions  # the terminal does without the libraries that draw

    if ranks.empty:
        return ahead_of_the_runs(plan, sizes)
    return Blocks(
        words.beside_a_verdict(plan, ranks),
        tables.ranking(plan, ranks, MOST_ARMS, "tbl-leaders"),
        captions.ranking(plan, ranks, MOST_ARMS, "fig-leaders"),
        words.remarks(plan, ranks, pairs, MOST_REMARKS, lead="**About the ranking**"),
        words.to_settle(plan, ranks, sizes),
    )


def ahead_of_the_runs(plan: Plan, sizes: pd.DataFrame) -> Blocks:
    """What will be ranked, and how many tasks that takes."""
    return Blocks(words.rules(plan), tables.forecast(plan, sizes, "tbl-leader-sizes"), words.forecast(plan, sizes))


def as_text(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame) -> Blocks:
    """Where there is no chapter to turn to: every arm and every remark."""
    return Blocks(
        words.beside_a_verdict(plan, ranks),
        tables.ranking(plan, ranks),
        words.separated(ranks, pairs),
        words.remarks(plan, ranks, pairs),
        words.frontier(plan, ranks),
    )
