"""One finding in words: its numbers, its reading, how it fares against its margin, and what it lost."""

import math

from sapkit.analyses.experiment.finding import Finding
from sapkit.methods import method_of
from sapkit.plan import Plan
from sapkit.present.blocks import literal
from sapkit.stats.corrections import significant
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, count, level, name, number, p_equals, series, when
from sapkit.words.scale import Scale


def scale_of(plan: Plan, finding: Finding) -> Scale:
    return Scale.of(plan, finding.endpoint).for_interval(finding.ci_low, finding.ci_high)


def null_value(finding: Finding) -> float:
    return 1 if finding.spec.ratio else 0


def collapsed(finding: Finding) -> bool:
    """Ties have shrunk a rank interval to the point of no difference, so it says nothing of the size of one."""
    return finding.cliffs_delta is not None and finding.ci_low == finding.ci_high == null_value(finding)


def limits(plan: Plan, finding: Finding) -> str:
    """The interval, without units. An end at zero that the test rejects is open."""
    low, high, scale = finding.ci_low, finding.ci_high, scale_of(plan, finding)
    if low is None or high is None:
        return ABSENT
    rejects = finding.p is not None and significant(finding.p, finding.level) and not finding.spec.equivalence
    null = null_value(finding)
    if collapsed(finding):
        return "mostly ties"
    if rejects and null in (low, high):
        return f"above {null} to {scale.bare(high)}" if low == null else f"{scale.bare(low)} to below {null}"
    return f"{scale.bare(low)} to {scale.bare(high)}"


def estimate_and_limits(plan: Plan, finding: Finding) -> str:
    """`+14.1 points (−8.0 to +38.0)`. A shift of ranks says that it is typical, as it need not be that of the means."""
    ends, typical = limits(plan, finding), finding.estimate is not None and method_of(finding.spec).reads == "ranks"
    return (
        when(typical, "typically ")
        + scale_of(plan, finding).difference(finding.estimate)
        + when(ends != ABSENT, f" ({ends})")
    )


def cohen_label(d: float) -> str:
    """Cohen's (1988) conventional labels."""
    return next(
        (word for least, word in ((0.8, "large"), (0.5, "medium"), (0.2, "small")) if abs(d) >= least), "negligible"
    )


def effect_size(finding: Finding, *, short: bool = False) -> str:
    """The standardised effect size; unless `short`, saying which one it is. A difference of rates is its own."""
    paired, d, delta = finding.spec.paired, finding.cohens_d, finding.cliffs_delta
    if d is not None:
        return when(not short, "paired " if paired else "pooled ") + f"d = {number(d, 2)}, {cohen_label(d)}"
    return "" if delta is None else when(paired and not short, "paired ") + f"δ = {number(delta, 2)}"


def reading(finding: Finding) -> str:
    """A word or two for a table."""
    if not finding.tested:
        return "described" if finding.role == "descriptive" else "not tested"
    if finding.spec.between and finding.outcome:
        return "larger lead" if finding.outcome == "better" else "smaller lead"
    if finding.outcome == "worse" and finding.non_inferior and not finding.harms:
        return "worse, but tolerated"
    return finding.outcome or ("no worse" if finding.non_inferior else "unclear")


def units_counted(finding: Finding) -> str:
    return terms.unit_count(finding.spec, finding.units_treatment, finding.units_comparator) + layout(finding)


def layout(finding: Finding) -> str:
    """What follows a count of its units: the groups that they are in, or the levels that they are run at."""
    if finding.groups:
        return f" in {count(finding.groups, 'cluster' if finding.spec.design == 'clusters' else 'benchmark')}"
    return when((finding.levels or 0) > 1, f" under {finding.levels} settings")


