"""The plan: one schema, with optional blocks."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, model_validator
from pydantic_core import PydanticCustomError

from sapkit.plan.base import Block, Filter, Level, Name, Names, Problem
from sapkit.plan.claims import Claim
from sapkit.plan.comparison_sets import expand_comparisons
from sapkit.plan.contract import Contract
from sapkit.plan.experiment import (
    Arm,
    Boundaries,
    Columns,
    Comparison,
    Endpoint,
    Family,
    Pocket,
    Repetitions,
    Tasks,
    Unit,
)
from sapkit.plan.findings import FindingSpec, expand
from sapkit.plan.layout import Layout
from sapkit.plan.power import Power
from sapkit.plan.registration import Shakedown, Sources
from sapkit.plan.rules import Rules
from sapkit.plan.sizing import Sizing

MAX_FINDINGS = 100_000


class Plan(Block):
    """A study's statistical analysis plan."""

    title: Name = "Statistical analysis plan"
    """The report's title."""
    description: str | None = None
    """The question that the study asks. It opens the report."""
    alpha: Level = 0.05
    """The level of the two-sided tests. Intervals are at 1 - alpha, unadjusted."""
    unit: Unit = "task"
    """`task`: the claim is about tasks in general. `pair`: it is about the registered tasks only."""
    tasks: Tasks | None = None
    """The registered tasks, as ids or a count."""
    data: Names = ()
    """Results files or globs, relative to the plan. `--data` replaces them."""
    layout: Layout = Layout()
    """How the results files are arranged, when they are not one row per cell."""
    simulated: bool = False
    """The results are simulated, and the report says so."""
    columns: Columns = Columns()
    """The files' names for the arm, task and seed."""
    arms: dict[Name, Arm] = {}
    """Descriptions of the arms."""
    endpoints: dict[Name, Endpoint] = {}
    """What is measured."""
    comparisons: dict[Name, Comparison] = {}
    """Which arms are compared. `{each_against: ARM}` or `{all_pairs: [ARMS]}` stands for several comparisons."""
    pockets: dict[Name, Pocket] = {}
    """Registered subsets of tasks. The pocket `all` is built in."""
    repetitions: Repetitions = Repetitions()
    """How many seeds each task has in each arm."""
    families: dict[Name, Family] = {}
    """The findings, grouped for correction."""
    inclusion: Filter = {}
    """`{COLUMN: VALUE or [VALUES]}`: a cell must meet all to be analysed."""
    boundaries: Boundaries | None = None
    """Segments of the runs, of which one is analysed."""
    rules: Rules = Rules()
    """The success rule, the veto, the attrition rule and the guards."""
    power: Power | None = None
    """Scenarios under which the whole plan is simulated."""
    sizing: Sizing | None = None
    """Whether a benchmark has enough items for its questions."""
    contract: Contract | None = None
    """A staged contract on a benchmark's difficulty axes."""
    claims: dict[Name, Claim] = {}
    """A paper's sentences, each tied to a finding or to an arm's summary."""
    shakedown: Shakedown | None = None
    """Exit conditions that must be met before runs count as data."""
    control: Names = ()
    """Files, relative to the plan, that fix the baseline. The second freeze covers them."""
    sources: Sources = {}
    """`{DOTTED.KEY: SOURCE}`: where a rule comes from: a bibliography key, a URL, or `FILE:FIRST-LAST`."""
    bibliography: Names = ()
    """The study's own `.bib` files, relative to the plan."""

    _path: Path | None = PrivateAttr(None)
    _overrides: tuple[str, ...] = PrivateAttr(())

    @property
    def path(self) -> Path | None:
        """The file that the plan was loaded from."""
        return self._path

    @property
    def folder(self) -> Path:
        """What the plan's file names are relative to."""
        return self._path.parent if self._path else Path()

    @property
    def overrides(self) -> tuple[str, ...]:
        """The `KEY=VALUE` settings applied on top of the file."""
        return self._overrides

    @cached_property
    def findings(self) -> tuple[FindingSpec, ...]:
        return tuple(expand(self))

    @property
    def confirmatory(self) -> tuple[FindingSpec, ...]:
        return tuple(spec for spec in self.findings if spec.role == "confirmatory")

    @property
    def decisive(self) -> tuple[FindingSpec, ...]:
        """The findings that the study stands or falls by: the confirmatory ones, or else the exploratory ones."""
        return self.confirmatory or tuple(spec for spec in self.findings if spec.role == "exploratory")

    @cached_property
    def treatments(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(spec.treatment for spec in self.decisive))

    @property
    def needed_endpoints(self) -> list[str]:
        """The endpoints that findings read, with those that they depend on."""
        names = list(dict.fromkeys(spec.endpoint for spec in self.findings))
        for name in names:
            endpoint = self.endpoints[name]
            names += [own for own in (endpoint.given, *endpoint.within) if own and own not in names]
        return names

    @cached_property
    def compared_arms(self) -> tuple[str, ...]:
        """The arms that some finding uses, in order of first use."""
        return tuple(dict.fromkeys(arm for spec in self.findings for arm in (spec.treatment, spec.comparator)))

    @cached_property
    def _families(self) -> dict[str, tuple[FindingSpec, ...]]:
        return {name: tuple(specs) for name, specs in groupby(self.findings, lambda spec: spec.family)}

    def family_of(self, spec: FindingSpec) -> tuple[FindingSpec, ...]:
        """The findings that are corrected with this one, itself among them."""
        return self._families[spec.family]

    def endpoints_of(self, kind: str) -> list[str]:
        return [name for name, endpoint in self.endpoints.items() if endpoint.kind == kind]

    def pocket(self, name: str) -> Pocket:
        return Pocket(tasks=self.tasks) if name == "all" else self.pockets[name]

    def registered_seeds(self, pocket: str) -> int:
        """Seeds that each task of the pocket owes in each arm; 0 if the plan does not say."""
        own = self.pocket(pocket)
        return own.seeds or self.repetitions.confirmatory or (1 if own.tasks else 0)

    def at_any_size(self) -> "Plan":
        """A copy that counts no study as incomplete, for asking what another size would give."""
        return self.model_copy(update={"repetitions": self.repetitions.model_copy(update={"tolerance": 1})})

    def changed(self, **keys: Any) -> "Plan":
        """A validated copy with some top-level keys replaced."""
        plan = Plan.model_validate(self.model_dump(exclude_unset=True) | keys)
        plan._path, plan._overrides = self._path, self._overrides
        return plan

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if not (self.endpoints or self.contract or self.sizing):
            yield "endpoints", "the plan has nothing to analyse. Add `endpoints`, a `contract` or `sizing`."
        if "all" in self.pockets:
            yield "pockets.all", "the pocket 'all' is built in. Choose another name."
        for name, pocket in self.pockets.items():
            if not (pocket.where or pocket.task_ids):
                yield f"pockets.{name}", "nothing selects its tasks. Add `where`, or list ids under `tasks`."
        alphas = {spec.family: spec.alpha for spec in self.confirmatory}
        if alphas and self.contract:
            yield "contract", "a plan has a contract or confirmatory families, not both. Split it in two."
        spent = sum(alphas.values()) if self.rules.success == "any" else max(alphas.values(), default=0)
        if round(spent, 12) > self.alpha:
            yield (
                f"families.{list(alphas)[-1]}.alpha",
                f"the confirmatory families spend {spent:g}, more than the plan's alpha of {self.alpha:g}. "
                "Merge them, or give each an `alpha` so that they fit.",
            )

    @model_validator(mode="before")
    @classmethod
    def _expanded(cls, given: Any) -> Any:
        return expand_comparisons(given)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        size = sum(len(f.comparisons) * len(f.endpoints) * len(f.pockets) for f in self.families.values())
        if size > MAX_FINDINGS:
            raise ValueError(f"the families hold {size:,} findings, and the limit is {MAX_FINDINGS:,}. Split the plan.")
        for key, message in _problems(self, self, ""):
            raise PydanticCustomError("inconsistent", "{message}", {"key": key.strip("."), "message": message})
        return self


def _problems(node: object, plan: Plan, prefix: str) -> Iterator[Problem]:
    """Inner blocks come first, in the schema's order, so a block may rely on those before it being sound."""
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _problems(child, plan, f"{prefix}{key}.")
    elif isinstance(node, Block):
        yield from _problems({key: getattr(node, key) for key in type(node).model_fields}, plan, prefix)
        yield from ((prefix + key, message) for key, message in node.problems(plan))
