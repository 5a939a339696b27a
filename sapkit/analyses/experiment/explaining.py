"""Why a finding's numbers may seem to conflict: a p that a check raised, and summaries that differ in sign.

Each function returns Markdown, which is empty when there is nothing to explain.
"""

from collections.abc import Sequence

from sapkit.analyses.experiment import effects
from sapkit.analyses.experiment.finding import Finding
from sapkit.methods import method_of
from sapkit.methods.mcnemar import WITH_REPEATS
from sapkit.plan import Plan
from sapkit.present.blocks import literal
from sapkit.words import terms
from sapkit.words.numbers import name, names, p_equals, p_value, series, when

_MOST_NAMED = 4


def _was_raised(finding: Finding) -> bool:
    """By enough to show."""
    return finding.tested and p_value(finding.p, finding.level) != p_value(finding.p_alone, finding.level)


def raised_p(finding: Finding) -> str:
    """What the named test gives alone, and which check gave the printed p."""
    if not _was_raised(finding):
        return ""
    if finding.p == finding.p_lost != finding.p_dominance:
        check = "runs were lost, so it must agree with a check that counts them as the worst"
    else:
        check = "some tasks have more values in one arm, so it must agree with a count of which runs did better"
    result = "shows no lean the same way, which makes" if finding.p == 1 else "gives"
    alone, p = (p_equals(value, finding.level) for value in (finding.p_alone, finding.p))
    opening = "The" if finding.p == finding.p_adjusted else "Before the adjustment, the"
    return f"{opening} test alone gives {alone}. But {check}. That check {result} {p}."


def count_against_estimate(plan: Plan, finding: Finding) -> str:
    """To follow the count of the units in which each arm did better, if that or their median opposes the estimate."""
    spec, null = finding.spec, effects.null_value(finding)
    if finding.estimate is None or finding.units_better is None or finding.units_worse is None:
        return ""
    lean = finding.estimate - null
    opposed = series(
        [
            when(finding.median is not None and (finding.median - null) * lean < 0, "the median"),
            when(spec.sign * (finding.units_better - finding.units_worse) * lean < 0, "that count"),
        ]
    )
    if not opposed:
        return ""
    if spec.judged:
        cause = "it is corrected by the labels"
    elif spec.design == "benchmarks":
        cause = "it weighs the sizes of the differences, and gives small benchmarks as much weight as large ones"
    elif spec.test == "iqm":
        cause = "it compares the middle halves of the arms' runs, and does not pair them"
    else:
        ahead = name(terms.arm(plan, finding.treatment if spec.sign * lean > 0 else finding.comparator))
        which = "those on its side" if spec.between else f"those that favour {ahead}"
        cause = f"it also weighs the sizes of the differences, and {which} are larger"
    return f"The estimate points the other way from {opposed} because {cause}."


def _hides_mean(finding: Finding) -> bool:
    """An unclear result on ranks reads as no change, though the mean may be an interval's width beyond its limits."""
    low, high, mean = finding.ci_low, finding.ci_high, finding.mean_difference
    if low is None or high is None or mean is None or finding.significant or effects.collapsed(finding):
        return False
    return method_of(finding.spec).reads == "ranks" and not 2 * low - high <= mean <= 2 * high - low


def mean_against_estimate(plan: Plan, finding: Finding) -> str:
    null, mean, shift = effects.null_value(finding), finding.mean_difference, finding.estimate
    if mean is None or shift is None:
        return ""
    scale = effects.scale_of(plan, finding)
    if (mean - null) * (shift - null) >= 0:
        return when(
            _hides_mean(finding),
            f"On {name(terms.finding_name(plan, finding.spec))} the mean differs by {literal(scale.difference(mean))}, "
            f"though the typical result is {literal(scale.bare(shift))}. A few large differences make it, and a test "
            "of ranks cannot see them.",
        )
    return (
        f"On {name(terms.finding_name(plan, finding.spec))} the mean points the other way: it is "
        f"{literal(scale.difference(mean))}, where the typical result is {literal(scale.bare(shift))}. A few large "
        "differences go against the rest."
    )


def _second_test(finding: Finding) -> str:
    """The test that the named one has already had to agree with in `p_alone`, if there is one."""
    spec = finding.spec
    if not spec.binary:
        return when(spec.between and finding.uneven and method_of(spec).reads == "ranks", "t")
    if spec.equivalence:
        return ""
    return "t" if spec.design in ("benchmarks", "between") else when(WITH_REPEATS in finding.method, "score")


def table_note(plan: Plan, findings: Sequence[Finding]) -> str:
    """The same in short, for a table whose findings may have no sentences."""
    raised = [
        f"{p_equals(finding.p_alone, finding.level)} for {name(terms.finding_name(plan, finding.spec))}"
        for finding in findings
        if _was_raised(finding)
    ]
    doubled = {f.endpoint: test for f in findings if f.tested and (test := _second_test(f))}
    endpoints, seconds = names(terms.endpoint(plan, key) for key in doubled), series(sorted({*doubled.values()}), "or")
    widened = {f.endpoint: None for f in findings if "uneven counts" in f.method and f.ci_low is not None}
    opposed = any(
        f.estimate is not None and (f.cliffs_delta or 0) * (f.estimate - effects.null_value(f)) < 0 for f in findings
    )
    hidden = [
        f"{literal(effects.scale_of(plan, f).difference(f.mean_difference))} for "
        f"{name(terms.finding_name(plan, f.spec))}"
        for f in filter(_hides_mean, findings)
    ]
    notes = [
        when(hidden, f"The estimate is a typical difference. The mean one is {series(hidden, most=_MOST_NAMED)}."),
        when(doubled, f"For {endpoints}, p is the larger of that test's and a {seconds} test's."),
        when(
            raised,
            "A check can raise p, to 1 if it does not lean the same way: the test alone gives "
            f"{series(raised, most=_MOST_NAMED)}.",
        ),
        when(
            widened,
            f"For {names(terms.endpoint(plan, key) for key in widened)}, the interval also takes in every shift that "
            "the check for uneven counts allows.",
        ),
        when(opposed, "δ counts the differences and ignores their sizes, so it can oppose the estimate."),
    ]
    return " ".join(filter(None, notes))
