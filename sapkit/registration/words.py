"""The Registration chapter's sentences and tables, and the state of registration as the first page gives it."""

import pandas as pd

from sapkit.present.blocks import Blocks, Callout, Markdown, Prose, Quote, Table, Tone, literal
from sapkit.study import Study
from sapkit.words.numbers import capital, count, names, series, when
from sapkit.words.terms import SCOPES

_HASH = 12
"""The digits of a hash that a table shows."""


def status(study: Study) -> str:
    """For the first page: registered or why not, and how a recorded verdict stands to what is shown."""
    lead, _, rest = study.registration.summary.partition(":")
    unfrozen = study.table and not study.registration.record.entries and not study.dry_run
    meaning = when(unfrozen, "So nothing shows that the analysis was chosen before the results were seen.")
    return " ".join(filter(None, [f"**{lead}:** {literal(rest)}", meaning, _recorded(study), _notes(study)]))


def state(study: Study) -> Callout:
    """The same in a box, with what the registration rests on."""
    registration = study.registration
    registered = registration.registered
    text = literal(registration.summary.partition(":")[2])
    undated = registered and study.table and not registration.before_the_runs
    tone: Tone = "good" if registered else "caution"
    return Callout(
        "Registered" if registered else "Not registered",
        f"{capital(text)} {_recorded(study)}",
        _notes(study),
        when(undated, "No timestamps show that every run came later, so that rests on the authors' word."),
        when(registered and study.results.simulated, "The results are simulated, so this only shows the procedure."),
        tone=tone,
    )


def _notes(study: Study) -> str:
    return " ".join(map(literal, study.registration.notes))


def _recorded(study: Study) -> str:
    registration, results = study.registration, study.results
    if not (decision := registration.decision):
        return ""
    others = [other for other in registration.record.decisions if other is not decision]
    whose = when(others or decision.study != "main", f" for the study {literal(decision.study)}")
    text = f"The verdict {_verdict(decision.verdict)} was recorded{whose} under {decision.label} on {decision.when}"
    text += ", while the study counted as registered." if registration.reasons and not decision.unregistered else "."
    if results.post_hoc_verdict:
        cause = series(registration.departures) or "this release of sapkit"
        verdict = _verdict(results.post_hoc_verdict)
        text += f" The results shown are post hoc: with {cause}, the verdict would be {verdict}."
    elif not study.table:
        text += " Its results were not given to this report."
    if others:
        text += f" Also recorded: {series([f'{literal(each.study)} ({_verdict(each.verdict)})' for each in others])}."
    return text


def _verdict(name: str) -> str:
    return f"*{literal(name.replace('_', ' '))}*"


def conditions_table(conditions: pd.DataFrame) -> Table | None:
    """From `frames.exit_conditions`."""
    rows = [
        {
            "Condition": Markdown(f"**{literal(row['condition'])}**" + when(about, f": {literal(about)}")),
            "Judged": row["judged"],
            "State": row["state"],
            "Evidence": row["evidence"],
        }
        for row, about in zip(conditions.to_dict("records"), conditions["description"].fillna(""), strict=True)
    ]
    caption = "The shakedown's exit conditions, each with its evidence."
    return Table(rows, caption, "tbl-exit-conditions", data=conditions) if rows else None


def gate_reading(study: Study, unmet: pd.Series) -> Prose | None:
    """What follows from the exit conditions, given the names of those that are not met."""
    if not study.plan.shakedown:
        return None
    if study.dry_run:
        return Prose("A dry run passes no gate. Real runs will count as data only once every condition is met.")
    if unmet.empty:
        return Prose("Every condition is met, so the study's runs count as data.")
    outcome = "these results give *not evaluable*" if study.table else "no verdict can be reached yet"
    return Prose(f"The gate is closed on {names(unmet)}, so {outcome}.")


def record_table(entries: pd.DataFrame) -> Table | Prose:
    """From `frames.entries`."""
    if entries.empty:
        return Prose(
            "Nothing is on record yet, so any rule can still change without trace. `sapkit freeze` starts the record."
        )
    rows = [
        {
            "Time (UTC)": f"{row['time']:%Y-%m-%d %H:%M}",
            "Version": row["version"],
            "Entry": Markdown(f"**{literal(row['headline'])}.** {literal(row['detail'])}"),
            "sapkit": row["release"],
            "Hash": row["hash"][:_HASH],
        }
        for row in entries.to_dict("records")
    ]
    caption = "Every entry of the record, with the release that made it and the start of its hash."
    return Table(rows, caption, "tbl-record", data=entries)


def chain_reading(entries: pd.DataFrame, linked: pd.Series) -> Blocks | Prose | None:
    """The record's digest, given whether each entry names the hash of the one before."""
    if entries.empty:
        return None
    if not linked.all():
        return Prose(f"The chain breaks at entry {linked.tolist().index(False) + 1}.")
    text = "The chain is whole. The last entry's hash in full is the record's digest, which vouches for all of them:"
    return Blocks(Prose(text), Quote(entries["hash"].iloc[-1]))


def control_table(study: Study, files: pd.DataFrame) -> Table | Prose | None:
    """From `frames.control_files`."""
    if study.inspection.awaits_control:
        control = study.plan.control
        return Prose("The control has not been frozen." + when(control, f" It will cover {names(control)}."))
    if files.empty:
        return None
    checked = "not rechecked" if study.registration.unchecked else "unchanged"
    rows = pd.DataFrame({"File": files["file"], "SHA-256 begins": files["sha256"].str[:_HASH], "Now": checked})
    return Table(rows, f"The control's files, as frozen under {files['version'].iloc[0]}.", "tbl-control", data=files)


def amendments_reading(entries: pd.DataFrame) -> Prose | None:
    """How many amendments the record has, and whether any came after results."""
    amendments = entries[entries["kind"] == "amendment"]
    if amendments.empty:
        return None if entries.empty else Prose("The plan has not been amended.")
    seen = amendments.loc[amendments["results_seen"], "version"].tolist()
    reading = (
        f"Results had been seen before {series(seen)}, so an analysis under the present rules is post hoc."
        if seen
        else f"{'Each' if len(amendments) > 1 else 'It'} was declared to be made with no results seen."
    )
    return Prose(f"The plan has had {count(len(amendments), 'amendment')}. {reading}")


def decisions_table(entries: pd.DataFrame, decisions: pd.DataFrame) -> Table | Prose | None:
    """From `frames.decisions`."""
    if decisions.empty:
        return None if entries.empty else Prose("No verdict has been recorded.")
    rows = [
        {
            "Study": row["study"],
            "Version": row["version"],
            "Verdict": Markdown(
                f"**{literal(row['verdict'].replace('_', ' '))}{SCOPES.get(row['scope'], '')}.** "
                + literal(row["reason"])
            ),
            "Registered": row["registered"],
            "Runs": row["digest"][:_HASH],
        }
        for row in decisions.to_dict("records")
    ]
    caption = "Every recorded verdict, whether its study then counted as registered, and the start of its runs' digest."
    return Table(rows, caption, "tbl-decisions", data=decisions)
