"""SWE-bench's run reports, which list instances by outcome. Every instance that is not resolved is a failure."""

import re
from pathlib import Path
from typing import Any

from sapkit.errors import InputError
from sapkit.readers.harness.fields import UnsoundError, expecting, number_at, text_at
from sapkit.readers.harness.logs import Log, Run, counted
from sapkit.readers.request import Request

NAME = "SWE-bench"
_REASONS = {
    "resolved_ids": "",
    "infra_failure_ids": "infrastructure failure",
    "empty_patch_ids": "empty patch",
    "error_ids": "evaluation error",
    "incomplete_ids": "no prediction",
    "unresolved_ids": "",
}
_WARNINGS = {
    "infra_failure_ids": "instances that probably failed because of the infrastructure count as unresolved",
    "ambiguous_failure_ids": "instances that may have failed because of the infrastructure count as unresolved",
    "error_ids": "instances that could not be evaluated, as when a patch does not apply, count as unresolved",
    "incomplete_ids": "instances with no prediction count as unresolved",
}


def fits(value: Any) -> bool:
    return isinstance(value, dict) and ({"resolved_ids", "unresolved_ids"} <= value.keys() or _is_instance(value))


def _is_instance(value: dict[str, Any]) -> bool:
    return len(value) == 1 and all(isinstance(part, dict) and "patch_is_None" in part for part in value.values())


def read(path: Path, report: dict[str, Any], request: Request) -> list[Log]:
    if _is_instance(report):
        raise InputError(
            f"{path}: this is SWE-bench's report of one instance, and those that were not evaluated have none. "
            "Name the report of each whole run, MODEL.RUN.json."
        )
    runs: dict[str, Run] = {}
    with expecting(path, NAME):
        for key, reason in _REASONS.items():
            for task in _instances(report, key):
                runs.setdefault(task, Run(task, {"resolved": float(key == "resolved_ids")}, reason=reason))
        model = _model(path.stem, request.arms)
        log = Log(path, NAME, "instance", path.stem, model, [runs[task] for task in sorted(runs)], ["resolved"])
        log.columns = {"model": model}
        log.warnings = [each for key, text in _WARNINGS.items() for each in counted(text, len(_instances(report, key)))]
        unlisted = max(0, int(number_at(report, "total_instances") or 0) - len(runs))
        log.notes = counted("instances of the data set that the report does not list are not counted", unlisted)
    return [log]


def _instances(report: dict[str, Any], key: str) -> list[str]:
    ids = report.get(key) or []
    if not isinstance(ids, list):
        raise UnsoundError(f"{key!r} is {ids!r:.40}, which is not a list")
    return [text_at({"instance_id": each}, "instance_id") for each in ids]


def _model(stem: str, arms: tuple[str, ...]) -> str:
    """The file is MODEL.RUN.json, and both may hold dots. One between digits, as in `v1.2`, is the last to divide."""
    if named := [arm for arm in arms if stem.startswith(f"{arm}.")]:
        return max(named, key=len)
    found = re.fullmatch(r"(.+)(?:(?<!\d)\.|\.(?!\d)).+", stem) or re.fullmatch(r"(.+)\..+", stem)
    return found[1] if found else stem
