"""From evidence to a verdict, for many studies at once. The analysis and the simulation both decide here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from sapkit.decision.evidence import Evidence
from sapkit.decision.levels import WORRYING_P, repeated
from sapkit.lazy import cached_property
from sapkit.plan import FindingSpec, Plan
from sapkit.stats.arrays import Bools, Floats, Ints
from sapkit.stats.corrections import adjust, significant

VERDICTS = ("supported", "vetoed", "inconclusive", "against", "not_evaluable")


class Ground(IntEnum):
    """The rule that decided a study, in the order in which the rules are tried."""

    UNTESTED = 0
    HARM = 1
    FAILURE_CONDITION = 2
    NO_SUCCESS = 3
    VETO = 4
    LOST_RUNS = 5
    HIDDEN_HARM = 6
    LEANS_HARMFUL = 7
    SUPPORTED = 8

    def verdict_at(self, *, interim: bool) -> str:
        """Before the last look, only harm or support ends a study."""
        return "continue" if interim and self not in (Ground.HARM, Ground.SUPPORTED) else self.verdict

    @property
    def verdict(self) -> str:
        match self:
            case Ground.UNTESTED:
                return "not_evaluable"
            case Ground.HARM | Ground.FAILURE_CONDITION:
                return "against"
            case Ground.LEANS_HARMFUL:
                return "continue"
            case Ground.VETO:
                return "vetoed"
            case Ground.SUPPORTED:
                return "supported"
        return "inconclusive"


def to_record(verdict: str) -> str:
    """The verdict of a study that ends now. One that is given up at an early look is inconclusive."""
    return "inconclusive" if verdict == "continue" else verdict


def adjusted(specs: Sequence[FindingSpec], p: Floats) -> Floats:
    """Each family's p-values under its correction. The findings must be whole families."""
    members: dict[str, list[int]] = {}
    for column, spec in enumerate(specs):
        members.setdefault(spec.family, []).append(column)
    p_adjusted = np.empty_like(p)
    for columns in members.values():
        p_adjusted[:, columns] = adjust(repeated(specs[columns[0]], p[:, columns]), specs[columns[0]].correction)
    return p_adjusted


@dataclass(frozen=True)
class Standing:
    """The findings after correction, as arrays of (studies, findings)."""

    p_adjusted: Floats
    favourable: Bools
    harmful: Bools
    unproven: Bools
    """Under the margin rule, and not shown to be non-inferior."""
    fails: Bools

    @classmethod
    def of(
        cls, specs: Sequence[FindingSpec], p_adjusted: Floats, direction: Floats, bound: Floats, fails: Bools
    ) -> Self:
        shown = significant(p_adjusted, np.array([spec.family_alpha for spec in specs]))
        margin = np.array([spec.margin for spec in specs], dtype=float)
        favourable = shown & (direction > 0)
        better = favourable & [spec.equivalence is None for spec in specs]
        non_inferior = ~np.isnan(p_adjusted) & ((bound > margin) | better)
        return cls(p_adjusted, favourable, shown & (direction < 0), ~np.isnan(margin) & ~non_inferior, fails)

    def ground(self, plan: Plan, specs: Sequence[FindingSpec], tolerated: Bools, columns: Sequence[int]) -> Ints:
        """The rule that decides, before the guards, on reading these findings. A `tolerated` loss is no harm."""
        favourable, margins = self.favourable[:, columns], any(specs[column].margin for column in columns)
        success = {
            "any": favourable.any(axis=1),
            "all": favourable.all(axis=1),
            "non_inferior": ~self.unproven[:, columns].any(axis=1) & margins,
        }
        rules = {
            Ground.UNTESTED: np.isnan(self.p_adjusted[:, columns]).all(axis=1),
            Ground.HARM: (self.harmful & ~tolerated)[:, columns].any(axis=1),
            Ground.FAILURE_CONDITION: self.fails[:, columns].any(axis=1),
            Ground.NO_SUCCESS: ~success[plan.rules.success],
            Ground.VETO: self.unproven[:, columns].any(axis=1),
        }
        return np.select(list(rules.values()), list(rules), Ground.SUPPORTED)


