"""Why a study has its verdict, in a sentence or two of Markdown that name the arms and need no glossary."""

from collections.abc import Callable, Sequence

from sapkit.analyses.experiment.finding import Finding
from sapkit.plan import FindingSpec, Plan
from sapkit.present.blocks import literal
from sapkit.stats.corrections import significant
from sapkit.words import terms
from sapkit.words.numbers import capital, count, name, series, verb, when

NO_RESULTS = "There are no results yet."
NO_LOOK = "The first look has not been reached."
NOTHING_COMPARED = "The plan describes the results and compares nothing, so it gives no verdict."
NOTHING_CONFIRMATORY = "The plan marks no comparison as deciding, so it gives no verdict."
ONLY_RANKS = "A leaderboard gives a ranking, and no verdict."

_MOST_NAMED = 3
_MOST_LETTERS = 260


def shakedown_unmet(unmet: Sequence[str]) -> str:
    return f"The runs do not count as data until the checks of the set-up are passed. Not yet met: {'; '.join(unmet)}."


def reason(plan: Plan, decided_by: str, findings: Sequence[Finding], as_tested: Sequence[Finding] = ()) -> str:
    """`findings` are the confirmatory ones that the verdict read.

    Where it is for tasks in general, `as_tested` are the gains that are not, and they must not borrow its scope.
    """
    narrower = _gains(plan, as_tested, findings)
    narrower = when(narrower, f" Only for the tasks tested, {narrower}.")
    keys = {finding.spec.key for finding in as_tested}
    gain = _gains(plan, [finding for finding in findings if finding.spec.key not in keys], findings)
    return _reason(plan, decided_by, findings, gain) + narrower


def _gains(plan: Plan, chosen: Sequence[Finding], among: Sequence[Finding]) -> str:
    relations = {"better": "better than", "equivalent": "equivalent to"}
    said = (statement(plan, [f for f in chosen if f.outcome == kind], how, among) for kind, how in relations.items())
    return ", and ".join(filter(None, said))


def _reason(plan: Plan, decided_by: str, findings: Sequence[Finding], gain: str) -> str:
    def where(holds: Callable[[Finding], object]) -> list[Finding]:
        return [finding for finding in findings if holds(finding)]

    gate = plan.rules.success == "non_inferior"
    match decided_by:
        case "untested":
            first = findings[0]
            return f"Nothing that decides the verdict could be tested. For {_subject(plan, first)}, {first.reason}."
        case "harm" if earlier := where(lambda finding: finding.harm_at):
            look, harm = min(each.harm_at or 0 for each in earlier), statement(plan, earlier, "worse than", findings)
            return f"Look {look} showed that {harm}. The study ended there, so later runs cannot undo that."
        case "harm":
            harm = statement(plan, harmed := where(lambda finding: finding.harms), "worse than", findings)
            harm += when(gate and all(each.spec.margin for each in harmed), ", by more than the plan tolerates")
            return f"{capital(harm)}." + when(gain, f" That decides it, although {gain}.")
        case "failure_condition":
            failing = _subjects(plan, where(lambda finding: finding.fails), findings)
            return f"The result on {failing} is one that the plan said beforehand would count against the claim."
        case "no_success" if gate:
            unproven = where(lambda finding: finding.non_inferior is False)
            return (
                f"{capital(_veto(plan, unproven, findings))}." if unproven else "No margin applies to this comparison."
            )
        case "lost_runs" | "hidden_harm" if gate:
            gain = "no loss exceeds what the plan tolerates"
        case "supported" if gate:
            return _no_worse(plan, findings, gain)
    match decided_by:
        case "no_success" if gain:
            unshown = _subjects(plan, where(lambda finding: not finding.significant), findings)
            return f"{capital(gain)}. But the plan requires every result to be clear, and {unshown} is not."
        case "no_success":
            return _no_success(plan, findings)
        case "veto":
            return (
                f"{capital(gain)}. But {_veto(plan, where(lambda finding: finding.non_inferior is False), findings)}."
            )
        case "lost_runs":
            return f"{capital(gain)}. But the plan's rules are not met once runs without a result count as failures."
        case "leans_harmful":
            leaning = _subjects(plan, where(lambda finding: (finding.direction or 0) < 0), findings)
            return f"{capital(gain)}. But it leans worse on {leaning}, and it is too early to dismiss that."
        case "hidden_harm":
            hidden = _subjects(plan, where(lambda finding: finding.hides_harm), findings)
            return f"{capital(gain)}. But it looks worse on {hidden}, where the runs were too uneven to settle it."
    cleared = where(lambda finding: finding.non_inferior and finding.outcome != "better")
    within = _by_margin(plan, cleared, findings, "less than {} worse, if at all, on {}", "and")
    return capital(gain) + when(cleared, f", and {within}") + "."


