"""What the runs' timestamps show about when they were made."""

from collections.abc import Iterator

import pandas as pd

from sapkit.data.cells import Cells
from sapkit.plan import Plan
from sapkit.readers.table import ZONELESS, Table
from sapkit.registry.record import Entry, Record

_WIDEST_ZONE = pd.Timedelta(hours=14)


class Starts:
    """When each analysed run started, as the earliest and the latest instant that its timestamp could mean."""

    def __init__(self, plan: Plan, table: Table, cells: Cells | None) -> None:
        runs = table.frame[cells.included] if cells else table.frame
        self.column = plan.columns.started
        zoneless = runs[ZONELESS] == 1 if ZONELESS in runs else pd.Series(False, runs.index)
        doubt = zoneless.astype(int) * _WIDEST_ZONE
        self.earliest, self.latest = runs[self.column] - doubt, runs[self.column] + doubt

    def all_follow(self, entry: Entry) -> bool:
        return bool(len(self.earliest) and (self.earliest >= entry.time).all())

    def objections(self, record: Record) -> Iterator[str]:
        """Why the timestamps do not show that the runs came after the freeze, as plain clauses."""
        freeze = next((entry for entry in record.controls if entry.control or entry.evidence), record.entries[0])
        early = int((self.latest < freeze.time).sum())
        if early:
            yield f"{early:,} of the analysed runs started before the freeze of {freeze.when}"
        if doubtful := int((self.earliest < freeze.time).sum()) - early:
            yield (
                f"{doubtful:,} of the analysed runs may be older than the freeze of {freeze.when}, as "
                f"{self.column!r} gives no time zone and is within 14 hours of it"
            )
        if blank := int(self.earliest.isna().sum()):
            yield f"{blank:,} of the analysed runs cannot be dated, as {self.column!r} is blank"
