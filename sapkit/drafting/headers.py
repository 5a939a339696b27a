"""Headers that name seeds or arms, as patterns for `layout.wide`."""

import re
from collections.abc import Sequence

from sapkit.drafting.vocabulary import COSTS, OUTCOMES, SEED_WORD, SPLITS, words_in

Patterns = dict[str, tuple[str, list[str]]]
"""For each measurement, its pattern and the headers that fit it."""


def seed_headers(headers: Sequence[str], value: str) -> Patterns:
    """Several headers that are numbered alike."""
    numbered = {name: found[1] or "" for name in headers if (found := re.fullmatch(rf"({SEED_WORD})?\d+", name, re.I))}
    prefixes = set(numbered.values())
    return {value: (f"{prefixes.pop()}{{seed}}", list(numbered))} if len(numbered) > 1 and len(prefixes) == 1 else {}


def arm_headers(headers: Sequence[str], value: str) -> Patterns:
    """Several headers of which none names a measurement, or all end in one, as `old_cost` and `new_cost` do."""
    measured = [name for name in headers if words_in(name, OUTCOMES + COSTS)]
    if not measured:
        return {value: ("{arm}", list(headers))} if len(headers) > 1 else {}
    arms: dict[str, dict[str, str]] = {}
    for name in measured:
        found = re.fullmatch(r"(.+)[ _]([^ _{}*]+)", name)
        if not found or not words_in(found[2], OUTCOMES + COSTS) or words_in(found[1], SPLITS + OUTCOMES + COSTS):
            return {}
        arms.setdefault(found[2], {})[found[1]] = name
    first = next(iter(arms.values()))
    alike = len(first) > 1 and all(own.keys() == first.keys() for own in arms.values())
    return {measure: (f"{{arm}}_{measure}", list(own.values())) for measure, own in arms.items() if alike}
