import pytest

from sapkit.cli import main
from sapkit.errors import InputError

ARMS, TASKS = ("svm", "knn"), ("iris", "wine", "yeast", "glass", "heart")


def value(arm, task, seed=1):
    return 10 * len(task) + ARMS.index(arm) + TASKS.index(task) / 8 + seed


def records(frame):
    return sorted(frame[[name for name in ("arm", "task", "seed", "score") if name in frame]].values.tolist())


ONCE = sorted([arm, task, value(arm, task)] for arm in ARMS for task in TASKS)
TWICE = sorted([arm, task, str(seed), value(arm, task, seed)] for arm in ARMS for task in TASKS for seed in (1, 2))
LISTS = {arm: {task: [value(arm, task, seed) for seed in (1, 2)] for task in TASKS} for arm in ARMS}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"r": {arm: {task: {"score": value(arm, task)} for task in TASKS} for arm in ARMS}}, ONCE),
        ({"r": {task: {arm: value(arm, task) for arm in ARMS} for task in TASKS}}, ONCE),
        ({"r": {arm: [{"task": task, "score": value(arm, task)} for task in TASKS] for arm in ARMS}}, ONCE),
        ({"r": {"date": "today", "results": LISTS}}, TWICE),
        ({"r": {"about": "x", "score": LISTS, "loss": LISTS}}, TWICE),
        (LISTS, TWICE),
        ({arm: {task: value(arm, task) for task in TASKS} for arm in ARMS}, ONCE),
    ],
)
def test_keys_that_are_names(files, expected, write, draft, read):
    paths = [write(f"{name}.json", content) for name, content in files.items()]
    assert records(draft(*paths).frame) == expected
    assert records(read(paths, layout={"file_name": "{arm}.json"} if len(paths) > 1 else {}).frame) == expected


def test_the_plan_or_a_flag_names_the_levels(write, read, draft):
    path = write("r.json", LISTS)
    frame = read(path, layout={"nesting": ["task", "arm"]}, endpoints={"f1": {}}).frame
    assert set(frame["arm"]) == set(TASKS) and len(frame["f1"]) == 20
    assert set(draft(path, "--nesting", "task,arm,seed").frame["task"]) == set(ARMS)
    with pytest.raises(InputError, match="expects a level for 'fold'"):
        read(path, layout={"nesting": ["arm", "task", "seed", "fold"]})


def test_a_record_with_nested_fields_is_still_one_run(write, read, rows):
    path = write("a.json", {"left": {"f1": 1}, "right": {"f1": 2}})
    table = read(path, layout={"file_name": "{arm}.json"}, endpoints={"right.f1": {}})
    assert rows(table, "arm", "right.f1") == [("a", 2)]


@pytest.mark.parametrize(
    "content",
    [
        {"name": "x", "version": "1.0", "dependencies": {"a": "^1"}, "size": 3, "files": 4},
        {"id": "e", "output": {"rows": [{"a": 1}], "stats": {"x": 1, "y": 2}}},
        {"svm": {"acc": 0.5}, "knn": {"acc": 0.6}},
        "0.8668083291\n2.0974006295\n4.3337602734\n",
    ],
)
def test_a_file_that_holds_no_runs_gets_no_draft(content, write, tmp_path):
    assert main(["init", "--from", str(write("r.csv" if isinstance(content, str) else "r.json", content))]) == 2
    assert not (tmp_path / "plan.yaml").exists()
