"""A plan's pilot results."""

from dataclasses import replace

from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import columns_of
from sapkit.data.filters import among
from sapkit.plan import Plan
from sapkit.readers.reading import read_table
from sapkit.readers.table import Table


def read_pilot(plan: Plan) -> Table:
    """A pilot may be run before the study's segments exist, so it needs neither their column nor a timestamp."""
    assert plan.power is not None
    columns = {
        name: replace(column, required=False) if column.key in ("boundaries.column", "columns.started") else column
        for name, column in columns_of(plan).items()
    }
    return read_table([plan.folder / name for name in plan.power.pilot], columns, plan)


def pilot_cells(plan: Plan) -> Cells:
    """The pooled segment if the pilot has any of it, and otherwise every row."""
    table, boundaries = read_pilot(plan), plan.boundaries
    if boundaries and boundaries.column in table.frame:
        pooled = among(table.frame[boundaries.column], boundaries.segments[boundaries.pool], table.files[0])
        if pooled.any():
            return prepare_cells(plan, table)
    return prepare_cells(plan.model_copy(update={"boundaries": None}), table)
