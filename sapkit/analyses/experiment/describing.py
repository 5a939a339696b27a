"""From a real study's weighed finding to its row: the numbers that decide, and all that a reader needs beside them."""

from dataclasses import replace
from typing import Any

import numpy as np

from sapkit.analyses.experiment.finding import Finding, finite
from sapkit.decision import generality
from sapkit.decision.evidence import Weighed
from sapkit.decision.levels import repeated
from sapkit.decision.owed import owed_runs, voided_failures
from sapkit.decision.reading import Limit, Reading
from sapkit.methods import method_of
from sapkit.methods.designs import design_of
from sapkit.methods.mcnemar import WITH_REPEATS
from sapkit.methods.units import Units
from sapkit.stats import arrays
from sapkit.stats.arrays import agreed
from sapkit.stats.corrections import significant

ARMS = ("treatment", "comparator")
_NO_EFFECTS = dict.fromkeys(
    [
        *("estimate", "ci_low", "ci_high", "filled_estimate", "general_low", "general_high"),
        *("mean_difference", "relative_improvement"),
        *(f"{what}_{arm}" for what in ("mean", "average") for arm in ARMS),
    ]
)


def describe(weighed: Weighed, *, effects: bool = True) -> Finding:
    """The finding before correction. It must have been weighed in `full`.

    Without `effects` it has all that decides, and no estimate, interval or summary, which take most of the time. Then
    only a finding with a margin needs `full`, since a row cannot hold an infinite bound.
    """
    spec, observed = weighed.spec, weighed.observed
    units, limit = observed.units, Limit(observed.limit[0])
    gain = "equivalent" if spec.equivalence else "better"
    dominance = agreed(observed.dominance, observed.alone._replace(p=0 * observed.alone.p))
    numbers = {
        **{name: getattr(weighed, name) for name in ("p", "p_alone", "p_lost", "direction", "bound", "far_bound")},
        **{name: getattr(weighed, name) for name in ("filled_p", "filled_direction", "filled_bound", "general_p")},
        "p_repeated": repeated(spec, weighed.p) if spec.look else None,
        "p_dominance": dominance.p,
        "general_bound": weighed.general_bound if spec.unit == "task" else None,
        "attrition_gap": units.attrition_gap,
        **{f"observed_{arm}": share for arm, share in zip(ARMS, units.observed_shares, strict=True)},
        **(_effects(weighed) if effects else _NO_EFFECTS),
    }
    return Finding(
        spec=spec,
        **{name: getattr(spec, name) for name in ("family", "comparison", "endpoint", "pocket", "role", *ARMS)},
        scale="ratio" if spec.ratio else "difference",
        alpha=spec.family_alpha,
        look=spec.look.number if spec.look else None,
        level=spec.alpha,
        status={Limit.NONE: "tested", Limit.UNDER_TWO_UNITS: "untestable"}.get(limit, "descriptive"),
        reason=_why_untested(observed, limit),
        method=_method(weighed),
        unit=spec.unit,
        leans={1: gain, -1: "worse"}.get(weighed.direction[0]) if limit == Limit.NONE else None,
        fails=bool(weighed.fails[0]),
        filled_fails=bool(weighed.filled_fails[0]),
        uneven=bool(units.uneven[0]),
        **_counts(units),
        **_losses(weighed),
        **{name: finite(value) for name, value in numbers.items()},  # type: ignore[arg-type]
    )


def _effects(weighed: Weighed) -> dict[str, Any]:
    observed = weighed.observed
    return {
        **dict(zip(("estimate", "ci_low", "ci_high"), weighed.interval, strict=True)),
        "filled_estimate": weighed.interval.estimate if weighed.filled is observed else weighed.filled.fit.estimate(),
        **_general_limits(weighed),
        **_summaries(observed),
    }


def _general_limits(weighed: Weighed) -> dict[str, Any]:
    if not (generality.is_bounded(weighed.spec) and weighed.observed.independent[0] > 1):
        return {"general_low": None, "general_high": None}
    sign = weighed.spec.sign
    gains = [weighed.general_least, generality.general_limit(weighed.observed, side=-1)][::sign]
    return {"general_low": sign * gains[0], "general_high": sign * gains[1]}


def _summaries(reading: Reading) -> dict[str, Any]:
    """The effect sizes, and each arm's figures over the finding's own units."""
    units, spec = reading.units, reading.spec
    found: dict[str, Any] = reading.fit.effect_sizes()
    mean = design_of(units).mean
    for arm, values in zip(ARMS, units.reduced, strict=True):
        found[f"mean_{arm}"] = mean(values)
        if not spec.ratio:
            found[f"sd_{arm}"] = np.sqrt(arrays.variance(values))
    a, b = (units if spec.reduce == "mean" else Units(replace(spec, reduce="mean"), units.sample)).reduced
    found["mean_difference"] = units.snap(mean(a) - mean(b))
    if spec.ratio:
        a, b = Units(replace(spec, reduce="mean", ratio=False), units.sample).reduced
    found |= {"average_treatment": mean(a), "average_comparator": mean(b)}
    if spec.paired:
        found["sd_difference"] = np.sqrt(arrays.variance(units.differences))
    if spec.ratio:
        logarithms = ("median", "mean_treatment", "mean_comparator", "mean_difference")
        found = {name: np.exp(value) if name in logarithms else value for name, value in found.items()}
    gain = spec.sign * (found["mean_treatment"] - found["mean_comparator"])
    found["relative_improvement"] = arrays.ratio(gain, np.abs(found["mean_comparator"]))
    if spec.between:  # an arm has no one value
        found |= {f"{what}_{arm}": None for what in ("mean", "sd", "average") for arm in ARMS}
        found["relative_improvement"] = None
    return found | design_of(units).summaries()


