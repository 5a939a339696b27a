"""What differs between the names of results files, as a pattern for `layout.file_name`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from sapkit.readers.vocabulary import SEED_WORD

FILE = "file"
"""The column for a part of the name that is not the arm, the task or the seed."""


def name_pattern(paths: Sequence[Path], lacking: Sequence[str]) -> str:
    """A pattern that fills what lacking roles it can. If nothing else names the arm, the file or its folder does."""
    free = list(lacking)
    levels = list(zip(*(reversed(path.absolute().parts) for path in paths), strict=False))[::-1]
    varied = next((depth for depth, level in enumerate(levels) if len(set(level)) > 1), None)
    if varied is None:
        return "{arm}" + paths[0].suffix
    pattern = "/".join(_level(level, free) for level in levels[varied:])
    return f"{{arm}}/{pattern}" if "arm" in free else pattern


def _level(names: Sequence[str], free: list[str]) -> str:
    """One folder's or file's share of the pattern. The roles that it fills are taken out of `free`."""
    if len(set(names)) == 1:
        return names[0]
    words = [re.split(r"([_=]|[.-](?!\d))", name) for name in names]  # gpt-4.1 is one word
    before = _shared([each[:-1] for each in words])
    after = _shared([each[:before:-1] for each in words])
    head, tail = "".join(words[0][:before]), "".join(words[0][len(words[0]) - after :])
    middles = ["".join(each[before : len(each) - after]) for each in words]
    numbered = [re.fullmatch(rf"(?:(.+?)([_.-]))??({SEED_WORD})?\d+", middle, re.I) for middle in middles]
    shapes = {found and (found[2] or "", found[3] or "") for found in numbered}
    if "seed" in free and len(shapes) == 1 and (shape := shapes.pop()):
        join, word = shape
        says_so = word or re.search(rf"(^|[_.-]){SEED_WORD}$", head, re.I)
        stems = Counter(found[1] for found in {found[0]: found for found in numbered if found}.values())
        if says_so or (min(stems.values()) > 1 and (len(stems) > 1 or "arm" not in free)):
            free.remove("seed")
            return f"{head}{_gap(free) if join else ''}{join}{word}{{seed}}{tail}"
    return head + _gap(free) + tail


def _gap(free: list[str]) -> str:
    role = next((role for role in ("arm", "task", FILE) if role in free), None)
    if role:
        free.remove(role)
    return f"{{{role}}}" if role else "*"


def _shared(lists: Sequence[list[str]]) -> int:
    """How many words, each with its separator, start every list."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False)))) // 2 * 2
