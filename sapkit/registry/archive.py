"""The copy of a study in a report folder, which re-runs anywhere. A note beside the plan marks it as one."""

from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path

from pydantic import TypeAdapter

from sapkit.errors import InputError
from sapkit.plan import Plan, load_plan

PLAN, OVERRIDES, CELLS = "plan.yaml", "overrides.txt", "cells.csv"


@dataclass(frozen=True)
class Archive:
    """The note's content."""

    dry_run: bool
    cells: str | None
    """The digest of `cells.csv`, if there is one."""
    cited: dict[str, list[str]]
    copies: dict[str, str | list[str]]
    """By the dotted key that names files, the folder's normalised copies of them."""
    notes: tuple[str, ...] = ()
    """What was set aside or assumed in reading the results that `cells.csv` was made from."""
    alerts: tuple[str, ...] = ()
    """What that reading found for the first page."""
    decision: str | None = None
    """The hash of the decision that was recorded on those results, if one was."""


def note_path(plan_path: Path) -> Path:
    return plan_path.with_suffix(".archive.json")


def read_archive(plan_path: Path | None) -> Archive | None:
    """The note, if this plan is the copy in a report folder."""
    if not (plan_path and (path := note_path(plan_path)).exists()):
        return None
    try:
        return TypeAdapter(Archive).validate_json(path.read_bytes())
    except ValueError:
        raise InputError(f"{path}: it is not a note that sapkit wrote. Build the report again.") from None


def require_no_plan(folder: Path) -> None:
    """A note written beside someone's own plan would make it pass for a copy, and skip the check of its control."""
    if (folder / PLAN).exists() and not note_path(folder / PLAN).exists():
        raise InputError(f"{folder}: it holds a plan of your own. Give the report a folder to itself, with -o.")


def carried_overrides(folder: Path) -> list[str]:
    """The overrides that a report folder was built with."""
    return (folder / OVERRIDES).read_text("utf-8").splitlines()


def as_archived(plan: Plan, archive: Archive) -> Plan:
    """The plan under the report's own overrides, before any others, and reading the folder's copies of its files."""
    assert plan.path
    carried = carried_overrides(plan.folder)
    added = [setting for setting in plan.overrides if setting not in carried]
    if moved := {setting.partition("=")[0].strip() for setting in added} & set(archive.copies):
        raise InputError(f"{plan.path}: --set {moved.pop()}: a report folder reads its own copies. Use --data.")
    plan = load_plan(plan.path, [*carried, *added]) if carried else plan
    tree = plan.model_dump(exclude_unset=True)
    try:
        for key, names in archive.copies.items():
            *blocks, field = key.split(".")
            reduce(getitem, blocks, tree)[field] = names
    except (KeyError, TypeError):
        raise InputError(f"{plan.path}: {key} is gone, so this is not the report's plan. Restore it.") from None
    return plan.changed(**tree)
