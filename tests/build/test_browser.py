"""The page in Chromium: on a desktop and a phone, in print, in the dark, by keyboard, and without JavaScript."""

import csv
import io
import json
import re
import shutil
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from sapkit.readers.writing import csv_text

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("browser")]

DESKTOP, TABLET, PHONE = 1400, 800, 360
AWKWARD = ["=1+1", "</script><b>x", "<!--<script>", '@a, "b"', "-2", "é Ж"]
TASKS = 5000
PATIENCE = 180_000  # milliseconds, for a busy machine

CHAPTER = f"""\
# %% [markdown]
# # Tools {{#sec-tools}}
#
# See @tbl-many and @sec-summary.

# %%
import numpy as np
import pandas as pd

from sapkit.present.blocks import Blocks, Callout, Figure, Markdown, Prose, Table
from sapkit.present.explorer import TaskExplorer
from sapkit.present.links import anchor, copyable, link
from sapkit.present.style import canvas
from sapkit.present.what_if import WhatIf

names = {AWKWARD} + [f"task-{{n}}" for n in range({len(AWKWARD)}, {TASKS})]
tasks = pd.DataFrame({{"comparison": "main", "task": names, "change": "same", "Gain": (np.arange({TASKS}) - 2000) / 3}})
tasks.loc[[100, 200, 4000], "change"] = ["fixed", "fixed", "broken"]
tasks.loc[7, "Gain"] = np.nan
runs = pd.DataFrame([{{"task": task, "arm": arm, "seed": 20240}} for task in names for arm in ("new", "=old")])
runs["Tokens"] = 1000 + runs.index

# %%
TaskExplorer(tasks, runs, "Each task.", "tbl-many")

# %% tags=["notebook-only"]
runs.head(2).set_index(["task", "arm"])

# %%
choices = pd.DataFrame({{"unit": ["run", "task", "task"], "margin": ["−5", "−5", "−10"]}})
choices = choices.assign(verdict=["supported", "inconclusive", "against"], why="<b>why</b>")
choices["registered"] = [False, True, False]
WhatIf(choices, "Other choices.", "tbl-choices")

# %%
wide = [{{"Name": Markdown(anchor("row", "finding", "wide"))}} | {{f"Column {{n}}": f"{{n}}.0625" for n in range(30)}}]
figure, axes = canvas(1.5)
axes.plot([0, 1])
Blocks(
    Table([{{"Text": text, "Number": -1250 * n}} for n, text in enumerate({AWKWARD})], "Awkward.", "tbl-awkward"),
    Table(wide, "Wide.", "tbl-wide"),
    Figure(figure, "A line.", "fig-line"),
    Prose(link("The claim", "claim", "a b")),
    Callout(anchor("Faster", "claim", "a b"), "Before. " + copyable("It is *faster*, at $x$ = 5 [@holm1979].")),
)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tools):
    """The report on a small study that cites two lines of a protocol, with a chapter that uses every tool."""
    home = tmp_path_factory.mktemp("page")
    tools.write_study(home)
    plan = json.loads((home / "study.yaml").read_text()) | {"sources": {"alpha": "protocol.md:2-3"}}
    (home / "study.yaml").write_text(json.dumps(plan))
    (home / "protocol.md").write_text("One.\nThe level is <5%>.\nThree.\n")
    (home / "chapters" / "tools.py").write_text(CHAPTER, encoding="utf-8")
    done = tools.run("study.yaml", "--notebooks", "chapters", cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "report"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as launched:
        yield launched


@pytest.fixture
def visit(browser, folder):
    """Opens a page of the report. No page may log an error or load anything but the report's own pages."""
    seen = SimpleNamespace(pages=[], faults=[], requests=[])

    def open_page(width=DESKTOP, place="report.html", **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: seen.faults.append(error))
        page.on("console", lambda message: message.type == "error" and seen.faults.append(message.text))
        page.on("request", lambda request: seen.requests.append(request.url))
        page.goto(f"{folder.as_uri()}/{place}")
        seen.pages.append(page)
        return page

    yield open_page
    for page in seen.pages:
        page.close()
    assert seen.faults == []
    assert [url for url in seen.requests if not re.match(r"data:|blob:|file:.*\.html", url)] == []


