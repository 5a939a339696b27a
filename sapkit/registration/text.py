"""The record in plain text, for the terminal and for exports."""

from collections.abc import Iterable, Iterator

from sapkit.errors import listed
from sapkit.registry.record import Control, Decision, Entry, Version
from sapkit.study import Study
from sapkit.words.numbers import count, series


def headline(entry: Entry) -> str:
    """What happened, in a few words."""
    if isinstance(entry, Decision):
        return f"Verdict recorded: {entry.verdict.replace('_', ' ')}"
    assert isinstance(entry, Version | Control)
    if entry.kind == "amendment":
        return "Amended after results were seen" if entry.results_seen else "Amended with no results seen"
    return ("Plan frozen" if entry.kind == "freeze" else "Control frozen") + " after results" * entry.results_seen


def detail(entry: Entry) -> str:
    """What the entry covers, or why it was made."""
    if isinstance(entry, Decision):
        text = f"Study {entry.study}, on {count(entry.rows, 'simulated row' if entry.simulated else 'row')}."
        return text + f" It did not count as registered: {'; '.join(entry.unregistered)}." * bool(entry.unregistered)
    if isinstance(entry, Control):
        parts = {"file": len(entry.control), "cited passage": len(entry.cited), "met condition": len(entry.evidence)}
        return f"Covers {series([count(n, noun) for noun, n in parts.items() if n] or ['nothing'])}."
    assert isinstance(entry, Version)
    text = entry.reason or "Every rule, with its defaults resolved."
    return f"{text.removesuffix('.')}. There were results {entry.at_hand}." if entry.at_hand else text


def entry_lines(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield f"{entry.label}  {entry.when}  {headline(entry)}. {detail(entry)}"
        yield from (f"      {change}" for change in (entry.changes if isinstance(entry, Version) else ()))


def record_lines(study: Study) -> Iterator[str]:
    """Where a frozen plan's registration stands, what is still to do, and its digests."""
    registration, shakedown = study.registration, study.plan.shakedown
    yield registration.summary
    yield from registration.notes
    if study.inspection.awaits_control:
        waiting = shakedown.unrecorded if shakedown else []
        when = (
            f"Record `met: true` and `evidence` for {listed(waiting)}, then" if waiting else "Before the study's runs,"
        )
        yield f"{when} run `sapkit freeze` again to freeze the control."
    yield f"Plan digest:   {registration.record.versions[-1].digest}"
    yield f"Record digest: {registration.record.head}"
