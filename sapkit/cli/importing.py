"""`sapkit import`."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sapkit.cli.options import Commands, command
from sapkit.errors import InputError

if TYPE_CHECKING:
    from sapkit.plan.layout import Layout


def add_commands(commands: Commands) -> None:
    parser = command(commands, "import", run, "show results files as sapkit reads them, with one row for each run")
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="results: files, globs or folders")
    parser.add_argument(
        "-o", "--output", metavar="CSV", type=Path, help="a new file to write (default: standard output)"
    )
    parser.add_argument("--plan", metavar="PLAN", help="read this plan's columns under its layout, and guess nothing")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """What cannot be guessed, for the commands that read results without a plan."""
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of delimited files (default: utf-8)")
    parser.add_argument("--decimal", metavar="MARK", help="the decimal mark, . or , where the numbers do not show it")
    parser.add_argument("--sheet", metavar="NAME", action="append", help="a workbook's sheet; give it once for each")
    parser.add_argument("--nesting", metavar="COLUMNS", help="what the levels of nested JSON name, as in arm,task")


def given_layout(arguments: argparse.Namespace) -> "Layout":
    from pydantic import ValidationError

    from sapkit.plan.layout import Layout

    nesting = tuple(name.strip() for name in arguments.nesting.split(",")) if arguments.nesting else ()
    try:
        return Layout(encoding=arguments.encoding, decimal=arguments.decimal, sheet=arguments.sheet, nesting=nesting)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}") from None


def run(arguments: argparse.Namespace) -> int:
    from sapkit.data.columns import columns_of
    from sapkit.drafting.factors import guess_design
    from sapkit.plan import load_plan
    from sapkit.readers.reading import read_table
    from sapkit.readers.writing import csv_text

    output: Path | None = arguments.output
    if output and (output.exists() or output.is_symlink()):
        raise InputError(f"{output} already exists, and nothing was written. Move it, or give -o another name.")
    if arguments.plan:
        settings = [
            f"layout.{key}={json.dumps(value)}"
            for key, value in given_layout(arguments).model_dump(exclude_defaults=True).items()
        ]
        plan = load_plan(arguments.plan, settings)
        table, doubts = read_table(arguments.files, columns_of(plan), plan), []
    else:
        guess = guess_design(arguments.files, given_layout(arguments)).guess
        table, doubts = guess.tidy(), [f"Guessed: {doubt}" for doubt in guess.doubts]
    if output:
        with output.open("xb") as stream:
            stream.write(csv_text(table.frame).encode())
    else:
        sys.stdout.buffer.write(csv_text(table.frame).encode())
    for line in (
        *doubts,
        *table.alerts,
        *table.notes,
        *[f"Wrote {len(table.frame):,} runs to {output}."] * bool(output),
    ):
        print(line, file=sys.stderr)
    return 0
