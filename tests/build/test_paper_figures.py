"""The PDFs beside the figures."""

import re
import subprocess

import pytest
from pypdf import PdfReader

CHAPTER = """\
# %% [markdown]
# # Summary

# %%
from sapkit.present.blocks import Blocks, Figure
from sapkit.present.style import canvas

(plot, axes), (diagram, sheet) = canvas(2), canvas(1)
axes.set_xlabel("Tokens")
sheet.set_axis_off()
sheet.text(0, 0, "Tokens")
Blocks(Figure(plot, "A plot.", "fig-plot"), Figure(diagram, "A diagram.", "fig-diagram"))
"""


@pytest.mark.full
def test_a_plot_fits_a_column_and_a_diagram_spans_two_with_real_fonts(minimal, tools):
    (minimal / "chapters").mkdir()
    (minimal / "chapters" / "01-summary.py").write_text(CHAPTER)
    done = tools.run("--notebooks", "chapters", "--brief", cwd=minimal)
    assert done.returncode == 0, done.stderr
    for name, inches in (("plot", 3.3), ("diagram", 6.5)):
        (page,) = PdfReader(minimal / "brief" / "figures" / f"{name}.pdf").pages
        assert round(page.mediabox.width / 72, 2) == inches
        assert "Tokens" in page.extract_text()


@pytest.mark.xdist_group("report")
def test_by_default_only_some_figures_are_pdfs(built):
    figures = {path.stem for path in built.folder.glob("figures/*.svg") if ".column" not in path.name}
    assert set() < {path.stem for path in built.folder.glob("figures/*.pdf")} < figures


@pytest.mark.full
def test_on_request_every_figure_is_a_pdf_with_its_fonts_embedded(minimal, tools):
    assert tools.run("--pdf-figures", cwd=minimal).returncode == 0
    figures = [path for path in minimal.glob("report/figures/*.svg") if ".column" not in path.name]
    assert len(figures) > 2
    for figure in figures:
        fonts = subprocess.run(["pdffonts", figure.with_suffix(".pdf")], capture_output=True, text=True, check=True)
        assert re.fullmatch(r"(\S+ +CID TrueType +\S+ +yes .*\n)+", fonts.stdout.split("\n", 2)[2])
