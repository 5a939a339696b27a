"""A contract's rows. One that cannot be placed or scored is refused, since dropping it could change the verdict."""

import re
from collections.abc import Collection

import pandas as pd

from sapkit.errors import InputError, suggest
from sapkit.plan.contract import Axis, Contract
from sapkit.readers.table import Table

CALIBRATION, FORM_A, FORM_B = STAGES = ("calibration", "confirmation_A", "confirmation_B")


def staged_rows(contract: Contract, table: Table) -> pd.DataFrame:
    """The rows, indexed by position, each in a known stage and axis, with its level spelt as in the plan."""
    rows = table.frame.reset_index(drop=True)
    rows = rows.astype(dict.fromkeys(("stage", "axis", "level", "item", "checkpoint"), str))
    _check_known(rows.stage, STAGES, "a stage", table)
    _check_known(rows.axis, contract.axes, "an axis under contract.axes", table)
    for name, axis in contract.axes.items():
        # The reader gives 2.0 as 2.
        spelling = {re.sub(r"\.0*$", "", level): level for level in axis.levels}
        spelling |= {level: level for level in axis.levels}
        of_axis = rows.axis == name
        rows.loc[of_axis, "level"] = rows.level[of_axis].replace(spelling)
        _check_scored(rows[of_axis & (rows.stage == CALIBRATION)], axis, table)
    return rows


def check_forms(forms: pd.DataFrame, axis: Axis, table: Table) -> None:
    """Check one axis's confirmation rows. The test counts each as a separate item, so none may be unnamed or repeat."""
    _check_scored(forms, axis, table)
    for column in ("item", "checkpoint"):
        if len(blank := forms.index[forms[column] == ""]):
            raise InputError(f"{table.locate(blank[0])}: {column} is blank. Every confirmation row must name one.")
    keys = forms[["stage", "level", "item", "checkpoint"]]
    if len(repeats := keys[keys.duplicated()]):
        again = repeats.iloc[0]
        raise InputError(
            f"{table.locate(repeats.index[0])}: the item {again['item']!r} is in {again.stage} at level {again.level} "
            f"twice; the first is at {table.locate((keys == again).all(axis=1).idxmax())}. Keep the registered run."
        )


def _check_scored(rows: pd.DataFrame, axis: Axis, table: Table) -> None:
    _check_known(rows.level, axis.levels, "a registered level of its axis", table)
    if len(blank := rows.index[rows.correct.isna()]):
        raise InputError(
            f"{table.locate(blank[0])}: correct is blank. Score the item, with 0 if the model gave no answer."
        )


def _check_known(values: pd.Series, valid: Collection[str], what: str, table: Table) -> None:
    if len(strays := values[~values.isin(list(valid))]):
        value = strays.iloc[0]
        raise InputError(f"{table.locate(strays.index[0])}: {value!r} is not {what}. {suggest(value, valid)}")
