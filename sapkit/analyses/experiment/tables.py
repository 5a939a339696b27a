"""The findings as tables and sentences."""

from itertools import count as counter

import pandas as pd

from sapkit.analyses.experiment import effects, explaining
from sapkit.analyses.experiment.finding import KEY, Finding, rows_of
from sapkit.analyses.experiment.ordering import deciding, weightiest
from sapkit.methods import method_of
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Markdown, Prose, Table, literal
from sapkit.present.links import anchor, copyable
from sapkit.words import terms
from sapkit.words.numbers import (
    capital,
    count,
    exact,
    level,
    name,
    number,
    p_value,
    places_for,
    series,
    verb,
    when,
)

_MOST_SENTENCES = 8
_MOST_ROWS = 40
_WORKED_ROWS = 8


def finding_row(plan: Plan, finding: Finding) -> dict[str, str]:
    """A finding's columns in any table, as plain text."""
    spec, scale = finding.spec, effects.scale_of(plan, finding)
    return {
        "Endpoint": terms.endpoint(plan, finding.endpoint)
        + when(scale.difference_units, f" ({scale.difference_units})"),
        "Contrast": terms.contrast(plan, spec),
        **({"Pocket": terms.pocket(plan, finding.pocket)} if plan.pockets else {}),
        f"{capital(terms.unit_noun(spec))}s": f"{finding.units_treatment:,}"
        + when(finding.units_comparator != finding.units_treatment, f" and {finding.units_comparator:,}"),
        "Estimate": scale.bare(finding.estimate),
        f"{level(finding.level)} interval": effects.limits(plan, finding),
        "p": when(finding.tested, p_value(finding.p, finding.level)),
        "Adjusted p": when(finding.tested and terms.adjusted(plan, spec), p_value(finding.p_adjusted, finding.alpha)),
        "Effect size": effects.effect_size(finding, short=True),
        "Reading": effects.reading(finding),
    }


def families(plan: Plan, findings: pd.DataFrame, most: int = _MOST_ROWS) -> Blocks:
    """A table for each family; for each of its endpoints, if it has several comparisons."""
    apart = [len(plan.families[family].comparisons) > 1 for family in findings["family"]]
    parts = findings.groupby([findings["family"], findings["endpoint"].where(apart, "")], sort=False)
    numbers = {role: counter(1) for role in findings["role"].unique()}
    return Blocks(
        *(_family(plan, part, f"tbl-{(role := part['role'].iloc[0])}-{next(numbers[role])}", most) for _, part in parts)
    )


def _family(plan: Plan, every: pd.DataFrame, label: str, most: int) -> Table:
    """What every row shares moves to the caption, and a column with nothing in it is dropped."""
    frame = weightiest(every, most)
    chosen = rows_of(plan, frame)
    spec, shown = chosen[0].spec, pd.DataFrame([finding_row(plan, finding) for finding in chosen]).fillna("")
    names = [key for key in ("Endpoint", "Contrast", "Pocket") if key in shown]
    shared = [key for key in names if shown[key].nunique() == 1]
    shared = shared[1:] if shared == names else shared
    caption = f"Family {name(spec.family)}" + when(shared, f": {literal(', '.join(shown[shared].iloc[0]))}") + "."
    if spec.role != "descriptive":
        correction = (
            f", with {terms.CORRECTIONS[spec.correction]} correction over {len(plan.family_of(spec)):,} findings"
        )
        caption += (
            f" {capital(spec.role)}, at level {exact(spec.family_alpha)}"
            f"{when(terms.corrected(plan, spec), correction)}."
            + when(plan.looks and spec.role == "confirmatory", " The adjusted p and the interval allow for the looks.")
        )
    caption += when(
        len(frame) < len(every), f" These are the {len(frame)} that weigh most; `results.json` has all {len(every):,}."
    )
    shown["Reading"] = [Markdown(anchor(effects.reading(each), "finding", "/".join(each.spec.key))) for each in chosen]
    shown = shown.drop(columns=shared).loc[:, lambda table: (table != "").any()]
    return Table(shown, caption, label, _methods(plan, chosen), data=every)


def _methods(plan: Plan, chosen: list[Finding]) -> str:
    notes = []
    for endpoint, spec in {finding.endpoint: finding.spec for finding in chosen}.items():
        alike = [finding for finding in chosen if finding.endpoint == endpoint]
        parts = [
            series({terms.estimate_name(finding.spec): None for finding in alike}, "or"),
            max((finding.method for finding in alike if finding.tested), key=len, default=""),
            f"margin {terms.equivalence_margin(plan, spec)}" if spec.equivalence else "",
            when(not spec.binary, method_of(spec).effect_size(spec)),
        ]
        notes.append(f"{name(terms.endpoint(plan, endpoint))}: {literal('; '.join(filter(None, parts)))}.")
    notes += filter(None, [explaining.table_note(plan, chosen)])
    untested = [finding for finding in chosen if finding.reason and finding.role != "descriptive"]
    notes += [f"{name(terms.finding_name(plan, f.spec))} is not tested, because {f.reason}." for f in untested[:4]]
    return " ".join(notes) + when(len(untested) > 4, " The reasons for the rest are in `results.json`.")


