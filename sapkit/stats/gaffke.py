"""Gaffke's (2005) bound on the mean of bounded values, which allows for a kind of value that the sample missed.

One value at the worst possible is added to the sample, and all are averaged under flat Dirichlet weights. The
distribution of that average gives p-values and limits. For values of 0 and 1 the limits are Clopper and Pearson's.
"""

import numpy as np
import scipy
from scipy import special

from sapkit.stats.arrays import Floats

_FEW_VALUES = 40
"""With more values, one study is quicker by integration than by the recursion."""
_MOST_RECURSED = 1000
_FEW_STUDIES = 8
_MOST_NODES = 2**17


def chance_at_most(values: Floats, mean: float, worst: float) -> Floats:
    """For each study's values, NaN aside: the chance that their weighted average is at most `mean`."""
    excess = np.concatenate([np.nan_to_num(values - mean), np.full((len(values), 1), worst - mean)], axis=1)
    excess[np.abs(excess) < 1e-13] = 0
    size = np.count_nonzero(excess, axis=1).max(initial=0)
    if size <= (_MOST_RECURSED if len(values) > _FEW_STUDIES else _FEW_VALUES):
        return _by_recursion(excess)
    return np.array([_by_integration(row) for row in excess])


def lower_limit(values: Floats, worst: float, tail: float) -> float:
    """The mean at which `chance_at_most` equals `tail`, for one study's values."""
    values = values[~np.isnan(values)]
    padded = np.append(values, worst)
    centre, spread = padded.mean(), padded.std() / np.sqrt(len(padded) + 1)
    if not spread:
        return worst

    def miss(mean: float) -> float:
        """On the probit scale the chance is nearly linear in the mean, so few steps find the root."""
        chance = chance_at_most(values[None], mean, worst)[0]
        return float(special.ndtri(np.clip(chance, 1e-300, 1 - 1e-16)) - special.ndtri(tail))

    # Cantelli's inequality brackets any quantile below the median.
    low = max(centre - spread / np.sqrt(tail), worst)
    return float(scipy.optimize.brentq(miss, low, centre + 1.01 * spread, xtol=1e-11))


def _by_recursion(excess: Floats) -> Floats:
    """The chance that a sum of these values times standard exponentials is at most zero.

    The positive values form one queue and the negative ones another. By the exponential's lack of memory, a head `a`
    is used up before a head `b` with chance b / (a + b). The table of races is filled one diagonal at a time.
    """
    ordered = np.sort(excess, axis=1).T
    gains, losses = np.count_nonzero(excess > 0, axis=1), np.count_nonzero(excess < 0, axis=1)
    most_gains, most_losses = int(gains.max(initial=0)), int(losses.max(initial=0))
    positive = ordered[::-1][:most_gains]
    positive = np.where(positive > 0, positive, 1.0)  # padding, which no study reads past
    negative = np.ascontiguousarray(np.maximum(-ordered[:most_losses], 0)[::-1])  # a loss of zero changes nothing
    chances = np.zeros((most_gains + 1, len(excess)))
    chances[0] = 1
    for diagonal in range(2, most_gains + most_losses + 1):
        first, last = max(1, diagonal - most_losses), min(most_gains, diagonal - 1)
        loss = negative[most_losses - diagonal + first : most_losses - diagonal + last + 1]
        step = chances[first - 1 : last] - chances[first : last + 1]
        step *= loss
        step /= positive[first - 1 : last] + loss
        chances[first : last + 1] += step
    return chances[gains, np.arange(len(excess))]


def _by_integration(excess: Floats) -> float:
    """The same chance for one study, by inverting the sum's Laplace transform along a line through its saddle point."""
    values, copies = np.unique(excess[excess != 0], return_counts=True)
    if not (values > 0).any() or not (values < 0).any():
        return float(not (values > 0).any())

    def slope(point: float) -> float:
        return copies @ (values / (1 - point * values)) - 1 / point

    pole = 1 / values[0]
    saddle = scipy.optimize.brentq(slope, pole * (1 - 1e-13), pole * 1e-100, xtol=1e-100, rtol=1e-6, maxiter=1000)
    tilted = values / (1 - saddle * values)
    step = 0.2 / np.sqrt(copies @ tilted**2 + saddle**-2)
    total, nodes = 0.5, np.arange(1, 65)
    while True:
        slopes = np.outer(step * nodes, tilted)  # log(1 - i slope) in its two parts, as real logarithms are far quicker
        logarithms = np.log1p(slopes**2) @ copies / 2 - 1j * (np.arctan(slopes) @ copies)
        terms = np.exp(-logarithms) / (1 + 1j * step * nodes / saddle)
        total += terms.real.sum()
        if abs(terms[-1]) < 1e-13 or nodes[-1] >= _MOST_NODES:
            break
        nodes = nodes[-1] + np.arange(1, 2 * len(nodes) + 1)
    height = np.exp(-copies @ np.log1p(-saddle * values)) / -saddle
    return float(np.clip(height * total * step / np.pi, 0, 1))
