"""How many tasks separate two arms that differ by a given gap."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from sapkit.analyses.leaderboard.board import Board, board_of, pair_spec
from sapkit.data.runs import Runs
from sapkit.decision.feasibility import Feasibility, Obstacle, fewest_units
from sapkit.plan import FindingSpec, Plan, PlanLike, as_plan
from sapkit.plan.power import Power
from sapkit.stats import arrays, closed_form
from sapkit.words.numbers import count

GAP_COLUMNS = ["arms", "gap", "sd", "sd_from", "runs", "design_effect", "power"]

_USUAL_ARMS = [5, 20, 100]
_USUAL_RATE_GAPS = [0.02, 0.05, 0.1, 0.2]
_USUAL_GAPS_IN_SDS = [0.1, 0.2, 0.5, 1]
_INDEPENDENT_RATES = math.sqrt(0.5)
"""The SD of the difference between single runs of two independent arms that succeed half the time."""


def to_gaps(plan: PlanLike, runs: Runs | None = None) -> pd.DataFrame:
    """Lay out what a leaderboard's forecast assumes.

    Parameters
    ----------
    plan : A plan with a `leaderboard`. Its `gaps` and `sd` are used if it has them, and so is `power.wanted`.
    runs : Results, which give the number of arms and the SD. The gaps that they show play no part.

    Returns
    -------
    One row for each number of `arms` and `gap`, with:

    - `sd`: the SD across tasks of the difference between two arms.
    - `sd_from`: `plan`; `results`, for the median over neighbours in the ranking; `independent`, for unrelated arms
      that succeed half the time; or `unknown`, where it is 1 and the gaps are in SDs.
    - `runs`: of each task in each arm, which `sd` already allows for.
    - `design_effect`: how many times the tasks it takes because benchmarks of unlike sizes weigh equally.
    - `power`: the wanted chance that a given pair is separated.

    Examples
    --------
    >>> import sapkit
    >>> leaderboard = {"endpoint": "points", "arms": [*"abc"], "gaps": 2, "sd": 5}
    >>> sapkit.to_gaps({"endpoints": {"points": {}}, "leaderboard": leaderboard})
       arms  gap   sd sd_from  runs  design_effect  power
    0     3  2.0  5.0    plan     1            1.0    0.8
    """
    plan = as_plan(plan)
    if not plan.leaderboard:
        return pd.DataFrame(columns=GAP_COLUMNS)
    spec, board = pair_spec(plan), None if runs is None else board_of(plan, runs)
    ranked, seen = len(board.ranked) if board else 0, math.nan
    if board and ranked > 1:
        neighbours = np.diff(board.task_means[board.ranked][:, board.counted], axis=0)
        seen = math.sqrt(np.median(arrays.variance(neighbours)))
    if plan.leaderboard.sd:
        sd, source = plan.leaderboard.sd, "plan"
    elif board and seen > 1e-12 * np.nanmax(np.abs(board.task_means), initial=0):
        sd, source = seen, "results"
    else:
        sd, source = (_INDEPENDENT_RATES, "independent") if spec.binary else (1.0, "unknown")
    gaps = _USUAL_GAPS_IN_SDS if source == "unknown" else plan.leaderboard.gaps or _usual_gaps(spec, sd)
    named = ranked if ranked > 1 else planned_arms(plan)
    rows = [(arms, float(gap), sd, source) for arms in ([named] if named else _USUAL_ARMS) for gap in sorted(gaps)]
    repeats = (spec.seeds or 1) * (len(plan.levels) or 1)
    if board and ranked:
        repeats = max(1, int(np.median(board.runs.attempted[board.ranked].sum(axis=2))))
    design = {"runs": 1 if source == "independent" else repeats, "design_effect": _design_effect(plan, board)}
    return pd.DataFrame(rows, columns=GAP_COLUMNS[:4]).assign(**design, power=(plan.power or Power()).wanted)


def _design_effect(plan: Plan, board: Board | None) -> float:
    """The variance of a mean of benchmarks' means, over that of the plain mean of the same tasks."""
    sizes = np.array(list(plan.benchmarks.values()) or [1])
    if board and board.benchmarks is not None:
        sizes = np.bincount(board.benchmarks.codes)
    return float(sizes.mean() * (1 / sizes).mean())


