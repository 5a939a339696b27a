"""`sapkit power`: one-off questions about size, effect and power, without a plan."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sapkit import progress
from sapkit.cli import options
from sapkit.errors import InputError

if TYPE_CHECKING:
    from sapkit.analyses.sizing.one_off import Answer

USUAL_POWER = 0.8

_SDS = "the mean difference, in standard deviations of the differences"
_POINTS = "the difference in rates; 0.05 is five points"
# Each test's title, what its size counts, and what its effect is.
_TESTS = {
    "signed-rank": ("exact signed-rank test on normal differences", "pairs", _SDS),
    "paired-t": ("paired t test", "pairs", _SDS),
    "two-sample-t": ("two-sample t test", "values per arm", "the mean difference, in the arms' standard deviation"),
    "proportions": ("z test of two independent proportions", "items per arm", _POINTS),
    "mcnemar": ("McNemar test of two proportions on the same items", "items", _POINTS),
}


def _number(kind: Callable[[str], Any], allowed: Callable[[float], bool], wanted: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if allowed(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not allowed. Give {wanted}.")

    return parse


_count = _number(int, lambda n: 1 <= n <= 10**9, "a whole number from 1 to 1000000000")
_seed = _number(int, lambda n: n >= 0, "a whole number, 0 or more")
_level = _number(float, lambda x: 1e-9 <= x <= 1 - 1e-9, "a number between 0 and 1, such as 0.05 or 0.8")
_share = _number(float, lambda x: 0 <= x <= 1, "a number from 0 to 1, such as 0.3 for 30%")
_effect = _number(float, lambda x: 1e-6 <= abs(x) <= 1000, "a number of size 0.000001 to 1000")
_width = _number(float, lambda x: 1e-6 <= x < 0.5, "a share under 0.5, such as 0.1 for ten points")


def add_commands(commands: options.Commands) -> None:
    summary = "solve for whichever of size, effect and power is left out"
    questions = options.command(commands, "power", _run, summary).add_subparsers(
        title="questions", metavar="QUESTION", dest="test", required=True
    )
    parsers = {}
    for name, (title, unit, effect) in _TESTS.items():
        parser = parsers[name] = options.command(questions, name, _run, f"the {title}")
        parser.add_argument("--size", "--pairs", "--items", type=_count, metavar="N", help=f"how many {unit}")
        parser.add_argument("--effect", type=_effect, help=effect)
        parser.add_argument("--power", type=_level, help=f"{USUAL_POWER} when only one of the other two is given")
    parsers["signed-rank"].add_argument("--studies", type=_count, default=20_000, help="to simulate (default: 20000)")
    parsers["signed-rank"].add_argument("--seed", type=_seed, default=0, help="of the simulation (default: 0)")
    parsers["proportions"].add_argument("--baseline", type=_share, required=True, help="the comparator's rate")
    parsers["mcnemar"].add_argument(
        "--disagreement", type=_level, required=True, help="the share of items on which only one system is right"
    )
    parser = parsers["precision"] = options.command(questions, "precision", _precision, "the Wilson interval of a rate")
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("--size", "--items", type=_count, metavar="N", help="how many items")
    either.add_argument("--half-width", type=_width, help="0.1 is ten points either way")
    parser.add_argument("--rate", type=_share, default=0.5, help="the expected rate (default: 0.5, the widest)")
    for parser in parsers.values():
        parser.add_argument("--alpha", type=_level, default=0.05, help="two-sided (default: 0.05)")
        parser.add_argument("--comparisons", type=_count, default=1, metavar="K", help="divide alpha among K")
        parser.add_argument("--json", action="store_true", help="print the answer as JSON")


def _run(arguments: argparse.Namespace) -> int:
    from sapkit.analyses.sizing import one_off

    size, effect, power = arguments.size, arguments.effect, arguments.power
    if not (size or effect):
        raise InputError("power: give --size, --effect or both. What is left out is solved for.")
    if size and effect and power:
        raise InputError("power: --size, --effect and --power are all given. Leave out the one to solve for.")
    asked = one_off.Asked(
        size, effect, None if size and effect else power or USUAL_POWER, arguments.alpha / arguments.comparisons
    )
    match arguments.test:
        case "signed-rank":
            with progress.waiting("Simulating"):
                answer = one_off.signed_rank(asked, arguments.studies, arguments.seed)
        case "proportions":
            answer = one_off.proportions(asked, arguments.baseline)
        case "mcnemar":
            answer = one_off.mcnemar(asked, arguments.disagreement)
        case test:
            answer = one_off.t_test(asked, paired=test == "paired-t")
    fields = asdict(answer)
    details = fields.pop("details")
    print(json.dumps(fields | details, indent=2) if arguments.json else _sentences(arguments.test, answer, asked.power))
    return 0


def _sentences(test: str, answer: "Answer", wanted: float | None) -> str:
    (title, unit, meaning), details = _TESTS[test], answer.details
    size = f"{answer.size:,} {unit}"

    def amount(effect: float) -> str:
        return f"{100 * effect:.3g} points" if meaning == _POINTS else f"{effect:.3g} SD"

    setting = "".join(f", {name} {details[name]:g}" for name in ("baseline", "disagreement") if name in details)
    lines = [f"{title[0].upper()}{title[1:]}, two-sided at alpha {answer.alpha:.3g}{setting}."]
    power = f"{answer.power:.3f}"
    if "mc_error" in details:
        power += f" (Monte Carlo error {details['mc_error']:.3f}, from {details['studies']:,} studies)"
    if "fall" in details:
        ways = {"rise": answer.effect, "fall": details["fall"]}
        found = [f"a {way} of {amount(abs(effect))}" if effect else f"no {way}" for way, effect in ways.items()]
        lines.append(f"With power {wanted:g}, {size} detect {', and '.join(found)}.")
    elif answer.effect is None:
        lines.append(f"With {size}, no effect reaches power {wanted:g}. Raise the size.")
    elif answer.solved == "effect":
        lines.append(f"With power {wanted:g}, {size} detect an effect of {amount(answer.effect)}.")
    elif answer.solved == "size":
        lines.append(f"Power {wanted:g} at an effect of {amount(answer.effect)} takes {size}, which give {power}.")
    else:
        lines.append(f"At an effect of {amount(answer.effect)}, {size} give power {power}.")
    if "exact_power" in details:
        more = f", and takes {details['exact_size']:,} {unit}" if "exact_size" in details else ""
        lines.append(f"That is the normal approximation. The exact test has power {details['exact_power']:.3f}{more}.")
    return "\n".join(lines)


def _precision(arguments: argparse.Namespace) -> int:
    from sapkit.stats.closed_form import wald_size, wilson_half_width, wilson_size
    from sapkit.stats.proportions import wilson

    rate, alpha, wanted = arguments.rate, arguments.alpha / arguments.comparisons, arguments.half_width
    size = arguments.size or wilson_size(wanted, rate, alpha)
    width, (low, high) = wilson_half_width(size, rate, alpha), wilson(rate * size, size, alpha)
    answer = {"solved": "size" if wanted else "half_width", "size": size, "half_width": width}
    answer |= {"ci_low": float(low), "ci_high": float(high), "rate": rate, "alpha": alpha}
    lines = [f"Wilson interval at {100 - 100 * alpha:.6g}%, for a rate of {100 * rate:g}%."]
    if wanted:
        wald = answer["wald_size"] = wald_size(wanted, rate, alpha)
        lines.append(f"A half-width of {100 * wanted:g} points takes {size:,} items ({wald:,} by Wald's formula).")
    lines.append(
        f"{size:,} items give {100 * low:.1f}% to {100 * high:.1f}%: a half-width of {100 * width:.3g} points."
    )
    print(json.dumps(answer, indent=2) if arguments.json else "\n".join(lines))
    return 0
