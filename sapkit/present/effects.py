"""A finding's numbers and its reading, in words."""

from dataclasses import dataclass
from typing import Self

from sapkit.analysis.finding import Finding
from sapkit.plan import FindingSpec, Plan
from sapkit.present import terms
from sapkit.present.blocks import literal
from sapkit.present.wording import ABSENT, decimals, exact, level, name, number, p_equals, percent, points, when
from sapkit.study import Study


@dataclass(frozen=True)
class Scale:
    """How one finding's values are shown: rates in points, and all to the precision that the interval supports."""

    factor: float
    places: int | None
    signed: bool
    units: str

    @classmethod
    def of(cls, study: Study, spec: FindingSpec) -> Self:
        """All findings on one endpoint share their decimal places."""
        if spec.binary:
            return cls(100, 1, True, "points")
        findings = [own for own in study.results.findings if own.endpoint == spec.endpoint]
        widths = sorted(filter(None, ((own.ci_high or 0) - (own.ci_low or 0) for own in findings)))
        places = decimals(widths[len(widths) // 4], 2) if widths else None
        return cls(1, places, not spec.ratio, "" if spec.ratio else terms.units_of(study.plan, spec.endpoint))

    def bare(self, value: float | None) -> str:
        return ABSENT if value is None else number(self.factor * value, self.places, signed=self.signed)

    def value(self, value: float | None) -> str:
        return ABSENT if value is None else f"{self.bare(value)} {self.units}".rstrip()

    def size(self, value: float) -> str:
        """Without its sign."""
        return self.value(abs(value)).lstrip("+")

    def limits(self, low: float | None, high: float | None) -> str:
        return ABSENT if low is None or high is None else f"{self.bare(low)} to {self.bare(high)}"


def null_value(spec: FindingSpec) -> float:
    return 1 if spec.ratio else 0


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


def effect_size_name(spec: FindingSpec) -> str:
    if spec.binary:
        return "the difference in rates"
    if spec.test in ("wilcoxon", "mann_whitney", "iqm"):
        return "paired Cliff's δ" if spec.paired else "Cliff's δ"
    return "Cohen's d, over the differences' SD" if spec.paired else "Cohen's d, over the pooled SD"


def reading(finding: Finding) -> str:
    """A word or two for a table."""
    if not finding.tested:
        return finding.status
    return finding.outcome or ("not shown equivalent" if finding.spec.equivalence else "not significant")


def equivalence_margin(plan: Plan, spec: FindingSpec) -> str:
    assert spec.equivalence is not None
    if spec.ratio:
        return f"a factor of {exact(spec.equivalence)}"
    if spec.binary:
        return f"±{points(spec.equivalence)}"
    return f"±{exact(spec.equivalence)} {terms.units_of(plan, spec.endpoint)}".rstrip()


def finding_sentence(study: Study, finding: Finding) -> str:
    """Markdown: the estimate in the data's own units, and what the rules make of it."""
    plan, spec = study.plan, finding.spec
    scale, treatment, comparator = Scale.of(study, spec), name(spec.treatment), name(spec.comparator)
    head = f"**{literal(spec.endpoint)}**" + when(plan.pockets, f" in the pocket {name(spec.pocket)}")
    over = terms.unit_count(study, spec, finding.units)
    if finding.estimate is None:
        return f"{head} cannot be compared between {treatment} and {comparator}: no unit has a value in both."
    limits = scale.limits(finding.ci_low, finding.ci_high)
    spread = f"{level(spec.alpha)} interval {limits}" if limits != ABSENT else f"no {level(spec.alpha)} interval"
    value = literal(scale.value(finding.estimate))
    if spec.binary:
        rates = f"{percent(finding.mean_treatment, 1)} with {treatment} and {percent(finding.mean_comparator, 1)}"
        text = f"{head} was {rates} with {comparator}, a difference of {value} ({spread}; {over})."
    else:
        given = plan.endpoints[spec.endpoint].given
        among = f", where {name(given)} held" if given else ""
        summary = terms.summary_of(spec).replace("Hodges–Lehmann shift", "typical difference")
        how = f"{treatment} {'over' if spec.ratio else 'minus'} {comparator}"
        text = f"{head}{among}: the {summary} of {how} was {value} ({spread}; {over})."
    if not finding.tested:
        return f"{text} It is not tested, because {finding.reason}."
    p = when(terms.corrected(plan, spec), "adjusted ") + p_equals(finding.p_adjusted, spec.alpha)
    if spec.equivalence and finding.outcome == "worse":
        return f"{text} That is significantly worse than the margin of {literal(equivalence_margin(plan, spec))} ({p})."
    if spec.equivalence:
        shown = "shows" if finding.significant else "does not show"
        apart = not finding.significant and not (finding.ci_low or 0) <= null_value(spec) <= (finding.ci_high or 0)
        text += when(apart and finding.ci_low is not None, " The interval suggests that the arms differ.")
        return f"{text} That {shown} equivalence within {literal(equivalence_margin(plan, spec))} ({p})."
    return f"{text} That is {f'significantly {finding.outcome}' if finding.significant else 'not significant'} ({p})."


def veto_sentence(study: Study, finding: Finding) -> str:
    """Markdown: how a finding under the margin rule fares, and why its bound is not simply the interval's limit."""
    spec, veto = finding.spec, study.plan.rules.non_inferiority
    assert spec.margin is not None
    assert veto is not None
    subject = name(terms.finding_name(study.plan, spec))
    margin = f"the margin of {points(spec.margin)}"
    if not finding.tested or finding.bound is None or finding.estimate is None:
        return f"Non-inferiority on {subject} is not shown, because the finding is not tested."
    places = 1 if abs(finding.bound - spec.margin) >= 0.001 else 3
    bound = f"the {veto.reads}, {points(finding.bound, places, signed=True)}" + when(
        spec.sign < 0, " in the treatment's favour"
    )
    if finding.bound > spec.margin:
        text = f"The treatment is non-inferior on {subject}: {bound}, is above {margin}."
    elif finding.non_inferior:
        text = (
            f"The treatment is non-inferior on {subject} because it is significantly better, though {bound}, is not"
            f" above {margin}."
        )
    else:
        text = f"Non-inferiority on {subject} is not shown: {bound}, is not above {margin}."
    limit = finding.ci_low if spec.sign > 0 else finding.ci_high
    if veto.reads == "bound" and limit is not None and finding.bound < spec.sign * limit - 5e-4:
        text += (
            f" The bound is stricter than the interval, because {finding.units:,} tasks cannot rule out a rarer kind "
            "of task that the treatment breaks."
        )
    return text
