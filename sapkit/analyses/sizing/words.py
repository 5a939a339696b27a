"""The Benchmark sizing chapter's strata and questions, and its part of the Summary."""

from itertools import groupby

from sapkit.analyses.sizing.audit_words import audit_sentences
from sapkit.analyses.sizing.benchmark import BenchmarkSizing
from sapkit.analyses.sizing.precision_words import grid_sentence, next_version_sentence, precision_sentence
from sapkit.analyses.sizing.questions import Need, SizedDelta
from sapkit.analyses.sizing.terms import difference, differences, rate, sized
from sapkit.plan.sizing import Sizing
from sapkit.present.blocks import Blocks, Prose, Table, bullets, literal
from sapkit.present.topics import needs
from sapkit.study import Study
from sapkit.words.numbers import ABSENT, count, exact, name, names, number, percent, series

FEWEST_OUTCOMES = 5
"""The usual floor on expected successes and failures for a normal approximation."""


def _by_question(found: BenchmarkSizing) -> dict[str, list[SizedDelta]]:
    return {question: list(rows) for question, rows in groupby(found.deltas, lambda row: row.question)}


def _detectable(need: Need) -> str:
    return "none" if need.detectable is None else number(100 * need.detectable, 1, signed=True)


@needs("sizing")
def summary(study: Study) -> Blocks:
    """What the benchmark can detect, what it cannot, and which stated figures do not hold."""
    sizing, found = sized(study)
    points = [
        *_correction_costs(found),
        *_pairing_gains(found),
        *audit_sentences(found),
        precision_sentence(study),
        grid_sentence(study),
        next_version_sentence(found),
    ]
    rows = [
        {
            "Question": question,
            "Stratum": own[0].stratum,
            "Items": own[0].available,
            "Smallest detectable": series(dict.fromkeys(_detectable(row.binding) for row in own), "or"),
            "Powered for": ", ".join(difference(row.delta) for row in own if row.binding.powered) or "none",
            "Short for": ", ".join(difference(row.delta) for row in own if not row.binding.powered) or "none",
        }
        for question, own in _by_question(found).items()
    ]
    note = "Differences are in percentage points."
    if any(row.corrected for row in found.deltas):
        note += " A question with several comparisons is judged at its corrected level."
    table = Table(rows, "What each question can detect.", "tbl-sizing-summary", note) if rows else None
    return Blocks(Prose(_headline(study, sizing, found), bullets(points)), table)


def _headline(study: Study, sizing: Sizing, found: BenchmarkSizing) -> str:
    if not found.deltas:
        return "The plan asks no question of the benchmark, so only the precision of its strata is given."
    powered = sum(row.binding.powered for row in found.deltas)
    short = [row.question for row in found.deltas if not row.binding.powered]
    return (
        f"**The benchmark has enough items for {powered} of the {count(len(found.deltas), 'planned difference')}**, at "
        f"{rate(sizing.power)} power and a two-sided level of {exact(study.plan.alpha)}."
        + (f" It falls short on {names(short)}." if short else "")
    )


def _at_most(sentences: list[str], most: int = 3) -> list[str]:
    more = len(sentences) - most
    return sentences if more <= 1 else [*sentences[:most], f"The same holds for {more} more differences."]


def _correction_costs(found: BenchmarkSizing) -> list[str]:
    return _at_most(
        [
            f"{name(row.question)} registers {row.comparisons:,} comparisons, so {differences([row.delta])} takes "
            f"{row.binding.required:,} items, not {row.single.required:,}. With {row.available:,} it is short."
            for row in found.deltas
            if row.single.powered and not row.binding.powered
        ]
    )


def _pairing_gains(found: BenchmarkSizing) -> list[str]:
    return _at_most(
        [
            f"With paired results, {name(row.question)} at {differences([row.delta])} takes "
            f"{row.binding.paired_required:,} items, not {row.binding.required:,}. It is then powered."
            for row in found.deltas
            if not row.binding.powered and row.binding.paired_grade not in (None, "short")
        ]
    )


