"""Reductions along the last axis that pass over missing values, and the types that the tests share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Levels = tuple[float, ...]
"""All that a p will be compared with, so that it need only be on the right side of each. With none it is exact."""

_NEVER_CAPPED = 1e5


class Test(NamedTuple):
    """A two-sided test in each study. `p` is NaN where the test is undefined."""

    p: Floats
    direction: Floats
    """The sign of the test statistic."""
    exact: Bools | bool = True


class Interval(NamedTuple):
    """An estimate in each study. The limits are NaN where there is no interval."""

    estimate: Floats
    low: Floats
    high: Floats


def keep_freed_memory() -> None:
    """Have glibc reuse large arrays' memory, and not ask the system for it each time, which can take a third as long
    as the work. It keeps blocks as large as the largest that it has freed, up to 32 MB. Elsewhere this does nothing."""
    np.empty(31 << 20, dtype=np.uint8)


def agreed(first: Test, second: Test, where: Bools | bool = True) -> Test:
    """Make two tests agree: the larger p, and 1 unless both lean the same way. An undefined first test stays so."""
    larger = np.where(first.direction * second.direction > 0, np.fmax(first.p, second.p), 1)
    return first._replace(p=np.where(where & ~np.isnan(first.p), larger, first.p))


def whole(values: Floats) -> Ints:
    """Rounded half away from zero, where a half on paper is a half. A missing value is 0."""
    return _zeroed(values + np.copysign(0.5 + 1e-9, values)).astype(np.int64)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """A quotient that is quietly NaN or infinite where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(np.asarray(top), np.asarray(bottom))


def only(values: Floats, kept: Bools) -> Floats:
    """`np.where(kept, values, np.nan)`, four times as fast, since it never branches. A float of all ones is NaN."""
    return (values.astype(float, copy=False).view(np.int64) | (kept.view(np.int8) - 1)).view(float)


def _zeroed(values: Floats) -> Floats:
    """With 0 for each missing value, likewise without a branch."""
    return (values.astype(float, copy=False).view(np.int64) & -(values == values).view(np.int8)).view(float)


def tally(marks: Bools) -> Ints:
    """How many of each row are true. `sum` is slow on short rows."""
    if marks.shape[-1] == 1:
        return marks[..., 0].astype(np.int64)
    narrow = np.uint8 if marks.shape[-1] < 256 else np.uint32
    return np.einsum("...i->...", marks.view(np.uint8), dtype=narrow).astype(np.int64)


def count(values: Floats) -> Ints:
    return tally(values == values)  # NaN is not equal to itself


def total(values: Floats) -> Floats:
    return np.einsum("...i->...", _zeroed(values))


def mean(values: Floats) -> Floats:
    return ratio(total(values), count(values))


def centred(values: Floats) -> Floats:
    """Each value less its row's mean. Constant values become exactly zero."""
    shifted = values - np.fmax.reduce(values, axis=-1, keepdims=True)
    return shifted - mean(shifted)[..., None]


def variance(values: Floats) -> Floats:
    """The sample variance: exactly 0 for constant values, and NaN for fewer than two."""
    return ratio(total(centred(values) ** 2), np.maximum(count(values) - 1, 0))


def positive_root(squared: Floats) -> Floats:
    """A variance's square root, or NaN where nothing varies."""
    return np.sqrt(np.where(squared > 0, squared, np.nan))


def by_level(runs: NDArray, levels: int) -> NDArray:
    """(studies, tasks, runs) as (studies, tasks, levels, runs). Without a factor, or with 0, there is one level."""
    return runs.reshape(*runs.shape[:2], levels or 1, runs.shape[2] // (levels or 1))


def pick(values: NDArray, index: Ints) -> NDArray:
    """One element of each row."""
    return np.take_along_axis(values, index[..., None], axis=-1)[..., 0]


def median(values: Floats) -> Floats:
    ordered, size = np.sort(values, axis=-1), count(values)
    return (pick(ordered, np.maximum(size - 1, 0) // 2) + pick(ordered, size // 2)) / 2


def balanced_median(values: Floats) -> Floats:
    """The median over the last two axes, when the rows of the last axis weigh equally whatever their counts."""
    weights = np.where(np.isnan(values), 0, 1 / np.maximum(count(values), 1)[..., None] / values.shape[-2])
    values, weights = (each.reshape(*values.shape[:-2], -1) for each in (values, weights))
    order = np.argsort(values, axis=-1)
    passed = np.take_along_axis(weights, order, axis=-1).cumsum(axis=-1)
    lower, upper = (pick(values, pick(order, (passed > 0.5 + slack).argmax(axis=-1))) for slack in (-1e-12, 1e-12))
    return (lower + upper) / 2


def by_size(*samples: Floats) -> Iterator[tuple[Ints, list[Floats]]]:
    """Group studies by their numbers of values. Yields their indices, and each sample sorted and without gaps."""
    sizes = np.stack([count(sample) for sample in samples], axis=1)
    for size in np.unique(sizes[sizes.all(axis=1)], axis=0):
        rows = np.flatnonzero((sizes == size).all(axis=1))
        yield rows, [np.sort(sample[rows], axis=1)[:, :n] for sample, n in zip(samples, size, strict=True)]


def resolution(*samples: Floats) -> Floats:
    """For each study, the power of ten that brings about 12 digits of its values before the decimal point.

    The scale is the largest magnitude. Above 100,000 it is at most 1,000 times the median one, so that one diverged
    run cannot round the other differences to zero.
    """
    flat = [sample.reshape(len(sample), -1) for sample in samples]
    low, high = (end.reduce([end.reduce(sample, axis=1) for sample in flat]) for end in (np.fmin, np.fmax))
    scale, least = np.maximum(high, -low), np.maximum(low, -high)  # no magnitude is below `least`
    if (large := scale > np.maximum(1000 * least, _NEVER_CAPPED)).any():
        magnitudes = np.abs(np.concatenate([sample[large] for sample in flat], axis=1))
        typical = median(np.where(magnitudes > 0, magnitudes, np.nan))
        scale[large] = np.minimum(scale[large], np.maximum(1000 * typical, _NEVER_CAPPED))
    return 10.0 ** np.minimum(11 - np.floor(np.log10(np.where(scale > 0, scale, 1))), 300)


def subtract(first: Floats, second: Floats) -> Floats:
    """A difference that is only the operands' rounding error is zero."""
    difference = first - second
    difference *= np.abs(difference) > 1e-14 * np.abs(first)
    difference += 0.0  # not minus zero
    return difference


def snap(values: Floats, per_study: Floats) -> Floats:
    """Round to a `resolution`, so that values equal on paper are equal."""
    factor = per_study.reshape(-1, *[1] * (values.ndim - 1))
    scaled = values * factor
    return np.divide(np.rint(scaled, out=scaled), factor, out=scaled)
