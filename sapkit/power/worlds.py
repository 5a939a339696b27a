"""Drawing studies from a scenario.

A task has one level that the arms share and one that is each arm's own. Rates follow them through a probit link, and
continuous values directly or through their logarithms. Under `unit: task` every study draws new tasks. Under
`unit: pair` the claim is about one fixed set, so all studies share tasks that have exactly the scenario's means.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from sapkit.data.endpoints import endpoint_values
from sapkit.data.samples import ArmCells, Sample
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.power import Outcome, Scenario
from sapkit.power.bisection import least
from sapkit.power.design import Design
from sapkit.stats.arrays import Bools, Floats

OUTLIER_SCALE = 4


@lru_cache
def _latent_share(rate: float, variance: float) -> float:
    """The share of a probit's latent variance that makes rates with this mean vary this much."""

    def rates_variance(share: float) -> float:
        return rate * (1 - rate) - 2 * special.owens_t(special.ndtri(rate), np.sqrt((1 - share) / (1 + share)))

    return least(lambda share: rates_variance(share) >= variance, 0, 0.999) if variance > 0 else 0


@dataclass(frozen=True)
class Studies:
    """Arrays of (studies, tasks, seeds) for each arm. `raw` is NaN where a cell crashed or was not run."""

    design: Design
    raw: dict[str, dict[str, Floats]]
    values: dict[str, dict[str, Floats]]
    crashed: dict[str, Bools]

    def sample(self, spec: FindingSpec) -> Sample:
        index = self.design.cells_of(spec.pocket)
        treatment, comparator = (
            ArmCells(self.values[arm][spec.endpoint][index], self.design.attempted[index])
            for arm in (spec.treatment, spec.comparator)
        )
        return Sample(treatment, comparator, self.design.unit)


