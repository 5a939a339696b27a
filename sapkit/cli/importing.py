"""`sapkit import`."""

import argparse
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
    parser.add_argument("-o", "--output", metavar="CSV", type=Path, help="where to write (default: standard output)")
    parser.add_argument("--plan", metavar="PLAN", help="read this plan's columns under its layout, and guess nothing")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """What cannot be guessed, for the commands that read results without a plan."""
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of delimited files (default: utf-8)")
    parser.add_argument("--decimal", metavar="MARK", help="the decimal mark, . or , where the numbers do not show it")


def given_layout(arguments: argparse.Namespace) -> "Layout":
    from pydantic import ValidationError

    from sapkit.plan.layout import Layout

    try:
        return Layout(encoding=arguments.encoding, decimal=arguments.decimal)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}") from None


def run(arguments: argparse.Namespace) -> int:
    from sapkit.data.columns import columns_of
    from sapkit.drafting.guessing import guess_files
    from sapkit.plan import load_plan
    from sapkit.readers.reading import read_table
    from sapkit.readers.writing import csv_text, write_csv

    if arguments.plan:
        settings = [
            f"layout.{key}='{value}'" for key, value in given_layout(arguments).model_dump(exclude_unset=True).items()
        ]
        plan = load_plan(arguments.plan, settings)
        table, doubts = read_table(arguments.files, columns_of(plan), plan), []
    else:
        guess = guess_files(arguments.files, given_layout(arguments))
        table, doubts = guess.tidy(), [f"Guessed: {doubt}" for doubt in guess.doubts]
    output: Path | None = arguments.output
    if output and output.exists() and any(map(output.samefile, [*table.files, *filter(None, [arguments.plan])])):
        raise InputError(f"{output} is one of the files that were read. Give -o another name.")
    if output:
        write_csv(table.frame, output)
    else:
        sys.stdout.buffer.write(csv_text(table.frame).encode())
    for line in (*doubts, *table.notes, *[f"Wrote {len(table.frame):,} runs to {output}."] * bool(output)):
        print(line, file=sys.stderr)
    return 0
