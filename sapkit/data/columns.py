"""Which columns of the results a plan uses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from sapkit.errors import InputError
from sapkit.plan import Plan
from sapkit.plan.endpoints import Endpoint
from sapkit.readers.table import CACHE_READS, FAULT, SIMULATED, ZONELESS, Column

PER_CENT = ("%", "percent", "per cent", "points")


def columns_of(plan: Plan) -> dict[str, Column]:
    """The columns to read, by the plan's name for each. No other column is read, kept or published."""
    wanted: dict[str, Column] = {}
    for name, column in _contract() if plan.contract else _experiment(plan):
        first = wanted.setdefault(name, column)
        if column.required and not first.required:
            wanted[name] = replace(first, key=column.key, required=True)
    if plan.columns.started:
        wanted[plan.columns.started] = Column("time", "columns.started")
        wanted[ZONELESS] = Column("binary", "columns.started", required=False)
    return wanted


def label_columns(plan: Plan) -> dict[str, Column]:
    """The columns of reference labels. The results may lack them, since they are labelled later."""
    columns = {}
    for name, reference in plan.references.items():
        endpoint, key = plan.endpoints[name], f"endpoints.{name}.reference"
        kind: Literal["binary", "number"] = "binary" if endpoint.kind == "binary" else "number"
        columns[reference.column] = Column(kind, key, required=False, per_cent=endpoint.units in PER_CENT)
    return columns


_ORDER = ("binary", "number", "label")


def _kind(endpoint: Endpoint) -> Literal["binary", "number", "label"]:
    """How an endpoint's columns are read."""
    if endpoint.when:
        return "label" if endpoint.when.reads_words else "number"
    return "binary" if endpoint.kind == "binary" else "number"


def _contract() -> Iterator[tuple[str, Column]]:
    for name in ("stage", "axis", "item", "checkpoint"):
        yield name, Column("label", "contract")
    yield "level", Column("seed", "contract")
    yield "correct", Column("binary", "contract")


def _experiment(plan: Plan) -> Iterator[tuple[str, Column]]:
    """A column that is both measured and filtered on is read as measured, so those come first."""
    if not plan.endpoints:
        raise InputError(f"{plan.path}: the plan has no `endpoints` to read results for. Leave out the data.")
    columns = plan.columns
    designed = {key: name for key in ("factor", "cluster", "benchmark") if (name := getattr(columns, key))}
    yield columns.arm, Column("label", "columns.arm")
    for name in columns.task:
        yield name, Column("label", "columns.task", required=columns.task != ("task",) or bool(designed))
    yield columns.seed, Column("seed", "columns.seed", required=columns.seed != "seed")
    for endpoint_name, endpoint in sorted(plan.endpoints.items(), key=lambda item: _ORDER.index(_kind(item[1]))):
        for name in (*endpoint.added(endpoint_name), *endpoint.subtract, *endpoint.references):
            yield name, Column(_kind(endpoint), f"endpoints.{endpoint_name}", per_cent=endpoint.units in PER_CENT)
    for key, name in designed.items():
        yield name, Column("label", f"columns.{key}")
    yield from label_columns(plan).items()
    for name in plan.inclusion:
        yield name, Column("label", "inclusion")
    for pocket_name, pocket in plan.pockets.items():
        for name in pocket.where:
            yield name, Column("label", f"pockets.{pocket_name}.where")
    if plan.boundaries:
        yield plan.boundaries.column, Column("label", "boundaries.column")
    yield SIMULATED, Column("label", "simulated", required=False)
    yield FAULT, Column("label", "inclusion", required=False)
    if any(endpoint.counts_tokens(name) for name, endpoint in plan.endpoints.items()):
        yield CACHE_READS, Column("number", "endpoints", required=False)
