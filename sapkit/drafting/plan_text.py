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

from sapkit.drafting.columns import STATES, is_baseline
from sapkit.drafting.designs import suggest_designs
from sapkit.drafting.endpoints import choose_endpoints, measurements
from sapkit.drafting.factors import Design, guess_design
from sapkit.drafting.guessing import Guess
from sapkit.errors import InputError, listed, suggest
from sapkit.plan.directions import words_of
from sapkit.plan.experiment import Repetitions
from sapkit.plan.layout import Layout
from sapkit.readers.sheet import fold
from sapkit.readers.values import loosely
from sapkit.readers.vocabulary import BASELINES, words_in

Blocks = dict[str, dict[str, Any]]

NOT_REGISTERED = "A plan written after the results are known is not pre-registered."
_FINISHED = ("finished", "complete", "completed", "done")
_WIDTH = 118
_FEWEST_RANKED = 3
_UNIT = """\
# What the claim is about. `task`: tasks in general, so each task counts once, however often it was run.
# `pair`: these tasks only, so each pair of runs with the same task and seed counts once.
# `run`: these tasks only, from runs that are not paired. The arms may have different numbers of them."""


@dataclass(frozen=True)
class Draft:
    text: str
    found: str
    """What the files hold, in a phrase."""
    doubts: list[str]


def draft_plan(names: Sequence[Path], folder: Path, layout: Layout, told: Mapping[str, str]) -> Draft:
    """A plan for the results in these files, to be saved in `folder`.

    `told` has what needs no guess: the columns of the `arm`, `task`, `seed` and `endpoint`, that of a `factor`,
    `cluster` or `benchmark`, and the `comparator`.
    """
    design = guess_design(names, layout, told)
    guess, frame, tasks = design.guess, design.guess.runs.frame, design.guess.roles.get("task", [])
    arms = [name for name in frame[guess.arm].unique() if name]
    if len(arms) == len(frame) and not (tasks and len(frame[tasks].drop_duplicates()) == 1):
        raise InputError(
            f"{guess.sheets[0].name}: this does not look like the results of runs, as it gives one value or one row "
            "for each of its names. sapkit needs a row for each task or seed of each arm, and cannot use totals."
        )
    _check_spellings(guess, arms)
    endpoints = choose_endpoints(design, told.get("endpoint"))
    pockets = design.pockets or _scored_benchmarks(design, next(iter(endpoints)))
    factor, grouped = design.columns.get("factor"), design.columns.keys() - {"factor"}
    ranked = not (pockets or grouped or "comparator" in told) and _can_be_ranked(guess, arms)
    comparisons = {} if ranked else _comparisons(guess, arms, told.get("comparator"))
    leaderboard = _leaderboard(guess, arms, endpoints) if ranked else {}
    pockets = _comparable(guess, pockets, comparisons)
    inclusion = _inclusion(guess)
    if comparisons and not design.columns:
        suggest_designs(guess)
    used = {name for key, each in endpoints.items() for name in each.get("sum", [key]) + each.get("subtract", [])}
    unused = [name for name in measurements(design) if name not in used]
    columns = {role: each if len(each) > 1 else each[0] for role, each in guess.roles.items() if each != [role]}
    title = (
        next(iter(comparisons))
        if len(arms) == 2
        else f"Results of {arms[0] if len(arms) == 1 else f'{len(arms)} systems'}"
    )
    lines = [
        f"# Drafted from the results. {NOT_REGISTERED}",
        "# Confirm these guesses:",
        *(line for doubt in guess.doubts for line in _comment(doubt, "- ")),
        *_entry("title", title),
        *_entry("data", [_relative(name, folder) for name in names]),
        *([] if ranked else ["", _UNIT, "unit: task" if tasks else "unit: pair  # there is no task column"]),
        *([f"duplicates: {design.duplicates}  # which of a run's rows counts"] if design.duplicates else []),
        *(_entry("levels", [level for level in frame[factor].unique() if level]) if factor else []),
        *_block("layout", guess.layout, "How the files are arranged."),
        *_block("columns", columns | design.columns, "The files' names for the columns that identify a run."),
        *_block(
            "endpoints", endpoints, "What is measured." + f" The files also have {listed(unused, 8)}." * bool(unused)
        ),
        *_block("inclusion", inclusion, "The runs that count."),
        *_block("pockets", {name: {"where": where} for name, where in pockets.items()}, "Parts analysed on their own."),
        *_block("leaderboard", leaderboard, "Every two arms are tested, and each gets the ranks that it may have."),
        *_block("comparisons", comparisons, "Every difference is treatment minus comparator."),
        *_block(
            "families",
            _families(list(comparisons), list(endpoints), list(pockets)),
            "Findings that are corrected together. Only a confirmatory family decides the verdict.",
        ),
    ]
    on_tasks = f" on {len(frame[tasks].drop_duplicates()):,} tasks" if tasks else ""
    return Draft("\n".join([*lines, ""]), f"{len(frame):,} runs of {listed(arms)}{on_tasks}", guess.doubts)


def _relative(name: Path, folder: Path) -> str:
    """As the plan will name a file. One that was given in full, from elsewhere, stays so."""
    whole = name.parent.resolve() / name.name
    far = name.is_absolute() and not whole.is_relative_to(folder.resolve())
    return (name if far else Path(os.path.relpath(whole, folder.resolve()))).as_posix()


def _inclusion(guess: Guess) -> dict[str, str]:
    """Only finished runs, where a column says that some were not."""
    for name in (name for name in guess.spare("label") if words_in(name, STATES) and not guess.harness):
        states = set(guess.runs.frame[name].cat.categories)
        if len(states) > 1 and len(finished := [state for state in states if state.lower() in _FINISHED]) == 1:
            guess.doubts.append(f"A run counts only if {name!r} is {finished[0]!r}.")
            return {name: finished[0]}
    return {}


