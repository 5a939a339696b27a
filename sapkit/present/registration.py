"""The Registration chapter's sentences and tables, and the registration state and sources that other chapters show."""

import json
import re
from typing import Any
from urllib.parse import quote

from sapkit.present.blocks import Blocks, Callout, Markdown, Prose, Quote, Table, Tone, literal
from sapkit.present.links import anchor, link, place
from sapkit.present.listing import Listing
from sapkit.present.registration_text import detail, headline
from sapkit.present.topics import needs
from sapkit.registry.sources import Source, line_range
from sapkit.study import Study
from sapkit.words.numbers import capital, count, names, series

_HASH = 12
"""The digits of a hash that a table shows."""


def status(study: Study) -> str:
    """For the first page: registered or why not, and how a recorded verdict stands to what is shown."""
    lead, _, rest = study.registration.summary.partition(":")
    return " ".join(filter(None, [f"**{lead}:** {literal(rest)}", _recorded(study), _notes(study)]))


def _notes(study: Study) -> str:
    return " ".join(map(literal, study.registration.notes))


def _recorded(study: Study) -> str:
    registration, results = study.registration, study.results
    if not (decision := registration.decision):
        return ""
    others = [other for other in registration.record.decisions if other is not decision]
    whose = f" for the study {literal(decision.study)}" if others or decision.study != "main" else ""
    text = f"The verdict {_verdict(decision.verdict)} was recorded{whose} under {decision.label} on {decision.when}"
    text += ", while the study counted as registered." if registration.reasons and not decision.unregistered else "."
    if results.post_hoc_verdict:
        cause = series(registration.departures) or "this release of sapkit"
        text += (
            f" The results shown are post hoc: with {cause}, the verdict would be {_verdict(results.post_hoc_verdict)}."
        )
    elif not study.table:
        text += " Its results were not given to this report."
    if others:
        text += (
            f" Also recorded: {series([f'{literal(other.study)} ({_verdict(other.verdict)})' for other in others])}."
        )
    return text


def _verdict(name: str) -> str:
    return f"*{literal(name.replace('_', ' '))}*"


def source_of(study: Study, dotted_key: str) -> str:
    """Where a rule comes from, or nothing if the plan does not say."""
    return "; ".join(_source(source) for source in study.inspection.sources if source.rule == dotted_key)


def _source(source: Source) -> str:
    if source.kind == "work":
        return f"@{source.text}" if re.fullmatch(r"\w+", source.text) else f"@{{{source.text}}}"
    if source.kind == "url":
        return f"[{literal(source.text)}]({quote(source.text, safe=':/?#@!&+,;=%~')})"
    return link(_lines(source.text), "source", source.text)


