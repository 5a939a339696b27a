"""A plan's pilot results."""

from sapkit.data.columns import columns_of
from sapkit.data.reading import read_table
from sapkit.data.table import Table
from sapkit.plan import Plan


def read_pilot(plan: Plan) -> Table:
    """A pilot is run before the study's segments exist, so it needs neither their column nor a timestamp."""
    assert plan.power is not None
    columns = plan.columns.model_copy(update={"started": None})
    early = plan.model_copy(update={"boundaries": None, "columns": columns})
    return read_table([plan.folder / name for name in plan.power.pilot], columns_of(early), plan)
