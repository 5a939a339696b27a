"""A benchmark's sizing in sentences, for the chapter and, without the chapter's terms, for the first page."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sapkit.analyses.frames import records
from sapkit.analyses.sizing.benchmark import BenchmarkSizing
from sapkit.analyses.sizing.items import members, sizing_of
from sapkit.analyses.sizing.precision import WORST_RATE, to_precision
from sapkit.analyses.sizing.tables import FIGURES, audited_at, audited_values, differences, support
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Callout, Markdown, Prose, Table, Tone, literal
from sapkit.words import terms
from sapkit.words.numbers import count, exact, interval, level, name, names, points, rate, series, verb, when

_MOST_FLIPS = 10
_MOST_ROWS = 16


def source(plan: Plan, manifest: pd.DataFrame, strata: pd.DataFrame) -> Prose | None:
    """Where the counts come from, and what is assumed of the clusters."""
    sizing, sentences = sizing_of(plan), []
    if sizing.manifest:
        sentences.append(f"The manifest lists {count(len(manifest), 'item')}.")
    if sizing.where:
        counted = members(sizing, manifest).sum()
        sentences.append(f"Only the {counted:,} where {literal(terms.conditions(sizing.where))} are counted.")
    if sizing.cluster:
        sentences.append(f"Items with the same {name(sizing.cluster)} form a cluster.")
    if sizing.cluster or (strata["design_effect"] > 1).any():
        cautious = when(sizing.icc == 1, ", the most cautious value")
        sentences.append(f"The correlation within a cluster is taken to be {exact(sizing.icc)}{cautious}.")
    sentences += map(literal, manifest.attrs.get("notes", ()))
    return Prose(" ".join(sentences)) if sentences else None


def counts(frame: pd.DataFrame) -> Iterator[str]:
    """A sentence for each question of `size_questions`."""
    for (question, comparisons), rows in frame.groupby(["question", "comparisons"], sort=False):
        enough, short = rows[rows["powered"]], rows[~rows["powered"]]
        lacking = series(f"{count(row.missing, 'item')} for {differences([row.delta])}" for row in short.itertuples())
        parts = [
            when(len(enough), f"has enough items for {differences(enough['delta'])}"),
            when(lacking, f"lacks {lacking}"),
        ]
        corrected = when(comparisons > 1, f", corrected for its {comparisons:,} comparisons,")
        yield f"{name(question)}{corrected} {'. It '.join(filter(None, parts))}."


def precision(plan: Plan, frame: pd.DataFrame) -> str | None:
    """How many strata of `to_precision` give a rate closely enough, whatever it turns out to be."""
    worst = frame[frame["at"] == WORST_RATE]
    tally, loose = worst["supports"].value_counts().sort_index(), worst[worst["supports"].isna()]
    parts = [f"{support(width)} in {size:,} more" for width, size in tally.items()]
    if parts:
        which = f" in {tally.iloc[0]:,} of the {len(worst):,} sets of items"
        if tally.iloc[0] == len(worst):
            which = when(len(worst) > 1, " in every set of items")
        parts[0] = support(tally.index[0]) + which
    sentences = [when(parts, f"One system's rate can be measured to within {series(parts)}.")]
    if len(loose):
        widest = support(max(sizing_of(plan).half_widths))
        few = f"{verb(len(loose), 'has', 'have')} too few items to measure a rate to within {widest}"
        sentences.append(f"{names(loose['stratum'])} {few}.")
    return " ".join(filter(None, sentences)) or None


def grid_caption(plan: Plan) -> str:
    factors = sizing_of(plan).grid
    crossed = f"{name(factors.rows)} (down) and {name(factors.columns)} (across)" if factors else "the two factors"
    return (
        f"The items in each combination of {crossed}, and the half-width in points that they give at a rate of "
        f"{rate(WORST_RATE)}. Blue supports a wanted half-width, the darker the narrower. Orange supports none."
    )


def grid(frame: pd.DataFrame) -> str | None:
    """How many combinations support each half-width."""
    parts = [
        f"{len(rows):,} {verb(len(rows), 'supports', 'support')} {support(width if pd.notna(width) else None)}"
        for width, rows in frame.groupby("supports", dropna=False)
    ]
    return f"Of the {count(len(frame), 'combination')}, {series(parts)}." if parts else None


def next_version(plan: Plan, frame: pd.DataFrame) -> str | None:
    """The difference of `size_next_version` for which the benchmark must grow most."""
    if not (rows := records(frame.dropna(subset="required"))):
        return None
    worst = max(rows, key=lambda row: row["required"] / max(row["available"], 1))
    if worst["grade"] != "short":
        return "Going by the results so far, there are enough items for every planned difference that is possible."
    spread = f" ({level(plan.alpha)} interval {interval(worst['required_low'], worst['required_high'], 0)})"
    paired = worst["paired_required"] or 0
    return (
        f"Going by the results so far, the next version must grow most for {name(worst['question'])} at "
        f"{differences([worst['delta']])}: from {count(worst['available'], 'item')} to {worst['required']:,}"
        + when(worst["required_low"], spread)
        + when(paired, f", or {paired:,} if the two systems are compared item by item")
        + "."
    )


def audit(frame: pd.DataFrame) -> Iterator[str]:
    """For each kind of figure of `audit_sizing`, those that disagree; then each conclusion that flips."""
    for kind, rows in frame[frame["kind"] != "part"].groupby("kind", sort=False):
        distinct, noun = records(rows.drop_duplicates(["stated", "computed"])), FIGURES[kind]
        wrong = ["{} (computed: {})".format(*audited_values(row)) for row in distinct if not row["agrees"]]
        if len(distinct) == 1:
            outcome = f"does not agree: {wrong[0]}" if wrong else "agrees with the computed one"
            yield f"The {noun} stated for {name(distinct[0]['of'])}{audited_at(distinct[0])} {outcome}."
            continue
        plural = "numbers of items" if kind == "items" else f"{noun}s"
        stated = f"{len(distinct):,} {when(len(distinct) < len(rows), 'distinct ')}{plural} stated in the plan"
        if wrong:
            disagree = verb(len(wrong), "does", "do")
            yield f"**Of the {stated}, {len(wrong):,} {disagree} not agree:** {series(wrong, most=8)}."
        else:
            yield f"All {stated} agree with the computed ones."
    for row in records(frame[(frame["kind"] == "part") & ~frame["agrees"]]):
        yield f"**The total rules out a stated figure.** {_consequence(row)}"
    flips = records(frame[frame["flips"] & (frame["kind"] != "part")])
    for row in flips[:_MOST_FLIPS]:
        yield f"**A conclusion flips.** {_consequence(row)}"
    if len(flips) > _MOST_FLIPS:
        yield f"The table marks {count(len(flips) - _MOST_FLIPS, 'more flipped conclusion')}."
    if len(frame) and not frame["flips"].any():
        yield "No conclusion turns on a stated figure."


def _consequence(row: dict[str, Any]) -> str:
    """What a stated figure has wrong."""
    (stated, computed), subject = audited_values(row), name(row["of"]) + audited_at(row)
    match row["kind"]:
        case "count":
            outcome = "too few" if row["conclusion"] == "short" else "enough"
            return f"{subject} needs {computed} items, not the stated {stated}, so it has {outcome}."
        case "power":
            return f"{subject} has a chance of {computed} of being detected, not the stated {stated}."
        case "items":
            return f"{subject} has {computed} items, not the stated {stated}."
        case "half_width":
            known = f"A rate of {rate(row['at'])} on {name(row['of'])} is known to {computed} points, not {stated}"
            return f"{known}, which makes it {row['conclusion']}."
    return (
        f"{subject} cannot have {stated} items in each of its {exact(row['at'])} parts, which would take "
        f"{exact(row['at'] * row['stated'])}. The smallest has {computed}."
    )


def summary(found: BenchmarkSizing | None) -> Blocks | None:
    """The first page: the items needed, held and missing, and the three weightiest remarks."""
    if not found:
        return None
    plan, sized = found.plan, found.counts
    measured = precision(plan, to_precision(plan, found.strata))
    remarks = [_misstated(found.audit, sized), _correction(sized, found.alone), _pairing(sized)]
    remarks += [next_version(plan, found.next_version), measured if len(sized) else None]
    title, text, tone = answer(found)
    box = Callout(title, text, tone=tone) if plan.endpoints or plan.contract else None  # otherwise it opens the report
    return Blocks(box, _needs(plan, sized), show.sentences(*list(filter(None, remarks))[:3], lead="**Also**"))


def answer(found: BenchmarkSizing) -> tuple[str, str, Tone]:
    """The title, text and tone of the box that says whether the benchmark is large enough."""
    plan, sized = found.plan, found.counts
    if sized.empty:
        return "How closely the benchmark measures", precision(plan, to_precision(plan, found.strata)) or "", "neutral"
    enough, planned = sized["powered"].sum(), count(len(sized), "planned difference")
    tone: Tone = "good" if enough == len(sized) else "caution" if enough else "bad"
    title = f"The benchmark has enough items to detect {enough or 'none'} of the {planned}"
    if tone != "caution":
        which = "the planned difference" if len(sized) == 1 else f"{'every' if enough else 'any'} planned difference"
        title = f"The benchmark has {'enough' if enough else 'too few'} items to detect {which}"
    wanted = series(map(rate, sized["wanted_power"].unique()), "or")
    text = (
        f"With enough items, a real difference of that size is found at least {wanted} of the time. Two "
        f"equal systems seem to differ {rate(plan.alpha)} of the time. The counts rest on the rates that the plan "
        "assumes, and do not say which system is better."
    )
    return title, text, tone


def _needs(plan: Plan, sized: pd.DataFrame) -> Table | None:
    shown = sized if len(sized) <= _MOST_ROWS else sized.nlargest(_MOST_ROWS, "missing").sort_index()
    rows = [
        {
            "Question": row["question"],
            "Difference to detect": f"{points(abs(row['delta']))}, {rate(row['baseline'])} to "
            + rate(row["baseline"] + row["delta"]),
            "Items needed": row["required"],
            "Items available": row["available"],
            "More needed": Markdown(f"**{row['missing']:,}**") if row["missing"] else 0,
        }
        for row in records(shown)
    ]
    note = when(len(shown) < len(sized), f"These are the {len(shown)} of {len(sized):,} differences that lack most. ")
    asked = {key: question.description for key, question in sizing_of(plan).questions.items() if question.description}
    note += "".join(f"{name(key)}: {literal(asked[key])} " for key in shown["question"].unique() if key in asked)
    note += when((sized["design_effect"] > 1).any(), "Related items tell less, and the counts allow for that.")
    caption = "The items that each system must answer, and those that the benchmark has."
    return show.rows(rows, caption, "tbl-sizing-summary", note.strip(), data=sized)


def _misstated(audited: pd.DataFrame, sized: pd.DataFrame) -> str | None:
    """How many stated figures are wrong, and up to two of different kinds that change a conclusion."""
    wrong, flips = (~audited["agrees"]).sum(), audited[audited["flips"]]
    if len(audited) == 1:
        text = "The figure stated for the benchmark does not match"
    elif wrong == len(audited):
        text = f"None of the {wrong:,} figures stated for the benchmark matches"
    else:
        text = (
            f"{wrong:,} of the {len(audited):,} figures stated for the benchmark {verb(wrong, 'does', 'do')} not match"
        )
    text = f"**{text} the calculation.**" if wrong else "The stated figures are close to the computed ones, but differ."
    if flips.empty:
        return f"{text} No conclusion changes." if wrong else None
    examples = flips.drop_duplicates("kind").sort_values("kind", key=lambda kind: kind == "half_width", kind="stable")
    corrected = set(sized.loc[sized["comparisons"] > 1, "question"])
    said = [
        when(
            row["kind"] in ("count", "power") and row["of"] in corrected,
            "Without a correction for several comparisons, ",
        )
        + _consequence(row)
        for row in records(examples.head(2))
    ]
    return " ".join([text, f"That changes {count(len(flips), 'conclusion')}.", *said])


def _correction(sized: pd.DataFrame, alone: pd.DataFrame) -> str | None:
    for row in records(sized.assign(alone=alone["required"])[alone["powered"] & ~sized["powered"]]):
        return (
            f"{name(row['question'])} makes {row['comparisons']:,} comparisons, each a chance of a false result. "
            f"Allowing for that, {differences([row['delta']])} takes {row['required']:,} items, not {row['alone']:,}."
        )
    return None


def _pairing(sized: pd.DataFrame) -> str | None:
    for row in records(sized[~sized["powered"] & (sized["paired_grade"].fillna("short") != "short")]):
        return (
            f"If the two systems are compared item by item, {name(row['question'])} at {differences([row['delta']])} "
            f"takes {row['paired_required']:,} items, not {row['required']:,}, and the benchmark has enough."
        )
    return None
