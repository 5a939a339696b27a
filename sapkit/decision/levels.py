"""What an interim look changes in a finding: the level of its tests and intervals, and the p that is corrected."""

from dataclasses import replace

import numpy as np

from sapkit.plan import FindingSpec
from sapkit.plan.looks import Look
from sapkit.stats import boundaries
from sapkit.stats.arrays import Floats
from sapkit.stats.corrections import thresholds


def at_look(spec: FindingSpec, look: Look | None) -> FindingSpec:
    """The finding with the look's level as its `alpha`. One that is tested only at the end keeps its own there."""
    if look is None:
        return spec
    level = spec.family_alpha
    if spec.role == "confirmatory" or not look.last:
        level = boundaries.level_at(spec.family_alpha, look.fractions, look.spending)
    return replace(spec, look=look, alpha=level, overall_alpha=spec.family_alpha)


def deciding_levels(spec: FindingSpec, family_size: int) -> Floats:
    """Every level that the family's correction may set a finding's p against."""
    steps = thresholds(spec.family_alpha, family_size, spec.correction)
    if spec.look is None:
        return steps
    return np.array([at_look(replace(spec, overall_alpha=step), spec.look).alpha for step in steps.tolist()])


def repeated(spec: FindingSpec, p: Floats) -> Floats:
    """The p that the family's correction reads."""
    if spec.look is None or spec.role != "confirmatory":
        return p
    return boundaries.repeated_p(p, spec.look.fractions, spec.look.spending)
