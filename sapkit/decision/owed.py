"""The runs that each arm owes, and the analysis in which every lost one counts as a failure."""

from dataclasses import replace

import numpy as np

from sapkit.data.samples import NO_SEED, ArmRuns, Sample
from sapkit.plan import FindingSpec
from sapkit.stats.arrays import Bools, Floats, Ints


def owed_runs(spec: FindingSpec, sample: Sample) -> list[Bools]:
    """For each arm, the runs that it attempted and its holes. Arms that are not paired have no holes."""
    owed = [arm.attempted for arm in sample.arms]
    if spec.paired and sample.has_holes:
        most = list(spec.seeds_by_arm)
        if sample.planned:  # a simulated design may have another size than the plan's
            planned = [sample.by_level(sample.planned[arm]).sum(axis=3) for arm in (spec.treatment, spec.comparator)]
            most = [seeds and int(runs.min()) for seeds, runs in zip(most, planned, strict=True)]
        owed = [
            arm | holes(arm, other, sample.seeds, seeds, len(sample.levels) or 1)
            for arm, other, seeds in zip(owed, owed[::-1], most, strict=True)
        ]
    if sample.has_blank_task:
        owed = [runs & (np.arange(runs.shape[1]) > 0)[:, None] for runs in owed]
    return owed


def holes(attempted: Bools, other: Bools, seeds: Ints | None, most: int | None, levels: int = 1) -> Bools:
    """The other arm's runs that this arm lacks, though it uses their seed on some task.

    A task that only the other arm has is always at least one hole. Holes bring a task up to `most` runs at most.
    Both hold at each of a factor's `levels`.
    """
    lacking = other & ~attempted
    if not lacking.any():
        return lacking
    found = lacking & _uses_seed(attempted, seeds)
    shape = found.shape
    attempted, lacking, found = (runs.reshape(len(runs), shape[1] * levels, -1) for runs in (attempted, lacking, found))
    untouched = ~(attempted | found).any(axis=2, keepdims=True)
    found |= untouched & lacking & (lacking.cumsum(axis=2) == 1)
    if most:
        found &= found.cumsum(axis=2) <= most - attempted.sum(axis=2, keepdims=True)
    return found.reshape(shape)


def _uses_seed(attempted: Bools, seeds: Ints | None) -> Bools:
    return _tasks_with_seed(attempted, seeds) > 0


def _tasks_with_seed(marked: Bools, seeds: Ints | None) -> Ints:
    """At each place, on how many tasks that place's seed is marked. A place without a seed has 0."""
    if seeds is None:
        return marked.sum(axis=1, keepdims=True)
    study, task, place = np.nonzero(marked & (seeds != NO_SEED))
    width = seeds.max() + 2  # the last count stays 0, and is the one that `NO_SEED` reads
    counts = np.bincount(study * width + seeds[task, place], minlength=len(marked) * width)
    return counts.reshape(len(marked), width)[:, seeds]


def voided_failures(arm: ArmRuns, seeds: Ints | None) -> Bools:
    """The runs with an excluded row that recorded the bad outcome, unless it was part of an outage.

    An outage is a seed that was excluded on every one of the arm's two or more tasks.
    """
    if arm.voided is None:
        return np.zeros(arm.attempted.shape, dtype=bool)
    tasks = arm.attempted.any(axis=2).sum(axis=1)[:, None, None]
    outage = (_tasks_with_seed(~np.isnan(arm.voided), seeds) == tasks) & (tasks > 1)
    return (arm.voided == 1) & ~outage


def filled(spec: FindingSpec, sample: Sample) -> Sample | None:
    """A binary sample with the bad outcome for each lost run and each voided failure. None if there are none."""
    bad = [
        (owed & np.isnan(arm.values)) | (owed & voided_failures(arm, sample.seeds))
        for arm, owed in zip(sample.arms, owed_runs(spec, sample), strict=True)
    ]
    if not any(runs.any() for runs in bad):
        return None
    sample = replace(sample, labels=sample.labels.without(bad)) if sample.labels else sample
    return sample.with_values(np.where(runs, spec.bad, arm.values) for arm, runs in zip(sample.arms, bad, strict=True))


def at_worst(spec: FindingSpec, values: list[Floats], lost: list[Bools]) -> list[Floats]:
    """Continuous values, with each lost one at the worst that either arm has on any task."""
    worse = np.fmin if spec.sign > 0 else np.fmax
    worst = worse(*(worse.reduce(runs, axis=(1, 2), keepdims=True) for runs in values))
    return [np.where(owed & np.isnan(runs), worst, runs) for runs, owed in zip(values, lost, strict=True)]