def _by_margin(plan: Plan, chosen: Sequence[Finding], among: Sequence[Finding], template: str, last: str) -> str:
    """The template with each margin, and the findings that have it."""
    margins: dict[str, list[Finding]] = {}
    for finding in chosen:
        margins.setdefault(literal(terms.margin(plan, finding.spec)), []).append(finding)
    return series((template.format(margin, _subjects(plan, alike, among)) for margin, alike in margins.items()), last)


def _no_worse(plan: Plan, findings: Sequence[Finding], gain: str) -> str:
    """Under `success: non_inferior`. A loss that is real, though tolerated, is said."""
    cleared = [finding for finding in findings if finding.non_inferior]
    treatments, comparators = ([getattr(each, side) for each in cleared] for side in ("treatment", "comparator"))
    losses = _by_margin(plan, cleared, findings, "{} on {}", "or")
    text = (
        f"{terms.arms_named(plan, treatments)} {verb(len(set(treatments)), 'is', 'are')} not worse than "
        f"{terms.arms_named(plan, comparators)} by as much as {losses}."
    )
    if smaller := [finding for finding in cleared if finding.outcome == "worse"]:
        text += f" There is a smaller loss on {_subjects(plan, smaller, findings)}, which the plan tolerates."
    return text + when(gain, f" Also, {gain}.")


def statement(plan: Plan, chosen: Sequence[Finding], relation: str, among: Sequence[Finding]) -> str:
    """`a is better than b on x and y`, for as many findings as can be named; or else how many there are."""
    outcomes: dict[tuple[str, str], list[str]] = {}
    for finding in (finding for finding in chosen if not finding.spec.between):
        outcomes.setdefault((finding.treatment, finding.comparator), []).append(terms.outcome_named(plan, finding.spec))
    winners: dict[tuple[str, str], list[str]] = {}
    for (treatment, comparator), measures in outcomes.items():
        winners.setdefault((comparator, series(measures, most=4)), []).append(treatment)
    losers: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for (comparator, on), arms in winners.items():
        losers.setdefault((tuple(arms), on), []).append(comparator)
    clauses = [
        f"{terms.arms_named(plan, arms, 5)} {verb(len(arms), 'is', 'are')} {relation} "
        f"{terms.arms_named(plan, beaten, 5)} on {on}"
        for (arms, on), beaten in losers.items()
    ]
    size = "larger" if relation == "better than" else "smaller"
    clauses += [interaction(plan, finding.spec, f"is {size}") for finding in chosen if finding.spec.between]
    if len(clauses) <= 1 or (len(clauses) <= _MOST_NAMED and len("".join(clauses)) <= _MOST_LETTERS):
        return "; ".join(clauses)
    return f"in {len(chosen):,} of the {len(among):,} deciding results, the first named is {relation} the second"


def interaction(plan: Plan, spec: FindingSpec, relation: str) -> str:
    """`the lead of a over b on x is larger at one level than at another`."""
    treatment, comparator = (name(terms.arm(plan, arm)) for arm in (spec.treatment, spec.comparator))
    first, second = map(name, spec.levels)
    on = terms.outcome_named(plan, spec)
    return f"the lead of {treatment} over {comparator} on {on} {relation} at {first} than at {second}"


