import re
import runpy
import shutil
from pathlib import Path

import pytest

import sapkit
from sapkit.export.terminal import study_text

ASSUMPTIONS = "# The assumptions."


def opened(example, *settings):
    return sapkit.open_study(sapkit.example(example), None, settings)


def of(**block):
    return sapkit.open_study({"sizing": block})


def test_the_first_page_gives_items_needed_held_and_missing(read):
    study = opened("benchmark-sizing")
    page = read(study, "summary")
    for text in (page.text(), " ".join(study_text(study).split())):
        assert "enough items to detect 7 of the 12 planned differences" in text
        assert re.search(r"RQ4\W+5 points, 30% to 25%\W+1,248\W+1,075\W+173", text)
        assert "RQ4 at −5 points needs 1,248 items, not the stated 1,075" in text
        assert "+5 points takes 2,220 items, not 1,562" in text
        assert not re.findall(r"(?i)strat(?:um|a)|half-width|powered|\blevel|alpha", text)


def test_the_examples_chapter(read):
    text = read(opened("benchmark-sizing"), "sizing").text()
    assert "Of the 8 distinct required counts stated in the plan, 4 do not agree" in text
    assert "demo cannot have 96 items in each of its 3 parts, which would take 288" in text
    assert "mixed cannot have 43 items in each of its 3 parts, which would take 129" in text
    assert "THINKING originals and DONE originals have too few items" in text


def test_editing_the_assumptions_gives_what_a_plan_with_them_gives(read):
    edit = 'strata.loc[strata["stratum"] == "clarification", "items"] = 4000; questions["wanted_power"] = 0.9'
    edited = read(opened("benchmark-sizing"), "sizing", edit={ASSUMPTIONS: edit})
    wanted = read(opened("benchmark-sizing", "sizing.strata.clarification=4000", "sizing.power=0.9"), "sizing")
    assert (edited.text(), edited.drawings()) == (wanted.text(), wanted.drawings())
    assert "RQ4 has enough items for −15, −10 and −5 points" in edited.text()


def test_dropping_items_from_the_manifest_reaches_the_grid_and_the_results(read):
    edit = "manifest = manifest.query(\"difficulty != 'easy'\"); strata = sapkit.to_strata(plan, manifest)"
    study = opened("benchmark-manifest")
    held = len(sapkit.to_manifest(study.plan).query("difficulty != 'easy' and origin == 'original'"))
    text = read(study, "sizing", edit={ASSUMPTIONS: edit}).text()
    assert f"{held} of {held}" in text and "1,252" not in text and "\neasy" not in text


def test_pairing_can_rescue_a_question(read):
    study = opened("benchmark-sizing", "sizing.questions.RQ2.disagreement=0.15")
    assert "compared item by item, RQ2 at +5 points takes" in read(study, "summary").text()
    assert "A dash marks" in read(study, "sizing").text()


def test_the_manifest_example(read):
    text = read(opened("benchmark-manifest"), "sizing").text()
    assert "lists 2,014 items. Only the 1,252 where origin is original" in text
    assert all(part in text for part in ("2025-03-01", "description only", "The simulated rates"))


def test_the_manifest_comes_from_its_generator(tmp_path):
    folder = Path(sapkit.example("benchmark-manifest")).parent
    runpy.run_path(shutil.copy(folder / "simulate.py", tmp_path))
    for name in ("items.csv", "results.csv"):
        assert (tmp_path / name).read_text() == (folder / name).read_text()


@pytest.mark.parametrize(("items", "said"), [(5, "s has too few items"), (100, "to within ±10 points.")])
def test_strata_alone(read, items, said):
    study = of(strata={"s": items})
    assert said in read(study, "summary").text()
    assert not read(study, "sizing").figures()
    assert "half_width" in repr(study.sizing) and "<table" in study.sizing._repr_html_()


def test_a_rough_approximation_is_named(read):
    study = of(strata={"s": 0}, questions={"q": {"stratum": "s", "baseline": 0.99, "deltas": -0.3}})
    assert "the approximation is poor" in read(study, "sizing").text()
    assert "too few items to detect the planned difference" in read(study, "summary").text()


def test_long_figures_are_split_and_names_stay_text(read):
    names = [f"_q $1 {number} $2" for number in range(30)]
    questions = {name: {"stratum": "s", "baseline": 0.5, "deltas": 0.1} for name in names}
    drawings = read(of(strata={"s": 500}, questions=questions), "sizing").drawings()
    assert len(drawings) == 2 and all(name in "".join(drawings) for name in names)