def sentences(plan: Plan, findings: pd.DataFrame) -> Prose | None:
    """Each finding read in the data's own units. Of many, only the significant ones, or only their number."""
    every = rows_of(plan, findings)
    shown = every if len(every) <= _MOST_SENTENCES // 2 else [finding for finding in every if finding.significant]
    tally = f"{len(shown) or 'None'} of the {len(every):,} findings {verb(len(shown) or 1, 'is', 'are')} significant."
    if len(shown) > _MOST_SENTENCES or (every and not shown):
        return Prose(tally)
    return show.sentences(*(_read(plan, each) for each in shown), lead=when(len(shown) < len(every), tally))


def _read(plan: Plan, finding: Finding) -> str:
    parts = [
        copyable(f"{effects.sentence(plan, finding)} {explaining.raised_p(finding)}".rstrip()),
        effects.split_sentence(plan, finding),
        explaining.count_against_estimate(plan, finding),
        when(finding.role != "confirmatory", explaining.mean_against_estimate(plan, finding)),  # or it is a remark
        effects.margin_sentence(plan, finding),
    ]
    return " ".join(filter(None, parts))


def verdict_sentence(verdict: pd.DataFrame) -> Prose | None:
    """What the rules give on the findings, from `to_verdict`."""
    row = verdict.iloc[0]
    if row["verdict"] == "none":
        return None
    reach = terms.SCOPES.get(row["scope"], "")
    return Prose(
        f"On these findings the rules give **{terms.verdict_name(row['verdict'])}**{reach}. {literal(row['reason'])}"
    )


def lost_runs(plan: Plan, findings: pd.DataFrame) -> Prose | None:
    """For the deciding findings, what each arm lost and what that changed."""
    every = rows_of(plan, deciding(findings))
    said = [(finding, text) for finding in every if (text := effects.lost_sentence(plan, finding))]
    if not said:
        arms = [arm for finding in every for arm in (finding.treatment, finding.comparator)]
        return Prose(f"No run was lost by {terms.arms_named(plan, arms, 5, 'or')}.") if every else None
    said.sort(key=lambda item: not (item[0].p_lost and item[0].p == item[0].p_lost))
    items = [f"**{literal(terms.finding_name(plan, each.spec))}**: {text}" for each, text in said[:_MOST_SENTENCES]]
    more = len(said) - len(items)
    return show.sentences(*items, when(more, f"`results.json` has the lost runs of {more:,} more findings."))


def general_limits(plan: Plan, findings: pd.DataFrame) -> Table | None:
    """The limits for tasks in general, beside those for the tested tasks."""
    frame = weightiest(deciding(findings).dropna(subset="general_low"), _MOST_ROWS // 4)
    rows = [
        {
            "Finding": terms.finding_name(plan, finding.spec),
            "As estimated": effects.limits(plan, finding),
            "p": p_value(finding.p, finding.level),
            "Tasks in general": f"{_limit(finding.general_low or 0)} to {_limit(finding.general_high or 0)}",
            "p ": p_value(finding.general_p, finding.level),
        }
        for finding in rows_of(plan, frame)
    ]
    noun = "cluster" if plan.columns.cluster else "task"
    caption = "Each difference of rates, in points: its interval and p, "
    caption += f"and the same with one more, worst, {noun} allowed for."
    return Table(rows, caption, "tbl-general", data=frame) if rows else None


def _limit(share: float) -> str:
    """In points. Its side of zero decides the scope, so rounding must not hide that."""
    if 0 < abs(share) < 5e-4:
        return f"just {'above' if share > 0 else 'below'} 0"
    return number(100 * share, 1, signed=True)


def first_units(plan: Plan, units: pd.DataFrame) -> Table | None:
    """The first few units of the first paired finding, from `to_units`."""
    paired = units.dropna(subset="difference")
    if paired.empty:
        return None
    every = paired[(paired[KEY] == paired[KEY].iloc[0]).all(axis=1)]
    spec, frame = plan.finding_of(every.iloc[0]), every.head(_WORKED_ROWS)
    places = (
        2
        if spec.binary and spec.unit != "pair"
        else 0
        if spec.binary
        else places_for(frame[["treatment", "comparator"]].to_numpy().ravel().tolist())
    )
    rows = [
        {capital(key): row[key] for key in ("task", "seed") if row[key]}
        | {
            Markdown(literal(terms.arm(plan, getattr(spec, side))) + " " * at): number(row[side], places)
            for at, side in enumerate(("treatment", "comparator"))
        }
        | {"Difference": number(row["difference"], places, signed=True)}
        for row in frame.to_dict("records")
    ]
    which = f"The first {len(frame)} of the" if len(frame) < len(every) else "The"
    caption = f"{which} {count(len(every), terms.row_noun(spec))} of {name(terms.finding_name(plan, spec))}."
    caption += when(
        spec.unit != "pair",
        f" Each value is the {'rate' if spec.binary else spec.reduce} of an arm's runs on the task"
        f"{when(spec.between, ' ')}{literal(terms.between(spec, 'at {}, less that at {}'))}.",
    )
    return Table(rows, caption + when(spec.ratio, " The values are logarithms."), "tbl-worked", data=every)
