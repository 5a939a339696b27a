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


def fonts_for(texts: Iterable[str]) -> tuple[typst.Fonts, list[str]]:
    """The fonts to print the texts in, and the first few characters that none has, which a PDF would show as boxes.

    The system's fonts join only when they are needed, since its DejaVu would take the place of ours, and the PDF would
    differ from one machine to the next.
    """
    letters = sorted(
        {letter for text in texts for letter in set(text) if not letter.isascii() and letter.isprintable()}
    )
    if not letters or _can_print(letters, find_fonts(system=False)):
        return find_fonts(system=False), []
    return find_fonts(system=True), _lacking(letters, find_fonts(system=True), _NAMED)


@cache
def find_fonts(*, system: bool) -> typst.Fonts:
    """Typst's own fonts and the figures' DejaVu, with or without the system's."""
    return typst.Fonts(include_system_fonts=system, font_paths=[_figure_fonts()])


@cache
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
