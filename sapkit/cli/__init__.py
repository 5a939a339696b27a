"""The command line. Each module adds its commands, and imports the scientific stack only when one runs."""

import argparse
import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from sapkit import __version__, progress
from sapkit.errors import InputError

_COMMANDS = (
    "start",
    "check",
    "simulate",
    "power",
    "registration",
    "importing",
    "looks",
    "label",
    "analyze",
    "report",
    "table",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sapkit", description="Plan, size, freeze and report a comparison of models, agents or methods."
    )
    parser.add_argument("--version", action="version", version=f"sapkit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        import_module(f"sapkit.cli.{module}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 whatever the verdict, 1 for a failed check, and 2 for bad input."""
    if argv is None:
        _tune_process()
    arguments = build_parser().parse_args(argv)
    if "plan_after_settings" in arguments:
        arguments.plan = arguments.plan_after_settings
    try:
        with progress.shown():
            status = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        _drop_output()
        return 141
    except InputError as error:
        print(f"sapkit: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"sapkit: {_explained(error)}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return 2
    except KeyboardInterrupt:
        return 130


def _tune_process() -> None:
    """Settings that only a process of our own may have."""
    gc.set_threshold(500_000)  # imports make no garbage
    atexit.register(gc.freeze)  # and there is no need to look for any at the end
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    sys.setswitchinterval(0.0005)  # a kernel waits while the thread that feeds it does


def _drop_output() -> None:
    """Python would try to write it again as it exits, and print that failure too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _explained(error: OSError) -> str:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT):
        return str(error)
    place = error.filename2 or error.filename or "the output"
    return f"{place} could not be written, as its disk is full. Free some space, and run the command again."