def _scored_benchmarks(design: Design, endpoint: str) -> dict[str, dict[str, list[str]]]:
    """A pocket of the benchmarks that have the main endpoint, where a harness's others do not."""
    frame = design.guess.runs.frame
    if not (design.guess.harness and "benchmark" in frame and endpoint in frame):
        return {}
    having = list(frame["benchmark"][frame[endpoint] != ""].unique())
    if len(having) == frame["benchmark"].nunique():
        return {}
    design.guess.doubts.append(f"Only {listed(having, 4)} can be analysed, since no other benchmark has {endpoint!r}.")
    return {"scored": {"benchmark": having}}


def _comparable(guess: Guess, pockets: Blocks, comparisons: Blocks) -> Blocks:
    """The pockets in which both arms of some comparison ran, unless there are none."""
    frame, pairs = guess.runs.frame, [{each["treatment"], each["comparator"]} for each in comparisons.values()]
    arms = {name: set(frame[guess.arm][frame[list(where)].isin(where).all(axis=1)]) for name, where in pockets.items()}
    kept = {name: where for name, where in pockets.items() if any(pair <= arms[name] for pair in pairs)}
    if kept and (left := [name for name in pockets if name not in kept]):
        guess.doubts.append(f"No comparison has both its arms in {listed(left, 4)}, so those runs are not analysed.")
    return kept or pockets


def _baseline(arms: list[str]) -> str | None:
    """The whole method among ablations, an arm that its own words mark, or else one whose name the others add to."""
    whole = [arm for arm in arms if fold(arm) in ("full", "ours")]
    if whole and sum(bool(words_in(arm, ("^(no|without|wo)",))) for arm in arms) > 1:
        return whole[0]
    shared = set.intersection(*(set(words_of(arm).split()) for arm in arms))

    def rank(arm: str) -> tuple[int, bool, bool]:
        distinct = " ".join(word for word in words_of(arm).split() if word not in shared)
        found = words_in(distinct, BASELINES)
        return found[0] if found else len(BASELINES), not is_baseline(distinct), bool(distinct)

    likeliest = min(arms, key=rank)
    return None if rank(likeliest) == (len(BASELINES), True, True) else likeliest


def _comparator(guess: Guess, arms: list[str]) -> str:
    comparator = _baseline(arms) or arms[0]
    guess.doubts.append(
        f"The comparator, against which each other arm is measured, is {comparator!r}. --comparator names another."
    )
    return comparator


def _can_be_ranked(guess: Guess, arms: list[str]) -> bool:
    """Whether several arms, of which none is evidently the baseline, have nearly all the tasks."""
    if len(arms) < _FEWEST_RANKED or "task" not in guess.roles or _baseline(arms):
        return False
    frame = guess.runs.frame
    tasks = frame.groupby(guess.roles["task"], observed=True).ngroup()
    lacking = 1 - tasks.groupby(frame[guess.arm], observed=True).nunique() / tasks.nunique()
    return (lacking.round(12) <= Repetitions().tolerance).sum() >= _FEWEST_RANKED


def _leaderboard(guess: Guess, arms: list[str], endpoints: Blocks) -> dict[str, Any]:
    """Arms that look like slips for each other are refused unless the plan lists them."""
    guess.doubts.append("No arm is evidently the baseline, so all are ranked. --comparator tests each against one.")
    main, *others = endpoints
    costs = [name for name in others if endpoints[name]["kind"] == "continuous"]
    alike = len(set(map(fold, arms))) < len(arms)
    return {"endpoint": main} | ({"cost": costs[0]} if costs else {}) | ({"arms": arms} if alike else {})


def _check_spellings(guess: Guess, arms: list[str]) -> None:
    """Arms that differ only in case or punctuation are a slip, unless each has as many runs as the other."""
    column = guess.runs.frame[guess.arm]
    runs = column.value_counts()
    for _, spellings in runs.groupby(list(map(loosely, runs.index))):
        if spellings.nunique() > 1:
            raise InputError(
                f"{guess.runs.locate(int((column == spellings.idxmin()).argmax()))}: the arms "
                f"{listed(spellings.index)} differ only in case or punctuation. Spell them alike."
            )
    folded = pd.Series(map(fold, arms))
    if (alike := folded.duplicated(keep=False)).any():
        guess.doubts.append(f"The arms {listed(pd.Series(arms)[alike])} are counted apart, though spelt nearly alike.")


def _comparisons(guess: Guess, arms: list[str], told: str | None) -> Blocks:
    """Each arm against one comparator, paired if the two share tasks, or seeds where there are no tasks."""
    if told and told not in arms:
        raise InputError(f"--comparator: no run has the arm {told!r}. {suggest(told, arms)}")
    if len(arms) < 2:
        guess.doubts.append("There is one arm, so the report describes it and compares nothing.")
        return {}
    comparator, frame = told or _comparator(guess, arms), guess.runs.frame
    links, arm = guess.roles.get("task") or guess.roles.get("seed"), frame[guess.arm]
    unit = frame.groupby(links).ngroup() if links else pd.Series(frame.index)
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


def _families(comparisons: list[str], endpoints: list[str], pockets: list[str]) -> Blocks:
    roles = {"main": ("confirmatory", endpoints[:1]), "other": ("exploratory", endpoints[1:])}
    return {
        name: {"role": role, "comparisons": comparisons, "endpoints": tested}
        | ({"pockets": pockets} if pockets else {})
        for name, (role, tested) in roles.items()
        if comparisons and tested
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
