"""What the experiment varied: which factor is the arm, and what becomes of the others and of duplicates."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from sapkit.drafting.columns import STATES, is_baseline, is_bookkeeping, is_prose, is_setting
from sapkit.drafting.designs import design_columns
from sapkit.drafting.file_names import FILE
from sapkit.drafting.guessing import MOST_LEVELS, Guess, guess_layout
from sapkit.errors import listed
from sapkit.plan.directions import ERRORS, SPENDING
from sapkit.plan.layout import Layout, fields_of
from sapkit.readers.sheet import fold
from sapkit.readers.vocabulary import OUTCOMES, ROLES, named_for, words_in

_TASK_GROUPS = ("domain|subject|split|subset|category",)
_RESULTS = (*OUTCOMES, *ERRORS, *STATES, "reason|answer|output|response|prediction|predicted|label|verdict|notes?")
_PROGRESS = ("(?<!best )(?<!stopped )(step|epoch|iteration|checkpoint)",)
_MOST_POCKETS = 24


@dataclass
class Design:
    guess: Guess
    factors: list[str] = field(default_factory=list)
    """The columns other than the arm's that the experiment varied."""
    pockets: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """The conditions of each part of the results that is analysed on its own."""
    duplicates: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """The column of a second factor, of clusters or of benchmarks, by its key under the plan's `columns`."""

    @property
    def keys(self) -> list[str]:
        """The columns that identify a run."""
        return [*self.guess.keys, *filter(None, [self.columns.get("factor")])]


def guess_design(names: Sequence[Path], layout: Layout, told: Mapping[str, str] | None = None) -> Design:
    """`layout` holds what is known already, such as the encoding, and `told` the columns of any roles."""
    told = told or {}
    design = Design(guess := guess_layout(names, layout, {role: told[role] for role in ROLES if role in told}))
    if guess.harness:
        _harness_repeats(guess)
        design.columns = design_columns(guess, [], told)
        return design
    design.factors = _factors(guess)
    _choose_arm(design)
    _complete_tasks(design)
    guess.doubts[:0] = [
        f"The {role} is the column{'s' * (len(columns) > 1)} {listed(columns)}."
        for role in ROLES
        if (columns := guess.roles.get(role)) and list(map(fold, columns)) != [role] and role not in guess.told
    ]
    design.factors = [name for name in design.factors if _varies_within(guess, name, _cell(guess))]
    design.columns = design_columns(guess, design.factors, told)
    _split_or_pool(design)
    _duplicates(design)
    if FILE in fields_of(guess.layout.get("file_name", "")) and FILE not in (*design.factors, *guess.keys):
        del guess.kinds[FILE]
        pattern = guess.layout.pop("file_name").replace(f"{{{FILE}}}", "*")
        guess.layout |= {"file_name": pattern} if fields_of(pattern) else {}
    return design


def _harness_repeats(guess: Guess) -> None:
    """Logs that the harness records as alike are the arms if there is no other, and otherwise repeats."""
    frame = guess.runs.frame
    again = frame.groupby(guess.keys, observed=True)["run"].nunique().max() > 1
    if again and frame[guess.arm].nunique() == 1 and "arm" not in guess.told:
        guess.roles["arm"] = ["run"]
        guess.doubts.append("One model was run more than once with the same settings, so the arm is the column 'run'.")
    elif again:
        guess.doubts.append("Logs with the same model and settings are repeats. With `--arm run` each is an arm.")
    if "seed" in guess.roles and "seed" not in guess.told and frame.duplicated(guess.keys).any():
        guess.roles["seed"] = ["repeat"]


def _cell(guess: Guess) -> list[str]:
    return [guess.arm, *guess.roles.get("task", ())]


def _links(guess: Guess) -> list[str]:
    """The columns that the arms share."""
    return guess.roles.get("task") or guess.roles.get("seed") or []


