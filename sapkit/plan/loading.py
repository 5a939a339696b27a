"""From a file and `KEY=VALUE` overrides to a plan, or to one message that says what to change."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sapkit.errors import InputError
from sapkit.plan.document import MAX_BYTES, parse
from sapkit.plan.schema import Plan


def load_plan(path: str | PathLike[str], overrides: Iterable[str] = ()) -> Plan:
    """Read and validate a YAML plan.

    `path` is the file, or a folder that holds `plan.yaml`. Each override is `dotted.key=value`, with the value in
    YAML; a string holds one to a line. Raises `InputError` for anything that the user must change.
    """
    file = Path(path) / "plan.yaml" if Path(path).is_dir() else Path(path)
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".eval"):
        raise InputError(
            f"{file}: these look like results, not a plan. Give them with --data, or to `sapkit init --from`."
        )
    try:
        with file.open("rb") as stream:
            document = parse(stream.read(MAX_BYTES + 1), str(file))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Name a YAML plan; `sapkit init` writes one.") from None
    if not isinstance(document.value, dict):
        raise InputError(f"{file}: a plan is a YAML mapping of keys to values. `sapkit init` writes one.")
    settings = tuple(filter(str.strip, overrides.splitlines() if isinstance(overrides, str) else overrides))
    overridden = [_apply(document.value, setting) for setting in settings]
    try:
        plan = Plan.model_validate(document.value)
    except ValidationError as error:
        key, message = _explain(error.errors()[0])
        by_override = any(f"{key}.".startswith(f"{own}.") or own.startswith(f"{key}.") for own in overridden)
        place = f"{file}, with --set" if by_override else document.place(key)
        raise InputError(": ".join(filter(None, (place, key, message)))) from None
    plan._path, plan._overrides = file.absolute(), settings
    return plan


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
