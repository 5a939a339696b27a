"""The two checks that a continuous gain must pass when the treatment has lost values."""

from dataclasses import replace

import numpy as np

from sapkit.decision.owed import at_worst, owed_runs
from sapkit.methods import method_of
from sapkit.methods.units import Units
from sapkit.stats import arrays, ranks, resampling
from sapkit.stats.arrays import Bools, Floats, Test
from sapkit.stats.places import capped_places
from sapkit.stats.resampling import Stream


def treatment_lost_values(units: Units) -> Bools:
    """Whether any run that the treatment owes has no value, a failed `given` included.

    Under `between`, what the comparator loses at the second level flatters the finding just as much.
    """
    arms = zip(owed_runs(units.spec, units.sample), units.sample.arms, strict=True)
    treatment, comparator = ((owed & np.isnan(arm.values)).any(axis=(1, 2)) for owed, arm in arms)
    return np.asarray(treatment | (comparator & units.spec.between))


def checks(units: Units, stream: Stream) -> list[Test]:
    """One test on every included run's raw value, and one on the values that the finding uses.

    Without a `given` they are the same. Their direction is positive in the treatment's favour.
    """
    arms, owed = units.sample.arms, owed_runs(units.spec, units.sample)
    versions = [[arm.values for arm in arms]]
    if raw := [arm.raw for arm in arms if arm.raw is not None]:
        versions.insert(0, raw)
    check = _by_places if method_of(units.spec).reads == "ranks" else _by_worst_value
    return [check(units, values, owed, stream) for values in versions]


def _by_worst_value(units: Units, values: list[Floats], owed: list[Bools], stream: Stream) -> Test:
    """The finding's own test alone, with each lost run of either arm at the worst value seen."""
    spec = units.spec
    if spec.ratio:
        values = [np.where(runs > 0, runs, np.nan) for runs in values]
    test = method_of(spec).fit(Units(spec, units.sample.with_values(at_worst(spec, values, owed))), stream).test()
    return test._replace(direction=spec.sign * test.direction)


def _by_places(units: Units, values: list[Floats], owed: list[Bools], stream: Stream) -> Test:
    """A test of the runs' capped places within their task and level. Unpaired arms are all ranked together."""
    spec, shape, by_level = units.spec, values[0].shape, units.sample.by_level
    costs = np.concatenate([by_level(runs) for runs in values], axis=3)
    costs *= -spec.sign
    ranked = (len(costs), costs.shape[1] * costs.shape[2] if spec.paired else 1, -1)
    every = np.concatenate([by_level(np.broadcast_to(runs, shape)) for runs in owed], axis=3)
    places = capped_places(arrays.snap(costs, arrays.resolution(costs)).reshape(ranked), every.reshape(ranked))
    scores = units.sample.with_values(arm.reshape(shape) for arm in np.split(-places.reshape(costs.shape), 2, axis=3))
    scored = Units(replace(spec, ratio=False, reduce="mean"), scores)
    if spec.grouping:
        return method_of(spec).fit(scored, stream).test()
    if spec.paired:
        return ranks.signed_rank(scored.differences, stream.levels)
    return resampling.permutation(scored.samples, stream, spec.alpha)[0]


def treatment_at_worst(units: Units) -> Units:
    """For a margin: the units with the treatment's lost values at the worst value seen."""
    spec, sample = units.spec, units.sample
    owed = owed_runs(spec, sample)[0]
    return Units(spec, sample.with_values(at_worst(spec, [arm.values for arm in sample.arms], [owed, owed & False])))
