"""One simulated study of 12 tasks x 20 seeds under all the rules, as a SciPy user would write them.

It takes the quickest of SciPy's methods, and skips each check that could not change the verdict.
"""

from itertools import product

import numpy as np
from scipy import optimize, stats

TASKS, SEEDS, ALPHA, MARGIN = 12, 20, 0.05, -0.05
SIGNS = np.array(list(product((1.0, -1.0), repeat=TASKS)))
Z = stats.norm.isf(ALPHA / 2)


def one_study(rng: np.random.Generator, unit: str) -> str:
    """Its scope, or `not supported`."""
    treated = np.array([1, 0])[:, None, None]
    rates = stats.norm.cdf(stats.norm.ppf(0.8 + 0.05 * treated) * 1.065 + rng.normal(0, 0.365, (TASKS, 1)))
    success = rng.random((2, TASKS, SEEDS)) < rates
    raw = rng.lognormal(rng.normal(0, 0.5, (TASKS, 1)) + np.log(0.85) * treated, 0.4, success.shape)
    gains = success[0].mean(axis=1) - success[1].mean(axis=1)
    p_rate, bound = _rates(success, unit)
    p_cost, saves = _cost(raw, success, unit)
    hidden = abs(gains.mean()) > 0.15
    if hidden and p_cost <= ALPHA and not saves:
        return "not supported"
    p, better = np.array([p_rate, 1 if hidden else p_cost]), np.array([gains.mean() > 0, saves])
    if not _supported(p, better, bound > MARGIN):
        return "not supported"
    if unit == "pair":
        return "tested_tasks"
    p[0] = max(p_rate, 2 * _gaffke(gains, 0)) if better[0] else p_rate
    return "general" if _supported(p, better, bound > MARGIN and _gaffke(gains, MARGIN) < ALPHA / 2) else "tested_tasks"


def _supported(p: np.ndarray, better: np.ndarray, cleared: bool) -> bool:
    shown = np.maximum(p, 2 * p.min()) <= ALPHA
    return shown.any() and better[shown].all() and (cleared or shown[0])


def _sign_flips(weights: np.ndarray) -> float:
    return np.mean(np.abs(SIGNS @ weights) >= abs(weights.sum()) - 1e-9)


def _rates(success: np.ndarray, unit: str) -> tuple[float, float]:
    """The p of the success rates, and the veto's bound."""
    pairs = TASKS * SEEDS
    if unit == "pair":
        wins, losses = int((success[0] & ~success[1]).sum()), int((success[1] & ~success[0]).sum())
        return stats.binomtest(wins, wins + losses).pvalue, _tango_limit(wins, losses, pairs, Z)
    a, b = success.mean(axis=2)
    wins, losses = np.mean(a * (1 - b)), np.mean((1 - a) * b)
    n = pairs / max(1, np.var(a - b, ddof=1) / TASKS / ((wins + losses - (wins - losses) ** 2) / (pairs - 1)))
    score = 2 * stats.t.sf(abs(wins - losses) * np.sqrt(n / (wins + losses)), TASKS - 1)
    limit = _tango_limit(n * wins, n * losses, n, stats.t.isf(ALPHA / 2, TASKS - 1))
    return max(_sign_flips(a - b), score), min(limit, wins - losses - Z**2 / (TASKS + Z**2))


def _tango_limit(wins: float, losses: float, pairs: float, critical: float) -> float:
    def score(d: float) -> float:
        b = (2 * pairs - wins + losses) * d - wins - losses
        q = (max(b * b + 8 * pairs * losses * d * (1 - d), 0) ** 0.5 - b) / (4 * pairs)
        return (wins - losses - pairs * d) / (pairs * (2 * q + d * (1 - d))) ** 0.5 - critical

    return optimize.brentq(score, -0.999, (wins - losses) / pairs - 1e-9)


def _signed_rank(differences: np.ndarray) -> tuple[float, bool]:
    """The p, and whether it leans below zero."""
    kept = differences[np.abs(differences) > 1e-12]
    method = "exact" if len(kept) <= TASKS else "asymptotic"
    below = stats.wilcoxon(kept, alternative="less", method=method).pvalue
    return 2 * min(below, 1 - below), below < 0.5


def _cost(raw: np.ndarray, success: np.ndarray, unit: str) -> tuple[float, bool]:
    """The p of the cost among successes, after the checks for uneven counts and lost runs; and whether it is lower."""
    cost = np.where(success, raw, np.nan)
    p, saves = _signed_rank(np.subtract(*(cost if unit == "pair" else np.nanmedian(cost, axis=2))))
    if p > ALPHA:
        return p, saves
    if unit == "task":
        dominance = np.round(100 * np.nanmean(np.sign(cost[0][:, :, None] - cost[1][:, None]), axis=(1, 2)))
        p = max(p, _sign_flips(dominance)) if (dominance.sum() < 0) == saves else 1
    for values in (raw, cost) if saves and p <= ALPHA else ():
        # Capping midranks is exact while fewer than half of a task's runs fail.
        places = np.minimum(stats.rankdata(np.nan_to_num(np.hstack(values), nan=np.inf), axis=1), SEEDS + 0.5)
        differences = np.subtract(*np.hsplit(places, 2))
        check, agrees = _signed_rank(differences if unit == "pair" else differences.mean(axis=1))
        p = max(p, check) if agrees else 1
    return p, saves


def _gaffke(values: np.ndarray, at: float) -> float:
    excess = np.append(values, -1) - at
    gains = excess[excess > 0].tolist()
    chances = [1.0] + [0.0] * len(gains)
    for b in (-excess[excess < 0]).tolist():
        for j, a in enumerate(gains, 1):
            chances[j] = (a * chances[j] + b * chances[j - 1]) / (a + b)
    return chances[-1]
