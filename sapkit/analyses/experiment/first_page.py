"""The first page of a comparison, for a colleague who has two minutes and has not read the manual."""

import math
import re

import pandas as pd

from sapkit.analyses.experiment import effects, reasons
from sapkit.analyses.experiment.arms import first_pocket
from sapkit.analyses.experiment.finding import KEY, Finding, rows_of
from sapkit.analyses.experiment.ordering import deciding, weightiest
from sapkit.decision.feasibility import Feasibility
from sapkit.methods import method_of
from sapkit.methods.designs import DESIGNS
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Markdown, Prose, Table, literal
from sapkit.present.links import link
from sapkit.words import rules, terms
from sapkit.words.numbers import ABSENT, capital, count, decimals, level, name, names, number, percent, series, when
from sapkit.words.scale import Scale

MOST_REMARKS = 3
_MOST_ROWS = 8


def question(plan: Plan) -> Prose | None:
    """The author's description, under the plan's own question unless it asks one itself."""
    asked = None if "?" in (plan.description or "") else _question(plan)
    return Prose(asked and f"**{asked}**", literal(plan.description or "")) if asked or plan.description else None


def _question(plan: Plan) -> str | None:
    if not (specs := plan.decisive):
        return None
    treatments, comparators = ({getattr(s, side): None for s in specs} for side in ("treatment", "comparator"))
    joined = "or" if plan.rules.success == "any" else "and"
    if len(specs) == 1 and specs[0].between:
        return f"Is {reasons.interaction(plan, specs[0], 'larger')}?"
    on = series((name(terms.endpoint(plan, key)) for key in {s.endpoint: None for s in specs}), joined, 4)
    relation = "equivalent to" if all(spec.equivalence for spec in specs) else "better than"
    relation = "no worse than" if plan.rules.success == "non_inferior" else relation
    if len(comparators) > 1 and len(treatments) > 1:
        return f"Which of {count(len(treatments | comparators), 'system')} is {relation} which, on {on}?"
    some = "each" if joined == "and" else "any"
    first, second = (
        f"{some} of {len(arms)} others" if len(arms) > 3 else terms.arms_named(plan, arms, last=joined)
        for arms in (treatments, comparators)
    )
    depends = when(any(spec.between for spec in specs), f" Does that depend on the {literal(plan.columns.factor)}?")
    plural = 1 < len(treatments) <= 3 and joined == "and"
    return f"{'Are' if plural else 'Is'} {first} {relation} {second} on {on}?{depends}"


def scope(plan: Plan, findings: pd.DataFrame, reach: str | None) -> str:
    """Markdown: how far a supported verdict reaches, and whether the tasks were fixed beforehand."""
    confirmatory = [finding for finding in rows_of(plan, findings) if finding.role == "confirmatory"]
    if not (confirmatory and plan.has_tasks):
        return ""
    tasks = count(max(finding.tasks or 0 for finding in confirmatory), "task")
    text, shown = "", [finding for finding in confirmatory if finding.outcome == "better" or finding.non_inferior]
    if reach == "general":
        sample = f"{tasks}{when(plan.columns.cluster, effects.layout(confirmatory[0]))}"
        text = f"The verdict speaks for tasks in general, as far as these {sample} are typical of them."
    elif reach and not all(DESIGNS[f.spec.design].generalises and f.unit == "task" for f in shown):
        text = f"That holds for the {tasks} tested. The study says nothing of other tasks."
    elif reach and any(method_of(f.spec).reads == "means" for f in shown):
        text = f"That holds for the {tasks} tested. One extreme task that was not tested could undo a mean."
    elif reach:
        tasks += when(plan.columns.cluster, effects.layout(confirmatory[0]))
        text = f"That holds for the {tasks} tested, which are too few to rule out a rare kind of task that undoes it."
    fixed = all(plan.pocket(finding.pocket).tasks for finding in confirmatory)
    return (text + when(not fixed, " The task set was not registered in advance.")).strip()


def listed(findings: pd.DataFrame) -> pd.DataFrame:
    """The findings that have a row on the first page."""
    return weightiest(deciding(findings), _MOST_ROWS)


