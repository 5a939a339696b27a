"""A scenario in a design, and the studies drawn from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sapkit.data.endpoints import endpoint_values
from sapkit.data.labels import Labels
from sapkit.data.samples import ArmRuns, Sample
from sapkit.plan import FindingSpec, Plan
from sapkit.plan.drawing import drawn_order
from sapkit.plan.looks import Look
from sapkit.plan.power import Outcome, Scenario
from sapkit.simulation.design import Design
from sapkit.simulation.judging import drawn_in, judged
from sapkit.simulation.losses import Losses, lose
from sapkit.simulation.outcomes import Drawn, Outcomes
from sapkit.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Studies:
    """Arrays of (studies, tasks, seeds), by arm and then by endpoint. A run that was lost or not made is NaN."""

    design: Design
    raw: dict[str, dict[str, Floats]]
    values: dict[str, dict[str, Floats]]
    losses: dict[str, Losses]
    task_means: dict[str, dict[str, Floats]]
    """(studies, tasks, 1): what each task's runs are drawn around, which no real study knows."""
    labels: dict[str, dict[str, Floats]] = field(default_factory=dict)
    """For a judged endpoint, the true raw values on the drawn tasks. `raw` and `values` are then the judge's."""
    labelled: dict[str, dict[str, Floats]] = field(default_factory=dict)
    """Every true value, after any budget. Only those of drawn tasks are read."""
    drawn: dict[str, Bools] = field(default_factory=dict)
    """By judged endpoint alone: its drawn tasks."""

    def sample(self, spec: FindingSpec) -> Sample:
        index = self.design.runs_of(spec.pocket)
        treatment, comparator = (self._arm(arm, spec) for arm in (spec.treatment, spec.comparator))
        cut = (ArmRuns._make(None if part is None else part[index] for part in arm) for arm in (treatment, comparator))
        design = self.design
        planned = {arm: design.made_by(arm)[index] for arm in (spec.treatment, spec.comparator)}
        groups = None if design.grouping is None else design.grouping[index[1]].remove_unused_categories()
        sample = Sample(treatment, comparator, planned=planned, levels=design.levels, groups=groups)
        sample = sample.with_arms(cut).at_levels(spec.levels)
        if not spec.judged:
            return sample
        labels = [self.labelled[arm][spec.endpoint][index] for arm in (spec.treatment, spec.comparator)]
        drawn = self.drawn[spec.endpoint][index[1]]
        return replace(sample, labels=Labels.of(labels, [arm.values for arm in sample.arms], drawn))

    def _arm(self, arm: str, spec: FindingSpec) -> ArmRuns:
        losses = self.losses[arm]
        runs = ArmRuns(self.values[arm][spec.endpoint], losses.attempted)
        if spec.binary:
            return runs._replace(voided=losses.voided(spec.endpoint, spec.bad))
        return runs._replace(raw=self.raw[arm][spec.endpoint]) if spec.given else runs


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
    def size(self) -> int:
        """The runs in one study's arrays."""
        return len(self.arms) * self.design.attempted.size

    @property
    def work(self) -> int:
        """What one study costs to simulate: its runs, or, if they are more, its decisive findings' pairs."""
        design = self.design
        return max(self.size, sum(design.attempted[design.runs_of(spec.pocket)].size for spec in self.plan.decisive))

    @property
    def runs(self) -> int:
        """The runs that one study makes, in all arms."""
        return sum(int(self.design.made_by(arm).sum()) for arm in self.arms)

    @cached_property
    def looks(self) -> tuple[Look, ...]:
        """The plan's interim looks, at the same shares of this design."""
        if not (looks := self.plan.looks):
            return ()
        return looks.schedule(self.plan, self.design.attempted.shape[1 if looks.by == "tasks" else 2])

    @cached_property
    def turns(self) -> Ints:
        """Each task's place in the order in which looks by tasks take them."""
        assert self.plan.looks
        labels = [label for group in self.design.groups for label in group.labels]
        turn = {label: place for place, label in enumerate(drawn_order(labels, self.plan.looks.seed))}
        return np.array([turn[label] for label in labels])

    def outcome(self, endpoint: str) -> Outcome:
        return self.scenario.endpoints[self._described_as(endpoint)]

    def _described_as(self, name: str) -> str:
        """The scenario's name for an endpoint: any that reads the same columns."""
        endpoints = self.plan.endpoints
        return next(
            key for key in self.scenario.endpoints if endpoints[key].measure(key) == endpoints[name].measure(name)
        )

    def stated_truth(self, spec: FindingSpec) -> float | None:
        """What a finding estimates, on the analysed scale, where the scenario says so outright.

        It does not under a budget, for a difference of log-normal values, or for effects that vary over fixed tasks.
        """
        endpoints, outcome = self.plan.endpoints, self.outcome(spec.endpoint)
        given = endpoints.get(spec.given or "")
        a, b = (outcome.effect_on(arm, self.plan) for arm in (spec.treatment, spec.comparator))
        if endpoints[spec.endpoint].within or (given and (given.within or given.given)):
            return None
        if outcome.effect_in or spec.between:
            return None if outcome.effect_in else 0
        if spec.binary:
            return None if given else a - b
        if spec.unit == "run" and spec.test == "t" and not outcome.relative:
            return a - b
        if spec.unit != "task" and (outcome.effect_sd or not spec.paired) and self.design.tasks:
            return None
        if spec.ratio:
            return float(np.log1p(a) - np.log1p(b))
        return a - b if a == b or not outcome.relative else None

    @cached_property
    def _outcomes(self) -> Outcomes:
        paired = all(spec.paired for spec in self.specs)
        return Outcomes(self.plan, self.scenario, self.design, self.arms, paired)

    @cached_property
    def prices(self) -> tuple[float, ...]:
        """The mean tokens and money that a run costs. Each is NaN unless an endpoint of the scenario counts it."""
        names = [self.plan.counting(what, self.scenario.endpoints) for what in ("tokens", "money")]
        drawn = self._outcomes.draw(np.random.default_rng(0), 1 + 200_000 // self.size) if any(names) else {}
        return tuple(float(np.mean([arm.values for arm in drawn[name].values()])) if name else np.nan for name in names)

    def draw(self, rng: np.random.Generator, studies: int) -> Studies:
        by_name = self._outcomes.draw(rng, studies)
        raw, losses, means = {}, {}, {}
        for arm in self.arms:
            drawn: dict[str, Drawn] = {
                name: by_name[self._described_as(name)][arm] for name in self.plan.needed_endpoints
            }
            raw[arm], losses[arm] = lose(rng, self.plan, self.scenario, arm, drawn, self.design.made_by(arm))
            means[arm] = {name: runs.task_means for name, runs in drawn.items()}
        values = {arm: endpoint_values(self.plan, raw[arm]) for arm in raw}
        return self._judged(rng, Studies(self.design, raw, values, losses, means))

    def _judged(self, rng: np.random.Generator, true: Studies) -> Studies:
        """The studies as a judge scores them, with the truth as the labels of the drawn tasks."""
        plan = self.plan
        if not (names := [name for name in plan.references if name in plan.needed_endpoints]):
            return true
        drawn, raw, labels = {name: drawn_in(plan, self.design, name) for name in names}, {}, {}
        for arm, truth in true.raw.items():
            raw[arm] = truth | {
                name: judged(rng, plan.endpoints[name], self.outcome(name), truth[name]) for name in names
            }
            labels[arm] = {name: np.where(drawn[name][:, None], truth[name], np.nan) for name in names}
        values = {arm: endpoint_values(plan, raw[arm]) for arm in raw}
        return replace(true, raw=raw, values=values, labels=labels, labelled=true.values, drawn=drawn)
