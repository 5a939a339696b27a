"""A margin on rates, for a design whose interval is symmetric.

When the treatment only ever loses, and rarely, a sample with few losses also has a small spread. A symmetric interval
then cleared the margin in 4 to 6% of simulated studies. Tango's interval allows for that, so it must agree.
"""

import numpy as np

from sapkit.methods.agreeing import Agreeing
from sapkit.methods.base import Fit
from sapkit.methods.designs.base import Design
from sapkit.stats.arrays import Floats, Interval, Test, ratio
from sapkit.stats.rates import Tango


class _Score(Fit):
    def __init__(self, fit: Fit, tango: Tango) -> None:
        super().__init__(fit.units, fit.stream)
        self._tango = tango

    def test(self, difference: float = 0) -> Test:
        return self._tango.test(difference)

    def interval(self) -> Interval:
        return self._tango.interval(self.alpha)

    def effect_sizes(self) -> dict[str, Floats]:
        return {}


def with_score_interval(fit: Fit, design: Design, variance: Floats) -> Fit:
    """On the number of independent pairs that would give the estimate this variance."""
    differences = fit.units.differences
    wins, losses = design.mean(differences.clip(0)), design.mean((-differences).clip(0))
    varies = variance > 1e-18  # by more than rounding error
    pairs = np.where(varies, ratio(wins + losses - (wins - losses) ** 2, variance), np.nan)
    return Agreeing(fit, _Score(fit, Tango(pairs, wins, losses, np.full(len(pairs), np.inf))), varies)
