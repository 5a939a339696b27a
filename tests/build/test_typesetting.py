"""Blocks, from a cell's outputs to both formats, with no kernel."""

import html
import random
import re
import string
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure as Drawing
from nbformat import v4

import sapkit
from sapkit.build import BuildError
from sapkit.build.chapters import Chapter, select_chapters
from sapkit.build.fonts import find_fonts, fonts_for
from sapkit.build.markup import Converter
from sapkit.build.tables import fit
from sapkit.build.typesetting import Document, typeset
from sapkit.errors import InputError
from sapkit.present import style
from sapkit.present.blocks import Blocks, Callout, Figure, Markdown, Prose, Quote, Table, bullets, literal, unmarked
from sapkit.present.citations import for_jupyter, known_works
from sapkit.resources import NOTEBOOKS

AWKWARD = [
    "- x",
    "+ x",
    "= x",
    "1. x",
    "/ a: b",
    "// x",
    "a -- b...",
    'it\'s "so"',
    "[x](y)",
    "<b>&amp;",
    "A. B",
    ":::",
]


@pytest.fixture
def render(tmp_path, tools):
    def run(*blocks, brief=False):
        for name in ("figures", "notebooks"):
            (tmp_path / name).mkdir()
        outputs = [v4.new_output("display_data", block._repr_mimebundle_()) for block in blocks]
        cells = [v4.new_markdown_cell("# One {#sec-one}"), v4.new_code_cell("show()", outputs=outputs)]
        notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": ""}})
        markdown = Converter(tmp_path).convert(Chapter(Path("01-one.py"), notebook))
        typeset(Document(markdown, "true", "Subtitle", "", brief, [NOTEBOOKS / "references.bib"]), tmp_path)
        return tools.read(tmp_path)

    return run


def test_any_text_is_shown_exactly_wherever_it_is_put(render):
    rng = random.Random(1)
    texts = AWKWARD + ["".join(rng.choices(string.punctuation + "ab1", k=rng.randint(3, 9))) for _ in range(60)]
    blocks = [Table([{"a": text, "b": Markdown(literal(text))} for text in texts], "Cells.", "tbl-cells")]
    for index, text in enumerate(texts):
        shown = literal(text)
        blocks += [Callout(shown, shown, bullets([f"*{shown}*"])), Quote(text)]
        blocks += [Table([{text: 1}], shown, f"tbl-{index}", note=shown)]
    report = render(*blocks)
    for text in texts:
        assert report.text.count(text) >= 9, text
        assert report.pdf.replace(" ", "").count(text.replace(" ", "")) >= 9, text


def test_references_become_numbered_links(render):
    figure, _ = style.canvas(1)
    report = render(
        Prose("@tbl-b and @fig-a (@sec-one) [see @tbl-a], by @holm1979."),
        Table([{"a": Markdown("[@wilson1927]")}], "First.", "tbl-a"),
        Table([], "Second.", "tbl-b"),
        Figure(figure, "A *wide* interval [0, 1).", "fig-a"),
    )
    for text in (report.text, report.pdf):
        assert "Table 2 and Figure 1 (Chapter 1) see Table 1, by Holm (1979)." in text
        assert "(Wilson 1927)" in text
    assert 'alt="A wide interval [0, 1)."' in report.source
    assert 'href="report.pdf"' in report.source
    assert (report.folder / "figures" / "a.svg").exists()


@pytest.mark.parametrize(("paragraphs", "second"), [(1, 2), (25, 2), (60, 2), (110, 3)])
def test_every_page_has_its_number_and_the_contents_follow_the_summary(render, paragraphs, second):
    report = render(Prose(*["Summary."] * paragraphs, "# Two", *["Text."] * 80, "# Three", "Last."))
    pages = _pages(report)
    assert all(f"{number} of {len(pages)}" in page for number, page in enumerate(pages, 1))
    assert ["Contents" in page for page in pages].index(True) + 1 == second
    assert re.search(rf"Three[ .\u2060]+{len(pages)}\n", pages[second - 1])
    assert pages[1].splitlines()[0].split()[-1] == ("Two" if paragraphs < 30 else "One")  # the running head


