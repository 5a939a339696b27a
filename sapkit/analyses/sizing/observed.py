"""Size a benchmark's next version from results on this one.

The results give rates, design effects and disagreement. The differences stay the planned ones: power at an observed
difference only restates its p-value (Hoenig and Heisey 2001), so none is computed.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from sapkit.analyses.frames import records, tidy
from sapkit.analyses.sizing.items import clusters_of, count_items, members, sizing_of, to_manifest
from sapkit.analyses.sizing.questions import count_needed
from sapkit.data.manifest import read_scores
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.sizing import can_differ
from sapkit.stats.closed_form import two_proportions_items
from sapkit.stats.proportions import clustered_rate, wilson

RESAMPLES = 4000
FEWEST_CLUSTERS = 10
"""With fewer, a percentile bootstrap is too narrow and the design effect too noisy to use."""

_RATES = {"stratum": "str", "items": "int", "scored": "int", "clusters": "int", "rate": "float", "ci_low": "float"}
_RATES |= {"ci_high": "float", "method": "str", "design_effect": "float", "disagreement": "float"}
_COUNTS = {"question": "str", "delta": "float", "baseline": "float", "available": "int", "required": "Int64"}
_COUNTS |= {"required_low": "Int64", "required_high": "Int64", "grade": "str", "paired_required": "Int64"}


def to_item_scores(plan: PlanLike, manifest: pd.DataFrame | None = None) -> pd.DataFrame:
    """Join the results that the `sizing` block names to the items of each stratum.

    Parameters
    ----------
    plan : The plan. Without `sizing.results` the frame is empty.
    manifest : From `to_manifest`, perhaps edited. By default the plan's own.

    Returns
    -------
    One row for each `stratum` and `item`, with a number for its `cluster`, and the result of the `comparator` and of
    the `treatment`: 1, 0, or missing.

    Examples
    --------
    >>> import sapkit
    >>> len(sapkit.to_item_scores(sapkit.example("benchmark-manifest")).query("stratum == 'all'"))
    1252
    """
    plan, columns = as_plan(plan), ["stratum", "item", "cluster", "comparator", "treatment"]
    sizing = sizing_of(plan)
    if not (arms := sizing.results):
        return pd.DataFrame(columns=columns)
    listed = to_manifest(plan)
    manifest = listed if manifest is None else manifest
    results = pd.DataFrame({"item": listed[sizing.item].astype(str), "treatment": np.nan})
    results["comparator"] = read_scores(plan, listed, arms.comparator)
    if arms.treatment:
        results["treatment"] = read_scores(plan, listed, arms.treatment)
    items = pd.DataFrame({"item": manifest[sizing.item].astype(str), "cluster": clusters_of(sizing, manifest)})
    items = items.merge(results, how="left")
    strata = [items[members(sizing, manifest, name)].assign(stratum=name) for name in _scored_strata(plan)]
    return pd.concat(strata, ignore_index=True)[columns]


def to_observed_rates(plan: PlanLike, scores: pd.DataFrame) -> pd.DataFrame:
    """Estimate the comparator's rate in each stratum, and what its clusters cost.

    Parameters
    ----------
    plan : The plan.
    scores : From `to_item_scores`.

    Returns
    -------
    One row for each `stratum` that is counted from the manifest:

    - `items`, `scored`, `clusters`: its items, those with a result, and their clusters.
    - `rate`, `ci_low`, `ci_high`, `method`: over the scored items, by a `cluster bootstrap` or else by `Wilson`.
    - `design_effect`: as the results show it, or under `Wilson` as planned.
    - `disagreement`: the share of items on which only one of the two systems is right.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("benchmark-manifest"))
    >>> sapkit.to_observed_rates(plan, sapkit.to_item_scores(plan))["method"].iloc[0]
    'cluster bootstrap'
    """
    plan = as_plan(plan)
    return tidy((_observe(plan, scores, name)[0] for name in _scored_strata(plan)), _RATES)


def size_next_version(
    plan: PlanLike, scores: pd.DataFrame, strata: pd.DataFrame, questions: pd.DataFrame
) -> pd.DataFrame:
    """Size each planned difference again, from the observed rate, design effect and disagreement.

    Parameters
    ----------
    plan : The plan.
    scores, strata, questions : From `to_item_scores`, `to_strata` and `to_questions`.

    Returns
    -------
    One row for each `question` and `delta` whose stratum has results. `baseline` is the observed rate, and
    `required_low` and `required_high` are a bootstrap interval. The other columns are as in `size_questions`, and
    are missing if the difference would take the rate outside 0 to 1.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("benchmark-manifest"))
    >>> frames = sapkit.to_item_scores(plan), sapkit.to_strata(plan), sapkit.to_questions(plan)
    >>> sapkit.size_next_version(plan, *frames).query("question == 'overall'")["required"].is_monotonic_increasing
    True
    """
    plan, rows = as_plan(plan), []
    observed = {name: _observe(plan, scores, name) for name in _scored_strata(plan)}
    held = dict(zip(strata["stratum"], strata["items"], strict=True))
    for asked in records(questions):
        seen, resamples = observed.get(asked["stratum"], ({}, None))
        if not seen.get("scored"):
            continue
        row = asked | {"baseline": seen["rate"], "disagreement": seen["disagreement"]}
        row["available"], delta = held[asked["stratum"]], asked["delta"]
        if can_differ(seen["rate"], delta):
            row |= count_needed(plan, row, row["available"], seen["design_effect"])
            if resamples is not None:
                rates = resamples[0].clip(max(0, -delta), min(1, 1 - delta))
                counts = resamples[1] * two_proportions_items(rates, rates + delta, row["wanted_power"], row["alpha"])
                row["required_low"], row["required_high"] = map(math.ceil, _percentiles(counts, plan.alpha))
        rows.append(row)
    return tidy(rows, _COUNTS)


def _scored_strata(plan: Plan) -> list[str]:
    sizing = sizing_of(plan)
    return [name for name, stratum in sizing.strata.items() if sizing.results and stratum.items is None]


def _percentiles(values: np.ndarray, alpha: float) -> np.ndarray:
    return np.quantile(values, [alpha / 2, 1 - alpha / 2])


def _observe(plan: Plan, scores: pd.DataFrame, stratum: str) -> tuple[dict[str, Any], np.ndarray | None]:
    """A stratum's row, and the rate and design effect of each resample if a bootstrap is sound."""
    listed = scores[scores["stratum"] == stratum]
    scored = listed.dropna(subset="comparator")
    row = count_items(scored["cluster"].to_numpy(), sizing_of(plan).icc)
    effect, row = row.pop("design_effect"), row | {"stratum": stratum, "items": len(listed), "scored": len(scored)}
    if scored.empty:
        return row, None
    rate = float(scored["comparator"].mean())
    resamples, method, limits = None, "Wilson", np.array([rate, rate])
    if row["clusters"] >= FEWEST_CLUSTERS and 0 < rate < 1:
        # Clusters with the same successes and size are interchangeable, so the order of the rows cannot matter.
        totals = scored.groupby("cluster")["comparator"].agg(["sum", "size"])
        (successes, sizes), copies = np.unique(totals.to_numpy().T, axis=1, return_counts=True)
        drawn = np.random.default_rng(0).multinomial(row["clusters"], copies / row["clusters"], RESAMPLES)
        resamples = np.array(clustered_rate(successes, sizes, drawn))
        method, effect = "cluster bootstrap", float(clustered_rate(successes, sizes, copies)[1])
        limits = _percentiles(resamples[0], plan.alpha)
    # Percentiles alone are too narrow at a rare rate, so the interval always takes in Wilson's.
    low, high = wilson(rate * len(scored) / effect, len(scored) / effect, plan.alpha)
    row |= {"rate": rate, "ci_low": min(float(low), limits[0]), "ci_high": max(float(high), limits[1])}
    both = scored.dropna(subset="treatment")
    disagreement = float((both["comparator"] != both["treatment"]).mean()) if len(both) else None
    return row | {"method": method, "design_effect": effect, "disagreement": disagreement}, resamples
