"""How some results are laid out, and which columns are the arm, the task and the seed. No guess goes unsaid."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.drafting.columns import STATES, Kind, is_bookkeeping, is_prose, is_setting, kind_of
from sapkit.drafting.file_names import FILE, name_pattern
from sapkit.drafting.wide import arm_and_seed_headers, arm_headers, seed_headers
from sapkit.errors import InputError, listed, suggest
from sapkit.plan.layout import Layout, fields_of
from sapkit.readers.files import find_files
from sapkit.readers.formats import read_sheets
from sapkit.readers.harness.combining import COLUMNS
from sapkit.readers.numbers import rough_numbers
from sapkit.readers.reading import table_of
from sapkit.readers.request import Request
from sapkit.readers.sheet import Sheet, fold
from sapkit.readers.table import Column, Table
from sapkit.readers.values import as_text
from sapkit.readers.vocabulary import COSTS, OUTCOMES, ROLES, named_for, words_in

MOST_LEVELS = 30
"""A column with more values than this is not taken for the arm, unless its name says so."""
_SAMPLE = 10_000
_REMARKS = ("remarks?|notes?|comments?",)
_ROW_NAMES = ("id", "idx", "index", "#", "#1", "no", "no.", "unnamed:0")


@dataclass
class Guess:
    sheets: list[Sheet]
    layout: dict[str, Any] = field(default_factory=dict)
    told: set[str] = field(default_factory=set)
    """The roles that the user named."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    """The columns that have values."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """The columns of the arm, the task and the seed. A role that nothing fills is absent."""
    doubts: list[str] = field(default_factory=list)
    _texts: dict[str, pd.Series] = field(default_factory=dict)

    @property
    def harness(self) -> bool:
        return all(sheet.harness for sheet in self.sheets)

    @property
    def keys(self) -> list[str]:
        return [name for role in ROLES for name in self.roles.get(role, ())]

    @property
    def arm(self) -> str:
        return self.roles["arm"][0]

    def spare(self, *kinds: Kind) -> list[str]:
        """The columns that have no role, of these kinds or of any."""
        return [name for name, kind in self.kinds.items() if kind in (kinds or [kind]) and name not in self.keys]

    def column(self, name: str, option: str) -> str:
        """The column that a user named, however they spaced it."""
        found = next((column for column in self.kinds if fold(column) == fold(name)), None)
        if found is None:
            raise InputError(f"{option}: no column {name!r} has values in every file. {suggest(name, self.kinds)}")
        return found

    def written(self, name: str) -> pa.ChunkedArray:
        """A column as text, across the files."""
        parts = [as_text(sheet.table.column(at)) for sheet in self.sheets if (at := sheet.find(name)) is not None]
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())

    def texts(self, name: str) -> pd.Series:
        """A column's first distinct texts."""
        if name not in self._texts:
            self._texts[name] = self.written(name).unique()[:_SAMPLE].to_pandas().str.strip()
        return self._texts[name]

    @cached_property
    def runs(self) -> Table:
        """A row for each run, with every column as text. It is read once the layout has been guessed."""
        return self._read(dict.fromkeys(self.kinds, "label"))

    def tidy(self) -> Table:
        """Every column, with the arm, task and seed under those names, and a harness's under the shared ones."""
        table = self._read(self.kinds)
        names = {columns[0]: role for role, columns in self.roles.items() if len(columns) == 1 and columns != [role]}
        displaced = {role: f"{role}_as_logged" for role in names.values()}
        frame = table.frame.rename(columns=displaced | names)
        if self.harness:
            frame = frame.assign(**{name: frame[role] for name, role in names.items()})
        scored = [name for name in ("success", "score") if name in frame]
        shared = [name for name in COLUMNS if self.harness and (name in scored or name not in ("success", "score"))]
        return replace(table, frame=frame.reindex(columns=list(dict.fromkeys([*shared, *frame]))))

    def _read(self, kinds: Mapping[str, Kind]) -> Table:
        columns = {
            name: Column("seed" if role == "seed" else "label", f"columns.{role}")
            for role in ROLES
            for name in self.roles.get(role, ())
        }
        columns |= {
            name: Column(kind, "endpoints", required=False) for name, kind in kinds.items() if name not in columns
        }
        return table_of(self.sheets, Request(columns, Layout(**self.layout)))


