"""A short commented plan that runs on the files from which it was guessed."""

import json
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sapkit.drafting.guessing import Guess, guess_files
from sapkit.drafting.vocabulary import (
    BASELINES,
    BOOKKEEPING,
    COSTS,
    FINISHED,
    OUTCOMES,
    ROLES,
    STATES,
    words_in,
)
from sapkit.errors import InputError, listed
from sapkit.plan.directions import ERRORS
from sapkit.plan.layout import Layout

Blocks = dict[str, dict[str, Any]]

NOT_REGISTERED = "A plan written after the results are known is not pre-registered."
_TOKENS = ("input_tokens", "output_tokens", "cache_creation_tokens")
_MOST_ENDPOINTS = 3
_WIDTH = 118
_UNIT = """\
# What the claim is about. `task`: tasks in general, so each task counts once, however often it was run.
# `pair`: these tasks only, so each pair of runs with the same task and seed counts once."""


@dataclass(frozen=True)
class Draft:
    text: str
    found: str
    """What the files hold, in a phrase."""
    doubts: list[str]


def draft_plan(names: Sequence[Path], folder: Path, layout: Layout, told: Mapping[str, str]) -> Draft:
    """A plan for the results in these files, to be saved in `folder`. `told` names any columns that need no guess."""
    guess = guess_files(names, layout, {role: name for role, name in told.items() if role in ROLES})
    keys, tasks = guess.read().frame, guess.roles.get("task", [])
    arms = [name for name in keys[guess.roles["arm"][0]].unique() if name]
    comparisons, endpoints = _comparisons(guess, keys, arms), _endpoints(guess, told.get("endpoint"))
    inclusion = _inclusion(guess)
    used = {
        name
        for key, endpoint in endpoints.items()
        for name in endpoint.get("sum", [key]) + endpoint.get("subtract", [])
    }
    unused = [name for name in guess.spare("number", "binary") if name not in used]
    columns = {role: own if len(own) > 1 else own[0] for role, own in guess.roles.items() if own != [role]}
    title = (
        next(iter(comparisons))
        if len(arms) == 2
        else f"Results of {arms[0] if len(arms) == 1 else f'{len(arms)} arms'}"
    )
    lines = [
        f"# Drafted from the results. {NOT_REGISTERED}",
        "# Confirm these guesses:",
        *(line for doubt in guess.doubts for line in _comment(doubt, "- ")),
        *_entry("title", title),
        *_entry("data", [_relative(name, folder) for name in names]),
        "",
        _UNIT,
        "unit: task" if tasks else "unit: pair  # there is no task column",
        *_block("layout", guess.layout, "How the files are arranged."),
        *_block("columns", columns, "The files' names for the columns that identify a run."),
        *_block(
            "endpoints", endpoints, "What is measured." + f" The files also have {listed(unused, 8)}." * bool(unused)
        ),
        *_block("inclusion", inclusion, "The runs that count."),
        *_block("comparisons", comparisons, "Every difference is treatment minus comparator."),
        *_block(
            "families",
            _families(list(comparisons), list(endpoints)),
            "Findings that are corrected together. Only a confirmatory family decides the verdict.",
        ),
    ]
    on_tasks = f" on {len(keys[tasks].drop_duplicates()):,} tasks" if tasks else ""
    return Draft("\n".join([*lines, ""]), f"{len(keys):,} runs of {listed(arms)}{on_tasks}", guess.doubts)


def _relative(name: Path, folder: Path) -> str:
    """As the plan will name a file. One that was given in full, from elsewhere, stays so."""
    whole = name.parent.resolve() / name.name
    far = name.is_absolute() and not whole.is_relative_to(folder.resolve())
    return (name if far else Path(os.path.relpath(whole, folder.resolve()))).as_posix()


def _inclusion(guess: Guess) -> dict[str, str]:
    """Only finished runs, where a column says that some were not."""
    for name in (name for name in guess.spare("label") if words_in(name, STATES) and not guess.harness):
        states = set(guess.texts(name))
        if len(states) > 1 and len(finished := [own for own in states if own.lower() in FINISHED]) == 1:
            guess.doubts.append(f"A run counts only if {name!r} is {finished[0]!r}.")
            return {name: finished[0]}
    return {}


