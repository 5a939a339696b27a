"""Which columns of some results are the arm, the task, the seed and the measurements. No guess goes unsaid."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

from sapkit.drafting.file_names import name_pattern
from sapkit.drafting.headers import arm_headers, seed_headers
from sapkit.drafting.vocabulary import BOOKKEEPING, COSTS, OUTCOMES, ROLES, STATES, named_for, words_in
from sapkit.errors import InputError, listed, suggest
from sapkit.plan import Plan
from sapkit.plan.experiment import Columns
from sapkit.plan.layout import Layout, fields_of
from sapkit.readers.files import find_files
from sapkit.readers.formats import read_sheets
from sapkit.readers.harness.runs import COLUMNS
from sapkit.readers.reading import table_of
from sapkit.readers.sheet import Sheet, fold
from sapkit.readers.table import Column, Table
from sapkit.readers.values import MISSING, as_text, truth

Kind = Literal["label", "number", "binary"]

_MOST_ARMS = 30
_SAMPLE = 10_000


@dataclass
class Guess:
    sheets: list[Sheet]
    layout: dict[str, Any] = field(default_factory=dict)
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

    def spare(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds that have no role."""
        return [name for name, kind in self.kinds.items() if kind in kinds and name not in self.keys]

    def column(self, name: str, option: str) -> str:
        """The column that a user named, however they spaced it."""
        found = next((own for own in self.kinds if fold(own) == fold(name)), None)
        if found is None:
            raise InputError(f"{option}: no column {name!r} has values in every file. {suggest(name, self.kinds)}")
        return found

    def texts(self, name: str) -> pd.Series:
        """A column's first distinct texts, across the files."""
        if name not in self._texts:
            parts = [as_text(own.table.column(at)) for own in self.sheets if (at := own.find(name)) is not None]
            chunks = [chunk for part in parts for chunk in part.chunks]
            self._texts[name] = pa.chunked_array(chunks, pa.string()).unique()[:_SAMPLE].to_pandas().str.strip()
        return self._texts[name]

    def read(self, names: Iterable[str] = ()) -> Table:
        """The identifying columns and those named, just as a plan with these guesses would read them."""
        columns = {
            name: Column("seed" if role == "seed" else "label", f"columns.{role}")
            for role in ROLES
            for name in self.roles.get(role, ())
        }
        for name in (*names, *self.layout.get("wide", ())):
            columns.setdefault(name, Column(self.kinds[name], "endpoints", required=False))
        seed = Columns(seed=self.roles.get("seed", ["seed"])[0])
        return table_of(self.sheets, columns, Plan.model_construct(layout=Layout(**self.layout), columns=seed))

    def tidy(self) -> Table:
        """Every column, with the arm, task and seed under those names, and a harness's under the shared ones."""
        table = self.read(self.kinds)
        names = {own[0]: role for role, own in self.roles.items() if len(own) == 1 and own != [role]}
        displaced = {role: f"{role}_as_logged" for role in names.values()}
        frame = table.frame.rename(columns=displaced | names)
        if self.harness:
            frame = frame.assign(**{name: frame[role] for name, role in names.items()})
        shared = [name for name in COLUMNS if self.harness and (name in frame or name != "success")]
        return replace(table, frame=frame.reindex(columns=list(dict.fromkeys([*shared, *frame]))))


def guess_files(names: Sequence[Path], layout: Layout, told: Mapping[str, str] | None = None) -> Guess:
    """`layout` holds what is known already, such as the encoding, and `told` the columns of any roles."""
    guess = Guess(list(read_sheets(find_files(names), (), layout)), layout.model_dump(exclude_defaults=True))
    _choose_sheets(guess)
    headers = (header or f"#{index + 1}" for sheet in guess.sheets for index, header in enumerate(sheet.headers))
    for name in {fold(name): name for name in headers}.values():
        optional = guess.harness and name != "success"
        if (optional or all(sheet.find(name) is not None for sheet in guess.sheets)) and guess.texts(name).ne("").any():
            guess.kinds[name] = (guess.harness and COLUMNS.get(name.partition(".")[0])) or _kind(
                name, guess.texts(name)
            )
    if not guess.kinds:
        raise InputError(f"{listed(map(str, names))}: no column has values in every file. Name only the results.")
    named = {role: [guess.column(name, f"--{role}")] for role, name in (told or {}).items()}
    guess.roles |= named
    if guess.harness:
        _harness_roles(guess)
        guess.roles |= named
    else:
        _table_roles(guess)
        _wide(guess)
        _from_file_names(guess)
    _tell_apart(guess)
    return guess


def _choose_sheets(guess: Guess) -> None:
    """Of a workbook's tables: all, as arms, if they have the same headers; otherwise the largest."""
    tabs = {sheet.tab: sheet for sheet in guess.sheets if sheet.tab}
    if len(tabs) < 2:
        return
    largest = max(tabs.values(), key=lambda sheet: sheet.table.num_rows * sheet.table.num_columns)
    if all(sheet.headers == largest.headers for sheet in tabs.values()) and largest.find("arm") is None:
        guess.layout["sheet"], guess.roles["arm"] = "{arm}", ["arm"]
        guess.doubts.append("Each sheet is an arm.")
    else:
        guess.layout["sheet"] = largest.tab
        guess.sheets = [sheet for sheet in guess.sheets if sheet.tab in ("", largest.tab)]
        guess.doubts.append(f"The results are on the sheet {largest.tab!r}.")


