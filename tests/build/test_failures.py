"""Builds that fail, are interrupted or are refused."""

import asyncio
import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty

import psutil
import pytest

import sapkit
from sapkit.build import BuildError, build_report
from sapkit.build.fonts import find_fonts
from sapkit.cli import main


def chapter(folder, code, name="01-summary"):
    (folder / "own").mkdir(exist_ok=True)
    cells = f"# %% [markdown]\n# # {name}\n\n# %%\n{code}\n"
    (folder / "own" / f"{name}.py").write_text(cells)


def previous_report(folder):
    (folder / "report").mkdir()
    (folder / "report" / "report.html").write_text("the previous report")


def assert_untouched(folder):
    assert [(path.name, path.read_text()) for path in (folder / "report").iterdir()] == [
        ("report.html", "the previous report")
    ]


def processes_under(scratch):
    """Kernels are told of files in the build's temporary folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * any(str(scratch) in argument for argument in process.cmdline())
    return found


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(psutil.Process().children())
    yield
    left = [" ".join(process.cmdline()) for process in set(psutil.Process().children()) - before]
    assert [command for command in left if "resource_tracker" not in command] == []  # tqdm's lock starts Python's own


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        pytest.param("import sys; sys.exit(0)", "SystemExit", marks=pytest.mark.full),
        pytest.param("import os; os._exit(0)", "died", marks=pytest.mark.full),
    ],
)
def test_a_failure_names_the_chapter_and_leaves_all_as_it_was(minimal, only_own_chapters, code, message):
    previous_report(minimal)
    chapter(minimal, code, "broken")
    with pytest.raises(BuildError, match=message) as failure:
        only_own_chapters()
    assert "broken" in str(failure.value)
    assert_untouched(minimal)


@pytest.mark.full
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_build_names_the_chapter_and_leaves_no_kernel(minimal, tools, tmp_path_factory, number, status):
    previous_report(minimal)
    scratch, started = tmp_path_factory.mktemp("t"), minimal / "started"
    chapter(minimal, f"import time\nopen({str(started)!r}, 'w').close()\ntime.sleep(300)\n# %%\n" + "1\n# %%\n" * 40)
    command = [Path(sys.executable).with_name("sapkit"), "report", "--notebooks", "own"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it, and pass that on
    with subprocess.Popen(command, cwd=minimal, env=environment, stderr=subprocess.PIPE, text=True) as build:
        tools.wait_until(lambda: started.exists() or build.poll() is not None)
        assert processes_under(scratch)
        tools.wait_until(lambda: tools.at_rest(build))
        build.send_signal(number)
        errors = build.communicate(timeout=240)[1]
    assert build.returncode == status
    tools.wait_until(lambda: not processes_under(scratch))
    assert_untouched(minimal)
    if number != signal.SIGKILL:
        assert "interrupted in" in errors
        assert "01-summary" in errors.splitlines()[-1]
        assert "Traceback" not in errors
        assert not list(scratch.iterdir())


@pytest.mark.full
def test_a_chapter_that_kills_its_kernel_is_named_while_another_still_starts(minimal, only_own_chapters, monkeypatch):
    async def deaf_on_the_second(client, timeout):
        if client.ip.endswith("1"):
            await asyncio.sleep(timeout)
            raise Empty
        return await client.iopub_channel.get_msg(timeout)

    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("sapkit.build.kernels._QuickClient.get_iopub_msg", deaf_on_the_second)
    chapter(minimal, "import os; os._exit(0)", "broken")
    with pytest.raises(BuildError, match="died in the chapter broken"):
        only_own_chapters()


@pytest.mark.full
def test_a_chapter_does_not_see_what_the_last_one_did(minimal, only_own_chapters, monkeypatch):
    monkeypatch.setattr("sapkit.build.workshop.MAX_KERNELS", 1)
    code = """
import os, matplotlib, numpy, pandas
print("seen", "mine" in dir(), "MINE" in os.environ, os.path.basename(os.getcwd()), end=" ")
print(pandas.options.display.precision, numpy.get_printoptions()["precision"], matplotlib.rcParams["font.size"])
mine = os.environ["MINE"] = "1"
os.chdir("..")
pandas.options.display.precision = matplotlib.rcParams["font.size"] = 2
numpy.set_printoptions(precision=2)"""
    for name in ("first", "second"):
        chapter(minimal, code, name)
    assert only_own_chapters().html.read_text().count("seen False False own 6 8 10.0") == 2


@pytest.mark.full
def test_a_kernel_that_cannot_be_reset_runs_no_more_chapters(minimal, only_own_chapters, monkeypatch):
    monkeypatch.setattr("sapkit.build.workshop.MAX_KERNELS", 1)
    chapter(minimal, "import pandas\npandas.reset_option = None", "meddler")
    with pytest.raises(BuildError, match="could not be reset after meddler"):
        only_own_chapters()


@pytest.mark.parametrize(
    "place", [pytest.param("shutil.copyfile", marks=pytest.mark.full), "sapkit.study.Study.prepare"]
)
def test_a_full_disk_gets_one_line(minimal, only_own_chapters, monkeypatch, capsys, place):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    find_fonts(system=False)  # its first call copies files too
    monkeypatch.setattr(place, full)
    assert main(["report", str(minimal)]) == 2
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("[")]
    assert "its disk is full" in line
    assert (str(minimal / "report") in line) == (place == "shutil.copyfile")
    assert not (minimal / "report" / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "alpha=7"], "alpha"),
        (["--data", "absent.csv"], "absent.csv"),
        (["--notebooks", "absent"], "no chapters"),
        (["--dry-run", "--require", "supported"], "simulated"),
        (["-o", "."], "plan of your own"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(minimal, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(minimal)
    assert main(["report", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in minimal.iterdir()) == ["plan.yaml", "runs.csv"]


def test_a_plan_of_another_name_is_not_marked_as_a_reports_copy(minimal):
    plan = (minimal / "plan.yaml").rename(minimal / "plan.yml")
    with pytest.raises(sapkit.InputError, match="plan of your own"):
        build_report(sapkit.open_study(plan), minimal)