def _endpoints(guess: Guess, told: str | None) -> Blocks:
    """The likeliest outcome, or else an error measure, then some costs."""
    measures = [name for name in guess.spare("binary") + guess.spare("number") if not name.startswith("#")]
    measures = [name for name in measures if not name.lower().endswith(("_id", " id")) and name.lower() != "id"]
    measures = [name for name in measures if words_in(name, OUTCOMES + COSTS) or not words_in(name, BOOKKEEPING)]
    main = [guess.column(told, "--endpoint")] if told else []
    measures += [name for name in main if name not in measures and name in guess.spare("number", "binary")]
    if not set(main) <= set(measures):
        raise InputError(f"--endpoint: {told!r} holds no measurements. The choices are {listed(measures)}.")
    if not measures:
        raise InputError(
            f"{guess.sheets[0].name}: no column holds numbers, or passes and fails. The columns with values in every "
            f"file are {listed(guess.kinds)}. Name only the files that hold results."
        )
    costs = {name: found[0] for name in measures if (found := words_in(name, COSTS))}
    outcomes = {name: (words_in(name, OUTCOMES) or (len(OUTCOMES),))[0] for name in measures if name not in costs}
    errors = {name: found[0] for name in measures if (found := words_in(name, ERRORS))}
    main = main or sorted(outcomes, key=outcomes.__getitem__)[:1] or sorted(errors, key=errors.__getitem__)[:1]
    endpoints: Blocks = {
        name: (
            {"kind": "binary" if guess.kinds[name] == "binary" else "continuous"}
            | ({"better": "lower"} if name in costs else {})
        )
        for name in main + sorted(costs, key=costs.__getitem__)
    }
    if total := _token_total(guess, list(costs)):
        endpoints = {
            "tokens" if "token" in name else name: endpoint | total if "token" in name else endpoint
            for name, endpoint in endpoints.items()
        }
    endpoints = dict(list(endpoints.items())[:_MOST_ENDPOINTS])
    first = next(iter(endpoints))
    guess.doubts.append(f"The main endpoint is {first!r}, and {endpoints[first].get('better', 'higher')} is better.")
    return endpoints


def _token_total(guess: Guess, costs: list[str]) -> dict[str, list[str]]:
    """Uncached input, cache creation and output. A column of cached input is taken to be part of the input."""
    parts = [name for name in _TOKENS if name in costs]
    cached = [name for name in costs if "input" in name and "cached" in name and "uncached" not in name][:1]
    if len(parts) < 2:
        return {}
    if not guess.harness:
        guess.doubts.append(f"Tokens, without cache reads, are {' - '.join([' + '.join(parts), *cached])}.")
    return {"sum": parts} | ({"subtract": cached} if cached else {})


def _comparisons(guess: Guess, keys: pd.DataFrame, arms: list[str]) -> Blocks:
    """Each arm against one comparator, paired if the two share tasks, or seeds where there are no tasks."""
    if len(arms) < 2:
        guess.doubts.append("There is one arm, so the report describes it and compares nothing.")
        return {}
    comparator = next((arm for arm in arms if words_in(arm, BASELINES)), arms[0])
    guess.doubts.append(f"The comparator, against which each other arm is measured, is {comparator!r}.")
    links, arm = guess.roles.get("task") or guess.roles.get("seed"), keys[guess.roles["arm"][0]]
    unit = keys.groupby(links).ngroup() if links else pd.Series(keys.index)
    paired = set(arm[unit.isin(unit[arm == comparator])].unique())
    if unpaired := [name for name in arms if name not in paired]:
        guess.doubts.append(f"No task or seed links {listed(unpaired)} to the comparator, so the runs are not paired.")
    elif "task" not in guess.roles:
        guess.doubts.append("Runs with one seed are a pair. If seeds are unrelated across arms, add `paired: false`.")
    return {
        f"{name} vs {comparator}": (
            {"treatment": name, "comparator": comparator} | ({} if name in paired else {"paired": "false"})
        )
        for name in arms
        if name != comparator
    }


def _families(comparisons: list[str], endpoints: list[str]) -> Blocks:
    roles = {"main": ("confirmatory", endpoints[:1]), "other": ("exploratory", endpoints[1:])}
    return {
        name: {"role": role, "comparisons": comparisons, "endpoints": own}
        for name, (role, own) in roles.items()
        if comparisons and own
    }


def _block(key: str, block: dict[str, Any], comment: str) -> list[str]:
    entries = [line for name, value in block.items() for line in _entry(name, value, "  ")]
    return ["", *_comment(comment), f"{key}:", *entries] if block else []


def _entry(key: str, value: Any, indent: str = "") -> list[str]:
    """On one line if it fits."""
    line, deeper = f"{indent}{_yaml(key)}:", f"{indent}  "
    if isinstance(value, str) or len(line + _yaml(value)) < _WIDTH:
        return [f"{line} {_yaml(value)}"]
    if isinstance(value, list):
        return [line, *(f"{deeper}- {_yaml(item)}" for item in value)]
    return [line, *(inner for name, part in value.items() for inner in _entry(name, part, deeper))]


def _comment(text: str, bullet: str = "") -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=f"# {bullet}", subsequent_indent="# " + " " * len(bullet))


def _yaml(value: Any) -> str:
    """With quotes only round text that needs them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if re.fullmatch(r"[\w./][\w ./()+*-]*(?<! )", value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
