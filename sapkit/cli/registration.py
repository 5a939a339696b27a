"""`freeze`, `amend`, `verify`, `decide` and `export`."""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.cli.options import Commands, add_data, add_plan, command

if TYPE_CHECKING:
    from sapkit.registry.record import Entry


def add_commands(commands: Commands) -> None:
    parser = command(commands, "freeze", _freeze, "freeze the plan, and its control once that is ready")
    add_plan(parser)
    parser.add_argument("--version", type=_version, metavar="N", help="the first version's number (default: v001)")
    parser.add_argument("--plan-only", action="store_true", help="leave the control for a later `freeze`")

    parser = command(commands, "amend", _amend, "record a change to a frozen plan or its control")
    add_plan(parser)
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why it changed")
    parser.add_argument(
        "--results-seen",
        action=argparse.BooleanOptionalAction,
        required=True,
        help="whether anyone had seen the study's results; if so, it no longer counts as registered",
    )

    parser = command(commands, "verify", _verify, "check a frozen plan, its control and its record")
    add_plan(parser)
    parser.add_argument("--against", metavar="DIGEST", help="also require a digest that was published for it")

    parser = command(commands, "decide", _decide, "record the verdict, once")
    add_plan(parser)
    add_data(parser)
    parser.add_argument("--study", type=_name, default="main", metavar="NAME", help="the study's name (default: main)")
    parser.add_argument("--not-evaluable", action="store_true", help="record the verdict even if it is not_evaluable")

    parser = command(commands, "export", _export, "write the plan as text for a registry")
    add_plan(parser)
    parser.add_argument("--to", choices=["osf"], required=True, help="osf: the headings of OSF's preregistration form")
    parser.add_argument("-o", "--output", metavar="FILE", help="a new file to write (default: standard output)")


def _version(text: str) -> int:
    if not (match := re.fullmatch(r"v?0*([1-9][0-9]{0,5})", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a version. Write 3 or v003.")
    return int(match[1])


def _name(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it is blank. Give the study a name.")
    return text.strip()


def _freeze(arguments: argparse.Namespace) -> int:
    from sapkit.recording import freeze

    entries = freeze(arguments.plan, arguments.version, plan_only=arguments.plan_only)
    if not entries:
        print("Nothing new to freeze.")
    return _announce(arguments.plan, entries)


def _amend(arguments: argparse.Namespace) -> int:
    from sapkit.recording import amend

    return _announce(arguments.plan, amend(arguments.plan, arguments.reason, results_seen=arguments.results_seen))


def _decide(arguments: argparse.Namespace) -> int:
    from sapkit.recording import decide

    entries = decide(arguments.plan, arguments.data, arguments.study, not_evaluable=arguments.not_evaluable)
    return _announce(arguments.plan, entries)


def _announce(path: str, entries: "tuple[Entry, ...]") -> int:
    from sapkit.plan import load_plan
    from sapkit.registration.text import entry_lines, record_lines
    from sapkit.registry.record import Decision, Version
    from sapkit.study import Study

    state, *rest = record_lines(Study(load_plan(path)))
    # The plan's state without its results would contradict a decision that says why they were not registered.
    unregistered = any(isinstance(entry, Decision) and entry.unregistered for entry in entries)
    print(*entry_lines(entries), *[state] * (not unregistered), *rest, sep="\n")
    if any(isinstance(entry, Version) and entry.kind == "freeze" and entry.results_seen for entry in entries):
        print("If those are another study's results, move them away, delete the new record and freeze again.")
    if entries:
        print("Commit the record or publish its digest: tampering shows only against a copy kept elsewhere.")
    return 0


def _verify(arguments: argparse.Namespace) -> int:
    from sapkit.plan import load_plan
    from sapkit.registration.text import entry_lines, record_lines
    from sapkit.registry.record import Unverified
    from sapkit.study import verified_study

    try:
        study = verified_study(load_plan(arguments.plan), arguments.against)
    except Unverified as error:
        print(error)
        return 1
    print("Verified.", *entry_lines(study.registration.record.entries), *record_lines(study), sep="\n")
    return 0


def _export(arguments: argparse.Namespace) -> int:
    from sapkit.export.osf import osf_text
    from sapkit.plan import load_plan
    from sapkit.study import Study

    text = osf_text(Study(load_plan(arguments.plan)))
    if arguments.output:
        with Path(arguments.output).open("x", encoding="utf-8") as stream:
            stream.write(text)
    else:
        sys.stdout.write(text)
    return 0
