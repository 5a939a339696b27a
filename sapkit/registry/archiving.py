"""Writing a study into a report folder: only what the plan uses, and enough to reach the same verdict elsewhere."""

import json
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from sapkit.data.manifest import sizing_files
from sapkit.data.pilot import read_pilot
from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.document import parse
from sapkit.readers.reading import read_table
from sapkit.readers.table import Table
from sapkit.readers.writing import write_csv
from sapkit.registry.archive import CELLS, OVERRIDES, PLAN, Archive, note_path
from sapkit.registry.cells import cells_digest
from sapkit.registry.record import record_path
from sapkit.registry.sources import inside
from sapkit.registry.verification import Inspection


def write_archive(found: Inspection, table: Table | None, folder: Path, *, dry_run: bool) -> None:
    """Write the plan, its overrides, record, bibliography, cited lines and normalised cells."""
    plan = found.plan
    if not plan.path:
        raise ValueError("only a plan that was loaded from a file can be archived")
    copies, frames = _inputs(plan)
    copies["data"] = [CELLS] if table else []
    if "layout" in plan.model_fields_set:
        copies |= {"layout.attributes": [], "layout.encoding": "utf-8"}
    frames |= {CELLS: table.frame} if table else {}
    archive = Archive(dry_run, cells_digest(table.frame) if table else None, found.cited, copies)
    note, record = note_path(folder / PLAN), record_path(folder / PLAN)
    files = {
        note: (json.dumps(asdict(archive), indent=2) + "\n").encode(),
        folder / PLAN: plan.path.read_bytes(),
        folder / OVERRIDES: "".join(f"{_one_line(setting)}\n" for setting in plan.overrides).encode(),
        **({record: found.record.text.encode()} if found.record.entries else {}),
        **{folder / name: inside(plan, "bibliography", name).read_bytes() for name in plan.bibliography},
    }
    taken = [path for path in (*files, *(folder / name for name in frames), record, folder / CELLS) if path.exists()]
    if taken and not note.exists():
        raise InputError(f"{taken[0]}: the report would overwrite it. Give the report a folder of its own with -o.")
    for stale in {record, folder / CELLS} - set(files):
        stale.unlink(missing_ok=True)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    for name, frame in frames.items():
        write_csv(frame, folder / name)


def _inputs(plan: Plan) -> tuple[dict[str, str | list[str]], dict[str, pd.DataFrame]]:
    """The other files that the plan reads: the name of each copy by its dotted key, and its content by that name."""
    copies: dict[str, str | list[str]] = {}
    frames = {}
    if plan.power and plan.power.pilot:
        copies["power.pilot"] = ["pilot.csv"]
        frames["pilot.csv"] = read_pilot(plan).frame
    if sizing := plan.sizing:
        columns = sizing_files(sizing)
        for key, name, copy in (
            ("sizing.manifest", sizing.manifest, "manifest.csv"),
            ("sizing.results.file", sizing.results and sizing.results.file, "scores.csv"),
        ):
            if name:
                copies[key], frames[copy] = copy, read_table([plan.folder / name], columns[name], plan).frame
    return copies, frames


def _one_line(setting: str) -> str:
    """An override whose YAML spans lines is the same in JSON, which needs only one."""
    if [setting] == setting.splitlines():
        return setting
    key, _, text = setting.partition("=")
    return f"{key.strip()}={json.dumps(parse(text.strip(), key).value)}"
