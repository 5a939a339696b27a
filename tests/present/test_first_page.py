"""The first page, the sentences that qualify a verdict, and the same in the terminal."""

import re

import boards
import numpy as np
import pandas as pd
import pypandoc
import pytest
from scipy import stats
from studies import VETO, agent_cells, agent_plan, case, plan, seeds

import sapkit
from sapkit.analyses.experiment.remarks import remarks
from sapkit.analyses.experiment.tasks import task_register
from sapkit.analyses.sensitivity.fragility import leave_one_out
from sapkit.cli import main
from sapkit.export.terminal import study_markdown, study_text
from sapkit.present.blocks import literal, unmarked
from sapkit.present.terminal import tidy
from sapkit.words.numbers import interval, number, p_value, percent

JARGON = r"(?i)\b(?:arm|tier|cell|pocket|estimand|endpoint|family|familie|confirmatory|attrition|unit|disposition)s?\b"


def said(study):
    """All that the terminal prints, and every remark."""
    plan, runs, analysis = study.plan, study.runs, study.analysis
    frames = sapkit.vary(plan, runs), sapkit.to_lost_runs(plan, runs), task_register(plan, runs)
    texts = remarks(plan, analysis.frame, analysis.verdicts, *frames)["text"]
    return " ".join(" ".join([study_text(study), *map(unmarked, texts)]).split())


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("five-pairs", ["With 5 pairs, no result on score could have been clear: the smallest possible p is 0.0625"]),
        ("identical-arms", ["The two sides were identical on reliability", "not tested, the results rule out"]),
        ("ranks-against-mean", ["the mean points the other way"]),
        ("tango-published", ["excludes zero, yet the result is unclear"]),
        (
            "ten-tasks-in-general",
            ["counting each pair of runs, the verdict would be supported", "as much as 27.8 points"],
        ),
        ("documentation-vetoed", ["No loss is shown either", "The task set was not registered"]),
    ],
)
def test_cases(name, phrases):
    text = said(case(f"paired/{name}"))
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_trade_off():
    study = sapkit.open_study(agent_plan(rules={"attrition": 1}), agent_cells(repeats=10, rates=(0.95, 0.5), factor=2))
    assert study.results.reason == (
        "new is worse than old on cost. That decides it, although new is better than old on reliability."
    )


def test_a_saving_among_successes_that_failures_eat_up():
    cells = agent_cells(repeats=20, rates=(0.45, 0.45), factor=0.6)
    cells["success"] = cells["seed"] < 12
    cells = cells.assign(tokens=np.where((cells.arm == "new") & ~cells.success, 9 * cells.tokens, cells.tokens))
    study = sapkit.open_study(agent_plan(rules={"guards": False}), cells)
    assert "Over all runs the mean difference is +" in said(study)


def three_tasks_fixed(**keys):
    cells = agent_cells(tasks=17, factor=1).assign(
        success=lambda f: (f.arm == "new") | ~f.task.isin(["t1", "t4", "t9"])
    )
    return sapkit.open_study(agent_plan(rules=VETO | {"attrition": 0.2}, **keys), cells)


def test_the_first_page_gives_the_answer_in_plain_words_and_what_would_settle_it(read):
    first = read(three_tasks_fixed(), "summary")
    text = first.text()
    assert text.index("Is new better than old on reliability or cost?") < text.index("No clear answer")
    assert "the whole gain comes from 3 of the 17 tasks" in text
    assert all(value in text for value in ("100.0%", f"{100 * 14 / 17:.1f}%", f"+{100 * 3 / 17:.1f} points"))
    assert re.search(r"To settle it, a new study would need about [\d,]+ tasks", text)
    assert not re.findall(JARGON, text)
    (figure,) = first.figures()
    assert {label.get_text() for label in figure.figure.axes[0].get_yticklabels()[:3]} == {"t1", "t4", "t9"}


def test_labels_stand_in_for_names(read):
    study = three_tasks_fixed(arms={"new": {"label": "Falcon"}, "old": {"label": "Heron"}})
    assert not re.findall(r"\bold\b|\bnew\b(?! study)", read(study, "summary").text())


def test_the_first_figure_leads_with_what_decided(read):
    rng, arms = np.random.default_rng(0), [f"m{index:02}" for index in range(16)]
    runs = pd.DataFrame(
        {"arm": arm, "task": task, "score": rng.normal() + 9 * (arm == "m15")} for arm in arms for task in range(12)
    )
    keys = {"arms": dict.fromkeys(arms), "comparisons": {"primary": {"each_against": "m00"}}}
    (figure,) = read(sapkit.open_study(plan(**keys), runs), "summary").figures()
    assert figure.figure.axes[0].get_yticklabels()[0].get_text() == "m15 vs m00"


def test_each_comparison_has_its_verdict():
    cells = seeds(np.arange(10) * 1.1 + 5, np.arange(10))
    cells = pd.concat([cells, cells[cells.arm == "new"].assign(arm="twin")])
    comparisons = {arm: {"treatment": "new", "comparator": arm} for arm in ("old", "twin")}
    study = sapkit.open_study(plan(comparisons=comparisons, family={"comparisons": ["old", "twin"]}), cells)
    assert "supported for new against old; inconclusive for new against twin" in said(study)


