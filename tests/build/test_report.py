"""Whole reports, built as a user builds them."""

import json
import platform
import re
import shutil
import sys
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest

import sapkit
from sapkit.resources import NOTEBOOKS

pytestmark = pytest.mark.xdist_group("report")  # these share one build


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def shown(path):
    """A notebook's prose, and the Markdown of its outputs, which holds their figures too."""
    cells = nbformat.read(path, 4).cells
    outputs = [output.data.get("text/markdown") for cell in cells for output in cell.get("outputs", ())]
    return [cell.source for cell in cells if cell.cell_type == "markdown"] + list(filter(None, outputs))


def figure_text(folder):
    texts = (text for path in folder.glob("figures/*.svg") for text in ElementTree.parse(path).getroot().itertext())
    return " ".join(" ".join(text for text in texts if text.strip()).split())


def test_the_command_prints_progress_the_verdict_and_the_paths(built):
    verdict = json.loads((built.folder / "results.json").read_text())["verdict"]
    assert built.done.stdout.startswith(f"Verdict: {verdict}")
    assert built.done.stdout.splitlines()[-2:] == ["report/report.html", "report/report.pdf"]
    for notebook in built.folder.glob("notebooks/*.ipynb"):
        assert f"] {notebook.stem}\n" in built.done.stderr
        assert f'href="notebooks/{notebook.stem}.html"' in built.source


def test_a_notebooks_page_has_the_working_that_the_report_leaves_out(built):
    working = "two-sided critical value (Tango 1998)"
    assert working in " ".join((built.folder / "notebooks/11-findings.html").read_text().split())
    assert "two-sided critical value" not in built.text + built.pdf


def test_the_verdict_comes_first_and_the_contents_follow_the_summary(built):
    assert "Verdict" in built.pages[0]
    assert built.pdf.index("Verdict") < built.pdf.index("Contents") < built.pdf.index("2 Findings")
    assert all(f"{number} of {len(built.pages)}" in page for number, page in enumerate(built.pages, 1))


def test_users_text_stays_text(built, tools):
    for text in (tools.title, *tools.arms):
        assert text in built.text
        assert text in built.pdf
    assert all(arm in figure_text(built.folder) for arm in tools.arms)
    assert "<script>" not in built.source
    assert 'href="javascript' not in built.source


def test_no_trace_is_left_of_other_names_levels_or_margins(built):
    everything = " ".join([built.text, built.pdf, figure_text(built.folder)])
    assert "92%" in built.text
    assert "37 points" in built.text
    assert not re.findall(r"documented|stripped|reliability|95% interval|[Ll]evel 0\.05\b", everything)
    assert not re.findall("than 5 points worse|loss of 5 points", everything)


def test_every_link_in_the_page_leads_somewhere(built):
    ids = re.findall(r' id="([^"]+)"', built.source)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', built.source)) <= set(ids)
    assert not re.findall(r"@(?:tbl|fig|sec)-|\[@|:::|\{#", built.text + built.pdf)
    assert not re.findall(r'src="(?!data:)|<link|@import', built.source)
    assert not re.findall(r'<img(?![^>]* alt="[^"])', built.source)


def test_only_cited_works_are_listed(built):
    listed = set(re.findall(r'id="ref-([^"]+)"', built.source))
    assert listed == set(re.findall(r'href="#ref-([^"]+)"', built.source))
    assert {"wilson1927", "mine2020"} <= listed
    assert "Wilson (1927)" in built.pdf


@pytest.mark.parametrize("kind", ["Table", "Figure"])
def test_captions_are_numbered_in_order_in_both_formats(built, kind):
    numbers = [int(number) for number in re.findall(rf"<b>{kind}\xa0(\d+)\.</b>", built.source)]
    assert numbers == list(range(1, len(numbers) + 1))
    assert all(f"{kind} {number}." in built.pdf for number in numbers)


def test_an_own_chapter_goes_before_the_references_and_elides_nothing(built):
    headings = re.findall(r'<h1 id="sec-([a-z]+)"', built.source)
    assert headings[-3:] == ["own", "references", "provenance"]
    assert "contract" not in headings
    for text in (built.text, built.pdf):
        assert all(f"row-{row} " in text for row in range(61))
        assert all(f"line-{row}" in text for row in range(70))
        assert text.replace(" ", "").count("w" * 80) == 61
        assert "never with a contract" in text
        assert "only with a contract" not in text
    assert "<math" in built.source


def test_a_notebook_keeps_what_the_report_leaves_out(built):
    assert "only in the notebook" in (built.folder / "notebooks/own.ipynb").read_text("utf-8")
    assert "only in the notebook" not in built.source + built.pdf
    assert "only in " in built.source
    corrections = (built.folder / "notebooks/05-corrections.ipynb").read_text("utf-8")
    assert "Mann" in corrections
    assert "Mann" not in built.text


