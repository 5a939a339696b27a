"""The power of one test: against its number of units, and against the powers that a plan states."""

from collections.abc import Sequence

import pandas as pd

from sapkit.caching import once_in_a_build
from sapkit.plan import FindingSpec, Plan
from sapkit.stats import closed_form
from sapkit.stats.rank_power import STUDIES, mc_error, rank_powers, signed_rank_power
from sapkit.stats.stated import agrees

CURVE_UNITS = (4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
CURVE_STUDIES = 4_000


def curve_finding(plan: Plan) -> FindingSpec | None:
    """The first decisive finding whose test has a power that one standardised effect describes."""
    plain = (spec for spec in plan.decisive if spec.design == "plain" and not spec.equivalence)
    return next((spec for spec in plain if spec.test in ("wilcoxon", "t", "welch")), None)


@once_in_a_build
def power_curves(
    plan: Plan, effects: Sequence[float], units: Sequence[int] = CURVE_UNITS, studies: int = CURVE_STUDIES
) -> pd.DataFrame:
    """The power of the plan's first signed-rank or t test on normal values, if it has one.

    There is a row for each `effect` (in SDs), number of `units` and `level`: the family's, and its first step.
    The signed-rank test is simulated, with so many `studies` and an `mc_error`, and a t test is exact.
    """
    rows = []
    if spec := curve_finding(plan):
        levels = list(dict.fromkeys((spec.alpha, plan.first_step(spec))))
        for effect, size in ((effect, size) for effect in effects for size in units):
            if spec.test == "wilcoxon":
                drawn = studies if size <= 1000 else 100
                powers = [(power, mc_error(power, drawn)) for power in rank_powers(size, effect, levels, drawn, seed=0)]
            else:
                powers = [(closed_form.t_power(size, effect, a, spec.paired) if size >= 5 else 0, 0) for a in levels]
            rows += [(effect, size, level, *power) for level, power in zip(levels, powers, strict=True)]
    return pd.DataFrame(rows, columns=["effect", "units", "level", "power", "mc_error"])


def power_at_seeds(plan: Plan, effect: float = 1) -> pd.DataFrame:
    """`power_curves` at each number of seeds that the plan names."""
    seeds = {plan.repetitions.pilot, plan.repetitions.confirmatory, *(pocket.seeds for pocket in plan.pockets.values())}
    return power_curves(plan, [effect], sorted(filter(None, seeds)), STUDIES)


def audit_power(plan: Plan) -> pd.DataFrame:
    """Each power under `power.stated`, beside the simulated one. It `flips` if they straddle the wanted power."""
    rows = []
    for stated in plan.power.stated if plan.power else ():
        assert plan.power
        level, value, wanted = stated.alpha or plan.alpha, stated.power.value, plan.power.wanted
        found = signed_rank_power(pairs=stated.pairs, effect=stated.effect, alpha=level)
        close = agrees(value, found.power, mc_error=found.mc_error)
        flips = not close and (value >= wanted) != (found.power >= wanted)
        rows.append(
            (stated.pairs, stated.effect, level, value, stated.power.date, found.power, found.mc_error, close, flips)
        )
    columns = ["pairs", "effect", "level", "stated", "date", "power", "mc_error", "agrees", "flips"]
    return pd.DataFrame(rows, columns=columns)
