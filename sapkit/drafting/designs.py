"""Whether some results have a second factor, clusters or benchmarks, and whether their tasks are too few to count."""

from collections.abc import Mapping, Sequence

from sapkit.drafting.guessing import Guess
from sapkit.errors import InputError, listed
from sapkit.readers.vocabulary import words_in

KEYS = ("factor", "cluster", "benchmark")
"""Under the plan's `columns`, and as options of `init`."""

_NAMES = {"cluster": ("cluster|repo|repository|project",), "benchmark": ("benchmark|suite|dataset|subject",)}
_FEWEST = 6
"""With fewer tasks or clusters, no exact test can reach 0.05."""
_NEARLY_ALL = 0.9


def design_columns(guess: Guess, factors: Sequence[str], told: Mapping[str, str]) -> dict[str, str]:
    """At most one of `KEYS`, with its column: as the user said, or else a lone factor that is crossed with the arms."""
    named = {key: guess.column(told[key], f"--{key}") for key in KEYS if key in told}
    for key, name in named.items():
        if "task" not in guess.roles:
            raise InputError(f"--{key}: it needs tasks, and no column seems to name them. Add --task.")
        if name == guess.arm:
            raise InputError(f"--{key}: {name!r} was taken for the arm. Name the arm's column with --arm.")
    if len(named) > 1:
        raise InputError(f"{' and '.join(f'--{key}' for key in named)} have not been calibrated together. Keep one.")
    if not named and len(factors) == 1 and _is_crossed(guess, factors[0]):
        return {"factor": factors[0]}
    return named


def _is_crossed(guess: Guess, name: str) -> bool:
    """Whether every arm has every level, on nearly every task."""
    frame, tasks = guess.runs.frame, guess.roles.get("task")
    if not tasks or (frame[name] == "").any():
        return False
    seen = frame[[guess.arm, name, *tasks]].drop_duplicates().groupby([guess.arm, name], observed=False).size()
    return bool(seen.min() >= _NEARLY_ALL * len(frame[tasks].drop_duplicates()))


def suggest_designs(guess: Guess) -> None:
    """Say which design the results may have. Each changes what is claimed, so that is for the author to choose."""
    frame, tasks = guess.runs.frame, guess.roles.get("task")
    if not tasks:
        return
    size = len(frame[tasks].drop_duplicates())
    for key, words in _NAMES.items():
        for name in (name for name in frame if words_in(name, words) and name != guess.arm):
            groups = frame[list(dict.fromkeys([*tasks, name]))].drop_duplicates()[name]
            if len(groups) == size and 1 < groups.nunique() <= size / 2:
                values = f"{name!r} ({listed(groups.unique(), 3)})"
                guess.doubts.append(
                    f"Tasks count as independent, though they share a {values}. With `--cluster {name}` only those do."
                    if key == "cluster"
                    else f"Tasks weigh equally, whatever their {values}. With `--benchmark {name}` those do."
                )
                break
    if size < _FEWEST and frame.groupby([guess.arm, *tasks], observed=True).size().min() > 1:
        guess.doubts.append(
            f"{size} tasks are too few to speak for others. `unit: run` tests a claim about these alone."
        )