def test_a_notebook_lists_the_works_that_it_cites(built):
    def prose(name):
        return [cell.source for cell in nbformat.read(built.folder / f"notebooks/{name}.ipynb", 4).cells]

    assert "cites Wilson (1927) and (Our Team 2020)" in prose("own")[0]
    listed = prose("own")[-1].splitlines()[2:]
    assert listed[0] == "- Our Team (2020). Notes."
    assert listed[1].startswith("- Wilson, E. B. (1927). Probable inference")
    assert len(listed) == 2
    assert set(listed) < set("\n".join(prose("14-references")).splitlines())


def test_only_the_page_names_the_versions_so_that_any_python_gives_the_same_pdf(built):
    for version in (f"Python {platform.python_version()}", f"numpy {np.__version__}"):
        assert version in built.text
        assert version not in built.pdf


def test_nothing_of_this_machine_or_of_unused_columns_is_published(built):
    assert "a warning from" in built.done.stderr
    private = [str(built.home), str(NOTEBOOKS.parent), sys.prefix, "/tmp/", "not-for-the-report"]
    for name, content in contents(built.folder).items():
        assert not [text for text in private if text.encode() in content], name
    assert not [text for text in private if text in built.pdf]


@pytest.mark.full
def test_the_same_inputs_give_the_same_bytes(built, tools, tmp_path):
    elsewhere = {"PYTHONHASHSEED": "7", "TZ": "Pacific/Kiritimati"}
    assert tools.run(*built.arguments, "-o", tmp_path, cwd=built.home, **elsewhere).returncode == 0
    first, second = contents(built.folder), contents(tmp_path)
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


@pytest.mark.full
def test_a_moved_report_is_rebuilt_in_place_from_its_own_plan(built, tools, tmp_path):
    moved = shutil.copytree(built.folder, tmp_path / "moved")
    refused = tools.run("plan.yaml", "-o", ".", cwd=moved)
    assert (refused.returncode, "your own chapter 'own'" in refused.stderr) == (2, True)
    (moved / "notebooks/own.ipynb").unlink()
    done = tools.run("plan.yaml", "-o", ".", "--brief", cwd=moved)
    assert done.returncode == 0, done.stderr
    for name in ("results.json", "plan.yaml", "cells.csv", "overrides.txt", "own.bib"):
        assert (moved / name).read_bytes() == (built.folder / name).read_bytes()
    assert sorted(path.name for path in moved.glob("notebooks/*-*")) == ["01-summary.html", "01-summary.ipynb"]
    brief = tools.read(moved)
    assert len(brief.pages) <= 2
    assert "Contents" not in brief.text + brief.pdf
    assert set(re.findall(r'href="#([^"]+)"', brief.source)) <= set(re.findall(r' id="([^"]+)"', brief.source))


def test_a_moved_notebook_with_other_overrides_shows_what_a_fresh_build_shows(built, tools, run_again, tmp_path):
    """The build ran it on a kernel that had run others, and on a study that was handed over."""
    notebooks = shutil.copytree(built.folder, tmp_path / "moved") / "notebooks"
    run_again(notebooks / "11-findings.ipynb", notebooks / "again.ipynb", "unit=pair")
    assert tools.run(*built.arguments, "unit=pair", "-o", tmp_path / "fresh", cwd=built.home).returncode == 0
    assert shown(notebooks / "again.ipynb") == shown(tmp_path / "fresh/notebooks/11-findings.ipynb")
    assert shown(notebooks / "again.ipynb") != shown(notebooks / "11-findings.ipynb")


def test_executed_notebooks_are_valid_and_free_of_pandocs_syntax(built):
    for path in built.folder.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert notebook.metadata.kernelspec.name == "python3"
        prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
        assert not re.findall(r"(?<!\\)@[a-z]|\{#|:::", " ".join(prose)), path.name


@pytest.mark.full
def test_a_minimal_plan_has_no_empty_section_and_no_talk_of_what_it_lacks(minimal, tools):
    done = tools.run("--require", "against", cwd=minimal)
    assert done.returncode == 1, done.stderr
    report = tools.read(minimal / "report")
    assert "Verdict: supported" in report.pages[0]
    assert not re.findall(r"(?i)\btokens?\b|\bveto", report.text)
    body = re.sub(r'<a class="notebook".*?</a>', "", report.source)
    assert not re.findall(r"</h1>\s*<h1 id|</h2>\s*<h[12]", body)


@pytest.mark.full
def test_a_dry_run_marks_every_page(tools, tmp_path):
    quick = ["--set", "power.studies=200", "--notebooks", tmp_path / "own", "--brief", "-o", tmp_path / "report"]
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "01-summary.py").write_text("# %% [markdown]\n# # Summary\n" + "#\n# Words.\n" * 90)
    done = tools.run(sapkit.example("documentation-experiment"), "--dry-run", *quick, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    report = tools.read(tmp_path / "report")
    assert len(report.pages) > 1
    assert all("Dry run on one simulated study" in text for text in (report.text, *report.pages))
    again = sapkit.analyze(tmp_path / "report" / "plan.yaml")
    assert (again.simulated, again.registered) == (True, False)
