"""For each claim, a plain sentence ready for the paper. It carries its numbers, and says no more than they do."""

from functools import partial

from sapkit.analyses.claims.standing import AssessedClaim
from sapkit.analyses.experiment.arms import FEW_RUNS, ArmSummary
from sapkit.analyses.experiment.finding import Finding
from sapkit.present import arms, terms
from sapkit.present.effects import Scale, effect_size, equivalence_margin
from sapkit.study import Study
from sapkit.words.numbers import count, exact, level, number, p_equals, when


def sentence(study: Study, claim: AssessedClaim) -> str:
    if claim.standing == "no claim":
        values = " and ".join(f"{arms.shown(study, own, own.mean)} for {own.arm}" for own in claim.arms if own.runs)
        seen = f"The value of {claim.arms[0].endpoint} was {values}. " if values else ""
        return f"{seen}With one run or none the variance is unknown, so no claim is made."
    text = _of_finding(study, claim, claim.finding) if claim.finding else _of_arm(study, claim.arms[0])
    few = min(own.units for own in claim.arms)
    if few <= FEW_RUNS:
        text += (
            f" With only {count(few, claim.arms[0].over[:-1])}, the variance is barely known and the result is"
            " preliminary."
        )
    return text


def _in_pocket(pocket: str) -> str:
    return when(pocket != "all", f" in the pocket {pocket}")


def _of_arm(study: Study, own: ArmSummary) -> str:
    plan = study.plan
    value = arms.mean_and_spread(study, own)
    details = [when("±" in value, "mean ± SD ") + f"over {count(own.units, own.over[:-1])}"]
    if own.method:
        details.append(f"{level(plan.alpha)} {own.method} interval {arms.limits(study, own)}")
    return f"On {own.endpoint}{_in_pocket(own.pocket)}, {own.arm} had {value} ({'; '.join(details)})."


def _arm_values(study: Study, claim: AssessedClaim, finding: Finding) -> str:
    """The values that the finding compared, which an arm's own summary need not match."""
    spec = finding.spec
    sides = (finding.mean_treatment, finding.sd_treatment), (finding.mean_comparator, finding.sd_comparator)
    medians = spec.reduce == "median" and terms.by_task(study)
    whole = [own.units for own in claim.arms] == [finding.units_treatment, finding.units_comparator]
    if finding.units <= FEW_RUNS and whole and not (medians or spec.ratio):
        return " against ".join(arms.mean_and_spread(study, own) for own in claim.arms)
    spread = finding.units > FEW_RUNS and not (spec.ratio or (spec.binary and not terms.by_task(study)))
    shown = partial(arms.shown, study, claim.arms[0])
    values = " against ".join(shown(mean) + when(spread, f" ± {shown(sd)}") for mean, sd in sides)
    what = "geometric mean" if spec.ratio else "mean ± SD" if spread else "rate" if spec.binary else "mean"
    return f"{values}, {what}" + when(medians, " of the tasks' medians")


def _of_finding(study: Study, claim: AssessedClaim, finding: Finding) -> str:
    plan, spec = study.plan, finding.spec
    scale = Scale.of(study, spec)
    estimate = f"{terms.summary_of(spec)} {scale.value(finding.estimate)}"
    if finding.ci_low is not None:
        estimate += f", {level(spec.alpha)} interval {scale.limits(finding.ci_low, finding.ci_high)}"
    details = [_arm_values(study, claim, finding), terms.unit_count(study, spec, finding.units), estimate]
    details += filter(None, [effect_size(finding)])
    if finding.relative_improvement is not None and not spec.equivalence:
        details.append(f"relative improvement {number(100 * finding.relative_improvement, 1, signed=True)}%")
    subject = f"On {spec.endpoint}{_in_pocket(spec.pocket)}, {spec.treatment}"
    if not finding.tested:
        return (
            f"{subject} is described beside {spec.comparator} ({'; '.join(details)}). No test is made, because"
            f" {finding.reason}."
        )
    test = f"{finding.method}, {p_equals(finding.p, spec.alpha)}"
    if terms.corrected(plan, spec):
        test += f", {terms.CORRECTIONS[spec.correction]}-adjusted {p_equals(finding.p_adjusted, spec.alpha)}"
    shown = claim.standing in ("holds", "withheld", "contradicted")
    if spec.equivalence and finding.outcome != "worse":
        verb = (
            f"was {'' if shown else 'not shown to be '}equivalent to {spec.comparator} within"
            f" {equivalence_margin(plan, spec)}"
        )
    elif shown:
        verb = f"was significantly {finding.leans} than {spec.comparator}"
    elif claim.standing == "trend":
        verb = f"showed a trend towards being {finding.leans} than {spec.comparator}, which does not survive correction"
        verb += when(finding.significant, " over all comparisons on this test set")
    else:
        verb = f"was not shown to differ from {spec.comparator}"
    text = f"{subject} {verb} ({'; '.join(details)}; {test}; α = {exact(spec.alpha)})."
    verdict = study.analysis.verdict if study.analysis else "none"
    if study.analysis and (
        claim.standing == "withheld" or (shown and spec.role == "confirmatory" and verdict != "supported")
    ):
        text += f" The study's verdict is {terms.verdict_name(verdict)}, however. {study.analysis.reason}"
    return text + when(spec.role == "exploratory", " This comparison was exploratory.")
