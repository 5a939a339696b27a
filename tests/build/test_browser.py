"""The page in Chromium, with JavaScript off."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.full


@pytest.mark.parametrize(("width", "contents"), [(1400, "nav.sidebar"), (360, "details.contents")])
def test_the_page_stands_alone_fits_the_screen_and_opens_its_code(built, width, contents):
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=False)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        address = (built.folder / "report.html").as_uri()
        page.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert page.locator(contents).is_visible()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        cell = page.locator("details.code", has_text="verdict.box(study)")
        assert not cell.locator("pre").is_visible()
        cell.locator("summary").click()
        assert cell.locator("pre").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
