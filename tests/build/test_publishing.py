"""A build replaces only what sapkit wrote."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sapkit.build.publishing import publish
from sapkit.errors import InputError


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "report"


@pytest.fixture
def build(tmp_path_factory, folder):
    def run(files, inputs=()):
        staged = tmp_path_factory.mktemp("staged")
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text)
        publish(staged, folder, [folder / name for name in inputs])

    return run


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".sapkit" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def notebook(source, output):
    return json.dumps({"cells": [{"source": source, "outputs": [output]}]})


def test_old_files_go_and_the_users_stay(build, folder):
    build({"report.html": "1", "figures/old.svg": "1", "figures/edited.svg": "1"})
    (folder / "figures/mine.svg").write_text("mine")
    (folder / "figures/edited.svg").write_text("mine")
    build({"report.html": "2"})
    assert held(folder) == {"report.html": "2", "figures/mine.svg": "mine", "figures/edited.svg": "mine"}


@pytest.mark.parametrize("name", ["results.json", "figures"])
def test_a_file_of_the_users_stops_the_build_with_nothing_written(build, folder, name):
    folder.mkdir()
    (folder / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        build({"report.html": "1", "results.json": "1", "figures/a.svg": "1"})
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "mine")]


def test_a_file_of_the_users_is_not_adopted_for_being_identical(build, folder):
    folder.mkdir()
    (folder / "own.bib").write_text("same")
    build({"own.bib": "same"})
    build({})
    assert held(folder) == {"own.bib": "same"}


def test_inputs_are_neither_replaced_nor_removed(build, folder):
    build({"cells.csv": "1"})
    with pytest.raises(InputError, match=r"its own input, 'cells\.csv'"):
        build({"cells.csv": "2"}, inputs=["cells.csv"])
    build({}, inputs=["cells.csv"])
    assert held(folder) == {"cells.csv": "1"}


def test_a_notebook_that_was_run_again_is_replaced_but_an_edited_one_is_not(build, folder):
    build({"a.ipynb": notebook("x", 1)})
    (folder / "a.ipynb").write_text(notebook("x", 2))
    build({"a.ipynb": notebook("x", 3)})
    assert held(folder) == {"a.ipynb": notebook("x", 3)}
    (folder / "a.ipynb").write_text(notebook("my work", 2))
    with pytest.raises(InputError, match="changed since"):
        build({"a.ipynb": notebook("x", 4)})


def test_a_manifest_cannot_remove_a_file_outside_its_folder(build, folder):
    build({"a": "1"})
    outside = shutil.copy(folder / "a", folder.parent / "outside")
    manifest = folder / ".sapkit/manifest.json"
    manifest.write_text(manifest.read_text().replace('"a"', '"../outside"'))
    build({})
    assert outside.exists()


def test_a_move_that_was_cut_short_is_repaired_by_the_next(build, folder, monkeypatch):
    build(dict.fromkeys("abc", "1"))
    replace = Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda path, target: 1 / 0 if path.name == "b" else replace(path, target))
        with pytest.raises(ZeroDivisionError):
            build(dict.fromkeys("abc", "2"))
    build(dict.fromkeys("abc", "3"))
    assert held(folder) == dict.fromkeys("abc", "3")


def test_builds_into_one_folder_take_turns(tmp_path, folder):
    versions = [tmp_path / str(version) for version in range(8)]
    for staged in versions:
        staged.mkdir()
        for name in [*map(str, range(30)), f"only-{staged.name}"]:
            (staged / name).write_text(staged.name)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda staged: publish(staged, folder, []), versions))
    assert held(folder) in [held(staged) for staged in versions]