def _varies_within(guess: Guess, name: str, groups: Sequence[str]) -> bool:
    frame = guess.runs.frame
    return not groups or (name not in groups and frame.groupby(list(groups), observed=True)[name].nunique().max() > 1)


def _factors(guess: Guess) -> list[str]:
    """The columns that look set and not measured: by their names, or by how their values are spread over the runs."""
    frame, links, seeds = guess.runs.frame, _links(guess), guess.roles.get("seed")
    named = {*named_for("arm", guess.spare()), FILE, "sheet"}

    def is_factor(name: str) -> bool:
        levels = frame[name].cat.categories.to_series()
        if not 1 < len(levels) <= len(frame) / 2 or is_prose(levels) or not _varies_within(guess, name, links):
            return False
        if name in named or (is_setting(name) and not is_bookkeeping(name) and len(levels) <= MOST_LEVELS):
            return True
        if len(levels) > MOST_LEVELS or words_in(name, _RESULTS) or is_bookkeeping(name):
            return False
        if guess.kinds[name] != "label" and (words_in(name, SPENDING) or not links or len(frame) < 4 * len(levels)):
            return False
        if seeds and frame[seeds[0]].nunique() > 1 and not _varies_within(guess, seeds[0], [name]):
            return False  # it is another name for the seed
        if seeds and guess.kinds[name] == "label" and _explains_duplicates(frame, guess.keys, name):
            return True
        counts = frame.groupby([*links, name], observed=True).size().unstack(fill_value=0) if links else None
        cells = frame[name].value_counts() if counts is None else counts.stack()
        return bool(cells[cells > 0].value_counts().max() >= 0.85 * len(cells))

    return [name for name in guess.spare() if name not in guess.layout.get("wide", ()) and is_factor(name)]


def _explains_duplicates(frame: pd.DataFrame, keys: Sequence[str], name: str) -> bool:
    """Whether many rows share their keys, and a further column tells nearly all of them apart."""
    duplicated = frame.duplicated(list(keys)).sum()
    return bool(duplicated > len(frame) / 4 and frame.duplicated([*keys, name]).sum() < duplicated / 10)


def _choose_arm(design: Design) -> None:
    """A factor with a level such as `baseline` or `none` is the experiment. So is any, if the arm does not vary."""
    guess, frame = design.guess, design.guess.runs.frame
    arms = frame[guess.arm].cat.categories
    is_factor = len(arms) > 1 and _varies_within(guess, guess.arm, _links(guess))
    fixed = "arm" in guess.told or (is_factor and (fold(guess.arm) == "arm" or any(map(is_baseline, arms))))
    crossing = [name for name in design.factors if _varies_within(guess, name, _cell(guess)) or not is_factor]
    crossing = [name for name in crossing if not _groups_tasks(name)]
    controlled = [name for name in crossing if any(map(is_baseline, frame[name].cat.categories))]
    choices = controlled or (named_for("arm", crossing) + crossing) * (
        not is_factor and (len(arms) < 2 or bool(_links(guess)))
    )
    if choices and not fixed:
        design.factors = [guess.arm, *(name for name in design.factors if name != choices[0])]
        guess.roles["arm"] = choices[:1]


def _groups_tasks(name: str) -> bool:
    return bool((named_for("task", [name]) and not named_for("arm", [name])) or words_in(name, _TASK_GROUPS))


def _complete_tasks(design: Design) -> None:
    """A column such as the benchmark is part of the task's name, if ids recur across its values."""
    guess, frame = design.guess, design.guess.runs.frame
    if "task" not in guess.roles:
        return
    for name in guess.spare():
        if _groups_tasks(name) and _varies_within(guess, name, _cell(guess)) and _is_shared(guess, name):
            guess.roles["task"].insert(0, name)
    ids = [name for name in guess.spare() if guess.kinds[name] == "label" or words_in(name, ("id|idx|index",))]
    keys = [*guess.keys, *design.factors]
    for name in ids if "seed" in guess.roles and frame.duplicated(keys).any() else ():
        if _is_shared(guess, name) and _explains_duplicates(frame, keys, name):
            guess.roles["task"].insert(0, name)
            break


