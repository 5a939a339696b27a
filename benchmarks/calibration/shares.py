"""Printing the share of simulated studies in which something happened."""

import numpy as np

from sapkit.stats.arrays import Bools


def percent(happened: Bools) -> str:
    return f"{100 * np.mean(happened):.1f}"


def at_most(happened: Bools, level: float = 0.025) -> str:
    """An error rate, in bold if it is above its level by more than three Monte Carlo errors."""
    return _marked(happened, np.mean(happened) - level, level)


def at_least(happened: Bools, level: float = 0.95) -> str:
    """A coverage, in bold if it is below its level by more than three Monte Carlo errors."""
    return _marked(happened, level - np.mean(happened), level)


def _marked(happened: Bools, excess: float, level: float) -> str:
    error = np.sqrt(level * (1 - level) / len(happened))
    return f"**{percent(happened)}**" if excess > 3 * error else percent(happened)