def sentence(plan: Plan, finding: Finding) -> str:
    """Markdown: the estimate in the data's own units, and what the rules make of it."""
    spec, scale = finding.spec, scale_of(plan, finding)
    treatment, comparator = (name(terms.arm(plan, arm)) for arm in (spec.treatment, spec.comparator))
    head = f"**{literal(terms.endpoint(plan, spec.endpoint))}**"
    head += when(plan.pockets, f" in {literal(terms.pocket(plan, spec.pocket))}")
    if finding.estimate is None:
        return f"{head} cannot be compared between {treatment} and {comparator}: {finding.reason}."
    ends = limits(plan, finding)
    interval = f"no {level(spec.alpha)} interval" if ends == ABSENT else f"{level(spec.alpha)} interval {ends}"
    details = literal(f"({'most differences are zero' if collapsed(finding) else interval}; {units_counted(finding)})")
    value = literal(scale.difference(finding.estimate))
    if spec.between:
        text = f"{head}: {literal(terms.contrast(plan, spec))}, was {value} {details}."
    elif spec.binary:
        new, old = (literal(scale.level(rate)) for rate in (finding.average_treatment, finding.average_comparator))
        text = f"{head} was {new} with {treatment} and {old} with {comparator}, a difference of {value} {details}."
    else:
        among = f", in {literal(terms.runs_where(plan, spec.given))}" if spec.given else ""
        between = f"{treatment} {'over' if spec.ratio else 'minus'} {comparator}"
        text = f"{head}{among}: the {terms.plain_estimate_name(spec)}, {between}, was {value} {details}."
        if finding.median is not None:
            text += f" The median {'ratio' if spec.ratio else 'difference'} was {literal(scale.bare(finding.median))}."
    return f"{text} {_conclusion(plan, finding)}"


def _conclusion(plan: Plan, finding: Finding) -> str:
    spec = finding.spec
    if not finding.tested:
        return f"It is not tested, because {finding.reason}."
    p = when(terms.adjusted(plan, spec), "adjusted ") + p_equals(finding.p_adjusted, finding.alpha)
    if spec.between and finding.significant:
        return f"That is a significantly {reading(finding)} at {name(spec.levels[0])} ({p})."
    if not spec.equivalence:
        return f"That is {f'significantly {finding.outcome}' if finding.significant else 'not significant'} ({p})."
    margin = literal(terms.equivalence_margin(plan, spec))
    if finding.outcome == "worse":
        return f"That is significantly worse than the margin of {margin} ({p})."
    if finding.significant:
        return f"That shows equivalence within {margin} ({p})."
    cause = ""
    if significant(finding.p or 1, spec.alpha):
        cause = " The interval is inside the margins, but it is not adjusted for the other findings."
    elif significant(finding.p_alone or 1, spec.alpha) and finding.p_lost is not None:
        cause = " It would, but for the lost runs."
    return f"That does not show equivalence within {margin} ({p}).{cause}"


def split_sentence(plan: Plan, finding: Finding) -> str:
    """Markdown: in how many units each arm did better."""
    if finding.units_better is None or finding.units_worse is None or not finding.units:
        return ""
    spec, subject = finding.spec, name(terms.arm(plan, finding.treatment))
    tied = ((finding.tasks or 0) if spec.unit == "run" else finding.units) - finding.units_better - finding.units_worse
    more, less = ("larger", "smaller") if spec.between else ("better", "worse")
    parts = [f"{more} in {count(finding.units_better, terms.row_noun(spec))}", f"{less} in {finding.units_worse:,}"]
    subject = f"The lead at {name(spec.levels[0])}" if spec.between else subject
    subject = when(spec.judged, "By the judge alone, ") + subject
    return f"{subject} was {series([*parts, when(tied, f'level in {tied:,}')])}."


