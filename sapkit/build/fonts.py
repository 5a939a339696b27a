"""The PDF's fonts, and whether they can print a report."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import typst

_NAMED = 5


@cache
def find_fonts() -> typst.Fonts:
    """Typst's own fonts and the figures' DejaVu, with the system's for the scripts that those lack."""
    return typst.Fonts(font_paths=[_figure_fonts()])


def _figure_fonts() -> Path:
    """A folder of matplotlib's fonts without Last Resort, which claims every character and draws each as a box.

    Typst takes only whole folders, and reads a font when it first needs it.
    """
    matplotlib = find_spec("matplotlib")  # importing it takes far longer
    assert matplotlib and matplotlib.origin
    folder = Path(tempfile.mkdtemp(prefix="sapkit-fonts-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for font in Path(matplotlib.origin).parent.glob("mpl-data/fonts/ttf/*.ttf"):
        if not font.name.startswith("LastResort"):
            shutil.copyfile(font, folder / font.name)
    return folder


def unprintable(texts: Iterable[str], fonts: typst.Fonts) -> list[str]:
    """The first few characters of the texts that no font has, and that a PDF would show as boxes."""
    letters = sorted(
        {letter for text in texts for letter in set(text) if not letter.isascii() and letter.isprintable()}
    )
    return _lacking(letters, fonts, _NAMED)


def _lacking(letters: list[str], fonts: typst.Fonts, most: int) -> list[str]:
    if not (letters and most) or _can_print(letters, fonts):
        return []
    if len(letters) == 1:
        return letters
    first = _lacking(letters[: len(letters) // 2], fonts, most)
    return first + _lacking(letters[len(letters) // 2 :], fonts, most - len(first))


def _can_print(letters: list[str], fonts: typst.Fonts) -> bool:
    """Typst reports a missing glyph only under a PDF standard that forbids one."""
    source = f'#set document(date: datetime(year: 2000, month: 1, day: 1))\n#"{" ".join(letters)}"'
    try:
        typst.Compiler(font_paths=fonts).compile(source.encode(), pdf_standards=["a-2b"])
    except typst.TypstError as error:
        return "could not be displayed" not in error.message
    return True