@needs("sizing")
def strata_table(study: Study) -> Blocks:
    sizing, found = sized(study)
    rows = []
    for stratum, items in found.strata.items():
        block = sizing.strata[stratum]
        row: dict[str, object] = {"Stratum": stratum}
        if any(other.description for other in sizing.strata.values()):
            row["Description"] = block.description
        if sizing.manifest:
            row["Counted from"] = "the plan" if block.items is not None else _conditions(block.where) or "every item"
        row["Items"] = items.items
        if found.clustered:
            row |= {"Clusters": items.clusters, "Design effect": number(items.design_effect, 2)}
            row["Effective items"] = number(items.effective, 0)
        if sizing.questions:
            row["Used by"] = series((key for key, own in sizing.questions.items() if own.stratum == stratum), most=4)
        rows.append(row)
    source = "The plan gives each stratum's count."
    if sizing.manifest:
        source = f"The manifest lists {count(found.listed or 0, 'item')}."
        if sizing.where:
            source += f" Only the {found.kept:,} where {literal(_conditions(sizing.where))} are counted."
    if found.clustered:
        source += f" Clusters are set by the column {name(sizing.cluster)}." if sizing.cluster else ""
        source += f" The correlation within a cluster is taken to be {exact(sizing.icc)}"
        source += ", the most cautious value." if sizing.icc == 1 else "."
    return Blocks(Prose(source, *map(literal, found.notes)), Table(rows, "The benchmark's strata.", "tbl-strata"))


def _conditions(where: dict[str, tuple[str, ...]]) -> str:
    return series(f"{column} is {series(values, 'or')}" for column, values in where.items())


@needs("questions")
def questions_table(study: Study) -> Table:
    sizing, _ = sized(study)
    described = any(question.description for question in sizing.questions.values())
    rows = [
        {"Question": key}
        | ({"Asks": question.description} if described else {})
        | {"Stratum": question.stratum, "Baseline": rate(question.baseline), "Comparisons": question.comparisons}
        for key, question in sizing.questions.items()
    ]
    note = f"The wanted power is {rate(sizing.power)}, at a two-sided level of {exact(study.plan.alpha)}."
    return Table(rows, "The questions asked of the benchmark.", "tbl-questions", note)


def _counts(row: SizedDelta, need: Need) -> dict[str, object]:
    return {
        "Required": need.required,
        "Available": row.available,
        "Grade": need.grade,
        "Power": percent(min(need.power, 0.999)),
        "Smallest detectable": _detectable(need),
    }


def _named(row: SizedDelta) -> dict[str, object]:
    return {"Question": row.question, "Difference": difference(row.delta)}


@needs("questions")
def counts_table(study: Study) -> Table:
    _, found = sized(study)
    note = "Differences are in percentage points, and counts are per system. Power is at the available count."
    rough = [row.question for row in found.deltas if _is_rough(row)]
    if rough:
        note += (
            f" Some counts for {names(rough)} expect fewer than {FEWEST_OUTCOMES} right or wrong answers, where the "
            "approximation is poor: take them as lower bounds."
        )
    rows = [_named(row) | _counts(row, row.single) for row in found.deltas]
    return Table(rows, "Required against available items, before any correction.", "tbl-counts", note)


def _is_rough(row: SizedDelta) -> bool:
    rarest = min(min(share, 1 - share) for share in (row.baseline, row.baseline + row.delta))
    return rarest * row.single.required / row.design_effect < FEWEST_OUTCOMES


@needs("questions")
def counts_reading(study: Study) -> Prose:
    """A sentence for each question, at the level that it must reach."""
    _, found = sized(study)
    sentences = []
    for question, own in _by_question(found).items():
        powered, short = ([row for row in own if row.binding.powered == wanted] for wanted in (True, False))
        parts = [f"is powered for {differences(row.delta for row in powered)}"] if powered else []
        if short:
            lacking = series(f"{row.binding.required - row.available:,}" for row in short)
            parts.append(f"is short for {differences(row.delta for row in short)}, by {lacking} items")
        level = f", corrected for its {own[0].comparisons:,} comparisons," if own[0].corrected else ""
        sentences.append(f"{name(question)}{level} {'. It '.join(parts)}.")
    return Prose(bullets(sentences))


@needs("corrected-counts")
def corrected_table(study: Study) -> Table:
    rows = [
        _named(row) | {"Level": number(row.corrected.alpha)} | _counts(row, row.corrected)
        for row in sized(study)[1].deltas
        if row.corrected
    ]
    return Table(rows, "Required against available items, at the corrected level.", "tbl-corrected-counts")


@needs("paired-counts")
def paired_table(study: Study) -> Table | None:
    sizing, found = sized(study)
    rows = [
        _named(row)
        | {
            "Disagreement": rate(disagreement),
            "Unpaired": row.binding.required,
            "Paired": row.binding.paired_required or ABSENT,
            "Available": row.available,
            "Paired grade": row.binding.paired_grade or ABSENT,
        }
        for row in found.deltas
        if (disagreement := sizing.questions[row.question].disagreement)
    ]
    note = "Both counts are at the question's corrected level, if it has one."
    if any(row["Paired"] == ABSENT for row in rows):
        note += " A dash marks a difference that two such rates cannot have at this disagreement."
    return (
        Table(rows, "The items required when both systems answer the same ones.", "tbl-paired", note) if rows else None
    )
