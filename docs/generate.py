"""Write the pages that follow from the code: the plan reference, its JSON Schema, the commands and the API."""

import argparse
import ast
import inspect
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sapkit
from sapkit import plot
from sapkit.analyses.experiment.finding import COLUMNS
from sapkit.cli import build_parser
from sapkit.plan import Plan
from sapkit.plan.comparison_sets import ComparisonSet
from sapkit.plan.document import MAX_BYTES, MAX_DEPTH, MAX_VALUES
from sapkit.plan.schema import MAX_FINDINGS

Schema = dict[str, Any]

SHORT_FORMS = {"Stated": "value", "Stratum": "items"}
"""Blocks that may be written as the value of one key."""

PLAN_INTRO = f"""\
# Plan reference

A plan is one YAML file. An unknown or repeated key is an error. Each key's type comes from this schema, so `007`,
`1.10` and `no` stay as written where a name is wanted. A list of one may be written without brackets, and an optional
key that is empty or `null` takes its default. `--set rules.attrition=0.1` changes a dotted key for one run.

A plan may have {MAX_BYTES:,} bytes, {MAX_DEPTH} levels of nesting, {MAX_VALUES:,} values and {MAX_FINDINGS:,} findings.

For completion in an editor, copy [plan.schema.json](plan.schema.json) beside the plan and start it with
`# yaml-language-server: $schema=plan.schema.json`. `make reference` writes that file and this page from the code.
"""

COMMANDS_INTRO = """\
# Commands

| Exit status | Means |
|---|---|
| 0 | The command ran, whatever the verdict |
| 1 | `verify` or `check` failed, or `--require VERDICT` is unmet |
| 2 | Bad input. One message names the file, the place, the value and the remedy |

`PLAN` is a file, or a folder that holds `plan.yaml`. `make reference` writes this page from the code.
"""

API_INTRO = """\
# Python and `results.json`

[Work in a notebook](notebooks.md) shows these in use, and `help(NAME)` adds an example to each. Bad input raises
`sapkit.InputError`. `make reference` writes this page from the code.

## results.json

`sapkit analyze --json` prints it, and `results.to_dict()` returns it. It is strict JSON, with `null` for a number that
does not exist. It always has `format` (1), `verdict`, `scope`, `reason`, `registered`, `post_hoc_verdict` and
`simulated`, and the lists `findings`, `arms`, `axes`, `sizing`, `precision` and `leaderboard`. A plan's other blocks
add their own.

## A finding

These are the columns of `sapkit.correct`, the attributes of a `sapkit.Finding`, and the fields in `results.json`.
Differences are treatment minus comparator, or treatment over comparator if `scale` is `ratio`. Rates are shares.

| Column | Holds |
|---|---|"""


def schema() -> Schema:
    """Pydantic's schema, with the set of comparisons that the loader expands."""
    found = Plan.model_json_schema()
    found["$defs"]["ComparisonSet"] = ComparisonSet.model_json_schema()
    comparisons = found["properties"]["comparisons"]
    comparisons["additionalProperties"] = {
        "anyOf": [comparisons["additionalProperties"], {"$ref": "#/$defs/ComparisonSet"}]
    }
    return found


def lenient(node: Any, in_properties: bool = False) -> Any:
    """The schema as an editor must see it: YAML types some names as numbers, and the loader allows short forms."""
    if isinstance(node, list):
        return [lenient(item) for item in node]
    if not isinstance(node, dict):
        return node
    if in_properties:
        return {key: lenient(value) for key, value in node.items()}
    own = {
        key: value if key == "default" else lenient(value, key in ("properties", "$defs"))
        for key, value in node.items()
        if key != "title"
    }
    notes = {key: own[key] for key in ("description", "default") if key in own}
    if "oneOf" in own:
        own["anyOf"] = own.pop("oneOf")
    if own.get("type") == "string" and "enum" not in own:
        return own | {"type": ["string", "number", "boolean"]}
    if own.get("type") == "array" and "items" in own:
        return notes | {"anyOf": [own, own["items"]]}
    if key := SHORT_FORMS.get(node.get("title", "") if "properties" in node else ""):
        return notes | {"anyOf": [own, own["properties"][key]]}
    if own.get("type") == "object" and not own.get("required"):
        return own | {"type": ["object", "null"]}
    return own


