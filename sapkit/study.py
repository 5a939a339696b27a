"""The one place that composes loading, verifying, analysing, sizing and recording."""

import os
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from sapkit.analyses.experiment.analysis import Analysis
from sapkit.analyses.experiment.arms import to_arms
from sapkit.analyses.experiment.finding import Finding, findings_frame
from sapkit.analyses.experiment.reasons import NO_LOOK
from sapkit.analyses.experiment.shakedown import Condition, assess_shakedown
from sapkit.analyses.experiment.steps import unit_rows, verdict_of
from sapkit.caching import PREPARED
from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.runs import no_runs, read_normalised, read_results, runs_frame
from sapkit.data.samples import Samples
from sapkit.decision.verdict import to_record
from sapkit.errors import InputError
from sapkit.plan import Plan, PlanLike, load_plan
from sapkit.readers.table import SIMULATED, Table
from sapkit.registry.archive import CELLS
from sapkit.registry.cells import cells_digest
from sapkit.registry.state import Registration, registration_of
from sapkit.registry.verification import Inspection, draft, verify, verify_frozen
from sapkit.results import Results

if TYPE_CHECKING:
    from sapkit.analyses.claims.standing import Claims
    from sapkit.analyses.contract.result import ContractResult
    from sapkit.analyses.leaderboard.ranking import Standings
    from sapkit.analyses.looks.course import Course
    from sapkit.analyses.sizing.benchmark import BenchmarkSizing
    from sapkit.decision.feasibility import Feasibility

PathName: TypeAlias = str | PathLike[str]
Data: TypeAlias = PathName | Sequence[PathName] | pd.DataFrame | None


