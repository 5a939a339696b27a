"""Stated powers, against simulated ones."""

from dataclasses import dataclass

from sapkit.analysis.stated import agrees
from sapkit.plan import Plan
from sapkit.plan.power import StatedPower
from sapkit.power.signed_rank import SimulatedPower, signed_rank_power


@dataclass(frozen=True)
class AuditedPower:
    stated: StatedPower
    alpha: float
    computed: SimulatedPower
    agrees: bool
    flips: bool
    """The two figures disagree, and lie on opposite sides of the wanted power."""


def audit_power(plan: Plan) -> tuple[AuditedPower, ...]:
    if not plan.power:
        return ()
    audited = []
    for stated in plan.power.stated:
        alpha, value, wanted = stated.alpha or plan.alpha, stated.power.value, plan.power.wanted
        computed = signed_rank_power(pairs=stated.pairs, effect=stated.effect, alpha=alpha)
        close = agrees(value, computed.power, mc_error=computed.mc_error)
        flips = not close and (value >= wanted) != (computed.power >= wanted)
        audited.append(AuditedPower(stated, alpha, computed, close, flips))
    return tuple(audited)
