"""Power of the exact tests on counts, by summing over every outcome."""

from functools import cache

import numpy as np
import scipy  # which loads its slow `stats` only on first use
from numpy.typing import ArrayLike

from sapkit.stats.corrections import significant

MOST_ITEMS = 5000
"""The largest form that `form_size` considers."""


def _fewest_successes(trials: ArrayLike, chance: float, alpha: float) -> np.ndarray:
    """The fewest successes whose one-sided p is at most alpha; more than the trials if none is."""
    binom = scipy.stats.binom
    nearly = binom.isf(alpha, trials, chance)
    return nearly + 1 - significant(binom.sf(nearly - 1, trials, chance), alpha)


def exact_mcnemar_power(pairs: int, delta: float, disagreement: float, alpha: float) -> float:
    """The chance that McNemar's exact test is significant in the true direction."""
    binom = scipy.stats.binom
    low, high = binom.interval(1 - 1e-12, pairs, disagreement)
    discordant = np.arange(low, high + 1)
    wins = binom.sf(_fewest_successes(discordant, 0.5, alpha / 2) - 1, discordant, (1 + abs(delta) / disagreement) / 2)
    return float(binom.pmf(discordant, pairs, disagreement) @ wins)


@cache
def form_size(accuracy: float, chance: float, power: float, alpha: float) -> int | None:
    """The items at and beyond which two independent forms both beat chance with this power; None past `MOST_ITEMS`.

    The power of an exact test rises in saw teeth, so a somewhat smaller form may also do.
    """
    items = np.arange(1, MOST_ITEMS + 1)
    both = scipy.stats.binom.sf(_fewest_successes(items, chance, alpha) - 1, items, accuracy) ** 2
    size = int(items[both < power].max(initial=0)) + 1
    return size if size <= MOST_ITEMS else None
