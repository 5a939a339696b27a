"""A mean by exchanging the arms' labels, with the interval that inverts the test."""

from functools import partial

from sapkit.methods.base import Method, arrangements
from sapkit.methods.resampled import Resampled
from sapkit.methods.student import cohens_d_name, units_for_a_mean
from sapkit.plan import FindingSpec
from sapkit.stats.resampling import EXHAUSTIVE, RESAMPLES, permutation


def _smallest_p(spec: FindingSpec, first: int, second: int) -> float:
    ways = arrangements(spec, first, second)
    return 2 / (ways if ways <= EXHAUSTIVE else RESAMPLES + 1)


METHOD = Method(
    key="permutation",
    name="permutation test",
    citations=("phipson2010",),
    reads="means",
    estimate="mean difference",
    effect_size=cohens_d_name,
    fewest_units=2,
    approximation="sampled",
    resamples=True,
    smallest_p=_smallest_p,
    units_for=units_for_a_mean,
    fit=partial(Resampled, permutation),
)
