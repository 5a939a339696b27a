"""Measure tables of docs/calibration.md again: those that are named, or else all.

python -m benchmarks.calibration [--quick] [TABLE ...]

A table lies between `<!-- NAME -->` and `<!-- /NAME -->`, and comes from `table(studies)` in the module NAME.
"""

import argparse
import re
import time
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/calibration.md"
STUDIES = 10_000


def measured(name: str, studies: int) -> str:
    """The module's rows as Markdown. The first is the header, and all columns but the first are aligned right."""
    start, lines = time.process_time(), []
    for row in import_module(f"benchmarks.calibration.{name}").table(studies):
        lines.append(f"| {' | '.join(row)} |")
        print(lines[-1], flush=True)
        if len(lines) == 1:
            lines.append("|---" + "|--:" * (len(row) - 1) + "|")
    print(f"{name}: {time.process_time() - start:.0f} CPU seconds\n")
    return "\n".join(lines)


def main() -> None:
    names = re.findall(r"<!-- /(\w+) -->", PAGE.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="print a rough table, and leave the page as it is")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(names):
        parser.error(f"the page has no table {unknown.pop()!r}. It has {', '.join(names)}.")
    for name in arguments.tables or names:
        table = measured(name, STUDIES // 50 if arguments.quick else STUDIES)
        if not arguments.quick:
            before, opening, rest = PAGE.read_text().partition(f"<!-- {name} -->")
            PAGE.write_text(f"{before}{opening}\n{table}\n{rest[rest.index(f'<!-- /{name} -->') :]}")


if __name__ == "__main__":
    main()
