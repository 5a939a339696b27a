"""Rules of the verdict that no case in tests/cases reaches."""

import numpy as np
import pandas as pd
import pytest
from studies import RELIABILITY, VETO, agent_cells, agent_plan, finding, plan, seeds

import sapkit


def condition(quantity, comparison, number):
    rule = {"finding": {"endpoint": "score"}, "quantity": quantity, "comparison": comparison, "number": number}
    return {"failure_conditions": {"small": rule}}


@pytest.mark.parametrize(
    ("rules", "verdict"),
    [
        (condition("estimate", "below", 0.3), "supported"),
        (condition("estimate", "at_most", 0.3), "against"),
        (condition("ci_low", "above", 0.2), "against"),
        (condition("units", "at_least", 9), "supported"),
    ],
)
def test_failure_conditions(rules, verdict):
    old = np.arange(8) / 10
    assert sapkit.analyze(plan(rules=rules), seeds(old + 0.3, old)).verdict == verdict


def test_an_estimate_exactly_at_the_margin_does_not_clear_it():
    def verdict(losses):
        cells = seeds([0] * losses + [1] * (60 - losses), [1] * 60, "success").assign(tokens=[5] * 60 + [9] * 60)
        veto = {"non_inferiority": VETO["non_inferiority"] | {"reads": "estimate"}}
        return sapkit.analyze(agent_plan(rules=veto), cells).verdict

    assert (verdict(2), verdict(3)) == ("supported", "vetoed")


def test_significantly_better_passes_the_veto_whatever_the_bound():
    cells = agent_cells(tasks=8, repeats=10).assign(success=lambda f: (f.arm == "new") | (f.seed > 0))
    found = sapkit.analyze(plan({"reliability": RELIABILITY}, rules=VETO), cells).findings[0]
    assert found.bound == pytest.approx(0.1 - 1.959964**2 / (8 + 1.959964**2))
    assert (found.significant, found.non_inferior) == (True, True)


def test_each_comparison_has_its_own_verdict():
    cells = seeds(np.arange(10) * 1.1 + 5, np.arange(10))
    cells = pd.concat([cells, cells[cells.arm == "new"].assign(arm="best", score=lambda f: f.score * 2)])
    comparisons = {arm: {"treatment": "new", "comparator": arm} for arm in ("old", "best")}
    results = sapkit.analyze(plan(comparisons=comparisons, family={"comparisons": ["old", "best"]}), cells)
    verdicts = results.analysis.verdicts.set_index("comparison")["verdict"].to_dict()
    assert (results.verdict, verdicts) == ("against", {"": "against", "old": "supported", "best": "against"})


def test_half_the_tokens_is_a_ratio_of_one_half():
    old = np.array([100, 2000, 30, 450, 8000, 72, 610])
    found = finding(old / 2, old, scale="ratio", better="lower")
    assert (found.estimate, found.ci_low, found.ci_high, found.p) == pytest.approx((0.5, 0.5, 0.5, 2 / 2**7))
    assert (found.outcome, found.relative_improvement) == ("better", pytest.approx(0.5))


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("test", ["wilcoxon", "t", "permutation"])
@pytest.mark.parametrize("seed", range(4))
def test_equivalence_holds_exactly_when_the_interval_is_inside_the_margins(test, paired, seed):
    new, old = np.random.default_rng(seed).normal(0, 1, (2, 7))
    plain = finding(new, old, test=test, paired=paired)
    reach = max(-plain.ci_low, plain.ci_high)
    for margin, shown in ((reach + 1e-6, True), (reach - 1e-6, False)):
        assert (
            finding(new, old, test=test, paired=paired, family={"equivalence": {"score": margin}}).significant is shown
        )


def test_a_few_flawless_tasks_do_not_show_equivalence_for_tasks_in_general():
    def verdict(tasks):
        planned = plan({"reliability": RELIABILITY}, family={"equivalence": {"reliability": 0.05}})
        return sapkit.analyze(planned, agent_cells(tasks=tasks, repeats=20, rates=(1, 1))).verdict

    assert (verdict(72), verdict(73)) == ("inconclusive", "supported")


def test_a_descriptive_family_has_no_p_and_no_verdict():
    results = sapkit.analyze(plan(family={"role": "descriptive"}), seeds(np.arange(9) + 2, np.arange(9)))
    assert (results.verdict, results.findings[0].p, results.findings[0].estimate) == ("none", None, 2)


def test_unpaired_runs_need_no_seeds():
    cells = seeds([5, 6, 7, 8], [1, 2, 3]).drop(columns="seed")
    found = sapkit.analyze(plan(paired=False), cells).findings[0]
    assert (found.p, found.pairs, found.units) == (pytest.approx(2 / 35), None, 3)


def test_a_cost_far_beyond_its_equivalence_margin_is_harm():
    planned = plan({"tokens": {"better": "lower", "scale": "ratio"}}, family={"equivalence": {"tokens": 1.1}})
    assert [sapkit.analyze(planned, agent_cells(factor=factor)).verdict for factor in (3, 1 / 3)] == [
        "against",
        "inconclusive",
    ]


def test_a_constant_harm_cannot_hide_behind_an_undefined_test():
    cells = seeds(np.arange(20) * 1.1 + 1, np.arange(20)).assign(tokens=[300] * 20 + [100] * 20)
    assert (
        sapkit.analyze(plan({"score": {}, "tokens": {"better": "lower", "test": "t"}}), cells).verdict == "inconclusive"
    )
