"""The one place that composes loading, verifying, analysing, sizing and recording."""

import os
import pickle
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from sapkit.analysis.experiment import Analysis, analyse_experiment
from sapkit.data.cells import Cells, prepare_cells
from sapkit.data.columns import columns_of
from sapkit.data.reading import read_table
from sapkit.data.table import Table
from sapkit.plan import Plan, load_plan
from sapkit.results import Results

if TYPE_CHECKING:
    from sapkit.analysis.claims import Claims
    from sapkit.analysis.contract import ContractResult
    from sapkit.analysis.sensitivity import Sensitivity
    from sapkit.power.feasibility import Feasibility
    from sapkit.power.simulation import Simulation
    from sapkit.power.sizing import BenchmarkSizing

PathName: TypeAlias = str | PathLike[str]
Data: TypeAlias = PathName | Sequence[PathName] | pd.DataFrame | None

PREPARED = "SAPKIT_PREPARED"


class Study:
    """A plan, its results if there are any, and all that follows from them. Each part is computed once, on demand."""

    def __init__(self, plan: Plan, table: Table | None = None, *, dry_run: bool = False) -> None:
        self.plan = plan
        self.table = table
        self.dry_run = dry_run

    @cached_property
    def cells(self) -> Cells | None:
        """Every row with its disposition and endpoint values."""
        return prepare_cells(self.plan, self.table) if self.table and self.plan.endpoints else None

    @cached_property
    def analysis(self) -> Analysis | None:
        """The findings, and the verdict that the present plan gives on the present cells."""
        return analyse_experiment(self.plan, self.cells) if self.cells else None

    @cached_property
    def contract(self) -> "ContractResult | None":
        if not (self.plan.contract and self.table):
            return None
        from sapkit.analysis.contract import decide_contract

        return decide_contract(self.plan, self.table)

    @cached_property
    def sensitivity(self) -> "Sensitivity | None":
        if not (self.cells and self.analysis and self.plan.confirmatory):
            return None
        from sapkit.analysis.sensitivity import assess_sensitivity

        return assess_sensitivity(self.plan, self.cells, self.analysis)

    @cached_property
    def claims(self) -> "Claims | None":
        if not self.plan.claims:
            return None
        from sapkit.analysis.claims import assess_claims

        return assess_claims(self.plan, self.cells, self.analysis)

    @cached_property
    def feasibility(self) -> "Feasibility":
        """The rules that cannot be met whatever the data."""
        from sapkit.power.feasibility import check_plan

        return check_plan(self.plan)

    @cached_property
    def simulation(self) -> "Simulation | None":
        """The whole plan under the scenarios of its `power` block."""
        if not (self.plan.power and self.plan.power.simulates):
            return None
        from sapkit.power.simulation import simulate_plan

        return simulate_plan(self.plan)

    @cached_property
    def sizing(self) -> "BenchmarkSizing | None":
        if not self.plan.sizing:
            return None
        from sapkit.power.sizing import size_benchmark

        return size_benchmark(self.plan)

    @cached_property
    def power_curves(self) -> Any:
        """Power against the number of units, for the plan's tests."""
        from sapkit.power.signed_rank import plan_curves

        return plan_curves(self.plan)

    @cached_property
    def audit(self) -> Any:
        """The power figures that the plan states, beside those computed."""
        from sapkit.power.audit import audit_power

        return audit_power(self.plan)

    @cached_property
    def summaries(self) -> Any:
        """Each arm's counts and values."""
        if not self.cells:
            return None
        from sapkit.analysis.summaries import summarise_arms

        return summarise_arms(self.plan, self.cells)

    @cached_property
    def cross_checks(self) -> Any:
        """What a reader of the findings alone would miss."""
        if not (self.cells and self.analysis):
            return None
        from sapkit.analysis.cross_checks import cross_check

        return cross_check(self.plan, self.cells, self.analysis)

    @cached_property
    def results(self) -> Results:
        """The verdict and the numbers behind it."""
        decided = self.contract or self.analysis
        return Results(
            title=self.plan.title,
            verdict=decided.verdict if decided else "none",
            reason=decided.reason if decided else "There are no results yet.",
            simulated=self.plan.simulated or self.dry_run,
            analysis=self.analysis,
            contract=self.contract,
            sizing=self.sizing,
            claims=self.claims,
        )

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
    """Load a plan and read its results: `data` if given, else the files that the plan names, else none."""
    if not isinstance(data, pd.DataFrame) and (prepared := _prepared((plan, data, overrides))):
        return prepared
    if not isinstance(plan, Plan):
        plan = load_plan(plan, overrides)
    elif overrides:
        raise ValueError("overrides apply to a plan's file: pass its path, or give them to load_plan")
    if isinstance(data, pd.DataFrame):
        return Study(plan, read_table(data, columns_of(plan), plan))
    names = [data] if isinstance(data, str | PathLike) else data or ()
    files = [Path(name) for name in names if name] or [plan.folder / name for name in plan.data]
    return Study(plan, read_table(files, columns_of(plan), plan) if files else None)


def dry_run_study(plan: Plan, scenario: str | None = None) -> Study:
    """The study on cells simulated under one of its scenarios. It is never registered, and passes no gate."""
    from sapkit.power.simulation import simulated_cells

    return Study(plan, read_table(simulated_cells(plan, scenario), columns_of(plan), plan), dry_run=True)


def analyze(plan: Plan | PathName, data: Data = None, overrides: Iterable[str] = ()) -> Results:
    """Analyse results under a plan. `data` is a path, several paths or a DataFrame."""
    return open_study(plan, data, overrides).results