def download(control):
    with control.page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def csv_rows(control):
    return list(csv.reader(io.StringIO(download(control).decode("utf-8-sig"))))


def listed(page):
    return page.locator("#tbl-many .explorer tbody th[scope=row]").all_text_contents()


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("width", [DESKTOP, TABLET, PHONE])
def test_the_page_fits_the_screen_with_its_contents_in_reach(visit, width, scripts):
    page = visit(width, "report.html#sec-references", java_script_enabled=scripts)
    expect(page.locator("#sec-references")).to_be_in_viewport()
    if width < DESKTOP:
        opener = page.get_by_role("button", name="Contents")
        expect(opener).to_be_in_viewport()
        opener.click()
    entry = page.locator("nav").get_by_role("link", name="Tools")
    entry.click()
    expect(page.locator("#sec-tools")).to_be_in_viewport()
    if scripts:
        expect(page.locator("nav")).to_be_visible(visible=width == DESKTOP)
        expect(page.locator("nav [aria-current]")).to_contain_text("Tools")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_without_scripts_everything_can_be_read_and_no_control_is_dead(visit):
    page = visit(java_script_enabled=False)
    page.locator("#tbl-many summary").click()
    names = page.locator("#tbl-many tbody th:visible").all_text_contents()
    assert names[:9] == ["task-4000", "task-100", "task-200", *AWKWARD]
    assert len(set(names)) == len(names) == TASKS
    expect(page.locator("#tbl-choices tbody tr")).to_contain_text(["not registered", "plan’s choice", "not registered"])
    expect(page.locator("main").locator("button, select, input")).to_have_count(0)
    cell = page.locator("details.code", has_text="TaskExplorer(tasks")
    expect(cell.locator("pre")).to_be_hidden()
    cell.locator("summary").click()
    expect(cell.locator("pre")).to_contain_text('runs["Tokens"] =')


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_tasks_are_filtered_sorted_and_opened_with_few_rows_in_the_page(visit, width):
    page = visit(width)
    tool = page.locator("#tbl-many")
    assert listed(page)[:9] == ["task-4000", "task-100", "task-200", *AWKWARD]
    assert tool.locator("tr").count() < 100
    tool.get_by_role("button", name="Next").click()
    expect(tool.get_by_role("status")).to_have_text("26–50 of 5,000 tasks")

    tool.get_by_role("button", name="Gain").click()
    assert listed(page)[5:8] == [AWKWARD[5], "task-6", "task-8"]  # task-7 has no value
    tool.get_by_role("button", name="Gain").click()
    assert listed(page)[:2] == ["task-4999", "task-4998"]
    tool.get_by_role("combobox", name="Change").select_option(label="fixed (2)")
    assert listed(page) == ["task-200", "task-100"]
    tool.get_by_label("Find a task").fill("K-1")
    assert listed(page) == ["task-100"]

    opener = tool.get_by_role("button", name="task-100")
    opener.click()
    expect(opener).to_have_attribute("aria-expanded", "true")
    expect(tool.locator(".runs td td")).to_have_text(["new", "20240", "1,200", "=old", "20240", "1,201"])
    opener.click()
    expect(tool.locator(".runs")).to_have_count(0)
    tool.get_by_label("Find a task").fill("nothing")
    expect(tool.get_by_role("status")).to_have_text("No task matches.")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_another_choice_gives_its_verdict_marked_as_not_registered(visit, width):
    tool = visit(width).locator("#tbl-choices")
    answer = tool.get_by_role("status")
    expect(answer).to_have_text("The plan’s choiceinconclusive<b>why</b>")
    tool.get_by_label("Margin").select_option("−10")
    expect(answer).to_have_text(re.compile("^Not registered.*against"))
    tool.get_by_label("Unit").select_option("run")
    expect(answer).to_have_text(re.compile("^Not registered.*Not computed"))