def table(plan: Plan, findings: pd.DataFrame) -> Table | None:
    """Each deciding result: the two arms' figures, their difference, and a word for what it shows."""
    every, frame = deciding(findings), listed(findings)
    if not (chosen := rows_of(plan, frame)):
        return None
    arms = {(finding.treatment, finding.comparator) for finding in chosen}
    first, pockets = chosen[0], {finding.pocket for finding in chosen}
    sides = [terms.arm(plan, arm) for arm in (first.treatment, first.comparator)] if len(arms) == 1 else ["A", "B"]
    levels = {level(finding.level) for finding in chosen}
    gap = "Ratio" if all(finding.spec.ratio for finding in chosen) else "Difference"
    rows = []
    for finding in chosen:
        scale = Scale.of(plan, finding.endpoint)
        measure = terms.measure(plan, finding.spec) + when(
            len(pockets) > 1, f", in {terms.pocket(plan, finding.pocket)}"
        )
        measure += when(len(arms) == 1, terms.between(finding.spec, ": change in the lead from {1} to {0}"))
        rows.append(
            ({"A vs B": terms.versus(plan, finding.spec)} if len(arms) > 1 else {})
            | {
                "Measure": measure,
                Markdown(literal(sides[0])): scale.level(finding.average_treatment),
                Markdown(literal(sides[1]) + " "): scale.level(finding.average_comparator),
                f"{gap} ({when(len(levels) == 1, level(first.level) + ' ')}interval)": effects.estimate_and_limits(
                    plan, finding
                ),
                "Result": Markdown(link(effects.reading(finding), "finding", "/".join(finding.spec.key))),
            }
        )
    decides = first.role == "confirmatory"
    most = f"The {len(chosen)} results that count most{when(decides, ' towards the verdict')}, of {len(every):,}"
    which = most if len(frame) < len(every) else "The results"
    if all(finding.spec.between for finding in chosen):  # a change in the gap has no one figure for each arm
        rows = [{key: value for key, value in row.items() if not isinstance(key, Markdown)} for row in rows]
    caption = f"{which}{_basis(plan, chosen)}." + when(not decides, " They only suggest what to test next.")
    return Table(rows, caption, "tbl-answer", _note(plan, chosen), whole=True, data=frame)


def _basis(plan: Plan, chosen: list[Finding]) -> str:
    """What the results were measured on."""
    first = max(chosen, key=lambda finding: finding.units)
    if len({finding.pocket for finding in chosen}) > 1:
        return ""
    if not first.tasks:
        return f", from {effects.units_counted(first)}{when(first.spec.paired, ' of runs')}" if first.units else ""
    text = f", on {count(first.tasks, 'task')}"
    if first.pocket != "all":
        text = f", on {literal(terms.pocket(plan, first.pocket))} ({first.tasks:,} of them)"
    text += effects.layout(first)
    if first.unit == "run":
        text += f", from {effects.units_counted(first)}"
    elif first.pairs and (each := first.pairs / first.tasks / (first.levels or 1)) > 1:
        text += f", with {when(each % 1, 'about ')}{count(round(each), 'run')} a task on each side"
        text += when((first.levels or 0) > 1, " in each setting")
    return text