class Study:
    """A plan, its results if there are any, and what follows from them. Each part is computed once, on demand.

    `open_study` makes one. A plan that differs from its record is refused.
    """

    def __init__(self, plan: Plan | Inspection, table: Table | None = None, *, dry_run: bool = False) -> None:
        self.inspection = plan if isinstance(plan, Inspection) else verify(plan)
        self.table = table
        self.dry_run = dry_run

    @cached_property
    def plan(self) -> Plan:
        """The plan as it applies to these results, which may have no task column."""
        return self.cells_so_far.plan if self.cells_so_far else self.inspection.plan

    @property
    def simulated(self) -> bool:
        """The plan says so, or the runs are a dry run's."""
        return self.plan.simulated or self.dry_run or bool(self.table and SIMULATED in self.table.frame)

    @property
    def cells(self) -> Cells | None:
        """The runs as arrays, ready for the steps. Before a plan's first look there are none to analyse."""
        return None if self.cells_so_far is None or self.cells_so_far.before_first_look else self.cells_so_far

    @cached_property
    def cells_so_far(self) -> Cells | None:
        """All the runs as arrays, whether or not a look has been reached."""
        plan = self.inspection.plan
        if not (self.table and plan.endpoints):
            return None
        return prepare_cells(plan.resolved(has_tasks=True, rehearsed=self.dry_run), self.table)

    @property
    def runs(self) -> pd.DataFrame:
        """A fresh frame with one row for each run: the columns that the plan reads, its `disposition` and `why`.

        Without results it has those columns and no rows.
        """
        return runs_frame(self.cells) if self.cells else no_runs(self.plan)

    @property
    def runs_so_far(self) -> pd.DataFrame:
        """The same, with its rows even before a plan's first look."""
        return runs_frame(self.cells_so_far) if self.cells_so_far else no_runs(self.plan)

    @property
    def answers(self) -> pd.DataFrame:
        """A fresh frame of a contract's runs, with one row for each answer. It is empty for any other study."""
        return self.table.frame.copy() if self.table and self.plan.contract else pd.DataFrame()

    @cached_property
    def shakedown(self) -> tuple[Condition, ...]:
        """Each exit condition, and whether it is met."""
        return assess_shakedown(self.plan, None if self.dry_run else self.cells)

    @cached_property
    def analysis(self) -> Analysis | None:
        """The findings, and the verdict that the present plan gives on the present runs."""
        return Analysis.of(self.cells) if self.cells else None

    @property
    def findings(self) -> pd.DataFrame:
        """A fresh copy of the frame from `correct`. It has no rows without results."""
        return self.analysis.frame.copy() if self.analysis else findings_frame([])

    @cached_property
    def course(self) -> "Course | None":
        """Under interim looks, the look that was reached and the runs that are needed next."""
        if not self.plan.looks:
            return None
        from sapkit.analyses.looks.course import to_course

        recorded, findings = self.registration.decision, self.analysis.frame if self.analysis else None
        return to_course(self.plan, self.cells_so_far or self.runs, findings, recorded.verdict if recorded else None)

    @cached_property
    def arms(self) -> pd.DataFrame:
        """`to_arms` of the runs."""
        return to_arms(self.plan, self.cells or self.runs)

    def units(self, finding: Finding) -> pd.DataFrame:
        """One paired finding's units: their labels, each arm's value and the `difference`, as in `to_units`."""
        if not (self.cells and finding.spec.paired):
            raise InputError(f"the comparison {finding.comparison!r} is not paired, so its units have no differences.")
        rows = unit_rows(Samples(self.cells), finding.spec)
        labels = [name for name in ("task", "seed") if (rows[name] != "").any()]
        return rows[[*labels, "treatment", "comparator", "difference"]]

    @cached_property
    def contract(self) -> "ContractResult | None":
        if not (self.plan.contract and self.table):
            return None
        from sapkit.analyses.contract.result import ContractResult

        return ContractResult.of(self.plan, self.table)

    @cached_property
    def standings(self) -> "Standings | None":
        """The leaderboard's ranks, and who beats whom."""
        if not (self.plan.leaderboard and self.cells):
            return None
        from sapkit.analyses.leaderboard.ranking import Standings

        return Standings.of(self.cells)

    @cached_property
    def claims(self) -> "Claims | None":
        if not self.plan.claims:
            return None
        from sapkit.analyses.claims.standing import Claims

        verdict = self.analysis.verdicts if self.analysis else verdict_of(self.plan, self.findings)
        return Claims.of(self.plan, self.findings, self.arms, verdict)

    @cached_property
    def feasibility(self) -> "Feasibility":
        """The rules that cannot be met whatever the data."""
        from sapkit.analyses.leaderboard.forecast import check_leaderboard
        from sapkit.decision.feasibility import check_plan

        return check_leaderboard(self.plan, check_plan(self.plan))

    @cached_property
    def sizing(self) -> "BenchmarkSizing | None":
        if not self.plan.sizing:
            return None
        from sapkit.analyses.sizing.benchmark import BenchmarkSizing

        return BenchmarkSizing.of(self.plan)

    @cached_property
    def registration(self) -> Registration:
        """Whether the study counts as registered, why not, and its recorded verdict."""
        return registration_of(self.inspection, self.table, self.cells, dry_run=self.dry_run)

    @property
    def digest(self) -> str:
        """The SHA-256 of the plan's meaning."""
        return self.registration.digest

    @cached_property
    def cells_digest(self) -> str | None:
        """The SHA-256 of the normalised, sorted cells."""
        return cells_digest(self.table.frame) if self.table else None

    @cached_property
    def sizing_digests(self) -> dict[str, str]:
        """The same for the columns read from a benchmark's manifest and results."""
        if not self.plan.sizing:
            return {}
        from sapkit.data.manifest import read_sizing_file

        return {name: cells_digest(read_sizing_file(self.plan, name).frame) for name in self.plan.sizing.files}

    @cached_property
    def results(self) -> Results:
        """The verdict, which is the recorded one if there is one, and the numbers behind it."""
        present, recorded = self.contract or self.analysis, self.registration.decision
        decided = recorded or present
        departs = (
            recorded and present and (self.registration.departures or to_record(present.verdict) != recorded.verdict)
        )
        post_hoc = present if departs else None
        undecided = (
            "There are no results yet."
            if self.plan.endpoints or self.plan.contract
            else "The plan only sizes a benchmark."
        )
        undecided = NO_LOOK if self.plan.looks and self.table else undecided
        return Results(
            title=self.plan.title,
            verdict=decided.verdict if decided else "none",
            reason=decided.reason if decided else undecided,
            scope=getattr(decided, "scope", None),
            registration=self.registration,
            simulated=self.simulated or bool(recorded and recorded.simulated),
            post_hoc_verdict=post_hoc.verdict if post_hoc else None,
            post_hoc_reason=post_hoc.reason if post_hoc else None,
            analysis=self.analysis,
            contract=self.contract,
            sizing=self.sizing,
            claims=self.claims,
            standings=self.standings,
            course=self.course,
            describe_arms=partial(getattr, self, "arms"),
        )

    def archive(self, folder: PathName) -> None:
        """Write what re-runs the study elsewhere to the same verdict and registration state."""
        from sapkit.registry.archiving import write_archive

        write_archive(self.inspection, self.table, Path(folder), dry_run=self.dry_run)

    def prepare(self, path: PathName, arguments: tuple[Any, Any, Any]) -> None:
        """Compute every part and save the study, so that a build reads and verifies once.

        While `SAPKIT_PREPARED` names the file, `open_study` returns it for these (plan, data, overrides) arguments.
        """
        for name, member in vars(Study).items():
            if isinstance(member, cached_property):
                getattr(self, name)
        with Path(path).open("wb") as stream:
            pickle.dump(tuple(arguments), stream)
            pickle.dump(self, stream, pickle.HIGHEST_PROTOCOL)


