"""A fit that must, in some studies, agree with a second one."""

import numpy as np

from sapkit.methods.base import Fit, Widened, side_of
from sapkit.stats.arrays import Bools, Floats, Interval, Test, agreed


class Agreeing(Widened):
    """In the chosen studies the interval spans both fits' intervals. An undefined second fit changes nothing."""

    def __init__(self, fit: Fit, second: Fit, studies: Bools) -> None:
        super().__init__(fit)
        self.second, self.studies = second, studies

    def test(self, difference: float = 0) -> Test:
        second = self.second.test(difference)
        return agreed(self.alone.test(difference), second, self.studies & ~np.isnan(second.p))

    def side(self, value: float) -> Floats:
        side, second = self.alone.side(value), self.second.test(value)
        return np.where(self.studies & ~np.isnan(second.p) & (side_of(second, self.alpha) != side), 0, side)

    def interval(self) -> Interval:
        (estimate, low, high), second = self.alone.interval(), self.second.interval()
        lower, higher = self.studies & (second.low < low), self.studies & (second.high > high)
        return Interval(estimate, np.where(lower, second.low, low), np.where(higher, second.high, high))
