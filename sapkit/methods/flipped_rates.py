"""Rates whose units are not plain tasks: an exact sign-flip test that must agree with a t test, and the t interval."""

from abc import abstractmethod

import numpy as np

from sapkit.methods.base import Fit
from sapkit.stats import rates, signs
from sapkit.stats.arrays import Floats, Interval, Ints, Test, agreed
from sapkit.stats.means import MeanDifference


class FlippedRates(Fit):
    """Where nothing varies there is no t. The interval then reaches as far as a kind of task that was missed could."""

    @property
    @abstractmethod
    def means(self) -> MeanDifference: ...

    @property
    @abstractmethod
    def weights(self) -> Ints: ...

    @property
    @abstractmethod
    def sampled(self) -> Floats:
        """The tasks that could have shown a rare kind. NaN where there are too few for any test."""

    def _student(self, difference: float) -> Test:
        test, distance = self.means.test(difference), self.estimate() - difference
        constant = np.isnan(test.p)
        return Test(np.where(constant, rates.unseen_p(self.sampled, np.abs(distance)), test.p), np.sign(distance))

    def test(self, difference: float = 0) -> Test:
        student = self._student(difference)
        if difference:
            return student
        exact = signs.sign_test(self.weights, self.stream.levels)
        return agreed(student, exact)._replace(direction=exact.direction, exact=exact.exact)

    def estimate(self) -> Floats:
        return np.round(self.means.estimate, 12) + 0.0

    def interval(self) -> Interval:
        estimate, most = self.estimate(), 2 if self.units.spec.between else 1
        reach = self.means.interval(self.alpha).high - self.means.estimate
        reach = np.where(np.isnan(reach), rates.unseen_share(self.sampled, self.alpha), reach)
        return Interval(estimate, np.maximum(estimate - reach, -most), np.minimum(estimate + reach, most))

    def effect_sizes(self) -> dict[str, Floats]:
        return {}
