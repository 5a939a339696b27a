"""From who beats whom to ranks: each arm's interval and tier, and the groups that no test separates."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sapkit.analyses.leaderboard.board import Board
from sapkit.analyses.leaderboard.pairs import pairs_of
from sapkit.analyses.leaderboard.scores import scores_of
from sapkit.data.cells import Cells
from sapkit.stats.arrays import Bools

RANKS = ["place", "rank_best", "rank_worst", "tier"]


def to_ranks(scores: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Give each arm the ranks that the tests leave open. All the intervals hold together (Mogstad et al. 2024).

    Parameters
    ----------
    scores : From `to_scores`.
    pairs : From `compare_pairs`.

    Returns
    -------
    A copy of the scores with four more columns, which are missing for an arm that is not ranked:

    - `place`: its place by score. Equal scores share the better place.
    - `rank_best`, `rank_worst`: 1 plus the arms that beat it, and the number of arms less those that it beats.
    - `tier`: 1 if no arm beats it, and otherwise 1 plus the largest tier among those that do.

    Examples
    --------
    >>> import sapkit
    >>> scores = pd.DataFrame({"arm": [*"abc"], "ranked": True, "score": [0.9, 0.7, 0.5]})
    >>> pairs = pd.DataFrame({"ahead": [*"aab"], "behind": [*"bcc"], "beats": [False, True, False]})
    >>> sapkit.to_ranks(scores, pairs)[["arm", "rank_best", "rank_worst", "tier"]]
      arm  rank_best  rank_worst  tier
    0   a          1           2     1
    1   b          1           3     1
    2   c          2           3     2
    """
    ranked = scores["ranked"].to_numpy(bool)
    beats = _who_beats_whom(scores["arm"][ranked], pairs)
    size, score = len(beats), scores["score"].to_numpy(float)[ranked]
    tier = np.ones(size, dtype=int)
    for arm in range(size):  # only an arm with a better score can beat it, and those come first
        tier[arm] += tier[beats[:, arm]].max(initial=0)
    tied = np.isclose(score, np.append(np.nan, score[:-1]), rtol=1e-11, atol=0)
    ranks = np.zeros((len(RANKS), len(scores)), dtype=np.int64)
    place = np.maximum.accumulate(np.arange(1, size + 1) * ~tied)
    ranks[:, ranked] = place, 1 + beats.sum(axis=0), size - beats.sum(axis=1), tier
    columns = {name: pd.arrays.IntegerArray(values, ~ranked) for name, values in zip(RANKS, ranks, strict=True)}
    return scores.assign(**columns)


def _who_beats_whom(arms: pd.Series, pairs: pd.DataFrame) -> Bools:
    """Whether the row's arm beats the column's."""
    index, beats = pd.Index(arms), np.zeros((len(arms), len(arms)), dtype=bool)
    rows, columns = index.get_indexer(pairs["ahead"]), index.get_indexer(pairs["behind"])
    chosen = pairs["beats"].to_numpy(bool) & (rows >= 0) & (columns >= 0)
    beats[rows[chosen], columns[chosen]] = True
    return beats


def to_rank_groups(scores: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Find the bars of the diagram of mean ranks: the longest stretches of neighbours among which none beats another.

    Parameters
    ----------
    scores : From `to_scores`, or some of its rows.
    pairs : From `compare_pairs`.

    Returns
    -------
    One row for each `arm` with a `mean_rank`, in that order. Where a bar starts at an arm, `bar_end` is the mean rank
    at which it ends.

    Examples
    --------
    >>> import sapkit
    >>> scores = pd.DataFrame({"arm": [*"abc"], "mean_rank": [1.4, 2.0, 2.6]})
    >>> pairs = pd.DataFrame({"ahead": [*"aab"], "behind": [*"bcc"], "beats": [False, True, False]})
    >>> sapkit.to_rank_groups(scores, pairs)["bar_end"].tolist()
    [2.0, 2.6, nan]
    """
    arms = scores[["arm", "mean_rank"]].dropna().sort_values("mean_rank", kind="stable", ignore_index=True)
    beats = _who_beats_whom(arms["arm"], pairs)
    apart, ends, reached = beats | beats.T, np.full(len(arms), np.nan), 0
    for first in range(len(arms)):
        last = start = max(first, reached)
        while last + 1 < len(arms) and not apart[first : last + 1, last + 1].any():
            last += 1
        if last > start:
            ends[first], reached = arms["mean_rank"].iloc[last], last
    return arms.assign(bar_end=ends)


@dataclass(frozen=True, eq=False)
class Standings:
    """The frames from `to_ranks` and `compare_pairs`."""

    ranks: pd.DataFrame
    pairs: pd.DataFrame

    @classmethod
    def of(cls, cells: Cells) -> Self:
        board = Board.of(cells)
        pairs = pairs_of(board)
        return cls(to_ranks(scores_of(board), pairs), pairs)

    def to_dict(self) -> dict[str, Any]:
        """Each arm lists those that it `beats`."""
        arms = self.ranks["arm"].to_numpy(object)
        beaten = [arms[row].tolist() for row in _who_beats_whom(self.ranks["arm"], self.pairs)]
        leading = ["arm", "score", *RANKS]
        rows = self.ranks[[*leading, *self.ranks.columns.drop(leading)]].to_dict("records")
        return {"leaderboard": [row | {"beats": names} for row, names in zip(rows, beaten, strict=True)]}
