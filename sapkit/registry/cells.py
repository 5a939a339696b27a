"""A digest of the results that does not depend on the files' format, or on the order of their rows and columns."""

import hashlib
import json
from typing import Any

import pandas as pd


def cells_digest(frame: pd.DataFrame) -> str:
    """The SHA-256 of one line of JSON for the sorted column names, then one for each row, sorted."""
    import pyarrow as pa
    import pyarrow.compute as pc

    names = sorted(frame)
    fields = []
    for name in names:
        codes, values = pd.factorize(frame[name], use_na_sentinel=False)
        fields.append(pa.array([_json(value) for value in values.tolist()], pa.string()).take(codes))
    rows = pc.binary_join_element_wise("[", pc.binary_join_element_wise(*fields, ","), "]\n", "").sort()
    sha = hashlib.sha256(json.dumps(names, separators=(",", ":")).encode() + b"\n")
    sha.update("".join(rows.to_pylist()).encode())
    return sha.hexdigest()


def _json(value: Any) -> str:
    if isinstance(value, float) and value == value:
        return repr(int(value) if value.is_integer() else value)
    if isinstance(value, pd.Timestamp):
        return json.dumps(value.isoformat())
    return "null" if pd.isna(value) else json.dumps(value)
