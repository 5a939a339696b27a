"""A contract in words: its part of the Summary, its rules, and the reading of its verdict."""

from sapkit.analyses.contract.stages import Outcome
from sapkit.analyses.contract.tables import close_calls, sizes_table, to_confirm
from sapkit.analyses.contract.terms import OUTCOMES, axes_named, band, decided, drop_of, least_drop, terms
from sapkit.plan.contract import Contract
from sapkit.present.blocks import Blocks, Prose, Table, bullets, literal
from sapkit.present.topics import needs
from sapkit.study import Study
from sapkit.words.numbers import ABSENT, count, exact, names, p_value, series


@needs("contract")
def summary(study: Study) -> Blocks:
    """What the contract asks, and how each axis ended."""
    contract = terms(study)
    asks = (
        f"The verdict is *go* if at least {contract.required_axes:,} of the benchmark's "
        f"{count(len(contract.axes), 'difficulty axis', 'difficulty axes')} "
        f"{'is' if contract.required_axes == 1 else 'are'} *measurable*: the model beats chance on two disjoint forms "
        f"at a level that calibration selects, and its accuracy drops by at least {least_drop(contract)} across that "
        "level."
    )
    if not study.contract:
        return Blocks(Prose(asks, _obstacle(contract)), sizes_table(study, "tbl-contract-summary"))
    post_hoc = bool(study.results.post_hoc_verdict)
    caution = "**All that follows is post hoc, and the recorded verdict stands.**" * post_hoc
    lead = Prose(caution, asks, _obstacle(contract), bullets(_readings(study)))
    if study.contract.ended("awaiting"):
        return Blocks(lead, to_confirm(study, "tbl-contract-summary"))
    rows = [
        {
            "Axis": report.axis,
            "Candidate": report.d_star or "none",
            "Adjusted p": p_value(report.p_adjusted, study.plan.alpha),
            "Replicated": report.replicated if report.measured else ABSENT,
            "Drop (points)": drop_of(report, contract),
            "Outcome": OUTCOMES[report.outcome],
        }
        for report in study.contract.axes
    ]
    return Blocks(
        lead, Table(rows, f"How each registered axis ended{', post hoc' * post_hoc}.", "tbl-contract-summary")
    )


def _obstacle(contract: Contract) -> str | None:
    if len(contract.eligible_axes) >= contract.required_axes:
        return None
    return (
        f"**No results can give *go*.** Only an ordinal axis with three or more levels can be measurable, and the plan "
        f"has {len(contract.eligible_axes):,}, against the {contract.required_axes:,} required."
    )


def _readings(study: Study) -> list[str]:
    result, contract, sentences = decided(study), terms(study), []
    if waiting := result.ended("awaiting"):
        sentences.append(f"Calibration selected a level to confirm on {axes_named(waiting)}.")
        if len(waiting) < contract.required_axes:
            sentences.append(f"**Confirmation cannot give *go*,** which takes {contract.required_axes:,} axes.")
    if passed := result.ended("measurable"):
        sentences.append(f"**Measurable:** {axes_named(passed)}.")
    if flat := result.ended("no_drop"):
        sentences.append(
            f"**Measured and failed, with a replicated signal:** {axes_named(flat)} beat chance on both forms, but "
            f"the drop was only {series((drop_of(report, contract) for report in flat), most=6)} points. "
            "The signal is published in full, and does not change the verdict."
        )
    if weak := result.ended("not_replicated"):
        sentences.append(
            f"**Measured and failed:** {axes_named(weak)} did not significantly beat chance on both forms."
        )
    if close := close_calls(study):
        sentences.append(
            f"On {axes_named(close)} the drop's interval includes {least_drop(contract)}, so it is a close call. "
            "The contract reads the drop as observed."
        )
    causes: dict[Outcome, str] = {"no_candidate": "had no candidate level", "failed_closed": "failed closed"}
    if untested := [
        f"{axes_named(own)} {cause}" for outcome, cause in causes.items() if (own := result.ended(outcome))
    ]:
        sentences.append(f"**Could not be measured:** {series(untested)}. An untested axis is not a negative result.")
    return [*sentences, *map(literal, result.notes[:3])]


def rules(study: Study) -> list[tuple[str, str, str]]:
    """Each rule's dotted key, name and sentence."""
    if not (contract := study.plan.contract):
        return []
    size = count(len(contract.axes), "axis", "axes")
    unordered = [key for key, axis in contract.axes.items() if not axis.ordinal]
    return [
        (
            "contract.axes",
            "Registered axes",
            f"{size}: {names(contract.axes, most=None)}. Each gets a report, whether or not it can be tested."
            + (f" Without an order, and so never measurable: {names(unordered, most=None)}." if unordered else ""),
        ),
        (
            "contract.usable",
            "Candidate level",
            f"The level, other than the first and last, whose calibration accuracy lies within {band(contract)} and is "
            "nearest the middle of that band. A tie goes to the easier level.",
        ),
        (
            "contract",
            "Failing closed",
            "An axis is not tested if its forms share an item, its confirmation rows name more than one checkpoint, "
            "or it lacks form A at the candidate or either neighbour, or form B at the candidate.",
        ),
        (
            "alpha",
            "Replication",
            "Each form gives an exact one-sided binomial p against chance. The larger, adjusted by Holm's method over "
            f"all {size}, must be at most {exact(study.plan.alpha)}. An untested axis counts as p = 1.",
        ),
        (
            "contract.min_difficulty_drop",
            "Difficulty drop",
            f"On form A, accuracy at the candidate's easier neighbour must exceed that at its harder one by at least "
            f"{least_drop(contract)}.",
        ),
        (
            "contract.required_axes",
            "Verdict",
            f"*Go* if at least {contract.required_axes:,} of the {size} both replicate and show the drop, else *stop*.",
        ),
    ]


@needs("contract", "data")
def reading(study: Study) -> Prose:
    """The verdict that these rows give, with the recorded one first if that is what stands."""
    result, results = decided(study), study.results
    verdict = "There is no verdict yet." if result.verdict == "none" else f"The verdict is **{result.verdict}**."
    if results.post_hoc_verdict:
        verdict = (
            f"The recorded verdict is **{results.verdict}**, and it stands. This chapter is post hoc, and gives "
            f"*{result.verdict}*."
        )
    notes = (*result.notes, *(study.table.notes if study.table else ()))
    return Prose(f"{verdict} {literal(result.reason)}", bullets(map(literal, notes)))
