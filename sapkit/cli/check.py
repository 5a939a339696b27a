"""`sapkit check`: validate a plan, and name the rules that it cannot meet."""

import argparse

from sapkit.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "check", _run, "validate a plan, and name rules that can never be met")
    options.add_plan(parser)
    options.add_overrides(parser)


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.export.terminal import check_text
    from sapkit.plan import load_plan
    from sapkit.study import draft_study

    study = draft_study(load_plan(arguments.plan, arguments.overrides))
    print(check_text(study, arguments.plan))
    return int(bool(study.feasibility.obstacles))
