"""Reference labels for a judged endpoint: the tasks that are drawn for them, and the runs that are due one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sapkit.data.cells import Cells
from sapkit.data.endpoints import endpoint_values
from sapkit.errors import InputError
from sapkit.plan.drawing import drawn_order
from sapkit.stats.arrays import Bools, Floats


@dataclass(frozen=True)
class Labels:
    """One finding's labels, for the treatment and then the comparator, as arrays of (studies, tasks, seeds)."""

    values: list[Floats]
    """NaN where a run has none."""
    due: list[Bools]
    """The runs on drawn tasks that the judge scored. A lost run that is filled in is not among them."""
    drawn: Bools
    """(tasks,)."""
    absent: int = 0
    """Drawn tasks that the plan lists, and that neither arm has."""

    @classmethod
    def of(cls, values: list[Floats], judged: list[Floats], drawn: Bools, absent: int = 0) -> Self:
        return cls(values, [drawn[:, None] & ~np.isnan(scores) for scores in judged], drawn, absent)

    def of_studies(self, chosen: Bools) -> Self:
        def cut(parts: list[np.ndarray]) -> list[np.ndarray]:
            return [part if len(part) < len(chosen) else part[chosen] for part in parts]

        return replace(self, values=cut(self.values), due=cut(self.due))

    def without(self, runs: list[Bools]) -> Self:
        """With these runs of each arm to be filled in, whatever their labels."""
        return replace(self, due=[due & ~lost for due, lost in zip(self.due, runs, strict=True)])


def drawn_tasks(cells: Cells, endpoint: str) -> list[str]:
    """The first in drawn order: of the tasks that the plan lists, or else of those that a compared arm attempted."""
    plan, reference = cells.plan, cells.plan.references[endpoint]
    if cells.tasks is None:
        raise InputError(f"endpoints.{endpoint}.reference draws tasks, and there are none. Name `columns.task`.")
    attempted = cells.tasks[cells.attempted & cells.arms.isin(plan.compared_arms)].unique()
    return drawn_order(plan.pocket("all").task_ids or filter(None, attempted), reference.seed)[: reference.tasks]


def due_rows(cells: Cells, endpoint: str) -> Bools:
    """The rows that need a label: those on drawn tasks that a finding of this endpoint reads."""
    drawn, read = drawn_tasks(cells, endpoint), np.zeros(len(cells.frame), dtype=bool)
    for spec in (spec for spec in cells.plan.findings if spec.endpoint == endpoint):
        read |= cells.pockets[spec.pocket] & cells.arms.isin([spec.treatment, spec.comparator])
    assert cells.tasks is not None
    return read & cells.usable & cells.tasks.isin(drawn) & ~np.isnan(cells.values[endpoint])


def labelled_values(cells: Cells, endpoint: str) -> Floats:
    """Each row's value with its label in place of the judge's score, so that a budget applies to both alike."""
    column = cells.plan.references[endpoint].column
    labels = cells.frame[column].to_numpy(dtype=float) if column in cells.frame else np.full(len(cells.frame), np.nan)
    return endpoint_values(cells.plan, cells.raw | {endpoint: labels})[endpoint]
