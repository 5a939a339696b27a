"""Results that do not fit their plan are refused, with the place and the remedy."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sapkit.data.filters import loosely
from sapkit.errors import InputError, listed, suggest
from sapkit.plan import Plan
from sapkit.readers.table import Table

if TYPE_CHECKING:
    from sapkit.data.cells import Cells


def files_of(table: Table) -> str:
    return ", ".join(table.files[:3]) + (", ..." if len(table.files) > 3 else "")


def check_cells(plan: Plan, cells: "Cells", table: Table) -> None:
    files = files_of(table)
    _check_labels(plan, cells, table)
    _check_tasks(cells, files)
    _check_values(plan, cells, table, files)
    for pocket in dict.fromkeys(spec.pocket for spec in plan.findings) or ["all"]:
        _check_unique(plan, cells, table, pocket)


def check_arms(plan: Plan, present: list[str], files: str) -> None:
    """A compared arm must be there, and no unknown arm may look like a slip for it."""
    compared = {loosely(arm): arm for arm in plan.compared_arms}
    for arm in plan.compared_arms:
        if arm not in present:
            column = plan.columns.arm
            raise InputError(f"{files}: no row has the arm {arm!r} in column {column!r}. {suggest(arm, present)}")
    for arm in present:
        if loosely(arm) in compared and arm not in plan.compared_arms and arm not in plan.arms:
            raise InputError(
                f"{files}: the arms {arm!r} and {compared[loosely(arm)]!r} differ only in case or punctuation. "
                "Spell them alike, or list both under `arms`."
            )


def _check_labels(plan: Plan, cells: "Cells", table: Table) -> None:
    for names, labels in (((plan.columns.arm,), cells.arms), (plan.columns.task, cells.tasks)):
        if labels is not None and labels.categories[0] == "" and (blank := (labels.codes == 0) & cells.usable).any():
            raise InputError(f"{table.locate(int(blank.argmax()))}: the column {listed(names)} is blank. Fill it in.")


def _check_tasks(cells: "Cells", files: str) -> None:
    """Tasks that differ only in case, and that no arm has both of, are one task that would not be paired."""
    if cells.tasks is None:
        return
    folded = cells.tasks.categories.str.lower()
    if not (alike := folded.duplicated(keep=False)).any():
        return
    rows = alike[cells.tasks.codes]
    seen = pd.DataFrame({"arm": cells.arms.codes[rows], "task": cells.tasks.codes[rows]}).drop_duplicates()
    seen["folded"] = folded[seen.task]
    if (apart := ~seen.folded.isin(seen.folded[seen.duplicated(["arm", "folded"])])).any():
        spellings = cells.tasks.categories[folded == seen.folded[apart].iloc[0]]
        raise InputError(f"{files}: the arms spell one task differently: {listed(spellings)}. Spell it alike.")


def _check_values(plan: Plan, cells: "Cells", table: Table, files: str) -> None:
    for name, endpoint in plan.endpoints.items():
        raw = cells.raw[name]
        blank = np.isnan(raw)
        if "kind" not in endpoint.model_fields_set and not blank.all() and (blank | (raw == 0) | (raw == 1)).all():
            raise InputError(
                f"{files}: the endpoint {name!r} holds only 0 and 1, which ranks cannot tell apart well. "
                f"Add `kind: binary` to endpoints.{name}, or `kind: continuous` if they really are scores."
            )
        if endpoint.scale == "ratio" and (bad := (cells.values[name] <= 0) & cells.usable).any():
            row = int(bad.argmax())
            raise InputError(
                f"{table.locate(row)}: {name!r} is {raw[row]:g}, and `scale: ratio` needs positive values. "
                "Correct the value, or remove `scale`."
            )


def _check_unique(plan: Plan, cells: "Cells", table: Table, pocket: str) -> None:
    """Rows without a seed are repeats, except where they must be paired."""
    rows = cells.included & cells.pockets[pocket]
    if not (cells.unit == "pair" and any(spec.paired for spec in plan.findings)):
        rows &= False if cells.seeds is None else np.asarray(cells.seeds != "")
    named = {"arm": cells.arms, "task": cells.tasks, "seed": cells.seeds}
    parts = {name: labels for name, labels in named.items() if labels is not None}
    key = np.ravel_multi_index([p.codes[rows] for p in parts.values()], [len(p.categories) for p in parts.values()])
    ordered = np.sort(key)
    if not (repeated := ordered[1:][ordered[1:] == ordered[:-1]]).size:
        return
    first, second = np.flatnonzero(rows)[key == repeated[0]][:2].tolist()
    cell = ", ".join(f"{name} {labels[first]!r}" for name, labels in parts.items())
    absent = " or ".join(f"columns.{name}" for name in named if name not in parts)
    remedy = f"name the column that tells them apart under {absent}" if absent else "exclude it under `inclusion`"
    raise InputError(
        f"{table.locate(second)}: the cell ({cell}) is also at {table.locate(first)}. Remove one, or {remedy}."
    )
