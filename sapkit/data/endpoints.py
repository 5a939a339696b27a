"""From measured columns to endpoint values: sums, budgets and conditions. Arrays may have any shape."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from sapkit.plan import Plan
from sapkit.stats.arrays import Floats, subtract


def raw_values(plan: Plan, frame: pd.DataFrame) -> dict[str, Floats]:
    """Each endpoint as measured, before any budget or condition. A sum with a blank part is blank."""

    def total(names: tuple[str, ...]) -> Floats:
        return sum((frame[name].to_numpy(dtype=float) for name in names), start=np.zeros(len(frame)))

    return {name: subtract(total(own.added(name)), total(own.subtract)) for name, own in plan.endpoints.items()}


def endpoint_values(plan: Plan, raw: Mapping[str, Floats]) -> dict[str, Floats]:
    """Apply `within` and `given`. A failure stays a failure even where its cost is blank."""

    @cache
    def values(name: str) -> Floats:
        endpoint, own = plan.endpoints[name], raw[name]
        for other, limit in endpoint.within.items():
            own = np.where(raw[other] > limit + 1e-12 * abs(limit), own * 0, own)
        for other in endpoint.within:
            own = np.where((own == 1) & np.isnan(raw[other]), np.nan, own)
        return np.where(values(endpoint.given) == 1, own, np.nan) if endpoint.given else own

    return {name: values(name) for name in raw}
