"""A mean by the studentised bootstrap, with the interval that inverts the test."""

from functools import partial

from sapkit.methods.base import Method
from sapkit.methods.resampled import Resampled
from sapkit.methods.student import cohens_d_name, units_for_a_mean
from sapkit.stats.resampling import RESAMPLES, bootstrap

METHOD = Method(
    key="bootstrap",
    name="studentised bootstrap test",
    citations=("efron1979",),
    reads="means",
    estimate="mean difference",
    effect_size=cohens_d_name,
    fewest_units=5,
    approximation=None,
    resamples=True,
    smallest_p=lambda spec, first, second: 1 / (RESAMPLES + 1),
    units_for=units_for_a_mean,
    fit=partial(Resampled, bootstrap),
)
