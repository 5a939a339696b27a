import csv
import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import case, plan, seeds

import sapkit
from sapkit.present import claims, findings, paper
from sapkit.export.boards import BEGIN, END, update_boards
from sapkit.analyses.claims.checklist import checklist
from sapkit.export.files import extra_files

AWKWARD = ["a_b*c $5 <b> #x @y", "_ctl", "- x", "=1+1", r"[50%] \relax & {x} ~^ --β"]


@pytest.fixture(scope="module")
def study():
    return sapkit.open_study(sapkit.example("paper-claims"))


def claimed(new, old, **claim):
    own = plan({"score": {"distribution": "normal"}}, claims={"c": {"text": "It wins.", "finding": {}} | claim})
    return sapkit.open_study(own, seeds(new, old))


def test_the_examples_claims_stand_as_scipy_finds_them(study):
    accuracy = study.cells.frame.pivot(index="seed", columns="arm", values="accuracy")
    shifts = stats.ttest_rel(accuracy.full, accuracy.no_shifts).pvalue
    assert shifts < 0.05 < 2 * shifts
    assert {own.name: (own.category, own.standing) for own in study.claims.claims} == {
        "accuracy": ("requiring analysis", "holds"),
        "confidence": ("requiring analysis", "holds"),
        "scaling": ("supporting", "holds"),
        "shifts": ("supporting", "trend"),
        "width": ("supporting", "not shown"),
        "headline": ("descriptive only", "described"),
        "wide": ("single run", "no claim"),
    }


def test_significant_never_comes_without_the_test_and_the_level(study):
    sentences = {own.name: paper.sentence(study, own) for own in study.claims.claims}
    assert [name for name, text in sentences.items() if "significant" in text] == ["accuracy", "confidence", "scaling"]
    assert all(re.search(r" test, p.*α = 0.05", text) for text in sentences.values() if "significant" in text)
    assert "trend" in sentences["shifts"]


def test_families_that_split_a_test_set_are_named(study):
    assert [own.split for own in study.claims.test_sets] == [("baselines", "ablations", "smaller"), ()]
    assert [own.met for own in checklist(study)] == [False, False, False, True, True, False, True]


def test_a_result_that_only_a_small_family_keeps_significant_is_a_trend():
    base, noise = np.arange(10.0), np.tile([1, -1], 5)
    shifts = {"new": 0.85, "b": 0, "c": 0, "d": 0}
    cells = pd.concat(
        [seeds(base + shift + noise, base).query("arm == 'new'").assign(arm=arm) for arm, shift in shifts.items()]
    )
    own = plan(
        {"score": {"test": "t"}},
        comparisons={arm: {"treatment": arm, "comparator": "old"} for arm in shifts},
        families={arm: {"role": "exploratory", "comparisons": [arm], "endpoints": ["score"]} for arm in shifts},
        claims={"c": {"text": "It wins.", "finding": {"comparison": "new"}}},
    )
    (claim,) = sapkit.open_study(own, pd.concat([cells, seeds([], base)])).claims.claims
    assert (claim.finding.significant, claim.standing) == (True, "trend")


def test_a_claim_in_the_wrong_direction_is_contradicted():
    assert claimed([1, 2, 3, 4, 5], [5, 6.5, 7, 8, 9.5]).claims.claims[0].standing == "contradicted"
    assert claimed([1, 2, 3, 4, 5], [5, 6.5, 7, 8, 9.5], asserts="worse").claims.claims[0].standing == "holds"


def test_three_runs_give_the_range_and_admit_it():
    study = claimed([90.3, 92.4, 91], [80, 81, 82.5])
    text = paper.sentence(study, study.claims.claims[0])
    assert all(words in text for words in ("91.2 (range 90.3 to 92.4)", "With only 3 runs", "No test is made"))
    assert "±" not in text


def test_stated_numbers_are_audited_to_the_digits_given():
    new, old = np.array([3, 4.1, 5.3, 6, 7.2]), np.arange(5)
    study = claimed(new, old, stated={"estimate": 3.1, "ci_low": 3.0, "p": 0.04})
    assert [own.agrees for own in study.claims.claims[0].stated] == [True, True, False]
    assert not claimed(new - 1.48, old, stated={"estimate": 2.0}).claims.claims[0].stated[0].agrees


