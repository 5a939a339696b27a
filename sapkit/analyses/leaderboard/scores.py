"""Each arm on its own: its score on each task and over all of them, what it lost, and what it cost."""

from typing import Any

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.arms import FEW_UNITS, mean_interval, pass_rates
from sapkit.analyses.leaderboard.board import LOSSES, NO_DRAWS, Board, board_of
from sapkit.caching import once_in_a_build
from sapkit.data.runs import Runs
from sapkit.data.samples import ArmRuns
from sapkit.methods import method_of
from sapkit.plan import PlanLike
from sapkit.stats import arrays, groups
from sapkit.stats.arrays import Bools, Floats
from sapkit.stats.iqm import interquartile_mean

TASK_COLUMNS = ["arm", "task", "value", "runs", "lost", "counted"]
_FIGURES = ["ci_low", "ci_high", "mean_rank", "median", "iqm", "cost"]
COLUMNS = ["arm", "ranked", "score", "ci_low", "ci_high", "method", "complete", "tasks", "tasks_lacking"]
COLUMNS += ["tasks_counted", "runs", "lost", *LOSSES, "mean_rank", "median", "iqm", "pass_at", "pass_all"]
COLUMNS += ["cost", "cost_blank", "frontier"]
PART_COLUMNS = ["arm", "part", "score"]
PROFILE_COLUMNS = ["arm", "threshold", "share"]

_THRESHOLDS = 101


def to_task_scores(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Reduce each arm's runs of each task to their mean.

    Parameters
    ----------
    plan : A plan with a `leaderboard`.
    runs : One row for each run.

    Returns
    -------
    One row for each `arm` and `task`:

    - `value`: the mean of its runs. For a rate, a lost run counts as a bad outcome. For a ratio the mean is geometric.
    - `runs`, `lost`: the runs that the arm owes on the task, and how many of them it lost.
    - `counted`: whether it is part of a score. It is not if the arm is unranked, or if a ranked arm has no value.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"solved": {"kind": "binary"}}, "leaderboard": {"endpoint": "solved"}}
    >>> runs = pd.DataFrame({"arm": [*"aabb"], "task": "t", "seed": [1, 2, 1, 2], "solved": [1, None, 1, 1]})
    >>> sapkit.to_task_scores(plan, runs)
      arm task  value  runs  lost  counted
    0   a    t    0.5     2     1     True
    1   b    t    1.0     2     0     True
    """
    if not (board := board_of(plan, runs)):
        return pd.DataFrame(columns=TASK_COLUMNS)
    arms, tasks = np.indices(board.has.shape)
    columns = (
        pd.array(board.arms, "str")[arms.ravel()],
        pd.array(board.tasks, "str")[tasks.ravel()],
        board.reported(board.task_means).ravel(),
        board.runs.attempted.sum(axis=2).ravel(),
        board.lost.sum(axis=2).ravel(),
        (board.complete[:, None] & board.counted).ravel(),
    )
    return pd.DataFrame(dict(zip(TASK_COLUMNS, columns, strict=True)))


@once_in_a_build
def to_scores(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Score each arm: the mean over the tasks that count of its mean on each.

    Parameters
    ----------
    plan : A plan with a `leaderboard`.
    runs : One row for each run.

    Returns
    -------
    One row for each `arm`, from the best score to the worst, and then the arms that are not `ranked`:

    - `score`, `ci_low`, `ci_high`, `method`: the score, and its own interval, which is not corrected.
    - `complete`: whether it lacks no more of the tasks than `repetitions.tolerance` allows.
    - `tasks`, `tasks_lacking`, `tasks_counted`: all the tasks, those that the arm lacks, and those that count.
    - `runs`, `lost`: the runs that it owes, and those lost. These have `no_row`, have `no_value`, or are failures
      that were voided and `run_again`.
    - `mean_rank`, `median`, `iqm`: for a continuous endpoint, the mean of its ranks on the tasks, the median of its
      task means, and the interquartile mean of its runs.
    - `pass_at`, `pass_all`: for a binary endpoint, pass@k and pass^k for k = 1, 2 and so on.
    - `cost`, `cost_blank`, `frontier`: the mean cost of all its attempted runs, how many of them recorded none, and
      whether no other ranked arm is at least as good on both score and cost, and better on one.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"points": {}}, "leaderboard": {"endpoint": "points"}}
    >>> runs = pd.DataFrame({"arm": [*"aabb"], "task": [1, 2, 1, 2], "points": [3, 5, 2, 8]})
    >>> sapkit.to_scores(plan, runs)[["arm", "score", "mean_rank"]]
      arm  score  mean_rank
    0   b    5.0        1.5
    1   a    4.0        1.5
    """
    board = board_of(plan, runs)
    return scores_of(board) if board else pd.DataFrame(columns=COLUMNS)


