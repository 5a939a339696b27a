"""An interaction: a task's value is the arms' difference at one level of a factor, less that at another."""

from dataclasses import replace

import numpy as np

from sapkit.lazy import cached_property
from sapkit.methods import mcnemar, student, wilcoxon
from sapkit.methods.agreeing import Agreeing
from sapkit.methods.base import Fit
from sapkit.methods.designs.base import Design
from sapkit.methods.flipped_rates import FlippedRates
from sapkit.methods.units import Units
from sapkit.stats.arrays import Floats, Ints
from sapkit.stats.means import MeanDifference
from sapkit.stats.resampling import Stream


class _Rates(FlippedRates):
    @cached_property
    def means(self) -> MeanDifference:
        return MeanDifference.paired(self.units.differences)

    @property
    def weights(self) -> Ints:
        return self.units.rate_weights

    @property
    def sampled(self) -> Floats:
        return np.where(self.units.size > 1, self.units.size, np.nan)


def _ranks(units: Units, stream: Stream) -> Fit:
    """Uneven counts bias a median, by an amount that may differ between the levels. They do not bias a mean."""
    return Agreeing(wilcoxon.SignedRanks(units, stream), student.Student(units.as_means, stream), units.uneven)


class Between(Design):
    """Dominance cannot compare two shifts: it is the same for any that are large."""

    methods = {
        "mcnemar": replace(
            mcnemar.METHOD,
            key="between",
            name="sign-flip test of the difference between levels",
            citations=("student1908",),
            estimate="difference between the levels' gains",
            fewest_units=student.PAIRED.fewest_units,
            units_for=None,
            fit=_Rates,
        ),
        "wilcoxon": replace(wilcoxon.METHOD, fit=_ranks),
    }
    generalises = False
    checks_dominance = False
