"""Student's and Welch's t, and Cohen's d. A test is undefined, and there is no interval, when nothing varies."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from sapkit.stats.arrays import Floats, Interval, Test, count, mean, positive_root, ratio, variance
from sapkit.stats.signs import two_sided


@dataclass(frozen=True)
class MeanDifference:
    estimate: Floats
    error: Floats
    freedom: Floats
    deviation: Floats
    """What Cohen's d divides by: the differences' SD if paired, and the pooled SD if not."""

    @classmethod
    def paired(cls, differences: Floats) -> Self:
        size, deviation = count(differences), positive_root(variance(differences))
        return cls(mean(differences), deviation / np.sqrt(size), size - 1.0, deviation)

    @classmethod
    def welch(cls, first: Floats, second: Floats) -> Self:
        m, n, of_first, of_second = count(first), count(second), variance(first), variance(second)
        a, b = ratio(of_first, m), ratio(of_second, n)
        freedom = ratio((a + b) ** 2, ratio(a**2, m - 1) + ratio(b**2, n - 1))
        pooled = ratio((m - 1) * of_first + (n - 1) * of_second, m + n - 2)
        return cls(mean(first) - mean(second), positive_root(a + b), freedom, positive_root(pooled))

    @classmethod
    def stratified(cls, estimate: Floats, parts: Floats, freedoms: Floats) -> Self:
        """An estimate whose variance is the sum of independent `parts`, on Satterthwaite's degrees of freedom."""
        whole = parts.sum(axis=1)
        freedom = ratio(whole**2, (parts**2 / np.maximum(freedoms, 1)).sum(axis=1))
        return cls(estimate, positive_root(whole), freedom, np.full_like(whole, np.nan))

    @property
    def cohens_d(self) -> Floats:
        return self.estimate / self.deviation

    def test(self, difference: float = 0) -> Test:
        t = (self.estimate - difference) / self.error
        return Test(two_sided(special.stdtr(self.freedom, -np.abs(t))), np.sign(t))

    def interval(self, alpha: float) -> Interval:
        half = -special.stdtrit(self.freedom, alpha / 2) * self.error
        return Interval(self.estimate, self.estimate - half, self.estimate + half)
