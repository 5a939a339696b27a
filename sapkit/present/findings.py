"""The findings as tables and sentences."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from sapkit.analysis.finding import Finding
from sapkit.present import terms
from sapkit.present.blocks import Blocks, Prose, Table, bullets, literal
from sapkit.present.effects import (
    Scale,
    effect_size,
    effect_size_name,
    equivalence_margin,
    finding_sentence,
    reading,
    veto_sentence,
)
from sapkit.present.wording import capital, exact, level, name, number, p_value, percent, places_for, series, when
from sapkit.study import Study

_MOST_SENTENCES = 8


def of_role(study: Study, role: str | None) -> list[Finding]:
    return [own for own in study.analysis.findings if role in (None, own.role)] if study.analysis else []


def rows(study: Study, chosen: Sequence[Finding]) -> list[dict[str, str]]:
    """One row for each finding, without the columns that would say nothing."""
    specs = {finding.endpoint: finding.spec for finding in chosen}
    scale_of = {endpoint: Scale.of(study, spec) for endpoint, spec in specs.items()}
    table = []
    for finding in chosen:
        spec, scale = finding.spec, scale_of[finding.endpoint]
        row = {
            "Contrast": terms.contrast(spec),
            "Endpoint": spec.endpoint + when(scale.units, f" ({scale.units})"),
            "Pocket": spec.pocket,
            capital(terms.unit_noun(study, chosen[0].spec)) + "s": f"{finding.units:,}",
            "Estimate": scale.bare(finding.estimate),
            f"{level(spec.alpha)} interval": scale.limits(finding.ci_low, finding.ci_high),
            "Effect size": effect_size(finding, short=True),
            "p": p_value(finding.p, spec.alpha),
            "Adjusted p": p_value(finding.p_adjusted, spec.alpha),
            "Reading": reading(finding),
        }
        table.append(row)
    silent = {
        "Pocket": all(finding.pocket == "all" for finding in chosen),
        "Effect size": not any(row["Effect size"] for row in table),
        "p": not any(finding.tested for finding in chosen),
        "Adjusted p": not any(own.tested and terms.corrected(study.plan, own.spec) for own in chosen),
    }
    return [{key: value for key, value in row.items() if not silent.get(key)} for row in table]


def tables(study: Study, role: str | None = None) -> Blocks | None:
    """A table for each family of this role; for each of its endpoints, if it has several comparisons."""
    parts: dict[tuple[str, str], list[Finding]] = {}
    for finding in of_role(study, role):
        apart = len(study.plan.families[finding.family].comparisons) > 1
        parts.setdefault((finding.family, finding.endpoint if apart else ""), []).append(finding)
    labels = (f"tbl-{role or 'findings'}-{index}" for index in count(1))
    return Blocks(*(_table(study, chosen, next(labels)) for chosen in parts.values())) if parts else None


def _table(study: Study, chosen: list[Finding], label: str) -> Table:
    """What every row shares moves to the caption."""
    spec, table = chosen[0].spec, rows(study, chosen)
    shared = {
        key: table[0][key]
        for key in ("Endpoint", "Contrast", "Pocket")
        if len({r.get(key) for r in table} - {None}) == 1
    }
    if len(shared) == len({"Endpoint", "Contrast", "Pocket"} & set(table[0])):
        del shared["Endpoint"]
    about = ", ".join(when(key == "Pocket", "pocket ") + literal(value) for key, value in shared.items())
    caption = f"Family {name(spec.family)}" + when(about, f": {about}") + "."
    if spec.role != "descriptive":
        size = len(study.plan.family_of(spec))
        correction = f", with {terms.CORRECTIONS[spec.correction]} correction over {size} findings"
        caption += (
            f" {capital(spec.role)}, at level {exact(spec.alpha)}"
            + when(terms.corrected(study.plan, spec), correction)
            + "."
        )
    table = [{key: value for key, value in row.items() if key not in shared} for row in table]
    return Table(table, caption, label, _notes(study, chosen))


def _notes(study: Study, chosen: list[Finding]) -> str:
    notes = []
    for endpoint, spec in {finding.endpoint: finding.spec for finding in chosen}.items():
        own = [finding for finding in chosen if finding.endpoint == endpoint]
        parts = [
            terms.summary_of(spec),
            series(dict.fromkeys(finding.method for finding in own if finding.tested), "or"),
            f"margin {equivalence_margin(study.plan, spec)}" if spec.equivalence else "",
            series(dict.fromkeys(effect_size_name(finding.spec) for finding in own if not spec.binary), "or"),
        ]
        notes.append(f"{name(endpoint)}: {literal('; '.join(filter(None, parts)))}.")
    untested = [finding for finding in chosen if finding.reason and finding.role != "descriptive"]
    for finding in untested[:_MOST_SENTENCES]:
        notes.append(f"{name(terms.finding_name(study.plan, finding.spec))} is not tested, because {finding.reason}.")
    if len(untested) > _MOST_SENTENCES:
        notes.append("The reasons for the rest are in `results.json`.")
    return " ".join(notes)


def sentences(study: Study, role: str) -> Prose | None:
    """Each finding read in the data's own units. Of many, only the significant ones."""
    chosen = of_role(study, role)
    shown = chosen if len(chosen) <= _MOST_SENTENCES // 2 else [finding for finding in chosen if finding.significant]
    if not chosen:
        return None
    tally = f"{len(shown) or 'None'} of the {len(chosen)} findings {'are' if len(shown) > 1 else 'is'} significant."
    if len(shown) > _MOST_SENTENCES:
        return Prose(tally)
    read = bullets(f"{finding_sentence(study, own)} {_beside(study, own)}" for own in shown)
    return Prose(when(len(shown) < len(chosen), tally), read)


