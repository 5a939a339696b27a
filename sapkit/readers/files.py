"""Finding results files, and opening them within limits."""

import glob
import json
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sapkit.errors import InputError, suggest

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_BYTES = 4 * 10**9
MAX_MEMBER_BYTES = 10**9
MAX_EXPANSION = 500
"""An archive may unpack to this many times its size, or to `_ALWAYS_ALLOWED` bytes if that is more."""
_ALWAYS_ALLOWED = 10**8

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_HELM_STATS = "per_instance_stats"
LM_EVAL_DATE = r"\d{4}-\d\d-\d\dT[^_]+"
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", *PARQUET, ".eval", *WORKBOOKS)
_BYSTANDERS = re.compile(r"[.~].*|.*\.(lock|archive)\.json|logs\.json|listing\.json|eval-set\.json")
"""Hidden and temporary files, sapkit's own records, and Inspect's indexes."""


def find_files(names: Iterable[Path], ignored: Iterable[Path] = ()) -> list[Path]:
    """Each file once, from paths, globs and folders. A Harbor job's folder counts as one file."""
    skipped, found = {path.resolve() for path in ignored}, dict[Path, Path]()
    here = Path.cwd()
    for name in map(Path, names):
        paths = [file for path in ([name] if name.exists() else _matches(name)) for file in _within(path)]
        if not name.is_file():
            paths = [path for path in paths if path.resolve() not in skipped]
        if not paths:
            raise InputError(f"{name}: there are no results files here. sapkit looks for {', '.join(_SUFFIXES)}.")
        for path in paths:
            found.setdefault(path.resolve(), path.relative_to(here) if here in path.parents else path)
    stems: dict[Path, Path] = {}
    for path in (path for path in found.values() if path.suffix.lower() in _SUFFIXES):
        if (twin := stems.setdefault(path.with_suffix(""), path)) != path:
            raise InputError(
                f"{twin} and {path.name} look like one table saved twice. Name one of them, or rename one."
            )
    return [path for full, path in found.items() if full.parent.parent not in found]  # a trial is part of its job


def is_at_hand(name: Path) -> bool:
    """Whether a path, glob or folder holds any results file yet."""
    try:
        paths = [name] if name.exists() else _matches(name)
    except InputError:
        return False
    return any(file for path in paths for file in _within(path))


def _matches(pattern: Path) -> list[Path]:
    root = next(parent for parent in pattern.parents if parent.exists())
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207 (skips hidden files)
    if not names:
        near = (path.name for path in root.iterdir() if path.suffix.lower() in _SUFFIXES or path.is_dir())
        raise InputError(
            f"{pattern}: there is no such file. {suggest(pattern.relative_to(root).parts[0], sorted(near))}"
        )
    return [root / name for name in sorted(names) if not _BYSTANDERS.fullmatch(Path(name).name)]


def _within(path: Path) -> Iterator[Path]:
    """The results files at or under a path. Of a harness's folder, only those that hold its runs."""
    if not path.is_dir():
        yield from _standing_for(path)
        return
    for name, folders, files in os.walk(path):
        folder = Path(name)
        folders[:] = sorted(inner for inner in folders if not _is_passed_over(folder / inner))
        helm_runs = [inner for inner in folders if json_files(folder / inner, _HELM_STATS)]
        if helm_runs or (folder.name == "benchmark_output" and "runs" in folders):
            folders[:] = helm_runs or ["runs"]
        elif _is_job(folder):
            folders.clear()
            yield folder
        elif runs := json_files(folder, _HELM_STATS) or list(filter(_is_trial, json_files(folder, "result"))):
            folders.clear()
            yield from runs
        else:
            for file in sorted(files):
                if file.lower().endswith(_SUFFIXES) and not _BYSTANDERS.fullmatch(file):
                    yield from _standing_for(folder / file)


def _is_passed_over(folder: Path) -> bool:
    """A hidden folder, Inspect's checkpoints, or a report, which holds a copy of the cells."""
    return folder.name.startswith(".") or folder.suffix == ".checkpoints" or (folder / "report.html").exists()


def _standing_for(file: Path) -> list[Path]:
    """A harness's file of totals or settings stands for the files beside it that hold the runs."""
    if file.suffix.lower() != ".json":
        return [file]
    if file.stem == "result" and _is_job(file.parent):
        return [file.parent]
    if runs := json_files(file.parent, _HELM_STATS):
        return runs
    date = re.search(rf"_({LM_EVAL_DATE})$", file.stem)
    return (date and json_files(file.parent, f"samples_*_{glob.escape(date[1])}", ".jsonl")) or [file]


def _is_job(folder: Path) -> bool:
    return any(map(_is_trial, json_files(folder, "*/result")))


def _is_trial(file: Path) -> bool:
    return b'"trial_name"' in (text := read_bytes(file)) and b'"n_total_trials"' not in text


def json_files(folder: Path, stem: str, suffix: str = ".json") -> list[Path]:
    """The files whose stem fits a glob, with the suffix in any case."""
    return sorted(folder.glob(stem + re.sub(r"\w", lambda letter: f"[{letter[0]}{letter[0].upper()}]", suffix)))


def json_in(folder: Path, stem: str) -> Any:
    """What a folder's file of that name holds, or None if there is no such file."""
    return next(map(read_json, json_files(folder, stem)), None)


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a results file may have {MAX_BYTES:,} bytes. Split it, or save it as Parquet.")
    return path.read_bytes()


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path), path)


def parse_json(source: bytes, name: object, line: int = 0) -> Any:
    """`line` is the line's number, if the source is one line of a file."""
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        place = f"line {line or error.lineno}: not valid JSON at character {error.colno}"
        raise InputError(f"{name}, {place}: {_json_fault(error)}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: this is not UTF-8 text. Save it again, as UTF-8.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name}: its JSON is nested too deeply, or has a number too long, to be read.") from None


def _json_fault(error: json.JSONDecodeError) -> str:
    """The cause and the remedy."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not (before or after):
        return "the file is empty. Save or copy it again."
    if not after or error.msg.startswith("Unterminated"):
        return "it is cut short. Save or copy it again, once it is complete."
    if after.startswith("```"):
        return "there is a Markdown fence, ```. Delete the fence's lines."
    if after.startswith(("//", "/*", "#")):
        return "there is a comment, which JSON does not allow. Delete it."
    if re.match(r",\s*[]}]", before[-1:] * (after[0] != ",") + after):
        return "a comma follows the last item. Delete it."
    if error.msg == "Extra data":
        return "more follows the first value. A file with an object on each line must end in .jsonl."
    return f"{after.splitlines()[0][:30]!r} cannot stand there. Check the quotes, commas and brackets."


@contextmanager
def open_archive(path: Path) -> Iterator["zipfile.ZipFile"]:
    """A ZIP archive whose stated sizes are within the limits. No member is read past its stated size."""
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = [member.file_size for member in archive.infolist()]
            limit = max(_ALWAYS_ALLOWED, MAX_EXPANSION * path.stat().st_size)
            if sum(sizes) > limit or max(sizes, default=0) > MAX_MEMBER_BYTES:
                raise InputError(
                    f"{path}: it unpacks to {sum(sizes):,} bytes. The limits are {MAX_EXPANSION} times its size, and "
                    f"{MAX_MEMBER_BYTES:,} bytes in any part. Export its results as CSV."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: not a sound {path.suffix} file ({error}). Save or copy it again.") from None
