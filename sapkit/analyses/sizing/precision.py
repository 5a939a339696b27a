"""How precisely a set of items gives one rate."""

from collections.abc import Iterable

import pandas as pd

from sapkit.analyses.frames import records, tidy
from sapkit.analyses.sizing.items import sizing_of
from sapkit.plan import PlanLike, as_plan
from sapkit.plan.sizing import Sizing
from sapkit.stats.closed_form import wald_size, wilson_half_width, wilson_size

WORST_RATE = 0.5
"""The rate at which an interval is widest."""


def supported(half_width: float, sizing: Sizing) -> float | None:
    """The narrowest of the wanted half-widths that this one meets. None means description only."""
    return min((wanted for wanted in sizing.half_widths if half_width <= wanted), default=None)


def to_precision(plan: PlanLike, counts: pd.DataFrame, rates: Iterable[float] = (WORST_RATE,)) -> pd.DataFrame:
    """Give the half-width of Wilson's interval for each set of items.

    Parameters
    ----------
    plan : The plan, for its `alpha` and its wanted `half_widths`.
    counts : From `to_strata` or `to_grid`, perhaps edited.
    rates : The rates at which to give it. It is widest at the default, one half.

    Returns
    -------
    The rows of `counts`, once for each rate `at`, with the `half_width` and the narrowest wanted one that it
    `supports`. That is missing for a set which is for description only.

    Examples
    --------
    >>> import sapkit
    >>> plan = {"sizing": {"strata": {"large": 93, "small": 20}}}
    >>> sapkit.to_precision(plan, sapkit.to_strata(plan))[["stratum", "half_width", "supports"]].round(3)
      stratum  half_width  supports
    0   large       0.100       0.1
    1   small       0.201       NaN
    """
    plan, rates, rows = as_plan(plan), list(rates), []
    for row in records(counts):
        for rate in rates:
            width = wilson_half_width(row["items"] / row["design_effect"], rate, plan.alpha)
            rows.append(row | {"at": rate, "half_width": width, "supports": supported(width, sizing_of(plan))})
    return tidy(rows, dict(counts.dtypes) | dict.fromkeys(["at", "half_width", "supports"], float))


def size_rates(plan: PlanLike) -> pd.DataFrame:
    """Find the independent items that each wanted half-width takes.

    Parameters
    ----------
    plan : The plan.

    Returns
    -------
    One row for each `half_width` and each rate `at` of `precision_at`, with the count by `wilson` and by `wald`.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.size_rates({"sizing": {"strata": {"all": 100}}})
       half_width   at  wilson  wald
    0        0.10  0.5      93    97
    1        0.15  0.5      39    43
    """
    plan = as_plan(plan)
    rows = (
        {"half_width": width, "at": rate}
        | {"wilson": wilson_size(width, rate, plan.alpha), "wald": wald_size(width, rate, plan.alpha)}
        for width in sorted(plan.sizing.half_widths if plan.sizing else ())
        for rate in sizing_of(plan).precision_at
    )
    return tidy(rows, {"half_width": float, "at": float, "wilson": int, "wald": int})
