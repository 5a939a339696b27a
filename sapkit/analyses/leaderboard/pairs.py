"""Who beats whom: the paired test of every two ranked arms. Pairs take the place of studies in the engine."""

import numpy as np
import pandas as pd

from sapkit import progress
from sapkit.analyses.leaderboard.board import NO_DRAWS, Board, board_of
from sapkit.caching import once_in_a_build
from sapkit.data.runs import Runs
from sapkit.data.samples import ArmRuns
from sapkit.decision import lost_values
from sapkit.decision.reading import Reading
from sapkit.methods import method_of
from sapkit.plan import PlanLike
from sapkit.stats import all_pairs, arrays, tails
from sapkit.stats.arrays import Bools, Floats, Ints, Test, agreed
from sapkit.stats.corrections import adjust, significant

COLUMNS = ["ahead", "behind", "difference", "p_alone", "p", "p_adjusted", "beats", "held_back", "long_tail"]

_BATCH_VALUES = 200_000


@once_in_a_build
def compare_pairs(plan: PlanLike, runs: Runs) -> pd.DataFrame:
    """Test every two ranked arms on the tasks that count, and correct for all the pairs by Holm's method.

    Parameters
    ----------
    plan : A plan with a `leaderboard`.
    runs : One row for each run.

    Returns
    -------
    One row for each pair, in the order of the ranking:

    - `ahead`, `behind`: the arm with the better score, and the other.
    - `difference`: the first score minus the second; for a ratio, over it.
    - `p_alone`: of the rate test or the paired t test. It is missing where the test is undefined.
    - `p`, `p_adjusted`: after the checks for uneven counts, lost values and a long tail, and then after the correction.
    - `beats`: whether `p_adjusted` is at most the plan's alpha.
    - `held_back`: whether the pair would have been separated without those checks.
    - `long_tail`: whether it is the check for a long tail that set `p`.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"endpoints": {"solved": {"kind": "binary"}}, "leaderboard": {"endpoint": "solved"}}
    >>> runs = pd.DataFrame({"arm": [*"abc"] * 8, "task": sorted(3 * [*range(8)]), "solved": [1, 0, 1] * 8})
    >>> sapkit.compare_pairs(plan, runs)[["ahead", "behind", "p_adjusted", "beats"]]
      ahead behind  p_adjusted  beats
    0     a      c    1.000000  False
    1     a      b    0.023438   True
    2     c      b    0.023438   True
    """
    board = board_of(plan, runs)
    return pairs_of(board) if board else pd.DataFrame(columns=COLUMNS)


def pairs_of(board: Board) -> pd.DataFrame:
    """`compare_pairs`, for runs that are already on a board."""
    spec, (first, second) = board.spec, np.triu_indices(len(board.ranked), 1)
    ahead, behind = board.ranked[first], board.ranked[second]
    alone, p = np.full((2, len(first)), np.nan)
    if len(first) and board.counted.sum() >= method_of(spec).fewest_units:
        if board.benchmarks is None:
            plain = _needs_no_check(board, ahead, behind)
            p[plain] = alone[plain] = _all_at_once(board, first[plain], second[plain]).p
        rest = np.flatnonzero(np.isnan(p))
        alone[rest], p[rest] = through_the_engine(board, ahead[rest], behind[rest])
    unseen = _with_unseen_task(board, first, second)
    long_tail = unseen > p
    p[long_tail] = unseen[long_tail]
    adjusted = adjust(p, spec.correction)
    beats = significant(adjusted, spec.alpha)
    held_back = significant(adjust(alone, spec.correction), spec.alpha) & ~beats
    names = pd.array(board.arms, "str")
    difference = board.reported(board.scores[ahead] - board.scores[behind])
    columns = names[ahead], names[behind], difference, alone, p, adjusted, beats, held_back, long_tail
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def _with_unseen_task(board: Board, first: Ints, second: Ints) -> Floats:
    """For the pairs in which a tail that the sample missed would favour the arm behind, a p that allows for it."""
    p, table = np.full(len(first), np.nan), board.spec.sign * board.task_means[board.ranked][:, board.counted]
    if board.spec.binary or not board.plan.rules.guards or table.shape[1] < method_of(board.spec).fewest_units:
        return p
    shape = tails.l_skewness(table)
    if board.benchmarks is not None:
        codes = board.benchmarks.codes[board.counted]
        table = table / np.bincount(codes)[codes]
    unlike = np.flatnonzero(shape[second] - shape[first] > tails.chance_gap(table.shape[1]))
    for batch in np.array_split(unlike, 1 + len(unlike) * table.shape[1] // _BATCH_VALUES):
        test = tails.with_unseen_task(table[first[batch]] - table[second[batch]])
        p[batch] = np.where(test.direction > 0, test.p, 1)
    return p


def _needs_no_check(board: Board, ahead: Ints, behind: Ints) -> Bools:
    """The pairs whose p is the textbook test's on one value for each task and arm."""
    counts = arrays.count(board.by_level(board.runs.values)[:, board.counted])
    if board.spec.binary:
        single = (counts.sum(axis=2) != 1).sum(axis=1) == 0
        return single[ahead] & single[behind]
    pattern = pd.factorize(np.array([row.tobytes() for row in counts], dtype=object))[0]
    return (pattern[ahead] == pattern[behind]) & ~board.has_lost[ahead]


def _all_at_once(board: Board, first: Ints, second: Ints) -> Test:
    table = board.task_means[board.ranked][:, board.counted]
    return (all_pairs.mcnemar if board.spec.binary else all_pairs.paired_t)(table, first, second)


def through_the_engine(board: Board, ahead: Ints, behind: Ints) -> tuple[Floats, Floats]:
    """Each pair's own p, and its p under the checks that a finding would get.

    The checks for lost values read every task, so an arm gains nothing by losing the tasks that it does worst on.
    """
    spec, counted = board.spec, ArmRuns(board.runs.values[:, board.counted], board.runs.attempted[:, board.counted])
    has_lost = board.has_lost & (board.plan.rules.guards and not spec.binary)
    alone, p = np.full((2, len(ahead)), np.nan)
    step = max(1, _BATCH_VALUES // board.runs.values[0].size)
    with progress.job("Comparing", "pairs", len(ahead)):
        for start in range(0, len(ahead), step):
            batch = np.arange(start, min(start + step, len(ahead)))
            reading = Reading(
                board.plan, board.units(*_sides(counted, ahead[batch], behind[batch])), NO_DRAWS, full=True
            )
            alone[batch], p[batch] = reading.alone.p, reading.test.p
            if len(checked := batch[has_lost[ahead[batch]]]):
                units = board.units(*_sides(board.runs, ahead[checked], behind[checked]), every_task=True)
                for check in lost_values.checks(units, NO_DRAWS):
                    in_favour = Test(p[checked], np.ones(len(checked)))
                    p[checked] = agreed(in_favour, check).p
            progress.advance(len(batch))
    return alone, p


def _sides(runs: ArmRuns, *sides: Ints) -> list[ArmRuns]:
    return [ArmRuns._make(part if part is None else part[arms] for part in runs) for arms in sides]
