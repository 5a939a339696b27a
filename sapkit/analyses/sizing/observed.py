"""Size a benchmark's next version from results on this one.

The results give rates, design effects and disagreement. The differences stay the planned ones: power at an observed
difference only restates its p-value (Hoenig and Heisey 2001), so none is computed.
"""

import math
from dataclasses import dataclass

import numpy as np

from sapkit.analyses.sizing.items import Manifest
from sapkit.analyses.sizing.questions import Grade, grade
from sapkit.data.manifest import read_scores
from sapkit.plan import Plan
from sapkit.plan.sizing import can_differ
from sapkit.stats import closed_form
from sapkit.stats.proportions import clustered_rate, wilson

RESAMPLES = 4000
FEWEST_CLUSTERS = 10
"""With fewer, a percentile bootstrap is too narrow and the design effect too noisy to use."""


@dataclass(frozen=True)
class ObservedRate:
    """The comparator's results on one stratum. A rate is over the scored items; the others are missing, not wrong."""

    stratum: str
    items: int
    scored: int
    clusters: int
    rate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    method: str | None = None
    design_effect: float | None = None
    disagreement: float | None = None


@dataclass(frozen=True)
class NextCount:
    """What a planned difference takes from the observed rate, at the level that its question must reach."""

    question: str
    delta: float
    baseline: float
    available: int
    required: int | None = None
    """None if the difference would take the observed rate outside 0 to 1."""
    required_low: int | None = None
    required_high: int | None = None
    grade: Grade | None = None
    paired_required: int | None = None


def size_next_version(plan: Plan, manifest: Manifest) -> tuple[tuple[ObservedRate, ...], tuple[NextCount, ...]]:
    assert plan.sizing and plan.sizing.results
    sizing, arms = plan.sizing, plan.sizing.results
    scores = read_scores(plan, manifest.frame, arms.comparator)
    others = read_scores(plan, manifest.frame, arms.treatment) if arms.treatment else np.full(len(scores), np.nan)
    rates, counts = [], []
    for name, stratum in sizing.strata.items():
        if stratum.items is None:
            rate, resamples = _observe(name, manifest, scores, others, plan.alpha)
            rates.append(rate)
            counts += [
                _next_count(plan, asked, delta, rate, resamples)
                for asked, question in sizing.questions.items()
                if question.stratum == name and rate.scored
                for delta in question.deltas
            ]
    order = list(sizing.questions)
    return tuple(rates), tuple(sorted(counts, key=lambda count: order.index(count.question)))


def _observe(
    name: str, manifest: Manifest, scores: np.ndarray, others: np.ndarray, alpha: float
) -> tuple[ObservedRate, np.ndarray | None]:
    """The stratum's rate, and the rate and design effect of each resample if a bootstrap is sound."""
    listed = manifest.stratum(name)
    scored = listed[~np.isnan(scores[listed])]
    if not len(scored):
        return ObservedRate(name, len(listed), 0, 0), None
    planned, rate = manifest.count(scored), float(scores[scored].mean())
    if planned.clusters >= FEWEST_CLUSTERS and 0 < rate < 1:
        cluster = np.unique(manifest.cluster[scored], return_inverse=True)[1]
        # Clusters with the same successes and size are interchangeable, so the order of the rows cannot matter.
        kinds, copies = np.unique(
            [np.bincount(cluster, scores[scored]), np.bincount(cluster)], axis=1, return_counts=True
        )
        drawn = np.random.default_rng(0).multinomial(planned.clusters, copies / planned.clusters, RESAMPLES)
        resamples = np.array(clustered_rate(kinds[0], kinds[1], drawn))
        method, effect = "cluster bootstrap", float(clustered_rate(kinds[0], kinds[1], copies)[1])
        limits = np.quantile(resamples[0], [alpha / 2, 1 - alpha / 2])
    else:
        resamples, method, effect, limits = None, "Wilson", planned.design_effect, np.array([rate, rate])
    # Percentiles alone are too narrow at a rare rate, so the interval always takes in Wilson's.
    low, high = wilson(rate * len(scored) / effect, len(scored) / effect, alpha)
    low, high = np.minimum(low, limits[0]), np.maximum(high, limits[1])
    both = scored[~np.isnan(others[scored])]
    disagreement = float(np.mean(scores[both] != others[both])) if len(both) else None
    return ObservedRate(
        name, len(listed), len(scored), planned.clusters, rate, float(low), float(high), method, effect, disagreement
    ), resamples


def _next_count(plan: Plan, name: str, delta: float, seen: ObservedRate, resamples: np.ndarray | None) -> NextCount:
    assert plan.sizing and seen.rate is not None and seen.design_effect
    power, alpha = plan.sizing.power, plan.alpha / plan.sizing.questions[name].comparisons
    if not can_differ(seen.rate, delta):
        return NextCount(name, delta, seen.rate, seen.items)
    required = closed_form.two_proportions_size(seen.rate, seen.rate + delta, power, alpha, seen.design_effect)
    low = high = paired = None
    if resamples is not None:
        rates = resamples[0].clip(max(0, -delta), min(1, 1 - delta))
        counts = resamples[1] * closed_form.two_proportions_items(rates, rates + delta, power, alpha)
        low, high = map(math.ceil, np.quantile(counts, [plan.alpha / 2, 1 - plan.alpha / 2]))
    if seen.disagreement and can_differ(seen.rate, delta, seen.disagreement):
        paired = closed_form.mcnemar_size(delta, seen.disagreement, power, alpha, seen.design_effect)
    return NextCount(name, delta, seen.rate, seen.items, required, low, high, grade(seen.items, required), paired)
