import ast
import gc
import os
import re
import sys
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers
from matplotlib.text import Text

import sapkit
import sapkit.build.chapters
import sapkit.cli
from sapkit.build.chapters import UNREPORTED, select_chapters
from sapkit.caching import PREPARED
from sapkit.present.blocks import Block, Blocks, Figure
from sapkit.present.style import to_svg
from sapkit.resources import NOTEBOOKS

# A bar appears only when a job is slow, and would join the output that a test reads. tqdm reads this on import.
os.environ["TQDM_DISABLE"] = "1"
assert "tqdm" not in sys.modules

read_once = cache(sapkit.build.chapters._read)


def pytest_configure():
    """Nothing that a test sees may depend on how busy the machine is, or on which tests ran before it."""
    slow = [hypothesis.HealthCheck.too_slow]
    hypothesis.settings.register_profile("steady", derandomize=True, deadline=None, suppress_health_check=slow)
    hypothesis.settings.load_profile("steady")
    providers._get_local_constants = providers.Constants  # or it draws the literals of whichever modules are imported
    sapkit.cli.build_parser = cache(sapkit.cli.build_parser)
    gc.set_threshold(100_000)


@dataclass
class Read:
    """The chapters of a study, run in this process."""

    chapters: dict = field(default_factory=dict)
    texts: dict = field(default_factory=dict)

    def blocks(self):
        return [block for blocks in self.chapters.values() for block in blocks]

    def figures(self):
        return [block for block in self.blocks() if isinstance(block, Figure)]

    def drawings(self):
        return [to_svg(block.figure) for block in self.figures()]

    def text(self, chapter=""):
        """Prose, tables, captions and the words inside figures."""
        if chapter not in self.texts:
            chosen = [block for name, blocks in self.chapters.items() if chapter in name for block in blocks]
            drawn = [text.get_text() for b in chosen if isinstance(b, Figure) for text in b.figure.findobj(Text)]
            self.texts[chapter] = re.sub("[ \xa0]+", " ", "\n".join([*map(str, chosen), *drawn]))
        return self.texts[chapter]


@pytest.fixture
def read(monkeypatch, tmp_path_factory):
    def read(study, only="", every_cell=False, edit=None):
        """`edit` maps the start of a cell to a line that is run after it."""
        if every_cell:
            monkeypatch.setattr("sapkit.build.chapters._holds", lambda *_: True)
        monkeypatch.setattr(sapkit, "open_study", lambda *_: study, raising=False)
        monkeypatch.setattr("sapkit.build.chapters._read", lambda path: deepcopy(read_once(path)))
        chapters = sapkit.build.chapters._sources(NOTEBOOKS)
        monkeypatch.setattr("sapkit.build.chapters._sources", lambda _: {n: chapters[n] for n in chapters if only in n})
        if not only:  # as in a build, the chapters share their slow steps
            monkeypatch.setenv(PREPARED, str(tmp_path_factory.mktemp("steps") / "study.pickle"))
        found = Read()
        for chapter in select_chapters(study, None, brief=False):
            shown = found.chapters[chapter.name] = []
            monkeypatch.setattr("IPython.display.display", shown.append)
            scope = {}
            for cell in chapter.notebook.cells:
                if cell.cell_type == "markdown":
                    unreported = cell.metadata.get(UNREPORTED) or "notebook-only" in cell.metadata.get("tags", ())
                    shown += [] if unreported else [cell.source]
                    continue
                *steps, last = ast.parse(cell.source).body
                exec(ast.unparse(steps), scope)
                value = (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), scope)
                exec("\n".join(line for start, line in (edit or {}).items() if cell.source.startswith(start)), scope)
                if "notebook-only" in cell.metadata.get("tags", ()):
                    continue
                assert value is None or isinstance(value, Block | Blocks)
                shown += Blocks(value)
        monkeypatch.undo()
        return found

    return read
