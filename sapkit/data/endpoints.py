"""From measured columns to endpoint values: sums, budgets and conditions. Arrays may have any shape."""

from collections.abc import Mapping

import numpy as np

from sapkit.data.filters import labels_of, matching
from sapkit.errors import InputError, listed
from sapkit.plan import Plan
from sapkit.plan.endpoints import Condition, Endpoint
from sapkit.readers.table import Table
from sapkit.stats.arrays import Bools, Floats, only, subtract

COMPARISONS = {"above": np.greater, "below": np.less, "at_least": np.greater_equal, "at_most": np.less_equal}


def compare(values: Floats, comparison: str, number: float) -> Bools:
    """One of `COMPARISONS`, in which a value that equals the number on paper is equal. A missing value meets none."""
    return COMPARISONS[comparison](np.where(np.isclose(values, number, rtol=1e-11, atol=0), number, values), number)


def raw_values(plan: Plan, table: Table) -> dict[str, Floats]:
    """Each endpoint as measured, before any budget or `given`. A sum with a blank part is blank."""
    return {name: _measured(name, endpoint, table) for name, endpoint in plan.endpoints.items()}


def _measured(name: str, endpoint: Endpoint, table: Table) -> Floats:
    frame, condition = table.frame, endpoint.when
    if condition and condition.reads_words:
        column = frame[endpoint.added(name)[0]]
        holds = matching(frame, {str(column.name): condition.equals}, f"{table.files[0]}, for endpoints.{name}.when")
        return np.where(labels_of(column) == "", np.nan, holds)

    def total(names: tuple[str, ...]) -> Floats:
        return sum((frame[column].to_numpy(dtype=float) for column in names), start=np.zeros(len(frame)))

    values = total(endpoint.added(name))
    if endpoint.subtract:
        values = subtract(values, total(endpoint.subtract))
    if endpoint.normalise:
        low = total(endpoint.references[:-1])
        span = total(endpoint.references[-1:]) - low
        if (unusable := ~(np.abs(span) > 0) & ~np.isnan(values)).any():
            raise InputError(
                f"{table.locate(int(unusable.argmax()))}: the reference scores of {name!r} "
                f"({listed(endpoint.references)}) are blank or span nothing. Give this task two that differ."
            )
        values = (values - low) / span
    return np.where(np.isnan(values), np.nan, meets(condition, values)) if condition else values


def meets(condition: Condition, values: Floats) -> Bools:
    """Which numbers meet an endpoint's `when`."""
    if condition.equals:
        return np.any([np.isclose(values, float(number), rtol=1e-11, atol=0) for number in condition.equals], axis=0)
    return np.all([compare(values, *limit) for limit in condition.limits.items()], axis=0)


def endpoint_values(plan: Plan, raw: Mapping[str, Floats]) -> dict[str, Floats]:
    """Apply `within` and `given`. A failure stays a failure even where its cost is blank."""
    return {name: _values(plan, raw, name) for name in raw}


def _values(plan: Plan, raw: Mapping[str, Floats], name: str) -> Floats:
    endpoint, measured = plan.endpoints[name], raw[name]
    for other, limit in endpoint.within.items():
        measured = np.where(raw[other] > limit + 1e-12 * abs(limit), measured * 0, measured)
    for other in endpoint.within:
        measured = np.where((measured == 1) & np.isnan(raw[other]), np.nan, measured)
    return only(measured, _values(plan, raw, endpoint.given) == 1) if endpoint.given else measured
