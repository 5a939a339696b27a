"""The confirmatory findings under other reasonable choices. Nothing here changes the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sapkit.analysis.cross_checks import CrossChecks
from sapkit.analysis.evidence import lost_as_bad
from sapkit.analysis.experiment import Analysis, analyse_samples
from sapkit.analysis.fragility import Flips, LeftOut, fewest_flips, leave_one_out
from sapkit.analysis.selection import Selection, assess_selection
from sapkit.data.cells import Cells
from sapkit.data.samples import Sample, sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.readers.table import CACHE_READS
from sapkit.stats.arrays import Floats


@dataclass(frozen=True)
class Sensitivity:
    variations: dict[str, Analysis]
    """By what was changed."""
    selections: tuple[Selection, ...]
    left_out: LeftOut | None
    flips: Flips | None


def assess_sensitivity(plan: Plan, cells: Cells, analysis: Analysis, checks: CrossChecks) -> Sensitivity | None:
    """None unless the rules reached the findings."""
    if analysis.ground is None:
        return None
    conditional = [s for s in plan.confirmatory if s.paired and not s.binary and plan.endpoints[s.endpoint].given]
    return Sensitivity(
        variations=dict(_variations(plan, cells, checks)),
        selections=tuple(assess_selection(plan, cells, spec) for spec in conditional),
        left_out=leave_one_out(plan, cells, analysis),
        flips=fewest_flips(plan, cells, analysis),
    )


def _variations(plan: Plan, cells: Cells, checks: CrossChecks) -> Iterator[tuple[str, Analysis]]:
    specs, sample_of = plan.confirmatory, sampler(cells)
    if checks.other_unit:
        yield f"The {checks.other_unit.unit} as the unit", checks.other_unit

    def lost_cells_fail(spec: FindingSpec) -> Sample:
        return lost_as_bad(spec, sample_of(spec)) if spec.binary else sample_of(spec)

    if any((arm.attempted & np.isnan(arm.values)).any() for s in specs if s.binary for arm in sample_of(s).arms):
        yield "Lost cells count as bad outcomes", analyse_samples(plan, specs, lost_cells_fail, cells.unit)
    if checks.all_cells:
        yield "All cells, whatever their outcome", checks.all_cells
    if values := dict(_with_cache_reads(plan, cells)):
        yield "Cache reads included", analyse_samples(plan, specs, sampler(cells, values=values), cells.unit)


def _with_cache_reads(plan: Plan, cells: Cells) -> Iterator[tuple[str, Floats]]:
    """A budget was set without cache reads, so the successes stay as they are."""
    for name in dict.fromkeys(spec.endpoint for spec in plan.confirmatory):
        endpoint = plan.endpoints[name]
        left_out = [column for column in endpoint.subtract if "cache" in column.casefold()]
        if not left_out and CACHE_READS in cells.frame and CACHE_READS not in endpoint.added(name):
            left_out = [CACHE_READS]
        reads = cells.frame[left_out].sum(axis=1, skipna=False).to_numpy(dtype=float)
        if endpoint.counts_tokens(name) and (reads > 0).any():
            yield name, cells.values[name] + reads
