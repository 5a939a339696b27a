"""Where the chapters and the example plans are: inside the installed package, or beside it in a clone."""

from pathlib import Path

from sapkit.errors import InputError, suggest

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
EXAMPLES = _ROOT / "parameters"


def example_names() -> list[str]:
    return sorted(plan.parent.name for plan in EXAMPLES.glob("*/plan.yaml"))


def example(name: str) -> str:
    """The path of a bundled example's plan.

    Examples
    --------
    >>> example("documentation-experiment").endswith("plan.yaml")
    True
    """
    if name not in example_names():
        raise InputError(f"there is no example {name!r}. {suggest(name, example_names())}")
    return str(EXAMPLES / name / "plan.yaml")
