"""How much it matters that a cost seen only on success is seen in a group that the treatment selects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sapkit.analysis.finding import finite
from sapkit.analysis.units import Units
from sapkit.data.cells import Cells
from sapkit.data.samples import sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import arrays
from sapkit.stats.arrays import Floats

STRATA = ("both arms", "treatment only", "comparator only", "neither arm")


@dataclass(frozen=True)
class Selection:
    """Pairs of numbers are the treatment's, then the comparator's. Only cells with both values count."""

    spec: FindingSpec
    given: str
    pair_shares: tuple[float | None, ...]
    """By `STRATA`. Under `unit: task`, every run of a task is paired with every run of the other arm."""
    cost_shares: tuple[float | None, ...]
    per_cell: tuple[float | None, ...]
    among_successes: tuple[float | None, ...]
    per_success: tuple[float | None, ...]
    """All that was spent, over the successes."""
    bounds: tuple[float | None, ...]
    """Lee's limits for the mean difference among cells that would succeed in either arm."""


def assess_selection(plan: Plan, cells: Cells, spec: FindingSpec) -> Selection:
    given = plan.endpoints[spec.endpoint].given
    assert given is not None
    cost, success = cells.raw[spec.endpoint], cells.values[given]
    plain = replace(spec, ratio=False)
    costs, successes = (
        Units(plain, sampler(cells, values={spec.endpoint: own})(plain)).repeats
        for own in (cost + 0 * success, success + 0 * cost)
    )
    a, b = (arrays.mean(own) for own in successes)
    won_a, won_b = (arrays.mean(c * s) for c, s in zip(costs, successes, strict=True))
    lost_a, lost_b = (arrays.mean(c * (1 - s)) for c, s in zip(costs, successes, strict=True))
    pairs = [a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)]
    spent = [
        won_a * b + won_b * a,
        won_a * (1 - b) + lost_b * a,
        lost_a * b + won_b * (1 - a),
        lost_a * (1 - b) + lost_b * (1 - a),
    ]
    every = [own[~np.isnan(own)] for own in costs]
    kept = [np.sort(c[s == 1]) for c, s in zip(costs, successes, strict=True)]
    return Selection(
        spec=spec,
        given=given,
        pair_shares=_shares(pairs),
        cost_shares=_shares(spent),
        per_cell=tuple(finite(arrays.ratio(own.sum(), len(own))) for own in every),
        among_successes=tuple(finite(arrays.ratio(own.sum(), len(own))) for own in kept),
        per_success=tuple(finite(arrays.ratio(e.sum(), len(k))) for e, k in zip(every, kept, strict=True)),
        bounds=trimming_bounds(kept, [len(own) for own in every]),
    )


def _shares(parts: Sequence[Floats]) -> tuple[float | None, ...]:
    totals = np.array([np.nansum(part) for part in parts])
    return tuple(finite(share) for share in arrays.ratio(totals, totals.sum()))


def trimming_bounds(kept: list[Floats], cells: list[int]) -> tuple[float | None, float | None]:
    """Trim the surplus successes of the arm that has more from either end of its ascending costs (Lee 2009)."""
    if not all(map(len, kept)):
        return None, None
    rate = min(len(own) / size for own, size in zip(kept, cells, strict=True))
    ends = []
    for own, size in zip(kept, cells, strict=True):
        weights = (rate * size - np.arange(len(own))).clip(0, 1)
        ends.append((np.average(own, weights=weights), np.average(own[::-1], weights=weights)))
    (least_a, most_a), (least_b, most_b) = ends
    return float(least_a - most_b), float(most_a - least_b)
