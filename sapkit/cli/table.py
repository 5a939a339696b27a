"""`sapkit table`: a paper's main table, as LaTeX or Markdown."""

import argparse
import re
import sys

from sapkit.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "table", _run, "print a paper's main table: arms as rows, endpoints as columns")
    options.add_plan(parser)
    options.add_data(parser)
    options.add_overrides(parser)
    parser.add_argument(
        "--to", choices=["markdown", "latex"], default="markdown", help="the format (default: markdown)"
    )
    parser.add_argument("--baseline", metavar="ARM", help="the arm to compare with (default: the most compared)")
    parser.add_argument("--endpoint", metavar="NAME", action="append", help="one to show; repeat it (default: all)")
    parser.add_argument("--pocket", metavar="NAME", help="the tasks to take (default: the first decisive finding's)")
    parser.add_argument(
        "--show", metavar="PARTS", help="beside each mean, some of sd,n,interval,gain,effect,p (default: all)"
    )
    parser.add_argument(
        "--decimals",
        metavar="[ENDPOINT=]N",
        type=_decimals,
        action="append",
        default=[],
        help="for the means, SDs and intervals of every endpoint, or of one; repeat it",
    )
    parser.add_argument("--stacked", action="store_true", help="give each arm up to three lines, which is narrower")


def _decimals(text: str) -> tuple[str | None, int]:
    if not (match := re.fullmatch(r"(?:(.+)=)?([0-8])", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not allowed. Give a number from 0 to 8, as in 2 or cost=2.")
    return match[1], int(match[2])


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.export.files import simulated_remark
    from sapkit.export.markdown import markdown
    from sapkit.export.paper import PARTS, paper_latex, paper_table
    from sapkit.study import open_study

    study = open_study(arguments.plan, arguments.data, arguments.overrides)
    plan, decimals = study.plan, dict(arguments.decimals)
    chosen = {
        "baseline": arguments.baseline,
        "endpoints": arguments.endpoint,
        "pocket": arguments.pocket,
        "parts": PARTS if arguments.show is None else arguments.show.replace(",", " ").split(),
        "decimals": dict.fromkeys(plan.endpoints, decimals.pop(None, None)) | decimals,
        "stacked": arguments.stacked,
    }
    if arguments.to == "latex":
        sys.stdout.write(paper_latex(plan, study.findings, study.arms, remark=simulated_remark(study), **chosen))
    else:
        table = paper_table(plan, study.findings, study.arms, **chosen)
        table.caption += simulated_remark(study)
        sys.stdout.write(markdown(table))
    return 0