def scores_of(board: Board) -> pd.DataFrame:
    """`to_scores`, for runs that are already on a board."""
    size, ranked, lost = len(board.arms), board.ranked, board.lost.sum(axis=1)
    columns: dict[str, Any] = {name: np.full(size, np.nan) for name in _FIGURES} | {
        "arm": board.arms,
        "ranked": np.isin(np.arange(size), ranked),
        "score": board.reported(board.scores),
        "method": [None] * size,
        "complete": board.complete,
        "tasks": len(board.tasks),
        "tasks_lacking": (~board.has).sum(axis=1),
        "tasks_counted": int(board.counted.sum()),
        "runs": board.runs.attempted.sum(axis=(1, 2)),
        "lost": lost.sum(axis=1),
        **dict(zip(LOSSES, lost.T, strict=True)),
        "pass_at": [()] * size,
        "pass_all": [()] * size,
    }
    for arm in ranked:
        for name, figure in _figures(board, arm).items():
            columns[name][arm] = figure
    if len(ranked) and not board.spec.binary:
        columns["mean_rank"][ranked] = _mean_ranks(board)
        columns["median"][ranked] = board.reported(arrays.median(board.task_means[ranked][:, board.counted]))
    columns["cost"], columns["cost_blank"] = _costs(board)
    columns["frontier"] = _frontier(board.merit, columns["cost"])
    order = np.concatenate([ranked, np.flatnonzero(~columns["ranked"])])
    return pd.DataFrame({name: columns[name] for name in COLUMNS}).take(order).reset_index(drop=True)


def _figures(board: Board, arm: int) -> dict[str, Any]:
    """One ranked arm's interval, and the summaries that read its single runs."""
    runs, means = board.by_level(board.analysed[[arm]])[0, board.counted], board.task_means[arm, board.counted]
    repeats = runs.reshape(-1, runs.shape[2])  # each level of a task has its own
    figures = (
        pass_rates(repeats) if board.spec.binary else {"iqm": board.reported(np.array(interquartile_mean(repeats)))}
    )
    if len(means) > FEW_UNITS:
        if board.benchmarks is None:
            key, repeated = (board.arms[arm], board.spec.endpoint, "all"), arrays.count(repeats).sum() > len(means)
            *limits, method = mean_interval(board.plan, key, means, has_repeats=repeated)
        else:
            limits, method = _over_benchmarks(board, arm), "t, by benchmark"
        low, high = board.reported(np.array(limits))
        figures |= {"ci_low": low, "ci_high": high, "method": None if np.isnan(low) else method}
    return figures


def _over_benchmarks(board: Board, arm: int) -> list[float]:
    """The limits that a finding would give for the arm's difference from one that always scores zero."""
    runs = ArmRuns(board.runs.values[[arm]][:, board.counted], board.runs.attempted[[arm]][:, board.counted])
    zero = runs._replace(values=0 * runs.values + board.spec.ratio)
    _, low, high = method_of(board.spec).fit(board.units(runs, zero), NO_DRAWS).interval()
    return [max(low[0], 0) if board.spec.binary else low[0], high[0]]


def _mean_ranks(board: Board) -> Floats:
    """On each task the best arm has rank 1, and arms that are equal on paper share the mean of their ranks."""
    by_task = -board.spec.sign * board.task_means[board.ranked][:, board.counted].T
    return pd.DataFrame(arrays.snap(by_task, arrays.resolution(by_task))).rank(axis=1).to_numpy().mean(axis=0)


