import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import sapkit
from sapkit.cli import main
from sapkit.data.columns import columns_of
from sapkit.plan import Plan
from sapkit.readers.reading import read_table


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save text, bytes or JSON under a name, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """Read under a plan of these keys. By default it has one endpoint, `score`."""

    def table(source, **keys):
        plan = Plan.model_validate({"endpoints": {"score": {}}} | keys)
        return read_table(source if hasattr(source, "__len__") else [source], columns_of(plan), plan)

    return table


@pytest.fixture(scope="session")
def rows():
    """A table's rows as tuples, with None for a missing number."""

    def tuples(table, *names):
        names = names or [name for name in ("arm", "task", "seed", "score") if name in table.frame]
        frame = table.frame[list(names)]
        return [tuple(None if value != value else value for value in row) for row in frame.itertuples(index=False)]

    return tuples


@pytest.fixture
def study(write):
    """The first finding and the table, for `new` against `old` on `success`, unless other keys are given."""

    def analysed(data="logs", treatment="new", comparator="old", **keys):
        plan = {
            "endpoints": {"y": {"column": "success", "kind": "binary"}},
            "comparisons": {"c": {"treatment": treatment, "comparator": comparator}},
            "families": {"main": {"role": "confirmatory", "comparisons": "c", "endpoints": "y"}},
        }
        path = write("plan.yaml", plan | keys)
        results = sapkit.analyze(path, data).to_dict()
        table = sapkit.open_study(path, data).table
        assert "SECRET" not in table.frame.to_csv() + "".join(table.notes + table.alerts)
        means = {arm["arm"]: arm["mean"] for arm in results["arms"]}
        rates = pytest.approx((means[treatment], means[comparator]))
        return SimpleNamespace(**results["findings"][0], rates=rates, table=table, notes=" ".join(table.notes))

    return analysed


@pytest.fixture
def draft(write, capsys):
    """The plan that `init --from` writes, what it said, and the plan's results."""

    def drafted(*arguments):
        assert main(["init", "study", "--from", *map(str, arguments)]) == 0, capsys.readouterr().err
        path = Path("study/plan.yaml")
        plan, results = sapkit.load_plan(path), sapkit.analyze(path).to_dict()
        frame = sapkit.open_study(path).table.frame
        path.unlink()
        return SimpleNamespace(plan=plan, said=capsys.readouterr().out, frame=frame, **results)

    return drafted
