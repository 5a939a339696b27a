"""The `power` block: the worlds in which the whole plan is simulated."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from sapkit.plan.base import Block, Count, Described, Level, Name, Names, Problem, Share, unknown
from sapkit.plan.stated import Stated

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

NO_EFFECT, PILOT, PESSIMISTIC = "no effect", "pilot fit", "pilot, pessimistic"

LOSSES = ("lost_failures", "rerun_failures", "unlogged", "blank_worst", "dear_failures")
"""A scenario's keys that say, for each arm, how its losses depend on its results."""
_READS = {"rerun_failures": {"binary"}, "blank_worst": {"continuous"}, "dear_failures": {"binary", "continuous"}}

Spread = Annotated[float, Field(ge=0)]


def _one_or_each(value: Any) -> str:
    return "[each]" if isinstance(value, dict) else "[one]"


Effects = Annotated[
    Annotated[float, Tag("[one]")] | Annotated[dict[Name, float], Tag("[each]")], Discriminator(_one_or_each)
]
Shares = Annotated[
    Annotated[Share, Tag("[one]")] | Annotated[dict[Name, Share], Tag("[each]")], Discriminator(_one_or_each)
]


class Outcome(Block):
    """How one endpoint behaves in a scenario, before any budget or condition."""

    baseline: float
    """The comparator's success rate, or its typical value."""
    effect: Effects = 0.0
    """The true change from the baseline, averaged over tasks: a number for the treatment, or `{ARM: NUMBER}`."""
    sd: Spread = 0.0
    """The SD between runs of one task and arm. A continuous endpoint needs it."""
    task_sd: Spread = 0.0
    """How much tasks differ: the SD of their rates or typical values."""
    effect_sd: Spread = 0.0
    """How much the effect varies: its SD across tasks."""
    relative: bool = False
    """Values are log-normal, as costs are. `effect` is then a share (-0.2 is 20% less), and SDs are of logarithms."""
    outliers: Share = 0.0
    """Heavier tails: the share of runs whose deviation is four times as large."""
    broken_tasks: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of tasks on which the treatment always has the bad outcome. The others make up the `effect`."""
    correlation: Share = 0.0
    """Between two arms' runs on the same task and seed."""
    effect_in: dict[Name, float] = {}
    """`{LEVEL or BENCHMARK: NUMBER}`: what is added to the treatment's `effect` there."""
    cluster_share: Share | None = None
    """With `columns.cluster`: the share of the variance in tasks' values and effects that lies between clusters."""

    def effect_on(self, arm: str, plan: "Plan") -> float:
        if isinstance(self.effect, dict):
            return self.effect.get(arm, 0)
        return self.effect if arm in plan.treatments else 0

    def broken_in(self, arm: str, plan: "Plan") -> float:
        return self.broken_tasks if arm in plan.treatments else 0

    def rate(self, arm: str, plan: "Plan", higher: bool) -> float:
        """An arm's rate on the tasks that it does not break."""
        broken = self.broken_in(arm, plan)
        return round((self.baseline + self.effect_on(arm, plan) - broken * (not higher)) / (1 - broken), 12)

    def misfits(self, plan: "Plan", name: str) -> Iterator[Problem]:
        endpoint = plan.endpoints[name]
        binary = endpoint.kind == "binary"
        for key in ("sd", "relative", "outliers") if binary else ("broken_tasks",):
            if getattr(self, key):
                yield key, f"it does not apply to a {endpoint.kind} endpoint. Remove it."
        if isinstance(self.effect, dict):
            yield from unknown("effect", self.effect, plan.compared_arms, "compared arm")
        for arm in plan.compared_arms:
            if binary and not 0 <= (rate := self.rate(arm, plan, endpoint.better == "higher")) <= 1:
                yield "", f"it gives {arm!r} a rate of {rate:g}. Rates are shares: 0.05 is five points."
            if self.relative and (self.baseline <= 0 or self.effect_on(arm, plan) <= -1):
                yield "", "`relative` needs a positive baseline, and an effect above -1: -0.2 is 20% less."
        yield from self._design_misfits(plan, name)
        most = max(self.baseline * (1 - self.baseline), 0) ** 0.5
        if binary and max(self.task_sd, self.effect_sd / 2**0.5) > most:
            yield (
                "task_sd",
                f"rates that average {self.baseline:g} cannot vary so much. Their SD is at most {most:.3g}.",
            )
        if not binary and not self.sd:
            yield "sd", "a continuous endpoint needs the SD between runs. Add it."
        if endpoint.scale == "ratio" and not self.relative:
            yield "relative", "an endpoint with `scale: ratio` needs positive values. Add `relative: true`."

    def _design_misfits(self, plan: "Plan", name: str) -> Iterator[Problem]:
        endpoint = plan.endpoints[name]
        yield from unknown("effect_in", self.effect_in, plan.levels or plan.benchmarks, "registered level or benchmark")
        for arm, (where, more) in product(plan.treatments, self.effect_in.items()):
            if endpoint.kind == "binary" and not 0 <= self.rate(arm, plan, endpoint.better == "higher") + more <= 1:
                yield f"effect_in.{where}", f"it takes the rate of {arm!r} outside 0 to 1. Rates are shares."
            if self.relative and self.effect_on(arm, plan) + more <= -1:
                yield f"effect_in.{where}", "with it the effect must stay above -1: -0.2 is 20% less."
        if self.cluster_share is not None and not plan.columns.cluster:
            yield "cluster_share", "the plan has no `columns.cluster`. Remove it."
        if self.cluster_share is None and plan.columns.cluster and (self.task_sd or self.effect_sd):
            yield "cluster_share", "power depends on how alike a cluster's tasks are. Add it, from 0 to 1."


