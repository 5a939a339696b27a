"""An author's chapters behave as they do in Jupyter and Jupyter Book."""

import io
from base64 import b64encode

import nbformat
import pytest
from matplotlib.figure import Figure
from nbformat import v4

from sapkit.build import BuildError

pytestmark = pytest.mark.full


def code(source, *tags):
    return v4.new_code_cell(source, metadata={"tags": list(tags)})


def prose(source, *tags, **keys):
    return v4.new_markdown_cell(source, metadata={"tags": list(tags)}, **keys)


def write(folder, name, *cells):
    (folder / "own").mkdir(exist_ok=True)
    nbformat.write(v4.new_notebook(cells=[prose(f"# {name}"), *cells]), folder / "own" / f"{name}.ipynb")


def picture(inches):
    stream = io.BytesIO()
    Figure((inches, 1)).savefig(stream, format="png")
    return stream.getvalue()


def test_tags_files_and_markdown(minimal, only_own_chapters, tools):
    write(
        minimal,
        "tags",
        code("plan = data = overrides = ''\nlimit = 3", "parameters"),
        code("print(plan, limit)"),
        code("import json; json.loads('')", "raises-exception"),
        code("kept = 'state'.upper(); print('cell'.upper() * 2)", "remove-cell"),
        prose("Private words.", "remove-cell"),
        code("print('output'.upper() * 2)", "remove_output"),
        code("unseen_name = kept; print(unseen_name)", "remove-input"),
        code("raise SystemError('skipped')", "skip-execution"),
        prose("There are no results.", "unless-data"),
        code("last_frame = 'raw'.upper() * 2; last_frame", "notebook-only"),
    )
    write(
        minimal,
        "files",
        code("from _shared import WORD; print(WORD, open('notes.txt').read())"),
        code("import matplotlib.pyplot as plt\nfrom sapkit.present.blocks import Figure"),
        code("figure, _ = plt.subplots()\nFigure(figure, 'Once.', 'fig-once')"),
        prose("![Beside](beside.png) and `![code](absent.png)`"),
        prose("![Pasted](attachment:a.png)", attachments={"a.png": {"image/png": b64encode(picture(2)).decode()}}),
        prose("We report pass@1, as in @openai/evals; see @pytest.fixture.\n- one\n- two"),
        prose("x[^1] `[^1]`\n\n[^1]: The first note."),
        prose("y[^1] z[^far]\n\n[^1]: The second note."),
        prose("[^far]: The third note."),
    )
    (minimal / "own/_shared.py").write_text("WORD = 'imported'")
    (minimal / "own/notes.txt").write_text("and read")
    (minimal / "own/beside.png").write_bytes(picture(1))
    report = tools.read(only_own_chapters().folder)
    shipped = (report.folder / "notebooks/tags.ipynb").read_text()

    for text in (report.text, report.pdf):
        for expected in ("../plan.yaml 3", "JSONDecodeError: Expecting value", "STATE", "imported and read", "[^1]"):
            assert expected in text
        assert "pass@1, as in @openai/evals; see @pytest.fixture." in text
        assert all(f"The {which} note." in text for which in ("first", "second", "third"))
    for removed in ("CELLCELL", "OUTPUTOUTPUT", "Private words", "There are no results", "decoder.py"):
        assert removed not in report.source + report.pdf + shipped
    assert not [hidden for hidden in ("unseen_name", "skipped", "RAWRAW") if hidden in report.source + report.pdf]
    assert "last_frame" in report.source
    assert "RAWRAW" in shipped
    assert "<li>one" in report.source
    assert report.source.count("data:image/png") == len(list(report.folder.glob("figures/image-*.png"))) == 2
    assert report.source.count("<img") == 3

    defaults = {}
    exec(nbformat.reads(shipped, 4).cells[1].source, {}, defaults)
    assert defaults == {"plan": "../plan.yaml", "data": "../cells.csv", "overrides": "", "limit": 3}


def test_a_fault_that_only_two_chapters_together_have_names_the_later(minimal, only_own_chapters):
    for name in "abc":
        write(minimal, name, prose(f"[site]\n\n[site]: https://example.org/{name}" if name != "c" else "Fine."))
    with pytest.raises(BuildError, match=r"the chapter b could not be typeset: Duplicate link reference '\[site\]'"):
        only_own_chapters()


def test_an_author_keeps_a_label_that_a_built_in_chapter_has_too(minimal, only_own_chapters, tools):
    cells = """
# %% [markdown]
# # {0}
#
# {0} says so in @tbl-same.

# %%
from sapkit.present.blocks import Table
Table([dict(by="{0}")], "From {0}.", "tbl-same")
"""
    (minimal / "own").mkdir()
    (minimal / "built-in" / "01-summary.py").write_text(cells.format("Summary").lstrip())
    (minimal / "own" / "mine.py").write_text(cells.format("Mine").lstrip())
    text = tools.read(only_own_chapters().folder).text.replace("\xa0", " ")
    assert "Summary says so in Table 1" in text
    assert "Mine says so in Table 2" in text
