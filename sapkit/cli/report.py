"""`sapkit report`."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.cli.options import Commands, add_data, add_overrides, add_plan, add_require, command, required_status
from sapkit.errors import InputError

if TYPE_CHECKING:
    from sapkit.study import Study


def add_commands(commands: Commands) -> None:
    parser = command(commands, "report", run, "write the plan, with its results if there are any, as HTML and PDF")
    add_plan(parser)
    add_data(parser)
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="the report's folder (default: report, brief or dry-run, beside the plan)"
    )
    add_overrides(parser)
    add_require(parser)
    parser.add_argument("--notebooks", metavar="DIR", help="a folder of your own chapters to add")
    parser.add_argument("--boards", metavar="DIR", type=Path, help="also update the boards in this folder")
    parser.add_argument("--brief", action="store_true", help="the summary alone, for a busy reader")
    parser.add_argument(
        "--pdf-figures", action="store_true", help="every figure, not only the summary's, as a PDF for a paper's column"
    )
    parser.add_argument(
        "--dry-run",
        metavar="SCENARIO",
        nargs="?",
        const="",
        help="report on one study simulated under a scenario of the plan's `power` block",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.dry_run is not None and (arguments.data or arguments.require or arguments.boards):
        raise InputError("--dry-run reports on a simulated study, so it takes no --data, --require or --boards.")
    from sapkit.build import build_report

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = build_report(
            lambda: _open(arguments),
            arguments.output,
            notebooks=arguments.notebooks,
            brief=arguments.brief,
            pdf_figures=arguments.pdf_figures,
            progress=lambda line: print(line, file=sys.stderr),
        )
    except KeyboardInterrupt as interruption:
        print(f"sapkit: the build was interrupted {interruption}".rstrip() + ".", file=sys.stderr)
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
    if arguments.boards:
        from sapkit.export.boards import update_boards

        update_boards(report.study, arguments.boards)
    results = report.study.results
    print(*results.headlines()[1:], *map(_nearby, (report.html, report.pdf)), sep="\n")
    return required_status(results, arguments.require)


def _open(arguments: argparse.Namespace) -> "Study":
    from sapkit.plan import load_plan
    from sapkit.study import dry_run_study, open_study

    if arguments.dry_run is None:
        return open_study(arguments.plan, arguments.data, arguments.overrides)
    return dry_run_study(load_plan(arguments.plan, arguments.overrides), arguments.dry_run or None)


def _nearby(path: Path) -> str:
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")
