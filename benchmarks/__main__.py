"""Time sapkit against each baseline in one run, and print the ratios as a Markdown table.

python -m benchmarks [reading] [leaderboard] [report] [inference] [scaling]
"""

import os
import platform
import sys
from importlib import import_module


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def main() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Job | Input | Baseline | Its time | sapkit | Ratio | Target | Met | Note |\n" + "|---" * 9 + "|")
    # Those that measure memory are first, because a child inherits its parent's peak.
    for name in sys.argv[1:] or ("reading", "leaderboard", "report", "inference", "scaling"):
        for row in import_module(f"benchmarks.{name}").rows():
            ratio = row.baseline_seconds / row.ours_seconds
            times = seconds(row.baseline_seconds), seconds(row.ours_seconds), f"{ratio:.3g}x", f"{row.target:.3g}x"
            cells = row.job, row.input, row.baseline, *times, "yes" if ratio >= row.target else "NO", row.note
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
