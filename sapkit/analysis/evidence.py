"""What one finding's sample says, in each of many studies, before any correction."""

import zlib
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from sapkit.analysis.methods import METHODS, Method
from sapkit.analysis.units import Units
from sapkit.data.samples import Sample
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays, rates
from sapkit.stats.arrays import Bools, Floats, Interval, Ints, Test
from sapkit.stats.resampling import RESAMPLES, Stream


class Limit(IntEnum):
    """Why a finding is not tested. The first that applies is given."""

    NONE = 0
    UNDER_TWO_UNITS = 1
    DESCRIPTIVE_FAMILY = 2
    UNDER_FIVE_UNITS = 3
    INCOMPLETE = 4
    ATTRITION = 5
    NO_VARIATION = 6


@dataclass(frozen=True)
class Evidence:
    spec: FindingSpec
    units: Ints
    pairs: Ints
    attrition_gap: Floats
    shortfall: Floats
    """The larger of the arms' shares of registered cells that were never attempted."""
    limit: Ints
    test: Test
    """The unadjusted test, even where `limit` withholds it. Its direction is positive in the treatment's favour."""
    interval: Interval | None = None
    """On the reported scale: a ratio, where the endpoint asks for one."""
    bound: Floats | None = None
    details: dict[str, Floats] = field(default_factory=dict)
    covered: Bools | None = None
    worst_case: "Evidence | None" = None
    """The same with every attempted cell that has no value counted as the bad outcome, where that changes any."""

    @property
    def tested(self) -> Bools:
        return self.limit == Limit.NONE

    def quantity(self, name: str) -> Floats:
        """One of the numbers that a failure condition may read."""
        if self.interval and name in (
            limits := dict(zip(("estimate", "ci_low", "ci_high"), self.interval, strict=True))
        ):
            return limits[name]
        return getattr(self, name)


def weigh(
    plan: Plan,
    spec: FindingSpec,
    sample: Sample,
    *,
    full: bool = False,
    truth: float | None = None,
    resamples: int = RESAMPLES,
) -> Evidence:
    """Test one finding. The interval is found if a rule reads it; `full` adds it always, with the effect sizes.

    `truth`, on the analysed scale, asks whether the interval covers that value.
    """
    own_seed = zlib.crc32(repr((spec.treatment, spec.comparator, spec.endpoint, spec.pocket)).encode())
    stream = Stream(own_seed, resamples)
    evidence = _weigh(plan, Units(spec, sample), stream, full, truth)
    guarded = plan.rules.guards and spec.binary and spec.role == "confirmatory"
    if guarded and any((arm.attempted & np.isnan(arm.values)).any() for arm in sample.arms):
        worst = Units(spec, lost_as_bad(spec, sample))
        return replace(evidence, worst_case=_weigh(plan, worst, stream, full, None))
    return evidence


def lost_as_bad(spec: FindingSpec, sample: Sample) -> Sample:
    return sample.with_values(lambda arm: np.where(arm.attempted & np.isnan(arm.values), spec.sign < 0, arm.values))


def _weigh(plan: Plan, units: Units, stream: Stream, full: bool, truth: float | None) -> Evidence:
    spec, size, gap = units.spec, units.size, units.attrition_gap
    method = METHODS[spec.test](units, stream)
    test = _equivalence(method) if spec.equivalence else _difference(method)
    shortfall = np.broadcast_to(_shortfall(plan, spec, units.sample), size.shape)
    limits = {
        Limit.UNDER_TWO_UNITS: size < 2,
        Limit.DESCRIPTIVE_FAMILY: np.full(size.shape, spec.role == "descriptive"),
        Limit.UNDER_FIVE_UNITS: size < method.fewest_units,
        Limit.INCOMPLETE: (shortfall > plan.repetitions.tolerance) & (spec.role == "confirmatory"),
        Limit.ATTRITION: (gap > plan.rules.attrition) & (not spec.binary),
        Limit.NO_VARIATION: np.isnan(test.p),
    }
    limit = np.select(list(limits.values()), list(limits), Limit.NONE)
    if (constant := np.isnan(test.p) & (size > 1)).any() and not spec.equivalence:
        # The second guard still asks what the units show. All lean one way, so the sign test answers.
        lean = spec.sign * np.sign(units.snap(arrays.mean(units.reduced[0]) - arrays.mean(units.reduced[1])))
        test = Test(np.where(constant, 0.5 ** (size - 1), test.p), np.where(constant, lean, test.direction), test.exact)
    evidence = Evidence(spec, size, units.pairs, gap, shortfall, limit, test)
    read = spec.margin is not None or any(
        c.finding.resolve(plan) == spec for c in plan.rules.failure_conditions.values()
    )
    if full or read:
        estimate, *ends = method.interval()
        low, high = (np.where(size < method.fewest_units, np.nan, end) for end in ends)
        interval = Interval(*(np.exp(own) if spec.ratio else own for own in (estimate, low, high)))
        evidence = replace(evidence, interval=interval, bound=_bound(plan, units, interval))
        if truth is not None:
            evidence = replace(evidence, covered=~((low > truth) | (high < truth)))
    elif truth is not None:
        evidence = replace(evidence, covered=method.covers(truth))
    return replace(evidence, details=_details(method)) if full else evidence


