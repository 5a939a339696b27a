import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import case, plan, seeds

import sapkit
from sapkit.analyses.claims import tables
from sapkit.analyses.claims.checklist import checklist
from sapkit.analyses.claims.sentences import for_the_paper
from sapkit.export.files import extra_files
from sapkit.export.terminal import study_text


@pytest.fixture(scope="module")
def study():
    return sapkit.open_study(sapkit.example("paper-claims"))


def claimed(new, old, **claim):
    claims = {"c": {"text": "It wins.", "finding": {}} | claim}
    return sapkit.open_study(plan({"score": {"distribution": "normal"}}, claims=claims), seeds(new, old))


def standing(study):
    return study.claims.to_frame()["standing"].item()


def sentences(study):
    return for_the_paper(study.plan, study.claims.claims, study.findings, study.arms, study.analysis.verdicts)


def test_the_examples_claims_stand_as_scipy_finds_them(study):
    accuracy = study.runs.pivot(index="seed", columns="arm", values="accuracy")
    shifts = stats.ttest_rel(accuracy.full, accuracy.no_shifts).pvalue
    assert shifts < 0.05 < 2 * shifts
    assert {row["claim"]: (row["class"], row["standing"]) for row in study.results.to_dict()["claims"]} == {
        "accuracy": ("requiring analysis", "holds"),
        "confidence": ("requiring analysis", "holds"),
        "scaling": ("supporting", "holds"),
        "shifts": ("supporting", "trend"),
        "width": ("supporting", "not shown"),
        "headline": ("descriptive only", "described"),
        "wide": ("single run", "no claim"),
    }


def test_significant_never_comes_without_the_test_and_the_level(study):
    written = sentences(study)
    assert [name for name, text in written.items() if "significant" in text] == ["accuracy", "confidence", "scaling"]
    assert all(re.search(r" test, p.*α = 0.05", text) for text in written.values() if "significant" in text)
    assert "trend" in written["shifts"]


def test_families_that_split_a_test_set_are_named(study):
    together = sapkit.correct_together(study.plan, study.findings)
    assert together.query("split")["family"].unique().tolist() == ["baselines", "ablations", "smaller"]
    frames = study.claims.claims, study.claims.numbers, together, study.findings, study.arms
    checks = checklist(study.plan, *frames, study.registration)
    assert checks["met"].tolist() == [False, False, False, True, True, False, True]


def test_a_result_that_only_a_small_family_keeps_significant_is_a_trend():
    base, noise = np.arange(10.0), np.tile([1, -1], 5)
    shifts = {"new": 0.85, "b": 0, "c": 0, "d": 0}
    runs = [seeds(base + shift + noise, []).assign(arm=arm) for arm, shift in shifts.items()]
    split = plan(
        {"score": {"test": "t"}},
        comparisons={arm: {"treatment": arm, "comparator": "old"} for arm in shifts},
        families={arm: {"role": "exploratory", "comparisons": [arm], "endpoints": ["score"]} for arm in shifts},
        claims={"c": {"text": "It wins.", "finding": {"comparison": "new"}}},
    )
    study = sapkit.open_study(split, pd.concat([*runs, seeds([], base)]))
    assert (study.results.finding(comparison="new").significant, standing(study)) == (True, "trend")


def test_one_test_in_two_families_counts_once():
    families = {name: {"role": "exploratory", "comparisons": ["primary"], "endpoints": ["score"]} for name in "ab"}
    study = sapkit.open_study(plan(families=families), seeds(range(1, 17, 2), range(8)))
    together = sapkit.correct_together(study.plan, study.findings)
    assert together["holm"].tolist() == pytest.approx([2 / 2**8] * 2)
    assert together["repeat"].tolist() == [False, True]


def test_a_claim_in_the_wrong_direction_is_contradicted():
    assert standing(claimed([1, 2, 3, 4, 5], [5, 6.5, 7, 8, 9.5])) == "contradicted"
    assert standing(claimed([1, 2, 3, 4, 5], [5, 6.5, 7, 8, 9.5], asserts="worse")) == "holds"


def test_three_runs_give_the_range_and_admit_it():
    text = sentences(claimed([90.3, 92.4, 91], [80, 81, 82.5]))["c"]
    assert all(words in text for words in ("91.23 (range 90.30 to 92.40)", "With only 3 runs", "No test is made"))
    assert "±" not in text


