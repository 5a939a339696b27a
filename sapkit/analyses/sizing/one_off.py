"""One-off questions: given two of size, effect and power, find the third."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sapkit.errors import InputError
from sapkit.plan.sizing import can_differ
from sapkit.stats import closed_form

SIMULATED_PAIRS = 200
"""Past this, the signed-rank test is taken as a t test on 3 / pi of the pairs, which is nearer than a simulation."""
EXACT_PAIRS = 100_000
"""Past this, McNemar's exact test and the normal approximation need not be told apart."""


@dataclass(frozen=True)
class Asked:
    """Exactly one of size, effect and power is None."""

    size: int | None
    effect: float | None
    power: float | None
    alpha: float


@dataclass(frozen=True)
class Answer:
    solved: str
    size: int
    effect: float | None
    """None if no effect is large enough."""
    power: float
    """What the size achieves, which for a whole number is a little over what was asked."""
    alpha: float
    details: dict[str, Any] = field(default_factory=dict)


def _solve(
    asked: Asked,
    power_of: Callable[[int, float], float],
    size_for: Callable[[float, float], int],
    effect_for: Callable[[int, float], float | None],
) -> Answer:
    size, effect, power = asked.size, asked.effect, asked.power
    if power is not None and power <= asked.alpha:
        raise InputError(f"--power {power:g} is no more than alpha, which chance alone reaches. 0.8 is usual.")
    if effect is None:
        assert size and power
        return Answer("effect", size, effect_for(size, power), power, asked.alpha)
    if size is None:
        assert power
        size = size_for(effect, power)
    return Answer("power" if power is None else "size", size, effect, power_of(size, effect), asked.alpha)


def signed_rank(asked: Asked, studies: int, seed: int) -> Answer:
    """The exact signed-rank test on normal differences, by simulation. The effect is their mean over their SD."""
    from sapkit.stats.rank_power import signed_rank_effect, signed_rank_pairs, signed_rank_power

    alpha = asked.alpha
    details: dict[str, Any] = {}

    def power_of(pairs: int, effect: float) -> float:
        if pairs > SIMULATED_PAIRS:
            return closed_form.t_power(int(pairs * 3 / math.pi), effect, alpha)
        found = signed_rank_power(pairs=pairs, effect=effect, alpha=alpha, studies=studies, seed=seed)
        details.update(mc_error=found.mc_error, studies=studies)
        return found.power

    answer = _solve(
        asked,
        power_of,
        lambda effect, power: signed_rank_pairs(effect=effect, power=power, alpha=alpha, studies=studies, seed=seed),
        lambda pairs, power: signed_rank_effect(pairs=pairs, power=power, alpha=alpha, studies=studies, seed=seed),
    )
    answer.details.update(details)
    return answer


def t_test(asked: Asked, paired: bool) -> Answer:
    """The effect is the mean difference over the SD of the differences, or for two samples over their common SD."""
    if asked.size == 1:
        raise InputError("--size 1 gives a t test no spread to work with. Give 2 or more.")
    return _solve(
        asked,
        lambda n, effect: closed_form.t_power(n, effect, asked.alpha, paired),
        lambda effect, power: closed_form.t_size(effect, power, asked.alpha, paired),
        lambda n, power: closed_form.t_effect(n, power, asked.alpha, paired),
    )


def proportions(asked: Asked, baseline: float) -> Answer:
    """Two independent rates. The effect is the second minus the baseline. Solved for, it is both a rise and a fall."""
    if asked.effect and not can_differ(baseline, asked.effect):
        raise InputError(
            f"--effect {asked.effect:g} takes --baseline {baseline:g} outside 0 to 1. Write 0.05 for five points."
        )
    answer = _solve(
        asked,
        lambda n, effect: closed_form.two_proportions_power(n, baseline, baseline + effect, asked.alpha),
        lambda effect, power: closed_form.two_proportions_size(baseline, baseline + effect, power, asked.alpha),
        lambda n, power: closed_form.two_proportions_effect(n, baseline, power, asked.alpha),
    )
    answer.details["baseline"] = baseline
    if answer.solved == "effect":
        answer.details["fall"] = closed_form.two_proportions_effect(
            answer.size, baseline, answer.power, asked.alpha, -1
        )
    return answer


def mcnemar(asked: Asked, disagreement: float) -> Answer:
    """Two rates on the same items, by the normal approximation, with what the exact test achieves beside it."""
    from sapkit.stats.binomial_power import exact_mcnemar_power

    alpha = asked.alpha
    if asked.effect and abs(asked.effect) > disagreement:
        raise InputError(
            f"--effect {asked.effect:g} is larger than --disagreement {disagreement:g}, and two systems differ only "
            "where they disagree. Raise one or lower the other; write 0.05 for five points."
        )
    answer = _solve(
        asked,
        lambda n, effect: closed_form.mcnemar_power(n, effect, disagreement, alpha),
        lambda effect, power: closed_form.mcnemar_size(effect, disagreement, power, alpha),
        lambda n, power: closed_form.mcnemar_effect(n, disagreement, power, alpha),
    )
    answer.details["disagreement"] = disagreement
    if (effect := answer.effect) and answer.size <= EXACT_PAIRS:
        answer.details["exact_power"] = exact_mcnemar_power(answer.size, effect, disagreement, alpha)
        if wanted := asked.power:
            answer.details["exact_size"] = closed_form.first_count(
                lambda n: exact_mcnemar_power(n, effect, disagreement, alpha) >= wanted, answer.size
            )
    return answer