def _note(plan: Plan, chosen: list[Finding]) -> str:
    notes = [literal(plan.pocket(key).description or "") for key in {finding.pocket: None for finding in chosen}]
    specs = {finding.endpoint: finding.spec for finding in chosen if finding.estimate is not None}
    notes += [
        f"{name(terms.endpoint(plan, key))}: {literal(plan.endpoints[key].description)}"
        for key in specs
        if plan.endpoints[key].description
    ]
    typical = [
        terms.endpoint(plan, key) for key, spec in specs.items() if method_of(spec).reads not in ("rates", "means")
    ]
    if typical:
        notes.append(
            f"For {names(typical)} the two figures are means, but the difference is a kind of median, which outliers "
            "barely move. So it need not equal their gap."
        )
    if plan.columns.benchmark:
        notes.append("Every figure is the mean of the benchmarks' own, so that they weigh equally.")
    most = max(finding.tasks or 0 for finding in chosen)
    if len({(finding.comparison, finding.pocket) for finding in chosen}) == 1:
        notes += [
            (
                f"{name(terms.endpoint(plan, each.endpoint))} is over the "
                f"{count(each.tasks, 'task')} on which both have a value."
            )
            for each in chosen
            if each.tasks and each.tasks < most
        ]
        notes += [
            (
                f"{name(terms.endpoint(plan, each.endpoint))} is over the {each.units:,} "
                "pairs of runs in which both have a value."
            )
            for each in chosen
            if each.spec.given and each.spec.paired and each.unit == "pair" and each.units
        ]
    if any(finding.spec.between for finding in chosen):
        notes.append("The lead is how far the first of the two is ahead of the second.")
    if any(finding.judge_estimate is not None for finding in chosen):
        notes.append("The judge's scores are corrected by checking a sample of them.")
    if chosen[0].look:
        notes.append("The intervals are wider than usual, to allow for looking at the results more than once.")
    if any(effects.reading(finding) == "unclear" for finding in chosen):
        notes.append("“Unclear” does not mean equal: the true difference could be anywhere in the interval.")
    return " ".join(filter(None, notes))


def described(plan: Plan, arms: pd.DataFrame) -> Table | None:
    """From `to_arms`: the first means, where the plan neither compares nor ranks."""
    if plan.findings or plan.leaderboard or len(every := first_pocket(arms)) < 2:
        return None
    frame, rows = every.head(_MOST_ROWS), []
    for arm in frame.itertuples():
        scale = Scale.of(plan, arm.endpoint)
        mean, low, high = (scale.level(value, arm.mean) for value in (arm.mean, arm.ci_low, arm.ci_high))
        rows.append(
            {
                "System": terms.arm(plan, arm.arm),
                "Measure": terms.endpoint(plan, arm.endpoint) + when(scale.units, f" ({scale.units})"),
            }
            | {
                "Runs": arm.runs,
                "Mean": mean,
                f"{level(plan.alpha)} interval": ABSENT if low == ABSENT else f"{low} to {high}",
            }
        )
    which = f"The first {len(frame)} of the {len(every):,} results" if len(frame) < len(every) else "The results"
    return Table(rows, f"{which}.", "tbl-answer", data=frame)


def only_result(plan: Plan, arms: pd.DataFrame) -> str:
    """Markdown: the first endpoint of a study of one arm, from `to_arms`."""
    if plan.findings or arms["arm"].nunique() != 1 or not (arm := next(arms.itertuples())).runs:
        return ""
    scale = Scale.of(plan, arm.endpoint)
    mean, low, high, sd = (scale.level(value, arm.mean) for value in (arm.mean, arm.ci_low, arm.ci_high, arm.sd))
    limits = when(low != ABSENT, f" ({level(plan.alpha)} interval {low} to {high})")
    basis = count(arm.runs, "run") + when(arm.over == "tasks", f" of {count(arm.units, 'task')}")
    spread = when(sd != ABSENT and not scale.binary, f" The standard deviation between {arm.over} is {literal(sd)}.")
    value = literal(f"{mean} {scale.units}".rstrip() + limits)
    on = name(terms.endpoint(plan, arm.endpoint)) + when(arm.endpoint in plan.references, ", by the judge alone")
    return f"On {on}, {name(terms.arm(plan, arm.arm))} averages {value} over {basis}.{spread}"


def leading(remarks: pd.DataFrame) -> pd.Series:
    """Which remarks follow the verdict. The others stand with the findings."""
    weighty = remarks["weighty"].astype(bool)
    return weighty & (weighty.cumsum() <= MOST_REMARKS)


def also(remarks: pd.DataFrame) -> Prose | None:
    return show.sentences(*remarks.loc[leading(remarks), "text"], lead="**Also**")


