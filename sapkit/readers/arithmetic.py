"""Whether some rows are the mean or the sum of others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sapkit.readers.numbers import rough_numbers
from sapkit.readers.sheet import Sheet

_MOST_ROWS, _MOST_COLUMNS = 4, 12
_FEWEST_RUNS = 3
_AGREEING = 0.75
"""The share of the values that must match. A summary row may also hold a count or a median."""


def coincidence(
    sheet: Sheet, columns: Sequence[int], rows: np.ndarray, runs: np.ndarray, keys: Sequence[pd.Categorical]
) -> float:
    """Roughly how often real runs would match the others' mean or sum as closely as `rows` do. 1 if they do not.

    Each row is compared with the `runs` that share those of its other `keys` that are not blank.
    """
    chances: list[float] = []
    for position in np.flatnonzero(rows)[:_MOST_ROWS]:
        group = runs.copy()
        for key in (key for key in keys if key[position]):
            group &= key.codes == key.codes[position]
        positions = np.append(np.flatnonzero(group), position)
        waiting = list(columns[:_MOST_COLUMNS]) if len(positions) > _FEWEST_RUNS else []
        while waiting:
            chances += _chance(*rough_numbers(sheet.table.column(waiting.pop()).take(positions)))
            if sum(chance < 1 for chance in chances) + len(waiting) < _AGREEING * (len(chances) + len(waiting)):
                return 1.0
    return float(np.prod(chances))


def _chance(values: np.ndarray, rounding: np.ndarray) -> list[float]:
    """For the last value against the rest. Nothing if they cannot tell: they are few, all equal, or not numbers."""
    value, others = values[-1], values[:-1][~np.isnan(values[:-1])]
    if np.isnan(value) or len(others) < _FEWEST_RUNS or others.min() == others.max():
        return []
    step = float(np.median(rounding[:-1]))
    width = max(min(rounding[-1], 10 * step), 1e-9 * abs(value))
    spread = float(others.std())
    whole = step == 0.5  # whole numbers are exact, and others were probably rounded after the summary was made
    if abs(value - others.mean()) <= width + (0 if whole else step / np.sqrt(len(others))) and width < spread / 4:
        return [width / spread]
    if abs(value - others.sum()) <= width + (0 if whole else step * np.sqrt(len(others))) and value > others.max():
        return [min(0.5, width / spread) * (others.max() / value) ** 2 if others.max() > 0 else 0.5]
    return [1.0]
