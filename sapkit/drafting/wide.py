"""Headers that name seeds or arms, as patterns for `layout.wide`."""

import re
from collections.abc import Mapping, Sequence

from sapkit.readers.vocabulary import COSTS, OUTCOMES, SEED_WORD, SPLITS, words_in

Patterns = dict[str, tuple[str, list[str]]]
"""For each measurement, its pattern and the headers that fit it."""

_DERIVED = (
    r"(?i)(mean|average|avg|median|total|overall|sum|std|sd|min|max|best|diff(erence)?|delta|gain|rank|n|count|Δ)\W*"
)
_PARTS = r"prompt|completion|cached?|reasoning|in|out|std|stderr|sd|se|norm|min|max|at|^\d+$"
"""What tells two measurements apart, as `SPLITS` do."""
_SAME_SCALE = 100
"""Columns whose typical sizes differ by more than this factor are different measurements, and not arms."""


def seed_headers(headers: Sequence[str], value: str) -> Patterns:
    """Several headers that are numbered alike."""
    numbered = {name: found[1] or "" for name in headers if (found := re.fullmatch(rf"({SEED_WORD})?\d+", name, re.I))}
    prefixes = set(numbered.values())
    return {value: (f"{prefixes.pop()}{{seed}}", list(numbered))} if len(numbered) > 1 and len(prefixes) == 1 else {}


def arm_and_seed_headers(headers: Sequence[str], value: str) -> Patterns:
    """Headers such as `old run 1` and `new run 2`."""
    found = [each for name in headers if (each := re.fullmatch(rf"(.+?)([ _.-]{SEED_WORD})\d+", name, re.I))]
    arms = {each[1] for each in found}
    if len(found) > len(arms) > 1 and len({each[2] for each in found}) == 1 and not any(map(_is_measure, arms)):
        return {value: (f"{{arm}}{found[0][2]}{{seed}}", [each[0] for each in found])}
    return {}


def arm_headers(sizes: Mapping[str, float], value: str) -> Patterns:
    """Several headers of which none names a measurement, or all start or end with one, as `old_cost` and `new_cost` do.

    `sizes` has each column's typical size.
    """
    if measured := list(filter(_is_measure, sizes)):
        return _beside_measure(measured, r"(?P<arm>.+)(?P<gap>[ _.])(?P<measure>[^ _.{}*]+)") or _beside_measure(
            measured, r"(?P<measure>[^ _.{}*]+)(?P<gap>[ _.])(?P<arm>.+)"
        )
    arms = [name for name in sizes if not re.fullmatch(_DERIVED, name)]
    typical = [sizes[name] for name in arms if sizes[name] > 0] or [1]
    return {value: ("{arm}", arms)} if len(arms) > 1 and max(typical) <= _SAME_SCALE * min(typical) else {}


def _is_measure(name: str) -> bool:
    return bool(words_in(name, OUTCOMES + COSTS))


def _beside_measure(headers: Sequence[str], shape: str) -> Patterns:
    patterns: Patterns = {}
    arms: dict[str, set[str]] = {}
    for name in headers:
        found = re.fullmatch(shape, name)
        if (
            not found
            or not _is_measure(found["measure"])
            or words_in(found["arm"], (*SPLITS, *OUTCOMES, *COSTS, _PARTS))
        ):
            return {}
        pattern = f"{name[: found.start('arm')]}{{arm}}{name[found.end('arm') :]}"
        patterns.setdefault(found["measure"], (pattern, []))[1].append(name)
        arms.setdefault(found["measure"], set()).add(found["arm"])
    first = next(iter(arms.values()))
    return patterns if len(first) > 1 and all(each == first for each in arms.values()) else {}
