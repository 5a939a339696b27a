"""A report's folder gives nothing away, and a rebuild takes nothing from it."""

import pytest

import sapkit
from sapkit.build import build_report
from sapkit.build.publishing import publish
from sapkit.cli import main

SIZE = "columns: {task: []}\nrepetitions: {confirmatory: 8}\n"


@pytest.mark.full
def test_no_other_arm_free_text_comment_or_path_is_in_the_folder(minimal, tools):
    header, *rows = (minimal / "runs.csv").read_text().splitlines()
    rows += [f"unreleased-model,{seed},0.9" for seed in range(1, 9)]
    rows = [f"{row}," for row in rows] + ["old,9,0.5,401 for key sk-MADEUP at /home/someone/run.py"]
    plan, results = minimal / "plan.yaml", minimal / "private-name.csv"
    plan.write_text(plan.read_text().replace("runs.csv", f"{results}  # ask legal first") + SIZE)
    assert main(["freeze", str(plan)]) == 0
    results.write_text("\n".join([f"{header},harness_fault", *rows]))
    assert main(["decide", str(plan)]) == 0
    done = tools.run(cwd=minimal)
    assert done.returncode == 0, done.stderr

    report = tools.read(minimal / "report")
    private = ["unreleased", "MADEUP", "someone", "ask legal", "private-name", minimal.name]
    for path in filter(lambda path: path.is_file(), report.folder.rglob("*")):
        assert not [text for text in private if text.encode() in path.read_bytes()], path.name
    assert not [text for text in private if text in report.pdf]
    again = sapkit.analyze(report.folder / "plan.yaml")
    assert (again.verdict, again.registered, again.post_hoc_verdict) == ("supported", True, None)


@pytest.fixture
def rebuild(minimal, tmp_path_factory):
    """Publishes the study's own files, which are what a rebuild could lose."""

    def run(**options):
        staged = tmp_path_factory.mktemp("staged")
        sapkit.open_study(minimal, **options).archive(staged)
        publish(staged, minimal / "sent" / "far" / "report", [])
        return minimal / "sent" / "far" / "report"

    return run


def test_a_rebuild_without_results_leaves_the_folders_own(rebuild):
    rebuild(overrides=["data=[]"])
    cells = rebuild() / "cells.csv"
    before = cells.read_bytes()
    with pytest.raises(sapkit.InputError, match=r"would be lost\. Name the results with --data"):
        rebuild(overrides=["data=[]"])
    assert cells.read_bytes() == before


@pytest.mark.parametrize("frozen_again", [True, False])
def test_a_rebuild_may_extend_the_folders_record_but_not_replace_it(minimal, rebuild, frozen_again):
    plan = minimal / "plan.yaml"
    plan.write_text(plan.read_text() + SIZE)
    assert main(["freeze", str(plan)]) == 0
    rebuild()
    assert main(["decide", str(plan)]) == 0
    record = rebuild() / "plan.lock.json"
    before = record.read_bytes()
    assert b"decision" in before
    (minimal / "plan.lock.json").unlink()
    if frozen_again:
        assert main(["freeze", str(plan)]) == 0
    with pytest.raises(sapkit.InputError, match="their only copy"):
        rebuild()
    assert record.read_bytes() == before


@pytest.mark.full
def test_a_folder_that_an_earlier_release_wrote_is_rebuilt_in_place(minimal, only_own_chapters):
    """Such a folder holds the plan as its author wrote it."""
    folder = minimal / "sent"
    sapkit.open_study(minimal).archive(folder)
    (folder / "plan.yaml").write_text(plan := (minimal / "plan.yaml").read_text() + "# a comment\n")
    assert build_report(sapkit.open_study(folder), folder).html.exists()
    assert (folder / "plan.yaml").read_text() == plan
    with pytest.raises(sapkit.InputError, match="its own input"):
        build_report(sapkit.open_study(folder, overrides=["alpha=0.01"]), folder)
