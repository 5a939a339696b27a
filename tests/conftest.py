import ast
import re
from dataclasses import dataclass, field

import pytest
from matplotlib.text import Text

import sapkit
from sapkit.build.chapters import UNREPORTED, select_chapters
from sapkit.present.blocks import Block, Blocks, Figure
from sapkit.present.style import to_svg


@dataclass
class Read:
    """The chapters of a study, run in this process."""

    chapters: dict = field(default_factory=dict)

    def blocks(self):
        return [block for own in self.chapters.values() for block in own]

    def figures(self):
        return [block for block in self.blocks() if isinstance(block, Figure)]

    def drawings(self):
        return [to_svg(block.figure) for block in self.figures()]

    def text(self, chapter=""):
        """Prose, tables, captions and the words inside figures."""
        chosen = [block for name, own in self.chapters.items() if chapter in name for block in own]
        drawn = [own.get_text() for b in chosen if isinstance(b, Figure) for own in b.figure.findobj(Text)]
        return re.sub("[ \xa0]+", " ", "\n".join([*map(str, chosen), *drawn]))


@pytest.fixture
def read(monkeypatch):
    def read(study, only="", every_cell=False, edit=None):
        """`edit` maps the start of a cell to a line that is run after it."""
        if every_cell:
            monkeypatch.setattr("sapkit.build.chapters._holds", lambda *_: True)
        monkeypatch.setattr(sapkit, "open_study", lambda *_: study, raising=False)
        found = Read()
        for chapter in (own for own in select_chapters(study, None, brief=False) if only in own.name):
            shown = found.chapters[chapter.name] = []
            monkeypatch.setattr("IPython.display.display", shown.append)
            scope = {}
            for cell in chapter.notebook.cells:
                if cell.cell_type == "markdown":
                    shown += [] if cell.metadata.get(UNREPORTED) else [cell.source]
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
