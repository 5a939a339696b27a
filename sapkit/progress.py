"""Progress for anything that takes long, shown on the terminal once it has taken a second."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_enabled: ContextVar[bool] = ContextVar("progress is shown", default=False)
_bar: ContextVar[Any] = ContextVar("progress bar", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """Show the progress of the jobs run inside. The commands do this, and a program or notebook stays quiet."""
    token = _enabled.set(True)
    try:
        yield
    finally:
        _enabled.reset(token)


@contextmanager
def job(title: str, unit: str, total: int | None = None) -> Iterator[None]:
    """A job whose work is counted by `advance`. A job inside another adds to the outer one's count."""
    if not _enabled.get() or _bar.get() is not None:
        yield
        return
    from tqdm import tqdm

    with tqdm(desc=title, unit=f" {unit}", total=total, leave=False, delay=1, mininterval=0.5) as bar:
        token = _bar.set(bar)
        try:
            yield
        finally:
            _bar.reset(token)


def advance(done: int = 1) -> None:
    if (bar := _bar.get()) is not None:
        bar.update(done)


def counted(items: Iterable[T]) -> Iterator[T]:
    """The items, each of which advances the present job."""
    for item in items:
        yield item
        advance()
