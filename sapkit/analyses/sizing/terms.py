"""What the parts of the Benchmark sizing chapter share."""

from collections.abc import Iterable

from sapkit.analyses.sizing.benchmark import BenchmarkSizing
from sapkit.plan.sizing import Sizing
from sapkit.study import Study
from sapkit.words.numbers import exact, series


def sized(study: Study) -> tuple[Sizing, BenchmarkSizing]:
    assert study.plan.sizing and study.sizing
    return study.plan.sizing, study.sizing


def rate(share: float) -> str:
    """A share that the plan gives, in full."""
    return f"{exact(100 * share)}%"


def difference(delta: float) -> str:
    """A planned difference, in points but without the word."""
    return "+" * (delta > 0) + exact(100 * delta)


def differences(deltas: Iterable[float]) -> str:
    words = series(map(difference, deltas))
    return f"{words} {'point' if words[1:] == '1' else 'points'}"


def support(half_width: float | None) -> str:
    return f"±{exact(100 * half_width)} points" if half_width else "description only"
