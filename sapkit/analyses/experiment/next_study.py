"""What a new study would need, when this one settled nothing.

It is sized for a stated effect, from the variation that was seen. The effect that was seen plays no part, because
power at an observed effect only restates the p-value (Hoenig and Heisey 2001).
"""

import math
from dataclasses import replace

import pandas as pd
from scipy import special

from sapkit.analyses.experiment.finding import KEY, Finding, rows_of
from sapkit.analyses.experiment.reasons import nearest_gain
from sapkit.decision.feasibility import fewest_units, units_to_clear
from sapkit.methods import method_of
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.power import Power
from sapkit.stats import closed_form

USUAL_GAIN = 0.1
"""Ten points of a rate, or a tenth of a continuous value, where the plan hopes for nothing."""

COLUMNS = [*KEY, "aim", "effect", "hoped", "sd", "level", "power", "units", "runs", "tokens", "money"]


def size_next_study(plan: PlanLike, findings: pd.DataFrame, arms: pd.DataFrame) -> pd.DataFrame:
    """Size a new study for the confirmatory finding that held this one back.

    That is one that did not clear its margin beside a gain; or else the nearest to a gain, or else the first.

    Parameters
    ----------
    plan : The plan. Its first scenario gives the effect to detect, and `power.wanted` the power.
    findings : From `correct`.
    arms : From `to_arms`, for the price of a run.

    Returns
    -------
    At most one row, with the finding's four names, and:

    - `aim`: `gain`, to detect `effect`; or `margin`, to rule out a loss of `effect` in equal arms.
    - `effect`, `hoped`: on the analysed scale, and whether it comes from the plan's scenario.
    - `sd`, `level`, `power`: the observed SD of a unit's difference, the level to reach, and the power asked for.
    - `units`, `runs`: by the t test's formula, allowing for ranks and for units that have no value.
    - `tokens`, `money`: their price, if an endpoint counts these.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"), overrides="unit=task")
    >>> sapkit.size_next_study(study.plan, study.results.to_frame(), study.arms)["aim"].tolist()
    ['gain']
    """
    plan = as_plan(plan)
    confirmatory = [finding for finding in rows_of(plan, findings) if finding.role == "confirmatory"]
    unshown = [finding for finding in confirmatory if not finding.significant]
    unproven = [finding for finding in unshown if finding.non_inferior is False and unshown != confirmatory]
    if plan.rules.success == "non_inferior":
        unproven = [finding for finding in confirmatory if finding.non_inferior is False]
    chosen = next(iter(unproven), None) or nearest_gain(unshown) or next(iter(unshown), None)
    row = _sized(plan, chosen, arms, to_clear=bool(unproven)) if chosen and not chosen.spec.judged else None
    return pd.DataFrame([row] if row else [], columns=COLUMNS)


def _sized(plan: Plan, finding: Finding, arms: pd.DataFrame, *, to_clear: bool) -> tuple[object, ...] | None:
    spec = replace(finding.spec, alpha=finding.alpha)  # a new study has its whole level, whatever look this one is at
    power = (plan.power or Power()).wanted
    level, margin = plan.first_step(spec), spec.equivalence
    margin = -spec.margin if to_clear and spec.margin else math.log(margin) if margin and spec.ratio else margin
    hoped = None if margin else _hoped_effect(plan, finding)
    usual = (
        -math.log(1 - USUAL_GAIN) if spec.ratio else USUAL_GAIN * (1 if spec.binary else finding.mean_comparator or 0)
    )
    effect = abs(margin or hoped or usual)
    spreads = [finding.sd_treatment or 0, finding.sd_comparator or 0]
    sd = finding.sd_difference if spec.paired else math.hypot(*spreads) / math.sqrt(2)
    if spec.grouping or spec.unit == "run":
        sd = _implied_sd(finding)
    fewest = fewest_units(spec, level)
    if not (effect and fewest and finding.independent > 1) or not (sd or (spec.binary and sd is not None)):
        return None
    # A rate that gains so much on average must differ on at least that share of the units.
    spread = max(
        sd or 0, math.sqrt(effect * (1 - effect)) if spec.binary and finding.pairs == finding.independent else 0
    )
    if spread > 1e4 * effect:
        return None
    level = spec.alpha if to_clear else level
    # Equivalence must clear two margins, and each takes half of the chance of failing.
    wanted = (1 + power) / 2 if spec.equivalence else power
    units = closed_form.t_size(effect / spread, wanted, level, spec.paired) if spread else 2
    units = math.ceil(units * (math.pi / 3 if method_of(spec).reads == "ranks" else 1))
    units = max(units, fewest, units_to_clear(effect, level) if margin and spec.binary and spec.unit == "task" else 0)
    units = math.ceil(units * finding.units / finding.independent)  # from clusters to their tasks
    both = arms[arms["arm"].isin([spec.treatment, spec.comparator]) & (arms["pocket"] == spec.pocket)]
    attempted = both.loc[both["endpoint"] == spec.endpoint, "attempted"].sum()
    runs = math.ceil(
        units * attempted / (finding.units if spec.paired else (finding.units_treatment + finding.units_comparator) / 2)
    )
    prices = [runs * _price(both, plan.counting(what)) for what in ("tokens", "money")]
    return *spec.key, "margin" if margin else "gain", effect, bool(hoped), sd, level, power, units, runs, *prices


def _implied_sd(finding: Finding) -> float | None:
    """Where the units are not alike and independent: the SD of as many that are, if they gave this interval."""
    low, high = finding.ci_low, finding.ci_high
    if low is None or high is None:
        return None
    width = math.log(high / low) if finding.spec.ratio else high - low
    return width / 2 / -special.stdtrit(finding.independent - 1, finding.alpha / 2) * math.sqrt(finding.independent)


def _hoped_effect(plan: Plan, finding: Finding) -> float | None:
    """The finding's effect in the plan's first scenario."""
    spec, scenario = finding.spec, next(iter((plan.power or Power()).scenarios.values()), None)
    if not (outcome := scenario and scenario.endpoints.get(spec.endpoint)):
        return None
    if spec.between:
        return None
    a, b = (outcome.effect_on(arm, plan) for arm in (spec.treatment, spec.comparator))
    if spec.ratio:
        return math.log1p(a) - math.log1p(b)
    return (a - b) * (outcome.baseline if outcome.relative else 1)


def _price(arms: pd.DataFrame, endpoint: str | None) -> float:
    """Of one run."""
    rows = arms[arms["endpoint"] == endpoint]
    included = (rows["attempted"] - rows["excluded"]).sum()
    return rows["total"].sum() / included if included else math.nan
