"""The forecast in sentences, which the report and the terminal share."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from sapkit.analyses.forecast.terms import design, goal, price
from sapkit.plan import Plan
from sapkit.plan.power import NO_EFFECT, Power
from sapkit.present import show
from sapkit.present.blocks import Prose, literal
from sapkit.words import terms
from sapkit.words.numbers import chance, count, exact, name, number, percent, points, series, when
from sapkit.words.scale import Scale

if TYPE_CHECKING:
    from sapkit.simulation.scenarios import Simulation


def _wanted(plan: Plan) -> str:
    return percent((plan.power or Power()).wanted)


def outlook(plan: Plan, simulation: "Simulation") -> Prose | None:
    """The plan's chance of success, in a few sentences for its first page."""
    chances = simulation.to_frame()
    hoped, null = (chances[(chances["scenario"] == NO_EFFECT) == which] for which in (False, True))
    if hoped.empty:
        return None
    each = series((f"{chance(row.success)} in the scenario {name(row.scenario)}" for row in hoped.itertuples()), most=4)
    sentences = [f"The simulated chance of {goal(plan)} is {each}, and the plan wants {_wanted(plan)}."]
    first = next(hoped.itertuples())
    if plan.confirmatory and plan.unit == "task" and not plan.columns.benchmark and pd.notna(first.tasks):
        sentences.append(
            f"The chance of support for tasks in general, beyond those tested, is {chance(first.general)}"
            f"{when(len(hoped) > 1, ' in the first')}."
        )
    sentences += [f"If there is no real difference, {goal(plan)} has a chance of {chance(s)}." for s in null["success"]]
    return Prose(" ".join(sentences))


def repetitions(plan: Plan) -> Prose | None:
    """The registered counts, and what follows if the study falls short of them."""
    if not (pockets := list(dict.fromkeys(spec.pocket for spec in plan.findings))):
        return None
    if not any(map(plan.registered_seeds, pockets)):
        what = "tasks or seeds" if plan.has_tasks else "seeds"
        return Prose(f"The plan specifies no number of {what}, so it cannot tell whether a study stopped early.")
    sizes = series(
        literal(terms.size(plan, key)) + when(plan.pockets, f" for {name(terms.pocket(plan, key))}") for key in pockets
    )
    pilot, short = plan.repetitions.pilot, exact(100 * plan.repetitions.tolerance)
    return Prose(
        f"The plan specifies, in each arm, {sizes}."
        + when(
            len(set(map(plan.registered_seeds, pockets))) > 1, " A task that is in two of these has the larger number."
        )
        + (f" A pilot has {count(pilot, 'seed')}." if pilot else "")
        + when(
            plan.confirmatory,
            f" If an arm lacks more than {short}% of its planned runs, the confirmatory findings that read it are "
            "not tested.",
        )
    )


def audit(frame: pd.DataFrame) -> Prose | None:
    """What `audit_power` found."""
    if frame.empty:
        return None
    if not (wrong := (~frame["agrees"]).sum()):
        return Prose("Every stated power is confirmed.")
    flips = frame["flips"].sum()
    return Prose(
        f"**{count(wrong, 'stated power')} of {len(frame)} cannot be reproduced.**"
        + when(flips, f" For {flips}, that changes whether the wanted power is reached.")
    )


def no_scenario(assumptions: pd.DataFrame) -> Prose | None:
    text = "The plan has no scenario under `power`, so its chance of success is not simulated."
    return Prose(text) if assumptions.empty else None


def confounding(assumptions: pd.DataFrame) -> Prose | None:
    """What a pilot leaves unknown, if it cannot tell tasks from seeds."""
    for row in assumptions.dropna(subset="confounded").head(1).itertuples():
        one_task = row.confounded == "one_task"
        text = (
            f"**The pilot cannot tell tasks from seeds.** With {'one task' if one_task else 'one run a task'}, it does "
            "not show how much of the variation lies between tasks, so there is no advice on which to add."
        )
        if one_task:
            return Prose(f"{text} The chances assume that all tasks are alike, and may be far too high.")
        guess = " The chances for several seeds rest on a guess. A pilot with two seeds a task would replace it."
        return Prose(text + when(pd.notna(row.seeds) and row.seeds > 1, guess))
    return None


def advice(plan: Plan, designs: pd.DataFrame) -> Prose | None:
    """The planned design, the cheapest that would do, and where more runs are best spent."""
    if designs.empty:
        return None
    planned = next(designs[designs["planned"]].itertuples())
    lead = (
        f"Under {name(planned.scenario)}, the planned design of {design(planned)} ({literal(price(plan, planned))}) "
        f"gives {goal(plan)} with a chance of {chance(planned.success)}."
    )
    return show.sentences(lead, _cheapest(plan, designs[designs["in_grid"]]), _tasks_or_seeds(designs))


def _cheapest(plan: Plan, grid: pd.DataFrame) -> str | None:
    if len(grid) < 2:
        return None
    for row in grid[grid["cheapest"]].itertuples():
        close = row.success - 2 * row.mc_error < (plan.power or Power()).wanted
        other = f"{design(row)} ({literal(price(plan, row))}), at {chance(row.success)}"
        return (
            f"The cheapest design tried that reaches {_wanted(plan)} is {'the planned one' if row.planned else other}"
            f"{when(close, ', which is within simulation error of the line')}."
        )
    best = next(grid.nlargest(1, "success").itertuples())
    return f"No design tried reaches {_wanted(plan)}. The best is {design(best)}, at {chance(best.success)}."


def _tasks_or_seeds(designs: pd.DataFrame) -> str | None:
    doubled = {row.doubles: row for row in designs.dropna(subset="doubles").itertuples()}
    if "tasks" not in doubled or "seeds" not in doubled:
        return " ".join(f"Twice the {what} would give {chance(row.success)}." for what, row in doubled.items())
    tasks, seeds = doubled["tasks"], doubled["seeds"]
    if abs(tasks.success - seeds.success) <= max(2 * (tasks.mc_error**2 + seeds.mc_error**2) ** 0.5, 0.01):
        lead = "More tasks and more seeds buy about the same"
    else:
        lead = "More {} buy more than more {}".format(*sorted(doubled, key=lambda what: -doubled[what].success))
    return f"{lead}: twice the tasks would give {chance(tasks.success)}, and twice the seeds {chance(seeds.success)}."


def detectable(plan: Plan, effects: pd.DataFrame) -> Prose | None:
    """What `detectable_effects` found."""
    return show.sentences(*(_detectable(plan, row) for row in effects.itertuples()))


def _detectable(plan: Plan, row: Any) -> str:
    subject, scale = f"{name(terms.endpoint(plan, row.endpoint))} alone", Scale.of(plan, row.endpoint)
    if pd.isna(row.effect):
        return f"The planned design would detect no change in {subject} with power {_wanted(plan)}."
    places = 0 if abs(row.effect) > 0.05 else 1
    if scale.binary:
        size = points(row.effect, places, signed=True)
    elif row.relative:
        size = f"{number(100 * row.effect, places, signed=True)}%"
    else:
        size = literal(scale.difference(float(f"{row.effect:.2g}")))
    return (
        f"The smallest change in {subject} that the planned design detects with power {_wanted(plan)} is about {size}."
    )
