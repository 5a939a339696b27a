"""What a reader of the verdict would otherwise miss, a Markdown sentence each."""

from collections.abc import Iterator

from sapkit.analysis.cross_checks import CrossChecks
from sapkit.analysis.experiment import Analysis
from sapkit.analysis.finding import Finding
from sapkit.power.feasibility import fewest_units, first_step, smallest_p
from sapkit.present import terms
from sapkit.present.blocks import literal
from sapkit.present.effects import Scale, null_value, reading, veto_sentence
from sapkit.present.wording import count, level, name, names, number, p_equals, series, when
from sapkit.stats.corrections import significant
from sapkit.study import Study

_FEW_FINDINGS = 4
_FEW_TASKS = 5
_MANY_UNMATCHED = 0.05


def caveats(study: Study) -> list[str]:
    analysis, checks = study.analysis, study.cross_checks
    if not (analysis and checks and analysis.confirmatory):
        return []
    sentences = list(_of_the_verdict(study, analysis, checks))
    most = 2 if len(analysis.confirmatory) <= _FEW_FINDINGS else 1
    for kind in (
        _vetoed,
        _cleared,
        _identical,
        _too_few,
        _unmatched,
        _few_tasks,
        _ruled_out,
        _mean_against_shift,
        _uneven_means,
        _selected,
        _unadjusted,
        _disagreement,
    ):
        found = [text for finding in analysis.confirmatory if (text := kind(study, checks, finding))]
        sentences += found[:most]
        if len(found) > most:
            sentences[-1] += f" The like holds for {count(len(found) - most, 'more finding')}."
    return sentences


def _called(study: Study, finding: Finding) -> str:
    return name(terms.finding_name(study.plan, finding.spec))


def _of_the_verdict(study: Study, analysis: Analysis, checks: CrossChecks) -> Iterator[str]:
    if len(analysis.comparisons) > 1:
        groups: dict[str, list[str]] = {}
        for comparison, verdict in analysis.comparisons:
            groups.setdefault(terms.verdict_name(verdict), []).append(comparison)
        each = "; ".join(
            f"**{verdict}** for {names(own) if len(own) <= _FEW_FINDINGS else count(len(own), 'comparison')}"
            for verdict, own in groups.items()
        )
        yield f"Each comparison on its own findings: {each}."
    gains, harms = (
        series((_called(study, f) for f in analysis.confirmatory if f.outcome == outcome), most=4)
        for outcome in ("better", "worse")
    )
    if gains and harms:
        yield (
            f"There is a trade-off: the treatment is significantly better on {gains}, and significantly worse on"
            f" {harms}."
        )
    if (other := checks.other_unit) and analysis.ground is not None:
        scope = "tasks in general" if other.unit == "task" else "these tasks only"
        changed = [
            f"{_called(study, own)} would {_would(own)}"
            for own, ours in zip(other.findings, analysis.confirmatory, strict=True)
            if own.outcome != ours.outcome
        ]
        if other.verdict != analysis.verdict:
            changed.insert(0, f"the verdict would be **{terms.verdict_name(other.verdict)}**")
        if changed:
            yield f"With the {other.unit} as the unit, for a claim about {scope}, {series(changed, most=4)}."
    if checks.absent_tasks:
        yield f"Some registered tasks have no included cell: {names(checks.absent_tasks)}."
    if checks.unregistered_tasks:
        yield f"The analysis includes tasks that the plan does not list: {names(checks.unregistered_tasks)}."


def _would(finding: Finding) -> str:
    if finding.tested and not finding.significant:
        return "not be significant"
    return f"be {when(finding.significant, 'significantly ')}{reading(finding)}"


