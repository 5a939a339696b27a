"""The command line. Each module adds its commands, and imports the scientific stack only when one runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from sapkit.errors import InputError

_COMMANDS = ("start", "check", "simulate", "power", "registration", "importing", "analyze", "report")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sapkit", description="Plan, size, freeze and report a comparison of models, agents or methods."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        import_module(f"sapkit.cli.{module}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 whatever the verdict, 1 for a failed check, and 2 for bad input."""
    arguments = build_parser().parse_args(argv)
    if "plan_after_settings" in arguments:
        arguments.plan = arguments.plan_after_settings
    try:
        return arguments.run(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"sapkit: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