def _beside(study: Study, finding: Finding) -> str:
    """How the units split, and how the margin fares."""
    if finding.units_better is None or finding.units_worse is None or not finding.units:
        return ""
    tied = finding.units - finding.units_better - finding.units_worse
    parts = [
        f"better in {terms.unit_count(study, finding.spec, finding.units_better)}",
        f"worse in {finding.units_worse:,}",
    ]
    text = f"The treatment was {series([*parts, when(tied, f'level in {tied:,}')])}."
    return f"{text} {veto_sentence(study, finding)}" if finding.spec.margin is not None else text


def ranking(study: Study) -> Table | None:
    """Where three arms or more are compared on an endpoint: their order, with their significant wins and losses."""
    means = {(own.arm, own.endpoint, own.pocket): own.mean for own in study.summaries or ()}
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in of_role(study, None):
        groups.setdefault((finding.endpoint, finding.pocket), []).append(finding)
    table = []
    for (endpoint, pocket), chosen in groups.items():
        spec, arms = chosen[0].spec, {arm for own in chosen for arm in (own.treatment, own.comparator)}
        scored = {arm: mean for arm in arms if (mean := means.get((arm, endpoint, pocket))) is not None}
        if len(scored) < 3:
            continue
        beats = {(own.treatment, own.comparator) for own in chosen if own.outcome == "better"}
        beats |= {(own.comparator, own.treatment) for own in chosen if own.outcome == "worse"}
        wins, losses = Counter(winner for winner, _ in beats), Counter(loser for _, loser in beats)
        table += [
            {
                "Endpoint": endpoint + when(study.plan.pockets, f", pocket {pocket}"),
                "Rank": 1 + sum(spec.sign * (other - mean) > 1e-12 * abs(mean) for other in scored.values()),
                "Arm": arm,
                "Mean": percent(mean, 1) if spec.binary else number(mean, places_for(scored.values())),
                "Beats": wins[arm],
                "Beaten by": losses[arm],
            }
            for arm, mean in sorted(scored.items(), key=lambda item: (-spec.sign * item[1], item[0]))
        ]
    caption = "The arms ranked by their means, with how many arms each significantly beats or is beaten by."
    note = "A rank is a description. Only the plan's tests of a difference are counted."
    return Table(table, caption, "tbl-ranking", note) if table else None