def _is_shared(guess: Guess, name: str) -> bool:
    """Whether a column's values come in several arms, as a task's do."""
    frame = guess.runs.frame
    arms = frame.groupby(name, observed=True)[guess.arm].nunique()
    return bool(arms.median() >= min(2, frame[guess.arm].nunique()) and 2 * len(arms) <= len(frame))


def _split_or_pool(design: Design) -> None:
    """Levels of a further factor are repeats of a task, unless they share its seeds: then each is analysed apart."""
    guess, frame = design.guess, design.guess.runs.frame
    clashing: list[str] = []
    for name in design.factors if "seed" in guess.roles else ():
        if frame.duplicated([*design.keys, *clashing, name]).sum() < frame.duplicated([*design.keys, *clashing]).sum():
            clashing.append(name)
    if clashing:
        design.pockets = _pockets(frame, guess.arm, clashing)
    if len(design.pockets) > _MOST_POCKETS:
        design.pockets, guess.roles["task"] = {}, [*clashing, *guess.roles.get("task", ())]
    for name in design.factors:
        if clashing and name not in clashing and not _varies_within(guess, name, [*_cell(guess), *clashing]):
            continue  # each pocket has one value of it
        fate = "averaged, as a second factor" if name in design.keys else "pooled, as repeats"
        if name in clashing:
            fate = "analysed one by one, as pockets" if design.pockets else "counted as different tasks"
        levels = listed(frame[name].cat.categories, 4)
        guess.doubts.append(
            f"The values of {name!r} ({levels}) are {fate}. With `--arm {shlex.quote(name)}` they are compared."
        )


def _pockets(frame: pd.DataFrame, arm: str, factors: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    """One for each combination of levels. A level of arms that have no other, such as a baseline's blank, is in all."""
    varied = frame[frame.groupby(arm, observed=True)[list(factors)].transform("nunique").max(axis=1) > 1]
    constant = {name: sorted(set(frame[name]) - set(varied[name])) for name in factors}
    return {
        ", ".join(f"{name} {level}".strip() for name, level in levels.items()): {
            name: [level, *constant[name]] for name, level in levels.items()
        }
        for levels in varied[list(factors)].drop_duplicates().to_dict("records")
    }


def _duplicates(design: Design) -> None:
    guess, table = design.guess, design.guess.runs
    if "seed" not in guess.roles:
        return
    (seed,), keys = (
        guess.roles["seed"],
        list(dict.fromkeys([*design.keys, *(design.factors if design.pockets else ())])),
    )
    seeded = table.frame[table.frame[seed] != ""] if "task" in guess.roles else table.frame
    again = seeded.duplicated(keys)
    if not again.any():
        return
    progress = [
        name for name in guess.spare("number") if words_in(name, _PROGRESS) and _varies_within(guess, name, keys)
    ]
    if again.mean() > 0.25 and not progress and fold(seed) != "seed" and "seed" not in guess.told:
        del guess.roles["seed"]
        guess.doubts[:] = [doubt for doubt in guess.doubts if not doubt.startswith("The seed is")]
        guess.doubts.append(f"The column {seed!r} does not tell a task's rows apart, so all of them are repeats.")
        return
    design.duplicates = "last" if progress else "first"
    second = again.idxmax()
    first = (seeded[keys] == seeded.loc[second, keys]).all(axis=1).idxmax()
    run = ", ".join(f"{name} {seeded.loc[second, name]!r}" for name in keys)
    guess.doubts.append(
        f"The run with {run} is at both {table.locate(first)} and {table.locate(second)}. Of such duplicates only the "
        f"{design.duplicates} counts, which sets aside {again.sum():,} of the rows."
    )
