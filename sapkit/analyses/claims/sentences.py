"""For each claim, a plain sentence ready for the paper. It carries its numbers, and says no more than they do."""

from typing import Any

import pandas as pd

from sapkit.analyses.claims.standing import Basis, bases
from sapkit.analyses.experiment import effects
from sapkit.analyses.experiment.arms import FEW_UNITS
from sapkit.analyses.experiment.finding import Finding
from sapkit.plan import Plan
from sapkit.plan.claims import Claim
from sapkit.present.blocks import unmarked
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, count, exact, level, p_equals, series, signed_percent, when
from sapkit.words.scale import Scale


def for_the_paper(
    plan: Plan, claims: pd.DataFrame, findings: pd.DataFrame, arms: pd.DataFrame, verdict: pd.DataFrame
) -> dict[str, str]:
    """Plain text, by the claim's name. `claims` is from `judge_claims`, and the others are what that step took."""
    found = bases(plan, findings, arms)
    judged = claims.dropna(subset="evidence").itertuples()
    return {
        row.claim: _sentence(plan, plan.claims[row.claim], row.evidence, found[row.claim], verdict.iloc[0])
        for row in judged
    }


def mean_and_spread(scale: Scale, arm: Any) -> str:
    """A row of `to_arms` as its mean ± SD; with few units its mean and range; and for one, or a rate of runs, alone."""
    mean, sd, least, most = (scale.level(value, arm.mean) for value in (arm.mean, arm.sd, arm.minimum, arm.maximum))
    if arm.units <= 1 or (scale.binary and arm.over == "runs"):
        return mean
    return f"{mean} (range {least} to {most})" if sd == ABSENT else f"{mean} ± {sd}"


def _sentence(plan: Plan, claim: Claim, evidence: str, basis: Basis, verdict: pd.Series) -> str:
    if evidence == "no claim":
        seen = series(
            f"{terms.arm(plan, arm.arm)} had {Scale.of(plan, arm.endpoint).level(arm.mean)}"
            for arm in basis.arms
            if arm.runs
        )
        opening = f"{_on(plan, basis.arms[0])}, {seen}. " if seen else ""
        return f"{opening}With one run or none the variance is unknown, so no claim is made."
    if finding := basis.finding:
        text = _of_finding(plan, claim.asserted(plan, finding.spec), evidence, finding, basis.arms)
        shown = evidence in ("holds", "contradicted") and finding.role == "confirmatory"
        if evidence == "withheld" or (shown and verdict["verdict"] != "supported"):
            text += f" The study's verdict is {terms.verdict_name(verdict['verdict'])}, however. {verdict['reason']}"
        text += when(finding.tested and finding.role == "exploratory", " This comparison was exploratory.")
    else:
        text = _of_arm(plan, basis.arms[0])
    if (few := min(arm.units for arm in basis.arms)) <= FEW_UNITS and not (finding and finding.unit == "run"):
        units = count(few, basis.arms[0].over.removesuffix("s"))
        text += f" With only {units}, the variance is barely known and the result is preliminary."
    return text


def _on(plan: Plan, row: Any) -> str:
    return f"On {terms.endpoint(plan, row.endpoint)}" + when(
        row.pocket != "all", f" in {terms.pocket(plan, row.pocket)}"
    )


def _of_arm(plan: Plan, arm: Any) -> str:
    scale = Scale.of(plan, arm.endpoint)
    value = mean_and_spread(scale, arm)
    details = when("±" in value, "mean ± SD ") + f"over {count(arm.units, arm.over.removesuffix('s'))}"
    if pd.notna(arm.ci_low):
        limits = " to ".join(scale.level(limit, arm.mean) for limit in (arm.ci_low, arm.ci_high))
        details += f"; {level(plan.alpha)} {arm.method} interval {limits}"
    return f"{_on(plan, arm)}, {terms.arm(plan, arm.arm)} had {value} ({details})."


