"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    job: str
    input: str
    baseline: str
    ours_seconds: float
    baseline_seconds: float
    target: float
    """The least acceptable ratio of the baseline's time to ours."""
    note: str = ""


def timed(job: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
