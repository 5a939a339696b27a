"""Parquet as pandas, Spark and databases write it."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

RUNS = [("a/b", "1", "1", 0.5), ("a/b", "2", "1", 0.25), ("c", "1", "2", 0.1), ("c", "2", "2", 3)]
FRAME = pd.DataFrame(RUNS, columns=["arm", "task", "seed", "score"]).astype({"task": int, "seed": int})
SAVED = {
    "ids as floats": FRAME.astype({"task": float, "seed": "float32", "score": "float32"}),
    "ids as decimals": FRAME.assign(task=[Decimal(f"{task}.00") for task in FRAME["task"]]),
    "all as text": FRAME.astype(str),
    "text as bytes": FRAME.assign(arm=FRAME["arm"].map(str.encode), image=b"\xff"),
    "dictionaries": FRAME.astype("category"),
    "nullable": FRAME.convert_dtypes(),
    "a named index": FRAME.set_index(["arm", "task"]),
    "an unnamed index": FRAME.set_axis([7, 3, 9, 1]),
}


@pytest.mark.parametrize("way", SAVED)
def test_columns_of_any_type(way, write, read, rows):
    assert rows(read(write("r.parquet", SAVED[way].to_parquet(compression="zstd")))) == RUNS


@pytest.mark.parametrize("name", ["r.pq", "r.parquet.gzip", "R.PARQUET"])
def test_the_usual_names(name, write, read, rows):
    assert rows(read(write(name, FRAME.to_parquet(compression="gzip")))) == RUNS


def test_a_partitioned_table_has_columns_in_its_folders(tmp_path, read, rows):
    FRAME.to_parquet(tmp_path / "runs", partition_cols=["arm", "seed"])
    assert rows(read(Path(tmp_path, "runs"))) == RUNS
