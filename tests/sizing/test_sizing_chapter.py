import runpy
import shutil
from pathlib import Path

import pytest

import sapkit
from sapkit.present import sizing, sizing_audit, sizing_figures, sizing_precision
from sapkit.present.style import to_svg


def opened(example, *settings):
    return sapkit.open_study(sapkit.example(example), None, settings)


def of(**block):
    return sapkit.open_study(sapkit.Plan.model_validate({"sizing": block}))


@pytest.mark.parametrize(
    "sentence",
    [
        "enough items for 7 of the 12 planned differences",
        "4 of the 8 distinct required counts stated in the plan contradict the formula",
        "RQ4 at −5 points is powered by its stated required count of 1,075, but short by the computed 1,248",
        "RQ2 registers 4 comparisons, so +5 points takes 2,220 items, not 1,562",
        "±10 points in 6 of 8 strata, but not in THINKING or DONE",
    ],
)
def test_the_examples_summary(sentence):
    assert sentence in str(sizing.summary(opened("benchmark-sizing")))


def test_pairing_can_rescue_a_question():
    study = opened("benchmark-sizing", "sizing.questions.RQ2.disagreement=0.15")
    assert "With paired results, RQ2 at +5 points takes" in str(sizing.summary(study))
    table = sizing.paired_table(study)
    assert table.rows[0][4] == "–" and "A dash marks" in table.note


def test_the_manifest_example():
    study = opened("benchmark-manifest")
    assert "lists 2,014 items. Only the 1,252 where origin is original" in str(sizing.strata_table(study))
    assert "2025-03-01" in sizing_audit.audit_table(study).rows[1]
    assert "description only" in to_svg(next(iter(sizing_figures.grid(study))).figure)
    assert sizing_precision.observed_table(study).caption.startswith("The simulated rates")
    assert "Power" not in sizing_precision.next_version_table(study).header


def test_the_manifest_comes_from_its_generator(tmp_path):
    folder = Path(sapkit.example("benchmark-manifest")).parent
    runpy.run_path(shutil.copy(folder / "simulate.py", tmp_path))
    for name in ("items.csv", "results.csv"):
        assert (tmp_path / name).read_text() == (folder / name).read_text()


def test_strata_alone():
    study = of(strata={"tiny": 5})
    assert "tiny can only be described" in str(sizing.summary(study))
    assert sizing.counts_table(study) is sizing_figures.counts(study) is sizing_audit.audit_table(study) is None


def test_a_rough_approximation_is_named():
    study = of(strata={"s": 0}, questions={"q": {"stratum": "s", "baseline": 0.99, "deltas": -0.3}})
    assert "the approximation is poor" in sizing.counts_table(study).note
    assert "short" in to_svg(next(iter(sizing_figures.counts(study))).figure)


def test_long_figures_are_split_and_names_stay_text():
    names = [f"_q $1 {number} $2" for number in range(30)]
    questions = {name: {"stratum": "s", "baseline": 0.5, "deltas": 0.1} for name in names}
    figures = list(sizing_figures.counts(of(strata={"s": 500}, questions=questions)))
    drawn = "".join(to_svg(figure.figure) for figure in figures)
    assert len(figures) == 2 and all(name in drawn for name in names)