def _lines(text: str) -> str:
    name, numbers = line_range(text)
    return f"{literal(name)}, " + (f"lines {numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else f"line {numbers[0]}")


def cited_lines(study: Study) -> Blocks | None:
    """Each cited passage, under the rules that cite it."""
    rules: dict[str, list[str]] = {}
    for source in study.inspection.sources:
        if source.kind == "lines":
            rules.setdefault(source.text, []).append(literal(source.rule))
    passages = [
        Blocks(
            Prose(anchor(f"**{_lines(text)}**, cited for {series(keys)}:", "source", text)),
            Listing(study.inspection.cited[text], line_range(text)[1].start, place("source", text)),
        )
        for text, keys in rules.items()
    ]
    return Blocks(*passages) if passages else None


def state(study: Study) -> Callout:
    registration = study.registration
    text = literal(registration.summary.partition(":")[2])
    title = "Registered" if registration.registered else "Not registered"
    simulated = study.results.simulated and registration.registered
    caveat = "The results are simulated, so this only shows the procedure." if simulated else None
    undated = registration.registered and study.table and not registration.before_the_runs
    dating = "No timestamps show that every run came later, so that rests on the authors' word." if undated else None
    tone: Tone = "good" if registration.registered else "caution"
    return Callout(title, f"{capital(text)} {_recorded(study)}", _notes(study), dating, caveat, tone=tone)


@needs("shakedown")
def exit_conditions(study: Study) -> Blocks:
    shakedown = study.plan.shakedown
    assert shakedown
    rows = []
    for condition in study.shakedown:
        own = shakedown.conditions[condition.name]
        about = f": {literal(own.description)}" if own.description else ""
        how = "recorded" if not own.check else f"computed on {own.segment}" if own.segment else "computed"
        rows.append(
            {
                "Condition": Markdown(f"**{literal(condition.name)}**{about}"),
                "Judged": how,
                "State": condition.state,
                "Evidence": condition.evidence,
            }
        )
    return Blocks(
        Prose(literal(shakedown.description)) if shakedown.description else None,
        Table(rows, "The shakedown's exit conditions, each with its evidence.", "tbl-exit-conditions"),
    )


@needs("shakedown")
def gate_reading(study: Study) -> Prose:
    unmet = [condition.name for condition in study.shakedown if not condition.met]
    if study.dry_run:
        return Prose("A dry run passes no gate. Real runs will count as data only once every condition is met.")
    if not unmet:
        return Prose("Every condition is met, so the study's runs count as data.")
    outcome = "these results give *not evaluable*" if study.table else "no verdict can be reached yet"
    return Prose(f"The gate is closed on {names(unmet)}, so {outcome}.")


def record_table(study: Study) -> Blocks | Prose:
    record = study.registration.record
    if not record.entries:
        return Prose(
            "Nothing is on record yet, so any rule can still change without trace. `sapkit freeze` starts the record."
        )
    rows = [
        {
            "Time (UTC)": entry.when.removesuffix(" UTC"),
            "Version": entry.label,
            "Entry": Markdown(f"**{literal(headline(entry))}.** {literal(detail(entry))}"),
            "Hash": entry.hash[:_HASH],
        }
        for entry in record.entries
    ]
    return Blocks(
        Table(rows, "Every entry of the record, with the start of its hash.", "tbl-record"),
        Prose("The last entry's hash in full is the record's digest, which vouches for all of them:"),
        Quote(str(record.head)),
    )


def control_table(study: Study) -> Table | Prose | None:
    controls = study.registration.record.controls
    if study.inspection.awaits_control:
        files = f" It will cover {names(study.plan.control)}." * bool(study.plan.control)
        return Prose(f"The control has not been frozen.{files}")
    if not (controls and controls[-1].control):
        return None
    checked = "not rechecked" if study.registration.unchecked else "unchanged"
    rows = [
        {"File": name, "SHA-256 begins": sha[:_HASH], "For this report": checked}
        for name, sha in controls[-1].control.items()
    ]
    return Table(rows, f"The control's files, as frozen under {controls[-1].label}.", "tbl-control")


def amendments(study: Study) -> Blocks | Prose:
    later = study.registration.record.versions[1:]
    if not later:
        return Prose("The plan has not been amended.")
    rows = [
        {"Version": version.label, "Key": change.key, "Before": _value(change.before), "After": _value(change.after)}
        for version in later
        for change in version.changes
    ]
    seen = [version.label for version in later if version.results_seen]
    reading = (
        f"Results had been seen before {series(seen)}, so an analysis under the present rules is post hoc."
        if seen
        else f"{'Each' if later[1:] else 'It'} was declared to be made with no results seen."
    )
    return Blocks(
        Table(rows, "What each amendment changed. The reasons are in @tbl-record.", "tbl-amendments"),
        Prose(f"The plan has had {count(len(later), 'amendment')}. {reading}"),
    )


def decisions(study: Study) -> Table | Prose:
    recorded = study.registration.record.decisions
    if not recorded:
        return Prose("No verdict has been recorded.")
    rows = [
        {
            "Study": decision.study,
            "Version": decision.label,
            "Verdict": Markdown(f"**{literal(decision.verdict.replace('_', ' '))}.** {literal(decision.reason)}"),
            "Registered": not decision.unregistered,
            "Results": decision.cells[:_HASH],
        }
        for decision in recorded
    ]
    caption = (
        "Every recorded verdict, whether its study then counted as registered, and the start of its results' digest."
    )
    return Table(rows, caption, "tbl-decisions")


def _value(value: Any) -> str:
    """A value as the plan would spell it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return "(absent)" if value is None else value if isinstance(value, str) else json.dumps(value)
