"""What repeated runs of each task show: pass^k, and the share of variance between tasks."""

import numpy as np

from sapkit.stats.arrays import Floats, count, mean, ratio, total


def all_of(outcomes: Floats, most: int) -> Floats:
    """For k = 1, 2, ...: the chance that k of a task's runs, drawn without replacement, are all 1.

    `outcomes` is (tasks, runs). Tasks weigh equally, and k stops at the fewest runs that a task with any has.
    """
    runs, successes = count(outcomes), total(outcomes)
    runs, successes = runs[runs > 0, None], successes[runs > 0, None]
    if not len(runs):
        return np.empty(0)
    drawn = np.arange(min(int(runs.min()), most))
    return np.cumprod((successes - drawn).clip(0) / (runs - drawn), axis=1).mean(axis=0)


def between_share(values: Floats) -> Floats:
    """The intraclass correlation of (studies, tasks, runs) by one-way analysis of variance, and at least 0."""
    sizes, levels = count(values), mean(values)
    runs, tasks = sizes.sum(axis=1), np.count_nonzero(sizes, axis=1)
    grand = mean(values.reshape(len(values), -1))
    between = ratio(total(sizes * (levels - grand[:, None]) ** 2), tasks - 1)
    within = ratio(total((values - levels[..., None]) ** 2).sum(axis=1), runs - tasks)
    typical = ratio(runs - ratio((sizes**2).sum(axis=1), runs), tasks - 1)
    share = ratio(between - within, between + (typical - 1) * within).clip(0, 1)
    return np.where(tasks > 1, share, np.nan)