def _pages(report):
    command = ["pdftotext", "-layout", report.folder / "report.pdf", "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\f")[:-1]


def test_a_formula_is_centred_even_above_a_table(render):
    report = render(Prose("$$1234$$", "Text.", "$$1234$$"), Table([{"a": 1}], "A.", "tbl-a"))
    first, second = (line for line in _pages(report)[0].splitlines() if "1234" in line)
    assert first == second


def test_a_brief_report_points_to_the_full_one(render):
    report = render(Prose("See @sec-power. @tbl-gone has more."), brief=True)
    assert "See the full report’s chapter on power. The full report’s table has more." in report.text


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ([Prose("See @tbl-gone.")], "01-one refers to @tbl-gone"),
        ([Table([], "A.", "tbl-a")] * 2, "01-one uses the label tbl-a a second time"),
        ([Figure(Drawing(), "A.", "fig-a")] * 2, r"01-one .* filename figures/a\.svg"),
        ([Prose("![x](elsewhere.png)")], "01-one links to the image"),
        ([Prose("[@nobody]")], "01-one cites @nobody, which is in no bibliography"),
        ([Prose("As @holm1978 says.")], "01-one cites @holm1978"),
        ([Prose(r"$\nosuchcommand$")], "chapter 01-one could not be typeset: .*nosuchcommand"),
    ],
)
def test_a_broken_reference_fails_the_build(render, blocks, message):
    with pytest.raises(BuildError, match=message):
        render(*blocks)


def test_a_wide_table_is_cut_into_parts_that_keep_every_cell(render):
    rows = [{"Name": f"name{row}"} | {f"Column {at}": f"{row}.{at:03}" for at in range(30)} for row in range(3)]
    report = render(Table(rows, "Wide.", "tbl-wide"))
    assert "Table 1, continued" in report.pdf
    assert all(cell in report.pdf for row in rows for cell in row.values())
    assert report.source.count("<table") - report.source.count('<div class="print-only">') == 1


def test_any_table_fits_the_page():
    rng = random.Random(2)
    for _ in range(200):
        longest = [rng.choice([1, 8, 30, 200]) for _ in range(rng.randint(1, 30))]
        rows = [["".join(rng.choices("Wi1 漢", k=rng.randint(0, most))) for most in longest] for _ in range(4)]
        layout = fit(rows, [rng.random() < 0.5 for _ in longest], whole=False)
        assert {column for part in layout["parts"] for column in part["columns"]} == set(range(len(longest)))
        for part in layout["parts"]:
            assert min(part["widths"]) > 0.99
            width = sum(part["widths"]) + part["gutter"] * (len(part["widths"]) - 1)
            assert width * layout["size"] == pytest.approx(style.WIDTH * 72)


def test_a_table_formats_values_and_aligns_numbers():
    frame = pd.DataFrame({"a": [1, 2], "b": [12345, -3], "c": [True, None], "d": ["3 of 20", "38,340 (n = 115)"]})
    table = Table(frame.assign(e=Markdown("*x*")), "Values.", "tbl-values")
    assert table.rows[0] == ["1", "12,345", "yes", "3 of 20", Markdown("*x*")]
    assert table.rows[1][1:3] == ["−3", ""]
    assert table.numeric == [False, True, False, True, False]


def test_blocks_drop_what_is_empty():
    assert str(Blocks(None, Prose("a", None, "", "b"), Blocks(None, Prose(literal("*c*"))))) == "a\n\nb\n\n*c*"


def test_jupyter_sees_no_pandoc_syntax_but_keeps_users_text():
    shown = for_jupyter(f"# A {{#sec-a}}\n@tbl-x [@holm1979; @cliff1993] $x$ {literal('@tbl-y')}")
    assert shown == "# A\nthe table “x” (Holm 1979; Cliff 1993) $x$ \\@tbl\\-y"
    assert for_jupyter(text := "`[@holm1979]`, pass@k and @pytest.fixture") == text


