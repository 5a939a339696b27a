"""What one finding's runs say, in each of many studies, before any correction.

`Weighed` applies the rules for lost runs and for scope to a finding's readings. `Evidence` holds the results for all
the findings side by side, and is all that a verdict reads.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from sapkit.data.endpoints import compare
from sapkit.data.samples import Sample
from sapkit.decision import generality, lost_values
from sapkit.decision.levels import at_look, deciding_levels
from sapkit.decision.owed import filled
from sapkit.decision.reading import Limit, Reading
from sapkit.lazy import cached_property
from sapkit.methods.units import Units
from sapkit.plan import FindingSpec, Plan
from sapkit.stats.arrays import Bools, Floats, Interval
from sapkit.stats.corrections import significant
from sapkit.stats.resampling import RESAMPLES, Stream


@dataclass(frozen=True)
class Evidence:
    """Arrays of (studies, findings). Each is the column of the same name in `sapkit.test`, which explains it."""

    p: Floats
    direction: Floats
    p_alone: Floats
    bound: Floats
    far_bound: Floats
    fails: Bools
    filled_p: Floats
    filled_direction: Floats
    filled_bound: Floats
    filled_fails: Bools
    general_p: Floats
    general_bound: Floats

    @classmethod
    def stack(cls, findings: Sequence["Weighed"]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(**{name: np.stack([getattr(finding, name) for finding in findings], axis=1) for name in names})

    @classmethod
    def of_columns(cls, columns: Mapping[str, Any]) -> Self:
        """One study's, from a frame with a row for each finding."""
        kinds = {field.name: bool if field.type is Bools else float for field in fields(cls)}
        return cls(**{name: np.asarray(columns[name], dtype=kind)[None] for name, kind in kinds.items()})


