import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from sapkit.cli import main

PLAN = """\
title: Hints against no hints
alpha: 0.05
tasks: 12
data: runs.csv
endpoints:
  solved: {kind: binary}
  cost: {column: tokens, better: lower}
comparisons:
  primary: {treatment: hinted, comparator: plain}
families:
  main: {role: confirmatory, comparisons: [primary], endpoints: [solved, cost]}
rules:
  attrition: 0.2
control: [baseline.toml]
bibliography: [own.bib]
sources:
  rules.attrition: notes/protocol.md:2-3
  alpha: [holm1979, own2020, "https://example.org/alpha"]
"""


def runs(saving=100, started="2100-01-01T00:00:00Z", base=1000):
    """Both arms solve all 12 tasks. The treatment is cheaper on each, so p = 2 / 2**12, or dearer if `saving` < 0."""
    rows = [
        f"{arm},t{task},1,{base + 7.1 * task - (saving + task) * (arm == 'hinted')},{started},private\n"
        for arm in ("hinted", "plain")
        for task in range(12)
    ]
    return "arm,task,solved,tokens,at,operator\n" + "".join(rows)


class Desk:
    """A study's folder, and the command line."""

    runs = staticmethod(runs)

    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        self.plan, self.lock = folder / "plan.yaml", folder / "plan.lock.json"

    def __call__(self, command, *arguments, plan=None, early=True):
        """A freeze or an amendment is `early` unless a test says not: it comes before `runs.csv` is there."""
        self.capsys.readouterr()
        hidden = list(self.folder.glob("runs.csv")) if early and command in ("freeze", "amend") else []
        aside = {path: path.rename(path.with_suffix(".later")) for path in hidden}
        try:
            status = main([command, str(plan or self.plan), *map(str, arguments)])
        finally:
            for path, later in aside.items():
                later.rename(path)
        return SimpleNamespace(status=status, text="".join(self.capsys.readouterr()))

    def ok(self, *arguments, **options):
        run = self(*arguments, **options)
        assert run.status == 0, run.text
        return run.text

    def refused(self, *arguments, status=2, **options):
        """The message of a command that must fail, and leave the record as it was."""
        before = self.lock.is_file() and self.lock.read_bytes()
        run = self(*arguments, **options)
        assert run.status == status, run.text
        assert before == (self.lock.is_file() and self.lock.read_bytes())
        return run.text

    def results(self, *arguments, **options):
        return json.loads(self.ok("analyze", "--json", *arguments, **options))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def edit(self, old, new, name="plan.yaml"):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def add(self, text):
        self.write("plan.yaml", self.plan.read_text() + text + "\n")

    @property
    def entries(self):
        return json.loads(self.lock.read_text())["entries"]


@pytest.fixture
def desk(tmp_path: Path, capsys):
    desk = Desk(tmp_path / "study", capsys)
    desk.write("plan.yaml", PLAN)
    desk.write("runs.csv", runs())
    desk.write("baseline.toml", "temperature = 0\n")
    desk.write("own.bib", "@misc{own2020,\n  title = {A protocol},\n  year = 2020\n}\n")
    desk.write("notes/protocol.md", "UNCITED opening\nA gap of a fifth\nends the test of cost.\nUNCITED close\n")
    return desk


@pytest.fixture
def frozen(desk):
    desk.ok("freeze")
    return desk
