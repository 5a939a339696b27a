"""The audit of a `sizing` block's stated figures, in words and as a table."""

from sapkit.analyses.sizing.audit import AuditedFigure
from sapkit.analyses.sizing.benchmark import BenchmarkSizing
from sapkit.analyses.sizing.terms import differences, rate, sized
from sapkit.present.blocks import Markdown, Prose, Table, bullets
from sapkit.present.topics import needs
from sapkit.study import Study
from sapkit.words.numbers import count, exact, name, number, percent, series

_KINDS = {"count": "required count", "power": "power", "items": "stratum count", "half_width": "half-width"}


def _values(figure: AuditedFigure) -> tuple[str, str]:
    """The stated figure in full, and the computed one."""
    if figure.kind == "power":
        return rate(figure.stated), percent(figure.computed, 1)
    if figure.kind == "half_width":
        return f"±{exact(100 * figure.stated)}", f"±{number(100 * figure.computed, 2)}"
    return exact(figure.stated), exact(figure.computed)


def _at(figure: AuditedFigure) -> str:
    if figure.at is None:
        return ""
    return f" at {rate(figure.at) if figure.kind == 'half_width' else differences([figure.at])}"


def audit_sentences(found: BenchmarkSizing, most: int = 4) -> list[str]:
    """For each kind of figure, those that disagree; then each conclusion that flips."""
    sentences = []
    for kind, noun in _KINDS.items():
        own = [figure for figure in found.audit if figure.kind == kind]
        distinct = list({(figure.stated, figure.computed): figure for figure in own}.values())
        wrong = ["{} (computed: {})".format(*_values(figure)) for figure in distinct if not figure.agrees]
        if len(distinct) == 1:
            outcome = f"does not agree: {wrong[0]}" if wrong else "agrees with the computed one"
            sentences.append(f"The {noun} stated for {name(distinct[0].of)}{_at(distinct[0])} {outcome}.")
        elif distinct:
            stated = f"{len(distinct):,} {'distinct ' * (len(distinct) < len(own))}{noun}s stated in the plan"
            verb = "contradicts" if len(wrong) == 1 else "contradict"
            sentences.append(
                f"**{len(wrong):,} of the {stated} {verb} the {'count' if kind == 'items' else 'formula'}:** "
                f"{series(wrong, most=2 * most)}."
                if wrong
                else f"All {stated} agree with the computed ones."
            )
    flips = [figure for figure in found.audit if figure.flips]
    for figure in flips[:most]:
        stated, computed = _values(figure)
        sentences.append(
            f"**A conclusion flips.** {name(figure.of)}{_at(figure)} is {figure.stated_conclusion} by its stated "
            f"{_KINDS[figure.kind]} of {stated}, but {figure.conclusion} by the computed {computed}."
        )
    if len(flips) > most:
        sentences.append(f"The table of stated figures marks {count(len(flips) - most, 'more flipped conclusion')}.")
    if found.audit and not flips:
        sentences.append("No conclusion turns on a stated figure.")
    return sentences


@needs("stated-sizes")
def audit_table(study: Study) -> Table:
    audit = sized(study)[1].audit
    rows = []
    for figure in audit:
        stated, computed = _values(figure)
        flipped = Markdown(f"**{figure.conclusion}, not {figure.stated_conclusion}**")
        rows.append(
            {"Of": figure.of, "Figure": _KINDS[figure.kind] + _at(figure), "Stated": stated}
            | ({"On": figure.date and figure.date.isoformat()} if any(other.date for other in audit) else {})
            | {
                "Computed": computed,
                "Agrees": "yes" if figure.agrees else Markdown("**no**"),
                "Conclusion": flipped if figure.flips else "unchanged",
            }
        )
    note = "Required counts and powers are audited before any correction for several comparisons."
    return Table(rows, "The figures stated in the plan, against those computed from it.", "tbl-stated", note)


@needs("stated-sizes")
def audit_reading(study: Study) -> Prose:
    return Prose(bullets(audit_sentences(sized(study)[1], most=10)))
