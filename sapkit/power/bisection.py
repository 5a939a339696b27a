"""Solving for a number by bisection."""

from collections.abc import Callable


def least(enough: Callable[[float], bool], low: float, high: float, steps: int = 70) -> float:
    """The smallest value between `low` and `high` that is enough, or `high` if none is. More is never worse."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
