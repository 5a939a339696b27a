import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapkit.errors import InputError
from sapkit.readers.writing import csv_text, write_csv

FRAME = pd.DataFrame(
    {"arm": ["NA", "b", "b"], "task": ["007", "7", "x"], "seed": [1.0, 2, 3], "score": [0.1 + 0.2, None, 3]}
)
ROWS = [("NA", "007", "1", pytest.approx(0.3)), ("b", "7", "2", None), ("b", "x", "3", 3)]
SAVERS = {
    "c.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1, index=False),
    "merged.xlsx": lambda path: FRAME.set_index(["arm", "task"]).to_excel(path),
    "c.parquet": lambda path: FRAME.astype({"arm": "category"}).set_index("task").to_parquet(path),
    "c.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    **{f"{way}.json": lambda path, way=way: FRAME.to_json(path, orient=way) for way in ("records", "columns", "split")},
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, grid in sheets.items():
        sheet = book.create_sheet(name)
        for row in grid:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", SAVERS)
def test_what_pandas_saves(name, tmp_path, read, rows):
    SAVERS[name](tmp_path / name)
    assert rows(read(tmp_path / name)) == ROWS


def test_a_dataframe_is_read_and_left_as_it_was(read, rows):
    frame = FRAME.assign(task=pd.Series(["007", 7, "x"], dtype=object), extra=[[1], {}, 2j]).set_axis([5, 5, 1])
    before = frame.copy(deep=True)
    assert rows(read(frame)) == rows(read(frame.set_index("arm"))) == rows(read(frame.convert_dtypes())) == ROWS
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(InputError, match="the DataFrame, position 1, column 'score': 'inf'"):
        read(FRAME.assign(score=[1, np.inf, 2]))


def test_nested_records_with_shared_values(write, read, rows):
    path = write(
        "c.json", {"arm": "a", "runs": [{"task": 10**20, "m": {"score": 1}}, {"task": "t", "m": {}, "reply": "\ud800"}]}
    )
    table = read(path, endpoints={"m.score": {}})
    assert rows(table, "arm", "task", "m.score") == [("a", "100000000000000000000", 1), ("a", "t", None)]


def test_the_sheet_with_the_plans_columns_is_read(tmp_path, read, rows):
    runs = [["arm", "score"], ["a", 1]]
    assert rows(read(workbook(tmp_path / "c.xlsx", notes=[["Read", "me"]], runs=runs))) == [("a", 1)]
    path = workbook(tmp_path / "c.xlsx", first=runs, second=[["arm", "score"], ["b", 2]])
    with pytest.raises(InputError, match="each of the sheets 'first', 'second'"):
        read(path)
    assert rows(read(path, layout={"sheet": "second"})) == [("b", 2)]
    with pytest.raises(InputError, match="Did you mean 'second'"):
        read(path, layout={"sheet": "secnd"})


def test_a_sheet_for_each_arm(tmp_path, read, rows):
    path = workbook(tmp_path / "c.xlsx", new=[["seed", "score"], [0, 1]], old=[["seed", "score"], [0, 2]])
    assert rows(read(path, layout={"sheet": "{arm}"})) == [("new", "0", 1), ("old", "0", 2)]


def test_cells_with_no_value_are_noted(tmp_path, read, rows):
    table = read(workbook(tmp_path / "c.xlsx", runs=[["arm", "score"], ["a", "=1+1"], ["a", "#DIV/0!"], ["a", 1]]))
    assert rows(table, "score") == [(None,), (None,), (1,)]
    assert "read as blank (2 in all)" in table.notes[0]


def test_a_true_number_among_decimal_commas_is_not_read_as_thousands(tmp_path, read):
    with pytest.raises(InputError, match=r"row 2, column 'score': '1.234' is among decimal commas"):
        read(workbook(tmp_path / "c.xlsx", runs=[["arm", "score"], ["a", 1.234], ["a", "0,5"]]))


def test_limits_on_archives(tmp_path, read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "arm", "stray"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read(tmp_path / "far.xlsx")
    with zipfile.ZipFile(tmp_path / "large.eval", "w") as archive:
        archive.writestr("header.json", "{}")
        archive.getinfo("header.json").file_size = 2 * 10**9
    with pytest.raises(InputError, match="unpacks to 2,000,000,000 bytes"):
        read(tmp_path / "large.eval")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.xlsx", "arm,score\n", "not a sound .xlsx file"),
        ("c.xls", "arm,score\n", "not a sound workbook"),
        ("c.eval", "", "not a sound .eval file"),
        ("c.parquet", "arm,score\n", "not a sound Parquet file"),
        ("c.jsonl", '{"arm": "a", "score": 1}\n\n{"arm": \n', "line 3: not valid JSON"),
        (
            "c.jsonl",
            '{"arm": "a", "score": 1}\n\n{"arm": "a", "score": [1]}\n',
            r"line 3, column 'score': '\[a list\]'",
        ),
        ("c.json", '{"a": 1}\n{"a": 2}', r"must end in \.jsonl"),
        ("c.json", "[1]", "record 1: 1 is not an object"),
        ("c.json", "3", "3 is not a table"),
        ("c.json", "[]", "no column 'arm'"),
        ("c.json", {"arm": ["a"], "score": [1, 2]}, "differ in length"),
        ("c.json", {"train": [{}], "test": [{}]}, "each of 'train', 'test' could be the table"),
        pytest.param("c.json", '{"a":' * 30 + "1" + "}" * 30, "nested 20 deep", id="deep"),
        pytest.param("c.json", "[" * 200_000, "JSON", id="very deep"),
    ],
)
def test_a_bad_file_gets_one_message(name, content, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_no_field_starts_like_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", "- x", "@y", "+1", "\t=2", "a,b"], "value": [-1.5, 2, None, 1e-7, 0, 3]})
    assert list(csv.reader(io.StringIO(csv_text(frame)))) == [
        ["'=name", "value"],
        ["'=1+1", "-1.5"],
        ["'- x", "2"],
        ["'@y", ""],
        ["'+1", "1e-7"],
        ["'\t=2", "0"],
        ["a,b", "3"],
    ]
    assert csv_text(frame.iloc[:0]) == "'=name,value\n"


TEXTS = (
    st.text("'=+-@\",;|\t\n\r #NA01.é€", min_size=1, max_size=5)
    .map(str.strip)
    .filter(lambda text: text and not text.startswith("# "))
)
CELLS = st.tuples(
    TEXTS, TEXTS, st.floats(allow_infinity=False), st.datetimes(pd.Timestamp("1990"), pd.Timestamp("2100"))
)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(CELLS, min_size=1, max_size=5))
def test_what_is_written_reads_back_exactly(tmp_path_factory, read, cells):
    frame = pd.DataFrame(cells, columns=["arm", "task", "-score", "at"]).astype({"arm": "category"})
    frame["at"] = frame["at"].dt.tz_localize("UTC").dt.as_unit("us")
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(frame, path)
    back = read(path, endpoints={"-score": {}}, columns={"started": "at"}).frame
    text = {"arm": str, "task": str}
    pd.testing.assert_frame_equal(back[list(frame)].astype(text), frame.astype(text), check_exact=True)


