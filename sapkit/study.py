"""The one place that composes loading, verifying, analysing, sizing and recording."""

import os
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from sapkit.analysis.experiment import Analysis, analyse_experiment
from sapkit.analysis.finding import Finding
from sapkit.analysis.shakedown import Condition, assess_shakedown
from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import columns_of
from sapkit.plan import Plan, load_plan
from sapkit.readers.reading import read_table
from sapkit.readers.table import SIMULATED, Table
from sapkit.registry.archive import CELLS
from sapkit.registry.cells import cells_digest
from sapkit.registry.state import Registration, registration_of
from sapkit.registry.verification import Inspection, draft, verify, verify_frozen
from sapkit.results import Results

if TYPE_CHECKING:
    from sapkit.analysis.claims import Claims
    from sapkit.analysis.contract import ContractResult
    from sapkit.analysis.cross_checks import CrossChecks
    from sapkit.analysis.sensitivity import Sensitivity
    from sapkit.analysis.summaries import ArmSummary
    from sapkit.power.audit import AuditedPower
    from sapkit.power.feasibility import Feasibility
    from sapkit.power.signed_rank import PowerCurves
    from sapkit.power.simulation import Simulation
    from sapkit.power.sizing import BenchmarkSizing
    from sapkit.power.trials import Progress

PathName: TypeAlias = str | PathLike[str]
Data: TypeAlias = PathName | Sequence[PathName] | pd.DataFrame | None

PREPARED = "SAPKIT_PREPARED"