def _vetoed(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    return veto_sentence(study, finding) if finding.non_inferior is False else None


def _cleared(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    return veto_sentence(study, finding) if finding.non_inferior else None


def _identical(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    if finding.units and finding.units_better == finding.units_worse == 0:
        spec = finding.spec
        reduced = (
            f"arms' {'rate' if spec.binary else spec.reduce}s"
            if finding.pairs != finding.units or finding.uneven
            else "arms"
        )
        return f"The {reduced} were identical on {_called(study, finding)} in every {terms.unit_noun(study, spec)}."
    return None


def _too_few(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    spec = finding.spec
    step = first_step(spec, study.plan.family_of(spec))
    smallest = smallest_p(spec, finding.units_treatment, finding.units_comparator)
    clustered = spec.test == "two_proportions" and terms.by_task(study)
    if clustered or not finding.tested or finding.significant or significant(smallest, step):
        return None
    needed = fewest_units(spec, step)
    alone = when(significant(smallest, spec.alpha), " by itself")
    return (
        f"With {terms.unit_count(study, spec, finding.units)}, no result on {_called(study, finding)} could be "
        f"significant{alone}: the smallest possible p is {number(smallest)}, and it must reach {number(step)}."
        + (f" That takes {terms.unit_count(study, spec, needed)}." if needed else "")
    )


def _unmatched(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    """A conditional endpoint loses units by design, and the attrition rule speaks for that."""
    if study.plan.endpoints[finding.endpoint].given or finding.unmatched <= _MANY_UNMATCHED * finding.units:
        return None
    what = count(finding.unmatched, "task" if terms.by_task(study) else "cell")
    return f"The finding on {_called(study, finding)} leaves out {what} for which only one arm has a value."


def _few_tasks(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    tasks, total = checks.differing_tasks(finding.spec, _FEW_TASKS)
    if not 0 < len(tasks) <= total / 2:
        return None
    return (
        f"The result on {_called(study, finding)} rests on {len(tasks)} of {count(total, 'task')}: {names(tasks)}. "
        "On the rest the arms' rates were the same."
    )


def _ruled_out(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    spec, low, high = finding.spec, finding.ci_low, finding.ci_high
    inconclusive = study.analysis is not None and study.analysis.verdict == "inconclusive"
    if not (inconclusive and finding.tested) or finding.significant or low is None or high is None or low == high:
        return None
    scale, opening = (
        Scale.of(study, spec),
        f"The {level(spec.alpha)} interval on {_called(study, finding)}",
    )
    if spec.ratio or not low < 0 < high:
        what = "ratio" if spec.ratio else "difference"
        return f"{opening} rules out a {what} below {scale.bare(low)} or above {literal(scale.value(high))}."
    gain, loss = (high, low) if spec.sign > 0 else (low, high)
    return (
        f"{opening} rules out the treatment being better by more than {literal(scale.size(gain))}, "
        f"or worse by more than {literal(scale.size(loss))}."
    )


def _mean_against_shift(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    null, mean, shift = null_value(finding.spec), finding.mean_difference, finding.estimate
    if mean is None or shift is None or (mean - null) * (shift - null) >= 0:
        return None
    scale = Scale.of(study, finding.spec)
    return (
        f"On {_called(study, finding)} the mean points the other way: it is {literal(scale.value(mean))}, against "
        f"an estimate of {scale.bare(shift)}. A few large differences go against the rest."
    )


def _uneven_means(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    if finding.significant and finding.uneven and finding.spec.test in ("t", "permutation", "bootstrap"):
        return (
            f"On {_called(study, finding)} the arms have uneven numbers of runs within tasks. If the values are skewed,"
            " a test of the mean then rejects too readily."
        )
    return None


def _selected(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    given = study.plan.endpoints[finding.endpoint].given
    if not (given and finding.outcome == "better" and checks.all_cells):
        return None
    overall = checks.all_cells.finding(finding.spec)
    if overall.outcome == "better":
        return None
    scale = Scale.of(study, finding.spec)
    return (
        f"The gain on {_called(study, finding)} is among cells where {name(given)} held. Over all cells it is not "
        f"shown: the estimate is {literal(scale.value(overall.estimate))} ({reading(overall)})."
    )


def _excludes_null(finding: Finding) -> bool | None:
    """None if there is no test of a difference, or no interval."""
    low, high = finding.ci_low, finding.ci_high
    if finding.p is None or low is None or high is None or finding.spec.equivalence:
        return None
    return not low <= null_value(finding.spec) <= high


def _interval_on(study: Study, finding: Finding) -> str:
    verb = "excludes" if _excludes_null(finding) else "includes"
    return f"The interval on {_called(study, finding)} {verb} {'1' if finding.spec.ratio else 'zero'}"


def _unadjusted(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    if _excludes_null(finding) and not finding.significant and significant(finding.p or 1, finding.alpha):
        return f"{_interval_on(study, finding)}, but it is unadjusted. After correction the finding is not significant."
    return None


def _disagreement(study: Study, checks: CrossChecks, finding: Finding) -> str | None:
    excludes = _excludes_null(finding)
    if excludes and not significant(finding.p or 1, finding.alpha):
        test = f"does not reject ({p_equals(finding.p, finding.alpha)})"
    elif excludes is False and finding.significant:
        test = "is significant"
    else:
        return None
    return (
        f"{_interval_on(study, finding)}, but the test {test}. They are different methods, and the verdict reads the"
        " test."
    )