def planned_arms(plan: Plan) -> int | None:
    """How many arms the plan names for its leaderboard. If it only describes them, the results may hold more."""
    assert plan.leaderboard
    arms = len(plan.leaderboard.arms) or sum(map(plan.ranks, plan.arms))
    return arms if arms > 1 else None


def _usual_gaps(spec: FindingSpec, sd: float) -> list[float]:
    if spec.binary:
        return _USUAL_RATE_GAPS
    gaps = (math.expm1(sd * share) if spec.ratio else sd * share for share in _USUAL_GAPS_IN_SDS)
    return sorted({spec.ratio + float(f"{gap:.1g}") for gap in gaps})


def first_level(alpha: float, arms: int) -> float:
    """Holm's first step over all the pairs. A pair that reaches it is separated whatever the others show."""
    return alpha / math.comb(arms, 2)


def tasks_to_separate(plan: Plan, arms: int) -> int:
    """With fewer tasks, no results let any of so many arms beat another."""
    fewest = fewest_units(pair_spec(plan), first_level(plan.alpha, arms))
    assert fewest is not None, "neither test resamples"
    return fewest


def check_leaderboard(plan: Plan, found: Feasibility) -> Feasibility:
    """What `check_plan` found, with the leaderboard's own obstacle or minimum."""
    if not plan.leaderboard:
        return found
    arms, tasks = planned_arms(plan), plan.pocket("all").task_count
    fewest = tasks_to_separate(plan, arms or 2)
    among = f"among {arms:,}" if arms else "even if there are only two"
    if tasks and tasks < fewest:
        message = f"With {count(tasks, 'task')}, no arm can beat another {among}. That takes {fewest} tasks or more."
        return replace(found, obstacles=(*found.obstacles, Obstacle("leaderboard", message)))
    minimum = f"On the leaderboard, an arm needs at least {fewest} tasks to beat another {among}."
    return found if tasks else replace(found, minimums=(*found.minimums, minimum))


def size_leaderboard(plan: PlanLike, gaps: pd.DataFrame) -> pd.DataFrame:
    """Count the tasks at which a given pair of arms, so far apart, is separated with the wanted chance.

    It assumes Holm's first step and no lost runs. Where most other pairs are far apart, fewer tasks will do.

    Parameters
    ----------
    plan : A plan with a `leaderboard`.
    gaps : From `to_gaps`, edited or not.

    Returns
    -------
    A copy with the `level` that the pair must reach, and the `tasks` needed: by the t test's power, or for rates by
    McNemar's, with a correction for continuity.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"points": {}}, "leaderboard": {"endpoint": "points", "arms": [*"ab"], "gaps": 1, "sd": 2}}
    >>> sapkit.size_leaderboard(plan, sapkit.to_gaps(plan))["tasks"].tolist()
    [34]
    """
    plan = as_plan(plan)
    levels = [first_level(plan.alpha, arms) for arms in gaps["arms"]]
    tasks = [_tasks(pair_spec(plan), row, level) for row, level in zip(gaps.to_dict("records"), levels, strict=True)]
    return gaps.assign(level=levels, tasks=tasks)


def _tasks(spec: FindingSpec, row: dict, level: float) -> int:
    gap, sd, power = row["gap"], row["sd"], row["power"]
    if spec.binary:
        # To gain so much on average, the arms must differ by at least one run on enough of the tasks.
        disagreement = min(1, max(sd**2 + gap**2, gap / row["runs"]))
        tasks = closed_form.mcnemar_size(gap, disagreement, power, level) + math.ceil(1 / (gap * row["runs"]))
    else:
        gap = math.log(gap) if spec.ratio and row["sd_from"] != "unknown" else gap
        tasks = closed_form.t_size(min(gap / sd, 100), power, level)
    return max(math.ceil(round(tasks * row["design_effect"], 9)), fewest_units(spec, level) or 0)