def test_holes_that_decide_are_named_with_the_remedy():
    cells = agent_cells(tasks=16, repeats=1).assign(
        success=lambda f: (f.arm == "new") | (f.task.str[1:].astype(int) > 7)
    )
    cells = cells[(cells.arm == "old") | (cells.task.str[1:].astype(int) < 10)]
    text = said(sapkit.open_study(plan({"reliability": {"kind": "binary", "column": "success"}}), cells))
    assert "new has no row for 6 runs (on t10, t11, t12" in text
    assert "list tasks by id in the plan, or write out the seeds" in text


def test_the_authors_notes_are_printed_as_text(read):
    notes = {"background": "Why *we* did $it$.", "discussion": "One.\n\nTwo.", "limits": "<b>Few</b> tasks."}
    study = sapkit.open_study(plan(notes=notes), seeds(range(8), range(1, 9)))
    assert literal(notes["background"]) in read(study, "summary").chapters["01-summary"][-1].markdown()
    assert all(words in read(study, "discussion").text() for words in ("One.\n\nTwo.", "Limits", "<b>Few</b> tasks."))


def test_the_terminal_shows_the_verdict_every_finding_each_arm_and_its_lost_runs():
    study = case("paired/documentation-supported")
    text = " ".join(study_text(study).split())
    assert "Verdict: supported" in text
    assert all(f"{finding.p:.2g}" in text or finding.p < 1e-4 for finding in study.results.findings)
    assert all(words in text for words in ("Each arm on cost", "90th percentile", "runs without a value"))


def test_the_markdown_for_a_pull_request_is_clean_and_names_the_tasks():
    text = study_markdown(three_tasks_fixed())
    assert "> **No clear answer. Verdict: inconclusive**" in text
    assert re.search(r"^\| reliability \| 100\.0% \| 82\.4% \| \+17\.6 points \(.*\| unclear \|$", text, re.MULTILINE)
    assert "3 tasks fixed: *t1*, *t4* and *t9*." in text
    assert "\\" not in text


def test_the_command_prints_that_markdown_and_still_gates(capsys):
    assert main(["analyze", str(sapkit.example("documentation-experiment")), "--markdown", "--require", "against"]) == 1
    assert capsys.readouterr().out.startswith("### The documentation experiment\n")


@pytest.mark.parametrize(
    "text", ["*a*", "_a_", "[a](b)", "<b>", "a|b", "$x$", "`a`", "# a", "1. a", "- a", "a\\.", "&lt;"]
)
def test_tidy_markdown_still_shows_users_text_as_text(text):
    assert pypandoc.convert_text(tidy(literal(text)), "plain", "gfm").strip() == text


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        (p_value(0.05004, 0.05), "0.05004"),
        (p_value(0.04996, 0.05), "0.050"),
        (p_value(2**-54), "<0.0001"),
        (p_value(0.999), ">0.99"),
        (percent(0.9996), ">99%"),
        (percent(1), "100%"),
        (number(-0.0004, 2, signed=True), "0.00"),
        (number(1234567.8), "1,234,568"),
        (number(3.14159e-12), "3.14e−12"),
        (interval(-0.01234, 0.0567), "−0.012 to 0.057"),
    ],
)
def test_rounding_never_misleads(shown, wanted):
    assert shown == wanted


def test_tasks_that_only_one_arm_ran_are_counted_out():
    study = sapkit.open_study(agent_plan(), agent_cells().query("arm == 'old' or task not in ('t1', 't2', 't3')"))
    assert "leaves out 3 tasks for which only one side has a value" in said(study)
    assert set(leave_one_out(study.plan, study.runs)["tasks"]) == {9}


RANKED = boards.plan({"kind": "binary"})
KINDS = {
    "a verdict": lambda: (agent_plan(rules=VETO), agent_cells()),
    "a gate": lambda: (agent_plan(rules=VETO | {"success": "non_inferior"}), agent_cells(factor=1)),
    "unpaired": lambda: (plan(paired=False), seeds(range(8), range(1, 9))),
    "nothing tested": lambda: (plan(), seeds([3], [2])),
    "only leads": lambda: (agent_plan(family={"role": "exploratory"}), agent_cells()),
    "a plan": lambda: (agent_plan(tasks=40, repetitions={"confirmatory": 2}, rules=VETO), None),
    "a ranking": lambda: (RANKED, agent_cells().rename(columns={"success": "y"}).iloc[1:]),
    "a ranking to come": lambda: (RANKED, None),
    "a description": lambda: ({"endpoints": {"tokens": {"better": "lower"}}}, agent_cells()),
    **{
        name: lambda name=name: (sapkit.example(name), None)
        for name in ("interim-looks", "model-judge", "stop-contract", "benchmark-sizing")
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_no_first_page_needs_the_glossary(read, kind):
    first = read(sapkit.open_study(*KINDS[kind]()), "summary")
    assert not re.findall(JARGON, first.text())


def test_a_contract_is_explained_before_its_verdict_names_it(read):
    text = read(sapkit.open_study(sapkit.example("stop-contract")), "summary").text()
    assert text.index("contract is its rule for going on") < text.index("Verdict")


def test_a_study_of_one_arm_opens_with_its_result(read):
    runs = seeds([1, 2, 3, 4, 5], [])
    text = read(sapkit.open_study({"endpoints": {"score": {"distribution": "normal"}}}, runs), "summary").text()
    low, high = stats.ttest_1samp(runs["score"], 0).confidence_interval()
    assert f"On score, new averages 3.000 (95% interval {low:.3f} to {high:.3f}) over 5 runs" in text
