"""What the kinds of study share: frames with fixed columns, and results that display as one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd


def tidy(rows: Iterable[Mapping[str, Any]], columns: Mapping[str, Any]) -> pd.DataFrame:
    """Rows as a frame with these columns and types, even if there are none. A key that a row lacks is missing."""
    rows = list(rows)
    return pd.DataFrame({name: pd.array([row.get(name) for row in rows], columns[name]) for name in columns})


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row as a dict of Python's own types, with None for what is missing."""
    return [{key: None if pd.isna(value) else value for key, value in row.items()} for row in frame.to_dict("records")]


class Framed(ABC):
    """A result that the terminal and Jupyter display as the main columns of its frame."""

    shown: tuple[str, ...]

    @abstractmethod
    def to_frame(self) -> pd.DataFrame: ...

    def __repr__(self) -> str:
        return self.to_frame().filter(self.shown).to_string(index=False, na_rep="")

    def _repr_html_(self) -> str:
        return self.to_frame().filter(self.shown).to_html(index=False, border=0, na_rep="")
