"""The difference of paired success rates: an exact test, and Tango's score interval.

Units may hold repeats. Their counts are then deflated by a design effect (Rao and Scott 1992), and critical values
come from Student's t on one fewer degrees of freedom than there are units.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from sapkit.stats import signs
from sapkit.stats.arrays import Floats, Interval, Ints, Test, ratio

_BISECTIONS = 44


@dataclass(frozen=True)
class PairedRates:
    """Successes and values of each unit in arms a and b. A unit that lacks either arm is all zeros."""

    successes_a: Ints
    values_a: Ints
    successes_b: Ints
    values_b: Ints

    @cached_property
    def _most(self) -> Ints:
        return np.maximum(self.values_a.max(axis=1), self.values_b.max(axis=1))

    @cached_property
    def _units(self) -> Ints:
        return np.count_nonzero(self.values_a, axis=1)

    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats]:
        """The effective number of pairs, and the shares of them that a wins and loses."""
        units = self._units
        if self._most.max() <= 1:
            both = np.count_nonzero(self.successes_a & self.successes_b, axis=1)
            wins, losses = (ratio(own.sum(axis=1) - both, units) for own in (self.successes_a, self.successes_b))
            return 1.0 * units, wins, losses
        a, b = self.successes_a / np.maximum(self.values_a, 1), self.successes_b / np.maximum(self.values_b, 1)
        pairs = np.minimum(self.values_a, self.values_b).sum(axis=1)
        wins, losses = ratio(_dot(a, 1 - b), units), ratio(_dot(1 - a, b), units)
        between = ratio(ratio(_dot(a - b, a - b), units) - (wins - losses) ** 2, units - 1)
        within = ratio(wins + losses - (wins - losses) ** 2, pairs - 1)
        clustered = (self._most > 1) & (within > 0)
        return pairs / np.where(clustered, np.fmax(1, ratio(between, within)), 1), wins, losses

    @property
    def _freedom(self) -> Floats:
        return np.where(self._most > 1, self._units - 1, np.inf)

    @property
    def estimate(self) -> Floats:
        _, wins, losses = self._table
        return np.round(wins - losses, 14) + 0.0

    def exact_test(self) -> Test:
        """Each unit weighs M (a - b), rounded half away from zero, where M is the most values in any unit's arm."""
        if self._most.max() <= 1:
            return signs.sign_test(self.successes_a - self.successes_b)
        top = self._most[:, None] * (self.successes_a * self.values_b - self.successes_b * self.values_a)
        bottom = np.maximum(self.values_a * self.values_b, 1)
        return signs.sign_test(np.sign(top) * ((2 * np.abs(top) + bottom) // (2 * bottom)))

    def _score(self, difference: Floats | float) -> Floats:
        pairs, wins, losses = self._table
        spread = difference * (1 - difference)
        linear = (2 - wins + losses) * difference - wins - losses
        twice_lost = (np.sqrt(np.maximum(linear**2 + 8 * losses * spread, 0)) - linear) / 2
        return ratio((wins - losses - difference) * np.sqrt(pairs), np.sqrt(np.maximum(twice_lost + spread, 0)))

    def score_test(self, difference: float = 0) -> Test:
        """The test that the interval inverts."""
        direction = np.sign(np.round(self.estimate - difference, 13))
        score = np.where(direction == 0, 0, self._score(difference))
        tail = special.stdtr(self._freedom, -np.abs(score)) if self._most.max() > 1 else special.ndtr(-np.abs(score))
        return Test(signs.two_sided(tail), direction)

    def interval(self, alpha: float) -> Interval:
        freedom, inverse = np.unique(self._freedom, return_inverse=True)
        critical = -special.stdtrit(freedom, alpha / 2)[inverse]
        inside = np.stack([self.estimate] * 2)
        outside = np.ones_like(inside) * [[-1], [1]]
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            rejected = np.abs(self._score(middle)) > critical
            inside, outside = np.where(rejected, inside, middle), np.where(rejected, middle, outside)
        low, high = np.where(np.isnan(critical + self.estimate), np.nan, outside)
        return Interval(self.estimate, low, high)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def unseen_share(tasks: Ints, alpha: float) -> Floats:
    """The share of all tasks that a kind may have and still be missed by a sample: Wilson's upper limit at none."""
    squared = special.ndtri(alpha / 2) ** 2
    return squared / (tasks + squared)


def unseen_p(tasks: Ints, share: Floats) -> Floats:
    """The level at which `unseen_share` equals `share`."""
    return 2 * special.ndtr(-np.sqrt(tasks * share.clip(0) / (1 - share)))
