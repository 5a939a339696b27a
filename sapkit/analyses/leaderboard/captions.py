"""A leaderboard's figures as the report shows them: in the plan's labels and units, each with its caption."""

from dataclasses import replace

import pandas as pd

from sapkit import plot
from sapkit.analyses.leaderboard import figures
from sapkit.analyses.leaderboard.ranking import to_rank_groups
from sapkit.analyses.leaderboard.tables import LEADING, heading, part
from sapkit.analyses.leaderboard.words import block_of, ranked, scale_of
from sapkit.plan import Plan
from sapkit.plot.ranks import MOST_NAMED
from sapkit.present import show
from sapkit.present.blocks import Figure
from sapkit.present.style import PALETTE, label
from sapkit.words import terms
from sapkit.words.numbers import decimals, level, number, when

_IN_LEGEND = 10


def _score_axis(plan: Plan) -> str:
    scale = scale_of(plan)
    sign = "%" if scale.binary else scale.currency
    return heading(plan, block_of(plan).endpoint) + when(sign, f" ({sign})")


def for_drawing(plan: Plan, ranks: pd.DataFrame) -> pd.DataFrame:
    """The ranked arms, with their `label`, the score's name as `panel`, and rates in per cent."""
    if (arms := ranked(ranks)).empty:
        return arms
    scaled = {name: scale_of(plan).factor * arms[name] for name in ("score", "ci_low", "ci_high")}
    return arms.assign(label=[terms.arm(plan, arm) for arm in arms["arm"]], panel=_score_axis(plan), **scaled)


def ranking(plan: Plan, ranks: pd.DataFrame, most: int | None = None, name: str = "fig-ranking") -> Figure | None:
    arms = for_drawing(plan, ranks)
    shown = arms.iloc[:most]
    caption = (
        f"Each score with its {level(plan.alpha)} interval, and its possible ranks. Those in blue may be the best."
    )
    return show.figure(plot.ranking(shown), caption + part(len(shown), len(arms)), name)


def who_beats_whom(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame) -> Figure | None:
    if pairs.empty:
        return None
    arms, scale = for_drawing(plan, ranks), scale_of(plan)
    caption = "Who beats whom. A blue square says that the row's arm beats the column's, and an orange one the reverse."
    if len(arms) <= figures.MOST_WRITTEN:
        gaps = pairs["difference"]
        scale = replace(scale, places=decimals((gaps - scale.ratio).abs().max()))
        reverse = 1 / gaps if scale.ratio else -gaps
        pairs = pairs.assign(text=gaps.map(scale.bare), text_reversed=reverse.map(scale.bare))
        caption += f" Each number is the row's score {'over' if scale.ratio else 'minus'} the column's"
        caption += f"{when(scale.binary, ', in points')}. A small, steady gap can be clear where a larger one is not."
    return show.figure(figures.who_beats_whom(pairs, arms), caption, "fig-who-beats-whom")


def frontier(plan: Plan, ranks: pd.DataFrame) -> Figure | None:
    if (arms := for_drawing(plan, ranks).dropna(subset="cost")).empty or not (cost := block_of(plan).cost):
        return None
    numbered = arms["place"].astype(int) * (arms["frontier"] | (len(arms) <= MOST_NAMED))
    points = {"arm": arms["label"], "cost": arms["cost"], "success": arms["score"], "frontier": arms["frontier"]}
    limits = {"success_low": arms["ci_low"], "success_high": arms["ci_high"], "number": numbered}
    axes = plot.cost_against_success(pd.DataFrame(points | limits))
    sign = plan.endpoints[cost].currency(cost)
    if wide := arms["cost"].min() > 0 and arms["cost"].max() > 30 * arms["cost"].min():
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda value, _: number(value))
    x = f"{heading(plan, cost)}{when(sign, f' ({sign})')}, mean for a run{when(wide, ', on a logarithmic scale')}"
    axes.set(xlabel=label(x, 80), ylabel=label(_score_axis(plan), 30))
    caption = "Score against cost. The dotted line joins the frontier."
    caption += when(len(arms) > _IN_LEGEND, " A number is an arm's place.")
    return show.figure(axes, caption, "fig-frontier")


def profiles(plan: Plan, shares: pd.DataFrame) -> Figure | None:
    """From `to_profiles`, for as many of the first arms as have a colour of their own."""
    if shares.empty:
        return None
    arms = shares["arm"].unique()
    shown = shares[shares["arm"].isin(arms[: len(PALETTE)])]
    better = plan.endpoints[block_of(plan).endpoint].better
    y = f"Runs {'above' if better == 'higher' else 'below'} it (%)"
    lines = {
        "Arm": shown["arm"].map(lambda arm: terms.arm(plan, arm)),
        "x": shown["threshold"],
        y: 100 * shown["share"],
    }
    axes = plot.curves(pd.DataFrame(lines), "x", y, "Arm")
    axes.set_xlabel(label(_score_axis(plan), 60))
    axes.get_legend().set(title=None, loc="upper left", bbox_to_anchor=(1.01, 1))
    caption = "Performance profiles. A higher curve is better."
    return show.figure(axes, caption + part(shown["arm"].nunique(), len(arms)), "fig-profiles")


def mean_ranks(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame) -> Figure | None:
    if len(arms := ranks.dropna(subset="mean_rank")) < 2:
        return None
    groups = to_rank_groups(arms.nsmallest(LEADING, "mean_rank"), pairs)
    names, texts = [terms.arm(plan, arm) for arm in groups["arm"]], [number(rank, 2) for rank in groups["mean_rank"]]
    caption = "Mean ranks; the best is on the left. No arm under a bar beats another under it."
    caption += " Arms that share no bar need not be separated: the matrix says which are."
    caption += part(len(groups), len(arms), "The {} best of {} mean ranks")
    return show.figure(figures.mean_ranks(groups.assign(label=names, text=texts)), caption, "fig-mean-ranks")
