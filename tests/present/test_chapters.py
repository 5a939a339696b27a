"""What the chapters say, for plans of many shapes."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from soundness import assert_sound
from studies import COST, RELIABILITY, agent_cells, agent_plan, case, plan, seeds
from worlds import AGENTS

import sapkit
from sapkit.plan import Plan
from sapkit.plan.drawing import drawn_order
from sapkit.resources import NOTEBOOKS
from sapkit.study import dry_run_study


def test_a_minimal_plan_has_no_talk_of_tokens_vetoes_or_tasks(read):
    found = read(case("paired/decimal-ties"))
    assert_sound(found)
    assert not re.findall(r"(?i)token|veto|margin|\btask|pocket|budget", found.text())
    assert "p = 0.0625" in found.text("findings")


@pytest.mark.parametrize("name", ["no-pair-succeeds-twice", "documentation-stopped-early", "five-pairs"])
def test_studies_that_go_badly_still_make_a_sound_report(read, name):
    assert_sound(read(case(f"paired/{name}")))


def judged_scores():
    tasks = drawn_order([f"t{task}" for task in range(50)], 0)
    runs = pd.DataFrame(itertools.product(tasks, ["new", "old", "other"]), columns=["task", "arm"])
    truth, error = np.random.default_rng(0).normal(size=(2, len(runs)))
    runs = runs.assign(score=truth + error / 2, checked=np.where(runs["task"].isin(tasks[:30]), truth, np.nan))
    keys = {"arms": dict.fromkeys(["new", "old", "other"]), "comparisons": {"primary": {"each_against": "old"}}}
    return plan({"score": {"reference": {"column": "checked", "tasks": 30}}}, **keys), runs


DEARER = {"finding": {"endpoint": "cost"}, "quantity": "estimate", "comparison": "above", "number": 100}
HOPED = {"scenarios": {"hoped": {"endpoints": AGENTS}}, "studies": 100, "grid": {"tasks": [12], "seeds": [4]}}
SHAPES = {
    "unpaired": lambda: (agent_plan(paired=False), agent_cells()),
    "one arm": lambda: (
        Plan.model_validate({"endpoints": {"reliability": RELIABILITY}}),
        agent_cells().query("arm == 'new'"),
    ),
    "nothing succeeds": lambda: (agent_plan(unit="pair"), agent_cells(rates=(0, 0))),
    "one run": lambda: (plan({"score": {"test": "t"}}), seeds([3], [2])),
    "ratio and equivalence": lambda: (
        plan({"tokens": {"scale": "ratio", "test": "iqm", "better": "lower"}}, family={"equivalence": {"tokens": 1.5}}),
        agent_cells(),
    ),
    "descriptive": lambda: (agent_plan(family={"role": "descriptive"}), agent_cells()),
    "a failure condition": lambda: (agent_plan(rules={"failure_conditions": {"dear": DEARER}}), agent_cells()),
    "judged scores in two comparisons": judged_scores,
    "looks by seeds, simulated and overrun": lambda: (
        agent_plan(tasks=12, repetitions={"confirmatory": 4}, looks={"by": "seeds"}, power=HOPED),
        agent_cells(repeats=6, factor=1),
    ),
    "no data": lambda: (agent_plan(tasks=5, rules={"success": "all"}), None),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_plans_of_every_shape(read, shape):
    assert_sound(read(sapkit.open_study(*SHAPES[shape]())))


@pytest.mark.parametrize("example", ["benchmark-sizing", "stop-contract", "paper-claims"])
def test_run_alone_every_chapter_passes_over_what_a_study_lacks(read, example):
    found = read(sapkit.open_study(sapkit.example(example)), every_cell=True)
    assert len(found.chapters) == len(list(NOTEBOOKS.glob("*.py")))


def test_a_dry_run_needs_no_scenario(read):
    assert "The results are simulated" in read(dry_run_study(agent_plan(tasks=8)), "summary").text()


def test_other_names_level_and_margin_leave_no_trace_of_the_old(read):
    def text(treatment, comparator, alpha, margin):
        outcomes = {"reliability": {"baseline": 0.7, "effect": 0.1}, "cost": {"baseline": 900, "sd": 30}}
        own = agent_plan(
            alpha=alpha,
            tasks=12,
            repetitions={"confirmatory": 5},
            comparisons={"primary": {"treatment": treatment, "comparator": comparator}},
            rules={"non_inferiority": {"endpoint": "reliability", "margin": margin}},
            power={
                "scenarios": {"hoped": {"endpoints": outcomes}},
                "studies": 100,
                "grid": {"tasks": [12], "seeds": [5]},
            },
        )
        return read(
            sapkit.open_study(own, agent_cells().replace({"arm": {"new": treatment, "old": comparator}}))
        ).text()

    old = (
        r"documented|control\b|(?<![\d.])95% interval|(?:level|at) 0\.05\b|(?i:level) "
        r"0\.025\b|than 5 points|the 5 points that|margin, −5\b"
    )
    assert len(set(re.findall(old, text("documented", "control", 0.05, -0.05)))) >= 7
    new = text("falcon", "heron", 0.02, -0.13)
    assert not re.findall(old, new)
    assert all(word in new for word in ("falcon", "heron", "98% interval", "level 0.02", "Level 0.01", "13 points"))


def crowded_study():
    rng, arms = np.random.default_rng(0), [f"{index:02}_" + "a_very_long_name_" * 3 + "of_an_" for index in range(30)]
    cells = pd.DataFrame(itertools.product(arms, range(60), range(2)), columns=["arm", "task", "seed"])
    cells = cells.assign(success=rng.random(len(cells)) < 0.8, tokens=rng.lognormal(9, 1, len(cells)))
    long = "_of_a_long_name" * 3 + "_too"
    endpoints = {"reliability" + long: RELIABILITY, "cost" + long: COST | {"given": "reliability" + long}}
    keys = {"arms": dict.fromkeys(arms), "comparisons": {"primary": {"each_against": arms[0]}}}
    return sapkit.open_study(
        plan(endpoints, rules={"non_inferiority": {"endpoint": "reliability" + long, "margin": -0.1}}, **keys), cells
    )


@pytest.mark.full
def test_no_text_in_a_figure_overlaps_or_is_clipped_with_thirty_long_names(read):
    faults = []
    for block in read(crowded_study()).figures():
        drawn = []
        with pytest.MonkeyPatch.context() as patch:
            block.figure.set_canvas(FigureCanvasAgg(block.figure))
            block.figure.draw_without_rendering()
            block.figure.set_layout_engine("none")
            patch.setattr(Text, "draw", lambda text, _, drawn=drawn: drawn.append(text))
            block.figure.draw_without_rendering()
        boxes = [
            (own.get_text(), own.get_window_extent().padded(-1))
            for own in drawn
            if own.get_visible() and own.get_text()
        ]
        page = block.figure.bbox
        faults += [
            (block.label, text) for text, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))
        ]
        faults += [
            (block.label, a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)
        ]
        assert block.figure.get_figheight() < 8.6, block.label
    assert faults == []
