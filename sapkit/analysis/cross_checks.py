"""Second looks at the confirmatory findings, for what a reader would otherwise miss. None changes the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sapkit.analysis.experiment import Analysis, analyse_samples
from sapkit.analysis.units import Units
from sapkit.data.cells import Cells
from sapkit.data.samples import sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.experiment import Unit
from sapkit.stats import arrays


@dataclass(frozen=True)
class CrossChecks:
    other_unit: Analysis | None
    """None if the cells allow only one unit, or both give the same units."""
    all_cells: Analysis | None
    """With each continuous endpoint taken over all cells, whatever its `given`. None if none has one."""
    differing_tasks: dict[FindingSpec, tuple[tuple[str, ...], int]]
    """For a paired binary finding: the tasks on which the arms' rates differ, and how many tasks it has."""
    unregistered_tasks: tuple[str, ...]
    absent_tasks: tuple[str, ...]
    """Registered by id, with no included cell."""


def cross_check(plan: Plan, cells: Cells, analysis: Analysis) -> CrossChecks:
    specs = plan.confirmatory
    endpoints = {spec.endpoint: spec for spec in specs if not spec.binary and plan.endpoints[spec.endpoint].given}
    raw = {
        n: np.where(cells.raw[n] > 0, cells.raw[n], np.nan) if s.ratio else cells.raw[n] for n, s in endpoints.items()
    }
    listed = list(_listed_and_seen(plan, cells))
    return CrossChecks(
        other_unit=_other_unit(plan, cells),
        all_cells=analyse_samples(plan, specs, sampler(cells, values=raw), cells.unit) if raw else None,
        differing_tasks={s: _differing(cells, s) for s in specs if s.binary and s.paired and cells.tasks is not None},
        unregistered_tasks=tuple(sorted({task for ids, seen in listed for task in seen - ids})),
        absent_tasks=tuple(sorted({task for ids, seen in listed for task in ids - seen})),
    )


def _other_unit(plan: Plan, cells: Cells) -> Analysis | None:
    if not plan.confirmatory or cells.tasks is None or len(cells.tasks.categories) < 2:
        return None
    if (
        not pd.Series(cells.arms.codes[cells.included])
        .groupby(cells.tasks.codes[cells.included])
        .value_counts()
        .gt(1)
        .any()
    ):
        return None
    if cells.unit == "task" and (cells.seeds is None or "" in cells.seeds.categories):
        return None
    unit: Unit = "pair" if cells.unit == "task" else "task"
    other = analyse_samples(plan, plan.confirmatory, sampler(cells, unit=unit), unit)
    return other if any(finding.units > 1 for finding in other.findings) else None


def _differing(cells: Cells, spec: FindingSpec) -> tuple[tuple[str, ...], int]:
    sample = sampler(cells, unit="task")(spec)
    differences = Units(spec, sample).differences[0]
    differing = np.flatnonzero(np.abs(differences) > 0).tolist()
    return tuple(sample.tasks[index] for index in differing), int(arrays.count(differences))


def _listed_and_seen(plan: Plan, cells: Cells) -> Iterator[tuple[set[str], set[str]]]:
    for name in {spec.pocket for spec in plan.confirmatory}:
        if cells.tasks is not None and (ids := plan.pocket(name).task_ids):
            yield set(ids), set(cells.tasks[cells.included & cells.pockets[name]].unique())
