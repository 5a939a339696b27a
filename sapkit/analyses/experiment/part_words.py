"""Each level, benchmark or cluster as a table and a figure. They read the frames from `to_parts` and `correct`."""

from collections.abc import Iterator

import pandas as pd

from sapkit.analyses.experiment import effects
from sapkit.analyses.experiment.finding import KEY, Finding, rows_of
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Figure, Markdown, Table, literal
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, capital, level, name, when
from sapkit.words.scale import Scale

_MOST_TABLES = 4
_MOST_ROWS = {"level": 30, "benchmark": 60, "cluster": 12}
_MOST_DRAWN = 24
"""Rows of a figure, over all its panels."""

_NOTES = {
    "level": "Each level is described, and not tested. One interval excluding no difference, where another does not, "
    "is no evidence that the levels differ.",
    "benchmark": "Each benchmark is described, and not tested. All weigh equally in the last row.",
    "cluster": "Each cluster's difference is a mean. It has no interval, because its tasks are not independent.",
}


def _by_finding(plan: Plan, findings: pd.DataFrame, parts: pd.DataFrame) -> Iterator[tuple[Finding, pd.DataFrame]]:
    for _, rows in list(parts.groupby(KEY, sort=False))[:_MOST_TABLES]:
        for finding in rows_of(plan, findings.merge(rows[KEY].head(1))):
            yield finding, rows


def _whole(finding: Finding, kind: str) -> str:
    """What the finding's own row is called."""
    return terms.between(finding.spec, "{} over {}" if finding.spec.ratio else "{} less {}") or f"All {kind}s"


def _row(plan: Plan, finding: Finding, part: dict[str, object], difference: str) -> dict[str, object]:
    scale, gap = Scale.of(plan, finding.endpoint), "Ratio" if finding.spec.ratio else "Difference"
    arms = {
        Markdown(literal(terms.arm(plan, getattr(finding, side))) + " " * at): scale.level(part[f"average_{side}"])  # type: ignore[arg-type]
        for at, side in enumerate(("treatment", "comparator"))
    }
    first = {capital(str(part["kind"])): part["part"], "Tasks": f"{part['tasks'] or 0:,}"}
    return first | arms | {f"{gap} ({level(finding.alpha)} interval)": difference}  # type: ignore[return-value]


def _difference(plan: Plan, finding: Finding, estimate: float, low: float, high: float) -> str:
    if pd.isna(estimate):
        return ABSENT
    if pd.isna(low):
        return effects.scale_of(plan, finding).difference(estimate)
    scale = Scale.of(plan, finding.endpoint).for_interval(low, high)
    return f"{scale.difference(estimate)} ({scale.bare(low)} to {scale.bare(high)})"


def tables(plan: Plan, findings: pd.DataFrame, parts: pd.DataFrame) -> Blocks:
    """A table for each of the first findings, which ends with the finding itself."""
    made = []
    for index, (finding, every) in enumerate(_by_finding(plan, findings, parts), 1):
        kind = every["kind"].iloc[0]
        rows = [
            _row(plan, finding, part, _difference(plan, finding, part["estimate"], part["ci_low"], part["ci_high"]))
            for part in every.head(_MOST_ROWS[kind]).to_dict("records")
        ]
        some = f"the {'largest' if kind == 'cluster' else 'first'} {len(rows)} of the {len(every):,} {kind}s"
        which = some if len(rows) < len(every) else f"each {kind}"
        whole = finding.to_dict() | {"kind": kind, "part": _whole(finding, kind)}
        rows.append(_row(plan, finding, whole, effects.estimate_and_limits(plan, finding)))
        caption = f"{name(terms.finding_name(plan, finding.spec))} {'at' if kind == 'level' else 'in'} {which}."
        note = _NOTES[kind] + when(finding.spec.between, " The last row tests that.")
        more = index == _MOST_TABLES and len(parts[KEY].drop_duplicates()) > index
        note += when(more, " `results.json` has the parts of more findings.")
        made.append(Table(rows, caption, f"tbl-parts-{index}", note, data=every))
    return Blocks(*made)


def forest(plan: Plan, findings: pd.DataFrame, parts: pd.DataFrame) -> Figure | None:
    """A panel for each of the first findings, with its parts and then the finding itself."""
    from sapkit import plot  # the terminal shows the tables, and does without the libraries that draw
    from sapkit.analyses.experiment import figures

    panels: list[pd.DataFrame] = []
    partial = False
    for finding, every in _by_finding(plan, findings, parts):
        kind, every = every["kind"].iloc[0], every.dropna(subset="estimate")
        shown = every[(every["part"].str.len() // 30 + 1).cumsum() <= _MOST_DRAWN].head(_MOST_ROWS[kind])
        partial |= len(shown) < len(every)
        if panels and sum(map(len, panels)) + len(shown) > _MOST_DRAWN:
            break
        whole = figures.for_forest(plan, finding.to_frame()).assign(label=_whole(finding, kind))
        factor = Scale.of(plan, finding.endpoint).factor
        rows = (shown[["estimate", "ci_low", "ci_high"]].astype(float) * factor).assign(
            label=shown["part"], status="descriptive", significant=False, scale=finding.scale
        )
        units = Scale.of(plan, finding.endpoint).difference_units or when(finding.spec.ratio, "ratio")
        details = terms.finding_name(plan, finding.spec, with_endpoint=False)
        panel = f"{terms.endpoint(plan, finding.endpoint)}{when(units, f' ({units})')}: {details}"
        panels.append(pd.concat([rows, whole]).assign(panel=panel))
    if not panels:
        return None
    frame = pd.concat(panels, ignore_index=True)
    caption = f"The difference by {parts['kind'].iloc[0]}{when(partial, ', for the first in the table')}, "
    caption += f"and then the finding itself. {figures.marks(frame)}"
    return show.figure(plot.forest(frame), caption, "fig-parts")
