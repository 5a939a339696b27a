"""The Claims chapter: a card for each claim, its sentence, the multiplicity audit and the checklist."""

from sapkit.analyses.claims.checklist import checklist
from sapkit.analyses.claims.multiplicity import MOST_UNPOOLED
from sapkit.analyses.claims.standing import AssessedClaim
from sapkit.power.claims import POWER, units_for
from sapkit.present import paper, terms
from sapkit.present.blocks import Blocks, Callout, Prose, Table, Tone, bullets, literal
from sapkit.present.effects import effect_size_name
from sapkit.stats.corrections import significant
from sapkit.study import Study
from sapkit.words.numbers import count, exact, level, name, names, p_value, points, when

_TONES: dict[str | None, Tone] = {"holds": "good", "contradicted": "bad", "described": "neutral", None: "neutral"}


def _claims(study: Study) -> tuple[AssessedClaim, ...]:
    return study.claims.claims if study.claims else ()


def overview(study: Study) -> Table | None:
    rows = [
        {"Claim": own.name, "The paper says": own.text, "Class": own.category}
        | ({"Standing": own.standing} if own.standing else {})
        for own in _claims(study)
    ]
    return Table(rows, "The paper's claims.", "tbl-claims") if rows else None


def summary(study: Study) -> Prose | None:
    """For the first page: the claims that say more than their evidence."""
    claims = [own for own in _claims(study) if own.standing]
    if not claims:
        return None
    weak = [own for own in claims if own.standing not in ("holds", "described")]
    text = f"**Claims.** Of the paper's {count(len(claims), 'claim')}, {len(claims) - len(weak)} can stand as written."
    text += f" The evidence does not carry {names(own.name for own in weak)}." if weak else ""
    wrong = [own.name for own in claims if not all(figure.agrees for figure in own.stated)]
    return Prose(text + when(wrong, f" A number stated for {names(wrong)} disagrees with the data."))


def card(study: Study, claim: AssessedClaim) -> dict[str, str]:
    """How a claim will be judged. Nothing on it depends on the results."""
    plan, given, spec = study.plan, study.plan.claims[claim.name], claim.spec
    metric, pocket = (spec.endpoint, spec.pocket) if spec else (str(given.endpoint), given.pocket)
    endpoint = plan.endpoints[metric]
    rows = {
        "Metric": metric + when(pocket != "all", f", pocket {pocket}"),
        "Arms": f"{spec.treatment} against {spec.comparator}" if spec else str(given.arm),
        "Runs registered": terms.size(study, pocket),
        "Distribution assumed": "binary" if endpoint.kind == "binary" else endpoint.distribution,
    }
    reported = f"{'rate' if endpoint.kind == 'binary' else 'mean ± SD'}, runs"
    if spec is None or spec.role == "descriptive":
        return rows | {"Test": "none", "Reported as": f"{reported} and {level(plan.alpha)} interval"}
    correction = f"{terms.CORRECTIONS[spec.correction]} over {len(plan.family_of(spec))} findings"
    rows |= {
        "Test": f"{terms.test_name(study, spec)} ({terms.test_reason(plan, spec)})",
        "Level and correction": f"{exact(spec.alpha)}; {correction if terms.corrected(plan, spec) else 'none'}",
        "Effect size": effect_size_name(spec),
        "Reported as": f"{reported}, {terms.summary_of(spec)} with {level(spec.alpha)} interval, effect size and p",
    }
    effect = given.expected_effect or (0.1 if spec.binary else 0.8)
    if units := units_for(plan, spec, effect):
        size = points(effect) if spec.binary else f"{exact(effect)} SD"
        assumed = "" if given.expected_effect else "; no effect is registered, so this one is an example"
        rows[f"Fewest for power {POWER}"] = f"{terms.unit_count(study, spec, units)} for an effect of {size}{assumed}"
    return rows


def cards(study: Study) -> Blocks:
    """Each claim's card and, once there are results, its sentence."""
    blocks = []
    for claim in _claims(study):
        lines = [f"*{key}:* {literal(value)}." for key, value in card(study, claim).items()]
        design, method, rest = " ".join(lines[:4]), " ".join(lines[4:6]), lines[6:]
        title = f"{literal(claim.name)}: {claim.standing or claim.category}"
        written = f"**For the paper.** {literal(paper.sentence(study, claim))}" if claim.standing else None
        tone = _TONES.get(claim.standing, "caution")
        blocks.append(
            Callout(
                title,
                f"“{literal(claim.text)}”",
                bullets([design, method, " ".join(rest[:2]), *rest[2:]]),
                written,
                tone=tone,
            )
        )
    return Blocks(*blocks)


def multiplicity(study: Study) -> Blocks | None:
    """Every comparison on each test set, raw and corrected together."""
    if not (study.claims and study.claims.test_sets):
        return None
    sets = study.claims.test_sets
    rows = [
        {
            "Test set": own.endpoint + when(own.pocket != "all", f", pocket {own.pocket}"),
            "Comparison": (
                f"{row.spec.treatment} vs {row.spec.comparator}" + when(row.spec.equivalence, ", equivalence")
            ),
            "Raw p": p_value(row.p, row.spec.alpha),
            "Holm": p_value(row.holm, row.spec.alpha),
            "Bonferroni": p_value(row.bonferroni, row.spec.alpha),
            "Under Holm": (
                "holds"
                if significant(row.holm or 1, row.spec.alpha)
                else "† trend only"
                if row.trend
                else "not tested"
                if row.p is None
                else "not shown"
            ),
        }
        for own in sets
        for row in own.comparisons
    ]
    note = when(
        any(r.trend for own in sets for r in own.comparisons),
        "† At or below its family's level alone, but not after correction.",
    )
    warnings = [
        f"**{count(len(own.comparisons), 'comparison')} share the test set {name(own.endpoint)}, and no one correction "
        f"covers them.** They are in {names(own.split)}."
        for own in sets
        if own.split
    ]
    clear = f"No test set has more than {MOST_UNPOOLED} comparisons without one correction over them."
    table = Table(rows, "Every comparison on each test set, corrected together.", "tbl-multiplicity", note)
    return Blocks(table if study.analysis else None, Prose(bullets(warnings) or clear))


def checks(study: Study) -> Table | None:
    rows = [
        {"Check": own.question, "Met": "yes" if own.met else "NO", "Detail": own.detail} for own in checklist(study)
    ]
    return Table(rows, "The closing checklist.", "tbl-checklist") if rows else None