def test_a_table_downloads_as_sapkit_writes_csv(visit):
    page = visit()
    frame = pd.DataFrame({"Text": AWKWARD, "Number": range(0, -7500, -1250)})
    assert download(page.locator("#tbl-awkward .actions button")).decode("utf-8-sig") == csv_text(frame)
    tasks, runs = (csv_rows(control) for control in page.locator("#tbl-many .actions button").all())
    assert (len(tasks), len(runs)) == (TASKS + 1, 2 * TASKS + 1)
    assert tasks[4] == ["'=1+1", "same", repr(-2000 / 3)]
    assert runs[:3] == [
        ["Task", "Arm", "Seed", "Tokens"],
        ["task-4000", "new", "20240", "9000"],
        ["task-4000", "'=old", "20240", "9001"],
    ]
    assert page.locator("figure:not(:has(.actions button))").count() == 0


def test_a_figure_downloads_as_svg_and_png(visit, folder):
    figure = visit().locator("#fig-line")
    assert download(figure.get_by_role("button", name="SVG")) == (folder / "figures" / "line.svg").read_bytes()
    picture = Image.open(io.BytesIO(download(figure.get_by_role("button", name="PNG"))))
    assert picture.width > 1800
    assert len(picture.convert("L").getcolors()) > 2


def test_a_sentence_is_copied_as_plain_text(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    control = page.get_by_role("button", name="Copy: It is faster")
    page.evaluate("() => { window.setTimeout = () => 0 }")  # or the button says so for only two seconds
    control.click()
    expect(control).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "It is faster, at x = 5 (Holm 1979)."


def test_every_figure_table_claim_and_source_line_has_a_link_that_shows_it(visit):
    page = visit(PHONE)
    unlinked = """[...document.querySelectorAll("figure, .anchor, .line")]
        .filter(part => !document.querySelector(`main a[href="#${part.id}"]`)).map(part => part.id)"""
    assert page.evaluate(unlinked) == []
    page.get_by_role("link", name="The claim", exact=True).click()
    expect(page.locator(":target")).to_have_text("Faster")
    page.get_by_role("link", name="protocol.md, lines 2–3").first.click()
    page.get_by_role("link", name="Line 2", exact=True).click()
    line = visit(PHONE, page.url.rpartition("/")[2]).locator(":target")
    expect(line).to_have_text("The level is <5%>.")
    expect(line).to_be_in_viewport()
    assert line.bounding_box()["y"] >= page.locator(".bar").bounding_box()["height"]


def test_every_link_to_a_file_or_to_another_page_leads_somewhere(visit, folder):
    reached = set()
    for path in [folder / "report.html", *folder.glob("notebooks/*.html")]:
        page = visit(place=path.relative_to(folder).as_posix())
        addresses = map(urlsplit, page.evaluate("[...document.links].map(link => link.href)"))
        reached |= {(unquote(address.path), address.fragment) for address in addresses if address.scheme == "file"}
        page.close()
    files = {path: (folder / path).read_bytes() for path in {path for path, _ in reached}}
    assert [(path, place) for path, place in reached if place and f'id="{place}"'.encode() not in files[path]] == []
    wanted = [*folder.glob("tables/*"), *folder.glob("notebooks/*.ipynb"), folder / "report.pdf", folder / "cells.csv"]
    assert set(map(str, wanted)) <= set(files)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_chapter_leads_to_its_notebook_with_every_cell_in_view(visit, scripts):
    page = visit(PHONE, java_script_enabled=scripts)
    expect(page.locator(".unreported")).to_have_count(0)
    page.locator("#sec-tools + .notebook").click()
    expect(page.locator(".cell > a")).to_have_text(["[1]", "[2]", "[3]", "[4]", "[5]"])
    expect(page.locator(".unreported tbody tr")).to_contain_text(["=1+1", "=old"])
    if scripts:
        assert csv_rows(page.locator(".unreported button"))[-1] == ["'=1+1", "'=old", "20240", "1001"]
    expect(page.locator("#cell-2 .n + .p").first).to_have_css("padding-left", "0px")  # tables also use the class n
    expect(page.locator("#cell-2 pre")).to_have_text('TaskExplorer(tasks, runs, "Each task.", "tbl-many")')
    expect(page.locator("#fig-line img")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    page.get_by_role("link", name=re.compile(r"Chapter\s1")).click()
    expect(page.locator("#sec-summary")).to_be_in_viewport()


def test_a_figures_labels_are_legible_on_a_phone(visit):
    page = visit(PHONE, java_script_enabled=False)
    sizes = """[...document.querySelectorAll(".drawing img")].map(image => image.clientWidth / image.naturalWidth)"""
    assert min(page.evaluate(sizes)) * 7 * 96 / 72 >= 9.5  # pixels, for a label of 7 points
    first = page.locator(".drawing img").first
    assert first.bounding_box()["width"] < PHONE  # the summary's figures are drawn again, and need no scrolling
    figure = visit(PHONE).locator("#fig-line")
    figure.get_by_role("button", name="Fit to screen").click()
    assert figure.locator("img").bounding_box()["width"] < PHONE


def test_the_dark_theme_follows_the_system_or_the_reader_and_keeps_figures_light(visit):
    def brightness(part):
        return Image.open(io.BytesIO(part.screenshot())).convert("L").getpixel((2, 2))

    page = visit(color_scheme="dark")
    assert brightness(page) < 50
    assert brightness(page.locator("#fig-line img")) > 200
    page.get_by_role("button", name="Dark theme", pressed=True).click()
    page.reload()
    assert brightness(page) == 255
    assert brightness(visit(color_scheme="dark", java_script_enabled=False)) < 50


@pytest.mark.parametrize("scripts", [True, False])
def test_printing_cuts_no_column_and_leaves_out_the_controls(visit, scripts):
    page = visit(680, java_script_enabled=scripts, color_scheme="dark")  # the width of A4 within the margins
    page.emulate_media(media="print")
    cut = """[...document.querySelectorAll("th, td, img, pre")].filter(part => part.checkVisibility())
        .filter(part => part.getBoundingClientRect().right > 681 || part.scrollWidth > part.clientWidth + 1)
        .map(part => part.textContent)"""
    assert page.evaluate(cut) == []
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 33, 40)"
    expect(page.locator("button:visible, input:visible, nav:visible, summary:visible")).to_have_count(0)
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    assert [n for n in range(30) if f"{n}.0625" not in printed.split()] == []
    assert "Not listed here: 4,970 same." in " ".join(printed.split())


def test_the_keyboard_alone_reaches_the_contents_and_a_tasks_runs(visit):
    page = visit(PHONE)
    for key in ("Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("nav a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Contents")).to_be_focused()
    page.locator("#tbl-many").get_by_label("Find a task").focus()
    page.keyboard.type("task-4000")
    for _ in range(6):
        if page.evaluate("document.activeElement.textContent") != "task-4000":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".runs caption")).to_have_text("2 runs of task-4000")


@pytest.mark.parametrize(
    ("width", "theme", "place"),
    [(DESKTOP, "light", "report.html"), (PHONE, "dark", "report.html"), (DESKTOP, "dark", "notebooks/tools.html")],
)
def test_axe_finds_nothing_serious(visit, width, theme, place):
    page = visit(width, place, color_scheme=theme)
    page.get_by_role("button", name="task-4000").click()
    page.evaluate("document.querySelectorAll('nav details, #sec-tools ~ details').forEach(part => part.open = true)")
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in serious] == []
