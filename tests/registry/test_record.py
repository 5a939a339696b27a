"""The chain shows tampering, and no write loses an entry."""

import hashlib
import json
import signal
import subprocess
import sys
from itertools import permutations

import pytest


@pytest.fixture
def history(frozen):
    frozen.edit("attrition: 0.2", "attrition: 0.25")
    frozen.ok("amend", "--reason", "The pilot lost more runs", "--no-results-seen")
    frozen.ok("decide")
    assert [entry["kind"] for entry in frozen.entries] == ["freeze", "control", "amendment", "decision"]
    return frozen


def with_entries(desk, entries):
    desk.lock.write_text(json.dumps(json.loads(desk.lock.read_text()) | {"entries": entries}))


def test_an_edit_to_any_field_of_any_entry_is_detected(history):
    entries = history.entries
    for index, entry in enumerate(entries):
        for key, value in entry.items():
            other = not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else "other"
            with_entries(history, [*entries[:index], entry | {key: other}, *entries[index + 1 :]])
            assert "cannot be trusted" in history.refused("verify", status=1), key
    with_entries(history, entries)
    history.ok("verify")


def test_every_removal_and_reordering_is_detected(history):
    entries = history.entries
    for size in range(len(entries) + 1):
        for chosen in map(list, permutations(entries, size)):
            with_entries(history, chosen)
            assert history("verify").status == (chosen != entries)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: "{}",
        lambda text: "[" * 100_000,
        lambda text: '{"format": 1, "head": null, "entries": []}',
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"version": 1,', '"version": 7, "version": 1,'),
    ],
)
def test_a_damaged_record_is_an_error_and_never_not_frozen(frozen, damage):
    frozen.lock.write_text(damage(frozen.lock.read_text()))
    assert "plan.lock.json: the record cannot be trusted" in frozen.refused("verify", status=1)
    for command in (["analyze"], ["freeze"], ["decide"], ["amend", "--reason", "x", "--results-seen"]):
        assert "cannot be trusted" in frozen.refused(*command)


def test_a_dangling_link_is_not_a_missing_record(desk):
    desk.lock.symlink_to("gone.json")
    assert "cannot be trusted" in desk.refused("analyze")


def test_digests_follow_from_the_documented_recipe(history):
    def sha(value):
        return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    freeze, control, _, decision = history.entries
    assert freeze["digest"] == sha(freeze["plan"])
    assert freeze["plan"]["families"]["main"]["correction"] == "holm"
    assert control["control"] == {"baseline.toml": hashlib.sha256(b"temperature = 0\n").hexdigest()}
    assert all(entry.pop("hash") == sha(entry) for entry in history.entries)
    rows = [line.split(",") for line in history.runs().splitlines()[1:]]
    lines = [f'["{arm}",1,"{task}",{tokens.removesuffix(".0")}]\n' for arm, task, _, tokens, *_ in rows]
    text = '["arm","solved","task","tokens"]\n' + "".join(sorted(lines))
    assert decision["cells"] == hashlib.sha256(text.encode()).hexdigest()


def test_a_record_made_afresh_fails_against_the_published_digest(history):
    first, *_, last = history.entries
    history.ok("verify", "--against", first["hash"])
    history.ok("verify", "--against", last["hash"].upper())
    assert "is that of v001" in history.refused("verify", "--against", first["digest"], status=1)
    history.lock.unlink()
    history.ok("freeze")
    assert "not in the record" in history.refused("verify", "--against", last["hash"], status=1)


def sapkit_process(prelude, *arguments):
    script = f"import os, sys, time\nfrom sapkit.cli import main\n{prelude}\nsys.exit(main(sys.argv[1:]))"
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], stdout=subprocess.DEVNULL)


def test_a_kill_during_a_write_loses_no_entry(frozen):
    before = frozen.entries
    half_written = "os.fsync = lambda fd: (os.ftruncate(fd, 100), os.kill(os.getpid(), 9))"
    assert sapkit_process(half_written, "decide", frozen.plan).wait(120) == -signal.SIGKILL
    assert frozen.entries == before
    frozen.ok("decide")
    assert frozen.entries[:-1] == before
    assert not list(frozen.folder.glob("*.draft"))


@pytest.mark.full
def test_writers_at_once_lose_no_entry(frozen):
    """Each writer waits until all are about to append, then dawdles between reading the record and replacing it."""
    names = ["first", "second", "third"]
    prelude = f"""
import pathlib, sapkit.recording
ready, append, fsync = pathlib.Path({str(frozen.folder)!r}), sapkit.recording.append, os.fsync
def together(*arguments):
    (ready / f"{{os.getpid()}}.ready").touch()
    for _ in range(2000):
        time.sleep(0.05 * (len(list(ready.glob("*.ready"))) < {len(names)}))
    return append(*arguments)
sapkit.recording.append, os.fsync = together, lambda fd: (time.sleep(0.2), fsync(fd))
"""
    files = [frozen.write(f"{name}.csv", frozen.runs(50 + index)) for index, name in enumerate(names)]
    writers = [sapkit_process(prelude, "decide", frozen.plan, "--data", file, "--study", file.stem) for file in files]
    assert [writer.wait(150) for writer in writers] == [0, 0, 0]
    assert sorted(entry["study"] for entry in frozen.entries[2:]) == names
    frozen.ok("verify")


def test_the_git_commit_is_recorded(desk):
    git = ["git", "-C", desk.folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "Start"], check=True)
    desk.ok("freeze")
    assert desk.entries[0]["commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
