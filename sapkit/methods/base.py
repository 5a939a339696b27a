"""What every method must declare, and what it must compute. No fact has a default, so none can be inherited."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sapkit.methods.units import Units
from sapkit.plan import FindingSpec
from sapkit.stats.arrays import Floats, Interval, Test
from sapkit.stats.resampling import Stream


class Fit(ABC):
    """A method applied to one finding's units, in each of many studies. A ratio is analysed as logarithms."""

    def __init__(self, units: Units, stream: Stream) -> None:
        self.units, self.stream, self.alpha = units, stream, units.spec.alpha

    @abstractmethod
    def test(self, difference: float = 0) -> Test:
        """The two-sided test that treatment minus comparator is `difference`."""

    @abstractmethod
    def interval(self) -> Interval:
        """The estimate, with limits at the finding's level."""

    @abstractmethod
    def effect_sizes(self) -> dict[str, Floats]:
        """By their columns' names."""

    def estimate(self) -> Floats:
        return self.interval().estimate

    def side(self, value: float) -> Floats:
        """1 where the whole interval lies above a value, -1 where it lies below, and otherwise 0.

        A simulation asks only this, so a method may answer it without finding the limits.
        """
        _, low, high = self.interval()
        return 1.0 * (low > value) - (high < value)


class Widened(Fit):
    """A fit whose estimate and effect sizes are those of another."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit.units, fit.stream)
        self.alone = fit

    def estimate(self) -> Floats:
        return self.alone.estimate()

    def effect_sizes(self) -> dict[str, Floats]:
        return self.alone.effect_sizes()


def side_of(test: Test, alpha: float) -> Floats:
    """`Fit.side` for an interval that inverts this test."""
    return (test.p < alpha) * test.direction


@dataclass(frozen=True, kw_only=True)
class Method:
    """All that the rules, the forecast and the report need to know about one test."""

    key: str
    """Its name in a plan, and the topic of its paragraph in the chapter on tests."""
    name: str
    citations: tuple[str, ...]
    """Keys of the bibliography."""
    reads: Literal["rates", "ranks", "means", "trimmed means"]
    """This decides its checks for lost runs and uneven counts, and whether it can speak for tasks in general."""
    estimate: str
    """What the estimate is called."""
    effect_size: Callable[[FindingSpec], str]
    """What the standardised effect size is called."""
    fewest_units: int
    """With fewer there is no test and no interval."""
    approximation: str | None
    """What takes over from the exact p when the units are too many. None if p is never exact."""
    resamples: bool
    """It draws random numbers, or flips large weights, so it is slow to simulate."""
    smallest_p: Callable[[FindingSpec, int, int], float]
    """Of the most one-sided results that so many units in each arm can give."""
    units_for: Callable[[FindingSpec, float, float, float], int] | None
    """The units that detect an effect with a power at a level. The effect is in SDs, or is a difference of rates.
    None if one standardised effect does not describe the test."""
    fit: Callable[[Units, Stream], Fit]


def arrangements(spec: FindingSpec, first: int, second: int) -> int:
    """The ways to assign the arms' labels: by flipping each pair, or by choosing one arm's units from all."""
    return 2**first if spec.paired else math.comb(first + second, first)


def smallest_exact_p(spec: FindingSpec, first: int, second: int) -> float:
    return 2 / arrangements(spec, first, second)


def no_smallest_p(spec: FindingSpec, first: int, second: int) -> float:
    """A test on a continuous distribution can give any p."""
    return 0
