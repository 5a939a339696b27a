"""A check on the paired t test when one arm has a much longer tail than the other.

Under equal means, arms of one shape give symmetric differences, and the t test holds its level. If only one has a long
tail, a sample usually misses the far values that make up its mean, and the test finds a difference that is not there.
"""

import numpy as np

from sapkit.stats.arrays import Floats, Test, ratio
from sapkit.stats.means import MeanDifference

REACH = 3
"""How many times as far from the mean as the worst task the unseen one is put."""


def chance_gap(tasks: int) -> float:
    """The most that the L-skewness of two like arms is taken to differ. An exponential distribution's is 1/3."""
    return 0.25 * max(1, 50 / tasks)


def l_skewness(values: Floats) -> Floats:
    """Hosking's (1990) measure for each row, between -1 and 1. No single value rules it, as one does a third moment."""
    size = values.shape[-1]
    ordered, below = np.sort(values - values[..., :1], axis=-1), np.arange(size)
    first = below / (size - 1)
    second = first * (below - 1) / (size - 2)
    return np.nan_to_num(ratio(ordered @ (6 * second - 6 * first + 1), ordered @ (2 * first - 1)))


def with_unseen_task(gains: Floats) -> Test:
    """The t test of each row of differences, with one more task that goes against it."""
    mean = gains.mean(axis=-1, keepdims=True)
    unseen = mean - REACH * (mean - gains.min(axis=-1, keepdims=True))
    return MeanDifference.paired(np.concatenate([gains, unseen], axis=-1)).test()
