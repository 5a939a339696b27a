"""What the rules ask of a design, with the answers of the plain one: independent units that weigh equally."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sapkit.methods.base import Fit, Method
from sapkit.methods.units import Units
from sapkit.stats import arrays, dominance, signs
from sapkit.stats.arrays import Bools, Floats, Ints, Levels, Test


@dataclass(frozen=True)
class Design:
    units: Units

    methods: ClassVar[dict[str, Method]] = {}
    """What stands in for a test, by the test's name in the plan."""
    noun: ClassVar[str | None] = None
    """What `independent` counts, if not the finding's units."""
    generalises: ClassVar[bool] = True
    """Whether `general_values` are a sample of like values, from which Gaffke's bound can speak for others."""
    checks_dominance: ClassVar[bool] = True

    @property
    def independent(self) -> Ints:
        """The pieces of evidence that a test has."""
        return self.units.size

    @property
    def sampled(self) -> Ints:
        """The size of the sample that may have missed a rare kind of task."""
        return self.independent

    @property
    def general_values(self) -> Floats:
        return self.units.differences

    def mean(self, values: Floats) -> Floats:
        """Of one value for each unit."""
        return arrays.mean(values)

    def for_margin(self, fit: Fit) -> Fit:
        """The fit that a margin on rates is read against."""
        return fit

    def flipped(self, weights: Ints) -> Ints:
        """From each unit's signed weight, the weights whose signs are flipped."""
        return weights

    def dominance_test(self, dominances: Floats, levels: Levels = ()) -> Test:
        """The test that the units' dominances centre on zero."""
        return signs.sign_test(self.flipped(dominance.weights_of(dominances)), levels)

    def dominates(self, dominances: Floats) -> Bools:
        """Whether `dominance_test` rejects in favour of positive values."""
        return signs.rejects_upwards(self.flipped(dominance.weights_of(dominances)), self.units.spec.alpha)

    @property
    def lacks_labels(self) -> Bools:
        """The studies that cannot be tested until more runs have reference labels."""
        return np.zeros(len(self.units.size), dtype=bool)

    def summaries(self) -> dict[str, Floats]:
        """The columns of a finding that are not simply those of its units' values."""
        return {}

    def why_undefined(self) -> str | None:
        """In one real study, what leaves the test undefined, if it is not just that nothing varies."""
        return None

    @property
    def group_codes(self) -> Ints:
        """Each task's cluster or benchmark, as a number."""
        groups = self.units.sample.groups
        return np.zeros(self.units.counts[0].shape[1], np.int64) if groups is None else groups.codes.astype(np.int64)