def guess_layout(names: Sequence[Path], layout: Layout, told: Mapping[str, str]) -> Guess:
    """`layout` holds what is known already, such as the encoding, and `told` the columns of any roles."""
    guess = Guess(_sheets(find_files(names), layout), layout.model_dump(mode="json", exclude_defaults=True), set(told))
    if nesting := next((sheet.nesting for sheet in guess.sheets if sheet.nesting), None):
        guess.layout["nesting"] = list(nesting)
        guess.doubts.append(f"The JSON's levels, from the outside in, are {listed(nesting)}. --nesting names others.")
    for sheet in (
        sheet for sheet in guess.sheets if re.fullmatch(r"-?\d+\.\d{3,}", sheet.headers[-1] if sheet.headers else "")
    ):
        raise InputError(
            f"{sheet.name}: its first row holds values. Put a header above it, with a name for each column."
        )
    _find_kinds(guess)
    _choose_sheets(guess)
    if not guess.kinds:
        raise InputError(f"{listed(map(str, names))}: no column has values in every file. Name only the results.")
    for role, name in told.items():
        from_names = name == FILE and not guess.harness and len(guess.sheets) > 1
        guess.roles[role] = [name if from_names else guess.column(name, f"--{role}")]
    if guess.harness:
        guess.roles = {role: [role] for role in ROLES if role in guess.kinds} | guess.roles
    else:
        _table_roles(guess)
        _wide(guess)
        _from_file_names(guess)
    return guess


def _sheets(files: Sequence[Path], layout: Layout) -> list[Sheet]:
    """Nested files are all read by the levels of the first."""
    sheets = list(read_sheets(files, Request(layout=layout)))
    nestings = list(dict.fromkeys(sheet.nesting for sheet in sheets if sheet.nesting))
    return _sheets(files, layout.model_copy(update={"nesting": nestings[0]})) if len(nestings) > 1 else sheets


def _find_kinds(guess: Guess) -> None:
    """Of a workbook's sheets, only the largest group with the same headers, in any order, is kept."""
    groups: dict[frozenset[str], list[Sheet]] = {}
    for sheet in (sheet for sheet in guess.sheets if sheet.tab):
        titled = (header for header in sheet.headers if header and not words_in(header, _REMARKS))
        groups.setdefault(frozenset(map(fold, titled)), []).append(sheet)
    if len(groups) > 1 and "sheet" not in guess.layout:
        kept = max(groups.values(), key=lambda group: sum(np.prod(sheet.table.shape) for sheet in group))
        tabs = dict.fromkeys(sheet.tab for sheet in kept)
        others = dict.fromkeys(sheet.tab for sheet in guess.sheets if sheet.tab not in ("", *tabs))
        guess.sheets = [sheet for sheet in guess.sheets if sheet.tab not in others]
        guess.layout["sheet"] = list(tabs) if len(tabs) > 1 else kept[0].tab
        guess.doubts.append(f"The results are on {listed(tabs)}, and not on {listed(others)}. --sheet names others.")
    headers = (header or f"#{index + 1}" for sheet in guess.sheets for index, header in enumerate(sheet.headers))
    for name in {fold(name): name for name in headers}.values():
        if all(sheet.find(name) is not None for sheet in guess.sheets) and guess.texts(name).ne("").any():
            guess.kinds[name] = (guess.harness and COLUMNS.get(name)) or kind_of(name, guess.texts(name))


def _choose_sheets(guess: Guess) -> None:
    """Sheets with the same headers are arms, unless they have a column of arms: then tasks, or a further factor."""
    if len({sheet.tab for sheet in guess.sheets if sheet.tab}) < 2:
        return
    columns = list(guess.kinds)
    arms = [name for name in named_for("arm", columns) if not named_for("task", [name])]
    has_arms = any(guess.texts(name).nunique() > 1 for name in arms) or "arm" in guess.told
    role = "arm" if not has_arms else "sheet" if named_for("task", columns) or "task" in guess.told else "task"
    if role != "arm" or "sheet" not in guess.layout:
        guess.layout["sheet"] = f"{{{role}}}"
    if role == "sheet":
        guess.kinds[role] = "label"
    else:
        guess.roles[role] = [role]
        guess.doubts.append(f"Each sheet is {'an arm' if role == 'arm' else 'a task'}.")


