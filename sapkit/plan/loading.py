"""From a file and `KEY=VALUE` overrides to a plan, or to one message that says what to change."""

import json
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sapkit.errors import InputError
from sapkit.plan.document import MAX_BYTES, Document, parse
from sapkit.plan.schema import Plan

PlanLike: TypeAlias = Plan | Mapping[str, Any] | str | PathLike[str]


def load_plan(source: Mapping[str, Any] | str | PathLike[str], overrides: Iterable[str] = ()) -> Plan:
    """Read and validate a plan.

    Parameters
    ----------
    source : A YAML file, a folder that holds `plan.yaml`, or a dict with the same keys.
    overrides : Settings of the form `dotted.key=value`, with the value in YAML. A string holds one to a line.

    Returns
    -------
    The plan, which is immutable. `plan.changed(unit="pair")` gives a copy with other top-level keys.

    Raises
    ------
    InputError : For anything that the user must change. It names the place, the value and the remedy.

    Examples
    --------
    >>> plan = load_plan({"endpoints": {"solved": {"kind": "binary"}}}, ["alpha=0.01"])
    >>> plan.alpha
    0.01
    """
    file = None if isinstance(source, Mapping) else _plan_file(Path(source))
    document = _read(file) if file else parse(_as_yaml(source), "the plan")
    settings = tuple(filter(str.strip, overrides.splitlines() if isinstance(overrides, str) else overrides))
    overridden = [_apply(document.value, setting) for setting in settings]
    try:
        plan = Plan.model_validate(document.value)
    except ValidationError as error:
        key, message = _explain(error.errors()[0])
        by_override = any(f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}.") for other in overridden)
        place = f"{document.name}, with --set" if by_override else document.place(key) if file else document.name
        raise InputError(": ".join(filter(None, (place, key, message)))) from None
    plan._path, plan._overrides = file and file.absolute(), settings
    return plan


def as_plan(plan: PlanLike) -> Plan:
    return plan if isinstance(plan, Plan) else load_plan(plan)


def _plan_file(path: Path) -> Path:
    file = path / "plan.yaml" if path.is_dir() else path
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".eval"):
        raise InputError(
            f"{file}: these look like results, not a plan. Give them with --data, or to `sapkit init --from`."
        )
    return file


def _read(file: Path) -> Document:
    try:
        with file.open("rb") as stream:
            document = parse(stream.read(MAX_BYTES + 1), str(file))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Name a YAML plan; `sapkit init` writes one.") from None
    if not isinstance(document.value, dict):
        raise InputError(f"{file}: a plan is a YAML mapping of keys to values. `sapkit init` writes one.")
    return document


def _as_yaml(tree: object) -> str:
    """A dict goes through YAML, so that it means just what a file with the same keys would: 7 may be a task's id."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else list(value) if isinstance(value, range) else str(value)

    return yaml.safe_dump(json.loads(json.dumps(tree, default=plain)), sort_keys=False, allow_unicode=True)


def _apply(tree: dict[str, Any], setting: str) -> str:
    """Set one dotted key, and return it. A name that itself holds dots is matched whole."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not (key and equals):
        raise InputError(f"--set {setting!r}: write KEY=VALUE, as in rules.attrition=0.1.")
    rest = key
    while rest not in tree and "." in rest:
        head = max((name for name in tree if rest.startswith(f"{name}.")), key=len, default=rest.partition(".")[0])
        tree[head] = tree.get(head) or {}
        tree, rest = tree[head], rest[len(head) + 1 :]
        if not isinstance(tree, dict):
            raise InputError(f"--set {setting!r}: {head} holds a value, not keys. Set {head} as a whole.")
    tree[rest] = parse(text, f"--set {key}").value
    return key


def _explain(error: ErrorDetails) -> tuple[str, str]:
    """The dotted key of a validation error, and its message in the plan's terms."""
    parts = [str(part) for part in error["loc"] if not str(part).startswith("[")]  # brackets mark a union's branch
    kind, context = error["type"], error.get("ctx", {})
    if "key" in context:
        return ".".join([*parts, context["key"]]), error["msg"]
    if kind == "missing":
        message = "this key is required. Add it."
    elif kind == "value_error":
        message = str(context["error"])
    elif kind in ("model_type", "dict_type"):
        message = f"{error['input']!r:.80} is not a mapping. Write it as `key: value` lines."
    else:
        rule = re.sub(r"^\w+ should", "it should", error["msg"].partition(", unable")[0])
        message = f"{error['input']!r:.80} is not allowed: {rule}."
    return ".".join(parts), message
