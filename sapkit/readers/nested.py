"""JSON whose keys are names, such as `{arm: {task: {...}}}` and `{task: [scores]}`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sapkit.errors import InputError
from sapkit.plan.layout import fields_of
from sapkit.readers.records import MAX_DEPTH, from_records
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, fold
from sapkit.readers.values import is_missing, plain_number, truth
from sapkit.readers.vocabulary import BASELINES, COSTS, OUTCOMES, ROLES, SEED_WORD, SPLITS, named_for, words_in

_WRAPPERS = ("results", "scores", "runs", "data", "tasks", "models", "instances", "samples")
_FIELD = re.compile(rf"({'|'.join((*OUTCOMES, *COSTS, *SPLITS))}|metrics?|config|params|meta(data)?|std|n)s?")
_FEW = 4
"""A lone file's only level of names is taken for arms if it has at most this many."""


def from_nested(path: Path, value: Any, request: Request, alone: bool) -> Sheet | None:
    """The runs under `layout.nesting`, or else under the levels that the keys suggest. None if they suggest none.

    `alone` says that no other file is being read, so the arms cannot be in the files' names.
    """
    shared, value = _unwrapped(value)
    value = _measures_inside(value)
    if not (nesting := request.layout.nesting):
        levels, fields = _levels(value)
        taken = {role for role in ROLES if named_for(role, [*shared, *fields])}
        taken |= {role for role in ROLES if request.column_for(role) in fields_of(request.layout.file_name or "")}
        roles = _roles(levels, taken, request.arms, alone)
        nesting = tuple(map(request.column_for, roles))
    if not nesting:
        return None
    measure = request.measures[0] if len(request.measures) == 1 else "score"
    records = [shared | record for record in _records(path, value, nesting, measure)]
    return replace(from_records(path, records), nesting=nesting)


def _unwrapped(value: Any) -> tuple[dict[str, Any], Any]:
    """The results inside an object such as `{"model": "m", "results": {...}}`, and the values beside them."""
    if not isinstance(value, dict):
        return {}, value
    inner = [key for key, part in value.items() if key.casefold() in _WRAPPERS and isinstance(part, dict)]
    if len(inner) != 1:
        return {}, value
    return {key: part for key, part in value.items() if key != inner[0]}, value[inner[0]]


def _measures_inside(value: Any) -> Any:
    """`{accuracy: {arm: [...]}, loss: {arm: [...]}}` as `{arm: [{accuracy, loss}, ...]}`. Anything else as it is."""
    parts = value if isinstance(value, dict) else {}
    measures = {key: part for key, part in parts.items() if isinstance(part, dict) and _measures(key)}
    others = [part for key, part in parts.items() if isinstance(part, dict) and key not in measures]
    first = next(iter(measures.values()), {})
    levels, fields = _levels(first)
    if not levels or fields or all(map(str.isdigit, first)) or any(part.keys() == first.keys() for part in others):
        return value
    return _zipped({key: part for key, part in measures.items() if part.keys() == first.keys()})


def _zipped(measures: dict[str, Any]) -> Any:
    """Trees of one shape as one tree, with a record at each leaf."""
    trees = {name: dict(enumerate(tree)) if isinstance(tree, list) else tree for name, tree in measures.items()}
    if not (branches := {name: tree for name, tree in trees.items() if isinstance(tree, dict)}):
        return measures
    keys = dict.fromkeys(key for tree in branches.values() for key in tree)
    zipped = {key: _zipped({name: tree.get(key) for name, tree in branches.items()}) for key in keys}
    return list(zipped.values()) if isinstance(next(iter(measures.values())), list) else zipped


def _records(path: Path, value: Any, nesting: Sequence[str], measure: str) -> Iterator[dict[str, Any]]:
    """Positions in a list are counted from 1. A list below the last level holds repeats."""
    if not nesting:
        for run in value if isinstance(value, list) else [value]:
            yield run if isinstance(run, dict) else {measure: run}
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            for record in _records(path, part, nesting[1:], measure):
                yield {nesting[0]: str(key)} | record | {nesting[0]: str(key)}
    elif not is_missing(value):
        raise InputError(
            f"{path}: {value!r:.40} stands where `layout.nesting` expects a level for {nesting[0]!r}. "
            "Remove it from the file, or shorten the list."
        )


