"""Whether a benchmark has enough items: for its questions, for a rate in each stratum, and for its next version."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from sapkit.analyses.sizing.audit import AuditedFigure, audit
from sapkit.analyses.sizing.items import ItemSet, Manifest, supported, typed
from sapkit.analyses.sizing.observed import NextCount, ObservedRate, size_next_version
from sapkit.analyses.sizing.questions import SizedDelta, size_question
from sapkit.data.manifest import read_manifest
from sapkit.plan import Plan
from sapkit.stats.closed_form import wald_size, wilson_size

WORST_RATE = 0.5
"""The rate at which an interval is widest."""


@dataclass(frozen=True)
class Precision:
    """A stratum's Wilson half-width at one rate."""

    stratum: str
    at: float
    items: int
    half_width: float
    supports: float | None


@dataclass(frozen=True)
class WantedWidth:
    """The independent items that a half-width takes at one rate."""

    half_width: float
    at: float
    wilson: int
    wald: int


@dataclass(frozen=True)
class GridCell:
    """One combination of the two factors, at the worst rate."""

    row: str
    column: str
    items: int
    half_width: float
    supports: float | None


@dataclass(frozen=True)
class BenchmarkSizing:
    strata: dict[str, ItemSet]
    deltas: tuple[SizedDelta, ...]
    precision: tuple[Precision, ...]
    wanted_widths: tuple[WantedWidth, ...]
    grid: tuple[GridCell, ...]
    audit: tuple[AuditedFigure, ...]
    observed: tuple[ObservedRate, ...]
    next_version: tuple[NextCount, ...]
    listed: int | None
    """The manifest's rows."""
    kept: int | None
    """Those that pass the block's `where`."""
    notes: tuple[str, ...]
    """What the manifest's reader set aside."""

    @property
    def clustered(self) -> bool:
        return any(items.clusters < items.items for items in self.strata.values())

    @property
    def paired(self) -> bool:
        """Whether any count is given for two systems on the same items."""
        return any(
            [row.single.paired_required for row in self.deltas] + [row.paired_required for row in self.next_version]
        )

    def to_dict(self) -> dict[str, Any]:
        tables: dict[str, tuple[Any, ...]] = {
            "precision": self.precision,
            "precision_counts": self.wanted_widths,
            "precision_grid": self.grid,
            "observed_rates": self.observed,
            "next_version": self.next_version,
        }
        return {
            "sizing": [_flat(row) for row in self.deltas],
            "strata": [{"stratum": name} | asdict(items) for name, items in self.strata.items()],
            "sizing_audit": [
                asdict(figure) | {"date": figure.date and figure.date.isoformat(), "flips": figure.flips}
                for figure in self.audit
            ],
        } | {name: [asdict(row) for row in rows] for name, rows in tables.items()}


def _flat(row: SizedDelta) -> dict[str, Any]:
    fields = asdict(row)
    single, corrected = fields.pop("single"), fields.pop("corrected") or {}
    return fields | single | {f"{name}_corrected": corrected.get(name) for name in single}


def size_benchmark(plan: Plan) -> BenchmarkSizing:
    """Count the strata, size each question, give each stratum's precision, and audit the stated figures."""
    assert plan.sizing
    sizing, alpha = plan.sizing, plan.alpha
    table = read_manifest(plan) if sizing.manifest else None
    manifest = Manifest(plan, table.frame) if table else None
    strata = {
        name: manifest.count(manifest.stratum(name))
        if manifest and stratum.items is None
        else typed(stratum.items or 0, stratum.clusters, sizing.icc)
        for name, stratum in sizing.strata.items()
    }
    deltas = [
        row for name, asked in sizing.questions.items() for row in size_question(plan, name, strata[asked.stratum])
    ]
    observed, next_version = size_next_version(plan, manifest) if manifest and sizing.results else ((), ())
    return BenchmarkSizing(
        strata=strata,
        deltas=tuple(deltas),
        precision=tuple(
            Precision(name, rate, items.items, width := items.half_width(rate, alpha), supported(width, sizing))
            for name, items in strata.items()
            for rate in sizing.precision_at
        ),
        wanted_widths=tuple(
            WantedWidth(width, rate, wilson_size(width, rate, alpha), wald_size(width, rate, alpha))
            for width in sorted(sizing.half_widths)
            for rate in sizing.precision_at
        ),
        grid=tuple(_grid(plan, manifest)),
        audit=tuple(audit(plan, strata, deltas)),
        observed=observed,
        next_version=next_version,
        listed=len(manifest.frame) if manifest else None,
        kept=int(manifest.kept.sum()) if manifest else None,
        notes=table.notes if table else (),
    )


def _grid(plan: Plan, manifest: Manifest | None) -> Iterator[GridCell]:
    """Every combination, the empty ones too, row by row."""
    assert plan.sizing
    if not (grid := plan.sizing.grid):
        return
    cells = {row: {name: typed(n, None, 0) for name, n in counts.items()} for row, counts in grid.counts.items()}
    if manifest and not cells:
        cells = manifest.crossed(grid.rows, grid.columns)
    columns = dict.fromkeys(column for row in cells.values() for column in row)
    for row, own in cells.items():
        for column in columns:
            items = own.get(column, ItemSet(0, 0, 1))
            width = items.half_width(WORST_RATE, plan.alpha)
            yield GridCell(row, column, items.items, width, supported(width, plan.sizing))
