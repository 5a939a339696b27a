"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from sapkit.results import Results

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

VERDICTS = ("supported", "vetoed", "inconclusive", "against", "not_evaluable", "continue", "go", "stop", "none")
GENERAL = "general"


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
        choices=(*VERDICTS, GENERAL),
        help="exit 1 unless the results give this verdict, and count as registered if the plan is frozen; "
        "`general` asks for `supported`, for tasks in general",
    )


def required_status(results: "Results", required: str | None) -> int:
    """The exit status under `--require`, with the reason for a failure on stderr."""
    if required and (shortfall := unmet_requirement(results, required)):
        wanted = "support for tasks in general" if required == GENERAL else f"the verdict {required}"
        print(f"sapkit: {wanted} is required, but {shortfall}.", file=sys.stderr)
        return 1
    return 0


def unmet_requirement(results: "Results", required: str) -> str | None:
    """Why the results do not meet `--require`, as a clause, or None if they do. Whatever is not shown is not met."""
    registration = results.registration
    if not (results.analysis or results.contract):
        return "there are no results"
    if registration.dry_run:
        return "these results are a dry run's"
    verdict = "supported" if required == GENERAL else required
    if others := sorted({results.verdict, results.post_hoc_verdict or results.verdict} - {verdict}):
        return f"the verdict is {' and '.join(others)}"
    scopes = {getattr(decided, "scope", None) for decided in (registration.decision, results.analysis) if decided}
    if required == GENERAL and scopes != {GENERAL}:
        if "tested_tasks" in scopes:
            return "the support is for the tested tasks only"
        return "the verdict was recorded without a scope" if GENERAL in scopes else "the study has no tasks"
    if registration.record.entries and not registration.registered:
        return f"the study is not registered: {'; '.join(registration.reasons)}"
    return None
