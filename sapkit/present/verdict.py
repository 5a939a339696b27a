"""The verdict, what it is about, and how far the plan could go: the sentences that open a report."""

from sapkit.present import registration, terms
from sapkit.present.blocks import Callout, Prose, Tone, bullets, literal
from sapkit.present.caveats import caveats
from sapkit.present.chances import goal
from sapkit.present.effects import finding_sentence
from sapkit.present.wording import count, name, names, percent, series, when
from sapkit.study import Study

_TONES: dict[str, Tone] = {"supported": "good", "go": "good", "against": "bad", "stop": "bad", "none": "neutral"}
_MOST_SENTENCES = 4


def question(study: Study) -> Prose | None:
    return Prose(literal(study.plan.description)) if study.plan.description else None


def box(study: Study) -> Callout:
    """The verdict and its reason; or, without one, what kind of document this is."""
    results, plan = study.results, study.plan
    simulated = when(
        results.simulated and (study.table or plan.sizing or results.verdict != "none"),
        "**The results are simulated.** They show how the plan works, and are not evidence.",
    )
    if results.verdict != "none":
        title, body = (
            f"Verdict: {terms.verdict_name(results.verdict)}",
            f"{when(results.post_hoc_verdict, '*As recorded:* ')}{literal(results.reason)} {scope(study)}",
        )
    elif study.table:
        title, body = "No verdict", literal(results.reason)
    elif plan.endpoints or plan.contract:
        title, body = "Analysis plan", "There are no results yet. This document says how they will be judged."
    else:
        title, body = "Benchmark sizing", "This document says which questions the benchmark is large enough to answer."
    return Callout(title, body, simulated, registration.status(study), tone=_TONES.get(results.verdict, "caution"))


def scope(study: Study) -> str:
    """Markdown: who is compared, and what the claim is about."""
    specs = study.plan.confirmatory
    if not specs:
        return ""
    treatments, comparators = names(s.treatment for s in specs), names(s.comparator for s in specs)
    pockets = list(dict.fromkeys(spec.pocket for spec in specs))
    about = literal(terms.population(study, pockets[0] if len(pockets) == 1 else "all"))
    about += when(len(pockets) > 1, f", in the pockets {names(pockets)}")
    unregistered = terms.has_tasks(study) and not all(study.plan.pocket(own).tasks for own in pockets)
    text = f"The study compares {treatments} (the treatment) with {comparators}. Its claim is about {about}."
    return text + when(unregistered, " The task set was not registered.")


def findings(study: Study) -> Prose | None:
    """The decisive findings in sentences, if they are few."""
    if not (study.analysis and study.analysis.findings):
        return None
    chosen = study.analysis.confirmatory or study.analysis.findings
    if len(chosen) <= _MOST_SENTENCES:
        return Prose(bullets(finding_sentence(study, finding) for finding in chosen))
    tally = {word: sum(own.outcome == word for own in chosen) for word in ("better", "worse", "equivalent")}
    untested = sum(not finding.tested for finding in chosen)
    return Prose(
        f"Of {count(len(chosen), 'confirmatory finding' if study.analysis.confirmatory else 'finding')}, the treatment "
        f"is significantly better in {tally['better']} and significantly worse in {tally['worse']}, after correction."
        + when(tally["equivalent"], f" It is equivalent in {tally['equivalent']}.")
        + when(untested, f" {untested} {'is' if untested == 1 else 'are'} not tested.")
    )


def qualifications(study: Study) -> Prose | None:
    sentences = caveats(study)
    return Prose("**Read with the verdict**", bullets(sentences)) if sentences else None


def vocabulary(study: Study) -> Prose | None:
    """The words that the first page needs, for a reader who goes no further."""
    plan = study.plan
    if not plan.findings:
        return None
    meanings = [
        "An *arm* is one model, agent or method, and a *cell* is one run of it.",
        when(
            terms.unit_noun(study) == "pair",
            "A *pair* is two arms' cells on the same " + when(terms.has_tasks(study), "task and ") + "seed.",
        ),
        "The *unit* is what a test counts as one piece of evidence.",
        when(plan.pockets, "A *pocket* is a subset of the tasks."),
        when(
            plan.rules.non_inferiority,
            "The *margin* is the largest tolerated loss, and the *bound* is what must clear it.",
        ),
    ]
    return Prose(" ".join(filter(None, meanings)))


def obstacles(study: Study) -> list[str]:
    """What `sapkit check` finds that the plan cannot meet, and the rules that work against each other, in Markdown."""
    found = study.feasibility
    sentences = [
        f"**{'Cannot succeed' if own.fatal else 'Out of reach'}.** {literal(own.message)}" for own in found.obstacles
    ]
    return sentences + [literal(text) for text in found.tensions]


def prospects(study: Study) -> Prose | None:
    """Whether the plan can succeed: its simulated chances, and what its counts allow."""
    sentences = []
    if simulation := study.simulation:
        *hoped, null = simulation.scenarios
        chances = series(f"{percent(own.trials.success.value)} under {name(own.name)}" for own in hoped)
        sentences.append(
            f"The simulated chance of {goal(study.plan)} is {chances}. The plan wants {percent(simulation.wanted)}. "
            f"When the arms do not differ, it is {percent(null.trials.success.value, 1)}."
        )
    sentences += [*obstacles(study), *map(literal, study.feasibility.minimums)]
    if not simulation and study.plan.decisive:
        sentences.append("The plan has no scenario under `power`, so its chance of success is not simulated.")
    return Prose("**Can it succeed?**", bullets(sentences)) if sentences else None