def test_a_card_sizes_its_claim_without_results():
    own = plan(
        {"score": {"distribution": "normal"}}, claims={"c": {"text": "t", "finding": {}, "expected_effect": 0.5}}
    )
    study = sapkit.open_study(own.changed(columns={"task": []}))
    card = claims.card(study, study.claims.claims[0])
    assert card["Test"] == "paired t test (paired, and declared normal)"
    assert card["Fewest for power 0.8"].startswith("34 pairs")  # pwr.t.test(d = 0.5, power = 0.8, type = "paired")


def test_an_arms_interval_covers_as_often_as_it_says():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame({"arm": np.repeat(np.arange(400), 8), "score": rng.normal(size=3200)})
    summaries = sapkit.open_study(plan().changed(comparisons={}, families={}), cells).summaries
    assert np.mean([own.ci_low < 0 < own.ci_high for own in summaries]) == pytest.approx(0.95, abs=0.03)


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(
        {"arm": arm, "seed": seed, "f1_%": 9 * i + rng.normal()} for i, arm in enumerate(AWKWARD) for seed in range(6)
    )
    return sapkit.open_study(plan({"f1_%": {"test": "t"}}, comparisons={"primary": {"all_pairs": AWKWARD}}), cells)


def test_all_pairs_are_ranked(awkward):
    assert [(row[1], row[2], row[4]) for row in findings.ranking(awkward).rows] == [
        (str(rank), arm, str(5 - rank)) for rank, arm in enumerate(reversed(AWKWARD), start=1)
    ]


def test_names_stay_text_in_a_spreadsheet(awkward):
    arms = {
        row["arm"] for row in csv.DictReader(io.StringIO(extra_files(awkward)["tables/results.csv"].lstrip("\ufeff")))
    }
    assert {"'=1+1", "'- x", "_ctl"} <= arms


@pytest.mark.full
@pytest.mark.parametrize("table", ["results", "findings"])
def test_the_latex_compiles_with_awkward_names(awkward, table, tmp_path):
    preamble = r"\documentclass{article}\usepackage{booktabs}\usepackage[paperwidth=60cm]{geometry}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{extra_files(awkward)[f'tables/{table}.tex']}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"], cwd=tmp_path, check=True)
    text = subprocess.run(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert [part for part in ("$5 <b> #x @y", "=1+1", r"[50%] \relax & {x}", "--β") if part not in text] == []


def test_boards_keep_every_byte_outside_the_block(study, tmp_path):
    before, after = b"\xef\xbb\xbf# Mine\r\n\r\ncaf\xe9\r\n", b"\r\nMy notes.\r\n"
    (tmp_path / "claim-board.md").write_bytes(before + f"{BEGIN}\r\nstale\r\n{END}".encode() + after)
    (tmp_path / "risk-board.md").write_text("My risks.")
    for _ in range(2):
        update_boards(study, tmp_path)
    board = (tmp_path / "claim-board.md").read_bytes()
    assert (board.startswith(before), board.endswith(after), b"stale" in board) == (True, True, False)
    assert b"Scaling the pixels" in board
    risks = (tmp_path / "risk-board.md").read_text()
    assert (risks.startswith("My risks.\n\n"), risks.count(BEGIN)) == (True, 1)
    assert (tmp_path / "evidence-board.md").read_text() == extra_files(study)["evidence-board.md"]


def test_a_broken_marker_changes_no_board(study, tmp_path):
    (tmp_path / "risk-board.md").write_text(f"{BEGIN}\nMy risks.")
    with pytest.raises(sapkit.InputError, match="markers"):
        update_boards(study, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [f"{BEGIN}\nMy risks."]


def test_a_sentence_gives_the_values_that_were_compared():
    study = claimed([5, 6, 7, 8, 9.5, None, 1], [4, 4.5, 6, 7, 8, 100, None])
    assert "7.1 ± 1.7 against 5.9 ± 1.7, mean ± SD; 5 pairs" in paper.sentence(study, study.claims.claims[0])


def test_a_claim_that_rests_on_lost_cells_is_withheld():
    study = case("paired/failures-logged-as-crashes", "claims.c={text: It wins., finding: {}}")
    assert study.claims.claims[0].standing == "withheld"
    assert "verdict is inconclusive" in paper.sentence(study, study.claims.claims[0])