def to_settle_it(plan: Plan, verdict: pd.DataFrame, sized: pd.DataFrame) -> Prose | None:
    """What a new study would need, from `size_next_study`, if this one settled nothing."""
    if (
        sized.empty
        or verdict["decided_by"].iloc[0] not in ("no_success", "veto")
        or verdict["verdict"].iloc[0] == "continue"
    ):
        return None
    row = sized.iloc[0]
    spec, scale = plan.finding_by_key[tuple(row[KEY])], Scale.of(plan, row["endpoint"])
    size = f"a factor of {number(math.exp(row['effect']))}" if spec.ratio else scale.size(row["effect"])
    size = terms.margin(plan, spec) if row["aim"] == "margin" and spec.margin and not spec.equivalence else size
    on = f"{literal(size)} on {terms.outcome_named(plan, spec)}"
    aim = f"rule out a loss of {on} when there is none" if row["aim"] == "margin" else f"detect a gain of {on}"
    aim = f"detect leads that differ by {on}" if spec.between else aim
    price = ""
    if money := plan.counting("money"):
        price = when(pd.notna(row["money"]), f", about {terms.units_of(plan, money)}{_rounded(row['money'])}")
    elif pd.notna(row["tokens"]):
        price = f", about {_rounded(row['tokens'])} tokens"
    return Prose(
        f"**To settle it**, a new study would need about {terms.unit_count(spec, row['units'])} "
        + when(spec.grouping, f"in {spec.grouping} like these ")
        + literal(f"({row['runs']:,} runs{price})")
        + f". By the t test's approximation, that gives a chance of {percent(row['power'])} to {aim}, if results vary "
        "as they did here."
    )


def _rounded(value: float) -> str:
    """To two digits, as befits a forecast."""
    if not math.isfinite(value):
        return ABSENT
    value = float(f"{value:.2g}")
    return f"{number(value / 1e6)} million" if value >= 1e6 else number(value, decimals(value, 2))


def plan_at_a_glance(plan: Plan, findings: pd.DataFrame) -> Table | None:
    """The plan on one page, while there are no findings."""
    if len(findings) or not (specs := plan.decisive or plan.findings):
        return None
    pockets = list(dict.fromkeys(spec.pocket for spec in specs))
    contrasts = {
        f"{terms.arms_named(plan, [s.treatment])} against {terms.arms_named(plan, [s.comparator])}"
        + literal(terms.between(s, ", between {} and {}")): None
        for s in specs
    }
    endpoints = [
        (
            f"{name(terms.endpoint(plan, key))} ({plan.endpoints[key].better} is "
            f"better): {literal(terms.definition(plan, key))}"
        )
        for key in dict.fromkeys(spec.endpoint for spec in specs)
    ]
    rows = {
        "Compares": series(contrasts, most=4),
        "Measures": "; ".join(endpoints),
        "Claim is about": literal("; ".join(terms.population(plan, pocket) for pocket in pockets)),
        "Size, on each side": literal("; ".join(terms.size(plan, pocket) for pocket in pockets)),
    } | {re.sub("^Veto|^Margin", "Tolerated loss", rule.title): rule.sentence for rule in rules.decisive_rules(plan)}
    if others := [key for key, family in plan.families.items() if family.role != specs[0].role]:
        rows["Also reported"] = f"{names(others)}, without a say in the verdict"
    shown = [{"Item": key, "The plan": Markdown(capital(text).rstrip(".") + ".")} for key, text in rows.items()]
    return Table(shown, "The plan at a glance.", "tbl-glance")


def obstacles(found: Feasibility) -> list[str]:
    """Markdown: what the plan cannot meet whatever the data, and the rules that work against each other."""
    barred = [
        f"**{'Cannot succeed' if each.fatal else 'Out of reach'}.** {literal(each.message)}" for each in found.obstacles
    ]
    return [*barred, *map(literal, found.tensions)]


def prospects(plan: Plan, findings: pd.DataFrame, found: Feasibility, outlook: Prose | None) -> Prose | None:
    """The simulated outlook and what the plan's counts allow, while there are no findings."""
    if len(findings) or not plan.findings:
        return None
    unsimulated = plan.decisive and not (plan.power and plan.power.simulates)
    return show.sentences(
        outlook.text if outlook else None,
        *obstacles(found),
        *map(literal, found.minimums),
        when(unsimulated, "The plan has no scenario under `power`, so its chance of success is not simulated."),
        lead="**Can it succeed?**",
    )