class Decision:
    """The rules, applied to the evidence for some whole families. `p_adjusted` is computed unless it is given."""

    def __init__(
        self, plan: Plan, specs: Sequence[FindingSpec], evidence: Evidence, p_adjusted: Floats | None = None
    ) -> None:
        self.plan, self.specs, self.evidence = plan, specs, evidence
        p_adjusted = adjusted(specs, evidence.p) if p_adjusted is None else p_adjusted
        self.standing = Standing.of(specs, p_adjusted, evidence.direction, evidence.bound, evidence.fails)
        self.confirmatory = [column for column, spec in enumerate(specs) if spec.role == "confirmatory"]

    @cached_property
    def tolerated(self) -> Bools:
        """Under `success: non_inferior`, the findings with a margin whose interval is not wholly beyond it."""
        margin = np.array([spec.margin for spec in self.specs], dtype=float)
        return ~(self.evidence.far_bound < margin) & ~np.isnan(margin) & (self.plan.rules.success == "non_inferior")

    def _ground(self, standing: Standing, columns: Sequence[int]) -> Ints:
        return standing.ground(self.plan, self.specs, self.tolerated, columns)

    @cached_property
    def _filled(self) -> Standing:
        """With the filled analysis standing in for each binary finding."""
        found = self.evidence
        p_adjusted = adjusted(self.specs, found.filled_p)
        return Standing.of(self.specs, p_adjusted, found.filled_direction, found.filled_bound, found.filled_fails)

    @cached_property
    def general(self) -> Standing:
        """With each finding's p and bound for tasks in general."""
        found = self.evidence
        p_adjusted = adjusted(self.specs, found.general_p)
        return Standing.of(self.specs, p_adjusted, found.direction, found.general_bound, found.fails)

    @cached_property
    def hides_harm(self) -> Bools:
        """A finding's own test shows harm, but it is descriptive, or the dominance test raised its p."""
        found, alpha = self.evidence, np.array([spec.alpha for spec in self.specs])
        return (
            significant(found.p_alone, alpha) & (found.direction < 0) & ~significant(found.p, alpha) & ~self.tolerated
        )

    @cached_property
    def leans_harmful(self) -> Bools:
        return (self.evidence.direction < 0) & significant(self.evidence.p_alone, WORRYING_P)

    def hopeless(self) -> Bools:
        """Whether to advise stopping: from halfway, when no confirmatory finding leans in favour. It binds no one."""
        look, leans = self.specs[0].look, self.evidence.direction[:, self.confirmatory] > 0
        advisable = look and not look.last and look.fractions[-1] >= 0.5 and self.plan.rules.success in ("any", "all")
        return np.logical_not(leans.any(axis=1)) & bool(advisable)

    def ground(self, columns: Sequence[int] | None = None) -> Ints:
        """The rule that decides each study, from all the confirmatory findings or from some of them."""
        columns = self.confirmatory if columns is None else columns
        ground = self._guarded(columns)
        worried = self.specs[0].interim & (ground == Ground.SUPPORTED) & self.leans_harmful[:, columns].any(axis=1)
        return np.where(worried, Ground.LEANS_HARMFUL, ground)

    def _guarded(self, columns: Sequence[int]) -> Ints:
        ground = self._ground(self.standing, columns)
        if not self.plan.rules.guards:
            return ground
        supported = ground == Ground.SUPPORTED
        fragile = self._ground(self._filled, columns) != Ground.SUPPORTED
        hidden = self.hides_harm[:, columns].any(axis=1)
        return np.select([supported & fragile, supported & hidden], [Ground.LOST_RUNS, Ground.HIDDEN_HARM], ground)

    def holds_in_general(self, columns: Sequence[int] | None = None) -> Bools:
        """Whether the rules would also be met for tasks in general. It matters only where a study is supported."""
        return self._ground(self.general, self.confirmatory if columns is None else columns) == Ground.SUPPORTED
