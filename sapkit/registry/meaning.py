"""What a plan means, as plain JSON, whatever its comments, key order and spelling of numbers."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from sapkit.plan import Plan
from sapkit.plan.base import Block
from sapkit.plan.endpoints import Endpoint
from sapkit.plan.experiment import Family, Pocket
from sapkit.plan.layout import Layout
from sapkit.plan.looks import Looks
from sapkit.plan.power import Power
from sapkit.plan.registration import ExitCondition
from sapkit.plan.sizing import Scores, Sizing

Tree = dict[str, Any]

NOT_RULES: dict[type[Block], set[str]] = {
    Plan: {"data", "labels", "simulated", "claims", "notes"},
    Layout: {"attributes", "sheet", "encoding"},
    Power: {"pilot"},
    Sizing: {"manifest"},
    Scores: {"file"},
    ExitCondition: {"met", "evidence"},
}
"""Keys that say where files are, what happened, or what a paper made of it. Any other key is a rule."""


def digest(value: Any) -> str:
    """The SHA-256 of a value as canonical JSON: sorted keys, no spaces, ASCII only."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def meaning(plan: Plan, recorded: Tree | None = None) -> Tree:
    """The plan's rules with every default resolved. A key that is empty by default appears only once it is filled.

    Beside a `recorded` meaning, a key that it lacks is left out while at its default, as an older release had none.
    """
    return _plain(plan, recorded, plan, "")


def _plain(value: Any, recorded: Any, plan: Plan, name: str) -> Any:
    if isinstance(value, Block):
        return dict(_rules(value, recorded if isinstance(recorded, dict) else None, plan, name))
    if isinstance(value, dict):
        known = recorded if isinstance(recorded, dict) else {}
        return {str(key): _plain(item, known.get(str(key)), plan, key) for key, item in value.items()}
    if isinstance(value, tuple | list):
        items = dict(enumerate(recorded)) if isinstance(recorded, list) else {}
        return [_plain(item, items.get(index), plan, name) for index, item in enumerate(value)]
    return int(value) if isinstance(value, float) and value.is_integer() else to_jsonable_python(value)


def _rules(block: Block, recorded: Tree | None, plan: Plan, name: str) -> Iterator[tuple[str, Any]]:
    resolved = _resolved(block, plan, name)
    for key, field in type(block).model_fields.items():
        if any(isinstance(block, kind) and key in keys for kind, keys in NOT_RULES.items()):
            continue
        given = getattr(block, key)
        value = _plain(resolved.get(key, given), (recorded or {}).get(key), plan, key)
        optional = value in (None, "", [], {}) or (recorded is not None and key not in recorded)
        if (
            field.is_required()
            or not optional
            or _plain(given, None, plan, key) != _plain(field.default, None, plan, key)
        ):
            yield key, value


def _resolved(block: Block, plan: Plan, name: str) -> Tree:
    """The keys whose meaning depends on other keys. A family is a product of its lists, in whatever order."""
    if isinstance(block, Family):
        lists = {key: sorted(getattr(block, key)) for key in ("comparisons", "endpoints", "pockets")}
        return lists | {"alpha": block.alpha or plan.alpha, "correction": block.applied_correction}
    if isinstance(block, Looks):
        return {"at": block.counts(plan)}
    if isinstance(block, Pocket):
        return {"seeds": plan.registered_seeds(name) or None}
    if isinstance(block, Endpoint):
        pairings = {spec.paired for spec in plan.findings if spec.endpoint == name}
        test = block.test_for(paired=pairings != {False}, of_means=plan.reads_means)
        return {
            "column": None if block.sum else block.column or name,
            "test": test,
            "reduce": block.reduce_for(test),
        }
    return {}


def with_recorded_defaults(plan: Plan, recorded: Tree, written: Tree) -> Plan:
    """The plan with the defaults it was frozen under, wherever this release's own have since moved."""
    try:
        today = meaning(Plan.model_validate(written), recorded)
        if today == recorded:
            return plan
        return plan.changed(**_restore(plan.model_dump(exclude_unset=True), written, recorded, today))
    except ValidationError:
        return plan  # the difference from the record then names the key


def _restore(given: Tree, written: Tree, recorded: Tree, today: Tree) -> Tree:
    for key, value in recorded.items():
        if value == today.get(key):
            continue
        if key not in given and key not in written:
            given[key] = value
        elif isinstance(given.get(key), dict) and isinstance(value, dict):
            _restore(given[key], written.get(key) or {}, value, today.get(key, {}))
    return given


def differences(before: Any, after: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each dotted key whose value differs, with both values. An absent value is None."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from differences(before.get(name), after.get(name), f"{key}.{name}" if key else name)
    elif before != after:
        yield key, before, after


def walk(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every dotted key with its value, each block before its own keys."""
    for key, value in tree.items():
        yield f"{prefix}{key}", value
        if isinstance(value, dict):
            yield from walk(value, f"{prefix}{key}.")
