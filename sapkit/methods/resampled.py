"""What the permutation test and the bootstrap share: one set of resamples gives a mean's test and its interval."""

from collections.abc import Callable, Sequence

from sapkit.lazy import cached_property
from sapkit.methods.base import Fit
from sapkit.methods.student import mean_difference
from sapkit.methods.units import Units
from sapkit.stats.arrays import Floats, Interval, Test
from sapkit.stats.resampling import Stream

Resampler = Callable[[Sequence[Floats], Stream, float, float], tuple[Test, Interval]]


class Resampled(Fit):
    def __init__(self, resample: Resampler, units: Units, stream: Stream) -> None:
        super().__init__(units, stream)
        self._resample = resample

    def _at(self, difference: float) -> tuple[Test, Interval]:
        return self._resample(self.units.samples, self.stream, self.alpha, difference)

    @cached_property
    def _at_zero(self) -> tuple[Test, Interval]:
        return self._at(0)

    def test(self, difference: float = 0) -> Test:
        return (self._at(difference) if difference else self._at_zero)[0]

    def interval(self) -> Interval:
        return self._at_zero[1]

    def estimate(self) -> Floats:
        return mean_difference(self.units).estimate

    def effect_sizes(self) -> dict[str, Floats]:
        return {"cohens_d": mean_difference(self.units).cohens_d}
