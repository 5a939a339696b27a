"""Two-sided boundaries for interim looks, by Lan and DeMets's alpha spending.

With no effect, the score S at a fraction t of the data is a Brownian motion. The density of the scores that have not
yet crossed is carried from look to look by numerical integration, and each critical value is the one whose chance of a
first crossing is the alpha newly spent.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from sapkit.stats.arrays import Floats

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

MOST_ALPHA = 0.3
"""A repeated p above this is reported as 1, since levels need not rise with alpha beyond it."""

_KNOTS = np.geomspace(-special.ndtri(MOST_ALPHA / 4), 12, 32)
"""The alphas at which a repeated p is exact, as the normal deviates of a quarter of each."""

_UNDERFLOW = -600


def _log_spent(alpha: float, fractions: Floats, spending: str) -> Floats:
    if spending == "pocock":
        return np.log(alpha * np.log1p((math.e - 1) * fractions))
    return np.log(4) + special.log_ndtr(special.ndtri(alpha / 4) / np.sqrt(fractions))


def spent(alpha: float, fractions: ArrayLike, spending: str = "obrien_fleming") -> Floats:
    """The alpha spent by each fraction of a study, under `obrien_fleming` or `pocock`.

    >>> spent(0.05, [0.5, 1]).round(4).tolist()
    [0.0031, 0.05]
    """
    return np.exp(_log_spent(alpha, np.asarray(fractions, dtype=float), spending))


@lru_cache(maxsize=1024)
def critical_values(alpha: float, fractions: tuple[float, ...], spending: str = "obrien_fleming") -> tuple[float, ...]:
    """The normal critical value at each look. None depends on the looks after it.

    >>> [round(value, 4) for value in critical_values(0.05, (0.5, 0.75, 1))]
    [2.9626, 2.359, 2.0141]
    """
    total, steps = _log_spent(alpha, np.array(fractions), spending), np.sqrt(np.diff(fractions, prepend=0))
    fresh = total + np.log1p(-np.exp(-np.diff(total, prepend=-np.inf)))
    (scores, mass), values = _at_the_start(), []
    for look, (root, step) in enumerate(zip(np.sqrt(fractions), steps, strict=True)):
        values.append(_critical(scores, mass, root, step, total[look], fresh[look]))
        if look + 1 < len(fractions):
            scores, mass = _not_crossed(scores, mass, values[-1] * root, step, steps[look + 1])
    return tuple(values)


def _at_the_start() -> tuple[Floats, Floats]:
    """The score is zero, for certain."""
    return np.zeros(1), np.ones(1)


def _not_crossed(scores: Floats, mass: Floats, bound: float, step: float, next_step: float) -> tuple[Floats, Floats]:
    """The scores that lie within the bound after one more step, and their chances."""
    nodes, weights = _quadrature(16 * (2 + int(bound / min(step, next_step) / 4)))
    moves = (bound * nodes[:, None] - scores) / step
    density = np.exp(-(moves**2) / 2) @ mass / (step * math.sqrt(2 * math.pi))
    return bound * nodes, bound * weights * density


def overstatement(alpha: float, fractions: tuple[float, ...], spending: str, power: float) -> float:
    """The share by which studies that stop for a gain at the last of these looks overstate it, on average.

    The true effect is the one that the whole study would detect with this power, if it had no looks.

    >>> round(overstatement(0.05, (0.5,), "obrien_fleming", 0.8), 2)
    0.76
    """
    drift, shares = special.ndtri(power) - special.ndtri(alpha / 2), np.diff(fractions, prepend=0)
    bounds, steps = np.array(critical_values(alpha, fractions, spending)) * np.sqrt(fractions), np.sqrt(shares)
    scores, mass = _at_the_start()
    for look in range(len(fractions) - 1):
        scores, mass = _not_crossed(scores + drift * shares[look], mass, bounds[look], *steps[look : look + 2])
    centres = scores + drift * shares[-1]
    beyond = (centres - bounds[-1]) / steps[-1]
    crossing, density = special.ndtr(beyond), np.exp(-(beyond**2) / 2) / math.sqrt(2 * math.pi)
    mean = mass @ (centres * crossing + steps[-1] * density) / (mass @ crossing)
    return float(mean / (drift * fractions[-1]) - 1)


@lru_cache
def _quadrature(nodes: int) -> tuple[Floats, Floats]:
    return special.roots_legendre(nodes)


def _critical(scores: Floats, mass: Floats, root: float, step: float, total: float, fresh: float) -> float:
    """A look's level lies between the alpha that it spends and all that is spent so far. Both come as logarithms."""
    low, high = (-float(special.ndtri_exp(share - math.log(2))) for share in (total, fresh))

    def excess(value: float) -> float:
        return math.log(2 * mass @ special.ndtr((scores - value * root) / step)) - fresh

    if high - low < 1e-10 or fresh < _UNDERFLOW:
        return high
    return scipy.optimize.brentq(excess, low - 1e-3, high + 1e-3, xtol=1e-12)


def level_at(alpha: float, fractions: tuple[float, ...], spending: str = "obrien_fleming") -> float:
    """The p that a test must reach at the last of these looks."""
    return float(2 * special.ndtr(-critical_values(alpha, fractions, spending)[-1]))


def repeated_p(p: ArrayLike, fractions: tuple[float, ...], spending: str = "obrien_fleming") -> Floats:
    """The smallest alpha whose level at the last of these looks is at least p, or 1 if that is above 0.3.

    >>> repeated_p([0.00305, 0.2], (0.5,)).round(3).tolist()
    [0.05, 1.0]
    """
    deviate = -special.ndtri(np.clip(p, 1e-300, 1) / 2)
    spline = _deviates(fractions, spending)
    inside = np.clip(deviate, *spline.x[[0, -1]])
    found = 4 * special.ndtr(-(spline(inside) + spline(inside, 1) * (deviate - inside)))
    return np.where(deviate < spline.x[0], 1, found)


@lru_cache
def _deviates(fractions: tuple[float, ...], spending: str) -> "CubicSpline":
    """From a critical value to its place among `_KNOTS`. It is almost a straight line."""
    from scipy.interpolate import CubicSpline

    return CubicSpline([critical_values(4 * special.ndtr(-knot), fractions, spending)[-1] for knot in _KNOTS], _KNOTS)
