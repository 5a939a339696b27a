"""What a report was made from, as frames of `item` and `value`."""

import platform
from importlib.metadata import version
from pathlib import PurePath

import pandas as pd

from sapkit.registry.record import Record
from sapkit.study import Study
from sapkit.version import __version__
from sapkit.words.numbers import count, series

_LIBRARIES = ("numpy", "scipy", "pandas", "seaborn", "matplotlib", "papermill", "nbconvert", "typst")


def inputs(study: Study) -> pd.DataFrame:
    """The plan, its overrides, the runs and a benchmark's files, each with its digest."""
    rows = {"Plan, SHA-256": study.digest}
    if study.plan.overrides:
        rows["Overrides"] = "; ".join(study.plan.overrides)
    if study.table and study.cells_digest:
        files = series((PurePath(file).name for file in study.table.files), most=6)
        origin = ", simulated for a dry run" if study.dry_run else f" in {files}"
        rows["Runs"] = count(len(study.table.frame), "row") + origin
        rows["Runs, SHA-256"] = study.cells_digest
    rows |= {f"{PurePath(file).name}, SHA-256": digest for file, digest in study.sizing_digests.items()}
    return _frame(rows)


def software(record: Record) -> pd.DataFrame:
    """The release that froze the plan, if one did, and what analysed it."""
    frozen = {"Frozen with": f"sapkit {record.entries[0].sapkit}"} if record.entries else {}
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return _frame(frozen | {"Analysed with": f"sapkit {__version__}, Python {platform.python_version()}, {libraries}"})


def _frame(rows: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows.items(), columns=["item", "value"])
