"""The verdict under other units and margins, which the page lets a reader pick."""

import json
from typing import Any

import pandas as pd

from sapkit.errors import InputError
from sapkit.present.blocks import Block, Table


class WhatIf(Block):
    """Verdicts that the build computed for other choices than the plan's. Without JavaScript it is a table.

    Parameters
    ----------
    frame : One row for each alternative: `unit`, `margin` or both, `verdict` and `why`, all plain text, and
        `registered`, which is true in the one row that is the plan's own. It is kept as `.data`.
    caption : Markdown.
    label : `tbl-` and a name.

    Examples
    --------
    >>> frame = pd.DataFrame({"unit": ["task", "run"], "verdict": "supported", "why": "", "registered": [True, False]})
    >>> [row[2] for row in WhatIf(frame, "The other unit.", "tbl-what-if").table.rows]
    ['the plan’s choice', 'not registered']
    """

    def __init__(self, frame: pd.DataFrame, caption: str, label: str) -> None:
        self._choices = [name for name in ("unit", "margin") if name in frame]
        if not self._choices or not {"verdict", "why", "registered"} <= set(frame):
            raise InputError("`frame` needs the columns verdict, why and registered, with unit, margin or both.")
        if frame["registered"].sum() != 1 or frame.duplicated(self._choices).any():
            raise InputError("`frame` needs one row for each choice, with `registered` true in exactly one.")
        self.data = frame
        standing = frame["registered"].map({True: "the plan’s choice", False: "not registered"})
        shown = (
            frame[[*self._choices, "verdict"]]
            .assign(standing=standing, why=frame["why"])
            .rename(columns=str.capitalize)
        )
        self.table = Table(shown.reset_index(drop=True), caption, label, whole=True)

    def parts(self) -> dict[str, Any]:
        """The table, and under `tool` how the page reads it: the choices come first, then the verdict, and why last."""
        registered = self.data["registered"].tolist().index(True)
        tool = {"name": "what-if", "choices": len(self._choices), "registered": registered}
        return self.table.parts() | {"tool": json.dumps(tool)}

    def markdown(self) -> str:
        return self.table.markdown()
