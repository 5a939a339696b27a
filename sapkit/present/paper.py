"""For each claim, a plain sentence ready for the paper. It carries its numbers, and says no more than they do."""

from sapkit.analysis.claims import AssessedClaim
from sapkit.analysis.finding import Finding
from sapkit.analysis.summaries import FEW_RUNS, ArmSummary
from sapkit.present import arms, terms
from sapkit.present.effects import Scale, effect_size, equivalence_margin
from sapkit.present.wording import count, exact, level, number, p_equals, when
from sapkit.study import Study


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


def _of_finding(study: Study, claim: AssessedClaim, finding: Finding) -> str:
    plan, spec = study.plan, finding.spec
    scale = Scale.of(study, spec)
    values = " against ".join(arms.mean_and_spread(study, own) for own in claim.arms)
    estimate = f"{terms.summary_of(spec)} {scale.value(finding.estimate)}"
    if finding.ci_low is not None:
        estimate += f", {level(spec.alpha)} interval {scale.limits(finding.ci_low, finding.ci_high)}"
    details = [values + when("±" in values, ", mean ± SD"), terms.unit_count(study, spec, finding.units), estimate]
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
    shown = claim.standing in ("holds", "contradicted")
    if spec.equivalence:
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
    return text + when(spec.role == "exploratory", " This comparison was exploratory.")