GROUPED = [["Prompt", None, "Name only", None], ["ID", "Valid", "ID", "Valid"]]


def test_grouped_headers_and_a_sheet_of_notes(tmp_path, read, rows, draft):
    new, old = ([*GROUPED, *([task, valid, task, 0] for task, valid in enumerate(each))] for each in ([1, 0], [0, 0]))
    path = workbook(tmp_path / "c.xlsx", new=new, old=old, Notes=[["ID", "Rating"], [1, "Major"]])
    expected = [("new", "0", 1), ("new", "1", 0), ("old", "0", 0), ("old", "1", 0)]
    keys = {"columns": {"task": "Prompt ID"}, "endpoints": {"Prompt Valid": {"kind": "binary"}}}
    for sheet in ("{arm}", ["new", "old"]):
        table = read(path, layout={"sheet": sheet}, **keys)
        assert rows(table, "arm", "Prompt ID", "Prompt Valid") == expected
        assert ["'Notes'" in note for note in table.notes] == [True] * (sheet == "{arm}")
    assert draft(path).plan.layout.sheet == ("new", "old")


@pytest.mark.parametrize("name", ["c.xlsx", "c.csv"])
@pytest.mark.parametrize("swapped", [False, True])
def test_the_grouped_headers_that_pandas_saves(name, swapped, tmp_path, draft):
    columns = pd.MultiIndex.from_product([["new", "old"], ["acc", "cost"]])
    frame = pd.DataFrame(np.arange(0.5, 12).reshape(3, 4), pd.Index(list("pqr"), name="dataset"), columns)
    saved = frame.swaplevel(axis=1).sort_index(axis=1) if swapped else frame
    (saved.to_csv if name == "c.csv" else saved.to_excel)(tmp_path / name)
    found = draft(tmp_path / name).frame.set_index(["arm", "dataset"])
    assert found.loc["old", "cost"].to_dict() == frame["old", "cost"].to_dict()


def test_a_workbooks_header_past_the_limit(tmp_path, read):
    with pytest.raises(InputError, match="row 101: the header must be within the first 100 rows"):
        read(workbook(tmp_path / "c.xlsx", runs=[*[["note"]] * 100, ["arm", "score"], ["a", 1]]))
