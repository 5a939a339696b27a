"""What a report was made from. The frames have an `item` and its `value`."""

import platform
from importlib.metadata import version
from pathlib import PurePath

import pandas as pd

from sapkit.present.blocks import Prose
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
    return _frame(frozen | {"Analysed with": f"sapkit {__version__}"})


def environment() -> Prose:
    """The versions of Python and the libraries. The PDF leaves them out, to be the same wherever its content is."""
    libraries = series([f"{name} {version(name)}" for name in _LIBRARIES], most=len(_LIBRARIES))
    return Prose("::: {.web-only}", f"It was built on Python {platform.python_version()}, with {libraries}.", ":::")


def _frame(rows: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows.items(), columns=["item", "value"])
