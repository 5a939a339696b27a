"""SWE-bench's run reports, which list instances by outcome."""

from pathlib import Path
from typing import Any

from sapkit.readers.harness.runs import Run, expecting, sheet_of
from sapkit.readers.sheet import Sheet

NAME = "SWE-bench"
_OUTCOMES: dict[str, dict[str, Any]] = {
    "resolved_ids": {"score": 1.0},
    "unresolved_ids": {"score": 0.0},
    "empty_patch_ids": {"score": 0.0, "reason": "empty patch"},
    "error_ids": {"score": None, "status": "fault", "reason": "evaluation error"},
}


def fits(value: Any) -> bool:
    return isinstance(value, dict) and {"resolved_ids", "unresolved_ids"} <= value.keys()


def read_report(path: Path, report: dict[str, Any]) -> Sheet:
    """The file is named MODEL.RUN.json. An instance with no prediction was not attempted, and has no row."""
    model, _, run = path.stem.rpartition(".")
    runs: dict[str, Run] = {}
    with expecting(path, NAME):
        for key, outcome in _OUTCOMES.items():
            for task in report.get(key) or ():
                runs.setdefault(task, Run(model or run, task, more={"run": path.stem}, **outcome))
        absent = len(report.get("incomplete_ids") or ())
        notes = [f"instances with no prediction were not attempted, and are absent ({absent:,} in all)."] * bool(absent)
        return sheet_of(path, NAME, "instance", [runs[task] for task in sorted(runs)], notes)
