"""What a report was made from, and how to make it again."""

import platform
from importlib.metadata import version
from pathlib import PurePath

from sapkit.present.blocks import Table
from sapkit.study import Study
from sapkit.version import __version__
from sapkit.words.numbers import count, series

_LIBRARIES = ("numpy", "scipy", "pandas", "seaborn", "matplotlib", "papermill", "nbconvert", "typst")


def inputs(study: Study) -> Table:
    rows = {"Plan, SHA-256": study.digest}
    if study.plan.overrides:
        rows["Overrides"] = "; ".join(study.plan.overrides)
    if study.table and study.cells_digest:
        files = series((PurePath(own).name for own in study.table.files), most=6)
        rows["Results"] = count(len(study.table.frame), "row") + (
            ", simulated for a dry run" if study.dry_run else f" from {files}"
        )
        rows["Cells, SHA-256"] = study.cells_digest
    rows |= {f"{PurePath(file).name}, SHA-256": digest for file, digest in study.sizing_digests.items()}
    rows["Software"] = ", ".join(
        [
            f"sapkit {__version__}",
            f"Python {platform.python_version()}",
            *(f"{own} {version(own)}" for own in _LIBRARIES),
        ]
    )
    note = "A digest covers meaning, so comments and the order of keys or rows do not change it."
    return Table(
        [{"Item": key, "Value": value} for key, value in rows.items()],
        "What this report was made from.",
        "tbl-provenance",
        note,
    )
