"""`sapkit label`: what reference labels buy, and the sheet to give them on."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.cli import options
from sapkit.errors import InputError, listed

if TYPE_CHECKING:
    from sapkit.plan import Plan
    from sapkit.study import Study


def add_commands(commands: options.Commands) -> None:
    summary = "say what reference labels would buy, and write the drawn runs that lack one as a blind sheet"
    parser = options.command(commands, "label", _run, summary)
    options.add_plan(parser)
    options.add_data(parser)
    parser.add_argument(
        "-o", "--output", metavar="CSV", type=Path, help="a new sheet (default: the plan's `labels`, or labels.csv)"
    )
    parser.add_argument(
        "--show", metavar="COLUMN", action="append", default=[], help="a column for labellers to read; once for each"
    )
    parser.add_argument(
        "--key", metavar="CSV", type=Path, help="also write each id's arm, task and seed, to keep from the labellers"
    )
    parser.add_argument(
        "--agreement", metavar="SHARE", type=float, action="append", default=[], help="an agreement to assume, as 0.9"
    )
    parser.add_argument("--size", action="store_true", help="only say what labels would buy, and write nothing")


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.analyses.judge import words
    from sapkit.analyses.judge.sizing import size_labels
    from sapkit.plan import load_plan
    from sapkit.present.terminal import text_of
    from sapkit.readers.files import is_at_hand
    from sapkit.study import Study, open_study

    plan = load_plan(arguments.plan)
    if not any(spec.judged for spec in plan.findings):
        raise InputError(
            f"{arguments.plan}: no finding's endpoint has a `reference`. Add one, as in "
            "`reference: {column: checked, tasks: 60}`."
        )
    # Sheets that are already there may be for other results, and sizing reads no label.
    unlabelled = plan.changed(labels=[])
    started = arguments.data or any(is_at_hand(plan.folder / name) for name in plan.data)
    study = open_study(unlabelled, arguments.data) if started else Study(unlabelled)
    sized = size_labels(study.plan, study.cells, arguments.agreement)
    written = [] if arguments.size else _write(plan, study, arguments)
    print("\n\n".join([text_of([words.references(plan), words.precision(plan, sized)]), *written]))
    return 0


def _write(plan: "Plan", study: "Study", arguments: argparse.Namespace) -> list[str]:
    """`study` is the plan's, without its sheets."""
    from sapkit.data.cells import prepare_cells
    from sapkit.data.label_ids import Secret, is_weak_tie, tied_columns
    from sapkit.data.label_sheets import blank_sheet, due_runs, lacks_label, run_key, with_columns, with_labels
    from sapkit.plan.reference import SECRET_FILE
    from sapkit.readers.writing import csv_text
    from sapkit.words.numbers import count

    if not (study.table and study.cells):
        return ["There are no results yet, so there is no sheet to write. Give them with --data."]
    sheets = [plan.folder / name for name in plan.labels]
    files = [Path(name) for name in arguments.data or [plan.folder / name for name in plan.data]]
    shown = _shown(plan, arguments)
    frame, tied = with_columns(plan, study.table, files, shown, "--show"), tied_columns(plan, shown)
    weak = is_weak_tie(plan, frame[tied].iloc[due_runs(study.cells).index])
    # Weak ids are new on each further sheet, or a fresh label would look like the doubtful one that it replaces.
    secret = Secret.read_or_new(plan).including(tied, anew=weak and any(path.exists() for path in sheets))
    key = run_key(study.cells, secret, frame, tied)
    sheet, labelled = blank_sheet(plan, key, frame[shown]), with_labels(plan, study.table, files)
    lacking = lacks_label(prepare_cells(study.plan, labelled))[key.index]
    if not lacking.any():
        return ["No drawn run lacks a label, so there is no sheet to write."]
    output, key = arguments.output or next(iter(sheets), plan.folder / "labels.csv"), key[lacking]
    frames = {output: sheet[lacking]}
    if arguments.key:
        if arguments.key.resolve() == output.resolve():
            raise InputError(f"{output} would be both the sheet and its key. Give --key another name.")
        frames[arguments.key] = key
    for path in frames:
        if path.exists() or path.is_symlink():
            option = "-o" if path == output else "--key"
            raise InputError(f"{path} already exists, and nothing was written. Give another name with {option}.")
        if path.suffix.lower() != ".csv":
            raise InputError(
                f"{path}: sapkit writes CSV. End the name in .csv; once filled, it may be saved otherwise."
            )
    encoding = {"utf-8": "utf-8-sig"}.get(plan.layout.encoding, plan.layout.encoding)  # spreadsheets need the mark
    notes = labelled.notes[len(study.table.notes) :] if any(path.exists() for path in sheets) else ()
    secret.write(plan)
    for path, frame in frames.items():
        with path.open("xb") as stream:
            stream.write(csv_text(frame).encode(encoding, "replace"))
    columns = listed([reference.column for reference in plan.references.values()])
    said = [
        *notes,
        f"Wrote {count(len(key), 'run')} to {output}, shuffled, with no arm or judge's score. Fill in {columns}.",
        f"Keep {plan.folder / SECRET_FILE} with the plan, and from the labellers. No sheet can be read without it.",
    ]
    if not (arguments.show or arguments.key):
        said.append("It has nothing for a labeller to read. Write it again with --show COLUMN, or with --key CSV.")
    if output.resolve() not in [sheet.resolve() for sheet in sheets]:
        said.append("Then add the sheet to `labels` in the plan. That key is no part of what is frozen.")
    return said


def _shown(plan: "Plan", arguments: argparse.Namespace) -> list[str]:
    """The results' further columns that the labellers are to read."""
    from sapkit.data.columns import columns_of
    from sapkit.data.label_sheets import ID

    names, used = list(dict.fromkeys(arguments.show)), columns_of(plan)
    hidden = {plan.columns.arm, plan.columns.seed, ID, "task"}
    hidden |= {name for name, column in used.items() if column.key.startswith("endpoints.")}
    for name in (name for name in names if name.casefold() in {each.casefold() for each in hidden}):
        raise InputError(
            f"--show {name}: the sheet has its own id and task, and hides arms, seeds and scores. Leave it out."
        )
    return names
