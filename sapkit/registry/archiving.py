"""Writing a study into a report folder, which is made to be sent.

It gets enough to reach the same verdict and registration state elsewhere, and only what the plan uses: no other arm,
no free text from the results, no comment from the plan and no path of this machine.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from sapkit.data.filters import among
from sapkit.data.manifest import sizing_files
from sapkit.data.pilot import read_pilot
from sapkit.errors import InputError
from sapkit.plan import Plan, load_plan
from sapkit.plan.document import parse
from sapkit.readers.reading import read_table
from sapkit.readers.table import Table
from sapkit.readers.writing import write_csv
from sapkit.registry.archive import CELLS, OVERRIDES, PLAN, Archive, note_path
from sapkit.registry.bibliography import publishable_bibliography
from sapkit.registry.cells import cells_digest
from sapkit.registry.deciding import decided_on
from sapkit.registry.locations import LOCATIONS, relocated
from sapkit.registry.publishable import publishable, without_free_text
from sapkit.registry.record import publishable_record, record_path
from sapkit.registry.sources import inside
from sapkit.registry.verification import Inspection, draft

Copies = dict[str, str | list[str]]


class _TextDumper(yaml.SafeDumper):
    """Every scalar of a plan is text until the schema reads it, so `0.05` and `true` need no quotes."""

    yaml_implicit_resolvers = {}


def write_archive(found: Inspection, table: Table | None, folder: Path, *, dry_run: bool) -> None:
    """Write the plan, its overrides, record, bibliography, cited lines and normalised cells."""
    plan = found.plan
    copies, frames = _inputs(plan)
    copies["data"] = [CELLS] if table else []
    if plan.labels:
        copies["labels"] = []  # they are in the cells
    if "layout" in plan.model_fields_set:
        copies |= {"layout.attributes": [], "layout.encoding": "utf-8"}
    decision = None if dry_run else decided_on(found, table)
    sent = table and publishable(plan, table)
    frames |= {CELLS: sent.frame} if sent else {}
    archive = Archive(
        dry_run=dry_run,
        cells=cells_digest(sent.frame) if sent else None,
        cited=found.cited,
        copies=copies,
        notes=sent.notes if sent else (),
        alerts=sent.alerts if sent else (),
        decision=decision.hash if decision else None,
    )
    note, record = note_path(folder / PLAN), record_path(folder / PLAN)
    tree, overrides = _as_given(plan)
    names = dict.fromkeys(LOCATIONS, "") | copies
    texts = {
        note: json.dumps(asdict(archive), indent=2) + "\n",
        folder / PLAN: _plan_text(relocated(tree, names) | ({"data": CELLS} if table else {})),
        folder / OVERRIDES: "".join(f"{_override(setting, names)}\n" for setting in overrides),
        **({record: publishable_record(found.record)} if found.record.entries else {}),
        **{folder / name: publishable_bibliography(inside(plan, "bibliography", name)) for name in plan.bibliography},
    }
    taken = [path for path in (*texts, *(folder / name for name in frames), record, folder / CELLS) if path.exists()]
    if taken and not note.exists():
        raise InputError(f"{taken[0]}: the report would overwrite it. Give the report a folder of its own with -o.")
    for stale in {record, folder / CELLS} - set(texts):
        stale.unlink(missing_ok=True)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    for name, frame in frames.items():
        write_csv(frame, folder / name)


def _as_given(plan: Plan) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The plan's keys as its file has them, and its overrides. One that was made or changed in Python has no file."""
    if plan.path and draft(load_plan(plan.path, plan.overrides)).plan.model_dump() == plan.model_dump():
        return parse(plan.path.read_bytes(), str(plan.path)).value, plan.overrides
    return parse(plan.model_dump_json(exclude_unset=True), "the plan").value, ()


def _plan_text(tree: dict[str, Any]) -> str:
    return yaml.dump(tree, Dumper=_TextDumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=116)


def _override(setting: str, names: Mapping[str, Any]) -> str:
    """The setting on one line, without comments, and naming the folder's copies of any files."""
    key, _, text = (part.strip() for part in setting.partition("="))
    value = parse(text, key).value
    moved = relocated(value, names, key)
    if moved == value and [setting] == setting.splitlines() and "#" not in setting:
        return setting
    return f"{key}={json.dumps(moved)}"


def _inputs(plan: Plan) -> tuple[Copies, dict[str, pd.DataFrame]]:
    """The other files that the plan reads: the name of each copy by its dotted key, and its content by that name."""
    copies: Copies = {}
    frames = {}
    if plan.power and plan.power.pilot:
        copies["power.pilot"] = ["pilot.csv"]
        frames["pilot.csv"] = publishable(plan, read_pilot(plan)).frame
    if sizing := plan.sizing:
        columns = sizing_files(sizing)
        if sizing.manifest:
            copies["sizing.manifest"] = "manifest.csv"
            frames["manifest.csv"] = read_table([plan.folder / sizing.manifest], columns[sizing.manifest], plan).frame
        if scores := sizing.results:
            frame = read_table([plan.folder / scores.file], columns[scores.file], plan).frame
            if systems := list(filter(None, [scores.comparator, scores.treatment])):
                frame = frame[among(frame[scores.arm], systems, "sizing.results")]
            copies["sizing.results.file"] = "scores.csv"
            frames["scores.csv"] = without_free_text(frame, {name: list(each) for name, each in scores.where.items()})
    return copies, frames