class Weighed:
    """One finding under all its rules. With `full`, every check is made, and not only those that could decide.

    With `rough`, for callers that read nothing but the verdict, a p that is far from every level may be approximate.
    """

    def __init__(
        self,
        plan: Plan,
        spec: FindingSpec,
        sample: Sample,
        *,
        full: bool = False,
        rough: bool = False,
        resamples: int = RESAMPLES,
    ) -> None:
        spec = at_look(spec, sample.look)
        self.plan, self.spec, self.full = plan, spec, full
        seed = zlib.crc32(repr((spec.treatment, spec.comparator, spec.endpoint, spec.pocket)).encode())
        levels = deciding_levels(spec, len(plan.family_of(spec))) if rough else ()
        self.observed = Reading(plan, Units(spec, sample), Stream(seed, resamples, levels), full)

    @cached_property
    def filled(self) -> Reading:
        """A binary finding with its lost runs as bad outcomes. Where that changes nothing, it is `observed` itself."""
        sample = filled(self.spec, self.observed.units.sample) if self.spec.binary and self.plan.rules.guards else None
        return replace(self.observed, units=Units(self.spec, sample)) if sample else self.observed

    @property
    def _readings(self) -> list[Reading]:
        return [self.observed] if self.filled is self.observed else [self.observed, self.filled]

    @property
    def direction(self) -> Floats:
        return self.observed.plain.direction

    @property
    def p_alone(self) -> Floats:
        return self.observed.plain.p

    def _favourable(self, p: Floats) -> Bools:
        """The studies in which a favourable p has to be checked."""
        return (self.observed.test.direction > 0) & (self.full | significant(p, self.spec.alpha))

    @cached_property
    def p_lost(self) -> Floats:
        """The p that the rules for lost runs allow a favourable finding. NaN where they do not apply."""
        observed, spec = self.observed, self.spec
        p, checked = np.full(len(observed.test.p), np.nan), self._favourable(observed.test.p)
        if spec.binary:
            if self.filled is not observed:
                p[checked] = np.where(self.filled.test.direction > 0, self.filled.test.p, 1)[checked]
        elif self.plan.rules.guards and (checked := checked & lost_values.treatment_lost_values(observed.units)).any():
            units = observed.units.of_studies(checked)
            if spec.equivalence:
                tests = [replace(observed, units=lost_values.treatment_at_worst(units)).test]
            else:
                tests = lost_values.checks(units, observed.stream)
            p[checked] = np.max([np.where((test.direction > 0) & (test.p <= 1), test.p, 1) for test in tests], axis=0)
        return p

    @cached_property
    def p(self) -> Floats:
        return np.where(self.observed.limit == Limit.NONE, np.fmax(self.observed.test.p, self.p_lost), np.nan)

    @cached_property
    def analysed_interval(self) -> Interval:
        """The unfavourable limit is the worse of the readings'. A test that rejects zero cuts the interval there."""
        estimate, low, high = self.observed.interval
        if self.spec.sign > 0:
            low = np.minimum(low, self.filled.interval.low)
        else:
            high = np.maximum(high, self.filled.interval.high)
        rejects = significant(self.p, self.spec.alpha) * (not self.spec.equivalence) * self.spec.sign * self.direction
        return Interval(
            estimate, np.where(rejects > 0, low.clip(0), low), np.where(rejects < 0, high.clip(None, 0), high)
        )

    @cached_property
    def interval(self) -> Interval:
        """On the reported scale: a ratio, where the endpoint asks for one."""
        return self._reported(self.analysed_interval)

    def _reported(self, interval: Interval) -> Interval:
        return Interval(*map(np.exp, interval)) if self.spec.ratio else interval

    def covers(self, truth: float) -> Bools:
        """Whether the interval holds a value on the analysed scale. One that does not exist holds every value."""
        side = self.spec.sign * self.observed.shown_fit.side(truth)
        if self.filled is not self.observed:
            side = np.where((side > 0) & ~(self.spec.sign * self.filled.shown_fit.side(truth) > 0), 0, side)
        return ~(np.abs(side) > 0)

    @cached_property
    def bound(self) -> Floats:
        """The worse of the readings'. A continuous one must also hold with the treatment's lost values at the worst."""
        observed, spec = self.observed, self.spec
        bound: Floats = np.minimum(observed.bound, self.filled.bound)
        if spec.margin is None or spec.binary or not self.plan.rules.guards:
            return bound
        if (lost := lost_values.treatment_lost_values(observed.units)).any():
            worst = replace(observed, units=lost_values.treatment_at_worst(observed.units.of_studies(lost)))
            bound[lost] = np.minimum(bound[lost], worst.bound)
        return bound

    @property
    def far_bound(self) -> Floats:
        return self.observed.far_bound

    def failures(self, reading: Reading | None = None) -> dict[str, Bools]:
        """Where each of the finding's failure conditions holds, on its reported numbers or on those of a reading."""
        holding = {}
        for name, condition in self.plan.failure_conditions_of(self.spec).items():
            if condition.quantity in (ends := ("estimate", "ci_low", "ci_high")):
                value = (self._reported(reading.interval) if reading else self.interval)[ends.index(condition.quantity)]
            else:
                units = (reading or self.observed).units
                value = {"units": 1.0 * units.size, "pairs": 1.0 * units.pairs}.get(
                    condition.quantity, units.attrition_gap
                )
            holding[name] = compare(value, condition.comparison, condition.number)
        return holding

    def _any(self, failures: dict[str, Bools]) -> Bools:
        return np.any([np.zeros(len(self.p), dtype=bool), *failures.values()], axis=0)

    @cached_property
    def fails(self) -> Bools:
        return self._any(self.failures())

    @property
    def filled_p(self) -> Floats:
        if self.filled is self.observed:
            return self.p
        return np.where(self.filled.limit == Limit.NONE, self.filled.test.p, np.nan)

    @property
    def filled_direction(self) -> Floats:
        return self.filled.plain.direction

    @property
    def filled_bound(self) -> Floats:
        return self.filled.bound if self.spec.binary else self.bound

    @property
    def filled_fails(self) -> Bools:
        return self.fails if self.filled is self.observed else self._any(self.failures(self.filled))

    @cached_property
    def general_p(self) -> Floats:
        """The p that counts for tasks in general. It differs from `p` only for a finding that leans in favour."""
        if self.spec.unit != "task":
            return np.full(len(self.p), np.nan)
        favourable = self._favourable(self.p) & ~np.isnan(self.p)
        if not generality.is_bounded(self.spec):
            return np.where(favourable & np.logical_not(generality.speaks_as_tested(self.observed.units)), 1, self.p)
        return np.fmax.reduce([self.p, *(generality.general_p(reading, favourable) for reading in self._readings)])

    @cached_property
    def general_least(self) -> Floats:
        """The least gain that tasks in general may have: the worse of the readings' limits."""
        return np.min([generality.general_limit(reading) for reading in self._readings], axis=0)

    @property
    def general_bound(self) -> Floats:
        spec = self.spec
        if spec.margin is None or spec.reads == "estimate":
            return self.bound
        if not generality.is_bounded(spec):
            return np.where(generality.speaks_as_tested(self.observed.units), self.bound, -np.inf)
        if self.full:
            return np.minimum(self.bound, self.general_least)
        return np.min([generality.general_side(reading, self.bound > 0) for reading in self._readings], axis=0)
