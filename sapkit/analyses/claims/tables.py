"""A paper's claims as tables and cards. Each is None when it would have no rows."""

from collections.abc import Mapping

import pandas as pd

from sapkit.analyses.claims import words
from sapkit.analyses.claims.standing import POWER
from sapkit.analyses.experiment.finding import specs_of
from sapkit.analyses.frames import records
from sapkit.methods import method_of
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Callout, Markdown, Table, Tone, bullets, literal
from sapkit.present.links import anchor, copyable, link
from sapkit.words import terms
from sapkit.words.numbers import exact, level, p_value, points, rate, when

_TONES: dict[str | None, Tone] = {"holds": "good", "contradicted": "bad", "misstated": "bad", "described": "neutral"}


def overview(claims: pd.DataFrame) -> Table | None:
    """From `judge_claims`."""
    rows = [
        {"Claim": Markdown(link(literal(row["claim"]), "claim", row["claim"])), "The paper says": row["text"]}
        | {"Class": row["class"], "Standing": row["standing"]}
        for row in records(claims)
    ]
    return show.rows(rows, "The paper's claims.", "tbl-claims", data=claims)


def numbers(audited: pd.DataFrame) -> Table | None:
    """From `audit_numbers`."""
    rows = [
        {"Claim": row["claim"], "Number": words.QUANTITIES.get(row["quantity"], row["quantity"])}
        | {"Stated": exact(row["stated"]), "On": row["date"], "Computed": words.computed(row["computed"])}
        | {"Agrees": "yes" if row["agrees"] else Markdown("**no**")}
        for row in records(audited)
    ]
    return show.rows(rows, "The numbers that the paper states, against the data.", "tbl-stated-numbers", data=audited)


def card(plan: Plan, name: str, sizes: pd.DataFrame) -> dict[str, str]:
    """How a claim is judged, in plain text. Nothing on it depends on the results. `sizes` is from `size_claims`."""
    claim = plan.claims[name]
    spec = claim.finding.resolve(plan) if claim.finding else None
    key, pocket = (spec.endpoint, spec.pocket) if spec else (str(claim.endpoint), claim.pocket)
    binary = plan.endpoints[key].kind == "binary"
    rows = {
        "Metric": words.test_set(plan, key, pocket),
        "Arms": terms.versus(plan, spec) if spec else terms.arm(plan, str(claim.arm)),
        "Runs planned": terms.size(plan, pocket),
        "Distribution assumed": "binary" if binary else plan.endpoints[key].distribution,
    }
    reported = f"{'rate' if binary else 'mean ± SD'}, runs"
    if spec is None or spec.role == "descriptive":
        return rows | {"Test": "none", "Reported as": f"{reported} and {level(plan.alpha)} interval"}
    correction = f"{terms.CORRECTIONS[spec.correction]} over {len(plan.family_of(spec))} findings"
    within = terms.for_equivalence(plan, spec)
    reported = "geometric mean, runs" if spec.ratio else reported
    rows |= {
        "Test": f"{terms.test_name(spec)} ({terms.test_reason(plan, spec)}){within}",
        "Level and correction": f"{exact(spec.alpha)}; {correction if terms.corrected(plan, spec) else 'none'}",
        "Effect size": method_of(spec).effect_size(spec),
        "Reported as": f"{reported}, {terms.estimate_name(spec)} with {level(spec.alpha)} interval, effect size and p",
    }
    for row in sizes[sizes["claim"] == name].dropna().itertuples():
        size = points(row.effect) if binary else f"{exact(row.effect)} SD"
        example = when(row.example, "; the claim gives no expected effect, so this one is an example")
        rows[f"Fewest for {rate(POWER)} power"] = (
            f"{terms.unit_count(spec, row.units)} for an effect of {size}{example}"
        )
    return rows


def cards(
    plan: Plan, claims: pd.DataFrame, audited: pd.DataFrame, sizes: pd.DataFrame, sentences: Mapping[str, str]
) -> Blocks | None:
    """Each claim's card and, once there are results, its wrong numbers and its sentence."""
    blocks = []
    for row in records(claims):
        name = row["claim"]
        lines = [f"*{literal(key)}:* {literal(value)}." for key, value in card(plan, name, sizes).items()]
        wrong = words.corrections(audited, name)
        blocks.append(
            Callout(
                anchor(f"{literal(name)}: {row['standing'] or row['class']}", "claim", name),
                f"“{literal(row['text'])}”" + when(wrong, f" **{wrong}**"),
                bullets(" ".join(group) for group in (lines[:4], lines[4:6], lines[6:8], lines[8:])),
                f"**For the paper.** {copyable(literal(sentences[name]))}" if name in sentences else None,
                tone=_TONES.get(row["standing"], "caution" if row["standing"] else "neutral"),
            )
        )
    return Blocks(*blocks) if blocks else None


def multiplicity(plan: Plan, together: pd.DataFrame) -> Table | None:
    """From `correct_together`, once some finding has a p."""
    frame = together[~together["repeat"] & together["p"].notna().any()]
    rows = []
    for spec, row in zip(specs_of(plan, frame), records(frame), strict=True):
        reading = "significant" if row["significant"] else "trend only†" if row["trend"] else "not significant"
        rows.append(
            {"Test set": words.test_set(plan, spec.endpoint, spec.pocket)}
            | {"Comparison": terms.versus(plan, spec) + when(spec.equivalence, ", equivalence")}
            | {"Raw p": p_value(row["p"], row["alpha"]), "Holm": p_value(row["holm"], row["alpha"])}
            | {"Bonferroni": p_value(row["bonferroni"], row["alpha"])}
            | {"Under Holm": "not tested" if row["p"] is None else reading}
        )
    note = when(frame["trend"].any(), "† Significant alone, but not after correction.")
    return show.rows(
        rows, "Every comparison on each test set, corrected together.", "tbl-multiplicity", note, data=frame
    )


def checks(checklist: pd.DataFrame) -> Table | None:
    rows = [
        {"Check": row.check, "Met": "yes" if row.met else Markdown("**no**"), "Detail": row.detail}
        for row in checklist.itertuples()
    ]
    return show.rows(rows, "The closing checklist.", "tbl-checklist", data=checklist)
