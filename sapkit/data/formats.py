"""From a DataFrame, or a file of any kind, to a sheet."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.data.delimited import read_delimited
from sapkit.data.sheet import Sheet
from sapkit.plan.layout import Layout


def read_sheets(paths: Sequence[Path], names: Collection[str], layout: Layout):
    for path in paths:
        yield path, read_delimited(path, names, layout.encoding)


def from_frame(frame: pd.DataFrame) -> Sheet:
    """A named index counts as columns. Rows are numbered by position, from 0."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [*frame.items(), *((name, frame.index.get_level_values(name).to_series()) for name in levels)]
    arrays = [to_array(values) for _, values in columns]
    table = pa.Table.from_arrays(arrays, names=[str(name) for name, _ in columns])
    return Sheet("the DataFrame", table, np.arange(len(frame)), "position")


def to_array(values: pd.Series) -> pa.Array:
    if values.dtype == object:
        return pa.array(values.astype("str"), pa.string(), from_pandas=True)
    array = pa.array(values, from_pandas=True)
    return array.cast(pa.string()) if pa.types.is_large_string(array.type) else array
