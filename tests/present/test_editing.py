"""A reviewer edits `runs` in a chapter, and runs the rest."""

import pandas as pd
import pytest
from studies import VETO, agent_cells, agent_plan, plan

import sapkit


@pytest.mark.parametrize(("chapter", "unit"), [("findings", "task"), ("sensitivity", "pair")])
def test_dropping_a_task_gives_what_a_file_without_it_gives(read, tmp_path, chapter, unit):
    planned = agent_plan(unit=unit, rules=VETO, inclusion={"status": "ok"})
    results = agent_cells(tasks=9, rates=(0.85, 0.7)).assign(
        status=lambda f: ["ok", "outage"] * 4 + ["ok"] * (len(f) - 8)
    )
    results.to_csv(tmp_path / "all.csv", index=False)
    results[results["task"] != "t3"].to_csv(tmp_path / "fewer.csv", index=False)
    whole, fewer = (sapkit.open_study(planned, tmp_path / name) for name in ("all.csv", "fewer.csv"))

    edited = read(whole, chapter, edit={"runs = study.runs": 'runs = runs[runs["task"] != "t3"]'})

    expected = read(fewer, chapter)
    assert edited.text() == expected.text()
    assert whole.results.to_json() != fewer.results.to_json()
    assert edited.drawings() == expected.drawings()


def test_a_run_marked_excluded_by_hand_is_lost_and_not_forgotten():
    study = sapkit.open_study(agent_plan(), agent_cells())
    runs = study.runs
    runs.loc[(runs["arm"] == "new") & (runs["task"] == "t0"), "disposition"] = "excluded"
    lost = sapkit.to_lost_runs(study.plan, runs).query("endpoint == 'reliability'")
    assert lost[["arm", "task", "why"]].to_numpy().tolist() == [["new", "t0", "excluded"]] * 5


def test_the_cell_that_opens_the_study_can_be_run_twice():
    arguments = sapkit.example("documentation-experiment"), "", "unit=task"
    first = sapkit.open_study(*arguments)
    assert sapkit.open_study(first.plan, *arguments[1:]).results.to_json() == first.results.to_json()
    with pytest.raises(ValueError, match="overrides apply"):
        sapkit.open_study(first.plan, "", "alpha=0.01")


def test_an_edit_never_turns_a_run_into_a_summary_row():
    """Without the later tasks, `mid` is the mean of the rest in both arms."""
    tasks = {"t1": 10.25, "t2": 31.5, "t3": 52.75, "t4": 20.5, "mid": 28.75} | {f"t{n}": n**2 for n in range(5, 20)}
    results = pd.DataFrame(
        {"arm": arm, "task": task, "score": value * factor}
        for arm, factor in (("new", 2), ("old", 1))
        for task, value in tasks.items()
    )
    study = sapkit.open_study(plan(), results)
    runs = study.runs[study.runs["task"].isin(list(tasks)[:5])]
    assert sapkit.test(study.plan, runs)["units"].tolist() == [5]