def kind(node: Schema) -> str:
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if options := node.get("anyOf", node.get("oneOf")):
        return " or ".join(dict.fromkeys(kind(option) for option in options if option.get("type") != "null"))
    if "enum" in node or "const" in node:
        return ", ".join(f"`{value}`" for value in node.get("enum", [node.get("const")]))
    if node["type"] == "array":
        return f"list of {kind(node.get('items') or node['prefixItems'][0])}"
    if node["type"] == "object":
        return f"names to {kind(node['additionalProperties'])}"
    return {"string": "text", "integer": "count", "boolean": "true or false"}.get(node["type"], node["type"])


def block(name: str, node: Schema) -> Iterator[str]:
    yield f"\n## {name}\n\n{node['description']}\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|"
    for key, field in node["properties"].items():
        value = field.get("default")
        default = (
            "" if value is None or value == [] or isinstance(value, dict) else f"`{json.dumps(value)}`".replace('"', "")
        )
        meaning = " ".join(field.get("description", "").split()).replace("|", "\\|")
        yield f"| `{key}` | {kind(field)} | {'required' if key in node.get('required', ()) else default} | {meaning} |"


def plan_reference() -> str:
    """Blocks come in the order in which they are first named."""
    found = schema()
    lines, queue = [PLAN_INTRO.rstrip()], ["Plan"]
    for name in queue:
        own = list(block(name, found["$defs"].get(name, found)))
        queue += [linked for linked in dict.fromkeys(re.findall(r"\[(\w+)\]\(#", "".join(own))) if linked not in queue]
        lines += own
    return "\n".join(lines) + "\n"


def commands(parser: argparse.ArgumentParser) -> Iterator[str]:
    """A table for each command that has no commands of its own."""
    nested = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    for command in nested[0].choices.values() if nested else ():
        yield from commands(command)
    if not nested:
        yield f"\n## {parser.prog}\n\n{parser.description}\n\n| Argument | Meaning |\n|---|---|"
        for action in parser._actions[1:]:
            value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
            usage = f"{', '.join(action.option_strings)} {value}{'...' if action.nargs == '+' else ''}".strip()
            yield f"| `{usage}` | {(action.help or '') % vars(action)} |"


def finding_columns() -> Iterator[str]:
    """From the sentence under each attribute of `Finding`."""
    body = ast.parse(inspect.getsource(sapkit.Finding)).body[0].body
    for attribute, below in itertools.pairwise(body):
        if isinstance(attribute, ast.AnnAssign) and attribute.target.id in COLUMNS:
            yield f"| `{attribute.target.id}` | {' '.join(below.value.value.split())} |"


def function(name: str, found: Any) -> str:
    """Its signature without types, and its docstring as Markdown, up to the example."""
    signature = inspect.signature(found)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    text = re.split(r"\n+(?:Examples\n-+|>>>)", inspect.getdoc(found))[0]
    text = re.sub(r"^([\w, ]+) : ", r"- `\1`: ", re.sub(r"Parameters\n-+\n", "", text), flags=re.MULTILINE)
    text = re.sub(r"Returns\n-+\n(.)", lambda first: f"**Returns** {first[1].lower()}", text)
    return f"\n## {name}\n\n`{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}`\n\n{text}"


def api_reference() -> str:
    public = {f"{home.__name__}.{name}": getattr(home, name) for home in (sapkit, plot) for name in home.__all__}
    functions = [function(name, found) for name, found in public.items() if inspect.isfunction(found)]
    return "\n".join([API_INTRO, *finding_columns(), *functions]) + "\n"


def pages() -> dict[str, str]:
    return {
        "plan.md": plan_reference(),
        "plan.schema.json": json.dumps(lenient(schema()), indent=1) + "\n",
        "api.md": api_reference(),
        "commands.md": "\n".join([COMMANDS_INTRO.rstrip(), *commands(build_parser())]) + "\n",
    }


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
