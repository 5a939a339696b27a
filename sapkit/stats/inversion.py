"""The tail of a random subset's sum, from its characteristic function. It is as exact as counting, and for hundreds of
large weights ten times as quick.

The coins are first tilted until the limit is a typical sum, so a far tail keeps all its digits. The function is then
negligible at nearly every frequency, and one Fourier transform shows where it is not.
"""

import numpy as np
import scipy
from scipy import special

from sapkit.stats.arrays import Bools, Floats, Ints

_NEGLIGIBLE = 45
"""As the logarithm of a ratio."""
_LEAST_TILT = 3
"""In SDs of the sum."""
_PERIOD = 24
"""In SDs. Sums this far apart are confounded, which the least tilt makes harmless."""
_MOST_TERMS = 200_000


def is_quicker(size: Ints, limit: Ints, squares: Floats) -> Bools:
    """Than counting, for so many weights with this sum of squares."""
    return size * limit > 10_000_000 + 100 * _PERIOD * np.sqrt(squares) / 2


def subset_tail(weights: Ints, limit: int) -> float | None:
    """P(subset sum <= limit) in the lower half. None if the weights are so near a lattice that counting is quicker."""
    values, copies = np.unique(weights[weights > 0], return_counts=True)
    deviation = np.sqrt(copies @ values.astype(float) ** 2) / 2

    def excess(tilt: float) -> float:
        return float(copies * values @ special.expit(tilt * values)) - limit - 0.5

    tilt = -_LEAST_TILT / deviation
    if excess(tilt) > 0:
        tilt = scipy.optimize.brentq(excess, -_NEGLIGIBLE, tilt, xtol=0.01 / deviation)
    heads, period = special.expit(tilt * values), scipy.fft.next_fast_len(int(_PERIOD * deviation), real=True)
    spread = copies * heads * (1 - heads)
    # The modulus at an angle is at most exp(-sum(spread * (1 - cos(angle * values)))).
    cosines = scipy.fft.rfft(np.bincount(values, spread), period).real
    kept = np.flatnonzero(spread.sum() - cosines < _NEGLIGIBLE)
    if len(kept) * len(values) > _MOST_TERMS:
        return None
    turn = 2j * np.pi / period
    logarithm = np.log1p(heads * np.expm1(turn * (np.outer(kept, values) % period))) @ copies
    terms = np.exp(logarithm - turn * (kept * limit % period)) / -np.expm1(tilt + turn * kept)
    total = terms.real @ np.where(2 * kept % period == 0, 1, 2) / period
    return float(total * np.exp(copies @ np.log((1 + np.exp(tilt * values)) / 2) - tilt * limit))