@dataclass(frozen=True)
class World:
    """A scenario, in a design, for the arms of some findings."""

    plan: Plan
    scenario: Scenario
    design: Design
    specs: tuple[FindingSpec, ...]

    @cached_property
    def arms(self) -> list[str]:
        return list(dict.fromkeys(arm for spec in self.specs for arm in (spec.treatment, spec.comparator)))

    @property
    def cells(self) -> int:
        """The size of one study's arrays."""
        return len(self.arms) * self.design.attempted.size

    def stated_truth(self, spec: FindingSpec) -> float | None:
        """What a finding estimates, on the analysed scale, where the scenario says so outright.

        It does not under a budget, for a difference of log-normal values, or for effects that vary over fixed tasks.
        """
        endpoints = self.plan.endpoints
        own, given = endpoints[spec.endpoint], endpoints.get(endpoints[spec.endpoint].given or "")
        measure = own.measure(spec.endpoint)
        outcome = next(o for name, o in self.scenario.endpoints.items() if endpoints[name].measure(name) == measure)
        a, b = (outcome.effect_on(arm, self.plan) for arm in (spec.treatment, spec.comparator))
        if own.within or (given and (given.within or given.given)):
            return None
        if spec.binary:
            return None if given else a - b
        if self.design.unit == "pair" and (outcome.effect_sd or not spec.paired) and self.design.tasks:
            return None
        if spec.ratio:
            return float(np.log1p(a) - np.log1p(b))
        return a - b if a == b or not outcome.relative else None

    def draw(self, rng: np.random.Generator, studies: int) -> Studies:
        endpoints, shape = self.plan.endpoints, (studies, *self.design.attempted.shape[1:])
        drawn = {endpoints[name].measure(name): self._runs(rng, name, shape) for name in self.scenario.endpoints}
        raw, crashed = {}, {}
        for index, arm in enumerate(self.arms):
            own = {name: drawn[endpoints[name].measure(name)][index] for name in self.plan.needed_endpoints}
            crashed[arm] = self._crashes(rng, arm, own, shape)
            absent = crashed[arm] | ~self.design.attempted
            raw[arm] = {name: np.where(absent, np.nan, runs) for name, runs in own.items()} if absent.any() else own
        return Studies(self.design, raw, {arm: endpoint_values(self.plan, raw[arm]) for arm in raw}, crashed)

    def _crashes(self, rng: np.random.Generator, arm: str, raw: dict[str, Floats], shape: tuple[int, ...]) -> Bools:
        crashed = np.zeros(shape, dtype=bool)
        if share := self.scenario.crashes_in(arm):
            crashed = rng.random(shape, dtype=np.float32) < share
        if share := self.scenario.lost_failures.get(arm, 0):
            lost = rng.random(shape, dtype=np.float32) < share
            for name in raw.keys() & self.plan.endpoints_of("binary"):
                crashed |= lost & (raw[name] == (self.plan.endpoints[name].better == "lower"))
        return crashed

    def _runs(self, rng: np.random.Generator, name: str, shape: tuple[int, ...]) -> list[Floats]:
        outcome = self.scenario.endpoints[name]
        if self.plan.endpoints[name].kind == "binary":
            rates = self._fixed_rates[name] if self.design.unit == "pair" else self._rates(rng, name, shape[0])
            chances = self._noise(rng, outcome, lambda: rng.random(shape, dtype=np.float32))
            return [(chance < rate).astype(float) for chance, rate in zip(chances, rates, strict=True)]

        def deviation() -> Floats:
            runs = outcome.sd * rng.standard_normal(shape)
            if outcome.outliers:
                runs[rng.random(shape, dtype=np.float32) < outcome.outliers] *= OUTLIER_SCALE
            return runs

        own = outcome.effect_sd**2 / 2
        levels = self._levels(rng, name, shape[0], max(outcome.task_sd**2 - own, 0), own)
        values = []
        for arm, level, runs in zip(self.arms, levels, self._noise(rng, outcome, deviation), strict=True):
            effect = outcome.effect_on(arm, self.plan)
            runs += level + (np.log(outcome.baseline * (1 + effect)) if outcome.relative else outcome.baseline + effect)
            values.append(np.exp(runs, out=runs) if outcome.relative else runs)
        return values

    @property
    def _paired(self) -> bool:
        return all(spec.paired for spec in self.specs)

    def _noise(self, rng: np.random.Generator, outcome: Outcome, draw: Callable[[], np.ndarray]) -> list[np.ndarray]:
        """Each arm's draws. Chances are correlated by sharing some whole, and deviations by a common part."""
        draws = [draw() for _ in self.arms]
        if not (outcome.correlation and self._paired):
            return draws
        if not outcome.sd:
            same = rng.random(draws[0].shape) < outcome.correlation
            return [np.where(same, draws[0], own) for own in draws]
        common = np.sqrt(outcome.correlation) * draw()
        return [common + np.sqrt(1 - outcome.correlation) * own for own in draws]

    def _levels(self, rng: np.random.Generator, name: str, studies: int, shared: float, own: float) -> Floats:
        """Each arm's level on each task, as (arms, studies, tasks, 1), from the two variances."""
        tasks = self.design.attempted.shape[1]
        if self.design.unit == "pair":
            fixed = np.random.default_rng([tasks, *name.encode()])
            quantiles = special.ndtri((np.arange(tasks) + 0.5) / tasks)
            normal = fixed.permuted(np.tile(quantiles / (quantiles.std() or 1), (len(self.arms) + 1, 1, 1)), axis=-1)
        else:
            normal = rng.standard_normal((len(self.arms) + 1, studies, tasks))
        if not self._paired:
            shared, own = 0, shared + own
        return (np.sqrt(shared) * normal[0] + np.sqrt(own) * normal[1:])[..., None]

    @cached_property
    def _fixed_rates(self) -> dict[str, list[Floats]]:
        binary = self.scenario.endpoints.keys() & self.plan.endpoints_of("binary")
        return {name: self._rates(np.random.default_rng(0), name, 1) for name in binary}

    def _rates(self, rng: np.random.Generator, name: str, studies: int) -> list[Floats]:
        outcome, higher = self.scenario.endpoints[name], self.plan.endpoints[name].better == "higher"
        variance = max(outcome.task_sd**2, outcome.effect_sd**2 / 2)
        whole = _latent_share(outcome.baseline, variance)
        shared = _latent_share(outcome.baseline, variance - outcome.effect_sd**2 / 2)
        levels = self._levels(rng, name, studies, shared, whole - shared) / np.sqrt(1 - whole)
        rates = []
        for arm, level in zip(self.arms, levels, strict=True):
            share = outcome.broken_in(arm, self.plan)
            if self.design.unit == "pair":
                broken = np.arange(level.size).reshape(level.shape) < round(share * level.size)
                rates.append(
                    _with_mean(level, broken, not higher, outcome.baseline + outcome.effect_on(arm, self.plan))
                )
            else:
                rate = special.ndtr(special.ndtri(outcome.rate(arm, self.plan, higher)) / np.sqrt(1 - whole) + level)
                rates.append(np.where(rng.random(level.shape) < share, not higher, rate))
        return rates


def _with_mean(level: Floats, broken: Bools, bad: bool, mean: float) -> Floats:
    """The rates of a fixed set of tasks, shifted until they have this mean."""

    def rates(shift: float) -> Floats:
        return np.where(broken, bad, special.ndtr(level + shift))

    return rates(least(lambda shift: float(rates(shift).mean()) >= mean, -200, 200))
