"""From evidence to a verdict, for many studies at once. The analysis and the simulation both decide here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from sapkit.analysis.evidence import Evidence, Limit
from sapkit.plan import Plan
from sapkit.stats.arrays import Bools, Floats, Ints
from sapkit.stats.corrections import adjust, significant

VERDICTS = ("supported", "vetoed", "inconclusive", "against", "not_evaluable")

_COMPARE = {"above": np.greater, "below": np.less, "at_least": np.greater_equal, "at_most": np.less_equal}


class Ground(IntEnum):
    """The rule that decided a study, in the order in which the rules are tried."""

    UNTESTED = 0
    HARM = 1
    FAILURE_CONDITION = 2
    NO_SUCCESS = 3
    VETO = 4
    LOST_CELLS = 5
    HIDDEN_HARM = 6
    SUPPORTED = 7

    @property
    def verdict(self) -> str:
        match self:
            case Ground.UNTESTED:
                return "not_evaluable"
            case Ground.HARM | Ground.FAILURE_CONDITION:
                return "against"
            case Ground.VETO:
                return "vetoed"
            case Ground.SUPPORTED:
                return "supported"
        return "inconclusive"


@dataclass(frozen=True)
class Standing:
    """The findings after correction, as arrays of (studies, findings)."""

    evidence: Sequence[Evidence]
    tested: Bools
    p_adjusted: Floats
    favourable: Bools
    harmful: Bools
    unproven: Bools
    """Under the margin rule, and not shown to be non-inferior."""
    hides_harm: Bools
    """Descriptive, though its unadjusted test would show harm."""
    failures: dict[str, tuple[int, Bools]]
    """For each failure condition, its finding's column and the studies in which it holds."""

    @classmethod
    def of(cls, plan: Plan, evidence: Sequence[Evidence]) -> Self:
        """`evidence` must hold whole families."""
        specs = [own.spec for own in evidence]
        limit, p, direction = (
            np.stack(columns, axis=1) for columns in zip(*((e.limit, *e.test[:2]) for e in evidence), strict=True)
        )
        tested, alpha = limit == Limit.NONE, np.array([spec.alpha for spec in specs])
        p_adjusted = np.where(tested, p, np.nan)
        for family, correction in {spec.family: spec.correction for spec in specs}.items():
            members = [spec.family == family for spec in specs]
            p_adjusted[:, members] = adjust(p_adjusted[:, members], correction)
        shown = significant(p_adjusted, alpha)
        favourable, unproven = shown & (direction > 0), np.zeros_like(tested)
        for column, own in enumerate(evidence):
            if own.bound is not None and own.spec.margin is not None:
                better = favourable[:, column] & (own.spec.equivalence is None)
                unproven[:, column] = ~(tested[:, column] & ((own.bound > own.spec.margin) | better))
        failures = {}
        for name, condition in plan.rules.failure_conditions.items():
            column = specs.index(condition.finding.resolve(plan))
            value = evidence[column].quantity(condition.quantity)
            value = np.where(np.isclose(value, condition.number, rtol=1e-11, atol=0), condition.number, value)
            failures[name] = column, _COMPARE[condition.comparison](value, condition.number)
        hides_harm = ~tested & (limit != Limit.UNDER_TWO_UNITS) & significant(p, alpha) & (direction < 0)
        return cls(evidence, tested, p_adjusted, favourable, shown & (direction < 0), unproven, hides_harm, failures)

    def ground(self, plan: Plan, columns: list[int]) -> Ints:
        """The rule that decides, before the guards, on reading these findings."""
        favourable = self.favourable[:, columns]
        failed = np.zeros(len(favourable), dtype=bool)
        for column, holds in self.failures.values():
            failed |= holds & (column in columns)
        rules = {
            Ground.UNTESTED: ~self.tested[:, columns].any(axis=1),
            Ground.HARM: self.harmful[:, columns].any(axis=1),
            Ground.FAILURE_CONDITION: failed,
            Ground.NO_SUCCESS: ~(favourable.any(axis=1) if plan.rules.success == "any" else favourable.all(axis=1)),
            Ground.VETO: self.unproven[:, columns].any(axis=1),
        }
        return np.select(list(rules.values()), list(rules), Ground.SUPPORTED)


@dataclass(frozen=True)
class Decision:
    plan: Plan
    standing: Standing
    worst_case: Standing
    """With each attempted cell that lacks a binary value counted as the bad outcome."""

    def ground(self, comparison: str | None = None) -> Ints:
        """The rule that decides each study, from all confirmatory findings or from those of one comparison."""
        specs = [own.spec for own in self.standing.evidence]
        columns = [i for i, s in enumerate(specs) if s.role == "confirmatory" and comparison in (None, s.comparison)]
        ground = self.standing.ground(self.plan, columns)
        if not self.plan.rules.guards:
            return ground
        supported = ground == Ground.SUPPORTED
        fragile = self.worst_case.ground(self.plan, columns) != Ground.SUPPORTED
        hidden = self.standing.hides_harm[:, columns].any(axis=1)
        return np.select([supported & fragile, supported & hidden], [Ground.LOST_CELLS, Ground.HIDDEN_HARM], ground)


def decide(plan: Plan, evidence: Sequence[Evidence]) -> Decision:
    standing = Standing.of(plan, evidence)
    if not any(own.worst_case for own in evidence):
        return Decision(plan, standing, standing)
    return Decision(plan, standing, Standing.of(plan, [own.worst_case or own for own in evidence]))
