"""One proportion: its interval, its exact test, and what clustering costs it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri


def wilson(successes: ArrayLike, trials: ArrayLike, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval at level 1 - alpha, element by element (Wilson 1927).

    Trials are independent. Counts may be fractional, as effective counts are. With no trials it is 0 to 1.
    """
    hits, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    z = -ndtri(alpha / 2)
    centre = hits + z**2 / 2
    spread = z * np.sqrt(hits * (n - hits) / np.where(n > 0, n, 1) + z**2 / 4)
    low, high = (centre - spread) / (n + z**2), (centre + spread) / (n + z**2)
    return np.where(hits > 0, low, 0.0)[()], np.where(hits < n, high, 1.0)[()]
