"""Scores for runs of which some have no value: each run's place within its task, capped at the middle.

Beyond the middle all places are alike. So an arm that loses its worst runs scores as if it had kept them, and gains
nothing by the loss.
"""

import numpy as np

from sapkit.stats.arrays import Bools, Floats, Ints, count, only, tally
from sapkit.stats.ranks import sort_with_order, tie_bounds

_LAST = np.finfo(float).max


def capped_places(costs: Floats, owed: Bools) -> Floats:
    """Rank the N owed runs along the last axis, from the lowest cost, with those that have no value last.

    Each place is capped at (N + 1) / 2, tied runs share the mean of their capped places, and all are divided by N.
    A run that is not owed has no score. Costs must already be snapped.
    """
    width, all_owed = costs.shape[-1], owed.all()
    keys = (costs if all_owed else only(costs, owed)).reshape(-1, width)
    size, valued = np.maximum(tally(owed), 1).reshape(-1, 1), count(keys)[:, None]
    ordered, order = sort_with_order(np.fmin(keys, _LAST))
    position = np.arange(1, width + 1)
    lost = position > valued
    np.copyto(ordered, np.nan, where=lost)
    first, last = tie_bounds(ordered)
    places = np.minimum(1.0 * position, (size + 1) / 2)
    if first is not last:
        tied = np.flatnonzero(first != last)
        places.ravel()[tied] = _mean_place(first.ravel()[tied], last.ravel()[tied], size.ravel()[tied // width])
    np.copyto(places, _mean_place(valued + 1, size, size), where=lost)
    places /= size
    order += np.arange(0, keys.size, width)[:, None]
    scores = np.empty(costs.shape)
    scores.ravel()[order.ravel()] = places.ravel()
    return scores if all_owed else only(scores, owed)


def _mean_place(first: Ints, last: Ints, size: Ints) -> Floats:
    """Of the places from `first` to `last`, each capped at the middle of `size`."""
    middle, uncapped = (size + 1) / 2, np.minimum(last, (size + 1) // 2)
    total = (uncapped - first + 1).clip(0) * ((first + uncapped) / 2 - middle)
    return middle + total / np.maximum(last - first + 1, 1)
