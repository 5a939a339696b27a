"""Second looks at the confirmatory findings, for what a reader would otherwise miss. None changes the verdict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sapkit.analysis.experiment import Analysis, analyse_samples
from sapkit.analysis.units import Units
from sapkit.data.cells import Cells
from sapkit.data.samples import sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.experiment import Unit
from sapkit.stats import arrays


@dataclass(frozen=True)
class CrossChecks:
    """Each is made when it is first asked for."""

    plan: Plan
    cells: Cells

    @cached_property
    def other_unit(self) -> Analysis | None:
        """None if the cells allow only one unit, or both give the same units."""
        plan, cells = self.plan, self.cells
        if not plan.confirmatory or cells.tasks is None or len(cells.tasks.categories) < 2:
            return None
        if cells.unit == "task" and (cells.seeds is None or cells.seeds.categories[0] == ""):
            return None
        tasks = (cells.tasks.codes[rows[cells.included[rows]]] for rows in cells.rows_of.values())
        if all(np.bincount(own).max(initial=0) <= 1 for own in tasks):
            return None
        unit: Unit = "pair" if cells.unit == "task" else "task"
        other = analyse_samples(plan, plan.confirmatory, sampler(cells, unit=unit), unit)
        return other if any(finding.units > 1 for finding in other.findings) else None

    @cached_property
    def all_cells(self) -> Analysis | None:
        """With each continuous endpoint taken over all cells, whatever its `given`. None if none has one."""
        plan, cells, values = self.plan, self.cells, {}
        for spec in plan.confirmatory:
            if not spec.binary and plan.endpoints[spec.endpoint].given:
                raw = cells.raw[spec.endpoint]
                values[spec.endpoint] = np.where(raw > 0, raw, np.nan) if spec.ratio else raw
        return analyse_samples(plan, plan.confirmatory, sampler(cells, values=values), cells.unit) if values else None

    def differing_tasks(self, spec: FindingSpec, most: int) -> tuple[list[str], int]:
        """The tasks on which the arms' rates differ, unless there are more than `most`; and the number of tasks."""
        if not (spec.binary and spec.paired and self.cells.tasks is not None):
            return [], 0
        sample = sampler(self.cells, unit="task")(spec)
        differences = Units(spec, sample).differences[0]
        differing = np.flatnonzero(np.abs(differences) > 0)
        named = [sample.tasks[index] for index in differing.tolist()] if len(differing) <= most else []
        return named, int(arrays.count(differences))

    @cached_property
    def _listed_and_seen(self) -> list[tuple[set[str], set[str]]]:
        cells, pockets = self.cells, {spec.pocket for spec in self.plan.confirmatory}
        return [
            (set(ids), set(cells.tasks[cells.included & cells.pockets[name]].unique()))
            for name in pockets
            if cells.tasks is not None and (ids := self.plan.pocket(name).task_ids)
        ]

    @property
    def unregistered_tasks(self) -> list[str]:
        return sorted({task for listed, seen in self._listed_and_seen for task in seen - listed})

    @property
    def absent_tasks(self) -> list[str]:
        """Registered by id, with no included cell."""
        return sorted({task for listed, seen in self._listed_and_seen for task in listed - seen})
