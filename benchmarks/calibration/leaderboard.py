"""How often a leaderboard's rank intervals all hold, and how often any arm beats one that is no worse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import sapkit
from benchmarks.calibration.shares import at_least, at_most, percent
from sapkit.analyses.leaderboard.board import Board
from sapkit.analyses.leaderboard.pairs import pairs_of
from sapkit.stats.arrays import Floats

HEADER = ["Endpoint", "The truth", "Arms x tasks x runs", "Any false win", "All ranks held", "uncorrected"]
HEADER += ["Real gaps found"]

Loss = Callable[[Floats, np.random.Generator], np.ndarray]
"""From the first arm's (tasks, runs), those that it leaves blank."""


@dataclass(frozen=True)
class Case:
    """Arms are equal, or fall into steps of `size` arms. On each task every arm also has an effect of its own."""

    kind: str
    truth: str
    shape: tuple[int, int, int]
    step: float = 0
    size: int = 1
    loss: Loss | None = None
    skewed: int = 0
    """How many of the last arms have log-normal values, with the same mean. Samples tend to understate theirs."""
    design: str | None = None
    """`factor` or `benchmark`. Half the arms are then better on one part, and as much worse on the other."""

    @property
    def merits(self) -> Floats:
        return self.step * (np.arange(self.shape[0]) // self.size)

    @property
    def parts(self) -> np.ndarray:
        """(tasks, runs): alternate runs are at two levels, or a fifth of the tasks are a benchmark of their own."""
        task, seed = np.indices(self.shape[1:])
        return seed % 2 if self.design == "factor" else 1 * (task < len(task) // 5)

    def draw(self, rng: np.random.Generator) -> Floats:
        arms, tasks, _ = self.shape
        values = self.merits[:, None, None] - self.merits.mean() + rng.normal(size=(tasks, 1))
        values = values + rng.normal(0, 0.5, (arms, tasks, 1)) + rng.normal(0, 0.7, self.shape)
        if self.design:
            values[::2] += self.parts - 0.5
        values[arms - self.skewed :] = np.exp(values[arms - self.skewed :]) - np.exp((1 + 0.5**2 + 0.7**2) / 2)
        values = 1.0 * (values > 0) if self.kind == "binary" else values
        if self.loss:
            values[0][self.loss(values[0], rng)] = np.nan
        return values

    def ranked(self, studies: int) -> Iterator[pd.DataFrame]:
        """Each study's pairs, with the arms as numbers. Only the values change, so the runs are read once."""
        rng, (arm, task, seed) = np.random.default_rng(0), np.indices(self.shape).reshape(3, -1)
        plan = {"endpoints": {"y": {"kind": self.kind}}, "leaderboard": {"endpoint": "y"}}
        runs = pd.DataFrame({"arm": arm, "task": task, "seed": seed, "part": self.parts[task, seed], "y": 1})
        cells = sapkit.open_study(plan | {"columns": {self.design: "part"} if self.design else {}}, runs).cells
        for _ in range(studies):
            values = {"y": self.draw(rng).ravel()}
            yield pairs_of(Board.of(replace(cells, raw=values, values=values)))


def _failures(values: Floats, rng: np.random.Generator) -> np.ndarray:
    return (values == 0) & (rng.random(values.shape) < 0.5)


def _worst_runs(values: Floats, rng: np.random.Generator) -> np.ndarray:
    return values == values.min(axis=1, keepdims=True)


def _worst_tasks(values: Floats, rng: np.random.Generator) -> np.ndarray:
    return values <= np.sort(values, axis=None)[len(values) // 20 - 1]


def cases() -> Iterator[Case]:
    yield Case("binary", "Equal arms", (10, 100, 1))
    yield Case("binary", "Equal arms", (6, 30, 5))
    yield Case("binary", "Four groups of equal arms", (40, 300, 1), step=0.4, size=10)
    yield Case("binary", "Equal; one leaves half its failures blank", (5, 40, 3), loss=_failures)
    yield Case("continuous", "Close steps", (10, 50, 1), step=0.1)
    yield Case("continuous", "Equal arms", (10, 8, 3))
    yield Case("continuous", "Four groups of equal arms", (40, 100, 1), step=0.5, size=10)
    yield Case("continuous", "Equal arms, log-normal values", (10, 20, 1), skewed=10)
    yield Case("continuous", "Equal means; half the arms log-normal", (10, 100, 1), skewed=5)
    yield Case("continuous", "Equal; one leaves each task's worst run blank", (5, 40, 3), loss=_worst_runs)
    yield Case("continuous", "Equal; one leaves its worst 5% of tasks blank", (5, 200, 1), loss=_worst_tasks)
    yield Case("binary", "Equal over two levels", (5, 40, 4), design="factor")
    yield Case("binary", "Equal over two benchmarks", (5, 60, 1), design="benchmark")
    yield Case("continuous", "Equal over two benchmarks", (5, 60, 1), design="benchmark")


def _ranks_held(merits: Floats, ahead: np.ndarray, behind: np.ndarray) -> bool:
    """Of equal arms the later one is taken to be the better, by too little for any results to show."""
    arms = len(merits)
    true = arms - np.argsort(np.argsort(merits, kind="stable"))
    best, worst = 1 + np.bincount(behind, minlength=arms), arms - np.bincount(ahead, minlength=arms)
    return bool(((best <= true) & (true <= worst)).all())


def table(studies: int) -> Iterator[list[str]]:
    yield HEADER
    for case in cases():
        merits, false, held, uncorrected, found = case.merits, [], [], [], []
        for pairs in case.ranked(studies // 10):
            ahead, behind = (pairs[name].to_numpy(object).astype(int) for name in ("ahead", "behind"))
            beats, alone, real = (
                pairs["beats"].to_numpy(),
                pairs["p"].to_numpy() <= 0.05,
                merits[ahead] > merits[behind],
            )
            false.append((beats & ~real).any())
            held.append(_ranks_held(merits, ahead[beats], behind[beats]))
            uncorrected.append(_ranks_held(merits, ahead[alone], behind[alone]))
            found.append((beats & real).sum() / max(1, (merits[:, None] > merits).sum()))
        shares = [at_most(np.array(false), 0.05), at_least(np.array(held)), percent(np.array(uncorrected))]
        size = " x ".join(map(str, case.shape))
        yield [case.kind.capitalize(), case.truth, size, *shares, percent(np.array(found)) if case.step else ""]
