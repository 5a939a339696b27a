"""Numbers that seem to conflict are explained, and no passage claims a method that the study did not use."""

import re

import jupytext
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from soundness import assert_sound
from studies import agent_cells, agent_plan, plan, seeds

import sapkit
from sapkit.analyses.experiment import tables, task_table
from sapkit.analyses.forecast.minimums import to_minimums
from sapkit.export.terminal import study_text
from sapkit.resources import NOTEBOOKS
from sapkit.words.numbers import number
from sapkit.words.rules import experiment_rules

FEW_LARGE_GAINS = [-1, -2, -3, -4, -5, -6, 40, 50, 60, 70, 80]


def said(study):
    """The findings' sentences, and their table's note."""
    (table,) = tables.families(study.plan, study.findings)
    return (" ".join(str(text).split()) for text in (tables.sentences(study.plan, study.findings), table.note))


@pytest.mark.parametrize(("better", "favoured"), [("higher", "new"), ("lower", "old")])
def test_an_estimate_against_the_median_and_a_p_that_a_check_raised(better, favoured):
    runs = [("new", task, 0, 100 + gain) for task, gain in enumerate(FEW_LARGE_GAINS)]
    runs += [("old", task, seed, 100) for task in range(11) for seed in range(2)]
    frame = pd.DataFrame(runs, columns=["arm", "task", "seed", "score"])
    sentence, note = said(sapkit.open_study(plan({"score": {"better": better}}), frame))
    alone = f"alone gives p = {stats.wilcoxon(FEW_LARGE_GAINS).pvalue:.2f}"
    assert f"{alone}. But some tasks have more values in one arm" in sentence
    assert "which makes p = 1" in sentence
    assert re.search(f"other way from the median and that count because .* favour {favoured} are larger", sentence)
    assert alone in note
    assert "can oppose the estimate" in note


def test_a_mean_against_most_pairs():
    sentence, _ = said(sapkit.open_study(plan({"score": {"test": "t"}}), seeds(FEW_LARGE_GAINS, [0] * 11)))
    assert "The estimate points the other way from that count because" in sentence


def test_a_p_that_lost_runs_raised():
    sentence, _ = said(sapkit.open_study(plan(), seeds([*range(11, 20), np.nan], [0] * 9 + [50])))
    assert f"alone gives p = {2 / 2**9:.4f}. But runs were lost" in sentence


def test_an_exploratory_mean_against_its_shift():
    study = sapkit.open_study(plan(family={"role": "exploratory"}), seeds([*range(1, 10), -900], [0] * 10))
    assert "the mean points the other way" in next(said(study))


def test_an_unclear_shift_does_not_hide_a_large_mean():
    gains = [*np.tile([-1, 1, -2, 2], 9), 400, 500, 600, 700]
    study = sapkit.open_study(plan(family={"role": "exploratory"}), seeds(gains, [0] * 40))
    sentence, note = said(study)
    assert f"the mean differs by +{np.mean(gains):.0f}" in sentence
    assert rf"The mean one is \+{np.mean(gains):.0f}" in note
    assert "the mean differs by" in " ".join(study_text(study).split())


def test_a_gain_on_the_tested_tasks_does_not_borrow_anothers_scope():
    """One run in ten on every task is clear for these tasks, but one unseen task could undo it."""
    solved = {"old": 15, "slight": 18, "strong": 30}
    runs = pd.DataFrame(
        {"arm": arm, "task": task, "seed": seed, "y": seed < count}
        for arm, count in solved.items()
        for task in range(20)
        for seed in range(30)
    )
    comparisons = {arm: {"treatment": arm, "comparator": "old"} for arm in ("slight", "strong")}
    family = {"role": "confirmatory", "comparisons": list(comparisons), "endpoints": "y"}
    both = {"endpoints": {"y": {"kind": "binary"}}, "comparisons": comparisons, "families": {"main": family}}
    results = sapkit.analyze(both, runs)
    assert 2 * (1 / 1.1) ** 20 > 0.05 > 4 * (1 / 1.5) ** 20  # Gaffke's p for 20 equal gains of 0.1, and of 0.5
    assert results.scope == "general"
    assert results.reason == (
        "strong is better than old on y. Only for the tasks tested, slight is better than old on y."
    )


def test_a_half_prints_alike_however_it_was_summed():
    assert len({number(np.nextafter(0.63875, side), 4) for side in (0, 0.63875, 1)}) == 1


def test_numbers_that_agree_need_no_explaining():
    texts = said(sapkit.open_study(plan(), seeds(range(11, 21), np.arange(10) / 2)))
    assert not re.findall("alone|other way|oppose|larger of", " ".join(texts))


def test_the_task_table_shows_a_value_that_only_one_arm_has():
    runs = agent_cells(tasks=4, rates=(1, 1)).assign(success=lambda f: (f.arm == "new") | (f.task != "t1"))
    study = sapkit.open_study(agent_plan(), runs.query("arm == 'old' or task != 't2'"))
    shown = task_table.explorer(study.plan, sapkit.to_tasks(study.plan, study.runs), study.runs).table.rows
    rows, cost = {row[0]: row[1:] for row in shown}, runs.groupby(["task", "arm"])["tokens"].median()
    assert rows["t1"] == ["fixed", "100", "0", f"{cost['t1', 'new']:,.0f}", ""]
    assert rows["t2"] == ["not compared", "", "100", "", f"{cost['t2', 'old']:,.0f}"]


def test_a_difference_between_levels_is_not_put_down_to_the_seeds():
    runs = agent_cells(tasks=6, repeats=2).assign(tokens=lambda f: f.task.str[1:].astype(int))
    runs = pd.concat([runs.assign(prompt="a"), runs.assign(prompt="b", tokens=runs.tokens + 1000)])
    arms = sapkit.to_arms(plan({"tokens": {}}, columns={"factor": "prompt"}), runs)
    assert arms["task_share"].tolist() == pytest.approx([1, 1])


def test_a_judged_plan_states_its_own_scope_and_fewest_tasks(read):
    study = sapkit.open_study(sapkit.example("model-judge"))
    assert "Support is for the tested tasks only." in [rule.sentence for rule in experiment_rules(study.plan)]
    assert to_minimums(study.plan)[["fewest", "registered"]].to_numpy().tolist() == [[30, 60]]
    assert "Tasks in general" not in read(study, "corrections").text()


def test_findings_between_levels_come_first_and_have_no_task_table(read):
    found = read(sapkit.open_study(sapkit.example("language-models")), "findings")
    assert_sound(found)
    assert re.findall("## (.*)", found.text())[:3] == ["Exploratory findings", "Part by part", "Lost runs"]
    assert "Task by task" not in found.text()


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.py")), ids=lambda path: path.stem)
def test_prose_that_is_not_of_every_plan_opens_with_its_condition(path):
    """A shipped notebook keeps such a cell even where the report leaves it out."""
    general = {"if-cells", "if-experiment"}  # a chapter without these shows nothing that the prose could be taken for
    general |= {"notebook-only"}  # which is no condition
    for cell in jupytext.read(path).cells[1:]:
        if cell.cell_type == "markdown" and set(cell.metadata.get("tags", ())) - general:
            prose = re.sub(r"\A(#.*\n\n)?(\*\*.*?\*\* )?", "", cell.source)
            assert re.match(r"(When|Where|If|Unless|Under|Once|Given|For (such )?a) ", prose), prose[:60]