def margin_sentence(plan: Plan, finding: Finding) -> str:
    """Markdown: how a finding under the margin rule fares, and why its bound is not simply the interval's limit."""
    spec, scale = finding.spec, scale_of(plan, finding)
    if spec.margin is None:
        return ""
    subject = name(terms.finding_name(plan, spec))
    tolerated = f"the {literal(terms.margin(plan, spec))} that the plan tolerates"
    if not finding.tested or finding.bound is None:
        cause = "there is no interval" if finding.tested else "the finding is not tested"
        return f"On {subject}, a loss beyond {tolerated} is not ruled out, because {cause}."
    close = abs(finding.bound - spec.margin) < 0.001 and spec.binary
    loss = f"{number(-100 * finding.bound, 3)} points" if close else literal(scale.size(finding.bound))
    loss = terms.worse_by(spec, finding.bound) if spec.ratio else loss
    what = "the estimated loss is" if spec.reads == "estimate" else "the loss could be as much as"
    if finding.bound >= 0:
        shown = "the estimate shows no loss" if spec.reads == "estimate" else "the interval rules out any loss"
        return f"On {subject} {shown}, so it is within {tolerated}."
    if finding.bound > spec.margin:
        text = f"On {subject} {what} {loss}, which is within {tolerated}."
    elif finding.non_inferior:
        return f"On {subject} the margin is passed because the gain is significant."
    else:
        text = f"On {subject} {what} {loss}, which is not within {tolerated}."
    return text + _beyond_the_interval(finding, finding.bound)


def _beyond_the_interval(finding: Finding, bound: float) -> str:
    spec = finding.spec
    limit = finding.ci_low if spec.sign > 0 else finding.ci_high
    if limit is None or spec.reads != "bound":
        return ""
    limit = spec.sign * (math.log(limit) if spec.ratio else limit)
    if bound >= limit - (5e-4 if spec.binary else 1e-9 * abs(bound)):
        return ""
    if not spec.binary:
        cause = "the lost runs count at the worst value seen" if finding.lost_treatment else "most differences are ties"
    elif spec.design == "benchmarks":
        cause = "each benchmark can miss a rare kind of task that it breaks"
    else:
        cause = f"{count(finding.independent, terms.independent_noun(spec))} can miss a rare kind that it breaks"
    return f" That is more than the interval shows, because {cause}."


def _arm_losses(plan: Plan, finding: Finding, side: str) -> str:
    lost, holes, voided = (getattr(finding, f"{kind}_{side}") for kind in ("lost", "holes", "voided"))
    parts = [
        when(lost, f"{count(lost, 'run')} without a value" + when(holes, f" ({holes:,} with no row)")),
        when(voided, f"{count(voided, 'failure')} that {'was' if voided == 1 else 'were'} run again"),
    ]
    return f"{name(terms.arm(plan, getattr(finding, side)))} has {series(parts) or 'none'}"


def lost_sentence(plan: Plan, finding: Finding) -> str:
    """Markdown: what each arm lost, and what that changed."""
    spec = finding.spec
    if not (finding.lost_treatment + finding.lost_comparator + finding.voided_treatment + finding.voided_comparator):
        return ""
    arms = sorted(
        (_arm_losses(plan, finding, side) for side in ("treatment", "comparator")),
        key=lambda text: text.endswith("none"),
    )
    text = ", and ".join(arms) + "."
    if spec.given:
        text += f" Only {literal(terms.runs_where(plan, spec.given))} can have one."
    if not plan.rules.guards:
        return f"{text} The plan switches off the checks for lost runs."
    if spec.binary and finding.filled_estimate is not None:
        filled = literal(scale_of(plan, finding).difference(finding.filled_estimate))
        text += f" Counted as bad outcomes, they make the difference {filled}."
        text += " The interval's unfavourable limit is the worse of those with and without them."
    if finding.p is not None and finding.p_lost is not None:
        before = max(finding.p_alone or 0, finding.p_dominance or 0)
        raised = f"raised {p_equals(before, spec.alpha)} to {p_equals(finding.p, spec.alpha)}"
        same = p_equals(before, spec.alpha) == p_equals(finding.p, spec.alpha)
        text += f" The checks for lost runs {'did not change the reading' if same else raised}."
    return text
