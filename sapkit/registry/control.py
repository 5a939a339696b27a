"""What the second freeze covers: the control's files, the cited lines, and the shakedown's evidence."""

import hashlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.registry.meaning import differences
from sapkit.registry.record import Change, Control, record_path
from sapkit.registry.sources import inside, line_range


def hash_files(plan: Plan, names: tuple[str, ...]) -> dict[str, str]:
    """The SHA-256 of each of these files that exists. A folder stands for every file under it."""
    hashes = {}
    for name in names:
        root = inside(plan, "control", name)
        if plan.path and record_path(plan.path).resolve().is_relative_to(root.resolve()):
            raise InputError(f"{plan.path}: control: {name!r} holds the plan's own record. List the baseline's files.")
        for file in _files(plan, root):
            with file.open("rb") as stream:
                hashes[file.relative_to(plan.folder).as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return hashes


def _files(plan: Plan, root: Path) -> Iterator[Path]:
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        if inside(plan, "control", str(path.relative_to(plan.folder))).is_file():
            yield path


def require_files(plan: Plan) -> None:
    """A control that names nothing would be frozen in name only."""
    for name in plan.control:
        if not any(_files(plan, inside(plan, "control", name))):
            raise InputError(
                f"{plan.path}: control: there is no file at {name!r}. Correct the name, or use `freeze --plan-only` "
                "until the baseline is built."
            )


def evidence_of(plan: Plan) -> dict[str, str]:
    conditions = plan.shakedown.conditions if plan.shakedown else {}
    return {name: condition.evidence or "" for name, condition in conditions.items() if condition.met}


def control_changes(
    frozen: Control, files: dict[str, str], cited: dict[str, list[str]], evidence: dict[str, str]
) -> Iterator[Change]:
    """How the present files, lines and evidence differ from the frozen ones."""
    for name, before, after in differences(frozen.control, files):
        yield Change(key=f"control file {name}", before=before, after=after)
    for text in frozen.cited | cited:
        name, numbers = line_range(text)
        lines = zip_longest(frozen.cited.get(text, ()), cited.get(text, ()))
        for number, (before, after) in enumerate(lines, numbers.start):
            if before != after:
                yield Change(key=f"cited line {name}:{number}", before=before, after=after)
    for name, before, after in differences(frozen.evidence, evidence):
        yield Change(key=f"shakedown.conditions.{name}.evidence", before=before, after=after)
