"""What a study has something to say about.

A cell tagged `if-TOPIC` or `unless-TOPIC` is left out of the report when it does not apply, and a chapter is left
out with its first cell. Run alone, a chapter keeps all its cells, so their functions show nothing instead.
"""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from sapkit.study import Study

P = ParamSpec("P")
R = TypeVar("R")

TOPICS: dict[str, Callable[[Study], object]] = {
    "experiment": lambda study: study.plan.findings,
    "data": lambda study: study.table,
    "contract": lambda study: study.plan.contract,
    "sizing": lambda study: study.plan.sizing,
    "claims": lambda study: study.plan.claims,
    "shakedown": lambda study: study.plan.shakedown,
    "sources": lambda study: study.plan.sources,
    "registration": lambda s: s.registration.record.entries or s.plan.shakedown or s.plan.control or s.plan.sources,
    "control": lambda s: s.plan.control or s.inspection.cited,
}


def applies(study: Study, topic: str) -> bool:
    return bool(TOPICS[topic](study))


def needs(
    *topics: str,
) -> Callable[[Callable[Concatenate[Study, P], R]], Callable[Concatenate[Study, P], R | None]]:
    """Make a function of a study show nothing unless all these topics apply."""

    def decorate(show: Callable[Concatenate[Study, P], R]) -> Callable[Concatenate[Study, P], R | None]:
        @wraps(show)
        def guarded(study: Study, /, *args: P.args, **kwargs: P.kwargs) -> R | None:
            return show(study, *args, **kwargs) if all(applies(study, topic) for topic in topics) else None

        return guarded

    return decorate