def _table_roles(guess: Guess) -> None:
    """By the usual names; failing those, an arm is a label with few values, and a task is the first column."""
    variety = {name: guess.texts(name).nunique() for name in guess.kinds}
    rows = sum(len(sheet.rows) for sheet in guess.sheets)

    def fill(role: str, candidates: Sequence[str]) -> None:
        varied = [name for name in candidates if variety[name] > 1 or fold(name) == role]
        if varied and role not in guess.roles:
            guess.roles[role] = varied[:1]

    def is_arm(name: str) -> bool:
        many = variety[name] > MOST_LEVELS and words_in(name, ("prompt|group|config|experiment|scenario",))
        return fold(name) == "arm" or not (many or is_prose(guess.texts(name)))

    tasks, arms = named_for("task", guess.spare()), list(filter(is_arm, named_for("arm", guess.spare())))
    rivals = [name for name in arms if variety[name] > 1 and name not in tasks]
    fill(
        "task", [name for name in tasks if name not in arms or rivals or len(guess.sheets) > 1 or "arm" in guess.roles]
    )
    fill("arm", [name for name in arms if name not in guess.keys])
    seeds = named_for("seed", guess.spare())
    fill("seed", [name for name in seeds if variety[name] < rows or "task" not in guess.roles or fold(name) == "seed"])
    few = [name for name in guess.spare("label") if 1 < variety[name] <= min(MOST_LEVELS, rows / 2)]
    few = [name for name in few if not (words_in(name, STATES) or is_bookkeeping(name)) and is_arm(name)]
    if "arm" not in guess.roles and len(guess.sheets) == 1 and _has_repeats(guess):
        settings = [name for name in guess.spare() if is_setting(name) and variety[name] <= min(MOST_LEVELS, rows / 2)]
        fill("arm", sorted(few, key=variety.__getitem__) + settings)
    leading = [name for name in guess.spare("label") if guess.sheets[0].find(name) == 0]
    leading = [name for name in leading if not words_in(name, ("time|timestamp|date|created|state|status",))]
    ids = [name for name in guess.spare() if fold(name) in _ROW_NAMES or words_in(name, ("id$",))]
    ids = [name for name in ids if name not in seeds and (name != "#1" or "seed" not in guess.roles)]
    fill("task", [name for name in ids + leading if "arm" not in guess.roles or variety[name] < rows])


def _has_repeats(guess: Guess) -> bool:
    """Whether the columns that have a role so far leave two rows alike."""
    keys = pd.DataFrame({name: guess.written(name).to_pandas() for name in guess.keys})
    return not guess.keys or bool(keys[keys.ne("").any(axis=1)].duplicated().any())


def _wide(guess: Guess) -> None:
    measures = [name for name in guess.spare("number", "binary") if not (is_setting(name) or is_bookkeeping(name))]
    hint = words_in(Path(guess.sheets[0].name).name, OUTCOMES + COSTS)
    value = hint[1] if hint else "success" if all(guess.kinds[name] == "binary" for name in measures) else "score"
    lone = "arm" not in guess.roles and len(guess.sheets) == 1
    patterns = {} if "seed" in guess.roles else seed_headers(measures, value)
    if not patterns and lone and "seed" not in guess.roles:
        patterns = arm_and_seed_headers(measures, value)
    if not patterns and lone:
        sizes = {name: pd.Series(rough_numbers(guess.written(name)[:_SAMPLE])[0]).abs().median() for name in measures}
        patterns = arm_headers(sizes, value)
    if not patterns:
        return
    roles = fields_of(next(iter(patterns.values()))[0])
    spread = [name for _, names in patterns.values() for name in names]
    guess.layout["wide"] = {measure: pattern for measure, (pattern, _) in patterns.items()}
    others = [name for name in guess.spare() if name not in spread]
    if skip := [name for name in others if roles == ["arm"] or name[-1].isdigit()]:
        guess.layout["skip"] = skip
    kinds: dict[str, Kind] = {
        measure: "binary" if all(guess.kinds[name] == "binary" for name in names) else "number"
        for measure, (_, names) in patterns.items()
    }
    kept = [*guess.keys, *(name for name in others if guess.kinds[name] == "label" or is_setting(name))]
    guess.kinds = {name: guess.kinds[name] for name in kept if name in guess.kinds} | kinds
    guess.roles |= {role: [role] for role in roles}
    named = " and ".join(f"{role}s" for role in roles)
    guess.doubts.append(f"The headers {listed(spread, 4)} name {named}, and their columns hold {listed(patterns)}.")


def _from_file_names(guess: Guess) -> None:
    """What else differs between the names is kept as the column `file`, which may turn out to be a factor."""
    paths = list(dict.fromkeys(sheet.path for sheet in guess.sheets if sheet.path))
    lacking = [role for role in ROLES if role not in guess.roles] + [FILE] * (FILE not in guess.kinds)
    pattern = name_pattern(paths, lacking)
    filled = [role for role in fields_of(pattern) if role in lacking]
    if filled:
        guess.layout["file_name"] = pattern
    if FILE in filled:
        guess.kinds[FILE] = "label"
        filled.remove(FILE)
    if filled:
        guess.roles |= {role: [role] for role in filled}
        guess.doubts.append(f"Each file's name gives its {' and '.join(filled)}, as in {pattern!r}.")
