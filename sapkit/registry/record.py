"""The record beside a plan: an append-only chain of entries, each holding the hash of the one before."""

import json
import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from sapkit.errors import InputError
from sapkit.registry.archive import note_path
from sapkit.registry.locations import names_outside_files, without_paths
from sapkit.registry.meaning import Tree, digest
from sapkit.version import __version__

FORMAT = 1


class Unverified(InputError):
    """The record is damaged, or what it covers has changed."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Change(_Part):
    """One field that differs. An absent value is None."""

    key: str
    before: Any
    after: Any

    def __str__(self) -> str:
        before, after = (
            "(absent)" if value is None else json.dumps(value, ensure_ascii=False)
            for value in (self.before, self.after)
        )
        return f"{self.key}: {before} -> {after}"


class Entry(_Part):
    """What every entry has. `append` fills in all but the version."""

    kind: str
    version: int
    time: AwareDatetime
    sapkit: str
    commit: str | None
    previous: str | None
    hash: str

    @property
    def label(self) -> str:
        return f"v{self.version:03d}"

    @property
    def when(self) -> str:
        return f"{self.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


class _Freeze(Entry):
    """An entry that fixes something, which should be done before there are results."""

    results_seen: bool = False
    at_hand: str | None = None
    """Where sapkit found results, such as `under the plan's data`. It is absent if only the author declared them."""


class Version(_Freeze):
    """The plan's freeze, or an amendment."""

    kind: Literal["freeze", "amendment"]
    digest: str
    plan: Tree
    written: Tree
    """The keys that the file gave, which tells them from the defaults of that release."""
    withheld: bool = False
    """Only in a report folder: paths were taken out of `written`, so the entry no longer gives its hash."""
    reason: str | None = None
    changes: tuple[Change, ...] = ()


class Control(_Freeze):
    """The second freeze."""

    control: dict[str, str]
    """Each file's SHA-256."""
    cited: dict[str, list[str]]
    evidence: dict[str, str]
    """For each exit condition recorded as met."""


class Decision(Entry):
    """A recorded verdict."""

    study: str
    verdict: str
    scope: str | None = None
    """Of a `supported` verdict: `general` or `tested_tasks`. It is unknown if the decision was recorded without it."""
    reason: str
    cells: str
    published: str | None = None
    """The digest of the cells as a report folder holds them."""
    fingerprint: dict[str, str] = {}
    columns: tuple[str, ...]
    rows: int
    simulated: bool
    unregistered: tuple[str, ...]
    """Why the study did not count as registered at the time, if it did not."""


_KINDS: dict[str, type[Entry]] = {"freeze": Version, "amendment": Version, "control": Control, "decision": Decision}


@dataclass(frozen=True)
class Record:
    """A record whose chain holds. It has no entries when the plan is not frozen."""

    entries: tuple[Entry, ...] = ()
    text: str = ""
    """The file as it was read."""

    @property
    def versions(self) -> list[Version]:
        return [entry for entry in self.entries if isinstance(entry, Version)]

    @property
    def controls(self) -> list[Control]:
        return [entry for entry in self.entries if isinstance(entry, Control)]

    @property
    def decisions(self) -> list[Decision]:
        return [entry for entry in self.entries if isinstance(entry, Decision)]

    @property
    def withholds(self) -> bool:
        return any(version.withheld for version in self.versions)

    @property
    def head(self) -> str | None:
        """The last entry's hash, which vouches for the whole record."""
        return self.entries[-1].hash if self.entries else None


def record_path(plan_path: Path) -> Path:
    return plan_path.with_suffix(".lock.json")


def read_record(plan_path: Path | None) -> Record:
    """The plan's record. Only the absence of the file means "not frozen"."""
    if not (plan_path and os.path.lexists(path := record_path(plan_path))):
        return Record()
    try:
        return _parse(path.read_text("utf-8"), in_report=note_path(plan_path).exists())
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        fault = error if isinstance(error, Unverified) else "it is not a record that sapkit wrote"
        raise Unverified(
            f"{path}: the record cannot be trusted: {fault}. Restore it from version control or a published copy."
        ) from None


def publishable_record(record: Record) -> str:
    """The record's text for a report folder. Release 0.1.0 recorded where the plan's files were, which is left out."""
    stored = json.loads(record.text)
    revealing = [entry for entry in stored["entries"] if names_outside_files(entry.get("written", {}))]
    for entry in revealing:
        entry |= {"written": without_paths(entry["written"]), "withheld": True}
    return json.dumps(stored, indent=2) + "\n" if revealing else record.text


def _parse(text: str, *, in_report: bool = False) -> Record:
    stored = json.loads(text, object_pairs_hook=_without_repeats)
    if stored["format"] != FORMAT:
        raise Unverified(f"its format is {stored['format']!r}, and this release of sapkit reads only {FORMAT}")
    entries: list[Entry] = []
    for number, content in enumerate(stored["entries"], 1):
        entry = _KINDS[content["kind"]].model_validate(content)
        excused = in_report and isinstance(entry, Version) and entry.withheld
        if not (excused or entry.hash == _hash(content)) or (
            isinstance(entry, Version) and entry.digest != digest(entry.plan)
        ):
            raise Unverified(f"entry {number} was edited")
        if entry.previous != (entries[-1].hash if entries else None) or (entry.kind == "freeze") == bool(entries):
            raise Unverified(f"the chain breaks at entry {number}, so an entry was removed or moved")
        entries.append(entry)
    if not entries or stored["head"] != entries[-1].hash:
        raise Unverified("its last entry is missing")
    return Record(tuple(entries), text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Tree:
    """A repeated key would show a reader one value and the hash another."""
    if len(tree := dict(pairs)) < len(pairs):
        raise Unverified("a key is repeated")
    return tree


def _hash(content: Tree) -> str:
    return digest({key: value for key, value in content.items() if key != "hash"})


def append(plan_path: Path, compose: Callable[[Record], Sequence[Tree]]) -> tuple[Entry, ...]:
    """Add the entries that `compose` makes from the record, all or none, and return them.

    Writers take turns, and each reads the record during its turn, so none overwrites another's entry.
    """
    from filelock import FileLock

    path = record_path(plan_path)
    with FileLock(path.with_name(f".{path.name}.turn")):
        record = read_record(plan_path)
        contents = compose(record)
        if not contents:
            return ()
        entries, head = json.loads(record.text)["entries"] if record.entries else [], record.head
        stamp = {
            "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "sapkit": __version__,
            "commit": _commit(path.parent),
        }
        for content in contents:
            entry = {"kind": content["kind"], **stamp, **content, "previous": head}
            head = _hash(entry)
            entries.append(entry | {"hash": head})
        longer = _parse(json.dumps({"format": FORMAT, "head": head, "entries": entries}, indent=2) + "\n")
        _replace(path, longer.text)
    return longer.entries[len(record.entries) :]


def _replace(path: Path, text: str) -> None:
    """A reader, or a run after a crash, finds the old file or the new one, whole."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as stream:
            stream.write(text.encode())
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    draft.replace(path)


def _commit(folder: Path) -> str | None:
    """The git commit that the plan's folder is at, if it is at one."""
    try:
        git = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=folder, capture_output=True, text=True)
    except OSError:
        return None
    return None if git.returncode else git.stdout.strip()
