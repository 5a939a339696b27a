"""`sapkit next`: the runs that the next interim look still needs."""

import argparse
import json
from typing import TYPE_CHECKING

from sapkit.cli import options
from sapkit.errors import InputError, NoRuns

if TYPE_CHECKING:
    from sapkit.study import Study


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "next", _run, "list the runs that the next interim look still needs")
    options.add_plan(parser)
    options.add_data(parser)
    options.add_overrides(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print only the runs, as CSV with a header")
    form.add_argument("--json", action="store_true", help="print the look, the verdict and the runs as JSON")
    parser.add_argument("--exit-code", action="store_true", help="exit 1 when there is nothing to run, to end a loop")
    parser.add_argument("--study", metavar="NAME", default="main", help="the study's name for `decide` (default: main)")


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.analyses.looks import words
    from sapkit.analyses.looks.course import to_course
    from sapkit.present.blocks import Prose, Table, literal
    from sapkit.present.terminal import text_of

    study = _study(arguments)
    plan, decisions = study.plan, study.registration.record.decisions
    recorded = next((decision.verdict for decision in decisions if decision.study == arguments.study), None)
    course = to_course(plan, study.cells_so_far or study.runs, recorded=recorded)
    if course is None:
        raise InputError(f"{plan.path}: the plan has no interim looks. Add `looks: {{by: tasks}}` or `{{by: seeds}}`.")
    runs = course.next_runs if plan.has_tasks else course.next_runs.drop(columns="task")
    if arguments.json:
        print(json.dumps({"verdict": course.verdict} | course.to_dict() | {"runs": runs.to_dict("records")}, indent=2))
    elif arguments.csv:
        print(runs.to_csv(index=False, lineterminator="\n"), end="")
    else:
        decide = "Record it with `sapkit decide`." if study.registration.record.entries and not recorded else ""
        ending = f"The verdict is {literal(course.verdict.replace('_', ' '))}. Make no more runs. {decide}"
        listing = (
            Table(runs.loc[:, (runs != "").any()], "The runs, in the order to make them:", "tbl-next")
            if len(runs)
            else None
        )
        print(text_of([words.summary(plan, course), Prose(ending) if course.final else listing]))
    return int(arguments.exit_code and runs.empty)


def _study(arguments: argparse.Namespace) -> "Study":
    """The plan's own `data` need not exist yet. A file named on the command line must, lest a slip repeat every run."""
    from sapkit.plan import load_plan
    from sapkit.readers.files import is_at_hand
    from sapkit.study import Study, open_study

    plan = load_plan(arguments.plan, arguments.overrides)
    started = any(is_at_hand(plan.folder / name) for name in plan.data)
    try:
        return open_study(plan, arguments.data) if arguments.data or started else Study(plan)
    except NoRuns:
        return Study(plan)
