"""Scores for runs of which some have no value: each run's place within its task, capped at the middle.

Beyond the middle all places are alike. So an arm that loses its worst runs scores as if it had kept them, and gains
nothing by the loss.
"""

import numpy as np

from sapkit.stats.arrays import Bools, Floats, Ints, count
from sapkit.stats.ranks import tie_bounds


def capped_places(costs: Floats, owed: Bools) -> Floats:
    """Rank the N owed runs along the last axis, from the lowest cost, with those that have no value last.

    Each place is capped at (N + 1) / 2, tied runs share the mean of their capped places, and all are divided by N.
    A run that is not owed has no score. Costs must already be snapped.
    """
    keys = np.where(owed, costs, np.nan)
    size, valued = np.maximum(owed.sum(axis=-1, keepdims=True), 1), count(keys)[..., None]
    middle = (size + 1) / 2

    def mean_place(first: Ints, last: Ints) -> Floats:
        """Of the places from `first` to `last`, each capped."""
        uncapped = np.minimum(last, (size + 1) // 2)
        total = (uncapped - first + 1).clip(0) * ((first + uncapped) / 2 - middle)
        return middle + total / np.maximum(last - first + 1, 1)

    first, last = tie_bounds(np.sort(keys, axis=-1))
    places = np.minimum(first, middle) if first is last else mean_place(first, last)
    scores = np.empty_like(keys)
    np.put_along_axis(scores, np.argsort(np.fmin(keys, np.inf), axis=-1), places / size, axis=-1)
    return np.where(np.isnan(keys), np.where(owed, mean_place(valued + 1, size) / size, np.nan), scores)
