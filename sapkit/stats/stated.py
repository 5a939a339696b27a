"""When a stated figure agrees with the computed one."""

import math
from decimal import Decimal
from fractions import Fraction


def agrees(stated: float, computed: float, *, count: bool = False, mc_error: float = 0) -> bool:
    """Whether a stated figure is within 1% of the computed one, or one count, or three Monte Carlo errors.

    The figures are compared as the decimals that they print as, so 0.808 is within 1% of 0.8.
    """
    if not math.isfinite(computed):
        return False
    given, right, error = (Fraction(str(number)) for number in (stated, computed, mc_error))
    return abs(given - right) <= max(abs(right) / 100, Fraction(count), 3 * error)


def agrees_as_rounded(stated: float, computed: float) -> bool:
    """Papers round, so a figure also agrees if it is the computed one to as many digits, and at least two."""
    digits = max(2, len(Decimal(str(stated)).normalize().as_tuple().digits))
    return agrees(stated, computed) or float(f"{computed:.{digits}g}") == stated
