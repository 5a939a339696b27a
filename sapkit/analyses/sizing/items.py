"""How many items each stratum and each cell of the grid has, and what they are worth once clustered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sapkit.data.filters import matching
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.sizing import Sizing
from sapkit.stats.closed_form import wilson_half_width
from sapkit.stats.proportions import design_effect

MAX_CELLS = 2500


@dataclass(frozen=True)
class ItemSet:
    """Some of a benchmark's items."""

    items: int
    clusters: int
    design_effect: float

    @property
    def effective(self) -> float:
        """The number of independent items that would tell as much."""
        return self.items / self.design_effect

    def half_width(self, rate: float, alpha: float) -> float:
        return wilson_half_width(self.effective, rate, alpha)


def supported(half_width: float, sizing: Sizing) -> float | None:
    """The narrowest of the wanted half-widths that this one meets. None means description only."""
    return min((wanted for wanted in sizing.half_widths if half_width <= wanted), default=None)


def typed(items: int, clusters: int | None, icc: float) -> ItemSet:
    """A typed count, in clusters of equal size if it has any."""
    return ItemSet(items, clusters or items, design_effect([items / clusters], icc) if clusters else 1.0)


class Manifest:
    """The listed items: which of them count, and the cluster of each."""

    def __init__(self, plan: Plan, frame: pd.DataFrame) -> None:
        assert plan.sizing
        self.frame, self._plan, self._sizing = frame, plan, plan.sizing
        self.kept = matching(frame, self._sizing.where, "sizing.where")
        self.cluster = np.arange(len(frame))
        if self._sizing.cluster:
            names = frame[self._sizing.cluster]
            self.cluster = np.where(names == "", self.cluster, len(frame) + pd.factorize(names)[0])

    def stratum(self, name: str) -> np.ndarray:
        """The positions of a stratum's items."""
        wanted = matching(self.frame, self._sizing.strata[name].where, f"sizing.strata.{name}.where")
        return np.flatnonzero(self.kept & wanted)

    def count(self, positions: np.ndarray) -> ItemSet:
        sizes = np.unique(self.cluster[positions], return_counts=True)[1]
        return ItemSet(len(positions), len(sizes), design_effect(sizes, self._sizing.icc))

    def crossed(self, rows: str, columns: str) -> dict[str, dict[str, ItemSet]]:
        """The items in each combination of two columns that has any, in order of first appearance."""
        kept = np.flatnonzero(self.kept)
        labels = self.frame[[rows, columns]].iloc[kept].astype(str).replace("", "(blank)")
        height, width = labels.nunique()
        if height * width > MAX_CELLS:
            raise InputError(
                f"{self._plan.path}: sizing.grid: {rows!r} and {columns!r} cross into {height * width:,} cells, "
                f"and the limit is {MAX_CELLS:,}. Choose columns with fewer values."
            )
        cells: dict[str, dict[str, ItemSet]] = {}
        groups = labels.groupby([rows, columns]).indices
        for (row, column), positions in sorted(groups.items(), key=lambda group: group[1][0]):
            cells.setdefault(row, {})[column] = self.count(kept[positions])
        return cells
