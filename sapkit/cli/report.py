"""`sapkit report`."""

import argparse
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
        "--watch", action="store_true", help="show the report in a browser, and build it again on each change"
    )
    parser.add_argument(
        "--port", metavar="N", type=int, default=0, help="with --watch: its port (default: any free one)"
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
    if arguments.watch:
        return _watch(arguments)
    from sapkit.build import build_report

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = build_report(lambda: _open(arguments), arguments.output, **_options(arguments))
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


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("notebooks", "brief", "pdf_figures")} | {"progress": _say}


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _watch(arguments: argparse.Namespace) -> int:
    if arguments.require or arguments.boards:
        raise InputError("--watch never ends, so it takes no --require or --boards.")
    from sapkit.build.preview import serving
    from sapkit.build.report import build_in
    from sapkit.build.watching import Inputs, watch

    notebooks = Path(arguments.notebooks) if arguments.notebooks else None
    inputs = Inputs(Path(arguments.plan), arguments.overrides, map(Path, arguments.data or ()), notebooks)
    build = partial(build_in, study=lambda: _open(arguments), folder=arguments.output, **_options(arguments))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(arguments.port) as preview:
        print(f"Watching. Open {preview.url} and stop with Ctrl-C.", flush=True)
        watch(build, inputs, preview, _say, brief=arguments.brief)
    return 0


def _open(arguments: argparse.Namespace) -> "Study":
    from sapkit.plan import load_plan
    from sapkit.study import dry_run_study, open_study

    if arguments.dry_run is None:
        return open_study(arguments.plan, arguments.data, arguments.overrides)
    return dry_run_study(load_plan(arguments.plan, arguments.overrides), arguments.dry_run or None)


def _nearby(path: Path) -> str:
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")
