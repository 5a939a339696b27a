"""The fewest units that detect a claim's expected effect."""

import math

from sapkit.plan import FindingSpec, Plan
from sapkit.power import closed_form
from sapkit.power.feasibility import fewest_units, first_step
from sapkit.power.signed_rank import signed_rank_pairs

POWER = 0.8


def units_for(plan: Plan, spec: FindingSpec, effect: float) -> int | None:
    """At the family's first corrected level. Rates are taken near one half, and as independent, which needs most.

    None for an equivalence or an interquartile mean, which one standardised effect does not describe.
    """
    alpha = first_step(spec, plan.family_of(spec))
    least = fewest_units(spec, alpha)
    if least is None or spec.equivalence or spec.test == "iqm":
        return None
    match spec.test:
        case "mcnemar":
            units = closed_form.mcnemar_size(effect, (1 + effect**2) / 2, POWER, alpha)
        case "two_proportions":
            units = closed_form.two_proportions_size(0.5 - effect / 2, 0.5 + effect / 2, POWER, alpha)
        case "wilcoxon":
            units = signed_rank_pairs(effect=effect, power=POWER, alpha=alpha)
        case "mann_whitney":
            units = math.ceil(closed_form.t_size(effect, POWER, alpha, paired=False) * math.pi / 3)
        case _:
            units = closed_form.t_size(effect, POWER, alpha, spec.paired)
    return max(units, least)
