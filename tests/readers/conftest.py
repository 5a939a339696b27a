import json

import pytest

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
