"""What a rebuild may not cost: a folder's results, or its copy of a record that the plan no longer has."""

from contextlib import suppress
from pathlib import Path

from sapkit.errors import InputError
from sapkit.registry.archive import CELLS, PLAN, read_archive
from sapkit.registry.record import read_record, record_path


def require_nothing_lost(staged: Path, folder: Path) -> None:
    """Refuse to put the staged report in the place of one that holds more."""
    if _has_results(folder) and not _has_results(staged):
        raise InputError(
            f"{folder}: it is a report of results, and this build has none, so its {CELLS} and findings would be "
            "lost. Name the results with --data, choose another folder with -o, or delete this one."
        )
    earlier, present = _hashes(folder), _hashes(staged)
    if earlier != present[: len(earlier)]:
        raise InputError(
            f"{record_path(folder / PLAN)}: it has entries that the plan's record lacks, and may be their only copy. "
            "Move the folder away to keep it, or choose another with -o."
        )


def _has_results(folder: Path) -> bool:
    with suppress(InputError):  # a damaged file is no longer sapkit's, and is never replaced
        archive = read_archive(folder / PLAN)
        return bool(archive and not archive.dry_run and (folder / CELLS).exists())
    return False


def _hashes(folder: Path) -> list[str]:
    with suppress(InputError):
        return [entry.hash for entry in read_record(folder / PLAN).entries]
    return []
