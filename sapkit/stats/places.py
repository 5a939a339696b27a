"""Scores for runs of which some have no value: each run's place within its task, capped at the middle.

Beyond the middle all places are alike. So an arm that loses its worst runs scores as if it had kept them, and gains
nothing by the loss.
"""

import numpy as np

from sapkit.stats.arrays import Bools, Floats
from sapkit.stats.ranks import tie_bounds


def capped_places(costs: Floats, owed: Bools) -> Floats:
    """Rank the N owed runs along the last axis, from the lowest cost, with those that have no value last.

    Each place is capped at (N + 1) / 2, tied runs share the mean of their capped places, and all are divided by N.
    A run that is not owed has no score. Costs must already be snapped.
    """
    keys = np.where(owed, np.where(np.isnan(costs), np.inf, costs), np.nan)
    order = np.argsort(keys, axis=-1)
    ordered = np.take_along_axis(keys, order, axis=-1)
    size = np.maximum(owed.sum(axis=-1, keepdims=True), 1)
    middle = (size + 1) / 2
    first, last, middle = np.broadcast_arrays(*tie_bounds(ordered), middle, ordered)[:3]
    places = np.minimum((first + last) / 2, middle)
    across = np.nonzero((first < middle) & (last > middle))  # ties of which only some are capped
    first, last, middle = first[across], last[across], middle[across]
    uncapped = np.floor(middle) - first + 1
    places[across] = middle - uncapped * (middle - (first + np.floor(middle)) / 2) / (last - first + 1)
    scores = np.empty_like(keys)
    np.put_along_axis(scores, order, places / size, axis=-1)
    return np.where(owed, scores, np.nan)
