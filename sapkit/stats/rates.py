"""The difference of paired success rates: an exact test, and Tango's (1998) score interval.

Units may hold repeats. Their counts are then deflated by a design effect (Rao and Scott 1992), and critical values
come from Student's t on one fewer degrees of freedom than there are units.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy import special

from sapkit.lazy import cached_property
from sapkit.stats import signs
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Levels, Test, ratio, tally, whole


@dataclass(frozen=True)
class Tango:
    """A number of pairs, which may be an effective one, and the shares of them that the first arm wins and loses."""

    pairs: Floats
    wins: Floats
    losses: Floats
    freedom: Floats

    @property
    def estimate(self) -> Floats:
        return np.round(self.wins - self.losses, 14) + 0.0

    def test(self, difference: float = 0) -> Test:
        """The score test that the interval inverts."""
        wins, losses = self.wins, self.losses
        direction = np.sign(np.round(self.estimate - difference, 13))
        score = ratio((wins - losses - difference) * np.sqrt(self.pairs), _deviation(wins, losses, difference))
        score = -np.abs(np.where(direction == 0, 0, score))
        tail = special.stdtr(self.freedom, score) if np.isfinite(self.freedom).any() else special.ndtr(score)
        return Test(signs.two_sided(tail), direction, exact=False)

    def interval(self, alpha: float) -> Interval:
        reach = ratio(-special.stdtrit(self.freedom, alpha / 2), np.sqrt(self.pairs))
        tables = np.stack([self.wins, self.losses, reach], axis=1).tolist()
        low = [_lower_limit(won, lost, scaled) for won, lost, scaled in tables]
        high = [-_lower_limit(lost, won, scaled) for won, lost, scaled in tables]
        return Interval(self.estimate, np.array(low), np.array(high))


@dataclass(frozen=True)
class PairedRates:
    """Each unit's success rate and number of values in arms a and b. A unit that lacks either arm is all zeros."""

    rate_a: Floats
    values_a: Ints
    rate_b: Floats
    values_b: Ints

    @cached_property
    def _most(self) -> Ints:
        return np.maximum(self.values_a.max(axis=1), self.values_b.max(axis=1))

    @property
    def repeated(self) -> Bools:
        """Whether any unit has more than one value in an arm."""
        return self._most > 1

    @cached_property
    def _units(self) -> Ints:
        return tally(self.values_a > 0)

    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats]:
        """The effective number of pairs, and the shares of them that a wins and loses."""
        a, b, units = self.rate_a, self.rate_b, self._units
        both = _dot(a, b)
        wins, losses = (np.maximum(ratio(rate.sum(axis=1) - both, units), 0) for rate in (a, b))
        if not self.repeated.any():
            return 1.0 * units, wins, losses
        pairs = np.minimum(self.values_a, self.values_b).sum(axis=1)
        between = ratio(ratio(_dot(a - b, a - b), units) - (wins - losses) ** 2, units - 1)
        within = ratio(wins + losses - (wins - losses) ** 2, pairs - 1)
        clustered = self.repeated & (within > 0)
        return pairs / np.where(clustered, np.fmax(1, ratio(between, within)), 1), wins, losses

    @property
    def _freedom(self) -> Floats:
        return np.where(self.repeated, self._units - 1, np.inf)

    @property
    def estimate(self) -> Floats:
        return self.tango.estimate

    def exact_test(self, levels: Levels = ()) -> Test:
        """Each unit weighs M (a - b), rounded half away from zero, where M is the most values in any unit's arm."""
        return signs.sign_test(whole(self._most[:, None] * (self.rate_a - self.rate_b)), levels)

    @cached_property
    def tango(self) -> Tango:
        return Tango(*self._table, self._freedom)

    def score_test(self, difference: float = 0) -> Test:
        return self.tango.test(difference)

    def interval(self, alpha: float) -> Interval:
        return self.tango.interval(alpha)


def _deviation(wins: Any, losses: Any, difference: float) -> Any:
    """The SD of one pair's difference, at the likeliest table that has this true difference. For floats or arrays."""
    spread = difference * (1 - difference)
    linear = (2 - wins + losses) * difference - wins - losses
    twice_lost = (abs(linear**2 + 8 * losses * spread) ** 0.5 - linear) / 2
    return abs(twice_lost + spread) ** 0.5


def _lower_limit(wins: float, losses: float, reach: float) -> float:
    """The difference below the estimate at which the score is critical. `reach` is the critical value over root n."""

    def excess(difference: float) -> float:
        return wins - losses - difference - reach * _deviation(wins, losses, difference)

    if not np.isfinite(wins + losses + reach):
        return np.nan
    near = wins - losses - 1e-13  # at the estimate itself the SD may be zero
    return float(scipy.optimize.brentq(excess, -1, near, xtol=1e-14)) if near > -1 and excess(-1) > 0 else -1.0


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def unseen_share(tasks: Ints | Floats, alpha: float) -> Floats:
    """The share of all tasks that a kind may have and still be missed by a sample: Wilson's upper limit at none."""
    squared = special.ndtri(alpha / 2) ** 2
    return squared / (tasks + squared)


def unseen_p(tasks: Ints | Floats, share: Floats) -> Floats:
    """The level at which `unseen_share` equals `share`."""
    return 2 * special.ndtr(-np.sqrt(ratio(tasks * share, np.maximum(1 - share, 0))))