class Study:
    """A plan, its results if there are any, and all that follows from them. Each part is computed once, on demand.

    A plan that differs from its record is refused.
    """

    def __init__(self, plan: Plan | Inspection, table: Table | None = None, *, dry_run: bool = False) -> None:
        self.inspection = plan if isinstance(plan, Inspection) else verify(plan)
        self.plan = self.inspection.plan
        self.table = table
        self.dry_run = dry_run

    @property
    def simulated(self) -> bool:
        """The plan says so, or the cells are a dry run's."""
        return self.plan.simulated or self.dry_run or bool(self.table and SIMULATED in self.table.frame)

    @cached_property
    def cells(self) -> Cells | None:
        """Every row with its disposition and endpoint values."""
        return prepare_cells(self.plan, self.table) if self.table and self.plan.endpoints else None

    @cached_property
    def shakedown(self) -> tuple[Condition, ...]:
        """Each exit condition, and whether it is met."""
        return assess_shakedown(self.plan, None if self.dry_run else self.cells)

    @cached_property
    def analysis(self) -> Analysis | None:
        """The findings, and the verdict that the present plan gives on the present cells."""
        unmet = tuple(condition.name for condition in self.shakedown if not (condition.met or self.dry_run))
        return analyse_experiment(self.plan, self.cells, unmet) if self.cells else None

    def units(self, finding: Finding) -> pd.DataFrame:
        """The values behind one finding, unit by unit."""
        from sapkit.analysis.units import unit_table

        assert self.cells
        return unit_table(self.cells, finding.spec)

    @cached_property
    def contract(self) -> "ContractResult | None":
        if not (self.plan.contract and self.table):
            return None
        from sapkit.analysis.contract import decide_contract

        return decide_contract(self.plan, self.table)

    @cached_property
    def sensitivity(self) -> "Sensitivity | None":
        if not (self.cells and self.analysis and self.cross_checks and self.plan.confirmatory):
            return None
        from sapkit.analysis.sensitivity import assess_sensitivity

        return assess_sensitivity(self.plan, self.cells, self.analysis, self.cross_checks)

    @cached_property
    def claims(self) -> "Claims | None":
        if not self.plan.claims:
            return None
        from sapkit.analysis.claims import assess_claims

        return assess_claims(self.plan, self.analysis, self.summaries)

    @cached_property
    def feasibility(self) -> "Feasibility":
        """The rules that cannot be met whatever the data."""
        from sapkit.power.feasibility import check_plan

        return check_plan(self.plan)

    @cached_property
    def simulation(self) -> "Simulation | None":
        """The whole plan under the scenarios of its `power` block."""
        return self.simulate() if self.plan.power and self.plan.power.simulates else None

    def simulate(self, *, search: bool = True, progress: "Progress | None" = None) -> "Simulation":
        """Simulate afresh. `search` also tries other designs."""
        from sapkit.power.simulation import simulate_plan

        return simulate_plan(self.plan, search=search, progress=progress)

    @cached_property
    def sizing(self) -> "BenchmarkSizing | None":
        if not self.plan.sizing:
            return None
        from sapkit.power.sizing import size_benchmark

        return size_benchmark(self.plan)

    @cached_property
    def power_curves(self) -> "PowerCurves | None":
        """Power against the number of units, for the plan's tests."""
        from sapkit.power.signed_rank import plan_curves

        return plan_curves(self.plan)

    @cached_property
    def audit(self) -> "tuple[AuditedPower, ...]":
        """The power figures that the plan states, beside those computed."""
        from sapkit.power.audit import audit_power

        return audit_power(self.plan)

    @cached_property
    def summaries(self) -> "tuple[ArmSummary, ...] | None":
        """Each arm's counts and values."""
        if not self.cells:
            return None
        from sapkit.analysis.summaries import summarise_arms

        return summarise_arms(self.plan, self.cells)

    @cached_property
    def cross_checks(self) -> "CrossChecks | None":
        """What a reader of the findings alone would miss."""
        if not (self.cells and self.analysis):
            return None
        from sapkit.analysis.cross_checks import CrossChecks

        return CrossChecks(self.plan, self.cells)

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
        departs = recorded and present and (self.registration.departures or present.verdict != recorded.verdict)
        post_hoc = present if departs else None
        undecided = (
            "There are no results yet."
            if self.plan.endpoints or self.plan.contract
            else "The plan only sizes a benchmark."
        )
        return Results(
            title=self.plan.title,
            verdict=decided.verdict if decided else "none",
            reason=decided.reason if decided else undecided,
            registration=self.registration,
            simulated=self.simulated or bool(recorded and recorded.simulated),
            post_hoc_verdict=post_hoc.verdict if post_hoc else None,
            post_hoc_reason=post_hoc.reason if post_hoc else None,
            analysis=self.analysis,
            contract=self.contract,
            sizing=self.sizing,
            claims=self.claims,
            arms=self.summaries or (),
        )

    def archive(self, folder: PathName) -> None:
        """Write what re-runs the study elsewhere to the same verdict and registration state."""
        from sapkit.registry.archiving import write_archive

        write_archive(self.inspection, self.table, Path(folder), dry_run=self.dry_run)

    def prepare(self, path: PathName, arguments: tuple[Any, Any, Any]) -> None:
        """Compute every part and save the study, so that a build analyses and simulates once.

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


def open_study(plan: Plan | PathName, data: Data = None, overrides: Iterable[str] = ()) -> Study:
    """Load and verify a plan, and read its results: `data` if given, else the files that it names, else none."""
    if not isinstance(data, pd.DataFrame) and (prepared := _prepared((plan, data, overrides))):
        return prepared
    if not isinstance(plan, Plan):
        plan = load_plan(plan, overrides)
    elif overrides:
        raise ValueError("overrides apply to a plan's file: pass its path, or give them to load_plan")
    found = verify(plan)
    plan = found.plan
    if isinstance(data, pd.DataFrame):
        return Study(found, read_table(data, columns_of(plan), plan))
    names = [data] if isinstance(data, str | PathLike) else data or ()
    files = [Path(name) for name in names if name] or [plan.folder / name for name in plan.data]
    if found.archive and [file.resolve() for file in files] == [(plan.folder / CELLS).resolve()]:
        table = replace(_read_normalised(files, plan), notes=found.archive.notes)
        return Study(found, table, dry_run=found.archive.dry_run)
    return Study(found, read_table(files, columns_of(plan), plan) if files else None)


def draft_study(plan: Plan) -> Study:
    """The plan as it now stands, without its record or results, to check or size it even ahead of an amendment."""
    return Study(draft(plan))


def dry_run_study(plan: Plan, scenario: str | None = None) -> Study:
    """The study on cells simulated under one of its scenarios. It is never registered, and passes no gate."""
    from sapkit.power.simulation import simulated_cells

    found = verify(plan)
    return Study(found, _read_normalised(simulated_cells(found.plan, scenario), found.plan), dry_run=True)


def verified_study(plan: Plan, against: str | None = None) -> Study:
    """The frozen plan without its results. Raises `Unverified`, with every difference, unless all is as recorded."""
    return Study(verify_frozen(plan, against))


def _read_normalised(source: Sequence[Path] | pd.DataFrame, plan: Plan) -> Table:
    """Cells that sapkit itself laid out."""
    return read_table(source, columns_of(plan), plan.changed(layout={"keep": plan.layout.keep, "decimal": "."}))


def analyze(plan: Plan | PathName, data: Data = None, overrides: Iterable[str] = ()) -> Results:
    """Analyse results under a plan. `data` is a path, several paths or a DataFrame."""
    return open_study(plan, data, overrides).results
