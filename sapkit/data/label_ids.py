"""The ids on a sheet of labels, which tie each row to one run and to that run's values.

An id is `run-WHICH-N-VALUES`: a hash of the run's arm, task and seed, the number of a list of columns, and a hash of
the run's values in those columns. A few arms and a pass or fail could be tried one by one against a plain hash, so
both hashes are keyed by a secret that stays beside the plan.
"""

import hmac
import json
import re
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.reference import SECRET_FILE

RUN = ["arm", "task", "seed"]
_ID = re.compile(r"(run-[0-9a-f]{12})-(\d{1,6})-[0-9a-f]{8}")


class Secret(BaseModel):
    """What the ids of a folder's sheets are made with."""

    secret: str = Field(min_length=1)
    columns: list[list[str]] = []
    """Each list of columns that some sheet is tied to, the oldest first. A later sheet may show other columns, follow
    an amendment, or need ids of its own."""

    @classmethod
    def read(cls, plan: Plan) -> Self:
        path = plan.folder / SECRET_FILE
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{path} is missing or damaged, and without it no sheet's ids can be matched to runs. Put back the "
                "file that `sapkit label` wrote, or remove it and the plan's `labels`, and label again."
            ) from error

    @classmethod
    def read_or_new(cls, plan: Plan) -> Self:
        return cls.read(plan) if (plan.folder / SECRET_FILE).exists() else cls(secret=secrets.token_hex(16))

    def write(self, plan: Plan) -> None:
        draft = plan.folder / f".{SECRET_FILE}.new"
        draft.write_bytes(f"{self.model_dump_json()}\n".encode())
        draft.replace(plan.folder / SECRET_FILE)

    def including(self, columns: list[str], *, anew: bool = False) -> Self:
        """With these columns; and if `anew`, under a number that no sheet has yet."""
        return (
            self
            if columns in self.columns and not anew
            else self.model_copy(update={"columns": [*self.columns, columns]})
        )

    def stems(self, runs: pd.DataFrame) -> list[str]:
        """The part of each id that outlasts a change of values. Its letters keep a spreadsheet from seeing a number."""
        return [f"run-{self._hash(run)[:12]}" for run in runs[RUN].to_numpy().tolist()]

    def latest(self, columns: list[str]) -> int:
        """The number that a new sheet with these columns gets."""
        return max(number for number, each in enumerate(self.columns) if each == columns)

    def ids(self, runs: pd.DataFrame, frame: pd.DataFrame, number: int) -> list[str]:
        """The id of each run, whose index is its position in the results' `frame`."""
        rows = frame[self.columns[number]].iloc[runs.index].itertuples(index=False)
        return [
            f"{stem}-{number}-{self._hash([stem, *map(_plain, row)])[:8]}"
            for stem, row in zip(self.stems(runs), rows, strict=True)
        ]

    def columns_behind(self, ids: Iterable[str]) -> dict[int, list[str]]:
        """The lists of columns that these ids are tied to, by number."""
        numbers = set(map(number_of, ids))
        return {number: columns for number, columns in enumerate(self.columns) if number in numbers}

    def _hash(self, parts: list[str]) -> str:
        return hmac.new(self.secret.encode(), json.dumps(parts).encode(), "sha256").hexdigest()


def stem_of(text: str) -> str:
    """Blank if the text is no id."""
    return parts[1] if (parts := _ID.fullmatch(text)) else ""


def number_of(text: str) -> int:
    """That of an id's list of columns, or -1 if the text is no id."""
    return int(parts[2]) if (parts := _ID.fullmatch(text)) else -1


def is_weak_tie(plan: Plan, values: pd.DataFrame) -> bool:
    """Whether a run that replaced one of these could well have the same id, and yet deserve another label.

    That is so when the labellers read none of the tied columns, and most of the runs repeat another's values in them,
    as with a pass or fail alone.
    """
    return set(values) <= set(tied_columns(plan, ())) and bool(values.duplicated(keep=False).mean() > 0.5)


def tied_columns(plan: Plan, shown: Sequence[str]) -> list[str]:
    """What tells a run from one that replaces it: its endpoints' columns, its time, and what the labellers read."""
    measured = {name for key, each in plan.endpoints.items() for name in (*each.added(key), *each.subtract)}
    return sorted({*measured, *filter(None, [plan.columns.started]), *shown})


def _plain(value: Any) -> str:
    """One spelling of a value, so that saving the results another way replaces no run."""
    if pd.isna(value):
        return ""
    try:
        return f"{float(value) + 0.0:.12g}"
    except (TypeError, ValueError):
        return " ".join(str(value).split())
