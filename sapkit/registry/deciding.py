"""What a decision records of its results, and how they are recognised again."""

from functools import cache

from sapkit.plan import Plan
from sapkit.readers.table import Table
from sapkit.registry.cells import cells_digest
from sapkit.registry.meaning import Tree
from sapkit.registry.publishable import publishable
from sapkit.registry.record import Decision
from sapkit.registry.verification import Inspection


def identity_of(plan: Plan, table: Table) -> Tree:
    """The fields of a decision that say which results it was reached on."""
    frame = table.frame
    published = cells_digest(publishable(plan, table).frame)
    return {"cells": cells_digest(frame), "published": published, "columns": sorted(frame), "rows": len(frame)}


def decided_on(found: Inspection, table: Table | None) -> Decision | None:
    """The first decision made on these results, whole or as a report folder holds them.

    Each is judged on its own columns, since an amendment may add others.
    """
    if table is None:
        return None
    whole = cache(lambda columns: cells_digest(table.frame[list(columns)]))
    published = cache(lambda columns: cells_digest(publishable(found.plan, table).frame[list(columns)]))
    for decision in found.record.decisions:
        columns = decision.columns
        if not set(columns) <= set(table.frame):
            continue
        if decision.rows == len(table.frame) and decision.cells == whole(columns):
            return decision
        if decision.published and decision.published == published(columns):
            return decision
    return _vouched_for(found, table)


def _vouched_for(found: Inspection, table: Table) -> Decision | None:
    """The decision that a report folder's note names for its cells, where the record itself cannot tell.

    That is so if the decision is older than the `published` digest, or if the plan now uses other arms or values.
    """
    record, archive = found.record, found.archive
    decision = next((each for each in record.decisions if archive and each.hash == archive.decision), None)
    if not (archive and decision):
        return None
    same_plan = decision.version == record.versions[-1].version and not found.plan.overrides
    if decision.published and same_plan:
        return None
    return decision if archive.cells == cells_digest(table.frame) else None