def _prepared(arguments: tuple[Any, Any, Any]) -> Study | None:
    """The study that the running build saved, if it was opened with these arguments."""
    if not (path := os.environ.get(PREPARED)):
        return None
    with Path(path).open("rb") as stream:
        return pickle.load(stream) if pickle.load(stream) == arguments else None


def open_study(plan: PlanLike, data: Data = None, overrides: Iterable[str] = ()) -> Study:
    """Load and verify a plan, and read its results.

    Parameters
    ----------
    plan : A plan's path, a dict with a plan's keys, or a loaded `Plan`.
    data : A DataFrame, a path or several. By default the files that the plan names, if any.
    overrides : `KEY=VALUE` settings, as `--set` takes them. A study with any is not registered.

    Returns
    -------
    The `Study`, with its `.plan`, `.runs` and `.results`.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"))
    >>> study.runs["disposition"].value_counts().index[0]
    'included'
    """
    named = isinstance(plan, str | PathLike) and not isinstance(data, pd.DataFrame)
    if named and (prepared := _prepared((plan, data, overrides))):
        return prepared
    if not isinstance(plan, Plan):
        plan = load_plan(plan, overrides)
    elif overrides and not (plan.path and load_plan(plan.path, overrides).overrides == plan.overrides):
        raise ValueError("overrides apply to a plan's file or dict: pass that, or give them to load_plan")
    found = verify(plan)
    plan = found.plan
    if isinstance(data, pd.DataFrame):
        return Study(found, read_results(data, plan))
    names = [data] if isinstance(data, str | PathLike) else data or ()
    files = [Path(name) for name in names if name] or [plan.folder / name for name in plan.data]
    if found.archive and [file.resolve() for file in files] == [(plan.folder / CELLS).resolve()]:
        table = replace(read_normalised(files, plan), notes=found.archive.notes, alerts=found.archive.alerts)
        return Study(found, table, dry_run=found.archive.dry_run)
    return Study(found, read_results(files, plan) if files else None)


def draft_study(plan: Plan) -> Study:
    """The plan as it now stands, without its record or results, to check or size it even ahead of an amendment."""
    return Study(draft(plan))


def dry_run_study(plan: Plan, scenario: str | None = None) -> Study:
    """The study on cells simulated under one of its scenarios. It is never registered, and passes no gate."""
    from sapkit.simulation.scenarios import simulated_runs

    found = verify(plan)
    return Study(found, read_normalised(simulated_runs(found.plan, scenario), found.plan), dry_run=True)


def verified_study(plan: Plan, against: str | None = None) -> Study:
    """The frozen plan without its results. Raises `Unverified`, with every difference, unless all is as recorded."""
    return Study(verify_frozen(plan, against))


def analyze(plan: PlanLike, data: Data = None, overrides: Iterable[str] = ()) -> Results:
    """Analyse results under a plan.

    Parameters
    ----------
    plan : A plan's path, a dict with a plan's keys, or a loaded `Plan`.
    data : A DataFrame, a path or several. By default the files that the plan names.
    overrides : `KEY=VALUE` settings, as `--set` takes them.

    Returns
    -------
    The `Results`: the `.verdict`, its `.scope` and `.reason`, each `.finding(...)`, and all of them `.to_frame()`
    or as a `.plot()`.

    Examples
    --------
    >>> import sapkit
    >>> runs = pd.DataFrame({"arm": ["new", "old"] * 12, "task": sorted(2 * [*range(12)]), "solved": [1, 0] * 12})
    >>> plan = {
    ...     "endpoints": {"solved": {"kind": "binary"}},
    ...     "comparisons": {"main": {"treatment": "new", "comparator": "old"}},
    ...     "families": {"primary": {"role": "confirmatory", "comparisons": ["main"], "endpoints": ["solved"]}},
    ... }
    >>> results = sapkit.analyze(plan, runs)
    >>> results.verdict, results.finding(endpoint="solved").p == 2 / 2**12
    ('supported', True)
    """
    return open_study(plan, data, overrides).results
