"""Two arms' independent runs on fixed tasks that weigh equally. Only variation within a task and arm counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from sapkit.lazy import cached_property
from sapkit.stats.arrays import Floats, Interval, Ints, Test, count, mean, ratio, total, variance
from sapkit.stats.means import MeanDifference
from sapkit.stats.signs import two_sided

_LOG_MULTIPLIERS = -20.0, 40.0
_HALVINGS = 48


def mean_difference(first: Floats, second: Floats) -> MeanDifference:
    """Welch's t across the tasks that both arms have, from (studies, tasks, runs).

    A task on which an arm has one run shows no variation of its own. Its difference's distance from the mean stands
    in, which also holds the variation between tasks, and so errs on the safe side.
    """
    differences = mean(first) - mean(second)
    estimate, tasks = mean(differences), count(differences)[:, None]
    counts = np.stack([count(first), count(second)])
    within = ratio(np.stack([variance(first), variance(second)]), counts) * (counts > 1).all(axis=0)
    apart = (differences - estimate[:, None]) ** 2 * tasks / np.maximum(tasks - 1, 1) * (counts == 1).any(axis=0)
    parts = np.nan_to_num(np.concatenate([*within, apart], axis=1)) / np.maximum(tasks, 1) ** 2
    return MeanDifference.stratified(estimate, parts, np.concatenate([*(counts - 1.0), 0 * counts[0]], axis=1))


def dominance_test(dominance: Floats, first: Ints, second: Ints) -> Test:
    """The sum of the tasks' Mann-Whitney statistics, against its variance in equal arms with these counts."""
    spread = np.sqrt(total(ratio(first + second + 1, 3 * first * second) + 0 * dominance))
    score = ratio(total(dominance), spread)
    return Test(two_sided(special.ndtr(-np.abs(score))), np.sign(np.round(score, 12)), exact=False)


@dataclass(frozen=True)
class FixedRates:
    """The score test of a weighted sum of independent rates, and the interval that inverts it.

    Arrays are (studies, tasks), and a task that lacks either arm has NaN rates. The variance is the larger of the
    unbiased one and that at the likeliest rates with the hypothesised difference, so it does not vanish at 100%. A few
    runs cannot show how it grows away from the estimate, so the fastest growth possible is added, divided by n - 1.
    It is never more than at rates of one half, which is what a single run gets. There is a continuity correction.
    """

    rate_a: Floats
    runs_a: Ints
    rate_b: Floats
    runs_b: Ints

    @cached_property
    def estimate(self) -> Floats:
        return np.round(mean(self.rate_a - self.rate_b), 14) + 0.0

    @cached_property
    def _tasks(self) -> Ints:
        return np.maximum(count(self.rate_a), 1)

    @cached_property
    def _runs(self) -> Ints:
        return np.concatenate([self.runs_a, self.runs_b], axis=1)

    @cached_property
    def _fewest(self) -> Floats:
        return np.where(self._runs > 0, self._runs, np.inf).min(axis=1)

    @cached_property
    def _step(self) -> Floats:
        """The most that one run can move the estimate."""
        return 1 / (self._tasks * self._fewest)

    def _fall(self, side: Floats) -> Callable[[Floats], Floats]:
        """How far the likeliest difference lies from the estimate, at a Lagrange multiplier. `side` 1 is downwards."""
        rates = np.concatenate([self.rate_a, 1 - self.rate_b], axis=1)
        rates = np.where(self._runs > 1, np.where(side[:, None] > 0, rates, 1 - rates), 0)
        scale, single = 1 / np.maximum(self._runs - (rates < 1), 1), (self._runs == 1).sum(axis=1)

        def fall(multiplier: Floats) -> Floats:
            pull = (multiplier / self._tasks)[:, None] * scale
            likeliest = 2 * rates / (1 + pull + np.sqrt((1 - pull) ** 2 + 4 * pull * (1 - rates)))
            return ((rates - likeliest).sum(axis=1) + single * multiplier / self._tasks / 4) / self._tasks

        return fall

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        """The unbiased variance of the estimate, and the largest possible."""
        rates, runs = np.concatenate([self.rate_a, self.rate_b], axis=1), self._runs
        largest = np.where(runs > 0, 0.25 / np.maximum(runs, 1), 0)
        unbiased = np.where(runs > 1, rates * (1 - rates) / np.maximum(runs - 1, 1), largest)
        return unbiased.sum(axis=1) / self._tasks**2, largest.sum(axis=1) / self._tasks**2

    def _score(self, distance: Floats, multiplier: Floats) -> Floats:
        """At the likeliest rates, the variance is the distance over its multiplier."""
        unbiased, largest = self._variances
        growth = distance * self._step / np.maximum(self._fewest - 1, 1)
        variance = np.minimum(np.maximum(unbiased, distance / multiplier) + growth, largest)
        return np.where(distance > 0, ratio(distance, np.sqrt(np.abs(variance))), 0)

    def test(self, difference: float = 0) -> Test:
        side = np.sign(np.round(self.estimate - difference, 13))
        distance = np.maximum(np.abs(self.estimate - difference) - self._step / 2, 0)
        score = self._score(distance, _reaching(self._fall(side), distance))
        return Test(two_sided(special.ndtr(-score)), side, exact=False)

    def interval(self, alpha: float) -> Interval:
        def limit(side: int) -> Floats:
            ones = np.ones_like(self.estimate)
            fall = self._fall(side * ones)
            multiplier = _reaching(lambda tried: self._score(fall(tried), tried), -special.ndtri(alpha / 2) * ones)
            return np.clip(self.estimate - side * (fall(multiplier) + self._step / 2), -1, 1)

        return Interval(self.estimate, limit(1), limit(-1))


def _reaching(rising: Callable[[Floats], Floats], target: Floats) -> Floats:
    """In each study, the multiplier at which a rising function reaches its target, or the largest tried."""
    low, high = (np.full(len(target), end) for end in _LOG_MULTIPLIERS)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        short = rising(np.exp(middle)) < target
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return np.exp(high)
