"""Synthetic plans and cells whose expected results come from a separate implementation in exact arithmetic."""

import json

import pandas as pd
import pytest
from studies import CASES, case_data

from sapkit.cli import main

ROW_KEYS = {
    "findings": ("family", "comparison", "endpoint", "pocket"),
    "axes": ("axis",),
    "sizing": ("question", "delta"),
    "precision": ("stratum", "at"),
    "leaderboard": ("arm",),
}


@pytest.mark.parametrize("file", sorted(CASES.glob("*/*/expected.json")), ids=lambda file: file.parent.name)
def test_case(file, capsys, tmp_path):
    case = json.loads(file.read_text())
    cells = case_data(file.parent)
    if isinstance(cells, pd.DataFrame):
        cells.to_csv(tmp_path / "cells.csv", index=False)
        cells = tmp_path / "cells.csv"
    data = ["--data", str(cells)] if cells else []
    status = main(["analyze", str(file.parent / "plan.yaml"), "--json", *data])
    out, err = capsys.readouterr()
    if "refusal" in case:
        assert status == 2
        assert all(word in err for word in case["refusal"])
        return
    got, wanted = json.loads(out), case["results"]
    assert (status, got["format"], got["registered"]) == (0, 1, False)
    assert all(got[key] == value for key, value in wanted.items() if key not in ROW_KEYS), got["reason"]
    for table in ROW_KEYS.keys() & wanted.keys():
        rows = {tuple(row[key] for key in ROW_KEYS[table]): row for row in got[table]}
        assert len(rows) == len(wanted[table])
        for row in wanted[table]:
            found = rows[tuple(row[key] for key in ROW_KEYS[table])]
            for field, value in row.items():
                floor = 0 if field in ("p", "p_adjusted") else 1e-7
                if isinstance(value, float):
                    assert found[field] == pytest.approx(value, rel=1e-6, abs=floor), (row, field)
                else:
                    assert (str(found[field]) if isinstance(value, str) else found[field]) == value, (row, field)
