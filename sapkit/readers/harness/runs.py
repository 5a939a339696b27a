"""What every harness's reader shares: one record for a run, and the columns that it becomes."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sapkit.errors import InputError
from sapkit.readers.records import from_records
from sapkit.readers.sheet import Sheet
from sapkit.readers.table import FAULT
from sapkit.readers.values import as_text


class Tokens(NamedTuple):
    """Four classes that do not overlap."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_tokens: int | None = None
    cache_read_tokens: int | None = None


ITEM_HASH = "item_hash"
COLUMNS: dict[str, Literal["label", "number", "binary"]] = {
    **dict.fromkeys(("arm", "task", "seed"), "label"),
    "success": "binary",
    **dict.fromkeys(("score", *Tokens._fields), "number"),
    **dict.fromkeys(("status", "reason", FAULT, "run"), "label"),
}
"""What every harness maps to."""


@dataclass(frozen=True)
class Run:
    """One cell. It never holds a prompt, an answer or the text of an error."""

    arm: str
    task: str
    score: float | None
    seed: int | None = None
    status: Literal["completed", "budget", "fault"] = "completed"
    reason: str = ""
    """Which budget was spent, or what the fault was."""
    failed: bool = False
    """The run is a failure whatever its score."""
    tokens: Tokens = field(default_factory=Tokens)
    more: Mapping[str, Any] = field(default_factory=dict)

    def record(self, binary: bool) -> dict[str, Any]:
        unscored = self.score is None or math.isnan(self.score)
        score = (
            None if self.status == "fault" else (0.0 if self.status == "budget" else None) if unscored else self.score
        )
        success = None if score is None else score == 1 and not self.failed
        return (
            {"arm": self.arm, "task": self.task, "seed": self.seed}
            | ({"success": success} if binary else {})
            | {"score": score, **self.tokens._asdict(), "status": self.status, "reason": self.reason}
            | {FAULT: self.reason if self.status == "fault" else ""}
            | dict(self.more)
        )


def sheet_of(path: Path, harness: str, noun: str, runs: Sequence[Run], notes: Iterable[str] = ()) -> Sheet:
    """`success` is a column only if every score is 0 or 1. A column that the harness never fills is left out."""
    if not runs:
        raise InputError(f"{path}: this {harness} output has no {noun}s. Leave it out, or run again and log them.")
    binary = not any(run.score and run.score == run.score != 1 for run in runs if run.status != "fault")
    sheet = from_records(path, [run.record(binary) for run in runs], noun, range(1, len(runs) + 1))
    empty = [name for name in ("seed", *Tokens._fields) if sheet.table[name].null_count == len(runs)]
    return replace(sheet, table=sheet.table.drop_columns(empty), harness=harness, notes=tuple(notes))


def asked_for(names: Collection[str], prefix: str, values: Any) -> dict[str, Any]:
    """An item's own fields may hold its prompt, so only those that the plan names are read."""
    keys = values if isinstance(values, dict) else ()
    return {f"{prefix}.{key}": values[key] for key in keys if f"{prefix}.{key}" in names}


def compatible(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    """Refuse a run that is read both as written and as imported, and a task with one name and two contents."""
    runs: dict[str, Sheet] = {}
    items: dict[str, tuple[str, str]] = {}
    for sheet in sheets:
        for run in (
            as_text(sheet.table.column(sheet.headers.index("run"))).unique().to_pylist()
            if {FAULT, "run"} <= set(sheet.headers)
            else ()
        ):
            if bool((other := runs.setdefault(run, sheet)).harness) != bool(sheet.harness):
                raise InputError(f"{other.name} and {sheet.name} both hold the run {run!r}. Name only one of them.")
        if sheet.harness and ITEM_HASH in sheet.headers:
            for task, digest in zip(sheet.table["task"].to_pylist(), sheet.table[ITEM_HASH].to_pylist(), strict=True):
                if digest and items.setdefault(task, (digest, sheet.name))[0] != digest:
                    raise InputError(
                        f"{sheet.name}: the task {task!r} is not the same item as in {items[task][1]} (their doc_hash "
                        "differs), so the runs cannot be paired. Run both on one version of the data set."
                    )
        yield sheet


@contextmanager
def expecting(path: Path, harness: str) -> Iterator[None]:
    """Turn a file that starts like a harness's, and goes on otherwise, into one message."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path}: not sound {harness} output: {problem}. Use the file as it was written.") from None
