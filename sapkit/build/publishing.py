"""Move a finished report into its folder, replacing only what sapkit wrote there.

The manifest lists each file that a build wrote, with its digest. A file that is not listed, or has changed since,
belongs to the user.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from sapkit.build.keeping import require_nothing_lost
from sapkit.errors import InputError, listed

_STATE = ".sapkit"
_MANIFEST = f"{_STATE}/manifest.json"

Manifest = dict[str, list[str]]


def publish(staged: Path, folder: Path, inputs: Collection[Path]) -> None:
    """Make `folder` hold the staged files. The build's own inputs are never replaced or removed, whoever wrote them."""
    new = {path.relative_to(staged).as_posix(): _digest(path) for path in sorted(staged.rglob("*")) if path.is_file()}
    try:
        _survey(new, folder, inputs)  # a refusal leaves no trace in a folder that sapkit has never written to
    except (InputError, OSError):
        # Anywhere else, another build may have been moving its files. Only a survey under the lock can tell.
        if not (folder / _STATE).is_dir():
            raise
    (folder / _STATE).mkdir(parents=True, exist_ok=True)
    # Signals interrupt only the main thread, and leaving the pool waits for the worker: a report is never half moved.
    with FileLock(folder / _STATE / "lock"), ThreadPoolExecutor(1) as pool:
        pool.submit(_replace, staged, new, folder, inputs).result()


def _survey(new: dict[str, str], folder: Path, inputs: Collection[Path]) -> tuple[dict[str, str], set[str]]:
    """The files that are still as sapkit wrote them, and the new ones that must be written."""
    manifest = _read_manifest(folder)
    present = {name: _digest(folder / name) for name in {*manifest, *new} if os.path.lexists(folder / name)}
    ours = {name: digest for name, digest in present.items() if digest in manifest.get(name, ())}
    wanted = {name for name in new if present.get(name) != new[name] or (name in ours and name.endswith(".ipynb"))}
    kept = {path.resolve() for path in inputs}
    if read := sorted(name for name in wanted & set(present) if (folder / name).resolve() in kept):
        raise InputError(f"{folder}: the report would replace its own input, {listed(read)}. Choose another with -o.")
    parents = {parent for name in wanted for parent in (folder / name).parents if os.path.lexists(parent)}
    blocked = {*(wanted & set(present) - set(ours)), *(parent.name for parent in parents if not parent.is_dir())}
    if blocked:
        raise InputError(
            f"{folder}: the report would replace {listed(sorted(blocked))}, which sapkit did not write or which "
            "changed since. Move what you want to keep, or choose another folder with -o."
        )
    return {
        name: digest for name, digest in ours.items() if name in new or (folder / name).resolve() not in kept
    }, wanted


def _replace(staged: Path, new: dict[str, str], folder: Path, inputs: Collection[Path]) -> None:
    require_nothing_lost(staged, folder)
    ours, wanted = _survey(new, folder, inputs)
    # Copying can fail, as on a full disk, so all of it is done before anything is replaced.
    incoming = folder / _STATE / "incoming"
    try:
        for name in wanted:
            (incoming / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(staged / name, incoming / name)
        # Both versions are listed during the move, so the next build can repair one that a crash cut short.
        _write_manifest(folder, {name: [ours.get(name, ""), new.get(name, "")] for name in {*ours, *wanted}})
        for name in wanted:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (incoming / name).replace(folder / name)
        for name in ours.keys() - new.keys():
            (folder / name).unlink()
        _write_manifest(folder, {name: [new[name]] for name in new if name in ours or name in wanted})
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def _read_manifest(folder: Path) -> Manifest:
    """A manifest that is missing or damaged lists nothing, and one that was edited cannot point outside its folder."""
    try:
        entries = json.loads((folder / _MANIFEST).read_bytes()).items()
    except (OSError, ValueError, AttributeError):
        return {}
    inside = folder.resolve()
    return {name: list(filter(None, known)) for name, known in entries if inside in (folder / name).resolve().parents}


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    draft = folder / f"{_MANIFEST}.new"
    draft.write_text(json.dumps(manifest, indent=1, sort_keys=True) + "\n")
    draft.replace(folder / _MANIFEST)


def _digest(path: Path) -> str:
    """Of a notebook only the cells' sources count, so running it again in Jupyter does not make it the user's."""
    if path.is_symlink() or not path.is_file():
        return "not a file"
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        try:
            sources = ("".join(cell["source"]) for cell in json.loads(content)["cells"])
            content = json.dumps(list(filter(None, sources))).encode()
        except (ValueError, LookupError, TypeError):
            return "not a notebook"
    return hashlib.sha256(content).hexdigest()
