"""Statistical analysis plans for comparing models, agents and methods. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sapkit.version import __version__ as __version__

if TYPE_CHECKING:
    from sapkit.errors import InputError
    from sapkit.plan import Plan, load_plan
    from sapkit.power.signed_rank import signed_rank_power
    from sapkit.resources import example
    from sapkit.results import Results
    from sapkit.stats.differences import hodges_lehmann, signed_rank
    from sapkit.study import Study, analyze, open_study

__all__ = [
    "InputError",
    "Plan",
    "Results",
    "Study",
    "analyze",
    "example",
    "hodges_lehmann",
    "load_plan",
    "open_study",
    "signed_rank",
    "signed_rank_power",
]

_HOMES = {
    "InputError": "errors",
    "Plan": "plan",
    "Results": "results",
    "Study": "study",
    "analyze": "study",
    "example": "resources",
    "hodges_lehmann": "stats.differences",
    "load_plan": "plan",
    "open_study": "study",
    "signed_rank": "stats.differences",
    "signed_rank_power": "power.signed_rank",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sapkit' has no attribute {name!r}")
    return getattr(import_module(f"sapkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