def _kind(name: str, texts: pd.Series) -> Kind:
    """By most of the values, so that a stray word is reported when the column is read, and does not hide it."""
    given = texts[~texts.str.lower().isin(MISSING)]
    numeric = given.str.fullmatch(r"['$€£+−-]*([1-9][\d.,\s]*|0?[.,]\d+|0)([eE][+-]?\d+)? ?[%€]?")
    outcomes = given.map(truth).notna()
    if outcomes.any() and (outcomes.all() or (outcomes & ~numeric).mean() > 0.5):
        return "number" if numeric.all() and words_in(name, COSTS) else "binary"
    return "number" if numeric.any() and numeric.mean() >= 0.5 else "label"


def _harness_roles(guess: Guess) -> None:
    """The arm is the model, unless something else is needed to tell the runs apart."""
    guess.roles = {role: [role] for role in ROLES if role in guess.kinds}
    options = [name for name in ("arm", "solver", "task_args", "run") if name in guess.kinds]
    within = [name for name in ("benchmark", "task", "seed") if name in guess.kinds]
    frame = guess.read(options + within).frame
    if "seed" in within:
        arm = next((name for name in options if not frame.duplicated([name, *within]).any()), "arm")
    else:
        arm = "run" if frame["arm"].nunique() == 1 < frame["run"].nunique() else "arm"
    if arm != "arm":
        guess.roles["arm"] = [arm]
        guess.doubts.append(f"A model was run more than once, so the arm is the column {arm!r}.")


def _table_roles(guess: Guess) -> None:
    """By the usual names; failing those, an arm is a label with few values, and a task is the first column."""
    variety = {name: guess.texts(name).nunique() for name in guess.kinds}
    rows = sum(len(sheet.rows) for sheet in guess.sheets)
    for role in ROLES:
        usual = named_for(role, guess.spare("label", "number", "binary"))
        varied = [name for name in usual if variety[name] > 1 or fold(name) == role]
        if varied and role not in guess.roles:
            guess.roles[role] = varied[:1]
    few = [name for name in guess.spare("label") if 1 < variety[name] <= min(_MOST_ARMS, rows / 2)]
    few = [name for name in few if not words_in(name, STATES)]
    if (
        few
        and "arm" not in guess.roles
        and len(guess.sheets) == 1
        and (not guess.roles or guess.read().frame.duplicated().any())
    ):
        guess.roles["arm"] = [min(few, key=variety.__getitem__)]
    leading = [name for name in guess.spare("label") if guess.sheets[0].find(name) == 0]
    leading = [name for name in leading if not words_in(name, (*BOOKKEEPING, "time"))]
    ids = [name for name in guess.spare("label", "number") if fold(name) == "id"]
    shared = [
        name for name in ids + leading if variety[name] > 1 and ("arm" not in guess.roles or variety[name] < rows)
    ]
    if shared and "task" not in guess.roles:
        guess.roles["task"] = shared[:1]
    guess.doubts += [
        f"The {role} is the column {name!r}." for role, (name,) in guess.roles.items() if fold(name) != role
    ]


def _wide(guess: Guess) -> None:
    measures = guess.spare("number", "binary")
    hint = words_in(Path(guess.sheets[0].name).name, OUTCOMES + COSTS)
    value = hint[1] if hint else "success" if not guess.spare("number") else "score"
    if "seed" not in guess.roles and (patterns := seed_headers(measures, value)):
        role = "seed"
    elif "arm" not in guess.roles and len(guess.sheets) == 1 and (patterns := arm_headers(measures, value)):
        role = "arm"
    else:
        return
    spread = [name for _, names in patterns.values() for name in names]
    guess.layout["wide"] = {measure: pattern for measure, (pattern, _) in patterns.items()}
    others = [name for name in guess.spare("label", "number", "binary") if name not in spread]
    if skip := [name for name in others if role == "arm" or name[-1].isdigit()]:
        guess.layout["skip"] = skip
    kinds: dict[str, Kind] = {
        measure: "binary" if all(guess.kinds[name] == "binary" for name in names) else "number"
        for measure, (_, names) in patterns.items()
    }
    guess.kinds = {name: guess.kinds[name] for name in guess.keys if name in guess.kinds} | kinds
    guess.roles[role] = [role]
    guess.doubts.append(f"The headers {listed(spread, 4)} name {role}s, and their columns hold {listed(patterns)}.")


def _from_file_names(guess: Guess) -> None:
    paths = list(dict.fromkeys(sheet.path for sheet in guess.sheets if sheet.path))
    lacking = [role for role in ROLES if role not in guess.roles]
    pattern = name_pattern(paths, lacking)
    if filled := [role for role in fields_of(pattern) if role in lacking]:
        guess.layout["file_name"] = pattern
        guess.roles |= {role: [role] for role in filled}
        guess.doubts.append(f"Each file's name gives its {' and '.join(filled)}, as in {pattern!r}.")


def _tell_apart(guess: Guess) -> None:
    """If two rows are one cell, look for a column that makes them two tasks, such as the benchmark."""
    if not guess.roles.keys() >= ROLES.keys():
        return
    spare = [name for name in guess.spare("label") if name == "benchmark" or not guess.harness]
    spare = [name for name in spare if len(guess.texts(name)) < _SAMPLE]
    frame, (arm,) = guess.read(spare).frame, guess.roles["arm"]
    for name in spare if frame.duplicated(guess.keys).any() else ():
        crossed = frame.groupby(name)[arm].nunique().max() == frame[arm].nunique()
        if crossed and frame[name].nunique() * 2 <= len(frame) and not frame.duplicated([*guess.keys, name]).any():
            guess.roles["task"].insert(0, name)
            guess.doubts.append(f"A task is named by the columns {listed(guess.roles['task'])} together.")
            return
