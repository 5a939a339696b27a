"""Results that do not fit their plan are refused, with the place and the remedy."""

from typing import TYPE_CHECKING

import numpy as np

from sapkit.data.filters import blanks
from sapkit.errors import InputError, listed, suggest
from sapkit.plan import Plan
from sapkit.plan.leaderboard import NEEDS_TASKS
from sapkit.readers.table import Table
from sapkit.readers.values import loosely

if TYPE_CHECKING:
    from sapkit.data.cells import Cells


def files_of(table: Table) -> str:
    return ", ".join(table.files[:3]) + (", ..." if len(table.files) > 3 else "")


def check_cells(plan: Plan, cells: "Cells", table: Table) -> None:
    files = files_of(table)
    _check_labels(plan, cells, table)
    _check_leaderboard(plan, cells, files)
    _check_values(plan, cells, table, files)


def check_arms(plan: Plan, present: list[str], files: str) -> None:
    """An arm that the plan compares or ranks must be there, and no unknown arm may look like a slip for it."""
    named = plan.required_arms
    compared = {loosely(arm): arm for arm in (*filter(plan.ranks, present), *named)}
    still_to_run = plan.looks and all(map(plan.uses_arm, present))
    for arm in named:
        if arm not in present and not still_to_run:
            column = plan.columns.arm
            raise InputError(f"{files}: no row has the arm {arm!r} in column {column!r}. {suggest(arm, present)}")
    for arm in present:
        if compared.get(loosely(arm), arm) != arm and arm not in named and arm not in plan.arms:
            raise InputError(
                f"{files}: the arms {arm!r} and {compared[loosely(arm)]!r} differ only in case or punctuation. "
                "Spell them alike, or list both under `arms`."
            )


def _check_labels(plan: Plan, cells: "Cells", table: Table) -> None:
    for names, labels in (((plan.columns.arm,), cells.arms), (plan.columns.task, cells.tasks)):
        if labels is not None and (blank := blanks(labels) & cells.usable).any():
            raise InputError(f"{table.locate(int(blank.argmax()))}: the column {listed(names)} is blank. Fill it in.")


def _check_leaderboard(plan: Plan, cells: "Cells", files: str) -> None:
    if plan.leaderboard and cells.tasks is None:
        raise InputError(
            f"{files}: {NEEDS_TASKS}, and there is no column {listed(plan.columns.task)}. Name it under columns.task. "
            "If the arms share only their seeds, name the seed's column there."
        )
    if plan.leaderboard and not any(map(plan.ranks, cells.arms.categories)):
        raise InputError(f"{files}: every arm is retired, so the leaderboard has none to rank. Remove a `retired`.")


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
