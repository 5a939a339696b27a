"""`sapkit analyze` on a million simulated cells, as a whole process, against only loading them with pandas.

Run `python -m benchmarks.reading 10000000` for another size.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Row, timed

PLAN = """\
unit: {unit}
endpoints:
  reliability: {{kind: binary, column: success}}
  cost: {{sum: [{costs}], better: lower, given: reliability}}
comparisons:
  primary: {{treatment: new, comparator: old}}
families:
  main: {{role: confirmatory, comparisons: [primary], endpoints: [reliability, cost]}}
"""
BASELINE = "import sys, pandas, scipy.stats; pandas.read_csv(sys.argv[1])"
SHAPES = ((500, "task", "tokens"), (1, "task", "tokens"), (500, "pair", "seconds"))
"""Seeds for each task, the unit, and the cost: three columns of counts, or one of floats that are all distinct."""


def write_study(folder: Path, cells: int, seeds: int, unit: str, cost: str) -> None:
    rng = np.random.default_rng(0)
    row = rng.permutation(cells)
    costs = {"seconds": rng.lognormal(3, 1, cells)}
    if cost == "tokens":
        costs = {f"{kind}_tokens": rng.integers(50_000, size=cells) for kind in ("input", "output", "cache_creation")}
    columns = {
        "task": "task-" + pd.Series(row // 2 // seeds).astype(str),
        "seed": row // 2 % seeds,
        "arm": np.where(row % 2, "new", "old"),
        "success": rng.random(cells) < 0.8,
    }
    pd.DataFrame(columns | costs).to_csv(folder / "cells.csv", index=False)
    (folder / "plan.yaml").write_text(PLAN.format(unit=unit, costs=", ".join(costs)), encoding="utf-8")


def run(command: list[str], peaks: list[float]) -> None:
    """Run to the end, and add the process's peak memory in GB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)


def rows(cells: int = 1_000_000) -> Iterator[Row]:
    for seeds, unit, cost in SHAPES:
        with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as pool:
            folder, peaks = Path(name), list[float]()
            pool.submit(write_study, folder, cells, seeds, unit, cost).result()  # a child inherits its parent's peak
            data = str(folder / "cells.csv")
            ours = [str(Path(sys.executable).with_name("sapkit")), "analyze", name, "--data", data]
            seconds = timed(partial(run, ours, peaks))
            yield Row(
                job="`sapkit analyze`, whole process",
                input=f"{cells:,} runs: {cells // 2 // seeds:,} tasks x {seeds} seeds, unit {unit}, {cost}",
                baseline="importing pandas and `scipy.stats`, and `read_csv`",
                ours_seconds=seconds,
                baseline_seconds=timed(partial(run, [sys.executable, "-c", BASELINE, data], [])),
                target=1 / 1.5,
                note=f"peak memory {max(peaks):.2f} GB",
            )


if __name__ == "__main__":
    for row in rows(*map(int, sys.argv[1:])):
        print(f"{row.input}: {row.ours_seconds:.2f} s against {row.baseline_seconds:.2f} s, {row.note}")