def test_a_notebook_cites_each_work_as_pandoc_does(render):
    cited = [f"[{index}: @{key}] @{key}" for index, key in enumerate(known_works())]
    report = render(Prose(*cited))
    for markdown in cited:
        assert unmarked(for_jupyter(markdown)) in re.sub(r"(?<=\d{4})[a-z]\)", ")", report.text)


def test_the_systems_fonts_are_used_only_for_what_ours_lack():
    assert fonts_for(["é, ж and δ ≥ −1"]) == (find_fonts(system=False), [])
    assert fonts_for(["é", "漢"])[0] is find_fonts(system=True)


def test_text_that_no_font_has_stops_the_pdf(render, monkeypatch, tmp_path):
    monkeypatch.setattr("sapkit.build.fonts.find_fonts", lambda system: find_fonts(system=False))
    figure, axes = style.canvas(1)
    axes.set_title("あ")
    with pytest.raises(InputError, match=r"has あ 字 漢\. Install .* Noto Sans CJK"):
        render(Prose("é, ж and 漢"), Table([{"a": "字"}], "A.", "tbl-a"), Figure(figure, "A.", "fig-a"))
    assert "漢" in (tmp_path / "report.html").read_text("utf-8")
    assert not (tmp_path / "report.pdf").exists()
    assert "report.pdf" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_figure_keeps_awkward_labels_and_has_the_same_bytes_each_time():
    def draw():
        figure, axes = style.canvas(2)
        for name in ("_ctl", "$5 and $6", r"\$", "<b> 漢字"):
            axes.plot([0, 1], label=style.label(name))
        axes.legend()
        return style.to_svg(figure)

    assert draw() == draw()
    assert all(f"{name}</text>" in html.unescape(draw()) for name in ("_ctl", "$5 and $6", r"\$", "<b> 漢字"))


def test_blocks_do_not_import_matplotlib():
    code = "import sys, sapkit.present.blocks; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_own_chapters_are_sorted_in_and_replace_their_namesakes(minimal):
    for name in ("2-early", "03-power", "notes", "99-late", "_helper"):
        (minimal / f"{name}.py").write_text("# %% [markdown]\n# # Mine\n")
    chapters = select_chapters(sapkit.open_study(minimal), minimal, brief=False)
    names = " ".join(chapter.name + "*" * (chapter.path.parent == minimal) for chapter in chapters)
    order = r"01\S+ 11-findings [^*]*02\S+ 2-early\* 03-power\* [^*]* notes\* 14-references 15\S+ 99-late\*"
    assert re.fullmatch(order, names)


@pytest.mark.parametrize(
    ("overrides", "order"),
    [([], [1, 11, 12, 13, 16, 2, 10, 14, 15]), (["data=[]"], [1, 2, 10, 11, 12, 13, 16, 14, 15])],
)
def test_the_results_come_before_the_plan_once_there_are_any(minimal, monkeypatch, overrides, order):
    for number in order:
        (minimal / f"{number:02}-chapter.py").write_text("# %% [markdown]\n# # One\n")
    monkeypatch.setattr("sapkit.build.chapters.NOTEBOOKS", minimal)
    chapters = select_chapters(sapkit.open_study(minimal, overrides=overrides), None, brief=False)
    assert [int(chapter.name[:2]) for chapter in chapters] == order


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "print(1)", "starts with a Markdown cell"),
        ("a.py", '# %% [markdown] tags=["if-sizng"]\n# # A', "Did you mean 'sizing'"),
        ("a.py", "# %% [markdown]\n# # A\n\n# %%\nsapkit.open_study('x')", "another study"),
        ("a.ipynb", "{", "not a notebook"),
    ],
)
def test_a_bad_chapter_is_refused(minimal, name, text, message):
    (minimal / name).write_text(text)
    with pytest.raises(InputError, match=message):
        select_chapters(sapkit.open_study(minimal), minimal, brief=False)
