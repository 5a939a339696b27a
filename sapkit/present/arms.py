"""Each arm on its own."""

from sapkit.analysis.summaries import FEW_RUNS, ArmSummary
from sapkit.present import terms
from sapkit.present.blocks import Table, literal
from sapkit.present.wording import ABSENT, decimals, level, name, number, percent, places_for, series, when
from sapkit.study import Study


def primary_summaries(study: Study) -> list[ArmSummary]:
    """Those of the first decisive finding's pocket."""
    summaries = study.summaries or ()
    return [own for own in summaries if own.pocket == summaries[0].pocket]


def in_pocket(pocket: str) -> str:
    return when(pocket != "all", f" in the pocket {name(pocket)}")


def shown(study: Study, summary: ArmSummary, value: float | None) -> str:
    """A value of an arm's endpoint, to the precision that the arms' spreads support."""
    if study.plan.endpoints[summary.endpoint].kind == "binary":
        return percent(value, 1)
    peers = [own for own in study.summaries or () if own.endpoint == summary.endpoint]
    spreads = sorted(own.sd for own in peers if own.sd)
    if not spreads:
        return number(value, places_for(end for own in peers for end in (own.minimum, own.maximum)))
    places, means = decimals(spreads[len(spreads) // 4], 2), [own.mean for own in peers if own.mean is not None]
    return number(value, max(places, min(decimals(max(means) - min(means), 2), places + 1)))


def mean_and_spread(study: Study, summary: ArmSummary) -> str:
    """Mean ± SD; with few units the mean and range, and with one the value alone."""
    mean, sd, least, most = (
        shown(study, summary, own) for own in (summary.mean, summary.sd, summary.minimum, summary.maximum)
    )
    if summary.units <= 1 or (study.plan.endpoints[summary.endpoint].kind == "binary" and summary.over == "runs"):
        return mean
    return f"{mean} (range {least} to {most})" if summary.sd is None else f"{mean} ± {sd}"


def limits(study: Study, summary: ArmSummary) -> str:
    if summary.ci_low is None:
        return ABSENT
    return f"{shown(study, summary, summary.ci_low)} to {shown(study, summary, summary.ci_high)}"


def table(study: Study, most: int = 10) -> Table | None:
    """One row an arm: its cells, and each of the first endpoints."""
    plan, summaries = study.plan, primary_summaries(study)
    if not summaries:
        return None
    endpoints = list(dict.fromkeys([*(spec.endpoint for spec in plan.decisive), *plan.endpoints]))[:3]
    rows: dict[str, dict[str, object]] = {}
    for own in sorted(
        (own for own in summaries if own.endpoint in endpoints), key=lambda s: endpoints.index(s.endpoint)
    ):
        analysed = own.attempted - own.excluded
        row = rows.setdefault(
            own.arm, {"Arm": own.arm, "Attempted": own.attempted, "Excluded": own.excluded, "Included": analysed}
        )
        binary, units = plan.endpoints[own.endpoint].kind == "binary", terms.units_of(plan, own.endpoint)
        heading = f"{own.endpoint}, {'rate' if binary else 'mean'}" + when(units, f" ({units})")
        row[heading] = shown(study, own, own.mean) + when(
            own.runs != analysed, f" (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{own.runs:,})"
        )
    note = when(
        any(own.runs != own.attempted - own.excluded for own in summaries if own.endpoint in endpoints),
        "n is the number of cells with a value, where that is fewer than those included. ",
    )
    note += when(summaries[0].over == "tasks", "Tasks weigh equally. ")
    paired = any(spec.paired for spec in plan.findings) and any(own.runs != own.attempted for own in summaries)
    note += when(paired, "A paired finding uses only what both arms have, so its figures may differ.")
    shown_rows = list(rows.values())[:most]
    which = (
        "The arms' cells and results"
        if len(shown_rows) == len(rows)
        else f"Cells and results of the first {most} of {len(rows)} arms"
    )
    return Table(shown_rows, f"{which}{in_pocket(summaries[0].pocket)}.", "tbl-arms", note)


def rows(study: Study) -> list[dict[str, object]]:
    plan, summaries = study.plan, sorted(study.summaries or (), key=lambda own: (own.pocket != "all", own.pocket))
    table = []
    for own in sorted(summaries, key=lambda own: list(plan.endpoints).index(own.endpoint)):
        row: dict[str, object] = {"Endpoint": own.endpoint}
        row |= {"Pocket": own.pocket} if any(other.pocket != "all" for other in summaries) else {}
        row |= {"Arm": own.arm, "Runs": f"{own.runs:,}" + when(own.runs != own.attempted, f" of {own.attempted:,}")}
        row |= {"Tasks": own.units} if own.over == "tasks" else {}
        table.append(
            row | {"Mean ± SD": mean_and_spread(study, own), f"{level(plan.alpha)} interval": limits(study, own)}
        )
    return table


def details(study: Study) -> Table | None:
    """Every arm and endpoint, with its spread and interval."""
    summaries = study.summaries
    if not summaries:
        return None
    methods: dict[str, dict[str, None]] = {}
    for own in summaries:
        if own.method:
            methods.setdefault(own.method, {})[name(own.endpoint)] = None
    note = "Runs are the cells with a value, of those attempted. "
    note += "".join(f"Interval for {series(own, most=4)}: {literal(method)}. " for method, own in methods.items())
    if any(1 < own.units <= FEW_RUNS for own in summaries):
        note += (
            f"With {FEW_RUNS} {summaries[0].over} or fewer the variance is barely known, so the range is given"
            " instead. "
        )
    if any(own.units == 1 for own in summaries):
        note += "A single value has no variance, and supports no claim. "
    if any(own.sd == 0 and own.ci_low is None for own in summaries):
        note += "Values that do not vary have no interval."
    caption = f"Each arm's mean, standard deviation (SD) and interval, taken over {summaries[0].over}."
    return Table(rows(study), caption, "tbl-arm-details", note.strip())
