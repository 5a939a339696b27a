"""What an interim look changes in a finding: the level of its tests and intervals, and the p that is corrected."""

from dataclasses import replace

from sapkit.plan import FindingSpec
from sapkit.plan.looks import Look
from sapkit.stats import boundaries
from sapkit.stats.arrays import Floats, Levels
from sapkit.stats.corrections import thresholds

WORRYING_P = 0.5
"""Before the last look, a finding that leans harmful with at most this p withholds support."""


def at_look(spec: FindingSpec, look: Look | None) -> FindingSpec:
    """The finding with the look's level as its `alpha`. One that is tested only at the end keeps its own there."""
    if look is None:
        return spec
    level = spec.family_alpha
    if spec.role == "confirmatory" or not look.last:
        level = boundaries.level_at(spec.family_alpha, look.fractions, look.spending)
    return replace(spec, look=look, alpha=level, overall_alpha=spec.family_alpha)


def deciding_levels(spec: FindingSpec, family_size: int) -> Levels:
    """Every level that a verdict may set a finding's p against."""
    steps = thresholds(spec.family_alpha, family_size, spec.correction).tolist()
    if spec.look is None:
        return tuple(steps)
    return WORRYING_P, *(at_look(replace(spec, overall_alpha=step), spec.look).alpha for step in steps)


def repeated(spec: FindingSpec, p: Floats) -> Floats:
    """The p that the family's correction reads."""
    if spec.look is None or spec.role != "confirmatory":
        return p
    return boundaries.repeated_p(p, spec.look.fractions, spec.look.spending)