def _difference(method: Method) -> Test:
    test = method.test()
    return test._replace(direction=test.direction * method.units.spec.sign)


def _equivalence(method: Method) -> Test:
    """Two one-sided tests, each at half the level, so that the reported interval must lie inside the margins.

    An interval that lies wholly beyond the harmful margin is significant harm. The three hypotheses are disjoint, so
    that needs no further correction.
    """
    units, spec = method.units, method.units.spec
    assert spec.equivalence is not None
    margin = float(np.log(spec.equivalence)) if spec.ratio else spec.equivalence
    lower, upper = method.test(-margin), method.test(margin)
    p = np.maximum(lower.p, upper.p)
    p = np.where((lower.direction > 0) & (upper.direction < 0) | np.isnan(p), p, 1)
    if spec.binary and units.sample.unit == "task":
        p = np.maximum(p, rates.unseen_p(units.size, margin - np.abs(arrays.mean(units.differences))))
    harm = lower if spec.sign > 0 else upper
    beyond = (spec.sign * harm.direction < 0) & (harm.p <= spec.alpha)
    return Test(np.where(beyond, harm.p, p), np.where(beyond, -1.0, 1.0), lower.exact)


def _shortfall(plan: Plan, spec: FindingSpec, sample: Sample) -> Floats:
    pocket, seeds = plan.pocket(spec.pocket), plan.registered_seeds(spec.pocket)
    if not seeds:
        return np.zeros(1)
    named = int(len(sample.tasks) > 0 and sample.tasks[0] == "")  # an excluded row may lack its task
    attempts = [arm.attempted[:, named:].sum(axis=2) for arm in sample.arms]
    shortfalls = []
    for own in attempts:
        seen = np.count_nonzero(sum(attempts) if spec.paired else own, axis=1)
        registered = seeds * np.maximum(seen, pocket.task_count or 1)
        shortfalls.append((registered - np.minimum(own, seeds).sum(axis=1)) / registered)
    return np.maximum(*shortfalls)


def _bound(plan: Plan, units: Units, interval: Interval) -> Floats | None:
    """What must clear the margin, with positive in the treatment's favour."""
    spec, veto = units.spec, plan.rules.non_inferiority
    if veto is None or spec.margin is None:
        return None
    estimate = spec.sign * interval.estimate
    if veto.reads == "estimate":
        return estimate
    limit = interval.low if spec.sign > 0 else -interval.high
    if units.sample.unit == "task":
        return np.minimum(limit, estimate - rates.unseen_share(units.size, spec.alpha))
    return limit


def _details(method: Method) -> dict[str, Floats]:
    """The effect sizes, and what a reader needs beside them."""
    units, spec = method.units, method.units.spec
    details = method.effect_sizes()
    for side, arm in enumerate(("treatment", "comparator")):
        details[f"mean_{arm}"], details[f"units_{arm}"] = arrays.mean(units.reduced[side]), 1.0 * units.sizes[side]
        details[f"observed_{arm}"] = units.observed_shares[side]
        if not spec.ratio:
            details[f"sd_{arm}"] = np.sqrt(arrays.variance(units.reduced[side]))
    a, b = Units(replace(spec, reduce="mean"), units.sample).reduced
    details["mean_difference"] = units.snap(arrays.mean(a) - arrays.mean(b))
    if spec.paired:
        gains = spec.sign * units.differences
        details |= {"better": arrays.total(1.0 * (gains > 0)), "worse": arrays.total(1.0 * (gains < 0))}
        details["unmatched"] = 1.0 * np.count_nonzero((units.observed[0] > 0) != (units.observed[1] > 0), axis=1)
        details["uneven"] = 1.0 * units.uneven
    if spec.ratio:
        logarithms = ("median", "mean_treatment", "mean_comparator", "mean_difference")
        details = {name: np.exp(value) if name in logarithms else value for name, value in details.items()}
    gain = spec.sign * (details["mean_treatment"] - details["mean_comparator"])
    return details | {"relative_improvement": arrays.ratio(gain, np.abs(details["mean_comparator"]))}
