"""`sapkit analyze`: the findings in the terminal."""

import argparse

from sapkit.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "analyze", _run, "print the findings and the verdict")
    options.add_plan(parser)
    options.add_data(parser)
    options.add_overrides(parser)
    options.add_require(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print results.json instead")
    form.add_argument("--markdown", action="store_true", help="print a short summary in Markdown, for a pull request")


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.study import open_study

    study = open_study(arguments.plan, arguments.data, arguments.overrides)
    if arguments.json:
        print(study.results.to_json().rstrip())
    else:
        from sapkit.export.terminal import study_markdown, study_text

        print(study_markdown(study) if arguments.markdown else study_text(study))
    return options.required_status(study.results, arguments.require)
