"""Interim looks in sentences, which the report and the terminal share."""

import math

import pandas as pd

from sapkit.analyses.looks.course import USUAL_POWER, Course
from sapkit.data.cells import PAST_END
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Prose, literal
from sapkit.words import terms
from sapkit.words.numbers import chance, count, name, percent, series, verb, when
from sapkit.words.rules import looks_rule

_MOST_NAMED = 5


def rule(plan: Plan) -> Prose | None:
    return Prose(looks_rule(plan)) if plan.looks else None


def runs_named(plan: Plan, runs: pd.DataFrame) -> str:
    """Markdown: a few runs in full, or else the tasks or seeds that they are on."""
    if len(runs) <= 3:
        return "; ".join(_run(plan, *run) for run in runs[["task", "seed", "arm"]].to_numpy())
    key = "task" if plan.looks and plan.looks.by == "tasks" else "seed"
    labels = [label for label in runs[key].unique() if label]
    return f"on the {verb(len(labels), key, key + 's')} {series(map(name, labels), most=_MOST_NAMED)}"


def _run(plan: Plan, task: str, seed: str, arm: str) -> str:
    place = [f"on {name(task)}" if task else when(plan.has_tasks, "on a further task")]
    place.append(when(seed and (plan.repetitions.confirmatory or 1) > 1, f"with seed {literal(seed)}"))
    return " ".join([name(terms.arm(plan, arm)), *filter(None, place)])


def standing(plan: Plan, course: Course) -> str:
    """Markdown: which look was reached."""
    assert plan.looks
    looks, by = course.looks.set_index("look"), plan.looks.by
    if not course.look:
        first = looks.loc[1]
        return (
            f"The first of {len(looks)} looks at the results takes {count(first['runs'], 'run')}, and "
            f"{first['made']:,} {verb(first['made'], 'is', 'are')} in. No result is shown until all are."
        )
    size = f"{looks.loc[course.look, 'count']:,} of the {looks['count'].iloc[-1]:,} {by}"
    if course.stopped_early:
        return f"The study stops at look {course.look} of {len(looks)}, a planned check of the results after {size}."
    if course.look < len(looks):
        return f"This is look {course.look} of {len(looks)}, a planned check of the results after {size}."
    lacking = looks["runs"].iloc[-1] - looks["made"].iloc[-1]
    return f"This is the last of {len(looks)} looks at the results, so the study has ended." + when(
        lacking, f" It lacks {count(lacking, 'run')}, which the plan tolerates."
    )


def what_next(plan: Plan, course: Course) -> str | None:
    """Markdown: what to do while the study is open."""
    if course.final:
        return None
    if course.next_runs.empty:
        return "Make no more runs until the checks of the set-up are passed."
    needed = course.next_runs
    named = runs_named(plan, needed)
    text = f"Look {course.look + 1} needs {count(len(needed), 'more run')}{':' if len(needed) <= 3 else ','} {named}."
    text += when(plan.has_tasks and (needed["task"] == "").any(), " To have its tasks named, list them under `tasks`.")
    advice = " Stopping is advised, since nothing leans in favour. To stop, `sapkit decide` records it as inconclusive."
    return text + when(course.give_up, advice)


def early_stop(course: Course) -> str | None:
    if not (course.stopped_early and course.verdict in ("supported", "against")):
        return None
    text = "A study stops early when its results happen to look strong, so its estimate tends to overstate the effect."
    if (excess := course.overstatement) is None or not math.isfinite(excess):
        return text
    size = "more than 100%" if excess > 1 else f"about {percent(round(20 * excess) / 20)}"
    return (
        f"{text} If the true effect is one that the whole study had a chance of {percent(USUAL_POWER)} to detect, a "
        f"stop at this point overstates it {f'by {size} on average' if excess >= 0.05 else 'little, if at all'}. "
        "A smaller effect is overstated more."
    )


def unused(plan: Plan, course: Course) -> list[str]:
    """Markdown: the runs that no estimate reads."""
    sentences = []
    for why, runs in course.unused.groupby("why") if course.look else ():
        place = "outside the planned looks" if why == PAST_END else f"beyond look {course.look}"
        named = runs_named(plan, runs) if why != PAST_END or len(runs) <= 3 else _by_seed(runs)
        sentences.append(
            f"{count(len(runs), 'run')} {place} {verb(len(runs), 'enters', 'enter')} no estimate ({named})."
        )
    return sentences


def _by_seed(runs: pd.DataFrame) -> str:
    """Runs outside every look are those with further seeds, since unlisted tasks are set aside before."""
    seeds = runs["seed"].unique()
    return f"with the {verb(len(seeds), 'seed', 'seeds')} {series(map(name, seeds), most=_MOST_NAMED)}"


def summary(plan: Plan, course: Course | None) -> Prose | None:
    """Where the study stands and what to do now, in a paragraph."""
    if course is None:
        return None
    sentences = [standing(plan, course), early_stop(course), what_next(plan, course), *unused(plan, course)]
    return Prose(" ".join(filter(None, sentences)))


def savings(frame: pd.DataFrame) -> Prose | None:
    """What `to_savings` found."""
    sentences = []
    for scenario, rows in frame.groupby("scenario", sort=False):
        fixed, looks, advice = rows.itertuples()
        saved, more = (chance(1 - row.runs / fixed.runs) for row in (looks, advice))
        sentences.append(
            f"Under {name(scenario)}, the looks save {saved} of the runs on average"
            f"{when(more != saved, f', or {more} if the study gives up when advised')}. "
            f"The chance of support is {chance(looks.success)}, against {chance(fixed.success)} without looks."
        )
    return show.sentences(*sentences)
