"""The interquartile mean (IQM) of runs across tasks, with a stratified bootstrap (Agarwal et al. 2021)."""

from dataclasses import replace

import numpy as np

from sapkit.stats.arrays import Floats, Ints, count
from sapkit.stats.means import MeanDifference
from sapkit.stats.resampling import Stream

RESAMPLES = 2_000
"""A standard error needs fewer than a tail does."""


def _weighted(values: Floats, weights: Floats) -> Floats:
    """The mean of the middle half of ascending values, for each row of weights.

    As in SciPy's `trim_mean`, a quarter of the n values, rounded down, is cut from each end.
    """
    cut = len(values) // 4 / len(values)
    passed = weights.cumsum(axis=1)
    passed /= passed[:, -1:]
    np.clip(passed, cut, 1 - cut, out=passed)
    return (passed @ (values - np.append(values[1:], 0)) - cut * values[0]) / (1 - 2 * cut)


def interquartile_mean(runs: Floats) -> float:
    """Of one arm's (tasks, runs), with tasks weighing equally."""
    sizes, values = count(runs), runs[~np.isnan(runs)]
    order = np.argsort(values, kind="stable")
    return float(_weighted(values[order], 1 / np.repeat(sizes, sizes)[None, order])[0])


def _times_drawn(rng: np.random.Generator, draws: int, sizes: Ints) -> Floats:
    """How often each member of consecutive strata is drawn, per draw from its stratum.

    A stratum of n gives n - 1 draws, which removes the bootstrap's understatement of variance in small strata.
    """
    taken, members = np.maximum(sizes - 1, 1), int(sizes.sum())
    chosen = (rng.random((draws, taken.sum())) * np.repeat(sizes, taken)).astype(np.int64)
    chosen += np.repeat(sizes.cumsum() - sizes, taken) + members * np.arange(draws)[:, None]
    return np.bincount(chosen.ravel(), minlength=draws * members).reshape(draws, members) / np.repeat(taken, sizes)


def _replicates(runs: Floats, stream: Stream, resample_tasks: bool) -> tuple[float, Floats]:
    """One arm's IQM and its resampled values. Arms with the same counts get the same draws, which keeps the pairs."""
    sizes = count(runs)
    values, task = runs[~np.isnan(runs)], np.repeat(np.arange(len(runs)), sizes)
    order = np.argsort(values, kind="stable")
    ordered, task = values[order], task[order]
    parts = []
    for rng, draws in stream.blocks(len(runs) if resample_tasks else len(values)):
        if resample_tasks:
            parts.append(_weighted(ordered, _times_drawn(rng, draws, np.array([len(runs)]))[:, task] / sizes[task]))
        else:
            parts.append(_weighted(ordered, _times_drawn(rng, draws, sizes)[:, order]))
    return interquartile_mean(runs), np.concatenate(parts)


def independent_iqm_difference(first: Floats, second: Floats, stream: Stream) -> MeanDifference:
    """As `iqm_difference`, for arms whose runs are resampled apart within each task. Each needs two runs a task."""
    estimate, parts, freedoms = np.full(len(first), np.nan), *np.full((2, len(first), 2), np.nan)
    stream = replace(stream, resamples=min(stream.resamples, RESAMPLES))
    for study, arms in enumerate(zip(first, second, strict=True)):
        fewest = np.minimum(*map(count, arms))
        if not fewest.any():
            continue
        shared = [np.sort(arm[fewest > 0], axis=1) for arm in arms]  # so that the order of the rows changes nothing
        means, drawn = zip(*(_replicates(arm, stream, resample_tasks=False) for arm in shared), strict=True)
        estimate[study], spreads = means[0] - means[1], np.std(drawn, axis=1, ddof=1)
        if not (fewest == 1).any() and spreads.max() > 1e-12 * max(np.nanmax(np.abs(arm)) for arm in shared):
            parts[study], freedoms[study] = spreads**2, [(count(arm) - 1).sum() / 2 for arm in shared]
    return MeanDifference.stratified(estimate, parts, freedoms)


def iqm_difference(first: Floats, second: Floats, stream: Stream, *, resample_tasks: bool) -> MeanDifference:
    """The difference of two arms' IQMs, from (studies, tasks, runs), with tasks weighing equally.

    Runs are resampled within each task, or whole tasks if `resample_tasks`; in the first case the arms must have
    values in the same places. The bootstrap gives the standard error, and Student's t the rest, on half the usual
    degrees of freedom because half the values are trimmed. Percentiles reject far too often with few runs.
    """
    estimate, error, freedom = np.full((3, len(first)), np.nan)
    stream = replace(stream, resamples=min(stream.resamples, RESAMPLES))
    for study, (a, b) in enumerate(zip(first, second, strict=True)):
        shared = (count(a) > 0) & (count(b) > 0)
        if not shared.any():
            continue
        (of_a, drawn_a), (of_b, drawn_b) = (_replicates(arm[shared], stream, resample_tasks) for arm in (a, b))
        estimate[study], spread = of_a - of_b, np.std(drawn_a - drawn_b, ddof=1)
        if spread > 1e-12 * max(np.nanmax(np.abs(a)), np.nanmax(np.abs(b))):
            error[study] = spread
            freedom[study] = max(1, (shared.sum() - 1 if resample_tasks else (count(a[shared]) - 1).sum()) / 2)
    return MeanDifference(estimate, error, freedom, np.full_like(error, np.nan))
