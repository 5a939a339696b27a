import csv
import io
import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapkit.errors import InputError
from sapkit.readers import sheet
from sapkit.readers.values import truth

CLEAN = "task,seed,arm,score\nt1,0,new,1.5\nt1,0,old,2\nt2,0,new,\n"
ROWS = [("new", "t1", "0", 1.5), ("old", "t1", "0", 2.0), ("new", "t2", "0", None)]
BINARY = {"endpoints": {"score": {"kind": "binary"}}}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ", ").replace("new", '"new"'),
        CLEAN.replace("task,seed,arm,score", " Task,SEED ,Arm,Score"),
        CLEAN.replace(",0,old", ",0.0, old "),
        "Results, second batch\n\n" + CLEAN + "\n  \n,,,\n",
        "# exported: today\nRuns,,Values,\n" + CLEAN,
        CLEAN.replace("score\n", "score\n,,,points\n"),
        CLEAN.replace("score\n", "score\n,-,,points\n"),
        CLEAN.replace("2\nt2", "2\ntask,seed,arm,score\nt2"),
        CLEAN.replace("new,\n", "new,N/A\n"),
    ],
)
def test_the_usual_ways_of_saving_give_the_same_rows(text, write, read, rows):
    assert rows(read(write("cells.csv", text))) == ROWS


def test_labels_stay_text(write, read):
    table = read(write("c.csv", "task,arm,score\n007,NA,1\n7,None,2\n7e0,nan,3\n8.0,e\u0301,4\n1.10,\u00e9,5\n"))
    assert table.frame["task"].tolist() == ["007", "7", "7e0", "8.0", "1.10"]
    assert table.frame["arm"].tolist() == ["NA", "None", "nan", "é", "é"]


def test_only_wanted_columns_are_kept_and_the_table_pickles(write, read):
    table = pickle.loads(pickle.dumps(read(write("c.csv", 'Title\n\narm,prompt,score\na,"x\ny",1\n\nb,z,2\n'))))
    assert list(table.frame) == ["arm", "score"]
    assert table.frame.index.equals(pd.RangeIndex(2))
    assert table.locate(1) == "c.csv, row 6"


@pytest.mark.parametrize(
    ("separator", "written", "values"),
    [
        (",", ['"1,234"', "950"], [1234, 950]),
        (",", ['"1,234.5"', "'-2", "−3", "1e3"], [1234.5, -2, -3, 1000]),
        (",", ['"82,16"', '"1,234"'], [82.16, 1.234]),
        (",", ["85%", "7.5 %"], [0.85, 0.075]),
        (",", ["$0.05", "-$1"], [0.05, -1]),
        ("\t", ["1,234", "0,5"], [1.234, 0.5]),
        ("\t", ["1,234", "1,234,567"], [1234, 1234567]),
        ("\t", ["1.234", "950"], [1.234, 950]),
        (";", ["1.234,5", "1.234", "1\u00a0234,5"], [1234.5, 1234, 1234.5]),
        (";", ["1.234", "0.125"], [1.234, 0.125]),
    ],
)
def test_numbers_as_people_write_them(separator, written, values, write, read):
    text = "\n".join([f"arm{separator}score", *(f"a{separator}{value}" for value in written)])
    assert read(write("c.csv", text)).frame["score"].tolist() == values