def _counts(units: Units) -> dict[str, Any]:
    counts = {"units": units.size[0], "units_treatment": units.sizes[0][0], "units_comparator": units.sizes[1][0]}
    if units.spec.paired:
        gains = units.spec.sign * units.differences
        counts |= {
            "pairs": units.pairs[0],
            "units_better": (gains > 0).sum(),
            "units_worse": (gains < 0).sum(),
            "unmatched": ((np.maximum(*units.observed) > 0) & (units.counts[0] == 0)).sum(),
        }
    if len(units.sample.tasks):
        counts["tasks"] = np.maximum(*units.counts).reshape(len(units.sample.tasks), -1).any(axis=1).sum()
    if units.sample.groups is not None:
        counts["groups"] = len(units.sample.groups[units.counts[0][0] > 0].unique())
    if units.sample.levels:
        counts["levels"] = len(units.sample.levels)
    return {"pairs": None, "tasks": None} | {name: int(count) for name, count in counts.items()}


def _losses(weighed: Weighed) -> dict[str, Any]:
    spec, sample = weighed.spec, weighed.observed.units.sample
    found: dict[str, Any] = {}
    for name, arm, owed in zip(ARMS, sample.arms, owed_runs(spec, sample), strict=True):
        blank = np.isnan(arm.values)
        found[f"lost_{name}"] = int((owed & blank).sum())
        found[f"holes_{name}"] = int((owed & ~arm.attempted).sum())
        found[f"voided_{name}"] = int((voided_failures(arm, sample.seeds) & ~blank).sum())
    holes = found["holes_treatment"] + found["holes_comparator"]
    return found | {"holes_decide": bool(holes) and _holes_decide(weighed)}


def _holes_decide(weighed: Weighed) -> bool:
    spec = weighed.spec

    def passes(finding: Weighed) -> tuple[bool, bool]:
        shown = significant(finding.p, spec.alpha) & (finding.direction > 0)
        return bool(shown[0]), spec.margin is not None and bool(finding.bound[0] > spec.margin)

    without = Weighed(weighed.plan, spec, replace(weighed.observed.units.sample, has_holes=False))
    return any(would and not does for would, does in zip(passes(without), passes(weighed), strict=True))


def _method(weighed: Weighed) -> str:
    spec, observed = weighed.spec, weighed.observed
    method, name = method_of(spec), method_of(spec).name
    if spec.test == "mcnemar" and spec.equivalence:
        name = "Tango score test"
    elif method.approximation:
        name = WITH_REPEATS if method.key == "mcnemar" and observed.units.counts[0].max() > 1 else name
        name = f"exact {name}" if np.all(observed.alone.exact) else f"{name} ({method.approximation})"
    checks = {"uneven counts": observed.fit.checked[0], "lost runs": not np.isnan(weighed.p_lost[0])}
    if checked := [check for check, applies in checks.items() if applies]:
        name += f", checked for {' and '.join(checked)}"
    return f"{name}, one-sided at each margin" if spec.equivalence else name


def _why_untested(reading: Reading, limit: Limit) -> str | None:
    plan, spec, design = reading.plan, reading.spec, design_of(reading.units)
    match limit:
        case Limit.UNDER_TWO_UNITS if design.noun:
            return f"fewer than two {design.noun}s have a value on both sides"
        case Limit.UNDER_TWO_UNITS if len(reading.units.sample.levels) > 1:
            return "fewer than two tasks have a value on both sides at every level"
        case Limit.UNDER_TWO_UNITS:
            return (
                f"fewer than two {spec.unit}s have a value on both sides"
                if spec.paired
                else "one side has too few values"
            )
        case Limit.DESCRIPTIVE_FAMILY:
            return "its family is descriptive"
        case Limit.BEFORE_THE_END:
            return "an exploratory finding is tested only at the last look"
        case Limit.TOO_FEW_UNITS:
            return f"its test needs {method_of(spec).fewest_units} {spec.unit}s, and it has {reading.units.size[0]}"
        case Limit.INCOMPLETE:
            lacking, allowed = 100 * reading.shortfall[0], 100 * plan.repetitions.tolerance
            return f"one side lacks {lacking:.3g}% of its planned runs, and {allowed:g}% is tolerated"
        case Limit.ATTRITION:
            gap, allowed = 100 * reading.units.attrition_gap[0], 100 * plan.rules.attrition
            return (
                f"the two sides' shares of runs with a value differ by {gap:.3g} points, and the limit is {allowed:g}"
            )
        case Limit.UNLABELLED | Limit.NO_VARIATION if why := design.why_undefined():
            return why
        case Limit.NO_VARIATION:
            within = " within tasks" if spec.test == "iqm" and spec.unit != "task" and plan.has_tasks else ""
            return f"the values do not vary{within}, so its test is undefined"
    return None
