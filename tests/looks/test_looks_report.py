"""What the report says at each stage of a study with looks."""

import re

import pytest
from studies import RELIABILITY, agent_cells, plan

import sapkit
from sapkit.export.osf import osf_text
from sapkit.plan.drawing import drawn_order

TASKS = drawn_order([f"t{number}" for number in range(24)], 0)
PLAN = plan(
    {"reliability": RELIABILITY, "cost": {"column": "tokens", "better": "lower"}},
    tasks=TASKS,
    repetitions={"confirmatory": 2},
    looks={"by": "tasks"},
    claims={"cheap": {"text": "It is cheaper.", "finding": {"endpoint": "cost"}}},
)


def after(tasks, factor):
    runs = agent_cells(tasks=24, repeats=2, rates=(0.9, 0.7), factor=factor)
    return sapkit.open_study(PLAN, runs[runs["task"].isin(TASKS[:tasks])])


def test_before_the_first_look_only_counts_are_shown(read):
    found = read(after(11, 0.3))
    text = found.text("summary")
    assert "The first of 3 looks at the results takes 48 runs, and 44 are in" in text
    assert f"Look 1 needs 4 more runs, on the task {TASKS[11]}" in text
    shown = {block.label for block in found.blocks() if hasattr(block, "label")}
    assert "tbl-look-next" in shown
    assert not shown & {"tbl-answer", "fig-answer", "tbl-confirmatory-1", "tbl-holm", "tbl-look-path", "tbl-tasks"}


def test_an_open_study_says_what_to_run_and_not_that_tasks_are_missing(read):
    text = read(after(14, 1), "summary").text()
    assert all(part in text for part in ("Verdict: continue", "99.69% interval", "8 runs beyond look 1"))
    assert not re.search(r"To settle it|planned tasks? ha|95% interval", text)


def test_an_early_stop_gives_one_adjusted_p_in_every_chapter(read):
    found = read(study := after(12, 0.3))
    assert study.results.verdict == "supported"
    assert re.search(r"overstates it by about 7[05]%", found.text("summary"))
    printed = re.search(r"significantly better \(adjusted p = ([\d.]+)\)", found.text("findings"))[1]
    assert all(printed in found.text(chapter) for chapter in ("looks", "corrections", "claims"))
    assert not re.search(r"\bnan\b|<NA>|\d\.\d{8}", found.text())


@pytest.mark.parametrize("dropped", [TASKS[15], TASKS[0]])
def test_dropping_a_task_in_the_chapter_gives_what_a_file_without_it_gives(read, dropped):
    whole = after(18, 0.9)
    edited = read(whole, "looks", edit={"runs = study.runs": f'runs = runs[runs["task"] != "{dropped}"]'})
    fewer = sapkit.open_study(PLAN, whole.runs.query("task != @dropped").drop(columns=["disposition", "why"]))
    assert edited.text() == read(fewer, "looks").text() != read(whole, "looks").text()


def test_the_looks_are_the_stopping_rule_of_a_registrys_form():
    assert re.search(r"Stopping rule\n-+\n.*after 12, 18 and 24 tasks", osf_text(sapkit.open_study(PLAN)))
