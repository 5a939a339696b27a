"""`sapkit init`."""

import argparse
import shlex
import shutil
from pathlib import Path

from sapkit import progress
from sapkit.cli.importing import add_reading_options, given_layout
from sapkit.cli.options import Commands, command
from sapkit.errors import InputError
from sapkit.resources import example

_TOLD = ("arm", "task", "seed", "endpoint", "factor", "cluster", "benchmark")

STARTER = """\
# A plan to edit before any results exist. `sapkit check` validates it, and `sapkit report` renders it.
title: New method against the baseline

# What the claim is about. `task`: tasks in general, so each task counts once, however often it was run.
# `pair`: these tasks only, so each pair of runs with the same task and seed counts once.
# `run`: these tasks only, from runs that are not paired. The arms may have different numbers of them.
unit: task
tasks: 30  # a count, or a list of ids
repetitions: {confirmatory: 5}  # seeds for each task and arm

# Once there are results, name them here. Each row is a run, with the columns arm, task, seed, success and cost.
# data: cells.csv

# What is measured.
endpoints:
  success: {kind: binary}
  cost: {kind: continuous, better: lower, given: success}

# Every difference is treatment minus comparator.
comparisons:
  primary: {treatment: new, comparator: baseline}

# Findings that are corrected together. Only a confirmatory family decides the verdict.
families:
  main: {role: confirmatory, comparisons: [primary], endpoints: [success, cost]}

# To ask only that nothing gets worse, as a gate on a pull request does:
# rules: {success: non_inferior, non_inferiority: {endpoint: success, margin: -0.05}}
"""


def add_commands(commands: Commands) -> None:
    parser = command(commands, "init", run, "write a commented plan to start from")
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, default=Path(), help="where to put plan.yaml (default: here)"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--example", metavar="NAME", help="copy an example's plan and data")
    source.add_argument(
        "--from",
        dest="files",
        metavar="FILE",
        nargs="+",
        action="extend",
        type=Path,
        help="draft the plan from results: files, globs or folders",
    )
    for role in _TOLD:
        parser.add_argument(
            f"--{role}", metavar="COLUMN", help=f"with --from: the {role}'s column, in place of a guess"
        )
    parser.add_argument("--comparator", metavar="ARM", help="with --from: the arm that the others are measured against")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    plan = folder / "plan.yaml"
    _refuse_existing([plan])
    if arguments.example:
        _copy(Path(example(arguments.example)).parent, folder)
        print(f"Copied the example {arguments.example} to {folder.absolute()}.")
    elif arguments.files:
        _draft(arguments, plan)
    else:
        _write(plan, STARTER)
        print(f"Wrote {plan}. Edit it to describe your study.")
    print(f"Next: sapkit report {shlex.quote(str(plan))}")
    return 0


def _refuse_existing(paths: list[Path]) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists, and nothing was written. Move it, or name another folder.")


def _write(plan: Path, text: str) -> None:
    plan.parent.mkdir(parents=True, exist_ok=True)
    plan.write_text(text, encoding="utf-8")


def _copy(source: Path, folder: Path) -> None:
    """A lock record or a report belongs to the study that made it, so neither is copied."""
    reports = [page.parent for page in source.rglob("report.html")]
    copies = {
        folder / file.relative_to(source): file
        for file in sorted(source.rglob("*"))
        if file.is_file() and ".lock.json" not in file.name and not any(map(file.is_relative_to, reports))
    }
    _refuse_existing(list(copies))
    for target, file in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def _draft(arguments: argparse.Namespace, plan: Path) -> None:
    from sapkit.drafting.plan_text import NOT_REGISTERED, draft_plan
    from sapkit.study import open_study

    told = {role: name for role in (*_TOLD, "comparator") if (name := getattr(arguments, role))}
    with progress.waiting("Drafting"):
        draft = draft_plan(arguments.files, plan.parent, given_layout(arguments), told)
    _write(plan, draft.text)
    print(
        f"Wrote {plan} for {draft.found}. Confirm these guesses:", *(f"  - {doubt}" for doubt in draft.doubts), sep="\n"
    )
    print("To change one, edit the plan, or delete it and run `init` again with the option.", NOT_REGISTERED, sep="\n")
    try:
        study = open_study(plan)
        assert study.table and study.cells
    except InputError as error:
        raise InputError(f"{plan} does not run yet: {error}") from None
    for note in (*study.table.alerts, *study.table.notes):
        print(note)
