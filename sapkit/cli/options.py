"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from sapkit.results import Results

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

VERDICTS = ("supported", "vetoed", "inconclusive", "against", "not_evaluable", "go", "stop", "none")


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], summary: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    parser.set_defaults(run=run)
    return parser


def add_plan(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", nargs="?", default="plan.yaml", help="the plan (default: plan.yaml)")


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", metavar="FILE", nargs="+", action="extend", help="results files, in place of the plan's `data`"
    )


class _Settings(argparse.Action):
    """Collects `KEY=VALUE` words. A last word with no `=` is the plan, written after them."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, *_: Any, **__: Any
    ) -> None:
        if len(values) > 1 and "=" not in values[-1]:
            *values, namespace.plan_after_settings = values
        namespace.overrides = [*namespace.overrides, *values]


def add_overrides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        dest="overrides",
        metavar="KEY=VALUE",
        nargs="+",
        action=_Settings,
        default=[],
        help="change a dotted key of the plan for this run, as in rules.attrition=0.1",
    )


def add_require(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--require",
        metavar="VERDICT",
        choices=VERDICTS,
        help="exit 1 unless the results give this verdict, and count as registered if the plan is frozen",
    )


def required_status(results: "Results", required: str | None) -> int:
    """The exit status under `--require`, with the reason for a failure on stderr."""
    if required and (shortfall := unmet_requirement(results, required)):
        print(f"sapkit: the verdict {required} is required, but {shortfall}.", file=sys.stderr)
        return 1
    return 0


def unmet_requirement(results: "Results", required: str) -> str | None:
    """Why the results do not meet `--require`, as a clause, or None if they do. Whatever is not shown is not met."""
    registration = results.registration
    if not (results.analysis or results.contract):
        return "there are no results"
    if registration.dry_run:
        return "these results are a dry run's"
    if others := sorted({results.verdict, results.post_hoc_verdict or results.verdict} - {required}):
        return f"it is {' and '.join(others)}"
    if registration.record.entries and not registration.registered:
        return f"the study is not registered: {'; '.join(registration.reasons)}"
    return None
