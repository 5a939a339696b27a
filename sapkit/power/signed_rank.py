"""The power of one exact signed-rank test on normal differences, by simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.power import closed_form
from sapkit.power.bisection import least
from sapkit.stats.ranks import positive_rank_sum
from sapkit.stats.signs import critical_rank

STUDIES = 20_000

_BLOCK = 2**15
_CURVE_EFFECTS = (0.5, 0.8, 1.0)
_CURVE_PAIRS = (4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
_CURVE_STUDIES = 4_000


@dataclass(frozen=True)
class SimulatedPower:
    power: float
    mc_error: float
    """The Monte Carlo standard error of `power`."""
    studies: int


def mc_error(share: float, studies: int) -> float:
    return float(np.sqrt(share * (1 - share) / studies))


def _powers(pairs: int, effect: float, alphas: Sequence[float], studies: int, seed: int) -> list[float]:
    """The same simulated studies, tested at each level."""
    rng, step, most = np.random.default_rng(seed), max(1, _BLOCK // pairs), pairs * (pairs + 1) // 2
    above = np.concatenate(
        [
            positive_rank_sum(rng.standard_normal((min(step, studies - done), pairs)) + effect)
            for done in range(0, studies, step)
        ]
    )
    smaller = np.minimum(above, most - above)
    return [float(np.mean(smaller < critical_rank(np.array([pairs]), alpha)[0])) for alpha in alphas]


def signed_rank_power(
    *, pairs: int, effect: float, alpha: float = 0.05, studies: int = STUDIES, seed: int = 0
) -> SimulatedPower:
    """The share of simulated studies in which the two-sided exact signed-rank test rejects.

    Assumes independent normal differences whose mean is `effect` times their SD.
    """
    for name, value in (("pairs", pairs), ("studies", studies)):
        if not (1 <= value <= 10**9 and value == int(value)):
            raise InputError(f"{name}: {value} is not a whole number of at least 1.")
    if not (0 < alpha < 1 and np.isfinite(effect)):
        raise InputError(f"alpha must be between 0 and 1, and effect finite. They are {alpha} and {effect}.")
    (power,) = _powers(int(pairs), effect, [alpha], int(studies), seed)
    return SimulatedPower(power, mc_error(power, studies), int(studies))


def signed_rank_pairs(
    *, effect: float, power: float, alpha: float = 0.05, studies: int = STUDIES, seed: int = 0
) -> int:
    """The fewest pairs whose simulated power is at least `power`.

    The test's efficiency on normal data is 3 / pi of the t test's. Above 200 pairs that ratio gives the count, since
    it is then more exact than a simulation.
    """
    pairs = closed_form.t_size(effect, power, alpha)
    if pairs > 200:
        return int(np.ceil(pairs * np.pi / 3))
    while signed_rank_power(pairs=pairs, effect=effect, alpha=alpha, studies=studies, seed=seed).power < power:
        pairs += 1
    return pairs


def signed_rank_effect(
    *, pairs: int, power: float, alpha: float = 0.05, studies: int = STUDIES, seed: int = 0
) -> float | None:
    """The smallest effect, in SDs, that has this simulated power; None if the test cannot reject at all."""
    if pairs > 200:
        return closed_form.t_effect(int(pairs * 3 / np.pi), power, alpha)
    if not critical_rank(np.array([pairs]), alpha)[0]:
        return None
    return least(lambda effect: _powers(pairs, effect, [alpha], studies, seed)[0] >= power, 0, 8, steps=14)


@dataclass(frozen=True)
class PowerPoint:
    pairs: int
    effect: float
    alpha: float
    power: float


@dataclass(frozen=True)
class PowerCurves:
    """One test's power against its number of units, at the family's level and at its first corrected step."""

    test: str
    """`wilcoxon`, which is simulated, or `t` or `welch`, which are exact."""
    alphas: tuple[float, ...]
    curves: tuple[PowerPoint, ...]
    curve_studies: int
    counts: tuple[PowerPoint, ...]
    """At an effect of one SD, for each number of seeds that the plan names."""


def plan_curves(plan: Plan) -> PowerCurves | None:
    """The curves for the plan's first decisive finding that uses the signed-rank test or a t test."""
    spec = next((s for s in plan.decisive if s.test in ("wilcoxon", "t", "welch") and not s.equivalence), None)
    if spec is None:
        return None
    size = 1 if spec.correction == "none" else len(plan.family_of(spec))
    alphas = tuple(dict.fromkeys((spec.alpha, spec.alpha / size)))

    def points(pairs: int, effect: float, studies: int) -> Iterator[PowerPoint]:
        if spec.test == "wilcoxon":
            powers = _powers(pairs, effect, alphas, studies if pairs <= 1000 else 100, seed=0)
        else:
            powers = [closed_form.t_power(pairs, effect, alpha, spec.paired) if pairs >= 5 else 0 for alpha in alphas]
        return (PowerPoint(pairs, effect, alpha, power) for alpha, power in zip(alphas, powers, strict=True))

    seeds = {plan.repetitions.pilot, plan.repetitions.confirmatory, *(p.seeds for p in plan.pockets.values())}
    return PowerCurves(
        test=spec.test,
        alphas=alphas,
        curves=tuple(p for e in _CURVE_EFFECTS for n in _CURVE_PAIRS for p in points(n, e, _CURVE_STUDIES)),
        curve_studies=_CURVE_STUDIES,
        counts=tuple(p for n in sorted(filter(None, seeds)) for p in points(n, 1.0, STUDIES)),
    )