def _levels(value: Any) -> tuple[list[list[str] | None], list[str]]:
    """Each level's names from the outside in, with None for a list of values, and the innermost records' fields."""
    levels: list[list[str] | None] = []
    nodes = [value]
    while len(levels) < MAX_DEPTH:
        if levels and all(isinstance(node, list) for node in nodes):
            nodes = [item for node in nodes for item in node if not is_missing(item)]
            if nodes and all(map(_is_result, nodes)):
                return [*levels, None], []
            if _are_all(nodes, dict) and all(map(_measures, fields := _keys(nodes))):
                return [*levels, None], fields
        if not nodes or not all(isinstance(node, dict) for node in nodes):
            return (levels if nodes and all(map(_is_result, nodes)) else []), []
        keys = _keys(nodes)
        parts = [part for node in nodes for part in node.values() if not is_missing(part)]
        if not _are_names(keys, parts):
            rows = all(map(str.isdigit, keys))  # a mapping of columns, as pandas writes one
            return (levels if any(map(_is_result, parts)) and not rows else []), keys
        levels.append(keys)
        nodes = parts
    return [], []


def _keys(nodes: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for node in nodes for key in node))


def _is_result(value: Any) -> bool:
    return plain_number(value) is not None or (isinstance(value, str) and truth(value) is not None)


def _are_names(keys: list[str], parts: list[Any]) -> bool:
    """Whether keys name arms, tasks or seeds, and not a record's fields: their values are alike, and few measure."""
    if any(fold(key) in ("task", "seed") for key in keys):
        return False
    if _are_all(parts, dict) or _are_all(parts, list):
        measuring = [key for key in keys if _FIELD.fullmatch(fold(key)) or (_are_all(parts, list) and _measures(key))]
        return 2 * len(measuring) < len(keys)
    alike = all(map(_is_result, parts)) and len({isinstance(part, bool) for part in parts}) == 1
    fields = any(_FIELD.fullmatch(fold(key)) for key in keys)
    return alike and not fields and len(keys) > 1 and 4 * sum(map(_measures, keys)) < len(keys)


def _measures(key: str) -> bool:
    return bool(words_in(key, OUTCOMES + COSTS))


def _are_all(parts: list[Any], kind: type) -> bool:
    return bool(parts) and all(isinstance(part, kind) for part in parts)


def _roles(levels: list[list[str] | None], taken: set[str], arms: Sequence[str], alone: bool) -> list[str]:
    """What each level names. The arm's has the plan's arms, or else the fewest names; the task's has the most."""
    roles: dict[int, str] = {}

    def assign(role: str, depths: Sequence[int]) -> None:
        if depths and role not in {*taken, *roles.values()}:
            roles[depths[0]] = role

    def free() -> dict[int, list[str]]:
        named = {depth: keys for depth, keys in enumerate(levels) if keys and depth not in roles}
        return dict(sorted(named.items(), key=lambda level: len(level[1])))

    seeds = [
        depth for depth, keys in free().items() if all(re.fullmatch(rf"(?!s\d){SEED_WORD}\d+", key) for key in keys)
    ]
    assign("seed", [depth for depth, keys in enumerate(levels) if keys is None] + seeds)
    assign("arm", [depth for depth, keys in free().items() if set(keys) & set(arms)])
    worded = {depth: keys for depth, keys in free().items() if not all(map(str.isdigit, keys))}
    if alone and not arms:
        baseline = [depth for depth, keys in worded.items() if len(keys) <= 3 * _FEW and any(map(_is_baseline, keys))]
        assign("arm", baseline + [depth for depth, keys in worded.items() if len(free()) > 1 or len(keys) <= _FEW])
        assign("arm", [depth for depth, keys in free().items() if "seed" in taken and len(keys) <= _FEW])
    numbered = [depth for depth in sorted(free(), reverse=True) if depth not in worded]
    assign("seed", numbered if len(free()) > 1 else [])
    assign("task", list(free())[::-1])
    spare = (f"group{number if number > 1 else ''}" for number in range(1, len(levels) + 1))
    return [roles.get(depth) or next(spare) for depth in range(len(levels))]


def _is_baseline(key: str) -> bool:
    return any(re.fullmatch(words, key.casefold()) for words in (*BASELINES, "ours|(no|without)[ _-].+"))
