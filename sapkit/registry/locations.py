"""The keys of a plan that say where its files are. Their values are paths of the author's machine."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from sapkit.plan.base import as_list

LOCATIONS = ("data", "labels", "layout.attributes", "power.pilot", "sizing.manifest", "sizing.results.file")
WITHHELD = "(withheld)"


def relocated(value: Any, names: Mapping[str, Any], key: str = "") -> Any:
    """A plan's tree, or the part of it at a dotted `key`, with other values at those keys of `names` that it has."""
    if key in names:
        return deepcopy(names[key])
    if isinstance(value, dict):
        return {name: relocated(item, names, f"{key}.{name}" if key else name) for name, item in value.items()}
    return value


def without_paths(tree: dict[str, Any]) -> dict[str, Any]:
    """The tree with a placeholder for its files, so that it is still a valid plan."""
    return relocated(tree, {key: WITHHELD for key, _ in _paths(tree)})


def names_outside_files(tree: dict[str, Any]) -> bool:
    """Whether any of its paths leaves the plan's folder, and so says something of the machine."""
    paths = (kind(path) for _, path in _paths(tree) for kind in (PurePosixPath, PureWindowsPath))
    return any(path.anchor or ".." in path.parts or path.parts[:1] == ("~",) for path in paths)


def _paths(tree: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key in LOCATIONS:
        value: Any = tree
        for name in key.split("."):
            value = (value or {}).get(name)
        yield from ((key, path) for path in as_list(value or []))
