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
    parser.add_argument("--require", metavar="VERDICT", choices=VERDICTS, help="exit 1 unless this is the verdict")


def required_status(results: "Results", required: str | None) -> int:
    """The exit status under `--require`. A post hoc verdict, where there is one, must also meet it."""
    unmet = sorted({results.verdict, results.post_hoc_verdict or results.verdict} - {required}) if required else []
    if unmet:
        print(f"sapkit: the verdict {required} is required, but it is {' and '.join(unmet)}.", file=sys.stderr)
    return int(bool(unmet))
