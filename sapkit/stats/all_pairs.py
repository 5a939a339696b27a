"""Paired tests of every two rows of a complete table, from one matrix product in place of a pass for each pair."""

import numpy as np

from sapkit.stats import signs
from sapkit.stats.arrays import Floats, Ints, Test
from sapkit.stats.means import MeanDifference

_TRUSTED = 1e-6
"""A variance below this share of the squares that it is the difference of has lost too many digits."""


def paired_t(table: Floats, first: Ints, second: Ints) -> Test:
    """The t test of row `first` minus row `second`. p is NaN where rounding could matter, so test those one by one."""
    size, means = table.shape[1], table.mean(axis=1)
    centred = table - means[:, None]
    centred -= centred.mean(axis=0)  # what all rows share cancels in every difference
    products = centred @ centred.T
    squares = products[first, first] + products[second, second]
    spread = squares - 2 * products[first, second]
    floor = np.maximum(_TRUSTED * squares, size * (_TRUSTED * np.abs(table).max()) ** 2)
    deviation = np.sqrt(np.where(spread > floor, spread, np.nan) / (size - 1))
    freedom = np.full(len(first), size - 1.0)
    return MeanDifference(means[first] - means[second], deviation / np.sqrt(size), freedom, deviation).test()


def mcnemar(table: Floats, first: Ints, second: Ints) -> Test:
    """McNemar's exact test of row `first` against row `second`, in a table of zeros and ones."""
    alone = (table @ (1 - table).T).astype(np.int64)
    wins, losses = alone[first, second], alone[second, first]
    return Test(signs.two_sided(signs.coin_tail(np.minimum(wins, losses), wins + losses)), np.sign(wins - losses) * 1.0)