class Scenario(Described):
    """One guess at the truth."""

    endpoints: dict[Name, Outcome]
    """Each endpoint that a finding reads, with those that it depends on."""
    tasks: Count | None = None
    """Tasks in the primary pocket, in place of `power.tasks`."""
    seeds: Count | None = None
    """Seeds in the primary pocket, in place of `power.seeds`."""
    crashes: Shares = 0.0
    """The share of runs that give no result: a number for every arm, or `{ARM: SHARE}`."""
    lost_failures: dict[Name, Share] = {}
    """`{ARM: SHARE}`: the share of an arm's bad binary outcomes that are logged as crashes."""
    rerun_failures: dict[Name, Share] = {}
    """`{ARM: SHARE}`: the share of an arm's bad binary outcomes that are voided and run once more."""
    unlogged: dict[Name, Share] = {}
    """`{ARM: SHARE}`: the share of an arm's crashes that write no row."""
    blank_worst: dict[Name, Share] = {}
    """`{ARM: SHARE}`: the share of an arm's continuous values, the worst for their task, that are left blank."""
    dear_failures: dict[Name, Share] = {}
    """`{ARM: CORRELATION}`: how closely a run's failure follows its first continuous endpoint. At 1, the arm fails
    exactly its dearest runs. Its rate stays as stated."""
    dear_hard_tasks: Share | None = None
    """The correlation between a task's levels on any two endpoints, so that hard tasks are also dear."""
    confounded: Literal["one_task", "one_run"] | None = None
    """The spreads come from a pilot with one task, or with one run a task. It cannot tell tasks from seeds, so sapkit
    advises on neither."""

    def without_bias(self) -> "Scenario":
        """With no losses that depend on a run's result."""
        return self.model_copy(update={key: {} for key in LOSSES})

    def crashes_in(self, arm: str) -> float:
        return self.crashes.get(arm, 0) if isinstance(self.crashes, dict) else self.crashes

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        yield from unknown("endpoints", self.endpoints, plan.endpoints, "endpoint")
        for key in ("crashes", *LOSSES):
            shares = getattr(self, key)
            yield from unknown(key, shares if isinstance(shares, dict) else (), plan.compared_arms, "compared arm")
        kinds = {plan.endpoints[name].kind for name in self.endpoints}
        for key, needed in _READS.items():
            if getattr(self, key) and (lacking := needed - kinds):
                yield key, f"it needs a {lacking.pop()} endpoint in the scenario. Add one, or remove it."
        for name, outcome in self.endpoints.items():
            yield from ((f"endpoints.{name}.{key}", message) for key, message in outcome.misfits(plan, name))
        described = {plan.endpoints[name].measure(name) for name in self.endpoints}
        for name in plan.needed_endpoints:
            if plan.endpoints[name].measure(name) not in described:
                yield "endpoints", f"the plan's findings read {name!r}. Add it, with at least a `baseline`."


class DesignGrid(Block):
    """The designs that are compared for power and price."""

    tasks: Annotated[tuple[Count, ...], Field(max_length=12)] = ()
    """Task counts. By default half, once, twice and, up to 5,000 runs, four times the plan's."""
    seeds: Annotated[tuple[Count, ...], Field(max_length=12)] = ()
    """Seed counts, with the same default."""
    scenario: Name | None = None
    """The scenario that they are tried in. By default the first."""


class StatedPower(Described):
    """A published power of the signed-rank test on normal differences, which sapkit audits."""

    pairs: Annotated[int, Field(ge=1, le=100_000)]
    """The number of pairs."""
    effect: float = 1.0
    """The mean difference, in SDs of the differences."""
    alpha: Level | None = None
    """The level, by default the plan's."""
    power: Stated
    """The stated power."""


class Power(Block):
    """Whether the plan can succeed."""

    scenarios: dict[Name, Scenario] = {}
    """Named scenarios. One with no effect is always added."""
    pilot: Names = ()
    """Pilot results, relative to the plan. They add a fitted scenario and a pessimistic one."""
    tasks: Count | None = None
    """Tasks in the primary pocket, by default those registered. With neither, the study has no tasks."""
    seeds: Count | None = None
    """Seeds in the primary pocket, by default those registered."""
    wanted: Level = 0.8
    """The wanted chance of a `supported` verdict."""
    studies: Annotated[int, Field(ge=100, le=10**7)] | None = None
    """Simulated studies for each scenario: 20,000, or 1,000 if a test resamples. A study of over 1,000 runs gets fewer,
    down to 2,000. A grid's designs get a tenth, and findings with no say in the verdict a tenth or 1,000."""
    seed: Annotated[int, Field(ge=0)] = 0
    """The simulation's random seed."""
    grid: DesignGrid = DesignGrid()
    """Other designs to try."""
    stated: tuple[StatedPower, ...] = ()
    """Stated powers to audit."""

    @property
    def simulates(self) -> bool:
        return bool(self.scenarios or self.pilot)

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        for name in {NO_EFFECT, PILOT, PESSIMISTIC} & set(self.scenarios):
            yield f"scenarios.{name}", "sapkit adds a scenario of this name. Choose another."
        fitted = [PILOT, PESSIMISTIC] if self.pilot else []
        yield from unknown("grid.scenario", [self.grid.scenario], [*self.scenarios, *fitted], "scenario")
        if self.simulates and not plan.decisive:
            yield "", "there is nothing to simulate. Add a confirmatory or exploratory family."
