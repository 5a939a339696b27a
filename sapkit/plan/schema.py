"""The plan: one schema, with optional blocks."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, PrivateAttr, model_validator
from pydantic_core import PydanticCustomError

from sapkit.plan.base import Block, Count, Filter, Level, Name, Names, Problem
from sapkit.plan.claims import Claim
from sapkit.plan.comparison_sets import expand_comparisons
from sapkit.plan.contract import Contract
from sapkit.plan.designs import Clusters, design_problems
from sapkit.plan.endpoints import Endpoint
from sapkit.plan.experiment import (
    Arm,
    Boundaries,
    Columns,
    Comparison,
    Family,
    Pocket,
    Repetitions,
    Role,
    Tasks,
    Unit,
)
from sapkit.plan.findings import FindingSpec, expand
from sapkit.plan.layout import Layout
from sapkit.plan.leaderboard import Leaderboard
from sapkit.plan.looks import Looks
from sapkit.plan.notes import Notes
from sapkit.plan.power import Power
from sapkit.plan.reference import SECRET_FILE, Reference, reference_problems
from sapkit.plan.registration import Shakedown, Sources
from sapkit.plan.rules import FailureCondition, Rules
from sapkit.plan.sizing import Sizing

if TYPE_CHECKING:
    import pandas as pd

MAX_FINDINGS = 100_000


def _no_choice(given: Any) -> Any:
    return None if given == "error" else given


class Plan(Block):
    """A study's statistical analysis plan."""

    title: Name = "Statistical analysis plan"
    """The report's title."""
    description: str | None = None
    """The question that the study asks. It opens the report."""
    alpha: Level = 0.05
    """The level of the two-sided tests. Intervals are at 1 - alpha, unadjusted."""
    unit: Unit = "task"
    """`task`: each task is one piece of evidence, so a claim can reach other tasks. `pair`: each pair of runs is, and
    the claim is about the registered tasks only. `run`: the same claim, from runs that are not paired by seed."""
    tasks: Tasks | None = None
    """The registered tasks, as ids or a count. With ids, only the listed tasks count."""
    levels: Names = ()
    """The registered levels of `columns.factor`. Only these count."""
    clusters: Clusters | None = None
    """How many clusters of `columns.cluster` are expected, or the tasks in each. `check` and the forecast read it."""
    benchmarks: dict[Name, Count] = {}
    """`{NAME: TASKS}`: the registered benchmarks of `columns.benchmark`. Only these count."""
    data: Names = ()
    """Results files or globs, relative to the plan. `--data` replaces them."""
    labels: Names = ()
    """Sheets from `sapkit label`, relative to the plan, that hold the labels of an endpoint's `reference`."""
    layout: Layout = Layout()
    """How the results files are arranged, when they are not one row per run."""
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
    """`{COLUMN: VALUE or [VALUES]}`: a run must meet all to be analysed."""
    duplicates: Annotated[Literal["first", "last"] | None, BeforeValidator(_no_choice)] = None
    """Which of several included rows for one run counts: by `columns.started`, or else in the order of the files. By
    default (`error`) they are refused. Under `last`, a failure that was run again still counts as a lost run."""
    boundaries: Boundaries | None = None
    """Segments of the runs, of which one is analysed."""
    rules: Rules = Rules()
    """The success rule, the veto, the attrition rule and the guards."""
    leaderboard: Leaderboard | None = None
    """A ranking of many arms on one endpoint."""
    looks: Looks | None = None
    """Interim looks, at which the study may stop early."""
    power: Power | None = None
    """Scenarios under which the whole plan is simulated."""
    sizing: Sizing | None = None
    """Whether a benchmark has enough items for its questions."""
    contract: Contract | None = None
    """A staged contract on a benchmark's difficulty axes."""
    claims: dict[Name, Claim] = {}
    """A paper's sentences, each tied to a finding or to an arm's summary."""
    notes: Notes = Notes()
    """The author's own paragraphs for the report. They are outside the digest."""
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
    _taskless: bool = PrivateAttr(False)
    _rehearsed: bool = PrivateAttr(False)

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

    def resolved(self, *, has_tasks: bool, rehearsed: bool | None = None) -> "Plan":
        """The plan as it applies to some results: they may have no task column, or be those of a dry run."""
        rehearsed = self._rehearsed if rehearsed is None else rehearsed
        if (has_tasks and bool(self.columns.task), rehearsed) == (self.has_tasks, self._rehearsed):
            return self
        plan = self.unchecked_copy()
        plan._taskless, plan._rehearsed = not has_tasks, rehearsed
        return plan

    @property
    def has_tasks(self) -> bool:
        return bool(self.columns.task) and not self._taskless

    @property
    def counted_unit(self) -> Unit:
        """What the tests count: `unit`, or the pair in a study without tasks."""
        return self.unit if self.has_tasks else "pair"

    @property
    def rehearsed(self) -> bool:
        """The results are a dry run's, which needs no shakedown."""
        return self._rehearsed

    @cached_property
    def findings(self) -> tuple[FindingSpec, ...]:
        return tuple(expand(self))

    @cached_property
    def finding_by_key(self) -> dict[tuple[str, str, str, str], FindingSpec]:
        return {spec.key: spec for spec in self.findings}

    def finding_of(self, row: Any) -> FindingSpec:
        """The finding that a row of a frame names. The row is a Series or a named tuple."""
        return self.finding_by_key[row.family, row.comparison, row.endpoint, row.pocket]

    @cached_property
    def confirmatory(self) -> tuple[FindingSpec, ...]:
        return tuple(spec for spec in self.findings if spec.role == "confirmatory")

    @cached_property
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
            names += [other for other in (endpoint.given, *endpoint.within) if other and other not in names]
        return names

    @cached_property
    def compared_arms(self) -> tuple[str, ...]:
        """The arms that some finding uses, in order of first use."""
        return tuple(dict.fromkeys(arm for spec in self.findings for arm in (spec.treatment, spec.comparator)))

    @property
    def required_arms(self) -> list[str]:
        """The arms that a finding compares or that the leaderboard lists."""
        return list(dict.fromkeys([*self.compared_arms, *(self.leaderboard.arms if self.leaderboard else ())]))

    @property
    def retired_arms(self) -> list[str]:
        return [name for name, arm in self.arms.items() if arm.retired]

    @property
    def analysed_pockets(self) -> list[str]:
        """The pockets that a finding or the leaderboard reads."""
        return list(dict.fromkeys([*(spec.pocket for spec in self.findings), *["all"] * bool(self.leaderboard)]))

    @property
    def only_ranks(self) -> bool:
        """Whether the leaderboard shows all that the plan measures."""
        if not (board := self.leaderboard) or self.findings:
            return False
        return self.endpoints.keys() <= {board.endpoint, board.cost}

    def ranks(self, arm: str) -> bool:
        """Whether an arm is on the leaderboard."""
        if not (self.leaderboard and arm) or (arm in self.arms and self.arms[arm].retired):
            return False
        return arm in self.leaderboard.arms or not self.leaderboard.arms

    def uses_arm(self, arm: str) -> bool:
        """Whether an arm is part of the study. A plan that compares and ranks nothing describes every arm."""
        named = arm in self.compared_arms or arm in self.arms or any(claim.arm == arm for claim in self.claims.values())
        return named or self.ranks(arm) or not (self.findings or self.leaderboard)

    @cached_property
    def _failure_conditions(self) -> dict[tuple[str, ...], dict[str, FailureCondition]]:
        by_finding: dict[tuple[str, ...], dict[str, FailureCondition]] = {}
        for name, condition in self.rules.failure_conditions.items():
            by_finding.setdefault(condition.finding.resolve(self).key, {})[name] = condition
        return by_finding

    def failure_conditions_of(self, spec: FindingSpec) -> dict[str, FailureCondition]:
        return self._failure_conditions.get(spec.key, {})

    @cached_property
    def _families(self) -> dict[str, tuple[FindingSpec, ...]]:
        return {name: tuple(specs) for name, specs in groupby(self.findings, lambda spec: spec.family)}

    def family_of(self, spec: FindingSpec) -> tuple[FindingSpec, ...]:
        """The findings that are corrected with this one, itself among them."""
        return self._families[spec.family]

    @cached_property
    def varies(self) -> dict[str, set[str]]:
        """By role, which of `comparison`, `endpoint` and `pocket` differ among its findings."""
        return {
            role: {
                key
                for key in ("comparison", "endpoint", "pocket")
                if len({getattr(spec, key) for spec in self.findings if spec.role == role}) > 1
            }
            for role in get_args(Role)
        }

    def first_step(self, spec: FindingSpec) -> float:
        """The level that a finding must reach when it is the only one in its family with an effect."""
        return spec.alpha if spec.correction == "none" else spec.alpha / len(self.family_of(spec))

    def counting(self, what: Literal["tokens", "money"], among: Iterable[str] | None = None) -> str | None:
        """The first endpoint that counts tokens, or money."""
        counts = Endpoint.counts_tokens if what == "tokens" else Endpoint.currency
        return next((name for name in among or self.endpoints if counts(self.endpoints[name], name)), None)

    @property
    def references(self) -> dict[str, Reference]:
        """By endpoint, for those that a model judges and labels correct."""
        return {name: endpoint.reference for name, endpoint in self.endpoints.items() if endpoint.reference}

    @property
    def side_files(self) -> tuple[str, ...]:
        """The files that add values to the results, and hold no runs even if they are in the results' folder."""
        return *self.layout.attributes, *self.labels, SECRET_FILE

    def endpoints_of(self, kind: str) -> list[str]:
        return [name for name, endpoint in self.endpoints.items() if endpoint.kind == kind]

    def pocket(self, name: str) -> Pocket:
        return self._all_tasks if name == "all" else self.pockets[name]

    @cached_property
    def _all_tasks(self) -> Pocket:
        return Pocket(tasks=self.tasks or sum(self.benchmarks.values()) or None)

    def levels_in(self, pocket: str) -> tuple[str, ...]:
        """The factor's levels that a pocket selects, or else the registered ones. Empty if the plan names none."""
        return self.pocket(pocket).where.get(self.columns.factor or "", self.levels)

    @property
    def reads_means(self) -> bool:
        """Whether the design is defined by means, so that a continuous endpoint's usual test is of a mean."""
        return self.counted_unit == "run" or bool(self.columns.benchmark)

    def seeds_of(self, arm: str | None) -> int | None:
        """An arm's own number of runs on each task, if it has one."""
        return self.arms[arm].seeds if arm in self.arms else None

    def written_seeds(self, pocket: str, arm: str | None = None) -> int | None:
        """Seeds for each task of the pocket in each arm, or in this one, if the plan writes them out."""
        return self.seeds_of(arm) or self.pocket(pocket).seeds or self.repetitions.confirmatory

    def registered_seeds(self, pocket: str, arm: str | None = None) -> int:
        """Seeds that each task of the pocket owes, at each level of a factor; 0 if the plan does not say."""
        return self.written_seeds(pocket, arm) or (1 if self.pocket(pocket).tasks else 0)

    def at_any_size(self) -> "Plan":
        """A copy that counts no study as incomplete, for asking what another size would give."""
        return self.unchecked_copy(repetitions=self.repetitions.model_copy(update={"tolerance": 1}))

    def unchecked_copy(self, **blocks: Any) -> "Plan":
        """A copy with some blocks replaced and nothing validated. What was worked out from the old ones is dropped."""
        plan = self.model_copy(update=blocks)
        for name in plan.__dict__.keys() - Plan.model_fields.keys():
            del plan.__dict__[name]
        return plan

    def to_frame(self) -> "pd.DataFrame":
        """One row for each finding that the plan registers, with every default resolved."""
        import pandas as pd

        return pd.DataFrame(map(vars, self.findings), columns=list(FindingSpec.__dataclass_fields__))

    def changed(self, **keys: Any) -> "Plan":
        """A validated copy with some top-level keys replaced, as in `plan.changed(unit="pair")`."""
        plan = Plan.model_validate(self.model_dump(exclude_unset=True) | keys)
        plan._path, plan._overrides = self._path, self._overrides
        return plan.resolved(has_tasks=not self._taskless, rehearsed=self._rehearsed)

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        if not (self.endpoints or self.contract or self.sizing):
            yield "endpoints", "the plan has nothing to analyse. Add `endpoints`, a `contract` or `sizing`."
        if "all" in self.pockets:
            yield "pockets.all", "the pocket 'all' is built in. Choose another name."
        for name, pocket in self.pockets.items():
            if not (pocket.where or pocket.task_ids):
                yield f"pockets.{name}", "nothing selects its tasks. Add `where`, or list ids under `tasks`."
        yield from reference_problems(self)
        yield from design_problems(self)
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
    elif isinstance(node, tuple) and node and isinstance(node[0], Block):
        yield from _problems(dict(enumerate(node)), plan, prefix)
    elif isinstance(node, Block):
        yield from _problems({key: getattr(node, key) for key in type(node).model_fields}, plan, prefix)
        yield from ((prefix + key, message) for key, message in node.problems(plan))
