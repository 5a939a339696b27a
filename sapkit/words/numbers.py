"""Numbers, lists and names as they are written. All rounding goes through here."""

import math
from collections.abc import Iterable
from itertools import accumulate

from sapkit.present.blocks import literal

ABSENT = "–"

_SERIES_LETTERS = 240


def when(condition: object, text: str) -> str:
    """The text if the condition holds, and nothing otherwise."""
    return text if condition else ""


def name(text: object) -> str:
    """One of the plan's names, in Markdown."""
    return f"*{literal(text)}*"


def decimals(scale: float, digits: int = 3) -> int:
    """The decimal places that show a number of this size to so many digits."""
    return max(0, digits - 1 - math.floor(math.log10(abs(scale)))) if scale and math.isfinite(scale) else 0


def number(value: float | None, places: int | None = None, *, signed: bool = False) -> str:
    """With `places` decimals, or else to three digits without trailing zeros."""
    if value is None or not math.isfinite(value):
        return ABSENT
    shown = decimals(value) if places is None else places
    if value and (abs(value) >= 1e15 or shown > 8):
        text = f"{value:.3g}"
    else:
        on_paper = round(float(value), shown + 7)  # so a half rounds one way, whatever order it was summed in
        text = f"{on_paper:z,.{shown}f}"
        text = text.rstrip("0").rstrip(".") if places is None and shown else text
    return when(signed and value > 0 and bool(text.strip("0.")), "+") + text.replace("-", "−")


def exact(value: float) -> str:
    """A number that the plan gives, in full."""
    return f"{value:,.12g}".replace("-", "−")


def percent(share: float | None, places: int = 0) -> str:
    """A share that is not quite 0 or 1 is never shown as if it were."""
    if share is None or not math.isfinite(share):
        return ABSENT
    text, step = number(100 * share, places), 10.0**-places
    if 0 < share < 1 and float(text) in (0, 100):
        return f"<{number(step, places)}%" if share < 0.5 else f">{number(100 - step, places)}%"
    return f"{text}%"


def signed_percent(share: float) -> str:
    """A relative change."""
    return f"{number(100 * share, 1, signed=True)}%"


def rate(share: float) -> str:
    """A share that the plan gives, in full."""
    return f"{exact(100 * share)}%"


def level(alpha: float) -> str:
    """The confidence level that goes with a test's level."""
    rounded = alpha if float(f"{alpha:.4g}") == alpha else float(f"{alpha:.2g}")  # as an interim look's has to be
    return f"{100 * (1 - rounded):.10g}%" if rounded > 1e-9 else ">99.9999999%"


def points(share: float | None, places: int | None = None, *, signed: bool = False) -> str:
    """A difference of rates, with its unit."""
    if share is None:
        return ABSENT
    text = number(100 * share, places, signed=signed)
    return f"{text} {'point' if text.lstrip('+−') == '1' else 'points'}"


def p_value(p: float | None, alpha: float | None = None) -> str:
    """Two digits, or as many more as show on which side of `alpha` it lies."""
    if p is None or not math.isfinite(p):
        return ABSENT
    if p < 1e-4 and (alpha is None or alpha >= 1e-4):
        return "<0.0001"
    digits = 3 if round(p, 4) == p and round(p, 3) != p and p > 0.01 else 2  # 0.0625 is neither 0.062 nor 0.063
    while alpha is not None and digits < 8 and (float(f"{p:.{digits}g}") <= alpha) != (p <= alpha):
        digits += 1
    return "1" if p == 1 else ">0.99" if p > 0.99 else number(p, decimals(p, digits))


def p_equals(p: float | None, alpha: float | None = None) -> str:
    """`p = 0.03` or `p < 0.0001`, unbroken."""
    text = p_value(p, alpha)
    return f"p {text[0] + ' ' + text[1:] if text[0] in '<>' else '= ' + text}".replace(" ", "\N{NO-BREAK SPACE}")


def interval(low: float | None, high: float | None, places: int | None = None, *, signed: bool = False) -> str:
    if low is None or high is None:
        return ABSENT
    shown = decimals((high - low) or high, 2) if places is None else places
    return f"{number(low, shown, signed=signed)} to {number(high, shown, signed=signed)}"


def count(size: float, noun: str, plural: str | None = None) -> str:
    return f"{size:,.0f} {noun if size == 1 else plural or noun + 's'}"


def series(words: Iterable[str], last: str = "and", most: int | None = None) -> str:
    """`a, b and c`, without empty words. Given `most`, those past it or past a few lines of text are only counted."""
    items = list(filter(None, words))
    if most:
        fitting = sum(length <= _SERIES_LETTERS for length in accumulate(map(len, items)))
        if len(items) > (kept := max(2, min(most, fitting))):
            items[kept - 1 :] = [f"{len(items) - kept + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def names(texts: Iterable[object], last: str = "and", most: int | None = 6) -> str:
    return series(map(name, dict.fromkeys(texts)), last, most)


def verb(items: int, singular: str, plural: str) -> str:
    return singular if items == 1 else plural


def chance(share: float, studies: int | None = None) -> str:
    """A simulated share, in whole per cent unless it is small. Given the number of studies, its error follows."""
    text = percent(share, 1 if 0 < share < 0.05 else 0)
    return f"{text} ± {number(100 * math.sqrt(share * (1 - share) / studies), 1)}" if studies else text


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def places_for(values: Iterable[float | None]) -> int:
    """Decimal places for a column: three digits of the largest value, or two of the values' range."""
    known = [value for value in values if value is not None]
    if not known:
        return 0
    largest = max(map(abs, known))
    return min(max(decimals(largest), decimals(max(known) - min(known), 2)), decimals(largest, 6))
