"""How precisely a benchmark gives a rate, and what its results say of its next version."""

from collections import Counter

from sapkit.analyses.sizing.benchmark import WORST_RATE, BenchmarkSizing
from sapkit.analyses.sizing.items import supported
from sapkit.analyses.sizing.observed import FEWEST_CLUSTERS, RESAMPLES
from sapkit.analyses.sizing.terms import difference, differences, rate, sized, support
from sapkit.present.blocks import Prose, Table
from sapkit.present.topics import needs
from sapkit.study import Study
from sapkit.words.numbers import ABSENT, count, interval, level, name, names, number, percent, series


def _worst_support(study: Study) -> dict[str, float | None]:
    sizing, found = sized(study)
    return {
        stratum: supported(items.half_width(WORST_RATE, study.plan.alpha), sizing)
        for stratum, items in found.strata.items()
    }


@needs("sizing")
def precision_table(study: Study) -> Table:
    found = sized(study)[1]
    rows: dict[str, dict[str, object]] = {}
    for row in found.precision:
        rows.setdefault(row.stratum, {"Stratum": row.stratum, "Items": row.items})
        rows[row.stratum][f"At {rate(row.at)}"] = f"±{number(100 * row.half_width, 1)}"
    return Table(
        [rows[stratum] | {"Supports": support(width)} for stratum, width in _worst_support(study).items()],
        f"The half-width of each stratum's {level(study.plan.alpha)} Wilson interval, in points.",
        "tbl-precision",
        "The last column holds whatever the rate turns out to be.",
    )


def precision_sentence(study: Study) -> str:
    supports = _worst_support(study)
    narrowest = min(sized(study)[0].half_widths)
    wider = [stratum for stratum, width in supports.items() if width != narrowest]
    loose = [stratum for stratum, width in supports.items() if width is None]
    if not wider:
        return f"Every stratum gives a rate to within {support(narrowest)}."
    if len(wider) == len(supports):
        text = f"No stratum gives a rate to within {support(narrowest)}."
    else:
        text = f"A rate can be given to within {support(narrowest)} in {len(supports) - len(wider)} of "
        text += f"{len(supports)} strata, but not in {names(wider, 'or')}."
    return text + (f" {names(loose)} can only be described." if loose else "")


@needs("sizing")
def precision_reading(study: Study) -> Prose:
    return Prose(precision_sentence(study))


@needs("sizing")
def widths_table(study: Study) -> Table:
    rows = [
        {"Half-width": support(row.half_width), "Rate": rate(row.at), "By Wilson": row.wilson, "By Wald": row.wald}
        for row in sized(study)[1].wanted_widths
    ]
    return Table(rows, "The independent items that each wanted half-width takes.", "tbl-widths")


def grid_sentence(study: Study) -> str | None:
    sizing, found = sized(study)
    if not sizing.grid:
        return None
    tally = Counter(cell.supports for cell in found.grid)
    parts = [
        f"{tally[width]:,} support{'s' * (tally[width] == 1)} {support(width)}"
        for width in (*sorted(sizing.half_widths), None)
        if tally[width]
    ]
    crossed = f"{count(len(found.grid), 'combination')} of {name(sizing.grid.rows)} and {name(sizing.grid.columns)}"
    return f"Of the {crossed}, {series(parts)}."


@needs("grid")
def grid_reading(study: Study) -> Prose:
    return Prose(grid_sentence(study))


@needs("observed-rates")
def observed_table(study: Study) -> Table:
    sizing, found = sized(study)
    assert sizing.results
    comparator, treatment = sizing.results.comparator, sizing.results.treatment
    rows = [
        {
            "Stratum": seen.stratum,
            "Scored": f"{seen.scored:,} of {seen.items:,}",
            "Clusters": seen.clusters,
            "Rate": percent(seen.rate, 1),
            f"{level(study.plan.alpha)} interval": ABSENT
            if seen.rate is None
            else f"{percent(seen.ci_low, 1)} to {percent(seen.ci_high, 1)}{'†' * (seen.method == 'Wilson')}",
            "Design effect": number(seen.design_effect, 2),
        }
        | ({"Disagreement": percent(seen.disagreement, 1)} if treatment else {})
        for seen in found.observed
    ]
    note = f"Intervals are from {RESAMPLES:,} resamples of whole clusters, and never narrower than Wilson's."
    if any(seen.method == "Wilson" for seen in found.observed):
        note += (
            f" † Wilson's interval under the planned design effect: with fewer than {FEWEST_CLUSTERS} clusters, or a "
            "rate of 0% or 100%, a bootstrap would be too narrow."
        )
    note += f" Disagreement is with {name(treatment)}." if treatment else ""
    caption = f"The {'simulated' if study.plan.simulated else 'observed'} rates"
    return Table(rows, caption + (f" of {name(comparator)}." if comparator else "."), "tbl-observed", note)


@needs("observed-rates")
def next_version_table(study: Study) -> Table | None:
    counts = sized(study)[1].next_version
    rows = [
        {
            "Question": row.question,
            "Difference": difference(row.delta),
            "Required": row.required or ABSENT,
            f"{level(study.plan.alpha)} interval": interval(row.required_low, row.required_high, 0),
            "Available": row.available,
            "Grade": row.grade or "out of range",
        }
        | ({"Paired": row.paired_required or ABSENT} if any(other.paired_required for other in counts) else {})
        for row in counts
    ]
    note = "Counts are at the question's corrected level, if it has one."
    if not all(row.required for row in counts):
        note += " A difference is out of range if it would take the observed rate below 0% or above 100%."
    caption = "The items that the planned differences take at the observed rates."
    return Table(rows, caption, "tbl-next-version", note) if rows else None


def next_version_sentence(found: BenchmarkSizing) -> str | None:
    if not (counts := [row for row in found.next_version if row.required]):
        return None
    worst = max(counts, key=lambda row: (row.required or 0) / row.available)
    if worst.grade != "short":
        return "At the observed rates, the present items are enough for every planned difference that is in range."
    spread = f" ({interval(worst.required_low, worst.required_high, 0)})" if worst.required_low else ""
    paired = f". With paired results it takes {worst.paired_required:,}" if worst.paired_required else ""
    return (
        f"At the observed rates, the next version must grow most for {name(worst.question)} at "
        f"{differences([worst.delta])}: from {worst.available:,} items to {worst.required:,}{spread}{paired}."
    )


@needs("observed-rates")
def next_version_reading(study: Study) -> Prose:
    return Prose(next_version_sentence(sized(study)[1]))
