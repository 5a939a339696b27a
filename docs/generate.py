"""Write the pages that follow from the code: the plan reference, its JSON Schema, and the commands."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
# Commands and API

| Exit status | Means |
|---|---|
| 0 | The command ran, whatever the verdict |
| 1 | `verify` or `check` failed, or `--require VERDICT` is unmet |
| 2 | Bad input. One message names the file, the place, the value and the remedy |

`PLAN` is a file, or a folder that holds `plan.yaml`. `make reference` writes this page from the code.

## Python

```python
import sapkit

plan = sapkit.load_plan(sapkit.example("documentation-experiment"))
results = sapkit.analyze(plan)  # or analyze(plan, data), with paths or a DataFrame
print(results.verdict, results.reason)
print(results.to_frame()[["comparison", "endpoint", "estimate", "p_adjusted"]])

study = sapkit.open_study(plan)  # the cells, and all that the chapters show
differences = study.units(results.findings[1])["difference"]
print(sapkit.signed_rank(differences).p, sapkit.hodges_lehmann(differences).ci_low)
print(sapkit.signed_rank_power(pairs=10, effect=1, alpha=0.05, studies=20_000, seed=0).power)
```

Bad input raises `sapkit.InputError`. `load_plan`, `analyze` and `open_study` take `overrides`, a list of `KEY=VALUE`.

## results.json

`sapkit analyze --json` prints it, and `results.to_dict()` returns it. It is strict JSON, with `null` for a number that
does not exist. It always has `format` (1), `verdict`, `reason`, `registered`, `post_hoc_verdict`, `simulated`, and the
lists `findings`, `axes`, `sizing` and `precision`. With results it adds `arms`, and with claims `claims`.

| Field of a finding | Holds |
|---|---|
| `family`, `comparison`, `endpoint`, `pocket` | Which finding it is |
| `status`, `reason` | `tested`, `descriptive` or `untestable`, and why it is not tested |
| `method` | The test, and whether it is exact |
| `units`, `pairs` | What the test counted; the cells that could be paired |
| `estimate`, `ci_low`, `ci_high` | Treatment minus comparator, or over it if `scale` is `ratio`. Rates are shares |
| `p`, `p_adjusted`, `significant`, `leans` | The test, and whether it points to `better`, `worse` or `equivalent` |
| `median`, `cliffs_delta`, `cohens_d`, `relative_improvement` | Effect sizes, where the test has them |
| `attrition_gap` | The difference between `observed_treatment` and `observed_comparator` |
| `bound`, `non_inferior` | Under the margin rule. `bound` is positive in the treatment's favour |
"""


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


def pages() -> dict[str, str]:
    return {
        "plan.md": plan_reference(),
        "plan.schema.json": json.dumps(lenient(schema()), indent=1) + "\n",
        "commands.md": "\n".join([COMMANDS_INTRO.rstrip(), *commands(build_parser())]) + "\n",
    }


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
