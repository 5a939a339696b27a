"""Whether some rows are the mean or the sum of others."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from sapkit.readers.numbers import rough_numbers, rough_values
from sapkit.readers.sheet import Sheet

_MOST_ROWS, _MOST_COLUMNS = 4, 12
_FEWEST_RUNS = 3
_SAMPLE = 1000
"""Enough runs to show how many decimals a column has."""
_AGREEING = 0.75
"""The share of the values that must match. A summary row may also hold a count or a median."""


class Arithmetic:
    """Some of a sheet's columns as numbers. Each is converted once, when it is first needed."""

    def __init__(self, sheet: Sheet, columns: Sequence[int]) -> None:
        self.table, self.columns = sheet.table, columns[:_MOST_COLUMNS]
        self._values = cache(lambda column: rough_values(sheet.table.column(column)))

    def coincidence(self, rows: np.ndarray, runs: np.ndarray, keys: Sequence[pd.Categorical]) -> float:
        """Roughly how often real runs would match the others' mean or sum as closely as `rows` do. 1 if they do not.

        Each row is compared with the `runs` that share those of its other `keys` that are not blank.
        """
        chances: list[float] = []
        for position in np.flatnonzero(rows)[:_MOST_ROWS]:
            group = runs.copy()
            for key in (key for key in keys if key[position]):
                group &= key.codes == key.codes[position]
            others = np.flatnonzero(group)
            waiting = list(self.columns) if len(others) >= _FEWEST_RUNS else []
            while waiting:
                chances += self._in_column(waiting.pop(), position, others)
                if sum(chance < 1 for chance in chances) + len(waiting) < _AGREEING * (len(chances) + len(waiting)):
                    return 1.0
        return float(np.prod(chances))

    def _in_column(self, column: int, position: int, others: np.ndarray) -> list[float]:
        sample = np.append(others[:: 1 + len(others) // _SAMPLE], position)
        sampled, rounding = rough_numbers(self.table.column(column).take(sample))
        if np.isnan(sampled[-1]):
            return []
        values = sampled[:-1] if len(others) < _SAMPLE else self._values(column)[others]
        values = values[~blank] if (blank := np.isnan(values)).any() else values
        return _chance(sampled[-1], rounding[-1], values, float(np.median(rounding[:-1])))


def _chance(value: float, rounding: float, others: np.ndarray, step: float) -> list[float]:
    """`rounding` may have moved the value, and `step` the others. Nothing if they are too few or alike to tell."""
    if len(others) < _FEWEST_RUNS or others.min() == others.max():
        return []
    width = max(min(rounding, 10 * step), 1e-9 * abs(value))
    whole = step == 0.5  # whole numbers are exact, and others were probably rounded after the summary was made
    total, root = others.sum(), np.sqrt(len(others))
    if abs(value - total / len(others)) <= width + (0 if whole else step / root) and width < others.std() / 4:
        return [width / others.std()]
    if abs(value - total) <= width + (0 if whole else step * root) and value > others.max():
        return [min(0.5, width / others.std()) * (others.max() / value) ** 2 if others.max() > 0 else 0.5]
    return [1.0]
