"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place, the value and the remedy."""


class NoRuns(InputError):
    """The results files have their headers, and no rows."""


def listed(names: Iterable[str], limit: int = 12) -> str:
    """Quote the first few names for a message."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def suggest(name: str, valid: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, if any is near, and the choices."""
    choices = list(valid)
    if not choices:
        return "There are none to choose from."
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    guess = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    return f"{guess}The choices are {listed(choices)}."
