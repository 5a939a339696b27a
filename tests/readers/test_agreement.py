import pytest

from sapkit.errors import InputError

COMPARED = {
    "comparisons": {"c": {"treatment": "new", "comparator": "old"}},
    "families": {"main": {"role": "confirmatory", "comparisons": "c", "endpoints": "score"}},
}


@pytest.fixture
def files(write):
    def save(**values):
        return [
            write(
                f"{arm}.csv", "arm,task,score\n" + "".join(f"{arm},{task},{text}\n" for task, text in enumerate(texts))
            )
            for arm, texts in values.items()
        ]

    return save


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (["52%", "40%"], ["52", "41"], r"new.csv: the column 'score' has no %, but in old.csv it has %"),
        (["$5", ""], ["", "€5"], r"has \$, but in new.csv it has €"),
        ([0.52, 0.4, 0.7], [52, 41, 70], r"old.csv: the column 'score' looks like shares.*new.csv like per cents"),
    ],
)
def test_one_column_has_one_unit(old, new, message, files, read):
    with pytest.raises(InputError, match=message):
        read(files(old=old, new=new))


def test_units_that_agree(files, read):
    assert len(read(files(old=["52%"], new=["41%"], blank=[""])).frame) == 3
    assert len(read(files(old=[0.5, 0.4, 0.7], new=[2, 4, 7])).frame) == 6
    assert len(read(files(old=[0.5, 0.4, 0.7], new=[52, 41, 70]), endpoints={"score": {"units": "%"}}).frame) == 6


def test_whole_numbers_saved_as_floats_are_the_same_tasks(write, read):
    paths = [write("a.csv", "arm,task,score\na,1,2\na,2,2\n"), write("b.csv", "arm,task,score\nb,1.0,2\nb,3.0,2\n")]
    assert read(paths).frame["task"].tolist() == ["1", "2", "1", "3.0"]


@pytest.mark.parametrize(
    "texts",
    [
        ["arm,task,seed,score\na,t,1,2\na,T,2,2\nb,t,1,2\nb,t,2,2\n"],
        ["arm,task,score\na,t,2\n", "arm,task,score\na,T,2\n"],
        ["arm,task,score\na,t,2\nb,T,2\n"],
    ],
)
def test_tasks_that_differ_in_case_across_seeds_files_or_arms(texts, write, read):
    with pytest.raises(InputError, match="spell one task differently: 't', 'T'"):
        read([write(f"{number}.csv", text) for number, text in enumerate(texts)])


def test_tasks_that_differ_in_case_within_one_run_are_two(write, read):
    assert not read(write("c.csv", "arm,task,seed,score\na,t,1,2\na,T,1,2\n")).notes
    assert "separate tasks" in read(write("c.csv", "arm,task,score\na,t,2\na,T,2\n")).notes[0]


@pytest.mark.parametrize(("arm", "near"), [("nwe", True), ("new2", True), ("new (rerun)", True), ("other", False)])
def test_a_near_miss_of_an_arm_is_named(arm, near, write, read):
    table = read(write("c.csv", f"arm,score\nnew,1\nold,2\n{arm},3\n"), **COMPARED)
    assert [f"{arm!r}" in note and "close to 'new'" in note for note in table.notes] == [True] * near


@pytest.mark.parametrize("spelling", ["task\xa01", "task 1\x00", "\x1b[32mtask 1\x1b[0m", "task\u200b 1"])
def test_a_task_that_differs_by_an_unseen_character_is_refused(spelling, write, read):
    with pytest.raises(InputError, match="spell one task differently"):
        read(write("c.csv", f"arm,task,score\nold,task 1,2\nnew,{spelling},3\n"))