def _costs(board: Board) -> tuple[Floats, np.ndarray]:
    """Failed and excluded runs were paid for too, so the cost's `given` and the plan's `inclusion` do not apply."""
    cells, leaderboard = board.cells, board.plan.leaderboard
    if not (leaderboard and leaderboard.cost):
        return np.full(len(board.arms), np.nan), np.zeros(len(board.arms), dtype=int)
    rows = (cells.rows_of[arm] for arm in board.arms)
    costs = [cells.raw[leaderboard.cost][attempted[cells.pockets["all"][attempted]]] for attempted in rows]
    return np.array([arrays.mean(each) for each in costs]), np.array([np.isnan(each).sum() for each in costs])


def _frontier(merit: Floats, cost: Floats) -> Bools:
    cost = arrays.snap(cost[None], arrays.resolution(cost[None]))[0]
    as_good = (merit[:, None] >= merit) & (cost[:, None] <= cost)
    return as_good.diagonal() & ~(as_good & ~as_good.T).any(axis=0)


def to_part_scores(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Score each ranked arm at each level of a second factor, or on each benchmark. Its score is the mean of these.

    Parameters
    ----------
    plan : A plan with a `leaderboard`, and with `columns.factor` or `columns.benchmark`.
    runs : One row for each run.

    Returns
    -------
    One row for each `arm` and `part`, with its `score` there.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("language-models"))
    >>> sapkit.to_part_scores(study.plan, study.runs)["part"].unique().tolist()
    ['plain', 'examples']
    """
    board = board_of(plan, runs)
    if not (board and len(board.ranked) and (board.levels or board.benchmarks is not None)):
        return pd.DataFrame(columns=PART_COLUMNS)
    if board.benchmarks is None:
        parts = list(board.levels)
        scores = arrays.mean(board.by_level(board.analysed))[:, board.counted].mean(axis=1)
    else:
        parts = list(board.benchmarks.categories)
        scores = groups.means(np.where(board.counted, board.task_means, np.nan), board.benchmarks.codes)
    arms = board.arms[board.ranked]
    columns = arms.repeat(len(parts)), parts * len(arms), board.reported(scores[board.ranked]).ravel()
    return pd.DataFrame(dict(zip(PART_COLUMNS, columns, strict=True)))


def to_profiles(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Give each ranked arm's performance profile, for a continuous endpoint (Agarwal et al. 2021).

    Parameters
    ----------
    plan : A plan with a `leaderboard`.
    runs : One row for each run.

    Returns
    -------
    One row for each `arm` and `threshold`, with the `share` of its runs that are better than that. Tasks weigh equally.
    The thresholds are the percentiles of all the arms' runs.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"points": {}}, "leaderboard": {"endpoint": "points"}}
    >>> runs = pd.DataFrame({"arm": [*"aabb"], "task": [1, 2, 1, 2], "points": [3, 5, 2, 8]})
    >>> sapkit.to_profiles(plan, runs).query("arm == 'a'")["share"].tolist()
    [1.0, 0.5, 0.0, 0.0]
    """
    board = board_of(plan, runs)
    if not board or board.spec.binary or not len(board.ranked):
        return pd.DataFrame(columns=PROFILE_COLUMNS)
    values, sign = board.by_level(board.runs.values)[board.ranked][:, board.counted], board.spec.sign
    thresholds = np.unique(sign * np.nanquantile(sign * values, np.linspace(0, 1, _THRESHOLDS), method="nearest"))
    counts = arrays.count(values)
    shares = [((sign * values > sign * threshold).sum(axis=3) / counts).mean(axis=(1, 2)) for threshold in thresholds]
    columns = board.arms[board.ranked].repeat(len(thresholds)), np.tile(thresholds, len(values)), np.ravel(shares, "F")
    return pd.DataFrame(dict(zip(PROFILE_COLUMNS, columns, strict=True)))
