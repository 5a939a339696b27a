"""The blocks and marks that the page acts on, in the forms that need no browser."""

import json
import random
import re
import string

import numpy as np
import pandas as pd
import pytest

from sapkit.errors import InputError
from sapkit.present import links
from sapkit.present.blocks import literal, unmarked
from sapkit.present.citations import for_jupyter
from sapkit.present.explorer import TaskExplorer
from sapkit.present.what_if import WhatIf

RUNS = pd.DataFrame({"task": [1, 2, 99], "arm": "new", "seed": [20240.0, np.nan, 1.0]})


def decoded(columns, form="texts"):
    return {column["name"]: [column[form][code] for code in column["codes"]] for column in columns if column[form]}


def test_the_printed_table_has_the_changed_tasks_first_and_counts_the_rest():
    changes = ["same"] * 50 + ["better"] * 20 + ["fixed"] * 15 + ["broken"]
    block = TaskExplorer(pd.DataFrame({"comparison": "a", "task": range(86), "change": changes}), RUNS, "T.", "tbl-t")
    assert [row[0] for row in block.table.rows] == [str(n) for n in (85, *range(70, 85), *range(50, 64))]
    assert "Not listed here: 6 better, 50 same." in str(block)


def test_the_page_gets_every_task_exactly_with_its_own_runs():
    tasks = pd.DataFrame({"comparison": ["a", "b", "a"], "task": [1, 1, 2], "change": ["same", "worse", "broken"]})
    tasks = tasks.assign(Gain=[1 / 3, np.nan, -np.inf], Runs=pd.array([1200, None, 3], "Int64")).set_axis([0, 0, 0])
    tool = json.loads(TaskExplorer(tasks, RUNS, "T.", "tbl-t").parts()["tool"])
    assert decoded(tool["tasks"])["Comparison"] == ["a", "b", "a"]
    assert decoded(tool["tasks"])["Runs"] == ["3", "", "1,200"]
    assert decoded(tool["tasks"], "exact") == {"Gain": ["-inf", "", repr(1 / 3)], "Runs": ["3", "", "1200"]}
    assert [tool["tasks"][0]["texts"][place] for place in tool["task_of_run"]] == ["1", "2"]
    assert decoded(tool["runs"])["Seed"] == ["20240", ""]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda frame: TaskExplorer(frame, RUNS, "T.", "tbl-t"), "no column 'change'"),
        (lambda frame: TaskExplorer(frame.assign(change="up"), RUNS, "T.", "tbl-t"), "the change 'up'"),
        (lambda frame: WhatIf(frame, "T.", "tbl-t"), "needs the columns"),
        (
            lambda frame: WhatIf(frame.assign(unit="a", verdict="", why="", registered=False), "", "tbl-t"),
            "exactly one",
        ),
    ],
)
def test_a_frame_of_the_wrong_shape_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make(pd.DataFrame({"comparison": ["a"], "task": ["t"]}))


def test_marks_come_off_any_text_and_different_names_get_different_places():
    rng = random.Random(1)
    names = {"".join(rng.choices(string.punctuation + "a2é", k=rng.randint(1, 4))) for _ in range(2000)}
    places = {links.place("claim", name) for name in names}
    assert len(places) == len(names)
    assert all(re.fullmatch(r"[\w.-]+", place, re.ASCII) for place in places)
    for name in sorted(names)[::10]:
        plain = f"{literal(name)} [a](b)"
        marked = links.anchor(links.copyable(links.link(plain, "source", name)), "claim", name)
        assert (for_jupyter(marked), unmarked(marked)) == (for_jupyter(plain), unmarked(plain))