def _subject(plan: Plan, finding: Finding) -> str:
    several = "comparison" in plan.varies[finding.role]
    return terms.outcome_named(plan, finding.spec) + when(several, f" ({literal(terms.versus(plan, finding.spec))})")


def _subjects(plan: Plan, chosen: Sequence[Finding], among: Sequence[Finding]) -> str:
    named = [_subject(plan, finding) for finding in chosen]
    if len(named) <= 1 or (len(named) <= _MOST_NAMED and len("".join(named)) <= _MOST_LETTERS):
        return series(named)
    return f"{'all' if len(named) == len(among) else f'{len(named):,} of the'} {len(among):,} deciding results"


def nearest_gain(findings: Sequence[Finding]) -> Finding | None:
    """Of the findings that lean in favour, the one whose own test came nearest to showing it."""
    leaning = [finding for finding in findings if (finding.direction or 0) > 0 and finding.p_alone is not None]
    return min(leaning, key=lambda finding: finding.p_alone or 0, default=None)


def rests_on_few(finding: Finding) -> bool:
    """The arms' rates differ on a small minority of the tasks, and always the same way."""
    spec, better = finding.spec, finding.units_better
    return (
        spec.binary
        and spec.unit == "task"
        and not spec.between
        and not finding.units_worse
        and 0 < (better or 0) <= min(5, finding.units / 2)
    )


def _no_success(plan: Plan, findings: Sequence[Finding]) -> str:
    if all(finding.spec.equivalence for finding in findings):
        return "The results are too uncertain to show equivalence. That does not show that there is a difference."
    first = findings[0]
    arms = (
        "the systems"
        if "comparison" in plan.varies[first.role]
        else terms.arms_named(plan, (first.treatment, first.comparator))
    )
    arms = "the leads at the two levels" if all(finding.spec.between for finding in findings) else arms
    unclear = (
        f"No difference between {arms} is clear enough to rule out chance. That does not show that they are equal."
    )
    if not (nearest := nearest_gain([finding for finding in findings if not finding.spec.equivalence])):
        return unclear
    treatment, comparator = (name(terms.arm(plan, arm)) for arm in (nearest.treatment, nearest.comparator))
    ahead = f"In these runs {treatment} was ahead of {comparator} on {terms.outcome_named(plan, nearest.spec)}, but"
    if nearest.spec.between:
        ahead = f"In these runs {interaction(plan, nearest.spec, 'was larger')}, but"
    if significant(nearest.p_alone or 1, nearest.level):
        if not nearest.tested:
            return f"{ahead} that could not be tested: {nearest.reason}."
        if not significant(nearest.p_lost or 0, nearest.level):
            return f"{ahead} not clearly so once the runs without a result are counted."
        if not significant(nearest.p_dominance or 0, nearest.level):
            return f"{ahead} their uneven numbers of runs could explain that."
        return f"{ahead} with {len(findings):,} results to choose from, chance could explain that."
    if rests_on_few(nearest):
        few = f"{nearest.units_better} of the {count(nearest.units, 'task')}"
        return f"{ahead} the whole gain comes from {few}, too few to speak for tasks in general."
    return unclear


def _veto(plan: Plan, unproven: Sequence[Finding], among: Sequence[Finding]) -> str:
    def harm_shown(finding: Finding) -> bool:
        best = finding.ci_high if finding.spec.sign > 0 else finding.ci_low
        return best is not None and finding.spec.sign * best < 0

    if harmed := list(filter(harm_shown, unproven)):
        by = _by_margin(plan, harmed, among, "on {1}, perhaps by more than the {0} that the plan tolerates", "and")
        arms = {finding.treatment: None for finding in harmed}
        return f"{terms.arms_named(plan, arms)} {verb(len(arms), 'appears', 'appear')} worse {by}"
    losses = _by_margin(plan, unproven, among, "of more than {} on {}", "or")
    return f"a loss {losses} is not ruled out, as the plan requires. No loss is shown either"