def _compared_values(plan: Plan, finding: Finding, arms: tuple[Any, ...]) -> str:
    """The values that the finding compared, which an arm's own summary need not match."""
    spec, scale = finding.spec, Scale.of(plan, finding.endpoint)
    if spec.between:
        return ""
    medians = spec.reduce == "median" and spec.unit == "task"
    whole = [arm.units for arm in arms] == [finding.units_treatment, finding.units_comparator]
    if finding.units <= FEW_UNITS and whole and not (medians or spec.ratio):
        return " against ".join(mean_and_spread(scale, arm) for arm in arms)
    spread = finding.units > FEW_UNITS and not (spec.ratio or (spec.binary and spec.unit != "task"))
    spread &= spec.design not in ("runs", "benchmarks")  # where the tasks' SD is not what the test reads
    sides = (finding.mean_treatment, finding.sd_treatment), (finding.mean_comparator, finding.sd_comparator)
    values = " against ".join(scale.level(mean) + when(spread, f" ± {scale.level(sd, mean)}") for mean, sd in sides)
    what = "geometric mean" if spec.ratio else "mean ± SD" if spread else "rate" if spec.binary else "mean"
    return f"{values}, {what}" + when(medians, " of the tasks' medians")


def _of_finding(plan: Plan, asserted: str, evidence: str, finding: Finding, arms: tuple[Any, ...]) -> str:
    spec, limits = finding.spec, effects.limits(plan, finding)
    estimate = f"{terms.estimate_name(spec)} {effects.scale_of(plan, finding).difference(finding.estimate)}"
    details = [
        _compared_values(plan, finding, arms),
        effects.units_counted(finding),
        estimate + when(limits != ABSENT, f", {level(spec.alpha)} interval {limits}"),
        effects.effect_size(finding),
    ]
    if finding.relative_improvement is not None and not spec.equivalence:
        details.append(f"relative improvement {signed_percent(finding.relative_improvement)}")
    subject, other = f"{_on(plan, finding)}, {terms.arm(plan, spec.treatment)}", terms.arm(plan, spec.comparator)
    numbers = "; ".join(filter(None, details))
    if spec.between:
        subject = (
            f"{_on(plan, finding)}, the lead of {terms.arm(plan, spec.treatment)} over {other} at {spec.levels[0]}"
        )
        other = f"that at {spec.levels[1]}"
    leans = ("larger" if finding.leans == "better" else "smaller") if spec.between else finding.leans
    if not finding.tested:
        return f"{subject} is described beside {other} ({numbers}). No test is made, because {finding.reason}."
    test = f"{finding.method}, {p_equals(finding.p, spec.alpha)}"
    if plan.looks and spec.look and spec.role == "confirmatory":
        looks = len(plan.looks.counts(plan))
        test += f", repeated {p_equals(finding.p_repeated, finding.alpha)} at look {spec.look.number} of {looks}"
    if terms.corrected(plan, spec):
        test += f", {terms.CORRECTIONS[spec.correction]}-adjusted {p_equals(finding.p_adjusted, finding.alpha)}"
    if asserted == "non_inferior" and evidence != "contradicted":
        cleared = f"was {when(not finding.non_inferior, 'not shown to be ')}non-inferior to {other}"
        bound = unmarked(effects.margin_sentence(plan, finding))
        return f"{subject} {cleared} with a margin of {terms.margin(plan, spec)} ({numbers}). {bound}"
    shown = evidence in ("holds", "withheld", "contradicted")
    if spec.equivalence and finding.outcome != "worse":
        margin = terms.equivalence_margin(plan, spec)
        verb = f"was {when(not shown, 'not shown to be ')}equivalent to {other} within {margin}"
    elif shown:
        verb = f"was significantly {leans} than {other}"
    elif evidence == "trend":
        verb = f"showed a trend towards being {leans} than {other}, which does not survive correction"
        verb += when(finding.significant, " over all comparisons on this test set")
    else:
        verb = f"was not shown to differ from {other}"
    return f"{subject} {verb} ({numbers}; {test}; α = {exact(finding.alpha)})."
