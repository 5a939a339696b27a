"""A plan set against its record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from sapkit.plan import Plan, load_plan
from sapkit.registry.archive import PLAN, Archive, as_archived, read_archive
from sapkit.registry.control import control_changes, evidence_of, hash_files
from sapkit.registry.directions import require_directions
from sapkit.registry.meaning import Tree, differences, meaning, with_recorded_defaults
from sapkit.registry.record import Change, Record, Unverified, read_record
from sapkit.registry.sources import Source, line_range, read_lines, require_lines, sources_of

_SHOWN = 20


@dataclass(frozen=True)
class Inspection:
    """A plan with its record, its citations, and whatever differs from the record."""

    plan: Plan
    """With the defaults that it was frozen under."""
    record: Record
    archive: Archive | None
    """Set when the plan is the copy in a report folder."""
    sources: tuple[Source, ...]
    cited: dict[str, list[str]]
    """The cited lines that exist, by `FILE:FIRST-LAST`."""
    files: dict[str, str]
    """The hashes of the control's files, once the control is frozen."""
    plan_changes: tuple[Change, ...]
    control_changes: tuple[Change, ...]

    @property
    def meaning(self) -> Tree:
        return meaning(self.plan, self.record.versions[-1].plan if self.record.entries else None)

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The control's files, in a report folder, which does not hold them."""
        return tuple(self.record.controls[-1].control) if self.archive and self.record.controls else ()

    @property
    def awaits_control(self) -> bool:
        """Whether a second freeze is still to come."""
        plan = self.plan
        due = plan.control or self.cited or evidence_of(plan) or (plan.shakedown and plan.shakedown.unrecorded)
        return bool(due) and not self.record.controls

    def require_citations(self) -> None:
        for source in self.sources:
            if source.kind == "lines":
                require_lines(self.plan, source, self.cited.get(source.text))

    def require_unchanged(self, limit: int | None = _SHOWN) -> None:
        if changes := self.plan_changes + self.control_changes:
            lines = [f"  {change}" for change in changes[:limit]]
            if len(lines) < len(changes):
                lines.append(f"  and {len(changes) - len(lines)} more, which `sapkit verify` lists")
            raise Unverified(
                f"{self.plan.path}: changed since {self.record.versions[-1].label} was frozen:\n"
                + "\n".join(lines)
                + "\nUndo the change, or record it with `sapkit amend`. To try out a rule, use --set."
            )
        self.require_citations()


def inspect(plan: Plan, record: Record, archive: Archive | None = None) -> Inspection:
    """Compare a plan, its control and its cited lines with the record's latest entries."""
    plan = _as_frozen(plan, record)
    plan_changes: Iterable[Change] = ()
    if record.entries:
        version = record.versions[-1]
        found = differences(version.plan, meaning(plan, version.plan))
        plan_changes = (Change(key=key, before=before, after=after) for key, before, after in found)
    sources = sources_of(plan)
    rewritten = set(map(Path, [PLAN, *plan.bibliography] if archive else []))  # a report folder's are not true copies
    cited = {}
    for source in (source for source in sources if source.kind == "lines"):
        lines = None if Path(line_range(source.text)[0]) in rewritten else read_lines(plan, source)
        if lines is None and archive:
            lines = archive.cited.get(source.text)
        if lines is not None:
            cited[source.text] = lines
    files: dict[str, str] = {}
    changes: Iterable[Change] = ()
    if record.controls:
        frozen = record.controls[-1]
        names = tuple(name for name in frozen.control if Path(name) not in rewritten) if archive else plan.control
        files = hash_files(plan, names)
        changes = control_changes(frozen, frozen.control | files if archive else files, cited, evidence_of(plan))
    return Inspection(plan, record, archive, sources, cited, files, tuple(plan_changes), tuple(changes))


def verify(plan: Plan, limit: int | None = _SHOWN) -> Inspection:
    """Refuse a plan that differs from its record, showing `limit` differences. Overrides are no part of that."""
    record, archive = read_record(plan.path), read_archive(plan.path)
    plan = as_archived(plan, archive) if archive else plan
    as_written = inspect(load_plan(plan.path) if plan.path and plan.overrides else plan, record, archive)
    as_written.require_unchanged(limit)
    require_directions(plan, record, archive)
    if not plan.overrides:
        return as_written
    overridden = inspect(plan, record, archive)
    overridden.require_citations()
    return replace(overridden, cited=as_written.cited | overridden.cited)


def verify_frozen(plan: Plan, against: str | None) -> Inspection:
    """Also require a record. `against` is a published digest: the plan's present one, or any entry's hash."""
    found = verify(plan, limit=None)
    record = found.record
    if not record.entries:
        raise Unverified(f"{plan.path}: the plan has not been frozen. Run `sapkit freeze`.")
    if against is None or (published := against.strip().lower()) == record.versions[-1].digest:
        return found
    if published not in {entry.hash for entry in record.entries}:
        earlier = [version.label for version in record.versions if version.digest == published]
        fault = f"is that of {earlier[-1]}, which has been amended since" if earlier else "is not in the record"
        raise Unverified(f"{plan.path}: the digest {against!r} {fault}. Compare the record with the published copy.")
    if record.withholds:
        raise Unverified(
            f"{plan.path}: this copy of the record leaves out its author's paths, so it cannot be checked against the "
            "record's digest. Give the plan's digest, or put the original record in its place."
        )
    return found


def draft(plan: Plan) -> Inspection:
    """A plan with its citations checked, and compared with nothing."""
    record, archive = read_record(plan.path), read_archive(plan.path)
    found = inspect(_as_frozen(as_archived(plan, archive) if archive else plan, record), Record(), archive)
    require_directions(found.plan, record, archive)
    found.require_citations()
    return found


def _as_frozen(plan: Plan, record: Record) -> Plan:
    latest = record.versions[-1] if record.entries else None
    return with_recorded_defaults(plan, latest.plan, latest.written) if latest else plan
