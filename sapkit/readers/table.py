"""What a reader is asked for, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

CACHE_READS = "cache_read_tokens"
"""Read beside an endpoint that counts tokens, so that the report can show what leaving them out does."""
FAULT = "harness_fault"
"""Why a harness's run does not count, or blank. Such a row is excluded whatever the plan's `inclusion` says."""
SIMULATED = "sapkit_simulated"
"""Marks a dry run's cells, so that they stay marked wherever they are copied."""
ZONELESS = "sapkit_zoneless"
"""Marks the rows whose time was written without a zone, and was taken as UTC. It is absent if there are none."""


@dataclass(frozen=True)
class Column:
    """A column that the plan uses.

    A `label` is read as categorical text, with a blank as the empty string; a `seed` likewise, with 3.0 as 3.
    A `number` and a `binary` (1 or 0) are floats, with a blank as NaN. A `time` is a UTC timestamp.
    """

    kind: Literal["label", "seed", "number", "binary", "time"]
    key: str
    """The plan's dotted key that asks for it, for messages."""
    required: bool = True
    per_cent: bool = False
    """The number is measured in per cent, so `85%` is 85 and not 0.85."""


@dataclass(frozen=True)
class Table:
    """The rows of the results, under the plan's column names. An optional column that no file has is absent."""

    frame: pd.DataFrame
    files: tuple[str, ...]
    locate: Callable[[int], str]
    """From a row's position in the frame to its place for a message, such as `cells.csv, row 12`. It pickles."""
    notes: tuple[str, ...] = ()
    """What the reader set aside or assumed, in plain sentences for the report."""
    alerts: tuple[str, ...] = ()
    """What may change how the verdict is read, in plain sentences for the report's first page.

    A report is sent to others, so neither notes nor alerts hold free text from the results or a path of the machine.
    """
