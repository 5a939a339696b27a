"""The values between a finding's units and its interval, for a reader who checks the Summary by hand."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sapkit.analyses.experiment.finding import KEY, rows_of
from sapkit.data.runs import Runs, cells_of
from sapkit.data.samples import Samples
from sapkit.decision.evidence import Weighed
from sapkit.decision.reading import Reading
from sapkit.methods.mcnemar import McNemar
from sapkit.methods.wilcoxon import SignedRanks
from sapkit.plan import Plan
from sapkit.stats import signs

COLUMNS = [*KEY, "analysis", "level", "units", "pairs", "wins", "losses", "design_effect", "k", "estimate", "low"]
COLUMNS += ["high", "ci_low", "ci_high"]


def to_working(plan: Plan, runs: Runs, findings: pd.DataFrame) -> pd.DataFrame:
    """For each of these findings that has Tango's or Walsh's interval, what that is made from.

    A finding has a row for the `analysis` `as observed`, and one for `filled` if it has lost runs to fill. `pairs`,
    `wins`, `losses` and `design_effect` are Tango's, and `k` is Walsh's. `estimate`, `low` and `high` are the method's
    own, on the analysed scale. `ci_low` and `ci_high` are as reported, after the checks that can widen them.
    A column that no row has is left out.
    """
    if findings.empty:
        return pd.DataFrame()
    samples = Samples(cells_of(plan, runs))
    rows = [
        {name: getattr(finding, name) for name in (*KEY, "level", "ci_low", "ci_high")} | row
        for finding in rows_of(plan, findings)
        if finding.units > 1
        for row in _analyses(Weighed(plan, finding.spec, samples.of(finding.spec)))
    ]
    return pd.DataFrame(rows, columns=COLUMNS).dropna(axis="columns", how="all")


def _analyses(weighed: Weighed) -> Iterator[dict[str, Any]]:
    if isinstance(weighed.observed.fit.alone, McNemar | SignedRanks):
        yield {"analysis": "as observed"} | _parts(weighed.observed)
        if weighed.filled is not weighed.observed:
            yield {"analysis": "filled"} | _parts(weighed.filled)


def _parts(reading: Reading) -> dict[str, Any]:
    fit, units = reading.fit.alone, reading.units
    parts = dict(zip(("estimate", "low", "high"), fit.interval(), strict=True), units=units.size)
    if isinstance(fit, McNemar):
        table, pairs = fit.rates.tango, units.pairs
        parts |= {"pairs": pairs, "wins": pairs * table.wins, "losses": pairs * table.losses}
        parts["design_effect"] = pairs / table.pairs
    else:
        parts["k"] = signs.critical_rank(units.size, fit.alpha)
    return {name: values[0] for name, values in parts.items()}