def test_stated_numbers_are_audited_to_the_digits_given():
    new, old = np.array([3, 4.1, 5.3, 6, 7.2]), np.arange(5)
    study = claimed(new, old, stated={"estimate": 3.1, "ci_low": 3.0, "p": 0.04})
    assert study.claims.numbers["agrees"].tolist() == [True, True, False]
    assert not claimed(new - 1.48, old, stated={"estimate": 2.0}).claims.numbers["agrees"].item()


def test_a_claim_with_a_wrong_number_does_not_hold_anywhere(read):
    new, old = [2.4, 3.6, 4.5, 5.3, 6.7], range(5)
    assert standing(claimed(new, old, stated={"estimate": 2.5})) == "holds"
    study = claimed(new, old, stated={"estimate": 20})
    assert study.results.to_dict()["claims"][0]["standing"] == "misstated"
    files = extra_files(study)
    pages = [read(study, "summary").text(), read(study, "claims").text(), " ".join(study_text(study).split())]
    for text in (*pages, files["claim-board.md"], files["risk-board.md"]):
        assert "gives the estimate as 20, where the data give 2.5" in text
        assert not re.search(r"\bholds\b", text)


@pytest.mark.parametrize("stated", [{"mean": 30}, {"runs": 4}, {"sd": 1}])
def test_a_description_with_a_wrong_number_is_misstated(stated):
    """Three runs have no SD to agree with."""
    assert (
        standing(claimed([1, 2, 3], [1, 2, 3], finding=None, arm="new", endpoint="score", stated=stated)) == "misstated"
    )


def test_editing_the_runs_gives_what_such_a_file_gives(study, read):
    kept = "seed not in ['0', '1', '2']"
    edited = read(study, "claims", edit={"runs = study.runs": f"runs = runs.query(\"{kept} or arm == 'wide'\")"})
    rows = pd.read_csv(study.table.files[0], dtype=str).query(f"{kept} or arm == 'wide'")
    assert edited.text() == read(sapkit.open_study(study.plan, rows), "claims").text()
    assert "headline: misstated" in edited.text()


def test_a_card_sizes_its_claim_without_results(read):
    claims = {"c": {"text": "t", "finding": {}, "expected_effect": 0.5}}
    study = sapkit.open_study(plan({"score": {"distribution": "normal"}}, claims=claims, columns={"task": []}))
    card = tables.card(study.plan, "c", sapkit.size_claims(study.plan))
    assert card["Test"] == "paired t test (paired, and declared normal)"
    assert card["Fewest for 80% power"].startswith("34 pairs")  # pwr.t.test(d = 0.5, power = 0.8, type = "paired")
    assert "c: requiring analysis" in read(study, "claims").text()
    assert "34 pairs" in extra_files(study)["evidence-board.md"]


def test_an_arms_interval_covers_as_often_as_it_says():
    runs = pd.DataFrame({"arm": np.repeat(np.arange(400), 8), "score": np.random.default_rng(0).normal(size=3200)})
    arms = sapkit.to_arms({"endpoints": {"score": {}}}, runs)
    assert ((arms["ci_low"] < 0) & (arms["ci_high"] > 0)).mean() == pytest.approx(0.95, abs=0.03)


def test_a_sentence_gives_the_values_that_were_compared():
    study = claimed([5, 6, 7, 8, 9.5, None, 1], [4, 4.5, 6, 7, 8, 100, None])
    assert "7.100 ± 1.746 against 5.900 ± 1.673, mean ± SD; 5 pairs" in sentences(study)["c"]


def test_a_claim_that_rests_on_lost_runs_is_not_let_through():
    study = case("paired/failures-logged-as-crashes", "claims.c={text: It wins., finding: {}}")
    assert standing(study) == "not shown"


def test_a_verdict_that_depends_on_lost_runs_withholds_only_confirmatory_claims(study):
    verdict = study.analysis.verdicts.assign(decided_by="lost_runs")
    standings = sapkit.judge_claims(study.plan, study.findings, study.arms, verdict).set_index("claim")["standing"]
    assert (standings["accuracy"], standings["scaling"]) == ("withheld", "holds")


def test_a_claim_is_withheld_while_the_shakedown_is_unmet():
    claims, shakedown = {"c": {"text": "It wins.", "finding": {}}}, {"conditions": {"logs": {"met": False}}}
    study = sapkit.open_study(plan(claims=claims, shakedown=shakedown), seeds(range(1, 17, 2), range(8)))
    assert standing(study) == "withheld"
    assert "verdict is not evaluable" in sentences(study)["c"]
