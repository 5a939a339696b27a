"""One analysis of one finding, as observed or with its lost runs filled in, in each of many studies."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sapkit.decision.widening import WithDominance, WithUnseenTasks, with_mean_where_tied
from sapkit.lazy import cached_property
from sapkit.methods import method_of
from sapkit.methods.base import Fit
from sapkit.methods.designs import design_of
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan
from sapkit.stats.arrays import Floats, Interval, Ints, Test, agreed
from sapkit.stats.corrections import significant
from sapkit.stats.resampling import Stream


class Limit(IntEnum):
    """Why a finding is not tested. The first that applies is given."""

    NONE = 0
    UNDER_TWO_UNITS = 1
    DESCRIPTIVE_FAMILY = 2
    TOO_FEW_UNITS = 3
    INCOMPLETE = 4
    ATTRITION = 5
    NO_VARIATION = 6
    BEFORE_THE_END = 7
    UNLABELLED = 8


@dataclass(frozen=True)
class Reading:
    """Directions are positive in the treatment's favour. Each part is computed when it is first asked for.

    Unless `full`, only what a verdict depends on is exact: a p above the level may skip the checks that could raise
    it further, and a bound is only placed on its side of the margin, as an infinity.
    """

    plan: Plan
    units: Units
    stream: Stream
    full: bool

    @property
    def spec(self) -> FindingSpec:
        return self.units.spec

    @cached_property
    def independent(self) -> Ints:
        """The pieces of evidence: the units, or their clusters."""
        return design_of(self.units).independent

    @cached_property
    def fit(self) -> WithDominance:
        """The finding's method, with the check for uneven counts."""
        return WithDominance(method_of(self.spec).fit(self.units, self.stream))

    @cached_property
    def margin_fit(self) -> Fit:
        """What a margin is read against."""
        by_task = self.spec.binary and self.spec.unit == "task"
        return WithUnseenTasks(design_of(self.units).for_margin(self.fit.alone)) if by_task else self.fit

    @property
    def shown_fit(self) -> Fit:
        """The fit whose interval is reported. For equivalence that is the one that the test reads."""
        return self.margin_fit if self.spec.equivalence else self.fit

    @cached_property
    def alone(self) -> Test:
        """The finding's own test, before any check. It is NaN where the test is undefined."""
        if self.spec.equivalence:
            return _equivalence(self.margin_fit if self.spec.binary else self.fit.alone)
        test = self.fit.alone.test()
        return test._replace(direction=test.direction * self.spec.sign)

    @cached_property
    def dominance(self) -> Test:
        """The dominance test of no difference, where it applies and could matter."""
        matters = self.full or significant(self.alone.p, self.spec.alpha)
        test = self.fit.dominance_test(0, self.fit.checked & matters & (not self.spec.equivalence))
        return test._replace(direction=test.direction * self.spec.sign)

    @cached_property
    def test(self) -> Test:
        """The finding's own test, agreeing with the dominance test where counts are uneven."""
        if self.spec.equivalence and self.fit.checked.any():
            return _equivalence(self.fit)
        return agreed(self.alone, self.dominance, ~np.isnan(self.dominance.p))

    @cached_property
    def plain(self) -> Test:
        """What the guard against hidden harm reads. Where every unit differs alike, the sign test stands in."""
        test, size = self.alone, self.independent
        constant = np.isnan(test.p) & (size > 1) & (not self.spec.equivalence)
        if constant.any():
            a, b = (design_of(self.units).mean(values) for values in self.units.reduced)
            lean = self.spec.sign * np.sign(self.units.snap(a - b))
            test = Test(np.where(constant, 0.5 ** (size - 1), test.p), np.where(constant, lean, test.direction))
        return test._replace(p=np.where(size > 1, test.p, np.nan))

    @cached_property
    def shortfall(self) -> Floats:
        """The larger of the arms' shares of registered runs that were never attempted."""
        spec, sample = self.spec, self.units.sample
        tasks, shortfall = self.plan.pocket(spec.pocket).task_count or 1, np.zeros(len(self.units.size))
        attempts = [sample.by_level(arm.attempted[:, int(sample.has_blank_task) :]).sum(axis=3) for arm in sample.arms]
        for arm, runs in zip((spec.treatment, spec.comparator), attempts, strict=True):
            if not (seeds := self.plan.registered_seeds(spec.pocket, arm)):
                continue
            if sample.planned is None:
                seen = (attempts[0] + attempts[1] if spec.paired else runs).any(axis=2).sum(axis=1)
                registered, made = seeds * runs.shape[2] * np.maximum(seen, tasks), np.minimum(runs, seeds)
            else:
                registered, made = sample.planned[arm].sum(), runs
            shortfall = np.maximum(shortfall, (registered - made.sum(axis=(1, 2))) / registered)
        return shortfall

    @cached_property
    def limit(self) -> Ints:
        plan, spec, size = self.plan, self.spec, self.independent
        limits = {
            Limit.UNDER_TWO_UNITS: size < 2,
            Limit.DESCRIPTIVE_FAMILY: np.full(size.shape, spec.role == "descriptive"),
            Limit.BEFORE_THE_END: np.full(size.shape, spec.role == "exploratory" and spec.interim),
            Limit.TOO_FEW_UNITS: size < method_of(spec).fewest_units,
            Limit.INCOMPLETE: (self.shortfall > plan.repetitions.tolerance)
            & (spec.role == "confirmatory" and not spec.interim),
            Limit.ATTRITION: (self.units.attrition_gap > plan.rules.attrition) & (not spec.binary),
            Limit.UNLABELLED: design_of(self.units).lacks_labels,
            Limit.NO_VARIATION: np.isnan(self.alone.p),
        }
        return np.select(list(limits.values()), list(limits), Limit.NONE)

    @cached_property
    def interval(self) -> Interval:
        """On the analysed scale."""
        return self._with_enough_units(self.shown_fit.interval())

    def _with_enough_units(self, interval: Interval) -> Interval:
        few = self.independent < method_of(self.spec).fewest_units
        return Interval(interval.estimate, np.where(few, np.nan, interval.low), np.where(few, np.nan, interval.high))

    @cached_property
    def bound(self) -> Floats:
        """What must clear the margin. NaN for a finding that is not under the margin rule."""
        spec = self.spec
        if spec.margin is None:
            return np.full(len(self.units.size), np.nan)
        if spec.reads == "estimate":
            return spec.sign * self.fit.estimate()
        fit = with_mean_where_tied(self.margin_fit)
        if not self.full:
            return np.where(spec.sign * fit.side(spec.sign * spec.margin) > 0, np.inf, -np.inf)
        _, low, high = self._with_enough_units(fit.interval())
        return low if spec.sign > 0 else -high

    @cached_property
    def far_bound(self) -> Floats:
        """Under `success: non_inferior`, the favourable limit. Harm counts only if it is past the margin."""
        spec = self.spec
        if spec.margin is None or self.plan.rules.success != "non_inferior":
            return np.full(len(self.units.size), np.nan)
        if not self.full:
            return np.where(spec.sign * self.fit.side(spec.sign * spec.margin) < 0, -np.inf, np.inf)
        return self.interval.high if spec.sign > 0 else -self.interval.low


def _equivalence(fit: Fit) -> Test:
    """Two one-sided tests, each at half the level, so that the reported interval must lie inside the margins.

    An interval that lies wholly beyond the harmful margin is significant harm. The three hypotheses are disjoint, so
    that needs no further correction.
    """
    spec = fit.units.spec
    assert spec.equivalence is not None
    margin = float(np.log(spec.equivalence)) if spec.ratio else spec.equivalence
    lower, upper = fit.test(-margin), fit.test(margin)
    p = np.maximum(lower.p, upper.p)
    p = np.where((lower.direction > 0) & (upper.direction < 0) | np.isnan(p), p, 1)
    harm = lower if spec.sign > 0 else upper
    beyond = (spec.sign * harm.direction < 0) & (harm.p <= spec.alpha)
    return Test(np.where(beyond, harm.p, p), np.where(beyond, -1.0, 1.0), lower.exact)
