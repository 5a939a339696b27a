"""The power of one exact signed-rank test on normal differences, by simulation."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
import scipy

from sapkit.errors import InputError
from sapkit.stats import closed_form
from sapkit.stats.arrays import Ints
from sapkit.stats.ranks import positive_rank_sum
from sapkit.stats.signs import critical_rank

STUDIES = 20_000

_BLOCK = 2**15


@dataclass(frozen=True)
class SimulatedPower:
    power: float
    mc_error: float
    """The Monte Carlo standard error of `power`."""
    studies: int


def mc_error(share: float, studies: int) -> float:
    return float(np.sqrt(share * (1 - share) / studies))


def rank_powers(pairs: int, effect: float, alphas: Sequence[float], studies: int, seed: int) -> list[float]:
    """The same simulated studies, tested at each level."""
    rng, step, most = np.random.default_rng(seed), max(1, _BLOCK // pairs), pairs * (pairs + 1) // 2
    blocks: list[Future[Ints]] = []
    with ThreadPoolExecutor(1) as ranker:  # one block is ranked while the next is drawn
        for done in range(0, studies, step):
            differences = rng.standard_normal((min(step, studies - done), pairs))
            wait(blocks[-1:])
            blocks.append(ranker.submit(lambda drawn: positive_rank_sum(drawn + effect), differences))
    above = np.concatenate([block.result() for block in blocks])
    smaller = np.minimum(above, most - above)
    return [float(np.mean(smaller < critical_rank(np.array([pairs]), alpha)[0])) for alpha in alphas]


def signed_rank_power(
    *, pairs: int, effect: float, alpha: float = 0.05, studies: int = STUDIES, seed: int = 0
) -> SimulatedPower:
    """The share of simulated studies in which the two-sided exact signed-rank test rejects.

    Parameters
    ----------
    pairs : The number of paired differences in each study.
    effect : Their mean, in standard deviations. They are independent and normal.
    alpha : The test's two-sided level.
    studies : How many studies to simulate.
    seed : The same seed gives the same result.

    Returns
    -------
    `.power`, and its Monte Carlo standard error `.mc_error`.

    Examples
    --------
    >>> round(signed_rank_power(pairs=10, effect=1).power, 1)
    0.8
    """
    for name, value in (("pairs", pairs), ("studies", studies)):
        if not (1 <= value <= 10**9 and value == int(value)):
            raise InputError(f"{name}: {value} is not a whole number of at least 1.")
    if not (0 < alpha < 1 and np.isfinite(effect)):
        raise InputError(f"alpha must be between 0 and 1, and effect finite. They are {alpha} and {effect}.")
    (power,) = rank_powers(int(pairs), effect, [alpha], int(studies), seed)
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

    def excess(effect: float) -> float:
        return rank_powers(pairs, effect, [alpha], studies, seed)[0] - power

    return float(scipy.optimize.brentq(excess, 0, 8, xtol=5e-4)) if excess(0) < 0 else 0.0
