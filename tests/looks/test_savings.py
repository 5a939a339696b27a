import numpy as np
import pytest
from scipy import stats
from studies import VETO, agent_plan, plan
from worlds import AGENTS, near, world

import sapkit
from sapkit.decision.verdict import Ground
from sapkit.simulation.endings import stages
from sapkit.simulation.rows import study_rows
from sapkit.study import dry_run_study

TASKS = [f"t{number}" for number in range(24)]


@pytest.mark.parametrize("by", ["tasks", "seeds"])
def test_a_simulated_study_has_the_verdict_of_its_rows_at_each_look(by, tmp_path):
    rules = {"non_inferiority": VETO["non_inferiority"] | {"margin": -0.4}}
    registered = agent_plan(tasks=TASKS, repetitions={"confirmatory": 4}, looks={"by": by}, rules=rules)
    outcomes = AGENTS | {"cost": AGENTS["cost"] | {"effect": -0.25}}
    simulated = world(registered, endpoints=outcomes, crashes=0.02, rerun_failures={"new": 0.1})
    studies, verdicts = simulated.draw(np.random.default_rng(0), 8), {}
    for stage in stages(simulated, studies):
        for index, ground in zip(stage.studies, stage.ground, strict=True):
            verdicts.setdefault(index, []).append(Ground(ground).verdict_at(interim=not stage.look.last))
    assert len({len(course) for course in verdicts.values()}) > 1
    for index, course in verdicts.items():
        study_rows(registered, studies, index).to_csv(tmp_path / "cells.csv", index=False)
        study = sapkit.open_study(registered, tmp_path / "cells.csv")
        assert (
            sapkit.to_path(study.plan, study.cells).groupby("look")["verdict"].first().tolist()[: len(course)] == course
        )


def test_the_chance_of_stopping_and_the_price_are_those_of_normal_theory():
    outcome = {"baseline": 2, "effect": -0.1, "sd": 0.5**0.5 * 0.5}
    registered = plan(
        {"cost_usd": {"test": "t", "better": "lower"}},
        columns={"task": []},
        repetitions={"confirmatory": 200},
        looks={"by": "seeds", "at": [100, 200]},
        power={"scenarios": {"hoped": {"endpoints": {"cost_usd": outcome}}}, "studies": 4000},
    )
    assumptions = sapkit.to_assumptions(registered)
    savings = sapkit.to_savings(registered, assumptions, sapkit.simulate(registered, assumptions))
    fixed, looks, _, _, null, advised = savings.itertuples()
    early = stats.nct.sf(stats.t.isf(stats.norm.sf(2.962588), 99), 99, 2)
    assert near(looks.ends[0], early, 4000)
    assert near(fixed.success, stats.nct.sf(stats.t.isf(0.025, 199), 199, 0.2 * 200**0.5), 4000)
    assert (fixed.runs, looks.runs) == (400, pytest.approx(400 - 200 * looks.ends[0]))
    assert looks.money == pytest.approx(1.95 * looks.runs, rel=0.01)
    assert near(null.success, 0.025, 4000)
    assert near(advised.ends[0], 0.5 + 0.0015, 4000)


def test_a_dry_run_ends_where_a_real_study_would():
    certain = {"reliability": {"baseline": 0.9}, "cost": AGENTS["cost"] | {"effect": -0.8}}
    registered = agent_plan(
        tasks=TASKS,
        repetitions={"confirmatory": 3},
        looks={"by": "tasks", "at": [16, 24]},
        rules={"attrition": 1},
        power={"scenarios": {"certain": {"endpoints": certain | {"reliability": {"baseline": 1}}}}},
    )
    results = dry_run_study(registered).results
    assert (results.verdict, results.course.look) == ("supported", 1)
