"""A mean from a judge's values on every unit and reference values on a random few: PPI++ (Angelopoulos et al. 2023).

Two changes suit it to few labels. The interval is Student's on n - 2 degrees of freedom, and one `step` is added to
the squared residuals, so that a sample without a disagreement does not claim a perfect judge.
"""

from typing import NamedTuple

import numpy as np

from sapkit.stats.arrays import Floats, centred, count, mean, positive_root, ratio, total, variance
from sapkit.stats.means import MeanDifference


class Corrected(NamedTuple):
    means: MeanDifference
    weight: Floats
    """How far the judge is relied on: at 0 the labels stand alone."""
    covariance: Floats
    """Of the labels and the judge, over the labelled units."""
    judge_variance: Floats
    """Over all units."""
    squares: Floats
    """The sum of the squared residuals of the labelled units."""
    rest_variance: Floats
    """The judge's, over the units without labels."""


def corrected(judged: Floats, labelled: Floats, step: Floats) -> Corrected:
    """From (studies, units). `labelled` is NaN where a unit has no label, and both are where there is no unit."""
    known, rest = judged + 0 * labelled, np.where(np.isnan(labelled), judged, np.nan)
    n, others, spread = count(labelled), count(rest), variance(judged)
    together = mean(centred(labelled) * centred(known))
    weight = np.where((others > 1) & (spread > 0), ratio(together * others, (others + n) * spread), 0).clip(0, 1)
    squares = total(centred(labelled - weight[:, None] * known) ** 2)
    rest_spread = variance(rest)
    error = standard_error(squares + step, n, weight, np.nan_to_num(ratio(rest_spread, others)))
    freedom, deviation = np.where(n > 2, n - 2, np.nan), np.sqrt(variance(labelled))
    estimate = adjusted_mean(judged, labelled, weight)
    means = MeanDifference(estimate, error, freedom, np.where(deviation > 0, deviation, np.nan))
    return Corrected(means, weight, together, spread, squares, rest_spread)


def adjusted_mean(judged: Floats, labelled: Floats, weight: Floats) -> Floats:
    """The labels' mean, moved by the judge's `gap` at this weight."""
    return mean(labelled) + weight * gap(judged, labelled)


def gap(judged: Floats, labelled: Floats) -> Floats:
    """The judge's mean on the units without labels, less that on those with; 0 if there are none of either."""
    return np.nan_to_num(mean(np.where(np.isnan(labelled), judged, np.nan)) - mean(judged + 0 * labelled))


def standard_error(squares: Floats, labelled: np.ndarray, weight: Floats, variance_of_rest: Floats) -> Floats:
    """From the squared residuals of the labelled units, and the variance of the judge's mean over the others."""
    squared = ratio(squares, np.where(labelled > 2, labelled * (labelled - 2), np.nan)) + weight**2 * variance_of_rest
    return positive_root(squared)
