"""`sapkit report --watch`, as its user's editor and browser meet it."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

pytestmark = pytest.mark.full

CHAPTER = '# %% [markdown]\n# # Mine\n\n# %%\nprint("{}")\n'


def save(path, text):
    """In one step. The watcher would build a file that stood empty for a tenth of a second."""
    (draft := path.with_name(".draft")).write_text(text)
    draft.replace(path)


@pytest.fixture
def watched(minimal, tools):
    (minimal / "mine").mkdir()
    (minimal / "mine" / "mine.py").write_text(CHAPTER.format("first words"))
    command = [Path(sys.executable).with_name("sapkit"), "report", "--watch", "--notebooks", "mine"]
    with (minimal / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=minimal, stdout=subprocess.PIPE, stderr=log, text=True)
    port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])

    def get(path, **headers):
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def settled(after):
        """The state once a build that began after this one has ended."""
        state = after
        while state is after or state["building"] or state["change"] == after["change"]:
            state = json.loads(get(f"/state?{state['change']}")[1])
        return state

    with process:
        yield SimpleNamespace(get=get, settled=settled, port=port, first=settled({"change": -1}))
        tools.wait_until(lambda: tools.at_rest(process))
        children = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
    assert process.returncode == 0
    tools.wait_until(lambda: not any(map(runs_on, children)))


def runs_on(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


def test_each_save_is_shown_an_error_is_survived_and_the_end_is_a_cold_build(watched, minimal, tools):
    plan = (minimal / "plan.yaml").read_text()
    assert (watched.first["builds"], watched.first["error"]) == (1, "")

    save(minimal / "plan.yaml", plan + "alpah: 0.01\n")
    state = watched.settled(watched.first)
    assert "alpah" in state["error"]
    assert "alpah" in (minimal / "log").read_text()
    assert "95% interval" in watched.get("/report/report.html")[1]

    save(minimal / "plan.yaml", plan + "alpha: 0.02\n")
    state = watched.settled(state)
    assert (state["builds"], state["error"]) == (2, "")
    assert "98% interval" in watched.get("/report/report.html")[1]

    save(minimal / "mine" / "mine.py", CHAPTER.format("second thoughts"))
    assert watched.settled(state)["builds"] == 3
    assert "second thoughts" in watched.get("/report/report.html")[1]

    assert tools.run("--notebooks", "mine", "-o", "cold", cwd=minimal).returncode == 0
    assert files(minimal / "report") == files(minimal / "cold")
    assert watched.get("/report/report.html", Host="example.org")[0] == 403
    assert {
        watched.get(path)[0] for path in ("/plan.yaml", "/report/../plan.yaml", "/report/.sapkit/manifest.json")
    } == {404}


def test_the_browser_follows_new_results_and_shows_an_error(watched, minimal):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"http://127.0.0.1:{watched.port}/")
        report, runs = page.frame_locator("iframe").locator("body"), (minimal / "runs.csv").read_text()
        expect(report).to_contain_text("Verdict: supported")
        save(minimal / "runs.csv", runs + "\nnew,9,<b>x</b>")
        expect(page.get_by_role("alert")).to_contain_text("<b>x</b>")
        save(minimal / "runs.csv", runs.replace("new", "was").replace("old", "new").replace("was", "old"))
        expect(report).to_contain_text("Verdict: against")
        expect(page.get_by_role("alert")).to_be_hidden()