def test_another_column_or_the_plan_settles_the_decimal_mark(write, read):
    assert read(write("c.csv", "arm;score;cost\na;1.234;0,5\n")).frame["score"].tolist() == [1234]
    assert read(write("c.csv", "arm\tscore\tcost\na\t1,234\t0.5\n")).frame["score"].tolist() == [1234]
    assert read(write("c.csv", "arm\tscore\na\t1,234\n"), layout={"decimal": ","}).frame["score"].tolist() == [1.234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm\tscore\na\t5\na\t1,234\n", r"c.csv, row 3, column 'score': '1,234' is ambiguous.*decimal"),
        ("arm;score\na;950\na;1.234\n", r"row 3, column 'score': '1.234' is ambiguous"),
        ("arm;score\na;1,5\na;2,5\na;3.5\n", r"row 4.*'3.5' and '1,5' use different decimal marks"),
        ("arm,score\na,85%\na,85\n", r"row 3.*'85' has no %"),
        ("arm,Score\na,1\n\na,lots\n", r"row 4, column 'Score': 'lots' is not a number"),
        ("arm,score\na,pass\n", r"'pass' is not a number. Add `kind: binary`"),
        ("arm,score\na,inf\n", r"'inf' is not a number"),
        ("arm,score\na,1e999\n", r"'1e999' is too large"),
        ("arm,score\na,#DIV/0!\n", r"'#DIV/0!' is not a number"),
        ("arm,scoer\na,1\n", r"no column 'score'.*Did you mean 'scoer'"),
        ("arm,score,Score\na,1,2\n", r"both 'score' \(column 2\) and 'Score' \(column 3\)"),
        ("task,arm,score\nt,a,1\nt,b\n", r"row 3: there are 2 fields under a header of 3"),
        ("arm,score\na,1,234\n", r"row 2: there are 3 fields"),
        ('arm,score,note\na,1,"open\nb,2,x\n', r"row 2: a quote opens"),
        ('arm,score\n"a,1\nb,2\n', r"row 2: there are 1 fields"),
        ("arm,score\n", r"there are no runs"),
        ("\n \n", r"the file is empty"),
        (b"arm,score\ncaf\xe9,1\n", r"line 2: this is not utf-8 text.*encoding"),
    ],
)
def test_bad_input_is_refused_with_its_place(text, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write("c.csv", text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_plan_names_another_encoding(encoding, write, read, rows):
    path = write("c.csv", "arm,score\ncafé,1\n".encode(encoding))
    assert rows(read(path, layout={"encoding": encoding})) == [("café", 1)]


def test_outcomes(write, read, rows):
    table = read(write("c.csv", "arm,score\na,PASS\na,False\na,\na,1.0\na, no \n"), **BINARY)
    assert rows(table, "score") == [(1,), (0,), (None,), (1,), (0,)]
    assert [truth(word) for word in ("TRUE", "Failed", "0", "", "2", "0.5")] == [True, False, False, None, None, None]
    with pytest.raises(InputError, match=r"row 2, column 'score': '0.5' is neither"):
        read(write("c.csv", "arm,score\na,0.5\n"), **BINARY)


def test_times_are_instants_in_utc(write, read):
    spellings = ["2025-03-21T18:00:00Z", "2025-03-21 23:30:00+05:30", "2025-03-21 18:00", "1742580000", "1742580000000"]
    text = "\n".join(["arm,score,at", *(f"a,1,{time}" for time in spellings)])
    times = read(write("c.csv", text), columns={"started": "at"}).frame["at"]
    assert set(times) == {pd.Timestamp("2025-03-21 18:00", tz="UTC")}
    with pytest.raises(InputError, match="'01/02/2024' is not a time"):
        read(write("c.csv", "arm,score,at\na,1,01/02/2024\n"), columns={"started": "at"})


def test_too_many_rows_are_refused(write, read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="4 rows, and the limit is 3"):
        read(write("c.csv", CLEAN))


NAMES = st.text('xyz01 ,;|\t"\né', min_size=1, max_size=6).map(lambda text: f"x{text}y")


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    cells=st.lists(st.tuples(NAMES, NAMES, st.integers(-(10**8), 10**8)), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([",.", ".,", " ,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from([[], ["A title"], ["Run on", "Monday"]]), max_size=3),
    order=st.permutations(range(3)),
)
def test_any_dialect_of_the_csv_module_reads_back(
    cells, separator, marks, quoting, titles, order, tmp_path_factory, read, rows
):
    written = [(arm, task, f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) for arm, task, cents in cells]
    stream = io.StringIO()
    table = [[row[index] for index in order] for row in [("Arm", "task", "SCORE"), *written]]
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(titles + table)
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes(stream.getvalue().encode())
    assert rows(read(path)) == [(arm, task, cents / 100) for arm, task, cents in cells]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["", "arm,score\n", "task;seed;arm;score\n"]), st.text('a1.,;\t"\n\r #-%\0\ufeff', max_size=30))
def test_nothing_crashes(tmp_path_factory, read, header, body):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes((header + body).encode())
    try:
        assert len(read(path).frame)
    except InputError as error:
        assert "noise.csv" in str(error)


@pytest.mark.parametrize("between", [0, 3])
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [0, 2, 1]])
def test_two_stray_quotes_swallow_no_rows(order, between, write, read):
    lines = [("arm", "score", "note"), ("a", "1", '"5 inch'), *[("b", "2", "ok")] * between, ("a", "3", 'about 6"')]
    with pytest.raises(InputError, match=r"row 2, column 'note': a quote opens at '5 inch"):
        read(write("c.csv", "\n".join(",".join(line[index] for index in order) for line in lines)))


def test_prose_over_several_lines_is_one_value(write, read):
    assert len(read(write("c.csv", 'arm,score,note\na,1,"Hello\nyes, no, maybe"\nb,2,x\n')).frame) == 2


@pytest.mark.parametrize("title", ["a title\n", "# key: one, two\n", "key;value\n"])
def test_a_header_past_the_limit(title, write, read):
    table = "arm;task;score\na;t;1\n"
    assert len(read(write("c.csv", title * 99 + table)).frame) == 1
    with pytest.raises(InputError, match="header must be within the first 100 rows"):
        read(write("c.csv", title * 100 + table))


def test_a_row_past_the_limit(write, read):
    with pytest.raises(InputError, match="longer than the limit of 16 MB"):
        read(write("c.csv", "arm,score,reply\na,1,x\nb,2," + "y" * 34_000_000 + "\n"))


@pytest.mark.parametrize("header", ["task,old,new,", "task,old,new,note,note"])
@pytest.mark.parametrize("first", ["pass", "NA", "1"])
def test_a_first_run_with_equal_values_is_no_second_header(header, first, write, read):
    rest = ",x,x" if "note" in header else ","
    path = write("c.csv", f"{header}\nt,{first},{first}{rest}\nu,pass,fail{rest}\nv,fail,fail{rest}\n")
    assert (
        len(read(path, layout={"wide": {"score": "{arm}"}, "skip": ["#4", "#5"][: 2 * (rest != ",")]}, **BINARY).frame)
        == 6
    )
