"""What a finding shows of tasks in general, which may include a kind of task that the sample missed."""

import numpy as np

from sapkit.decision.reading import Reading
from sapkit.methods import method_of
from sapkit.methods.designs import DESIGNS, design_of
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec
from sapkit.stats import gaffke
from sapkit.stats.arrays import Bools, Floats

_WORST_TASK = -1
"""The least that a difference of rates can be."""


def is_bounded(spec: FindingSpec) -> bool:
    """Whether an unseen task's difference has a worst case, so that the finding has a general p and limits."""
    return spec.unit == "task" and spec.paired and method_of(spec).reads == "rates" and DESIGNS[spec.design].generalises


def speaks_as_tested(units: Units) -> Bools | bool:
    """Whether a finding that has no bound speaks for tasks in general with its own p.

    Ranks and trimmed means do, since a rare task barely moves them. Nothing bounds an unseen task's part in a mean.
    Independent rates do when each task is one trial.
    """
    reads = method_of(units.spec).reads
    if not design_of(units).generalises:
        return False
    if reads == "rates":
        return np.maximum(*(counts.max(axis=1) for counts in units.counts)) <= 1
    return reads != "means"


def _gains(reading: Reading) -> Floats:
    return reading.spec.sign * design_of(reading.units).general_values


def general_p(reading: Reading, studies: Bools) -> Floats:
    """Gaffke's p in the chosen studies, and NaN elsewhere. For equivalence, the larger of those at the two margins."""
    gains, margin = _gains(reading)[studies], reading.spec.equivalence
    sides = [(gains, -margin), (-gains, -margin)] if margin else [(gains, 0)]
    p = np.full(len(studies), np.nan)
    p[studies] = np.max([2 * gaffke.chance_at_most(values, mean, _WORST_TASK) for values, mean in sides], axis=0)
    return np.minimum(p, 1)


def general_limit(reading: Reading, side: int = 1) -> Floats:
    """The least gain that tasks in general may have; with `side` -1, the greatest."""
    tail = reading.spec.alpha / 2
    return side * np.array([gaffke.lower_limit(side * gains, _WORST_TASK, tail) for gains in _gains(reading)])


def general_side(reading: Reading, studies: Bools) -> Floats:
    """In place of `general_limit`, an infinity on its side of the margin. Only the chosen studies can be above."""
    assert reading.spec.margin is not None
    above = studies.copy()
    chance = gaffke.chance_at_most(_gains(reading)[studies], reading.spec.margin, _WORST_TASK)
    above[studies] = chance < reading.spec.alpha / 2
    return np.where(above, np.inf, -np.inf)
