"""What the report and the exports say under each design."""

import pandas as pd
import pytest
from designed import SOLVED, designed, rows, simulating
from soundness import assert_sound
from studies import case

import sapkit
from sapkit.analyses.claims.sentences import for_the_paper
from sapkit.export.osf import osf_text
from sapkit.present.topics import applies
from sapkit.simulation.scenarios import simulated_runs
from sapkit.words import terms

SAYS = {
    "gate": ["Is new no worse than old", "Margin on z"],
    "runs": ["24 tasks × 3 seeds (7 for old)"],
    "factor": ["under 3 settings", "y at each level"],
    "between": ["c less a", "no evidence that the levels differ"],
    "clusters": ["24 tasks in 8 clusters", "y in each cluster", "Tasks taken as independent"],
    "benchmarks": ["24 tasks in 2 benchmarks", "y in each benchmark", "Tasks weighing equally"],
}


@pytest.mark.parametrize("name", SAYS)
def test_each_design_has_its_own_words_and_no_others(read, name):
    plan = simulating(name)
    plan = plan.changed(power=None, claims={"c": {"text": "So it is.", "finding": {"endpoint": "y"}}})
    study = sapkit.open_study(plan, simulated_runs(simulating(name)))
    found = read(study)
    assert_sound(found)
    assert [phrase for phrase in SAYS[name] if phrase not in found.text()] == []
    assert applies(study, "mcnemar") == (name in ("gate", "factor"))
    assert terms.test_name(plan.findings[0]) in osf_text(study)


@pytest.mark.parametrize(
    ("name", "standing", "words"),
    [
        ("gate-small-loss-within-margin", "holds", "new was non-inferior to old with a margin of 5 points"),
        ("gate-too-few-to-tell", "not shown", "was not shown to be non-inferior"),
        ("gate-regression", "contradicted", "was significantly worse"),
        ("factor-between", "holds", "the lead of new over old at small was significantly larger than that at large"),
    ],
)
def test_a_claim_says_what_its_design_set_out_to_show(name, standing, words):
    study = case(f"designs/{name}", "claims.c={text: So it is., finding: {endpoint: solved}}")
    assert study.claims.claims["standing"].tolist() == [standing]
    assert (
        words
        in for_the_paper(study.plan, study.claims.claims, study.findings, study.arms, study.analysis.verdicts)["c"]
    )


def test_several_treatments_each_have_a_verdict_by_name(read):
    results = rows([[1]] * 100, [[1]] * 100)
    results = pd.concat([results, results.query("arm == 'new'").assign(arm="other", y=[0, 1] * 50)])
    plan = designed(SOLVED).model_dump(exclude_unset=True) | {
        "arms": {"new": {}, "other": {}, "old": {}},
        "comparisons": {"primary": {"each_against": "old"}},
        "rules": {"success": "non_inferior", "non_inferiority": {"endpoint": "y", "margin": -0.05}},
    }
    plan["families"]["main"]["comparisons"] = "primary"
    page = read(sapkit.open_study(plan, results), "summary").text()
    assert "supported for new; against for other" in page
    assert "the treatment" not in page.lower()
