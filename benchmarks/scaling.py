"""Each command, as a whole process, on a simulated study and on ten times its tasks, seeds, findings or pockets.

`python -m benchmarks.scaling` prints every time, and `make bench` the steepest rise for each command.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.measure import Row, timed

COMMANDS = {
    "init": ["init", "draft", "--from", "runs.csv"],
    "check": ["check", "plan.yaml"],
    "simulate": ["simulate", "plan.yaml"],
    "freeze": ["freeze", "plan.yaml"],
    "analyze": ["analyze", "plan.yaml", "--data", "runs.csv"],
    "table": ["table", "plan.yaml", "--data", "runs.csv"],
    "decide": ["decide", "plan.yaml", "--data", "runs.csv"],
    "report": ["report", "plan.yaml", "--data", "runs.csv"],
}


@dataclass(frozen=True)
class Size:
    """Each treatment has a finding on two endpoints in each pocket."""

    tasks: int = 200
    seeds: int = 5
    treatments: int = 1
    pockets: int = 1


USUAL = Size()
LARGER = {name: replace(USUAL, **{name: 10 * value}) for name, value in vars(USUAL).items()}


def write_study(folder: Path, size: Size) -> None:
    rng, arms = np.random.default_rng(0), ["old", *(f"new-{index}" for index in range(size.treatments))]
    arm, task, seed = np.indices((len(arms), size.tasks, size.seeds)).reshape(3, -1)
    hard, new = rng.normal(size=size.tasks)[task], arm > 0
    runs = {"arm": np.array(arms)[arm], "task": [f"task-{each}" for each in task], "seed": seed}
    runs["topic"] = [f"topic-{each % size.pockets}" for each in task]
    runs["solved"] = 1 * (rng.normal(0.8 + 0.1 * new - 0.5 * hard) > 0)
    runs["tokens"] = rng.lognormal(9 - 0.1 * new + 0.3 * hard, 0.4).round()
    pd.DataFrame(runs).to_csv(folder / "runs.csv", index=False)
    pockets = {
        f"part-{index}": {"where": {"topic": f"topic-{index}"}, "tasks": size.tasks // size.pockets}
        for index in range(size.pockets)
    }
    hoped = {
        "solved": {"baseline": 0.75, "effect": 0.03, "task_sd": 0.15},
        "tokens": {"baseline": 8000, "effect": -0.1, "relative": True, "sd": 0.4, "task_sd": 0.3},
    }
    family = {"role": "confirmatory", "comparisons": arms[1:], "endpoints": list(hoped), "pockets": list(pockets)}
    plan = {
        "simulated": True,
        "repetitions": {"confirmatory": size.seeds},
        "endpoints": {"solved": {"kind": "binary"}, "tokens": {"better": "lower", "given": "solved"}},
        "comparisons": {name: {"treatment": name, "comparator": "old"} for name in arms[1:]},
        "pockets": pockets,
        "families": {"main": family},
        "power": {"scenarios": {"hoped": {"endpoints": hoped}}},
    }
    (folder / "plan.yaml").write_text(yaml.safe_dump(plan), encoding="utf-8")


def seconds_of(size: Size) -> dict[str, float]:
    """By command. They run in the order of a study's life, on one folder."""
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder), size)
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        sapkit = Path(sys.executable).with_name("sapkit")
        return {name: timed(partial(run, [sapkit, *words]), 1) for name, words in COMMANDS.items()}


def rows() -> Iterator[Row]:
    usual, larger = seconds_of(USUAL), pd.DataFrame({name: seconds_of(size) for name, size in LARGER.items()})
    for command, times in larger.iterrows():
        steepest = times.idxmax()
        grown = f"{getattr(LARGER[steepest], steepest):,} {steepest}, the slowest of the four"
        yield Row(f"Ten times the size: `{command}`", grown, "the usual size", times.max(), usual[command], 1 / 10)


if __name__ == "__main__":
    print(pd.DataFrame({name: seconds_of(size) for name, size in ({"usual": USUAL} | LARGER).items()}).round(1))
