"""What readers are told about a study's registration."""

import dataclasses
import json

import pytest
from matplotlib.figure import Figure

import sapkit
from sapkit.present.blocks import unmarked
from sapkit.registration import figures, frames, sources, words
from sapkit.resources import example_names

HOSTILE = "a_b*c $5 <b> #x @y"


def test_the_first_page_sets_the_recorded_verdict_against_the_post_hoc_one(frozen):
    assert words.status(sapkit.open_study(frozen.plan)).startswith("**Registered:** the plan was frozen as v001")
    frozen.ok("decide")
    frozen.edit("alpha: 0.05", "alpha: 0.0001")
    frozen.ok("amend", "--reason", HOSTILE, "--results-seen")
    study = sapkit.open_study(frozen.plan)
    status = unmarked(words.status(study))
    assert status.startswith("Not registered: the plan was amended after results were seen (v002).")
    assert "The verdict supported was recorded under v001" in status
    assert "with the plan as amended to v002, the verdict would be inconclusive." in status
    entries = frames.entries(study.registration.record)
    assert entries["kind"].tolist() == ["freeze", "control", "decision", "amendment"]
    assert HOSTILE in str(words.record_table(entries))
    assert "Results had been seen before v002" in str(words.amendments_reading(entries))
    changed = frames.changes(study.registration.record).to_numpy().tolist()
    assert changed == [["v002", "alpha", "0.05", "0.0001"], ["v002", "families.main.alpha", "0.05", "0.0001"]]


def test_each_kind_of_source_is_shown_as_its_kind(desk):
    study = sapkit.open_study(desk.plan)
    cited, own, link = sources.source_of(study, "alpha").split("; ")
    assert (cited, own) == ("@holm1979", "@own2020") and link.endswith("](https://example.org/alpha)")
    assert unmarked(sources.source_of(study, "rules.attrition")) == "notes/protocol.md, lines 2–3"
    assert sources.source_of(study, "unit") == ""
    assert str(sources.cited_lines(study)).endswith("rules.attrition:\n\nA gap of a fifth\nends the test of cost.")


def test_a_crowded_gate_keeps_its_unmet_conditions(desk):
    conditions = {f"check {index}": {"met": index != 29, "evidence": "Seen"} for index in range(30)}
    desk.add(f"shakedown: {json.dumps({'conditions': conditions})}")
    study = sapkit.open_study(desk.plan)
    gate = figures.gate(frames.exit_conditions(study.plan, study.shakedown))
    assert {"check 29: unmet", "19 more, with 19 met"} <= {text.get_text() for text in gate.texts}


def test_a_long_timeline_says_how_much_it_leaves_out(frozen):
    entries = frames.entries(sapkit.open_study(frozen.plan).registration.record)
    given = Figure().subplots()
    assert figures.timeline(entries.iloc[[0] + [1] * 39], given) is given
    texts = [" ".join(text.get_text().split()) for text in given.texts]
    drawn = sum(text.startswith("v001") for text in texts)
    assert f"{40 - drawn} more entries" in texts


def test_the_osf_export_answers_the_forms_questions(frozen):
    text = frozen.ok("export", "--to", "osf")
    answers = {question: lines for question, _, *lines in (part.splitlines() for part in text.split("\n\n"))}
    assert {"Study Information", "Design Plan", "Sampling Plan", "Variables", "Analysis Plan"} <= set(answers)
    assert answers["Hypotheses"][1] == "H2. The endpoint cost is lower under hinted than under plain."
    assert answers["Sample size"] == ["Size: For each arm: 12 tasks × 1 seed."]
    assert "Family main: 2 confirmatory findings at level 0.05; correction: Holm." in answers["Inference criteria"]
    assert "Complete this yourself" in answers["Blinding"][0]
    assert "rules.attrition: 0.2" in answers["Every registered rule"]
    assert frozen.entries[0]["digest"] in text and frozen.entries[-1]["hash"] in text
    frozen.ok("export", "--to", "osf", "-o", frozen.folder / "osf.txt")
    assert (frozen.folder / "osf.txt").read_text() == text
    frozen.refused("export", "--to", "osf", "-o", frozen.lock)


@pytest.mark.parametrize("name", example_names())
def test_every_example_exports(desk, name):
    study = sapkit.open_study(sapkit.example(name))
    assert f"SHA-256 of the plan: {study.digest}" in desk.ok("export", "--to", "osf", plan=study.plan.path)


def test_results_are_immutable_tidy_and_safe_to_display(desk):
    results = sapkit.analyze(desk.plan, overrides=[f"title='{HOSTILE}'"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        results.verdict = "against"
    results.to_dict()["findings"].clear()
    assert results.to_frame().set_index("endpoint").p.to_dict() == {"solved": 1, "cost": 2 / 2**12}
    assert HOSTILE in repr(results) and "&lt;b&gt;" in results._repr_html_() and "<b>" not in results._repr_html_()
    assert json.loads(results.to_json(), parse_constant=int) == results.to_dict()
    assert str(desk.folder) not in results.to_json()


def test_a_prepared_study_serves_only_its_own_arguments(desk, monkeypatch):
    arguments = (str(desk.plan), "", "")
    sapkit.open_study(*arguments).prepare(desk.folder / "study.pickle", arguments)
    desk.write("runs.csv", desk.runs(-100))
    monkeypatch.setenv("SAPKIT_PREPARED", str(desk.folder / "study.pickle"))
    assert sapkit.open_study(*arguments).results.verdict == "supported"
    assert sapkit.open_study(str(desk.plan), "", "alpha=0.04").results.verdict == "against"
