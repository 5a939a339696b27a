"""Drawing each arm's runs from a scenario, before any is lost.

A task has one level that the arms share and one that is each arm's own. Rates follow them through a probit link, and
continuous values directly or through their logarithms. When the unit is the task, every study draws new tasks.
Otherwise the claim is about one fixed set, so all studies share tasks that have exactly the scenario's means.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import scipy
from scipy import special

from sapkit.plan import Plan
from sapkit.plan.power import Outcome, Scenario
from sapkit.simulation.design import Design
from sapkit.stats.arrays import Bools, Floats

OUTLIER_SCALE = 4

_MOST_LATENT = 0.999


class Drawn(NamedTuple):
    """One arm's runs on one endpoint."""

    values: Floats
    task_means: Floats
    """Each task's rate, or the centre of its values on the modelled scale."""
    badness: Floats | None = None
    """For a continuous endpoint, each run's standard normal deviation, signed so that higher is worse."""


@dataclass(frozen=True)
class Outcomes:
    plan: Plan
    scenario: Scenario
    design: Design
    arms: list[str]
    paired: bool

    def draw(self, rng: np.random.Generator, studies: int) -> dict[str, dict[str, Drawn]]:
        """By endpoint and arm. Continuous ones come first, because failure may depend on the first of them."""
        shape = (studies, *self.design.attempted.shape[1:])
        levels = self._fixed_levels if self.design.fixed_tasks else self._levels(rng, studies)
        drawn: dict[str, dict[str, Drawn]] = {}
        for name in sorted(self.scenario.endpoints, key=self._is_binary):
            if self._is_binary(name):
                rates = self._fixed_rates[name] if self.design.fixed_tasks else self._rates(rng, name, levels[name])
                runs = self._successes(rng, name, rates, shape, next(iter(drawn.values()), {}))
            else:
                runs = self._values(rng, name, levels[name], shape)
            drawn[name] = dict(zip(self.arms, runs, strict=True))
        return drawn

    def _is_binary(self, name: str) -> bool:
        return self.plan.endpoints[name].kind == "binary"

    def _worse(self, name: str) -> int:
        return -1 if self.plan.endpoints[name].better == "higher" else 1

    def _more(self, outcome: Outcome, arm: str) -> Floats | float:
        """What each level or benchmark adds to an arm's effect."""
        return self.design.spread(outcome.effect_in) if arm in self.plan.treatments else 0

    def _values(self, rng: np.random.Generator, name: str, levels: Floats, shape: tuple[int, ...]) -> list[Drawn]:
        outcome = self.scenario.endpoints[name]
        deviations = [rng.standard_normal(shape) for _ in self.arms]
        if outcome.correlation and self.paired:
            common = np.sqrt(outcome.correlation) * rng.standard_normal(shape)
            deviations = [common + np.sqrt(1 - outcome.correlation) * apart for apart in deviations]
        apart = outcome.effect_sd**2 / 2
        arms = []
        for arm, level, deviation in zip(
            self.arms, self._mixed(levels, max(outcome.task_sd**2 - apart, 0), apart), deviations, strict=True
        ):
            effect = outcome.effect_on(arm, self.plan) + self._more(outcome, arm)
            centre = level + (
                np.log(outcome.baseline * (1 + effect)) if outcome.relative else outcome.baseline + effect
            )
            runs = deviation * (outcome.sd * self._worse(name))
            if outcome.outliers:
                runs[rng.random(shape, dtype=np.float32) < outcome.outliers] *= OUTLIER_SCALE
            runs += centre
            arms.append(Drawn(np.exp(runs, out=runs) if outcome.relative else runs, centre, deviation))
        return arms

    def _successes(
        self, rng: np.random.Generator, name: str, rates: list[Floats], shape: tuple[int, ...], cost: dict[str, Drawn]
    ) -> list[Drawn]:
        """Arms are correlated by sharing some of their chances whole."""
        outcome = self.scenario.endpoints[name]
        chances = [rng.random(shape, dtype=np.float32) for _ in self.arms]
        if outcome.correlation and self.paired:
            same = rng.random(shape, dtype=np.float32) < outcome.correlation
            chances = [np.where(same, chances[0], chance) for chance in chances]
        arms = []
        for arm, chance, rate in zip(self.arms, chances, rates, strict=True):
            if (link := self.scenario.dear_failures.get(arm)) and (badness := cost[arm].badness) is not None:
                noise = np.sqrt(1 - link**2) * special.ndtri(chance.clip(1e-9))
                chance = special.ndtr(noise - self._worse(name) * link * badness)
            arms.append(Drawn((chance < rate).astype(float), rate))
        return arms

    def _levels(self, rng: np.random.Generator, studies: int) -> dict[str, Floats]:
        """For each endpoint, standard normals of (1 + arms, studies, tasks): the shared level, then each arm's."""
        shape = (len(self.arms) + 1, studies, self.design.attempted.shape[1])
        levels: dict[str, Floats] = {
            name: rng.standard_normal(shape) if outcome.task_sd or outcome.effect_sd else np.zeros(shape)
            for name, outcome in self.scenario.endpoints.items()
        }
        for name, outcome in self.scenario.endpoints.items():
            if (share := outcome.cluster_share) and (clusters := self.design.grouping) is not None:
                common = rng.standard_normal((*shape[:2], len(clusters.categories)))[..., clusters.codes]
                levels[name] = np.sqrt(1 - share) * levels[name] + np.sqrt(share) * common
        return (
            self._with_difficulty(levels, rng.standard_normal(shape[1:])) if self.scenario.dear_hard_tasks else levels
        )

    @cached_property
    def _fixed_levels(self) -> dict[str, Floats]:
        """Evenly spaced quantiles, in an order that depends only on the endpoint and the number of tasks."""
        tasks = self.design.attempted.shape[1]
        quantiles = np.tile(special.ndtri((np.arange(tasks) + 0.5) / tasks), (len(self.arms) + 1, 1, 1))
        levels = {
            name: np.random.default_rng([tasks, *name.encode()]).permuted(quantiles, axis=-1)
            for name in self.scenario.endpoints
        }
        levels = self._with_difficulty(levels, quantiles[0])
        return {name: level / np.maximum(level.std(axis=-1, keepdims=True), 1e-9) for name, level in levels.items()}

    def _with_difficulty(self, levels: dict[str, Floats], difficulty: Floats) -> dict[str, Floats]:
        """Make a hard task worse on every endpoint."""
        share = self.scenario.dear_hard_tasks or 0
        for name, level in levels.items():
            level[0] = np.sqrt(1 - share) * level[0] + np.sqrt(share) * self._worse(name) * difficulty
        return levels

    def _mixed(self, levels: Floats, shared: float, apart: float) -> Floats:
        """Each arm's level on each task, as (arms, studies, tasks, 1), from the two variances."""
        if not self.paired:
            shared, apart = 0, shared + apart
        return (np.sqrt(shared) * levels[0] + np.sqrt(apart) * levels[1:])[..., None]

    def _probits(self, outcome: Outcome, levels: Floats) -> tuple[Floats, float]:
        """Each arm's latent level on each task, and the factor by which their spread stretches a mean's probit."""
        variance = max(outcome.task_sd**2, outcome.effect_sd**2 / 2)
        whole = _latent_share(outcome.baseline, variance)
        shared = _latent_share(outcome.baseline, variance - outcome.effect_sd**2 / 2)
        stretch = 1 / np.sqrt(1 - whole)
        return self._mixed(levels, shared, max(whole - shared, 0)) * stretch, stretch

    def _rates(self, rng: np.random.Generator, name: str, levels: Floats) -> list[Floats]:
        outcome, higher = self.scenario.endpoints[name], self._worse(name) < 0
        probits, stretch = self._probits(outcome, levels)
        rates = []
        for arm, probit in zip(self.arms, probits, strict=True):
            rate = special.ndtr(
                special.ndtri(outcome.rate(arm, self.plan, higher) + self._more(outcome, arm)) * stretch + probit
            )
            broken = outcome.broken_in(arm, self.plan)
            rates.append(np.where(rng.random(probit.shape) < broken, not higher, rate) if broken else rate)
        return rates

    @cached_property
    def _fixed_rates(self) -> dict[str, list[Floats]]:
        rates: dict[str, list[Floats]] = {}
        for name in filter(self._is_binary, self.scenario.endpoints):
            outcome = self.scenario.endpoints[name]
            for arm, probit in zip(self.arms, self._probits(outcome, self._fixed_levels[name])[0], strict=True):
                broken = np.arange(probit.size).reshape(probit.shape) < round(
                    outcome.broken_in(arm, self.plan) * probit.size
                )
                mean = outcome.baseline + outcome.effect_on(arm, self.plan)
                rates.setdefault(name, []).append(_with_mean(probit, broken, self._worse(name) > 0, mean))
        return rates


@lru_cache
def _latent_share(rate: float, variance: float) -> float:
    """The share of a probit's latent variance that makes rates with this mean vary this much."""

    def excess(share: float) -> float:
        unexplained = 2 * special.owens_t(special.ndtri(rate), np.sqrt((1 - share) / (1 + share)))
        return rate * (1 - rate) - unexplained - variance

    if variance <= 0 or excess(0) >= 0:
        return 0
    return scipy.optimize.brentq(excess, 0, _MOST_LATENT) if excess(_MOST_LATENT) > 0 else _MOST_LATENT


def _with_mean(probit: Floats, broken: Bools, bad: bool, mean: float) -> Floats:
    """The rates of a fixed set of tasks, shifted until they have this mean, or as near to it as they can come."""

    def rates(shift: float) -> Floats:
        return np.where(broken, bad, special.ndtr(probit + shift))

    mean = np.clip(mean, rates(-200).mean(), rates(200).mean())
    return rates(scipy.optimize.brentq(lambda shift: rates(shift).mean() - mean, -200, 200))
